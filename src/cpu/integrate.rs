//! For each body: gather its contacts, move it, and book what it has dissipated.

use super::common::chains::completed;
use super::common::contact_load::{Records, joined, links_in};
use super::common::dither::{dither, plus};
use super::common::moving::{Moving, Outcome, added, dithered_turn, turned};
use super::{Cpu, GRAIN};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::*;
use crate::model::stiffness::lengthened;
use crate::model::{Model, displacement};
use glam::Vec3;
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn integrate(&mut self) {
        let (model, step) = (&*self.model, self.step + 1);
        let (setup, world) = (&model.setup, &model.world);
        let contacts = Records { contacts: &self.contacts, details: &self.details };
        let pass = |mut outcome: Outcome,
                    (slot, (pose, motion, applied)): (usize, (&mut Pose, &mut Motion, &mut Load))| {
            if pose.flags.has(RIM | STATIC | AWAY) || pose.is_waiting(step - 1) {
                return outcome;
            }
            let body_type = &model.body_types[pose.body_type as usize];
            let load = match body_type.chunks {
                0 => contacts.load_of(links_in(&self.row_starts, &self.links, (slot as u32, 1))),
                chunks => self.contact_loads[body_type.first_chunk as usize..][..chunks as usize]
                    .iter()
                    .fold(ContactLoad::default(), joined),
            };
            if world.rider_body(pose.id, setup).is_some() {
                outcome.samples.push((pose.id, sample(pose, motion, body_type, load.force + applied.felt(), setup)));
            }
            let dt = lengthened(world.time_step, Mask::splat(SCALAR, pose.flags.has(SLOW)))[0];
            let crush = if body_type.is(CRUSHABLE) { self.crushes[slot] } else { Crush::default() };
            let (old, mut lanes) = (
                (motion.velocity, motion.spin),
                (pose.widened(SCALAR), motion.widened(SCALAR), applied.widened(SCALAR)),
            );
            let mut moving = Moving { body_type: &body_type.widened(SCALAR), pose: &mut lanes.0, motion: &mut lanes.1 };
            let in_lanes = Some(&mut lanes.2).filter(|_| model.has_loads());
            outcome.gauge(&moving, &load.widened(SCALAR), 1);
            let (awake, _) = moving.advance(&load.widened(SCALAR), Some(&crush.widened(SCALAR)), in_lanes, model, step);
            let escapes = moving.has_escaped(&Rooms::of(&self.bounds[slot].widened(SCALAR)), setup);
            (*pose, *motion, *applied) = (lanes.0.only_lane(), lanes.1.only_lane(), lanes.2.only_lane());
            if awake.all() {
                outcome.book(applied, old, motion, world, dt);
                if step % FOLD_STEPS == 0 {
                    outcome.fold(motion, world.quantum);
                }
                outcome.escaped |= escapes.all();
                outcome.inspect(pose, motion);
            }
            outcome
        };
        let mut idle = zeroed(self.poses.len() - self.loads.len());
        let loads = if model.has_loads() { &mut self.loads } else { &mut idle };
        let bodies = (&mut self.poses, &mut self.motions, loads).into_par_iter().enumerate().with_min_len(GRAIN);
        let outcome = bodies.fold(Outcome::default, pass).reduce(Outcome::default, Outcome::join);
        (self.step, self.escaped, self.fault) = (step, outcome.escaped, outcome.fault);
        self.strikes.note_loads(&outcome.loads, step - 1);
        self.spent = added(self.spent, outcome.spent);
        self.trace.extend(completed(outcome.samples, &self.chains));
    }
}

/// `felt` is every force on it but gravity.
pub(super) fn sample(pose: &Pose, motion: &Motion, body_type: &BodyType, felt: Vec3, setup: &Setup) -> Sample {
    Sample {
        acceleration: felt * body_type.inverse_mass,
        velocity: motion.velocity,
        position: pose.cell.as_vec3() * setup.unit + pose.offset,
        orientation: pose.orientation,
        ..Sample::default()
    }
}

/// The room that a body has in its bounds.
#[derive(Clone, Copy)]
pub(super) struct Rooms<S: Simd> {
    centre: Cells<S>,
    /// In units, less half a unit for rounding. It is negative next to sleepers that are left out.
    radii: Vectors<S>,
}

impl<S: Simd> Rooms<S> {
    #[inline(always)]
    pub(super) fn of(&BoundsLanes { low, high, flags, .. }: &BoundsLanes<S>) -> Self {
        let radii = Cells { x: (high.x - low.x) >> 1, y: (high.y - low.y) >> 1, z: (high.z - low.z) >> 1 };
        Self {
            centre: Cells { x: low.x + radii.x, y: low.y + radii.y, z: low.z + radii.z },
            radii: each!(|radii| radii.converted()).only(!flags.has(NEAR_STORED)) - 0.5,
        }
    }
}

/// With the mean of the old and new velocity, force times distance is exactly the change in kinetic energy.
#[inline(always)]
fn work<S: Simd>([force, torque]: [Vectors<S>; 2], [travel, turn]: [Vectors<S>; 2]) -> Floats<S> {
    (travel * force + turn * torque).sum()
}

