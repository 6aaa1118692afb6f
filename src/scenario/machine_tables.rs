//! The tables of sets and machines: meshes, motions, sources, sinks and periodic boundaries.

use super::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

/// `[[mesh]]`: a fixed or driven surface of triangles, solid from both sides.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Mesh {
    /// An OBJ, STL, glTF or GLB file, found beside the scenario; or a built-in mesh, such as `cylinder`.
    #[serde(skip_serializing)]
    pub file: PathBuf,
    /// A name, which makes it tracked.
    pub name: Option<String>,
    /// By default `concrete`.
    pub material: Option<String>,
    /// Where the file's origin is put.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// A quaternion, `[x, y, z, w]`.
    #[serde(default, with = "q::Quaternion")]
    pub orientation: Option<[f64; 4]>,
    /// The length of the file's unit, or one for each of the file's axes. By default 1 m.
    #[serde(default, with = "q::Size")]
    pub scale: Option<[f64; 3]>,
    /// The file's axis that points up.
    #[serde(default)]
    pub up: Up,
    /// Drives it, whatever it meets.
    pub motion: Option<Motion>,
    /// Makes it a conveyor, whose surface moves at this velocity, in world axes.
    #[serde(default, with = "q::Speeds")]
    pub surface_velocity: [f64; 3],
    /// From a program, in place of the file.
    #[serde(skip)]
    pub(crate) triangles: Option<Arc<[[[f64; 3]; 3]]>>,
}

impl Mesh {
    /// A fixed mesh of concrete, from a file in metres with y up.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// The same, from the three corners of each triangle.
    pub fn from_triangles(triangles: Vec<[[f64; 3]; 3]>) -> Self {
        Self { triangles: Some(triangles.into()), ..Self::new("the list of triangles") }
    }
}

/// The axis of a file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Up {
    /// As in Crumple, glTF, and the OBJ files that Blender writes.
    #[default]
    #[serde(alias = "Y")]
    Y,
    /// As in most CAD programs and in LAMMPS. The file's y becomes -z.
    #[serde(alias = "Z")]
    Z,
}

/// `motion`: how a body or a mesh is driven. The steady motion, the turning and the shaking add up.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Motion {
    /// A steady velocity.
    #[serde(with = "q::Speeds")]
    pub velocity: [f64; 3],
    /// A steady turning about its position, in world axes.
    #[serde(with = "q::Spins")]
    pub angular_velocity: [f64; 3],
    /// It is shaken by `amplitude * sin(2 pi frequency t)`, where t counts from `start`.
    #[serde(with = "q::Lengths")]
    pub amplitude: [f64; 3],
    /// Of the shaking.
    #[serde(with = "q::Frequency")]
    pub frequency: f64,
    /// Until then it stands still.
    #[serde(with = "q::Time")]
    pub start: f64,
    /// From then on it stands still.
    #[serde(with = "q::Time")]
    pub end: Option<f64>,
    /// In place of the velocities and the shaking: a CSV of `time,x,y,z`, and optionally `qx,qy,qz,qw`.
    #[serde(skip_serializing)]
    pub file: Option<PathBuf>,
}

/// `world.periodic`: a body that leaves one end of a range comes in at the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Periodic {
    /// The least and greatest x.
    #[serde(with = "q::LengthRange")]
    pub x: Option<[f64; 2]>,
    /// The least and greatest y. It needs a world with no ground.
    #[serde(with = "q::LengthRange")]
    pub y: Option<[f64; 2]>,
    /// The least and greatest z.
    #[serde(with = "q::LengthRange")]
    pub z: Option<[f64; 2]>,
}

/// `[[source]]`: pours boxes or spheres.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Source {
    /// Two opposite corners of the box in which their centres appear.
    #[serde(with = "q::Corners")]
    pub region: [[f64; 3]; 2],
    /// Bodies a second.
    #[serde(default, with = "q::Frequency")]
    pub rate: Option<f64>,
    /// Mass a second, in place of `rate`.
    #[serde(default, with = "q::MassRate")]
    pub mass_rate: Option<f64>,
    /// When it begins to pour.
    #[serde(default, with = "q::Time")]
    pub start: f64,
    /// When it stops; by default, never.
    #[serde(default, with = "q::Time")]
    pub end: Option<f64>,
    /// The velocity with which they appear.
    #[serde(default, with = "q::Speeds")]
    pub velocity: [f64; 3],
    /// By default `cardboard` for boxes and `steel` for spheres.
    pub material: Option<String>,
    /// Each box's full size.
    #[serde(default, with = "q::Size")]
    pub size: Option<[f64; 3]>,
    /// Each sphere's radius.
    #[serde(default, with = "q::Length")]
    pub radius: Option<f64>,
    /// The least and greatest side of a cube.
    #[serde(default, with = "q::LengthRange")]
    pub size_range: Option<[f64; 2]>,
    /// The least and greatest radius of a sphere.
    #[serde(default, with = "q::LengthRange")]
    pub radius_range: Option<[f64; 2]>,
    /// Pairs of a sphere's diameter and its share of the mass.
    #[serde(default, with = "q::Sieve")]
    pub sieve: Option<Vec<[f64; 2]>>,
}

/// `[[sink]]`: removes each loose body whose centre enters it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Sink {
    /// Two opposite corners.
    #[serde(with = "q::Corners")]
    pub region: [[f64; 3]; 2],
    /// Its name in `flow.csv`.
    pub name: Option<String>,
}
