//! A GPU particle engine for box piles that crush, with a CPU twin that verifies it.
//!
//! Describe a scene as a [`Scenario`], step it as a [`Simulation`], and read its [`Summary`]:
//!
//! ```
//! use crumple::{Options, Scenario, Simulation, Summary};
//!
//! let scenario = Scenario::load("stunt", &["world.duration=0.1 s".to_owned()])?;
//! let mut simulation = Simulation::new(&scenario, &Options::default())?;
//! simulation.run()?;
//! let landing = Summary::of(&mut simulation)?.landing.unwrap();
//! assert!(landing.peak_g > 5.0 && !landing.stopped());
//! # Ok::<(), crumple::Error>(())
//! ```
//!
//! Units are SI, y is up, and quaternions are `[x, y, z, w]`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod analysis;
/// The entry points of the binary and of the Python package, and no part of the library's interface.
#[doc(hidden)]
pub mod cli;
mod cpu;
mod error;
mod forces;
mod gpu;
mod lanes;
mod model;
mod output;
mod overwrite;
mod regatta;
#[cfg(feature = "render")]
mod render;
pub mod scenario;
mod simulation;
mod study;
#[cfg(feature = "viewer")]
mod viewer;
mod whole_file;

pub use analysis::{BoxCounts, Debris, Landing, Placing, Race, Region, Summary};
pub use error::{Error, InputError, Result};
pub use gpu::{Adapter, required_limits};
pub use scenario::Scenario;
pub use simulation::{
    Backend, BodyState, Comparison, CrushState, Difference, Energy, Options, PassTime, Profile, Shape, Simulation,
    Snapshot, Tally, Verification, verify,
};
pub use study::batch::run_batch;
/// The version of wgpu whose devices and buffers Crumple takes and gives.
pub use wgpu;

/// Property tests draw the same cases in every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
