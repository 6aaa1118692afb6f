//! The user's hand in a run: the body that it holds, and each velocity that it has given to one.

use super::picking::Ray;
use crate::error::Result;
use crate::simulation::Simulation;
use glam::DVec3;

/// A held body closes on the pointer in about this long, in wall seconds.
const LAG: f64 = 0.1;
/// It may always move this fast, in m/s; and as fast as the scene's step was chosen for.
const LEAST_TOP_SPEED: f64 = 10.0;

struct Grip {
    id: u32,
    /// Along the pointer's ray to the point that is held; and from there to the body's centre.
    distance: f64,
    offset: DVec3,
    target: DVec3,
}

#[derive(Default)]
pub(super) struct Hand {
    grip: Option<Grip>,
    /// The step, the body and its new velocity, so that they are given again when the run is wound back.
    throws: Vec<(u64, u32, DVec3)>,
}

impl Hand {
    pub(super) fn is_holding(&self) -> bool {
        self.grip.is_some()
    }

    pub(super) fn grab(&mut self, simulation: &mut Simulation, id: u32, ray: Ray, distance: f64) -> Result<()> {
        let target = DVec3::from(simulation.body(id)?.position);
        self.grip = Some(Grip { id, distance, offset: target - ray.at(distance), target });
        Ok(())
    }

    /// With no ray it lets go, and the body keeps its velocity.
    pub(super) fn drag(&mut self, ray: Option<Ray>) {
        self.grip =
            self.grip.take().zip(ray).map(|(grip, ray)| Grip { target: ray.at(grip.distance) + grip.offset, ..grip });
    }

    /// Notes the velocity that takes the held body toward the pointer in the coming `seconds`. `pace` is the simulated
    /// time in a wall second.
    pub(super) fn pull(&mut self, simulation: &mut Simulation, seconds: f64, pace: f64) -> Result<()> {
        let Some(Grip { id, target, .. }) = self.grip else { return Ok(()) };
        let Some(body) = simulation.body(id).ok().filter(|body| body.state.is_present()) else {
            self.grip = None;
            return Ok(());
        };
        let (step, top_speed) = (simulation.step(), simulation.plan.greatest_speed.max(LEAST_TOP_SPEED));
        let velocity = (target - DVec3::from(body.position)) / (LAG * pace).max(2.0 * seconds);
        self.forget_from(step);
        self.throws.push((step, id, velocity.clamp_length_max(top_speed)));
        Ok(())
    }

    pub(super) fn forget_from(&mut self, step: u64) {
        self.throws.truncate(self.throws.partition_point(|throw| throw.0 < step));
    }

    pub(super) fn steps_to_next(&self, step: u64) -> u64 {
        self.throws.get(self.throws.partition_point(|throw| throw.0 <= step)).map_or(u64::MAX, |next| next.0 - step)
    }

    /// Gives the velocity of this step, if it has one. Call it just before stepping.
    pub(super) fn obey(&self, simulation: &mut Simulation) -> Result<()> {
        let Ok(at) = self.throws.binary_search_by_key(&simulation.step(), |throw| throw.0) else { return Ok(()) };
        let (_, id, velocity) = self.throws[at];
        let body = simulation.body(id)?;
        simulation.apply_impulse(id, (body.mass * (velocity - DVec3::from(body.velocity))).into(), None)
    }
}
