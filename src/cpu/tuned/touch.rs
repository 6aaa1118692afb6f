//! `common/touch.rs`, with a pair in each lane: spheres, and boxes that lie flat. It also says how far apart pairs are.

use super::flat::{Facings, Patches, flat_patches};
use super::lanes::*;
use super::vectors::{Matrices, Quaternions, Vectors};
use crate::cpu::common::touch::{FAR, Touch};
use crate::model::constants::*;
use crate::model::layout::Pose;
use glam::Vec3;
use std::mem::offset_of;

/// How far rounding may move one body against another, as a share of their sizes, with room to spare.
pub(super) const ROUNDING: f32 = 1e-6;
/// A body's odometer counts a turn as the arc at this many times its half-diagonal.
pub(super) const SWEEP: f32 = 4.0;

/// `Pose`. A pair with no box leaves the last two fields unread, and they then cost nothing.
#[derive(Clone, Copy)]
pub(super) struct Poses<S: Simd> {
    pub cell: [Words<S>; 3],
    pub kind: Words<S>,
    pub offset: Vectors<S>,
    pub flags: Words<S>,
    pub orientation: Quaternions<S>,
    pub half: Vectors<S>,
}

impl<S: Simd> Poses<S> {
    #[inline(always)]
    pub(super) fn read(poses: &Picked<S, Pose>) -> Self {
        let [x, y, z, kind] = poses.read(offset_of!(Pose, cell));
        let (offset, flags) = Vectors::read(poses, offset_of!(Pose, offset));
        Self {
            cell: [x.words(), y.words(), z.words()],
            kind: kind.words(),
            offset,
            flags: flags.words(),
            orientation: Quaternions::read(poses, offset_of!(Pose, orientation)),
            half: Vectors::read(poses, offset_of!(Pose, half)).0,
        }
    }

    /// The first row of the record.
    #[inline(always)]
    pub(super) fn place(&self) -> [Floats<S>; 4] {
        [self.cell[0].floats(), self.cell[1].floats(), self.cell[2].floats(), self.kind.floats()]
    }

    /// From the cell `origin` to its own, in units.
    #[inline(always)]
    pub(super) fn cells_from(&self, origin: [Words<S>; 3]) -> Vectors<S> {
        let [x, y, z] = self.cell;
        Vectors { x: (x - origin[0]).converted(), y: (y - origin[1]).converted(), z: (z - origin[2]).converted() }
    }

    #[inline(always)]
    pub(super) fn line_to(&self, other: &Self, unit: f32) -> Vectors<S> {
        other.cells_from(self.cell) * unit + (other.offset - self.offset)
    }

    #[inline(always)]
    pub(super) fn height(&self, unit: f32) -> Floats<S> {
        self.cell[1].converted() * unit + self.offset.y
    }
}

/// `touch::Touch`.
#[derive(Clone, Copy)]
pub(super) struct Touches<S: Simd> {
    pub normal: Vectors<S>,
    pub point: Vectors<S>,
    pub couple: Vectors<S>,
    pub depth: Floats<S>,
    pub area: Floats<S>,
    pub energy: Floats<S>,
    pub overlap: Floats<S>,
    /// Zero if the pair does not touch; the fields above then hold anything.
    pub face: Words<S>,
    /// The pair cannot touch before the two odometers have run this far between them. It may be negative.
    pub gap: Floats<S>,
    /// The lanes that are left to the twin.
    pub unsolved: Mask<S>,
}

impl<S: Simd> Touches<S> {
    #[inline(always)]
    pub(super) fn unsolved(simd: S) -> Self {
        let (vectors, zero) = (Vectors::splat(simd, Vec3::ZERO), splat(simd, 0.0));
        Self {
            normal: vectors,
            point: vectors,
            couple: vectors,
            depth: zero,
            area: zero,
            energy: zero,
            overlap: zero,
            face: Words::splat(simd, 0),
            gap: zero,
            unsolved: zero.equals(zero),
        }
    }

    #[inline(always)]
    pub(super) fn set_lane(&mut self, lane: usize, touch: &Touch) {
        self.normal.set_lane(lane, touch.normal);
        self.point.set_lane(lane, touch.point);
        self.couple.set_lane(lane, touch.couple);
        (self.depth[lane], self.area[lane], self.energy[lane]) = (touch.depth, touch.area, touch.energy);
        (self.overlap[lane], self.face[lane]) = (touch.overlap, touch.face);
    }

    #[inline(always)]
    fn at_point(touches: Mask<S>, normal: Vectors<S>, radius: Floats<S>, depth: Floats<S>, gap: Floats<S>) -> Self {
        let (point, blank) = (normal * (radius - depth * 0.5), Self::unsolved(depth.simd));
        Self { normal, point, depth, overlap: depth, face: flag(touches, 1), gap, unsolved: !blank.unsolved, ..blank }
    }

