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

/// The force and couple on B, for a modulus of 1. They touch if the volume is positive.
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

pub(super) fn patch(facing: &Facing) -> Patch {
    super::flat::flat_patch(facing).unwrap_or_else(|| super::clip::clipped_patch(facing))
}
