//! The overlap of box B with the space behind one face of body A.
//!
//! The face's frame has z outward, and its origin on the face under B's centre. Pressure is `modulus * depth`, so the
//! overlap holds the energy `modulus * volume * depth(centroid)`, and the force is the gradient of that energy.
//!
//! A is solid without end behind its face, and B behind its own back. So the force never stops growing, however thin
//! either is.

use super::facing::{Facings, Patches};
use super::{clip::clipped_patch, flat::flat_patch};
use crate::lanes::*;
use crate::model::constants::SMALL_PATCH;

/// With each lane's path through the clipping, or zero if it is flat. Those that are not `wanted` hold anything.
#[inline(always)]
pub(super) fn patch_of<S: Simd>(facing: &Facings<S>, wanted: Mask<S>) -> (Patches<S>, Words<S>) {
    let (flat, is_flat) = flat_patch(facing, wanted);
    let is_tilted = wanted & !is_flat;
    if !is_tilted.any() {
        return (flat, Words::splat(wanted.simd, 0));
    }
    // A copy, so that the flat path keeps its own in registers.
    let facing = *facing;
    let (clipped, path) = clipped_patch(&facing, is_tilted);
    (is_tilted.select(clipped, flat), path)
}

impl<S: Simd> Patches<S> {
    #[inline(always)]
    pub(super) fn energy(&self) -> Floats<S> {
        -self.volume * self.centroid.z
    }

    /// The force, couple and energy between rigid bodies, which are nearly as stiff at an edge or a corner as on a whole `face`.
    ///
    /// The energy U is multiplied by `g = (face + A0) / (A + A0)`, where `A = V^2 / 2U` is the area of a flat patch with the
    /// same volume and energy, and A0 is a small patch. With `s = A / (A + A0)`, the gradient of that is
    /// `g ((1 + s) grad U - s (2U / V) grad V)`. At an edge or a corner its line of action goes through that very edge or corner.
    #[inline(always)]
    pub(super) fn stiffened(&self, face: Floats<S>) -> (Vectors<S>, Vectors<S>, Floats<S>) {
        let (depth, small) = (self.centroid.z * -2.0, face * SMALL_PATCH);
        let whole = self.volume + small * depth;
        let (gain, share) = ((face + small) * depth / whole, self.volume / whole);
        let (of_energy, of_volume) = (gain * (share + 1.0), gain * share * depth);
        let force = self.force * of_energy - self.even_force * of_volume;
        (force, self.couple * of_energy - self.even_couple * of_volume, self.energy() * gain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Quat, Vec3};
    use proptest::prelude::*;

    fn facing(turn: Quat, centre: Vec3) -> Facings<Scalar> {
        let (corner, shift) = (Vec3::new(0.4, 0.3, 0.0), centre.with_z(0.0));
        Facings {
            axes: turn.widened(SCALAR).axes(),
            half: Vec3::new(0.3, 0.2, 0.25).widened(SCALAR),
            height: splat(SCALAR, centre.z),
            low: (-corner - shift).widened(SCALAR),
            high: (corner - shift).widened(SCALAR),
        }
    }

    fn clipped(turn: Quat, centre: Vec3) -> Patches<Scalar> {
        clipped_patch(&facing(turn, centre), Mask::splat(SCALAR, true)).0
    }

    /// The force, the couple and the energy.
    fn law(turn: Quat, centre: Vec3, is_rigid: bool) -> (Vec3, Vec3, f32) {
        let patch = clipped(turn, centre);
        let (force, couple, energy) =
            if is_rigid { patch.stiffened(splat(SCALAR, 0.3)) } else { (patch.force, patch.couple, patch.energy()) };
        if patch.touches().all() { (force.only_lane(), couple.only_lane(), energy[0]) } else { Default::default() }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn the_force_and_torque_are_the_gradient_of_the_energy(
            turn in prop::array::uniform3(-2.0..2.0_f32),
            (x, y, z) in (-0.4..0.4_f32, -0.3..0.3_f32, 0.05..0.2_f32),
            is_rigid: bool,
        ) {
            let (turn, centre, h) = (Quat::from_scaled_axis(Vec3::from(turn)), Vec3::new(x, y, z), 1e-3);
            let patch = clipped(turn, centre);
            prop_assume!(patch.deepest[0] > 0.02 && patch.volume[0] > 1e-5);
            let ((force, couple, _), energy) = (law(turn, centre, is_rigid), |turn, centre| law(turn, centre, is_rigid).2);
            let torque = couple + (patch.centroid.only_lane() - Vec3::Z * z).cross(force);
            for axis in Vec3::AXES {
                let moved = |by: f32| energy(turn, centre + axis * by);
                let turned = |by: f32| energy(Quat::from_axis_angle(axis, by) * turn, centre);
                let tolerance = 0.01 * force.length() + 1e-6;
                prop_assert!((force.dot(axis) - (moved(-h) - moved(h)) / (2.0 * h)).abs() < tolerance);
                prop_assert!((torque.dot(axis) - (turned(-h) - turned(h)) / (2.0 * h)).abs() < 0.3 * tolerance);
            }
        }

        #[test]
        fn the_volume_is_that_of_the_points_that_lie_in_both(
            turn in prop::array::uniform3(-2.0..2.0_f32),
            (x, y, z) in (-0.5..0.5_f32, -0.4..0.4_f32, 0.0..0.2_f32),
        ) {
            let (turn, centre) = (Quat::from_scaled_axis(Vec3::from(turn)), Vec3::new(x, y, z));
            let step = glam::DVec3::new(0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9);
            let point = |n: u32| centre + turn * (((step * f64::from(n)).fract().as_vec3() - 0.5) * Vec3::new(0.6, 0.4, 0.5));
            let is_inside = |at: &Vec3| at.x.abs() < 0.4 && at.y.abs() < 0.3 && at.z < 0.0;
            let share = (0..40_000).map(point).filter(is_inside).count() as f32 / 4e4;
            prop_assert!((clipped(turn, centre).volume[0] / 0.12 - share).abs() < 0.004);
        }

        #[test]
        fn the_fast_path_agrees_with_clipping(
            turn in prop::array::uniform3(-0.005..0.005_f32),
            (x, y, depth) in (-0.4..0.4_f32, -0.3..0.3_f32, 1e-3..0.02_f32),
        ) {
            let (turn, centre) = (Quat::from_scaled_axis(Vec3::from(turn)), Vec3::new(x, y, 0.25 - depth));
            let ((fast, is_flat), exact) = (flat_patch(&facing(turn, centre), Mask::splat(SCALAR, true)), clipped(turn, centre));
            prop_assert!(is_flat.all() && (fast.force - exact.force).length()[0] < 0.015 * exact.force.length()[0]);
            prop_assert!((fast.centroid - exact.centroid).length()[0] < 3e-3);
            prop_assert!((fast.area[0] / exact.area[0] - 1.0).abs() < 0.015);
            prop_assert!((fast.gyration[0] / exact.gyration[0] - 1.0).abs() < 0.02);
        }
    }
}
