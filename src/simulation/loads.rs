//! Forces as results: the load on a named body, and each contact.

use super::Simulation;
use super::body::arm_of;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::model::constants::{CRUSHABLE, NONE};
use glam::DVec3;

/// Two bodies that touch.
pub(crate) struct Touch {
    /// The ids. The ground has none.
    pub a: u32,
    pub b: Option<u32>,
    pub point: DVec3,
    /// The direction of the normal force on b.
    pub normal: DVec3,
    pub overlap: f32,
    pub normal_force: f32,
    /// All of the force on b.
    pub force: DVec3,
}

impl Simulation {
    /// For each named body, the impulse of its contacts since the start; and their angular impulse about its centre.
    pub(crate) fn impulses(&mut self) -> Result<Vec<[DVec3; 2]>> {
        let (gauges, step) = (self.engine.gauges()?, self.engine.step());
        Ok(self
            .tracked()
            .map(|(_, id)| gauges[self.model.body_type_of(id) as usize].sums(step).map(|sum| sum * self.time_step()))
            .collect())
    }

    /// From a named body's position to the centre that its gauge measures torque about. Only a mesh has any.
    pub(crate) fn arm(&mut self, id: u32) -> Result<DVec3> {
        match self.scene.group_of(id).surface {
            Some(_) => self.engine.bodies(&[id]).map(|body| arm_of(self.scene.group_of(id), &body[0].0)),
            None => Ok(DVec3::ZERO),
        }
    }

    /// The contacts at this instant, in the order of their ids. The reference works them out, so both back ends give them alike.
    pub(crate) fn touches(&mut self) -> Result<Vec<Touch>> {
        let mut cpu = Cpu::new(self.model.clone(), (*self.present()?).clone());
        self.pool.run(|| {
            cpu.rebuild();
            cpu.meshes();
            cpu.contact();
            if self.model.has(CRUSHABLE) {
                cpu.forces();
                cpu.crush();
                cpu.give_way();
            }
        });
        let mut touching =
            Vec::from_iter(cpu.pairs.iter().zip(&cpu.contacts).filter(|(_, contact)| !contact.flags.is_empty()));
        touching.sort_unstable_by_key(|(pair, _)| pair.key(&cpu.poses));
        let touches = touching.into_iter().map(|(pair, contact)| Touch {
            a: self.id_at(pair.a),
            b: (pair.b != NONE).then(|| self.id_at(pair.b)),
            point: self
                .model
                .period
                .wrapped(cpu.poses[pair.a as usize].position(self.model.setup.unit) + contact.lever_a.as_dvec3()),
            normal: contact.normal.into(),
            overlap: contact.overlap,
            normal_force: contact.normal_force,
            force: (contact.normal * contact.normal_force + contact.friction).into(),
        });
        Ok(touches.collect())
    }
}
