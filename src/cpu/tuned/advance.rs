//! `integrate::advance` and `common/sleep.rs`, with a body in each lane.

use super::lanes::*;
use super::load::{Loads, Wrenches};
use super::terms::Kinds;
use super::touch::Poses;
use super::vectors::{Quaternions, Vectors, each};
use crate::cpu::awake::Report;
use crate::cpu::common::dither::{EXPONENT, dither};
use crate::cpu::integrate::Outcome;
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Motion, Pose, World};
use glam::Vec3;
use std::mem::offset_of;

/// `Motion`.
#[derive(Clone, Copy)]
pub(super) struct Motions<S: Simd> {
    pub velocity: Vectors<S>,
    peak_force: Floats<S>,
    pub spin: Vectors<S>,
    max_overlap: Floats<S>,
    momentum: Vectors<S>,
    last_moved: Floats<S>,
    spent: Vectors<S>,
    slow_steps: Words<S>,
}

/// `Crush`.
pub(super) struct Crushes<S: Simd> {
    pub loss: Vectors<S>,
    pub state: Words<S>,
}

/// `Push`, as far as it moves a body.
pub(super) struct Pushes<S: Simd> {
    pub force: Vectors<S>,
    pub torque: Vectors<S>,
    pub input_force: Vectors<S>,
    pub earlier: Vectors<S>,
    pub has_earlier: Floats<S>,
    /// The velocity at which the step has moved it.
    pub drift: Vectors<S>,
}

/// A body in each lane, in the course of a step.
pub(super) struct Moving<'a, S: Simd> {
    pub kind: &'a Kinds<S>,
    pub pose: &'a mut Poses<S>,
    pub motion: &'a mut Motions<S>,
}

/// `Bounds`, as the room that a body has to move in.
#[derive(Clone, Copy)]
pub(super) struct Rooms<S: Simd> {
    centre: [Words<S>; 3],
    /// In units, less half a unit for rounding. It is negative next to sleepers that are left out.
    radii: Vectors<S>,
}

/// What a task reports of its bodies.
#[derive(Default)]
pub(super) struct Findings {
    pub outcome: Outcome,
    /// The slots of those that have left their bounds.
    pub escaped: Vec<u32>,
}

/// The bodies that one task moves, from the slot `first`.
pub(super) struct Moved<'a> {
    pub model: &'a Model,
    /// The steps done once they have.
    pub step: u32,
    pub first: usize,
    pub poses: &'a mut [Pose],
    pub motions: &'a mut [Motion],
    pub bounds: &'a [Bounds],
    pub findings: Findings,
}

impl Findings {
    pub(super) fn join(mut self, other: Self) -> Self {
        self.escaped.extend(other.escaped);
        Self { outcome: self.outcome.join(other.outcome), ..self }
    }
}

impl<S: Simd> Rooms<S> {
    #[inline(always)]
    pub(super) fn read(bounds: &Picked<S, Bounds>) -> Self {
        let (low, high) = (bounds.read(offset_of!(Bounds, low)), bounds.read(offset_of!(Bounds, high)));
        let is_free = !has(bounds.read(offset_of!(Bounds, first_row))[3].words(), NEAR_STORED);
        let (mut centre, mut radii) = ([low[0].words(); 3], [low[0]; 3]);
        for axis in 0..3 {
            let radius = (high[axis].words() - low[axis].words()) >> 1;
            (centre[axis], radii[axis]) = (low[axis].words() + radius, only(is_free, radius.converted()) - 0.5);
        }
        Self { centre, radii: Vectors { x: radii[0], y: radii[1], z: radii[2] } }
    }
}

impl<S: Simd> Motions<S> {
    #[inline(always)]
    pub(super) fn read(motions: &Picked<S, Motion>) -> Self {
        let (velocity, peak_force) = Vectors::read(motions, offset_of!(Motion, velocity));
        let (spin, max_overlap) = Vectors::read(motions, offset_of!(Motion, spin));
        let (momentum, last_moved) = Vectors::read(motions, offset_of!(Motion, momentum));
        let (spent, slow_steps) = Vectors::read(motions, offset_of!(Motion, spent));
        Self { velocity, peak_force, spin, max_overlap, momentum, last_moved, spent, slow_steps: slow_steps.words() }
    }
}

