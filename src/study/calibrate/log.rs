//! Reads an accelerometer's log, as phone apps and loggers write one.

use super::columns::{CLOCKS, READINGS, acceleration_unit, naming, time_unit};
use crate::error::InputError;
use crate::scenario::headings::Layout;
use crate::scenario::sheet::{Row, Sheet};
use crate::scenario::units::Dimension;
use glam::DVec3;
use itertools::{Itertools, iproduct};
use std::path::Path;

const NUMERIC: [&str; 9] = ["seconds", "time", "x", "y", "z", "gx", "gy", "gz", "acceleration"];
const LEAST_ROWS: usize = 10;
/// In s. A longer interval between readings cannot follow a drop; a longer step back in time begins another recording.
const LONGEST_INTERVAL: f64 = 0.05;
const LONGEST_DISORDER: f64 = 1.0;
const DAY: f64 = 86_400.0;

pub(super) struct Log {
    pub name: String,
    /// The time in s from the first, and the reading in the file's unit. An axis that it lacks reads zero.
    pub readings: Vec<(f64, DVec3)>,
    pub axes: usize,
    /// In g, if a heading gives it.
    pub unit: Option<f64>,
}

pub(super) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The table, its column of times, and its columns of readings. `own` has the user's headings for them.
fn open(path: &Path, own: &[String]) -> Result<(Sheet, &'static str, Vec<&'static str>), InputError> {
    let (name, text) = (path.display().to_string(), Sheet::text_of(path)?);
    let columns = Vec::from_iter(["seconds", "x", "y", "z"].into_iter().zip(own.iter().map(String::as_str)));
    for (clock, set) in iproduct!(CLOCKS, READINGS) {
        for axis in set {
            let (needed, naming) = (&[clock, axis], Some(naming as _));
            let layout = Layout {
                needed,
                numeric: &NUMERIC,
                aliases: &[],
                columns: &columns,
                naming,
                unit: None,
                unit_setting: "",
            };
            if own.is_empty() && !Sheet::has_header(&text, &layout) {
                continue;
            }
            let sheet = Sheet::of(name, text, &layout)?;
            let is_used = |axis: &&str| sheet.unit_of(axis).is_some() && (own.len() != 2 || *axis == "x");
            let axes = set.iter().copied().filter(is_used).collect();
            return Ok((sheet, clock, axes));
        }
    }
    Err(InputError::new(format!(
        "the columns of {name} cannot be told apart: no row names both a time and an acceleration"
    ))
    .help("give it a header such as `time (s),x (g),y (g),z (g)`, or name its own headings with --columns TIME,X,Y,Z"))
}

/// Of `12:34:56.789` or `12:34:56:789`, after any date and before any zone.
fn time_of_day(cell: &str) -> Option<f64> {
    let clock = cell.split([' ', 'T']).find(|word| word.contains(':'))?.split(['Z', '+', '-']).next()?;
    let parts: Vec<f64> = clock.split(':').map(|part| part.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    let weights: &[f64] = if parts.len() == 2 { &[60.0, 1.0] } else { &[3600.0, 60.0, 1.0, 1e-3] };
    Some(parts.iter().zip(weights).map(|(part, weight)| part * weight).sum()).filter(|time: &f64| time.is_finite())
}

/// `None` for a row of another sensor, which leaves these cells empty.
fn reading(row: &Row, clock: &str, axes: &[&str]) -> Result<Option<(f64, DVec3)>, InputError> {
    let mut values = DVec3::ZERO;
    for (at, axis) in axes.iter().enumerate() {
        let Some(cell) = row.text(axis)? else { return Ok(None) };
        values[at] = row.number(axis, cell, Dimension::Number)?;
    }
    let cell = row.text(clock)?.ok_or_else(|| row.error(clock, "is empty"))?;
    Ok(Some((time_of_day(cell).map_or_else(|| row.number(clock, cell, Dimension::Number), Ok)?, values)))
}

impl Log {
    pub(super) fn read(path: &Path, columns: &[String]) -> Result<Self, InputError> {
        let (name, (sheet, clock, axes)) = (path.display().to_string(), open(path, columns)?);
        let refuse = |cause: &str, help: &str| Err(InputError::new(format!("{name} {cause}")).help(help));
        let rows = sheet.rows().filter_map(|row| reading(&row, clock, &axes).transpose());
        let mut readings: Vec<(f64, DVec3)> = rows.collect::<Result<_, _>>()?;
        let intervals = readings.iter().tuple_windows().map(|(a, b)| b.0 - a.0).filter(|interval| *interval > 0.0);
        let Some(interval) = median(intervals).filter(|_| readings.len() >= LEAST_ROWS) else {
            return refuse(&format!("has under {LEAST_ROWS} readings at rising times"), "record the whole drop");
        };
        // With no unit, it is the one that gives a rate from 20 Hz to 20 kHz.
        let usual = [(0.5, 1.0), (50.0, 1e-3), (5e4, 1e-6)].into_iter().find(|unit| interval <= unit.0);
        let second = sheet.unit_of(clock).and_then(time_unit).unwrap_or(usual.map_or(1e-9, |unit| unit.1));
        if interval * second > 1.001 * LONGEST_INTERVAL {
            let cause =
                format!("has a reading every {} s, which is too slow to follow a drop", (interval * second) as f32);
            return refuse(&cause, "record at the sensor's fastest rate");
        }
        let start = readings[0].0;
        for (time, _) in &mut readings {
            *time = (*time - start) * second;
            // A time of day may pass midnight.
            *time += if (-DAY..-DAY / 2.0).contains(time) { DAY } else { 0.0 };
        }
        if let Some(two) = readings.windows(2).find(|two| two[1].0 < two[0].0 - LONGEST_DISORDER) {
            return refuse(
                &format!("goes back in time after {:.1} s", two[0].0),
                "give each recording a file of its own",
            );
        }
        readings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let units = axes.iter().filter_map(|axis| acceleration_unit(sheet.unit_of(axis)?)).dedup();
        let Ok(unit) = units.at_most_one() else {
            return refuse("has its axes in different units", "give them all in one");
        };
        Ok(Self { name, readings, axes: axes.len(), unit })
    }
}
