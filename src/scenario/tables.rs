//! The tables of a scenario, as a file or a program gives them. All values are SI, and y is up.

use super::quantity as q;
use super::{Motion, Periodic, Posture, RiderModel, Up, Wrap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// `[world]`: what holds for every body.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct World {
    /// The simulated time.
    #[serde(with = "q::Time")]
    pub duration: f64,
    /// Whether the run may end early.
    #[serde(default)]
    pub until: Until,
    /// The acceleration of free fall.
    #[serde(default = "default_gravity", with = "q::Gravity")]
    pub gravity: [f64; 3],
    /// The material of the plane y = 0, or `None` for no ground.
    #[serde(default = "default_ground", with = "q::Ground")]
    pub ground: Option<String>,
    /// c in the force `-c * velocity` on a body that touches the ground.
    #[serde(default, with = "q::Damping")]
    pub ground_drag: f64,
    /// How a step moves the bodies' centres.
    #[serde(default)]
    pub integrator: Integrator,
    /// Whether rigid contacts are softened, for a longer step.
    #[serde(default)]
    pub accuracy: Accuracy,
    /// The step, in place of the derived one.
    #[serde(default, with = "q::Time")]
    pub time_step: Option<f64>,
    /// A speed that the derived step must allow for, where impulses will exceed the starting speeds.
    #[serde(default, with = "q::Speed")]
    pub top_speed: f64,
    /// False keeps every body's orientation.
    #[serde(default = "yes")]
    pub rotation: bool,
    /// True holds every body at its starting height, turning only about y.
    #[serde(default)]
    pub planar: bool,
    /// Whether bodies at rest may sleep.
    #[serde(default = "yes")]
    pub sleep: bool,
    /// Whether a fragment that nothing is near may take many steps as one.
    #[serde(default = "yes")]
    pub coast: bool,
    /// The ranges along which the world repeats itself.
    pub periodic: Option<Periodic>,
    /// The seed of every random number.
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
    /// At the world's duration.
    #[default]
    Duration,
    /// Sooner, once the rider, or else every body, is at rest.
    Rest,
}

/// What the derived step is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Accuracy {
    /// Forces and verdicts.
    #[default]
    Full,
    /// Looking and screening. Rigid bodies overlap more, and no rider is called stopped.
    Draft,
}

/// How a step moves the bodies' centres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Integrator {
    /// At the new velocity. It is of the first order, and keeps energy well.
    #[default]
    SemiImplicit,
    /// At the old velocity. It makes energy, and is here to show that.
    Euler,
    /// Velocity Verlet, which is of the second order, and exact at constant acceleration.
    Verlet,
}

/// `[materials.NAME]`: each key that is given replaces that of `base`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Material {
    /// A built-in material to start from.
    pub base: Option<String>,
    /// The friction coefficient at rest.
    #[serde(with = "q::Number")]
    pub static_friction: Option<f64>,
    /// The friction coefficient in sliding.
    #[serde(with = "q::Number")]
    pub kinetic_friction: Option<f64>,
    /// The couple that resists a sphere's rolling, over its load times its radius.
    #[serde(with = "q::Number")]
    pub rolling_friction: Option<f64>,
    /// The couple that resists a sphere's twisting on the spot, over its load times its radius.
    #[serde(with = "q::Number")]
    pub twisting_friction: Option<f64>,
    /// Parting speed over closing speed, from 0 to 1.
    #[serde(with = "q::Number")]
    pub restitution: Option<f64>,
    /// On the area that a body presents to the air; by default 0.47 for a sphere, and 0.8 for a box that can tumble.
    #[serde(with = "q::Number")]
    pub drag_coefficient: Option<f64>,
    /// Mass per volume.
    #[serde(with = "q::Density")]
    pub density: Option<f64>,
    /// A linear contact: N/m between two such bodies.
    #[serde(with = "q::ForcePerLength")]
    pub stiffness: Option<f64>,
    /// A Hertz-Mindlin contact, for spheres.
    #[serde(with = "q::Pressure")]
    pub youngs_modulus: Option<f64>,
    /// Poisson's ratio of a Hertz-Mindlin contact.
    #[serde(with = "q::Number")]
    pub poisson_ratio: Option<f64>,
    /// The board's edge crush resistance.
    #[serde(with = "q::ForcePerLength")]
    pub edge_crush: Option<f64>,
    /// The board's thickness.
    #[serde(with = "q::Length")]
    pub caliper: Option<f64>,
    /// The board's mass per area.
    #[serde(with = "q::ArealDensity")]
    pub areal_density: Option<f64>,
    /// Relative humidity, as a fraction.
    #[serde(with = "q::Number")]
    pub humidity: Option<f64>,
    /// A factor on the strength.
    #[serde(with = "q::Number")]
    pub strength_factor: Option<f64>,
    /// The peak load along any axis, in place of McKee's.
    #[serde(with = "q::Force")]
    pub strength: Option<f64>,
    /// The strain at the peak load.
    #[serde(with = "q::Number")]
    pub peak_strain: Option<f64>,
    /// The load that a crushing box bears, as a share of its strength.
    #[serde(with = "q::Number")]
    pub plateau: Option<f64>,
    /// The share of its volume that a compacted box has lost.
    #[serde(with = "q::Number")]
    pub compact_strain: Option<f64>,
    /// In place of those three: pairs of strain and share of the strength, or a press test's CSV of travel and force.
    #[serde(with = "q::CurveOrFile")]
    pub crush_curve: Option<CrushCurve>,
    /// The size of the box that the press test or `strength` is for. Other sizes are scaled from it.
    #[serde(with = "q::Size")]
    pub tested_size: Option<[f64; 3]>,
    /// The strength across the flutes, as a share of that along them.
    #[serde(with = "q::Number")]
    pub side_strength: Option<f64>,
    /// The greatest share of its peak load that a box loses when it is stacked off its neighbour's corners.
    #[serde(with = "q::Number")]
    pub offset_loss: Option<f64>,
    /// The area through which a box's air leaves, as a share of the face that is pressed. Without it no air is trapped.
    #[serde(with = "q::Number")]
    pub vent_area: Option<f64>,
    /// The overpressure at which a box opens for good.
    #[serde(with = "q::Pressure")]
    pub burst_pressure: Option<f64>,
    /// The stress over the strain of a compacted box.
    #[serde(with = "q::Pressure")]
    pub compacted_modulus: Option<f64>,
    /// The energy that pierces one wall.
    #[serde(with = "q::Energy")]
    pub puncture_energy: Option<f64>,
    /// The tension that tears a sheet, for each metre of its width.
    #[serde(with = "q::ForcePerLength")]
    pub tensile_strength: Option<f64>,
    /// A foam's pairs of strain and stress, while it is loaded.
    #[serde(with = "q::StressCurve")]
    pub stress_curve: Option<Vec<[f64; 2]>>,
    /// The share of its energy that a foam gives back.
    #[serde(with = "q::Number")]
    pub resilience: Option<f64>,
}

