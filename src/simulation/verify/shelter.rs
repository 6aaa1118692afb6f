//! Compares the pass that works out shelter. Rounding can tip a ray that grazes a body, so a result that differs is
//! excused if the twin's own changes when the bodies in the way are grown or shrunk by a little.

use super::judge::{FORCE_TOLERANCE, Judge, Reading};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::gpu::{Gpu, buffers};
use crate::model::State;
use crate::model::constants::SEAM;
use crate::model::layout::Exposure;
use std::cell::LazyCell;

/// Gives the state with the CPU's exposures to each source that is acting.
pub(super) fn shelter(state: &State, gpu: &mut Gpu, judge: &mut Judge) -> Result<State> {
    let (model, mut state) = (judge.model.clone(), state.clone());
    for source in model.sources_due(state.step, true) {
        let twin = |seam: f32| {
            let mut cpu = Cpu::new(model.clone(), state.clone());
            cpu.shelter(&source, seam);
            cpu.exposures
        };
        let (own, nudged) = (twin(SEAM), LazyCell::new(|| [0.0, 2.0 * SEAM].map(twin)));
        gpu.restore(model.clone(), &state)?;
        gpu.shelter(&source)?;
        let given = gpu.read(buffers::EXPOSURES, own.len())?;
        judge.begin("shelter", "0.1% of the load in the open, and of the distance");
        for pose in &state.poses {
            let at = (source.first_exposure + pose.id) as usize;
            let readings = |other: Exposure| {
                let (both, size) = ([own[at], other], pose.half.length());
                let (push, far) =
                    (FORCE_TOLERANCE * own[at].push.length().max(1.0), FORCE_TOLERANCE * (own[at].nearest + size));
                [
                    Reading::vector("the push", both.map(|each| each.push), push),
                    Reading::vector("the twist", both.map(|each| each.twist), push * size),
                    Reading::scalar("the distance", both.map(|each| each.nearest), far),
                    Reading::scalar("the distance to what is seen", both.map(|each| each.nearest_seen), far),
                ]
            };
            let agrees = |other: Exposure| readings(other).iter().all(|reading| reading.share() <= 1.0);
            if !agrees(given[at]) && nudged.iter().any(|all| all[at] != own[at]) {
                judge.excuse();
            } else {
                judge.weigh(pose.id, None, &readings(given[at]));
            }
        }
        drop(nudged);
        state.exposures = own;
    }
    Ok(state)
}
