//! What the device does between two strides. The host stops it there, so the schedule knows nothing of them.

use super::passes::record;
use super::{Gpu, buffers};
use crate::error::Result;
use crate::model::constants::STRIDE;

impl Gpu {
    /// Moves the fragments that have coasted, and chooses those that will.
    pub(super) fn end_stride(&mut self) -> Result<()> {
        self.between_strides(0..self.stride_passes())
    }

    /// The first part of that alone.
    pub(crate) fn leap(&mut self) -> Result<()> {
        self.between_strides(0..1)
    }

    /// The second part alone.
    pub(crate) fn coast(&mut self) -> Result<()> {
        self.between_strides(1..self.stride_passes())
    }

    /// The leap alone, unless the stages allow coasting.
    fn stride_passes(&self) -> usize {
        if self.model.is_steady(self.step..self.step + STRIDE) { self.passes.stride.len() } else { 1 }
    }

    /// The passes are sized as a search is, and leave one due.
    fn between_strides(&mut self, chosen: std::ops::Range<usize>) -> Result<()> {
        self.guarded(|gpu| {
            gpu.status.escaped = 1;
            gpu.buffers.write(buffers::STATUS, 0, &[gpu.status]);
            gpu.begin_until(gpu.step + 1);
            let passes = &gpu.passes.stride[chosen];
            let mut encoder = gpu.device.encoder();
            record(&mut encoder, &gpu.buffers, &gpu.passes.begin);
            match &mut gpu.timer {
                None => record(&mut encoder, &gpu.buffers, passes),
                Some(timer) => passes.iter().for_each(|pass| timer.record(&mut encoder, &gpu.buffers, pass, "coast")),
            }
            gpu.dispatches += passes.len() as u64;
            gpu.settle(encoder)?;
            gpu.timer.as_mut().map_or(Ok(()), |timer| timer.read(&gpu.device))
        })
    }
}
