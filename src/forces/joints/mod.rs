//! Joints: a scenario's own, and those within sheets, mats, wraps and a person.
//!
//! The controller `joints` works out each joint once. Each body then sums its own, in the order of the joints.

mod law;
mod records;
mod stiffness;

pub(super) use stiffness::demand;

use crate::lanes::*;
use crate::model::constants::{ASLEEP, DROWSY, NONE};
use crate::model::layout::{Load, Motion, Motions, Place, Pose, Poses};
use crate::model::record::{Record, wgsl_structs};
use crate::model::{Controller, ControllerState, Crowd, ForceModel, LoadedBody, Model, Reach};
use crate::scenario::Scene;
use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};
use fnv::FnvHashMap;
use glam::{IVec3, Vec3};
use rayon::prelude::*;
use records::*;
use std::ops::Range;

const STATES: &str = "joint_states";
/// The joints in a task. Fewer are not worth another thread.
const RUN: usize = 1024;

#[derive(Debug)]
pub(super) struct Joints {
    joints: Vec<Joint>,
    mounts: Vec<Mount>,
    freedoms: Vec<Freedom>,
    /// In the order of their bodies' ids; and where each id's begin.
    ends: Vec<JointEnd>,
    first_ends: Vec<u32>,
    controller: Controller,
    source: String,
}

/// Records with no two alike.
#[derive(Default)]
struct Distinct<T>(Vec<T>, FnvHashMap<Vec<u8>, u32>);

impl<T: Pod> Distinct<T> {
    fn place_of(&mut self, record: T) -> u32 {
        *self.1.entry(bytes_of(&record).to_vec()).or_insert_with(|| {
            self.0.push(record);
            self.0.len() as u32 - 1
        })
    }
}

/// To a tenth of a micrometre, so that the mounts of a grid's seams are alike.
fn tidy(anchor: glam::DVec3) -> Vec3 {
    ((anchor * 1e7).round() / 1e7 + 0.0).as_vec3()
}

impl Joints {
    pub(super) fn new(scene: &Scene, model: &Model) -> Option<Self> {
        if scene.joints.is_empty() {
            return None;
        }
        let (mut joints, mut mounts, mut freedoms) = (Vec::new(), Distinct::default(), Distinct::default());

        for (joint, mobilities) in scene.joints.iter().zip(stiffness::mobilities(scene)) {
            let in_world = joint.first.is_none().then(|| Place::at(joint.anchors[0], model));
            let travel = stiffness::travel(scene, joint);
            let mount = mounts.place_of(Mount {
                anchor_a: in_world.map_or(tidy(joint.anchors[0]), |place| place.offset),
                breaking_force: joint.breaking_force.min(1e30) as f32,
                anchor_b: tidy(joint.anchors[1]),
                softening: if travel > 0.0 { travel.powi(-2) as f32 } else { 0.0 },
                frame_a: joint.frames[0].as_quat(),
                frame_b: joint.frames[1].as_quat(),
            });
            let both = stiffness::freedoms(scene, joint, mobilities, model.world.reference_step.into());
            let ([moving, turning], cell) =
                (both.map(|own| freedoms.place_of(own)), in_world.map_or(IVec3::ZERO, |place| place.cell));
            joints.push(Joint { cell, a: joint.first.unwrap_or(NONE), b: joint.second, mount, moving, turning });
        }
        let bodies = joints.iter().flat_map(|joint| [joint.a, joint.b]);
        let mut ends =
            Vec::from_iter(bodies.zip(0..).filter(|end| end.0 != NONE).map(|(body, joint)| JointEnd { body, joint }));
        ends.sort_by_key(|end| end.body);
        let first_end = |id: u32| ends.partition_point(|end| end.body < id) as u32;
        let first = cast_slice(&vec![JointState::default(); joints.len()]).to_vec();
        Some(Self {
            first_ends: (0..=scene.is_joined.len() as u32).map(first_end).collect(),
            joints,
            mounts: mounts.0,
            freedoms: freedoms.0,
            ends,
            controller: Controller { name: "joints", array: STATES, fields: JointState::FIELDS, sums: &[], first },
            source: wgsl_structs(RECORDS) + include_str!("../../../shaders/forces/joints.wgsl"),
        })
    }

    fn states(controller_state: &ControllerState) -> &[JointState] {
        cast_slice(&controller_state[STATES])
    }

    /// The next states of these joints, and the energy that they hold. `first` is the index of the first of `states`.
    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        simd: S,
        crowd: &Crowd,
        (first, states): (usize, &[JointState]),
        picks: &Picks,
    ) -> (JointStates<S>, Floats<S>) {
        let joint = JointLanes::read(simd, &self.joints[first..], picks);
        let (is_world, mut slots) = (joint.a.equals(NONE), [[0; MOST_LANES]; 2]);
        for (slots, ids) in slots.iter_mut().zip([is_world.select(joint.b, joint.a), joint.b]) {
            slots.iter_mut().zip(&*ids).for_each(|(slot, id)| *slot = crowd.slots[*id as usize] as usize);
        }
        let (mut a, mut motion_a) =
            (Poses::read(simd, crowd.poses, &slots[0]), Motions::read(simd, crowd.motions, &slots[0]));
        for lane in is_world.lanes() {
            let cell = self.joints[first + picks[lane]].cell;
            a.set_lane(simd, lane, &Pose { cell, ..Pose::of_ground(&crowd.model.world) });
            motion_a.set_lane(simd, lane, &Motion::default());
        }
        let b = (&Poses::read(simd, crowd.poses, &slots[1]), &Motions::read(simd, crowd.motions, &slots[1]));
        let mount = Mounts::read(simd, &self.mounts, &crate::lanes::picks::<S>(&joint.mount));
        let moving = Freedoms::read(simd, &self.freedoms, &crate::lanes::picks::<S>(&joint.moving));
        let turning = Freedoms::read(simd, &self.freedoms, &crate::lanes::picks::<S>(&joint.turning));
        let (old, model) = (JointStates::read(simd, states, picks), crowd.model);
        law::next_state(
            (&mount, [&moving, &turning]),
            [(&a, &motion_a), b],
            &old,
            (&model.setup, crowd.step, model.world.time_step),
        )
    }

    #[inline(always)]
    fn step<S: Simd>(&self, simd: S, crowd: &Crowd, first: usize, states: &mut [JointState]) {
        let (mut due, mut count) = ([0; RUN], 0);
        for (at, joint) in self.joints[first..][..states.len()].iter().enumerate() {
            due[count % RUN] = at as u32;
            count += usize::from(!is_frozen(crowd, joint));
        }
        for indices in due[..count].chunks(S::LANES) {
            let picks = &picks::<S>(indices);
            self.solve(simd, crowd, (first, states), picks).0.write(simd, states, picks);
        }
    }
}

