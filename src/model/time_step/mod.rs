//! The derived time step: the longest that is stable, and that keeps overlaps small at the greatest speed and load.
//!
//! A rigid contact has the stiffness `k / own_step^2`, so each bound on its overlap is a bound on its bodies' own step. The
//! world's step is the shortest of all, and changes no stiffness. Nothing here depends on the duration.

mod classes;
mod draft;
mod judge;
mod limits;
mod long;
mod pairing;

pub(super) use draft::too_tall;
pub(super) use limits::{Limits, Reason};
pub(super) use long::slow_travel;

use super::layout::{BodyType, PairCoefficients, World};
use crate::error::InputError;
use crate::scenario::limits::MAX_SPEED;
use crate::scenario::{Group, Scene};
use glam::DVec3;
use judge::Judge;

const LONGEST: f64 = 1e-3;
/// The most that a body turns in a step, in radians.
const TURN: f64 = 0.02;
/// The fewest steps in one cycle of a shaken body.
const SHAKING_STEPS: f64 = 50.0;

/// With more classes of body than this, only the extremes are paired, so that the time grows in step with their number.
const MOST_PAIRED: usize = 2000;

/// What the force models ask of the step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    /// The most that they may add to a body's speed.
    pub speed: f64,
    /// The same, for a body that has left the others behind and meets nothing more. It sizes the ledger, and not the step.
    pub free_speed: f64,
    /// As in `Limits`.
    pub accurate: f64,
    pub stable: f64,
    pub reason: &'static str,
}

impl Default for Demand {
    fn default() -> Self {
        Self { speed: 0.0, free_speed: 0.0, accurate: f64::INFINITY, stable: f64::INFINITY, reason: "" }
    }
}

impl Demand {
    pub(crate) fn and(self, other: Self) -> Self {
        let shorter = if other.accurate < self.accurate { other } else { self };
        Self {
            speed: self.speed.max(other.speed),
            free_speed: self.free_speed.max(other.free_speed),
            stable: self.stable.min(other.stable),
            ..shorter
        }
    }

    /// The scene's, with what the force models add. One that the user gives already allows for them.
    pub(crate) fn top_speed(self, scene: &Scene) -> Result<f64, InputError> {
        match scene.world.top_speed {
            given if given > 0.0 => Ok(given),
            _ if self.speed <= MAX_SPEED => Ok(greatest_speed(scene) + self.speed),
            _ => Err(InputError::at(
                "world",
                format!("the forces could give a body {:.1e} m/s, over the limit of {MAX_SPEED}", self.speed),
            )
            .help("weaken them; or, if nothing will go so fast, set `world.top_speed`")),
        }
    }
}

impl Limits {
    pub(super) fn meeting(self, Demand { accurate, stable, reason, .. }: Demand) -> Self {
        self.and(Self { accurate, stable, reason: Reason::ForceModel(reason), ..Self::ANY })
    }
}

/// The greatest step of the form 1, 2, 2.5 or 5 times a power of ten that is at most `step`.
pub(super) fn round_down(step: f64) -> f64 {
    let exponent = (step * (1.0 + 1e-9)).log10().floor() as i32;
    let candidates =
        [5.0, 2.5, 2.0, 1.0].into_iter().filter_map(|digits| format!("{digits}e{exponent}").parse::<f64>().ok());
    candidates.into_iter().find(|candidate| *candidate <= step * (1.0 + 1e-9)).unwrap_or(step)
}

/// The greatest speed at which two bodies could meet: the span of the starting velocities, and the highest fall.
pub(crate) fn greatest_speed(scene: &Scene) -> f64 {
    let anchored = scene.ground.is_some() || scene.groups.iter().any(|group| group.fixed || group.region.is_some());
    let start = if anchored { DVec3::ZERO } else { scene.groups[0].velocity };
    let (mut slowest, mut fastest, mut rim) = (start, start, 0.0_f64);
    let (mut low, mut high) = (DVec3::MAX, DVec3::MIN);
    for group in &scene.groups {
        slowest = slowest.min(group.velocities().0);
        fastest = fastest.max(group.velocities().1);
        rim = rim.max(if group.shape.is_round() { 0.0 } else { group.spin.length() * group.size.length() / 2.0 });
        low = low.min(group.extent().0);
        high = high.max(group.extent().1 - group.reach());
    }
    // A body falls until a sink takes it, and a drive may lift it first.
    for drain in &scene.drains {
        low.y = low.y.min(drain.region[1].y);
    }
    let drives = || scene.groups.iter().filter_map(|group| group.drive.as_ref());
    high.y += drives().map(|drive| drive.rise()).fold(0.0, f64::max);
    let gravity = DVec3::from(scene.world.gravity);
    let fall = match scene.ground {
        _ if !anchored || scene.world.planar => 0.0,
        Some(_) => gravity.length() * high.y.max(0.0),
        None => gravity.abs().dot(high - low),
    };
    // Fragments that fly all round fill a ball of velocities, not the box round it.
    let ball = || 2.0 * scene.groups.iter().map(Group::speed).fold(0.0, f64::max);
    let span = fastest.distance(slowest).min(if scene.has_fragments() { ball() } else { f64::MAX });
    ((span + rim).powi(2) + 2.0 * fall).sqrt().max(scene.world.top_speed)
}

/// The limits of the world's step, and each group's `BodyType::own_step`. `body_types` has one for each group, and then the ground's.
pub(super) fn limits(
    scene: &Scene,
    body_types: &[BodyType],
    pair_table: &[PairCoefficients],
    world: &World,
    speed: f64,
) -> (Limits, Vec<f64>) {
    let (classes, class_of) = classes::classes(scene, body_types);
    let judge = Judge::new(scene, &classes, pair_table, world, speed);
    let boxes = scene.groups.iter().filter(|group| !group.shape.is_round());
    let spin = boxes.map(|group| group.spin.length()).fold(0.0, f64::max);
    let found = if classes.len() <= MOST_PAIRED { pairing::all_pairs(&judge) } else { pairing::extreme_pairs(&judge) };
    let own_steps = Vec::from_iter(found.iter().map(|limits| round_down(limits.own.min(LONGEST))));
    let limits = found.into_iter().fold(Limits::accurate(LONGEST), Limits::and);
    let shaking =
        scene.groups.iter().filter_map(|group| group.drive.as_ref()).map(|drive| drive.frequency()).fold(0.0, f64::max);
    let of_shaking =
        Limits::accurate(1.0 / (SHAKING_STEPS * shaking)).because(Reason::ForceModel("for the frequency of a motion"));
    (
        limits.and(Limits::accurate(TURN / spin).because(Reason::Spin)).and(of_shaking),
        class_of.into_iter().map(|class| own_steps[class]).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_round_down_to_round_numbers() {
        for (step, want) in [(1e-3, 1e-3), (9.9e-4, 5e-4), (2.8e-4, 2.5e-4), (2.4e-4, 2e-4), (1.9e-7, 1e-7)] {
            assert_eq!(round_down(step), want);
        }
    }
}
