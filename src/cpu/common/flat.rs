//! The fast path: a face of B lies almost flat on A's, with its edges almost parallel.
//!
//! The patch is then a rectangle, over which the depth d is linear, less any part where d < 0. With
//! `U = integral(d^2 / 2)`, the normal force is `integral(d)`, and each edge that A bounds pushes B off with
//! `integral(d^2 / 2)` along it.

use super::facing::{Facings, Patches};
use crate::lanes::*;
use crate::model::constants::{FLAT_COSINE, FLAT_TWIST};

/// Plus or minus one on the axis of B that is nearest to a direction; zero if none is near.
#[inline(always)]
fn nearest_axis<S: Simd>(direction: Vectors<S>) -> Vectors<S> {
    each!(|direction| only(
        direction.abs().above(FLAT_COSINE),
        (direction.words() & (1 << 31) | 1.0_f32.to_bits()).floats()
    ))
}

#[inline(always)]
fn total<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> Floats<S> {
    (a + c) + (b + d)
}

/// With the lanes that are flat. The others hold anything.
#[inline(always)]
pub(super) fn flat_patch<S: Simd>(facing: &Facings<S>, wanted: Mask<S>) -> (Patches<S>, Mask<S>) {
    let (zero, rows) = (splat(wanted.simd, 0.0), facing.axes.transposed().0);
    let (pick_x, pick_z) = (nearest_axis(rows[0]), nearest_axis(rows[2]));
    let is_square = pick_x.abs().sum().above(0.0) & pick_z.abs().sum().above(0.0);
    let none = Patches {
        force: Vectors::all(zero),
        couple: Vectors::all(zero),
        centroid: Vectors::all(zero),
        volume: zero,
        area: zero,
        deepest: zero,
        even_force: Vectors::all(zero),
        even_couple: Vectors::all(zero),
        gyration: zero,
    };
    if !(wanted & is_square).any() {
        return (none, is_square);
    }
    let pick_y = -pick_x.abs() + 1.0 - pick_z.abs();
    let half =
        Vectors { x: pick_x.abs().dot(facing.half), y: pick_y.dot(facing.half), z: pick_z.abs().dot(facing.half) };
    let up = facing.axes.times(pick_z);
    let face = Vectors { x: zero, y: zero, z: facing.height } - up * half.z;
    let (bound_low, bound_high, face_low, face_high) = (facing.low, facing.high, face - half, face + half);
    let low = each!(|bound_low, face_low| bound_low.max(face_low));
    let high = each!(|bound_high, face_high| bound_high.min(face_high));
    let (middle, reach) = ((low + high) * 0.5, (high - low) * 0.5);
    let twist = pick_x.dot(rows[1]).abs();
    let is_straight = (twist * half.x.max(half.y)).below(reach.x.min(reach.y) * (2.0 * FLAT_TWIST));

    let (slope_x, slope_y) = (up.x / up.z, up.y / up.z);
    let middle_depth = slope_x * (middle.x - face.x) + slope_y * (middle.y - face.y) - face.z;
    let spread = slope_x.abs() * reach.x + slope_y.abs() * reach.y;
    let deepest = middle_depth + spread;
    let is_flat = is_square & is_straight;

    // The patch is a fan of triangles. With the hub on the line d = 0, the edge along that line adds nothing.
    let lifts = middle_depth.below(spread);
    let shift = only(lifts, -middle_depth / (slope_x * slope_x + slope_y * slope_y));
    let (hub_x, hub_y, hub_depth) = (shift * slope_x, shift * slope_y, only(!lifts, middle_depth));
    let x = [-reach.x - hub_x, reach.x - hub_x, reach.x - hub_x, -reach.x - hub_x];
    let y = [-reach.y - hub_y, -reach.y - hub_y, reach.y - hub_y, reach.y - hub_y];
    let overhangs =
        [low.y.above(face_low.y), high.x.below(face_high.x), high.y.below(face_high.y), low.x.above(face_low.x)];
    let mut d = [zero; 4];
    for corner in 0..4 {
        d[corner] = x[corner] * slope_x + y[corner] * slope_y + hub_depth;
    }
    let [mut areas, mut volumes, mut along_x, mut along_y, mut squares, mut off] = [[zero; 4]; 6];
    let [mut even_off, mut first_x, mut first_y, mut second] = [[zero; 4]; 4];
    for edge in 0..4 {
        let next = (edge + 1) % 4;
        let (start_in, end_in) = (d[edge].above(0.0), d[next].above(0.0));
        let t = only(start_in ^ end_in, d[edge] / (d[edge] - d[next]));
        let (cut_x, cut_y) = (x[edge] + t * (x[next] - x[edge]), y[edge] + t * (y[next] - y[edge]));
        let (x0, y0, d0) = (start_in.select(x[edge], cut_x), start_in.select(y[edge], cut_y), d[edge].max(0.0));
        let (x1, y1, d1) = (end_in.select(x[next], cut_x), end_in.select(y[next], cut_y), d[next].max(0.0));
        let (area, sum) = ((x0 * y1 - x1 * y0) * 0.5, d0 + d1 + hub_depth);
        areas[edge] = area;
        volumes[edge] = area * sum;
        along_x[edge] = area * (x0 * d0 + x1 * d1 + (x0 + x1) * sum);
        along_y[edge] = area * (y0 * d0 + y1 * d1 + (y0 + y1) * sum);
        squares[edge] = area * (d0 * d0 + d1 * d1 + sum * sum + hub_depth * hub_depth);
        let overhang = only(overhangs[edge], (x1 - x0).abs() + (y1 - y0).abs());
        (off[edge], even_off[edge]) =
            (overhang * (d0 * d0 + d0 * d1 + d1 * d1) * (1.0 / 6.0), overhang * (d0 + d1) * 0.5);
        (first_x[edge], first_y[edge]) = (area * (x0 + x1), area * (y0 + y1));
        second[edge] = area * (x0 * (x0 + x1) + x1 * x1 + y0 * (y0 + y1) + y1 * y1);
    }
    let (volume, area) = (total(volumes) / 3.0, (areas[0] + areas[1]) + (areas[2] + areas[3]));
    let moment = Vectors { x: total(along_x), y: total(along_y), z: total(squares) * -0.5 };
    let force = Vectors { x: off[1] - off[3], y: off[2] - off[0], z: volume };
    let (from_hub, per_area) = (moment * (splat(zero.simd, 1.0 / 12.0) / volume), splat(zero.simd, 1.0 / 3.0) / area);
    let centre = Vectors { x: total(first_x) * per_area, y: total(first_y) * per_area, z: zero };
    let even_force = Vectors { x: even_off[1] - even_off[3], y: even_off[2] - even_off[0], z: area };
    let patch = Patches {
        force,
        centroid: Vectors { x: middle.x + hub_x, y: middle.y + hub_y, z: zero } + from_hub,
        volume: only(deepest.above(0.0), volume),
        area,
        deepest,
        even_force,
        even_couple: Vectors { z: zero, ..centre - from_hub }.cross(even_force),
        gyration: total(second) * per_area * 0.5 - centre.squared(),
        ..none
    };
    (patch, is_flat)
}
