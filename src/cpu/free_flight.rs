//! For each fragment: whether it flies freely through the next macro step. It is then left out of the grid, and
//! `ballistic` moves it.
//!
//! Only what lies within its wide bounds could reach it, even at the scene's greatest speed. Among those, nothing moves
//! much faster than the fastest does now, seen from the fragment, however they strike each other. So it flies freely if its
//! least gap is over twice that travel. The choice is made in integers from the state alone, so no padding or time of a
//! search can change it.
//!
//! One that is clear of all but the ground takes long steps, if it is slow. It must begin to do so in the air, since a contact
//! that has begun at the short step is too stiff for the long one.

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

/// Gives the slots of those that begin or cease to fly freely, or to be slow. `bounds` and `grid` are filled anew.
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
        let is_due = may_fly_freely && is_flying(pose);
        let chosen = if is_due { way_of(model, slot, (poses, motions), bounds, grid) } else { PoseFlags::empty() };
        (chosen != pose.flags & (FREE_FLIGHT | SLOW)).then_some((slot as u32, chosen))
    };
    let changed: Vec<_> = poses.par_iter().enumerate().with_min_len(GRAIN).filter_map(change).collect();
    for &(slot, chosen) in &changed {
        let flags = &mut poses[slot as usize].flags;
        *flags = *flags & STATE | chosen;
    }
    changed.into_iter().map(|change| change.0).collect()
}

/// At least a vector's length, and at most.
fn length(vector: IVec3) -> [i32; 2] {
    let (greatest, total) = (vector.abs().max_element(), vector.abs().element_sum());
    [greatest.max(total / 16 * 9), (greatest + total) / 2 + 1]
}

/// FREE_FLIGHT, SLOW or neither.
fn way_of(
    model: &Model,
    slot: usize,
    (poses, motions): (&[Pose], &[Motion]),
    bounds: &[Bounds],
    grid: &Grid,
) -> PoseFlags {
    let (setup, own, pose) = (&model.setup, &bounds[slot], &poses[slot]);
    let (per_speed, radius) =
        (model.world.time_step * (MACRO_STEP as f32 / setup.unit), model.body_types[pose.body_type as usize].radius);
    let travel = |velocity: Vec3| (velocity * per_speed).clamp(Vec3::splat(-1e7), Vec3::splat(1e7)).as_ivec3();
    let rim = |motion: &Motion, radius: i32| length(travel(motion.spin * (radius as f32 * setup.unit)))[1];
    let own_travel = travel(motions[slot].velocity);
    let (straight, with_rim) = (length(own_travel)[1], length(own_travel)[1] + rim(&motions[slot], radius));
    let sees_ground = model.world.ground != NONE && own.low.y <= setup.macro_step_reach;
    let (way, mut least_gap, mut most_travel) = match pose.cell.y - radius {
        _ if own.level != setup.macro_step_level => return PoseFlags::empty(),
        _ if !sees_ground => (FREE_FLIGHT, i32::MAX, 0),
        gap if gap > 2 * (straight + setup.macro_step_slack) => (FREE_FLIGHT, gap, straight),
        _ if with_rim < setup.slow_travel && (pose.flags.has(SLOW) || own.flags.has(AIRBORNE)) => {
            (SLOW, i32::MAX, with_rim)
        }
        _ => return PoseFlags::empty(),
    };
    let is_near = grid.any(own, bounds, setup, |other| {
        let (partner, motion) = (&poses[other as usize], &motions[other as usize]);
        let body_type = &model.body_types[partner.body_type as usize];
        // What strikes the far side of a larger body is out of sight.
        partner.id != pose.id
            && (!body_type.is(FRAGMENT) || 2 * body_type.radius > setup.macro_step_reach || {
                least_gap = least_gap.min(length(partner.cell - pose.cell)[0] - body_type.radius - radius);
                most_travel =
                    most_travel.max(length(travel(motion.velocity) - own_travel)[1] + rim(motion, body_type.radius));
                least_gap <= 2 * (most_travel + setup.macro_step_slack)
            })
    });
    way.when(!is_near)
}
