//! Grains against measurements: oblique impacts, the discharge of a silo, and the collapse of a column.
//!
//! The grains of the last two have a friction of 0.5 and a restitution of 0.5, which are usual for sand and beads. Nothing was fitted.

use super::Findings;
use super::Tolerance::{Percent, Within};
use crate::analysis::Summary;
use crate::error::Result;
use crate::output::{Mark, Plot};
use crate::scenario::mesh::turned;
use crate::scenario::{Body, Draws, Mesh, Scenario};
use crate::simulation::{Shape, Simulation};
use glam::{DVec2, DVec3};
use itertools::iproduct;
use std::f64::consts::PI;

/// The grains' mean diameter, in m; their density, in kg/m3; and gravity.
const GRAIN: f64 = 0.01;
const DENSITY: f64 = 2500.0;
const GRAVITY: f64 = 9.81;

/// Kharaz, Gorham and Salman (2001): the angle from the normal in degrees, and the centre's tangential speed after over before.
const TANGENTIAL: [[f64; 2]; 6] =
    [[9.8, 0.675], [20.2, 0.599], [30.4, 0.690], [39.5, 0.774], [49.6, 0.848], [60.0, 0.901]];
/// The angle, and the spin afterwards in rad/s.
const SPIN: [[f64; 2]; 6] = [[10.9, 261.0], [21.1, 574.0], [31.1, 612.0], [39.0, 595.0], [50.2, 450.0], [60.1, 376.0]];
const KHARAZ: &str = "Kharaz, Gorham and Salman 2001";

/// A 5 mm alumina sphere strikes a glass mesh at 3.9 m/s.
pub(super) fn oblique_impacts(findings: &mut Findings) -> Result<()> {
    const SPEED: f64 = 3.9;
    let angles = Vec::from_iter(
        TANGENTIAL.iter().chain(&SPIN).map(|point| point[0]).chain((1..=32).map(|at| 2.0 * f64::from(at))),
    );
    let ball = |(at, angle): (usize, &f64)| {
        let (along, down, z) = (SPEED * angle.to_radians().sin(), SPEED * angle.to_radians().cos(), 0.01 * at as f64);
        format!(
            "{{ radius = 0.0025, material = 'alumina', position = [0, 0.0025, {z}], velocity = [{along}, -{down}, 0] }},"
        )
    };
    let mut simulation = findings.start(&format!(
        "world = {{ duration = 3e-5, time_step = 2e-8, gravity = 0, ground = false }}
         materials.alumina = {{ youngs_modulus = 380e9, poisson_ratio = 0.23, density = 4000 }}
         materials.glass = {{ youngs_modulus = 70e9, poisson_ratio = 0.25 }}
         contact = [{{ between = ['alumina', 'glass'], static_friction = 0.092, kinetic_friction = 0.092, restitution = 0.98 }}]
         mesh = [{{ file = 'square', material = 'glass' }}]
         body = [{}]",
        String::from_iter(angles.iter().enumerate().map(ball))
    ))?;
    simulation.run()?;
    let balls = simulation.bodies(0..angles.len() as u32)?;
    let ratio = |at: usize| balls[at].velocity[0] / (SPEED * angles[at].to_radians().sin());
    for (at, [angle, measured]) in TANGENTIAL.into_iter().enumerate() {
        let tolerance = Within(if angle < 30.0 { 0.04 } else { 0.015 });
        findings.check(
            format!("alumina on glass at {angle} degrees: tangential speed, after over before"),
            measured,
            ratio(at),
            tolerance,
            KHARAZ,
        );
    }
    for (ball, [angle, measured]) in balls[TANGENTIAL.len()..].iter().zip(SPIN) {
        let tolerance = Percent(if angle < 30.0 { 12.0 } else { 10.0 });
        findings.check(
            format!("alumina on glass at {angle} degrees: spin, rad/s"),
            measured,
            -ball.angular_velocity[2],
            tolerance,
            KHARAZ,
        );
    }
    let mut plot = Plot::new(
        "kharaz",
        "Alumina on glass",
        ["angle from the normal, degrees", "tangential speed, after over before"],
    );
    plot.add("Crumple", Mark::Line, (TANGENTIAL.len() + SPIN.len()..angles.len()).map(|at| (angles[at], ratio(at))));
    plot.add("measured", Mark::Points, TANGENTIAL.map(|[angle, measured]| (angle, measured)));
    findings.plots.push(plot);
    Ok(())
}

