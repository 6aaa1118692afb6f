//! For each fragment that has flown freely: all the steps of the macro step, as one.
//!
//! Until then its pose and motion are those of the macro step's start.

use super::common::dither::{dither, plus};
use super::common::moving::{Moving, Outcome, added, turned};
use super::{Cpu, GRAIN};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{Exposure, Motion, Pose};
use crate::model::{Crowd, LoadedBody, Model, State};
use glam::{Quat, Vec3};
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn ballistic(&mut self) {
        let air = (&*self.model, &self.exposures[..]);
        let outcome = update_all(air, (self.step, MACRO_STEP), &mut self.poses, &mut self.motions);
        self.poses.iter_mut().for_each(|pose| pose.flags &= !FREE_FLIGHT);
        (self.spent, self.fault) = (added(self.spent, outcome.spent), outcome.fault);
    }
}

/// What the forces on a fragment in free flight depend on.
type Air<'a> = (&'a Model, &'a [Exposure]);

/// `span` is the step that they arrive at, and how many steps they take.
pub(super) fn update_all(air: Air, span: (u32, u32), poses: &mut [Pose], motions: &mut [Motion]) -> Outcome {
    let pass = |mut outcome: Outcome, (pose, motion): (&mut Pose, &mut Motion)| {
        if pose.flags.has(FREE_FLIGHT) {
            ballistic(air, span, pose, motion, &mut outcome);
        }
        outcome
    };
    let bodies = poses.par_iter_mut().zip(motions).with_min_len(GRAIN);
    bodies.fold(Outcome::default, pass).reduce(Outcome::default, Outcome::join)
}

/// A body as it is at this step, which may be in the middle of a macro step.
pub(crate) fn caught_up(air: Air, step: u32, (mut pose, mut motion): (Pose, Motion)) -> (Pose, Motion) {
    if pose.flags.has(FREE_FLIGHT) && !step.is_multiple_of(MACRO_STEP) {
        ballistic(air, (step, step % MACRO_STEP), &mut pose, &mut motion, &mut Outcome::default());
    }
    (pose, motion)
}

/// Ends the macro step early, for the bodies in these slots.
pub(crate) fn catch_up(model: &Model, state: &mut State, slots: std::ops::Range<usize>) {
    let (poses, motions) = (&mut state.poses[slots.clone()], &mut state.motions[slots]);
    if !state.step.is_multiple_of(MACRO_STEP) {
        state.spent = added(
            state.spent,
            update_all((model, &state.exposures), (state.step, state.step % MACRO_STEP), poses, motions).spent,
        );
    }
    poses.iter_mut().for_each(|pose| pose.flags &= !FREE_FLIGHT);
}

/// The midpoint rule, which is exact under gravity alone.
fn ballistic(
    (model, exposures): Air,
    (step, steps): (u32, u32),
    pose: &mut Pose,
    motion: &mut Motion,
    outcome: &mut Outcome,
) {
    let (body_type, world, old) = (&model.body_types[pose.body_type as usize], &model.world, *motion);
    // No force model that lets a fragment fly freely reads another body.
    let crowd = Crowd {
        model,
        step,
        poses: &[],
        motions: &[],
        slots: &[],
        exposures,
        controller_state: &crate::model::ControllerState::new(),
    };
    let span = steps as f32 * world.time_step;
    let load_at =
        |pose: &Pose, velocity: Vec3, spin: Vec3| crowd.load_on(&LoadedBody { pose, body_type, velocity, spin });
    let gained = |force: Vec3| (force * body_type.inverse_mass + world.gravity) * span;
    let (first, turn) = (load_at(pose, old.velocity, old.spin), pose.orientation);
    let spin = old.spin + turn * (turn.conjugate() * first.torque * body_type.inverse_inertia) * (0.5 * span);
    let middle = Pose { offset: pose.offset + old.velocity * (0.5 * span), ..*pose };
    let applied = load_at(&middle, old.velocity + 0.5 * gained(first.force), spin);
    let mut lanes = (pose.widened(SCALAR), motion.widened(SCALAR));
    let mut moving = Moving { body_type: &body_type.widened(SCALAR), pose: &mut lanes.0, motion: &mut lanes.1 };
    moving.motion.velocity = plus(moving.motion.velocity, gained(applied.force).widened(SCALAR), dither(model, step));
    moving.shift((old.velocity.widened(SCALAR) + moving.motion.velocity) * (0.5 * span), &model.setup);
    if body_type.inverse_inertia.x > 0.0 {
        moving.motion.momentum += (applied.torque * span).widened(SCALAR);
        tumble(&mut moving, span);
    }
    moving.note_speed(world, step);
    (*pose, *motion) = (lanes.0.only_lane(), Motion { slow_steps: 0, ..lanes.1.only_lane() });
    outcome.book(&applied, (old.velocity, old.spin), motion, world, span);
    outcome.inspect(pose, motion);
}

#[inline(always)]
fn tumble(body: &mut Moving<Scalar>, span: f32) {
    if body.body_type.are(ISOTROPIC).all() {
        // Its spin is constant, so the turn of one step is doubled until it is the whole.
        body.motion.spin = body.midpoint_spin(splat(SCALAR, span));
        let first = turned(Quat::IDENTITY.widened(SCALAR), body.motion.spin * (span / MACRO_STEP as f32));
        let whole = (0..MACRO_STEP.ilog2()).fold(first, |turn, _| turn.after(turn));
        body.pose.orientation = whole.after(body.pose.orientation).normalized();
        return;
    }
    let angle = body.motion.momentum.length() * body.body_type.inverse_inertia.greatest() * span;
    let parts = (angle[0] / TUMBLE).ceil().clamp(1.0, MACRO_STEP as f32);
    for _ in 0..parts as u32 {
        body.motion.spin = body.midpoint_spin(splat(SCALAR, span / parts));
        body.pose.orientation = turned(body.pose.orientation, body.motion.spin * (span / parts));
    }
}
