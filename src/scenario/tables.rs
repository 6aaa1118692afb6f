//! The tables of a scenario, as a file or a program gives them. All values are SI, and y is up.

use super::quantity as q;
use super::{Motion, Periodic, Posture, RiderModel, Up, Wrap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// `[world]`: the settings that apply to the whole simulation.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct World {
    /// The time to simulate. The run takes `duration / time_step` steps, rounded up.
    #[serde(with = "q::Time")]
    pub duration: f64,
    /// When the run ends. `"rest"` ends it before `duration` once the rider is at rest, or once every body is if there
    /// is no rider.
    #[serde(default)]
    pub until: Until,
    /// The acceleration of gravity, as a downward magnitude or as a vector.
    #[serde(default = "default_gravity", with = "q::Gravity")]
    pub gravity: [f64; 3],
    /// The material of the ground, which is the plane y = 0. For no ground, give `false` (`None` in Rust).
    #[serde(default = "default_ground", with = "q::Ground")]
    pub ground: Option<String>,
    /// The coefficient c in the force `-c * velocity`, which acts on every body that touches the ground.
    #[serde(default, with = "q::Damping")]
    pub ground_drag: f64,
    /// The method by which each step advances the positions of the bodies.
    #[serde(default)]
    pub integrator: Integrator,
    /// `"draft"` softens rigid contacts, which allows a much longer time step for wood, brick or steel. A draft is only
    /// a preview, and never reports that a rider was stopped.
    #[serde(default)]
    pub accuracy: Accuracy,
    /// The time step; by default Crumple derives it. A shorter step leaves the materials unchanged, while a longer one
    /// softens rigid and compacted contacts, and is refused if a real stiffness would be unstable.
    #[serde(default, with = "q::Time")]
    pub time_step: Option<f64>,
    /// A speed that the derived time step must allow for, if impulses will make bodies faster than they start. It
    /// replaces Crumple's own estimate of the speed that the forces can give.
    #[serde(default, with = "q::Speed")]
    pub top_speed: f64,
    /// Whether bodies can rotate. If false, every body keeps its starting orientation.
    #[serde(default = "yes")]
    pub rotation: bool,
    /// If true, every body stays at its starting height and can rotate only about y.
    #[serde(default)]
    pub planar: bool,
    /// Whether bodies at rest may sleep, which saves time. If false, every body stays awake.
    #[serde(default = "yes")]
    pub sleep: bool,
    /// Whether a fragment with nothing near it may cover many steps in one ballistic update. If false, every fragment
    /// takes every step.
    #[serde(default = "yes")]
    pub coast: bool,
    /// Periodic boundaries, as a range for each periodic axis, such as `{ x = [0, 0.5] }`. By default no axis is
    /// periodic.
    pub periodic: Option<Periodic>,
    /// The seed for all random numbers. It affects `velocity_spread`, sources, clouds, shattering, and a regatta's wind
    /// and helms.
    #[serde(default = "default_seed")]
    pub seed: u64,
}

fn yes() -> bool {
    true
}

fn default_gravity() -> [f64; 3] {
    [0.0, -9.81, 0.0]
}

fn default_ground() -> Option<String> {
    Some(q::DEFAULT_GROUND.to_owned())
}

fn default_seed() -> u64 {
    1
}

pub(super) fn default_rider_size() -> [f64; 3] {
    [2.0, 1.4, 0.8]
}

impl World {
    /// The default world, for `duration` seconds.
    pub(super) fn new(duration: f64) -> Self {
        Self {
            duration,
            until: Until::Duration,
            gravity: default_gravity(),
            ground: default_ground(),
            ground_drag: 0.0,
            integrator: Integrator::SemiImplicit,
            accuracy: Accuracy::Full,
            time_step: None,
            top_speed: 0.0,
            rotation: true,
            planar: false,
            sleep: true,
            coast: true,
            periodic: None,
            seed: default_seed(),
        }
    }
}