/// A loose, agitated lattice of three sizes, in this many places along each axis from `corner`, where `is_inside` says.
fn grains(corner: DVec3, counts: [u32; 3], is_inside: impl Fn(DVec3) -> bool) -> impl Iterator<Item = Body> {
    let places =
        iproduct!(0..counts[0], 0..counts[1], 0..counts[2]).map(|(x, y, z)| DVec3::new(x.into(), y.into(), z.into()));
    let centres = places.map(move |place| corner + (place + 0.5) * PITCH).filter(move |centre| is_inside(*centre));
    (0..).zip(centres).map(|(id, centre)| {
        let mut draws = Draws::new(1, id);
        let radius = 0.5 * GRAIN * (0.9 + 0.1 * (3.0 * draws.share()).floor());
        let velocity = draws.point(DVec3::NEG_ONE, DVec3::ONE) * (GRAVITY * GRAIN).sqrt();
        Body { material: Some("grain".to_owned()), velocity: velocity.into(), ..Body::sphere(radius, centre.into()) }
    })
}

/// Of that lattice.
const PITCH: f64 = 1.1 * GRAIN;

/// The centre and the mass of each grain that is there.
fn present(simulation: &mut Simulation) -> Result<Vec<(DVec3, f64)>> {
    let bodies = simulation.bodies(Vec::from_iter(simulation.ids()))?.into_iter();
    Ok(bodies
        .filter(|body| body.shape == Shape::Sphere && body.state.is_present())
        .map(|body| (body.position.into(), body.mass))
        .collect())
}

/// The height of a bed with a level top: twice that of its centre of mass.
fn bed_height<'a>(grains: impl Iterator<Item = &'a (DVec3, f64)>) -> f64 {
    let sums: DVec2 = grains.map(|(centre, mass)| DVec2::new(centre.y, 1.0) * mass).sum();
    2.0 * sums.x / sums.y
}

fn run_to(simulation: &mut Simulation, time: f64) -> Result<()> {
    simulation.advance(((time - simulation.time()) / simulation.time_step()).round() as u64)
}

/// A flat-bottomed silo, 30 grains wider than its outlet or more, is filled to over 1.2 of its diameter. A gate then slides away.
pub(super) fn silo(findings: &mut Findings) -> Result<()> {
    const OPENS: f64 = 0.5;
    const STEADY: [f64; 2] = [0.7, 1.1];
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    for grains_across in [8.0, 12.0, 16.0] {
        let (outlet, width) = (grains_across * GRAIN, (grains_across + 31.0) * GRAIN);
        let text = format!(
            "world = {{ duration = 2, time_step = 1e-4, ground = false }}
             materials.grain = {{ density = {DENSITY}, stiffness = 4000, static_friction = 0.5, kinetic_friction = 0.5, restitution = 0.5 }}
             materials.gate = {{ stiffness = 4000, static_friction = 0 }}
             body = [{{ size = [0.2, 0.01, 0.2], position = [0, -0.005, 0], material = 'gate', motion = {{ velocity = [0, -1.5, 0], start = {OPENS}, end = 0.7 }} }}]
             sink = [{{ region = [[-1, -1, -1], [1, -0.04, 1]] }}]"
        );
        let mut scenario = Scenario::parse("silo", &text, &[])?;
        let (across, layers) = ((width / PITCH) as u32, (2.0 * width / PITCH) as u32);
        let corner = DVec3::new(-0.5, 0.0, -0.5) * PITCH * f64::from(across);
        scenario.bodies.extend(grains(corner, [across, layers, across], |at| {
            at.with_y(0.0).length() < 0.5 * (width - PITCH) - 0.1 * GRAIN
        }));
        let outline = [[0.5 * outlet, 0.0], [0.5 * width, 0.0], [0.5 * width, 2.2 * width]];
        let triangles = turned(&outline, 48).into_iter().map(|corners| corners.map(Into::into)).collect();
        scenario.meshes.push(Mesh { material: Some("grain".to_owned()), ..Mesh::from_triangles(triangles) });
        let mut simulation = Simulation::new(&scenario, &findings.options)?;

        run_to(&mut simulation, OPENS)?;
        let bed = present(&mut simulation)?;
        let (height, mass) = (bed_height(bed.iter()), bed.iter().map(|grain| grain.1).sum::<f64>());
        let bulk_density = mass / (PI / 4.0 * width * width * height);
        let mut taken = Vec::new();
        for time in STEADY {
            run_to(&mut simulation, time)?;
            taken.push(
                mass - present(&mut simulation)?
                    .iter()
                    .filter(|grain| grain.0.y > 0.0)
                    .map(|grain| grain.1)
                    .sum::<f64>(),
            );
        }
        Summary::of(&mut simulation)?;
        let rate = (taken[1] - taken[0]) / (STEADY[1] - STEADY[0]);
        let beverloo = 0.58 * bulk_density * GRAVITY.sqrt() * (outlet - 1.5 * GRAIN).powf(2.5);
        let fill = height / width;
        let quantity = format!("discharge through {grains_across} grains, filled to {fill:.2} widths, kg/s");
        findings.check(quantity, beverloo, rate, Percent(15.0), "Beverloo");
        found.push((grains_across, rate));
        expected.push((grains_across, beverloo));
    }
    let mut plot = Plot::new("silo", "The discharge of a silo", ["outlet, in grain diameters", "kg/s"]);
    plot.add("Crumple", Mark::Points, found);
    plot.add("Beverloo", Mark::Line, expected);
    findings.plots.push(plot);
    Ok(())
}

