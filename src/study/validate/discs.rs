//! The stunt paper's Model II: discs in a plane, and the same field of boxes that cannot turn, as in its Model I.

use super::Tolerance::{Above, Percent};
use super::{Findings, Table, Trial, readings};
use crate::error::Result;
use crate::output::{Mark, Plot};
use crate::scenario::Scenario;
use crate::scenario::units::STANDARD_GRAVITY;
use crate::simulation::Simulation;
use glam::DVec3;

pub(super) const TRIALS: &[Trial] = &[discs_and_boxes];

/// The paper's step, over which each acceleration is a mean.
const INTERVAL: f64 = 0.005;
/// A body has moved if it is this far from its start, in m; and it is near the entry if it started within this length.
const MOVED: f64 = 0.05;
const NEAR: f64 = 2.0;

struct Outcome {
    velocities: Vec<(f64, DVec3)>,
    moved_near: usize,
    moved: usize,
    momentum: [f64; 2],
}

fn ride(scenario: &Scenario, findings: &Findings) -> Result<Outcome> {
    let mut simulation = Simulation::new(scenario, &findings.options)?;
    let (all, count) = (0..simulation.body_count(), (scenario.world.duration / INTERVAL).round() as u64);
    let before = simulation.bodies(all.clone())?;
    let velocities =
        readings(&mut simulation, count, |simulation| simulation.body(0).map(|rider| rider.velocity.into()))?;
    let after = simulation.bodies(all)?;
    let boxes = before.iter().zip(&after).skip(1);
    let moved: Vec<f64> = boxes
        .filter(|(start, end)| DVec3::from(start.position).distance(end.position.into()) > MOVED)
        .map(|(start, _)| start.position[0])
        .collect();
    let momentum = [&before, &after].map(|bodies| bodies.iter().map(|body| body.mass * body.velocity[0]).sum());
    Ok(Outcome { velocities, moved_near: moved.iter().filter(|x| **x < NEAR).count(), moved: moved.len(), momentum })
}

fn discs_and_boxes(findings: &mut Findings) -> Result<()> {
    let mut scenario = Scenario::parse("paper-discs", Scenario::built_in_text("paper-discs")?, &[])?;
    let discs = ride(&scenario, findings)?;
    scenario.world.rotation = false;
    (scenario.bodies[0].radius, scenario.bodies[0].size) = (None, Some([1.0, 1.0, 0.8]));
    (scenario.piles[0].radius, scenario.piles[0].size) = (None, Some([0.3; 3]));
    let boxes = ride(&scenario, findings)?;

    findings.check(
        "discs: momentum along the path, kg m/s",
        discs.momentum[0],
        discs.momentum[1],
        Percent(0.01),
        "it is kept",
    );
    findings.check(
        "discs that move in the first 2 m",
        boxes.moved_near as f64,
        discs.moved_near as f64,
        Above,
        "the paper: more than in Model I",
    );
    let accelerations = |outcome: &Outcome| -> Vec<(f64, DVec3)> {
        let mean =
            |pair: &[(f64, DVec3)]| (pair[1].0, (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0) / STANDARD_GRAVITY);
        outcome.velocities.windows(2).map(mean).collect()
    };
    let header = ["", "Moved, first 2 m", "Moved, all", "Speed at the end, m/s", "Peak g along", "Peak g across"];
    let mut table = Table::new("One layer of 500 bodies, after 0.5 s", &header);
    for (name, outcome) in [("Discs (Model II)", &discs), ("Boxes (Model I)", &boxes)] {
        let peak = accelerations(outcome).iter().fold(DVec3::ZERO, |peak, (_, value)| peak.max(value.abs()));
        let speed = outcome.velocities.last().map_or(f64::NAN, |last| last.1.x);
        let figures = [speed, peak.x, peak.z].map(|value| format!("{value:.1}"));
        table.rows.push(
            [name.to_owned(), outcome.moved_near.to_string(), outcome.moved.to_string()]
                .into_iter()
                .chain(figures)
                .collect(),
        );
    }
    let mut plot = Plot::new("paper-discs", "Model II: the rider's acceleration", ["time, s", "mean over 5 ms, g"]);
    for (label, axis) in [("along its path", 0), ("across it", 2)] {
        plot.add(label, Mark::Line, accelerations(&discs).into_iter().map(|(time, value)| (time, value[axis])));
    }
    findings.tables.push(table);
    findings.plots.push(plot);
    Ok(())
}
