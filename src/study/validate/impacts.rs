//! The particle-impact benchmarks of Chung and Ooi (Granular Matter 13, 2011) that have analytic answers.

use super::Tolerance::{Percent, Within};
use super::{Findings, Trial, curve, readings};
use crate::analysis::Summary;
use crate::error::Result;
use crate::output::{Mark, Plot};
use crate::simulation::BodyState;
use std::f64::consts::PI;

pub(super) const TRIALS: &[Trial] = &[on_a_sphere, on_a_plane, restitution, oblique, with_spin, spinning_pair];

const SLIDING: &str = "rigid impact, sliding throughout";

#[derive(Clone, Copy)]
struct Ball {
    name: &'static str,
    modulus: f64,
    poisson: f64,
    density: f64,
    radius: f64,
}

const GLASS: Ball = Ball { name: "glass", modulus: 4.8e10, poisson: 0.2, density: 2800.0, radius: 0.01 };
const LIMESTONE: Ball = Ball { name: "limestone", modulus: 2e10, poisson: 0.25, density: 2500.0, radius: 0.01 };
const ALUMINIUM: Ball = Ball { name: "aluminium", modulus: 7e10, poisson: 0.3, density: 2699.0, radius: 0.1 };
const MAGNESIUM: Ball = Ball { name: "magnesium", modulus: 4e10, poisson: 0.35, density: 1800.0, radius: 0.1 };
const ALUMINA: Ball = Ball { name: "alumina", modulus: 3.8e11, poisson: 0.23, density: 4000.0, radius: 0.0025 };

/// A ball's restitution, its velocity along and toward the plane, and its spin about z.
#[derive(Clone, Copy)]
struct Shot {
    restitution: f64,
    along: f64,
    toward: f64,
    spin: f64,
}

impl Ball {
    /// Hertz's greatest overlap, greatest force and contact time on a rigid plane. Two like balls that each move at
    /// this speed meet on such a plane.
    fn hertz(&self, speed: f64) -> (f64, f64, f64) {
        let mass = self.density * 4.0 / 3.0 * PI * self.radius.powi(3);
        let hertz_stiffness = 4.0 / 3.0 * self.modulus / (1.0 - self.poisson.powi(2)) * self.radius.sqrt();
        let depth = (1.25 * mass * speed * speed / hertz_stiffness).powf(0.4);
        (depth, hertz_stiffness * depth.powf(1.5), 2.943_275 * depth / speed)
    }

    /// A world that resolves an impact at this speed in 400 steps, and lasts for one and a half.
    fn world(&self, speed: f64, ground: &str) -> String {
        let time = self.hertz(speed).2;
        format!(
            "world = {{ duration = {:e}, time_step = {:e}, gravity = 0, ground = {ground} }}\n",
            1.5 * time,
            time / 400.0
        )
    }

    /// A ball of its own material, which meets the plane with this friction and restitution.
    fn body(&self, index: usize, friction: f64, shot: Shot, height: f64) -> String {
        let (Self { modulus, poisson, density, radius, .. }, Shot { restitution, along, toward, spin }) = (self, shot);
        let surface =
            format!("static_friction = {friction}\nkinetic_friction = {friction}\nrestitution = {restitution}");
        format!(
            "[materials.m{index}]\nyoungs_modulus = {modulus:e}\npoisson_ratio = {poisson}\ndensity = {density}\n{surface}\n\
             [[contact]]\nbetween = ['m{index}', 'asphalt']\n{surface}\n\
             [[body]]\nname = 'ball{index}'\nradius = {radius}\nmaterial = 'm{index}'\nposition = [0, {height}, {}]\n\
             velocity = [{along}, {}, 0]\nangular_velocity = [0, 0, {spin}]\n",
            4.0 * radius * (index / 2) as f64,
            -toward
        )
    }

    /// Two balls that meet on the plane y = 0.
    fn pair(&self, friction: f64, shot: Shot) -> String {
        let mirrored = Shot { toward: -shot.toward, spin: -shot.spin, ..shot };
        self.world(shot.toward, "false")
            + &self.body(0, friction, shot, self.radius)
            + &self.body(1, friction, mirrored, -self.radius)
    }

