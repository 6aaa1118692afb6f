//! One interface over the two back ends, and the choice between them.

use crate::cpu::Cpu;
use crate::error::{Error, InputError, Result};
use crate::gpu::{self, Gpu};
use crate::model::layout::{Motion, Pose, Sample};
use crate::model::{Fault, Model, State};
use serde::Serialize;
use std::sync::Arc;

/// `Backend::Auto` leaves a smaller scene on the CPU, where a step costs less than a GPU's dispatches.
const GPU_BODIES: u32 = 2000;
const MAX_THREADS: usize = 1024;

/// Where the step runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one and the scene is large enough to gain, else the CPU.
    #[default]
    Auto,
    /// The WGSL, on a software adapter if need be.
    Gpu,
    /// The Rust twins of the shaders.
    Cpu,
}

/// How to run a scenario. Within one back end, none of these changes the result by a bit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where the step runs.
    pub backend: Backend,
    /// The CPU threads; by default, rayon's global pool.
    pub threads: Option<usize>,
    /// The pairs that the GPU's buffers hold at first. They grow when they must.
    pub pair_capacity: Option<usize>,
}

impl From<Backend> for Options {
    fn from(backend: Backend) -> Self {
        Self { backend, ..Self::default() }
    }
}

/// The threads that the CPU's work runs on.
pub(super) struct Pool(Option<rayon::ThreadPool>);

impl Pool {
    pub(super) fn new(threads: Option<usize>) -> Result<Self> {
        let Some(threads) = threads else { return Ok(Self(None)) };
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(InputError::new(format!("cannot run on {threads} threads"))
                .help(format!("give 1 to {MAX_THREADS}"))
                .into());
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self(Some(pool.map_err(|error| Error::Device(format!("cannot start {threads} threads: {error}")))?)))
    }

    /// Runs `work` on one of the threads. From outside the pool, every pass would have to wake it.
    pub(super) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => rayon::scope(|_| work()),
        }
    }
}

pub(super) fn gains_from_gpu(model: &Model) -> bool {
    model.setup.bodies >= GPU_BODIES && gpu::best_adapter().is_some_and(|adapter| adapter.usable && !adapter.software)
}

pub(super) enum Engine {
    Cpu(Box<Cpu>),
    Gpu(Box<Gpu>),
}

impl Engine {
    pub(super) fn step(&self) -> u32 {
        match self {
            Self::Cpu(cpu) => cpu.step,
            Self::Gpu(gpu) => gpu.step,
        }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        match self {
            Self::Cpu(cpu) => cpu.fault,
            Self::Gpu(gpu) => gpu.fault(),
        }
    }

    /// Steps until `end_step` or a fault, and gives the rider's samples.
    pub(super) fn advance_to(&mut self, end_step: u32, pool: &Pool) -> Result<Vec<Sample>> {
        match self {
            Self::Cpu(cpu) => {
                pool.run(|| cpu.advance_to(end_step));
                Ok(std::mem::take(&mut cpu.trace))
            }
            Self::Gpu(gpu) => gpu.advance_to(end_step).map(|()| std::mem::take(&mut gpu.trace)),
        }
    }

    pub(super) fn state(&mut self) -> Result<State> {
        match self {
            Self::Cpu(cpu) => Ok(cpu.state()),
            Self::Gpu(gpu) => gpu.state(),
        }
    }

    pub(super) fn restore(&mut self, model: &Arc<Model>, state: &State) -> Result<()> {
        match self {
            Self::Cpu(cpu) => **cpu = Cpu::new(model.clone(), state),
            Self::Gpu(gpu) => gpu.restore(state)?,
        }
        Ok(())
    }

    pub(super) fn bodies(&mut self, slots: &[u32]) -> Result<Vec<(Pose, Motion)>> {
        match self {
            Self::Cpu(cpu) => {
                Ok(slots.iter().map(|&slot| (cpu.poses[slot as usize], cpu.motions[slot as usize])).collect())
            }
            Self::Gpu(gpu) => gpu.bodies(slots),
        }
    }

    pub(super) fn set_motion(&mut self, slot: u32, motion: Motion) -> Result<()> {
        match self {
            Self::Cpu(cpu) => cpu.motions[slot as usize] = motion,
            Self::Gpu(gpu) => gpu.write("motions", slot as usize, &[motion])?,
        }
        Ok(())
    }
}
