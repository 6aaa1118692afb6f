//! The hashed grid. Each level has cells twice as wide as the last, and a body is filed by its lowest corner at the
//! finest level whose cells are wider than its bounds. All of it is in integers, so both back ends find the same pairs.

use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Setup};
use crate::scenario::mesh::Triangle;
use glam::IVec3;

#[inline(always)]
pub(in crate::cpu) fn cell_of(corner: IVec3, level: u32, setup: &Setup) -> IVec3 {
    // Division rounds toward zero, and !x is -x - 1.
    let below = corner >> 31_i32;
    ((corner ^ below).as_uvec3() / (setup.cell_size << level) as u32).as_ivec3() ^ below
}

/// Cells that follow each other in y get buckets that follow each other.
pub(in crate::cpu) fn bucket_of(cell: IVec3, level: u32, world: u32, setup: &Setup) -> u32 {
    let cell = cell.as_uvec3();
    let key = cell.x.wrapping_mul(0x9e37_79b1)
        ^ cell.z.wrapping_mul(0x85eb_ca77)
        ^ (world << 5 | level).wrapping_mul(0xc2b2_ae3d);
    ((key ^ key >> 15).wrapping_mul(0x2c1b_3c6d) >> 8).wrapping_add(cell.y) & (setup.buckets - 1)
}

pub(in crate::cpu) fn home_bucket(bounds: &Bounds, setup: &Setup) -> u32 {
    bucket_of(cell_of(bounds.low, bounds.level, setup), bounds.level, bounds.world, setup)
}

/// Whether this cell, of side `size`, is the body's own. A bucket also holds the other cells that hash to it.
#[inline(always)]
pub(in crate::cpu) fn is_filed_in(bounds: &Bounds, cell: IVec3, size: i32) -> bool {
    bounds.low.wrapping_sub(cell * size).as_uvec3().max_element() < size as u32
}

/// The collision filter: whether two bodies may form a pair at all, wherever they are.
#[inline(always)]
fn may_collide(a: &Bounds, b: &Bounds) -> bool {
    a.world == b.world
        && !(a.flags & b.flags).has(FIXED)
        && (!a.flags.has(ASSEMBLY) || (a.flags ^ b.flags).has(ASSEMBLY))
}

/// Whether a body forms a pair with the ground, in a world that has one.
#[inline(always)]
pub(in crate::cpu) fn may_touch_ground(own: &Bounds) -> bool {
    own.low.y <= 0 && !own.flags.has(FIXED)
}

#[inline(always)]
fn centre_of(own: &Bounds) -> IVec3 {
    own.low + ((own.high - own.low) >> 1_i32)
}

/// In a periodic world, the shift that brings a nearest to b. Exchanging the two reverses it.
#[inline(always)]
pub(in crate::cpu) fn image_of(a: &Bounds, b: &Bounds, setup: &Setup) -> IVec3 {
    if setup.is_periodic == 0 {
        return IVec3::ZERO;
    }
    let apart = centre_of(b) - centre_of(a);
    IVec3::select(apart.abs().cmpgt(setup.period / 2), apart.signum() * setup.period, IVec3::ZERO)
}

/// The bounds, moved. A period is a whole number of units only to within one, so they also grow by that.
#[inline(always)]
pub(in crate::cpu) fn shifted(own: &Bounds, shift: IVec3) -> Bounds {
    let slack = i32::from(shift != IVec3::ZERO);
    Bounds { low: own.low + shift - slack, high: own.high + shift + slack, ..*own }
}

