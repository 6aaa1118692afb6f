//! A run's folder of results.

use super::history::Entry;
use super::loads::{Loads, write_contacts};
use super::particle::{Frame, Particle};
use super::{MOST_BYTES, Table, charts, debris, each_body, landing, regatta, report, rounded, single, text, too_large};
use crate::analysis::Summary;
use crate::error::{InputError, Result};
use crate::model::StepPlan;
use crate::overwrite;
use crate::scenario::Scene;
use crate::simulation::{Compiled, CrushState, Shape, Simulation};
use crate::whole_file::{WholeFile, write_json};
use std::path::{Path, PathBuf};

/// About what a row of tracks takes.
const ROW_BYTES: f64 = 260.0;

/// Nothing in it changes until all the results have been written.
pub(super) struct Folder {
    path: PathBuf,
    tracks: Table,
    tracked: Vec<(String, u32)>,
    /// The time of the last rows.
    tracked_until: Option<f64>,
    /// Those of the last rows, or of the next.
    loads: Loads,
    /// If there are sinks, with the name of each.
    flow: Option<(Table, Vec<String>)>,
    has_contacts: bool,
    ledger: Vec<(f64, charts::Terms)>,
    /// In a regatta.
    sailed: Option<regatta::Tracks>,
    frames: report::Frames,
}

/// The steps between rows of `tracks.csv`: 10 ms, but finer in a short run, and up to 0.5 s in a long one.
pub(crate) fn track_interval(plan: &StepPlan, time_step: f64) -> u64 {
    let duration = f64::from(plan.steps) * time_step;
    let seconds = 0.01_f64.clamp(duration / 10_000.0, duration / 200.0).min(0.5);
    ((seconds / time_step + 1e-6) as u64).max(1)
}

/// Of the files that only some runs write, those that this one does; or those that it does not.
fn optional_files(
    folder: &Path,
    (scene, has_contacts): (&Scene, bool),
    are_written: bool,
) -> impl Iterator<Item = &'static str> {
    let parts = [
        (scene.rider.is_some(), landing::files(folder).to_vec()),
        (scene.has_debris(), vec!["debris.csv", "debris.svg"]),
        (has_contacts, vec!["contacts.csv"]),
        (!scene.drains.is_empty(), vec!["flow.csv"]),
        (scene.race.is_some(), regatta::FILES.to_vec()),
    ];
    parts.into_iter().filter(move |part| part.0 == are_written).flat_map(|part| part.1)
}

impl Folder {
    pub(super) fn check(
        folder: &Path,
        has_contacts: bool,
        Compiled { scene, model, plan, .. }: &Compiled,
        inputs: &[&Path],
    ) -> Result<()> {
        let names = ["summary.json", "tracks.csv", "bodies.csv", "energy.svg"].into_iter();
        overwrite::check_results(folder, names.chain(optional_files(folder, (scene, has_contacts), true)), inputs)?;
        let named = scene.groups.iter().filter(|group| group.name.is_some()).count();
        let bytes = ROW_BYTES * (u64::from(plan.steps) / track_interval(plan, model.time_step)) as f64 * named as f64;
        if bytes > MOST_BYTES {
            return Err(InputError::new(too_large("tracks.csv", bytes))
                .help("name fewer bodies, or shorten `world.duration`")
                .into());
        }
        Ok(())
    }

    pub(super) fn create(folder: &Path, has_contacts: bool, simulation: &Simulation) -> Result<Self> {
        let header = "time,name,x,y,z,vx,vy,vz,sx,sy,sz,state,qx,qy,qz,qw,wx,wy,wz,fx,fy,fz,tx,ty,tz";
        let sinks = Vec::from_iter(simulation.scene.drains.iter().map(|sink| text(&sink.name).into_owned()));
        let flow =
            (!sinks.is_empty()).then(|| Table::create(folder, "flow.csv", "time,name,mass,count")).transpose()?;
        Ok(Self {
            loads: Loads::default(),
            flow: flow.map(|table| (table, sinks)),
            has_contacts,
            path: folder.to_owned(),
            tracks: Table::create(folder, "tracks.csv", header)?,
            tracked: simulation.tracked().map(|(name, id)| (text(name).into_owned(), id)).collect(),
            ledger: Vec::new(),
            tracked_until: None,
            sailed: regatta::Tracks::of(&simulation.scene),
            frames: report::Frames::default(),
        })
    }

