//! Works out shelter on the device. The host stops it before each step at which that is due.

use super::passes::{self, Size, record};
use super::{Gpu, buffers};
use crate::error::Result;
use crate::model::constants::SHADOW_LEVELS;
use crate::model::layout::{Exposure, Source};

impl Gpu {
    pub(crate) fn shelter(&mut self, source: &Source) -> Result<()> {
        self.guarded(|gpu| {
            let (built, setup) = (std::mem::take(&mut gpu.passes.shelter), gpu.model.setup);
            let mut passes = gpu.passes.or_build(built, &gpu.device, &passes::SHELTER)?;
            gpu.buffers.write(buffers::SOURCE, 0, &[*source]);
            let mut encoder = gpu.device.encoder();
            for (pass, items) in passes.iter_mut().zip([setup.buckets + 2 * SHADOW_LEVELS, setup.bodies, setup.bodies])
            {
                pass.plan.size = Size::Direct(items);
                pass.bind(&gpu.device, &gpu.buffers);
                match &mut gpu.timer {
                    None => record(&mut encoder, &gpu.buffers, [&*pass]),
                    Some(timer) => timer.record(&mut encoder, &gpu.buffers, pass, "shelter"),
                }
                pass.unbind();
            }
            gpu.dispatches += passes.len() as u64;
            gpu.passes.shelter = passes;
            gpu.settle(encoder)?;
            gpu.timer.as_mut().map_or(Ok(()), |timer| timer.read(&gpu.device))
        })
    }

    pub(crate) fn exposures(&mut self, places: &[u32]) -> Result<Vec<Exposure>> {
        self.read_each(buffers::EXPOSURES, places)
    }
}
