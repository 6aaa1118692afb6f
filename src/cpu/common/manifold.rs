//! The geometry of a contact, for each pair of shapes. It also says how far apart a pair is.

use super::boxes::boxes;
use super::faces::{FAR, Faces, covered, is_over_seam, nearest_face};
use super::facing::{Facings, Patches};
use super::friction::across;
use super::patch::patch_of;
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{MeshManifold, MeshManifolds, Poses, Setup};
use crate::model::stiffness::Terms;
use crate::scenario::Shape;
use glam::Vec3;
use std::f32::consts::TAU;

// The pairs of shapes. The lanes of a register are all of one.
pub(in crate::cpu) const SPHERES: u32 = 1;
pub(in crate::cpu) const BOXES: u32 = 2;
pub(in crate::cpu) const BOX_AND_SPHERE: u32 = 4;
pub(in crate::cpu) const SPHERE_ON_PLANE: u32 = 8;
pub(in crate::cpu) const BOX_ON_PLANE: u32 = 16;
pub(in crate::cpu) const SPHERE_ON_MESH: u32 = 32;
pub(in crate::cpu) const BOX_ON_MESH: u32 = 64;
pub(in crate::cpu) const SHAPE_PAIRS: [u32; 7] =
    [SPHERES, BOXES, BOX_AND_SPHERE, SPHERE_ON_PLANE, BOX_ON_PLANE, SPHERE_ON_MESH, BOX_ON_MESH];

/// A plane is always b, and two that are fixed never meet.
pub(in crate::cpu) fn shape_pair(a: Shape, b: Shape) -> u32 {
    match (a, b) {
        (Shape::Sphere, Shape::Sphere) => SPHERES,
        (Shape::Box, Shape::Box) => BOXES,
        (Shape::Box, Shape::Sphere) | (Shape::Sphere, Shape::Box) => BOX_AND_SPHERE,
        (Shape::Sphere, Shape::Plane) => SPHERE_ON_PLANE,
        (Shape::Box, Shape::Plane) => BOX_ON_PLANE,
        (Shape::Sphere, Shape::Mesh) | (Shape::Mesh, Shape::Sphere) => SPHERE_ON_MESH,
        (Shape::Box, Shape::Mesh) | (Shape::Mesh, Shape::Box) => BOX_ON_MESH,
        (Shape::Plane | Shape::Mesh, _) => 0,
    }
}

/// The pair of shapes whose contact law this one has. Only the manifold of a mesh is its own.
#[inline(always)]
pub(in crate::cpu) fn law_of(shapes: u32) -> u32 {
    match shapes {
        SPHERE_ON_MESH => BOX_AND_SPHERE,
        BOX_ON_MESH => BOX_ON_PLANE,
        _ => shapes,
    }
}

/// Evaluates `$work` with the law of the pair of shapes as the constant `$name`.
macro_rules! with_shapes {
    ($shapes:expr, $name:ident => $work:expr) => {
        with_shapes!($shapes, $name => $work; SPHERES BOXES BOX_AND_SPHERE SPHERE_ON_PLANE BOX_ON_PLANE)
    };
    ($shapes:expr, $name:ident => $work:expr; $($pair:ident)*) => {
        match crate::cpu::common::manifold::law_of($shapes) {
            $(crate::cpu::common::manifold::$pair => {
                const $name: u32 = crate::cpu::common::manifold::$pair;
                $work
            })*
            _ => Default::default(),
        }
    };
}
pub(in crate::cpu) use with_shapes;

/// In world axes, for a modulus of 1.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Manifolds<S: Simd> {
    /// The direction of the force on b.
    pub normal: Vectors<S>,
    /// From a's centre.
    pub point: Vectors<S>,
    /// On b.
    pub couple: Vectors<S>,
    /// The force is `depth * bearing`. On a soft patch they are the mean depth and the area.
    pub depth: Floats<S>,
    /// These four are zero where a sphere touches.
    pub bearing: Floats<S>,
    pub area: Floats<S>,
    /// The mean distance of the patch from its centre.
    pub radius: Floats<S>,
    pub energy: Floats<S>,
    pub overlap: Floats<S>,
    /// Zero if the pair does not touch; the fields above then hold anything.
    pub face: Words<S>,
    /// The pair cannot touch before the two displacement bounds have run this far between them. It may be negative.
    pub gap: Floats<S>,
    /// Its path through the clipping; zero if it needed none.
    pub path: Words<S>,
}

