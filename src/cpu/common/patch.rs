//! The overlap of box B with the space behind one face of body A.
//!
//! The face's frame has z outward, and its origin on the face under B's centre. Pressure is `modulus * depth`, so the
//! overlap holds the energy `modulus * volume * depth(centroid)`, and the force is the gradient of that energy.

use glam::{Mat3A, Vec3A};

/// Both bodies, in the face's frame.
pub(super) struct Facing {
    /// B's axes, as columns.
    pub axes: Mat3A,
    pub half: Vec3A,
    /// B's centre is at (0, 0, height).
    pub height: f32,
    /// A's corners: `high.z` is 0, and `low.z` is minus its thickness.
    pub low: Vec3A,
    pub high: Vec3A,
}

/// The force and couple on B, for a modulus of 1.
#[derive(Default)]
pub(super) struct Patch {
    pub force: Vec3A,
    /// About the centroid.
    pub couple: Vec3A,
    pub centroid: Vec3A,
    pub volume: f32,
    pub area: f32,
    pub deepest: f32,
}

impl Patch {
    pub(super) fn touches(&self) -> bool {
        self.volume > 0.0 && self.area > 0.0 && self.force.length_squared() > 0.0
    }
}

pub(super) fn patch(facing: &Facing) -> Patch {
    super::flat::flat_patch(facing).unwrap_or_else(|| super::clip::clipped_patch(facing))
}

#[cfg(test)]
mod tests {
    use super::super::{clip::clipped_patch, flat::flat_patch};
    use super::*;
    use glam::{Quat, Vec3};
    use proptest::prelude::*;

    fn facing(turn: Quat, centre: Vec3A) -> Facing {
        let (corner, shift) = (Vec3A::new(0.4, 0.3, 0.0), centre.with_z(0.0));
        let half = Vec3A::new(0.3, 0.2, 0.25);
        Facing {
            axes: Mat3A::from_quat(turn),
            half,
            height: centre.z,
            low: (-corner - shift).with_z(-0.2),
            high: corner - shift,
        }
    }

    fn energy(facing: &Facing) -> f32 {
        let patch = clipped_patch(facing);
        -patch.volume * patch.centroid.z
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn the_force_and_torque_are_the_gradient_of_the_energy(
            turn in prop::array::uniform3(-2.0..2.0_f32),
            (x, y, z) in (-0.4..0.4_f32, -0.3..0.3_f32, 0.05..0.2_f32),
        ) {
            let (turn, centre, h) = (Quat::from_scaled_axis(Vec3::from(turn)), Vec3A::new(x, y, z), 1e-3);
            let patch = clipped_patch(&facing(turn, centre));
            let torque = patch.couple + (patch.centroid - Vec3A::Z * z).cross(patch.force);
            for axis in Vec3A::AXES {
                let moved = |by: f32| energy(&facing(turn, centre + axis * by));
                let turned = |by: f32| energy(&facing(Quat::from_axis_angle(axis.into(), by) * turn, centre));
                let tolerance = 0.01 * patch.force.length() + 1e-6;
                prop_assert!((patch.force.dot(axis) - (moved(-h) - moved(h)) / (2.0 * h)).abs() < tolerance);
                prop_assert!((torque.dot(axis) - (turned(-h) - turned(h)) / (2.0 * h)).abs() < 0.3 * tolerance);
            }
        }

        #[test]
        fn the_fast_path_agrees_with_clipping(
            turn in prop::array::uniform3(-0.005..0.005_f32),
            (x, y, depth) in (-0.4..0.4_f32, -0.3..0.3_f32, 1e-3..0.02_f32),
        ) {
            let facing = facing(Quat::from_scaled_axis(Vec3::from(turn)), Vec3A::new(x, y, 0.25 - depth));
            let (fast, exact) = (flat_patch(&facing).unwrap(), clipped_patch(&facing));
            prop_assert!(fast.force.distance(exact.force) < 0.015 * exact.force.length());
            prop_assert!(fast.centroid.distance(exact.centroid) < 3e-3);
            prop_assert!((fast.area / exact.area - 1.0).abs() < 0.015);
        }
    }
}
