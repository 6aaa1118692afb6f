//! Finds the impact in a log, and puts it in g along the blow, with gravity.

use super::log::{Log, median};
use crate::error::InputError;
use crate::scenario::units::STANDARD_GRAVITY;
use glam::DVec3;
use itertools::Itertools;
use std::ops::Range;

/// The impact is where the readings sum to most over this time, in s. A knock on the sensor is too short to win.
const WINDOW: f64 = 0.1;
/// It must change the speed by this much in that time, in m/s, and peak at this many g.
const LEAST_BLOW: (f64, f64) = (0.7, 2.0);
/// It lasts while the mean over this time is over this many g, and at most for the longest time. It begins at the least peak.
const QUIET: (f64, f64) = (0.03, 1.3);
const LONGEST: f64 = 1.0;
/// What is compared goes on for this long before it and after it.
const MARGIN: f64 = 0.04;
/// The sensor is taken to be at rest, or in the hand, this long before and after it.
const STILL: Range<f64> = -2.0..1.5;
/// The tolerance is this many times the noise, or else this share of the usual reading.
const TOLERANCE: (f64, f64) = (2.0, 0.1);
/// The ranges that accelerometers have, in g.
const USUAL_RANGES: [f64; 6] = [2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
/// What 1 g reads in each unit that a log may be in without saying so.
const UNITS: [(&str, f64); 3] = [("g", 1.0), ("m/s2", STANDARD_GRAVITY), ("mg", 1000.0)];

/// What the user knows of the sensor.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sensor {
    /// The headings of the time, and of one axis or three.
    pub columns: Vec<String>,
    /// These two are in g.
    pub unit: Option<f64>,
    pub range: Option<f64>,
    /// In Hz.
    pub bandwidth: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    /// From the onset.
    pub time: f64,
    pub g: f64,
    /// The truth is this or more.
    pub is_clipped: bool,
}

pub(super) struct Impact {
    pub name: String,
    /// When it begins in the log, in s.
    pub onset: f64,
    pub readings: Vec<Reading>,
    /// These two are in Hz.
    pub rate: f64,
    pub bandwidth: f64,
    /// An error that is well over this, in g, is no noise.
    pub tolerance: f64,
    /// Of the log, in g.
    pub unit: f64,
    pub has_gravity: bool,
    /// The time of another blow that is nearly as hard.
    pub rival: Option<f64>,
}

impl Log {
    fn during(&self, times: Range<f64>) -> &[(f64, DVec3)] {
        let [first, last] = [times.start, times.end].map(|time| self.readings.partition_point(|own| own.0 < time));
        &self.readings[first..last]
    }

    /// For each reading, the mean size of those in the window from it.
    fn window_means(&self) -> Vec<f64> {
        let mut sums = vec![0.0];
        self.readings.iter().for_each(|own| sums.push(sums[sums.len() - 1] + own.1.length()));
        let whole =
            median(self.readings.iter().map(|own| self.during(own.0..own.0 + WINDOW).len() as f64)).unwrap_or(1.0);
        let mean = |(at, own): (usize, &(f64, DVec3))| {
            let count = self.during(own.0..own.0 + WINDOW).len().min(self.readings.len() - at);
            (sums[at + count] - sums[at]) / whole.max(count as f64)
        };
        self.readings.iter().enumerate().map(mean).collect()
    }

    /// When each whole window begins, and its mean reading.
    fn windows(&self) -> impl Iterator<Item = (f64, DVec3)> {
        let windows = self.readings.chunk_by(|a, b| (a.0 / WINDOW).floor() == (b.0 / WINDOW).floor());
        windows
            .filter(|window| window.len() > 1)
            .map(|window| (window[0].0, window.iter().map(|own| own.1).sum::<DVec3>() / window.len() as f64))
    }

    /// The size of the mean reading in a window, as the median over these times.
    fn level(&self, times: impl Fn(f64) -> bool) -> Option<f64> {
        median(self.windows().filter(|window| times(window.0)).map(|window| window.1.length()))
    }
}