impl<S: Simd> Moving<'_, S> {
    /// v += a dt, then x += v dt; and L += T dt, then a turn by w dt. Gives the bodies that did not sleep, and the velocity
    /// at which each has moved.
    ///
    /// Velocity Verlet is kept as leapfrog: the first kick is a half, and the stored velocity is then half a step behind.
    /// What supplies energy switches on and off, so it gets whole kicks, and moves the body by half of each.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        load: &ContactLoads<S>,
        crush: Option<&Crushes<S>>,
        mut applied: Option<&mut Loads<S>>,
        model: &Model,
        step: u32,
    ) -> (Mask<S>, Vectors<S>) {
        let (Model { world, setup, .. }, body_type, simd) = (model, self.body_type, load.overlap.simd);
        let is_slow = self.pose.flags.has(SLOW.when(applied.is_some()));
        let (dt, dither, none) = (lengthened(world.time_step, is_slow), dither(model, step), Mask::splat(simd, false));
        let (mut flags, mut yields, mut is_supplied) = (INTACT.widened(simd), none, none);
        if let Some(crush) = crush {
            (flags, yields) = (crush.state.with(SHORTENED, !crush.loss.sum().equals(0.0)), self.yields(load, crush));
        }
        let (mut force, mut torque) = (load.force, load.torque);
        let (mut is_driven, mut is_conveyor) = (none, none);
        if let Some(applied) = &mut applied {
            // A drive supplies whatever balances the contacts, springs and joints.
            (is_driven, is_conveyor) = (body_type.are(DRIVEN), body_type.are(CONVEYOR));
            applied.input_force = is_driven
                .select(-is_conveyor.select(load.friction_force, load.force + applied.force), applied.input_force);
            applied.input_torque = is_driven.select(-(load.torque + applied.torque), applied.input_torque);
            is_supplied = !applied.input_force.abs().sum().equals(0.0);
            (force, torque) = (force + applied.force, torque + applied.torque);
        }
        let awake = if body_type.are(SLEEPS).any() {
            !self.sleeps([force, torque, load.hold], [yields, is_supplied], world)
        } else {
            !none
        };
        let awake = awake & !self.pose.flags.has(STATIC);
        self.pose.flags = awake.select(flags.with(SLOW, is_slow), self.pose.flags);

        let free = if world.planar == 0 { Vec3::ONE } else { 1.0 - Vec3::Y }.widened(simd);
        let mut acceleration = force * body_type.inverse_mass + world.gravity.widened(simd);
        if world.planar != 0 {
            (acceleration, torque) = (acceleration * free, torque * Vec3::Y.widened(simd));
        }
        let (moves, turns) = (awake & !body_type.are(FIXED), awake & body_type.inverse_inertia.x.above(0.0));
        let mut velocity = plus(self.motion.velocity, (acceleration * dt).only(moves), dither);
        let mut drift = velocity;
        match applied {
            Some(_) if setup.integrator == EULER => drift = velocity - acceleration * dt,
            Some(applied) if setup.integrator == VERLET => {
                let supplied = applied.input_force * body_type.inverse_mass * free;
                let (smooth, one) = ((acceleration - supplied).only(moves), splat(simd, 1.0));
                velocity = velocity - smooth * ((one - applied.has_earlier) * (dt * 0.5));
                drift = velocity - supplied * 0.5 * dt;
                (applied.earlier, applied.has_earlier) = (smooth, only(moves, one));
            }
            _ => {}
        }
        drift = (is_driven & !is_conveyor).select(velocity, drift.only(moves));
        self.shift(drift * dt, setup);
        self.motion.momentum = plus(self.motion.momentum, (torque * dt).only(turns), dither);
        let spin = turns.select(self.midpoint_spin(dt), self.motion.spin);
        let Self { pose, motion, .. } = self;
        let orientation = match dither {
            None => turned(pose.orientation, spin * dt),
            Some(dither) => dithered_turn(pose.orientation, spin * dt, dither),
        };
        pose.orientation = ((turns | is_driven) & !spin.abs().sum().equals(0.0)).select(orientation, pose.orientation);

        // A sleeper goes nowhere and does not yield, so it books nothing.
        let mean = [(motion.velocity + velocity) * (dt * 0.5), (motion.spin + spin) * (dt * 0.5)];
        motion.spent.y = motion.spent.y - work([load.friction_force, load.friction_torque], mean);
        let mean = if is_conveyor.any() { [mean[0].only(!is_conveyor), mean[1]] } else { mean };
        let damped = work([load.damping_force, load.damping_torque], mean);
        if let Some(crush) = crush {
            motion.spent.x += load.crush_work - work([load.crush_force, load.crush_torque], mean);
            motion.spent.z += load.set_work - damped;
            pose.half = pose.half - crush.loss;
        } else {
            motion.spent.z = motion.spent.z - damped;
        }
        (motion.velocity, motion.spin) = (velocity, spin);
        motion.peak_force = only(awake, load.force.length()).max(motion.peak_force);
        motion.max_overlap = only(awake, load.overlap).max(motion.max_overlap);
        self.note_speed(world, step);
        (awake, drift)
    }

    #[inline(always)]
    pub(super) fn has_escaped(&self, room: &Rooms<S>, setup: &Setup) -> Mask<S> {
        let (pose, is_sphere, unit) = (&self.pose, self.body_type.are(SPHERE), setup.unit);
        let moved = displacement((room.centre, Vec3::ZERO.widened(is_sphere.simd)), (pose.cell, pose.offset), setup);
        let is_deep = self.motion.max_overlap.above(pose.half.least() * DEEP_OVERLAP);
        let half = pose.half + only(is_deep, self.motion.max_overlap);
        let mut excess = moved.length() + half.x - room.radii.x * unit;
        if !is_sphere.all() {
            let of_box = moved.abs() + pose.orientation.axes().abs().times(half) - room.radii * unit;
            excess = is_sphere.select(excess, of_box.greatest());
        }
        excess.above(0.0)
    }
}
