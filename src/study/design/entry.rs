//! The ways in which a rider may enter a rig.

use super::brief::{Brief, Spreads};
use crate::scenario::Draws;
use serde::Serialize;

/// How one entry differs from the plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Entry {
    /// These two are factors.
    pub speed: f64,
    pub strength: f64,
    pub along: f64,
    pub across: f64,
    pub direction: f64,
    /// Nose up.
    pub pitch: f64,
    pub humidity: f64,
}

/// The search's entries, as shares of each spread in the order of `Entry`; the most telling first. The middle is as
/// harsh as the corners: on a seam the rider breaks two columns at once, and between seams it may sink through one.
pub(super) const SEARCHED: [[f64; 6]; 10] = [
    [1.0, 1.0, 1.0, 0.0, 0.0, 0.0],
    [0.0, -1.0, 0.0, 0.0, 0.0, 1.0],
    [0.0, -1.0, -1.0, -1.0, 0.0, -1.0],
    [1.0, -1.0, 1.0, 1.0, 1.0, -1.0],
    [1.0, 1.0, 0.0, -1.0, 1.0, 0.0],
    [-1.0, -1.0, -1.0, 1.0, 1.0, 1.0],
    [0.6, 0.0, 0.0, 0.0, 0.3, 0.4],
    [1.0, 1.0, -1.0, 0.5, -1.0, -0.5],
    [-1.0, 1.0, 1.0, 1.0, -1.0, 1.0],
    [1.0, -0.3, 1.0, -0.5, 0.0, -1.0],
];

impl Entry {
    pub(super) const PLANNED: Self =
        Self { speed: 1.0, strength: 1.0, along: 0.0, across: 0.0, direction: 0.0, pitch: 0.0, humidity: 0.5 };

    pub(super) fn at(spreads: &Spreads, [speed, strength, along, across, direction, pitch]: [f64; 6]) -> Self {
        Self {
            speed: 1.0 + speed * spreads.speed,
            strength: 1.0 + strength * spreads.strength,
            along: along * spreads.along,
            across: across * spreads.across,
            direction: direction * spreads.direction,
            pitch: pitch * spreads.pitch + 0.0,
            ..Self::PLANNED
        }
    }

    /// Uniform within the spreads. Each number is a different entry.
    pub(super) fn fresh(brief: &Brief, number: u32) -> Self {
        let mut draws = Draws::new(brief.seed, number);
        Self::at(&brief.spreads, [(); 6].map(|()| 2.0 * draws.share() - 1.0))
    }
}
