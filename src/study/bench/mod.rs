//! Times a scene on each back end.

pub(crate) mod floors;
pub(crate) mod ladder;

use crate::analysis::Summary;
use crate::error::Result;
use crate::gpu::Adapter;
use crate::scenario::Scenario;
use crate::simulation::{Backend, Options, Profile, Simulation};
use itertools::Itertools;
use parking_lot::Mutex;
use serde::Serialize;
use std::sync::Arc;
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
    /// The GPU's speed over the CPU's, if both ran the scene. Both of its timings have it.
    pub gpu_over_cpu: Option<f64>,
    pub bytes_per_body: f64,
    #[serde(flatten)]
    pub profile: Profile,
    pub state_hash: String,
    #[serde(skip)]
    pub device: Option<Adapter>,
    #[serde(skip)]
    pub threads: usize,
}

/// What is timed.
pub(crate) struct Subject {
    pub name: String,
    pub scenario: Scenario,
    /// A small pile that has tumbled, of which the scenario's bodies are set out as copies.
    pub tile: Option<Arc<Mutex<Simulation>>>,
}

/// Times each back end on the same steps: as many as the slowest takes within the budget. `progress` hears the back end,
/// and the share of each run that is done.
pub(crate) fn side_by_side(
    subject: &Subject,
    back_ends: &[Options],
    budget: Budget,
    mut progress: impl FnMut(Backend, f64),
) -> Vec<Result<Timing>> {
    let mut timed = |options: &Options, most: u64, budget: Budget| {
        time(subject, options, most, budget, |share| progress(options.backend, share))
    };
    // A card is the faster, and a software adapter the slower. With the slower first, little is timed twice.
    let gpu_is_slow = crate::gpu::best_adapter().is_none_or(|adapter| adapter.software);
    let (mut timings, mut most) = (Vec::new(), u64::MAX);
    for (at, options) in
        back_ends.iter().enumerate().sorted_by_key(|each| (each.1.backend == Backend::Gpu) != gpu_is_slow)
    {
        let timing = timed(options, most, budget);
        most = timing.as_ref().map_or(most, |timing| timing.steps);
        timings.push((at, timing));
    }
    for (at, timing) in timings.iter_mut().filter(|each| each.1.as_ref().is_ok_and(|timing| timing.steps > most)) {
        *timing = timed(&back_ends[*at], most, Budget { run: f64::INFINITY, ..budget });
    }
    let mut timings = Vec::from_iter(timings.into_iter().sorted_by_key(|each| each.0).map(|each| each.1));
    if let [Ok(cpu), Ok(gpu)] = &mut timings[..] {
        let ratio = Some(gpu.body_steps_per_second / cpu.body_steps_per_second);
        (cpu.gpu_over_cpu, gpu.gpu_over_cpu) = (ratio, ratio);
    }
    timings
}

/// Of at most `most` steps.
fn time(
    subject: &Subject,
    options: &Options,
    most: u64,
    budget: Budget,
    mut progress: impl FnMut(f64),
) -> Result<Timing> {
    let mut simulation = Simulation::new(&subject.scenario, options)?;
    if let Some(tile) = &subject.tile {
        simulation.tile_with(&mut tile.lock())?;
    }
    let start = simulation.snapshot()?;
    // A driver may not compile a shader until its first use.
    simulation.advance(1)?;
    let lead = budget.lead.min(simulation.total_steps() - 1);
    let rewind = |simulation: &mut Simulation| simulation.restore(&start).and_then(|()| simulation.run_for(lead));
    rewind(&mut simulation)?;
    let (begun, first, most) = (Instant::now(), simulation.step(), most.min(simulation.total_steps()));
    let mut seconds = vec![simulation.run_timed(most, budget.run, &mut progress)?];
    let steps = simulation.step() - first;
    while seconds.len() < MOST_RUNS && begun.elapsed().as_secs_f64() < budget.all {
        rewind(&mut simulation)?;
        seconds.push(simulation.run_timed(steps, f64::INFINITY, &mut progress)?);
    }
    rewind(&mut simulation)?;
    let profile = simulation.profile(steps)?;
    seconds.sort_by(f64::total_cmp);
    let step_seconds = (seconds[(seconds.len() - 1) / 2] + seconds[seconds.len() / 2]) / 2.0;
    let Summary { backend, adapter, bodies, asleep, time, setup_seconds, state_hash, .. } =
        Summary::of(&mut simulation)?;
    let time = if first == 0 { time } else { steps as f64 * simulation.time_step() };
    Ok(Timing {
        scenario: subject.name.clone(),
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
        gpu_over_cpu: None,
        bytes_per_body: simulation.held_bytes() as f64 / f64::from(bodies),
        profile,
        state_hash,
        device: simulation.adapter().cloned(),
        threads: simulation.threads(),
    })
}