    /// A folder's table of tracks, and the time of its first row.
    pub(super) fn tracks_and_start(folder: &Path) -> (PathBuf, Option<f64>) {
        let path = folder.join("tracks.csv");
        let first = csv::Reader::from_path(&path).ok().and_then(|table| table.into_records().next()?.ok());
        (path, first.and_then(|row| row[0].parse().ok()))
    }

    /// For a checkpoint with no history: the folder's own tracks, if they are of a run that ended in this very state.
    pub(super) fn earlier_tracks(
        folder: &Path,
        simulation: &mut Simulation,
    ) -> Result<Option<impl Iterator<Item = Entry> + use<>>> {
        type Row = (f64, String, [f64; 3], [f32; 3], [f32; 3], CrushState, [f32; 4], [f32; 3]);
        let summary = std::fs::read(folder.join("summary.json")).unwrap_or_default();
        let summary: serde_json::Value = serde_json::from_slice(&summary).unwrap_or_default();
        let energy = serde_json::to_value(simulation.unaudited_energy()?).unwrap_or_default();
        let is_same = |term: &&str| summary["energy"][term] == energy[term];
        let is_own = summary["time"] == simulation.time() && ["kinetic", "potential", "friction"].iter().all(is_same);
        let Some(table) = csv::Reader::from_path(folder.join("tracks.csv")).ok().filter(|_| is_own) else {
            return Ok(None);
        };
        // Older tracks have no loads.
        let split = |record: csv::StringRecord| {
            let loads = record.deserialize::<(Row, [f32; 6])>(None).ok().map(|row| row.1);
            Some((record.deserialize::<Row>(None).ok()?, loads))
        };
        let (mut rows, count) = (table.into_records().flatten().filter_map(split), simulation.tracked().count());
        let entries = std::iter::from_fn(move || {
            let (rows, loads): (Vec<Row>, Vec<_>) = rows.by_ref().take(count).unzip();
            // The tracks show neither an id nor a shape.
            let particle = |&(_, _, position, velocity, size, state, orientation, spin): &Row| Particle {
                id: 0,
                shape: Shape::Box,
                state,
                position,
                size,
                orientation,
                velocity,
                spin,
            };
            let tracks = Entry::Tracks(Frame { time: rows.first()?.0, particles: rows.iter().map(particle).collect() });
            Some([Entry::Loads(Loads::of_means(loads.into_iter().flatten().collect())), tracks])
        });
        Ok(Some(entries.flatten()))
    }

    /// What is due at this step: a row for each named body, a point of the ledger's plot, and a picture of the landing.
    pub(super) fn take(&mut self, simulation: &mut Simulation) -> Result<Vec<Entry>> {
        let (time, is_last) = (simulation.time(), simulation.is_finished());
        if !(is_last || simulation.step().is_multiple_of(track_interval(&simulation.plan, simulation.time_step())))
            || self.tracked_until == Some(time)
        {
            return Ok(Vec::new());
        }
        let mut bodies = simulation.bodies(self.tracked.iter().map(|tracked| tracked.1))?;
        let loads = Entry::Loads(self.loads.next(simulation, &mut bodies)?);
        let mut entries =
            vec![loads, Entry::Tracks(Frame { time, particles: bodies.into_iter().map(Particle::from).collect() })];
        entries.extend(self.flow.is_some().then(|| Entry::Flow(time, simulation.flow.removed.clone())));
        // Reading the ledger goes through every body, so a large scene's is read less often.
        let readings = (20_000_000 / simulation.body_count().max(1)).clamp(10, 200);
        let reading = |time: f64| (time / simulation.scene.world.duration * f64::from(readings) + 1e-6) as u32;
        if is_last || self.ledger.last().is_none_or(|last| reading(last.0) < reading(time)) {
            entries.push(Entry::Ledger(time, charts::terms(&simulation.unaudited_energy()?)));
        }
        entries.extend(self.frames.take(simulation)?.map(Entry::Picture));
        Ok(entries)
    }

