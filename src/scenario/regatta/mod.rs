//! A dinghy race: its tables, and the checks that its course can be sailed.

mod bank;
mod colours;
mod marks;
mod route;
mod tables;

pub(crate) use colours::boat_colour;
pub(crate) use route::{Feature, Turning};
pub use tables::{Boat, Dinghy, Mark, Regatta, Side};

use super::builder::Builder;
use super::limits::{FRACTION, POSITION, Range};
use super::{Body, Draws, Integrator, Material, Scenario, Until, World, materials};
use crate::error::InputError;
use bank::Bank;
use glam::{DQuat, DVec2, DVec3};
use marks::Buoy;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// The box that a boat collides as. It is tall, so that no contact is measured from its deck.
pub(crate) const HULL: [f64; 3] = [4.23, 2.0, 1.37];
pub(crate) const KNOT: f64 = 1852.0 / 3600.0;
pub(crate) const BUOY_RADIUS: f64 = 0.4;
pub(crate) const STANDARD_CREW: f64 = 80.0;
/// Of the wind: half a knot, to 35.
pub(crate) const WIND_SPEEDS: [f64; 2] = [0.25, 18.1];
pub(crate) const CREW_MASSES: [f64; 2] = [30.0, 200.0];
/// The hull and rig; and a buoy with the water that it carries.
const BARE_BOAT: f64 = 80.0;
const BUOY_MASS: f64 = 40.0;
/// The contacts are made soft enough for this step.
pub(super) const TIME_STEP: f64 = 0.01;
const MATERIAL: &str = "hull";
const MOST_BOATS: f64 = 1000.0;
const LEAST_NARROWS: f64 = 12.0;
const MOST_CORNERS: usize = 256;
const MOST_WAYPOINTS: usize = 1024;
/// From the middle of the line.
const PLACE: Range = Range(-2e4, 2e4, " m from the line");

#[derive(Clone, Debug)]
pub(crate) struct Crew {
    pub start: DVec2,
    pub mass: f64,
    pub skill: f64,
    /// From 0 to 1: how long she holds a tack, and how wide she rounds.
    pub temper: f64,
}

/// Its places are (east, north), from `origin`. The boats have the first ids, and the buoys the next.
#[derive(Clone, Debug)]
pub(crate) struct Race {
    pub model: Dinghy,
    pub origin: DVec3,
    pub crews: Vec<Crew>,
    /// That of all the boats at first.
    pub heading: DVec2,
    pub buoys: Vec<Buoy>,
    pub bank: Bank,
    pub route: Vec<Turning>,
    pub countdown: f64,
    pub wind_speed: f64,
    pub upwind: DVec2,
    pub wind_shift: f64,
    pub wind_gust: f64,
    pub shift_period: f64,
}

pub(crate) fn boat_mass(crew_mass: f64) -> f64 {
    BARE_BOAT + crew_mass
}

fn middle(regatta: &Regatta) -> DVec2 {
    DVec2::from(regatta.start[0]).midpoint(regatta.start[1].into())
}

fn local(regatta: &Regatta, place: [f64; 2]) -> DVec2 {
    (DVec2::from(place) - middle(regatta)) * DVec2::new(1.0, -1.0)
}

/// The world of a scenario that has a regatta.
pub(super) fn water(scenario: &Scenario) -> Result<World, InputError> {
    let Scenario { world, bodies, piles, clouds, shatters, rider, air, imports, .. } = scenario;
    let others = [
        ("body", !bodies.is_empty()),
        ("pile", !piles.is_empty()),
        ("import", !imports.is_empty()),
        ("mesh", !scenario.meshes.is_empty()),
        ("sheet", !scenario.sheets.is_empty()),
        ("mat", !scenario.mats.is_empty()),
        ("joint", !scenario.joints.is_empty()),
        ("cloud", !clouds.is_empty()),
        ("shatter", !shatters.is_empty()),
        ("rider", rider.is_some()),
        ("air", air.is_some()),
        ("world.integrator", world.integrator != Integrator::SemiImplicit),
        ("world.rotation", !world.rotation),
    ];
    if let Some((key, _)) = others.into_iter().find(|other| other.1) {
        return Err(InputError::at(key, format!("a regatta cannot have `{key}`")).help("remove one or the other"));
    }
    Range(1e-9, 86_400.0, " s, in a regatta").check("world", "duration", [world.duration])?;
    if scenario.regatta.as_ref().is_some_and(|regatta| regatta.countdown >= world.duration) {
        return Err(
            InputError::at("regatta.countdown", "the `countdown` outlasts the run").help("lengthen `world.duration`")
        );
    }
    Ok(World { planar: true, ground: None, until: Until::Rest, ..world.clone() })
}

