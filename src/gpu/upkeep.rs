//! What the device does now and then between steps, so that the host need not read its state: it sums it, and sorts it.

use super::control::{ALL_ESCAPED, BlockAudit, GROUP_SIZE};
use super::passes::{self, Size, record};
use super::{Gpu, buffers};
use crate::error::Result;
use crate::model::{Order, State, Totals};
use std::mem::take;

impl Gpu {
    /// The sums of each block, and the totals of what has been spent.
    pub(crate) fn audit(&mut self) -> Result<(Vec<BlockAudit>, Totals)> {
        self.guarded(|gpu| {
            let blocks = buffers::scan_blocks(gpu.pair_count().max(gpu.model.setup.bodies as usize));
            let built = take(&mut gpu.passes.audit);
            gpu.passes.audit = gpu.passes.or_build(built, &gpu.device, &[passes::AUDIT])?;
            let (pass, mut encoder) = (&mut gpu.passes.audit[0], gpu.device.encoder());
            pass.plan.size = Size::Direct(blocks as u32 * GROUP_SIZE);
            pass.bind(&gpu.device, &gpu.buffers);
            record(&mut encoder, &gpu.buffers, [&*pass]);
            pass.unbind();
            gpu.device.queue.submit([encoder.finish()]);
            Ok((gpu.buffers.read(buffers::AUDITS, blocks)?, bytemuck::cast(gpu.status.spent)))
        })
    }

    /// Has the bodies sorted before the next step. Only a search makes the links fit them again, and that step begins with one.
    pub(crate) fn sort_soon(&mut self) {
        self.is_sort_due = self.is_large();
    }

    pub(super) fn sort(&mut self) -> Result<()> {
        let built = take(&mut self.passes.sort);
        let mut sort = self.passes.or_build(built, &self.device, &passes::sort(&self.model))?;
        if !std::mem::replace(&mut self.has_sorted, true) {
            self.buffers.write(buffers::PRESENT_SLOTS, 0, &Vec::from_iter(0..self.model.setup.bodies));
        }
        // The last step was one before a halt, so the sphere kernel has nothing to save.
        (self.status.escaped, self.status.is_sorted_anew, self.status.has_stepped) = (ALL_ESCAPED, 1, 0);
        self.buffers.write(buffers::STATUS, 0, &[self.status]);
        self.begin_until(self.step + 1);
        self.buffers.set_aside_unsorted()?;
        self.passes.bind(&self.device, &self.buffers);
        for pass in &mut sort {
            if let Size::Direct(items) = &mut pass.plan.size {
                *items = self.status.pairs.max(self.model.setup.bodies);
            }
            pass.bind(&self.device, &self.buffers);
        }
        let mut encoder = self.device.encoder();
        record(&mut encoder, &self.buffers, self.passes.begin.iter().chain(&sort));
        sort.iter_mut().for_each(|pass| pass.unbind());
        self.passes.sort = sort;
        self.buffers.drop_unsorted();
        self.settle(encoder)
    }

    /// Where the bodies are that were given in these slots.
    pub(super) fn present_slots(&mut self, given: &[u32]) -> Result<Vec<u32>> {
        if self.has_sorted { self.read_each(buffers::PRESENT_SLOTS, given) } else { Ok(given.to_vec()) }
    }

    /// With each body in the slot in which it was given.
    pub(super) fn unsorted(&mut self, state: State) -> Result<State> {
        if !self.has_sorted {
            return Ok(state);
        }
        Ok(Order::from_sorted(self.read(buffers::PRESENT_SLOTS, state.poses.len())?).unsort(&state))
    }

    /// How many searches have been whole, and how many incremental, since the last `restore`.
    #[cfg(test)]
    pub(crate) fn searches(&self) -> [u32; 2] {
        [self.status.rebuilds, self.status.increments]
    }
}
