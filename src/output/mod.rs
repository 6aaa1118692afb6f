//! The files of a run.

mod charts;
mod debris;
mod export;
#[cfg(feature = "render")]
pub(crate) mod film;
mod landing;
mod markup;
mod plot;
mod race;
pub(crate) mod report;
mod table;

pub(crate) use charts::g_curve;
#[cfg(feature = "viewer")]
pub(crate) use charts::{ledger, rider};
pub(crate) use export::Export;
pub(crate) use markup::escaped;
pub(crate) use plot::{Mark, Plot};
pub(crate) use table::{Table, text};

use crate::analysis::Summary;
use crate::error::{InputError, Result};
use crate::model::Model;
use crate::overwrite;
use crate::scenario::Scene;
use crate::scenario::units::quantity;
use crate::simulation::{BodyState, CrushState, Energy, Simulation};
use crate::whole_file::{WholeFile, write_json};
use std::path::{Path, PathBuf};

/// Bodies are read back this many at a time, so that writing needs little memory.
const BODIES_AT_ONCE: u32 = 1 << 16;

/// The most that a table of tracks, or an export, may come to; and about what a row of tracks takes.
const MOST_BYTES: f64 = 2e11;
const ROW_BYTES: f64 = 200.0;

/// A run's folder of results. Nothing in it changes until all of them have been written.
pub(crate) struct Output {
    folder: PathBuf,
    tracks: Table,
    tracked: Vec<(String, u32)>,
    /// The ledger, and the time at which it was read.
    ledger: Vec<(f64, Energy)>,
    sailed: race::Tracks,
    frames: report::Frames,
}

/// The steps between rows of `tracks.csv`: 10 ms, but finer in a short run, and up to 0.5 s in a long one.
pub(crate) fn track_interval(model: &Model) -> u64 {
    let duration = f64::from(model.steps) * model.time_step;
    let seconds = 0.01_f64.clamp(duration / 10_000.0, duration / 200.0).min(0.5);
    ((seconds / model.time_step + 1e-6) as u64).max(1)
}

/// The engine holds these in single precision, so more digits would be noise.
fn single<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}

/// To a nanometre.
fn position(body: &BodyState) -> [f64; 3] {
    body.position.map(|metres| (metres * 1e9).round() / 1e9)
}

fn each_body(simulation: &mut Simulation, mut visit: impl FnMut(BodyState) -> Result<()>) -> Result<()> {
    let count = simulation.body_count();
    let mut runs = (0..count).step_by(BODIES_AT_ONCE as usize).map(|first| first..count.min(first + BODIES_AT_ONCE));
    runs.try_for_each(|ids| simulation.bodies(ids)?.into_iter().try_for_each(&mut visit))
}

/// Null if the folder has none that can be read.
fn earlier_summary(folder: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(folder.join("summary.json")).unwrap_or_default()).unwrap_or_default()
}

/// Of the files that only some runs write, those that this one does; or those that it does not.
fn optional_files(folder: &Path, scene: &Scene, are_written: bool) -> impl Iterator<Item = &'static str> {
    let parts = [
        (scene.rider.is_some(), landing::files(folder).to_vec()),
        (scene.has_debris(), vec!["debris.csv", "debris.svg"]),
        (scene.race.is_some(), vec!["race.csv", "chart.svg"]),
    ];
    parts.into_iter().filter(move |part| part.0 == are_written).flat_map(|part| part.1)
}

impl Output {
    pub(crate) fn check(folder: &Path, model: &Model, inputs: &[&Path]) -> Result<()> {
        let names = ["summary.json", "tracks.csv", "bodies.csv", "energy.svg"].into_iter();
        overwrite::check_results(folder, names.chain(optional_files(folder, &model.scene, true)), inputs)?;
        let named = model.scene.groups.iter().filter(|group| group.name.is_some()).count();
        let bytes = ROW_BYTES * (u64::from(model.steps) / track_interval(model)) as f64 * named as f64;
        if bytes > MOST_BYTES {
            let cause = format!(
                "tracks.csv needs about {}, over the limit of {}",
                quantity(bytes, "B"),
                quantity(MOST_BYTES, "B")
            );
            return Err(InputError::new(cause).help("name fewer bodies, or shorten `world.duration`").into());
        }
        Ok(())
    }

    pub(crate) fn create(folder: &Path, simulation: &Simulation) -> Result<Self> {
        Ok(Self {
            folder: folder.to_owned(),
            tracks: Table::create(
                folder,
                "tracks.csv",
                "time,name,x,y,z,vx,vy,vz,sx,sy,sz,state,qx,qy,qz,qw,wx,wy,wz",
            )?,
            tracked: simulation.tracked().map(|(name, id)| (text(name).into_owned(), id)).collect(),
            ledger: Vec::new(),
            sailed: race::Tracks::default(),
            frames: report::Frames::default(),
        })
    }

