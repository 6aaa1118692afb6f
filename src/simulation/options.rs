//! How to run a scenario: the back end, and the threads.

use crate::error::{Error, InputError, Result};
use serde::Serialize;

const MAX_THREADS: usize = 1024;
/// Unoptimised, as in a host's debug build, the inlined kernels outgrow a thread's usual stack.
const DEBUG_STACK_BYTES: usize = 256 << 20;

/// Where the step runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one and the scene is large enough to gain, else the CPU.
    #[default]
    Auto,
    /// The WGSL, on a software adapter if need be.
    Gpu,
    /// Rust, with the processor's vector instructions.
    Cpu,
}

/// How to run a scenario. Within one back end, none of these changes the result by a bit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where the step runs.
    pub backend: Backend,
    /// The CPU threads; by default, rayon's global pool, or in a debug build as many of Crumple's own.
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
        let is_debug = cfg!(debug_assertions);
        let Some(threads) = threads.or_else(|| is_debug.then(rayon::current_num_threads)) else {
            return Ok(Self(None));
        };
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(InputError::new(format!("cannot run on {threads} threads"))
                .help(format!("give 1 to {MAX_THREADS}"))
                .into());
        }
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let pool = if is_debug { builder.stack_size(DEBUG_STACK_BYTES) } else { builder }.build();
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