/// When a run ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Until {
    /// The run lasts for the whole `duration`.
    #[default]
    Duration,
    /// The run ends early once the rider is at rest, or once every body is if there is no rider.
    Rest,
}

/// How accurate the derived time step must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Accuracy {
    /// Accurate enough for forces and verdicts.
    #[default]
    Full,
    /// For previews and screening. Rigid bodies overlap more, and no rider is reported as stopped.
    Draft,
}

/// The method by which each step advances the positions of the bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Integrator {
    /// Semi-implicit Euler, which moves a body at its new velocity. It is first order, and conserves energy well.
    #[default]
    SemiImplicit,
    /// Explicit Euler, which moves a body at its old velocity. It gains energy, and is included to demonstrate that.
    Euler,
    /// Velocity Verlet, which is second order, and exact at constant acceleration.
    Verlet,
}

/// `[materials.NAME]`: defines a material, or changes a built-in one. A key that is left out keeps the value that it
/// has in the `base` material.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Material {
    /// The built-in material to start from. By default it is the one that has this table's name, or `rigid` if there is
    /// none.
    pub base: Option<String>,
    /// The coefficient of friction at rest. If it is given alone, `kinetic_friction` is lowered where necessary so as
    /// not to exceed it.
    #[serde(with = "q::Number")]
    pub static_friction: Option<f64>,
    /// The coefficient of friction while sliding, which cannot exceed `static_friction`. If it is given alone,
    /// `static_friction` is raised to match where necessary.
    #[serde(with = "q::Number")]
    pub kinetic_friction: Option<f64>,
    /// For spheres: the torque that resists rolling, divided by the normal force times the reduced radius. The default
    /// of 0 is assumed.
    #[serde(with = "q::Number")]
    pub rolling_friction: Option<f64>,
    /// For spheres: the torque that resists spin about the contact normal, divided by the normal force times the
    /// reduced radius. The default of 0 is assumed.
    #[serde(with = "q::Number")]
    pub twisting_friction: Option<f64>,
    /// The speed of separation divided by the speed of approach, from 0 to 1; a value under 0.02 acts as 0.02. The
    /// default of 0.3 is assumed.
    #[serde(with = "q::Number")]
    pub restitution: Option<f64>,
    /// The drag coefficient in air, based on the body's projected area. By default it is 0.47 for a sphere, 1.05 for a
    /// box that cannot rotate, and an assumed 0.8 for a box that can.
    #[serde(with = "q::Number")]
    pub drag_coefficient: Option<f64>,
    /// The mass per volume of a solid body. Give this or `areal_density`, but not both.
    #[serde(with = "q::Density")]
    pub density: Option<f64>,
    /// Makes contacts linear, with this stiffness between two bodies of the material that meet face to face. Without
    /// it, a rigid material is as stiff as the time step allows.
    #[serde(with = "q::ForcePerLength")]
    pub stiffness: Option<f64>,
    /// Young's modulus, in place of `stiffness`. It gives a Hertz-Mindlin contact wherever a sphere meets a body that
    /// has no `stiffness` and does not crush.
    #[serde(with = "q::Pressure")]
    pub youngs_modulus: Option<f64>,
    /// Poisson's ratio for a Hertz-Mindlin contact; by default 0.3. It needs `youngs_modulus`.
    #[serde(with = "q::Number")]
    pub poisson_ratio: Option<f64>,
    /// The edge crush test (ECT) value of the board, from which McKee's formula gives the strength of a box. Giving
    /// this or `strength` makes a material crushable.
    #[serde(with = "q::ForcePerLength")]
    pub edge_crush: Option<f64>,
    /// The thickness of the board, for McKee's formula.
    #[serde(with = "q::Length")]
    pub caliper: Option<f64>,
    /// The mass per area of the walls of a hollow, thin-walled box, or of a sheet. Give this or `density`, but not
    /// both.
    #[serde(with = "q::ArealDensity")]
    pub areal_density: Option<f64>,
    /// The relative humidity, as a fraction, up to 90%. At 50, 60, 70, 80 and 90%, a box has 1, 0.9, 0.8, 0.68 and 0.48
    /// of its dry strength (Fibre Box Association).
    #[serde(with = "q::Number")]
    pub humidity: Option<f64>,
    /// A factor that multiplies the strength of a box; by default 1.
    #[serde(with = "q::Number")]
    pub strength_factor: Option<f64>,
    /// The peak load that a box bears along any axis, in place of the value from McKee's formula. Giving this or
    /// `edge_crush` makes a material crushable.
    #[serde(with = "q::Force")]
    pub strength: Option<f64>,
    /// The strain at which a box reaches its peak load and buckles. Cardboard's 0.05 is assumed.
    #[serde(with = "q::Number")]
    pub peak_strain: Option<f64>,
    /// The load that a box bears after it has buckled, as a fraction of its strength. Cardboard's 0.3 is assumed.
    #[serde(with = "q::Number")]
    pub plateau: Option<f64>,
    /// The fraction of its volume that a box has lost when it is crushed flat. Cardboard's 0.9 is assumed.
    #[serde(with = "q::Number")]
    pub compact_strain: Option<f64>,
    /// A measured curve that replaces `peak_strain`, `plateau` and `compact_strain`: either pairs of strain and
    /// fraction of the strength, or a CSV file of travel and force from a press test. The box buckles at the curve's
    /// highest point up to a strain of 0.25, and is flat at its last point.
    #[serde(with = "q::CurveOrFile")]
    pub crush_curve: Option<CrushCurve>,
    /// The `[length, height, width]` of the box that the press test or `strength` applies to. Boxes of other sizes are
    /// scaled from it by McKee's law for the perimeter, and keep the shape of the curve.
    #[serde(with = "q::Size")]
    pub tested_size: Option<[f64; 3]>,
    /// The strength of a box across its flutes, as a fraction of its strength along them; by default 1. The flutes run
    /// along the box's own y axis.
    #[serde(with = "q::Number")]
    pub side_strength: Option<f64>,
    /// The largest fraction of its peak load that a box loses when its corners are not lined up with those of the box
    /// above or below; by default 0.42.
    #[serde(with = "q::Number")]
    pub offset_loss: Option<f64>,
    /// The area through which air escapes from a box, as a fraction of the face that is pressed; 0 is a sealed box.
    /// Without this key, no air is trapped.
    #[serde(with = "q::Number")]
    pub vent_area: Option<f64>,
    /// The overpressure at which a box bursts and stays open; by default it never bursts. It needs `vent_area`.
    #[serde(with = "q::Pressure")]
    pub burst_pressure: Option<f64>,
    /// The stress divided by the strain of a flattened box, which sets the g-load after a rider bottoms out. The
    /// default of 0.5 MPa is assumed, and a higher value needs a shorter time step.
    #[serde(with = "q::Pressure")]
    pub compacted_modulus: Option<f64>,
    /// The energy that a small body needs to pierce one wall of a box. The default of 4 J is assumed.
    #[serde(with = "q::Energy")]
    pub puncture_energy: Option<f64>,
    /// For sheets: the tension that tears the sheet, per metre of its width. By default it is twice `edge_crush` for
    /// cardboard, and 50 kN/m for tarpaulin; both are assumed.
    #[serde(with = "q::ForcePerLength")]
    pub tensile_strength: Option<f64>,
    /// For the foam of a mat: pairs of strain and stress, measured while the foam is being compressed.
    #[serde(with = "q::StressCurve")]
    pub stress_curve: Option<Vec<[f64; 2]>>,
    /// For the foam of a mat: the fraction of the absorbed energy that the foam gives back. The default of 0.3 is
    /// assumed.
    #[serde(with = "q::Number")]
    pub resilience: Option<f64>,
}

