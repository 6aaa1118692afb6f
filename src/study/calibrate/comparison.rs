//! A simulated drop as the sensor would have read it, beside what the sensor did read.

use super::impact::{Impact, Reading};
use crate::analysis::Accelerometer;
use crate::model::constants::IN_CONTACT;
use crate::scenario::units::STANDARD_GRAVITY;
use crate::simulation::Simulation;
use glam::DVec3;
use itertools::Itertools;

/// The two clocks are matched by least squares. First contact may be this long before the onset, or after it, in s.
const LAGS: [f64; 2] = [-0.04, 0.06];
/// The readings in each such time, in s, make one residual. So a fast logger's ringing counts for little.
const BIN: f64 = 0.0049;

/// The first peak, within this time of the onset, is not chaotic. Its tolerance is this many times as wide.
const EARLY: (f64, f64) = (0.025, 4.0);

fn bins(impact: &Impact) -> impl Iterator<Item = &[Reading]> {
    impact.readings.chunk_by(|a, b| (a.time / BIN).floor() == (b.time / BIN).floor())
}

/// When the rider first touched something.
pub(super) fn first_contact(run: &Simulation) -> Option<f64> {
    run.trace.samples.iter().position(|sample| sample.flags.has(IN_CONTACT)).map(|at| at as f64 * run.trace.interval)
}

/// How long a run must go on after first contact.
pub(super) fn needed_time(impact: &Impact) -> f64 {
    impact.duration() + LAGS[1] + 0.03
}

/// It reads nothing by default.
#[derive(Clone, Debug, Default)]
pub(super) struct Simulated {
    /// In g, along the blow, after the sensor's filter.
    values: Vec<f64>,
    interval: f64,
    /// The time of the run that matches the measured onset.
    onset: f64,
    /// In body-steps, with those of a step that has no bodies.
    pub work: f64,
}

impl Simulated {
    pub(super) fn of(run: &Simulation, impact: &Impact) -> Self {
        let (Some(contact), interval) = (first_contact(run), run.trace.interval) else { return Self::default() };
        let readings = Accelerometer::new(&run.trace.samples, interval).through(impact.bandwidth);
        let blow = readings.iter().skip((contact / interval) as usize).take((0.1 / interval) as usize);
        let along = blow.sum::<DVec3>().normalize_or(DVec3::Y);
        let mut own = Self {
            values: readings.iter().map(|each| each.dot(along)).collect(),
            interval,
            onset: contact,
            work: run.work(),
        };
        for (range, steps) in [(LAGS, 200), ([-5e-4, 5e-4], 50)] {
            let middle = own.onset;
            let tried = (0..=steps).map(|step| {
                own.onset = middle + range[0] + (range[1] - range[0]) * f64::from(step) / f64::from(steps);
                (own.onset, own.residuals(impact).iter().map(|each| each * each).sum::<f64>())
            });
            own.onset = tried.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(middle, |best| best.0);
        }
        own
    }

    /// At this time from the measured onset.
    pub(super) fn at(&self, time: f64) -> f64 {
        // Before the run it falls freely.
        let Some(last) = self.values.len().checked_sub(1).filter(|_| self.onset + time >= 0.0) else { return 0.0 };
        let place = ((self.onset + time) / self.interval).clamp(0.0, last as f64);
        let (before, after) = (self.values[place as usize], self.values[place.ceil() as usize]);
        before + (after - before) * place.fract()
    }

    /// The errors under Cauchy's loss. When the next box buckles is chaotic, so a peak at the wrong time must count for little.
    pub(super) fn residuals(&self, impact: &Impact) -> Vec<f64> {
        let softened = |(error, bin): (f64, &[Reading])| {
            let tolerance = impact.tolerance * if bin[0].time < EARLY.0 { EARLY.1 } else { 1.0 };
            (tolerance * (error / tolerance).powi(2).ln_1p().sqrt()).copysign(error)
        };
        self.errors(impact).into_iter().zip(bins(impact)).map(softened).collect()
    }

    /// Simulated less measured, in g. A clipped reading counts only where the simulation is under it.
    pub(super) fn errors(&self, impact: &Impact) -> Vec<f64> {
        let residual = |own: &Reading| (self.at(own.time) - own.g).min(if own.is_clipped { 0.0 } else { f64::MAX });
        bins(impact).map(|bin| bin.iter().map(residual).sum::<f64>() / bin.len() as f64).collect()
    }
}

/// What a trace shows, at the times of the sensor's readings.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(super) struct Figures {
    pub peak_g: f64,
    /// In m/s.
    pub speed_change: f64,
}

impl Figures {
    pub(super) fn of(impact: &Impact, g: impl Fn(&Reading) -> f64) -> Self {
        let area = |(a, b): (&Reading, &Reading)| (g(a).midpoint(g(b)) - 1.0).max(0.0) * (b.time - a.time);
        Self {
            peak_g: impact.readings.iter().map(&g).fold(0.0, f64::max),
            speed_change: STANDARD_GRAVITY * impact.readings.iter().tuple_windows().map(area).sum::<f64>(),
        }
    }
}
