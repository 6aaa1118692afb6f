//! What makes a box crush.

use super::crush_curve::Curve;
use super::limits::{self, FRACTION, Range};
use super::rig::Fabric;
use super::tables::{CrushCurve, Material};
use crate::error::InputError;
use glam::DVec3;

/// Relative humidity, and the share of its dry strength that a box keeps (Fibre Box Association).
const HUMIDITY: [(f64, f64); 6] = [(0.0, 1.0), (0.5, 1.0), (0.6, 0.9), (0.7, 0.8), (0.8, 0.68), (0.9, 0.48)];
/// The share of its strength that a box loses for each share of its side by which it is stacked off its neighbour's corners
/// (Park, 2010).
const LOSS_PER_OFFSET: f64 = 2.5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Board {
    edge_crush: f64,
    caliper: f64,
    /// Of a box of any size. Without it the strength is McKee's, times `measured`.
    strength: Option<f64>,
    measured: f64,
    /// For `strength_factor` and the humidity.
    factor: f64,
    side_strength: f64,
    offset_loss: f64,
    pub peak_strain: f64,
    pub plateau: f64,
    pub compact_strain: f64,
    /// In place of the plateau: the share of the volume that is lost for good, and the load over the strength.
    pub softening: Option<Vec<[f64; 2]>>,
    pub compacted_modulus: f64,
    pub puncture_energy: f64,
    /// Without it there is no trapped air.
    pub vent_area: Option<f64>,
    pub burst_pressure: Option<f64>,
}

pub(super) const CARDBOARD: Board = Board {
    edge_crush: 5_604.058_7, // 32 lbf/in
    caliper: 0.004,
    strength: None,
    measured: 1.0,
    factor: 1.0,
    side_strength: 1.0,
    offset_loss: 0.42, // the middle of 20 to 64% (Rha, 1996)
    peak_strain: 0.05,
    plateau: 0.3,
    compact_strain: 0.9,
    softening: None,
    compacted_modulus: 5e5,
    puncture_energy: 4.0,
    vent_area: None,
    burst_pressure: None,
};

/// McKee's peak load, in N, of a box with this perimeter round its flutes.
pub(crate) fn mckee(edge_crush: f64, caliper: f64, perimeter: f64) -> f64 {
    5.874 * edge_crush * caliper.powf(0.5076) * perimeter.powf(0.4924)
}

fn strength_when_damp(humidity: f64) -> f64 {
    let above = HUMIDITY.partition_point(|row| row.0 < humidity).clamp(1, HUMIDITY.len() - 1);
    let (low, high) = (HUMIDITY[above - 1], HUMIDITY[above]);
    low.1 + (high.1 - low.1) * (humidity - low.0) / (high.0 - low.0)
}

fn check(table: &str, keys: &Material, humidity: Option<f64>, crushes: bool) -> Result<(), InputError> {
    let checks = [
        ("edge_crush", keys.edge_crush, Range(500.0, 1e7, " N/m")),
        ("caliper", keys.caliper, Range(1e-5, 0.1, " m")),
        ("strength", keys.strength, Range(1e-3, 1e10, " N")),
        ("strength_factor", keys.strength_factor, Range(1e-3, 1e3, "")),
        ("side_strength", keys.side_strength, Range(0.01, 2.0, "")),
        ("offset_loss", keys.offset_loss, Range(0.0, 0.9, "")),
        ("humidity", humidity, Range(0.0, 0.9, "")),
        ("peak_strain", keys.peak_strain, Range(1e-4, 0.25, "")),
        ("plateau", keys.plateau, FRACTION),
        ("compact_strain", keys.compact_strain, Range(0.05, 0.99, "")),
        ("compacted_modulus", keys.compacted_modulus, Range(1e3, 1e10, " Pa")),
        ("puncture_energy", keys.puncture_energy, Range(1e-3, 1e9, " J")),
        ("vent_area", keys.vent_area, Range(0.0, 6.0, " of a face")),
        ("burst_pressure", keys.burst_pressure, Range(10.0, 1e9, " Pa")),
    ];
    for (key, value, range) in checks {
        range.check(table, key, value).map_err(|error| match key {
            "edge_crush" => error.help("a bare number is in N/m, from 500 up; write a box's rating as \"32 ECT\""),
            _ => error,
        })?;
        if value.is_some() && !crushes {
            return Err(InputError::at(format!("{table}.{key}"), format!("`{key}` has no effect on a rigid material"))
                .help("add base = \"cardboard\", or a `strength`"));
        }
    }
    limits::SIZE.check(table, "tested_size", keys.tested_size.into_iter().flatten())?;
    let needs = [
        ("burst_pressure", keys.burst_pressure.is_some() && keys.vent_area.is_none(), "a `vent_area`"),
        ("tested_size", keys.tested_size.is_some() && keys.strength.is_none(), "a `strength`, or a press test's file"),
    ];
    needs.into_iter().find(|need| need.1).map_or(Ok(()), |(key, _, other)| {
        Err(InputError::about(&format!("{table}.{key}"), "has no effect on its own").help(format!("add {other}")))
    })
}

