//! The room that a scene takes.

use crate::error::Result;
use crate::model::constants::{ABSENT, DRIVEN, MESH, SPHERE};
use crate::model::layout::Pose;
use crate::simulation::Simulation;
use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

/// A fixed mesh is left out of the framing if it is this many times as wide as all else.
const SCENERY: f32 = 3.0;

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub low: Vec3,
    pub high: Vec3,
}

impl Extent {
    /// Round every body and charge at this step.
    pub(crate) fn of(simulation: &mut Simulation) -> Result<Self> {
        let (state, model) = (simulation.state()?, &simulation.model);
        let extent = |pose: &Pose| {
            let is_round = model.body_types[pose.body_type as usize].is(SPHERE);
            let reach = if is_round { pose.half } else { Mat3::from_quat(pose.orientation).abs() * pose.half };
            let centre = pose.position(model.setup.unit).as_vec3();
            Self { low: centre - reach, high: centre + reach }
        };
        let is_set = |pose: &&Pose| model.body_types[pose.body_type as usize].flags & (MESH | DRIVEN) == MESH;
        let extents = state.poses.iter().filter(|pose| !pose.flags.has(ABSENT) && !is_set(pose)).map(extent);
        let charges =
            simulation.scene.forces.explosions.iter().map(|blast| super::blast::marker(&simulation.scene, blast));
        let sources = simulation
            .scene
            .pours
            .iter()
            .map(|pour| Self { low: pour.region[0].as_vec3(), high: pour.region[1].as_vec3() });
        let action =
            extents.chain(sources).chain(charges.map(|point| Self { low: point, high: point })).reduce(Self::and);
        // A mesh that is far wider than all the rest is scenery, like the ground.
        let meshes = state.poses.iter().filter(is_set).map(extent);
        let fits =
            |mesh: &Self| action.is_none_or(|all| mesh.low.distance(mesh.high) < SCENERY * all.low.distance(all.high));
        Ok(meshes.filter(fits).chain(action).reduce(Self::and).unwrap_or_default())
    }

    pub(crate) fn middle(self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}
