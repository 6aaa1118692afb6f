//! Runs a grid of variants of one scenario.

mod plan;
mod store;
mod table;

pub(crate) use plan::{Axis, Plan, Shard};
pub(crate) use store::{Store, merge};
pub(crate) use table::Results;

use crate::analysis::Summary;
use crate::error::{Error, InputError, Result};
use crate::overwrite::checksum;
use crate::simulation::{Batch, Options, Simulation};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use store::{Saved, Stamp};

/// How one variant ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    /// Without its wall times, so that it is the same wherever it ran.
    Summary(serde_json::Value),
    Error(String),
}

impl Outcome {
    /// A fault of the machine is no result of the variant, and stays an error.
    fn of(world: Result<Simulation>) -> Result<Self> {
        match world.and_then(|mut world| Summary::of(&mut world)) {
            Ok(summary) => {
                let mut value = serde_json::to_value(&summary).unwrap_or_default();
                value.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| !key.ends_with("_seconds")));
                if let Some(landing) = &summary.landing {
                    value["landing"]["stopped"] = landing.stopped().into();
                }
                if let Some(race) = &summary.race {
                    value["race"]["winning_time"] = race.results[0].time.into();
                }
                Ok(Self::Summary(value))
            }
            Err(Error::Input(error)) => Ok(Self::Error(error.cause)),
            Err(error @ Error::Unstable { .. }) => Ok(Self::Error(error.to_string().lines().take(1).collect())),
            Err(error) => Err(error),
        }
    }
}

pub(crate) struct Sweep<'a> {
    pub plan: Plan,
    /// What errors call the scenario.
    pub name: &'a str,
    pub shard: Shard,
    pub folder: Option<&'a std::path::Path>,
}

impl Sweep<'_> {
    /// Runs the shard's variants that the folder lacks. Gives all the shard's, and how many were there already.
    pub(crate) fn run(mut self, options: &Options, progress: impl FnMut(f64) + Send) -> Result<(Results, usize)> {
        self.plan.check(self.name)?;
        let importing = self.plan.scenario(self.name, 0).ok().filter(|first| !first.imports.is_empty());
        self.plan.imports =
            importing.map(|first| first.scene()).transpose()?.and_then(|scene| Some(format!("{:x}", scene.imports?)));
        let store = self.folder.map(|folder| Store::create(folder, &self.plan, self.shard)).transpose()?;
        let own = (0..self.plan.variants()).filter(|variant| Shard::holding(*variant, self.shard.of) == self.shard);
        let (own, plan) = (Vec::from_iter(own), self.plan.checksum());
        let load = store.as_ref().map(|store| store.loader(plan)).transpose()?;
        let hashed_files = self.plan.imported_files(self.name, [0]).next().unwrap_or_default();
        let (mut outcomes, mut waiting, mut inputs) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut checksums = BTreeMap::new();
        for (&variant, files) in own.iter().zip(self.plan.imported_files(self.name, own.iter().copied())) {
            let known = |file: &PathBuf| checksums.entry(file.clone()).or_insert_with(|| checksum(file).ok()).clone();
            let stamp = Stamp { plan, imports: files.iter().map(known).collect() };
            // With no stamp, only the plan's hash vouches for imports.
            let is_current = |saved: &Saved| saved.inputs.as_ref().map_or(files == hashed_files, |was| *was == stamp);
            match load.as_ref().and_then(|load| load(variant)).filter(is_current).map(|saved| saved.outcome) {
                Some(outcome @ Outcome::Summary(_)) if !outcome.is_outdated() => {
                    drop(outcomes.insert(variant, outcome))
                }
                // One that failed may only have lacked memory.
                _ => {
                    waiting.push(variant);
                    inputs.push((files, stamp));
                }
            }
        }
        let (kept, shared) = (outcomes.len(), Mutex::new((outcomes, progress)));
        let done = |index: usize, world: Result<Simulation>| {
            let (files, stamp) = &inputs[index];
            if let Some((file, _)) = files.iter().zip(&stamp.imports).find(|(file, was)| checksum(file).ok() != **was) {
                let cause = format!("{} changed while the sweep ran", file.display());
                return Err(InputError::new(cause).help("run the sweep again").into());
            }
            let saved = Saved { outcome: Outcome::of(world)?, inputs: Some(stamp.clone()) };
            store.iter().try_for_each(|store| store.save(waiting[index], &saved))?;
            let (outcomes, progress) = &mut *shared.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            outcomes.insert(waiting[index], saved.outcome);
            progress((outcomes.len() - kept) as f64 / waiting.len() as f64);
            Ok(())
        };
        if !waiting.is_empty() {
            let options = Batch::decided(self.plan.variants(), || self.plan.scenario(self.name, 0), options)?;
            let scenario = |index: usize| self.plan.scenario(self.name, waiting[index]);
            Batch { count: waiting.len(), scenario: &scenario, is_over: &|_, _| false, done: &done }.run(&options)?;
        }
        let (outcomes, _) = shared.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        Ok((Results { plan: self.plan, outcomes }, kept))
    }
}
