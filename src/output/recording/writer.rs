//! Writes a recording as the run goes.

use super::block::{BODIES, Block};
use super::{Blob, Ending, FORMAT, Frame, Index, SIGNATURE, is_recording};
use crate::analysis::{Summary, Tracks};
use crate::cpu::{instance, readings};
use crate::error::{InputError, Result};
use crate::output::RunCharts;
use crate::overwrite;
use crate::render::{Extent, Facts, Forces, MeshVertices, Scenery};
use crate::scenario::rig::Cord;
use crate::scenario::units::Units;
use crate::simulation::{Compiled, Simulation};
use crate::whole_file::WholeFile;
use rayon::prelude::*;
use serde::Serialize;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

const MOST_FRAMES: f64 = 1e6;
/// The quanta along the longest side of the smallest body.
const QUANTA: f64 = 512.0;
/// Of zlib. Higher ones gain a few percent, in twice the time.
const LEVEL: u8 = 2;

/// What a blob holds, before it is compressed, and where it is.
type Stored = (Vec<u8>, Blob);

pub(crate) struct Recording {
    file: BufWriter<File>,
    whole: WholeFile,
    length: u64,
    index: Index,
    cords: Vec<Cord>,
    tracked: Vec<u32>,
    charts: RunCharts,
    /// The number of the next frame, counted from the time 0.
    next: u64,
    /// Of the last frame: the scenery, and then the blocks.
    last: Vec<Stored>,
}

fn packed(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, LEVEL)
}

fn encoded(value: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(io::Error::other)
}

impl Recording {
    /// Refuses what is past a limit, or would replace what it may not. `rate` is in frames a simulated second.
    pub(crate) fn check(path: &Path, rate: f64, Compiled { scene, model, .. }: &Compiled, resumes: bool) -> Result<()> {
        let frames = (scene.world.duration * rate).ceil() + 1.0;
        let refusal = |cause: String, help: &str| Err(InputError::new(cause).help(help).into());
        let mut opening = Vec::new();
        // A file that cannot be read is refused when it is written.
        drop(File::open(path).and_then(|file| file.take(SIGNATURE.len() as u64).read_to_end(&mut opening)));
        match () {
            () if !is_recording(path) => {
                refusal(format!("--record {} names a file of another sort", path.display()), "end it in .rec")
            }
            () if rate * model.time_step > 1.0 + 1e-9 => refusal(
                format!("--fps is {rate}, and the run takes only {:.0} steps a second", model.time_step.recip()),
                "lower --fps",
            ),
            () if frames > MOST_FRAMES => refusal(
                format!("the recording has {frames} frames, over the limit of {MOST_FRAMES}"),
                "lower --fps, or shorten `world.duration`",
            ),
            () if opening.is_empty() => Ok(()),
            () if opening != SIGNATURE => overwrite::refuse(path, "is no recording", "give a new name"),
            () if resumes => {
                overwrite::refuse(path, "may hold the frames from before the checkpoint", "give a new name")
            }
            () => Ok(()),
        }
    }

