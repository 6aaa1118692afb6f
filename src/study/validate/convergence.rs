//! The stunt from several slightly different entries, at the derived step, at half of it, and with no sleeping; and a
//! landing that bottoms out.

use super::Tolerance::{Percent, Within};
use super::{Findings, Table, Trial};
use crate::analysis::Summary;
use crate::error::Result;
use crate::output::{Mark, Plot, g_curve};
use glam::DVec3;

pub(super) const TRIALS: &[Trial] = &[halve_the_step, bottom_out];

/// The rider's shift along and across the pile, in millimetres.
const ENTRIES: [(f64, f64); 8] =
    [(0.0, 0.0), (3.0, 1.0), (-3.0, 2.0), (6.0, -3.0), (-6.0, -4.0), (1.0, 5.0), (-2.0, -6.0), (5.0, 7.0)];
/// The rider is still in the pile then.
const DURATION: f64 = 0.5;

type Measure = (&'static str, fn(&Summary) -> f64);

const CRUSH: Measure = ("crush energy, J", |run| run.energy.crush);
const SPEED: Measure = ("rider's speed, m/s", |run| DVec3::from(run.tracked["rider"].velocity).length());
const PEAK: Measure = ("peak g", |run| run.landing.as_ref().map_or(f64::NAN, |landing| landing.peak_g));
const BROKEN: Measure = ("boxes broken", |run| f64::from(run.boxes.crushing + run.boxes.compacted));

fn mean(runs: &[Summary], (_, measure): Measure) -> f64 {
    runs.iter().map(measure).sum::<f64>() / runs.len() as f64
}

fn range(runs: &[Summary], (_, measure): Measure) -> (f64, f64) {
    runs.iter().map(measure).fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// The mean, the standard deviation and the range.
fn scatter(runs: &[Summary], measure: Measure) -> String {
    let (mean, values) = (mean(runs, measure), runs.iter().map(measure.1));
    let deviation = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / (runs.len() - 1) as f64).sqrt();
    let (low, high) = range(runs, measure);
    let digits = usize::from(mean < 100.0);
    format!("{mean:.digits$} ± {deviation:.digits$} ({low:.digits$} to {high:.digits$})")
}

fn halve_the_step(findings: &mut Findings) -> Result<()> {
    let derived = findings.start_built_in("stunt", &[])?.time_step();
    let mut plot =
        Plot::new("entries", "The stunt from entries a few millimetres apart", ["time, s", "acceleration, g (CFC 60)"]);
    let mut sets = [Vec::new(), Vec::new(), Vec::new()];
    for (runs, (step, sleep)) in sets.iter_mut().zip([(derived, true), (derived / 2.0, true), (derived, false)]) {
        for (x, z) in ENTRIES {
            let overrides = [
                format!("rider.position.0={x} mm"),
                format!("rider.position.2={z} mm"),
                format!("world.time_step={step}"),
                format!("world.sleep={sleep}"),
                format!("world.duration={DURATION}"),
            ];
            let mut simulation = findings.start_built_in("stunt", &overrides)?;
            simulation.run()?;
            if step == derived && sleep && runs.len() < 4 {
                plot.add(format!("{x} mm along, {z} across"), Mark::Line, g_curve(&simulation.trace));
            }
            runs.push(Summary::of(&mut simulation)?);
        }
    }
    for measure in [PEAK, CRUSH, SPEED] {
        let (quantity, source) = (format!("at half the step: mean {}", measure.0), "the derived step");
        findings.check(quantity, mean(&sets[0], measure), mean(&sets[1], measure), Percent(10.0), source);
    }
    for measure in [PEAK, CRUSH, SPEED] {
        let (low, high) = range(&sets[2], measure);
        let (quantity, half) = (format!("with sleeping: mean {}", measure.0), (high - low) / 2.0);
        findings.check(
            quantity,
            mean(&sets[2], measure),
            mean(&sets[0], measure),
            Within(half),
            "none, and its scatter",
        );
    }
    let worst = sets.iter().flatten().map(|run| (run.energy.residual / run.energy.initial).abs()).fold(0.0, f64::max);
    findings.check(
        "the ledger's worst residual, % of the initial energy",
        0.0,
        100.0 * worst,
        Within(1.0),
        "energy is kept",
    );
    let mut table = Table::new(
        "After 0.5 s, over 8 entries: mean ± standard deviation (range)",
        &["", "Derived step", "Half of it", "No sleeping"],
    );
    table.rows.extend([PEAK, SPEED, CRUSH, BROKEN].map(|measure| {
        [measure.0.to_owned()].into_iter().chain(sets.iter().map(|runs| scatter(runs, measure))).collect()
    }));
    findings.tables.push(table);
    findings.plots.push(plot);
    Ok(())
}

/// The block asks for a far shorter step, and touches nothing.
fn bottom_out(findings: &mut Findings) -> Result<()> {
    const LANDING: &str = "world.duration = 0.15
        rider = { mass = 80, size = [1.8, 0.3, 0.6], position = [0, 0.76, 0], velocity = [0, -12, 0] }
        pile = [{ size = 0.3, count = [8, 2, 4], origin = [-1.2, 0, -0.6] }]";
    let derived = findings.finish(LANDING)?;
    let changes = [
        ("at half the step", format!("world.time_step = {}", derived.time_step / 2.0)),
        ("with a block 30 m away", "body = [{ size = 0.1, material = 'wood', position = [30, 0.05, 0] }]".to_owned()),
    ];
    for (name, change) in changes {
        let peak = PEAK.1(&findings.finish(&format!("{LANDING}\n{change}"))?);
        findings.check(
            format!("bottoming out {name}: peak g"),
            PEAK.1(&derived),
            peak,
            Percent(5.0),
            "the derived step",
        );
    }
    Ok(())
}
