//! The geometry of a contact, for each pair of shapes. It also says how far apart a pair is.

use super::facing::{Facings, Patches};
use super::patch::patch_of;
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{BodyTypes, Poses};
use crate::scenario::Shape;
use glam::Vec3;

/// Beyond any box that lies on the ground.
const FAR: f32 = 1e9;
/// How far rounding may move one body against another, as a share of their sizes, with room to spare.
pub(in crate::cpu) const ROUNDING: f32 = 1e-6;
/// A body's displacement bound counts a turn as the arc at this many times its half-diagonal.
pub(in crate::cpu) const SWEEP: f32 = 4.0;

// The pairs of shapes. The lanes of a register are all of one.
pub(in crate::cpu) const SPHERES: u32 = 1;
pub(in crate::cpu) const BOXES: u32 = 2;
pub(in crate::cpu) const BOX_AND_SPHERE: u32 = 4;
pub(in crate::cpu) const SPHERE_ON_PLANE: u32 = 8;
pub(in crate::cpu) const BOX_ON_PLANE: u32 = 16;
pub(in crate::cpu) const SHAPE_PAIRS: [u32; 5] = [SPHERES, BOXES, BOX_AND_SPHERE, SPHERE_ON_PLANE, BOX_ON_PLANE];

/// A plane is always b, and two never meet.
pub(in crate::cpu) fn shape_pair(a: Shape, b: Shape) -> u32 {
    match (a, b) {
        (Shape::Sphere, Shape::Sphere) => SPHERES,
        (Shape::Box, Shape::Box) => BOXES,
        (Shape::Box, Shape::Sphere) | (Shape::Sphere, Shape::Box) => BOX_AND_SPHERE,
        (Shape::Sphere, Shape::Plane) => SPHERE_ON_PLANE,
        (Shape::Box, Shape::Plane) => BOX_ON_PLANE,
        (Shape::Plane, _) => 0,
    }
}

