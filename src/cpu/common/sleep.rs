//! Sleep: a body whose contacts balance its weight is not moved.
//!
//! A sleeper is woken by its own net force alone, and two sleepers' contact does not change. So a sleeper among
//! sleepers does nothing, and `Sleepers` can leave it out of the step without changing a bit.

use super::moving::Moving;
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{ContactLoads, Crushes, World};

impl<S: Simd> Moving<'_, S> {
    /// Whether it shortens, changes its state, loses air, or takes a permanent set.
    #[inline(always)]
    pub(in crate::cpu) fn yields(&self, load: &ContactLoads<S>, crush: &Crushes<S>) -> Mask<S> {
        let is_same =
            crush.state.equals(self.pose.flags.among(CONDITION)) & (load.crush_work + load.set_work).equals(0.0);
        !(is_same & crush.loss.sum().equals(0.0))
    }

    /// Whether |F + m g|^2 + |T / r|^2 is within this share of the weight, squared, which in flight it is not; and whether the
    /// contacts could hold the force that is left over. Each holds what its friction has to spare, and F n^2 along each axis.
    #[inline(always)]
    pub(in crate::cpu) fn is_balanced(
        &self,
        share: Floats<S>,
        [force, torque, hold]: [Vectors<S>; 3],
        world: &World,
    ) -> Mask<S> {
        let (body_type, gravity) = (self.body_type, world.gravity.widened(share.simd));
        let turning = only(body_type.inverse_inertia.x.above(0.0), torque.squared() / self.pose.half.squared());
        let (left_over, weight) = (force + gravity * body_type.mass, body_type.mass * world.gravity.length());
        let is_held = (left_over.abs() - hold).greatest().at_most(weight * UNHELD_SHARE);
        is_held & (left_over.squared() + turning).below((gravity * (share * body_type.mass)).squared())
    }

    /// Keeps a body asleep, wakes it, or puts it to sleep. Gives those that sleep through this step.
    #[inline(always)]
    pub(in crate::cpu) fn sleeps(
        &mut self,
        net: [Vectors<S>; 3],
        [yields, is_supplied]: [Mask<S>; 2],
        world: &World,
    ) -> Mask<S> {
        let (simd, is_fragment, was_asleep) = (yields.simd, self.body_type.are(FRAGMENT), self.pose.flags.has(ASLEEP));
        let slow = (self.pose.half.squared() * (SLEEP_RATE * SLEEP_RATE)).min(SLEEP_SPEED * SLEEP_SPEED);
        let is_slow = self
            .speed_squared()
            .below(is_fragment.select(splat(simd, FRAGMENT_SLEEP_SPEED * FRAGMENT_SLEEP_SPEED), slow));
        let steps = self.pose.flags.has(SLOW).bits_where(FRAGMENT_HASTE * (LONG_STEP - 1))
            + is_fragment.bits_where(FRAGMENT_HASTE - 1)
            + 1;
        let slow_steps = (self.motion.slow_steps + steps) & is_slow.bits_where(u32::MAX);
        let counts = self.body_type.are(SLEEPS) & !was_asleep;
        self.motion.slow_steps = counts.select(slow_steps, self.motion.slow_steps);
        let may_sleep = was_asleep | counts & !slow_steps.below(world.sleep_steps);
        if !may_sleep.any() {
            return may_sleep;
        }
        let share = was_asleep.select(splat(simd, WAKING_SHARE), splat(simd, SLEEPING_SHARE));
        let share = (is_fragment & !is_supplied).select(share * FRAGMENT_SLACK, share);
        let sleeps = may_sleep & !yields & self.is_balanced(share, net, world);
        let (Self { body_type, pose, motion }, falls) = (self, sleeps & !was_asleep);
        motion.spent.z +=
            only(falls, (body_type.mass * motion.velocity.squared() + motion.spin.dot(motion.momentum)) * 0.5);
        (motion.velocity, motion.spin) = (motion.velocity.only(!falls), motion.spin.only(!falls));
        (motion.momentum, motion.slow_steps) =
            (motion.momentum.only(!falls), motion.slow_steps & (!falls).bits_where(u32::MAX));
        pose.flags = falls.select(pose.flags.among(CONDITION).with(ASLEEP | DROWSY, falls), pose.flags.among(!DROWSY));
        sleeps
    }
}
