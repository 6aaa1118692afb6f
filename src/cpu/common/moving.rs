//! How a body is moved and turned, and what is booked and checked once it has been.

use super::dither::{dithered, plus};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{BodyTypes, ContactLoads, Load, Motion, Motions, Pose, Poses, Sample, Setup, World};
use crate::model::{Fault, Totals, wrapped};
use glam::Vec3;

/// A body in each lane, in the course of a step.
pub(in crate::cpu) struct Moving<'a, S: Simd> {
    pub body_type: &'a BodyTypes<S>,
    pub pose: &'a mut Poses<S>,
    pub motion: &'a mut Motions<S>,
}

impl<S: Simd> Moving<'_, S> {
    /// Of its centre, or of its corners about that, whichever is greater.
    #[inline(always)]
    pub(in crate::cpu) fn speed_squared(&self) -> Floats<S> {
        self.motion.velocity.squared().max(self.motion.spin.squared() * self.pose.half.squared())
    }

    /// Notes this step, if the body is not at rest in it.
    #[inline(always)]
    pub(in crate::cpu) fn note_speed(&mut self, world: &World, step: u32) {
        let is_fast = self.speed_squared().above(world.rest_speed * world.rest_speed);
        self.motion.last_moved = is_fast.select(step.widened(is_fast.simd), self.motion.last_moved);
    }

    /// Whole units of the new offset go to the cell.
    #[inline(always)]
    pub(in crate::cpu) fn shift(&mut self, travel: Vectors<S>, setup: &Setup) {
        let (offset, cell, unit) = (self.pose.offset + travel, self.pose.cell, setup.unit);
        let scaled = offset * (1.0 / unit);
        let [x, y, z] = [scaled.x.truncated(), scaled.y.truncated(), scaled.z.truncated()];
        self.pose.cell = Cells { x: cell.x + x, y: cell.y + y, z: cell.z + z };
        self.pose.offset = offset - Vectors { x: x.converted(), y: y.converted(), z: z.converted() } * unit;
        if setup.is_periodic != 0 {
            // A body that goes nowhere keeps its bits, as it does where the step passes over it.
            let (moves, (cell, offset)) =
                (travel.abs().sum().above(0.0), wrapped((self.pose.cell, self.pose.offset), setup.period_low, setup));
            let old = self.pose.cell;
            self.pose.cell = Cells {
                x: moves.select(cell.x, old.x),
                y: moves.select(cell.y, old.y),
                z: moves.select(cell.z, old.z),
            };
            self.pose.offset = moves.select(offset, self.pose.offset);
        }
    }

    /// w = R I^-1 R^T L.
    #[inline(always)]
    fn spin_at(&self, orientation: Quaternions<S>) -> Vectors<S> {
        orientation.rotate(orientation.conjugate().rotate(self.motion.momentum) * self.body_type.inverse_inertia)
    }

    /// The spin half-way through the step. With the spin at its start, a tumbling slab gains energy.
    #[inline(always)]
    pub(in crate::cpu) fn midpoint_spin(&self, dt: Floats<S>) -> Vectors<S> {
        let (parallel, is_isotropic) =
            (self.motion.momentum * self.body_type.inverse_inertia.x, self.body_type.are(ISOTROPIC));
        if is_isotropic.all() {
            return parallel;
        }
        let middle = turned(self.pose.orientation, self.spin_at(self.pose.orientation) * (dt * 0.5));
        is_isotropic.select(parallel, self.spin_at(middle))
    }
}

/// `tan(t / 2) = t / 2 + t^3 / 24` along a rotation vector. It spares the sine, which devices round differently.
#[inline(always)]
fn half_tangent<S: Simd>(turn: Vectors<S>) -> Vectors<S> {
    turn * (turn.squared() * (1.0 / 24.0) + 0.5)
}

/// Turns by a rotation vector.
#[inline(always)]
pub(in crate::cpu) fn turned<S: Simd>(orientation: Quaternions<S>, turn: Vectors<S>) -> Quaternions<S> {
    Quaternions(half_tangent(turn), splat(turn.x.simd, 1.0)).after(orientation).normalized()
}