choice!(Manifolds { normal, point, couple, depth, bearing, area, radius, energy, overlap, face, gap, path });

impl<S: Simd> Manifolds<S> {
    #[inline(always)]
    pub(in crate::cpu) fn touches(&self) -> Mask<S> {
        !self.face.equals(0)
    }

    #[inline(always)]
    pub(super) fn at_point(
        touches: Mask<S>,
        normal: Vectors<S>,
        point: Vectors<S>,
        depth: Floats<S>,
        gap: Floats<S>,
    ) -> Self {
        let (couple, face, path) = (Vec3::ZERO.widened(depth.simd), touches.bits_where(1), Words::splat(depth.simd, 0));
        let [bearing, area, radius, energy] = [couple.x; 4];
        Self { normal, point, couple, depth, bearing, area, radius, energy, overlap: depth, face, gap, path }
    }

    /// From a patch, whose frame has these world axes and this origin, measured from the owner's centre. `rigid_face` is the
    /// area of a whole face if both bodies are rigid, and else zero.
    #[inline(always)]
    pub(in crate::cpu) fn over_patch(
        (patch, path): (Patches<S>, Words<S>),
        facing: &Facings<S>,
        (frame, origin): (&Matrices<S>, Vectors<S>),
        face: Words<S>,
        rigid_face: Floats<S>,
    ) -> Self {
        let (mut force, mut couple, mut energy, is_rigid) =
            (patch.force, patch.couple, patch.energy(), rigid_face.above(0.0));
        if is_rigid.any() {
            let stiff = patch.stiffened(rigid_face);
            (force, couple, energy) =
                (is_rigid.select(stiff.0, force), is_rigid.select(stiff.1, couple), is_rigid.select(stiff.2, energy));
        }
        let size = force.length();
        let (normal, mut point, mut depth, mut bearing) = (force / size, patch.centroid, size / patch.area, patch.area);
        if is_rigid.any() {
            // The point moves on to the line of action, and the depth is that of a spring with this force and energy.
            point = is_rigid.select(point + normal.cross(couple) / size, point);
            couple = is_rigid.select(normal * normal.dot(couple), couple);
            depth = is_rigid.select(energy * 2.0 / size, depth);
            bearing = is_rigid.select(size / depth, bearing);
        }
        // No patch has a smaller radius of gyration than a disc.
        let disc = patch.area * (1.0 / TAU);
        let gyration = patch.gyration.min(facing.half.squared()).max(disc);
        let roundness = disc / gyration;
        Self {
            normal: frame.times(normal),
            point: origin + frame.times(point),
            couple: frame.times(couple),
            depth,
            bearing,
            area: patch.area,
            radius: gyration.sqrt() * (roundness * roundness * DISC_RADIUS_GAIN + LINE_RADIUS),
            energy,
            overlap: patch.deepest,
            face: face & (patch.touches() & size.min(energy).above(0.0)).bits_where(u32::MAX),
            gap: splat(size.simd, 0.0),
            path,
        }
    }

    /// With a and b exchanged where the mask holds; `apart` leads from the new a to the new b.
    #[inline(always)]
    pub(super) fn reversed(self, mask: Mask<S>, apart: Vectors<S>) -> Self {
        Self {
            normal: self.normal.negated(mask),
            point: self.point + apart.only(mask),
            couple: self.couple.negated(mask),
            ..self
        }
    }
}

impl<S: Simd> Manifolds<S> {
    /// The meshes pass also says when the pair is next due.
    #[inline(always)]
    fn of_record(
        &MeshManifolds { normal, depth, point, bearing, couple, area, radius, energy, overlap, face }: &MeshManifolds<
            S,
        >,
    ) -> Self {
        let (gap, path) = (splat(depth.simd, FAR), Words::splat(depth.simd, 0));
        Self { normal, point, couple, depth, bearing, area, radius, energy, overlap, face, gap, path }
    }
}

impl Manifolds<Scalar> {
    pub(in crate::cpu) fn record(&self) -> MeshManifold {
        let Self { normal, depth, point, bearing, couple, area, radius, energy, overlap, face, .. } = *self;
        MeshManifolds { normal, depth, point, bearing, couple, area, radius, energy, overlap, face }.only_lane()
    }
}

