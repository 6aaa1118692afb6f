//! The tables of a rig, as a file or a program gives them: joints, sheets and mats.

use super::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a joint leaves free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum JointKind {
    /// Any turn about its position.
    #[default]
    Ball,
    /// A turn about its axis.
    Hinge,
    /// A move along its axis.
    Slider,
    /// Nothing.
    Fixed,
}

/// The least and the greatest travel of a joint, from where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Limits {
    /// In radians.
    Angles([f64; 2]),
    /// In metres.
    Lengths([f64; 2]),
    /// With no unit: whichever the joint needs.
    Numbers([f64; 2]),
}

/// `[[joint]]`: holds a body to another, or to the world.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Joint {
    /// What it leaves free.
    pub kind: JointKind,
    /// The names of two bodies.
    pub between: Option<[String; 2]>,
    /// In place of those, the name of one body, which is joined to the world.
    pub body: Option<String>,
    /// Where it is at the start. A ball and a hinge need it.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// In world axes at the start. A hinge and a slider need it.
    #[serde(default, with = "q::Direction")]
    pub axis: Option<[f64; 3]>,
    /// The least and greatest angle of a hinge, or travel of a slider. A ball's axis may swing by the greatest.
    #[serde(default, with = "q::Travel")]
    pub limits: Option<Limits>,
    /// Resists the motion that is free: in N s/m for a slider, and else in N m s/rad.
    #[serde(default, with = "q::Damping")]
    pub damping: f64,
    /// Above this force it lets go for good.
    #[serde(default, with = "q::Force")]
    pub breaking_force: Option<f64>,
}

/// `[[sheet]]`: a thin, flexible sheet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Sheet {
    /// Along its own x and z.
    #[serde(with = "q::Rectangle")]
    pub size: [f64; 2],
    /// Its centre. By default it lies on the ground at the origin.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// A quaternion, `[x, y, z, w]`.
    #[serde(default, with = "q::Quaternion")]
    pub orientation: Option<[f64; 4]>,
    /// `cardboard`, the default, or `tarpaulin`; or a material based on one.
    pub material: Option<String>,
    /// The longest side of the rigid tiles between which it bends; by default 30 cm, or less in a small sheet.
    #[serde(default, with = "q::Length")]
    pub tile: Option<f64>,
}

/// `[[mat]]`: a foam mat that bends.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Mat {
    /// Its length, thickness and width.
    #[serde(with = "q::Size")]
    pub size: [f64; 3],
    /// Its centre. By default it lies on the ground at the origin.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// A quaternion, `[x, y, z, w]`. Its own y must point to where the blow comes from.
    #[serde(default, with = "q::Quaternion")]
    pub orientation: Option<[f64; 4]>,
    /// `foam`, or a material with a `stress_curve`.
    pub material: Option<String>,
}

/// What goes round each layer of a pile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Wrap {
    /// One turn of 10 mm rope.
    Rope,
    /// Several turns of stretch film.
    Film,
}

/// What the rider is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RiderModel {
    /// One rigid box.
    #[default]
    Block,
    /// Fourteen jointed segments.
    Person,
    /// A person on a machine, from which they can part.
    Motorcycle,
}

/// How a person comes down.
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
