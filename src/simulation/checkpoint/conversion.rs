//! Brings a state to the step and the fixed-point units that the scenario is given today.

use crate::cpu::{Cpu, catch_up};
use crate::model::constants::*;
use crate::model::layout::{Pair, Pose};
use crate::model::{Model, State};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The twisting couple that older engines stored in a contact, and the face of one with a sphere, have no meaning under today's law.
pub(super) const LAW_SINCE: u32 = 3;
/// Older engines kept no exposures, and cut smaller fragments of the same masses from a body that shatters.
pub(super) const SHELTER_SINCE: u32 = 5;

/// An older fragment keeps its size, as far as that lies within today's.
pub(super) fn fit_shards(state: &mut State, model: &Model) {
    for pose in &mut state.poses {
        if let Some(body_type) = model.body_types.get(pose.body_type as usize).filter(|own| own.is(FRAGMENT)) {
            pose.half = pose.half.min(body_type.half);
        }
    }
}

/// What a step, a cell and a quantum stand for: in s, in m and in J.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Scales {
    pub time_step: f32,
    pub unit: f32,
    pub quantum: f32,
}

impl Scales {
    pub(super) fn of(model: &Model) -> Self {
        Self { time_step: model.world.time_step, unit: model.setup.unit, quantum: model.world.quantum }
    }

    /// To today's units, which keeps each position and each energy. The step is left as it is.
    pub(super) fn convert_units(self, state: &mut State, model: &Model) {
        if self.unit != model.setup.unit {
            let relocate =
                |pose: &mut Pose| (pose.cell, pose.offset) = Pose::locate(pose.position(self.unit), model.setup.unit);
            state.poses.iter_mut().for_each(relocate);
        }
        if self.quantum != model.world.quantum {
            let ratio = f64::from(self.quantum) / f64::from(model.world.quantum);
            state.spent = state.spent.map(|quanta| (quanta as f64 * ratio).round() as i64);
        }
    }

    /// To today's step and law. Gives the energy that this adds to the contacts, whose stiffness may depend on both.
    pub(super) fn convert_step(self, state: &mut State, model: &Arc<Model>, is_same_law: bool) -> f64 {
        let mut old = Model::clone(model);
        old.world.time_step = self.time_step;
        catch_up(&old, state, 0..state.poses.len());
        let steps = |count: u32| {
            (f64::from(count) * f64::from(self.time_step) / f64::from(model.world.time_step)).round() as u32
        };
        state.step = steps(state.step);
        for gauge in &mut state.strikes.gauges {
            gauge.since = steps(gauge.since);
            for sum in [&mut gauge.force_high, &mut gauge.force_low, &mut gauge.torque_high, &mut gauge.torque_low] {
                *sum *= self.time_step / model.world.time_step;
            }
        }
        state.strikes.touchdowns.iter_mut().for_each(|landing| landing.step = steps(landing.step));
        for (slot, (pose, motion)) in state.poses.iter_mut().zip(&mut state.motions).enumerate() {
            // A sleeper's balance may no longer hold.
            pose.flags &= !(ASLEEP | DROWSY).when(!pose.flags.has(STATIC));
            (motion.last_moved, motion.slow_steps) = (steps(motion.last_moved), 0);
            // Velocity Verlet keeps the velocity of half a step before.
            let acceleration = state.accelerations.get(slot).map_or(Vec3::ZERO, |each| each.earlier);
            motion.velocity += acceleration * (0.5 * (self.time_step - model.world.time_step));
        }
        if !is_same_law {
            convert_law(state, model);
        }
        let (now, mut added) = (contacts_now(state.clone(), model), 0.0);
        for pair in &mut state.pairs {
            let Pair { elastic, energy, face, .. } = found_in(&now, pair);
            added += f64::from(energy - pair.energy);
            (pair.elastic, pair.energy) = (elastic, energy);
            if pair.face == 0 {
                pair.face = face & !PIERCED;
            }
        }
        state.pairs.retain(|pair| pair.face != 0);
        added
    }
}

/// The pairs that touch under today's law, in the order of their ids.
fn contacts_now(state: State, model: &Arc<Model>) -> Vec<Pair> {
    let mut cpu = Cpu::new(model.clone(), state);
    cpu.rebuild();
    cpu.meshes();
    cpu.contact();
    cpu.state().pairs
}

/// All zero if it is not there.
fn found_in(pairs: &[Pair], pair: &Pair) -> Pair {
    pairs
        .binary_search_by_key(&(pair.a, pair.b, pair.child), |each| (each.a, each.b, each.child))
        .map_or(Pair::default(), |at| pairs[at])
}

/// Drops the history that has no meaning under today's law.
///
/// Under an older one, rigid edges and corners also sank in much further, and today's would throw a heap apart. So each of
/// their contacts gets the permanent set that leaves its force as it was.
fn convert_law(state: &mut State, model: &Arc<Model>) {
    let either_is = |pair: &Pair, flags: TypeFlags| {
        let poses = [pair.a, pair.b].into_iter().filter_map(|slot| state.poses.get(slot as usize));
        poses.map(|pose| &model.body_types[pose.body_type as usize]).any(|body_type| body_type.is(flags))
    };
    for pair in &mut state.pairs {
        if either_is(pair, SPHERE) {
            pair.face = 0;
        } else {
            pair.couple = Vec3::ZERO;
        }
    }
    // The law cuts a set down to the whole of the overlap.
    let mut slack = state.clone();
    slack.pairs.iter_mut().for_each(|pair| pair.permanent_set = 1e9);
    let (whole, now) = (contacts_now(slack, model), contacts_now(state.clone(), model));
    for pair in state.pairs.iter_mut().filter(|pair| !either_is(pair, SPHERE | CRUSHABLE)) {
        pair.permanent_set =
            found_in(&whole, pair).permanent_set * (1.0 - pair.elastic / found_in(&now, pair).elastic).max(0.0);
    }
}
