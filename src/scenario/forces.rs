//! A scenario's forces, checked: every name resolved, and every default filled in.

use super::force_tables::{Air, Attractor, Explosion, Law, Push, Spring};
use super::limits::{self, Range, START};
use super::{Breakage, Extents, Group, Scenario, Stage};
use crate::error::InputError;
use glam::{DVec3, Vec3Swizzles};
use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;

/// The most tables of each sort. On the GPU one invocation walks all but the springs.
const MAX_TABLES: usize = 1000;
const MAX_SPRINGS: usize = 10_000;
/// A body that attracts sums the pull of all the others by itself.
const MAX_ATTRACTING: u32 = 20_000;
/// A charge on the ground acts as this many times its mass in free air.
const GROUND_BURST: f64 = 1.8;

/// By default it counts as on the ground up to this height, in m for each cube root of a kilogram: within its own fireball.
const GROUND_BURST_HEIGHT: f64 = 0.5;
/// A smaller charge than this, in kg, has the same height: 10 cm.
const LEAST_LOW_CHARGE: f64 = 0.008;

const DURATION: Range = Range(1e-9, 1e6, " s");

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Site {
    /// The centre of the body with this id.
    Body(u32),
    Point(DVec3),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Burst {
    InverseSquare {
        strength: f64,
        duration: f64,
        min_distance: f64,
    },
    /// `size` is the cube root of the charge in free air, in kg.
    KinneyGraham {
        size: f64,
        reflection: f64,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Blast {
    pub position: DVec3,
    pub start: f64,
    pub burst: Burst,
}

#[derive(Clone, Debug)]
pub(crate) struct Tie {
    pub ends: [Site; 2],
    pub stiffness: f64,
    pub rest_length: f64,
    pub damping: f64,
    pub is_rope: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct AppliedLoad {
    pub body: u32,
    pub start: f64,
    /// Zero for a single step.
    pub duration: f64,
    pub impulse: DVec3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Forces {
    pub air: Option<Air>,
    pub explosions: Vec<Blast>,
    pub springs: Vec<Tie>,
    /// With their masses.
    pub attractors: Vec<(Site, f64)>,
    pub applied_loads: Vec<AppliedLoad>,
    pub custom: Vec<Arc<dyn Stage>>,
}

impl Site {
    pub(super) fn start(self, groups: &[Group]) -> DVec3 {
        match self {
            Self::Body(id) => Group::holding(groups, id).first_centre,
            Self::Point(point) => point,
        }
    }

    pub(crate) fn body(self) -> Option<u32> {
        if let Self::Body(id) = self { Some(id) } else { None }
    }
}

type Checked<T> = Result<T, InputError>;

/// Checks each table of a list, which `check` knows by its key.
fn each<T, U>(list: &str, tables: &[T], most: usize, check: impl Fn(&str, &T) -> Checked<U>) -> Checked<Vec<U>> {
    limits::check_tables(list, tables.len(), most)?;
    tables.iter().enumerate().map(|(index, table)| check(&format!("{list}.{index}"), table)).collect()
}

fn needs(table: &str, what: &str, help: &str) -> InputError {
    InputError::about(table, format!("needs {what}")).help(help)
}

impl Forces {
    pub(super) fn new(scenario: &Scenario, groups: &[Group], breakages: &[Breakage]) -> Checked<Self> {
        if let Some(air) = &scenario.air {
            Range(0.0, 2e4, " kg/m3").check("air", "density", [air.density])?;
            limits::VELOCITY.check("air", "wind", air.wind)?;
        }
        let names = groups.iter().filter_map(|group| Some((group.name.as_deref()?, group.first_id)));
        let checker = Checker { groups, breakages, ids: names.collect() };
        let attractors =
            each("attractor", &scenario.attractors, MAX_TABLES, |key, table| checker.attractor(key, table))?;
        let is_repeated =
            |at: &usize| attractors[*at].0.body().is_some() && attractors[..*at].contains(&attractors[*at]);
        if let Some(at) = (0..attractors.len()).find(is_repeated) {
            return Err(InputError::at(format!("attractor.{at}.body"), "this body is an attractor already")
                .help("remove one table"));
        }
        let has_blast = scenario.explosions.iter().any(|table| table.law == Law::KinneyGraham);
        let fixed = LazyCell::new(|| Extents::of(groups.iter().filter(|group| group.fixed)));
        // A fixed body serves as the ground if its top is within that height below, and reaches as far all round.
        let is_grounded = |charge: DVec3, height: f64| {
            let is_deck = |(low, high): (DVec3, DVec3)| {
                (charge - low).min(high - charge).xz().min_element() >= height && high.y <= charge.y + 0.1 * height
            };
            scenario.world.ground.is_some() && charge.y <= height
                || fixed.meeting((charge - DVec3::Y * height, charge)).any(|group| is_deck(group.extent()))
        };
        Ok(Self {
            air: scenario.air.clone().or(has_blast.then(Air::default)),
            explosions: each("explosion", &scenario.explosions, MAX_TABLES, |key, table| {
                blast(key, table, is_grounded)
            })?,
            springs: each("spring", &scenario.springs, MAX_SPRINGS, |key, table| checker.spring(key, table))?,
            attractors,
            custom: scenario.stages.clone(),
            applied_loads: each("push", &scenario.pushes, MAX_TABLES, |key, table| checker.applied_load(key, table))?,
        })
    }
}

fn blast(table: &str, keys: &Explosion, is_grounded: impl Fn(DVec3, f64) -> bool) -> Checked<Blast> {
    limits::POSITION.check(table, "position", keys.position)?;
    START.check(table, "start", [keys.start])?;
    Range(0.0, 1e12, " N m2").check(table, "strength", keys.strength)?;
    DURATION.check(table, "duration", keys.duration)?;
    limits::SIZE.check(table, "min_distance", keys.min_distance)?;
    Range(1e-6, 1e4, " kg").check(table, "tnt", keys.tnt)?;
    Range(0.0, 20.0, "").check(table, "reflection", keys.reflection)?;
    let is_blast = keys.law == Law::KinneyGraham;
    let (other_law, others) = match is_blast {
        true => (
            "inverse-square",
            [("strength", keys.strength), ("duration", keys.duration), ("min_distance", keys.min_distance)],
        ),
        false => (
            "kinney-graham",
            [("tnt", keys.tnt), ("ground_burst", keys.ground_burst.map(f64::from)), ("reflection", keys.reflection)],
        ),
    };
    if let Some((key, _)) = others.iter().find(|other| other.1.is_some()) {
        let cause = format!("`{key}` belongs to the law \"{other_law}\"");
        return Err(InputError::at(format!("{table}.{key}"), cause).help("remove it, or change `law`"));
    }
    let burst = match (keys.strength, keys.tnt) {
        (Some(strength), _) => Burst::InverseSquare {
            strength,
            duration: keys.duration.unwrap_or(1.0),
            min_distance: keys.min_distance.unwrap_or(0.1),
        },
        (_, Some(tnt)) => {
            let is_low = || is_grounded(keys.position.into(), GROUND_BURST_HEIGHT * tnt.max(LEAST_LOW_CHARGE).cbrt());
            Burst::KinneyGraham {
                size: (tnt * if keys.ground_burst.unwrap_or_else(is_low) { GROUND_BURST } else { 1.0 }).cbrt(),
                reflection: keys.reflection.unwrap_or(2.0),
            }
        }
        _ if is_blast => return Err(needs(table, "a `tnt`", "give the equivalent mass of TNT, such as \"500 g\"")),
        _ => return Err(needs(table, "a `strength`", "give the force in N at 1 m")),
    };
    Ok(Blast { position: keys.position.into(), start: keys.start, burst })
}

struct Checker<'a> {
    groups: &'a [Group],
    breakages: &'a [Breakage],
    ids: HashMap<&'a str, u32>,
}

impl Checker<'_> {
    fn id(&self, table: &str, key: &str, name: &str) -> Checked<u32> {
        self.ids.get(name).copied().ok_or_else(|| Group::unnamed(self.groups, format!("{table}.{key}"), name))
    }

    /// Of a body that must be there for the whole run.
    fn lasting(&self, table: &str, key: &str, name: &str) -> Checked<u32> {
        let id = self.id(table, key, name)?;
        if self.breakages.iter().any(|breakage| breakage.body == id) {
            let cause = format!("`{table}` cannot use `{name}`, which shatters");
            return Err(InputError::at(format!("{table}.{key}"), cause).help("remove one or the other"));
        }
        Ok(id)
    }

    fn spring(&self, table: &str, keys: &Spring) -> Checked<Tie> {
        Range(0.0, 1e13, " N/m").check(table, "stiffness", [keys.stiffness])?;
        Range(0.0, 1e7, " m").check(table, "rest_length", keys.rest_length)?;
        limits::DAMPING.check(table, "damping", [keys.damping])?;
        limits::POSITION.check(table, "anchor", keys.anchor.into_iter().flatten())?;
        let body = |key: &str, name: &str| self.lasting(table, key, name).map(Site::Body);
        let ends = match (&keys.between, &keys.body, keys.anchor) {
            (Some([a, b]), None, None) if a != b => [body("between", a)?, body("between", b)?],
            (None, Some(name), Some(anchor)) => [body("body", name)?, Site::Point(anchor.into())],
            _ => {
                let help = "give between = [\"a\", \"b\"]; or else a `body` and an `anchor`";
                return Err(needs(table, "two different ends", help));
            }
        };
        let rest_length = keys.rest_length.unwrap_or(ends[0].start(self.groups).distance(ends[1].start(self.groups)));
        Ok(Tie { ends, stiffness: keys.stiffness, rest_length, damping: keys.damping, is_rope: keys.rope })
    }

    fn attractor(&self, table: &str, keys: &Attractor) -> Checked<(Site, f64)> {
        limits::POSITION.check(table, "position", keys.position.into_iter().flatten())?;
        Range(1e-10, 1e31, " kg").check(table, "mass", keys.mass)?;
        match (keys.position, keys.mass, &keys.body) {
            (Some(position), Some(mass), None) => Ok((Site::Point(position.into()), mass)),
            (None, None, Some(_)) if self.groups.last().map_or(0, |group| group.ids().end) > MAX_ATTRACTING => {
                let cause = format!("a body can attract at most {MAX_ATTRACTING} others");
                Err(InputError::at(format!("{table}.body"), cause).help("give a `position` and a `mass` in its place"))
            }
            (None, None, Some(name)) => {
                self.lasting(table, "body", name).map(|id| (Site::Body(id), Group::holding(self.groups, id).mass))
            }
            _ => Err(needs(table, "a `position` and a `mass`, or else a `body`", "a body attracts with its own mass")),
        }
    }

    fn applied_load(&self, table: &str, keys: &Push) -> Checked<AppliedLoad> {
        START.check(table, "start", [keys.start])?;
        DURATION.check(table, "duration", keys.duration)?;
        Range(-1e15, 1e15, " N s").check(table, "impulse", keys.impulse.into_iter().flatten())?;
        Range(-1e15, 1e15, " N").check(table, "force", keys.force.into_iter().flatten())?;
        let body = self.id(table, "body", &keys.body)?;
        if Group::holding(self.groups, body).fixed {
            let cause = format!("`{table}` cannot take effect: `{}` is fixed", keys.body);
            return Err(InputError::at(format!("{table}.body"), cause).help("remove one or the other"));
        }
        if self.breakages.iter().any(|breakage| breakage.body == body && breakage.time <= keys.start) {
            let cause = format!("`{table}` cannot take effect: `{}` has shattered by then", keys.body);
            return Err(InputError::at(format!("{table}.start"), cause).help("push it sooner"));
        }
        let impulse = match (keys.impulse, keys.force, keys.duration) {
            (Some(impulse), None, _) => impulse.into(),
            (None, Some(force), Some(duration)) => DVec3::from(force) * duration,
            _ => {
                let what = "an `impulse`, or else a `force` and a `duration`";
                return Err(needs(table, what, "each is a vector [x, y, z]"));
            }
        };
        Ok(AppliedLoad { body, start: keys.start, duration: keys.duration.unwrap_or(0.0), impulse })
    }
}
