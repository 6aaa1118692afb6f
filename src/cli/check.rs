//! `crumple check`.

use super::common::Common;
use super::report;
use super::terminal::{about, labelled, print, warn};
use crate::error::Result;
use crate::scenario::Until;
use crate::scenario::units::quantity;
use crate::simulation::{Backend, RunTime, Simulation, free_memory};
use serde_json::json;

#[derive(clap::Args)]
pub(super) struct Check {
    /// A TOML file, or a built-in name
    scenario: std::path::PathBuf,
    #[command(flatten)]
    common: Common,
    /// The back end that it must fit
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
}

impl Check {
    pub(super) fn run(&self, json: bool) -> Result<()> {
        let scenario = self.common.load(&self.scenario)?;
        let mut simulation = Simulation::new(&scenario, &self.backend.options(self.common.threads))?;
        simulation.warnings().iter().for_each(warn);
        let bodies = simulation.body_count();
        let RunTime { at_first_pace, if_all_tumble } = simulation.estimate_run_time()?;
        let facts = json!({
            "backend": simulation.backend(),
            "bodies": bodies,
            "time_step": simulation.time_step(),
            "steps": simulation.total_steps(),
            "memory_bytes": simulation.memory(),
            "estimated_seconds": at_first_pace,
            "estimated_seconds_if_all_tumble": if_all_tumble,
            "warnings": simulation.warnings(),
        });
        let origin =
            scenario.world.time_step.map_or(format!("derived, {}", simulation.plan.reason), |_| "given".to_owned());
        let free =
            free_memory().map_or(String::new(), |free| format!(", and {} more is free", quantity(free as f64, "B")));
        let slowest = Some(about(if_all_tumble)).filter(|slowest| *slowest != about(at_first_pace));
        let slowest = slowest.map_or(String::new(), |slowest| format!("; {slowest} if every body wakes and tumbles"));
        let sooner = if scenario.world.until == Until::Rest { "; less if it comes to rest early" } else { "" };
        let rows = [
            (
                "Bodies",
                format!("{bodies}{}", if scenario.sources.is_empty() { "" } else { ", and those that are poured" }),
            ),
            ("Time step", format!("{} ({origin})", quantity(simulation.time_step(), "s"))),
            ("Steps", format!("{} in {}", simulation.total_steps(), quantity(scenario.world.duration, "s"))),
            ("Memory", format!("about {}{free}", quantity(simulation.memory() as f64, "B"))),
            ("Runs on", report::engine(&simulation)),
            ("Run time", format!("about {} at the pace of its first steps{slowest}{sooner}", about(at_first_pace))),
            ("Warnings", simulation.warnings().len().to_string()),
        ];
        print(json, &facts, |_| format!("The scenario is valid.\n\n{}", labelled(&rows)))
    }
}
