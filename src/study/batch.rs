//! Many runs at once, for other programs.

use crate::analysis::Summary;
use crate::error::Result;
use crate::scenario::Scenario;
use crate::simulation::{Batch, Options, Simulation};

/// Runs many scenarios to their ends, and gives each with its index to `done`, in no fixed order and from any thread.
/// Each has the same bits as when it runs alone on that back end, and an error in one does not stop the others.
///
/// On the GPU, up to 256 small worlds share each dispatch. On the CPU each thread takes one world at a time.
pub fn run_batch(
    scenarios: &[Scenario],
    options: &Options,
    done: impl Fn(usize, Result<Summary>) + Sync,
) -> Result<()> {
    let done = |index: usize, world: Result<Simulation>| {
        done(index, world.and_then(|mut world| Summary::of(&mut world)));
        Ok(())
    };
    let scenario = |index: usize| Ok(scenarios[index].clone());
    Batch { count: scenarios.len(), scenario: &scenario, is_over: &|_, _| false, done: &done }.run(options)
}
