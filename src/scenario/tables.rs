//! The tables of a scenario, as a file or a program gives them. All values are SI, and y is up.

use super::quantity as q;
use serde::Deserialize;

pub(super) const DEFAULT_GROUND: &str = "asphalt";
const DEFAULT_GRAVITY: [f64; 3] = [0.0, -9.81, 0.0];
const DEFAULT_RIDER_SIZE: [f64; 3] = [2.0, 1.4, 0.8];

/// `[world]`: what holds for every body.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct World {
    /// The simulated time.
    #[serde(deserialize_with = "q::time")]
    pub duration: f64,
    /// Whether the run may end early.
    #[serde(default)]
    pub until: Until,
    /// The acceleration of free fall.
    #[serde(default = "default_gravity", deserialize_with = "q::gravity")]
    pub gravity: [f64; 3],
    /// The material of the plane y = 0, or `None` for no ground.
    #[serde(default = "default_ground", deserialize_with = "q::ground")]
    pub ground: Option<String>,
    /// The step, in place of the derived one.
    #[serde(default, deserialize_with = "q::time")]
    pub time_step: Option<f64>,
    /// A speed that the derived step must allow for, where impulses will exceed the starting speeds.
    #[serde(default, deserialize_with = "q::speed")]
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
    /// The seed of every random number.
    #[serde(default = "default_seed")]
    pub seed: u64,
}

fn yes() -> bool {
    true
}

fn default_gravity() -> [f64; 3] {
    DEFAULT_GRAVITY
}

fn default_ground() -> Option<String> {
    Some(DEFAULT_GROUND.to_owned())
}

fn default_seed() -> u64 {
    1
}

fn default_rider_size() -> [f64; 3] {
    DEFAULT_RIDER_SIZE
}

impl World {
    /// The default world, for `duration` seconds.
    pub fn new(duration: f64) -> Self {
        Self {
            duration,
            until: Until::Duration,
            gravity: default_gravity(),
            ground: default_ground(),
            time_step: None,
            top_speed: 0.0,
            rotation: true,
            planar: false,
            sleep: true,
            seed: default_seed(),
        }
    }
}

/// When a run ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Until {
    /// At the world's duration.
    #[default]
    Duration,
    /// Sooner, once the rider, or else every body, is at rest.
    Rest,
}

/// `[materials.NAME]`: each key that is given replaces that of `base`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Material {
    /// A built-in material to start from.
    pub base: Option<String>,
    /// The friction coefficient at rest.
    #[serde(deserialize_with = "q::number")]
    pub static_friction: Option<f64>,
    /// The friction coefficient in sliding.
    #[serde(deserialize_with = "q::number")]
    pub kinetic_friction: Option<f64>,
    /// The couple that resists a sphere's rolling, over its load times its radius.
    #[serde(deserialize_with = "q::number")]
    pub rolling_friction: Option<f64>,
    /// Parting speed over closing speed, from 0 to 1.
    #[serde(deserialize_with = "q::number")]
    pub restitution: Option<f64>,
    /// Mass per volume.
    #[serde(deserialize_with = "q::density")]
    pub density: Option<f64>,
    /// A linear contact: N/m between two such bodies.
    #[serde(deserialize_with = "q::force_per_length")]
    pub stiffness: Option<f64>,
    /// A Hertz-Mindlin contact, for spheres.
    #[serde(deserialize_with = "q::pressure")]
    pub youngs_modulus: Option<f64>,
    /// Poisson's ratio of a Hertz-Mindlin contact.
    #[serde(deserialize_with = "q::number")]
    pub poisson_ratio: Option<f64>,
    /// The board's edge crush resistance.
    #[serde(deserialize_with = "q::force_per_length")]
    pub edge_crush: Option<f64>,
    /// The board's thickness.
    #[serde(deserialize_with = "q::length")]
    pub caliper: Option<f64>,
    /// The board's mass per area.
    #[serde(deserialize_with = "q::areal_density")]
    pub areal_density: Option<f64>,
    /// Relative humidity, as a fraction.
    #[serde(deserialize_with = "q::number")]
    pub humidity: Option<f64>,
    /// A factor on the strength.
    #[serde(deserialize_with = "q::number")]
    pub strength_factor: Option<f64>,
    /// The peak load along any axis, in place of McKee's.
    #[serde(deserialize_with = "q::force")]
    pub strength: Option<f64>,
    /// The strain at the peak load.
    #[serde(deserialize_with = "q::number")]
    pub peak_strain: Option<f64>,
    /// The load that a crushing box bears, as a share of its strength.
    #[serde(deserialize_with = "q::number")]
    pub plateau: Option<f64>,
    /// The share of its volume that a compacted box has lost.
    #[serde(deserialize_with = "q::number")]
    pub compact_strain: Option<f64>,
}

/// `[[contact]]`: how two materials meet, in place of the mixing rule.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Contact {
    /// The two materials.
    pub between: [String; 2],
    /// The friction coefficient at rest.
    #[serde(default, deserialize_with = "q::number")]
    pub static_friction: Option<f64>,
    /// The friction coefficient in sliding.
    #[serde(default, deserialize_with = "q::number")]
    pub kinetic_friction: Option<f64>,
    /// The rolling friction coefficient.
    #[serde(default, deserialize_with = "q::number")]
    pub rolling_friction: Option<f64>,
    /// Parting speed over closing speed.
    #[serde(default, deserialize_with = "q::number")]
    pub restitution: Option<f64>,
    /// A linear stiffness.
    #[serde(default, deserialize_with = "q::force_per_length")]
    pub stiffness: Option<f64>,
}