fn check_keys(regatta: &Regatta, boats: u64) -> Result<(), InputError> {
    if boats < 3 {
        let cause = format!("a race needs at least three boats, and this has {boats}");
        return Err(InputError::at("regatta.boats", cause).help("set `boats` to 3 or more"));
    }
    if regatta.entries.len() as u64 > boats {
        let cause = format!("there are {} [[regatta.boat]] tables, and only {boats} boats", regatta.entries.len());
        return Err(InputError::at("regatta.boats", cause).help("raise `boats`, or leave it out"));
    }
    if (0.0..WIND_SPEEDS[0]).contains(&regatta.wind_speed) {
        return Err(InputError::at("regatta.wind_speed", "there is no wind to sail in")
            .help("give a `wind_speed` of at least \"0.5 kn\""));
    }
    if regatta.wind_speed > WIND_SPEEDS[1] {
        let cause = format!("a Laser cannot race in {:.0} kn of wind", regatta.wind_speed / KNOT);
        return Err(InputError::at("regatta.wind_speed", cause).help("give at most \"35 kn\"; a bare number is in m/s"));
    }
    Range(3.0, MOST_BOATS, "").check("regatta", "boats", [boats as f64])?;
    Range(1.0, 100.0, "").check("regatta", "laps", regatta.laps.map(|laps| laps as f64))?;
    Range(WIND_SPEEDS[0], WIND_SPEEDS[1], " m/s").check("regatta", "wind_speed", [regatta.wind_speed])?;
    Range(-TAU, TAU, " rad").check("regatta", "wind_from", [regatta.wind_from])?;
    Range(0.0, FRAC_PI_2, " rad").check("regatta", "wind_shift", [regatta.wind_shift])?;
    Range(0.0, 0.9, "").check("regatta", "wind_gust", [regatta.wind_gust])?;
    Range(5.0, 1e6, " s").check("regatta", "shift_period", regatta.shift_period)?;
    Range(0.0, 600.0, " s").check("regatta", "countdown", [regatta.countdown])?;
    POSITION.check("regatta", "start", regatta.start.into_iter().flatten())
}

fn bank(regatta: &Regatta) -> Result<Bank, InputError> {
    let bank = Bank::new(regatta.bank.iter().map(|corner| local(regatta, *corner)).collect());
    PLACE.check("regatta", "bank", bank.0.iter().flat_map(DVec2::to_array))?;
    let cause = match bank.0.len() {
        0 => return Ok(bank),
        count if !(3..=MOST_CORNERS).contains(&count) => format!("the bank has {count} corners"),
        _ if bank.crosses_itself() => "the bank crosses itself".to_owned(),
        _ => return Ok(bank),
    };
    Err(InputError::at("regatta.bank", cause)
        .help(format!("list 3 to {MOST_CORNERS} corners, in their order round the water")))
}

impl Race {
    pub(super) fn new(regatta: &Regatta, seed: u64) -> Result<Self, InputError> {
        let boats = regatta.boats.unwrap_or(if regatta.entries.is_empty() { 8 } else { regatta.entries.len() as u64 });
        check_keys(regatta, boats)?;
        let bank = bank(regatta)?;
        let (buoys, lap) = marks::lay_out(regatta, &bank)?;
        let anchors: Vec<DVec2> = buoys.iter().map(|buoy| buoy.anchor).collect();
        let route = route::route(&lap, regatta.laps.unwrap_or(1) as usize, &anchors, &bank).ok_or_else(|| {
            InputError::at("regatta.bank", "there is no way by water round the course").help("widen the bank's narrows")
        })?;
        if route.len() > MOST_WAYPOINTS {
            let cause = format!("the race has {} legs, over the limit of {}", route.len() - 1, MOST_WAYPOINTS - 1);
            return Err(InputError::at("regatta.laps", cause).help("give fewer laps"));
        }
        if let Some([a, b]) = bank.narrows(&Vec::from_iter(route.iter().map(|turning| turning.centre)), LEAST_NARROWS) {
            let (DVec2 { x, y }, gap) = (middle(regatta) + a * DVec2::new(1.0, -1.0), a.distance(b));
            let cause = format!("the course passes through a gap only {gap:.1} m wide, at [{x:.0}, {y:.0}]");
            return Err(InputError::at("regatta.bank", cause).help(format!("widen it to at least {LEAST_NARROWS} m")));
        }
        let upwind = DVec2::new(regatta.wind_from.sin(), regatta.wind_from.cos());
        let mut race = Self {
            model: regatta.model,
            origin: DVec3::new(middle(regatta).x, 0.0, middle(regatta).y),
            crews: Vec::new(),
            heading: route::first_heading(&route[0], upwind),
            buoys,
            bank,
            route,
            countdown: regatta.countdown,
            wind_speed: regatta.wind_speed,
            upwind,
            wind_shift: regatta.wind_shift,
            wind_gust: regatta.wind_gust,
            shift_period: regatta.shift_period.unwrap_or(120.0),
        };
        race.crews = race.line_up(regatta, boats as usize, &anchors, seed)?;
        Ok(race)
    }