    pub(super) fn add(&mut self, entry: Entry) -> Result<()> {
        match entry {
            Entry::Tracks(Frame { time, particles }) => {
                self.tracked_until = Some(time);
                self.sailed.iter_mut().for_each(|sailed| sailed.add(&particles));
                let mut loads = std::mem::take(&mut self.loads.means).into_iter();
                for ((name, _), body) in self.tracked.iter().zip(particles) {
                    let (moving, turning) = ((rounded(body.position), body.velocity), (body.orientation, body.spin));
                    self.tracks.row((
                        time,
                        name,
                        moving,
                        body.size,
                        body.state,
                        turning,
                        loads.next().map_or([None; 6], |own| own.map(Some)),
                    ))?;
                }
            }
            Entry::Loads(loads) => self.loads = loads,
            Entry::Flow(time, taken) => {
                for (table, names) in self.flow.iter_mut() {
                    names
                        .iter()
                        .zip(&taken)
                        .try_for_each(|(name, own)| table.row((time, name, own.mass, own.count)))?;
                }
            }
            Entry::Ledger(time, terms) => self.ledger.push((time, terms)),
            Entry::Picture(frame) => self.frames.add(frame),
            Entry::Start { .. } | Entry::Exported(..) => {}
        }
        Ok(())
    }

    pub(super) fn finish(mut self, simulation: &mut Simulation, summary: &Summary) -> Result<()> {
        self.frames.end(simulation)?;
        let header =
            "id,name,shape,x,y,z,vx,vy,vz,sx,sy,sz,mass,state,qx,qy,qz,qw,wx,wy,wz,material,fixed,rotation,ox,oy,oz";
        let mut bodies = Table::create(&self.path, "bodies.csv", header)?;
        let (scene, mut names) = (simulation.scene.clone(), self.tracked.iter().peekable());
        let mut groups =
            Vec::from_iter((0..simulation.body_count()).map(|place| simulation.flow.group_at(&scene, place)))
                .into_iter();
        each_body(simulation, |body| {
            let name = names.next_if(|tracked| tracked.1 == body.id).map_or("", |tracked| &tracked.0);
            let Some(group) = groups.next().filter(|_| body.state.is_present() && body.shape != Shape::Mesh) else {
                return Ok(());
            };
            let moving = (rounded(body.position), single(body.velocity));
            let turning = (single(body.orientation), single(body.angular_velocity));
            let (material, size) = (text(&scene.material_names[group.material]), single(body.size));
            let made = (material, u8::from(group.fixed), u8::from(group.turns), single(group.size.into()));
            bodies.row((body.id, name, body.shape, moving, size, body.mass as f32, body.state, turning, made))
        })?;
        let json = write_json(&self.path, "summary.json", summary)?;
        let rider = |found| landing::write(&self.path, simulation, (summary, found), &self.frames);
        let rider = summary.landing.as_ref().map(rider).transpose()?;
        let plots = rider.into_iter().flatten().chain([charts::ledger(&self.ledger).write(&self.path)?]);
        let debris = summary.debris.as_ref().map(|found| debris::write(&self.path, simulation, found)).transpose()?;
        let race = self.sailed.map_or(Ok(None), |sailed| sailed.write(&self.path, &scene, summary))?;
        let contacts = self.has_contacts.then(|| write_contacts(&self.path, simulation)).transpose()?;
        let flow = self.flow.map(|flow| flow.0.close()).transpose()?;
        let tables = [self.tracks.close()?, bodies.close()?].into_iter().chain(contacts).chain(flow);
        // What an earlier run wrote and this one does not would pass for its own.
        let unwritten = optional_files(&self.path, (&scene, self.has_contacts), false).map(|name| self.path.join(name));
        let outdated = Vec::from_iter(unwritten.filter(|path| overwrite::is_own(path)));
        WholeFile::commit_all(tables.chain(plots).chain(debris.into_iter().chain(race).flatten()).chain([json]))?;
        outdated.iter().for_each(|path| overwrite::remove(path));
        Ok(())
    }
}
