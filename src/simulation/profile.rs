//! Where the time of a step goes.

use super::Simulation;
use super::engine::Stepper;
use crate::error::Result;
use crate::model::PassTimes;
use serde::Serialize;

/// What [`Simulation::profile`] measured.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// In the order of the step. It is empty on a device with no timestamp queries.
    pub passes: Vec<PassTime>,
    /// The dispatches in a step that does not search for pairs; `None` on the CPU.
    pub dispatches_per_step: Option<u32>,
    /// The mean with the searches, and with the dispatches that the device leaves empty.
    pub mean_dispatches_per_step: Option<f64>,
}

/// The time in one pass.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PassTime {
    /// The shader's stem; `search` for all of a search for pairs; `spheres` for the sphere kernel.
    pub pass: String,
    /// The mean for a step.
    pub seconds: f64,
}

impl Stepper {
    /// Starts or stops timing, and gives the times and the dispatches so far.
    fn time_passes(&mut self, on: bool) -> (Option<PassTimes>, Option<(u32, u64)>) {
        match self {
            Self::Cpu(cpu) => (std::mem::replace(&mut cpu.times, on.then(PassTimes::default)), None),
            Self::Gpu(gpu, _) => (gpu.time_passes(on), Some((gpu.step_dispatches() as u32, gpu.dispatches))),
        }
    }
}

impl Simulation {
    /// Takes this many steps, as [`Self::advance`] does, and times each pass. That slows a GPU, and changes no result.
    pub fn profile(&mut self, steps: u64) -> Result<Profile> {
        let before = self.engine.stepper.time_passes(true).1;
        let outcome = self.advance(steps);
        let ((times, after), steps) = (self.engine.stepper.time_passes(false), steps.max(1) as f64);
        let mean = |(pass, seconds): (&str, f64)| PassTime { pass: pass.to_owned(), seconds: seconds / steps };
        outcome.map(|()| Profile {
            passes: times.unwrap_or_default().0.into_iter().map(mean).collect(),
            dispatches_per_step: after.map(|after| after.0),
            mean_dispatches_per_step: before.zip(after).map(|(before, after)| (after.1 - before.1) as f64 / steps),
        })
    }
}