/// The exponent of the power law that fits these points best.
fn exponent(points: &[(f64, f64)]) -> f64 {
    let logarithms = Vec::from_iter(points.iter().map(|point| DVec2::new(point.0.ln(), point.1.ln())));
    let mean = logarithms.iter().sum::<DVec2>() / points.len() as f64;
    let sums: DVec2 = logarithms.iter().map(|point| (point - mean) * (point.x - mean.x)).sum();
    sums.y / sums.x
}

/// A column settles between a smooth wall and a gate, which is then snatched away. The channel is periodic, and so infinitely wide.
/// The grains resist rolling, as grit does.
pub(super) fn column(findings: &mut Findings) -> Result<()> {
    const OPENS: f64 = 0.8;
    const ROWS: u32 = 12;
    /// The front is where this share of the grains lies behind, since a few bounce far ahead.
    const FRONT: f64 = 0.99;
    let (length, depth) = (f64::from(ROWS) * PITCH, 6.0 * PITCH);
    let (mut runs_out, mut slumps) = (Vec::new(), Vec::new());
    for aspect in [2.0, 3.0, 4.5, 6.0, 8.0] {
        let text = format!(
            "world = {{ duration = 2.4, time_step = 1e-4, ground = 'grain', periodic = {{ z = [0, {depth}] }} }}
             materials.grain = {{ density = {DENSITY}, stiffness = 1e4, static_friction = 0.5, kinetic_friction = 0.5, rolling_friction = 0.2, restitution = 0.5 }}
             materials.smooth = {{ stiffness = 1e4, static_friction = 0 }}
             body = [
                 {{ size = [0.1, 4, 1], position = [-0.05, 2, 0], material = 'smooth', fixed = true }},
                 {{ size = [0.1, 4, 1], position = [{}, 2, 0], material = 'smooth', motion = {{ velocity = [5, 0, 0], start = {OPENS} }} }},
             ]",
            length + 0.05
        );
        let mut scenario = Scenario::parse("column", &text, &[])?;
        // The lattice settles to about 70% of its height.
        scenario.bodies.extend(grains(DVec3::ZERO, [ROWS, (aspect * f64::from(ROWS) / 0.7) as u32, 6], |_| true));
        let mut simulation = Simulation::new(&scenario, &findings.options)?;
        run_to(&mut simulation, OPENS)?;
        let first_height = bed_height(present(&mut simulation)?.iter());
        simulation.run()?;
        let mut heap = present(&mut simulation)?;
        heap.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let front = heap[(FRONT * heap.len() as f64) as usize].0.x;
        let final_height = bed_height(heap.iter().take_while(|grain| grain.0.x < 3.0 * GRAIN));
        runs_out.push((first_height / length, (front - length) / length));
        slumps.push((first_height / length, first_height / final_height));
    }
    const SOURCE: &str = "Balmforth and Kerswell 2005";
    findings.check("column collapse: exponent of the run-out", 0.9, exponent(&runs_out), Within(0.2), SOURCE);
    findings.check(
        "column collapse: exponent of first over final height",
        0.6,
        exponent(&slumps),
        Within(0.15),
        SOURCE,
    );
    let mut plot = Plot::new("column", "The collapse of a column", ["first height over first length", "ratio"]);
    plot.add("run-out over first length", Mark::Joined, runs_out);
    plot.add("first over final height", Mark::Joined, slumps);
    findings.plots.push(plot);
    Ok(())
}