#[inline(always)]
fn dithered<S: Simd>(value: Floats<S>, change: Floats<S>, dither: f32) -> Floats<S> {
    let digit = (value.abs().max(change.abs()).max(TINY).words() & EXPONENT).floats() * f32::EPSILON;
    let signed = (change.words() & (1 << 31) | dither.to_bits()).floats();
    value + (change / digit + signed).truncated().converted() * digit
}

#[inline(always)]
fn plus<S: Simd>(value: Vectors<S>, change: Vectors<S>, dither: Option<f32>) -> Vectors<S> {
    match dither {
        None => value + change,
        Some(dither) => each!(|value, change| dithered(value, change, dither)),
    }
}

#[inline(always)]
fn half_tangent<S: Simd>(turn: Vectors<S>) -> Vectors<S> {
    turn * (turn.squared() * (1.0 / 24.0) + 0.5)
}

#[inline(always)]
fn turned<S: Simd>(orientation: Quaternions<S>, turn: Vectors<S>) -> Quaternions<S> {
    Quaternions(half_tangent(turn), splat(turn.x.simd, 1.0)).after(orientation).normalized()
}

#[inline(always)]
fn dithered_turn<S: Simd>(orientation: Quaternions<S>, turn: Vectors<S>, dither: f32) -> Quaternions<S> {
    let change = Quaternions(half_tangent(turn), splat(turn.x.simd, 0.0)).after(orientation);
    Quaternions(plus(orientation.0, change.0, Some(dither)), dithered(orientation.1, change.1, dither)).normalized()
}

#[inline(always)]
fn spin_at<S: Simd>(at: Quaternions<S>, momentum: Vectors<S>, kind: &Kinds<S>) -> Vectors<S> {
    at.rotate(at.conjugate().rotate(momentum) * kind.inverse_inertia)
}

#[inline(always)]
fn midpoint_spin<S: Simd>(orientation: Quaternions<S>, momentum: Vectors<S>, kind: &Kinds<S>, dt: f32) -> Vectors<S> {
    let parallel = momentum * kind.inverse_inertia.x;
    if kind.are(ISOTROPIC).all() {
        return parallel;
    }
    let middle = turned(orientation, spin_at(orientation, momentum, kind) * (0.5 * dt));
    Vectors::select(kind.are(ISOTROPIC), parallel, spin_at(middle, momentum, kind))
}

#[inline(always)]
fn work<S: Simd>(load: &Wrenches<S>, [travel, turn]: [Vectors<S>; 2]) -> Floats<S> {
    (travel * load[0] + turn * load[1]).sum()
}