/// A joint of two sleepers keeps its state, from the step after the second has fallen asleep.
#[inline(always)]
fn is_frozen(crowd: &Crowd, joint: &Joint) -> bool {
    let sleeps =
        |id: u32| id == NONE || crowd.poses[crowd.slots[id as usize] as usize].flags & (ASLEEP | DROWSY) == ASLEEP;
    sleeps(joint.a) && sleeps(joint.b)
}

impl ForceModel for Joints {
    fn name(&self) -> &'static str {
        "joints"
    }

    fn source(&self) -> &str {
        &self.source
    }

    fn items(&self) -> &[u8] {
        cast_slice(&self.ends)
    }

    fn tables(&self) -> Vec<(&'static str, &[u8])> {
        vec![
            ("joint_ends", self.items()),
            ("joint_list", cast_slice(&self.joints)),
            ("mounts", cast_slice(&self.mounts)),
            ("freedoms", cast_slice(&self.freedoms)),
        ]
    }

    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let mut load = Load::default();
        self.add_own(Self::states(crowd.controller_state), own.pose.id, &mut load);
        load
    }

    fn add_loads(&self, crowd: &Crowd, first: usize, places: &[u16], loads: &mut [Load]) {
        let states = Self::states(crowd.controller_state);
        places
            .iter()
            .map(|&at| usize::from(at))
            .for_each(|at| self.add_own(states, crowd.poses[first + at].id, &mut loads[at]));
    }

    fn controllers(&self) -> &[Controller] {
        std::slice::from_ref(&self.controller)
    }

    fn run(&self, _controller: &Controller, crowd: &Crowd, records: &mut [u32]) {
        let (runs, arch) = (cast_slice_mut::<u32, JointState>(records).par_chunks_mut(RUN), pulp::Arch::new());
        runs.enumerate()
            .for_each(|(index, states)| vectorised!(arch, simd => self.step(simd, crowd, index * RUN, states)));
    }

    fn rouse(&self, crowd: &Crowd, rouse: &mut dyn FnMut(u32)) {
        for joint in self.joints.iter().filter(|joint| !is_frozen(crowd, joint)) {
            [joint.a, joint.b].into_iter().filter(|id| *id != NONE).for_each(|id| rouse(crowd.slots[id as usize]));
        }
    }

    fn rounding(&self, crowd: &Crowd, record: usize) -> (f32, u32) {
        let (joint, mount) = (&self.joints[record], &self.mounts[self.joints[record].mount as usize]);
        let [moving, turning] = [joint.moving, joint.turning].map(|at| self.freedoms[at as usize].stop);
        let size = mount.anchor_a.length() + mount.anchor_b.length() + crowd.body(joint.b).pose.half.length();
        (8.0 * f32::EPSILON * (moving * size * size.max(1.0) + turning), joint.b)
    }

    fn can_recall(&self, controller_state: &ControllerState) -> bool {
        let is_sound = |state: &JointState| (state.force + state.torque_a + state.torque_b).is_finite();
        Self::states(controller_state).iter().all(is_sound)
    }

    fn held(&self, crowd: &Crowd) -> [f64; 2] {
        let states = Self::states(crowd.controller_state);
        let energy = |at: u32| f64::from(self.solve(SCALAR, crowd, (0, states), &picks::<Scalar>(&[at])).1[0]);
        [0.0, (0..states.len() as u32).map(energy).sum()]
    }

    fn spent(&self, controller_state: &ControllerState) -> f64 {
        Self::states(controller_state).iter().map(|own| f64::from(own.spent) + f64::from(own.lately_spent)).sum()
    }

    fn holds_drives(&self) -> bool {
        true
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        Reach::Named
    }
}

impl Joints {
    /// Adds the sum of a body's joints to its load.
    #[inline(always)]
    fn add_own(&self, states: &[JointState], id: u32, load: &mut Load) {
        let Some(&[first, last]) = self.first_ends.get(id as usize..).and_then(<[u32]>::first_chunk) else { return };
        let (mut force, mut torque) = (Vec3::ZERO, Vec3::ZERO);
        for end in &self.ends[first as usize..last as usize] {
            let state = &states[(end.joint >> 1) as usize];
            let own = if end.joint & 1 == 1 { (state.force, state.torque_b) } else { (-state.force, state.torque_a) };
            (force, torque) = (force + own.0, torque + own.1);
        }
        (load.force, load.torque) = (load.force + force, load.torque + torque);
    }
}
