//! What both ways of finding a patch take and give.

use crate::lanes::*;

/// Both bodies, in the face's frame.
#[derive(Clone, Copy)]
pub(super) struct Facings<S: Simd> {
    /// B's axes, as columns.
    pub axes: Matrices<S>,
    pub half: Vectors<S>,
    /// B's centre is at (0, 0, height).
    pub height: Floats<S>,
    /// A's corners: `high.z` is 0, and `low.z` is minus its thickness.
    pub low: Vectors<S>,
    pub high: Vectors<S>,
}

/// The force and couple on B, for a modulus of 1. Where the volume is not positive, the rest holds anything.
#[derive(Clone, Copy)]
pub(super) struct Patches<S: Simd> {
    pub force: Vectors<S>,
    /// About the centroid.
    pub couple: Vectors<S>,
    pub centroid: Vectors<S>,
    pub volume: Floats<S>,
    pub area: Floats<S>,
    pub deepest: Floats<S>,
}

choice!(Patches { force, couple, centroid, volume, area, deepest });

impl<S: Simd> Patches<S> {
    #[inline(always)]
    pub(super) fn touches(&self) -> Mask<S> {
        self.volume.above(0.0) & self.area.above(0.0) & self.force.squared().above(0.0)
    }
}
