//! The general path: each face of B, clipped by A's top and four sides.
//!
//! Over a clipped face with the outward normal n, let `S = integral(depth)` and `M = integral(depth * r)`. Then the
//! force on B is `-sum(n S)` and the torque is `-sum(M x n)`. The divergence theorem gives the volume as
//! `-sum(n.z S)`, and its first moment as `-sum(n.z (M.x, M.y, M.z / 2))`.
//!
//! Where a thin B cuts across A, its faces can cancel, and rounding is all that is left of the force or the area. The overlap still holds energy, so the contact must not come and go with the rounding. Each of the two is
//! therefore given a floor, a small share of its sum without signs.

use super::facing::{Facings, Patches};
use crate::lanes::*;
use crate::model::constants::{CANCELLED_SHARE, TINY};
use glam::Vec3;

/// A rectangle cut by five planes.
const MAX_CORNERS: usize = 9;
/// One to four faces, each count with none to three cuts; and no clipping at all.
pub(in crate::cpu) const CLIP_PATHS: usize = 17;

/// A face of B, whose points are `origin + u s + v t`, with s and t from 0 to 1. The origin is its lowest corner.
///
/// Every cut adds one corner, with no branch. Corners may repeat, which adds no area and changes no bit.
struct Polygons<S: Simd> {
    origin: Vectors<S>,
    u: Vectors<S>,
    v: Vectors<S>,
    /// The area for a unit of s times t.
    scale: Floats<S>,
    corners: [[Floats<S>; 2]; MAX_CORNERS],
    count: usize,
    /// The lanes in which anything is left.
    is_left: Mask<S>,
}

struct Integrals<S: Simd> {
    area: Floats<S>,
    /// `integral(r)`.
    first: Vectors<S>,
    /// M; S is `-first.z`.
    second: Vectors<S>,
    /// The polar moment of its outline about a vertical line, over the cosine of its tilt.
    polar: Floats<S>,
    deepest: Floats<S>,
}

/// Where the line is crossed between two corners. Each has its s, its t, and how far it is beyond the line.
#[inline(always)]
fn crossing<S: Simd>([inside, outside]: [Vectors<S>; 2]) -> Vectors<S> {
    inside + (outside - inside) * only(outside.z.above(inside.z), inside.z / (inside.z - outside.z))
}

#[inline(always)]
fn level_squared<S: Simd>(vector: Vectors<S>) -> Floats<S> {
    vector.x * vector.x + vector.y * vector.y
}

impl<S: Simd> Polygons<S> {
    #[inline(always)]
    fn point(&self, corner: usize) -> Vectors<S> {
        let [s, t] = self.corners[corner];
        let point = self.origin + self.u * s + self.v * t;
        Vectors { z: point.z.min(0.0), ..point }
    }

    #[inline(always)]
    fn against(&self, corner: usize, line: Vectors<S>) -> Vectors<S> {
        let [s, t] = self.corners[corner];
        Vectors { x: s, y: t, z: line.x * s + line.y * t + line.z }
    }

    /// Keeps the part where `line.x s + line.y t + line.z <= 0`. Each corner outside moves to where the boundary leaves
    /// that part, and the point where it enters again goes before the next corner.
    #[inline(always)]
    fn cut(&mut self, line: Vectors<S>) {
        let (count, last) = (self.count.min(MAX_CORNERS - 1), self.against(self.count - 1, line));
        let (mut exit, mut entry, mut from) = ([last; 2], [last; 2], last);
        for corner in 0..count {
            let to = self.against(corner, line);
            let (was_out, is_out) = (from.z.above(0.0), to.z.above(0.0));
            let (leaves, enters) = (!was_out & is_out, was_out & !is_out);
            exit = [leaves.select(from, exit[0]), leaves.select(to, exit[1])];
            entry = [enters.select(to, entry[0]), enters.select(from, entry[1])];
            from = to;
        }
        let (exit, entry, none) = (crossing(exit), crossing(entry), Mask::splat(line.x.simd, false));
        let (mut was_out, mut has_entered, mut has_inside, mut moved) = (last.z.above(0.0), none, none, last);
        for corner in 0..count {
            let (own, before) = (self.against(corner, line), moved);
            let is_out = own.z.above(0.0);
            moved = is_out.select(exit, own);
            let new = has_entered.select(before, (was_out & !is_out).select(entry, moved));
            self.corners[corner] = [new.x, new.y];
            (has_entered, has_inside, was_out) = (has_entered | was_out & !is_out, has_inside | !is_out, is_out);
        }
        (self.corners[count], self.count, self.is_left) = ([moved.x, moved.y], count + 1, self.is_left & has_inside);
    }

