//! For each fragment that has coasted: all the steps of the stride, as one.
//!
//! Until then its pose and motion are those of the stride's start.

use super::Cpu;
use super::awake::Report;
use super::common::dither::{dither, plus};
use super::common::moving::{Moving, Outcome, added, turned};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{Motion, Pose};
use crate::model::{Crowd, Model, Pushed, State};
use glam::{Quat, Vec3};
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
        if pose.flags.has(COASTING) {
            leap(model, span, pose, motion, &mut outcome);
        }
        outcome
    };
    let bodies = poses.par_iter_mut().zip(motions).with_min_len(GRAIN);
    bodies.fold(Outcome::default, pass).reduce(Outcome::default, Outcome::join)
}

/// A body as it is at this step, which may be in the middle of a stride.
pub(crate) fn caught_up(model: &Model, step: u32, (mut pose, mut motion): (Pose, Motion)) -> (Pose, Motion) {
    if pose.flags.has(COASTING) && !step.is_multiple_of(STRIDE) {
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
    let mut lanes = (pose.widened(SCALAR), motion.widened(SCALAR));
    let mut moving = Moving { kind: &kind.widened(SCALAR), pose: &mut lanes.0, motion: &mut lanes.1 };
    moving.motion.velocity = plus(moving.motion.velocity, gained(push.force).widened(SCALAR), dither(model, step));
    moving.shift((old.velocity.widened(SCALAR) + moving.motion.velocity) * (0.5 * span), model.setup.unit);
    if kind.inverse_inertia.x > 0.0 {
        moving.motion.momentum += (push.torque * span).widened(SCALAR);
        tumble(&mut moving, span);
    }
    moving.note_speed(world, step);
    (*pose, *motion) = (lanes.0.only_lane(), Motion { slow_steps: 0, ..lanes.1.only_lane() });
    outcome.book(&push, (old.velocity, old.spin), motion, world, span);
    outcome.inspect(pose, motion);
}

#[inline(always)]
fn tumble(body: &mut Moving<Scalar>, span: f32) {
    if body.kind.are(ISOTROPIC).all() {
        // Its spin is constant, so the turn of one step is doubled until it is the whole.
        body.motion.spin = body.midpoint_spin(splat(SCALAR, span));
        let first = turned(Quat::IDENTITY.widened(SCALAR), body.motion.spin * (span / STRIDE as f32));
        let whole = (0..STRIDE.ilog2()).fold(first, |turn, _| turn.after(turn));
        body.pose.orientation = whole.after(body.pose.orientation).normalized();
        return;
    }
    let angle = body.motion.momentum.length() * body.kind.inverse_inertia.greatest() * span;
    let parts = (angle[0] / TUMBLE).ceil().clamp(1.0, STRIDE as f32);
    for _ in 0..parts as u32 {
        body.motion.spin = body.midpoint_spin(splat(SCALAR, span / parts));
        body.pose.orientation = turned(body.pose.orientation, body.motion.spin * (span / parts));
    }
}
