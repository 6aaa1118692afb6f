//! What the device does between two macro steps. The host stops it there, so the schedule knows nothing of them.

use super::passes::record;
use super::{Gpu, buffers};
use crate::error::Result;
use crate::model::constants::MACRO_STEP;

impl Gpu {
    /// Moves the fragments that have flown freely, and chooses those that will.
    pub(super) fn end_macro_step(&mut self) -> Result<()> {
        self.between_macro_steps(0..self.macro_step_passes())
    }

    /// The first part of that alone.
    pub(crate) fn ballistic(&mut self) -> Result<()> {
        self.between_macro_steps(0..1)
    }

    /// The second part alone.
    pub(crate) fn free_flight(&mut self) -> Result<()> {
        self.between_macro_steps(1..self.macro_step_passes())
    }

    /// the ballistic update alone, unless the force models allow free flight.
    fn macro_step_passes(&self) -> usize {
        if self.model.is_steady(self.step..self.step + MACRO_STEP) { self.passes.macro_step.len() } else { 1 }
    }

    /// The passes are sized as a search is, and leave one due.
    fn between_macro_steps(&mut self, chosen: std::ops::Range<usize>) -> Result<()> {
        self.guarded(|gpu| {
            gpu.status.escaped = 1;
            gpu.buffers.write(buffers::STATUS, 0, &[gpu.status]);
            gpu.begin_until(gpu.step + 1);
            let passes = &gpu.passes.macro_step[chosen];
            let mut encoder = gpu.device.encoder();
            record(&mut encoder, &gpu.buffers, &gpu.passes.begin);
            match &mut gpu.timer {
                None => record(&mut encoder, &gpu.buffers, passes),
                Some(timer) => {
                    passes.iter().for_each(|pass| timer.record(&mut encoder, &gpu.buffers, pass, "free_flight"))
                }
            }
            gpu.dispatches += passes.len() as u64;
            gpu.settle(encoder)?;
            gpu.timer.as_mut().map_or(Ok(()), |timer| timer.read(&gpu.device))
        })
    }
}
