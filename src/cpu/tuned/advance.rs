//! `integrate::advance` and what follows it, with a body in each lane.

use super::integrate::Run;
use super::lanes::*;
use super::odometer::travel_ticks;
use super::terms::Kinds;
use super::touch::{Poses, ROUNDING, SWEEP};
use super::vectors::{Quaternions, Vectors};
use crate::model::constants::*;
use crate::model::layout::{Bounds, Load, Motion, Pose};
use glam::Vec3;
use std::mem::offset_of;

/// Up to eight bodies that wait to move, and the kinds of the last eight that did.
pub(super) struct Moving<S: Simd> {
    pub slots: [u32; LANES],
    pub loads: [Load; LANES],
    pub count: usize,
    pub kinds: Option<Kinds<S>>,
}

#[inline(always)]
fn turned<S: Simd>(orientation: Quaternions<S>, turn: Vectors<S>) -> Quaternions<S> {
    let one = splat(turn.x.simd, 1.0);
    Quaternions(turn * (turn.squared() * (1.0 / 24.0) + 0.5), one).after(orientation).normalized()
}

#[inline(always)]
fn spin_at<S: Simd>(at: Quaternions<S>, momentum: Vectors<S>, kind: &Kinds<S>) -> Vectors<S> {
    at.rotate(at.conjugate().rotate(momentum) * kind.inverse_inertia)
}

#[inline(always)]
fn midpoint_spin<S: Simd>(orientation: Quaternions<S>, momentum: Vectors<S>, kind: &Kinds<S>, dt: f32) -> Vectors<S> {
    let parallel = momentum * kind.inverse_inertia.x;
    if kind.are(ISOTROPIC).all_true() {
        return parallel;
    }
    let middle = turned(orientation, spin_at(orientation, momentum, kind) * (0.5 * dt));
    Vectors::select(kind.are(ISOTROPIC), parallel, spin_at(middle, momentum, kind))
}

