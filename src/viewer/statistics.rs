//! What the panels say of a run at one step, and which body is under the pointer.

use super::regatta::Boats;
use crate::analysis::{BoxCounts, Landing};
use crate::error::Result;
use crate::model::constants::{ABSENT, ASLEEP, MESH, SPHERE};
use crate::model::layout::Pose;
use crate::render::Extent;
use crate::simulation::{BodyState, Simulation};
use glam::{DVec3, Vec3};

#[derive(Clone, Debug)]
pub(super) struct Inspected {
    pub name: String,
    pub state: BodyState,
    /// Its entry in the instances. That of a poured body changes as others go.
    pub place: u32,
    pub is_poured: bool,
    pub is_asleep: bool,
    /// As in `Simulation::readings`.
    pub load: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Statistics {
    pub boxes: BoxCounts,
    pub bodies: u32,
    pub asleep: u32,
    pub extent: Extent,
    pub landing: Option<Landing>,
    pub selected: Option<Inspected>,
    /// Where the body is that the camera follows.
    pub followed: Vec3,
    pub warnings: Vec<String>,
    pub boats: Boats,
}

impl Statistics {
    pub(super) fn selected_id(&self) -> Option<u32> {
        self.selected.as_ref().map(|body| body.state.id)
    }

    pub(super) fn of(simulation: &mut Simulation, selected: Option<u32>, followed: Option<u32>) -> Result<Self> {
        let state = simulation.state()?;
        Ok(Self {
            boats: Boats::of(simulation, &state),
            boxes: BoxCounts::of(&simulation.model, &state),
            bodies: simulation.body_count(),
            asleep: state.asleep(),
            extent: Extent::of(simulation)?,
            landing: Landing::of(simulation)?,
            selected: selected
                .filter(|id| simulation.place_of(*id).is_ok())
                .map(|id| inspect(simulation, id))
                .transpose()?,
            followed: centre(simulation, followed)?.as_vec3(),
            warnings: simulation.warnings(),
        })
    }
}

/// Of this body, or else the origin.
pub(super) fn centre(simulation: &mut Simulation, id: Option<u32>) -> Result<DVec3> {
    id.map_or(Ok(DVec3::ZERO), |id| Ok(simulation.body(id)?.position.into()))
}

fn inspect(simulation: &mut Simulation, id: u32) -> Result<Inspected> {
    let place = simulation.place_of(id)?;
    let reading = simulation.state().map(|state| crate::cpu::readings(&simulation.model, &state)[place as usize])?;
    Ok(Inspected {
        name: simulation.scene.describe(id).replace('`', ""),
        state: simulation.body(id)?,
        place,
        is_poured: id >= simulation.scene.bodies(),
        is_asleep: reading.flags & ASLEEP.bits() != 0,
        load: reading.load.into(),
    })
}

/// The first body that a ray meets, of those that it does not start in.
pub(super) fn pick(simulation: &mut Simulation, start: DVec3, direction: DVec3) -> Result<Option<u32>> {
    let (state, model, direction) = (simulation.present()?, &simulation.model, direction.normalize());
    let distance = |pose: &Pose| {
        let (from, half) = (start - pose.position(model.setup.unit), pose.half.as_dvec3());
        if model.body_types[pose.body_type as usize].is(SPHERE) {
            let room = half.x * half.x - from.reject_from_normalized(direction).length_squared();
            return (room >= 0.0).then(|| -from.dot(direction) - room.sqrt());
        }
        let inward = pose.orientation.as_dquat().normalize().conjugate();
        let [low, high] = [-half, half].map(|face| (face - inward * from) / (inward * direction));
        Some(low.min(high).max_element()).filter(|entry| *entry <= low.max(high).min_element())
    };
    let present = state
        .poses
        .iter()
        .filter(|pose| !pose.flags.has(ABSENT) && !model.body_types[pose.body_type as usize].is(MESH));
    let hits = present.filter_map(|pose| Some((distance(pose).filter(|along| *along > 0.0)?, pose.id)));
    Ok(hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|hit| simulation.id_at(hit.1)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Body, Scenario};

    #[test]
    fn a_ray_picks_the_nearest_body_by_its_true_shape() {
        let mut scenario = Scenario::new(1.0);
        let eighth_turn = std::f64::consts::FRAC_PI_8.sin_cos();
        let diamond = Body {
            orientation: Some([0.0, 0.0, eighth_turn.0, eighth_turn.1]),
            ..Body::cuboid([1.0; 3], [0.0, 2.0, 0.0])
        };
        scenario.bodies = vec![diamond, Body::sphere(0.5, [0.0, 2.0, 3.0])];
        let mut simulation = Simulation::new(&scenario, &crate::Backend::Cpu.into()).unwrap();
        let mut at = |x, y, z| pick(&mut simulation, DVec3::new(x, 2.0 + y, z), DVec3::NEG_Z).unwrap();
        assert_eq!(
            [at(0.0, 0.0, 9.0), at(0.0, 0.0, 2.0), at(0.65, 0.0, 9.0), at(0.4, 0.4, 9.0)],
            [Some(1), Some(0), Some(0), None]
        );
    }
}
