//! `crumple bench`: the same scene on each back end.

use super::arguments::{Choice, Common};
use super::report;
use super::run::drive;
use super::terminal::{columns, note, print};
use crate::analysis::Summary;
use crate::error::{Error, Result};
use crate::output::write_json;
use crate::scenario::Scenario;
use crate::simulation::{Backend, Options, Simulation};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// Only this much of a scenario is timed, in simulated seconds. A landing does its work in the first.
const SIMULATED_SECONDS: f64 = 1.0;
/// A scene is run again until it has had this many runs, or this much wall time.
const RUNS: usize = 5;
const WALL_SECONDS: f64 = 10.0;
/// A run is cut short after this much wall time, as on a software adapter. Its row then shows fewer steps.
const LONGEST_RUN_SECONDS: f64 = 25.0;

#[derive(Serialize)]
struct Results {
    format: u32,
    results: Vec<Timing>,
}

/// The median of some runs.
#[derive(Serialize)]
struct Timing {
    scenario: String,
    backend: Backend,
    adapter: String,
    /// The adapter runs on the CPU, so this is not a GPU's time.
    software: bool,
    bodies: u32,
    steps: u64,
    time: f64,
    runs: usize,
    step_seconds: f64,
    body_steps_per_second: f64,
    seconds_per_simulated_second: f64,
    state_hash: String,
    #[serde(skip)]
    engine: String,
}

fn time(name: &str, scenario: &Scenario, options: &Options) -> Result<Timing> {
    let mut simulation = Simulation::new(scenario, options)?;
    let (start, mut seconds) = (simulation.snapshot()?, Vec::new());
    // A driver may not compile a shader until its first use.
    simulation.advance(1)?;
    while seconds.len() < RUNS && seconds.iter().sum::<f64>() < WALL_SECONDS {
        simulation.restore(&start)?;
        let (before, label) = (simulation.step_seconds, format!("{name} on {}", report::engine(&simulation)));
        drive(&mut simulation, label, None, LONGEST_RUN_SECONDS)?;
        if !simulation.is_finished() {
            seconds.clear();
        }
        seconds.push(simulation.step_seconds - before);
    }
    seconds.sort_by(f64::total_cmp);
    let step_seconds = (seconds[(seconds.len() - 1) / 2] + seconds[seconds.len() / 2]) / 2.0;
    let Summary { backend, adapter, bodies, steps, time, state_hash, .. } = Summary::of(&mut simulation)?;
    Ok(Timing {
        scenario: name.to_owned(),
        backend,
        adapter,
        software: simulation.adapter().is_some_and(|adapter| adapter.software),
        bodies,
        steps,
        time,
        runs: seconds.len(),
        step_seconds,
        body_steps_per_second: f64::from(bodies) * steps as f64 / step_seconds,
        seconds_per_simulated_second: step_seconds / time,
        state_hash,
        engine: simulation.adapter().map_or_else(|| report::engine(&simulation), report::adapter),
    })
}

pub(super) fn bench(paths: &[PathBuf], common: &Common, choice: Choice, out: Option<&Path>, json: bool) -> Result<()> {
    let scenarios: Vec<Scenario> = paths.iter().map(|path| common.load(path)).collect::<Result<_>>()?;
    let mut choices = if choice == Choice::Auto { vec![Choice::Cpu, Choice::Gpu] } else { vec![choice] };
    if choice == Choice::Auto && crate::gpu::adapters().is_empty() {
        note("warning", format!("timing the CPU alone: {}", Error::NoAdapter));
        choices.pop();
    }
    let mut results = Vec::new();
    for (path, mut scenario) in paths.iter().zip(scenarios) {
        if !common.overrides.iter().any(|setting| setting.starts_with("world.duration")) {
            scenario.world.duration = scenario.world.duration.min(SIMULATED_SECONDS);
        }
        for &choice in &choices {
            results.push(time(&path.display().to_string(), &scenario, &choice.options(common.threads))?);
        }
    }
    let results = Results { format: 1, results };
    print(json, &results, table)?;
    out.map_or(Ok(()), |folder| write_json(folder, "bench.json", &results)?.commit())
}

fn table(results: &Results) -> String {
    let header = [
        "Scenario",
        "Back end",
        "Bodies",
        "Steps",
        "Runs",
        "Median s",
        "Body-steps/s",
        "s per simulated s",
        "State hash",
        "On",
    ];
    let row = |timing: &Timing| {
        vec![
            timing.scenario.clone(),
            if timing.backend == Backend::Gpu { "gpu" } else { "cpu" }.to_owned(),
            timing.bodies.to_string(),
            timing.steps.to_string(),
            timing.runs.to_string(),
            format!("{:.2}", timing.step_seconds),
            format!("{:.2e}", timing.body_steps_per_second),
            format!("{:.2}", timing.seconds_per_simulated_second),
            timing.state_hash.clone(),
            timing.engine.clone(),
        ]
    };
    let rows: Vec<Vec<String>> =
        [header.map(str::to_owned).into()].into_iter().chain(results.results.iter().map(row)).collect();
    let software = results.results.iter().any(|timing| timing.software);
    columns(&rows)
        + if software { "\nA software adapter runs the shaders on the CPU: its time is not a GPU's." } else { "" }
}
