//! The tables of a rig, as a file or a program gives them: joints, sheets and mats.

use super::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The type of a joint, which decides what motion it allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum JointKind {
    /// Allows any rotation about the joint's position.
    #[default]
    Ball,
    /// Allows rotation about the joint's axis.
    Hinge,
    /// Allows movement along the joint's axis.
    Slider,
    /// Allows no motion.
    Fixed,
}

/// The lower and upper limits of a joint's travel, measured from where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Limits {
    /// Angles, in radians.
    Angles([f64; 2]),
    /// Lengths, in metres.
    Lengths([f64; 2]),
    /// Numbers with no unit, which are read as angles or as lengths to suit the joint.
    Numbers([f64; 2]),
}

/// `[[joint]]`: joins a body to another body, or to the world.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Joint {
    /// The type of joint. A ball rotates freely, a hinge rotates about `axis`, a slider moves along `axis`, and a fixed
    /// joint allows no motion.
    pub kind: JointKind,
    /// The names of the two bodies to join, one of which may be fixed or driven. A joint needs either this or `body`.
    pub between: Option<[String; 2]>,
    /// The name of one body to join to the world, in place of `between`.
    pub body: Option<String>,
    /// The position of the joint at the start. A ball or a hinge requires it; for the others the default is the centre
    /// of the loose body.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// The direction of the joint's axis at the start, in world axes. A hinge or a slider requires it.
    #[serde(default, with = "q::Direction")]
    pub axis: Option<[f64; 3]>,
    /// The `[lowest, highest]` angle of a hinge or travel of a slider, measured from the start (no limits by default);
    /// a ball swings within a cone of the highest angle. Bare angles are radians, unless either is over 2 pi, in which
    /// case both are degrees.
    #[serde(default, with = "q::Travel")]
    pub limits: Option<Limits>,
    /// Damping of the motion that the joint allows: in N s/m for a slider, and in N m s/rad otherwise.
    #[serde(default, with = "q::Damping")]
    pub damping: f64,
    /// The force above which the joint breaks permanently. By default it never breaks.
    #[serde(default, with = "q::Force")]
    pub breaking_force: Option<f64>,
}

/// `[[sheet]]`: a thin, flexible sheet, modelled as a grid of rigid tiles that are jointed together.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Sheet {
    /// The sheet's two lengths, along its own x and z axes.
    #[serde(with = "q::Rectangle")]
    pub size: [f64; 2],
    /// The position of the sheet's centre. By default the sheet lies on the ground at the origin.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// The sheet's starting orientation (flat by default), given as three angles or as a quaternion `[x, y, z, w]`. The
    /// angles are right-handed turns about the world's x, then y, then z axis, and a bare angle is in degrees.
    #[serde(default, with = "q::Orientation")]
    pub orientation: Option<[f64; 4]>,
    /// The sheet's material: `cardboard` (the default), `tarpaulin`, or a material based on one of them. Its
    /// `tensile_strength` decides when the sheet tears.
    pub material: Option<String>,
    /// The greatest length of a tile's side. By default it is 30 cm, or a quarter of the sheet's shorter side if that
    /// is less.
    #[serde(default, with = "q::Length")]
    pub tile: Option<f64>,
}

/// `[[mat]]`: a foam mat that compresses and bends.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Mat {
    /// The mat's length, thickness and width.
    #[serde(with = "q::Size")]
    pub size: [f64; 3],
    /// The position of the mat's centre. By default the mat lies on the ground at the origin.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// The mat's starting orientation (flat by default), given as for a `[[body]]`. The mat's own y axis must point
    /// toward the side that is struck.
    #[serde(default, with = "q::Orientation")]
    pub orientation: Option<[f64; 4]>,
    /// The mat's material: `foam` (the default), or any material that has a `stress_curve`.
    pub material: Option<String>,
}

/// What is wrapped round each layer of a pile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Wrap {
    /// One turn of 10 mm rope.
    Rope,
    /// Several turns of stretch film.
    Film,
}

/// How the rider is modelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RiderModel {
    /// One rigid box.
    #[default]
    Block,
    /// A person made of fourteen jointed segments.
    Person,
    /// A jointed person on a motorcycle, who can be thrown off it.
    Motorcycle,
}

/// The posture in which a person falls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Posture {
    /// Flat on the back, with the head toward +x.
    #[default]
    Back,
    /// Face down, with the head toward +x.
    Front,
    /// Sitting upright, facing +x.
    Seated,
    /// Feet first, with the knees a little bent, facing +x.
    Feet,
}

impl Wrap {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Rope => "rope",
            Self::Film => "stretch film",
        }
    }
}

impl Posture {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Back => "flat on the back",
            Self::Front => "face down",
            Self::Seated => "seated",
            Self::Feet => "feet first",
        }
    }
}