/// The line from a's centre to b's, and their contact. `old_face` is the pair's last one. The meshes pass has found `on_mesh`.
#[inline(always)]
pub(in crate::cpu) fn manifold_of<S: Simd, const SHAPES: u32>(
    [a, b]: [&Poses<S>; 2],
    terms: &Terms<S>,
    old_face: Words<S>,
    on_mesh: Option<MeshManifolds<S>>,
    setup: &Setup,
) -> (Vectors<S>, Manifolds<S>) {
    let (simd, [radius_a, radius_b], unit) = (old_face.simd, [terms.a.half.x, terms.b.half.x], setup.unit);
    let on_mesh = on_mesh.filter(|_| matches!(SHAPES, BOX_AND_SPHERE | BOX_ON_PLANE));
    let apart = match SHAPES {
        SPHERE_ON_PLANE | BOX_ON_PLANE if on_mesh.is_none() => Vec3::ZERO.widened(simd),
        _ => a.line_to(b, setup),
    };
    if let (BOX_AND_SPHERE, Some(found)) = (SHAPES, &on_mesh) {
        return (apart, Manifolds::of_record(found));
    }
    let manifold = match SHAPES {
        SPHERES => spheres(radius_a, radius_b, apart, Mask::splat(simd, false)),
        BOXES => boxes([a, b], apart, old_face, terms),
        BOX_AND_SPHERE => {
            let of_b = terms.b.are(BOX);
            let cuboid = (
                of_b.select(b.orientation, a.orientation),
                of_b.select(b.half, a.half),
                of_b.select(terms.b.seams, terms.a.seams),
                of_b.select(terms.b.flags, terms.a.flags),
            );
            box_and_sphere(cuboid, of_b.select(radius_a, radius_b), apart.negated(of_b), old_face).reversed(of_b, apart)
        }
        SPHERE_ON_PLANE => sphere_on_ground(radius_a, a.height(unit)),
        _ => {
            let (mut cuboid, mut plane, of_b) =
                ((a.orientation, a.half), (Vec3::Y.widened(simd), a.height(unit)), terms.a.are(MESH));
            if let Some(found) = &on_mesh {
                cuboid = (of_b.select(b.orientation, a.orientation), of_b.select(b.half, a.half));
                plane = (found.normal.negated(!of_b), found.face.has(ON_PLANE).select(found.depth, splat(simd, FAR)));
            }
            let own = box_on_plane(cuboid, plane, only(terms.is_rigid, terms.footprint));
            match &on_mesh {
                None => own,
                Some(found) => {
                    let (stored, face) = (Manifolds::of_record(found), found.face & own.touches().bits_where(u32::MAX));
                    let own = Manifolds { face, gap: stored.gap, ..own.reversed(of_b, apart) };
                    found.face.has(ON_PLANE).select(own, stored)
                }
            }
        }
    };
    (apart, manifold)
}

/// Two spheres with one centre part along y. `is_swapped` says where the pair's a is the second here.
#[inline(always)]
pub(in crate::cpu) fn spheres<S: Simd>(
    radius_a: Floats<S>,
    radius_b: Floats<S>,
    apart: Vectors<S>,
    is_swapped: Mask<S>,
) -> Manifolds<S> {
    let (reach, squared) = (radius_a + radius_b, apart.squared());
    let distance = squared.sqrt();
    let (mut normal, is_apart) = (apart * (splat(reach.simd, 1.0) / distance), distance.above(0.0));
    if !is_apart.all() {
        normal = is_apart.select(normal, Vec3::Y.widened(reach.simd).negated(is_swapped));
    }
    let (depth, gap) = ((reach - distance).max(0.0), distance * (1.0 - ROUNDING) - reach);
    Manifolds::at_point(squared.below(reach * reach), normal, normal * (radius_a - depth * 0.5), depth, gap)
}

#[inline(always)]
pub(in crate::cpu) fn sphere_on_ground<S: Simd>(radius: Floats<S>, height: Floats<S>) -> Manifolds<S> {
    let (depth, down) = (radius - height, Vec3::NEG_Y.widened(radius.simd));
    Manifolds::at_point(
        depth.above(0.0),
        down,
        down * (radius - depth * 0.5),
        depth,
        height * (1.0 - ROUNDING) - radius,
    )
}

