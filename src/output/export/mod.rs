//! A run's frames, for other programs. Each goes to the disk as it is taken, so memory does not grow with the run.

mod dump;
mod usd;
mod vtk;

use super::history::Entry;
use super::particle::{Frame, Particle};
use super::{MOST_BYTES, each_body, too_large};
use crate::error::{InputError, Result};
use crate::model::Model;
use crate::scenario::Scene;
use crate::simulation::Simulation;
use std::io::Read;
use std::path::{Path, PathBuf};

const MOST_FRAMES: f64 = 1e6;
/// For each body in a frame, in any format; and for each triangle of a driven mesh.
const BYTES: f64 = 140.0;

/// The id and name of each named body.
type Names = [(u32, String)];

trait Writer {
    /// `code` is the time in frames.
    fn add(&mut self, code: f64, frame: &Frame, names: &Names) -> Result<()>;
    fn finish(self: Box<Self>, names: &Names) -> Result<()>;
}

enum Format {
    Vtk,
    Usd,
    Dump,
}

fn format_of(path: &Path) -> Result<Format> {
    match &path.extension().unwrap_or_default().to_string_lossy().to_lowercase()[..] {
        "pvd" => Ok(Format::Vtk),
        "usda" | "usd" => Ok(Format::Usd),
        "dump" | "lammpstrj" => Ok(Format::Dump),
        _ => Err(InputError::new(format!("cannot tell what to make of --export {}", path.display()))
            .help("end it in .pvd for ParaView, in .usda for Blender and Houdini, or in .dump for OVITO")
            .into()),
    }
}

pub(super) struct Export {
    writers: Vec<Box<dyn Writer>>,
    names: Vec<(u32, String)>,
    rate: f64,
    /// The number of the next frame, counted from the time 0.
    next: u64,
    /// The time of the last.
    last: Option<f64>,
}

impl Export {
    /// `rate` is in frames a simulated second.
    pub(super) fn check(paths: &[PathBuf], rate: f64, scene: &Scene, model: &Model) -> Result<()> {
        paths.iter().try_for_each(|path| format_of(path).map(drop))?;
        let frames = (scene.world.duration * rate).ceil() + 1.0;
        let driven = scene.meshes().filter(|mesh| mesh.drive.is_some()).map(|mesh| mesh.triangles().count() as f64);
        // With a sink, there is no telling how many will be there at once.
        let poured = scene
            .pours
            .iter()
            .filter(|_| scene.drains.is_empty())
            .map(|pour| 0.5 * pour.due(scene.world.duration) as f64);
        let bytes =
            frames * BYTES * (f64::from(model.setup.bodies) + driven.chain(poured).sum::<f64>()) * paths.len() as f64;
        let cause = match () {
            () if paths.is_empty() => return Ok(()),
            () if rate * model.time_step > 1.0 + 1e-9 => {
                format!("--fps is {rate}, and the run takes only {:.0} steps a second", model.time_step.recip())
            }
            () if frames > MOST_FRAMES => format!("the export has {frames} frames, over the limit of {MOST_FRAMES}"),
            () if bytes > MOST_BYTES => too_large("the export", bytes),
            () => return Ok(()),
        };
        Err(InputError::new(cause).help("lower --fps, or shorten `world.duration`").into())
    }

    pub(super) fn create(paths: &[PathBuf], rate: f64, simulation: &Simulation) -> Result<Self> {
        let writer = |path: &PathBuf| -> Result<Box<dyn Writer>> {
            let scene = simulation.scene.clone();
            Ok(match format_of(path)? {
                Format::Vtk => Box::new(vtk::Vtk::create(path, scene)?),
                Format::Usd => Box::new(usd::Usd::create(path, rate, scene)?),
                Format::Dump => Box::new(dump::Dump::create(path, simulation.time_step(), scene.period)?),
            })
        };
        Ok(Self {
            writers: paths.iter().map(writer).collect::<Result<_>>()?,
            names: simulation.tracked().map(|(name, id)| (id, name.to_owned())).collect(),
            rate,
            next: ((simulation.time() - 0.5 * simulation.time_step()) * rate).ceil() as u64,
            last: None,
        })
    }

    /// The step that is nearest to the next frame.
    pub(super) fn due(&self, simulation: &Simulation) -> u64 {
        (self.next as f64 / self.rate / simulation.time_step()).round() as u64
    }

    /// The time of the first frame of an export that is there already.
    pub(super) fn start(path: &Path) -> Option<f64> {
        let mut opening = Vec::new();
        std::fs::File::open(path).ok()?.take(1024).read_to_end(&mut opening).ok()?;
        let opening = String::from_utf8_lossy(&opening);
        let number = |key: &str| opening.split_once(key)?.1.split(['"', '\n']).next()?.parse::<f64>().ok();
        number("timestep=\"")
            .or_else(|| number("ITEM: TIME\n"))
            .or_else(|| Some(number("startTimeCode = ")? / number("timeCodesPerSecond = ")?))
    }

    /// The frame that is due at this step, if any is.
    pub(super) fn take(&mut self, simulation: &mut Simulation) -> Result<Option<Entry>> {
        if simulation.step() < self.due(simulation) {
            return Ok(None);
        }
        let nominal = self.next as f64 / self.rate;
        self.next += 1;
        let is_new = self.last != Some(simulation.time());
        is_new.then(|| Ok(Entry::Exported(nominal, everything(simulation)?))).transpose()
    }

    /// `nominal` is the time for which the frame stands.
    pub(super) fn add(&mut self, nominal: f64, frame: Frame) -> Result<()> {
        let code = (nominal * self.rate * 1e6).round() / 1e6;
        self.last = Some(frame.time);
        self.writers.iter_mut().try_for_each(|writer| writer.add(code, &frame, &self.names))
    }

    /// The end of the run is always a frame.
    pub(super) fn finish(mut self, simulation: &mut Simulation) -> Result<()> {
        if self.last != Some(simulation.time()) {
            self.add(simulation.time(), everything(simulation)?)?;
        }
        // Each is saved even if another cannot be.
        let saved = Vec::from_iter(self.writers.into_iter().map(|writer| writer.finish(&self.names)));
        saved.into_iter().collect()
    }
}

fn everything(simulation: &mut Simulation) -> Result<Frame> {
    let mut particles = Vec::with_capacity(simulation.body_count() as usize);
    each_body(simulation, |body| {
        particles.push(Particle::from(body));
        Ok(())
    })?;
    Ok(Frame { time: simulation.time(), particles })
}
