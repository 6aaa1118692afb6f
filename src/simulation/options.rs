//! How to run a scenario: the back end, and the threads.

use crate::error::{Error, InputError, Result};
use serde::Serialize;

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
    /// Rust, with the processor's vector instructions.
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
