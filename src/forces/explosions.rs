//! Explosions. Each pushes every body straight away from its centre, and nothing gives shelter.
//!
//! The inverse-square law is a force for a time. Kinney and Graham's is an impulse for each square metre that a body
//! presents. It is spread evenly over a pulse that travels outward, and a body gets the share that passes it in a step.
//! So no body has to remember that it has been hit.

use super::{direction_of, force_files, steps_of};
use crate::model::layout::{Load, Place};
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach, greatest_speed};
use crate::scenario::{Blast, Burst, Group, Scene};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::ops::Range;

/// In m/s. Near the charge a real shock is faster.
const SOUND_SPEED: f32 = 340.0;
/// The pulse lasts this many seconds for each cube root of a kilogram, as if there were at least one. It is shorter
/// than a real one, so that a body gets the impulse of the place where it stood.
const PULSE: f64 = 1e-3;
const PULSE_STEPS: f64 = 10.0;
/// Scaled distances, in m for each cube root of a kilogram. Under the first the law is far too low; it is held at its
/// value at the second.
const LEAST_SOUND: f64 = 1.0;
const LEAST_SCALED: f64 = 0.05;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
struct Item {
    place: Place,
    first_step: u32,
    steps: u32,
    /// The force at 1 m; or, for a blast, the reflection times `size`.
    strength: f32,
    min_distance: f32,
    /// The cube root of the charge, or zero for the inverse-square law.
    size: f32,
    pulse: f32,
    sound_speed: f32,
    spare: u32,
}

/// With the step by which they have crossed the scene as it starts, and the steps in which each may reach a body.
#[derive(Debug)]
pub(super) struct Explosions(Vec<Item>, u32, Vec<Range<u32>>);

/// The impulse for each area, in Pa s, of 1 kg in free air at this distance.
fn blast_impulse(scaled: f32) -> f32 {
    6.7 * (scaled.powi(-4) + 0.23_f32.powi(-4)).sqrt() / (1.0 + (scaled / 1.55).powi(3)).cbrt()
}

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
            let area = if group.shape.is_round() { group.faces().x } else { group.faces().length() };
            reflection * size * f64::from(blast_impulse((distance / size).max(LEAST_SCALED) as f32)) * area / group.mass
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
    pub(super) fn new(scene: &Scene, model: &Model) -> Option<Self> {
        let (mut items, mut busy_until, mut active) = (Vec::new(), 0, Vec::new());
        let speed = greatest_speed(scene);
        for blast in &scene.forces.explosions {
            let place = Place::at(blast.position, model);
            let (item, lasts) = match blast.burst {
                Burst::InverseSquare { strength, duration, min_distance } => {
                    let (first_step, steps) = steps_of(blast.start, duration, model);
                    // Rounding to whole steps keeps the impulse.
                    let scale = duration / (f64::from(steps) * model.time_step);
                    let [strength, min_distance] = [strength * scale, min_distance].map(|value| value as f32);
                    (Item { place, first_step, steps, strength, min_distance, ..Item::default() }, steps)
                }
                Burst::KinneyGraham { size, reflection } => {
                    let pulse = pulse(size).max(PULSE_STEPS * model.time_step);
                    let corners = scene.groups.iter().map(|group| group.extent());
                    let furthest = corners
                        .map(|(low, high)| (low - blast.position).abs().max((high - blast.position).abs()).length());
                    let crossing = furthest.fold(0.0, f64::max) / f64::from(SOUND_SPEED) + pulse;
                    let (first_step, lasts) = steps_of(blast.start, crossing, model);
                    let [strength, min_distance, size, pulse] =
                        [reflection * size, LEAST_SCALED * size, size, pulse].map(|value| value as f32);
                    let (steps, sound_speed) = (u32::MAX, SOUND_SPEED);
                    (
                        Item { place, first_step, steps, strength, min_distance, size, pulse, sound_speed, spare: 0 },
                        lasts,
                    )
                }
            };
            busy_until = busy_until.max(item.first_step.saturating_add(lasts));
            // A wave must also overtake what has been flying from it since the start.
            let (sound, crossed) = (f64::from(SOUND_SPEED), f64::from(item.first_step) + f64::from(lasts));
            let chase = if item.size == 0.0 { 1.0 } else { sound / (sound - 1.1 * speed).max(0.0) };
            active.push(item.first_step..(crossed * chase + 2.0) as u32);
            items.push(item);
        }
        (!items.is_empty()).then_some(Self(items, busy_until, active))
    }
}

impl ForceModel for Explosions {
    force_files!("explosions");

    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let dt = crowd.model.world.time_step;
        let force = |item: &Item| {
            let steps = crowd.step.checked_sub(item.first_step).filter(|steps| *steps < item.steps)?;
            let away = crowd.offset(&item.place, own.pose);
            let (outward, reach) = (direction_of(away), away.length().max(item.min_distance));
            if item.size == 0.0 {
                return Some(outward * (item.strength / (reach * reach)));
            }
            // How far through the pulse the body is, and how much further this step takes it.
            let since = (steps as f32 * dt - away.length() / item.sound_speed) / item.pulse;
            let advance = (1.0 - own.velocity.dot(outward) / item.sound_speed).max(0.0) * dt / item.pulse;
            let share = (since + advance).clamp(0.0, 1.0) - since.clamp(0.0, 1.0);
            let impulse = || item.strength * blast_impulse(reach / item.size) * own.presented_area(outward);
            (share > 0.0).then(|| outward * (impulse() * share / dt))
        };
        Load::supplied(self.0.iter().filter_map(force).sum::<Vec3>())
    }

    fn busy_until(&self) -> u32 {
        self.1
    }

    fn may_hold_energy(&self) -> bool {
        false
    }

    fn reach(&self, steps: Range<u32>) -> Reach {
        let is_quiet = self.2.iter().all(|active| active.end <= steps.start || steps.end <= active.start);
        if is_quiet { Reach::Named } else { Reach::All }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_impulse_is_kinney_and_grahams() {
        for (scaled, want) in [(2.0, 86.4), (5.0, 38.9), (10.0, 19.6)] {
            assert!((super::blast_impulse(scaled) - want).abs() < 0.06);
        }
    }
}