/// The size of a reading at which an axis is clipped, in the file's unit: the range that the user gives, or the greatest
/// reading if it repeats or is a usual range.
fn ceiling(blow: &[(f64, DVec3)], unit: f64, range: Option<f64>, has_gravity: bool) -> f64 {
    let sizes = || blow.iter().map(|own| own.1.abs().max_element());
    let most = sizes().fold(0.0, f64::max);
    let is_most = |size: &f64| *size >= most * (1.0 - 1e-6);
    let repeats =
        sizes().filter(is_most).count() >= 3 || sizes().tuple_windows().any(|(a, b)| is_most(&a) && is_most(&b));
    let is_usual = USUAL_RANGES.iter().any(|usual| (most * unit / usual - 1.0).abs() < 1.5e-3);
    match range {
        Some(range) => 0.98 * (range - f64::from(u8::from(!has_gravity))) / unit,
        None if repeats || is_usual => 0.995 * most,
        None => f64::INFINITY,
    }
}

/// Where the readings sum to most.
struct Blow<'a> {
    log: &'a Log,
    start: f64,
    /// Their mean size and their greatest, in the file's unit.
    mean: f64,
    peak: f64,
}

impl Blow<'_> {
    fn readings(&self) -> &[(f64, DVec3)] {
        self.log.during(self.start..self.start + WINDOW)
    }

    fn is_near(&self, time: f64) -> bool {
        STILL.contains(&(time - self.start))
    }

    /// The log's unit, and whether it has gravity. With gravity it reads 1 g at rest and 0 as it falls; without, 0 and -1 g.
    fn scale(&self, sensor: &Sensor) -> Result<(f64, bool), InputError> {
        let (log, up) = (self.log, self.readings().iter().map(|own| own.1).sum::<DVec3>().normalize_or(DVec3::X));
        let (rest, end) = (log.level(|time| !self.is_near(time)), log.readings[log.readings.len() - 1].0);
        let settled = rest.or_else(|| log.level(|time| time > (self.start + 0.3).max(end - 0.3))).unwrap_or_default();
        let falling =
            log.windows().filter(|window| self.is_near(window.0)).map(|window| -window.1.dot(up)).fold(0.0, f64::max);
        let unit_if = |one_g: f64| UNITS.iter().find(|unit| (0.75..1.33).contains(&(one_g / unit.1)));
        let shown = if falling > 2.0 * settled { unit_if(falling) } else { unit_if(settled) };
        let unit = sensor.unit.or(log.unit).or(shown.map(|unit| unit.1.recip())).ok_or_else(|| {
            InputError::new(format!(
                "the unit of {} cannot be told, since it reads 1 g neither at rest nor as it falls",
                log.name
            ))
            .help(
                "put the unit in its headings, or give --unit g or --unit m/s2; and check that it has an impact in it",
            )
        })?;
        if let Some((word, _)) = rest.and_then(unit_if).filter(|_| settled * unit > 2.0) {
            let cause = format!("{} reads {:.1} g at rest, so it seems to be in {word}", log.name, settled * unit);
            return Err(InputError::new(cause).help("correct its headings, or give --unit"));
        }
        Ok((unit, rest.map_or(falling * unit < 0.6, |rest| rest * unit > 0.5)))
    }

    /// When the impact begins and ends. `in_g` has gravity.
    fn span(&self, in_g: impl Fn(DVec3) -> f64) -> [f64; 2] {
        let is_loud = |from: f64| {
            let readings = self.log.during(from..from + QUIET.0);
            readings.iter().map(|own| in_g(own.1)).sum::<f64>() > QUIET.1 * readings.len() as f64
        };
        let top = self.readings().iter().find(|own| own.1.length() == self.peak).map_or(self.start, |own| own.0);
        let steps = |sign: f64| (0..100).map(move |step| top + sign * LONGEST * f64::from(step) / 100.0);
        let before = steps(-1.0)
            .find(|time| !is_loud(time - QUIET.0) && !is_loud(time - 2.0 * QUIET.0))
            .unwrap_or(top - LONGEST);
        let onset = self
            .log
            .during(before - QUIET.0..top)
            .iter()
            .find(|own| in_g(own.1) > LEAST_BLOW.1)
            .map_or(top, |own| own.0);
        let after = steps(1.0).find(|time| !is_loud(*time) && !is_loud(time + QUIET.0)).unwrap_or(top + LONGEST);
        [onset, after.min(onset + LONGEST)]
    }
}