/// The load that a box bears as it is pressed flat.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum CrushCurve {
    /// Pairs of strain and fraction of the strength.
    Pairs(Vec<[f64; 2]>),
    /// A CSV file of travel and force from a press test.
    File(std::path::PathBuf),
}

/// `[[contact]]`: sets the contact properties of one pair of materials. For a key that is left out, the pair keeps the
/// usual mixing rule: the geometric mean of the two frictions, and the lower restitution.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Contact {
    /// The names of the two materials.
    pub between: [String; 2],
    /// The coefficient of friction at rest between the two materials.
    #[serde(default, with = "q::Number")]
    pub static_friction: Option<f64>,
    /// The coefficient of friction while the two materials slide on each other.
    #[serde(default, with = "q::Number")]
    pub kinetic_friction: Option<f64>,
    /// The coefficient of rolling friction between the two materials, for spheres.
    #[serde(default, with = "q::Number")]
    pub rolling_friction: Option<f64>,
    /// The coefficient of twisting friction between the two materials, for spheres.
    #[serde(default, with = "q::Number")]
    pub twisting_friction: Option<f64>,
    /// The speed of separation divided by the speed of approach, from 0 to 1.
    #[serde(default, with = "q::Number")]
    pub restitution: Option<f64>,
    /// The stiffness of a linear contact between the two materials.
    #[serde(default, with = "q::ForcePerLength")]
    pub stiffness: Option<f64>,
}

