//! Explosions. Each pushes away from its centre the part of a body that it can see, which `shelter` has found.
//!
//! The inverse-square law is a force for a time. Kinney and Graham's is an impulse for each square metre that a body
//! presents. It is spread evenly over a pulse that travels outward, and a body gets the share that passes its centre in a
//! step. So no body has to remember that it has been hit.

use super::{direction_of, force_files, steps_of};
use crate::model::constants::{CRUSHABLE, SOUND_SPEED};
use crate::model::kinney_graham::{blast_impulse, blast_overpressure};
use crate::model::layout::{Load, Place, Source};
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach, Shelter, greatest_speed};
use crate::scenario::{Blast, Burst, Group, Scene};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::ops::Range;

/// The pulse lasts this many seconds for each cube root of a kilogram, as if there were at least one. It is shorter
/// than a real one, so that a body gets the impulse of the place where it stood.
const PULSE: f64 = 1e-3;
const PULSE_STEPS: f64 = 10.0;
/// Under this distance, in m for each cube root of a kilogram, the law is far too low.
const LEAST_SOUND: f64 = 1.0;
/// Shelter from an inverse-square push is worked out this often, in seconds. A blast meets each body once, so once is enough.
const SHELTER_INTERVAL: f64 = 0.02;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
struct Item {
    place: Place,
    first_step: u32,
    steps: u32,
    /// The force at 1 m; or, for a blast, the reflection.
    strength: f32,
    min_distance: f32,
    /// The cube root of the charge, or zero for the inverse-square law.
    size: f32,
    pulse: f32,
    first_exposure: u32,
    spare: u32,
}

/// With the step by which they have crossed the scene as it starts.
#[derive(Debug)]
pub(super) struct Explosions(Vec<Item>, u32, Vec<Shelter>);

fn pulse(size: f64) -> f64 {
    PULSE * size.max(1.0)
}

/// About the greatest speed that it gives one of a group.
fn speed(blast: &Blast, group: &Group) -> f64 {
    let distance = group.nearest(blast.position);
    match blast.burst {
        Burst::InverseSquare { strength, duration, min_distance } => {
            let reach = distance.max(min_distance);
            let force = strength / (reach * reach);
            let work = force * (2.0 * reach - distance);
            (force * duration / group.mass).min((2.0 * work / group.mass).sqrt())
        }
        Burst::KinneyGraham { size, reflection } => {
            // A box's nearer parts get more than its centre would.
            let nearer = if group.shape.is_round() { 0.0 } else { 0.5 * group.size.max_element().min(distance) };
            let impulse = size * f64::from(blast_impulse(((distance - nearer) / size) as f32));
            reflection * impulse * group.largest_outline() / group.mass
        }
    }
}

pub(super) fn demand(scene: &Scene) -> Demand {
    let blasts = &scene.forces.explosions;
    let loose = scene.groups.iter().filter(|group| !group.fixed);
    let speeds = loose.map(|group| blasts.iter().map(|blast| speed(blast, group)).sum());
    let steps = blasts.iter().map(|blast| match blast.burst {
        Burst::InverseSquare { duration, .. } => duration / PULSE_STEPS,
        Burst::KinneyGraham { size, .. } => pulse(size) / PULSE_STEPS,
    });
    Demand {
        speed: speeds.fold(0.0, f64::max),
        accurate: steps.fold(f64::INFINITY, f64::min),
        reason: "for the shortest explosion",
        ..Demand::default()
    }
}

/// Of the first body that starts too near each charge.
pub(super) fn warnings(scene: &Scene) -> impl Iterator<Item = String> {
    scene.forces.explosions.iter().enumerate().filter_map(|(index, blast)| {
        let Burst::KinneyGraham { size, .. } = blast.burst else { return None };
        let least = LEAST_SOUND * size;
        let group = scene.groups.iter().find(|group| !group.fixed && group.nearest(blast.position) < least)?;
        Some(format!(
            "{} starts within {least:.2} m of `explosion.{index}`, where Kinney and Graham's impulse is far too low",
            group.describe()
        ))
    })
}

