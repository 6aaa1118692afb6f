//! The stages, the integrators and the fragments, against closed forms.

use super::Tolerance::{Percent, Within};
use super::{Findings, Trial, readings};
use crate::analysis::Summary;
use crate::error::Result;
use crate::output::{Mark, Plot};
use glam::DVec3;
use std::f64::consts::{PI, TAU};

const G: f64 = 9.81;

pub(super) const TRIALS: &[Trial] = &[integrators, falling, orbit, explosions, debris, shatter];

/// The built-in scenario, whose bodies are a throw and a weight on a spring.
fn integrators(findings: &mut Findings) -> Result<()> {
    const STEP: f64 = 0.01;
    let mut throw = Plot::new("integrators-throw", "A throw, at a step of 10 ms", ["time, s", "error in height, m"]);
    let mut swing = Plot::new("integrators-spring", "A spring, at a step of 10 ms", ["time, s", "error in height, m"]);
    // Each one's error in a fall, over g h t / 2; and the growth of a swing in each step, squared.
    for (name, lead, growth) in
        [("euler", 1.0, 1.0 + (5.0 * STEP).powi(2)), ("semi-implicit", -1.0, 1.0), ("verlet", 0.0, 1.0)]
    {
        let mut simulation = findings.start_built_in("integrators", &[format!("world.integrator={name}")])?;
        let path = readings(&mut simulation, 200, |simulation| simulation.bodies([0, 1]))?;
        let fall = |(time, bodies): &(f64, Vec<crate::BodyState>)| {
            (*time, bodies[0].position[1] - (10.0 - 0.5 * G * time) * time)
        };
        let (end, bob) = (&path[path.len() - 1], &path[path.len() - 1].1[1]);
        let (quantity, source) = (format!("{name}: error in a throw after 2 s, m"), "g h t / 2, its opposite, or none");
        findings.check(quantity, lead * G * STEP, fall(end).1, Within(1e-3), source);
        let amplitude = (bob.position[1] - 1.0).hypot(bob.velocity[1] / 5.0);
        let (quantity, source) = (format!("{name}: a swing after 2 s, m"), "A (1 + w^2 h^2)^(n/2) for Euler, else A");
        findings.check(quantity, 0.2 * growth.powi(100), amplitude, Percent(3.0), source);
        throw.add(name, Mark::Line, path.iter().map(fall));
        let errors = path.iter().map(|(time, bodies)| (*time, bodies[1].position[1] - 1.0 - 0.2 * (5.0 * time).cos()));
        swing.add(name, Mark::Line, errors);
    }
    findings.plots.extend([throw, swing]);
    Ok(())
}

/// A fragment, so that it coasts.
fn falling(findings: &mut Findings) -> Result<()> {
    let mut simulation = findings.start(
        "world = { duration = 0.8, ground = false, time_step = 2.5e-4 }
         air = {}
         materials.cork.density = 240
         cloud = [{ count = 1, region = [[0, 0, 0], [0, 0, 0]], radius_range = [0.005, 0.005], material = 'cork' }]",
    )?;
    simulation.run()?;
    let terminal = (8.0 / 3.0 * 0.005 * 240.0 * G / (1.225 * 0.47)).sqrt();
    let (ball, phase) = (simulation.body(0)?, G * 0.8 / terminal);
    findings.check(
        "a fall through air: speed, m/s",
        terminal * phase.tanh(),
        -ball.velocity[1],
        Percent(0.1),
        "u tanh(g t / u)",
    );
    let depth = terminal * terminal / G * phase.cosh().ln();
    findings.check("a fall through air: depth, m", depth, -ball.position[1], Percent(0.1), "u^2 ln cosh(g t / u) / g");
    Ok(())
}

fn orbit(findings: &mut Findings) -> Result<()> {
    // It starts at its furthest, 1 m out, and is at its nearest half a period later.
    let (pull, speed) = (6.674e-11 * 1e12, 6.0_f64);
    let axis = 1.0 / (2.0 - speed * speed / pull);
    let half_period = 0.5 * TAU * (axis.powi(3) / pull).sqrt();
    let run = findings.finish(&format!(
        "world = {{ duration = {half_period}, gravity = 0, ground = false, integrator = 'verlet' }}
         body = [{{ name = 'moon', radius = 0.05, position = [1, 0, 0], velocity = [0, 0, {speed}] }}]
         attractor = [{{ position = [0, 0, 0], mass = 1e12 }}]"
    ))?;
    let nearest = -run.tracked["moon"].position[0];
    findings.check(
        "an orbit: distance after half a period, m",
        2.0 * axis - 1.0,
        nearest,
        Percent(0.1),
        "Kepler's laws",
    );
    Ok(())
}