/// `[[body]]`: one box or one sphere.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Body {
    /// A name by which other tables can refer to the body. A named body is tracked: it appears under `tracked` in the
    /// summary, and in `tracks.csv`.
    pub name: Option<String>,
    /// The full size of a box: three lengths, or one for a cube. A body needs either this or `radius`.
    #[serde(with = "q::Size")]
    pub size: Option<[f64; 3]>,
    /// The radius of a sphere. A body needs either this or `size`.
    #[serde(with = "q::Length")]
    pub radius: Option<f64>,
    /// The body's material; by default `cardboard` for a box and `steel` for a sphere. A sphere never crushes.
    pub material: Option<String>,
    /// The body's mass. By default it follows from the material and the size.
    #[serde(with = "q::Mass")]
    pub mass: Option<f64>,
    /// Extra mass, such as the contents of a box, spread through the body.
    #[serde(with = "q::Mass")]
    pub fill: f64,
    /// The position of the body's centre. By default the body stands on the ground at the origin.
    #[serde(with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// The body's starting orientation (upright by default), given as three angles or as a quaternion `[x, y, z, w]`.
    /// The angles are right-handed turns about the world's x, then y, then z axis, and a bare angle is in degrees.
    #[serde(with = "q::Orientation")]
    pub orientation: Option<[f64; 4]>,
    /// The body's velocity at the start, in world axes.
    #[serde(with = "q::Speeds")]
    pub velocity: [f64; 3],
    /// The body's angular velocity at the start, in world axes.
    #[serde(with = "q::Spins")]
    pub angular_velocity: [f64; 3],
    /// If true, the body is held in place.
    pub fixed: bool,
    /// Whether the body can rotate; by default it can. If false, it keeps its starting orientation.
    pub rotation: Option<bool>,
    /// A prescribed motion, which the body follows whatever it meets.
    pub motion: Option<Motion>,
    /// Makes a fixed body a conveyor: the body stays in place, and its surface moves at this velocity, in world axes.
    #[serde(with = "q::Speeds")]
    pub surface_velocity: [f64; 3],
}

impl Body {
    /// A cardboard box of this full size, centred at `position`.
    pub fn cuboid(size: [f64; 3], position: [f64; 3]) -> Self {
        Self { size: Some(size), position: Some(position), ..Self::default() }
    }

    /// A steel sphere, centred at `position`.
    pub fn sphere(radius: f64, position: [f64; 3]) -> Self {
        Self { radius: Some(radius), position: Some(position), ..Self::default() }
    }
}