    /// Keeps the folder's tracks, if they are of a run that ended in this very state. False if they are not.
    pub(crate) fn carry_on(&mut self, simulation: &mut Simulation) -> Result<bool> {
        let is_own = earlier_summary(&self.folder)["state_hash"] == format!("{:016x}", simulation.state()?.hash());
        let Some(earlier) = csv::Reader::from_path(self.folder.join("tracks.csv")).ok().filter(|_| is_own) else {
            return Ok(false);
        };
        let (now, is_due) = (simulation.time(), simulation.step().is_multiple_of(track_interval(&simulation.model)));
        let is_kept = |time: f64| time < now || !(is_due || simulation.is_finished());
        let rows = earlier.into_records().flatten().filter(|row| row[0].parse().is_ok_and(is_kept));
        rows.into_iter().try_for_each(|row| self.tracks.row(row.iter().collect::<Vec<_>>())).map(|()| true)
    }

    /// Adds a row for each named body, and a point to the plot of the ledger.
    pub(crate) fn track(&mut self, simulation: &mut Simulation) -> Result<()> {
        // Reading the ledger goes through every body, so a large scene's is read less often.
        let readings = (20_000_000 / u64::from(simulation.body_count())).clamp(10, 200);
        let due = self.ledger.len() as u64 * simulation.total_steps() / readings;
        if simulation.step() >= due || simulation.is_finished() {
            self.ledger.push((simulation.time(), simulation.unaudited_energy()?));
        }
        self.frames.watch(simulation)?;
        let bodies = simulation.bodies(self.tracked.iter().map(|tracked| tracked.1))?;
        if simulation.model.scene.race.is_some() {
            self.sailed.add(&bodies);
        }
        for ((name, _), body) in self.tracked.iter().zip(bodies) {
            let turning = (single(body.orientation), single(body.angular_velocity));
            self.tracks.row((
                simulation.time(),
                name,
                position(&body),
                single(body.velocity),
                single(body.size),
                body.state,
                turning,
            ))?;
        }
        Ok(())
    }

    pub(crate) fn finish(self, simulation: &mut Simulation, summary: &Summary) -> Result<()> {
        let header =
            "id,name,shape,x,y,z,vx,vy,vz,sx,sy,sz,mass,state,qx,qy,qz,qw,wx,wy,wz,material,fixed,rotation,ox,oy,oz";
        let mut bodies = Table::create(&self.folder, "bodies.csv", header)?;
        let (scene, mut names) = (simulation.model.scene.clone(), self.tracked.iter().peekable());
        each_body(simulation, |body| {
            let name = names.next_if(|tracked| tracked.1 == body.id).map_or("", |tracked| &tracked.0);
            if matches!(body.state, CrushState::Shattered | CrushState::Unborn) {
                return Ok(());
            }
            let (moving, group) = ((position(&body), single(body.velocity)), scene.group_of(body.id));
            let turning = (single(body.orientation), single(body.angular_velocity));
            let made = (
                text(&scene.material_names[group.material]),
                u8::from(group.fixed),
                u8::from(group.turns),
                single(group.size.into()),
            );
            bodies.row((
                body.id,
                name,
                body.shape,
                moving,
                single(body.size),
                body.mass as f32,
                body.state,
                turning,
                made,
            ))
        })?;
        let json = write_json(&self.folder, "summary.json", summary)?;
        let rider = |found| landing::write(&self.folder, simulation, (summary, found), &self.frames);
        let rider = summary.landing.as_ref().map(rider).transpose()?;
        let plots = rider.into_iter().flatten().chain([charts::ledger(&self.ledger).write(&self.folder)?]);
        let debris = summary.debris.as_ref().map(|found| debris::write(&self.folder, simulation, found)).transpose()?;
        let course = simulation.model.scene.race.as_ref().zip(summary.race.as_ref());
        let race = course.map(|(course, race)| self.sailed.write(&self.folder, course, race)).transpose()?;
        let tables = [self.tracks.close()?, bodies.close()?].into_iter();
        // What an earlier run wrote and this one does not would pass for its own.
        let unwritten = optional_files(&self.folder, &scene, false).map(|name| self.folder.join(name));
        let outdated = Vec::from_iter(unwritten.filter(|path| overwrite::is_own(path)));
        WholeFile::commit_all(tables.chain(plots).chain(debris.into_iter().chain(race).flatten()).chain([json]))?;
        outdated.iter().for_each(|path| overwrite::remove(path));
        Ok(())
    }
}