#[inline(always)]
fn has_escaped<S: Simd>(simd: S, pose: &Poses<S>, kind: &Kinds<S>, bounds: &[&Bounds; LANES], unit: f32) -> Mask<S> {
    let (low, high) = (read(simd, bounds, offset_of!(Bounds, low)), read(simd, bounds, offset_of!(Bounds, high)));
    let (mut centre, mut radii) = (pose.cell, [splat(simd, 0.0); 3]);
    for axis in 0..3 {
        let (low, high): (Integers<S>, Integers<S>) = (low[axis].bitcast(), high[axis].bitcast());
        let radius = (high - low) >> 1;
        (centre[axis], radii[axis]) = (low + radius, radius.to_float());
    }
    let moved = pose.cells_from(centre) * unit + pose.offset;
    let room = (Vectors { x: radii[0], y: radii[1], z: radii[2] } - 0.5) * unit;
    let mut excess = moved.length() + pose.half.x - room.x;
    if kind.are(ROUND).any_false() {
        let of_box = moved.abs() + pose.orientation.axes().abs().times(pose.half) - room;
        excess = kind.are(ROUND).select(excess, of_box.greatest());
    }
    excess.simd_gt(0.0)
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn advance<S: Simd>(&mut self, simd: S, moving: &mut Moving<S>) {
        let (model, slots) = (self.model, &moving.slots[..moving.count]);
        let (world, unit, dt, picks) = (&model.world, model.setup.unit, model.world.time_step, &picks(slots));
        let mut pose = Poses::read(simd, &picked(self.poses, picks));
        let kind = match &mut moving.kinds {
            Some(kind) if kind.index.simd_eq(pose.kind).all_true() => kind,
            stale => stale.insert(Kinds::new(simd, model, pose.kind)),
        };
        for spare in slots.len()..LANES {
            moving.loads[spare] = moving.loads[spare - 1];
        }
        let (loads, motions) = (&moving.loads.each_ref(), &picked(self.motions, picks));
        let (force, overlap) = Vectors::read(simd, loads, offset_of!(Load, force));
        let torque = Vectors::read(simd, loads, offset_of!(Load, torque)).0;
        let (old_velocity, peak_force) = Vectors::read(simd, motions, offset_of!(Motion, velocity));
        let (old_spin, max_overlap) = Vectors::read(simd, motions, offset_of!(Motion, spin));
        let (old_momentum, last_moved) = Vectors::read(simd, motions, offset_of!(Motion, momentum));
        let (mut spent, slow_steps) = Vectors::read(simd, motions, offset_of!(Motion, spent));

        let (mut acceleration, mut torque) = (force * kind.inverse_mass + Vectors::splat(simd, world.gravity), torque);
        if world.planar != 0 {
            (acceleration, torque) = (acceleration * Vectors::splat(simd, 1.0 - Vec3::Y), torque * Vectors::splat(simd, Vec3::Y));
        }
        let (moves, turns) = (!kind.are(FIXED), kind.inverse_inertia.x.simd_gt(0.0));
        let velocity = old_velocity + (acceleration * dt).only(moves);
        let offset = pose.offset + (velocity * dt).only(moves);
        let scaled = offset * (1.0 / unit);
        let cells: [Integers<S>; 3] = [scaled.x.to_int(), scaled.y.to_int(), scaled.z.to_int()];
        pose.cell = [pose.cell[0] + cells[0], pose.cell[1] + cells[1], pose.cell[2] + cells[2]];
        pose.offset = offset - Vectors { x: cells[0].to_float(), y: cells[1].to_float(), z: cells[2].to_float() } * unit;
        let momentum = old_momentum + (torque * dt).only(turns);
        let spin = Vectors::select(turns, midpoint_spin(pose.orientation, momentum, kind, dt), old_spin);
        let is_turning = turns & !spin.abs().sum().simd_eq(0.0);
        pose.orientation = Quaternions::select(is_turning, turned(pose.orientation, spin * dt), pose.orientation);

        let (travel, turn) = ((old_velocity + velocity) * (0.5 * dt), (old_spin + spin) * (0.5 * dt));
        spent.y -= work(loads, offset_of!(Load, friction_force), travel, turn)[0];
        let damped = work(loads, offset_of!(Load, damping_force), travel, turn)[0];
        if self.is_crushable() {
            let [crushed, crush_work, set_work] = work(loads, offset_of!(Load, crush_force), travel, turn);
            (spent.x, spent.z) = (spent.x + (crush_work - crushed), spent.z + (set_work - damped));
        } else {
            spent.z -= damped;
        }
        let (speed, radius) = (velocity.squared(), pose.half.squared());
        let rim = spin.squared() * radius;
        let is_fast = speed.max(rim).simd_gt(world.rest_speed * world.rest_speed);
        let last_moved = is_fast.select(Words::splat(simd, self.step).bitcast(), last_moved);

        let (poses, motions, cell) = (&mut *self.poses, &mut *self.motions, pose.cell);
        let place = [cell[0].bitcast(), cell[1].bitcast(), cell[2].bitcast(), pose.kind.bitcast()];
        write(simd, poses, picks, offset_of!(Pose, cell), place);
        write(simd, poses, picks, offset_of!(Pose, offset), pose.offset.and(pose.flags.bitcast()));
        write(simd, poses, picks, offset_of!(Pose, orientation), pose.orientation.0.and(pose.orientation.1));
        write(simd, motions, picks, offset_of!(Motion, velocity), velocity.and(force.length().max(peak_force)));
        write(simd, motions, picks, offset_of!(Motion, spin), spin.and(overlap.max(max_overlap)));
        write(simd, motions, picks, offset_of!(Motion, momentum), momentum.and(last_moved));
        write(simd, motions, picks, offset_of!(Motion, spent), spent.and(slow_steps));

        let mut distance = speed.sqrt() * dt;
        if kind.are(ROUND).any_false() {
            let mut swept = (rim.sqrt() * dt + pose.half.sum() * (0.25 * ROUNDING)) * SWEEP;
            for lane in lanes_of(has(pose.flags, SHORTENED)) {
                swept[lane] += SWEEP * self.loss(picks[lane]);
            }
            distance += only(!kind.are(ROUND), swept);
        }
        let ticks = travel_ticks(distance, unit);
        for (&at, ticks) in slots.iter().zip(*ticks) {
            self.odometers[at as usize] = self.odometers[at as usize].wrapping_add(ticks);
        }
        let bounds = &picked(self.bounds, picks);
        let mut escapes = has_escaped(simd, &pose, kind, bounds, unit);
        if model.setup.block_side > 0 {
            escapes |= has(read(simd, bounds, offset_of!(Bounds, first_row))[3].bitcast(), NEAR_STORED);
        }
        let is_sound = (speed + rim + pose.orientation.1).simd_lt(0.25 * SPEED_LIMIT * SPEED_LIMIT)
            & pose.cells_from([Integers::splat(simd, 0); 3]).abs().greatest().simd_lt(0.5 * WORLD_LIMIT as f32);
        if (escapes | !is_sound).any_true() || self.step % FOLD_STEPS == 0 {
            self.follow_up(slots, escapes.to_bitmask());
        }
    }

    /// What is rare: an escape, a fault or a fold.
    #[inline(never)]
    fn follow_up(&mut self, slots: &[u32], escapes: u64) {
        for (lane, &at) in slots.iter().enumerate() {
            let motion = &mut self.motions[at as usize];
            self.outcome.inspect(&self.poses[at as usize], motion);
            if self.step % FOLD_STEPS == 0 {
                self.outcome.fold(motion, self.model.setup.quantum);
            }
            self.escaped.extend((escapes >> lane & 1 == 1).then_some(self.first as u32 + at));
        }
    }
}

/// The work of the force at `offset` and of the torque after it, and the word that follows each.
#[inline(always)]
fn work<S: Simd>(loads: &[&Load; LANES], offset: usize, travel: Vectors<S>, turn: Vectors<S>) -> [Floats<S>; 3] {
    let simd = travel.x.simd;
    let ((force, first), (torque, second)) = (Vectors::read(simd, loads, offset), Vectors::read(simd, loads, offset + 16));
    [(travel * force + turn * torque).sum(), first, second]
}
