//! For each fragment: whether it flies freely through the next macro step. It is then left out of the grid, and
//! `ballistic` moves it.
//!
//! Only what lies within its wide bounds could reach it, even at the scene's greatest speed. Among those, nothing moves
//! much faster than the fastest does now, seen from the fragment, however they strike each other. So it flies freely if its
//! least gap is over twice that travel. The choice is made in integers from the state alone, so no padding or time of a
//! search can change it.

use super::bounds::wide;
use super::grid::Grid;
use super::{Cpu, GRAIN};
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Motion, Pose};
use glam::{IVec3, Vec3};
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn free_flight(&mut self) {
        if self.fault.is_none() {
            choose(&self.model, self.step, (&mut self.poses, &self.motions), (&mut self.bounds, &mut self.grid));
        }
        self.escaped = true;
    }
}

/// Gives the slots of those that begin or cease to fly freely. `bounds` and `grid` are filled anew.
pub(super) fn choose(
    model: &Model,
    step: u32,
    (poses, motions): (&mut [Pose], &[Motion]),
    (bounds, grid): (&mut Vec<Bounds>, &mut Grid),
) -> Vec<u32> {
    let is_flying =
        |pose: &Pose| !pose.flags.has(ASLEEP | ABSENT) && model.body_types[pose.body_type as usize].is(FRAGMENT);
    let may_fly_freely = model.is_steady(step..step + MACRO_STEP) && poses.iter().any(is_flying);
    if may_fly_freely {
        let bodies = poses.par_iter().zip(motions).with_min_len(GRAIN);
        bodies.map(|(pose, motion)| wide(model, pose, motion)).collect_into_vec(bounds);
        grid.file(bounds, &model.setup);
    }
    let change = |(slot, pose): (usize, &Pose)| {
        let has_free_flight =
            may_fly_freely && is_flying(pose) && is_clear(model, slot, (poses, motions), bounds, grid);
        (has_free_flight != (pose.flags.has(FREE_FLIGHT))).then_some(slot as u32)
    };
    let changed: Vec<u32> = poses.par_iter().enumerate().with_min_len(GRAIN).filter_map(change).collect();
    for &slot in &changed {
        let flags = &mut poses[slot as usize].flags;
        *flags = (*flags & (STATE | FREE_FLIGHT)) ^ FREE_FLIGHT;
    }
    changed
}

/// At least a vector's length, and at most.
fn length(vector: IVec3) -> [i32; 2] {
    let (greatest, total) = (vector.abs().max_element(), vector.abs().element_sum());
    [greatest.max(total / 16 * 9), (greatest + total) / 2 + 1]
}

fn is_clear(
    model: &Model,
    slot: usize,
    (poses, motions): (&[Pose], &[Motion]),
    bounds: &[Bounds],
    grid: &Grid,
) -> bool {
    let (setup, own, pose) = (&model.setup, &bounds[slot], &poses[slot]);
    let (per_speed, radius) =
        (model.world.time_step * (MACRO_STEP as f32 / setup.unit), model.body_types[pose.body_type as usize].radius);
    let travel = |velocity: Vec3| (velocity * per_speed).clamp(Vec3::splat(-1e7), Vec3::splat(1e7)).as_ivec3();
    let (own_travel, mut least_gap, mut most_travel) = (travel(motions[slot].velocity), i32::MAX, 0);
    let mut is_near = |gap: i32, travel: i32| {
        (least_gap, most_travel) = (least_gap.min(gap - radius), most_travel.max(travel));
        least_gap <= 2 * (most_travel + setup.macro_step_slack)
    };
    let sees_ground = model.world.ground != NONE && own.low.y <= setup.macro_step_reach;
    if own.level != setup.macro_step_level || sees_ground && is_near(pose.cell.y, length(own_travel)[1]) {
        return false;
    }
    !grid.any(own, bounds, setup, |other| {
        let (partner, motion) = (&poses[other as usize], &motions[other as usize]);
        let body_type = &model.body_types[partner.body_type as usize];
        // What strikes the far side of a larger body is out of sight.
        partner.id != pose.id
            && (!body_type.is(FRAGMENT) || 2 * body_type.radius > setup.macro_step_reach || {
                let rim = travel(motion.spin * (body_type.radius as f32 * setup.unit));
                let closing = length(travel(motion.velocity) - own_travel)[1] + length(rim)[1];
                is_near(length(partner.cell - pose.cell)[0] - body_type.radius, closing)
            })
    })
}
