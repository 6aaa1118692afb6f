//! The paths of some bodies, kept in memory for their trails and plots.

use crate::error::Result;
use crate::simulation::Simulation;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A body gets at most this many points in the scenario's duration.
const POINTS: f64 = 1000.0;
/// No more named bodies are tracked unasked.
const MOST_NAMED: usize = 200;

/// A person counts as one body.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TrackPoint {
    pub time: f64,
    pub position: Vec3,
    pub speed: f32,
    /// In J: of its motion and its spin; and against uniform gravity, from the origin.
    pub kinetic: f32,
    pub potential: f32,
}

/// By id, in the order of time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tracks(BTreeMap<u32, Vec<TrackPoint>>);

impl Tracks {
    /// The rider, and the first named bodies.
    pub(crate) fn usual_ids(simulation: &Simulation) -> Vec<u32> {
        let others = simulation.tracked().map(|each| each.1).filter(|id| Some(*id) != simulation.scene.rider);
        simulation.scene.rider.into_iter().chain(others.take(MOST_NAMED)).collect()
    }

    pub(crate) fn of(&self, id: u32) -> &[TrackPoint] {
        self.0.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Adds this moment for each of these bodies that is there, unless it has a point just before.
    pub(crate) fn note(&mut self, simulation: &mut Simulation, ids: &[u32]) -> Result<()> {
        let (time, scene) = (simulation.time(), simulation.scene.clone());
        let spacing =
            if simulation.is_finished() && time <= scene.world.duration { 0.0 } else { scene.world.duration / POINTS };
        let place = |points: &[TrackPoint]| points.partition_point(|point| point.time <= time);
        let is_due =
            |id: &u32| self.of(*id)[..place(self.of(*id))].last().is_none_or(|last| time > last.time + spacing);
        let ids = Vec::from_iter(ids.iter().copied().filter(|id| is_due(id) && simulation.place_of(*id).is_ok()));
        if ids.is_empty() {
            return Ok(());
        }
        for (mut body, mut kinetic) in
            simulation.bodies(ids.iter().copied())?.into_iter().zip(simulation.kinetic_energies(&ids)?)
        {
            if let Some(person) = scene.person.as_ref().filter(|person| person.first_id == body.id) {
                let segments = Vec::from_iter((person.first_id..).take(crate::scenario::rig::SEGMENTS));
                (body, kinetic) =
                    (simulation.rider()?.unwrap_or(body), simulation.kinetic_energies(&segments)?.iter().sum());
            }
            let (position, points) = (DVec3::from(body.position), self.0.entry(body.id).or_default());
            let point = TrackPoint {
                time,
                position: position.as_vec3(),
                speed: DVec3::from(body.velocity).length() as f32,
                kinetic: kinetic as f32,
                potential: (-body.mass * position.dot(scene.world.gravity.into())) as f32,
            };
            if body.state.is_present() {
                points.insert(place(points), point);
            }
        }
        Ok(())
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn forget_after(&mut self, time: f64) {
        self.0.values_mut().for_each(|points| points.retain(|point| point.time <= time));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Body, Scenario};

    #[test]
    fn a_spinning_throw_keeps_its_energy_and_a_moment_is_noted_once() {
        let mut scenario = Scenario::new(1.0);
        let ball = Body {
            mass: Some(2.0),
            velocity: [3.0, 4.0, 0.0],
            angular_velocity: [0.0, 0.0, 50.0],
            ..Body::sphere(0.1, [0.0, 5.0, 0.0])
        };
        scenario.bodies.push(ball);
        let (mut simulation, mut tracks) =
            (Simulation::new(&scenario, &crate::Backend::Cpu.into()).unwrap(), Tracks::default());
        for _ in 0..4 {
            (0..2).for_each(|_| tracks.note(&mut simulation, &[0, 7]).unwrap());
            simulation.run_for(simulation.total_steps() / 4).unwrap();
        }
        let want = 25.0 + 0.5 * 0.008 * 2500.0 + 2.0 * 9.81 * 5.0;
        assert_eq!(tracks.of(0).len(), 4);
        assert!(tracks.of(0).iter().all(|point| (point.kinetic + point.potential - want).abs() < 0.1));
    }
}
