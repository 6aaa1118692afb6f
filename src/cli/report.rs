//! A run's result in words. The verdict on a landing comes first.

use super::terminal::labelled;
use crate::analysis::{BoxCounts, Debris, HAZARD_AREA, Summary};
use crate::gpu::Adapter;
use crate::model::constants::HAZARDOUS_ENERGY;
use crate::scenario::Accuracy;
use crate::scenario::units::{Units, quantity};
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

fn debris_rows(debris: &Debris) -> [(&str, String); 3] {
    let progress = match debris.complete {
        _ if debris.at_rest => "all at rest".to_owned(),
        true => "all landed, but some still move and may go further".to_owned(),
        false if debris.landed == debris.count => {
            "NOT COMPLETE: more is still to go off; lengthen `world.duration`".to_owned()
        }
        false => format!("NOT COMPLETE: {} had not landed when the run ended", debris.count - debris.landed),
    };
    let hardest = quantity(debris.max_energy, "J");
    let dense = match debris.hazard_range {
        0.0 => "nowhere".to_owned(),
        range => format!("out to {range:.1} m"),
    };
    let hazard = match debris.hazardous {
        0 => format!("no landing or hit reached {HAZARDOUS_ENERGY} J; the hardest had {hardest}"),
        count => format!(
            "{count} landed or hit with {HAZARDOUS_ENERGY} J to {hardest}, as far as {:.1} m; over one in {HAZARD_AREA} m2 {dense}",
            debris.furthest_hazard
        ),
    };
    let reach = format!("{}, as far as {:.1} m; {progress}", bodies(debris.count), debris.max_range);
    [("Debris", reach), ("Hazard", hazard), ("", debris.caution.to_owned())]
}

fn body(body: &BodyState) -> String {
    let [x, y, z] = body.position.map(|metres| (metres * 1e3).round() / 1e3 + 0.0);
    let size = body.size.map(|side| format!("{side:.3}")).join(" x ");
    let state = match body.state {
        CrushState::Intact | CrushState::Unborn => String::new(),
        CrushState::Shattered => return format!("shattered at ({x}, {y}, {z}) m"),
        CrushState::Removed => return format!("went into a sink at ({x}, {y}, {z}) m"),
        CrushState::Crushing => format!(", crushed to {size} m"),
        CrushState::Compacted => format!(", compacted to {size} m"),
    };
    let hits = match body.hits {
        0 => String::new(),
        1 => format!(", 1 hit of {}", quantity(body.max_hit_energy, "J")),
        hits => format!(", {hits} hits of up to {}", quantity(body.max_hit_energy, "J")),
    };
    let [sheltered, open] = [body.overpressure, body.unsheltered_overpressure].map(|pascals| quantity(pascals, "Pa"));
    let blast = match body.unsheltered_overpressure {
        0.0 => String::new(),
        _ if sheltered == open => format!(", overpressure {open}"),
        _ => format!(", overpressure {sheltered} in shelter ({open} without; a real blast bends round walls)"),
    };
    let speed = DVec3::from(body.velocity).length();
    format!("at ({x}, {y}, {z}) m, {speed:.2} m/s, peak force {}{hits}{blast}{state}", quantity(body.peak_force, "N"))
}

pub(super) fn result(summary: &Summary, simulation: &Simulation) -> String {
    let mut rows = summary.landing.as_ref().map_or(Vec::new(), |landing| landing.rows(&Units::SI));
    rows.extend(summary.debris.iter().flat_map(debris_rows));
    let (boxes, energy, joules) = (summary.boxes, summary.energy, |value: f64| quantity(value, "J"));
    if boxes != BoxCounts::default() {
        rows.push(("Boxes", boxes.words()));
    }
    let tallies =
        [("Poured", summary.inserted, &simulation.flow.inserted), ("Taken", summary.removed, &simulation.flow.removed)];
    for (label, tally, _) in tallies.into_iter().filter(|each| !each.2.is_empty()) {
        rows.push((label, format!("{}, {:.4} kg", bodies(tally.count as u32), tally.mass)));
    }
    // Boats and a person's segments have rows of their own.
    let is_person = summary.landing.as_ref().is_some_and(|landing| landing.head.is_some());
    let shown =
        summary.tracked.iter().filter(|(name, _)| summary.race.is_none() && !(is_person && name.starts_with("rider.")));
    let (named, names) = (
        shown.clone().count(),
        Vec::from_iter(shown.clone().take(LISTED).map(|each| each.0.replace(char::is_control, " "))),
    );
    rows.extend(names.iter().map(String::as_str).zip(shown.map(|each| body(each.1))));
    if named > LISTED {
        rows.push(("", format!("and {} more named bodies; see --json", named - LISTED)));
    }
    if summary.accuracy == Accuracy::Draft {
        rows.push((
            "Draft",
            format!("bodies overlapped by up to {}; do not rely on the forces", quantity(summary.max_overlap, "m")),
        ));
    }
    let held = energy.kinetic + energy.potential + energy.elastic;
    let [initial, held, crush, friction, damping, residual] =
        [energy.initial, held, energy.crush, energy.friction, energy.damping, energy.residual].map(joules);
    let input = if energy.input == 0.0 { String::new() } else { format!(", {} put in", joules(energy.input)) };
    let drag = if energy.drag == 0.0 { String::new() } else { format!(", drag {}", joules(energy.drag)) };
    let [time, step] = [summary.time, summary.time_step].map(|seconds| quantity(seconds, "s"));
    rows.extend([
        ("Energy", format!("{initial} at the start{input}, {held} at the end, {residual} unaccounted for")),
        ("Spent", format!("crush {crush}, friction {friction}, damping {damping}{drag}")),
        ("Run", format!("{} for {time}, in {} steps of {step}", bodies(summary.bodies), summary.steps)),
        ("Took", format!("{:.2} s on {}", summary.setup_seconds + summary.step_seconds, engine(simulation))),
    ]);
    summary.landing.as_ref().map_or(String::new(), |landing| landing.verdict(summary.time, &Units::SI) + "\n\n")
        + &summary.race.as_ref().map_or(String::new(), super::regatta::results)
        + &labelled(&rows)
}
