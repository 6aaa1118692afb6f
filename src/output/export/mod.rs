//! A run's frames, for other programs. Each goes to the disk as it is taken, so memory does not grow with the run.

mod usd;
mod vtk;

use super::{MOST_BYTES, each_body};
use crate::error::{InputError, Result};
use crate::model::Model;
use crate::scenario::units::quantity;
use crate::simulation::{CrushState, Shape, Simulation};
use std::path::{Path, PathBuf};

const MOST_FRAMES: f64 = 1e6;
/// For each body in a frame, in either format.
const BYTES: f64 = 140.0;

/// A body in a frame.
struct Particle {
    id: u32,
    is_sphere: bool,
    /// 0 intact, 1 crushing, 2 compacted; `None` while it is not there.
    state: Option<u8>,
    position: [f64; 3],
    size: [f32; 3],
    orientation: [f32; 4],
    velocity: [f32; 3],
    spin: [f32; 3],
}

struct Frame {
    /// Simulated; and in frames, which is a whole number but for the last.
    time: f64,
    code: f64,
    particles: Vec<Particle>,
}

/// The id and name of each named body.
type Names = [(u32, String)];

trait Writer {
    fn add(&mut self, frame: &Frame, names: &Names) -> Result<()>;
    fn finish(self: Box<Self>, last: &Frame, names: &Names) -> Result<()>;
}

/// And else it is USD.
fn is_vtk(path: &Path) -> Result<bool> {
    match &path.extension().unwrap_or_default().to_string_lossy().to_lowercase()[..] {
        "pvd" => Ok(true),
        "usda" | "usd" => Ok(false),
        _ => Err(InputError::new(format!("cannot tell what to make of --export {}", path.display()))
            .help("end it in .pvd for ParaView, or in .usda for Blender and Houdini")
            .into()),
    }
}

pub(crate) struct Export {
    writers: Vec<Box<dyn Writer>>,
    names: Vec<(u32, String)>,
    rate: f64,
    /// The number of the next frame, counted from the time 0.
    next: u64,
    last: Option<Frame>,
}

impl Export {
    /// `rate` is in frames a simulated second.
    pub(crate) fn check(paths: &[PathBuf], rate: f64, model: &Model) -> Result<()> {
        paths.iter().try_for_each(|path| is_vtk(path).map(drop))?;
        let frames = (model.scene.world.duration * rate).ceil() + 1.0;
        let bytes = frames * BYTES * f64::from(model.setup.bodies) * paths.len() as f64;
        let cause = match () {
            () if paths.is_empty() => return Ok(()),
            () if rate * model.time_step > 1.0 + 1e-9 => {
                format!("--fps is {rate}, and the run takes only {:.0} steps a second", model.time_step.recip())
            }
            () if frames > MOST_FRAMES => format!("the export has {frames} frames, over the limit of {MOST_FRAMES}"),
            () if bytes > MOST_BYTES => {
                format!(
                    "the export needs about {}, over the limit of {}",
                    quantity(bytes, "B"),
                    quantity(MOST_BYTES, "B")
                )
            }
            () => return Ok(()),
        };
        Err(InputError::new(cause).help("lower --fps, or shorten `world.duration`").into())
    }

    pub(crate) fn create(paths: &[PathBuf], rate: f64, simulation: &Simulation) -> Result<Self> {
        let writer = |path: &PathBuf| -> Result<Box<dyn Writer>> {
            Ok(if is_vtk(path)? { Box::new(vtk::Vtk::create(path)?) } else { Box::new(usd::Usd::create(path, rate)?) })
        };
        Ok(Self {
            writers: paths.iter().map(writer).collect::<Result<_>>()?,
            names: simulation.tracked().map(|(name, id)| (id, name.to_owned())).collect(),
            rate,
            next: (simulation.time() * rate - 1e-6).ceil() as u64,
            last: None,
        })
    }

    /// The step that is nearest to the next frame.
    pub(crate) fn due(&self, simulation: &Simulation) -> u64 {
        (self.next as f64 / self.rate / simulation.time_step()).round() as u64
    }

    /// Takes a frame if one is due, and at the end of the run.
    pub(crate) fn take(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (is_due, time) = (simulation.step() >= self.due(simulation), simulation.time());
        if !is_due && !simulation.is_finished() {
            return Ok(());
        }
        let mut particles = self.last.take().map_or_else(Vec::new, |last| last.particles);
        particles.clear();
        each_body(simulation, |body| {
            let state = [CrushState::Intact, CrushState::Crushing, CrushState::Compacted]
                .iter()
                .position(|state| *state == body.state);
            particles.push(Particle {
                id: body.id,
                is_sphere: body.shape == Shape::Sphere,
                state: state.map(|state| state as u8),
                position: body.position,
                size: super::single(body.size),
                orientation: super::single(body.orientation),
                velocity: super::single(body.velocity),
                spin: super::single(body.angular_velocity),
            });
            Ok(())
        })?;
        let frame =
            self.last.insert(Frame { time, code: if is_due { self.next as f64 } else { time * self.rate }, particles });
        self.next += 1;
        self.writers.iter_mut().try_for_each(|writer| writer.add(frame, &self.names))
    }

    pub(crate) fn finish(self) -> Result<()> {
        let Some(last) = self.last else { return Ok(()) };
        // Each is saved even if another cannot be.
        self.writers
            .into_iter()
            .map(|writer| writer.finish(&last, &self.names))
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }
}
