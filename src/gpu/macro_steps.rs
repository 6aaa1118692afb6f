//! What the device does between two macro steps. The host stops it there, so the schedule knows nothing of them.

use super::control::ALL_ESCAPED;
use super::passes::{Pass, record};
use super::{Gpu, buffers};
use crate::error::Result;
use crate::model::constants::MACRO_STEP;

impl Gpu {
    /// Moves the fragments that have flown freely, and chooses those that will.
    pub(super) fn end_macro_step(&mut self) -> Result<()> {
        self.between_macro_steps(0..self.passes.macro_step.len())
    }

    /// The first part of that alone.
    pub(crate) fn ballistic(&mut self) -> Result<()> {
        self.between_macro_steps(0..1)
    }

    /// The second part alone.
    pub(crate) fn free_flight(&mut self) -> Result<()> {
        self.between_macro_steps(1..self.passes.macro_step.len())
    }

    /// The passes are sized as a search is, and leave one due.
    fn between_macro_steps(&mut self, chosen: std::ops::Range<usize>) -> Result<()> {
        self.guarded(|gpu| {
            let is_steady = gpu.model.is_steady(gpu.step..gpu.step + MACRO_STEP);
            (gpu.status.escaped, gpu.status.is_steady) = (ALL_ESCAPED, is_steady.into());
            gpu.buffers.write(buffers::STATUS, 0, &[gpu.status]);
            gpu.begin_until(gpu.step + 1);
            // No fragment is chosen unless the force models are steady, and then the grid is not needed.
            let is_needed = |pass: &&Pass| is_steady || ["ballistic", "free_flight"].contains(&pass.plan.stem);
            let passes = Vec::from_iter(gpu.passes.macro_step[chosen].iter().filter(is_needed));
            let mut encoder = gpu.device.encoder();
            record(&mut encoder, &gpu.buffers, &gpu.passes.begin);
            match &mut gpu.timer {
                None => record(&mut encoder, &gpu.buffers, passes.iter().copied()),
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