/// `[[pile]]`: a rectangular block of identical boxes or spheres.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Pile {
    /// The number of bodies along `[x, y, z]`: the pile's length, height and width.
    #[serde(with = "q::Count")]
    pub count: [u64; 3],
    /// The corner of the pile that has the lowest x, y and z.
    #[serde(default, with = "q::Lengths")]
    pub origin: [f64; 3],
    /// The space between neighbouring bodies along x, y and z.
    #[serde(default, with = "q::Lengths")]
    pub gap: [f64; 3],
    /// How the layers are stacked. `"brick"` shifts every other layer along x by a third of a box, which makes the
    /// boxes weaker than they are in `"columns"`.
    #[serde(default)]
    pub pattern: Pattern,
    /// Adds a random amount to each component of each body's velocity, distributed uniformly between minus and plus
    /// this speed.
    #[serde(default, with = "q::Speed")]
    pub velocity_spread: f64,
    /// The full size of each box: three lengths, or one for a cube. A pile needs either this or `radius`.
    #[serde(default, with = "q::Size")]
    pub size: Option<[f64; 3]>,
    /// The radius of each sphere. A pile needs either this or `size`.
    #[serde(default, with = "q::Length")]
    pub radius: Option<f64>,
    /// The material of the bodies; by default `cardboard` for boxes and `steel` for spheres.
    pub material: Option<String>,
    /// The mass of each body. By default it follows from the material and the size.
    #[serde(default, with = "q::Mass")]
    pub mass: Option<f64>,
    /// Extra mass in each body, such as the contents of a box.
    #[serde(default, with = "q::Mass")]
    pub fill: f64,
    /// The mean velocity of the bodies at the start.
    #[serde(default, with = "q::Speeds")]
    pub velocity: [f64; 3],
    /// Lays a sheet of this material, such as `cardboard`, between every two layers. By default there are no sheets.
    pub sheets: Option<String>,
    /// Lays a sheet of this material, such as `tarpaulin`, over the top, and ties its edge to the outer boxes. By
    /// default there is no cover.
    pub cover: Option<String>,
    /// Wraps rope or stretch film round each layer. By default there is no wrap.
    pub wrap: Option<Wrap>,
}

impl Pile {
    /// Columns of cardboard boxes of this full size.
    pub fn boxes(size: [f64; 3], count: [u64; 3]) -> Self {
        Self { size: Some(size), count, ..Self::default() }
    }
}

/// How the layers of a pile are stacked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Pattern {
    /// Each body stands squarely on the one below.
    #[default]
    Columns,
    /// Every other layer is shifted along x by a third of a box. With a shift of half a box, the end boxes would be on
    /// the point of toppling.
    Brick,
}

/// `[[import]]`: reads bodies from the rows of a CSV file, or from the last frame of a LAMMPS dump.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Import {
    /// A CSV file with columns like those of `bodies.csv`, or a LAMMPS text dump. A relative path starts from the
    /// scenario's folder.
    #[serde(skip_serializing)]
    pub file: PathBuf,
    /// The material of every imported body. It overrides the file's `material` column.
    pub material: Option<String>,
    /// Maps Crumple's column names to the file's own headings, as in `{ x = "Pos X", mass = "Gross" }`.
    #[serde(default)]
    pub columns: BTreeMap<String, String>,
    /// The unit, such as `"ft"`, of the lengths in the file that have no unit of their own; by default metres. Such
    /// lengths need it if the file's title names another unit.
    pub unit: Option<String>,
    /// The axis that points up in the file. `"z"` rotates the bodies so that the file's z becomes Crumple's y.
    #[serde(default)]
    pub up: Up,
    /// Bodies that a program supplies in place of the file.
    #[serde(skip)]
    pub(crate) arrays: Option<std::sync::Arc<super::BodyArrays>>,
}

