//! For each fragment: whether it coasts through the next stride.
//!
//! It does if nothing could reach it in that time, with everything at the scene's greatest speed. It is then left out
//! of the grid, and `leap` moves it. The choice is made in integers from the state alone, so no padding or time of a
//! search can change it.

use super::Cpu;
use super::bounds::wide;
use super::grid::Grid;
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Motion, Pose};
use rayon::prelude::*;

/// Fewer bodies than this are not worth another thread.
const GRAIN: usize = 256;

impl Cpu {
    pub(crate) fn coast(&mut self) {
        if self.fault.is_none() {
            choose(&self.model, self.step, (&mut self.poses, &self.motions), (&mut self.bounds, &mut self.grid));
        }
        self.escaped = true;
    }
}

/// Gives the slots of those that begin or cease to coast. `bounds` and `grid` are filled anew.
pub(super) fn choose(
    model: &Model,
    step: u32,
    (poses, motions): (&mut [Pose], &[Motion]),
    (bounds, grid): (&mut Vec<Bounds>, &mut Grid),
) -> Vec<u32> {
    let is_flying = |pose: &Pose| pose.flags & (ASLEEP | ABSENT) == 0 && model.kinds[pose.kind as usize].is(FRAGMENT);
    let may_coast = model.is_steady(step..step + STRIDE) && poses.iter().any(is_flying);
    if may_coast {
        let bodies = poses.par_iter().zip(motions).with_min_len(GRAIN);
        bodies.map(|(pose, motion)| wide(model, pose, motion)).collect_into_vec(bounds);
        grid.file(bounds, &model.setup);
    }
    let is_alone = |own: &Bounds| {
        own.level == model.setup.stride_level
            && (model.world.ground == NONE || own.low.y > 0)
            && !grid.any(own, bounds, &model.setup, |slot| bounds[slot as usize].id != own.id)
    };
    let change = |(slot, pose): (usize, &mut Pose)| {
        let (was, is) = (pose.flags & COASTING != 0, may_coast && is_flying(pose) && is_alone(&bounds[slot]));
        pose.flags = if is { pose.flags & STATE | COASTING } else { pose.flags & !COASTING };
        (was != is).then_some(slot as u32)
    };
    poses.par_iter_mut().enumerate().with_min_len(GRAIN).filter_map(change).collect()
}
