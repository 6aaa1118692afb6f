//! The contact of two boxes. Depth is measured from a face of one of them, the owner, and the pair remembers that face.

use super::edges::{crossed_edges, least_crossing};
use super::faces::{FAR, Faces, covered, is_over_seam, nearest_face};
use super::facing::{Facings, Patches};
use super::manifold::Manifolds;
use super::patch::patch_of;
use super::placing::Placing;
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::Poses;
use crate::model::stiffness::Terms;
use glam::Vec3;

/// Depth is measured from a face of the body that does not crush; or else of the fixed one, or the thicker. But a small
/// body on a box's lid has its depth measured from the lid.
///
/// A tile comes before all those: of a sheet, or else of a mat, or of the lower of two mats.
#[inline(always)]
fn b_is_firmer<S: Simd>([a, b]: [&Poses<S>; 2], apart: Vectors<S>, terms: &Terms<S>) -> Mask<S> {
    let (a_crushes, b_is_fixed) = (terms.a.are(CRUSHABLE), terms.b.are(FIXED));
    let among_like = (terms.a.are(FIXED) | b_is_fixed).select(b_is_fixed, b.half.least().above(a.half.least()));
    let is_firmer = (a_crushes ^ terms.b.are(CRUSHABLE)).select(a_crushes ^ terms.is_on_lid, among_like);
    if !terms.has_tile {
        return is_firmer;
    }
    let is_lower = a.orientation.rotate(Vec3::Y.widened(apart.x.simd)).dot(apart).below(0.0);
    let of_mats = terms.a.are(FOAM).select(terms.b.are(FOAM) & is_lower, terms.b.are(FOAM) | is_firmer);
    terms.b.are(TILE) | !terms.a.are(TILE) & of_mats
}

#[inline(always)]
pub(super) fn boxes<S: Simd>(
    [a, b]: [&Poses<S>; 2],
    apart: Vectors<S>,
    old_face: Words<S>,
    terms: &Terms<S>,
) -> Manifolds<S> {
    let (placing, is_new) = (Placing::new(a, b, apart), old_face.equals(0));
    let mut is_parted = placing.is_parted();
    if (is_parted & is_new).all() {
        return Manifolds::at_point(!is_parted, apart, apart, apart.x, splat(apart.x.simd, 0.0));
    }
    let of_b = is_new.select(b_is_firmer([a, b], apart, terms), old_face.has(FACE_OF_B));
    let mut owner = Owner {
        axes: of_b.select(b.orientation, a.orientation).axes(),
        half: of_b.select(placing.half_b, placing.half_a),
        other_axes: of_b.select(placing.b_in_a.transposed(), placing.b_in_a),
        other_half: of_b.select(placing.half_a, placing.half_b),
        other_centre: of_b.select(placing.centre_a, placing.centre_b),
        lip: placing.size * LIP,
        seams: of_b.select(terms.b.seams, terms.a.seams),
        rigid_face: only(terms.is_rigid, terms.footprint),
        lies_on: Mask::splat(apart.x.simd, false),
        toward: apart,
    };
    owner.toward = owner.other_centre;
    if terms.has_tile {
        owner.note_lying(of_b.select(terms.b.flags, terms.a.flags), old_face);
    }
    let (overlaps, has_seams) = (of_b.select(placing.overlaps_b, placing.overlaps_a), !owner.seams.equals(0));
    let mut face = is_new.select(nearest_face(overlaps, owner.other_centre), (old_face & (FACE_OF_B - 1)) - 1);
    let is_square = placing.b_in_a.0[0].abs().greatest().min(placing.b_in_a.0[1].abs().greatest()).above(SQUARE_COSINE);
    let may_differ = is_new & !is_parted & (has_seams | !is_square);
    if may_differ.any() {
        let (owner, both) = (owner, [overlaps, of_b.select(placing.overlaps_a, placing.overlaps_b)]);
        let (first, is_clear) = owner.first_face(&both);
        (face, is_parted) = (may_differ.select(first, face), is_parted | may_differ & is_clear);
    }

    // A body whose centre has gone behind the face stays in touch, even if it is wholly beyond the owner's back.
    let faces = Faces::new(face);
    let (over, not_along) = (faces.local(owner.other_centre), faces.in_box(Vec3::Z.widened(face.simd)).abs() * FAR);
    let is_under = over.z.below(faces.local(owner.half).abs().z) & !is_new & !old_face.has(PIERCED);
    let is_behind = is_under & over.z.below(0.0) & (overlaps + not_along).least().above(placing.size * CHAMFER);
    let (mut manifold, patch, centroid) = owner.behind(face, !is_parted | is_behind);

    // A side takes over if the centroid is nearer to it and the energy does not rise. The back never does.
    let mut depths = owner.half + owner.lip - centroid.abs() + not_along;
    if has_seams.any() {
        depths += covered(owner.seams, centroid);
    }
    let has_nearer = manifold.touches() & !is_parted & depths.least().below(patch.centroid.z * -FACE_MARGIN);
    if has_nearer.any() {
        let (owner, nearer) = (owner, nearest_face(depths, centroid));
        let other = owner.behind_another(nearer, has_nearer);
        manifold = (has_nearer & other.touches() & other.energy.below(manifold.energy)).select(other, manifold);
    }
    let may_cross = manifold.touches() & !manifold.path.equals(0) & terms.is_rigid;
    if may_cross.any() {
        let (owner, on_face) = (owner, manifold);
        manifold = may_cross.select(crossed_edges(&owner, &on_face, old_face.has(CROSSED)), manifold);
    }
    manifold.face = manifold.face | (of_b & manifold.touches()).bits_where(FACE_OF_B);
    let overlap = is_under.select(manifold.overlap, manifold.overlap.min(placing.least_overlap()));
    Manifolds { overlap, ..manifold.reversed(of_b, apart) }
}

