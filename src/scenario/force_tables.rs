//! The tables of the forces other than contact and uniform gravity, as a file or a program gives them.

use super::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `[air]`: turns on air drag and wind. Without this table there is no air, unless the scenario has a Kinney-Graham
/// explosion.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Air {
    /// The density of the air.
    #[serde(with = "q::Density")]
    pub density: f64,
    /// The velocity of the wind, as a vector.
    #[serde(with = "q::Speeds")]
    pub wind: [f64; 3],
}

impl Default for Air {
    fn default() -> Self {
        Self { density: 1.225, wind: [0.0; 3] }
    }
}

/// The law that gives the load of an explosion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Law {
    /// A force of `strength` divided by the distance squared, which acts for `duration`. It is not physical.
    InverseSquare,
    /// The impulse of a blast wave from a charge of `tnt`, by Kinney and Graham's formulas.
    KinneyGraham,
}

/// `[[explosion]]`: a blast that pushes bodies away from a point.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Explosion {
    /// The centre of the explosion.
    #[serde(with = "q::Lengths")]
    pub position: [f64; 3],
    /// The time at which the explosion goes off.
    #[serde(default, with = "q::Time")]
    pub start: f64,
    /// The law that gives the load: a simple inverse-square force, which is not physical, or Kinney and Graham's blast
    /// wave.
    pub law: Law,
    /// Required for the inverse-square law: the force at a distance of 1 m, in N m2.
    #[serde(default, with = "q::Number")]
    pub strength: Option<f64>,
    /// For the inverse-square law: how long the force acts; by default 1 s.
    #[serde(default, with = "q::Time")]
    pub duration: Option<f64>,
    /// For the inverse-square law: the distance within which the force stops growing; by default 0.1 m.
    #[serde(default, with = "q::Length")]
    pub min_distance: Option<f64>,
    /// Required for the Kinney-Graham law: the equivalent mass of TNT, from 1 mg to 10 t.
    #[serde(default, with = "q::Mass")]
    pub tnt: Option<f64>,
    /// For the Kinney-Graham law: if true, the charge lies on the ground and acts as 1.8 times its mass. By default it
    /// is true for a charge on or just above the ground.
    pub ground_burst: Option<bool>,
    /// For the Kinney-Graham law: a factor for the wave's reflection from a body; by default 2. It multiplies the
    /// impulse, and the pressure that crushes boxes.
    #[serde(default, with = "q::Number")]
    pub reflection: Option<f64>,
}

/// `[[spring]]`: a spring and damper from the centre of one body to the centre of another, or to a fixed point.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Spring {
    /// The names of the two bodies that the spring joins. Give either this, or `body` and `anchor`.
    pub between: Option<[String; 2]>,
    /// The name of a body that the spring joins to `anchor`.
    pub body: Option<String>,
    /// The fixed point at which the spring from `body` ends.
    #[serde(default, with = "q::Lengths")]
    pub anchor: Option<[f64; 3]>,
    /// The force per length of stretch. The spring both pulls and pushes, unless `rope` is true.
    #[serde(with = "q::ForcePerLength")]
    pub stiffness: f64,
    /// The length at which the spring exerts no force. By default it is the spring's length at the start.
    #[serde(default, with = "q::Length")]
    pub rest_length: Option<f64>,
    /// The damping force along the spring, per speed of stretching.
    #[serde(default, with = "q::Damping")]
    pub damping: f64,
    /// If true, the spring only pulls, and is slack whenever it is shorter than `rest_length`.
    #[serde(default)]
    pub rope: bool,
}

/// `[[attractor]]`: Newtonian gravity toward a fixed point or a body.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Attractor {
    /// A fixed point that attracts every body. Give either this and `mass`, or `body`.
    #[serde(with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// The mass at `position`.
    #[serde(with = "q::Mass")]
    pub mass: Option<f64>,
    /// The name of a body that attracts every other body, and is attracted by them. The scenario may then have at most
    /// 20,000 bodies.
    pub body: Option<String>,
}

/// `[[push]]`: an impulse or a constant force that acts on the centre of a body at a given time.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Push {
    /// The name of the body to push.
    pub body: String,
    /// The time at which the push begins.
    #[serde(default, with = "q::Time")]
    pub start: f64,
    /// The total impulse, as a vector. A push needs either this or `force`.
    #[serde(default, with = "q::Impulses")]
    pub impulse: Option<[f64; 3]>,
    /// A constant force, as a vector, in place of `impulse`. It needs a `duration`.
    #[serde(default, with = "q::Forces")]
    pub force: Option<[f64; 3]>,
    /// How long the push lasts. It is required for a `force`; by default an `impulse` is delivered in one step.
    #[serde(default, with = "q::Time")]
    pub duration: Option<f64>,
}