impl<S: Simd> Moving<'_, S> {
    /// Keeps a body asleep, wakes it, or puts it to sleep. Gives those that sleep through this step.
    #[inline(always)]
    fn sleeps(&mut self, [force, torque]: Wrenches<S>, [yields, is_supplied]: [Mask<S>; 2], world: &World) -> Mask<S> {
        let Self { kind, pose, motion } = self;
        let (was_asleep, size) = (has(pose.flags, ASLEEP), pose.half.squared());
        let speed = motion.velocity.squared().max(motion.spin.squared() * size);
        let (simd, is_fragment) = (size.simd, kind.are(FRAGMENT));
        let slow = (size * (SLEEP_RATE * SLEEP_RATE)).min(SLEEP_SPEED * SLEEP_SPEED);
        let is_slow = speed.below(is_fragment.select(splat(simd, FRAGMENT_SLEEP_SPEED * FRAGMENT_SLEEP_SPEED), slow));
        let slow_steps = motion.slow_steps + 1 + flag(is_fragment, FRAGMENT_HASTE - 1);
        let counts = kind.are(SLEEPS) & !was_asleep;
        motion.slow_steps = counts.select(slow_steps & flag(is_slow, u32::MAX), motion.slow_steps);
        let may_sleep = was_asleep | counts & !motion.slow_steps.below(world.sleep_steps);
        if !may_sleep.any() {
            return may_sleep;
        }
        let zero = Words::splat(simd, 0);
        let gravity = Vectors::splat(simd, world.gravity);
        let share = was_asleep.select(splat(simd, WAKING_SHARE), splat(simd, SLEEPING_SHARE));
        let share = (is_fragment & !is_supplied).select(share * FRAGMENT_SLACK, share);
        let turning = only(kind.inverse_inertia.x.above(0.0), torque.squared() / size);
        let net = (force + gravity * kind.mass).squared() + turning;
        let sleeps = may_sleep & !yields & net.below((gravity * (share * kind.mass)).squared());
        let falls = sleeps & !was_asleep;
        motion.spent.z = motion.spent.z
            + (only(falls, (kind.mass * motion.velocity.squared() + motion.spin.dot(motion.momentum)) * 0.5));
        (motion.velocity, motion.spin) = (motion.velocity.only(!falls), motion.spin.only(!falls));
        (motion.momentum, motion.slow_steps) = (motion.momentum.only(!falls), falls.select(zero, motion.slow_steps));
        pose.flags = falls.select(pose.flags & STATE | (ASLEEP | DROWSY), pose.flags & !DROWSY);
        sleeps
    }

    /// Gives the bodies that did not sleep.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        load: &Loads<S>,
        crush: Option<&Crushes<S>>,
        push: Option<&mut Pushes<S>>,
        model: &Model,
        step: u32,
    ) -> Mask<S> {
        let (world, unit, dt, simd) = (&model.world, model.setup.unit, model.world.time_step, load.overlap.simd);
        let (mut flags, mut yields) = (Words::splat(simd, 0), Mask::splat(simd, false));
        if let Some(Crushes { loss, state }) = crush {
            let shortens = !loss.sum().equals(0.0);
            yields =
                shortens | !(state.equals(self.pose.flags & STATE) & (load.crush_work + load.set_work).equals(0.0));
            flags = *state | flag(shortens, SHORTENED);
        }
        let (mut awake, [mut force, mut torque]) = (Mask::splat(simd, true), load.all);
        let mut is_supplied = Mask::splat(simd, false);
        if let Some(push) = &push {
            is_supplied = !push.input_force.abs().sum().equals(0.0);
            (force, torque) = (force + push.force, torque + push.torque);
        }
        if self.kind.are(SLEEPS).any() {
            awake = !self.sleeps([force, torque], [yields, is_supplied], world);
        }
        let Self { kind, pose, motion } = self;
        pose.flags = awake.select(flags, pose.flags);

        let mut acceleration = force * kind.inverse_mass + Vectors::splat(simd, world.gravity);
        if world.planar != 0 {
            (acceleration, torque) =
                (acceleration * Vectors::splat(simd, 1.0 - Vec3::Y), torque * Vectors::splat(simd, Vec3::Y));
        }
        let (moves, turns) = (awake & !kind.are(FIXED), awake & kind.inverse_inertia.x.above(0.0));
        let dither = dither(model, step);
        let mut velocity = plus(motion.velocity, (acceleration * dt).only(moves), dither);
        let mut drift = velocity;
        if let Some(push) = push {
            if model.setup.integrator == EULER {
                drift = velocity - acceleration * dt;
            } else if model.setup.integrator == VERLET {
                let free = if world.planar == 0 { Vec3::ONE } else { 1.0 - Vec3::Y };
                let supplied = push.input_force * kind.inverse_mass * Vectors::splat(simd, free);
                let (smooth, one) = ((acceleration - supplied).only(moves), splat(simd, 1.0));
                velocity = velocity - smooth * ((one - push.has_earlier) * (0.5 * dt));
                drift = velocity - supplied * 0.5 * dt;
                (push.earlier, push.has_earlier) = (smooth, only(moves, one));
            }
            push.drift = drift.only(moves);
        }
        let offset = pose.offset + (drift * dt).only(moves);
        let scaled = offset * (1.0 / unit);
        let cells = [scaled.x.truncated(), scaled.y.truncated(), scaled.z.truncated()];
        pose.cell = [pose.cell[0] + cells[0], pose.cell[1] + cells[1], pose.cell[2] + cells[2]];
        pose.offset =
            offset - Vectors { x: cells[0].converted(), y: cells[1].converted(), z: cells[2].converted() } * unit;
        motion.momentum = plus(motion.momentum, (torque * dt).only(turns), dither);
        let spin = Vectors::select(turns, midpoint_spin(pose.orientation, motion.momentum, kind, dt), motion.spin);
        let is_turning = turns & !spin.abs().sum().equals(0.0);
        let orientation = match dither {
            None => turned(pose.orientation, spin * dt),
            Some(dither) => dithered_turn(pose.orientation, spin * dt, dither),
        };
        pose.orientation = Quaternions::select(is_turning, orientation, pose.orientation);

        // A sleeper goes nowhere and does not yield, so it books nothing.
        let mean = [(motion.velocity + velocity) * (0.5 * dt), (motion.spin + spin) * (0.5 * dt)];
        motion.spent.y = motion.spent.y - work(&load.friction, mean);
        if let Some(crush) = crush {
            motion.spent.x = motion.spent.x + (load.crush_work - work(&load.crush, mean));
            motion.spent.z = motion.spent.z + (load.set_work - work(&load.damping, mean));
            pose.half = pose.half - crush.loss;
        } else {
            motion.spent.z = motion.spent.z - work(&load.damping, mean);
        }
        (motion.velocity, motion.spin) = (velocity, spin);
        motion.peak_force = only(awake, load.all[0].length()).max(motion.peak_force);
        motion.max_overlap = only(awake, load.overlap).max(motion.max_overlap);
        let speed = velocity.squared().max(spin.squared() * pose.half.squared());
        let is_fast = speed.above(world.rest_speed * world.rest_speed);
        motion.last_moved = is_fast.select(Words::splat(simd, step).floats(), motion.last_moved);
        awake
    }

    #[inline(always)]
    pub(super) fn has_escaped(&self, room: &Rooms<S>, model: &Model) -> Mask<S> {
        let (pose, is_round, unit) = (&self.pose, self.kind.are(ROUND), model.setup.unit);
        let (moved, room) = (pose.cells_from(room.centre) * unit + pose.offset, room.radii * unit);
        let mut excess = moved.length() + pose.half.x - room.x;
        if !is_round.all() {
            let of_box = moved.abs() + pose.orientation.axes().abs().times(pose.half) - room;
            excess = is_round.select(excess, of_box.greatest());
        }
        excess.above(0.0)
    }

    /// Whether it is far from any fault.
    #[inline(always)]
    fn is_sound(&self) -> Mask<S> {
        let (pose, motion) = (&self.pose, &self.motion);
        let speed = motion.velocity.squared() + motion.spin.squared() + pose.orientation.1;
        let limit = WORLD_LIMIT as u32;
        let cells = (pose.cell[0] + limit) | (pose.cell[1] + limit) | (pose.cell[2] + limit);
        speed.below(0.25 * SPEED_LIMIT * SPEED_LIMIT) & cells.below(2 * limit)
    }
}

