//! The forces of a joint. Twin of `shaders/forces/joints.wgsl`.
//!
//! A joint measures how its second frame has moved and turned against its first: x, the gap between the anchors along the
//! first frame's axes; and p = 2 v, where (v, w) is the quaternion from the first frame to the second, with w >= 0. Its energy is
//! a sum of squares of these, and its forces are that energy's gradient. For a relative spin s, dp/dt = w s + s x v, so a
//! load T on p is the torque w T + v x T.

use super::records::{Freedoms, JointStates, Mounts};
use crate::lanes::*;
use crate::model::constants::{ABSENT, FOLD_STEPS, TINY};
use crate::model::layout::{Motions, Poses, Setup};

/// What the springs and dampers of three moves, or of three turns, resist with.
struct Resistances<S: Simd> {
    elastic: Vectors<S>,
    viscous: Vectors<S>,
    energy: Floats<S>,
}

#[inline(always)]
fn resistance<S: Simd>(freedom: &Freedoms<S>, place: Vectors<S>, rate: Vectors<S>) -> Resistances<S> {
    let (low, high) = (freedom.low, freedom.high);
    let mut beyond = place - place.max(low).min(high);
    let mut stopped = each!(|place, rate, low, high| only(!(place.above(low) & place.below(high)), rate));
    let has_slack = freedom.slack.above(0.0);
    if has_slack.any() {
        let distance = beyond.length();
        let (direction, is_taut) = (beyond / distance.max(TINY), distance.above(freedom.slack));
        beyond = has_slack.select((direction * (distance - freedom.slack)).only(is_taut), beyond);
        stopped = has_slack.select((direction * direction.dot(rate)).only(is_taut), stopped);
    }
    let moved = place - freedom.rest;
    Resistances {
        elastic: beyond * freedom.stop + moved * freedom.stiffness,
        viscous: stopped * freedom.stop_damping + rate * freedom.damping,
        energy: (beyond.squared() * freedom.stop + moved.squared() * freedom.stiffness) * 0.5,
    }
}

/// The joint's next state, and the energy that it holds. `step` is the steps done.
#[inline(always)]
pub(super) fn next_state<S: Simd>(
    (mount, [moving, turning]): (&Mounts<S>, [&Freedoms<S>; 2]),
    [(a, motion_a), (b, motion_b)]: [(&Poses<S>, &Motions<S>); 2],
    old: &JointStates<S>,
    (setup, step, dt): (&Setup, u32, f32),
) -> (JointStates<S>, Floats<S>) {
    let frame = a.orientation.after(mount.frame_a);
    let (axes, lever_b) = (frame.axes(), b.orientation.rotate(mount.anchor_b));
    // The force acts on both bodies at b's anchor, so it conserves angular momentum.
    let (into, lever_a) = (axes.transposed(), a.line_to(b, setup) + lever_b);
    let gap = into.times(lever_a - a.orientation.rotate(mount.anchor_a));
    let velocities =
        [motion_a.velocity + motion_a.spin.cross(lever_a), motion_b.velocity + motion_b.spin.cross(lever_b)];
    let (rate, spin) = (into.times(velocities[1] - velocities[0]), into.times(motion_b.spin - motion_a.spin));
    let turn = frame.conjugate().after(b.orientation.after(mount.frame_b));
    let (half_turn, cosine) = (turn.0.negated(turn.1.below(0.0)), turn.1.abs());

    let (pull, twist) = (resistance(moving, gap, rate), resistance(turning, half_turn * 2.0, spin));
    let share = splat(cosine.simd, 1.0) / (mount.softening * gap.x * gap.x + 1.0);
    let (force, energy) = ((pull.elastic + pull.viscous) * share, pull.energy * share + twist.energy);
    let was_whole = old.is_broken.equals(0);
    let holds = was_whole & !force.length().above(mount.breaking_force) & !(a.flags.has(ABSENT) | b.flags.has(ABSENT));
    let (damping_force, damping_torque) = ((pull.viscous * share).only(holds), twist.viscous.only(holds));
    let couple = -axes.times(twist.elastic * cosine + half_turn.cross(twist.elastic) + twist.viscous).only(holds);
    let force = -axes.times(force).only(holds);

    // A damper's work is on the mean of the velocities before and after its step, so half of it is booked a step later.
    let power = (damping_force + old.damping_force).dot(rate) + (damping_torque + old.damping_torque).dot(spin);
    let mut next = JointStates {
        force,
        is_broken: (!holds).bits_where(1),
        torque_a: -(lever_a.cross(force) + couple),
        torque_b: lever_b.cross(force) + couple,
        damping_force,
        damping_torque,
        lately_spent: old.lately_spent + power * (0.5 * dt) + only(was_whole & !holds, energy),

        ..*old
    };
    if step.is_multiple_of(FOLD_STEPS) {
        (next.spent, next.lately_spent) = (next.spent + next.lately_spent, splat(cosine.simd, 0.0));
    }
    (next, only(was_whole, energy))
}
