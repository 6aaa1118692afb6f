//! A sweep's folder: `plan.json`, a mark for each shard that has begun, and a file for each variant that has ended.
//!
//! Each file appears whole, and no two shards write the same result, so shards may share a folder.

use super::{Outcome, Plan, Results, Shard};
use crate::error::{InputError, Result};
use crate::whole_file::write_json;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The most missing shards that a message names.
const MOST_NAMED: usize = 50;

pub(crate) struct Store(PathBuf);

impl Store {
    pub(super) fn create(folder: &Path, plan: &Plan, shard: Shard) -> Result<Self> {
        let store = Self(folder.to_owned());
        if !folder.join("plan.json").exists() {
            write_json(folder, "plan.json", plan)?.commit()?;
        }
        if store.plan()? != *plan {
            let cause = format!("{} holds another sweep, of a different scenario or grid", folder.display());
            return Err(InputError::new(cause).help("give another --out, or remove that folder").into());
        }
        write_json(&folder.join("shards"), &format!("{}-of-{}", shard.number, shard.of), &"begun")?.commit()?;
        Ok(store)
    }

    fn plan(&self) -> Result<Plan, InputError> {
        let path = self.0.join("plan.json");
        let refusal = |cause: String| InputError::new(format!("cannot read {}: {cause}", path.display()));
        let bytes = std::fs::read(&path)
            .map_err(|error| refusal(error.to_string()).help("name the --out folder of a sweep"))?;
        let plan = serde_json::from_slice(&bytes).ok().filter(Plan::is_sound);
        plan.ok_or_else(|| {
            refusal("it is damaged, or from a newer Crumple".to_owned()).help("start the sweep in a new folder")
        })
    }

    /// One that cannot be read is run again.
    pub(super) fn load(&self, variant: usize) -> Option<Outcome> {
        serde_json::from_slice(&std::fs::read(self.0.join(format!("variants/{variant}.json"))).ok()?).ok()
    }

    pub(super) fn save(&self, variant: usize, outcome: &Outcome) -> Result<()> {
        write_json(&self.0.join("variants"), &format!("{variant}.json"), outcome)?.commit()
    }

    /// Into how many shards it has been split.
    fn splits(&self) -> impl Iterator<Item = usize> {
        let marks = std::fs::read_dir(self.0.join("shards")).into_iter().flatten().flatten();
        marks.filter_map(|mark| Some(Shard::parse(&mark.file_name().to_str()?.replace("-of-", "/")).ok()?.of))
    }
}

/// All the variants in these folders; or else, in words, the shards that have yet to give theirs.
pub(crate) fn merge(folders: &[PathBuf]) -> Result<Result<Results, String>> {
    let stores: Vec<Store> = folders.iter().cloned().map(Store).collect();
    let plan = stores[0].plan()?;
    for store in &stores[1..] {
        if store.plan()? != plan {
            let cause = format!("{} and {} hold different sweeps", folders[0].display(), store.0.display());
            return Err(InputError::new(cause)
                .help("give every shard the same scenario, --set, --vary and --seeds")
                .into());
        }
    }
    let find = |variant: usize| Some((variant, stores.iter().find_map(|store| store.load(variant))?));
    let outcomes: BTreeMap<usize, Outcome> = (0..plan.variants()).filter_map(find).collect();
    if outcomes.len() == plan.variants() {
        return Ok(Ok(Results { plan, outcomes }));
    }
    let of = stores.iter().flat_map(Store::splits).max().unwrap_or(1);
    let missing = (0..plan.variants()).filter(|variant| !outcomes.contains_key(variant));
    let shards: BTreeSet<usize> = missing.map(|variant| Shard::holding(variant, of).number).collect();
    let names: Vec<String> = shards.iter().take(MOST_NAMED).map(|number| format!("{number}/{of}")).collect();
    Ok(Err(format!(
        "{} of {} variants are missing, from {} {}{}\n  help: run the sweep again with each as its --shard, and then merge",
        plan.variants() - outcomes.len(),
        plan.variants(),
        if shards.len() == 1 { "shard" } else { "shards" },
        names.join(", "),
        if shards.len() > MOST_NAMED { " and more" } else { "" },
    )))
}