fn explosions(findings: &mut Findings) -> Result<()> {
    let scene = |explosion: &str| {
        format!(
            "world = {{ duration = 0.05, gravity = 0, ground = false, time_step = 1e-4 }}
             body = [{{ name = 'ball', radius = 0.1, mass = 1, position = [5, 0, 0] }}]
             explosion = [{{ position = [0, 0, 0], {explosion} }}]"
        )
    };
    let run = findings.finish(&scene("law = 'kinney-graham', tnt = 1"))?;
    let (speed, source) = (run.tracked["ball"].velocity[0], "2 I A / m, with Kinney and Graham's 38.9 Pa s");
    findings.check("1 kg of TNT at 5 m: speed, m/s", 2.0 * 38.9 * PI * 0.01, speed, Percent(0.5), source);
    let run = findings.finish(&scene("law = 'inverse-square', strength = 5e4"))?;
    let work = 5e4 * (0.2 - run.tracked["ball"].position[0].recip());
    findings.check("inverse square: energy, J", work, run.energy.kinetic, Percent(1.0), "S (1 / r0 - 1 / r)");
    Ok(())
}

/// Two shots are thrown alike, and one meets a screen.
fn debris(findings: &mut Findings) -> Result<()> {
    let shot = |z: f64| {
        format!(
            "{{ count = 1, region = [[0, 0.05, {z}], [0, 0.05, {z}]], radius_range = [0.05, 0.05], \
             speed_range = [8, 8], direction = [1, 1, 0] }}"
        )
    };
    let mut simulation = findings.start(&format!(
        "world.duration = 1.16
         cloud = [{}, {}]
         body = [{{ name = 'screen', size = [0.1, 4, 1], material = 'steel', position = [3.1, 2, 5], fixed = true }}]",
        shot(0.0),
        shot(5.0)
    ))?;
    simulation.run()?;
    let (run, mass) = (Summary::of(&mut simulation)?, simulation.body(1)?.mass);
    let (range, energy) = run.debris.map_or((f64::NAN, f64::NAN), |debris| (debris.furthest_hazard, debris.max_energy));
    findings.check("a fragment at 45 degrees: where it lands, m", 64.0 / G, range, Percent(0.2), "v^2 / g");
    findings.check("and its energy there, J", 32.0 * mass, energy, Percent(0.2), "m v^2 / 2");
    let (screen, height) = (&run.tracked["screen"], 3.0 - G * 9.0 / 64.0);
    findings.check("its twin's hits on a screen", 1.0, screen.hits.into(), Within(0.0), "one");
    findings.check(
        "and the hit's energy, J",
        mass * (32.0 - G * height),
        screen.max_hit_energy,
        Percent(0.2),
        "m v^2 / 2 - m g h",
    );
    Ok(())
}

fn shatter(findings: &mut Findings) -> Result<()> {
    let mut simulation = findings.start(
        "world = { duration = 0.05, gravity = 0, ground = false }
         body = [{ name = 'block', size = [0.6, 0.3, 0.4], mass = 12, material = 'wood', position = [0, 0, 0], \
                   velocity = [2, 0, 0], angular_velocity = [0, 0, 5] }]
         shatter = [{ body = 'block', start = 0.01, count = 50, speed = 3 }]",
    )?;
    simulation.run()?;
    let (mut mass, mut momentum, mut turning) = (0.0, 0.0, 0.0);
    for fragment in simulation.bodies(1..51)? {
        let (turn, squares) = (glam::DQuat::from_array(fragment.orientation), DVec3::from(fragment.size).powf(2.0));
        let own =
            turn * (turn.inverse() * DVec3::from(fragment.angular_velocity) * (squares.element_sum() - squares) / 12.0);
        mass += fragment.mass;
        momentum += fragment.mass * fragment.velocity[0];
        turning += fragment.mass * (own + DVec3::from(fragment.position).cross(fragment.velocity.into())).z;
    }
    findings.check("50 fragments of a block: mass, kg", 12.0, mass, Percent(1e-6), "it is kept");
    findings.check("their momentum, N s", 24.0, momentum, Percent(0.01), "it is kept");
    findings.check("their angular momentum, N m s", 5.0 * (0.36 + 0.09), turning, Percent(1.0), "their spin is kept");
    Ok(())
}
