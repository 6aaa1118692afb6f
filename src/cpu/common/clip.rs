//! The general path: each face of B, clipped by A's top and four sides.
//!
//! Over a clipped face with the outward normal n, let `S = integral(depth)` and `M = integral(depth * r)`. Then the
//! force on B is `-sum(n S)` and the torque is `-sum(M x n)`. The divergence theorem gives the volume as
//! `-sum(n.z S)`, and its first moment as `-sum(n.z (M.x, M.y, M.z / 2))`. What lies behind A's back feels no
//! pressure, and counts in the volume as if it lay on the back.
//!
//! Where B passes right through A, or lies wholly in it, its faces cancel, and rounding is all that is left of the force
//! or the area. The overlap still holds energy, so the contact must not come and go with the rounding. Each of the two is
//! therefore given a floor, a small share of its sum without signs.

use super::patch::{Facing, Patch};
use crate::model::constants::CANCELLED_SHARE;
use glam::Vec3A;

/// A rectangle cut by six planes.
const MAX_CORNERS: usize = 10;

/// A cut reads one half of `corners` and writes the other.
struct Polygon {
    corners: [[Vec3A; MAX_CORNERS]; 2],
    current: usize,
    count: usize,
}

#[derive(Default)]
struct Integrals {
    area: f32,
    /// `integral(r)`.
    first: Vec3A,
    /// M; S is `-first.z`.
    second: Vec3A,
    deepest: f32,
}

impl Polygon {
    /// Keeps the part where `sign * (r[AXIS] - limit) <= 0`.
    #[inline(always)]
    fn cut<const AXIS: usize>(&mut self, sign: f32, limit: f32) {
        let [first, second] = &mut self.corners;
        let (old, new) =
            if self.current == 0 { (&first[..self.count], second) } else { (&second[..self.count], first) };
        let Some(mut from) = old.last().copied() else { return };
        let (mut start, mut count) = (sign * (from[AXIS] - limit), 0);
        // Rounding can dent a sliver, which then has corners to spare.
        let mut push = |corner: Vec3A| {
            if count < MAX_CORNERS {
                new[count] = corner;
                count += 1;
            }
        };
        for to in old {
            let end = sign * (to[AXIS] - limit);
            if (start > 0.0) != (end > 0.0) {
                let crossing = from + (*to - from) * (start / (start - end));
                push(Vec3A::select(Vec3A::AXES[AXIS].cmpeq(Vec3A::ONE), Vec3A::splat(limit), crossing));
            }
            if end <= 0.0 {
                push(*to);
            }
            (from, start) = (*to, end);
        }
        (self.current, self.count) = (1 - self.current, count);
    }

    /// Cuts by each of A's planes that the polygon crosses: its top, then its sides in x and in y.
    #[inline(always)]
    fn clip(&mut self, facing: &Facing, low: Vec3A, high: Vec3A) {
        let (over, under) = (high.cmpgt(facing.high), low.cmplt(facing.low));
        if over.test(2) {
            self.cut::<2>(1.0, 0.0);
        }
        if over.test(0) {
            self.cut::<0>(1.0, facing.high.x);
        }
        if under.test(0) {
            self.cut::<0>(-1.0, facing.low.x);
        }
        if over.test(1) {
            self.cut::<1>(1.0, facing.high.y);
        }
        if under.test(1) {
            self.cut::<1>(-1.0, facing.low.y);
        }
    }

    /// A triangle of area t and corner sum s has `integral(r) = t s / 3` and `M = -t (sum(r z) + s s.z) / 12`.
    /// The corners run anticlockwise about `axis`.
    #[inline(always)]
    fn integrals(&self, axis: Vec3A) -> Integrals {
        let mut total = Integrals::default();
        let corners = &self.corners[self.current];
        for corner in 2..self.count {
            let (a, b, c) = (corners[0], corners[corner - 1], corners[corner]);
            let (area, sum) = (0.5 * (b - a).cross(c - a).dot(axis), a + b + c);
            total.area += area;
            total.first += sum * (area * (1.0 / 3.0));
            total.second -= (a * a.z + b * b.z + c * c.z + sum * sum.z) * (area * (1.0 / 12.0));
            total.deepest = total.deepest.max(-a.z.min(b.z).min(c.z));
        }
        total
    }
}

pub(super) fn clipped_patch(facing: &Facing) -> Patch {
    let mut patch = Patch::default();
    let (mut torque, mut moment, mut areas) = (Vec3A::ZERO, Vec3A::ZERO, Vec3A::ZERO);
    let (mut gross_force, mut gross_area) = (0.0, 0.0);
    let axes = [facing.axes.x_axis, facing.axes.y_axis, facing.axes.z_axis];
    let edges = [axes[0] * facing.half.x, axes[1] * facing.half.y, axes[2] * facing.half.z];
    let thickness = -facing.low.z;
    let mut polygon = Polygon { corners: [[Vec3A::ZERO; MAX_CORNERS]; 2], current: 0, count: 0 };
    for face in 0..6 {
        let (axis, sign) = (face / 2, if face % 2 == 0 { 1.0 } else { -1.0 });
        let (normal, centre) = (axes[axis] * sign, Vec3A::Z * facing.height + edges[axis] * sign);
        let (u, v) = (edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
        let (low, high) = (centre - (u.abs() + v.abs()), centre + (u.abs() + v.abs()));
        if low.cmpge(facing.high).any() || high.x <= facing.low.x || high.y <= facing.low.y {
            continue;
        }
        polygon.corners[0][..4].copy_from_slice(&[centre - u - v, centre + u - v, centre + u + v, centre - u + v]);
        (polygon.current, polygon.count) = (0, 4);
        polygon.clip(facing, low, high);
        if polygon.count < 3 {
            continue;
        }
        let mut inside = polygon.integrals(axes[axis]);
        let (mut back_volume, mut back_moment) = (0.0, Vec3A::ZERO);
        if inside.deepest > thickness {
            polygon.cut::<2>(1.0, -thickness);
            let behind = polygon.integrals(axes[axis]);
            inside.area -= behind.area;
            inside.first -= behind.first;
            inside.second -= behind.second;
            back_volume = thickness * behind.area;
            back_moment = thickness * behind.first.with_z(-0.5 * back_volume);
        }
        patch.force += normal * inside.first.z;
        torque -= inside.second.cross(normal);
        areas += normal * inside.area;
        (gross_force, gross_area) = (gross_force - inside.first.z, gross_area + inside.area);
        patch.volume -= normal.z * (back_volume - inside.first.z);
        moment -= normal.z * (back_moment + inside.second * Vec3A::new(1.0, 1.0, 0.5));
        patch.deepest = patch.deepest.max(inside.deepest);
    }
    if patch.volume > 0.0 {
        // Rounding can throw a sliver's centroid anywhere.
        patch.centroid = (moment / patch.volume).clamp(facing.low.with_z(-patch.deepest), facing.high);
        patch.couple = torque - patch.centroid.cross(patch.force);
        patch.area = areas.length().max(CANCELLED_SHARE * gross_area);
        let floor = CANCELLED_SHARE * gross_force;
        if patch.force.length() < floor {
            // Under half the floor nothing of the rounding is left, and the force is square to the face.
            patch.force = (Vec3A::Z * floor).lerp(patch.force, (2.0 * patch.force.length() / floor - 1.0).max(0.0));
        }
    }
    patch
}
