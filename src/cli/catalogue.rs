//! `crumple list`, `show`, `info` and `completions`: what there is to run, and to run it on.

use super::report;
use super::terminal::{columns, labelled, print};
use crate::error::{Error, Result};
use crate::gpu::{Adapter, adapters};
use crate::scenario::Scenario;
use crate::scenario::limits::MAX_BODIES;
use crate::scenario::units::quantity;
use crate::simulation::{boxes_in, free_memory};
use serde_json::json;

pub(super) fn list(json: bool) -> Result<()> {
    let described = |name: &str| -> Result<Vec<String>> {
        let scenario = Scenario::parse(name, Scenario::built_in_text(name)?, &[])?;
        Ok(vec![name.to_owned(), scenario.description.unwrap_or_default()])
    };
    let rows: Vec<Vec<String>> = Scenario::built_in_names().map(described).collect::<Result<_>>()?;
    let entries: Vec<_> = rows.iter().map(|row| json!({ "name": row[0], "description": row[1] })).collect();
    print(json, &json!({ "scenarios": entries }), |_| columns(&rows))
}

pub(super) fn show(name: &str, json: bool) -> Result<()> {
    let text = Scenario::built_in_text(name)?;
    print(json, &json!({ "name": name, "toml": text }), |_| text.to_owned())
}

pub(super) fn completions(shell: clap_complete::Shell, json: bool) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut <super::Arguments as clap::CommandFactory>::command(), "crumple", &mut script);
    let script = String::from_utf8_lossy(&script);
    print(json, &json!({ "script": script }), |_| script.to_string())
}

pub(super) fn info(json: bool) -> Result<()> {
    let (adapters, threads) = (adapters(), rayon::current_num_threads());
    let describe = |adapter: &Adapter| {
        let holds = match adapter.usable {
            true => format!(
                "{} pairs of neighbours: about {} awake boxes. Sleepers that are far from those stay with the CPU",
                adapter.max_pairs, adapter.max_bodies
            ),
            false => "nothing: it allows a shader too few buffers".to_owned(),
        };
        let driver = format!("{} ({}) {}", adapter.driver, adapter.api, adapter.pci_bus_id);
        let limits = format!(
            "{} MiB in a binding, {} buffers in a shader",
            adapter.binding_bytes >> 20,
            adapter.storage_buffers
        );
        let rows = [("  Driver", driver), ("  Limits", limits), ("  Holds", holds)];
        format!("\n{}\n{}", report::adapter(adapter), labelled(&rows))
    };
    let version = env!("CARGO_PKG_VERSION");
    let free = free_memory();
    let [asleep, awake] = [true, false].map(|sleep| free.map_or(Ok(MAX_BODIES), |free| boxes_in(free, sleep)));
    let (asleep, awake) = (asleep?, awake?);
    let cpu = json!({ "threads": threads, "max_bodies": MAX_BODIES, "free_bytes": free, "boxes_asleep": asleep, "boxes_awake": awake });
    let facts = json!({ "version": version, "cpu": cpu, "adapters": adapters });
    print(json, &facts, |_| {
        let found = match adapters.is_empty() {
            true => format!("\n{}", Error::NoAdapter),
            false => adapters.iter().map(describe).collect(),
        };
        let memory = free.map_or("unknown".to_owned(), |free| format!("{} free", quantity(free as f64, "B")));
        format!(
            "Crumple {version}\n\nCPU\n  Threads  {threads}\n  Memory   {memory}\n  Holds    a pile of about {asleep} boxes \
             asleep, or {awake} awake; the limit is {MAX_BODIES}\n{found}"
        )
    })
}
