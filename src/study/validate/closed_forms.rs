//! Motions that mechanics gives in closed form. Where it can, one scene holds several bodies that never meet.

use super::Tolerance::{Percent, Within};
use super::elliptic::free_spin;
use super::{Findings, Trial, curve, readings};
use crate::error::Result;
use crate::output::{Mark, Plot};
use glam::{DQuat, DVec3};

const G: f64 = 9.81;

pub(super) const TRIALS: &[Trial] =
    &[flight, restitution, patch_restitution, thin_plate, slope, tipping, twisting, rolling, tumbling];

fn flight(findings: &mut Findings) -> Result<()> {
    let run = findings.finish(
        "world = { duration = 2, ground = false, time_step = 0.001 }
         body = [{ name = 'ball', radius = 0.1, position = [0, 0, 0], velocity = [20, 15, 0] }]",
    )?;
    let [x, y, _] = run.tracked["ball"].position;
    findings.check("flight: distance after 2 s, m", 40.0, x, Percent(0.01), "v t");
    findings.check("flight: height after 2 s, m", 30.0 - 2.0 * G, y, Percent(0.2), "v t - g t^2 / 2");
    Ok(())
}

fn restitution(findings: &mut Findings) -> Result<()> {
    const VALUES: [f64; 6] = [0.0, 0.1, 0.3, 0.5, 0.8, 1.0];
    const SORTS: [(&str, &str, f64); 3] = [
        ("spheres", "radius = 0.1", 1.0),
        ("spheres, 1000 to 1", "radius = 0.1", 1000.0),
        ("boxes, 1000 to 1", "size = 0.2", 1000.0),
    ];
    let mut toml = "world = { duration = 0.05, gravity = 0, ground = false, time_step = 1e-4 }\n".to_owned();
    for (row, value) in VALUES.iter().enumerate() {
        toml += &format!("[materials.e{row}]\nrestitution = {value}\n");
        for (file, (_, shape, mass)) in SORTS.iter().enumerate() {
            // They meet at a different moment of the step in each pair.
            let start = -0.201 - 3.7e-5 * (row + 6 * file) as f64;
            for (name, mass, x, speed) in [("a", *mass, start, 2.0), ("b", 1.0, 0.0, 0.0)] {
                toml += &format!(
                    "[[body]]\nname = '{name}{row}{file}'\n{shape}\nmaterial = 'e{row}'\nmass = {mass}\n\
                     position = [{x}, {row}, {file}]\nvelocity = [{speed}, 0, 0]\n"
                );
            }
        }
    }
    let run = findings.finish(&toml)?;
    let mut plot = Plot::new(
        "restitution",
        "Restitution in a head-on impact",
        ["restitution given", "parting over closing speed"],
    );
    plot.add("exact", Mark::Dashed, curve(1.0, |value| value));
    for (file, (sort, ..)) in SORTS.iter().enumerate() {
        let speed = |name: &str, row: usize| run.tracked[&format!("{name}{row}{file}")].velocity[0];
        let found: Vec<(f64, f64)> =
            VALUES.iter().enumerate().map(|(row, value)| (*value, (speed("b", row) - speed("a", row)) / 2.0)).collect();
        for (value, got) in &found {
            findings.check(format!("restitution: {sort}"), *value, *got, Within(0.025), "Newton's law of impact");
        }
        plot.add(*sort, Mark::Points, found);
    }
    findings.plots.push(plot);
    Ok(())
}

/// One cube lands flat on 3 by 3 fixed tiles, and another on its corner.
fn patch_restitution(findings: &mut Findings) -> Result<()> {
    let mut toml = "world = { duration = 0.05, gravity = 0, ground = 'smooth' }
        materials.smooth = { static_friction = 0, restitution = 0.5 }
        [[body]]\nname = 'on 9 tiles'\nmaterial = 'smooth'\nsize = 0.5\nposition = [0, 0.452, 0]\nvelocity = [0, -2, 0]
        [[body]]\nname = 'on a corner'\nmaterial = 'smooth'\nsize = 0.2\nposition = [2, 0.174, 0]\nvelocity = [0, -2, 0]
        orientation = [-0.3250575837, 0, 0.3250575837, 0.888073834]\n"
        .to_owned();
    for tile in 0..9 {
        let position = [0.2 * f64::from(tile / 3 - 1), 0.1, 0.2 * f64::from(tile % 3 - 1)];
        toml += &format!("[[body]]\nmaterial = 'smooth'\nsize = 0.2\nposition = {position:?}\nfixed = true\n");
    }
    for (name, cube) in findings.finish(&toml)?.tracked {
        findings.check(
            format!("restitution: a cube {name}"),
            0.5,
            cube.velocity[1] / 2.0,
            Within(0.01),
            "Newton's law of impact",
        );
    }
    Ok(())
}

