//! The fast path: a face of B lies almost flat on A's, with its edges almost parallel.
//!
//! The patch is then a rectangle, over which the depth d is linear, less any part where d < 0. With
//! `U = integral(d^2 / 2)`, the normal force is `integral(d)`, and each edge that A bounds pushes B off with
//! `integral(d^2 / 2)` along it. Each lane of a Vec4 is one edge.

use super::patch::{Facing, Patch};
use crate::model::constants::{FLAT_COSINE, FLAT_TWIST};
use glam::{Vec3A, Vec4, Vec4Swizzles};

/// Plus or minus one on the axis of B that is nearest to a direction; zero if none is near.
fn nearest_axis(direction: Vec3A) -> Vec3A {
    Vec3A::select(direction.abs().cmpgt(Vec3A::splat(FLAT_COSINE)), Vec3A::ONE.copysign(direction), Vec3A::ZERO)
}

/// `None` if the contact is not flat.
pub(super) fn flat_patch(facing: &Facing) -> Option<Patch> {
    let rows = facing.axes.transpose();
    let (pick_x, pick_z) = (nearest_axis(rows.x_axis), nearest_axis(rows.z_axis));
    if pick_x == Vec3A::ZERO || pick_z == Vec3A::ZERO {
        return None;
    }
    let pick_y = Vec3A::ONE - pick_x.abs() - pick_z.abs();
    let half = Vec3A::new(pick_x.abs().dot(facing.half), pick_y.dot(facing.half), pick_z.abs().dot(facing.half));
    let up = facing.axes * pick_z;
    let face = Vec3A::Z * facing.height - up * half.z;
    let (low, high) = (facing.low.max(face - half), facing.high.min(face + half));
    let (middle, reach) = ((low + high) * 0.5, (high - low) * 0.5);
    let twist = pick_x.dot(rows.y_axis).abs();
    if twist * half.x.max(half.y) >= 2.0 * FLAT_TWIST * reach.x.min(reach.y) {
        return None;
    }

    let (slope_x, slope_y) = (up.x / up.z, up.y / up.z);
    let middle_depth = slope_x * (middle.x - face.x) + slope_y * (middle.y - face.y) - face.z;
    let spread = slope_x.abs() * reach.x + slope_y.abs() * reach.y;
    let deepest = middle_depth + spread;
    if deepest <= 0.0 {
        return Some(Patch::default());
    }
    if deepest > half.z.min(-facing.low.z) {
        return None;
    }

    // The patch is a fan of triangles. With the hub on the line d = 0, the edge along that line adds nothing.
    let shift = if middle_depth < spread { -middle_depth / (slope_x * slope_x + slope_y * slope_y) } else { 0.0 };
    let hub_depth = if middle_depth < spread { 0.0 } else { middle_depth };
    let (hub_x, hub_y) = (shift * slope_x, shift * slope_y);
    let x = Vec4::new(-1.0, 1.0, 1.0, -1.0) * reach.x - hub_x;
    let y = Vec4::new(-1.0, -1.0, 1.0, 1.0) * reach.y - hub_y;
    let d = x * slope_x + y * slope_y + hub_depth;
    let (start_in, end_in) = (d.cmpgt(Vec4::ZERO), d.yzwx().cmpgt(Vec4::ZERO));
    let t = Vec4::select(start_in ^ end_in, d / (d - d.yzwx()), Vec4::ZERO);
    let (cut_x, cut_y) = (x + t * (x.yzwx() - x), y + t * (y.yzwx() - y));
    let (x0, y0, d0) = (Vec4::select(start_in, x, cut_x), Vec4::select(start_in, y, cut_y), d.max(Vec4::ZERO));
    let (x1, y1, d1) = (Vec4::select(end_in, x.yzwx(), cut_x), Vec4::select(end_in, y.yzwx(), cut_y), d0.yzwx());

    let areas = 0.5 * (x0 * y1 - x1 * y0);
    let sum = d0 + d1 + hub_depth;
    let volume = areas.dot(sum) / 3.0;
    if volume <= 0.0 {
        return Some(Patch::default());
    }
    let moment = Vec3A::new(
        areas.dot(x0 * d0 + x1 * d1 + (x0 + x1) * sum),
        areas.dot(y0 * d0 + y1 * d1 + (y0 + y1) * sum),
        -0.5 * areas.dot(d0 * d0 + d1 * d1 + sum * sum + hub_depth * hub_depth),
    );
    let overhang = Vec4::new(low.y, -high.x, -high.y, low.x).cmpgt(Vec4::new(
        face.y - half.y,
        -(face.x + half.x),
        -(face.y + half.y),
        face.x - half.x,
    ));
    let along_edge = ((x1 - x0).abs() + (y1 - y0).abs()) * (d0 * d0 + d0 * d1 + d1 * d1) / 6.0;
    let off = Vec4::select(overhang, along_edge, Vec4::ZERO);
    Some(Patch {
        force: Vec3A::new(off.y - off.w, off.z - off.x, volume),
        couple: Vec3A::ZERO,
        centroid: Vec3A::new(middle.x + hub_x, middle.y + hub_y, 0.0) + moment / (12.0 * volume),
        volume,
        area: areas.element_sum(),
        deepest,
    })
}
