//! What the panels say of a run at one step.

use super::regatta::Boats;
use crate::analysis::{BoxCounts, Landing};
use crate::error::Result;
use crate::model::constants::{ASLEEP, CRUSHABLE};
use crate::model::layout::{Instance, Reading};
use crate::output::recording::Replay;
use crate::render::{Extent, Footage};
use crate::scenario::units::quantity;
use crate::simulation::Simulation;
use glam::{DVec3, Vec3};

#[derive(Clone, Debug)]
pub(super) struct Inspected {
    pub name: String,
    pub id: u32,
    /// Its entry in the instances. That of a poured body changes as others go.
    pub place: u32,
    pub size: [f64; 3],
    pub is_poured: bool,
    /// Each with its label.
    pub rows: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Statistics {
    pub boxes: BoxCounts,
    pub bodies: u32,
    pub asleep: u32,
    pub extent: Extent,
    pub landing: Option<Landing>,
    /// Of a recording's whole run, and whether it is good news.
    pub verdict: Option<(String, bool)>,
    pub selected: Option<Inspected>,
    /// Where the body is that the camera follows.
    pub followed: Vec3,
    pub warnings: Vec<String>,
    pub boats: Boats,
}

fn three(values: [f64; 3], unit: &str) -> String {
    let [x, y, z] = values.map(|value| (value * 1e3).round() / 1e3 + 0.0);
    format!("{x}, {y}, {z} {unit}")
}

fn has(reading: &Reading, bits: u32) -> bool {
    reading.flags & bits != 0
}

fn condition(state: u32, reading: &Reading) -> String {
    let crush = if has(reading, CRUSHABLE.bits()) {
        ["intact", "crushing", "compacted"][state.min(2) as usize]
    } else {
        "rigid"
    };
    format!("{crush}, {}", if has(reading, ASLEEP.bits()) { "asleep" } else { "awake" })
}

fn inspect(simulation: &mut Simulation, id: u32) -> Result<Inspected> {
    let (place, body) = (simulation.place_of(id)?, simulation.body(id)?);
    let reading = simulation.state().map(|state| crate::cpu::readings(&simulation.model, &state)[place as usize])?;
    let rows = [
        ("State", if body.state.is_present() { condition(body.state as u32, &reading) } else { "gone".to_owned() }),
        ("Size", three(body.size, "m")),
        ("Mass", if body.mass < 1.0 { quantity(1e3 * body.mass, "g") } else { format!("{:.1} kg", body.mass) }),
        ("Position", three(body.position, "m")),
        ("Velocity", three(body.velocity, "m/s")),
        ("Spin", format!("{:.2} rad/s", DVec3::from(body.angular_velocity).length())),
        ("Load", quantity(reading.load.into(), "N")),
        ("Peak force", quantity(body.peak_force, "N")),
    ];
    Ok(Inspected {
        name: simulation.scene.describe(id).replace('`', ""),
        id,
        place,
        size: body.size,
        is_poured: id >= simulation.scene.bodies(),
        rows: rows.into_iter().chain(body.strength.map(|strength| ("Strength", quantity(strength, "N")))).collect(),
    })
}

fn inspect_recorded(replay: &Replay, id: u32) -> Option<Inspected> {
    let (body, reading): (&Instance, _) = (replay.instances.get(id as usize)?, &replay.readings[id as usize]);
    let size = (2.0 * body.half).as_dvec3().into();
    let rows = vec![
        ("State", condition(body.state, reading)),
        ("Size", three(size, "m")),
        ("Position", three(body.position.as_dvec3().into(), "m")),
        ("Speed", format!("about {}", quantity(body.velocity.length().into(), "m/s"))),
        ("Load", format!("about {}", quantity(reading.load.into(), "N"))),
    ];
    let name = replay.facts().with_id(id).map_or(format!("body {id}"), |named| named.name.clone());
    Some(Inspected { name, id, place: id, size, is_poured: false, rows })
}

impl Statistics {
    pub(super) fn selected_id(&self) -> Option<u32> {
        self.selected.as_ref().map(|body| body.id)
    }

    pub(super) fn of(simulation: &mut Simulation, selected: Option<u32>, followed: Option<u32>) -> Result<Self> {
        let state = simulation.state()?;
        let followed = followed.and_then(|id| state.poses.get(id as usize));
        Ok(Self {
            boats: Boats::of(simulation, &state),
            boxes: BoxCounts::of(&simulation.model, &state),
            bodies: simulation.body_count(),
            asleep: state.asleep(),
            extent: Extent::of(simulation)?,
            landing: Landing::of(simulation)?,
            verdict: None,
            selected: selected
                .filter(|id| simulation.place_of(*id).is_ok())
                .map(|id| inspect(simulation, id))
                .transpose()?,
            followed: followed.map_or(Vec3::ZERO, |pose| pose.position(simulation.model.setup.unit).as_vec3()),
            warnings: simulation.warnings(),
        })
    }

    pub(super) fn of_replay(replay: &mut Replay, selected: Option<u32>, followed: Option<u32>) -> Result<Self> {
        let (mut states, mut bodies, mut asleep) = ([0; 3], 0, 0);
        for (body, reading) in replay.instances.iter().zip(&replay.readings).filter(|own| own.0.half.x > 0.0) {
            states[body.state as usize] += u32::from(has(reading, CRUSHABLE.bits()));
            (bodies, asleep) = (bodies + 1, asleep + u32::from(has(reading, ASLEEP.bits())));
        }
        let [intact, crushing, compacted] = states;
        Ok(Self {
            boxes: BoxCounts { intact, crushing, compacted },
            bodies,
            asleep,
            extent: replay.extent()?,
            verdict: replay.ending().verdict.clone(),
            selected: selected.and_then(|id| inspect_recorded(replay, id)),
            followed: followed
                .and_then(|id| replay.instances.get(id as usize))
                .map_or(Vec3::ZERO, |body| body.position),
            warnings: replay.ending().warnings.clone(),
            ..Self::default()
        })
    }
}
