//! Everything that changes in a run, and its value at the start.

use super::constants::*;
use super::layout::{Acceleration, Contact, Exposure, Gauge, Hits, Load, Motion, Pair, Pose, Touchdown, zeroed};
use super::sinking::sinking;
use super::{ControllerState, Model};

use crate::scenario::{Group, Origin, Scene, uniform};
use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;

pub(crate) type Totals = [i64; 5];

/// The same on either back end, and enough to go on from to the bit.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub step: u32,
    pub poses: Vec<Pose>,
    pub motions: Vec<Motion>,
    /// The pairs that touch, in the order of their ids.
    pub pairs: Vec<Pair>,
    /// Crush, friction and damping work up to the last fold, in quanta; and the force models' drag and input, in fine quanta.
    pub spent: Totals,
    /// For velocity Verlet, and else empty.
    pub accelerations: Vec<Acceleration>,
    /// The force of the ground on the awake bodies, in the last step.
    pub ground_force: DVec3,
    pub strikes: Strikes,
    pub exposures: Vec<Exposure>,
    pub controller_state: ControllerState,
}

/// What has struck what. No array is by slot, so they need no sorting.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Strikes {
    /// For each body type. A named body has a body type to itself.
    pub hits: Vec<Hits>,
    /// The same, or empty if nothing is named.
    pub gauges: Vec<Gauge>,
    /// For each id. Empty if the scene has no debris.
    pub touchdowns: Vec<Touchdown>,
}

impl Strikes {
    /// The length of each array.
    pub(crate) fn lengths(model: &Model) -> [usize; 3] {
        let body_types = model.body_types.len();
        [
            body_types,
            if model.notes_strikes { body_types } else { 0 },
            if model.has_debris { model.scene_bodies as usize } else { 0 },
        ]
    }
}

/// Why a run cannot go on. Of several in one step, the least is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fault {
    pub id: u32,
    pub cause: u32,
}

impl State {
    /// The bodies as the scenario places them, each in the slot of its id, with no pairs yet.
    pub(crate) fn first(scene: &Scene, model: &Model) -> Self {
        let sinks = sinking(scene, model);
        let body = |id: u32| {
            let index = Group::index_of(&scene.groups, id);
            let (group, body_type) = (&scene.groups[index], model.body_type_of(id));
            let (start, sunk) = (group.start(id), sinks[index].get(group.place(id).y as usize).unwrap_or(&0.0));
            let (cell, offset) = Pose::locate(model.period.wrapped(start.centre - DVec3::Y * sunk), model.setup.unit);
            let crushed = group.imported.as_ref().and_then(|row| row.crushed);
            let state = crushed.map_or(INTACT, |(_, is_compacted)| if is_compacted { COMPACTED } else { CRUSHING });
            let pose = Pose {
                cell,
                body_type,
                offset,
                flags: if group.is_shard() {
                    ABSENT
                } else {
                    state | model.body_types[body_type as usize].static_flags()
                },
                orientation: start.orientation.as_quat(),
                half: crushed.map_or(model.body_types[body_type as usize].half, |(size, _)| (size / 2.0).as_vec3()),
                id,
            };
            (pose, first_motion(scene, model, group, id))
        };
        let (poses, motions) = (0..scene.bodies()).into_par_iter().map(body).unzip();
        let [hits, gauges, touchdowns] = Strikes::lengths(model);
        let mut state = Self {
            poses,
            motions,
            exposures: vec![Exposure::OPEN; model.exposures()],
            accelerations: zeroed(if model.setup.integrator == VERLET { scene.bodies() as usize } else { 0 }),
            strikes: Strikes { hits: zeroed(hits), gauges: zeroed(gauges), touchdowns: zeroed(touchdowns) },
            controller_state: model
                .controllers()
                .map(|controller| (controller.array, controller.first.clone()))
                .collect(),
            ..Self::default()
        };
        state.note_sources(scene, model);
        state
    }

    /// Tells each body what its range is measured from: its cloud's centre, where its parent shattered, or the nearest charge.
    /// Each must be in the slot of its id.
    pub(crate) fn note_sources(&mut self, scene: &Scene, model: &Model) {
        self.strikes.touchdowns.par_iter_mut().enumerate().for_each(|(id, touchdown)| {
            let group = scene.group_of(id as u32);
            let source = match group.origin() {
                Some(Origin::Cloud(centre)) => Some(centre),
                Some(Origin::Body(whole)) => Some(&self.poses[whole as usize])
                    .filter(|whole| whole.flags.has(ABSENT))
                    .map(|whole| whole.position(model.setup.unit)),
                None => {
                    let start = group.start(id as u32).centre;
                    let charges = scene.forces.explosions.iter().map(|blast| blast.position);
                    charges.min_by(|a, b| a.distance_squared(start).total_cmp(&b.distance_squared(start)))
                }
            };
            touchdown.source = source.unwrap_or_default().xz().as_vec2();
        });
    }

