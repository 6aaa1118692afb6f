//! `crumple run` and `crumple check`.

use super::report;
use super::terminal::{Progress, columns, note, print};
use crate::analysis::Summary;
use crate::error::Result;
use crate::output::{Output, track_interval};
use crate::scenario::Scenario;
use crate::scenario::units::quantity;
use crate::simulation::{Options, Simulation, free_memory};
use serde_json::json;
use std::path::Path;
use std::time::Instant;

/// The wall time between updates of the progress bar, in seconds.
const UPDATE_SECONDS: f64 = 0.2;

pub(super) fn run(scenario: &Scenario, options: &Options, out: Option<&Path>, json: bool) -> Result<()> {
    let mut simulation = Simulation::new(scenario, options)?;
    let early = simulation.warnings();
    early.iter().for_each(|warning| note("warning", warning));
    let mut output = out.map(|folder| Output::create(folder, &simulation)).transpose()?;
    let label = format!("{} on {}", report::bodies(simulation.body_count()), report::engine(&simulation));
    drive(&mut simulation, label, output.as_mut())?;
    let summary = Summary::of(&mut simulation)?;
    summary.warnings.iter().filter(|warning| !early.contains(warning)).for_each(|warning| note("warning", warning));
    // A result that could not be saved is still printed.
    let saved = output.map_or(Ok(()), |output| output.finish(&mut simulation, &summary));
    print(json, &summary, |summary| report::result(summary, &simulation))?;
    saved
}

/// Runs to the end, showing progress and recording the tracks.
fn drive(simulation: &mut Simulation, label: String, mut output: Option<&mut Output>) -> Result<()> {
    let mut progress = Progress::new(label);
    let interval = if output.is_some() { track_interval(simulation) } else { u64::MAX };
    let mut stride = 4;
    loop {
        if let Some(output) = &mut output
            && (simulation.step().is_multiple_of(interval) || simulation.is_finished())
        {
            output.track(simulation)?;
        }
        if simulation.is_finished() {
            return Ok(());
        }
        let (started, steps) = (Instant::now(), stride.min(interval - simulation.step() % interval));
        simulation.run_for(steps)?;
        stride = ((UPDATE_SECONDS * steps as f64 / started.elapsed().as_secs_f64()) as u64)
            .clamp(1, 4 * stride.min(1 << 20));
        progress.set(simulation.step() as f64 / simulation.total_steps() as f64);
    }
}

pub(super) fn check(scenario: &Scenario, options: &Options, json: bool) -> Result<()> {
    let simulation = Simulation::new(scenario, options)?;
    simulation.warnings().iter().for_each(|warning| note("warning", warning));
    let facts = json!({
        "backend": simulation.backend(),
        "bodies": simulation.body_count(),
        "time_step": simulation.time_step(),
        "steps": simulation.total_steps(),
        "memory_bytes": simulation.memory(),
        "warnings": simulation.warnings(),
    });
    let origin = if scenario.world.time_step.is_some() {
        "given".to_owned()
    } else {
        format!("derived, {}", simulation.model.step_reason)
    };
    let free = free_memory().map_or(String::new(), |free| format!(", and {} more is free", quantity(free as f64, "B")));
    let rows = [
        ("Bodies", simulation.body_count().to_string()),
        ("Time step", format!("{} ({origin})", quantity(simulation.time_step(), "s"))),
        ("Steps", format!("{} in {}", simulation.total_steps(), quantity(scenario.world.duration, "s"))),
        ("Memory", format!("about {}{free}", quantity(simulation.memory() as f64, "B"))),
        ("Runs on", report::engine(&simulation)),
        ("Warnings", simulation.warnings().len().to_string()),
    ];
    print(json, &facts, |_| {
        format!("The scenario is valid.\n\n{}", columns(&rows.map(|(label, text)| vec![label.to_owned(), text])))
    })
}
