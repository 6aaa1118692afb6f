//! The tables that make fragments, as a file or a program gives them.

use super::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `[[cloud]]`: cubes or spheres that start scattered at random through a region, such as a debris mortar's load.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Cloud {
    /// The number of fragments. They can fill about 30% of the region, and a fuller cloud is refused.
    #[serde(with = "q::Whole")]
    pub count: u64,
    /// Two opposite corners, `[[x, y, z], [x, y, z]]`, of the box that holds the fragments' centres. The box may be
    /// flat, or a single point.
    #[serde(with = "q::Corners")]
    pub region: [[f64; 3]; 2],
    /// Makes cubes with sides in `[least, greatest]`, distributed log-uniformly over up to 64 sizes. Give either this
    /// or `radius_range`.
    #[serde(default, with = "q::LengthRange")]
    pub size_range: Option<[f64; 2]>,
    /// Makes spheres with radii in `[least, greatest]`, distributed log-uniformly over up to 64 sizes. Give either this
    /// or `size_range`.
    #[serde(default, with = "q::LengthRange")]
    pub radius_range: Option<[f64; 2]>,
    /// The name of the fragments' material. By default it is `cardboard` for cubes and `steel` for spheres.
    pub material: Option<String>,
    /// The `[least, greatest]` speed of a fragment at the start. Speeds are distributed uniformly between the two.
    #[serde(default, with = "q::SpeedRange")]
    pub speed_range: [f64; 2],
    /// The direction in which the fragments fly, as a vector of any length. By default it is up.
    #[serde(default, with = "q::Direction")]
    pub direction: Option<[f64; 3]>,
    /// The greatest angle between a fragment's velocity and `direction`. By default it is 0 if you give a `direction`,
    /// and otherwise 180 degrees, so that the fragments fly in all directions.
    #[serde(default, with = "q::Angle")]
    pub cone: Option<f64>,
}

/// `[[shatter]]`: breaks a named body into rigid fragments at a set time. The fragments keep its mass and momentum.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Shatter {
    /// The name of the body to break, which cannot be the rider, an attractor or the end of a spring. A fixed body may
    /// break if it is clear of the ground and of other fixed bodies.
    pub body: String,
    /// The time at which the body breaks. At least one step always runs first.
    #[serde(default, with = "q::Time")]
    pub start: f64,
    /// The number of fragments, from 2 to 200,000.
    #[serde(with = "q::Whole")]
    pub count: u64,
    /// The size of the largest fragment divided by the size of the smallest, from 1 to 1,000.
    #[serde(default = "default_size_ratio", with = "q::Number")]
    pub size_ratio: f64,
    /// The speed at which the outermost fragment flies away from the body's centre. The other fragments' speeds are in
    /// proportion to their distance from the centre.
    #[serde(default, with = "q::Speed")]
    pub speed: f64,
}

fn default_size_ratio() -> f64 {
    3.0
}
