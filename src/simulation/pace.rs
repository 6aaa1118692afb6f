//! Running for a span of wall time, and what a whole run should take.

use super::Simulation;
use crate::error::Result;
use std::time::Instant;

/// The wall time for which the first steps are timed, in seconds.
const SAMPLE_SECONDS: f64 = 0.25;
/// A step of `collapse` at its slowest, over one at its start; `crumple bench` has both sorts of pile.
const TUMBLING_COST: f64 = 2.0;

/// In wall seconds, for all the steps of the scenario's duration.
pub(crate) struct RunTime {
    pub at_first_pace: f64,
    pub if_all_tumble: f64,
}

impl Simulation {
    /// Runs for at most `steps` steps and about `seconds`, and gives the seconds that it took. `progress` hears the share that is done.
    pub(crate) fn run_timed(&mut self, steps: u64, seconds: f64, progress: &mut impl FnMut(f64)) -> Result<f64> {
        let (started, first, mut stride) = (Instant::now(), self.step(), 1);
        while self.step() - first < steps && !self.is_finished() && started.elapsed().as_secs_f64() < seconds {
            self.run_for(stride.min(steps - (self.step() - first)))?;
            let (done, elapsed) = ((self.step() - first) as f64, started.elapsed().as_secs_f64());
            // Long strides keep a GPU busy; a quarter of a second keeps to the budget.
            stride = ((seconds.min(0.25) * done / elapsed) as u64).clamp(1, 8 * stride.min(1 << 20));
            progress((done / steps as f64).max(elapsed / seconds));
        }
        Ok(started.elapsed().as_secs_f64())
    }

    /// Takes the first steps to find out.
    pub(crate) fn estimate_run_time(&mut self) -> Result<RunTime> {
        // The very first holds a search for pairs, and perhaps a driver's compiling.
        let first = self.run_timed(1, f64::INFINITY, &mut |_| ())?;
        let seconds = self.run_timed(u64::MAX, SAMPLE_SECONDS, &mut |_| ())?;
        let left = if self.is_finished() { 0 } else { self.total_steps() - self.step() };
        let at_first_pace = first + seconds * (1.0 + left as f64 / (self.step() - 1).max(1) as f64);
        let awake = self.body_count() - self.state()?.asleep();
        // A sleeper in the step costs little; but so few bodies as this cost hardly more than none.
        let growth =
            (f64::from(self.body_count()) / f64::from(awake.max(self.engine.live_bodies / 8).max(50))).max(1.0);
        let tumbling = if self.model.has_loose_boxes { TUMBLING_COST } else { 1.0 };
        Ok(RunTime { at_first_pace, if_all_tumble: at_first_pace * growth * tumbling })
    }
}
