//! A moment of a run, in a file.
//!
//! Its header names each field and flag of each array, and gives the step and the fixed-point units in SI. So a record may
//! gain, lose or move a field, and the derived step may change, with no new format. A field that changes its meaning needs
//! a new name.

#[cfg(feature = "viewer")]
mod charge;
mod conversion;
mod format;
mod layouts;
mod migration;

use super::{Energy, Flow, Simulation, Trace};
use crate::error::{Error, InputError, Result};
use crate::model::arrays::{Array, Per, width};
use crate::model::constants::*;
use crate::model::layout::{Exposure, Pair, Pose, Sample, zeroed};
use crate::model::{ENGINE_VERSION, Model, State, Strikes, Totals};
use crate::scenario::Identity;
use crate::scenario::Scene;
use crate::scenario::limits::{MAX_STEPS, longest_duration};
use crate::whole_file::WholeFile;
use bytemuck::cast_slice;
use conversion::{LAW_SINCE, SHELTER_SINCE, Scales};
use format::{Flaw, Sections};
use layouts::Layouts;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::Arc;

/// The section `header`, as JSON.
#[derive(Serialize, Deserialize)]
struct Header {
    scenario: Identity,
    /// Format 1 has none of these three.
    engine: Option<u32>,
    layouts: Option<Layouts>,
    /// The record in `hits` of each named body, in the order of their ids.
    hit_records: Option<Vec<u32>>,
    scales: Scales,
    step: u32,
    spent: Totals,
    ground_force: [f64; 3],
    /// The kinetic, potential and elastic energy at the start, and their sum; and that of impulses since.
    opening: [f64; 4],
    input: f64,
    /// The steps in the last sample of the rider's trace.
    filled: u32,
    /// If there are sources or sinks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    flow: Option<Flow>,
}

/// The ids of the bodies that have names.
fn named(scene: &Scene) -> impl Iterator<Item = u32> {
    scene.groups.iter().filter(|group| group.name.is_some()).map(|group| group.first_id)
}

fn read_into(array: &mut dyn Array, name: &str, layouts: &Layouts, sections: &Sections, most: usize) -> Option<()> {
    let (bytes, fields) = (sections.get(name).copied().unwrap_or_default(), array.fields());
    // An array that is newer than the file is empty.
    if bytes.is_empty() {
        return Some(());
    }
    layouts.unpack(name, bytes, fields, array.reset(layouts.count(name, bytes).filter(|count| *count <= most)?))
}

/// In today's records and units, with each body's type derived again.
fn state(header: &Header, layouts: &Layouts, sections: &Sections, scene: &Scene, model: &Model) -> Option<State> {
    let Header { step, spent, ground_force, .. } = *header;
    let (mut state, bodies) =
        (State { step, spent, ground_force: ground_force.into(), ..State::default() }, model.setup.bodies);
    for (name, per, array) in state.arrays_mut() {
        let most = match per {
            Per::Pair => usize::MAX,
            Per::Source => model.exposures(),
            Per::BodyType => model.body_types.len().max(bodies as usize + 1),
            _ => bodies as usize + 1,
        };
        read_into(array, name, layouts, sections, most)?;
    }
    for controller in model.controllers() {
        let (name, mut words) = (format!("memory.{}", controller.array), zeroed(controller.first.len()));
        let bytes = sections
            .get(&name[..])
            .filter(|bytes| layouts.count(&name, bytes) == Some(words.len() / width(controller.fields)))?;
        layouts.unpack(&name, bytes, controller.fields, &mut words)?;
        state.controller_state.insert(controller.array, words);
    }
    // Format 1 has each body's type in its pose.
    let records = header
        .hit_records
        .clone()
        .or_else(|| named(scene).map(|id| Some(state.poses.get(id as usize)?.body_type)).collect())?;
    let stored = std::mem::replace(&mut state.strikes.hits, zeroed(model.body_types.len()));
    let gauges = std::mem::replace(&mut state.strikes.gauges, zeroed(Strikes::lengths(model)[1]));
    for (id, record) in named(scene).zip(records) {
        state.strikes.hits[model.body_type_of(id) as usize] = *stored.get(record as usize)?;
        state.strikes.gauges[model.body_type_of(id) as usize] =
            gauges.get(record as usize).copied().unwrap_or_default();
    }
    let poured = header.flow.iter().flat_map(|flow| flow.body_types(model));
    for (body_type, pose) in (0..scene.bodies()).map(|id| model.body_type_of(id)).chain(poured).zip(&mut state.poses) {
        pose.body_type = body_type;
        pose.flags = pose.flags & !STATIC | model.body_types[pose.body_type as usize].static_flags();
    }
    header.scales.convert_units(&mut state, model);
    Some(state)
}

