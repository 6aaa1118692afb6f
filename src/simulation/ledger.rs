//! The energy ledger, totalled in f64.

use super::audit::Audit;
use super::body::spin;
use crate::model::constants::{ABSENT, FINE_QUANTA, FIXED};
use crate::model::layout::{BodyType, Motion, Pose};
use crate::model::{Crowd, Model, State, Totals};
use crate::scenario::{Group, Scene};
use glam::DVec3;
use serde::Serialize;

/// Where the energy is, in joules. Only `residual` is derived from the other terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Energy {
    /// Held in motion and spin.
    pub kinetic: f64,
    /// Held against gravity, from the origin; and against attractors, from infinity.
    pub potential: f64,
    /// Held in contacts and springs.
    pub elastic: f64,
    /// Spent in shortening boxes.
    pub crush: f64,
    /// Spent in sliding, twisting and rolling.
    pub friction: f64,
    /// Spent in impacts, in compacted boxes, and in dampers.
    pub damping: f64,
    /// Spent against drag forces.
    pub drag: f64,
    /// All that was held at the start.
    pub initial: f64,
    /// Supplied since, by impulses, pushes, explosions, wind and drives; with what sources have brought, less what sinks have taken.
    pub input: f64,
    /// Supplied, less held, less spent: the error of the method.
    pub residual: f64,
}

pub(super) fn kinetic(body_type: &BodyType, pose: &Pose, motion: &Motion) -> f64 {
    let momentum = motion.momentum.as_dvec3();
    0.5 * (f64::from(body_type.mass) * motion.velocity.as_dvec3().length_squared()
        + momentum.dot(spin(body_type, pose, momentum)))
}

impl Energy {
    /// The ledger at the start.
    pub(super) fn opening(model: &Model, state: &State) -> Self {
        let held = Self::of(model, state, 0.0, 0.0);
        Self { initial: -held.residual, residual: 0.0, ..held }
    }

    /// With only what has been booked in these totals.
    fn booked(model: &Model, spent: Totals, initial: f64, input: f64) -> Self {
        let [crush, friction, damping, drag, supplied] =
            spent.map(|quanta| quanta as f64 * f64::from(model.world.quantum));
        let (input, drag) = (input + supplied / f64::from(FINE_QUANTA), drag / f64::from(FINE_QUANTA));
        Self { crush, friction, damping, drag, initial, input, ..Self::default() }
    }

    fn balanced(self) -> Self {
        let (held, spent) = (self.kinetic + self.potential + self.elastic, self.crush + self.friction + self.damping);
        Self { residual: self.initial + self.input - held - spent - self.drag, ..self }
    }

    /// Good for its residual alone, and only if no force model holds energy.
    pub(super) fn of_audit(model: &Model, audit: &Audit, initial: f64, input: f64) -> Self {
        Self { kinetic: audit.held, potential: audit.potential, ..Self::booked(model, audit.spent, initial, input) }
            .balanced()
    }

    pub(super) fn of(model: &Model, state: &State, initial: f64, input: f64) -> Self {
        let (mut energy, slots) = (Self::booked(model, state.spent, initial, input), &state.slots());
        let mut spent = DVec3::new(energy.crush, energy.friction, energy.damping);
        for &slot in slots {
            let (pose, motion) = (&state.poses[slot as usize], &state.present_motion(slot as usize, model));
            let body_type = &model.body_types[pose.body_type as usize];
            spent += motion.spent.as_dvec3();
            if !body_type.is(FIXED) && !pose.flags.has(ABSENT) {
                energy.kinetic += kinetic(body_type, pose, motion);
                energy.potential -=
                    f64::from(body_type.mass) * model.world.gravity.as_dvec3().dot(pose.position(model.setup.unit));
            }
        }
        energy.elastic = state.pairs.iter().fold(0.0, |sum, pair| sum + f64::from(pair.energy));
        let crowd = Crowd {
            model,
            step: state.step,
            poses: &state.poses,
            motions: &state.motions,
            slots,
            controller_state: &state.controller_state,
            exposures: &state.exposures,
        };
        for [potential, elastic] in model.force_models.iter().map(|force_model| force_model.held(&crowd)) {
            (energy.potential, energy.elastic) = (energy.potential + potential, energy.elastic + elastic);
        }
        spent.z += model.force_models.iter().map(|force_model| force_model.spent(&state.controller_state)).sum::<f64>();
        [energy.crush, energy.friction, energy.damping] = spent.into();
        energy.balanced()
    }

    /// The residual over the energy that has been in play. It is negative if the method has made energy.
    pub(super) fn error_share(&self, opening: &Self, scene: &Scene, model: &Model, in_blows: f64) -> f64 {
        let gravity = f64::from(model.world.gravity.length());
        // A scene at rest has none in play, so each body is allowed a drop of 1% of its size, and 0.1 m/s.
        let moving = scene.groups.iter().filter(|group| !group.fixed && !group.is_shard());
        let floor: f64 =
            moving.map(|group| group.mass * f64::from(group.len()) * 0.01 * (gravity * group.size.y + 0.5)).sum();
        let released = (opening.potential - self.potential).max(0.0);
        // What comes in and goes out again leaves no input, so there what has been spent counts instead.
        let passed =
            if scene.has_flow() { self.kinetic + self.crush + self.friction + self.damping + self.drag } else { 0.0 };
        let in_play = (opening.kinetic + opening.elastic + released + self.input.abs()).max(in_blows + passed);
        self.residual / (in_play + floor).max(f64::MIN_POSITIVE)
    }
}

/// About the energy that each body's hardest blow has held, `F d / 2`, in sum. It tells how much has been in play once
/// that is back where it began, as at the top of an elastic bounce. A blow that an instability made must not excuse it,
/// so a body counts no more than its fall and the forces could have given it.
pub(super) fn in_blows(scene: &Scene, state: &State) -> f64 {
    let gravity = DVec3::from(scene.world.gravity);
    let potentials = |(low, high): (DVec3, DVec3)| {
        let [low, high] = [low, high].map(|corner| -corner * gravity);
        (low.min(high).element_sum(), low.max(high).element_sum())
    };
    let floor = |(low, high): (DVec3, DVec3)| (if scene.ground.is_some() { low.with_y(0.0) } else { low }, high);
    let lowest = scene.groups.iter().map(|group| potentials(floor(group.extent())).0).fold(f64::MAX, f64::min);
    let of_group = |group: &Group| {
        let most = group.mass * (potentials(group.extent()).1 - lowest + 0.5 * scene.world.top_speed.powi(2));
        let motions = &state.motions[group.first_id as usize..][..group.len() as usize];
        motions.iter().map(|motion| most.min(0.5 * f64::from(motion.peak_force * motion.max_overlap))).sum::<f64>()
    };
    scene.groups.iter().filter(|group| !group.fixed).map(of_group).sum()
}
