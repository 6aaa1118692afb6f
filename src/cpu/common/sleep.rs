//! Sleep: a body whose contacts balance its weight is not moved.
//!
//! A sleeper is woken by its own net force alone, and two sleepers' contact does not change. So a sleeper among
//! sleepers does nothing, and `Sleepers` can leave it out of the step without changing a bit.

use crate::model::constants::*;
use crate::model::layout::{Crush, Kind, Load, Motion, Pose, World};
use glam::Vec3;

/// Whether nothing yields, and the net force and torque are within this share of the weight. In flight they are not.
pub(in crate::cpu) fn is_balanced(
    share: f32,
    pose: &Pose,
    kind: &Kind,
    load: &Load,
    crush: &Crush,
    world: &World,
) -> bool {
    let turning =
        if kind.inverse_inertia.x > 0.0 { load.torque.length_squared() / pose.half.length_squared() } else { 0.0 };
    let net = (load.force + world.gravity * kind.mass).length_squared() + turning;
    let yields =
        crush.state != pose.flags & STATE || crush.loss != Vec3::ZERO || load.crush_work + load.set_work != 0.0;
    !yields && net < (world.gravity * (share * kind.mass)).length_squared()
}

/// Keeps a body asleep, wakes it, or puts it to sleep. Gives whether it sleeps through this step.
#[inline(always)]
pub(in crate::cpu) fn sleeps(
    pose: &mut Pose,
    motion: &mut Motion,
    kind: &Kind,
    load: &Load,
    crush: &Crush,
    world: &World,
    is_supplied: bool,
) -> bool {
    let slack = if kind.is(FRAGMENT) && !is_supplied { FRAGMENT_SLACK } else { 1.0 };
    if pose.flags & ASLEEP != 0 {
        pose.flags &= !DROWSY;
        return is_balanced(WAKING_SHARE * slack, pose, kind, load, crush, world);
    }
    let size_squared = pose.half.length_squared();
    let speed_squared = motion.velocity.length_squared().max(motion.spin.length_squared() * size_squared);
    let (slow_squared, haste) = match kind.is(FRAGMENT) {
        true => (FRAGMENT_SLEEP_SPEED * FRAGMENT_SLEEP_SPEED, FRAGMENT_HASTE),
        false => ((SLEEP_SPEED * SLEEP_SPEED).min(SLEEP_RATE * SLEEP_RATE * size_squared), 1),
    };
    motion.slow_steps = if speed_squared < slow_squared { motion.slow_steps.wrapping_add(haste) } else { 0 };
    if motion.slow_steps < world.sleep_steps || !is_balanced(SLEEPING_SHARE * slack, pose, kind, load, crush, world) {
        return false;
    }
    motion.spent.z += 0.5 * (kind.mass * motion.velocity.length_squared() + motion.spin.dot(motion.momentum));
    (motion.velocity, motion.spin, motion.momentum, motion.slow_steps) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0);
    pose.flags = pose.flags & STATE | ASLEEP | DROWSY;
    true
}
