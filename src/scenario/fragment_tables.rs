//! The tables that make fragments, as a file or a program gives them.

use super::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `[[cloud]]`: scattered cubes or spheres, such as a debris mortar's load.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Cloud {
    /// How many.
    #[serde(with = "q::Whole")]
    pub count: u64,
    /// Two opposite corners of the box that holds their centres.
    #[serde(with = "q::Corners")]
    pub region: [[f64; 3]; 2],
    /// The least and greatest side of a cube.
    #[serde(default, with = "q::LengthRange")]
    pub size_range: Option<[f64; 2]>,
    /// The least and greatest radius of a sphere.
    #[serde(default, with = "q::LengthRange")]
    pub radius_range: Option<[f64; 2]>,
    /// By default `cardboard` for cubes and `steel` for spheres.
    pub material: Option<String>,
    /// The least and greatest speed at the start.
    #[serde(default, with = "q::SpeedRange")]
    pub speed_range: [f64; 2],
    /// Which way they fly; by default, up.
    #[serde(default, with = "q::Direction")]
    pub direction: Option<[f64; 3]>,
    /// The greatest angle from that; by default 0 if there is a direction, and else all round.
    #[serde(default, with = "q::Angle")]
    pub cone: Option<f64>,
}

/// `[[shatter]]`: a body breaks into fragments, which keep its mass and momentum.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Shatter {
    /// The body's name.
    pub body: String,
    /// When it breaks.
    #[serde(default, with = "q::Time")]
    pub start: f64,
    /// How many fragments it makes.
    #[serde(with = "q::Whole")]
    pub count: u64,
    /// The size of the largest over that of the smallest.
    #[serde(default = "default_size_ratio", with = "q::Number")]
    pub size_ratio: f64,
    /// The speed at which the outermost flies from the centre.
    #[serde(default, with = "q::Speed")]
    pub speed: f64,
}

fn default_size_ratio() -> f64 {
    3.0
}
