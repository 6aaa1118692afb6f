//! The rider's trace, averaged down to about 10 kHz where the step is shorter than that.

use super::person::Person;
use crate::model::layout::{Regions, Sample};
use crate::scenario::Scene;
use crate::scenario::rig::{CHEST, HEAD, PELVIS};
use glam::{Quat, Vec3};
use std::sync::Arc;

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
    /// One for each sample if the rider is a person, and else none.
    pub regions: Vec<Regions>,
    person: Option<Arc<Person>>,
    /// The steps in a sample, and how many of them the last sample has so far.
    stride: u32,
    pub(super) filled: u32,
}

impl Regions {
    fn add(&mut self, other: &Self, share: f32) {
        self.head += other.head * share;
        self.chest += other.chest * share;
        self.pelvis += other.pelvis * share;
    }
}

impl Trace {
    pub(super) fn new(time_step: f64, scene: &Scene) -> Self {
        Self::empty(time_step, Person::of(scene).map(Arc::new))
    }

    fn empty(time_step: f64, person: Option<Arc<Person>>) -> Self {
        let stride = ((SHORTEST_INTERVAL / time_step * (1.0 + 1e-9)) as u32).max(1);
        Self {
            interval: time_step * f64::from(stride),
            samples: Vec::new(),
            regions: Vec::new(),
            person,
            stride,
            filled: stride,
        }
    }

    /// The same trace, for so many steps of another length. Each new sample is the mean of the old ones over its time, so no
    /// impulse is lost.
    pub(super) fn resampled(&self, time_step: f64, steps: u32) -> Self {
        let mut new = Self::empty(time_step, self.person.clone());
        let (ratio, last) = (new.interval / self.interval, self.samples.len().saturating_sub(1));
        let count = if self.samples.is_empty() { 0 } else { steps.div_ceil(new.stride) };
        for [start, end] in (0..count).map(|at| [at, at + 1].map(|at| f64::from(at) * ratio)) {
            let first = self.samples[(start as usize).min(last)];
            let mut mean = Sample { acceleration: Vec3::ZERO, braking: 0.0, compression: 0.0, ..first };
            let mut regions = self
                .regions
                .get((start as usize).min(last))
                .map(|own| Regions { lowest: own.lowest, ..Regions::default() });
            for at in start as usize..end.ceil() as usize {
                let (old, share) =
                    (&self.samples[at.min(last)], (end.min(at as f64 + 1.0) - start.max(at as f64)) / ratio);
                mean.acceleration += old.acceleration * share as f32;
                regions.iter_mut().for_each(|own| own.add(&self.regions[at.min(last)], share as f32));
                mean.braking += old.braking * share as f32;
                mean.compression += old.compression * share as f32;
                (mean.impact_speed, mean.flags) = (mean.impact_speed.max(old.impact_speed), mean.flags | old.flags);
            }
            new.samples.push(mean);
            new.regions.extend(regions);
        }
        Self { filled: (steps + new.stride - 1) % new.stride + 1, ..new }
    }

    /// Counts a sudden change in the velocity of one of the rider's bodies as part of the last step. Before the first, it is
    /// only how the rider starts.
    pub(super) fn add_impulse(&mut self, body: usize, orientation: Quat, change: Vec3) {
        let acceleration = change / (self.interval as f32 * self.filled as f32 / self.stride as f32);
        if let Some(mean) = self.samples.last_mut() {
            mean.acceleration += acceleration * self.person.as_ref().map_or(1.0, |person| person.share(body));
        }
        if let Some(mean) = self.regions.last_mut() {
            let [head, chest, pelvis] =
                [HEAD, CHEST, PELVIS].map(|at| orientation.conjugate() * acceleration * f32::from(at == body));
            mean.add(&Regions { head, chest, pelvis, ..Regions::default() }, 1.0);
        }
    }

    /// The least height of any corner of the rider, which has this size if it is a block.
    pub(crate) fn lowest(&self, size: glam::DVec3) -> f64 {
        match self.person {
            Some(_) => self.regions.iter().map(|own| f64::from(own.lowest)).fold(f64::MAX, f64::min),
            None => self.samples.iter().map(|sample| sample.lowest(size)).fold(f64::MAX, f64::min),
        }
    }

    /// Puts these of another trace's samples in the place of these of its own.
    #[cfg(feature = "viewer")]
    pub(super) fn splice(&mut self, own: std::ops::Range<usize>, other: &Self, taken: std::ops::Range<usize>) {
        self.samples.splice(own.clone(), other.samples[taken.clone()].iter().copied());
        if self.person.is_some() {
            self.regions.splice(own, other.regions[taken].iter().copied());
        }
    }

    /// With only the samples from this one on.
    #[cfg(feature = "viewer")]
    pub(super) fn tail(&self, first: usize) -> Self {
        let regions = self.regions.get(first..).unwrap_or_default().to_vec();
        Self { samples: self.samples[first..].to_vec(), regions, person: self.person.clone(), ..*self }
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

    /// In each step there is a sample of each of the rider's bodies.
    pub(super) fn extend(&mut self, steps: Vec<Sample>) {
        for samples in steps.chunks(self.person.as_ref().map_or(1, |person| person.bodies())) {
            let (whole, regions) = self.person.as_ref().map(|person| person.combined(samples)).unzip();
            let step = whole.unwrap_or(samples[0]);
            match self.samples.last_mut().filter(|_| self.filled < self.stride) {
                Some(mean) => {
                    self.filled += 1;
                    mean.acceleration += (step.acceleration - mean.acceleration) / self.filled as f32;
                    mean.braking += (step.braking - mean.braking) / self.filled as f32;
                    mean.compression += (step.compression - mean.compression) / self.filled as f32;
                    mean.impact_speed = mean.impact_speed.max(step.impact_speed);
                    mean.flags |= step.flags;
                    if let Some((mean, regions)) = self.regions.last_mut().zip(regions) {
                        let (old, share) = (*mean, (self.filled as f32).recip());
                        mean.add(&old, -share);
                        mean.add(&regions, share);
                    }
                }
                None => {
                    self.filled = 1;
                    self.samples.push(step);
                    self.regions.extend(regions);
                }
            }
        }
    }
}
