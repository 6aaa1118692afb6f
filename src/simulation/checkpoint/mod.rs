//! A moment of a run, in a file.
//!
//! The arrays are the records of `model::layout` and of the stages' routines, as they lie in memory. A change to one of
//! those needs a new version, a migration here, and a fixture in `tests/fixtures`.

mod format;
mod migration;

use super::{Energy, Simulation};
use crate::error::{Error, InputError, Result};
use crate::model::constants::{COASTING, FACE_OF_B, FRAGMENT, NONE, RIM};
use crate::model::layout::{Pair, Pose};
use crate::model::{Model, State, Strikes, Totals};
use crate::scenario::Identity;
use crate::whole_file::WholeFile;
use bytemuck::{Pod, cast_slice};
use format::{Flaw, Sections};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::Arc;

/// The section `header`, as JSON.
#[derive(Serialize, Deserialize)]
struct Header {
    scenario: Identity,
    /// The time step, the position unit and the ledger's quantum.
    scales: [f32; 3],
    step: u32,
    spent: Totals,
    ground_force: [f64; 3],
    /// The kinetic, potential and elastic energy at the start, and their sum; and that of impulses since.
    opening: [f64; 4],
    input: f64,
    /// The steps in the last sample of the rider's trace.
    filled: u32,
}

fn scales(model: &Model) -> [f32; 3] {
    [model.world.time_step, model.setup.unit, model.world.quantum]
}

fn array<T: Pod>(sections: &Sections, name: &str) -> Option<Vec<T>> {
    sections
        .get(name)
        .filter(|bytes| bytes.len().is_multiple_of(size_of::<T>()))
        .map(|bytes| bytemuck::pod_collect_to_vec(bytes))
}

fn state(header: &Header, sections: &Sections, model: &Model) -> Option<State> {
    let memory =
        model.routines().map(|routine| Some((routine.array, array(sections, &format!("memory.{}", routine.array))?)));
    Some(State {
        step: header.step,
        poses: array(sections, "poses")?,
        motions: array(sections, "motions")?,
        pairs: array(sections, "pairs")?,
        spent: header.spent,
        accelerations: array(sections, "accelerations")?,
        ground_force: header.ground_force.into(),
        strikes: Strikes { hits: array(sections, "hits")?, touchdowns: array(sections, "touchdowns")? },
        memory: memory.collect::<Option<_>>()?,
    })
}

/// Whether the back ends can go on from it. The checksum cannot tell, of a file that some other program wrote.
fn is_sound(state: &State, model: &Model) -> bool {
    let (bodies, limit) = (model.setup.bodies, crate::model::constants::WORLD_LIMIT);
    let is_placed = |(id, pose): (u32, &Pose)| {
        (pose.id, pose.kind, pose.flags.has(RIM)) == (id, model.kind_of(id), false)
            && (!pose.flags.has(COASTING) || model.kinds[pose.kind as usize].is(FRAGMENT))
            && pose.cell.to_array().iter().all(|part| (-limit..=limit).contains(part))
            && pose.offset.abs().cmple(glam::Vec3::splat(2.0 * model.setup.unit)).all()
            && pose.orientation.is_normalized()
            && pose.half.cmpgt(glam::Vec3::ZERO).all()
            && pose.half.cmple(1.001 * model.kinds[pose.kind as usize].half).all()
    };
    let is_pair = |pair: &Pair| {
        pair.a < pair.b.min(bodies)
            && (pair.b < bodies || pair.b == NONE && model.world.ground != NONE)
            && (1..=6).contains(&(pair.face & !FACE_OF_B))
    };
    let is_in_world = |place: glam::Vec3| place.length() <= 2.0 * limit as f32 * model.setup.unit;
    let speed_limit = crate::model::constants::SPEED_LIMIT;
    [state.poses.len(), state.motions.len()] == [bodies as usize; 2]
        && [0, bodies as usize].contains(&state.accelerations.len())
        && [state.strikes.hits.len(), state.strikes.touchdowns.len()] == Strikes::lengths(model)
        && u64::from(state.step) <= crate::scenario::limits::MAX_STEPS
        && (0..).zip(&state.poses).all(is_placed)
        && state.motions.iter().all(|motion| motion.velocity.length() <= speed_limit && motion.spin.is_finite())
        && state.strikes.touchdowns.iter().all(|each| is_in_world(each.position) && is_in_world(each.last_hazard))
        && state.pairs.iter().all(is_pair)
        && state.pairs.is_sorted_by(|a, b| (a.a, a.b) < (b.a, b.b))
        && model.routines().all(|routine| state.memory[routine.array].len() == routine.first.len())
        && model.stages.iter().all(|stage| stage.can_recall(&state.memory))
}

