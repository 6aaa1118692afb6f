//! Where a body is. A position is an integer cell and a small offset, so that it is as precise far from the origin as near.

use super::constants::*;
use super::layout::{Pose, Poses, Setup, World};
use crate::lanes::*;
use glam::{DVec3, IVec3, Quat, Vec3};

/// From one point to another, by the shortest way if the world is periodic. Every line between two points in the step is found here.
#[inline(always)]
pub(crate) fn displacement<S: Simd>(
    from: (Cells<S>, Vectors<S>),
    to: (Cells<S>, Vectors<S>),
    setup: &Setup,
) -> Vectors<S> {
    let mut line = (Cells { x: to.0.x - from.0.x, y: to.0.y - from.0.y, z: to.0.z - from.0.z }, to.1 - from.1);
    if setup.is_periodic != 0 {
        line = wrapped(line, -(setup.period / 2), setup);
    }
    let cells = line.0;
    each!(|cells| cells.converted()) * setup.unit + line.1
}

/// Moves a point by a period along each axis where its cell is outside the period that begins at `low`.
#[inline(always)]
pub(crate) fn wrapped<S: Simd>(
    (cell, offset): (Cells<S>, Vectors<S>),
    low: IVec3,
    setup: &Setup,
) -> (Cells<S>, Vectors<S>) {
    let (x, y, z) = (
        lap(cell.x, offset.x, 0, low, setup),
        lap(cell.y, offset.y, 1, low, setup),
        lap(cell.z, offset.z, 2, low, setup),
    );
    (Cells { x: x.0, y: y.0, z: z.0 }, Vectors { x: x.1, y: y.1, z: z.1 })
}

#[inline(always)]
fn lap<S: Simd>(cell: Words<S>, offset: Floats<S>, axis: usize, low: IVec3, setup: &Setup) -> (Words<S>, Floats<S>) {
    const SIGN: u32 = 1 << 31;
    let (period, rest, within) =
        (setup.period[axis] as u32, splat(cell.simd, setup.period_rest[axis]), cell - low[axis] as u32);
    let (is_under, is_over) = (within.has(SIGN), !(within - period).has(SIGN));
    (
        cell + is_under.bits_where(period) - is_over.bits_where(period),
        offset + only(is_under, rest) - only(is_over, rest),
    )
}

impl<S: Simd> Poses<S> {
    #[inline(always)]
    pub(crate) fn line_to(&self, other: &Self, setup: &Setup) -> Vectors<S> {
        displacement((self.cell, self.offset), (other.cell, other.offset), setup)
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
