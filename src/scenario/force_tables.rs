//! The tables of the forces other than contact and uniform gravity, as a file or a program gives them.

use super::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `[air]`: drag and wind. Without the table there is no air, unless there is a Kinney-Graham charge.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Air {
    /// Mass per volume.
    #[serde(with = "q::Density")]
    pub density: f64,
    /// The air's velocity.
    #[serde(with = "q::Speeds")]
    pub wind: [f64; 3],
}

impl Default for Air {
    fn default() -> Self {
        Self { density: 1.225, wind: [0.0; 3] }
    }
}

/// How an explosion pushes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Law {
    /// A force of `strength` over the distance squared, for a time. It is not physical.
    InverseSquare,
    /// The impulse of a blast wave from `tnt`.
    KinneyGraham,
}

/// `[[explosion]]`: a push away from a point.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Explosion {
    /// Its centre.
    #[serde(with = "q::Lengths")]
    pub position: [f64; 3],
    /// When it goes off.
    #[serde(default, with = "q::Time")]
    pub start: f64,
    /// How it pushes.
    pub law: Law,
    /// Inverse-square: the force at 1 m, in N m2.
    #[serde(default, with = "q::Number")]
    pub strength: Option<f64>,
    /// Inverse-square: how long it pushes; by default 1 s.
    #[serde(default, with = "q::Time")]
    pub duration: Option<f64>,
    /// Inverse-square: nearer than this the force grows no more; by default 0.1 m.
    #[serde(default, with = "q::Length")]
    pub min_distance: Option<f64>,
    /// Kinney-Graham: the equivalent mass of TNT.
    #[serde(default, with = "q::Mass")]
    pub tnt: Option<f64>,
    /// Kinney-Graham: true if it lies on the ground, where it acts as 1.8 times the mass; by default its height decides.
    pub ground_burst: Option<bool>,
    /// Kinney-Graham: a factor on the impulse, for the wave's reflection from a body; by default 2.
    #[serde(default, with = "q::Number")]
    pub reflection: Option<f64>,
}

/// `[[spring]]`: a spring and damper from a body's centre to another's, or to a point.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Spring {
    /// The names of two bodies.
    pub between: Option<[String; 2]>,
    /// The name of one body, whose spring ends at `anchor`.
    pub body: Option<String>,
    /// A fixed point.
    #[serde(default, with = "q::Lengths")]
    pub anchor: Option<[f64; 3]>,
    /// Force per stretch.
    #[serde(with = "q::ForcePerLength")]
    pub stiffness: f64,
    /// By default its length at the start.
    #[serde(default, with = "q::Length")]
    pub rest_length: Option<f64>,
    /// Force per speed of stretching.
    #[serde(default, with = "q::Damping")]
    pub damping: f64,
    /// True makes it pull only.
    #[serde(default)]
    pub rope: bool,
}

/// `[[attractor]]`: inverse-square gravity.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Attractor {
    /// A fixed point, which pulls every body.
    #[serde(with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// The mass there.
    #[serde(with = "q::Mass")]
    pub mass: Option<f64>,
    /// In place of those, the name of a body that pulls every other and is pulled by them.
    pub body: Option<String>,
}

/// `[[push]]`: a timed impulse, or a timed constant force, on a body's centre.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Push {
    /// The body's name.
    pub body: String,
    /// When it begins.
    #[serde(default, with = "q::Time")]
    pub start: f64,
    /// Given all in one step, unless there is a `duration`.
    #[serde(default, with = "q::Impulses")]
    pub impulse: Option<[f64; 3]>,
    /// In place of that, a force, which needs a `duration`.
    #[serde(default, with = "q::Forces")]
    pub force: Option<[f64; 3]>,
    /// How long it lasts.
    #[serde(default, with = "q::Time")]
    pub duration: Option<f64>,
}
