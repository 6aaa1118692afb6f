//! For each fragment that has coasted: all the steps of the stride, as one.
//!
//! Until then its pose and motion are those of the stride's start.

use super::Cpu;
use super::awake::Report;
use super::common::dither::{dither, plus};
use super::integrate::{Outcome, added, midpoint_spin, shift, turned};
use crate::model::constants::*;
use crate::model::layout::{Kind, Motion, Pose};
use crate::model::{Crowd, Model, Pushed, State};
use glam::{Quat, Vec3, Vec3A};
use rayon::prelude::*;

/// Fewer bodies than this are not worth another thread.
const GRAIN: usize = 256;

impl Cpu {
    pub(crate) fn leap(&mut self) {
        let outcome = leap_all(&self.model, (self.step, STRIDE), &mut self.poses, &mut self.motions);
        self.poses.iter_mut().for_each(|pose| pose.flags &= !COASTING);
        (self.spent, self.fault) = (added(self.spent, outcome.spent), outcome.fault);
    }
}

/// `span` is the step that they arrive at, and how many steps they take.
pub(super) fn leap_all(model: &Model, span: (u32, u32), poses: &mut [Pose], motions: &mut [Motion]) -> Outcome {
    let pass = |mut outcome: Outcome, (pose, motion): (&mut Pose, &mut Motion)| {
        if pose.flags & COASTING != 0 {
            leap(model, span, pose, motion, &mut outcome);
        }
        outcome
    };
    let bodies = poses.par_iter_mut().zip(motions).with_min_len(GRAIN);
    bodies.fold(Outcome::default, pass).reduce(Outcome::default, Outcome::join)
}

/// A body as it is at this step, which may be in the middle of a stride.
pub(crate) fn caught_up(model: &Model, step: u32, (mut pose, mut motion): (Pose, Motion)) -> (Pose, Motion) {
    if pose.flags & COASTING != 0 && !step.is_multiple_of(STRIDE) {
        leap(model, (step, step % STRIDE), &mut pose, &mut motion, &mut Outcome::default());
    }
    (pose, motion)
}

/// Ends the stride early, for the bodies in these slots.
pub(crate) fn catch_up(model: &Model, state: &mut State, slots: std::ops::Range<usize>) {
    let (poses, motions) = (&mut state.poses[slots.clone()], &mut state.motions[slots]);
    if !state.step.is_multiple_of(STRIDE) {
        state.spent = added(state.spent, leap_all(model, (state.step, state.step % STRIDE), poses, motions).spent);
    }
    poses.iter_mut().for_each(|pose| pose.flags &= !COASTING);
}

/// The midpoint rule, which is exact under gravity alone.
fn leap(model: &Model, (step, steps): (u32, u32), pose: &mut Pose, motion: &mut Motion, outcome: &mut Outcome) {
    let (kind, world, old) = (&model.kinds[pose.kind as usize], &model.world, *motion);
    // No stage that lets a fragment coast reads another body.
    let crowd = Crowd { model, step, poses: &[], motions: &[], slots: &[], memory: &crate::model::Memory::new() };
    let span = steps as f32 * world.time_step;
    let push_at = |pose: &Pose, velocity: Vec3| crowd.push_on(&Pushed { pose, kind, velocity, spin: old.spin });
    let gained = |force: Vec3| (force * kind.inverse_mass + world.gravity) * span;
    let middle = Pose { offset: pose.offset + old.velocity * (0.5 * span), ..*pose };
    let push = push_at(&middle, old.velocity + 0.5 * gained(push_at(pose, old.velocity).force));
    motion.velocity = plus(old.velocity.into(), gained(push.force).into(), dither(model, step)).into();
    shift(pose, ((old.velocity + motion.velocity) * (0.5 * span)).into(), model.setup.unit);
    if kind.inverse_inertia.x > 0.0 {
        motion.momentum += push.torque * span;
        tumble(pose, motion, kind, span);
    }
    outcome.book(&push, (old.velocity, old.spin), motion, world, span);
    motion.note_speed(pose, world, step);
    motion.slow_steps = 0;
    outcome.inspect(pose, motion);
}

fn tumble(pose: &mut Pose, motion: &mut Motion, kind: &Kind, span: f32) {
    let momentum = Vec3A::from(motion.momentum);
    if kind.is(ISOTROPIC) {
        // Its spin is constant, so the turn of one step is doubled until it is the whole.
        let spin = momentum * kind.inverse_inertia.x;
        let turn =
            (0..STRIDE.ilog2()).fold(turned(Quat::IDENTITY, spin * (span / STRIDE as f32)), |turn, _| turn * turn);
        (pose.orientation, motion.spin) = ((turn * pose.orientation).normalize(), spin.into());
        return;
    }
    let parts =
        (momentum.length() * kind.inverse_inertia.max_element() * span / TUMBLE).ceil().clamp(1.0, STRIDE as f32);
    for _ in 0..parts as u32 {
        let spin = midpoint_spin(pose.orientation, momentum, kind, span / parts);
        (pose.orientation, motion.spin) = (turned(pose.orientation, spin * (span / parts)), spin.into());
    }
}
