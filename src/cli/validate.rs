//! `crumple validate`.

use super::report;
use super::terminal::{Progress, columns, headed, print};
use crate::error::{Error, InputError, Result};
use crate::overwrite::check_results;
use crate::simulation::Backend;
use crate::study::validate::{Check, Effort, Findings, PARTS, Part, Tolerance};
use crate::whole_file::write_json;
use serde::Serialize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Validate {
    /// Run only these parts
    #[arg(conflicts_with_all = ["quick", "all"])]
    parts: Vec<String>,
    /// Run only the quick parts
    #[arg(long, conflicts_with = "all")]
    quick: bool,
    /// Run the long studies too
    #[arg(long)]
    all: bool,
    /// Where the steps run; auto is the CPU
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Write validation.json and the plots in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
struct Validation {
    format: u32,
    passed: bool,
    backend: Backend,
    adapter: String,
    parts: Vec<Findings>,
}

/// Runs the named parts, or else all that the flags allow. Gives whether every check held.
pub(super) fn validate(arguments: Validate, json: bool) -> Result<bool> {
    let Validate { parts: names, quick, all, backend, threads, out } = arguments;
    let (mut options, out) = (backend.options(threads), out.as_deref());
    let effort = match (quick, all) {
        (true, _) => Effort::Quick,
        (_, true) => Effort::Long,
        _ => Effort::Standard,
    };
    if let Some(name) = names.iter().find(|name| PARTS.iter().all(|part| part.name != *name)) {
        let error = InputError::new(format!("the suite has no part `{name}`"));
        return Err(error.suggest(name, PARTS.iter().map(|part| part.name)).into());
    }
    // One back end answers for the whole suite, and most of its scenes are too small to gain from a GPU.
    let adapter = if options.backend == Backend::Gpu {
        report::adapter(&crate::gpu::best_adapter().ok_or(Error::NoAdapter)?)
    } else {
        options.backend = Backend::Cpu;
        "CPU".to_owned()
    };
    let chosen = |part: &&Part| {
        if names.is_empty() { part.effort <= effort } else { names.iter().any(|name| name == part.name) }
    };
    let plots = || PARTS.iter().filter(chosen).flat_map(|part| part.plots).map(|name| format!("{name}.svg"));
    out.iter().try_for_each(|folder| check_results(folder, plots().chain(["validation.json".to_owned()]), &[]))?;
    let mut parts = Vec::new();
    for part in PARTS.iter().filter(chosen) {
        let mut progress = Progress::new(part.name.to_owned());
        let findings = part.run(&options, move |share| progress.set(share))?;
        if !json {
            print(false, &findings, text)?;
        }
        if let Some(folder) = out {
            findings.plots.iter().try_for_each(|plot| plot.write(folder)?.commit())?;
        }
        parts.push(findings);
    }
    let checks = || parts.iter().flat_map(|findings| &findings.checks);
    let (count, missed) = (checks().count(), checks().filter(|check| !check.passed).count());
    let validation = Validation { format: 1, passed: missed == 0, backend: options.backend, adapter, parts };
    print(json, &validation, |validation| match (count, missed) {
        (0, _) => format!("\nThese are comparisons, with nothing to pass or miss. Ran on: {}.", validation.adapter),
        (_, 0) => format!("\nPASSED: all {count} checks hold. Ran on: {}.", validation.adapter),
        _ => format!("\nFAILED: {missed} of {count} checks miss. Ran on: {}.", validation.adapter),
    })?;
    out.map_or(Ok(()), |folder| write_json(folder, "validation.json", &validation)?.commit())?;
    Ok(validation.passed)
}

/// Five figures.
fn figure(value: f64) -> String {
    let rounded: f32 = format!("{value:.4e}").parse().unwrap_or(f32::NAN);
    if rounded != 0.0 && rounded.abs() < 1e-3 { format!("{rounded:.1e}") } else { rounded.to_string() }
}

fn text(findings: &Findings) -> String {
    let row = |check: &Check| {
        let tolerance = match check.tolerance {
            Tolerance::Within(most) => format!("± {}", figure(most)),
            Tolerance::Percent(most) => format!("± {most}%"),
            Tolerance::Above => "more".to_owned(),
        };
        let verdict = if check.passed { "ok" } else { "MISS" }.to_owned();
        let [expected, found] = [check.expected, check.found].map(figure);
        vec![verdict, check.quantity.clone(), expected, found, tolerance, check.source.to_owned()]
    };
    let mut text = format!("\n== {}\n", findings.part);
    if !findings.checks.is_empty() {
        text += &headed(&["", "Quantity", "Expected", "Found", "Allowed", "Source"], findings.checks.iter().map(row));
    }
    text.extend(findings.tables.iter().map(|table| format!("\n{}\n{}", table.title, columns(&table.rows))));
    text
}
