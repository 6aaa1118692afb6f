//! Blasts against Kinney and Graham's curves, and shelter and the drag on a spin against closed forms.

use super::Tolerance::{Percent, Within};
use super::{Findings, Trial};
use crate::error::Result;
use crate::output::{Mark, Plot};
use glam::DVec3;
use itertools::Itertools;
use std::f64::consts::PI;

pub(super) const TRIALS: &[Trial] = &[curves, shelter, spin];

const SPACE: &str = "gravity = 0, ground = false";

/// In Pa s for 1 kg, and in Pa. They are written afresh here, in f64 and as they were published.
fn impulse(z: f64) -> f64 {
    6.7 * (1.0 + (z / 0.23).powi(4)).sqrt() / (z * z * (1.0 + (z / 1.55).powi(3)).cbrt())
}

fn overpressure(z: f64) -> f64 {
    let below = [0.048, 0.32, 1.35].map(|knee| (1.0 + (z / knee).powi(2)).sqrt());
    101_325.0 * 808.0 * (1.0 + (z / 4.5).powi(2)) / below.iter().product::<f64>()
}

/// Heavy beads round a charge of 1 g, at 21 scaled distances from 0.05 to 500. They spiral, so that none shelters another.
fn curves(findings: &mut Findings) -> Result<()> {
    const SIZE: f64 = 0.1;
    const RADIUS: f64 = 1e-3;
    let scaled = Vec::from_iter((0..=20).map(|at| 0.05 * 10_f64.powf(f64::from(at) / 5.0)));
    let bead = |(at, z): (usize, &f64)| {
        let (rise, turn) = (1.0 - (at as f64 + 0.5) / 10.5, 2.4 * at as f64);
        let level = (1.0 - rise * rise).sqrt();
        let place = DVec3::new(level * turn.cos(), rise, level * turn.sin()) * z * SIZE;
        format!("{{ name = 'at {at}', radius = {RADIUS}, mass = 1, position = {place} }}")
    };
    let mut simulation = findings.start(&format!(
        "world = {{ duration = 0.15, {SPACE} }}
         explosion = [{{ position = [0, 0, 0], law = 'kinney-graham', tnt = 0.001 }}]
         body = [{}]",
        scaled.iter().enumerate().map(bead).join(", ")
    ))?;
    simulation.run()?;
    let beads = simulation.bodies(0..scaled.len() as u32)?;
    let impulses = beads.iter().map(|bead| DVec3::from(bead.velocity).length() / (2.0 * PI * RADIUS * RADIUS * SIZE));
    let quantities = [
        (
            "overpressure",
            "Pa",
            overpressure as fn(f64) -> f64,
            Vec::from_iter(beads.iter().map(|bead| bead.overpressure)),
        ),
        ("impulse", "Pa s", impulse, impulses.collect()),
    ];
    let mut plot = Plot::new("blast", "1 kg of TNT in free air", ["distance, m", "Pa, or Pa s"]).logarithmic();
    for (name, unit, curve, found) in quantities {
        let worst =
            scaled.iter().zip(&found).map(|(z, found)| (100.0 * (found / curve(*z) - 1.0)).abs()).fold(0.0, f64::max);
        findings.check(
            format!("{name}: worst error for Z of 0.05 to 500, %"),
            0.0,
            worst,
            Within(0.5),
            "Kinney and Graham",
        );
        plot.add(format!("{name}, {unit}"), Mark::Points, scaled.iter().copied().zip(found));
        plot.add("Kinney and Graham", Mark::Dashed, scaled.iter().map(|z| (*z, curve(*z))));
    }
    findings.plots.push(plot);
    Ok(())
}

/// A wall hides half of a square plate of side s, and a row of blocks is end on to the charge.
fn shelter(findings: &mut Findings) -> Result<()> {
    let mut simulation = findings.start(&format!(
        "world = {{ duration = 0.035, {SPACE} }}
         explosion = [{{ position = [0, 0, 0], law = 'kinney-graham', tnt = 1 }}]
         body = [{{ size = [0.02, 0.4, 0.4], mass = 20, material = 'wood', position = [10.01, 0, 0] }},
                 {{ size = [0.1, 2, 2], material = 'wood', position = [5, 0, -1], fixed = true }}]
         pile = [{{ size = 0.2, count = [5, 1, 1], mass = 20, material = 'wood', origin = [-11, -0.1, -0.1] }}]"
    ))?;
    simulation.run()?;
    let (plate, row, whole) = (simulation.body(0)?, simulation.bodies(2..7)?, 2.0 * impulse(10.0));
    findings.check(
        "a plate half behind a wall: momentum, N s",
        whole * 0.08,
        20.0 * plate.velocity[0],
        Percent(1.0),
        "I s^2",
    );
    let turning = plate.angular_velocity[1] * 20.0 * (0.16 + 0.0004) / 12.0;
    findings.check("and its angular momentum, N m s", whole * 0.008, turning, Percent(1.0), "I s^3 / 4");
    let momentum = -row.iter().map(|block| 20.0 * block.velocity[0]).sum::<f64>();
    findings.check(
        "a row of 5 blocks, end on: momentum, N s",
        whole * 0.04,
        momentum,
        Percent(1.0),
        "2 I A, for one face",
    );
    Ok(())
}

fn spin(findings: &mut Findings) -> Result<()> {
    let run = findings.finish(&format!(
        "world = {{ duration = 0.1, {SPACE} }}
         air = {{}}
         body = [{{ name = 'sheet', size = [1, 0.02, 1], mass = 0.5, material = 'wood', angular_velocity = [20, 0, 0] }}]"
    ))?;
    let (found, rate) = (run.tracked["sheet"].angular_velocity[0], 3.0 * 1.225 * 0.8 / (16.0 * 0.5));
    let source = "w / (1 + k w t), by strips";
    findings.check("a sheet that spins in air: spin, rad/s", 20.0 / (1.0 + rate * 2.0), found, Percent(0.5), source);
    Ok(())
}
