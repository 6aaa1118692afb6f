//! For each body: gather its contacts, move it, and book what it has dissipated.

use super::Cpu;
use super::awake::{Report, for_each_awake_in_two};
use super::common::dither::{dither, dithered, plus};
use super::common::load::{Contacts, joined, links_in};
use super::common::sleep::sleeps;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Crush, Kind, Load, Motion, Pose, Push, Sample, Setup, World};
use crate::model::{Fault, Model, Totals};
use glam::{Mat3A, Quat, Vec3, Vec3A};

#[derive(Default)]
pub(super) struct Outcome {
    pub escaped: bool,
    pub fault: Option<Fault>,
    pub spent: Totals,
    pub sample: Option<Sample>,
}

pub(super) fn added(a: Totals, b: Totals) -> Totals {
    std::array::from_fn(|term| a[term].wrapping_add(b[term]))
}

/// To the nearest, and a tie to the even. Without SSE4, `round_ties_even` is a call.
fn rounded(value: f32) -> i64 {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    (f64::from(value) + SHIFT - SHIFT) as i64
}

impl Outcome {
    /// Books the stages' work on a body that has moved, and whose velocity and spin were `old`.
    #[inline(always)]
    pub(super) fn book(&mut self, push: &Push, old: (Vec3, Vec3), motion: &mut Motion, world: &World, dt: f32) {
        let (travel, turn) = ((old.0 + motion.velocity) * (0.5 * dt), (old.1 + motion.spin) * (0.5 * dt));
        motion.spent.z -= travel.dot(push.damping_force);
        let (passed, work) = (push.passed_power * dt, |force, torque| travel.dot(force) + turn.dot(torque));
        let work =
            [passed - work(push.drag_force, push.drag_torque), passed + work(push.input_force, push.input_torque)];
        let [drag, input] = work.map(|work| rounded(work * (FINE_QUANTA / world.quantum)));
        self.spent = added(self.spent, [0, 0, 0, drag, input]);
    }

    /// Moves the whole quanta of a body's spent energy to the totals.
    pub(super) fn fold(&mut self, motion: &mut Motion, quantum: f32) {
        let quanta = (motion.spent / quantum).trunc();
        motion.spent -= quanta * quantum;
        self.spent = added(self.spent, [quanta.x as i64, quanta.y as i64, quanta.z as i64, 0, 0]);
    }

    #[inline(always)]
    pub(super) fn inspect(&mut self, pose: &Pose, motion: &Motion) {
        if let Some(cause) = fault(pose, motion) {
            self.fault = self.fault.into_iter().chain([Fault { id: pose.id, cause }]).min();
        }
    }
}

impl Report for Outcome {
    fn join(self, other: Self) -> Self {
        Self {
            escaped: self.escaped | other.escaped,
            fault: self.fault.into_iter().chain(other.fault).min(),
            spent: added(self.spent, other.spent),
            sample: self.sample.or(other.sample),
        }
    }
}

