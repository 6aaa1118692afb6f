//! The rider's trace, averaged down to about 10 kHz where the step is shorter than that.

use crate::model::layout::Sample;
use glam::Vec3;

const SHORTEST_INTERVAL: f64 = 1e-4;
/// An acceleration of over this many m/s2 is steady if it keeps its direction through three spans of this many seconds.
const LEAST_ACCELERATION: f64 = 0.1;
const SPAN: f64 = 0.05;
/// In m/s. A landing is complete below this speed, and a rider that went faster was not rocking.
pub(crate) const STOPPED_SPEED: f64 = 0.5;
/// A rider that has not gone back at this speed is not rocking.
const ROCKING_SPEED: f64 = 0.01;

#[derive(Clone, Debug)]
pub(crate) struct Trace {
    /// The time from one sample to the next.
    pub interval: f64,
    pub samples: Vec<Sample>,
    /// The steps in a sample, and how many of them the last sample has so far.
    stride: u32,
    pub(super) filled: u32,
}

impl Trace {
    pub(super) fn new(time_step: f64) -> Self {
        let stride = ((SHORTEST_INTERVAL / time_step * (1.0 + 1e-9)) as u32).max(1);
        Self { interval: time_step * f64::from(stride), samples: Vec::new(), stride, filled: stride }
    }

    /// The same trace, for so many steps of another length. Each new sample is the mean of the old ones over its time, so no
    /// impulse is lost.
    pub(super) fn resampled(&self, time_step: f64, steps: u32) -> Self {
        let mut new = Self::new(time_step);
        let (ratio, last) = (new.interval / self.interval, self.samples.len().saturating_sub(1));
        let count = if self.samples.is_empty() { 0 } else { steps.div_ceil(new.stride) };
        for [start, end] in (0..count).map(|at| [at, at + 1].map(|at| f64::from(at) * ratio)) {
            let first = self.samples[(start as usize).min(last)];
            let mut mean = Sample { acceleration: Vec3::ZERO, braking: 0.0, compression: 0.0, ..first };
            for at in start as usize..end.ceil() as usize {
                let (old, share) =
                    (&self.samples[at.min(last)], (end.min(at as f64 + 1.0) - start.max(at as f64)) / ratio);
                mean.acceleration += old.acceleration * share as f32;
                mean.braking += old.braking * share as f32;
                mean.compression += old.compression * share as f32;
                (mean.impact_speed, mean.flags) = (mean.impact_speed.max(old.impact_speed), mean.flags | old.flags);
            }
            new.samples.push(mean);
        }
        Self { filled: (steps + new.stride - 1) % new.stride + 1, ..new }
    }

    /// Counts a sudden change of velocity as part of the last step. Before the first, it is only how the rider starts.
    pub(super) fn add_impulse(&mut self, change: Vec3) {
        if let Some(mean) = self.samples.last_mut() {
            mean.acceleration += change / (self.interval as f32 * self.filled as f32 / self.stride as f32);
        }
    }

    /// Whether its velocity is changing steadily, as at the start of a topple or at the top of a roll up a slope. Rocking
    /// does not count: it has then gone faster that way before, and come back.
    pub(crate) fn is_accelerating(&self) -> bool {
        let span = (SPAN / self.interval).ceil() as usize;
        let backward = || self.samples.iter().rev().map(|sample| sample.velocity.as_dvec3());
        let recent = Vec::from_iter(backward().step_by(span).take(4));
        let [last, _, _, first] = recent[..] else { return false };
        let (direction, least) = ((last - first).normalize_or_zero(), LEAST_ACCELERATION * span as f64 * self.interval);
        let slow = backward().take_while(|velocity| velocity.length() < STOPPED_SPEED);
        let mut earlier = slow.map(|velocity| velocity.dot(direction)).skip_while(|speed| *speed > -ROCKING_SPEED);
        recent.windows(2).all(|two| (two[0] - two[1]).dot(direction) > least)
            && !earlier.any(|speed| speed > last.dot(direction).max(ROCKING_SPEED))
    }

    pub(super) fn extend(&mut self, steps: Vec<Sample>) {
        for step in steps {
            match self.samples.last_mut().filter(|_| self.filled < self.stride) {
                Some(mean) => {
                    self.filled += 1;
                    mean.acceleration += (step.acceleration - mean.acceleration) / self.filled as f32;
                    mean.braking += (step.braking - mean.braking) / self.filled as f32;
                    mean.compression += (step.compression - mean.compression) / self.filled as f32;
                    mean.impact_speed = mean.impact_speed.max(step.impact_speed);
                    mean.flags |= step.flags;
                }
                None => {
                    self.filled = 1;
                    self.samples.push(step);
                }
            }
        }
    }
}
