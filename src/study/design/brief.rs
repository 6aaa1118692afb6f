//! What is asked for: the stunt, the limits on the rig, and how far a real entry may stray.

use super::cardboard::Cardboard;
use super::dressing::{Dressing, Extra};
use super::rider::Figure;
use super::stock::BoxType;
use crate::analysis::{CLIP_LIMIT, DRI_LIMIT};
use crate::scenario::RiderModel;
use crate::scenario::units::Units;
use glam::DVec3;
use serde::Serialize;

/// The rider starts this far above the pile, in m.
pub(super) const HOVER: f64 = 0.01;
pub(super) const G: f64 = 9.81;
/// Up to this horizontal speed, in m/s, a stunt is a fall. A person steps or runs off an edge no faster.
pub(crate) const FALL_SPEED: f64 = 4.0;

#[derive(Clone, Debug)]
pub(crate) struct Brief {
    pub title: String,
    /// Of the report.
    pub units: Units,
    pub mass: f64,
    pub figure: Figure,
    /// As `Figure::steering_size` gives it.
    pub rider_size: DVec3,
    /// Whether the rider is free to turn.
    pub turning: bool,
    pub flight: Flight,
    pub max_g: f64,
    pub max_height: f64,
    pub footprint: Footprint,
    pub obstacle: Option<Obstacle>,
    pub spreads: Spreads,
    pub stock: Vec<BoxType>,
    pub cardboard: Cardboard,
    /// What a rig may have besides its boxes, and what it must have.
    pub allowed: Dressing,
    pub required: Dressing,
    /// The fresh trials that the winner must pass.
    pub trials: usize,
    /// A factor on the work that the search may do.
    pub effort: f64,
    pub seed: u64,
}

/// The path of the rider's centre, with no air.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Flight {
    /// Its greatest height, and its horizontal speed.
    pub height: f64,
    pub speed: f64,
    /// The height at which it leaves a ramp. Distances are then from there, and else from the top of the flight.
    pub launch_height: Option<f64>,
}

/// The most that the pile may cover.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub length: f64,
    pub width: f64,
    pub area: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle {
    pub height: f64,
    pub length: f64,
    /// To its middle; by default, the top of the flight.
    pub distance: Option<f64>,
}

/// Each is plus or minus.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Spreads {
    /// These two are shares.
    pub speed: f64,
    pub strength: f64,
    /// Of the entry point, in m.
    pub along: f64,
    pub across: f64,
    /// These two are in radians.
    pub direction: f64,
    pub pitch: f64,
}

impl Footprint {
    pub(crate) const ANY: Self = Self { length: f64::INFINITY, width: f64::INFINITY, area: f64::INFINITY };
}

impl Flight {
    pub(crate) fn off_ramp(speed: f64, angle: f64, launch_height: f64) -> Self {
        let height = launch_height + (speed * angle.sin()).powi(2) / (2.0 * G);
        Self { height, speed: speed * angle.cos(), launch_height: Some(launch_height) }
    }

    /// If it leaves the ramp this many times as fast.
    fn scaled(&self, factor: f64) -> Self {
        let height = self.launch_height.map_or(self.height, |start| start + (self.height - start) * factor * factor);
        Self { height, speed: self.speed * factor, ..*self }
    }

    /// Its speed up or down at a height.
    fn climb(&self, height: f64) -> f64 {
        (2.0 * G * (self.height - height)).max(0.0).sqrt()
    }

    /// The distance to its top.
    pub(super) fn top(&self) -> f64 {
        self.launch_height.map_or(0.0, |start| self.speed * self.climb(start) / G)
    }

    /// The distance at which it comes down to a height.
    pub(super) fn range(&self, height: f64) -> f64 {
        self.top() + self.speed * self.climb(height) / G
    }

    pub(super) fn height_at(&self, distance: f64) -> f64 {
        self.height - 0.5 * G * ((distance - self.top()) / self.speed).powi(2)
    }

