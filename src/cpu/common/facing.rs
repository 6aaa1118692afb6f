//! What both ways of finding a patch take and give.

use crate::lanes::*;

/// Both bodies, in the face's frame.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Facings<S: Simd> {
    /// B's axes, as columns.
    pub axes: Matrices<S>,
    pub half: Vectors<S>,
    /// B's centre is at (0, 0, height).
    pub height: Floats<S>,
    /// The corners of A's face, at z = 0.
    pub low: Vectors<S>,
    pub high: Vectors<S>,
}

/// The force and couple on B, for a modulus of 1. Where the volume is not positive, the rest holds anything.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Patches<S: Simd> {
    pub force: Vectors<S>,
    /// About the centroid.
    pub couple: Vectors<S>,
    pub centroid: Vectors<S>,
    pub volume: Floats<S>,
    pub area: Floats<S>,
    pub deepest: Floats<S>,
    /// The force and couple if the pressure were 1 everywhere: minus the gradient of the volume.
    pub even_force: Vectors<S>,
    pub even_couple: Vectors<S>,
    /// The area's radius of gyration, squared.
    pub gyration: Floats<S>,
}

choice!(Patches { force, couple, centroid, volume, area, deepest, even_force, even_couple, gyration });

impl<S: Simd> Patches<S> {
    #[inline(always)]
    pub(in crate::cpu) fn touches(&self) -> Mask<S> {
        self.volume.above(0.0) & self.area.above(0.0) & self.force.squared().above(0.0) & self.centroid.z.below(0.0)
    }
}
