//! `crumple verify`.

use super::report;
use super::terminal::{Progress, columns, print};
use crate::error::Result;
use crate::scenario::Scenario;
use crate::simulation::{Comparison, Options, Verification};

/// Whether the back ends agree.
pub(super) fn verify(scenario: &Scenario, options: &Options, json: bool) -> Result<bool> {
    let mut progress = Progress::new("verifying".to_owned());
    let verification = crate::simulation::verify(scenario, options, move |share| progress.set(share))?;
    print(json, &verification, text)?;
    Ok(verification.passed)
}

fn text(verification: &Verification) -> String {
    let verdict = match &verification.difference {
        None => format!("PASSED: the GPU agrees with the CPU at {} points along the run.", verification.points.len()),
        Some(first) => {
            format!("FAILED: from step {}, the first pass to differ is `{}`.\n{}", first.step, first.pass, first.detail)
        }
    };
    let row = |pass: &Comparison| {
        let worst = format!("{:.0}%", 100.0 * pass.worst);
        vec![pass.pass.clone(), pass.compared.to_string(), pass.borderline.to_string(), worst, pass.tolerance.clone()]
    };
    let header = ["Pass", "Compared", "Borderline", "Worst", "Tolerance"].map(str::to_owned).into();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(verification.passes.iter().map(row)).collect();
    format!(
        "{verdict}\n\n{}\nWorst is a share of the tolerance. The shaders ran on {}.",
        columns(&rows),
        report::adapter(&verification.adapter)
    )
}