/// A face of a by b has the mean radius `(d + a^2 asinh(b / a) / 2b + b^2 asinh(a / b) / 2a) / 6`, where d is its diagonal.
fn twisting(findings: &mut Findings) -> Result<()> {
    let run = findings.finish(
        "world = { duration = 0.1, ground = 'grippy' }
         materials.grippy = { static_friction = 0.8, kinetic_friction = 0.2 }
         body = [{ name = 'plank', material = 'grippy', size = [2, 0.05, 0.1], angular_velocity = [0, 10, 0] },
                 { name = 'square', material = 'grippy', size = [0.3, 0.05, 0.3], position = [3, 0.025, 0], angular_velocity = [0, 10, 0] }]",
    )?;
    for (name, block) in run.tracked {
        let [a, _, b] = block.size;
        let mean_radius =
            (a.hypot(b) + a * a * (b / a).asinh() / (2.0 * b) + b * b * (a / b).asinh() / (2.0 * a)) / 6.0;
        let (want, got) = (0.2 * G * mean_radius * 12.0 / (a * a + b * b), (10.0 - block.angular_velocity[1]) / 0.1);
        findings.check(
            format!("a spinning {name}: deceleration, rad/s2"),
            want,
            got,
            Percent(3.0),
            "kinetic mu g r / k^2",
        );
    }
    Ok(())
}

fn thin_plate(findings: &mut Findings) -> Result<()> {
    let run = findings.finish(
        "world = { duration = 2e-5, gravity = 0, ground = false }
         body = [{ name = 'shot', radius = 0.005, position = [-0.012, 0, 0], velocity = [1000, 0, 0] },
                 { size = [0.002, 1, 1], material = 'steel', position = [0, 0, 0], fixed = true }]",
    )?;
    let velocity = run.tracked["shot"].velocity[0];
    findings.check("1 km/s on a 2 mm plate, derived step: velocity, m/s", -300.0, velocity, Percent(5.0), "-e v");
    Ok(())
}

fn tilted_gravity(slope: f64) -> String {
    format!("[{}, {}, 0]", G * slope.atan().sin(), -G * slope.atan().cos())
}

fn slope(findings: &mut Findings) -> Result<()> {
    let mut toml = format!("world = {{ duration = 1, gravity = {} }}\n", tilted_gravity(0.5));
    for (file, (name, at_rest)) in [("slides", 0.3), ("sticks", 0.55)].into_iter().enumerate() {
        toml += &format!(
            "[materials.{name}]\n[[contact]]\nbetween = ['{name}', 'asphalt']\nstatic_friction = {at_rest}\nkinetic_friction = 0.25\n\
             [[pile]]\nsize = [1, 0.3, 1]\nmaterial = '{name}'\ncount = [1, 1, 1]\norigin = [-0.5, 0, {}]\n",
            2 * file
        );
    }
    let mut simulation = findings.start(&toml)?;
    simulation.run()?;
    let distance = 0.5 * G * 0.5_f64.atan().cos() * (0.5 - 0.25);
    findings.check(
        "sliding: distance in 1 s, m",
        distance,
        simulation.body(0)?.position[0],
        Percent(1.0),
        "g (sin - mu cos) t^2 / 2",
    );
    findings.check(
        "sticking at 91% of the limit: distance, m",
        0.0,
        simulation.body(1)?.position[0],
        Within(5e-4),
        "tan < static mu",
    );
    Ok(())
}

