//! Where a body is. A position is an integer cell and a small offset, so that it is as precise far from the origin as near.

use super::constants::*;
use super::layout::{Pose, Poses, World};
use crate::lanes::*;
use glam::{DVec3, IVec3, Quat, Vec3};

/// From one point to another. Every line between two points in the step is found here.
#[inline(always)]
pub(crate) fn displacement<S: Simd>(from: (Cells<S>, Vectors<S>), to: (Cells<S>, Vectors<S>), unit: f32) -> Vectors<S> {
    let (start, end) = (from.0, to.0);
    each!(|start, end| (end - start).converted()) * unit + (to.1 - from.1)
}

impl<S: Simd> Poses<S> {
    #[inline(always)]
    pub(crate) fn line_to(&self, other: &Self, unit: f32) -> Vectors<S> {
        displacement((self.cell, self.offset), (other.cell, other.offset), unit)
    }

    #[inline(always)]
    pub(crate) fn height(&self, unit: f32) -> Floats<S> {
        self.cell.y.converted() * unit + self.offset.y
    }
}

impl Pose {
    /// The ground is the plane y = 0.
    pub(crate) fn of_ground(world: &World) -> Self {
        Self {
            body_type: world.ground,
            flags: ASLEEP | STATIC,
            orientation: Quat::IDENTITY,
            id: NONE,
            ..Self::default()
        }
    }

    /// The cell and the offset of a point.
    pub(crate) fn locate(point: DVec3, unit: f32) -> (IVec3, Vec3) {
        let cell = (point / f64::from(unit)).round();
        (cell.as_ivec3(), (point - cell * f64::from(unit)).as_vec3())
    }

    pub(crate) fn position(&self, unit: f32) -> DVec3 {
        self.cell.as_dvec3() * f64::from(unit) + self.offset.as_dvec3()
    }
}