/// The shifts by which these bounds could meet others that are under `size` wide. There is only zero unless the world is periodic.
#[inline(always)]
pub(in crate::cpu) fn images(own: &Bounds, size: i32, setup: &Setup) -> impl Iterator<Item = IVec3> + use<> {
    let (period, reach) = (setup.period, size / 2 + 2);
    let when = |holds: glam::BVec3| IVec3::from(holds & period.cmpgt(IVec3::ZERO));
    let first = -when((own.high + reach).cmpge(setup.period_low + period));
    let count = when((own.low - reach).cmplt(setup.period_low)) - first + 1;
    (0..count.element_product()).map(move |at| match at {
        0 => first * period,
        _ => (first + IVec3::new(at % count.x, at / count.x % count.y, at / (count.x * count.y))) * period,
    })
}

/// Whether the plane of a triangle may cross these bounds. Its mesh has its middle at `centre`. The bounding box of a slanted
/// triangle holds far more than lies near it.
#[inline(always)]
fn may_cross(triangle: &Triangle, own: &Bounds, centre: IVec3, unit: f32) -> bool {
    let (normal, corner) =
        ((triangle.normal() * NORMAL_ONE as f32).as_ivec3(), (triangle.corners()[0] * (1.0 / unit)).as_ivec3());
    let (apart, reach) = (centre_of(own) - centre - corner, ((own.high - own.low) >> 1_i32) + 3);
    // Truncating the normal moves each of its parts by less than one.
    (apart.abs() + reach).max_element() >= LONGEST_CROSSING
        || apart.dot(normal).abs() <= reach.dot(normal.abs() + 1) + apart.abs().element_sum()
}

/// The children of the pairs that two bodies form, if their bounds meet. Two that a joint holds form none.
///
/// A mesh that stays put forms none with a body that is
/// near none of its triangles, unless the body may come to meet another image of it.
#[inline(always)]
pub(in crate::cpu) fn children_of(a: &Bounds, b: &Bounds, model: &Model) -> std::ops::Range<u32> {
    if (a.flags & b.flags).has(JOINED) && model.joined_pairs.binary_search(&[a.id.min(b.id), a.id.max(b.id)]).is_ok() {
        return 0..0;
    }
    let (mesh, own) = match (a.flags.has(MESH), b.flags.has(MESH)) {
        (false, false) => return 0..1,
        (true, _) => (a, b),
        (false, true) => (b, a),
    };
    let (centre, unit) = (centre_of(mesh) + image_of(mesh, own, &model.setup), model.setup.unit);
    let (low, high) = ((own.low - centre - 1).as_vec3a() * unit, (own.high - centre + 1).as_vec3a() * unit);
    let is_near = mesh.flags & (DRIVEN | CONVEYOR) == DRIVEN
        || model.setup.is_periodic != 0
        || model.meshes.near(model.nodes_of(mesh.id), low, high).any(|triangle| may_cross(triangle, own, centre, unit));
    1..if is_near { 1 + MESH_CONTACTS } else { 1 }
}

/// Whether two bodies could touch before one of them leaves its bounds. In a periodic world, one must be shifted first.
#[inline(always)]
pub(crate) fn may_touch(a: &Bounds, b: &Bounds) -> bool {
    if (a.low.cmpgt(b.high) | b.low.cmpgt(a.high)).any() || !may_collide(a, b) {
        return false;
    }
    if !(a.flags & b.flags).has(SPHERE) {
        return true;
    }
    // The bounds of a sphere are a ball. Shift until the squares fit, rounding toward touching.
    let (radius_a, radius_b) = ((a.high.x - a.low.x) / 2, (b.high.x - b.low.x) / 2);
    let reach = (radius_a + radius_b) as u32;
    let shift = (reach >> 14).checked_ilog2().map_or(0, |bit| bit + 1);
    let apart = (a.low + radius_a - (b.low + radius_b)).abs().as_uvec3() >> shift;
    apart.length_squared() <= ((reach >> shift) + 1).pow(2)
}

/// The row in which a body keeps its link to `partner`. It depends on the ids alone.
pub(in crate::cpu) fn row_of(bounds: &Bounds, partner: u32) -> usize {
    (if bounds.rows == 1 { bounds.first_row } else { bounds.first_row + partner % bounds.rows }) as usize
}
