//! Checks what the GPU does only in a large scene, or only now and then: the incremental search, the sort and the audit.

use super::judge::{Judge, Reading};
use crate::error::Result;
use crate::gpu::{Gpu, LARGE};
use crate::model::State;
use crate::simulation::audit::Audit;

/// Enough for fast bodies to leave their bounds, before the sort and after it.
const HALF_RUN: u32 = 64;
/// Of the sum of the energies' sizes.
const ENERGY_TOLERANCE: f64 = 1e-4;

pub(super) fn from_state(state: &State, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    let mut run = |large: u32| -> Result<State> {
        gpu.large = large;
        gpu.restore(judge.model.clone(), state)?;
        gpu.advance_to(state.step + HALF_RUN)?;
        gpu.sort_soon();
        gpu.advance_to(state.step + 2 * HALF_RUN)?;
        gpu.state()
    };
    let [plain, kept_up] = [run(u32::MAX)?, run(0)?];
    gpu.large = LARGE;
    judge.begin("incremental", "exact, after 128 steps and a sort, against whole searches and no sort");
    for (slot, pose) in plain.poses.iter().enumerate() {
        judge.weigh(pose.id, None, &[]);
        if (pose, plain.motions[slot]) != (&kept_up.poses[slot], kept_up.motions[slot]) {
            judge.fail(pose.id, None, "it has moved differently");
        }
    }

    judge.begin("audit", "the counts exactly, and the energies to 0.01%");
    let both = [Audit::of(&judge.model, &kept_up), Audit::on_device(gpu)?];
    let bodies =
        kept_up.poses.iter().zip(&kept_up.motions).map(|body| Audit::of_part(&judge.model, [body].into_iter(), &[]));
    let size = bodies.map(|own| own.held.abs() + own.potential.abs()).sum::<f64>() + both[0].held.abs();
    let tolerance = (ENERGY_TOLERANCE * size) as f32;
    let readings = [
        Reading::scalar("the energy that all hold", both.map(|audit| audit.held as f32), tolerance),
        Reading::scalar("the potential energy of all", both.map(|audit| audit.potential as f32), tolerance),
        Reading::scalar("the count of sleepers", both.map(|audit| audit.sleepers), 0.0),
        Reading::scalar("the step of the last motion", both.map(|audit| audit.last_moved), 0.0),
    ];
    judge.weigh(0, None, &readings);
    Ok(())
}