/// The load that a box bears as it is pressed flat.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum CrushCurve {
    /// Each is a strain, and a share of the strength.
    Pairs(Vec<[f64; 2]>),
    /// A CSV of a press test's travel and force.
    File(std::path::PathBuf),
}

/// `[[contact]]`: how two materials meet, in place of the mixing rule.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Contact {
    /// The two materials.
    pub between: [String; 2],
    /// The friction coefficient at rest.
    #[serde(default, with = "q::Number")]
    pub static_friction: Option<f64>,
    /// The friction coefficient in sliding.
    #[serde(default, with = "q::Number")]
    pub kinetic_friction: Option<f64>,
    /// The rolling friction coefficient.
    #[serde(default, with = "q::Number")]
    pub rolling_friction: Option<f64>,
    /// The twisting friction coefficient.
    #[serde(default, with = "q::Number")]
    pub twisting_friction: Option<f64>,
    /// Parting speed over closing speed.
    #[serde(default, with = "q::Number")]
    pub restitution: Option<f64>,
    /// A linear stiffness.
    #[serde(default, with = "q::ForcePerLength")]
    pub stiffness: Option<f64>,
}

/// `[[body]]`: one box or sphere.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Body {
    /// A name, which makes it tracked.
    pub name: Option<String>,
    /// A box's full size.
    #[serde(with = "q::Size")]
    pub size: Option<[f64; 3]>,
    /// A sphere's radius.
    #[serde(with = "q::Length")]
    pub radius: Option<f64>,
    /// By default `cardboard` for a box and `steel` for a sphere.
    pub material: Option<String>,
    /// The mass, in place of the material's.
    #[serde(with = "q::Mass")]
    pub mass: Option<f64>,
    /// Added mass, spread through the body.
    #[serde(with = "q::Mass")]
    pub fill: f64,
    /// Its centre. By default it stands on the ground at the origin.
    #[serde(with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// A quaternion, `[x, y, z, w]`.
    #[serde(with = "q::Quaternion")]
    pub orientation: Option<[f64; 4]>,
    /// Its velocity at the start.
    #[serde(with = "q::Speeds")]
    pub velocity: [f64; 3],
    /// Its spin at the start, in world axes.
    #[serde(with = "q::Spins")]
    pub angular_velocity: [f64; 3],
    /// True holds it in place.
    pub fixed: bool,
    /// False keeps its orientation.
    pub rotation: Option<bool>,
    /// Drives it, whatever it meets.
    pub motion: Option<Motion>,
    /// Makes a fixed body a conveyor, whose surface moves at this velocity, in world axes.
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

