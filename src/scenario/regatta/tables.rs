//! The tables of a regatta, as a file or a program gives them. A place is `[x, z]`; north is -z, and east is +x.

use crate::scenario::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The physical model of the boats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[non_exhaustive]
pub enum Dinghy {
    /// A teaching model: the wind's angle to the sail drives the boat up to a speed cap. It has no leeway, and can turn
    /// at rest.
    #[serde(alias = "a")]
    #[value(name = "A")]
    A,
    /// A teaching model with lift, a steady drag and leeway. The boat turns only while it moves.
    #[serde(alias = "b")]
    #[value(name = "B")]
    B,
    /// A model with a real Laser's lift and drag coefficients. The boat heels, and can capsize.
    #[default]
    #[serde(alias = "c")]
    #[value(name = "C")]
    C,
}

/// The side of the boat on which a mark must be as the boat rounds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Side {
    /// The mark stays on the boat's left, so the boat goes round it anticlockwise.
    Port,
    /// The mark stays on the boat's right, so the boat goes round it clockwise.
    Starboard,
}

/// `[regatta]`: a fleet of Laser dinghies that race round a course. A position is `[x, z]`, where north is -z and east
/// is +x.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Regatta {
    /// The physical model of the boats. `A` and `B` are simple teaching models, and `C` uses a real Laser's
    /// coefficients.
    #[serde(default)]
    pub model: Dinghy,
    /// The number of boats, from 3 to 1,000, which are tracked as `boat1`, `boat2` and so on. By default there is one
    /// for each `[[regatta.boat]]` table, or 8 if there are no such tables.
    #[serde(default, with = "q::Whole")]
    pub boats: Option<u64>,
    /// The number of laps, up to 100; by default 1. Boats need not cross the starting line between laps, unless it is
    /// listed as a gate or the course has only one mark.
    #[serde(default, with = "q::Whole")]
    pub laps: Option<u64>,
    /// The wind's mean speed, from 0.5 to 35 kn. A number with no unit is in m/s.
    #[serde(with = "q::Speed")]
    pub wind_speed: f64,
    /// The direction that the wind comes from: a bearing clockwise from north, or a compass point such as `"SW"`. A
    /// number with no unit is in radians, unless it is over a full turn, when it is read as degrees.
    #[serde(default, with = "q::Bearing")]
    pub wind_from: f64,
    /// The greatest angle by which the wind swings to either side of `wind_from`, up to 90 degrees.
    #[serde(default, with = "q::Swing")]
    pub wind_shift: f64,
    /// The most that the wind's speed rises or falls, as a fraction of `wind_speed`, up to 0.9.
    #[serde(default, with = "q::Number")]
    pub wind_gust: f64,
    /// The period of the slowest wind shift; by default 120 s. The shifts are the sum of three waves and the gusts of
    /// three more, all of which travel downwind.
    #[serde(default, with = "q::Time")]
    pub shift_period: Option<f64>,
    /// The time until the starting gun, up to 600 s. With no countdown, the boats begin just behind the line and
    /// already moving.
    #[serde(default, with = "q::Time")]
    pub countdown: f64,
    /// The two ends of the starting line, `[[x, z], [x, z]]`, each of which is a buoy. The line is also the finish,
    /// which boats cross from the side of the last mark.
    #[serde(with = "q::Line")]
    pub start: [[f64; 2]; 2],
    /// The shoreline, as 3 to 256 corners `[x, z]` in order round the water; a leg of the course may bend round a
    /// headland. With no bank, the race is on open water.
    #[serde(default, with = "q::Polygon")]
    pub bank: Vec<[f64; 2]>,
    /// The `[[regatta.mark]]` tables, from 1 to 60, in the order in which boats round them. The same mark may be listed
    /// again.
    #[serde(default, rename = "mark")]
    pub marks: Vec<Mark>,
    /// The `[[regatta.boat]]` tables, which are optional. The first sets up `boat1`, the second `boat2`, and so on.
    #[serde(default, rename = "boat")]
    pub entries: Vec<Boat>,
}

/// `[[regatta.mark]]`: a buoy that boats must round, or a gate of two buoys that they must pass between. Give either
/// `position` and `side`, or `gate`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Mark {
    /// The mark's name on the chart and in messages. By default it is named by its number, as in `mark 1`.
    pub name: Option<String>,
    /// The place `[x, z]` at which the buoy is moored. It is required unless the mark is a `gate`.
    #[serde(with = "q::Spot")]
    pub position: Option<[f64; 2]>,
    /// The side of the boat on which the buoy must be as the boat rounds it. It is required unless the mark is a
    /// `gate`.
    pub side: Option<Side>,
    /// The places of a gate's two buoys, `[[x, z], [x, z]]`, instead of `position` and `side`. Boats pass between them,
    /// coming from the side of the previous mark.
    #[serde(with = "q::Line")]
    pub gate: Option<[[f64; 2]; 2]>,
    /// The buoy's colour: a common colour's name, or `"#rrggbb"`. By default it is `"orange"`.
    #[serde(alias = "color")]
    pub colour: Option<String>,
    /// How far the buoy can be pushed before its mooring line is taut; by default 2 m.
    #[serde(with = "q::Length")]
    pub mooring: Option<f64>,
    /// The share of the buoy that is out of the water; by default 0.7. A buoy that floats lower has more drag.
    #[serde(with = "q::Number")]
    pub buoyancy: Option<f64>,
}

/// `[[regatta.boat]]`: the settings of one boat, where it differs from the rest of the fleet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Boat {
    /// The boat's place `[x, z]` at time 0. By default it gets a place behind the starting line, drawn by lot.
    #[serde(with = "q::Spot")]
    pub start_at: Option<[f64; 2]>,
    /// The mass of the crew, from 30 to 200 kg; by default 80 kg. The moment with which the crew can hold the boat
    /// upright (the hiking moment) is in proportion to it.
    #[serde(with = "q::Mass")]
    pub crew_mass: Option<f64>,
    /// The helm's skill, from 0 to 1: a poor helm sails less close to the wind, trims the sail worse, and eases it too
    /// late. By default `world.seed` picks a value from 0.8 to 1.
    #[serde(with = "q::Number")]
    pub skill: Option<f64>,
}