    /// The whole face, less what is above A's top. Both u and v rise, so what is left has at most five corners, in a known order.
    #[inline(always)]
    fn cut_by_top(&mut self) {
        let (depth, zero) = (-self.origin.z, splat(self.scale.simd, 0.0));
        let (rise_u, rise_v) = (self.u.z.max(TINY), self.v.z.max(TINY));
        let (most_s, most_t) = ((depth / rise_u).min(1.0), (depth / rise_v).min(1.0));
        let (far_s, far_t) =
            (((depth - rise_v) / rise_u).max(0.0).min(1.0), ((depth - rise_u) / rise_v).max(0.0).min(1.0));
        self.corners[..5].copy_from_slice(&[
            [zero, zero],
            [most_s, zero],
            [most_s, far_t],
            [far_s, most_t],
            [zero, most_t],
        ]);
        self.count = 5;
    }

    /// How far it reaches beyond each of A's sides: +x, -x, +y and -y.
    #[inline(always)]
    fn overhangs(&self, facing: &Facings<S>) -> [Floats<S>; 4] {
        let (mut low, mut high) = (self.point(0), self.point(0));
        for corner in 1..self.count {
            (low, high) = (low.min(self.point(corner)), high.max(self.point(corner)));
        }
        [high.x - facing.high.x, facing.low.x - low.x, high.y - facing.high.y, facing.low.y - low.y]
    }

    /// Each lane cuts by the side that it overhangs most, until no lane has one. Gives how many cuts each needed.
    #[inline(always)]
    fn cut_by_sides(&mut self, facing: &Facings<S>) -> Words<S> {
        let (origin, u, v, simd) = (self.origin, self.u, self.v, facing.height.simd);
        let sides = [
            Vectors { x: u.x, y: v.x, z: origin.x - facing.high.x },
            Vectors { x: -u.x, y: -v.x, z: facing.low.x - origin.x },
            Vectors { x: u.y, y: v.y, z: origin.y - facing.high.y },
            Vectors { x: -u.y, y: -v.y, z: facing.low.y - origin.y },
        ];
        let (mut may_cross, mut cuts) = ([self.is_left; 4], Words::splat(simd, 0));
        while ((may_cross[0] | may_cross[1] | may_cross[2] | may_cross[3]) & self.is_left).any() {
            let (mut overhangs, mut most) = (self.overhangs(facing), splat(simd, 0.0));
            for side in 0..4 {
                may_cross[side] = may_cross[side] & self.is_left & overhangs[side].above(0.0);
                overhangs[side] = only(may_cross[side], overhangs[side]);
                most = most.max(overhangs[side]);
            }
            let (mut is_due, mut line) = (most.above(0.0), Vec3::NEG_Z.widened(simd));
            if !is_due.any() {
                break;
            }
            cuts = cuts + is_due.bits_where(1);
            for side in 0..4 {
                let is_next = is_due & overhangs[side].equals(most);
                (line, may_cross[side], is_due) =
                    (is_next.select(sides[side], line), may_cross[side] & !is_next, is_due & !is_next);
            }
            self.cut(line);
        }
        cuts
    }

    /// A triangle of area t and corner sum s has `integral(r) = t s / 3` and `M = -t (sum(r z) + s s.z) / 12`.
    #[inline(always)]
    fn integrals(&self, pole: Vectors<S>) -> Integrals<S> {
        let ([s, t], a, mut b) = (self.corners[0], self.point(0), self.point(1));
        let zero = Vec3::ZERO.widened(s.simd);
        let (mut area, mut first, mut second, mut lowest) = (zero.x, zero, zero, a.z.min(b.z));
        let (of_a, mut of_b, mut polar) = (level_squared(a - pole), level_squared(b - pole), zero.x);
        for corner in 2..self.count {
            let ([from, to], c) = ([self.corners[corner - 1], self.corners[corner]], self.point(corner));
            let (twice, sum) = ((from[0] - s) * (to[1] - from[1]) - (from[1] - t) * (to[0] - from[0]), a + b + c);
            area += twice;
            first += sum * twice;
            second += (a * a.z + b * b.z + c * c.z + sum * sum.z) * twice;
            let of_c = level_squared(c - pole);
            polar += (of_a + of_b + of_c + level_squared(sum - pole * 3.0)) * twice;
            (lowest, b, of_b) = (lowest.min(c.z), c, of_c);
        }
        Integrals {
            area: only(self.is_left, area * self.scale * 0.5),
            first: (first * (self.scale * (1.0 / 6.0))).only(self.is_left),
            second: (second * (self.scale * (-1.0 / 24.0))).only(self.is_left),
            polar: only(self.is_left, polar * self.scale * (1.0 / 24.0)),
            deepest: only(self.is_left, -lowest),
        }
    }
}

