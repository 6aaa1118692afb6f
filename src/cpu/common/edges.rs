//! Two rigid boxes that meet edge across edge.
//!
//! Depth from a face would then be lopsided, and would turn the boxes. The edges are instead a spring of `U = k d^2 / 2`
//! along their common normal, as stiff as a corner. The contact takes whichever of the two energies is less, so its
//! energy does not jump when it changes from one to the other.

use super::boxes::Owner;
use super::faces::{FAR, corner, is_over_seam};
use super::manifold::Manifolds;
use super::placing::scaled_overlaps;
use crate::lanes::*;
use crate::model::constants::*;
use glam::Vec3;

/// Of the nine axes across two edges, the one with the least overlap.
pub(super) struct Crossing<S: Simd> {
    pub depth: Floats<S>,
    /// In the owner's axes, toward the other box.
    pub normal: Vectors<S>,
    /// The two edges' directions, each in its own box's axes.
    own: Vectors<S>,
    other: Vectors<S>,
}

#[inline(always)]
pub(super) fn least_crossing<S: Simd>(owner: &Owner<S>) -> Crossing<S> {
    let (zero, far) = (Vec3::ZERO.widened(owner.seams.simd), splat(owner.seams.simd, FAR));
    let (mut depth, mut own, mut other) = (far, zero, zero);
    for edge in 0..3 {
        let scaled = scaled_overlaps([owner.half, owner.other_half], &owner.other_axes, owner.other_centre, edge);
        let sine = -(owner.other_axes.0[edge] * owner.other_axes.0[edge]) + 1.0;
        let overlaps = each!(|scaled, sine| sine.above(PARALLEL_SINE_SQUARED).select(scaled / sine.sqrt(), far));
        let is_less = overlaps.least().below(depth);
        (own, other) = (
            is_less.select((-overlaps).greatest_axis(), own),
            is_less.select(Vec3::AXES[edge].widened(far.simd), other),
        );
        depth = depth.min(overlaps.least());
    }
    let axis = own.cross(owner.other_axes.times(other));
    Crossing { depth, normal: (axis / axis.length()).negated(axis.dot(owner.other_centre).below(0.0)), own, other }
}

/// The contact across two edges, where that holds less energy than the one on the owner's face; and else that one.
#[inline(never)]
pub(super) fn crossed_edges<S: Simd>(owner: &Owner<S>, on_face: &Manifolds<S>, were_crossed: Mask<S>) -> Manifolds<S> {
    vectorised!(were_crossed.simd => across_edges(owner, on_face, were_crossed))
}

#[inline(always)]
fn across_edges<S: Simd>(owner: &Owner<S>, on_face: &Manifolds<S>, were_crossed: Mask<S>) -> Manifolds<S> {
    let (simd, a, b) = (were_crossed.simd, owner.half, owner.other_half);
    let Crossing { depth, normal, own, other } = least_crossing(owner);
    let (direction, in_other) = (owner.other_axes.times(other), owner.other_axes.transposed().times(normal));
    let (cosine, zero) = (own.dot(direction), Vec3::ZERO.widened(simd));

    // The middle of each edge, and the point of the owner's that is nearest to the other's.
    let start = corner(a, normal) * (-own + 1.0);
    let between = owner.other_centre - owner.other_axes.times(corner(b, in_other) * (-other + 1.0)) - start;
    let point = start + own * ((between.dot(own) - between.dot(direction) * cosine) / own.cross(direction).squared())
        - normal * (depth * 0.5);

    let bearing = owner.rigid_face * CORNER_SHARE;
    let (energy, steepest) = (bearing * depth * depth * 0.5, normal.abs().max(in_other.abs()).greatest());
    let is_oblique = steepest.below(were_crossed.select(splat(simd, UNCROSSING_COSINE), splat(simd, CROSSING_COSINE)));
    let crosses =
        is_oblique & depth.above(0.0) & energy.below(on_face.energy) & !is_over_seam(owner.seams, start * 2.0, a);
    let (normal, point, face) = (owner.axes.times(normal), owner.axes.times(point), on_face.face | CROSSED);
    crosses.select(
        Manifolds { normal, point, couple: zero, depth, bearing, energy, overlap: depth, face, ..*on_face },
        *on_face,
    )
}
