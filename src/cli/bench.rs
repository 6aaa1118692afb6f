//! `crumple bench`: the same scenes on each back end.

use super::card::{self, Verified};
use super::common::{Common, inputs};
use super::report;
use super::terminal::{Progress, headed, note, print, warn};
use crate::error::{Error, Result};
use crate::overwrite::check_results;
use crate::scenario::units::quantity;
use crate::simulation::{Backend, Evidence};
use crate::study::bench::ladder::{self, Crossover, SMALLEST};
use crate::study::bench::{Budget, Subject, Timing, floors, side_by_side};
use crate::whole_file::{WholeFile, make_folder, write_json};
use clap::{Args, value_parser};
use itertools::Itertools;
use serde::Serialize;
use std::path::PathBuf;

/// Only this much of a named scenario is timed, in simulated seconds. A landing does its work in the first.
const SIMULATED_SECONDS: f64 = 1.0;
const BUDGET: Budget = Budget { run: 25.0, all: 10.0, lead: 0 };

#[derive(Args)]
pub(super) struct Bench {
    /// TOML files, or built-in names [default: a ladder of spheres and boxes, awake, tumbling and asleep, from 1,000 to 1,000,000]
    scenarios: Vec<PathBuf>,
    /// Stop the ladder at piles of this many bodies
    #[arg(long, value_name = "BODIES", conflicts_with = "scenarios", value_parser = value_parser!(u32).range(i64::from(SMALLEST)..))]
    up_to: Option<u32>,
    /// Time one pile on the ground, and on flat and uneven floors of 100,000 and 1,000,000 triangles
    #[arg(long, conflicts_with_all = ["scenarios", "up_to", "report"])]
    floors: bool,
    #[command(flatten)]
    common: Common,
    /// Time only this back end
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
    /// Verify the GPU, time it pass by pass, and print one block to paste into a report; exit 1 if it fails
    #[arg(long, conflicts_with_all = ["scenarios", "backend", "overrides"])]
    report: bool,
    /// Write bench.json, and the ladder's plot, in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
struct Results {
    format: u32,
    results: Vec<Timing>,
    skipped: Vec<Skipped>,
    /// Of the ladder alone.
    crossovers: Vec<Crossover>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    verified: Vec<Verified>,
}

/// A scene that does not fit.
#[derive(Serialize)]
struct Skipped {
    scenario: String,
    backend: Backend,
    reason: String,
}

fn named(arguments: &Bench) -> Result<Vec<Subject>> {
    let sets_duration = |setting: &String| setting.trim_start().to_lowercase().starts_with("world.duration");
    let is_whole = arguments.common.overrides.iter().any(sets_duration);
    let load = |path: &PathBuf| {
        let mut scenario = arguments.common.load(path)?;
        scenario.world.duration = scenario.world.duration.min(if is_whole { f64::MAX } else { SIMULATED_SECONDS });
        Ok(Subject { name: path.display().to_string(), scenario, tile: None })
    };
    arguments.scenarios.iter().map(load).collect()
}

/// False if the GPU fails the verification of a report.
pub(super) fn bench(arguments: &Bench, json: bool) -> Result<bool> {
    let (Bench { common, backend, up_to, out, report, .. }, is_ladder) =
        (arguments, arguments.scenarios.is_empty() && !arguments.floors);
    let (scenes, budget) = match is_ladder {
        true => (ladder::scenes(up_to.unwrap_or(u32::MAX), !report, &common.settings()?)?, ladder::BUDGET),
        false if arguments.floors => (floors::scenes(&common.settings()?)?, BUDGET),
        false => (named(arguments)?, BUDGET),
    };
    if let Some(folder) = out {
        let inputs = arguments.scenarios.iter().zip(&scenes).flat_map(|(path, scene)| inputs(path, &scene.scenario));
        let names = ["bench.json"].into_iter().chain(is_ladder.then_some("bench.svg"));
        check_results(folder, names, &Vec::from_iter(inputs))?;
        make_folder(folder)?;
    }
    let verified = if *report { card::verify_all(common.threads)? } else { Vec::new() };
    let mut choices = if *backend == Backend::Auto { vec![Backend::Cpu, Backend::Gpu] } else { vec![*backend] };
    if *backend == Backend::Auto && crate::gpu::adapters().is_empty() {
        warn(format!("timing the CPU alone: {}", Error::NoAdapter));
        choices.pop();
    }
    let (mut results, mut skipped) = (Vec::new(), Vec::new());
    let back_ends = Vec::from_iter(choices.iter().map(|choice| choice.options(common.threads)));
    for (index, subject) in scenes.iter().enumerate() {
        let (name, mut progress) = (&subject.name, Progress::new(String::new()));
        let show = |backend: Backend, share: f64| {
            progress.relabel(format!("{name} on the {} ({} of {})", label(backend), index + 1, scenes.len()));
            progress.set(share);
        };
        for (options, timing) in back_ends.iter().zip(side_by_side(subject, &back_ends, budget, show)) {
            // What refuses the first of a ladder, or a named scene on the CPU, is bad input and not a want of room.
            let may_not_fit = if is_ladder { index > 0 } else { options.backend == Backend::Gpu && choices.len() > 1 };
            let reason = match timing {
                Ok(timing) => {
                    results.push(timing);
                    continue;
                }
                Err(Error::Input(error)) if may_not_fit => error.cause,
                Err(Error::Device(message)) if may_not_fit && is_ladder => message.lines().take(1).collect(),
                Err(error) => return Err(error),
            };
            skipped.push(Skipped { scenario: name.clone(), backend: options.backend, reason });
        }
    }
    let crossovers = if is_ladder { ladder::crossovers(&results) } else { Vec::new() };
    let results = Results { format: 1, results, skipped, crossovers, verified };
    print(
        json,
        &results,
        |results| if *report { card::block(&results.verified, &tables(results)) } else { tables(results) },
    )?;
    let has_passed = results.verified.iter().all(|each| each.verification.passed);
    if has_passed && up_to.is_none() && common.settings()?.is_empty() {
        remember(&results);
    }
    let Some(folder) = out else { return Ok(has_passed) };
    let plot = is_ladder.then(|| ladder::plot(&results.results).write(folder)).transpose()?;
    WholeFile::commit_all([write_json(folder, "bench.json", &results)?].into_iter().chain(plot)).map(|()| has_passed)
}

fn remember(results: &Results) {
    let evidence = ladder::evidence(&results.results, &results.crossovers).filter(|_| !is_software(results));
    match evidence.zip(Evidence::folder()).map(|(evidence, folder)| evidence.save(&folder)) {
        Some(Ok(path)) => {
            note("note", format!("`--backend auto` now goes by these figures, kept in {}", path.display()))
        }
        Some(Err(error)) => warn(format!("`--backend auto` will not know these figures: {error}")),
        None => {}
    }
}

fn is_software(results: &Results) -> bool {
    results.results.iter().any(|timing| timing.software)
}

fn label(backend: Backend) -> &'static str {
    if backend == Backend::Gpu { "gpu" } else { "cpu" }
}