    pub(crate) fn create(path: &Path, rate: f64, has_forces: bool, simulation: &mut Simulation) -> Result<Self> {
        let ((whole, file), scene) = (WholeFile::at(path)?, simulation.scene.clone());
        let smallest =
            scene.groups.iter().chain(scene.poured()).map(|group| group.size.max_element()).fold(1.0, f64::min);
        let index = Index {
            format: FORMAT,
            facts: Facts::of(simulation)?,
            quantum: (smallest / QUANTA) as f32,
            rate,
            bodies: 0,
            has_forces,
            meshes: Blob(0, 0),
            frames: Vec::new(),
            tracks: Tracks::default(),
            charts: Vec::new(),
            ending: Ending::default(),
        };
        let mut own = Self {
            file: BufWriter::new(file),
            whole,
            length: 0,
            index,
            cords: scene.cords(),
            tracked: Tracks::usual_ids(simulation),
            charts: RunCharts::default(),
            next: ((simulation.time() - 0.5 * simulation.time_step()) * rate).ceil() as u64,
            last: Vec::new(),
        };
        let meshes = own.append(SIGNATURE).and_then(|_| own.store(&MeshVertices::of(&scene)));
        own.index.meshes = meshes.map_err(|error| own.whole.failed(error))?;
        own.add(simulation).map(|()| own)
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<Blob> {
        let blob = Blob(self.length, bytes.len() as u64);
        self.length += blob.1;
        self.file.write_all(bytes).map(|()| blob)
    }

    fn store(&mut self, value: &impl Serialize) -> io::Result<Blob> {
        self.append(&packed(&encoded(value)?))
    }

    /// The step that is nearest to the next frame.
    pub(crate) fn due(&self) -> u64 {
        (self.next as f64 / self.index.rate / self.index.facts.time_step).round() as u64
    }

    /// Takes the frame that is due at this step, if any is.
    pub(crate) fn record(&mut self, simulation: &mut Simulation) -> Result<()> {
        if simulation.step() < self.due() {
            return Ok(());
        }
        self.next += 1;
        self.add(simulation)
    }

    fn add(&mut self, simulation: &mut Simulation) -> Result<()> {
        let step = simulation.step();
        if self.index.frames.last().is_some_and(|last| last.0 == step) {
            return Ok(());
        }
        self.index.tracks.note(simulation, &self.tracked)?;
        self.charts.note(simulation, simulation.is_finished())?;
        let (scenery, extent) = (Scenery::of(simulation, &self.cords)?, Extent::of(simulation)?);
        let forces = self.index.has_forces.then(|| Forces::of(simulation)).transpose()?;
        let (state, model, quantum) = (simulation.state()?, &simulation.model, self.index.quantum);
        let readings = readings(model, &state);
        let blocks = (state.poses.par_chunks(BODIES), state.motions.par_chunks(BODIES), readings.par_chunks(BODIES));
        let blocks = blocks.into_par_iter().map(|(poses, motions, readings)| {
            let instances = Vec::from_iter(
                poses.iter().zip(motions).map(|(pose, motion)| instance(model, state.step, pose, motion)),
            );
            encoded(&Block::of(&instances, readings, quantum))
        });
        let parts = rayon::iter::once(encoded(&scenery)).chain(blocks).collect::<io::Result<_>>();
        let frame = parts
            .and_then(|parts| self.write_frame(parts, forces, extent))
            .map_err(|error| self.whole.failed(error))?;
        self.index.frames.push((step, frame));
        self.index.bodies = self.index.bodies.max(state.poses.len() as u32);
        Ok(())
    }

    /// `parts` are the scenery and the blocks.
    fn write_frame(&mut self, parts: Vec<Vec<u8>>, forces: Option<Forces>, extent: Extent) -> io::Result<Blob> {
        let last = std::mem::take(&mut self.last);
        let kept_or_packed = |(at, bytes): (usize, &Vec<u8>)| {
            last.get(at).filter(|old| old.0 == *bytes).map(|old| old.1).ok_or_else(|| packed(bytes))
        };
        let places: Vec<_> = parts.par_iter().enumerate().map(kept_or_packed).collect();
        for (bytes, place) in parts.into_iter().zip(places) {
            let blob = place.or_else(|packed| self.append(&packed))?;
            self.last.push((bytes, blob));
        }
        let forces = forces.map(|forces| self.store(&forces)).transpose()?;
        self.store(&Frame {
            scenery: self.last[0].1,
            blocks: self.last[1..].iter().map(|each| each.1).collect(),
            forces,
            extent,
        })
    }

    /// With the run's summary, or else why it has none. The last step is a frame too, unless the run has failed.
    pub(crate) fn finish(mut self, simulation: &mut Simulation, outcome: Result<&Summary, String>) -> Result<()> {
        self.index.ending = match outcome {
            Ok(summary) => {
                self.add(simulation)?;
                let verdict =
                    summary.landing.as_ref().map(|own| (own.verdict(summary.time, &Units::SI), own.stopped()));
                Ending { summary: serde_json::json!(summary), verdict, warnings: summary.warnings.clone() }
            }
            Err(cause) => {
                Ending { verdict: Some((cause, false)), warnings: simulation.warnings(), ..Ending::default() }
            }
        };
        self.index.charts = self.charts.charts(&simulation.scene, &simulation.trace);
        // JSON has no other numbers, and a run that fails may end with them.
        let lines = self.index.charts.iter_mut().flat_map(|chart| &mut chart.lines);
        lines.for_each(|line| line.2.retain(|point| point.1.is_finite()));
        let mut close = || {
            let Blob(offset, _) = self.append(&packed(&serde_json::to_vec(&self.index)?))?;
            self.append(&offset.to_le_bytes()).and_then(|_| self.file.flush())
        };
        close().map_err(|error| self.whole.failed(error))?;
        drop(self.file);
        self.whole.commit()
    }
}
