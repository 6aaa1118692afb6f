//! The tables of sets and machines: meshes, motions, sources, sinks and periodic boundaries.

use super::quantity as q;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

/// `[[mesh]]`: a rigid surface of triangles that is solid from both sides. It is fixed unless it has a `motion`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Mesh {
    /// An OBJ, STL, glTF or GLB file, or one of the built-in meshes `square`, `bin`, `ramp`, `cylinder`, `silo` and
    /// `funnel`. A relative path starts from the scenario's folder.
    #[serde(skip_serializing)]
    pub file: PathBuf,
    /// A name for the mesh. A named mesh is tracked: the results give the force and torque on it.
    pub name: Option<String>,
    /// The material that gives the mesh its friction, restitution and stiffness; by default `concrete`. A mesh never
    /// crushes.
    pub material: Option<String>,
    /// Where the file's origin is placed in the world; by default at the world's origin.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// The rotation of the mesh about `position` (none by default), given as three angles or as a quaternion
    /// `[x, y, z, w]`. The angles are right-handed turns about the world's x, then y, then z axis, and a bare angle is
    /// in degrees.
    #[serde(default, with = "q::Orientation")]
    pub orientation: Option<[f64; 4]>,
    /// The length of one unit in the file, or three lengths, one for each of the file's axes; by default 1 m.
    #[serde(default, with = "q::Size")]
    pub scale: Option<[f64; 3]>,
    /// The axis that points up in the file. `"z"` rotates the mesh so that the file's z points up and its y points
    /// along -z.
    #[serde(default)]
    pub up: Up,
    /// A prescribed motion, which the mesh follows whatever it meets.
    pub motion: Option<Motion>,
    /// Makes the mesh a conveyor: the mesh stays in place, and its surface moves at this velocity, in world axes.
    #[serde(default, with = "q::Speeds")]
    pub surface_velocity: [f64; 3],
    /// Triangles that a program supplies in place of the file.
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

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Up {
    /// The y axis, as in Crumple, glTF, and the OBJ files that Blender writes.
    #[default]
    #[serde(alias = "Y")]
    Y,
    /// The z axis, as in most CAD programs and in LAMMPS. The file's y becomes -z.
    #[serde(alias = "Z")]
    Z,
}

/// `motion`: the prescribed motion of a body or a mesh. The constant velocity, the rotation and the vibration are added
/// together.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Motion {
    /// A constant velocity.
    #[serde(with = "q::Speeds")]
    pub velocity: [f64; 3],
    /// A constant rate of rotation about the `position` of the body or mesh, in world axes.
    #[serde(with = "q::Spins")]
    pub angular_velocity: [f64; 3],
    /// The amplitude of a vibration, as a vector. The displacement is `amplitude * sin(2 pi frequency t)`, where t is
    /// the time since `start`.
    #[serde(with = "q::Lengths")]
    pub amplitude: [f64; 3],
    /// The frequency of the vibration. Give it together with `amplitude`.
    #[serde(with = "q::Frequency")]
    pub frequency: f64,
    /// The time at which the motion begins. Until then the body or mesh stands still.
    #[serde(with = "q::Time")]
    pub start: f64,
    /// The time after which the body or mesh stands still. By default the motion never ends.
    #[serde(with = "q::Time")]
    pub end: Option<f64>,
    /// A path to follow, in place of the velocities and the vibration. It is a CSV file with the columns `time,x,y,z`,
    /// and optionally `qx,qy,qz,qw`.
    #[serde(skip_serializing)]
    pub file: Option<PathBuf>,
}

/// `world.periodic`: periodic boundaries. A body that leaves one end of a range comes back in at the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Periodic {
    /// The `[lowest, highest]` x of the range. Without it, x is not periodic.
    #[serde(with = "q::LengthRange")]
    pub x: Option<[f64; 2]>,
    /// The `[lowest, highest]` y of the range, which needs `ground = false`. Without it, y is not periodic.
    #[serde(with = "q::LengthRange")]
    pub y: Option<[f64; 2]>,
    /// The `[lowest, highest]` z of the range. Without it, z is not periodic.
    #[serde(with = "q::LengthRange")]
    pub z: Option<[f64; 2]>,
}

/// `[[source]]`: pours boxes or spheres into the scene during the run. It needs exactly one of `size`, `radius`,
/// `size_range`, `radius_range` and `sieve`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Source {
    /// Two opposite corners of the box in which the centres of new bodies appear.
    #[serde(with = "q::Corners")]
    pub region: [[f64; 3]; 2],
    /// The number of bodies poured per second. A source needs either this or `mass_rate`.
    #[serde(default, with = "q::Frequency")]
    pub rate: Option<f64>,
    /// The mass poured per second, in place of `rate`.
    #[serde(default, with = "q::MassRate")]
    pub mass_rate: Option<f64>,
    /// The time at which the source begins to pour.
    #[serde(default, with = "q::Time")]
    pub start: f64,
    /// The time at which the source stops pouring. By default it never stops.
    #[serde(default, with = "q::Time")]
    pub end: Option<f64>,
    /// The velocity with which new bodies appear.
    #[serde(default, with = "q::Speeds")]
    pub velocity: [f64; 3],
    /// The material of the bodies; by default `cardboard` for boxes and `steel` for spheres.
    pub material: Option<String>,
    /// Pours identical boxes of this full size.
    #[serde(default, with = "q::Size")]
    pub size: Option<[f64; 3]>,
    /// Pours identical spheres of this radius.
    #[serde(default, with = "q::Length")]
    pub radius: Option<f64>,
    /// Pours randomly oriented cubes with sides in the range `[smallest, largest]`. There are 16 sizes, spaced evenly
    /// on a logarithmic scale.
    #[serde(default, with = "q::LengthRange")]
    pub size_range: Option<[f64; 2]>,
    /// Pours spheres with radii in the range `[smallest, largest]`. There are 16 sizes, spaced evenly on a logarithmic
    /// scale.
    #[serde(default, with = "q::LengthRange")]
    pub radius_range: Option<[f64; 2]>,
    /// Pours spheres with a given size distribution: up to 64 pairs of a diameter and its fraction of the total mass.
    /// The fractions must add up to 1.
    #[serde(default, with = "q::Sieve")]
    pub sieve: Option<Vec<[f64; 2]>>,
}

/// `[[sink]]`: removes every loose body whose centre enters a region.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Sink {
    /// Two opposite corners of the box from which bodies are removed.
    #[serde(with = "q::Corners")]
    pub region: [[f64; 3]; 2],
    /// The name of the sink in `flow.csv`. By default the first sink is `sink.0`, the second `sink.1`, and so on.
    pub name: Option<String>,
}