impl Impact {
    pub(super) fn find(log: &Log, sensor: &Sensor) -> Result<Self, InputError> {
        let none = |why: String| {
            InputError::new(format!("{} has no impact in it: {why}", log.name))
                .help("record from before the drop until the weight is at rest, and check --unit")
        };
        let means = log.window_means();
        let best = means.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or_default();
        let start = log.readings[best].0;
        let peak = log.during(start..start + WINDOW).iter().map(|own| own.1.length()).fold(0.0, f64::max);
        let blow = Blow { log, start, mean: means[best], peak };
        let usual = median(log.readings.iter().filter(|own| !blow.is_near(own.0)).map(|own| own.1.length()));
        if usual.is_some_and(|usual| blow.mean <= 1.3 * usual) {
            return Err(none("its readings hardly change".to_owned()));
        }
        let (unit, has_gravity) = blow.scale(sensor)?;
        let change = (blow.mean * unit - f64::from(u8::from(has_gravity))) * STANDARD_GRAVITY * WINDOW;
        if change < LEAST_BLOW.0 || peak * unit < LEAST_BLOW.1 {
            return Err(none(format!(
                "its hardest moment peaks at {:.1} g, and is too slight or too short for a landing",
                peak * unit
            )));
        }

        let ceiling = ceiling(log.during(start - LONGEST / 2.0..start + LONGEST), unit, sensor.range, has_gravity);
        let is_clipped = |reading: DVec3| reading.abs().max_element() >= ceiling;
        let sum = |clipped: bool| {
            blow.readings().iter().map(|own| own.1).filter(|own| is_clipped(*own) == clipped).sum::<DVec3>()
        };
        // Clipping turns a reading.
        let along = (sum(false) + 0.01 * sum(true)).normalize_or(DVec3::X);
        let is_size_alone = log.axes == 1 && log.readings.iter().all(|own| own.1.x >= 0.0);
        let in_g = |reading: DVec3| match reading.dot(along) * unit {
            g if has_gravity => g,
            g if is_size_alone && g < QUIET.1 => 1.0 - g,
            g => 1.0 + g,
        };
        let [onset, last_loud] = blow.span(in_g);
        let reading =
            |own: &(f64, DVec3)| Reading { time: own.0 - onset, g: in_g(own.1), is_clipped: is_clipped(own.1) };
        let readings = Vec::from_iter(log.during(onset - MARGIN..last_loud + MARGIN).iter().map(reading));
        let around = log.during(onset - 0.25..last_loud + 0.25);
        let rate = (around.len() - 1) as f64 / (around[around.len() - 1].0 - around[0].0);
        if readings.iter().filter(|own| own.g > QUIET.1).count() < 3 || !rate.is_finite() {
            return Err(InputError::new(format!("{} has under 3 readings in its impact", log.name))
                .help("record at the sensor's fastest rate"));
        }
        let is_rival = |(own, mean): &(&(f64, DVec3), &f64)| !blow.is_near(own.0) && **mean > 0.7 * blow.mean;
        let rival = log.readings.iter().zip(&means).find(is_rival).map(|other| other.0.0);
        let noise = median(readings.iter().tuple_windows().map(|(a, b)| (b.g - a.g).abs())).unwrap_or_default();
        let level = median(readings.iter().map(|own| own.g).filter(|g| *g > QUIET.1)).unwrap_or(1.0);
        let tolerance = (TOLERANCE.0 * noise).max(TOLERANCE.1 * level);
        let bandwidth = sensor.bandwidth.unwrap_or(rate / 2.0);
        Ok(Self { name: log.name.clone(), onset, readings, rate, bandwidth, tolerance, unit, has_gravity, rival })
    }

    /// From the onset to the last reading that is compared.
    pub(super) fn duration(&self) -> f64 {
        self.readings.last().map_or(0.0, |last| last.time)
    }

    pub(super) fn clipped(&self) -> usize {
        self.readings.iter().filter(|own| own.is_clipped).count()
    }

    pub(super) fn unit_name(&self) -> String {
        let usual = UNITS.iter().find(|unit| (unit.1 * self.unit - 1.0).abs() < 1e-6);
        usual.map_or_else(|| format!("units of {} g", self.unit as f32), |unit| unit.0.to_owned())
    }
}