    /// Of `count` pairs, keeps those that touch, in the order of their ids, and sums the ground's force in that order.
    pub(crate) fn set_contacts(&mut self, count: usize, pair: impl Fn(usize) -> Pair + Sync, contacts: &[Contact]) {
        let keyed = |index: usize| {
            Some(pair(index)).filter(|pair| pair.face != 0).map(|pair| (pair.key(&self.poses), index as u32))
        };
        let mut touching: Vec<_> = (0..count).into_par_iter().filter_map(keyed).collect();
        touching.par_sort_unstable();
        // Adding zero clears the sign of a zero, on which the CPU's paths differ.
        let plain = |pair: Pair| Pair { friction: pair.friction + 0.0, couple: pair.couple + 0.0, ..pair };
        self.pairs = touching.par_iter().map(|key| plain(pair(key.1 as usize))).collect();
        let is_awake_on_ground = |pair: &Pair| pair.b == NONE && !self.poses[pair.a as usize].flags.has(ASLEEP | SLOW);
        let on_ground = (self.pairs.iter().zip(&touching))
            .filter(|(pair, _)| is_awake_on_ground(pair))
            .filter_map(|(_, key)| contacts.get(key.1 as usize));
        self.ground_force =
            on_ground.fold(DVec3::ZERO, |sum, on| sum - (on.normal * on.normal_force + on.friction).as_dvec3());
    }

    /// With the force on the sleepers and the slow fragments, which is what their springs hold.
    pub(crate) fn whole_ground_force(&self) -> DVec3 {
        let asleep =
            self.pairs.iter().filter(|pair| pair.b == NONE && self.poses[pair.a as usize].flags.has(ASLEEP | SLOW));
        asleep.fold(self.ground_force, |sum, pair| sum + DVec3::Y * f64::from(pair.elastic) - pair.friction.as_dvec3())
    }

    /// The motion in a slot, with its velocity at this instant. Velocity Verlet stores that of half a step before.
    pub(crate) fn present_motion(&self, slot: usize, model: &Model) -> Motion {
        let mut motion = self.motions[slot];
        if let Some(acceleration) = self.accelerations.get(slot) {
            motion.velocity += acceleration.earlier * (0.5 * model.world.time_step);
        }
        motion
    }

    /// With only their history; none if the model has no use for them.
    pub(crate) fn loads(&self, model: &Model) -> Vec<Load> {
        let history = |slot: usize| self.accelerations.get(slot).copied().unwrap_or_default();
        let applied = |Acceleration { earlier, has_earlier }| Load { earlier, has_earlier, ..Load::default() };
        (0..if model.has_loads() { self.poses.len() } else { 0 }).map(history).map(applied).collect()
    }

    /// From the load in each slot.
    pub(crate) fn set_accelerations(&mut self, model: &Model, applied: impl Fn(usize) -> Load) {
        let slots = 0..if model.setup.integrator == VERLET { self.poses.len() } else { 0 };
        let history = |applied: Load| Acceleration { earlier: applied.earlier + 0.0, has_earlier: applied.has_earlier };
        self.accelerations = slots.map(applied).map(history).collect();
    }

    /// The deepest of the run.
    pub(crate) fn max_overlap(&self) -> f32 {
        self.motions.iter().map(|motion| motion.max_overlap).fold(0.0, f32::max)
    }

    pub(crate) fn asleep(&self) -> u32 {
        self.poses.iter().filter(|pose| pose.flags & (ASLEEP | STATIC) == ASLEEP).count() as u32
    }

    /// The slot of each id.
    pub(crate) fn slots(&self) -> Vec<u32> {
        slots_of(&self.poses)
    }
}

/// The slot of each id, up to the greatest that is present.
pub(crate) fn slots_of(poses: &[Pose]) -> Vec<u32> {
    let mut slots = vec![0; poses.iter().map(|pose| pose.id as usize + 1).max().unwrap_or(0)];
    for (slot, pose) in poses.iter().enumerate() {
        slots[pose.id as usize] = slot as u32;
    }
    slots
}

fn first_motion(scene: &Scene, model: &Model, group: &Group, id: u32) -> Motion {
    if group.is_shard() {
        return Motion::default();
    }
    if let Some((velocity, spin)) = group.drive.as_ref().map(|drive| drive.rates(0.0, model.time_step)) {
        return Motion { velocity: velocity.as_vec3(), spin: spin.as_vec3(), ..Motion::default() };
    }
    let world = &scene.world;
    let mut jitter = DVec3::from([0, 1, 2].map(|axis| uniform(world.seed, id, axis)));
    if world.planar {
        jitter.y = 0.0;
    }
    let inverse_inertia = model.body_types[model.body_type_of(id) as usize].inverse_inertia.as_dvec3();
    let own_spin = group.orientation.inverse() * group.spin;
    let momentum = if group.turns { group.orientation * (own_spin / inverse_inertia) } else { DVec3::ZERO };
    Motion {
        velocity: (group.start(id).velocity + group.velocity_spread * jitter).as_vec3(),
        spin: group.spin.as_vec3(),
        momentum: momentum.as_vec3(),
        ..Motion::default()
    }
}