/// The pair remembers the face that the sphere is nearest to, and the box is solid without end behind that.
#[inline(always)]
fn box_and_sphere<S: Simd>(
    (orientation, half, seams, flags): (Quaternions<S>, Vectors<S>, Words<S>, FlagSets<S, TypeFlags>),
    radius: Floats<S>,
    apart: Vectors<S>,
    old_face: Words<S>,
) -> Manifolds<S> {
    let (simd, half, centre) = (radius.simd, half * CLEARANCE, orientation.conjugate().rotate(apart));
    let (mut toward, mut depths) = (centre, half - centre.abs());
    let remembers = !old_face.equals(0) & !old_face.has(PIERCED);
    if remembers.any() {
        let outward = Faces::new((old_face & (FACE_OF_B - 1)) - 1).in_box(Vec3::Z.widened(simd));
        let sideways = -outward.abs() + 1.0;
        let behind = half - centre.abs() * sideways - centre * outward;
        let is_behind = remembers & behind.least().above(0.0);
        (toward, depths) = (is_behind.select(centre * sideways + outward, toward), is_behind.select(behind, depths));
    }
    // A sphere on a mat is on the foam of the one tile that it is over, however deep it has sunk. On a sheet it meets each
    // tile whole, or it would drop through a fold.
    let is_on_foam = flags.has(FOAM) & centre.y.above(-half.y);
    let (seams, mut over) = (seams & (is_on_foam | !flags.has(TILED)).bits_where(u32::MAX), centre);
    if is_on_foam.any() {
        let of_top = Vectors { y: half.y - centre.y, ..half - centre.abs() + covered(seams, centre) };
        (depths, toward) =
            (is_on_foam.select(of_top, depths), is_on_foam.select(Vectors { y: half.y, ..centre }, toward));
        over.y = is_on_foam.select(half.y * 2.0, centre.y);
    }
    let (face, outside) = (nearest_face(depths, toward), centre - centre.max(-half).min(half));
    let (mut distance, is_outside) = (outside.length(), depths.least().below(0.0) & outside.squared().above(0.0));
    let mut direction = outside / distance;
    if !is_outside.all() {
        let outward = Faces::new(face).in_box(Vec3::Z.widened(simd));
        (direction, distance) = (is_outside.select(direction, outward), is_outside.select(distance, -depths.least()));
    }
    let mut touches = distance.below(radius);
    if !seams.equals(0).all() {
        let shift = orientation.conjugate().rotate(Vec3::new(1.0, 0.7, 0.4).widened(simd)) * (radius * SEAM_SHIFT);
        touches = touches & !((is_outside | is_on_foam) & is_over_seam(seams, over + shift, half * SEAM_COVER));
    }
    let (normal, depth) = (orientation.rotate(direction), (radius - distance).max(0.0));
    let point = apart - normal * (radius - depth * 0.5);
    let face = (face + 1) & touches.bits_where(u32::MAX);
    Manifolds { face, ..Manifolds::at_point(touches, normal, point, depth, splat(simd, 0.0)) }
}

/// The box is a. Its centre is at this height along the plane's normal.
#[inline(always)]
fn box_on_plane<S: Simd>(
    (orientation, half): (Quaternions<S>, Vectors<S>),
    (up, height): (Vectors<S>, Floats<S>),
    rigid_face: Floats<S>,
) -> Manifolds<S> {
    let (simd, axes, half) = (height.simd, orientation.axes(), half * CLEARANCE);
    let rise = axes.transposed().times(up).abs();
    let is_low = height.below(rise.dot(half));
    // A plane has no edges, so its frame can follow the box's, and a box that lies flat is never twisted.
    let level = across(rise.x.below(0.7).select(axes.0[0], axes.0[1]), up);
    let along = level / level.length();
    let frame = Matrices([along, up.cross(along), up]);
    let into = frame.transposed();
    let facing = Facings {
        axes: Matrices([into.times(axes.0[0]), into.times(axes.0[1]), into.times(axes.0[2])]),
        half,
        height,
        low: Vec3::new(-FAR, -FAR, 0.0).widened(simd),
        high: Vec3::new(FAR, FAR, 0.0).widened(simd),
    };
    let manifold = Manifolds::over_patch(
        patch_of(&facing, is_low),
        &facing,
        (&frame, -up * height),
        is_low.bits_where(1),
        rigid_face,
    );
    let gap = height - rise.dot(half) - (height + half.sum()) * ROUNDING;
    Manifolds { normal: -manifold.normal, couple: -manifold.couple, gap, ..manifold }
}
