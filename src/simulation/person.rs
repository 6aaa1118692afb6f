//! A person as one body: the sum of their segments.

use super::{BodyState, Simulation};
use crate::error::Result;
use crate::model::constants::{IN_CONTACT, ON_PILE};
use crate::model::layout::{Regions, Sample};
use crate::scenario::Scene;
use crate::scenario::rig::{CHEST, HEAD, PELVIS, SEGMENTS};
use glam::DVec3;

/// The mass and the size of each of a person's segments, and then of any machine.
#[derive(Debug)]
pub(super) struct Person(Vec<(f32, DVec3)>);

impl Person {
    pub(super) fn of(scene: &Scene) -> Option<Self> {
        let groups = scene.rider_ids().map(|id| scene.group_of(id));
        scene.person.as_ref().map(|_| Self(groups.map(|group| (group.mass as f32, group.size)).collect()))
    }

    pub(super) fn bodies(&self) -> usize {
        self.0.len()
    }

    /// Of the whole person's mass. A machine has none.
    pub(super) fn share(&self, body: usize) -> f32 {
        if body < SEGMENTS { self.0[body].0 / self.0[..SEGMENTS].iter().map(|own| own.0).sum::<f32>() } else { 0.0 }
    }

    /// From a sample of each of its bodies. The whole has the axes of the chest.
    pub(super) fn combined(&self, samples: &[Sample]) -> (Sample, Regions) {
        let mut whole = Sample { orientation: samples[CHEST].orientation, ..Sample::default() };
        let (mass, mut lowest) = (self.0.iter().map(|own| own.0).sum::<f32>(), f64::MAX);
        for (body, (sample, (own_mass, size))) in samples.iter().zip(&self.0).enumerate() {
            // The person has not been stopped by the pile if the machine has been by the ground.
            whole.braking += sample.braking * own_mass / mass;
            if body == SEGMENTS {
                whole.flags |= sample.flags & (IN_CONTACT | ON_PILE);
                break;
            }
            let share = self.share(body);
            whole.acceleration += sample.acceleration * share;
            whole.velocity += sample.velocity * share;
            whole.position += sample.position * share;
            whole.flags |= sample.flags;
            whole.impact_speed = whole.impact_speed.max(sample.impact_speed);
            whole.compression = whole.compression.max(sample.compression * share);
            lowest = lowest.min(sample.lowest(*size));
        }
        let [head, chest, pelvis] =
            [HEAD, CHEST, PELVIS].map(|at| samples[at].orientation.conjugate() * samples[at].acceleration);
        (whole, Regions { head, chest, pelvis, lowest: lowest as f32, ..Regions::default() })
    }
}

impl BodyState {
    /// Of a person's segments: their mass, its centre and its velocity, and all their contacts. The rest is the pelvis's.
    pub(crate) fn of_person(segments: &[Self]) -> Self {
        let mass: f64 = segments.iter().map(|own| own.mass).sum();
        let sum = |part: &dyn Fn(&Self) -> DVec3| segments.iter().map(part).sum::<DVec3>();
        let most = |part: fn(&Self) -> f64| segments.iter().map(part).fold(0.0, f64::max);
        let centre = sum(&|own| DVec3::from(own.position) * own.mass) / mass;
        let moment =
            |own: &Self| DVec3::from(own.torque) + (DVec3::from(own.position) - centre).cross(own.force.into());
        Self {
            position: centre.into(),
            velocity: (sum(&|own| DVec3::from(own.velocity) * own.mass) / mass).into(),
            mass,
            force: sum(&|own| own.force.into()).into(),
            torque: sum(&moment).into(),
            hits: segments.iter().map(|own| own.hits).sum(),
            max_hit_energy: most(|own| own.max_hit_energy),
            overpressure: most(|own| own.overpressure),
            unsheltered_overpressure: most(|own| own.unsheltered_overpressure),
            ..segments[PELVIS].clone()
        }
    }
}

impl Simulation {
    /// In a list of the named bodies, puts the whole person in the place of the pelvis, which has the name `rider`.
    pub(crate) fn join_person(&self, named: &mut [BodyState]) {
        let first =
            self.scene.person.as_ref().and_then(|person| named.iter().position(|body| body.id == person.first_id));
        if let Some((first, person)) = first.zip(self.scene.person.as_ref()) {
            let peak = self.trace.samples.iter().map(|sample| sample.acceleration.length_squared()).fold(0.0, f32::max);
            let (size, peak_force) = (person.size.into(), f64::from(peak.sqrt()) * person.mass);
            named[first] = BodyState { size, peak_force, ..BodyState::of_person(&named[first..first + SEGMENTS]) };
        }
    }

    /// The rider as one body, if there is one.
    pub(crate) fn rider(&mut self) -> Result<Option<BodyState>> {
        let mut bodies = self.bodies(self.scene.rider_ids())?;
        self.join_person(&mut bodies);
        Ok(bodies.into_iter().next())
    }
}
