//! `crumple verify`.

use super::common::Common;
use super::report;
use super::terminal::{Progress, headed, print};
use crate::error::Result;
use crate::simulation::{Backend, Comparison, Verification};

#[derive(clap::Args)]
pub(super) struct Verify {
    /// A TOML file, or a built-in name
    scenario: std::path::PathBuf,
    #[command(flatten)]
    common: Common,
}

impl Verify {
    /// Whether the back ends agree.
    pub(super) fn run(&self, json: bool) -> Result<bool> {
        let (scenario, options) = (self.common.load(&self.scenario)?, Backend::Cpu.options(self.common.threads));
        let mut progress = Progress::new("verifying".to_owned());
        let verification = crate::simulation::verify(&scenario, &options, move |share| progress.set(share))?;
        print(json, &verification, text).map(|()| verification.passed)
    }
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
    let table = headed(&["Pass", "Compared", "Borderline", "Worst", "Tolerance"], verification.passes.iter().map(row));
    let adapter = report::adapter(&verification.adapter);
    format!("{verdict}\n\n{table}\nWorst is a share of the tolerance. The shaders ran on {adapter}.")
}