    /// The boats with no place of their own draw lots for those behind the line.
    fn line_up(&self, regatta: &Regatta, boats: usize, anchors: &[DVec2], seed: u64) -> Result<Vec<Crew>, InputError> {
        let given: Vec<DVec2> =
            regatta.entries.iter().filter_map(|boat| Some(local(regatta, boat.start_at?))).collect();
        let run_up = (self.countdown * (0.3 * self.wind_speed).min(1.8)).min(100.0);
        let mut berths = route::berths((&self.route[0], self.heading), run_up, boats, anchors, &self.bank);
        berths.retain(|berth| given.iter().all(|taken| taken.distance(*berth) > 1.5 * HULL[0]));
        if berths.len() < boats - given.len() {
            let cause = format!("there is room behind the line for only {} boats", berths.len() + given.len());
            return Err(
                InputError::at("regatta.start", cause).help("move the line from the bank, or race fewer `boats`")
            );
        }
        berths.truncate(boats - given.len());
        let crew = |index: usize| {
            let (table, entry) =
                (format!("regatta.boat.{index}"), regatta.entries.get(index).cloned().unwrap_or_default());
            Range(CREW_MASSES[0], CREW_MASSES[1], " kg").check(&table, "crew_mass", entry.crew_mass)?;
            FRACTION.check(&table, "skill", entry.skill)?;
            let mut draws = Draws::new(seed, index as u32);
            let (skill, temper, lot) = (0.8 + 0.2 * draws.share(), draws.share(), draws.share());
            let drawn = || berths.remove((lot * berths.len() as f64) as usize);
            let start = entry.start_at.map_or_else(drawn, |place| local(regatta, place));
            PLACE.check(&table, "start_at", start.to_array())?;
            let is_on =
                |places: &[DVec2], room: f64| places.iter().filter(|place| place.distance(start) < room).count();
            let cause = match () {
                () if self.bank.clearance(start) < HULL[0] / 2.0 => "is ashore",
                () if is_on(&given, 1.06 * HULL[0]) > 1 || is_on(anchors, 0.65 * HULL[0]) > 0 => {
                    "is too near another boat, or a buoy"
                }
                () if !route::sees_line(start, anchors, &self.bank) => "has land between her and the line",
                () => {
                    let mass = entry.crew_mass.unwrap_or(STANDARD_CREW);
                    return Ok(Crew { start, mass, skill: entry.skill.unwrap_or(skill), temper });
                }
            };
            Err(InputError::at(format!("{table}.start_at"), format!("`boat{}` {cause}", index + 1)).help("move her"))
        };
        (0..boats).map(crew).collect()
    }

    /// In the world's axes.
    pub(crate) fn point(&self, place: DVec2) -> DVec3 {
        self.origin + DVec3::new(place.x, 0.0, -place.y)
    }

    /// What a chart calls each buoy. Of a gate's two, the second has no label.
    pub(crate) fn labels(&self) -> impl Iterator<Item = String> {
        self.buoys.iter().enumerate().map(|(at, buoy)| match at {
            0 => "start and finish".to_owned(),
            _ if self.buoys[at - 1].key == buoy.key => String::new(),
            _ => buoy.name.clone(),
        })
    }

    /// With no countdown the boats have way on.
    pub(super) fn launch(&self, builder: &mut Builder) -> Result<(), InputError> {
        let usual = Material {
            stiffness: Some(2e4),
            restitution: Some(0.1),
            static_friction: Some(0.3),
            ..Material::default()
        };
        if !builder.known.contains_key(MATERIAL) {
            builder.known.insert(MATERIAL.to_owned(), materials::resolve(MATERIAL, &usual, false)?);
        }
        let way = if self.countdown == 0.0 { (0.25 * self.wind_speed).min(1.5) } else { 0.0 };
        let boats = self.crews.iter().enumerate().map(|(index, crew)| {
            let body = Body {
                name: Some(format!("boat{}", index + 1)),
                mass: Some(boat_mass(crew.mass)),
                orientation: Some(DQuat::from_rotation_y(self.heading.to_angle()).to_array()),
                velocity: [way * self.heading.x, 0.0, -way * self.heading.y],
                ..Body::cuboid(HULL, self.point(crew.start).into())
            };
            (format!("regatta.boat.{index}"), body)
        });
        let buoys = self.buoys.iter().map(|buoy| {
            let ball = Body::sphere(BUOY_RADIUS, self.point(buoy.anchor).into());
            (buoy.key.clone(), Body { mass: Some(BUOY_MASS), rotation: Some(false), ..ball })
        });
        for (table, body) in boats.chain(buoys) {
            let group = builder.body(table, &Body { material: Some(MATERIAL.to_owned()), ..body })?;
            builder.add(group)?;
        }
        Ok(())
    }

    /// Of the marks whose side sends the fleet across its own track.
    pub(super) fn warnings(&self) -> Vec<String> {
        let is_looped = |at: &usize| {
            let is_it = |turning: &&Turning| matches!(turning.feature, Feature::Mark { buoy, .. } if buoy == *at);
            self.route.iter().filter(is_it).any(|turning| turning.sweep > 2.2 * PI)
        };
        let looped = (0..self.buoys.len()).filter(is_looped).map(|at| &self.buoys[at].name);
        looped
            .map(|name| format!("the course bends away from `{name}`, so boats must loop round it; check its `side`"))
            .collect()
    }
}