/// `[rider]`: the block or person whose landing Crumple judges. It is tracked under the name `rider`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Rider {
    /// The rider's total mass, including the motorcycle if there is one. A person must be from 10 to 300 kg.
    #[serde(with = "q::Mass")]
    pub mass: f64,
    /// How the rider is modelled: as one rigid block, a jointed person, or a jointed person on a motorcycle.
    #[serde(default)]
    pub model: RiderModel,
    /// The height of a jointed person, from 0.8 to 2.5 m; by default 1.78 m.
    #[serde(default, with = "q::Length")]
    pub stature: Option<f64>,
    /// The posture of a `"person"`; by default `"back"`. `"back"` and `"front"` lie flat with the head toward +x, and
    /// `"seated"` and `"feet"` are upright and face +x.
    pub posture: Option<Posture>,
    /// For a `"motorcycle"`: the part of `mass` that is the person; by default 80 kg.
    #[serde(default, with = "q::Mass")]
    pub person_mass: Option<f64>,
    /// The length, height and width of a block or a motorcycle with its rider. The default is an assumed size for a
    /// motorcycle and its rider.
    #[serde(default = "default_rider_size", with = "q::Size")]
    pub size: [f64; 3],
    /// The position of the rider's centre of mass at the start. It is required unless `launch` gives a `height`.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// The velocity of the rider's centre of mass at the start; by default zero.
    #[serde(default, with = "q::Speeds")]
    pub velocity: Option<[f64; 3]>,
    /// The start given as a take-off speed, angle and height, in place of `velocity`.
    pub launch: Option<Launch>,
    /// The rider's material, which must be one that does not crush; by default `rigid`, with a friction of 0.5.
    pub material: Option<String>,
    /// If true, a block can tumble. A jointed person always can.
    #[serde(default)]
    pub rotation: bool,
    /// The orientation of the whole rider (`[0, 0, 30]` is 30 degrees nose up), given as three angles or as a
    /// quaternion `[x, y, z, w]`. The angles are right-handed turns about the world's x, then y, then z axis, and a
    /// bare angle is in degrees.
    #[serde(default, with = "q::Orientation")]
    pub orientation: Option<[f64; 4]>,
    /// The angular velocity of the whole rider at the start, in world axes; by default zero. A block needs
    /// `rotation = true` to spin.
    #[serde(default, with = "q::Spins")]
    pub angular_velocity: Option<[f64; 3]>,
    /// For a block: the direction from the pelvis to the head in the rider's own axes, which the dynamic response index
    /// (DRI) uses. The default is `[0, 1, 0]`; for someone lying flat, give `[1, 0, 0]`.
    #[serde(default, with = "q::Direction")]
    pub spine: Option<[f64; 3]>,
    /// If true, the rider rolls along its own x axis on the ground and on decks, instead of skidding. By default only a
    /// `"motorcycle"` has wheels.
    pub wheels: Option<bool>,
}

impl Rider {
    /// A rider of the default size, with its centre at `position`.
    pub fn new(mass: f64, position: [f64; 3], velocity: [f64; 3]) -> Self {
        Self {
            mass,
            model: RiderModel::Block,
            stature: None,
            posture: None,
            person_mass: None,
            size: default_rider_size(),
            position: Some(position),
            velocity: Some(velocity),
            launch: None,
            material: None,
            rotation: false,
            orientation: None,
            angular_velocity: None,
            spine: None,
            wheels: None,
        }
    }
}

/// `[rider.launch]`: starts the rider with a take-off toward +x.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Launch {
    /// The speed at take-off.
    #[serde(with = "q::Speed")]
    pub speed: f64,
    /// The angle of the take-off above the horizontal. A bare number is in radians, so write degrees as `"20 deg"`.
    #[serde(default, with = "q::Angle")]
    pub angle: f64,
    /// The height of the rider's centre at take-off. It replaces the y of `position`.
    #[serde(default, with = "q::Length")]
    pub height: Option<f64>,
}