fn refusal(path: &Path, flaw: Flaw) -> Error {
    let (cause, help) = match flaw {
        Flaw::Unreadable(error) => (format!("cannot be read: {error}"), "name a file that `run --checkpoint` wrote"),
        Flaw::Foreign => {
            ("is not a Crumple checkpoint, or is damaged".to_owned(), "name a file that `run --checkpoint` wrote")
        }
        Flaw::Damaged(how) => (format!("is damaged: {how}"), "use another copy, or run from the start"),
        Flaw::Newer(version) => {
            (format!("has format {version}, and this Crumple reads up to {}", format::VERSION), "use a newer Crumple")
        }
    };
    InputError::new(format!("the checkpoint {} {cause}", path.display())).help(help).into()
}

/// Whether a file begins as a checkpoint does.
pub(crate) fn check_signature(path: &Path) -> Result<()> {
    format::open(path).map(drop).map_err(|flaw| refusal(path, flaw))
}

impl Simulation {
    /// Saves this moment. The file is replaced whole or not at all.
    pub fn save_checkpoint(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.write_checkpoint(path.as_ref(), None)?.commit()
    }

    /// Gives the file, for the caller to commit. `resume_with_attachment` gives the attachment back.
    pub(crate) fn write_checkpoint(&mut self, path: &Path, attachment: Option<&[u8]>) -> Result<WholeFile> {
        let (state, Energy { kinetic, potential, elastic, initial, .. }) = (self.state()?, self.opening);
        let (whole, mut file) = WholeFile::at(path)?;
        let header = Header {
            scenario: Identity::of(&self.scenario, &self.model.scene),
            scales: scales(&self.model),
            step: state.step,
            spent: state.spent,
            ground_force: state.ground_force.into(),
            opening: [kinetic, potential, elastic, initial],
            input: self.input,
            filled: self.trace.filled,
        };
        let header = serde_json::to_vec(&header).map_err(|error| whole.failed(error))?;
        let mut sections = Sections::from([
            ("header", &header[..]),
            ("poses", cast_slice(&state.poses)),
            ("motions", cast_slice(&state.motions)),
            ("pairs", cast_slice(&state.pairs)),
            ("accelerations", cast_slice(&state.accelerations)),
            ("hits", cast_slice(&state.strikes.hits)),
            ("touchdowns", cast_slice(&state.strikes.touchdowns)),
            ("trace", cast_slice(&self.trace.samples)),
        ]);
        sections.extend(attachment.map(|bytes| ("attachment", bytes)));
        let names: Vec<String> = state.memory.keys().map(|array| format!("memory.{array}")).collect();
        sections.extend(names.iter().zip(state.memory.values()).map(|(name, words)| (&name[..], cast_slice(words))));
        format::write(&mut file, &sections).map_err(|error| whole.failed(error))?;
        Ok(whole)
    }

    /// Goes to the moment in a checkpoint of the same scenario, from either back end. Only the scenario's `name`,
    /// `description`, `world.duration` and `world.until` may have changed. After a refusal the simulation is as it was.
    pub fn resume(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.resume_with_attachment(path.as_ref()).map(drop)
    }

    pub(crate) fn resume_with_attachment(&mut self, path: &Path) -> Result<Option<Vec<u8>>> {
        let unsound = || Flaw::Damaged("what it holds is no state of this scenario");
        let refuse = |flaw: Flaw| refusal(path, flaw);
        let bytes = format::read(path).map_err(refuse)?;
        let (version, sections) = format::sections(&bytes).map_err(refuse)?;
        let header: Header = sections
            .get("header")
            .and_then(|json| serde_json::from_slice(json).ok())
            .ok_or_else(|| refuse(unsound()))?;
        if let Some(difference) = header.scenario.difference(&Identity::of(&self.scenario, &self.model.scene)) {
            return Err(InputError::new(format!("the checkpoint {} is of another scenario: {difference}", path.display()))
                .help("give the scenario and each --set that it was made with; only `world.duration` and `world.until` may change")
                .into());
        }
        let state = state(&header, &sections, &self.model)
            .filter(|state| header.scales == scales(&self.model) && is_sound(state, &self.model));
        let samples = match version {
            1 => array(&sections, "trace").map(|old| migration::trace(&old, &self.model, self.trace.interval)),
            _ => array(&sections, "trace"),
        };
        let (state, samples) = state.zip(samples).ok_or_else(|| refuse(unsound()))?;
        let attachment = sections.get("attachment").map(|bytes| bytes.to_vec());
        drop(bytes);
        self.go_on_from(Arc::new(state))?;
        let [kinetic, potential, elastic, initial] = header.opening;
        self.opening = Energy { kinetic, potential, elastic, initial, ..self.opening };
        (self.trace.samples, self.trace.filled, self.input, self.rested) =
            (samples, header.filled, header.input, false);
        self.look_for_rest().map(|()| attachment)
    }
}