    #[inline(always)]
    fn over_patch(patch: &Patches<S>, frame: &Matrices<S>, origin: Vectors<S>) -> Self {
        let force = patch.force.length();
        Self {
            normal: frame.times(patch.force / force),
            point: origin + frame.times(patch.centroid),
            depth: force / patch.area,
            area: patch.area,
            energy: -patch.force.z * patch.centroid.z,
            overlap: patch.deepest,
            ..Self::unsolved(force.simd)
        }
    }
}

/// `is_swapped` says where the twin's a is the second: two spheres with one centre part along y.
#[inline(always)]
pub(super) fn spheres<S: Simd>(
    radius_a: Floats<S>,
    radius_b: Floats<S>,
    apart: Vectors<S>,
    is_swapped: Mask<S>,
) -> Touches<S> {
    let (reach, squared) = (radius_a + radius_b, apart.squared());
    let distance = squared.sqrt();
    let (mut normal, is_apart) = (apart * (splat(reach.simd, 1.0) / distance), distance.above(0.0));
    if !is_apart.all() {
        normal = Vectors::select(is_apart, normal, Vectors::splat(reach.simd, Vec3::Y).negated(is_swapped));
    }
    let (depth, gap) = ((reach - distance).max(0.0), distance * (1.0 - ROUNDING) - reach);
    Touches::at_point(squared.below(reach * reach), normal, radius_a, depth, gap)
}

#[inline(always)]
pub(super) fn spheres_on_ground<S: Simd>(radius: Floats<S>, height: Floats<S>) -> Touches<S> {
    let (depth, down) = (radius - height, Vectors::splat(radius.simd, Vec3::NEG_Y));
    Touches::at_point(depth.above(0.0), down, radius, depth, height * (1.0 - ROUNDING) - radius)
}

#[inline(always)]
pub(super) fn boxes_on_ground<S: Simd>(simd: S, cuboid: &Poses<S>, height: Floats<S>) -> Touches<S> {
    let (axes, half, up) = (cuboid.orientation.axes(), cuboid.half * CLEARANCE, Vectors::splat(simd, Vec3::Y));
    let rise = axes.transposed().0[1].abs();
    let is_low = height.below(rise.dot(half));
    let level = Vectors { y: up.x, ..Vectors::select(rise.x.below(0.7), axes.0[0], axes.0[1]) };
    let along = level / level.length();
    let frame = Matrices([along, Vectors { x: along.z, y: up.x, z: -along.x }, up]);
    let into = frame.transposed();
    let facing = Facings {
        axes: Matrices([into.times(axes.0[0]), into.times(axes.0[1]), into.times(axes.0[2])]),
        half,
        height,
        low: Vectors::splat(simd, Vec3::splat(-FAR)),
        high: Vectors::splat(simd, Vec3::new(FAR, FAR, 0.0)),
    };
    let patch = flat_patches(simd, &facing);
    let touch = Touches::over_patch(&patch, &frame, -up * height);
    Touches {
        normal: -touch.normal,
        face: flag(is_low & patch.touches, 1),
        gap: height - rise.dot(half) - (height + half.sum()) * ROUNDING,
        unsolved: is_low & !patch.is_flat,
        ..touch
    }
}

/// Two boxes, each in the other's frame, and their overlaps along the six face normals.
pub(super) struct Meeting<S: Simd> {
    half_a: Vectors<S>,
    half_b: Vectors<S>,
    b_in_a: Matrices<S>,
    centre_a: Vectors<S>,
    centre_b: Vectors<S>,
    overlaps_a: Vectors<S>,
    overlaps_b: Vectors<S>,
    size: Floats<S>,
}

impl<S: Simd> Meeting<S> {
    #[inline(always)]
    pub(super) fn new(a: &Poses<S>, b: &Poses<S>, apart: Vectors<S>) -> Self {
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

    /// The twin's own test.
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
    /// A turn t of either box changes an overlap by at most t times the span of the two. The odometers count it as
    /// SWEEP t times its own half-diagonal, so the gap is scaled down where that is less.
    #[inline(always)]
    pub(super) fn clearance(&self) -> (Mask<S>, Floats<S>) {
        let (radius_a, radius_b) = (self.half_a.length(), self.half_b.length());
        let span = self.centre_b.length() + radius_a + radius_b;
        let gap = (-self.least_overlap()).max(self.chamfer_gap()).max(self.edge_gap()) - span * ROUNDING;
        let scale = (radius_a.min(radius_b) * SWEEP / span).min(1.0) * 0.5;
        (self.is_parted() | gap.above(0.0), gap * scale)
    }
}

/// A face of a box. Its frame, `touch::face_frame`, only permutes and negates.
struct Faces<S: Simd> {
    is_x: Mask<S>,
    is_y: Mask<S>,
    sign: Floats<S>,
}

impl<S: Simd> Faces<S> {
    #[inline(always)]
    fn new(face: Words<S>) -> Self {
        let (axis, one) = (face >> 1, splat(face.simd, 1.0));
        Self { is_x: axis.equals(0), is_y: axis.equals(1), sign: has(face, 1).select(-one, one) }
    }