impl Board {
    /// With the keys of `[materials.NAME]`, whose press test has been read.
    pub(super) fn changed(base: Option<Self>, table: &str, keys: &Material) -> Result<Option<Self>, InputError> {
        // No relative humidity is above 1, so 80 can only mean 80%.
        let humidity = keys.humidity.map(|value| if value > 1.0 { value / 100.0 } else { value });
        let makes_it_crush = keys.edge_crush.is_some() || keys.strength.is_some() || keys.crush_curve.is_some();
        let base = base.or(makes_it_crush.then_some(CARDBOARD));
        check(table, keys, humidity, base.is_some())?;
        let Some(base) = base else { return Ok(None) };
        let (edge_crush, caliper) = (keys.edge_crush.unwrap_or(base.edge_crush), keys.caliper.unwrap_or(base.caliper));
        let tested = keys.strength.zip(keys.tested_size);
        let board = Self {
            edge_crush,
            caliper,
            strength: keys.strength.filter(|_| tested.is_none()),
            measured: tested.map_or(1.0, |(load, [x, _, z])| load / mckee(edge_crush, caliper, 2.0 * (x + z))),
            factor: keys.strength_factor.unwrap_or(1.0) * humidity.map_or(1.0, strength_when_damp),
            side_strength: keys.side_strength.unwrap_or(base.side_strength),
            offset_loss: keys.offset_loss.unwrap_or(base.offset_loss),
            peak_strain: keys.peak_strain.unwrap_or(base.peak_strain),
            plateau: keys.plateau.unwrap_or(base.plateau),
            compact_strain: keys.compact_strain.unwrap_or(base.compact_strain),
            softening: None,
            compacted_modulus: keys.compacted_modulus.unwrap_or(base.compacted_modulus),
            puncture_energy: keys.puncture_energy.unwrap_or(base.puncture_energy),
            vent_area: keys.vent_area,
            burst_pressure: keys.burst_pressure,
        };
        let Some(CrushCurve::Pairs(pairs)) = &keys.crush_curve else { return Ok(Some(board)) };
        let Curve { peak: [peak_strain, share], compact_strain, softening } = Curve::new(table, pairs)?;
        let (strength, measured) = (board.strength.map(|load| load * share), board.measured * share);
        Ok(Some(Self { strength, measured, peak_strain, compact_strain, softening: Some(softening), ..board }))
    }

    /// The value in effect for each of its keys that has one.
    pub(super) fn keys(&self) -> Vec<(&'static str, f64)> {
        let mut keys = vec![
            ("edge_crush", self.edge_crush),
            ("caliper", self.caliper),
            ("side_strength", self.side_strength),
            ("offset_loss", self.offset_loss),
            ("compacted_modulus", self.compacted_modulus),
            ("puncture_energy", self.puncture_energy),
            ("peak_strain", self.peak_strain),
            ("compact_strain", self.compact_strain),
        ];
        keys.extend(self.softening.is_none().then_some(("plateau", self.plateau)));
        keys
    }

    pub(super) fn fabric(&self) -> Fabric {
        Fabric::of_board(self.factor * self.edge_crush, self.caliper)
    }

    /// Its grade and its thickness, unless its strength was given directly.
    pub(crate) fn describe(&self) -> Option<String> {
        let stamped = self.edge_crush / CARDBOARD.edge_crush * 32.0;
        self.strength.is_none().then(|| format!("{stamped:.0} ECT, {:.1} mm", 1e3 * self.caliper))
    }

    /// The peak load along each axis of a box of this full size: McKee's, from the perimeter round that axis.
    pub(crate) fn strength(&self, size: DVec3) -> DVec3 {
        let perimeter = 2.0 * (DVec3::splat(size.element_sum()) - size);
        let mckee = perimeter.map(|perimeter| self.measured * mckee(self.edge_crush, self.caliper, perimeter));
        self.factor * self.strength.map_or(mckee, DVec3::splat) * DVec3::splat(self.side_strength).with_y(1.0)
    }

    /// The share of its peak load along the flutes that a box keeps, if it is stacked off by this share of its side.
    pub(crate) fn kept_when_offset(&self, offset: f64) -> f64 {
        1.0 - self.offset_loss.min(LOSS_PER_OFFSET * offset)
    }
}
