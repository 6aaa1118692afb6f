//! What the headings of an accelerometer's log mean.

use crate::scenario::units::{self, Dimension, STANDARD_GRAVITY};

/// A log may have a clock and also the seconds since it began. The first that it has is used.
pub(super) const CLOCKS: [&str; 2] = ["seconds", "time"];
/// The same for the readings. Beside `ax`, `gx` is a gyroscope's.
pub(super) const READINGS: [&[&str]; 3] = [&["x", "y", "z"], &["gx", "gy", "gz"], &["acceleration"]];

/// Units that may end a heading with no brackets, with `_` for any mark.
const ENDINGS: [&str; 12] = ["m_s_2", "m_s2", "m_s²", "ms2", "mps2", "mg", "g", "s", "sec", "ms", "us", "ns"];
/// Words that only say that a column is an acceleration.
const FILLERS: [&str; 11] =
    ["accelerometer", "acceleration", "accel", "linear", "user", "axis", "gforce", "value", "raw", "acc", "gf"];
const RESULTANTS: [&str; 11] = ["", "a", "g", "t", "at", "total", "absolute", "abs", "magnitude", "resultant", "norm"];

/// The size of a unit of acceleration, in g.
pub(crate) fn acceleration_unit(unit: &str) -> Option<f64> {
    let unit = unit.trim().to_lowercase();
    match &unit[..] {
        "" => None,
        "mg" => Some(1e-3),
        "m_s_2" | "m_s2" | "m_s²" | "ms2" | "mps2" | "m s-2" | "ms-2" | "ms^-2" => Some(STANDARD_GRAVITY.recip()),
        _ => units::parse(&format!("1 {unit}"), Dimension::Acceleration).ok().map(|si| si / STANDARD_GRAVITY),
    }
}

/// The size of a unit of time, in s.
pub(super) fn time_unit(unit: &str) -> Option<f64> {
    Some(unit).filter(|unit| !unit.is_empty()).and_then(|unit| units::parse(&format!("1 {unit}"), Dimension::Time).ok())
}

/// The column's name, which is empty if it is of no use, and its unit.
pub(super) fn naming(heading: &str) -> (String, String) {
    let heading = heading.to_lowercase();
    let (words, brackets) = heading.split_at(heading.find(['(', '[']).unwrap_or(heading.len()));
    let words = words.trim().replace(|mark: char| !mark.is_alphanumeric(), "_");
    let split = |unit: &&'static str| Some((words.strip_suffix(unit)?.strip_suffix('_')?, *unit));
    let (words, ending) = ENDINGS.iter().find_map(split).unwrap_or((&words, ""));
    let unit = if brackets.is_empty() { ending } else { brackets.trim_matches(['(', ')', '[', ']', ' ']) };
    let word = words.replace('_', "");
    let rest = FILLERS.iter().fold(word.clone(), |rest, filler| rest.replace(filler, ""));
    let (name, unit) = match (&word[..], &rest[..]) {
        ("seconds" | "secondselapsed", _) => ("seconds", "s"),
        ("elapsed" | "elapsedtime", _) => ("seconds", unit),
        ("millis" | "milliseconds" | "ms", _) => ("time", "ms"),
        ("micros" | "microseconds", _) => ("time", "us"),
        ("t" | "time" | "timestamp" | "datetime" | "loggingtime", _) => ("time", unit),
        _ if word.is_empty() || !unit.is_empty() && acceleration_unit(unit).is_none() => ("", ""),
        (_, "x" | "y" | "z" | "gx" | "gy" | "gz") => (&rest[..], unit),
        (_, "ax" | "ay" | "az") => (&rest[1..], unit),
        ("g", _) => ("acceleration", "g"),
        (_, rest) if RESULTANTS.contains(&rest) => ("acceleration", unit),
        _ => ("", ""),
    };
    (name.to_owned(), unit.to_owned())
}