/// Evaluates `$work` with the pair of shapes as the constant `$name`.
macro_rules! with_shapes {
    ($shapes:expr, $name:ident => $work:expr) => {
        with_shapes!($shapes, $name => $work; SPHERES BOXES BOX_AND_SPHERE SPHERE_ON_PLANE BOX_ON_PLANE)
    };
    ($shapes:expr, $name:ident => $work:expr; $($pair:ident)*) => {
        match $shapes {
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
    /// The mean over the patch.
    pub depth: Floats<S>,
    /// Area and energy are zero where a sphere touches.
    pub area: Floats<S>,
    pub energy: Floats<S>,
    pub overlap: Floats<S>,
    /// Zero if the pair does not touch; the fields above then hold anything.
    pub face: Words<S>,
    /// The pair cannot touch before the two displacement bounds have run this far between them. It may be negative.
    pub gap: Floats<S>,
    pub is_clipped: Mask<S>,
}

choice!(Manifolds { normal, point, couple, depth, area, energy, overlap, face, gap, is_clipped });

impl<S: Simd> Manifolds<S> {
    #[inline(always)]
    pub(in crate::cpu) fn touches(&self) -> Mask<S> {
        !self.face.equals(0)
    }

    #[inline(always)]
    fn at_point(touches: Mask<S>, normal: Vectors<S>, point: Vectors<S>, depth: Floats<S>, gap: Floats<S>) -> Self {
        let (couple, face, is_clipped) =
            (Vec3::ZERO.widened(depth.simd), touches.bits_where(1), Mask::splat(depth.simd, false));
        Self { normal, point, couple, depth, area: couple.x, energy: couple.x, overlap: depth, face, gap, is_clipped }
    }

    /// From a patch, whose frame has these world axes and this origin, measured from the owner's centre.
    #[inline(always)]
    fn over_patch(
        (patch, is_clipped): (Patches<S>, Mask<S>),
        frame: &Matrices<S>,
        origin: Vectors<S>,
        face: Words<S>,
    ) -> Self {
        let force = patch.force.length();
        Self {
            normal: frame.times(patch.force / force),
            point: origin + frame.times(patch.centroid),
            couple: if is_clipped.any() { frame.times(patch.couple) } else { patch.couple },
            depth: force / patch.area,
            area: patch.area,
            energy: -patch.volume * patch.centroid.z,
            overlap: patch.deepest,
            face: face & patch.touches().bits_where(u32::MAX),
            gap: splat(force.simd, 0.0),
            is_clipped,
        }
    }

    /// With a and b exchanged where the mask holds; `apart` leads from the new a to the new b.
    #[inline(always)]
    fn reversed(self, mask: Mask<S>, apart: Vectors<S>) -> Self {
        Self {
            normal: self.normal.negated(mask),
            point: self.point + apart.only(mask),
            couple: self.couple.negated(mask),
            ..self
        }
    }
}

/// The line from a's centre to b's, and their contact. `old_face` is the pair's last one.
#[inline(always)]
pub(in crate::cpu) fn manifold_of<S: Simd, const SHAPES: u32>(
    [a, b]: [&Poses<S>; 2],
    body_types: [&BodyTypes<S>; 2],
    old_face: Words<S>,
    unit: f32,
) -> (Vectors<S>, Manifolds<S>) {
    let (simd, [radius_a, radius_b]) = (old_face.simd, [body_types[0].half.x, body_types[1].half.x]);
    let apart = match SHAPES {
        SPHERE_ON_PLANE | BOX_ON_PLANE => Vec3::ZERO.widened(simd),
        _ => a.line_to(b, unit),
    };
    let manifold = match SHAPES {
        SPHERES => spheres(radius_a, radius_b, apart, Mask::splat(simd, false)),
        BOXES => boxes([a, b], apart, old_face, b_is_firmer([a, b], body_types)),
        BOX_AND_SPHERE => {
            let of_b = body_types[1].are(BOX);
            let cuboid = (of_b.select(b.orientation, a.orientation), of_b.select(b.half, a.half));
            box_and_sphere(cuboid, of_b.select(radius_a, radius_b), apart.negated(of_b)).reversed(of_b, apart)
        }
        SPHERE_ON_PLANE => sphere_on_ground(radius_a, a.height(unit)),
        _ => box_on_ground(a, a.height(unit)),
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

#[inline(always)]
fn box_and_sphere<S: Simd>(
    (orientation, half): (Quaternions<S>, Vectors<S>),
    radius: Floats<S>,
    apart: Vectors<S>,
) -> Manifolds<S> {
    let (half, centre) = (half * CLEARANCE, orientation.conjugate().rotate(apart));
    let outside = centre - centre.max(-half).min(half);
    let (squared, mut distance) = (outside.squared(), outside.length());
    let (mut direction, is_outside) = (outside / distance, squared.above(0.0));
    if !is_outside.all() {
        let inside = half - centre.abs();
        let outward = Faces::new(nearest_face(inside, centre)).in_box(Vec3::Z.widened(radius.simd));
        (direction, distance) = (is_outside.select(direction, outward), is_outside.select(distance, -inside.least()));
    }
    let (normal, depth) = (orientation.rotate(direction), (radius - distance).max(0.0));
    let point = apart - normal * (radius - depth * 0.5);
    Manifolds::at_point(squared.below(radius * radius), normal, point, depth, splat(radius.simd, 0.0))
}

#[inline(always)]
fn box_on_ground<S: Simd>(cuboid: &Poses<S>, height: Floats<S>) -> Manifolds<S> {
    let simd = height.simd;
    let (axes, half, up) = (cuboid.orientation.axes(), cuboid.half * CLEARANCE, Vec3::Y.widened(simd));
    let rise = axes.transposed().0[1].abs();
    let is_low = height.below(rise.dot(half));
    // The ground has no edges, so its frame can follow the box's, and a box that lies flat is never twisted.
    let level = Vectors { y: up.x, ..rise.x.below(0.7).select(axes.0[0], axes.0[1]) };
    let along = level / level.length();
    let frame = Matrices([along, Vectors { x: along.z, y: up.x, z: -along.x }, up]);
    let into = frame.transposed();
    let facing = Facings {
        axes: Matrices([into.times(axes.0[0]), into.times(axes.0[1]), into.times(axes.0[2])]),
        half,
        height,
        low: Vec3::splat(-FAR).widened(simd),
        high: Vec3::new(FAR, FAR, 0.0).widened(simd),
    };
    let manifold = Manifolds::over_patch(patch_of(&facing, is_low), &frame, -up * height, is_low.bits_where(1));
    let gap = height - rise.dot(half) - (height + half.sum()) * ROUNDING;
    Manifolds { normal: -manifold.normal, couple: -manifold.couple, gap, ..manifold }
}

/// The face on the side of `toward` along the axis of least `depths`. Near ties go to y and then to x.
#[inline(always)]
fn nearest_face<S: Simd>(depths: Vectors<S>, toward: Vectors<S>) -> Words<S> {
    let least = depths.least() + depths.least().abs() * TIE_SHARE;
    let [x, y, z] = [toward.x.below(0.0), toward.y.below(0.0), toward.z.below(0.0)];
    depths
        .y
        .at_most(least)
        .select(y.bits_where(1) + 2, depths.x.at_most(least).select(x.bits_where(1), z.bits_where(1) + 4))
}

/// A face of a box, from +x, -x, +y to -z. Its frame is right-handed with z outward, and only permutes and negates.
struct Faces<S: Simd> {
    is_x: Mask<S>,
    is_y: Mask<S>,
    sign: Floats<S>,
}

impl<S: Simd> Faces<S> {
    #[inline(always)]
    fn new(face: Words<S>) -> Self {
        let (axis, one) = (face >> 1, splat(face.simd, 1.0));
        Self { is_x: axis.equals(0), is_y: axis.equals(1), sign: face.has(1).select(-one, one) }
    }

    /// A vector in the box's axes, in the face's.
    #[inline(always)]
    fn local(&self, vector: Vectors<S>) -> Vectors<S> {
        let Vectors { x, y, z } = vector;
        let permuted =
            self.is_x.select(Vectors { x: y, y: z, z: x }, self.is_y.select(Vectors { x: z, y: x, z: y }, vector));
        Vectors { x: permuted.x * self.sign, y: permuted.y, z: permuted.z * self.sign }
    }

    /// The reverse.
    #[inline(always)]
    fn in_box(&self, vector: Vectors<S>) -> Vectors<S> {
        let (x, y, z) = (vector.x * self.sign, vector.y, vector.z * self.sign);
        self.is_x
            .select(Vectors { x: z, y: x, z: y }, self.is_y.select(Vectors { x: y, y: z, z: x }, Vectors { x, y, z }))
    }

    #[inline(always)]
    fn local_columns(&self, Matrices([x, y, z]): Matrices<S>) -> Matrices<S> {
        Matrices([self.local(x), self.local(y), self.local(z)])
    }
}

/// Depth is measured from a face of the rigid body, or else of the thicker. But never from a body that the other
/// could swallow, since only the other's faces feel the pressure.
#[inline(always)]
fn b_is_firmer<S: Simd>([a, b]: [&Poses<S>; 2], body_types: [&BodyTypes<S>; 2]) -> Mask<S> {
    let (thin_a, thin_b) = (a.half.least(), b.half.least());
    let one_fits = a.half.greatest().below(thin_b) | b.half.greatest().below(thin_a);
    (one_fits | !(body_types[0].are(CRUSHABLE) ^ body_types[1].are(CRUSHABLE)))
        .select(thin_b.above(thin_a), body_types[0].are(CRUSHABLE))
}

/// Two boxes, each in the other's frame, and their overlaps along the six face normals.
pub(in crate::cpu) struct Placing<S: Simd> {
    half_a: Vectors<S>,
    half_b: Vectors<S>,
    b_in_a: Matrices<S>,
    centre_a: Vectors<S>,
    centre_b: Vectors<S>,
    overlaps_a: Vectors<S>,
    overlaps_b: Vectors<S>,
    size: Floats<S>,
}

impl<S: Simd> Placing<S> {
    #[inline(always)]
    pub(in crate::cpu) fn new(a: &Poses<S>, b: &Poses<S>, apart: Vectors<S>) -> Self {
        let (half_a, half_b, into_a) = (a.half * CLEARANCE, b.half * CLEARANCE, a.orientation.conjugate());
        let (b_in_a, centre_b) = (into_a.after(b.orientation).axes(), into_a.rotate(apart));
        let a_in_b = b_in_a.transposed();
        let centre_a = -a_in_b.times(centre_b);
        Self {
            half_a,
            half_b,
            b_in_a,
            centre_a,
            centre_b,
            overlaps_a: half_a + b_in_a.abs().times(half_b) - centre_b.abs(),
            overlaps_b: half_b + a_in_b.abs().times(half_a) - centre_a.abs(),
            size: half_a.greatest().min(half_b.greatest()) * 2.0,
        }
    }

    #[inline(always)]
    fn least_overlap(&self) -> Floats<S> {
        self.overlaps_a.least().min(self.overlaps_b.least())
    }

    /// How far the overlap is short of being more than a sliver.
    #[inline(always)]
    fn chamfer_gap(&self) -> Floats<S> {
        self.size * CHAMFER - self.overlaps_a.median().min(self.overlaps_b.median())
    }

    #[inline(always)]
    fn is_parted(&self) -> Mask<S> {
        self.least_overlap().at_most(0.0) | self.chamfer_gap().above(0.0)
    }

    /// No more than the gap along the best of the nine axes across two edges, less the faces' lips.
    #[inline(always)]
    fn edge_gap(&self) -> Floats<S> {
        let (a, b, reach) = (self.half_a, self.half_b, self.b_in_a.abs().0);
        let (half, mut gap) = ([b.x, b.y, b.z], splat(a.x.simd, 0.0));
        for edge in 0..3 {
            let (next, last, own) = ((edge + 1) % 3, (edge + 2) % 3, reach[edge]);
            let of_a =
                Vectors { x: a.y * own.z + a.z * own.y, y: a.z * own.x + a.x * own.z, z: a.x * own.y + a.y * own.x };
            let of_b = reach[last] * half[next] + reach[next] * half[last];
            gap = gap.max((self.b_in_a.0[edge].cross(self.centre_b).abs() - of_a - of_b).greatest());
        }
        gap - self.size * (4.0 * LIP)
    }

    /// Which pairs surely do not touch, and their `Touches::gap`.
    ///
    /// A turn t of either box changes an overlap by at most t times the span of the two. The displacement bounds count it as
    /// SWEEP t times its own half-diagonal, so the gap is scaled down where that is less.
    #[inline(always)]
    pub(in crate::cpu) fn clearance(&self) -> (Mask<S>, Floats<S>) {
        let (radius_a, radius_b) = (self.half_a.length(), self.half_b.length());
        let span = self.centre_b.length() + radius_a + radius_b;
        let gap = (-self.least_overlap()).max(self.chamfer_gap()).max(self.edge_gap()) - span * ROUNDING;
        let scale = (radius_a.min(radius_b) * SWEEP / span).min(1.0) * 0.5;
        (self.is_parted() | gap.above(0.0), gap * scale)
    }
}

#[inline(always)]
fn boxes<S: Simd>([a, b]: [&Poses<S>; 2], apart: Vectors<S>, old_face: Words<S>, b_is_firmer: Mask<S>) -> Manifolds<S> {
    let (placing, is_new) = (Placing::new(a, b, apart), old_face.equals(0));
    if placing.is_parted().all() {
        return Manifolds::at_point(!placing.is_parted(), apart, apart, apart.x, splat(apart.x.simd, 0.0));
    }
    let of_b = is_new.select(b_is_firmer, old_face.has(FACE_OF_B));
    let owner = Owner {
        axes: of_b.select(b.orientation, a.orientation).axes(),
        half: of_b.select(placing.half_b, placing.half_a),
        other_axes: of_b.select(placing.b_in_a.transposed(), placing.b_in_a),
        other_half: of_b.select(placing.half_a, placing.half_b),
        other_centre: of_b.select(placing.centre_a, placing.centre_b),
        lip: placing.size * LIP,
    };
    let nearest = nearest_face(of_b.select(placing.overlaps_b, placing.overlaps_a), owner.other_centre);
    let face = is_new.select(nearest, (old_face & (FACE_OF_B - 1)) - 1);
    let (mut manifold, patch, centroid) = owner.behind(face, !placing.is_parted());
    let depths = owner.half + owner.lip - centroid.abs();
    let has_nearer = manifold.touches() & depths.least().below(patch.centroid.z * -FACE_MARGIN);
    if has_nearer.any() {
        let (owner, nearer) = (owner, nearest_face(depths, centroid));
        let (other, found, _) = owner.behind_another(nearer, has_nearer);
        // A convex solid reaches at most four times as deep as its centroid. If this does, rounding misplaced that.
        manifold =
            (has_nearer & found.volume.above(0.0) & found.deepest.at_most(patch.deepest * 4.0)).select(other, manifold);
    }
    manifold.face = manifold.face | (of_b & manifold.touches()).bits_where(FACE_OF_B);
    Manifolds { overlap: manifold.overlap.min(placing.least_overlap()), ..manifold.reversed(of_b, apart) }
}

/// The box from whose face depth is measured, and the other in its frame.
#[derive(Clone, Copy)]
struct Owner<S: Simd> {
    axes: Matrices<S>,
    half: Vectors<S>,
    other_axes: Matrices<S>,
    other_half: Vectors<S>,
    other_centre: Vectors<S>,
    lip: Floats<S>,
}

impl<S: Simd> Owner<S> {
    /// It is seldom needed, so it is kept out of the way.
    #[inline(never)]
    fn behind_another(&self, face: Words<S>, wanted: Mask<S>) -> (Manifolds<S>, Patches<S>, Vectors<S>) {
        vectorised!(face.simd => self.behind(face, wanted))
    }

    /// The contact behind a face, its patch, and its centroid in the owner's axes.
    #[inline(always)]
    fn behind(&self, face: Words<S>, wanted: Mask<S>) -> (Manifolds<S>, Patches<S>, Vectors<S>) {
        let faces = Faces::new(face);
        let (extent, over) = (faces.local(self.half).abs(), faces.local(self.other_centre));
        let (origin, sides) = (Vectors { z: extent.z, ..over }, Vectors { z: extent.z, ..extent + self.lip });
        let facing = Facings {
            axes: faces.local_columns(self.other_axes),
            half: self.other_half,
            height: over.z - extent.z,
            low: -sides - origin,
            high: sides - origin,
        };
        let (found, to_world) = (patch_of(&facing, wanted), faces.local_columns(self.axes.transposed()).transposed());
        let manifold =
            Manifolds::over_patch(found, &to_world, to_world.times(origin), (face + 1) & wanted.bits_where(u32::MAX));
        (manifold, found.0, faces.in_box(origin + found.0.centroid))
    }
}