    /// Balls side by side on the ground.
    fn volley(&self, friction: f64, shots: &[Shot]) -> String {
        let slowest = shots.iter().map(|shot| shot.toward).fold(f64::MAX, f64::min);
        let bodies = shots.iter().enumerate().map(|(index, shot)| self.body(2 * index, friction, *shot, self.radius));
        self.world(slowest, "'asphalt'") + &bodies.collect::<String>()
    }
}

fn after(findings: &Findings, toml: &str) -> Result<Vec<BodyState>> {
    let mut simulation = findings.start(toml)?;
    simulation.run()?;
    simulation.bodies(0..simulation.body_count())
}

/// `sharers` is how many balls the overlap is shared between.
fn elastic_impact(
    findings: &mut Findings,
    test: &str,
    ball: Ball,
    speed: f64,
    sharers: f64,
    toml: &str,
    plot: &mut Plot,
) -> Result<()> {
    let mut simulation = findings.start(toml)?;
    let states = readings(&mut simulation, 150, |simulation| simulation.body(0))?;
    let (run, (depth, force, time)) = (Summary::of(&mut simulation)?, ball.hertz(speed));
    let sunk = |state: &BodyState| ball.radius - state.position[1];
    // It leaves at a steady speed, so its last position tells when it left.
    let end = &run.tracked["ball0"];
    let (name, parted) = (ball.name, run.time + sunk(end) / end.velocity[1]);
    findings.check(
        format!("{test}, {name}: overlap, µm"),
        1e6 * sharers * depth,
        1e6 * run.max_overlap,
        Percent(0.2),
        "Hertz",
    );
    findings.check(format!("{test}, {name}: peak force, N"), force, end.peak_force, Percent(0.2), "Hertz");
    findings.check(format!("{test}, {name}: contact time, µs"), 1e6 * time, 1e6 * parted, Percent(0.2), "Hertz");
    let measured = states.windows(2).step_by(4).map(|pair| {
        let push = end.mass * (pair[1].1.velocity[1] - pair[0].1.velocity[1]) / (pair[1].0 - pair[0].0);
        (0.5e6 * sharers * (sunk(&pair[0].1) + sunk(&pair[1].1)), push / 1e3)
    });
    plot.add(
        format!("{name}, Hertz"),
        Mark::Dashed,
        curve(1e6 * sharers * depth, |x| force / 1e3 * (x / (1e6 * sharers * depth)).powf(1.5)),
    );
    plot.add(format!("{name}, Crumple"), Mark::Points, measured.filter(|point| point.0 > 0.0));
    Ok(())
}

fn head_on(speed: f64, restitution: f64) -> Shot {
    Shot { restitution, along: 0.0, toward: speed, spin: 0.0 }
}

fn on_a_sphere(findings: &mut Findings) -> Result<()> {
    let mut plot = Plot::new("hertz-spheres", "Two spheres meet at 20 m/s", ["overlap, µm", "force, kN"]);
    for ball in [GLASS, LIMESTONE] {
        elastic_impact(findings, "two spheres", ball, 10.0, 2.0, &ball.pair(0.35, head_on(10.0, 1.0)), &mut plot)?;
    }
    findings.plots.push(plot);
    Ok(())
}

fn on_a_plane(findings: &mut Findings) -> Result<()> {
    let mut plot = Plot::new("hertz-plane", "A sphere meets a rigid plane at 0.2 m/s", ["overlap, µm", "force, kN"]);
    for ball in [ALUMINIUM, MAGNESIUM] {
        elastic_impact(
            findings,
            "sphere on a plane",
            ball,
            0.2,
            1.0,
            &ball.volley(0.0, &[head_on(0.2, 1.0)]),
            &mut plot,
        )?;
    }
    findings.plots.push(plot);
    Ok(())
}