/// `[[pile]]`: a block of like bodies.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Pile {
    /// How many along x, y and z.
    #[serde(with = "q::Count")]
    pub count: [u64; 3],
    /// Its lowest corner.
    #[serde(default, with = "q::Lengths")]
    pub origin: [f64; 3],
    /// The space between neighbours along x, y and z.
    #[serde(default, with = "q::Lengths")]
    pub gap: [f64; 3],
    /// How the layers lie on each other.
    #[serde(default)]
    pub pattern: Pattern,
    /// Each component of each velocity is uniform within plus or minus this.
    #[serde(default, with = "q::Speed")]
    pub velocity_spread: f64,
    /// Each box's full size.
    #[serde(default, with = "q::Size")]
    pub size: Option<[f64; 3]>,
    /// Each sphere's radius.
    #[serde(default, with = "q::Length")]
    pub radius: Option<f64>,
    /// By default `cardboard` for boxes and `steel` for spheres.
    pub material: Option<String>,
    /// Each body's mass, in place of the material's.
    #[serde(default, with = "q::Mass")]
    pub mass: Option<f64>,
    /// Mass added to each body.
    #[serde(default, with = "q::Mass")]
    pub fill: f64,
    /// The bodies' mean velocity at the start.
    #[serde(default, with = "q::Speeds")]
    pub velocity: [f64; 3],
    /// The material of a sheet between each two layers, such as `cardboard`.
    pub sheets: Option<String>,
    /// The material of a sheet over the top, such as `tarpaulin`.
    pub cover: Option<String>,
    /// What goes round each layer.
    pub wrap: Option<Wrap>,
}

impl Pile {
    /// Columns of cardboard boxes of this full size.
    pub fn boxes(size: [f64; 3], count: [u64; 3]) -> Self {
        Self { size: Some(size), count, ..Self::default() }
    }
}

/// How a pile's layers lie on each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Pattern {
    /// Each body squarely on the one below.
    #[default]
    Columns,
    /// Every other layer shifted along x by a third of a box. A half would leave the end boxes on the brink.
    Brick,
}

/// `[[import]]`: bodies from the rows of a CSV file, or from the last frame of a LAMMPS dump.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Import {
    /// A CSV with the columns of `bodies.csv`, or a LAMMPS text dump, found beside the scenario.
    #[serde(skip_serializing)]
    pub file: PathBuf,
    /// For every row, in place of the column `material`.
    pub material: Option<String>,
    /// The file's own heading for each of these columns, such as `{ x = "Pos X" }`.
    #[serde(default)]
    pub columns: BTreeMap<String, String>,
    /// The unit of the lengths that have none. It settles a title that names a unit.
    pub unit: Option<String>,
    /// The file's axis that points up.
    #[serde(default)]
    pub up: Up,
    /// From a program, in place of the file.
    #[serde(skip)]
    pub(crate) arrays: Option<std::sync::Arc<super::BodyArrays>>,
}

/// `[rider]`: the block or the person whose landing is judged.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Rider {
    /// The mass of the rider and the machine.
    #[serde(with = "q::Mass")]
    pub mass: f64,
    /// What it is made of.
    #[serde(default)]
    pub model: RiderModel,
    /// A person's height; by default 1.78 m.
    #[serde(default, with = "q::Length")]
    pub stature: Option<f64>,
    /// How a person comes down; by default on the back.
    pub posture: Option<Posture>,
    /// The part of `mass` that is the person on a motorcycle; by default 80 kg.
    #[serde(default, with = "q::Mass")]
    pub person_mass: Option<f64>,
    /// Its length, height and width.
    #[serde(default = "default_rider_size", with = "q::Size")]
    pub size: [f64; 3],
    /// Its centre.
    #[serde(default, with = "q::Lengths")]
    pub position: Option<[f64; 3]>,
    /// Its velocity at the start.
    #[serde(default, with = "q::Speeds")]
    pub velocity: Option<[f64; 3]>,
    /// A take-off, in place of `velocity`.
    pub launch: Option<Launch>,
    /// By default rigid, with friction 0.5.
    pub material: Option<String>,
    /// True lets a block tumble. A person always can.
    #[serde(default)]
    pub rotation: bool,
    /// A quaternion, `[x, y, z, w]`.
    #[serde(default, with = "q::Quaternion")]
    pub orientation: Option<[f64; 4]>,
    /// Its spin at the start, in world axes. It needs `rotation`.
    #[serde(default, with = "q::Spins")]
    pub angular_velocity: Option<[f64; 3]>,
    /// From the pelvis to the head, in the rider's own axes, for the DRI; by default `[0, 1, 0]`.
    #[serde(default, with = "q::Direction")]
    pub spine: Option<[f64; 3]>,
    /// True lets it roll along its own x, on the ground and on decks. A motorcycle does so by default.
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

/// `[rider.launch]`: a take-off along +x.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Launch {
    /// The speed at take-off.
    #[serde(with = "q::Speed")]
    pub speed: f64,
    /// The angle above the horizontal.
    #[serde(default, with = "q::Angle")]
    pub angle: f64,
    /// The height of the rider's centre, in place of its position's y.
    #[serde(default, with = "q::Length")]
    pub height: Option<f64>,
}