impl Cpu {
    pub(crate) fn integrate(&mut self) {
        let (model, step) = (&*self.model, self.step + 1);
        let (setup, world) = (&model.setup, &model.world);
        let contacts = Contacts { contacts: &self.contacts, details: &self.details };
        // The pass writes a third array, so each body's motion and push travel together.
        let push_in = |slot: usize| self.pushes.get(slot).copied().unwrap_or_default();
        let mut moving: Vec<(Motion, Push)> =
            self.motions.iter().enumerate().map(|(slot, motion)| (*motion, push_in(slot))).collect();
        let pass = |slot: usize, pose: &mut Pose, (motion, push): &mut (Motion, Push), outcome: &mut Outcome| {
            if pose.flags & (RIM | AWAY) != 0 {
                return;
            }
            let kind = &model.kinds[pose.kind as usize];
            let load = match kind.chunks {
                0 => contacts.load(links_in(&self.row_starts, &self.links, (slot as u32, 1))),
                chunks => {
                    self.loads[kind.first_chunk as usize..][..chunks as usize].iter().fold(Load::default(), joined)
                }
            };
            if pose.id == world.rider {
                outcome.sample = Some(sample(pose, motion, kind, load.force + push.felt(), setup));
            }
            let crush = if kind.is(CRUSHABLE) { self.crushes[slot] } else { Crush::default() };
            let (contact_force, old) = (load.force.length(), (motion.velocity, motion.spin));
            let load = Load { force: load.force + push.force, torque: load.torque + push.torque, ..load };
            if kind.is(SLEEPS) && sleeps(pose, motion, kind, &load, &crush, world, push.input_force != Vec3::ZERO) {
                (push.earlier, push.has_earlier) = (Vec3::ZERO, 0.0);
                return;
            }
            pose.half -= crush.loss;
            pose.flags = crush.state | if crush.loss == Vec3::ZERO { 0 } else { SHORTENED };
            advance(pose, (motion, push), kind, &load, model, step);
            motion.peak_force = motion.peak_force.max(contact_force);
            outcome.book(push, old, motion, world, world.time_step);
            motion.note_speed(pose, world, step);
            if step % FOLD_STEPS == 0 {
                outcome.fold(motion, world.quantum);
            }
            outcome.escaped |= has_escaped(pose, kind, &self.bounds[slot], setup.unit);
            outcome.inspect(pose, motion);
        };
        let outcome = for_each_awake_in_two(&self.awake, 0, (&mut self.poses, &mut moving), &pass);
        self.motions = moving.iter().map(|body| body.0).collect();
        self.pushes.iter_mut().zip(moving).for_each(|(push, body)| *push = body.1);
        (self.step, self.escaped, self.fault) = (step, outcome.escaped, outcome.fault);
        self.spent = added(self.spent, outcome.spent);
        self.trace.extend(outcome.sample.map(|sample| self.chains.complete(sample)));
    }
}

/// `felt` is every force on it but gravity.
pub(super) fn sample(pose: &Pose, motion: &Motion, kind: &Kind, felt: Vec3, setup: &Setup) -> Sample {
    Sample {
        acceleration: felt * kind.inverse_mass,
        velocity: motion.velocity,
        position: pose.cell.as_vec3() * setup.unit + pose.offset,
        orientation: pose.orientation,
        ..Sample::default()
    }
}

/// Velocity Verlet is kept as leapfrog: the first kick is a half, and the stored velocity is then half a step behind.
/// What supplies energy switches on and off, so it gets whole kicks, and moves the body by half of each.
#[inline(always)]
fn advance(
    pose: &mut Pose,
    (motion, push): (&mut Motion, &mut Push),
    kind: &Kind,
    load: &Load,
    model: &Model,
    step: u32,
) {
    let (Model { world, setup, .. }, dither) = (model, dither(model, step));
    let (dt, unit) = (world.time_step, setup.unit);
    let (old_velocity, old_spin) = (Vec3A::from(motion.velocity), Vec3A::from(motion.spin));
    let (mut velocity, mut spin) = (old_velocity, old_spin);
    let free = if world.planar == 0 { (Vec3A::ONE, Vec3A::ONE) } else { (Vec3A::ONE - Vec3A::Y, Vec3A::Y) };
    if !kind.is(FIXED) {
        let acceleration = (Vec3A::from(load.force) * kind.inverse_mass + Vec3A::from(world.gravity)) * free.0;
        velocity = plus(velocity, acceleration * dt, dither);
        let mut lag = if setup.integrator == EULER { acceleration } else { Vec3A::ZERO };
        if setup.integrator == VERLET {
            let supplied = Vec3A::from(push.input_force) * kind.inverse_mass * free.0;
            velocity -= (acceleration - supplied) * ((1.0 - push.has_earlier) * (0.5 * dt));
            (lag, push.earlier, push.has_earlier) = (supplied * 0.5, (acceleration - supplied).into(), 1.0);
        }
        shift(pose, (velocity - lag * dt) * dt, unit);
    }
    if kind.inverse_inertia.x > 0.0 {
        let momentum = plus(motion.momentum.into(), Vec3A::from(load.torque) * free.1 * dt, dither);
        spin = midpoint_spin(pose.orientation, momentum, kind, dt);
        if spin != Vec3A::ZERO {
            pose.orientation = match dither {
                None => turned(pose.orientation, spin * dt),
                Some(dither) => dithered_turn(pose.orientation, spin * dt, dither),
            };
        }
        motion.momentum = momentum.into();
    }
    // With the mean of the old and new velocity, force times distance is exactly the change in kinetic energy.
    let (travel, turn) = ((old_velocity + velocity) * (0.5 * dt), (old_spin + spin) * (0.5 * dt));
    let work = |force: Vec3, torque: Vec3| (travel * Vec3A::from(force) + turn * Vec3A::from(torque)).element_sum();
    motion.spent += Vec3::new(
        load.crush_work - work(load.crush_force, load.crush_torque),
        -work(load.friction_force, load.friction_torque),
        load.set_work - work(load.damping_force, load.damping_torque),
    );
    (motion.velocity, motion.spin) = (velocity.into(), spin.into());
    motion.max_overlap = motion.max_overlap.max(load.overlap);
}

