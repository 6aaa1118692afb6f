//! A box in a press, on each axis: it must trace the crush curve that it was given.

use super::Tolerance::{Percent, Within};
use super::{Findings, Trial, readings};
use crate::analysis::Summary;
use crate::error::Result;
use crate::output::{Mark, Plot};
use crate::simulation::CrushState;
use glam::{DQuat, DVec3};

pub(super) const TRIALS: &[Trial] = &[each_axis];

const SIZE: DVec3 = DVec3::new(0.4, 0.3, 0.25);
const PEAK_STRAIN: f64 = 0.05;
const PLATEAU: f64 = 0.3;
const COMPACT_STRAIN: f64 = 0.9;
/// The ram closes at this share of the box's length a second.
const STRAIN_RATE: f64 = 1.0;
const GIVEN: &str = "the curve given";

fn each_axis(findings: &mut Findings) -> Result<()> {
    let mut plot =
        Plot::new("press", "A box in a press", ["ram travel over the box's length", "force over McKee's strength"]);
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        plot.add(format!("along {name}"), Mark::Line, press(findings, axis, name)?);
    }
    let given =
        [(0.0, 0.0), (PEAK_STRAIN, 1.0), (PEAK_STRAIN, PLATEAU), (COMPACT_STRAIN, PLATEAU), (COMPACT_STRAIN, 1.2)];
    plot.add("given", Mark::Dashed, given);
    findings.plots.push(plot);
    Ok(())
}

/// Gives the force over the strength, against the strain.
fn press(findings: &mut Findings, axis: usize, name: &str) -> Result<Vec<(f64, f64)>> {
    let length = SIZE[axis];
    let strength = 5.874 * 5604.06 * (2.0 * (SIZE.element_sum() - length)).powf(0.4924) * 0.004_f64.powf(0.5076);
    // The ram is too heavy to slow. No derived step could allow for it, so the step is given.
    let mut simulation = findings.start(&format!(
        "world = {{ duration = {}, gravity = 0, rotation = false, time_step = 2.5e-4 }}
         materials.cardboard = {{ peak_strain = {PEAK_STRAIN}, plateau = {PLATEAU}, compact_strain = {COMPACT_STRAIN} }}
         body = [{{ name = 'box', size = {:?}, orientation = {:?} }},
                 {{ name = 'ram', size = 1, material = 'steel', mass = 1e9, position = [0, {}, 0], velocity = [0, {}, 0] }}]",
        (COMPACT_STRAIN + 0.02) / STRAIN_RATE,
        SIZE.to_array(),
        DQuat::from_rotation_arc(DVec3::AXES[axis], DVec3::Y).to_array(),
        length + 0.5,
        -STRAIN_RATE * length,
    ))?;
    let runs = readings(&mut simulation, 460, Summary::of)?;
    let trace: Vec<(f64, f64)> = runs.iter().map(|(time, run)| (STRAIN_RATE * time, run.ground_force[1])).collect();
    let broken = runs.iter().position(|(_, run)| run.tracked["box"].state != CrushState::Intact).unwrap_or(0);
    let (middle, late, end) = (runs.len() / 2, runs.len() * 9 / 10, &runs[runs.len() - 1].1);
    let work =
        trace[..=late].windows(2).map(|pair| (pair[1].0 - pair[0].0) * length * (pair[0].1 + pair[1].1) / 2.0).sum();

    let mut check = |quantity: &str, expected, found, tolerance, source| {
        findings.check(format!("along {name}: {quantity}"), expected, found, tolerance, source)
    };
    check("peak force, N", strength, runs[middle].1.tracked["ram"].peak_force, Percent(2.0), "McKee");
    check("strain at the peak", PEAK_STRAIN, trace[broken].0, Within(0.003), GIVEN);
    check("plateau, N", PLATEAU * strength, trace[middle].1, Percent(1.0), GIVEN);
    check("strain when compacted", COMPACT_STRAIN, 1.0 - end.tracked["box"].size[axis] / length, Within(0.001), GIVEN);
    check("crush work, J", work, runs[late].1.energy.crush, Percent(2.0), "force times shortening");
    Ok(trace.into_iter().map(|(strain, force)| (strain, (force / strength).min(1.2))).collect())
}
