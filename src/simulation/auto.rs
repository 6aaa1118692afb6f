//! What `Backend::Auto` chooses, and the measurements that it goes by.

use crate::error::Result;
use crate::gpu::Adapter;
use crate::model::Model;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// One CPU thread's time for a body-step of a sphere and of a box, in seconds, from `docs/performance.md`.
const CPU_SECONDS: [f64; 2] = [1e-7, 6e-7];
/// Until `crumple bench` has timed it, a GPU is taken to need this long for a step of any size, and to start.
const GPU_STEP_SECONDS: f64 = 2e-4;
const GPU_START_SECONDS: f64 = 1.0;

/// What the ladder of `crumple bench` found on one machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub adapter: String,
    pub driver: String,
    pub threads: usize,
    /// For spheres and for boxes, the awake bodies from which the GPU is the faster; `None` if it never was.
    pub crossovers: [Option<u32>; 2],
}

/// The work in a run.
pub(super) struct Job {
    pub bodies: u32,
    pub has_boxes: bool,
    pub steps: u32,
    pub threads: usize,
}

impl Evidence {
    const FILE: &str = "crossover.json";

    /// `CRUMPLE_CACHE`, or else `crumple` in the user's cache folder.
    pub(crate) fn folder() -> Option<PathBuf> {
        std::env::var_os("CRUMPLE_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("crumple")))
    }

    /// What `crumple bench` has left in the folder.
    pub(super) fn kept() -> Option<Self> {
        Self::load(&Self::folder()?)
    }

    /// A file that cannot be read is no evidence.
    fn load(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(folder.join(Self::FILE)).ok()?).ok()
    }

    /// Gives the file.
    pub(crate) fn save(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(Self::FILE);
        crate::whole_file::write_json(folder, Self::FILE, self)?.unrecorded().commit().map(|()| path)
    }
}

impl Job {
    pub(super) fn new(model: &Model, steps: u32, bodies: u32, threads: usize) -> Self {
        Self { bodies, has_boxes: model.has_loose_boxes, steps, threads }
    }

    fn cpu_step_seconds(&self) -> f64 {
        f64::from(self.bodies) * CPU_SECONDS[usize::from(self.has_boxes)] / self.threads as f64
    }

    /// If not, there is no need to look for an adapter.
    pub(super) fn outlasts_starting_a_gpu(&self) -> bool {
        self.cpu_step_seconds() * f64::from(self.steps) > GPU_START_SECONDS
    }

    pub(super) fn gains_from(&self, adapter: &Adapter, evidence: Option<Evidence>) -> bool {
        let applies = |found: &Evidence| {
            (&found.adapter, &found.driver, found.threads) == (&adapter.name, &adapter.driver, self.threads)
        };
        let is_faster = match evidence.filter(applies) {
            Some(evidence) => {
                evidence.crossovers[usize::from(self.has_boxes)].is_some_and(|bodies| self.bodies >= bodies)
            }
            None => self.cpu_step_seconds() > GPU_STEP_SECONDS,
        };
        is_faster && adapter.usable && !adapter.software
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_follows_the_evidence_for_this_adapter_and_these_threads_alone() {
        let card = Adapter { software: false, ..crate::gpu::best_adapter().unwrap() };
        let (adapter, driver) = (card.name.clone(), card.driver.clone());
        let (found, folder) =
            (Evidence { adapter, driver, threads: 2, crossovers: [None, Some(30_000)] }, tempfile::tempdir().unwrap());
        found.save(folder.path()).unwrap();
        let gains = |bodies: u32, has_boxes: bool, threads: usize, adapter: &Adapter| {
            Job { bodies, has_boxes, steps: 10_000, threads }.gains_from(adapter, Evidence::load(folder.path()))
        };
        assert!(gains(30_000, true, 2, &card) && !gains(29_999, true, 2, &card) && !gains(1_000_000, false, 2, &card));
        assert!(gains(20_000, true, 4, &card) && !gains(100, true, 4, &card));
        assert!(gains(20_000, true, 2, &Adapter { driver: "a newer one".to_owned(), ..card.clone() }));
        assert!(!gains(1_000_000, true, 2, &Adapter { software: true, ..card.clone() }));
        std::fs::write(folder.path().join(Evidence::FILE), "{").unwrap();
        assert!(gains(20_000, true, 2, &card));
    }
}
