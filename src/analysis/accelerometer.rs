//! What an accelerometer on the rider reads: every force but gravity, in g, along the rider's own axes.

use super::filter::{Class, WHOLE_BODY};
use crate::model::layout::{Regions, Sample};
use crate::scenario::units::STANDARD_GRAVITY;
use glam::{DVec3, Vec3};

pub(crate) struct Accelerometer {
    /// Unfiltered.
    pub(super) readings: Vec<DVec3>,
    interval: f64,
}

impl Accelerometer {
    pub(crate) fn new(samples: &[Sample], interval: f64) -> Self {
        let reading = |sample: &Sample| (sample.orientation.conjugate() * sample.acceleration).as_dvec3();
        Self { readings: samples.iter().map(|sample| reading(sample) / STANDARD_GRAVITY).collect(), interval }
    }

    /// On one segment of a person.
    pub(crate) fn on_region(regions: &[Regions], region: fn(&Regions) -> Vec3, interval: f64) -> Self {
        Self { readings: regions.iter().map(|own| region(own).as_dvec3() / STANDARD_GRAVITY).collect(), interval }
    }

    /// After the CFC 60 filter.
    pub(crate) fn g_load(&self) -> Vec<DVec3> {
        WHOLE_BODY.filter(&self.readings, self.interval)
    }

    /// After a filter of the same sort that halves the power at this frequency, in Hz.
    pub(crate) fn through(&self, bandwidth: f64) -> Vec<DVec3> {
        Class::of_bandwidth(bandwidth).filter(&self.readings, self.interval)
    }

    pub(super) fn peak(&self) -> f64 {
        self.g_load().into_iter().map(DVec3::length).fold(0.0, f64::max)
    }

    pub(super) fn resultant(&self, class: Class) -> Vec<f64> {
        class.filter(&self.readings, self.interval).into_iter().map(DVec3::length).collect()
    }
}
