//! The contact of a body with a mat's foam. Twin of `shaders/common/foam.wgsl`.
//!
//! The whole thickness of the foam gives under whatever presses on it, as an elastic foundation does; the mat's underside does
//! not give. The force is a share of that on the loading curve: all of it while the foam is pressed further, and its resilience
//! while it recovers. Between the two the contact is as stiff as any other with a tile.

use super::faces::Faces;
use super::manifold::{BOX_AND_SPHERE, BOXES, Manifolds};
use crate::lanes::*;
use crate::model::constants::{BOX, FACE_OF_B, FLOOR_COSINE, FOAM, MESH, ON_FOAM};
use crate::model::layout::{CurveLine, Poses};
use crate::model::stiffness::Terms;
use glam::Vec3;

pub(super) struct Foams<S: Simd> {
    pub is_pressed: Mask<S>,
    /// Pressure per depth: on the loading curve, at the present depth; and of the part that the ledger counts as elastic.
    pub loading_modulus: Floats<S>,
    pub elastic_modulus: Floats<S>,
    pub resilience: Floats<S>,
}

/// Stress over strain, on the curve that begins with the first of these lines.
fn secant(lines: &[CurveLine], strain: f32) -> f32 {
    lines.iter().find(|line| strain <= line.end).map_or(0.0, |line| line.slope + line.intercept / strain.max(1e-9))
}

/// `depth` is the mean, weighted by the pressure.
#[inline(always)]
pub(super) fn foam_of<S: Simd, const SHAPES: u32>(
    [a, b]: [&Poses<S>; 2],
    (manifold, depth, old_face): (&Manifolds<S>, Floats<S>, Words<S>),
    terms: &Terms<S>,
    curves: &[CurveLine],
) -> Foams<S> {
    let (simd, mut toward_b) = (depth.simd, manifold.normal);
    // The face says which way two bodies meet. At the edge of a tile the force does not.
    if matches!(SHAPES, BOXES | BOX_AND_SPHERE) {
        let of_b = if SHAPES == BOXES { manifold.face.has(FACE_OF_B) } else { terms.b.are(BOX) };
        let outward = Faces::new((manifold.face & (FACE_OF_B - 1)) - 1).in_box(Vec3::Z.widened(simd));
        let of_face = of_b.select(b.orientation, a.orientation).rotate(outward).negated(of_b);
        toward_b = (terms.a.are(MESH) | terms.b.are(MESH)).select(toward_b, of_face);
    }
    let up = Vec3::Y.widened(simd);
    let on_a = terms.a.are(FOAM) & a.orientation.rotate(up).dot(toward_b).above(-FLOOR_COSINE);
    let on_b = terms.b.are(FOAM) & b.orientation.rotate(up).dot(toward_b).below(FLOOR_COSINE);
    let is_pressed = manifold.touches() & old_face.equals(0).select(on_a | on_b, old_face.has(ON_FOAM));
    let of_a = on_a | !terms.b.are(FOAM);
    let (curve, thickness) = (of_a.select(terms.a.curve, terms.b.curve), of_a.select(a.half.y, b.half.y) * 2.0);
    let (strain, mut modulus) = (depth / thickness, splat(simd, 0.0));
    for lane in is_pressed.lanes() {
        modulus[lane] = secant(&curves[curve[lane] as usize..], strain[lane]);
    }
    Foams {
        is_pressed,
        loading_modulus: modulus / thickness,
        elastic_modulus: of_a.select(terms.a.elastic_modulus, terms.b.elastic_modulus),
        resilience: of_a.select(terms.a.resilience, terms.b.resilience),
    }
}
