//! Times a scene on a back end.

pub(crate) mod ladder;

use crate::analysis::Summary;
use crate::error::Result;
use crate::gpu::Adapter;
use crate::scenario::Scenario;
use crate::simulation::{Backend, Options, Profile, Simulation};
use serde::Serialize;
use std::time::Instant;

const MOST_RUNS: usize = 5;

/// How long to spend on one scene, in wall seconds.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// The first run is cut short after this long, and the others then take as many steps as it did.
    pub run: f64,
    /// No run begins after this long.
    pub all: f64,
    /// The steps before the timing starts.
    pub lead: u64,
}

/// Some runs of one scene on one back end.
#[derive(Serialize)]
pub(crate) struct Timing {
    pub scenario: String,
    pub backend: Backend,
    pub adapter: String,
    /// The adapter runs on the CPU, so this is not a GPU's time.
    pub software: bool,
    pub bodies: u32,
    /// At the end.
    pub asleep: u32,
    pub steps: u64,
    pub time: f64,
    pub runs: usize,
    pub setup_seconds: f64,
    /// The median, the least and the greatest.
    pub step_seconds: f64,
    pub least_step_seconds: f64,
    pub greatest_step_seconds: f64,
    pub body_steps_per_second: f64,
    pub seconds_per_simulated_second: f64,
    pub simulated_seconds_per_second: f64,
    pub bytes_per_body: f64,
    #[serde(flatten)]
    pub profile: Profile,
    pub state_hash: String,
    #[serde(skip)]
    pub device: Option<Adapter>,
    #[serde(skip)]
    pub threads: usize,
}

/// Runs for at most `steps` steps and about `seconds`, and gives the seconds that it took.
fn run(simulation: &mut Simulation, steps: u64, seconds: f64, progress: &mut impl FnMut(f64)) -> Result<f64> {
    let (started, first, mut stride) = (Instant::now(), simulation.step(), 1);
    while simulation.step() - first < steps && !simulation.is_finished() && started.elapsed().as_secs_f64() < seconds {
        simulation.run_for(stride.min(steps - (simulation.step() - first)))?;
        let (done, elapsed) = ((simulation.step() - first) as f64, started.elapsed().as_secs_f64());
        // Long strides keep a GPU busy; a quarter of a second keeps to the budget.
        stride = ((0.25 * done / elapsed) as u64).clamp(1, 8 * stride.min(1 << 20));
        progress((done / steps as f64).max(elapsed / seconds));
    }
    Ok(started.elapsed().as_secs_f64())
}

/// `progress` hears the share of each run that is done.
pub(crate) fn time(
    name: &str,
    scenario: &Scenario,
    options: &Options,
    budget: Budget,
    mut progress: impl FnMut(f64),
) -> Result<Timing> {
    let mut simulation = Simulation::new(scenario, options)?;
    let start = simulation.snapshot()?;
    // A driver may not compile a shader until its first use.
    simulation.advance(1)?;
    let lead = budget.lead.min(simulation.total_steps() - 1);
    let rewind = |simulation: &mut Simulation| simulation.restore(&start).and_then(|()| simulation.run_for(lead));
    rewind(&mut simulation)?;
    let (begun, first, most) = (Instant::now(), simulation.step(), simulation.total_steps());
    let mut seconds = vec![run(&mut simulation, most, budget.run, &mut progress)?];
    let steps = simulation.step() - first;
    while seconds.len() < MOST_RUNS && begun.elapsed().as_secs_f64() < budget.all {
        rewind(&mut simulation)?;
        seconds.push(run(&mut simulation, steps, f64::INFINITY, &mut progress)?);
    }
    rewind(&mut simulation)?;
    let profile = simulation.profile(steps)?;
    seconds.sort_by(f64::total_cmp);
    let step_seconds = (seconds[(seconds.len() - 1) / 2] + seconds[seconds.len() / 2]) / 2.0;
    let Summary { backend, adapter, bodies, asleep, time, setup_seconds, state_hash, .. } =
        Summary::of(&mut simulation)?;
    let time = if first == 0 { time } else { steps as f64 * simulation.time_step() };
    Ok(Timing {
        scenario: name.to_owned(),
        backend,
        adapter,
        software: simulation.adapter().is_some_and(|adapter| adapter.software),
        bodies,
        asleep,
        steps,
        time,
        runs: seconds.len(),
        setup_seconds,
        step_seconds,
        least_step_seconds: seconds[0],
        greatest_step_seconds: seconds[seconds.len() - 1],
        body_steps_per_second: f64::from(bodies) * steps as f64 / step_seconds,
        seconds_per_simulated_second: step_seconds / time,
        simulated_seconds_per_second: time / step_seconds,
        bytes_per_body: simulation.held_bytes() as f64 / f64::from(bodies),
        profile,
        state_hash,
        device: simulation.adapter().cloned(),
        threads: simulation.threads(),
    })
}