#[inline(always)]
pub(super) fn shift(pose: &mut Pose, travel: Vec3A, unit: f32) {
    let offset = Vec3A::from(pose.offset) + travel;
    let cells = (offset * (1.0 / unit)).as_ivec3();
    pose.cell = pose.cell.wrapping_add(cells);
    pose.offset = (offset - cells.as_vec3a() * unit).into();
}

/// The spin half-way through the step. With the spin at its start, a tumbling slab gains energy.
#[inline(always)]
pub(super) fn midpoint_spin(orientation: Quat, momentum: Vec3A, kind: &Kind, dt: f32) -> Vec3A {
    if kind.is(ISOTROPIC) {
        return momentum * kind.inverse_inertia.x;
    }
    let spin = |at: Quat| at * (at.conjugate() * momentum * Vec3A::from(kind.inverse_inertia));
    spin(turned(orientation, spin(orientation) * (0.5 * dt)))
}

/// `tan(t / 2) = t / 2 + t^3 / 24` along a rotation vector. It spares the sine, which devices round differently.
#[inline(always)]
fn half_tangent(turn: Vec3A) -> Vec3A {
    turn * (0.5 + turn.length_squared() * (1.0 / 24.0))
}

/// Turns by a rotation vector.
#[inline(always)]
pub(super) fn turned(orientation: Quat, turn: Vec3A) -> Quat {
    (Quat::from_vec4(half_tangent(turn).extend(1.0)) * orientation).normalize()
}

fn dithered_turn(orientation: Quat, turn: Vec3A, dither: f32) -> Quat {
    let change = Quat::from_vec4(half_tangent(turn).extend(0.0)) * orientation;
    Quat::from_vec4(dithered(orientation.into(), change.into(), dither)).normalize()
}

#[inline(always)]
fn has_escaped(pose: &Pose, kind: &Kind, bounds: &Bounds, unit: f32) -> bool {
    if bounds.flags & NEAR_STORED != 0 {
        return true;
    }
    let radii = (bounds.high - bounds.low) >> 1_i32;
    let moved = pose.cell.wrapping_sub(bounds.low + radii).as_vec3a() * unit + Vec3A::from(pose.offset);
    // Half a unit is left for rounding.
    let room = (radii.as_vec3a() - 0.5) * unit;
    if kind.is(ROUND) {
        return moved.length() + pose.half.x > room.x;
    }
    (moved.abs() + Mat3A::from_quat(pose.orientation).abs() * Vec3A::from(pose.half)).cmpgt(room).any()
}

#[inline(always)]
fn fault(pose: &Pose, motion: &Motion) -> Option<u32> {
    let speed_squared = motion.velocity.length_squared();
    if !(speed_squared + motion.spin.length_squared() + pose.orientation.w).is_finite() {
        Some(NOT_FINITE)
    } else if speed_squared > SPEED_LIMIT * SPEED_LIMIT {
        Some(TOO_FAST)
    } else if pose.cell.max_element() > WORLD_LIMIT || pose.cell.min_element() < -WORLD_LIMIT {
        Some(OUT_OF_WORLD)
    } else {
        None
    }
}
