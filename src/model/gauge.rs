//! The load of a named body's contacts, and its sum over the steps. Twin of `shaders/common/gauge.wgsl`.

use super::constants::HIGH_BITS;
use super::layout::Gauge;
use glam::{DVec3, UVec3, Vec3};

/// Adds to a sum that is kept in two parts. The first has so few digits that moving it loses none of the second's.
fn added(high: Vec3, low: Vec3, more: Vec3) -> (Vec3, Vec3) {
    let low = low + more;
    let next: Vec3 = bytemuck::cast(bytemuck::cast::<_, UVec3>(high + low) & HIGH_BITS);
    (next, low - (next - high))
}

impl Gauge {
    /// Notes the load in the step that follows `done` steps. A load that stays the same changes nothing, so a step may pass over a
    /// sleeper.
    #[inline(never)]
    pub(crate) fn note(&mut self, force: Vec3, torque: Vec3, done: u32) {
        if (force, torque) != (self.force, self.torque) {
            let steps = (done - self.since) as f32;
            (self.force_high, self.force_low) = added(self.force_high, self.force_low, self.force * steps);
            (self.torque_high, self.torque_low) = added(self.torque_high, self.torque_low, self.torque * steps);
            // Adding zero clears the sign of a zero, on which the CPU's paths differ.
            (self.force, self.torque, self.since) = (force + 0.0, torque + 0.0, done);
        }
    }

    /// Of the force and of the torque, over the first `done` steps.
    pub(crate) fn sums(&self, done: u32) -> [DVec3; 2] {
        let parts = [[self.force_high, self.force_low, self.force], [self.torque_high, self.torque_low, self.torque]];
        parts.map(|[high, low, last]| high.as_dvec3() + low.as_dvec3() + last.as_dvec3() * f64::from(done - self.since))
    }
}
