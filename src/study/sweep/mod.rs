//! Runs a grid of variants of one scenario.

mod plan;
mod store;
mod table;

pub(crate) use plan::{Axis, Plan, Shard};
pub(crate) use store::merge;
pub(crate) use table::Results;

use crate::analysis::Summary;
use crate::error::{Error, Result};
use crate::simulation::{Batch, Options, Simulation};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use store::Writer;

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
                super::regatta::add_winning_time(&summary, &mut value);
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
    /// Once it says so, the sweep soon ends in an error. The variants that had ended are in the folder.
    pub is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

impl Sweep<'_> {
    /// Runs the shard's variants that the folder lacks. Gives all the shard's, and how many were there already.
    pub(crate) fn run(mut self, options: &Options, progress: impl FnMut(f64) + Send) -> Result<(Results, usize)> {
        self.plan.check(self.name)?;
        let importing = self
            .plan
            .scenario(self.name, 0)
            .ok()
            .filter(|first| first.files().next().is_some() || !self.plan.arrays.is_empty());
        self.plan.imports =
            importing.map(|first| first.scene()).transpose()?.and_then(|scene| Some(format!("{:x}", scene.imports?)));
        let own = (0..self.plan.variants()).filter(|variant| Shard::holding(*variant, self.shard.of) == self.shard);
        let own = Vec::from_iter(own);
        let open = |folder| Writer::open(folder, &self.plan, self.name, self.shard, &own);
        let (writer, outcomes) = self.folder.map(open).transpose()?.unzip();
        let outcomes = outcomes.unwrap_or_default();
        let waiting = Vec::from_iter(own.into_iter().filter(|variant| !outcomes.contains_key(variant)));
        let (kept, shared) = (outcomes.len(), Mutex::new((outcomes, progress)));
        let done = |index: usize, world: Result<Simulation>| {
            if (self.is_interrupted)() {
                return Err(Error::Interrupted);
            }
            let outcome = Outcome::of(world)?;
            writer.iter().try_for_each(|writer| writer.save(waiting[index], &outcome))?;
            let (outcomes, progress) = &mut *shared.lock();
            outcomes.insert(waiting[index], outcome);
            progress((outcomes.len() - kept) as f64 / waiting.len() as f64);
            Ok(())
        };
        if !waiting.is_empty() {
            let options = Batch::decided(self.plan.variants(), || self.plan.scenario(self.name, 0), options)?;
            let scenario = |index: usize| self.plan.scenario(self.name, waiting[index]);
            let is_over = &|_, _: &Simulation| (self.is_interrupted)();
            Batch { count: waiting.len(), scenario: &scenario, is_over, done: &done }.run(&options)?;
        }
        let (outcomes, _) = shared.into_inner();
        Ok((Results { plan: self.plan, outcomes }, kept))
    }
}