impl<S: Simd> Facings<S> {
    /// B's half-size. Once its centre is under A's top, it is lengthened along its most upright axis until its back is out
    /// again, so that the force goes on growing. Its lowest corner stays where it is.
    #[inline(always)]
    fn lengthened(&self) -> Vectors<S> {
        if !self.height.below(0.0).any() {
            return self.half;
        }
        let rise = self.axes.transposed().0[2].abs();
        let (upright, most) = (rise.greatest_axis(), rise.greatest());
        let back = self.height + upright.dot(self.half) * most * 2.0 - rise.dot(self.half);
        self.half + upright * ((-back.max(self.height * 2.0)).max(0.0) / (most * 2.0))
    }

    /// A bit for each face of B that may meet A: the three at B's lowest corner, and then those opposite. `edges` rise from that corner.
    ///
    /// Each face is tried against A's top and sides, and then along each axis across one of its edges and one of A's.
    #[inline(always)]
    fn faces_in_reach(&self, lowest: Vectors<S>, edges: &[Vectors<S>; 3]) -> Words<S> {
        let (simd, zero) = (self.height.simd, Vec3::ZERO.widened(self.height.simd));
        let (mut gaps, mut faces) = ([[zero.x; 2]; 3], Words::splat(simd, 0));
        for axis in 0..3 {
            let (u, v) = (edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
            let (below, above) =
                (lowest + u.min(zero) + v.min(zero) - self.high, self.low - lowest - u.max(zero) - v.max(zero));
            let (far_below, far_above) = (below + edges[axis], above - edges[axis]);
            gaps[axis] =
                [below.greatest().max(above.x.max(above.y)), far_below.greatest().max(far_above.x.max(far_above.y))];
        }
        for axis in 0..3 {
            let (next, last, edge) = ((axis + 1) % 3, (axis + 2) % 3, edges[axis]);
            // The axes across this edge and A's edges along y and along x, as their level parts. Both look upward.
            let (level, upward) = (each!(|edge| edge.below(0.0).select(edges[axis].z, -edges[axis].z)), edge.abs());
            let (at_low, at_high) = (level * self.low, level * self.high);
            let start = level * lowest + upward * lowest.z - at_low.max(at_high);
            let (to_next, to_last) =
                (level * edges[next] + upward * edges[next].z, level * edges[last] + upward * edges[last].z);
            for (face, across, along) in [(next, to_next, to_last), (last, to_last, to_next)] {
                let near = start + along.min(zero);
                let far = near + across;
                // An edge along A's own gives an axis of no length, which must part nothing.
                gaps[face] = [gaps[face][0].max(near.x.max(near.y) - TINY), gaps[face][1].max(far.x.max(far.y) - TINY)];
            }
        }
        for (axis, [near, far]) in gaps.into_iter().enumerate() {
            faces = faces | near.below(0.0).bits_where(1 << axis) | far.below(0.0).bits_where(8 << axis);
        }
        faces
    }
}

/// The lanes that are not `wanted` get nothing. It is long, so its callers share one copy.
///
/// It also gives each lane's path through the loops, from 1 to `CLIP_PATHS - 1`. Lanes with one path waste no work on each other.
#[inline(never)]
pub(super) fn clipped_patch<S: Simd>(facing: &Facings<S>, wanted: Mask<S>) -> (Patches<S>, Words<S>) {
    vectorised!(wanted.simd => sum_over_faces(facing, wanted))
}

#[inline(always)]
fn sum_over_faces<S: Simd>(facing: &Facings<S>, wanted: Mask<S>) -> (Patches<S>, Words<S>) {
    let (simd, size) = (wanted.simd, facing.lengthened() * 2.0);
    let zero = Vec3::ZERO.widened(simd);
    let [mut force, mut torque, mut even_torque, mut moment, mut areas, mut first] = [zero; 6];
    let [mut volume, mut polar, mut deepest, mut gross_force, mut gross_area] = [zero.x; 5];
    let [x, y, z] = facing.axes.0;
    let rising = Matrices([x.negated(x.z.below(0.0)), y.negated(y.z.below(0.0)), z.negated(z.z.below(0.0))]);
    let lowest = Vectors { z: facing.height, ..zero } - rising.times(facing.half);
    // The polar moment is taken about a point near the patch, so that little of it cancels.
    let pole = lowest.max(facing.low).min(facing.high);
    let edges = [rising.0[0] * size.x, rising.0[1] * size.y, rising.0[2] * size.z];
    let face_areas = [size.y * size.z, size.z * size.x, size.x * size.y];
    let mut faces = facing.faces_in_reach(lowest, &edges) & wanted.bits_where(u32::MAX);
    let (mut count, mut cuts) = (zero.x.words(), zero.x.words());
    let corners = [[zero.x; 2]; MAX_CORNERS];
    let mut polygon = Polygons { origin: zero, u: zero, v: zero, scale: zero.x, corners, count: 0, is_left: wanted };
    // Each lane takes its own next face.
    while !faces.equals(0).all() {
        let face = faces & (zero.x.words() - faces);
        let (axis, is_far) = ([face.has(0b1001), face.has(0b10010)], face.has(0b111000));
        let normal = of_axis(axis, rising.0, 0).negated(!is_far);
        (polygon.origin, polygon.scale) = (lowest + of_axis(axis, edges, 0).only(is_far), of_axis(axis, face_areas, 0));
        (polygon.u, polygon.v, polygon.is_left) = (of_axis(axis, edges, 1), of_axis(axis, edges, 2), !face.equals(0));
        (faces, count) = (faces ^ face, count + polygon.is_left.bits_where(1));
        polygon.cut_by_top();
        cuts = cuts + polygon.cut_by_sides(facing);
        if !polygon.is_left.any() {
            continue;
        }
        let inside = polygon.integrals(pole);
        force += normal * inside.first.z;
        torque += normal.cross(inside.second);
        areas += normal * inside.area;
        (gross_force, gross_area) = (gross_force - inside.first.z, gross_area + inside.area);
        volume += normal.z * inside.first.z;
        moment = moment - Vectors { z: inside.second.z * 0.5, ..inside.second } * normal.z;
        even_torque += normal.cross(inside.first);
        (first, polar) = (first + inside.first * normal.z, polar + inside.polar * normal.z);
        deepest = deepest.max(inside.deepest);
    }
    // Rounding can throw a sliver's centroid anywhere.
    let centroid = (moment / volume).max(Vectors { z: -deepest, ..facing.low }).min(facing.high);
    let (floor, length) = (Vectors { z: gross_force * CANCELLED_SHARE, ..zero }, force.length());
    // Under half the floor nothing of the rounding is left, and the force is square to the face.
    let floored = floor + (force - floor) * (length * 2.0 / floor.z - 1.0).max(0.0);
    let patch = Patches {
        force: length.below(floor.z).select(floored, force),
        couple: torque - centroid.cross(force),
        centroid,
        volume,
        area: areas.length().max(gross_area * CANCELLED_SHARE),
        deepest,
        even_force: -areas,
        even_couple: even_torque + centroid.cross(areas),
        gyration: only(areas.z.below(0.0), polar / areas.z - level_squared(first / areas.z - pole)),
    };
    let path = count.converted().max(1.0).min(4.0) * 4.0 + cuts.converted().min(3.0) - 3.0;
    (patch, path.truncated() & wanted.bits_where(u32::MAX))
}

/// The item of the axis `ahead` places after each lane's own. The masks say where that is x, and where y.
#[inline(always)]
fn of_axis<S: Simd, T: Choice<S> + Copy>([is_x, is_y]: [Mask<S>; 2], items: [T; 3], ahead: usize) -> T {
    is_x.select(items[ahead % 3], is_y.select(items[(ahead + 1) % 3], items[(ahead + 2) % 3]))
}
