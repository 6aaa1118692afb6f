//! Reads the travel and the force of a press test, as a crush curve and a strength.

use super::crush_curve::LATEST_PEAK;
use super::headings::{Aliases, Layout};
use super::limits;
use super::sheet::Sheet;
use super::tables::{CrushCurve, Material};
use super::units::Dimension;
use crate::error::InputError;
use glam::DVec2;
use itertools::Itertools;
use std::path::Path;

const COLUMNS: [&str; 2] = ["travel", "force"];
const ALIASES: [Aliases; 2] = [
    Aliases {
        unless: &["travel"],
        headings: &[
            ("compressive_extension", "travel"),
            ("compressive_displacement", "travel"),
            ("displacement", "travel"),
            ("deflection", "travel"),
            ("deformation", "travel"),
            ("extension", "travel"),
            ("crosshead", "travel"),
            ("position", "travel"),
            ("stroke", "travel"),
        ],
    },
    Aliases { unless: &["force"], headings: &[("compressive_load", "force"), ("load", "force")] },
];

/// The platen has met the box once the force is this share of the greatest in the first half of the travel.
const TOUCH: f64 = 0.05;
/// Past the peak, the rows in each step of this much strain become one point.
const BIN: f64 = 0.02;
/// The box is flat once it bears this many times its strength, or at this strain.
const FLAT: (f64, f64) = (2.0, 0.95);
/// A test that stops short, under its peak load, is taken to go on level to this strain.
const USUAL_END: f64 = 0.9;

/// The travel from the first row, and the force, while the platen advances. A press may count either as negative.
fn loading(sheet: &Sheet) -> Result<Vec<DVec2>, InputError> {
    let mut rows = Vec::new();
    for row in sheet.rows() {
        let cell =
            |column: &str, dimension| row.quantity(column, dimension)?.ok_or_else(|| row.error(column, "is empty"));
        rows.push(DVec2::new(cell("travel", Dimension::Length)?.0, cell("force", Dimension::Force)?.0));
    }
    let start = DVec2::X * rows.first().map_or(0.0, |row| row.x);
    let (signs, mut furthest) = (rows.iter().map(|row| row - start).sum::<DVec2>().signum(), f64::MIN);
    let advances = |row: &DVec2| {
        furthest = furthest.max(row.x);
        row.x == furthest
    };
    Ok(rows.into_iter().map(|row| (row - start) * signs + start.abs()).filter(advances).collect())
}

/// The pairs, and the peak load.
fn read(path: &Path, height: f64) -> Result<(Vec<[f64; 2]>, f64), InputError> {
    let layout = Layout {
        needed: &COLUMNS,
        numeric: &COLUMNS,
        aliases: &ALIASES,
        columns: &[],
        naming: None,
        unit: None,
        unit_setting: "its heading",
    };
    let rows = loading(&Sheet::open(path, &layout)?)?;
    let refuse = |cause: String, help: &str| Err(InputError::new(format!("{} {cause}", path.display())).help(help));
    let middle = rows.first().zip(rows.last()).map_or(0.0, |(first, last)| first.x.midpoint(last.x));
    let most = rows.iter().filter(|row| row.x <= middle).map(|row| row.y).fold(0.0, f64::max);
    let Some(touch) = rows.iter().position(|row| most > 0.0 && row.y > TOUCH * most) else {
        return refuse(
            "shows no force".to_owned(),
            "give a row for each reading, from before the peak until the box is flat",
        );
    };
    // A table that begins under load has its travel from the top of the box.
    let origin = touch.checked_sub(1).map_or(0.0, |before| rows[before].x);
    let points = Vec::from_iter(rows[touch..].iter().map(|row| DVec2::new((row.x - origin) / height, row.y.max(0.0))));
    let end = points[points.len() - 1].x;
    if !(LATEST_PEAK..=1.05).contains(&end) {
        let cause = format!("has a travel of {} m, on a box {height} m high", (end * height) as f32);
        let help = "press the box by at least a quarter; a bare travel is in m, so put its unit in the heading, as in `travel (mm)`";
        return refuse(cause, help);
    }
    let early = points.iter().enumerate().filter(|point| point.1.x <= LATEST_PEAK).rev();
    let Some((at, peak)) = early.max_by(|a, b| a.1.y.total_cmp(&b.1.y)).filter(|peak| peak.1.x >= 1e-4) else {
        return refuse("shows no rise to a peak".to_owned(), "add the readings from before the box buckled");
    };
    let is_flat = |point: &DVec2| point.y > FLAT.0 * peak.y || point.x > FLAT.1;
    let after = points[at + 1..].iter().filter(|point| point.x > peak.x).take_while_inclusive(|point| !is_flat(point));
    let mut pairs = vec![[0.0; 2], [peak.x, 1.0]];
    for (_, bin) in &after.chunk_by(|point| ((point.x - peak.x) / BIN) as u32) {
        let (count, sum) = bin.fold((0.0, DVec2::ZERO), |all, point| (all.0 + 1.0, all.1 + point));
        pairs.push([(sum.x / count).min(1.0), (sum.y / count / peak.y).min(FLAT.0)]);
    }
    let [strain, share] = pairs[pairs.len() - 1];
    pairs.extend((share < 1.0 && strain < USUAL_END - BIN).then_some([USUAL_END, share]));
    Ok((pairs, peak.y))
}

impl Material {
    /// With the curve and the strength that its press test shows, in place of that file.
    pub(crate) fn with_test_read(&self, table: &str) -> Result<Self, InputError> {
        let Some(CrushCurve::File(path)) = &self.crush_curve else { return Ok(self.clone()) };
        let key = format!("{table}.crush_curve");
        let size = self.tested_size.ok_or_else(|| {
            InputError::about(&key, "is a press test, and needs `tested_size`")
                .help("give the box's [length, height, width]")
        })?;
        limits::SIZE.check(table, "tested_size", size)?;
        if self.strength.is_some() {
            return Err(InputError::about(&format!("{table}.strength"), "is given by the press test as well")
                .help("remove it; `strength_factor` scales what the test shows"));
        }
        let (pairs, strength) = read(path, size[1]).map_err(|error| match error.place {
            Some(_) => error,
            None => error.or_at(key),
        })?;
        Ok(Self { crush_curve: Some(CrushCurve::Pairs(pairs)), strength: Some(strength), ..self.clone() })
    }
}