/// Blocks of one height on one slope, each 2.5% narrower than the last.
fn tipping(findings: &mut Findings) -> Result<()> {
    const SLOPE: f64 = 0.5;
    let widths: Vec<f64> = (0..12).map(|index| SLOPE * (1.2125 - 0.025 * f64::from(index))).collect();
    let mut toml = format!(
        "world = {{ duration = 1, gravity = {}, ground = 'rough' }}\nmaterials.rough.static_friction = 2\nmaterials.rough.kinetic_friction = 2\n",
        tilted_gravity(SLOPE)
    );
    for (file, width) in widths.iter().enumerate() {
        toml += &format!(
            "[[pile]]\nsize = [{width}, 1, 1]\nmaterial = 'rough'\ncount = [1, 1, 1]\norigin = [0, 0, {}]\n",
            2 * file
        );
    }
    let mut simulation = findings.start(&toml)?;
    simulation.run()?;
    let standing = simulation.bodies(0..12)?.iter().take_while(|block| block.orientation[2].abs() < 0.02).count();
    let threshold = widths.windows(2).nth(standing.wrapping_sub(1)).map_or(f64::NAN, |pair| (pair[0] + pair[1]) / 2.0);
    findings.check("tipping: least width over height that stands", SLOPE, threshold, Percent(2.5), "tan of the slope");
    Ok(())
}

fn rolling(findings: &mut Findings) -> Result<()> {
    let run = findings.finish(
        "world.duration = 0.5
         materials = { slips = {}, rolls = {} }
         contact = [{ between = ['slips', 'asphalt'], static_friction = 0.3 }, { between = ['rolls', 'asphalt'], rolling_friction = 0.05 }]
         body = [{ name = 'slips', radius = 0.5, material = 'slips', velocity = [3.5, 0, 0] },
                 { name = 'rolls', radius = 0.5, material = 'rolls', position = [0, 0.5, 2], velocity = [2, 0, 0], angular_velocity = [0, 0, -4] }]",
    )?;
    let (slips, rolls) = (&run.tracked["slips"], &run.tracked["rolls"]);
    findings.check("slip to roll: speed, m/s", 2.5, slips.velocity[0], Percent(0.5), "5 v / 7");
    findings.check("slip to roll: spin, rad/s", -5.0, slips.angular_velocity[2], Percent(0.5), "5 v / 7 r");
    findings.check(
        "rolling friction: deceleration, m/s2",
        5.0 / 7.0 * 0.05 * G,
        (2.0 - rolls.velocity[0]) / 0.5,
        Percent(2.0),
        "5 mu g / 7",
    );
    Ok(())
}

fn tumbling(findings: &mut Findings) -> Result<()> {
    let (inertia, start) = (DVec3::new(0.09 + 0.25, 0.01 + 0.25, 0.01 + 0.09) / 12.0, DVec3::new(4.0, 0.0, 5.0));
    let mut simulation = findings.start(
        "world = { duration = 2, gravity = 0, ground = false }
         body = [{ size = [0.1, 0.3, 0.5], material = 'wood', angular_velocity = [4, 0, 5] }]",
    )?;
    let spins = readings(&mut simulation, 40, |simulation| {
        simulation
            .body(0)
            .map(|body| DQuat::from_array(body.orientation).inverse() * DVec3::from(body.angular_velocity))
    })?;
    let error = spins.iter().map(|(time, spin)| spin.distance(free_spin(inertia, start, *time))).fold(0.0, f64::max);
    findings.check("tumbling: greatest error in a spin of 6.4 rad/s", 0.0, error, Within(0.005), "Jacobi's solution");
    let energy = simulation.energy()?;
    findings.check("tumbling: energy after 2 s, J", energy.initial, energy.kinetic, Percent(0.01), "it is kept");
    let mut plot =
        Plot::new("tumbling", "A box that tumbles free of torque", ["time, s", "spin about its own axes, rad/s"]);
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        plot.add(format!("{name}, exact"), Mark::Dashed, curve(2.0, |time| free_spin(inertia, start, time)[axis]));
        plot.add(format!("{name}, Crumple"), Mark::Points, spins.iter().map(|(time, spin)| (*time, spin[axis])));
    }
    findings.plots.push(plot);
    Ok(())
}