fn restitution(findings: &mut Findings) -> Result<()> {
    let shots = [0.2, 0.4, 0.6, 0.8, 1.0].map(|restitution| head_on(3.9, restitution));
    for (shot, ball) in shots.iter().zip(after(findings, &ALUMINA.volley(0.0, &shots))?) {
        findings.check(
            "restitution of a Hertz contact",
            shot.restitution,
            ball.velocity[1] / 3.9,
            Within(0.005),
            "Newton's law of impact",
        );
    }
    Ok(())
}

/// The friction's impulse over the mass, if the contact slides throughout.
fn sliding_impulse(friction: f64, shot: &Shot) -> f64 {
    friction * (1.0 + shot.restitution) * shot.toward
}

fn oblique(findings: &mut Findings) -> Result<()> {
    const FRICTION: f64 = 0.092;
    let shot = |degrees: f64| Shot {
        along: 3.9 * degrees.to_radians().sin(),
        ..head_on(3.9 * degrees.to_radians().cos(), 0.98)
    };
    let spin = |impulse: f64| 2.5 * impulse / ALUMINA.radius;
    let angles: Vec<f64> = (1..=17).map(|step| 5.0 * f64::from(step)).collect();
    let balls =
        after(findings, &ALUMINA.volley(FRICTION, &angles.iter().map(|angle| shot(*angle)).collect::<Vec<_>>()))?;
    // Below 32.5 degrees the contact sticks for a part of the impact, and there is no closed form.
    for (angle, ball) in angles.iter().zip(&balls).skip(7).step_by(3) {
        let impulse = sliding_impulse(FRICTION, &shot(*angle));
        findings.check(
            format!("oblique at {angle}°: speed along the plane, m/s"),
            shot(*angle).along - impulse,
            ball.velocity[0],
            Percent(0.5),
            SLIDING,
        );
        findings.check(
            format!("oblique at {angle}°: spin, rad/s"),
            spin(impulse),
            -ball.angular_velocity[2],
            Percent(0.5),
            SLIDING,
        );
    }
    let mut plot =
        Plot::new("oblique", "Oblique impact at 3.9 m/s", ["angle from the normal, degrees", "spin after, rad/s"]);
    plot.add(
        "sliding throughout",
        Mark::Dashed,
        curve(90.0, |angle| spin(sliding_impulse(FRICTION, &shot(angle)))).skip(50),
    );
    plot.add("rigid, ending in a roll", Mark::Dashed, curve(35.0, |angle| spin(shot(angle).along * 2.0 / 7.0)));
    plot.add(
        "Crumple",
        Mark::Points,
        angles.iter().zip(&balls).map(|(angle, ball)| (*angle, -ball.angular_velocity[2])),
    );
    findings.plots.push(plot);
    Ok(())
}

fn with_spin(findings: &mut Findings) -> Result<()> {
    let shots = [6.0, 20.0].map(|spin| Shot { spin, ..head_on(0.2, 0.5) });
    for (shot, ball) in shots.iter().zip(after(findings, &ALUMINIUM.volley(0.4, &shots))?) {
        let (impulse, name) = (sliding_impulse(0.4, shot), format!("spinning at {} rad/s", shot.spin));
        findings.check(
            format!("{name}: speed along the plane, m/s"),
            -impulse,
            ball.velocity[0],
            Percent(1.0),
            SLIDING,
        );
        findings.check(
            format!("{name}: spin, rad/s"),
            shot.spin - 2.5 * impulse / ALUMINIUM.radius,
            ball.angular_velocity[2],
            Percent(1.0),
            SLIDING,
        );
    }
    Ok(())
}

fn spinning_pair(findings: &mut Findings) -> Result<()> {
    let balls = after(findings, &ALUMINIUM.pair(0.4, Shot { spin: 8.0, ..head_on(0.2, 0.5) }))?;
    let source = "their surfaces do not slip";
    findings.check(
        "two spheres spinning like gears: sideways speed, m/s",
        0.0,
        balls[0].velocity[0],
        Within(1e-5),
        source,
    );
    findings.check(
        "two spheres spinning like gears: spin, rad/s",
        8.0,
        balls[0].angular_velocity[2],
        Percent(0.01),
        source,
    );
    Ok(())
}
