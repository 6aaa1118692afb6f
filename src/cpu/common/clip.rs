//! The general path: each face of B, clipped by A's top and four sides.
//!
//! Over a clipped face with the outward normal n, let `S = integral(depth)` and `M = integral(depth * r)`. Then the
//! force on B is `-sum(n S)` and the torque is `-sum(M x n)`. The divergence theorem gives the volume as
//! `-sum(n.z S)`, and its first moment as `-sum(n.z (M.x, M.y, M.z / 2))`.
//!
//! Where a thin B cuts across A, its faces can cancel, and rounding is all that is left of the force or the area. The overlap still holds energy, so the contact must not come and go with the rounding. Each of the two is
//! therefore given a floor, a small share of its sum without signs.

use super::faces::corner;
use super::facing::{Facings, Patches};
use crate::lanes::*;
use crate::model::constants::CANCELLED_SHARE;
use glam::Vec3;

/// A rectangle cut by five planes.
const MAX_CORNERS: usize = 9;

/// A face of B, whose points are `centre + u s + v t`. It starts as the square in which s and t run from -1 to 1.
///
/// Every cut adds one corner, with no branch. Corners may repeat, which adds no area and changes no bit.
struct Polygons<S: Simd> {
    centre: Vectors<S>,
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
        let point = self.centre + self.u * s + self.v * t;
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

    /// Cuts by A's top. Each lane then cuts by the next side that it crosses, until no lane has one.
    #[inline(always)]
    fn clip(&mut self, facing: &Facings<S>) {
        let (centre, u, v, simd) = (self.centre, self.u, self.v, facing.height.simd);
        let (mut low, mut high) = (Vec3::MAX.widened(simd), Vec3::MIN.widened(simd));
        let mut line = Vectors { x: u.z, y: v.z, z: centre.z };
        let sides = [
            Vectors { x: u.x, y: v.x, z: centre.x - facing.high.x },
            Vectors { x: -u.x, y: -v.x, z: facing.low.x - centre.x },
            Vectors { x: u.y, y: v.y, z: centre.y - facing.high.y },
            Vectors { x: -u.y, y: -v.y, z: facing.low.y - centre.y },
        ];
        self.cut(line);
        for corner in 0..self.count {
            (low, high) = (low.min(self.point(corner)), high.max(self.point(corner)));
        }
        self.is_left = self.is_left & facing.may_meet(low, high);
        let mut crosses = [
            high.x.above(facing.high.x),
            low.x.below(facing.low.x),
            high.y.above(facing.high.y),
            low.y.below(facing.low.y),
        ];
        loop {
            let mut is_chosen = Mask::splat(simd, false);
            line = Vec3::NEG_Z.widened(simd);
            for side in 0..4 {
                let is_next = crosses[side] & self.is_left & !is_chosen;
                line = is_next.select(sides[side], line);
                (crosses[side], is_chosen) = (crosses[side] & !is_next, is_chosen | is_next);
            }
            if !is_chosen.any() {
                return;
            }
            self.cut(line);
        }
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
    /// B's centre and half-size. Once its centre is under A's top, it is lengthened along its most upright axis until its
    /// back is out again, so that the force goes on growing.
    #[inline(always)]
    fn lengthened(&self) -> (Vectors<S>, Vectors<S>) {
        let centre = Vectors { z: self.height, ..Vec3::ZERO.widened(self.height.simd) };
        if !self.height.below(0.0).any() {
            return (centre, self.half);
        }
        let rise = self.axes.transposed().0[2];
        let (upright, most) = (rise.abs().greatest_axis(), rise.abs().greatest());
        let back = self.height + upright.dot(self.half) * most * 2.0 - rise.abs().dot(self.half);
        let gain = (-back.max(self.height * 2.0)).max(0.0) / (most * 2.0);
        (centre + self.axes.times(upright).negated(upright.dot(rise).below(0.0)) * gain, self.half + upright * gain)
    }

    /// Whether the box with these corners reaches under A's top.
    #[inline(always)]
    fn may_meet(&self, low: Vectors<S>, high: Vectors<S>) -> Mask<S> {
        low.z.below(0.0)
            & low.x.below(self.high.x)
            & low.y.below(self.high.y)
            & high.x.above(self.low.x)
            & high.y.above(self.low.y)
    }
}

/// The lanes that are not `wanted` get nothing. It is long, so its callers share one copy.
#[inline(never)]
pub(super) fn clipped_patch<S: Simd>(facing: &Facings<S>, wanted: Mask<S>) -> Patches<S> {
    vectorised!(wanted.simd => sum_over_faces(facing, wanted))
}

#[inline(always)]
fn sum_over_faces<S: Simd>(facing: &Facings<S>, wanted: Mask<S>) -> Patches<S> {
    let (simd, (middle, half)) = (wanted.simd, facing.lengthened());
    let zero = Vec3::ZERO.widened(simd);
    let [mut force, mut torque, mut even_torque, mut moment, mut areas, mut first] = [zero; 6];
    let [mut volume, mut polar, mut deepest, mut gross_force, mut gross_area] = [zero.x; 5];
    // The polar moment is taken about a point near the patch, so that little of it cancels: B's lowest corner.
    let lowest = facing.axes.times(corner(facing.half, -facing.axes.transposed().0[2]));
    let pole = lowest.max(facing.low).min(facing.high);
    let (axes, half, [minus, plus]) = (&facing.axes.0, [half.x, half.y, half.z], [zero.x - 1.0, zero.x + 1.0]);
    let mut polygon = Polygons {
        centre: zero,
        u: zero,
        v: zero,
        scale: plus,
        corners: [[plus; 2]; MAX_CORNERS],
        count: 0,
        is_left: wanted,
    };
    // The three faces that look toward A come first. The others are seldom needed.
    for face in 0..6 {
        let (axis, next, last) = (face % 3, (face + 1) % 3, (face + 2) % 3);
        let normal = axes[axis].negated(axes[axis].z.above(0.0) ^ Mask::splat(simd, face >= 3));
        let centre = middle + normal * half[axis];
        let (u, v) = (axes[next] * half[next], axes[last] * half[last]);
        let is_left = wanted & facing.may_meet(centre - (u.abs() + v.abs()), centre + (u.abs() + v.abs()));
        if !is_left.any() {
            continue;
        }
        (polygon.centre, polygon.u, polygon.v, polygon.scale) = (centre, u, v, half[next] * half[last]);
        (polygon.count, polygon.is_left) = (4, is_left);
        polygon.corners[..4].copy_from_slice(&[[minus, minus], [plus, minus], [plus, plus], [minus, plus]]);
        polygon.clip(facing);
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
    Patches {
        force: length.below(floor.z).select(floored, force),
        couple: torque - centroid.cross(force),
        centroid,
        volume,
        area: areas.length().max(gross_area * CANCELLED_SHARE),
        deepest,
        even_force: -areas,
        even_couple: even_torque + centroid.cross(areas),
        gyration: only(areas.z.below(0.0), polar / areas.z - level_squared(first / areas.z - pole)),
    }
}