impl Explosions {
    /// So many sources come before its own.
    pub(super) fn new(scene: &Scene, model: &Model, first_source: u32) -> Option<Self> {
        let (mut items, mut busy_until, mut shelters) = (Vec::new(), 0, Vec::new());
        let speed = greatest_speed(scene);
        for (source, blast) in (first_source..).zip(&scene.forces.explosions) {
            let (place, first_exposure) = (Place::at(blast.position, model), source * model.scene_bodies);
            let blank = Item { place, first_exposure, ..Item::default() };
            let (item, lasts) = match blast.burst {
                Burst::InverseSquare { strength, duration, min_distance } => {
                    let (first_step, steps) = steps_of(blast.start, duration, model);
                    // Rounding to whole steps keeps the impulse.
                    let scale = duration / (f64::from(steps) * model.time_step);
                    let [strength, min_distance] = [strength * scale, min_distance].map(|value| value as f32);
                    (Item { first_step, steps, strength, min_distance, ..blank }, steps)
                }
                Burst::KinneyGraham { size, reflection } => {
                    let pulse = pulse(size).max(PULSE_STEPS * model.time_step);
                    let corners = scene.groups.iter().map(|group| group.extent());
                    let furthest = corners
                        .map(|(low, high)| (low - blast.position).abs().max((high - blast.position).abs()).length());
                    let crossing = furthest.fold(0.0, f64::max) / f64::from(SOUND_SPEED) + pulse;
                    let (first_step, lasts) = steps_of(blast.start, crossing, model);
                    let [strength, size, pulse] = [reflection, size, pulse].map(|value| value as f32);
                    (Item { first_step, steps: u32::MAX, strength, size, pulse, ..blank }, lasts)
                }
            };
            busy_until = busy_until.max(item.first_step.saturating_add(lasts));
            // A wave must also overtake what has been flying from it since the start.
            let (sound, crossed) = (f64::from(SOUND_SPEED), f64::from(item.first_step) + f64::from(lasts));
            let chase = if item.size == 0.0 { 1.0 } else { sound / (sound - 1.1 * speed).max(0.0) };
            shelters.push(Shelter {
                source: Source { place, size: item.size, first_exposure, ..Source::default() },
                steps: item.first_step..(crossed * chase + 2.0) as u32,
                interval: if item.size == 0.0 { steps_of(0.0, SHELTER_INTERVAL, model).1 } else { u32::MAX },
            });
            items.push(item);
        }
        (!items.is_empty()).then_some(Self(items, busy_until, shelters))
    }
}

impl ForceModel for Explosions {
    force_files!("explosions");

    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let dt = crowd.model.world.time_step;
        // The force, the torque, and the load on its faces.
        let load = |item: &Item| {
            let steps = crowd.step.checked_sub(item.first_step).filter(|steps| *steps < item.steps)?;
            let away = crowd.offset(&item.place, own.pose);
            let (outward, distance) = (direction_of(away), away.length());
            if item.size == 0.0 {
                let (exposure, reach) = (crowd.exposure(item.first_exposure, own), distance.max(item.min_distance));
                let whole = item.strength / (reach * reach);
                return Some([outward * (exposure.push.x * whole), exposure.twist * whole, Vec3::ZERO]);
            }
            // How far through the pulse the body is, and how much further this step takes it.
            let since = (steps as f32 * dt - distance / SOUND_SPEED) / item.pulse;
            let advance = (1.0 - own.velocity.dot(outward) / SOUND_SPEED).max(0.0) * dt / item.pulse;
            let share = Some((since + advance).clamp(0.0, 1.0) - since.clamp(0.0, 1.0)).filter(|share| *share > 0.0)?;
            let exposure = Some(crowd.exposure(item.first_exposure, own)).filter(|each| each.push != Vec3::ZERO)?;
            let area = item.strength * own.presented_area(outward);
            let whole = area * item.size * blast_impulse(distance / item.size) * share / dt;
            let mut pressing = Vec3::ZERO;
            if own.body_type.is(CRUSHABLE) {
                let peak = area * blast_overpressure(exposure.nearest_seen / item.size);
                pressing =
                    (own.pose.orientation.conjugate() * exposure.push).abs() * (peak * share / advance.max(share));
            }
            Some([exposure.push * whole, exposure.twist * whole, pressing])
        };
        let add = |sum: [Vec3; 3], each: [Vec3; 3]| [0, 1, 2].map(|part| sum[part] + each[part]);
        let [force, torque, pressing] = self.0.iter().filter_map(load).fold([Vec3::ZERO; 3], add);
        Load { torque, input_torque: torque, ..Load::supplied(force) }.with_pressing(pressing)
    }

    fn shelters(&self) -> &[Shelter] {
        &self.2
    }

    fn busy_until(&self) -> u32 {
        self.1
    }

    fn may_hold_energy(&self) -> bool {
        false
    }

    fn reach(&self, steps: Range<u32>) -> Reach {
        let is_quiet = self.2.iter().all(|own| own.steps.end <= steps.start || steps.end <= own.steps.start);
        if is_quiet { Reach::Named } else { Reach::All }
    }
}