#[inline(always)]
pub(in crate::cpu) fn dithered_turn<S: Simd>(
    orientation: Quaternions<S>,
    turn: Vectors<S>,
    dither: f32,
) -> Quaternions<S> {
    let change = Quaternions(half_tangent(turn), splat(turn.x.simd, 0.0)).after(orientation);
    Quaternions(plus(orientation.0, change.0, Some(dither)), dithered(orientation.1, change.1, dither)).normalized()
}

/// What a pass reports of the bodies that it has moved.
#[derive(Default)]
pub(in crate::cpu) struct Outcome {
    pub escaped: bool,
    pub fault: Option<Fault>,
    pub spent: Totals,
    /// Of each of the rider's bodies, with its id.
    pub samples: Vec<(u32, Sample)>,
    /// The body type of each named body, and the force and torque of its contacts.
    pub loads: Vec<(u32, Vec3, Vec3)>,
}

pub(in crate::cpu) fn added(a: Totals, b: Totals) -> Totals {
    std::array::from_fn(|term| a[term].wrapping_add(b[term]))
}

/// To the nearest, and a tie to the even. Without SSE4, `round_ties_even` is a call.
fn rounded(value: f32) -> i64 {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    (f64::from(value) + SHIFT - SHIFT) as i64
}

impl Outcome {
    /// Books the force models' work on a body that has moved, and whose velocity and spin were `old`.
    #[inline(always)]
    pub(in crate::cpu) fn book(
        &mut self,
        applied: &Load,
        old: (Vec3, Vec3),
        motion: &mut Motion,
        world: &World,
        dt: f32,
    ) {
        let (travel, turn) = ((old.0 + motion.velocity) * (0.5 * dt), (old.1 + motion.spin) * (0.5 * dt));
        motion.spent.z -= travel.dot(applied.damping_force);
        let (passed, work) = (applied.passed_power * dt, |force, torque| travel.dot(force) + turn.dot(torque));
        let work = [
            passed - work(applied.drag_force, applied.drag_torque),
            passed + work(applied.input_force, applied.input_torque),
        ];
        let [drag, input] = work.map(|work| rounded(work * (FINE_QUANTA / world.quantum)));
        self.spent = added(self.spent, [0, 0, 0, drag, input]);
    }

    /// For the named bodies among the first `count` lanes.
    #[inline(always)]
    pub(in crate::cpu) fn gauge<S: Simd>(&mut self, moving: &Moving<S>, load: &ContactLoads<S>, count: usize) {
        for lane in moving.body_type.are(TRACKED).lanes().take_while(|lane| *lane < count) {
            let [force, torque] =
                [&load.force, &load.torque].map(|own| Vec3::new(own.x[lane], own.y[lane], own.z[lane]));
            self.loads.push((moving.pose.body_type[lane], force, torque));
        }
    }

    /// Moves the whole quanta of a body's spent energy to the totals.
    pub(in crate::cpu) fn fold(&mut self, motion: &mut Motion, quantum: f32) {
        let quanta = (motion.spent / quantum).trunc();
        motion.spent -= quanta * quantum;
        self.spent = added(self.spent, [quanta.x as i64, quanta.y as i64, quanta.z as i64, 0, 0]);
    }

    #[inline(always)]
    pub(in crate::cpu) fn inspect(&mut self, pose: &Pose, motion: &Motion) {
        if let Some(cause) = fault(pose, motion) {
            self.fault = self.fault.into_iter().chain([Fault { id: pose.id, cause }]).min();
        }
    }

    /// The order of joining changes nothing.
    pub(in crate::cpu) fn join(mut self, mut other: Self) -> Self {
        self.loads.append(&mut other.loads);
        self.samples.append(&mut other.samples);
        Self {
            loads: self.loads,
            escaped: self.escaped | other.escaped,
            fault: self.fault.into_iter().chain(other.fault).min(),
            spent: added(self.spent, other.spent),
            samples: self.samples,
        }
    }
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