/// `[[body]]`: one box or sphere.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Body {
    /// A name, which makes it tracked.
    pub name: Option<String>,
    /// A box's full size.
    #[serde(deserialize_with = "q::size")]
    pub size: Option<[f64; 3]>,
    /// A sphere's radius.
    #[serde(deserialize_with = "q::length")]
    pub radius: Option<f64>,
    /// By default `cardboard` for a box and `steel` for a sphere.
    pub material: Option<String>,
    /// The mass, in place of the material's.
    #[serde(deserialize_with = "q::mass")]
    pub mass: Option<f64>,
    /// Added mass, spread through the body.
    #[serde(deserialize_with = "q::mass")]
    pub fill: f64,
    /// Its centre. By default it stands on the ground at the origin.
    #[serde(deserialize_with = "q::length")]
    pub position: Option<[f64; 3]>,
    /// A quaternion, `[x, y, z, w]`.
    #[serde(deserialize_with = "q::number")]
    pub orientation: Option<[f64; 4]>,
    /// Its velocity at the start.
    #[serde(deserialize_with = "q::speed")]
    pub velocity: [f64; 3],
    /// Its spin at the start, in world axes.
    #[serde(deserialize_with = "q::spin")]
    pub angular_velocity: [f64; 3],
    /// True holds it in place.
    pub fixed: bool,
    /// False keeps its orientation.
    pub rotation: Option<bool>,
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
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Pile {
    /// How many along x, y and z.
    #[serde(deserialize_with = "q::count")]
    pub count: [u64; 3],
    /// Its lowest corner.
    #[serde(default, deserialize_with = "q::length")]
    pub origin: [f64; 3],
    /// The space between neighbours along x, y and z.
    #[serde(default, deserialize_with = "q::length")]
    pub gap: [f64; 3],
    /// How the layers lie on each other.
    #[serde(default)]
    pub pattern: Pattern,
    /// Each component of each velocity is uniform within plus or minus this.
    #[serde(default, deserialize_with = "q::speed")]
    pub velocity_spread: f64,
    /// Each box's full size.
    #[serde(default, deserialize_with = "q::size")]
    pub size: Option<[f64; 3]>,
    /// Each sphere's radius.
    #[serde(default, deserialize_with = "q::length")]
    pub radius: Option<f64>,
    /// By default `cardboard` for boxes and `steel` for spheres.
    pub material: Option<String>,
    /// Each body's mass, in place of the material's.
    #[serde(default, deserialize_with = "q::mass")]
    pub mass: Option<f64>,
    /// Mass added to each body.
    #[serde(default, deserialize_with = "q::mass")]
    pub fill: f64,
    /// The bodies' mean velocity at the start.
    #[serde(default, deserialize_with = "q::speed")]
    pub velocity: [f64; 3],
}

impl Pile {
    /// Columns of cardboard boxes of this full size.
    pub fn boxes(size: [f64; 3], count: [u64; 3]) -> Self {
        Self { size: Some(size), count, ..Self::default() }
    }

    /// Columns of steel spheres.
    pub fn spheres(radius: f64, count: [u64; 3]) -> Self {
        Self { radius: Some(radius), count, ..Self::default() }
    }
}

/// How a pile's layers lie on each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Pattern {
    /// Each body squarely on the one below.
    #[default]
    Columns,
    /// Every other layer shifted along x by a third of a box. A half would leave the end boxes on the brink.
    Brick,
}

/// `[rider]`: the rigid box whose landing is judged.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Rider {
    /// The mass of the rider and the machine.
    #[serde(deserialize_with = "q::mass")]
    pub mass: f64,
    /// Its length, height and width.
    #[serde(default = "default_rider_size", deserialize_with = "q::size")]
    pub size: [f64; 3],
    /// Its centre.
    #[serde(default, deserialize_with = "q::length")]
    pub position: Option<[f64; 3]>,
    /// Its velocity at the start.
    #[serde(default, deserialize_with = "q::speed")]
    pub velocity: Option<[f64; 3]>,
    /// A take-off, in place of `velocity`.
    pub launch: Option<Launch>,
    /// By default rigid, with friction 0.5.
    pub material: Option<String>,
    /// True lets it tumble.
    #[serde(default)]
    pub rotation: bool,
}

impl Rider {
    /// A rider of the default size, with its centre at `position`.
    pub fn new(mass: f64, position: [f64; 3], velocity: [f64; 3]) -> Self {
        Self {
            mass,
            size: DEFAULT_RIDER_SIZE,
            position: Some(position),
            velocity: Some(velocity),
            launch: None,
            material: None,
            rotation: false,
        }
    }
}

/// `[rider.launch]`: a take-off along +x.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Launch {
    /// The speed at take-off.
    #[serde(deserialize_with = "q::speed")]
    pub speed: f64,
    /// The angle above the horizontal.
    #[serde(default, deserialize_with = "q::angle")]
    pub angle: f64,
    /// The height of the rider's centre, in place of its position's y.
    #[serde(default, deserialize_with = "q::length")]
    pub height: Option<f64>,
}
