//! The longer step of a draft. A rigid contact is as stiff as the step allows, so it softens by itself.

use super::classes::gravity;
use super::limits::{Limits, Reason};
use super::{Demand, LONGEST};
use crate::model::constants::RIGID_RATE;
use crate::scenario::{Group, Scene};

/// The step is the time that this speed, in m/s, takes to cross the thinnest body: 0.5 ms for a box of 30 cm.
const CROSSING_SPEED: f64 = 600.0;
/// The most that two bodies close in a step, as a share of that body.
const TRAVEL: f64 = 0.8;
/// The share that a draft takes of the longest step at which a real stiffness is stable.
const STABLE_SHARE: f64 = 0.7;

impl Limits {
    /// `speed` is the greatest at which two bodies could meet. The step is never shorter than the full one.
    pub(crate) fn drafted(self, scene: &Scene, demand: Demand, speed: f64) -> Self {
        let loose = scene.groups.iter().filter(|group| !group.fixed);
        let thinnest = loose.map(|group| group.size.min_element()).fold(f64::MAX, f64::min);
        let step = (thinnest / CROSSING_SPEED.max(speed / TRAVEL))
            .min(STABLE_SHARE * self.stable)
            .min(demand.accurate)
            .min(LONGEST);
        if step > self.accurate { Self { accurate: step, reason: Reason::Draft, ..self } } else { self }
    }
}

/// A warning of the first pile of rigid boxes that this step leaves too soft to stand as free columns.
///
/// A column of n buckles when each contact sinks by 0.65 / n^3 of the base under one box's weight.
pub(crate) fn too_tall(scene: &Scene, step: f64) -> Option<String> {
    let sink = 2.0 * gravity(scene) * (step / f64::from(RIGID_RATE)).powi(2);
    let most = |group: &Group| (0.65 * group.size.x.min(group.size.z) / sink).cbrt() as u32;
    let may_lean = |group: &&Group| group.turns && !group.shape.is_round() && !scene.crushes(group);
    let pile = scene.groups.iter().filter(may_lean).find(|group| group.count.y > most(group).max(1))?;
    Some(format!(
        "in this draft a free column of over {} boxes can topple by itself, and {} is {} high",
        most(pile),
        pile.describe(),
        pile.count.y
    ))
}
