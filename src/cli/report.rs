//! A run's result in words. The verdict on a landing comes first.

use super::terminal::{columns, quantity};
use crate::analysis::{Landing, Summary};
use crate::gpu::Adapter;
use crate::simulation::{BodyState, CrushState, Simulation};
use glam::DVec3;

/// The most named bodies that the text lists.
const LISTED: usize = 8;

pub(super) fn bodies(count: u32) -> String {
    if count == 1 { "1 body".to_owned() } else { format!("{count} bodies") }
}

pub(super) fn adapter(adapter: &Adapter) -> String {
    format!("{}{}", adapter.name, if adapter.software { ", a software adapter" } else { "" })
}

pub(super) fn cpu(threads: usize) -> String {
    format!("the CPU ({threads} thread{})", if threads == 1 { "" } else { "s" })
}

pub(super) fn engine(simulation: &Simulation) -> String {
    simulation
        .adapter()
        .map_or_else(|| cpu(simulation.threads()), |found| format!("the GPU back end ({})", adapter(found)))
}

/// Each injury measure's name, its value and its limit.
fn injury(landing: &Landing) -> [(&'static str, f64, f64); 3] {
    [("3 ms clip", landing.clip_3ms_g, 60.0), ("HIC15", landing.hic15, 700.0), ("DRI", landing.dri, 17.7)]
}

fn verdict(landing: &Landing, time: f64) -> String {
    let failures = [
        landing.missed_pile.then(|| "missed the pile".to_owned()),
        landing.exit_speed.map(|speed| format!("left the pile at {speed:.1} m/s")),
        landing.bottoming_speed.map(|speed| format!("bottomed out at {speed:.1} m/s down")),
    ];
    let failures = failures.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    let unfinished = format!(
        "the landing is not complete: after {time:.2} s the rider has not come to rest, and moves at {:.1} m/s",
        landing.final_speed
    );
    let outcome = match (landing.complete && landing.settled, failures.is_empty()) {
        (true, true) => {
            format!("STOPPED in {:.1} m, without bottoming out or leaving the pile.", landing.stopping_distance)
        }
        (true, false) => format!("NOT STOPPED by the pile: the rider {failures}."),
        (false, true) => format!("NOT STOPPED: {unfinished}. Lengthen world.duration to see how it ends."),
        (false, false) => format!("NOT STOPPED: {unfinished}. It {failures}."),
    };
    let exceeded: Vec<&str> =
        injury(landing).iter().filter(|measure| measure.1 > measure.2).map(|measure| measure.0).collect();
    let harm = if exceeded.is_empty() {
        String::new()
    } else {
        format!(" OVER THE INJURY LIMIT for {}.", exceeded.join(", "))
    };
    format!("{outcome} Peak {:.1} g.{harm}", landing.peak_g)
}

fn landing_rows(landing: &Landing) -> Vec<(String, String)> {
    let answer = |speed: Option<f64>, direction: &str| {
        speed.map_or("no".to_owned(), |speed| format!("yes, at {speed:.1} m/s{direction}"))
    };
    let peak = match landing.bottomed_out {
        false => format!("{:.1} g", landing.peak_g),
        true => format!(
            "{:.1} g before bottoming out; {:.1} g in all, which is only a rough figure for so hard a blow",
            landing.cushioned_peak_g, landing.peak_g
        ),
    };
    let rows = [
        ("Peak", peak),
        ("Bottomed out", answer(landing.bottoming_speed, " down")),
        ("Left the pile", answer(landing.exit_speed, "")),
        (
            "Path",
            format!("{:.1} m from first contact, ending at {:.1} m/s", landing.stopping_distance, landing.final_speed),
        ),
        (
            "Injury measures",
            injury(landing).map(|(name, value, limit)| format!("{name} {value:.1} (limit {limit})")).join(", "),
        ),
    ];
    rows.map(|(label, text)| (label.to_owned(), text)).into()
}

fn body(body: &BodyState) -> String {
    let [x, y, z] = body.position.map(|metres| (metres * 1e3).round() / 1e3 + 0.0);
    let size = body.size.map(|side| format!("{side:.3}")).join(" x ");
    let state = match body.state {
        CrushState::Intact => String::new(),
        CrushState::Crushing => format!(", crushed to {size} m"),
        CrushState::Compacted => format!(", compacted to {size} m"),
    };
    let speed = DVec3::from(body.velocity).length();
    format!("at ({x}, {y}, {z}) m, {speed:.2} m/s, peak force {}{state}", quantity(body.peak_force, "N"))
}

pub(super) fn result(summary: &Summary, simulation: &Simulation) -> String {
    let mut rows = summary.landing.as_ref().map_or(Vec::new(), landing_rows);
    let (boxes, energy, joules) = (summary.boxes, summary.energy, |value: f64| quantity(value, "J"));
    if boxes.intact + boxes.crushing + boxes.compacted > 0 {
        rows.push((
            "Boxes".to_owned(),
            format!("{} intact, {} crushing, {} compacted", boxes.intact, boxes.crushing, boxes.compacted),
        ));
    }
    rows.extend(
        summary.tracked.iter().take(LISTED).map(|(name, state)| (name.replace(char::is_control, " "), body(state))),
    );
    if summary.tracked.len() > LISTED {
        rows.push((String::new(), format!("and {} more named bodies; see --json", summary.tracked.len() - LISTED)));
    }
    let [initial, held, crush, friction, damping, residual] = [
        energy.initial,
        energy.kinetic + energy.potential + energy.elastic,
        energy.crush,
        energy.friction,
        energy.damping,
        energy.residual,
    ]
    .map(joules);
    rows.push(("Energy".to_owned(), format!("{initial} at the start, {held} at the end, {residual} unaccounted for")));
    rows.push(("Spent".to_owned(), format!("crush {crush}, friction {friction}, damping {damping}")));
    let [time, step] = [summary.time, summary.time_step].map(|seconds| quantity(seconds, "s"));
    rows.push((
        "Run".to_owned(),
        format!("{} for {time}, in {} steps of {step}", bodies(summary.bodies), summary.steps),
    ));
    rows.push((
        "Took".to_owned(),
        format!("{:.2} s on {}", summary.setup_seconds + summary.step_seconds, engine(simulation)),
    ));
    let table = columns(&rows.into_iter().map(|(label, text)| vec![label, text]).collect::<Vec<_>>());
    summary.landing.as_ref().map_or(String::new(), |landing| verdict(landing, summary.time) + "\n\n") + &table
}
