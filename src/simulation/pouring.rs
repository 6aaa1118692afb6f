//! Finds room in a source's region for one more body.

use super::solid::Solid;
use crate::model::constants::{ABSENT, NONE};
use crate::model::layout::Pose;
use crate::model::{Model, State};
use crate::scenario::{Draws, Pour, Region};
use glam::{DQuat, DVec3};
use itertools::Itertools;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

/// A region counts as full once so many places in a row are taken.
const TRIES: usize = 50;

/// The bodies in a region, or near it.
pub(super) struct Room<'a> {
    model: &'a Model,
    region: Region,
    bodies: RTree<GeomWithData<Rectangle<[f64; 3]>, Solid>>,
}

fn extent(solid: &Solid) -> Region {
    let reach = DVec3::from(DVec3::AXES.map(|axis| solid.reach(axis)));
    [solid.centre - reach, solid.centre + reach]
}

fn filed(solid: Solid) -> GeomWithData<Rectangle<[f64; 3]>, Solid> {
    let [low, high] = extent(&solid);
    GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), solid)
}

impl<'a> Room<'a> {
    pub(super) fn new(model: &'a Model, state: &State, pour: &Pour) -> Self {
        let widest = pour.sizes.iter().map(|size| size.0.size.length()).fold(0.0, f64::max);
        let (middle, half) =
            (pour.region[0].midpoint(pour.region[1]), 0.5 * (pour.region[1] - pour.region[0] + widest));
        let is_near = |pose: &&Pose| {
            let line = model.period.shortest(pose.position(model.setup.unit) - middle);
            !pose.flags.has(ABSENT) && line.abs().cmple(half + f64::from(pose.half.length())).all()
        };
        let near = state.poses.iter().filter(is_near).map(|pose| filed(Solid::new(model, pose)));
        Self { model, region: pour.region, bodies: RTree::bulk_load(near.collect()) }
    }

    fn is_clear(&self, solid: &Solid) -> bool {
        let ([low, high], model) = (extent(solid), self.model);
        let laps = model
            .period
            .length
            .to_array()
            .map(|length| [0.0, -length, length].into_iter().take(if length > 0.0 { 3 } else { 1 }));
        let mut shifts = laps.into_iter().multi_cartesian_product().map(|shift| DVec3::from_slice(&shift));
        (model.world.ground == NONE || low.y >= 0.0)
            && shifts.all(|shift| {
                let envelope = AABB::from_corners((low + shift).into(), (high + shift).into());
                self.bodies
                    .locate_in_envelope_intersecting(envelope)
                    .all(|other| solid.overlap(&other.data, model) <= 0.0)
            })
    }

    /// A pose that touches nothing, with no id yet; or `None` if the region is full.
    pub(super) fn place(&mut self, body_type: u32, is_turned: bool, draws: &mut Draws) -> Option<Pose> {
        let model = self.model;
        let mut poses = std::iter::repeat_with(|| {
            let (cell, offset) =
                Pose::locate(model.period.wrapped(draws.point(self.region[0], self.region[1])), model.setup.unit);
            let orientation = if is_turned { draws.orientation() } else { DQuat::IDENTITY }.as_quat();
            Pose {
                cell,
                body_type,
                offset,
                orientation,
                half: model.body_types[body_type as usize].half,
                ..Pose::default()
            }
        });
        let pose = poses.by_ref().take(TRIES).find(|pose| self.is_clear(&Solid::new(model, pose)))?;
        self.bodies.insert(filed(Solid::new(model, &pose)));
        Some(pose)
    }
}