impl Moved<'_> {
    /// Whether `follow_up` may have anything to do.
    #[inline(always)]
    pub(super) fn is_eventful<S: Simd>(&self, moving: &Moving<S>, awake: Mask<S>, escapes: Mask<S>) -> bool {
        (awake & (escapes | !moving.is_sound())).any() || self.step.is_multiple_of(FOLD_STEPS)
    }

    /// All but the size.
    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, pose: &Poses<S>, motion: &Motions<S>, picks: &Picks) {
        let (poses, motions) = (&mut *self.poses, &mut *self.motions);
        write(poses, picks, offset_of!(Pose, cell), pose.place());
        write(poses, picks, offset_of!(Pose, offset), pose.offset.and(pose.flags.floats()));
        write(poses, picks, offset_of!(Pose, orientation), pose.orientation.0.and(pose.orientation.1));
        write(motions, picks, offset_of!(Motion, velocity), motion.velocity.and(motion.peak_force));
        write(motions, picks, offset_of!(Motion, spin), motion.spin.and(motion.max_overlap));
        write(motions, picks, offset_of!(Motion, momentum), motion.momentum.and(motion.last_moved));
        write(motions, picks, offset_of!(Motion, spent), motion.spent.and(motion.slow_steps.floats()));
    }

    /// Looks for an escape or a fault in the stored bodies, and folds their ledgers. Each mask has a bit for each lane.
    #[inline(never)]
    pub(super) fn follow_up(&mut self, picks: &[usize], awake: u32, escapes: u32) {
        let Findings { outcome, escaped } = &mut self.findings;
        for (lane, &at) in picks.iter().enumerate().filter(|(lane, _)| awake >> lane & 1 == 1) {
            outcome.inspect(&self.poses[at], &self.motions[at]);
            if self.step.is_multiple_of(FOLD_STEPS) {
                outcome.fold(&mut self.motions[at], self.model.world.quantum);
            }
            escaped.extend((escapes >> lane & 1 == 1).then_some((self.first + at) as u32));
        }
    }
}
