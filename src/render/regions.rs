//! The outlines of the sources, the sinks and the periodic ranges.

use super::palette::{PERIOD, SINK, SOURCE};
use super::scenery::Scenery;
use crate::scenario::{Group, Scene};
use glam::{Affine3A, BVec3, DVec3};
use itertools::iproduct;

/// A rod's radius, as a share of the diagonal of the box round the bodies and the sources.
const THICKNESS: f64 = 0.0015;

pub(super) fn scenery(scene: &Scene) -> Scenery {
    let extents = scene.groups.iter().map(Group::extent).chain(scene.pours.iter().map(|pour| pour.region.into()));
    let (low, high) = extents.fold((DVec3::MAX, DVec3::MIN), |all, own| (all.0.min(own.0), all.1.max(own.1)));
    // Along an axis that is not periodic, the outline holds all that starts there.
    let (period, is_periodic) = (scene.period, scene.period.length.cmpgt(DVec3::ZERO));
    let ranges =
        [(period.low, low), (period.low + period.length, high)].map(|(own, all)| DVec3::select(is_periodic, own, all));
    let outlines = (scene.pours.iter().map(|pour| (pour.region, SOURCE)))
        .chain(scene.drains.iter().map(|drain| (drain.region, SINK)))
        .chain(period.is_periodic().then_some((ranges, PERIOD)));

    let (mut scenery, radius) = (Scenery::default(), (THICKNESS * low.distance(high)) as f32);
    let mut brush = scenery.brush(glam::Vec3::ZERO, 0.0, Affine3A::IDENTITY);
    for ([first, last], colour) in outlines {
        let corner = |bits: u8| DVec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), last, first).as_vec3();
        let edges = iproduct!(0..8, [1, 2, 4]).map(|(bits, bit)| [corner(bits), corner(bits | bit)]);
        edges.filter(|[tail, head]| tail != head).for_each(|ends| brush.rod(ends, [radius; 2], colour));
    }
    scenery
}
