//! Many spheres together: how densely they pack, and how steeply they heap.

use super::Tolerance::{Above, Within};
use super::{Findings, Trial};
use crate::error::Result;
use crate::output::{Mark, Plot};
use glam::DVec3;
use std::f64::consts::PI;

pub(super) const TRIALS: &[Trial] = &[packing, repose];

const RADIUS: f64 = 0.05;

/// Frictionless spheres fall from a loose, agitated lattice into a square bin.
fn packing(findings: &mut Findings) -> Result<()> {
    // A bin a whole number of spheres wide would favour a crystal.
    const WIDTH: f64 = 1.34;
    /// Walls put the spheres near them in layers, so the fraction is measured this far from every surface.
    const MARGIN: f64 = 6.0 * RADIUS;
    let wall = |size: [f64; 3], x: f64, z: f64| {
        format!("{{ size = {size:?}, material = 'ball', fixed = true, position = [{x}, 3, {z}] }},")
    };
    let (near, far, middle) = (-0.1, WIDTH + 0.1, WIDTH / 2.0);
    let walls = [
        wall([0.2, 6.0, 2.0], near, middle),
        wall([0.2, 6.0, 2.0], far, middle),
        wall([2.0, 6.0, 0.2], middle, near),
        wall([2.0, 6.0, 0.2], middle, far),
    ];
    let mut simulation = findings.start(&format!(
        "world = {{ duration = 2, ground = 'ball' }}
         materials.ball = {{ static_friction = 0, stiffness = 3e5, restitution = 0.4 }}
         body = [{}]
         pile = [{{ radius = {RADIUS}, material = 'ball', count = [11, 28, 11], gap = [0.02, 0.02, 0.02], origin = [0.02, 0.02, 0.02], velocity_spread = 1.5 }}]",
        walls.concat()
    ))?;
    simulation.run()?;
    let centres: Vec<DVec3> =
        simulation.bodies(4..simulation.body_count())?.iter().map(|ball| ball.position.into()).collect();
    let top = 2.0 * centres.iter().map(|centre| centre.y).sum::<f64>() / centres.len() as f64;
    let (low, high) = (DVec3::splat(MARGIN), DVec3::new(WIDTH, top, WIDTH) - MARGIN);
    let fraction =
        centres.iter().map(|centre| volume_inside(*centre, low, high)).sum::<f64>() / (high - low).element_product();
    findings.check("packing fraction of frictionless spheres", 0.64, fraction, Within(0.015), "random close packing");
    Ok(())
}

/// The volume of a sphere that lies in a cuboid: the share of a lattice of points in the sphere that do.
fn volume_inside(centre: DVec3, low: DVec3, high: DVec3) -> f64 {
    let lattice =
        (0..1728).map(|n| (DVec3::new(f64::from(n % 12), f64::from(n / 12 % 12), f64::from(n / 144)) - 5.5) / 6.0);
    let points = lattice.filter(|point| point.length() < 1.0).map(|point| centre + RADIUS * point);
    let (inside, all) = points.fold((0.0, 0.0), |(inside, all), point| {
        (inside + f64::from(point.cmpge(low).all() && point.cmplt(high).all()), all + 1.0)
    });
    4.0 / 3.0 * PI * RADIUS.powi(3) * inside / all
}

/// A block of spheres slumps on a square table. What does not fall off is a pyramid, whose mean height is a quarter
/// of its full height.
fn repose(findings: &mut Findings) -> Result<()> {
    const WIDTH: f64 = 1.8;
    const HEIGHT: f64 = 1.0;
    let mut angles: Vec<(f64, f64)> = Vec::new();
    for friction in [0.05, 0.15, 0.5] {
        let mut simulation = findings.start(&format!(
            "world = {{ duration = 4, time_step = 5e-4, ground = 'table' }}
             materials.ball = {{ static_friction = {friction}, kinetic_friction = {friction}, rolling_friction = 0.2, stiffness = 1e5 }}
             materials.table = {{ stiffness = 1e5 }}
             contact = [{{ between = ['ball', 'table'], kinetic_friction = 1, rolling_friction = 0.5 }}]
             body = [{{ size = [{WIDTH}, {HEIGHT}, {WIDTH}], material = 'table', fixed = true }}]
             pile = [{{ radius = {RADIUS}, material = 'ball', count = [15, 9, 15], gap = [0.02, 0.02, 0.02], origin = [-0.89, 1.01, -0.89], velocity_spread = 0.5 }}]"
        ))?;
        simulation.run()?;
        let heights: Vec<f64> = simulation
            .bodies(1..simulation.body_count())?
            .iter()
            .map(|ball| ball.position[1] - HEIGHT)
            .filter(|y| *y > 0.0)
            .collect();
        let angle = (4.0 * heights.iter().sum::<f64>() / heights.len() as f64).atan2(WIDTH / 2.0).to_degrees();
        if let Some((_, lower)) = angles.last() {
            findings.check(
                format!("angle of repose at a friction of {friction}, degrees"),
                *lower,
                angle,
                Above,
                "it rises with friction",
            );
        }
        angles.push((friction, angle));
    }
    let mut plot = Plot::new(
        "repose",
        "A heap of spheres on a table",
        ["friction between the spheres", "angle of repose, degrees"],
    );
    plot.add("rolling friction 0.2", Mark::Joined, angles);
    findings.plots.push(plot);
    Ok(())
}