    /// A vector in the box's axes, in the face's.
    #[inline(always)]
    fn local(&self, vector: Vectors<S>) -> Vectors<S> {
        let Vectors { x, y, z } = vector;
        let other = Vectors::select(self.is_y, Vectors { x: z, y: x, z: y }, vector);
        let permuted = Vectors::select(self.is_x, Vectors { x: y, y: z, z: x }, other);
        Vectors { x: permuted.x * self.sign, y: permuted.y, z: permuted.z * self.sign }
    }

    #[inline(always)]
    fn local_columns(&self, Matrices([x, y, z]): Matrices<S>) -> Matrices<S> {
        Matrices([self.local(x), self.local(y), self.local(z)])
    }
}

#[inline(always)]
fn nearest_face<S: Simd>(depths: Vectors<S>, toward: Vectors<S>) -> Words<S> {
    let least = depths.least() + depths.least().abs() * 1e-3;
    let faces = [flag(toward.x.below(0.0), 1), flag(toward.y.below(0.0), 1) + 2, flag(toward.z.below(0.0), 1) + 4];
    depths.y.at_most(least).select(faces[1], depths.x.at_most(least).select(faces[0], faces[2]))
}

/// `law::is_firmer`, of b.
#[inline(always)]
fn b_is_firmer<S: Simd>(a: &Poses<S>, b: &Poses<S>, crushable: [Mask<S>; 2]) -> Mask<S> {
    let (thin_a, thin_b) = (a.half.least(), b.half.least());
    let one_fits = a.half.greatest().below(thin_b) | b.half.greatest().below(thin_a);
    (one_fits | !(crushable[0] ^ crushable[1])).select(thin_b.above(thin_a), crushable[0])
}

/// `old_face` is the pair's last one.
#[inline(always)]
pub(super) fn boxes<S: Simd>(
    simd: S,
    [a, b]: [&Poses<S>; 2],
    apart: Vectors<S>,
    old_face: Words<S>,
    crushable: [Mask<S>; 2],
) -> Touches<S> {
    let meeting = Meeting::new(a, b, apart);
    let is_new = old_face.equals(0);
    let of_b = is_new.select(b_is_firmer(a, b, crushable), has(old_face, FACE_OF_B));
    let (Matrices(of_a), Matrices(in_b)) = (meeting.b_in_a, meeting.b_in_a.transposed());
    let other_axes = Matrices([
        Vectors::select(of_b, in_b[0], of_a[0]),
        Vectors::select(of_b, in_b[1], of_a[1]),
        Vectors::select(of_b, in_b[2], of_a[2]),
    ]);
    let centre = Vectors::select(of_b, meeting.centre_a, meeting.centre_b);
    let overlaps = Vectors::select(of_b, meeting.overlaps_b, meeting.overlaps_a);
    let face = is_new.select(nearest_face(overlaps, centre), (old_face & (FACE_OF_B - 1)) - 1);

    let (faces, lip) = (Faces::new(face), meeting.size * LIP);
    let (extent, over) =
        (faces.local(Vectors::select(of_b, meeting.half_b, meeting.half_a)).abs(), faces.local(centre));
    let (origin, sides) = (Vectors { z: extent.z, ..over }, Vectors { z: extent.z, ..extent + lip });
    let facing = Facings {
        axes: faces.local_columns(other_axes),
        half: Vectors::select(of_b, meeting.half_a, meeting.half_b),
        height: over.z - extent.z,
        low: -sides - origin,
        high: sides - origin,
    };
    let patch = flat_patches(simd, &facing);
    let depths = extent + lip - (origin + patch.centroid).abs();
    let changes_face = patch.touches & depths.least().below(patch.centroid.z * -FACE_MARGIN);

    let owner = Quaternions::select(of_b, b.orientation, a.orientation).axes();
    let to_world = faces.local_columns(owner.transposed()).transposed();
    let touch = Touches::over_patch(&patch, &to_world, to_world.times(origin));
    let meets = !meeting.is_parted();
    Touches {
        normal: touch.normal.negated(of_b),
        point: touch.point + apart.only(of_b),
        overlap: touch.overlap.min(meeting.least_overlap()),
        face: flag(meets & patch.touches, u32::MAX) & (face + 1 + flag(of_b, FACE_OF_B)),
        unsolved: meets & (!patch.is_flat | changes_face),
        ..touch
    }
}
