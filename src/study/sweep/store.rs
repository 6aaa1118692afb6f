//! A sweep's folder: `plan.json`, a mark for each shard that has begun, and a file for each variant that has ended.
//!
//! Each file appears whole, and no two shards write the same result, so shards may share a folder. Each result is
//! stamped with its inputs, so that one of another sweep is never taken for this one's, and no lock is needed.

use super::{Outcome, Plan, Results, Shard};
use crate::error::{InputError, Result};
use crate::model::ENGINE_VERSION;
use crate::overwrite::{check_results, checksum};
use crate::whole_file::write_json;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The most missing shards that a message names.
const MOST_NAMED: usize = 50;

struct Store(PathBuf);

/// What a variant was run from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Stamp {
    /// The checksums of the plan, and of each file that it imports.
    plan: u32,
    imports: Vec<Option<String>>,
    #[serde(default)]
    engine: u32,
}

#[derive(Serialize, Deserialize)]
struct PlanFile {
    #[serde(flatten)]
    plan: Plan,
    /// False in a folder from before results had stamps. Only there is a result with none of this plan.
    #[serde(default)]
    stamped: bool,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    #[serde(flatten)]
    outcome: Outcome,
    inputs: Option<Stamp>,
}

impl Store {
    fn create(folder: &Path, plan: &Plan, shard: Shard) -> Result<Self> {
        let store = Self(folder.to_owned());
        if !folder.join("plan.json").exists() {
            write_json(folder, "plan.json", &PlanFile { plan: plan.clone(), stamped: true })?.unrecorded().commit()?;
        }
        if !plan.is_stored_as(store.plan()?.plan) {
            let cause = format!("{} holds another sweep, of a different scenario or grid", folder.display());
            return Err(InputError::new(cause).help("give another --out, or remove that folder").into());
        }
        let mark = format!("{}-of-{}", shard.number, shard.of);
        write_json(&folder.join("shards"), &mark, &"begun")?.unrecorded().commit().map(|()| store)
    }

    fn plan(&self) -> Result<PlanFile, InputError> {
        let path = self.0.join("plan.json");
        let refusal = |cause: String| InputError::new(format!("cannot read {}: {cause}", path.display()));
        let bytes = std::fs::read(&path)
            .map_err(|error| refusal(error.to_string()).help("name the --out folder of a sweep"))?;
        let plan = serde_json::from_slice(&bytes).ok().filter(|file: &PlanFile| file.plan.is_sound());
        plan.ok_or_else(|| {
            refusal("it is damaged, or from a newer Crumple".to_owned()).help("start the sweep in a new folder")
        })
    }

    /// Reads a variant's result, if it is of the plan with this checksum. One that cannot be read is run again.
    fn loader(&self, plan: u32) -> Result<impl Fn(usize) -> Option<Saved>> {
        let is_stamped = self.plan()?.stamped;
        Ok(move |variant: usize| {
            let saved = serde_json::from_slice(&std::fs::read(self.0.join(format!("variants/{variant}.json"))).ok()?);
            saved.ok().filter(|saved: &Saved| saved.inputs.as_ref().map_or(!is_stamped, |stamp| stamp.plan == plan))
        })
    }

    /// Into how many shards it has been split.
    fn splits(&self) -> impl Iterator<Item = usize> {
        let marks = std::fs::read_dir(self.0.join("shards")).into_iter().flatten().flatten();
        marks.filter_map(|mark| Some(Shard::parse(&mark.file_name().to_str()?.replace("-of-", "/")).ok()?.of))
    }
}

/// Saves the results of one shard.
pub(super) struct Writer {
    store: Store,
    /// The files that each variant imports, and its stamp.
    inputs: BTreeMap<usize, (Vec<PathBuf>, Stamp)>,
}

impl Writer {
    /// With the results that the folder has for these variants, and that still hold. `name` is the scenario's path.
    pub(super) fn open(
        folder: &Path,
        plan: &Plan,
        name: &str,
        shard: Shard,
        variants: &[usize],
    ) -> Result<(Self, BTreeMap<usize, Outcome>)> {
        let imports = Vec::from_iter(plan.imported_files(name, variants.iter().copied()));
        let files = BTreeSet::from_iter(imports.iter().flatten().map(PathBuf::as_path));
        if shard == Shard::WHOLE {
            check_results(folder, Results::files(), &Vec::from_iter(files.iter().copied().chain([Path::new(name)])))?;
        }
        let checksums = BTreeMap::from_iter(files.into_iter().map(|file| (file.to_owned(), checksum(file).ok())));
        let (store, own) = (Store::create(folder, plan, shard)?, plan.checksum());
        let stamped = |files: Vec<PathBuf>| {
            let imports = files.iter().map(|file| checksums[file].clone()).collect();
            (files, Stamp { plan: own, imports, engine: ENGINE_VERSION })
        };
        let inputs = BTreeMap::from_iter(variants.iter().copied().zip(imports.into_iter().map(stamped)));
        let load = store.loader(own)?;
        let reusable = |(variant, (_, stamp)): (&usize, &(Vec<PathBuf>, Stamp))| {
            let Saved { outcome, inputs } = load(*variant)?;
            let is_current = inputs.as_ref() == Some(stamp);
            // One that failed may only have lacked memory.
            (is_current && matches!(outcome, Outcome::Summary(_))).then_some((*variant, outcome))
        };
        let outcomes = inputs.iter().filter_map(reusable).collect();
        drop(load);
        Ok((Self { store, inputs }, outcomes))
    }

    pub(super) fn save(&self, variant: usize, outcome: &Outcome) -> Result<()> {
        let (files, stamp) = &self.inputs[&variant];
        if let Some((file, _)) = files.iter().zip(&stamp.imports).find(|(file, was)| checksum(file).ok() != **was) {
            let cause = format!("{} changed while the sweep ran", file.display());
            return Err(InputError::new(cause).help("run the sweep again").into());
        }
        let saved = Saved { outcome: outcome.clone(), inputs: Some(stamp.clone()) };
        write_json(&self.store.0.join("variants"), &format!("{variant}.json"), &saved)?.unrecorded().commit()
    }
}

/// All the variants in these folders; or else, in words, the shards that have yet to give theirs.
pub(crate) fn merge(folders: &[PathBuf]) -> Result<Result<Results, String>> {
    let stores: Vec<Store> = folders.iter().cloned().map(Store).collect();
    let plan = stores[0].plan()?.plan;
    for store in &stores[1..] {
        if store.plan()?.plan != plan {
            let cause = format!("{} and {} hold different sweeps", folders[0].display(), store.0.display());
            return Err(InputError::new(cause)
                .help("give every shard the same scenario, --set, --vary and --seeds")
                .into());
        }
    }
    let loaders = stores.iter().map(|store| store.loader(plan.checksum())).collect::<Result<Vec<_>>>()?;
    let mut saved = Vec::from_iter(
        (0..plan.variants()).flat_map(|variant| loaders.iter().filter_map(move |load| Some((variant, load(variant)?)))),
    );
    // Results of an older engine count as missing beside those of a newer.
    let engine = |saved: &Saved| saved.inputs.as_ref().map_or(0, |stamp| stamp.engine);
    let newest = saved.iter().map(|each| engine(&each.1)).max();
    saved.retain(|each| Some(engine(&each.1)) == newest);
    let outcomes = BTreeMap::from_iter(saved.into_iter().rev().map(|(variant, saved)| (variant, saved.outcome)));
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
