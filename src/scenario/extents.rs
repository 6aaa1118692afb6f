//! Finds the groups that lie in a region, in time that does not grow in step with their number.

use super::Group;
use glam::{DVec2, DVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

/// The lowest and the highest corner of a rectangle round these.
pub(crate) fn around(parts: impl IntoIterator<Item = (DVec2, DVec2)>) -> (DVec2, DVec2) {
    parts.into_iter().fold((DVec2::MAX, DVec2::MIN), |all, each| (all.0.min(each.0), all.1.max(each.1)))
}

/// The same, of a box round these groups.
pub(crate) fn round_groups<'a>(groups: impl IntoIterator<Item = &'a Group>) -> (DVec3, DVec3) {
    groups
        .into_iter()
        .map(Group::extent)
        .fold((DVec3::MAX, DVec3::MIN), |all, each| (all.0.min(each.0), all.1.max(each.1)))
}

pub(crate) struct Extents<'a>(RTree<GeomWithData<Rectangle<[f64; 3]>, &'a Group>>);

impl<'a> Extents<'a> {
    pub(crate) fn of(groups: impl Iterator<Item = &'a Group>) -> Self {
        let entry = |group: &'a Group| {
            let (low, high) = group.extent();
            GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), group)
        };
        Self(RTree::bulk_load(groups.map(entry).collect()))
    }

    /// Those whose extents meet the box with these corners, in no set order.
    pub(crate) fn meeting(&self, (low, high): (DVec3, DVec3)) -> impl Iterator<Item = &'a Group> {
        self.0.locate_in_envelope_intersecting(AABB::from_corners(low.into(), high.into())).map(|entry| entry.data)
    }
}