    /// Where it comes down to a height, past where it should, and its velocity there, if it is this many times as
    /// fast. With no ramp, it comes down where it should.
    pub(super) fn arrival(&self, height: f64, factor: f64) -> (f64, DVec3) {
        let flown = self.scaled(factor);
        match self.launch_height {
            Some(_) => (flown.range(height) - self.range(height), DVec3::new(flown.speed, -flown.climb(height), 0.0)),
            None => (0.0, factor * DVec3::new(self.speed, -self.climb(height), 0.0)),
        }
    }
}

impl Brief {
    /// The obstacle's near and far side.
    pub(super) fn obstacle_span(&self) -> Option<[f64; 2]> {
        let Obstacle { length, distance, .. } = self.obstacle?;
        Some([-0.5, 0.5].map(|side| distance.unwrap_or(self.flight.top()) + side * length))
    }

    /// The least gap under the rider over the obstacle, at the slowest and the fastest.
    pub(crate) fn clearance(&self) -> Option<f64> {
        let ([near, far], half) = (self.obstacle_span()?, self.rider_size / 2.0);
        let flights = [-1.0, 1.0].map(|side| self.flight.scaled(1.0 + side * self.spreads.speed));
        let heights =
            flights.iter().flat_map(|flight| [near - half.x, far + half.x].map(|distance| flight.height_at(distance)));
        Some(heights.fold(f64::MAX, f64::min) - half.y - self.obstacle?.height)
    }

    /// The tallest pile that the rider comes down on, even at the slowest.
    pub(super) fn headroom(&self) -> f64 {
        self.flight.scaled(1.0 - self.spreads.speed).height - self.rider_size.y / 2.0 - HOVER
    }

    /// How far short of its place, or past it, the rider may come down to a height.
    pub(super) fn scatter(&self, height: f64) -> f64 {
        let shifts = [-1.0, 1.0].map(|side| self.flight.arrival(height, 1.0 + side * self.spreads.speed).0.abs());
        self.spreads.along + shifts[0].max(shifts[1])
    }

    /// Whether the pile must stop a forward motion, and not only a fall.
    pub(super) fn is_a_jump(&self) -> bool {
        self.flight.speed > FALL_SPEED
    }

    /// How much higher the rider's centre is over its underside with its nose this far up.
    pub(super) fn rise(&self, pitch: f64) -> f64 {
        let (sine, cosine) = pitch.sin_cos();
        let of_block = (self.rider_size.x * sine.abs() + self.rider_size.y * (cosine - 1.0)) / 2.0;
        let jointed = self.figure.extent(self.mass, pitch).ok().filter(|_| self.figure.model != RiderModel::Block);
        jointed.map_or(of_block, |(low, _)| -low.y - self.rider_size.y / 2.0)
    }

    /// Whether the search may add this to a rig, or take it away.
    pub(super) fn may_change(&self, extra: Extra) -> bool {
        self.allowed.has(extra) && !self.required.has(extra)
    }

    /// The peak that the search steers by: the user's limit, or about that at which an injury limit is reached.
    pub(super) fn bearable_g(&self) -> f64 {
        self.max_g.min(if self.figure.is_lying() { CLIP_LIMIT } else { DRI_LIMIT })
    }

    /// The rider that is assumed, in words.
    pub(super) fn rider(&self) -> String {
        let attitude = match self.turning {
            true => {
                format!("It is free to turn, and comes down pitched by up to {:.0}°", self.spreads.pitch.to_degrees())
            }
            false => "It is held level, though a real one may tumble; --turning lets it".to_owned(),
        };
        format!("{}. {attitude}", self.figure.words(self.units.length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flight_off_a_ramp_is_a_parabola() {
        let flight = Flight::off_ramp(20.0, 30_f64.to_radians(), 2.0);
        let range = 400.0 * 60_f64.to_radians().sin() / G;
        assert!((flight.range(2.0) - range).abs() < 1e-9 && (flight.height_at(range) - 2.0).abs() < 1e-9);
        let (shift, velocity) = flight.arrival(2.0, 1.1);
        assert!((shift - 0.21 * range).abs() < 1e-9 && (velocity.length() - 22.0).abs() < 1e-9);
    }
}