/// Whether the back ends can go on from it. The checksum cannot tell, of a file that some other program wrote.
fn is_sound(state: &State, model: &Model) -> bool {
    let (bodies, limit) = (model.setup.bodies, WORLD_LIMIT);
    let is_placed = |(id, pose): (u32, &Pose)| {
        pose.id == id
            && !pose.flags.has(RIM)
            && (!pose.flags.has(FREE_FLIGHT | SLOW) || model.body_types[pose.body_type as usize].is(FRAGMENT))
            && pose.cell.to_array().iter().all(|part| (-limit..=limit).contains(part))
            && pose.offset.abs().cmple(glam::Vec3::splat(2.0 * model.setup.unit)).all()
            && pose.orientation.is_normalized()
            && pose.half.cmpgt(glam::Vec3::ZERO).all()
            && pose.half.cmple(1.001 * model.body_types[pose.body_type as usize].half).all()
    };
    let is_mesh = |slot: u32| {
        state.poses.get(slot as usize).is_some_and(|pose| model.body_types[pose.body_type as usize].is(MESH))
    };
    let is_pair = |pair: &Pair| {
        pair.a < pair.b.min(bodies)
            && if is_mesh(pair.a) || is_mesh(pair.b) {
                (1..=MESH_CONTACTS).contains(&pair.child)
            } else {
                pair.child == 0
            }
            && (pair.b < bodies || pair.b == NONE && model.world.ground != NONE)
            && (1..=6)
                .contains(&((pair.face % (1 << NORMAL_SHIFT)) & !(FACE_OF_B | CROSSED | PIERCED | SOFTENED | ON_FOAM)))
    };
    let is_in_world = |place: glam::Vec3| place.length() <= 2.0 * limit as f32 * model.setup.unit;
    let speed_limit = SPEED_LIMIT;
    [state.poses.len(), state.motions.len()] == [bodies as usize; 2]
        && state.accelerations.len() == if model.setup.integrator == VERLET { bodies as usize } else { 0 }
        && [state.strikes.hits.len(), state.strikes.gauges.len(), state.strikes.touchdowns.len()]
            == Strikes::lengths(model)
        && state.exposures.len() == model.exposures()
        && state.exposures.iter().all(|each| each.push.is_finite() && each.twist.is_finite())
        && (0..).zip(&state.poses).all(is_placed)
        && state.motions.iter().all(|motion| motion.velocity.length() <= speed_limit && motion.spin.is_finite())
        && state.strikes.touchdowns.iter().all(|each| is_in_world(each.position) && is_in_world(each.last_hazard))
        && state.pairs.iter().all(is_pair)
        && state.pairs.is_sorted_by(|a, b| (a.a, a.b, a.child) < (b.a, b.b, b.child))
        && state.strikes.gauges.iter().all(|gauge| gauge.since <= state.step)
        && model.force_models.iter().all(|force_model| force_model.can_recall(&state.controller_state))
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
        let ((whole, mut file), mut layouts) = (WholeFile::at(path)?, Layouts::default());
        let traces: [(&str, &dyn Array); 2] = [("trace", &self.trace.samples), ("regions", &self.trace.regions)];
        let arrays = state
            .named(&self.model)
            .chain(traces.map(|(name, array)| (name.to_owned(), array.fields(), array.words())));
        let packed = Vec::from_iter(arrays.map(|(name, fields, words)| (layouts.pack(&name, fields, words), name)));
        let header = Header {
            scenario: Identity::written(&self.scenario, &self.scene),
            engine: Some(ENGINE_VERSION),
            layouts: Some(layouts),
            hit_records: Some(named(&self.scene).map(|id| self.model.body_type_of(id)).collect()),
            scales: Scales::of(&self.model),
            step: state.step,
            spent: state.spent,
            ground_force: state.ground_force.into(),
            opening: [kinetic, potential, elastic, initial],
            input: self.input,
            filled: self.trace.filled,
            flow: self.scene.has_flow().then(|| Flow::clone(&self.flow)),
        };
        let header = serde_json::to_vec(&header).map_err(|error| whole.failed(error))?;
        let mut sections = Sections::from_iter(packed.iter().map(|(words, name)| (&name[..], cast_slice(words))));
        sections.extend([("header", &header[..])].into_iter().chain(attachment.map(|bytes| ("attachment", bytes))));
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
        let mut header: Header = sections
            .get("header")
            .and_then(|json| serde_json::from_slice(json).ok())
            .ok_or_else(|| refuse(unsound()))?;
        if version == 1 {
            header.scenario.migrate();
        }
        if let Some(difference) = header.scenario.difference(&self.scenario, &self.scene) {
            return Err(InputError::new(format!("the checkpoint {} is of another scenario: {difference}", path.display()))
                .help("give the scenario and each --set that it was made with; only `world.duration` and `world.until` may change")
                .into());
        }
        let flow = Some(header.flow.clone().unwrap_or_default())
            .filter(|flow| flow.fits(&self.scene))
            .ok_or_else(|| refuse(unsound()))?;
        let model = Arc::new(self.model.with_bodies(self.scene.bodies() + flow.body_types(&self.model).len() as u32));
        let layouts = header.layouts.take().unwrap_or_else(migration::layouts);
        let time = f64::from(header.step) * f64::from(header.scales.time_step);
        let is_in_time = header.scales.time_step >= 1e-12
            && time <= 1.001 * longest_duration(self.scene.rider.is_some()).min(MAX_STEPS as f64 * model.time_step);
        let mut state = state(&header, &layouts, &sections, &self.scene, &model)
            .filter(|_| is_in_time)
            .ok_or_else(|| refuse(unsound()))?;
        // Before its first step, format 1 has none.
        if state.step == 0 && model.setup.integrator == VERLET {
            state.accelerations = zeroed(state.poses.len());
        }
        let predates_shelter = header.engine.unwrap_or(1) < SHELTER_SINCE;
        if predates_shelter {
            state.exposures = vec![Exposure::OPEN; model.exposures()];
            conversion::fit_shards(&mut state, &model);
        }
        let is_same_step = header.scales.time_step == model.world.time_step;
        let (mut trace, mut samples) = (
            Trace::new(if is_same_step { model.time_step } else { header.scales.time_step.into() }, &self.scene),
            Vec::<Sample>::new(),
        );
        let has_trace = match version {
            1 => sections.get("trace").map(|old| {
                samples = migration::trace(&bytemuck::pod_collect_to_vec(old), &self.scene, &model, trace.interval)
            }),
            _ => read_into(&mut samples, "trace", &layouts, &sections, usize::MAX),
        };
        let regions = if self.scene.person.is_some() { samples.len() } else { 0 };
        let has_regions = read_into(&mut trace.regions, "regions", &layouts, &sections, regions)
            .filter(|()| trace.regions.len() == regions);
        has_trace.and(has_regions).filter(|()| is_sound(&state, &model)).ok_or_else(|| refuse(unsound()))?;
        (trace.samples, trace.filled) = (samples, header.filled);
        let attachment = sections.get("attachment").map(|bytes| bytes.to_vec());
        drop(bytes);
        let is_same_law = header.engine.unwrap_or(1) >= LAW_SINCE;
        if !(is_same_step && is_same_law) {
            header.input += self.pool.run(|| header.scales.convert_step(&mut state, &model, is_same_law));
            trace = trace.resampled(model.time_step, state.step);
            let change = if is_same_law { "time step" } else { "contact law" };
            self.warnings.push(format!(
                "the checkpoint was made with another {change}; the run goes on from it, but not to the bit"
            ));
        }
        state.note_sources(&self.scene, &model);
        let unknown = if predates_shelter { model.sources_due(state.step, true) } else { Vec::new() };
        self.go_on_from(Arc::new(state))?;
        self.flow = Arc::new(flow);
        self.shelter_from(&unknown)?;
        let [kinetic, potential, elastic, initial] = header.opening;
        self.opening = Energy { kinetic, potential, elastic, initial, ..self.opening };
        (self.trace, self.input, self.rested) = (trace, header.input, false);
        self.look_for_rest().map(|()| attachment)
    }
}
