//! The tables of a regatta, as a file or a program gives them. A place is `[x, z]`; north is -z, and east is +x.

use crate::scenario::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the boats are modelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[non_exhaustive]
pub enum Dinghy {
    /// Driven by the wind's angle to the sail, up to a cap; with no leeway, and able to turn at rest.
    #[serde(alias = "a")]
    #[value(name = "A")]
    A,
    /// With lift, a steady drag and leeway, and turning only with way on.
    #[serde(alias = "b")]
    #[value(name = "B")]
    B,
    /// With a real Laser's coefficients, and heel.
    #[default]
    #[serde(alias = "c")]
    #[value(name = "C")]
    C,
}

/// The side of a boat on which she leaves a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Side {
    /// Her left, so that she goes round anticlockwise.
    Port,
    /// Her right.
    Starboard,
}

/// `[regatta]`: a fleet of Lasers that race round a course.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Regatta {
    /// How the boats are modelled.
    #[serde(default)]
    pub model: Dinghy,
    /// How many boats race; by default as many as have a table, or else 8.
    #[serde(default, with = "q::Whole")]
    pub boats: Option<u64>,
    /// How often the marks are rounded; by default once.
    #[serde(default, with = "q::Whole")]
    pub laps: Option<u64>,
    /// The wind's mean speed.
    #[serde(with = "q::Speed")]
    pub wind_speed: f64,
    /// The bearing that it comes from, clockwise from north.
    #[serde(default, with = "q::Bearing")]
    pub wind_from: f64,
    /// The most that it swings to either side.
    #[serde(default, with = "q::Swing")]
    pub wind_shift: f64,
    /// The most that its speed rises or falls, as a fraction.
    #[serde(default, with = "q::Number")]
    pub wind_gust: f64,
    /// The time from one shift to the next like it; by default 120 s.
    #[serde(default, with = "q::Time")]
    pub shift_period: Option<f64>,
    /// The time until the gun.
    #[serde(default, with = "q::Time")]
    pub countdown: f64,
    /// The two ends of the starting line, which is also the finish.
    #[serde(with = "q::Line")]
    pub start: [[f64; 2]; 2],
    /// The corners of the water. With none it has no end.
    #[serde(default, with = "q::Polygon")]
    pub bank: Vec<[f64; 2]>,
    /// Each `[[regatta.mark]]`, in the order of rounding.
    #[serde(default, rename = "mark")]
    pub marks: Vec<Mark>,
    /// Each `[[regatta.boat]]`: the first is for `boat1`.
    #[serde(default, rename = "boat")]
    pub entries: Vec<Boat>,
}

/// `[[regatta.mark]]`: a buoy to round, or two to pass between.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Mark {
    /// By default its number.
    pub name: Option<String>,
    /// Where it is moored.
    #[serde(with = "q::Spot")]
    pub position: Option<[f64; 2]>,
    /// The side on which boats leave it.
    pub side: Option<Side>,
    /// In place of those two, the places of a gate's two buoys.
    #[serde(with = "q::Line")]
    pub gate: Option<[[f64; 2]; 2]>,
    /// A name such as orange, or `#rrggbb`.
    #[serde(alias = "color")]
    pub colour: Option<String>,
    /// How far it can be pushed before its mooring is taut; by default 2 m.
    #[serde(with = "q::Length")]
    pub mooring: Option<f64>,
    /// The share of it that rides above the water; by default 0.7.
    #[serde(with = "q::Number")]
    pub buoyancy: Option<f64>,
}

/// `[[regatta.boat]]`: how one boat differs from the rest.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Boat {
    /// Where she is at first; by default, behind the line.
    #[serde(with = "q::Spot")]
    pub start_at: Option<[f64; 2]>,
    /// By default 80 kg.
    #[serde(with = "q::Mass")]
    pub crew_mass: Option<f64>,
    /// From 0 to 1: how well she is pointed, trimmed and held up. By default 0.8 to 1, from the seed.
    #[serde(with = "q::Number")]
    pub skill: Option<f64>,
}
