//! The range that each kind of value may take.

use crate::error::InputError;

/// The most bodies in a scenario.
pub(crate) const MAX_BODIES: u64 = 4_000_000;
/// The most steps in a run.
pub(crate) const MAX_STEPS: u64 = 1_000_000_000;
/// In m/s.
pub(crate) const MAX_SPEED: f64 = 1e4;
/// The most materials in use.
pub(super) const MAX_MATERIALS: usize = 256;
/// The largest scenario file, in bytes and in tokens as `size` counts them.
pub(super) const MAX_FILE_BYTES: u64 = 16 << 20;
pub(super) const MAX_TOKENS: usize = 9_000_000;
/// The most `[[import]]` and `[[shatter]]` tables.
pub(super) const MAX_IMPORTS: usize = 5_000;
pub(super) const MAX_SHATTERS: usize = 10_000;
/// The most `[[mesh]]` tables, and triangles in all of them; and the largest file of one. The triangles fit in 128 MiB.
pub(super) const MAX_MESHES: usize = 1000;
pub(super) const MAX_TRIANGLES: usize = 2_500_000;
pub(super) const MAX_MESH_BYTES: u64 = 1 << 30;
/// The most `[[joint]]` tables, and joints in all, with those of sheets, mats and wraps. The latter fit in 128 MiB.
pub(crate) const MAX_JOINT_TABLES: usize = 1000;
pub(super) const MAX_JOINTS: usize = 500_000;
/// The most `[[sheet]]` tables, and `[[mat]]` tables. Each mat has a number of eight bits.
pub(super) const MAX_SHEETS: usize = 10_000;
pub(super) const MAX_MATS: usize = 250;
/// The most materials in use that have a stress curve or a crush curve, and the most points in one. They fit in a uniform buffer.
pub(super) const MAX_CURVES: usize = 16;
pub(super) const MAX_CURVE_POINTS: usize = 64;
/// The most bodies and meshes with a `motion`.
pub(super) const MAX_DRIVES: usize = 256;
/// The most sources, and sinks; and the most bodies that one source pours in a run, so that all their ids fit in a word.
pub(super) const MAX_SOURCES: usize = 40;
pub(super) const MAX_POURED: u64 = 100_000_000;

/// The largest CSV file, in bytes and in rows.
pub(super) const MAX_SHEET_BYTES: u64 = 256 << 20;
pub(super) const MAX_ROWS: usize = 2_000_000;

/// The least and greatest value, and the unit to print them in.
#[derive(Clone, Copy)]
pub(super) struct Range(pub f64, pub f64, pub &'static str);

pub(super) const SIZE: Range = Range(1e-4, 1e4, " m");
pub(super) const GAP: Range = Range(0.0, 1e4, " m");
pub(super) const POSITION: Range = Range(-1e7, 1e7, " m");
pub(super) const MASS: Range = Range(1e-10, 1e12, " kg");
pub(super) const FILL: Range = Range(0.0, 1e12, " kg");
pub(super) const SPEED: Range = Range(0.0, MAX_SPEED, " m/s");
pub(super) const VELOCITY: Range = Range(-1e4, 1e4, " m/s");
pub(super) const SPIN: Range = Range(-1e5, 1e5, " rad/s");
pub(super) const START: Range = Range(0.0, 1e6, " s");
pub(super) const FRICTION: Range = Range(0.0, 10.0, "");
pub(super) const FRACTION: Range = Range(0.0, 1.0, "");
pub(super) const DAMPING: Range = Range(0.0, 1e12, " N s/m");
pub(super) const STIFFNESS: Range = Range(1e-3, 1e13, " N/m");

impl Range {
    /// Refuses the first of `values` that lies outside, naming `table.key`.
    pub(super) fn check(self, table: &str, key: &str, values: impl IntoIterator<Item = f64>) -> Result<(), InputError> {
        let Self(low, high, unit) = self;
        let Some(value) = values.into_iter().find(|value| !(low..=high).contains(value)) else { return Ok(()) };
        let cause = match value {
            _ if !value.is_finite() => "must be a finite number",
            _ if value <= 0.0 && low > 0.0 => "must be positive",
            _ if value < 0.0 && low == 0.0 => "cannot be negative",
            _ => "is outside its limits",
        };
        let key = if table.is_empty() { key.to_owned() } else { format!("{table}.{key}") };
        let help = format!("give a value from {} to {}{unit}", short(low), short(high));
        Err(InputError::about(&key, format!("{cause}: it is {}{unit}", short(value))).help(help))
    }
}

fn short(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-3..1e6).contains(&value.abs());
    if is_plain { format!("{}", value as f32) } else { format!("{:e}", value as f32) }
}

/// The keys `start` and `end` of a table.
pub(super) fn check_span(table: &str, start: f64, end: Option<f64>) -> Result<(), InputError> {
    START.check(table, "start", [start])?;
    START.check(table, "end", end)?;
    match end {
        Some(end) if end <= start => Err(InputError::about(&format!("{table}.end"), "is no later than `start`")
            .help("both are times from the start of the run")),
        _ => Ok(()),
    }
}

pub(super) fn check_tables(list: &str, count: usize, most: usize) -> Result<(), InputError> {
    if count <= most {
        return Ok(());
    }
    let cause = format!("there are {count} [[{list}]] tables, over the limit of {most}");
    Err(InputError::at(format!("{list}.{most}"), cause).help("use fewer"))
}

/// In s. A rider's trace is kept whole, at about 1 MB a second.
pub(crate) fn longest_duration(has_rider: bool) -> f64 {
    if has_rider { 1e3 } else { 1e6 }
}
