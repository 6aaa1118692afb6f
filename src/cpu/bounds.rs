//! Pads each body's bounding box.
//!
//! No float is added here, and a single product rounds alike everywhere, so the shader gives the same integers.

use super::{Cpu, GRAIN};
use crate::model::constants::*;
use crate::model::layout::{Bounds, Motion, Pose};
use crate::model::{Model, level};
use glam::{IVec3, Vec3};
use rayon::prelude::*;

/// One, in the fixed point of the rotation matrix.
const ONE: i32 = 1 << 14;

impl Cpu {
    /// Gives whether an awake body is next to sleepers that are left out.
    pub(crate) fn bounds(&mut self) -> bool {
        let bodies = (&self.poses, &self.motions).into_par_iter().enumerate().with_min_len(GRAIN);
        bodies
            .map(|(slot, (pose, motion))| flagged(&self.model, slot, pose, motion))
            .collect_into_vec(&mut self.bounds);
        self.poses.iter().zip(&self.bounds).any(|(pose, bounds)| has_strayed(pose, bounds))
    }
}

/// Padded bounds, which also say whether they are next to sleepers that are left out.
pub(super) fn flagged(model: &Model, slot: usize, pose: &Pose, motion: &Motion) -> Bounds {
    let mut bounds = padded(model, slot, pose, motion);
    if model.setup.block_side > 0 && !bounds.flags.never_moves() && is_near_stored(&bounds, model) {
        bounds.flags |= NEAR_STORED;
    }
    bounds
}

pub(super) fn has_strayed(pose: &Pose, bounds: &Bounds) -> bool {
    bounds.flags.has(NEAR_STORED) && !pose.flags.has(ASLEEP)
}

fn is_near_stored(bounds: &Bounds, model: &Model) -> bool {
    let setup = &model.setup;
    let block = |corner: IVec3| (corner - setup.block_origin).div_euclid(IVec3::splat(setup.block_side));
    let (first, last) = (block(bounds.low).max(IVec3::ZERO), block(bounds.high).min(setup.blocks - 1));
    let is_near =
        |x: i32, y: i32, z: i32| model.stored_near[((x * setup.blocks.z + z) * setup.blocks.y + y) as usize] > 0;
    (first.x..=last.x).any(|x| (first.z..=last.z).any(|z| (first.y..=last.y).any(|y| is_near(x, y, z))))
}

/// Half the box's width along each world axis, in units, and never too little.
fn reach(pose: &Pose, half: Vec3) -> IVec3 {
    let [x, y, z, w] = pose.orientation.to_array().map(|part| (part * ONE as f32) as i32);
    let one = ONE * ONE / 2;
    let columns = [
        IVec3::new(one - y * y - z * z, x * y + w * z, x * z - w * y),
        IVec3::new(x * y - w * z, one - x * x - z * z, y * z + w * x),
        IVec3::new(x * z + w * y, y * z - w * x, one - x * x - y * y),
    ];
    // Truncating the quaternion moves an entry by at most 6 parts in ONE, and the shift by one more.
    let along =
        |axis: usize| (((columns[axis].abs() >> 13_i32) + 8).as_vec3() * (half[axis] / ONE as f32)).as_ivec3() + 1;
    along(0) + along(1) + along(2)
}

pub(crate) fn padded(model: &Model, slot: usize, pose: &Pose, motion: &Motion) -> Bounds {
    let (setup, body_type) = (&model.setup, &model.body_types[pose.body_type as usize]);
    let half = pose.half * (1.0 / setup.unit);
    // It may be wholly behind a thin plate that it still bears on. The cube that holds that margin may turn any way.
    let is_deep = motion.max_overlap > pose.half.min_element() * DEEP_OVERLAP;
    let margin = if is_deep { 2 * (motion.max_overlap * (1.0 / setup.unit)).min(1e7) as i32 + 2 } else { 0 };
    let tight = if body_type.is(SPHERE) { half.as_ivec3() + 1 } else { reach(pose, half) };
    let travel = motion.velocity.abs().max_element() * model.world.time_step * (PADDING_STEPS / setup.unit);
    let padding = body_type.skin.max(travel.min(2.0 * half.max_element()) as i32);
    // One more unit holds the offset from the cell.
    let extent = tight + margin + padding + 1;
    let (first_row, rows) = body_type.rows(slot as u32, setup);
    Bounds {
        low: pose.cell - extent,
        id: pose.id,
        high: pose.cell + extent,
        level: level(extent.max_element(), setup.cell_size),
        first_row,
        rows,
        world: if !pose.flags.has(AWAY) { body_type.world } else { NONE },
        flags: body_type.flags,
    }
}

/// All that a body could reach in a macro step. A fragment may turn any way, so its bounds are a ball.
pub(super) fn wide(model: &Model, pose: &Pose, motion: &Motion) -> Bounds {
    let (setup, body_type) = (&model.setup, &model.body_types[pose.body_type as usize]);
    let is_ball = body_type.is(SPHERE | FRAGMENT);
    let (ball, of_box) = (IVec3::splat(body_type.radius), reach(pose, pose.half * (1.0 / setup.unit)));
    let (tight, depth) = (if is_ball { ball } else { of_box }, if body_type.is(SPHERE) { ball.y } else { of_box.y });
    let travel = motion.velocity.abs().max_element() * model.world.time_step * (MACRO_STEP as f32 / setup.unit);
    let extent =
        tight + if body_type.flags.never_moves() { 0 } else { setup.macro_step_reach.max(travel.min(1e7) as i32) } + 1;
    Bounds {
        low: pose.cell.wrapping_sub(extent),
        id: pose.id,
        high: pose.cell.wrapping_add(extent),
        level: level(extent.max_element(), setup.cell_size).max(setup.macro_step_level),
        world: if !pose.flags.has(ABSENT) { body_type.world } else { NONE },
        flags: body_type.flags | SPHERE.when(is_ball) | AIRBORNE.when(pose.cell.y - 1 > depth),
        ..Bounds::default()
    }
}