fn table(results: &Results, header: &[&str], cells: impl Fn(&Timing) -> Vec<String>) -> String {
    let row = |timing: &Timing| {
        [vec![timing.scenario.clone(), timing.bodies.to_string(), label(timing.backend).to_owned()], cells(timing)]
            .concat()
    };
    headed(&[&["Scenario", "Bodies", "On"], header].concat(), results.results.iter().map(row))
}

fn speed(timing: &Timing) -> Vec<String> {
    let spread = 100.0 * (timing.greatest_step_seconds - timing.least_step_seconds) / timing.step_seconds;
    vec![
        timing.steps.to_string(),
        timing.runs.to_string(),
        quantity(timing.step_seconds, "s"),
        if timing.runs > 1 { format!("{spread:.0}%") } else { "-".to_owned() },
        format!("{:.2e}", timing.body_steps_per_second),
        format!("{:.2e}", timing.simulated_seconds_per_second),
        timing
            .gpu_over_cpu
            .filter(|_| timing.backend == Backend::Gpu)
            .map_or(String::new(), |ratio| format!("{ratio:.2}")),
        format!("{:.0}", timing.bytes_per_body),
        timing.state_hash.clone(),
    ]
}

fn passes(Timing { profile, .. }: &Timing) -> Vec<String> {
    let times = profile.passes.iter().map(|time| format!("{} {}", time.pass, quantity(time.seconds, "s"))).join(", ");
    let dispatches = profile.dispatches_per_step.zip(profile.mean_dispatches_per_step);
    vec![
        dispatches.map_or("-".to_owned(), |(plain, mean)| format!("{plain} ({mean:.1})")),
        if times.is_empty() { "the device has no timestamps".to_owned() } else { times },
    ]
}

fn tables(results: &Results) -> String {
    let speeds =
        ["Steps", "Runs", "Median", "Spread", "Body-steps/s", "Simulated s/s", "GPU/CPU", "Bytes/body", "State hash"];
    let mut notes = Vec::new();
    for Skipped { scenario, backend, reason } in &results.skipped {
        notes.push(format!("Skipped {scenario} on the {}: {reason}.", label(*backend)));
    }
    for Crossover { scenario, bodies, largest } in &results.crossovers {
        notes.push(match bodies {
            Some(bodies) => format!("{scenario}: the gpu is the faster from about {bodies} bodies."),
            None => format!("{scenario}: the cpu is still the faster at {largest} bodies."),
        });
    }
    let threads = results.results.iter().find(|timing| timing.device.is_none()).map(|timing| timing.threads);
    notes.extend(threads.map(|threads| format!("cpu is {}.", report::cpu(threads))));
    let adapter = results.results.iter().find_map(|timing| timing.device.as_ref());
    notes.extend(adapter.map(|adapter| format!("gpu is {}.", report::adapter(adapter))));
    notes.extend(
        is_software(results)
            .then(|| "A software adapter runs the shaders on the CPU: its time is not a GPU's.".to_owned()),
    );
    [table(results, &speeds, speed), table(results, &["Dispatches (mean)", "Time in a step"], passes), notes.join("\n")]
        .join("\n")
}
