//! Replaces a body with its fragments. It happens once, so the host does it for both back ends.

use super::body::spin;
use super::{Energy, Simulation};
use crate::error::Result;
use crate::model::layout::{Motion, Pose};
use crate::model::{Model, State};
use crate::scenario::Breakage;
use crate::scenario::Scene;
use glam::DVec3;
use std::sync::Arc;

impl Simulation {
    /// Each body that shatters, and the step after which it does.
    pub(super) fn breakages(&self) -> impl Iterator<Item = (u32, &Breakage)> {
        self.scene
            .breakages
            .iter()
            .map(|breakage| ((breakage.time / self.time_step()).round().max(1.0) as u32, breakage))
    }

    /// Until this step something may yet be set moving.
    pub(crate) fn busy_until(&self) -> u32 {
        let forces = self.model.force_models.iter().map(|force_model| force_model.busy_until());
        forces
            .chain(self.breakages().map(|each| each.0))
            .fold(self.pouring_until().max(self.model.driven_until()), u32::max)
    }

    /// Shatters the bodies whose step this is. The energy that this adds is booked as input.
    pub(super) fn shatter(&mut self) -> Result<()> {
        let (model, step) = (self.model.clone(), self.engine.step());
        if self.breakages().all(|each| each.0 != step) {
            return Ok(());
        }
        let mut state = State::clone(&*self.state()?);
        let before = Energy::of(&model, &state, 0.0, 0.0).residual;
        let due = self.breakages().filter(|each| each.0 == step);
        due.for_each(|(_, breakage)| split(&self.scene, &model, breakage, &mut state));
        state.note_sources(&self.scene, &model);
        self.input += before - Energy::of(&model, &state, 0.0, 0.0).residual;
        self.go_on_from(Arc::new(state))
    }
}

/// The fragments take the body's place, momentum and spin. Each body is in the slot of its id.
fn split(scene: &Scene, model: &Model, breakage: &Breakage, state: &mut State) {
    let (slot, unit) = (breakage.body as usize, model.setup.unit);
    let (whole, pose, motion) = (scene.group_of(breakage.body), state.poses[slot], state.present_motion(slot, model));
    // A box may have been crushed since it was cut.
    let scale = 2.0 * pose.half.as_dvec3() / whole.size;
    let [cut_in, turn] =
        [whole.orientation, pose.orientation.as_dquat().normalize()].map(|own| whole.shape.cutting_axes(own));
    let offset = |id: u32| cut_in.inverse() * (scene.group_of(id).start(id).centre - whole.first_centre) * scale;
    let own_inertia = |id: u32| {
        let inverse = model.body_types[model.body_type_of(id) as usize].inverse_inertia.as_dvec3();
        if inverse.x > 0.0 { inverse.recip() } else { DVec3::ZERO }
    };
    let own_spin = turn.inverse() * spin(&model.body_types[pose.body_type as usize], &pose, motion.momentum.as_dvec3());
    let free = if scene.world.planar { DVec3::ONE - DVec3::Y } else { DVec3::ONE };
    // A ball's cuboids lie a little off its centre, and further out than its parts did. That must add no momentum or energy.
    let (ids, mass) = (|| breakage.fragments.clone(), |id: u32| scene.group_of(id).mass);
    let centroid = ids().map(|id| offset(id) * mass(id)).sum::<DVec3>() / whole.mass;
    let turning = |id: u32| {
        mass(id) * own_spin.cross(offset(id) - centroid).length_squared() + own_spin.dot(own_inertia(id) * own_spin)
    };
    let share = (turn * own_spin).dot(motion.momentum.as_dvec3()) / ids().map(turning).sum::<f64>();
    let own_spin = own_spin * share.min(1.0).sqrt();
    for id in ids() {
        let (arm, own) = (offset(id), state.poses[id as usize]);
        let (cell, offset) = Pose::locate(pose.position(unit) + turn * arm, unit);
        let arm = arm - centroid;
        let half = model.body_types[own.body_type as usize].half * scale.as_vec3();
        let own_motion = Motion {
            velocity: motion.velocity + (turn * (own_spin.cross(arm) + breakage.spreading * arm) * free).as_vec3(),
            spin: (turn * own_spin).as_vec3(),
            momentum: (turn * (own_inertia(id) * own_spin)).as_vec3(),
            ..Motion::default()
        };
        state.insert_body(Pose { cell, offset, orientation: turn.as_quat(), half, ..own }, own_motion);
    }
    state.remove_body(breakage.body);
}
