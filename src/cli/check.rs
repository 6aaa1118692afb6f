//! `crumple check`.

use super::report;
use super::terminal::{columns, note, print};
use crate::error::Result;
use crate::scenario::Scenario;
use crate::scenario::units::quantity;
use crate::simulation::{Options, Simulation, free_memory};
use serde_json::json;

pub(super) fn check(scenario: &Scenario, options: &Options, json: bool) -> Result<()> {
    let simulation = Simulation::new(scenario, options)?;
    simulation.warnings().iter().for_each(|warning| note("warning", warning));
    let facts = json!({
        "backend": simulation.backend(),
        "bodies": simulation.body_count(),
        "time_step": simulation.time_step(),
        "steps": simulation.total_steps(),
        "memory_bytes": simulation.memory(),
        "warnings": simulation.warnings(),
    });
    let origin = if scenario.world.time_step.is_some() {
        "given".to_owned()
    } else {
        format!("derived, {}", simulation.plan.reason)
    };
    let free = free_memory().map_or(String::new(), |free| format!(", and {} more is free", quantity(free as f64, "B")));
    let rows = [
        ("Bodies", simulation.body_count().to_string()),
        ("Time step", format!("{} ({origin})", quantity(simulation.time_step(), "s"))),
        ("Steps", format!("{} in {}", simulation.total_steps(), quantity(scenario.world.duration, "s"))),
        ("Memory", format!("about {}{free}", quantity(simulation.memory() as f64, "B"))),
        ("Runs on", report::engine(&simulation)),
        ("Warnings", simulation.warnings().len().to_string()),
    ];
    print(json, &facts, |_| {
        format!("The scenario is valid.\n\n{}", columns(&rows.map(|(label, text)| vec![label.to_owned(), text])))
    })
}
