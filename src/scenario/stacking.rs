//! How far boxes that crush are stacked off the corners of those above and below them, at the start.

use super::{Extents, Group, Scene};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Two boxes are stacked if their faces are within this share of the lower height.
const NEAR: f64 = 0.05;
/// The least share of a box's footprint, and of a pile's, that a neighbour must cover to count.
const LEAST_COVER: [f64; 2] = [0.05, 0.5];

/// Between the corners of the two groups' boxes, as a share of the first's side; zero if neither stands on the other.
fn offset(own: &Group, other: &Group) -> f64 {
    let ((low, high), (other_low, other_high)) = (own.extent(), other.extent());
    let (first, last) = (low.max(other_low), high.min(other_high));
    let cover = (last - first).xz().max(DVec2::ZERO).element_product() / (high - low).xz().element_product();
    if (last.y - first.y).abs() > NEAR * own.size.y.min(other.size.y) || cover < LEAST_COVER[usize::from(own.len() > 1)]
    {
        return 0.0;
    }
    let at = |share: f64| {
        let [a, b] = [own, other].map(|group| group.centre(group.nearest_place(first.lerp(last, share))));
        (((a - b).abs() + (own.reach() - other.reach()).abs()) / (2.0 * own.reach())).xz().max_element()
    };
    [0.01, 0.51, 0.99].map(at).into_iter().fold(0.0, f64::max)
}

/// By each group's first id, to the nearest 1%, where it is not zero. A pile counts as its weakest layer does.
pub(super) fn offsets(scene: &Scene) -> BTreeMap<u32, f64> {
    let is_upright = |group: &&Group| {
        let is_placed = !group.is_fragment() && group.region.is_none() && !group.is_tile();
        is_placed && scene.crushes(group) && (group.orientation * DVec3::Y).y.abs() > 0.999
    };
    let boxes = Extents::of(scene.groups.iter().filter(is_upright));
    let of_group = |group: &Group| {
        // It is narrower than the group, to pass over those that only stand beside it.
        let (low, high) = group.extent();
        let margin = (-0.5 * LEAST_COVER[0] * (high - low)).with_y(NEAR * group.size.y);
        let others = boxes.meeting((low - margin, high + margin)).filter(|other| other.first_id != group.first_id);
        let within = if group.count.y > 1 { group.stagger / group.size.x } else { 0.0 };
        (group.first_id, (100.0 * others.map(|other| offset(group, other)).fold(within, f64::max)).round() / 100.0)
    };
    scene.groups.par_iter().filter(is_upright).map(of_group).filter(|each| each.1 > 0.0).collect()
}
