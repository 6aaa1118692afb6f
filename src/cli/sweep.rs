//! `crumple sweep` and `crumple merge`.

use super::common::Common;
use super::terminal::{Progress, columns, note, print, warn};
use crate::error::Result;
use crate::overwrite::check_results;
use crate::scenario::Scenario;
use crate::simulation::Backend;
use crate::study::sweep::{self, Axis, Plan, Results, Shard};
use clap::{Args, value_parser};
use std::path::{Path, PathBuf};

/// The most rows that are printed as text.
const MOST_ROWS: usize = 200;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  crumple sweep stunt --vary \"rider.mass=[100 kg,150 kg]\" --vary \"pile.0.count.0=[25,40,60]\" --out grid\n  \
                        crumple sweep rig.toml --vary \"pile.0.fill=[0,1,2]\" --shard 2/8 --out grid; crumple merge grid"
)]
pub(super) struct Sweep {
    /// A TOML file, or a built-in name
    scenario: PathBuf,
    /// A key and its values. With several, every combination is run
    #[arg(long, value_name = "KEY=[A,B,C]", required_unless_present = "seeds")]
    vary: Vec<String>,
    /// Run each combination with the seeds 1 to N
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    seeds: Option<u32>,
    /// Save each variant here as it ends, and go on from those that are there; then write sweep.csv, sweep.json and plots
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only every Nth variant, from the Ith; `crumple merge` then makes the table
    #[arg(long, value_name = "I/N", value_parser = Shard::parse, requires = "out")]
    shard: Option<Shard>,
    #[command(flatten)]
    common: Common,
    /// Where the steps run
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
}

#[derive(Args)]
pub(super) struct Merge {
    /// The --out folders of the shards
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Write sweep.csv, sweep.json and the plots here [default: the first folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// A table that could not be saved is still printed. False if every variant of the sweep failed.
fn finish(results: &Results, folder: Option<&Path>, json: bool) -> Result<bool> {
    let saved = folder.map_or(Ok(()), |folder| results.write(folder));
    let (failures, outdated) = (results.failures(), results.outdated());
    if failures > 0 {
        warn(format!("{failures} of {} variants failed; each row gives its cause", results.outcomes.len()));
    }
    if outdated > 0 {
        warn(format!("an older Crumple judged {outdated} of these landings, perhaps too kindly; run the sweep again"));
    }
    print(json, &results.json(), |_| {
        let mut rows = results.brief();
        let more = rows.split_off(rows.len().min(MOST_ROWS + 1)).len();
        columns(rows) + &if more == 0 { String::new() } else { format!("and {more} more; see --out or --json") }
    })?;
    saved.map(|()| failures < results.plan.variants())
}

impl Sweep {
    pub(super) fn run(self, json: bool) -> Result<bool> {
        let axes = self.vary.iter().map(|text| Axis::parse(text)).chain(self.seeds.map(Axis::seeds).map(Ok));
        let plan =
            Plan::new(Scenario::text_of(&self.scenario)?, self.common.settings()?, axes.collect::<Result<_, _>>()?)?;
        let (name, shard) = (self.scenario.display().to_string(), self.shard.unwrap_or(Shard::WHOLE));
        let mut progress = Progress::new(format!("{} variants", plan.variants()));
        let sweep = sweep::Sweep { plan, name: &name, shard, folder: self.out.as_deref(), is_interrupted: &|| false };
        let (results, kept) =
            sweep.run(&self.backend.options(self.common.threads), move |share| progress.set(share))?;
        if kept > 0 {
            note("note", format!("{kept} of {} variants were already done", results.outcomes.len()));
        }
        finish(&results, self.out.as_deref().filter(|_| shard == Shard::WHOLE), json)
    }
}

impl Merge {
    /// False if a shard is missing.
    pub(super) fn run(self, json: bool) -> Result<bool> {
        let folder = self.out.as_deref().unwrap_or(&self.folders[0]);
        check_results(folder, Results::files(), &[])?;
        let merged = sweep::merge(&self.folders)?.map_err(|missing| note("error", missing));
        merged.map_or(Ok(false), |results| finish(&results, Some(folder), json))
    }
}