/// The box from whose face depth is measured, and the other in its frame.
#[derive(Clone, Copy)]
pub(super) struct Owner<S: Simd> {
    pub axes: Matrices<S>,
    pub half: Vectors<S>,
    pub other_axes: Matrices<S>,
    pub other_half: Vectors<S>,
    pub other_centre: Vectors<S>,
    lip: Floats<S>,
    pub seams: Words<S>,
    /// The area of a whole face if both are rigid, and else zero.
    pub rigid_face: Floats<S>,
    /// Whether the other lies on this tile; and a vector toward the side that the other is on.
    lies_on: Mask<S>,
    toward: Vectors<S>,
}

impl<S: Simd> Owner<S> {
    /// A tile's inner sides are hidden from a body that lies on it: one that has hardly sunk in, or that is in a mat's foam.
    /// To any other it is a plain box, since where a sheet is folded its tiles meet things edge on.
    #[inline(always)]
    fn note_lying(&mut self, flags: FlagSets<S, TypeFlags>, old_face: Words<S>) {
        let reach = self.other_axes.abs().times(self.other_half).y;
        let (centre, shallow) = (self.other_centre.y, self.other_half.least() * LYING_DEPTH);
        // The centre of a much larger body may be on either side, whichever it touches.
        let is_over = (reach - centre - self.half.y).below(shallow)
            | centre.above(-self.half.y) & reach.below(self.half.greatest() * 2.0);
        let is_on_foam = flags.has(FOAM) & (is_over | (old_face & (FACE_OF_B - 1)).equals(TOP_FACE));
        self.lies_on = is_on_foam | flags.has(TILED) & (self.half.y + reach - centre.abs()).below(shallow);
        self.seams = self.seams & (self.lies_on | !flags.has(TILED)).bits_where(u32::MAX);
        self.toward.y = is_on_foam.select(self.half.y, centre);
    }

    /// The face on which a contact begins, and whether an axis across two edges parts the boxes after all. `overlaps` has
    /// those along the owner's axes, and along the other's.
    ///
    /// The face must look along the axis of least overlap. Behind any other, the other box might be deep from the start.
    #[inline(never)]
    fn first_face(&self, overlaps: &[Vectors<S>; 2]) -> (Words<S>, Mask<S>) {
        vectorised!(self.seams.simd => {
            let (crossing, centre) = (least_crossing(self), self.other_centre);
            let over_seam = self.lies_on | is_over_seam(self.seams, centre, self.half);
            let nearest = nearest_face(overlaps[0] + covered(self.seams, centre).only(over_seam), self.toward);
            let of_other = self.other_axes.times((-overlaps[1]).greatest_axis());
            let of_other = of_other.negated(of_other.dot(centre).below(0.0));
            let normal = crossing.depth.below(overlaps[1].least()).select(crossing.normal, of_other);
            let is_less = crossing.depth.min(overlaps[1].least()).below(overlaps[0].least() * FACE_MARGIN);
            let is_aslant = is_less & !over_seam & Faces::new(nearest).local(normal).z.below(FACING_COSINE);
            let facing = nearest_face(covered(self.seams, normal) - normal.abs(), normal);
            (is_aslant.select(facing, nearest), crossing.depth.below(self.lip * -2.0))
        })
    }

    /// It is seldom needed, so it is kept out of the way.
    #[inline(never)]
    fn behind_another(&self, face: Words<S>, wanted: Mask<S>) -> Manifolds<S> {
        vectorised!(face.simd => self.behind(face, wanted).0)
    }

    /// The contact behind a face, its patch, and its centroid in the owner's axes.
    #[inline(always)]
    fn behind(&self, face: Words<S>, wanted: Mask<S>) -> (Manifolds<S>, Patches<S>, Vectors<S>) {
        let faces = Faces::new(face);
        let (extent, over) = (faces.local(self.half).abs(), faces.local(self.other_centre));
        let (origin, sides) = (Vectors { z: extent.z, ..over }, extent + self.lip);
        let facing = Facings {
            axes: faces.local_columns(self.other_axes),
            half: self.other_half,
            height: over.z - extent.z,
            low: Vectors { z: extent.z, ..-sides } - origin,
            high: Vectors { z: extent.z, ..sides } - origin,
        };
        let (found, to_world) = (patch_of(&facing, wanted), faces.local_columns(self.axes.transposed()).transposed());
        let face = (face + 1) & wanted.bits_where(u32::MAX);
        let manifold =
            Manifolds::over_patch(found, &facing, (&to_world, to_world.times(origin)), face, self.rigid_face);
        (manifold, found.0, faces.in_box(origin + found.0.centroid))
    }
}
