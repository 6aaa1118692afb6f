//! Boxes and spheres on triangle meshes.

use super::*;
use crumple::scenario::Mesh;

const G: f64 = 9.81;
const TEST: &str = "materials.test = { static_friction = 0.3, kinetic_friction = 0.3, restitution = 0.3 }\n";

/// Squares over x and z from -2 to 2, at these heights.
pub(crate) fn terrain(squares: u32, height: impl Fn(f64, f64) -> f64) -> Vec<[[f64; 3]; 3]> {
    let at = |x: u32, z: u32| {
        let [x, z] = [x, z].map(|at| 4.0 * f64::from(at) / f64::from(squares) - 2.0);
        [x, height(x, z), z]
    };
    let halves = |(x, z)| [[at(x, z), at(x + 1, z), at(x, z + 1)], [at(x + 1, z), at(x + 1, z + 1), at(x, z + 1)]];
    (0..squares * squares).map(|at| (at / squares, at % squares)).flat_map(halves).collect()
}

/// With a mesh of the material `test`, named `set`.
fn with_mesh(toml: &str, triangles: Vec<[[f64; 3]; 3]>) -> Scenario {
    let (mut scenario, mut mesh) = (scenario(toml), Mesh::from_triangles(triangles));
    (mesh.material, mesh.name, scenario.world.ground) = (Some("test".to_owned()), Some("set".to_owned()), None);
    scenario.meshes.push(mesh);
    scenario
}

fn on_both_with(toml: &str, triangles: Vec<[[f64; 3]; 3]>) -> [Summary; 2] {
    let scenario = with_mesh(toml, triangles);
    BACKENDS.map(|backend| summary(&scenario, backend))
}

#[test]
fn a_ball_rolls_and_a_box_slides_down_a_slope_of_loose_triangles() {
    let (sine, cosine, time) = (0.5, 0.75_f64.sqrt(), 0.5);
    // No two triangles share a corner exactly, so none is merged.
    let mut slope = terrain(16, |x, _| -x * sine / cosine);
    slope
        .iter_mut()
        .zip(0..)
        .for_each(|(corners, at)| corners.iter_mut().for_each(|corner| corner[2] += f64::from(at % 97) * 1e-9));
    let (turn, up) = ([0.0, 0.0, -15_f64.to_radians().sin(), 15_f64.to_radians().cos()], [0.1 * sine, 0.1 * cosine]);
    let toml = format!(
        "world.duration = {time}\n{TEST}body = [
            {{ name = 'ball', radius = 0.1, material = 'test', position = [{0}, {1}, -0.9] }},
            {{ name = 'box', size = [0.6, 0.2, 0.6], material = 'test', position = [{0}, {1}, 0.9], orientation = {turn:?} }},
        ]",
        up[0], up[1]
    );
    for run in on_both_with(&toml, slope) {
        for (name, acceleration) in [("ball", 5.0 / 7.0 * G * sine), ("box", G * (sine - 0.3 * cosine))] {
            let [x, y, z] = run.tracked[name].velocity;
            near(x.hypot(y), acceleration * time, 0.01 * acceleration * time);
            near(z, 0.0, 1e-3);
        }
    }
}

#[test]
fn a_ball_in_a_groove_bears_on_both_sides_and_the_mesh_feels_its_weight_and_moment() {
    let toml = format!(
        "world.duration = 0.4\n{TEST}body = [{{ name = 'ball', radius = 0.1, mass = 2, material = 'test', position = [0, 0.142, 0.5] }}]"
    );
    for run in on_both_with(&toml, terrain(2, |x, _| x.abs())) {
        let (ball, set) = (&run.tracked["ball"], &run.tracked["set"]);
        near(ball.position[1], 0.1 * 2_f64.sqrt(), 2e-4);
        near(ball.position[0], 0.0, 1e-4);
        near(set.force[1], -2.0 * G, 0.2);
        near(set.torque[0], 2.0 * G * 0.5, 0.1);
        assert_eq!(set.position, [0.0; 3]);
    }
}

#[test]
fn a_box_stands_on_a_ledge_until_its_centre_is_over_the_edge() {
    let toml = format!(
        "world.duration = 0.7\n{TEST}body = [
            {{ name = 'stands', size = 0.4, material = 'test', position = [1.97, 0.2, -1] }},
            {{ name = 'tips', size = 0.4, material = 'test', position = [2.03, 0.2, 0] }},
            {{ name = 'soft', size = 0.4, position = [1.97, 0.2, 1] }},
        ]"
    );
    for run in on_both_with(&toml, terrain(1, |_, _| 0.0)) {
        for name in ["stands", "soft"] {
            near(run.tracked[name].position[1], 0.2, 1e-3);
            near(run.tracked[name].position[0], 1.97, 1e-3);
        }
        assert!(run.tracked["tips"].position[1] < 0.1, "{:?}", run.tracked["tips"]);
    }
}

#[test]
fn a_sheet_stops_what_meets_it_edge_on_or_from_below() {
    let toml = format!(
        "world = {{ duration = 0.1, gravity = 0 }}\n{TEST}body = [
            {{ name = 'box', size = 0.4, material = 'test', position = [2.25, 0, -1], velocity = [-2, 0, 0] }},
            {{ name = 'ball', radius = 0.2, material = 'test', position = [2.25, 0, 0], velocity = [-2, 0, 0] }},
            {{ name = 'under', size = 0.4, material = 'test', position = [0, -0.25, 0], velocity = [0, 2, 0] }},
        ]"
    );
    for run in on_both_with(&toml, terrain(1, |_, _| 0.0)) {
        near(run.tracked["box"].velocity[0], 0.6, 0.06);
        near(run.tracked["ball"].velocity[0], 0.6, 0.06);
        near(run.tracked["under"].velocity[1], -0.6, 0.06);
    }
}

#[test]
fn nothing_soft_passes_through_a_mesh() {
    let toml = "world = { duration = 0.25, gravity = 0 }
        materials.test = { stiffness = 400, restitution = 1 }
        body = [
            { name = 'ball', radius = 0.05, mass = 1, material = 'test', position = [0.3, 0.06, -1], velocity = [0, -3, 0] },
            { name = 'tile', size = [0.5, 0.04, 0.5], mass = 1, material = 'test', position = [0.3, 0.03, 1], velocity = [0, -3, 0] },
        ]";
    // Each sinks v / w = 0.15 m, which is more than its own thickness. The second floor is a little curved.
    for floor in [terrain(1, |_, _| 0.0), terrain(8, |x, _| -1e-3 * x * x)] {
        for run in on_both_with(toml, floor) {
            assert!(
                run.max_overlap > 0.14 && ["ball", "tile"].iter().all(|name| run.tracked[*name].velocity[1] > 2.8),
                "{:?}",
                run.tracked
            );
        }
    }
}

#[test]
fn a_landing_that_bottoms_out_is_the_same_on_a_mesh_as_on_the_ground() {
    let text = "world = { duration = 0.15, ground = 'test' }\nmaterials.test = {}
        pile = [{ size = 0.3, count = [2, 2, 2], origin = [-0.3, 0, -0.3] }]
        rider = { mass = 200, size = [0.8, 0.3, 0.8], position = [0, 0.76, 0], velocity = [0, -8, 0] }";
    let on_ground = summary(&scenario(text), Backend::Cpu);
    for run in on_both_with(text, terrain(30, |_, _| 0.0)) {
        let (own, other) = (run.landing.unwrap(), on_ground.landing.clone().unwrap());
        assert!(own.bottomed_out && run.boxes == on_ground.boxes);
        near(own.peak_g, other.peak_g, 0.02 * other.peak_g);
    }
}

#[test]
fn a_box_that_is_flattened_on_a_dome_makes_no_energy() {
    let toml = "world.duration = 0.12\nmaterials.test = {}\nbody = [{ size = 0.3 }]
        rider = { mass = 80, size = [0.8, 0.3, 0.8], position = [0, 0.46, 0], velocity = [0, -4, 0] }";
    let dome =
        terrain(16, |x, z| -(x * x + z * z) / 16.0).into_iter().map(|own| own.map(|[x, y, z]| [x / 4.0, y, z / 4.0]));
    for run in on_both_with(toml, dome.collect()) {
        assert!(run.boxes.compacted == 1 && run.energy.residual.abs() < 0.02 * run.energy.initial, "{:?}", run.energy);
    }
}

#[test]
fn a_box_crushes_at_its_plateau_against_a_grating() {
    // Four bars, none of which is a whole plane to the box.
    let bar = |at: u32| {
        terrain(1, |_, _| 0.0)
            .into_iter()
            .map(move |own| own.map(|[x, y, z]| [0.0125 * x + 0.08 * f64::from(at) - 0.12, y, z]))
    };
    let toml = "world.duration = 0.4
        materials = { test = { static_friction = 0 }, cardboard = { strength = 2000 } }
        body = [{ size = 0.3 }, { size = [1, 0.1, 1], material = 'test', position = [0, 0.35, 0], motion = { velocity = [0, -0.3, 0] } }]";
    for run in on_both_with(toml, (0..4).flat_map(bar).collect()) {
        near(run.tracked["set"].force[1], -0.3 * 2000.0, 30.0);
        assert!(run.energy.residual.abs() < 0.03 * run.energy.input);
    }
}

const ON_ROUGH_GROUND: &str = "pile = [
    { size = [0.3, 0.2, 0.25], count = [3, 1, 3], gap = [0.15, 0, 0.15], origin = [-1.3, 0.25, -0.6], velocity_spread = 2, material = 'test' },
    { size = 0.3, count = [1, 2, 3], gap = [0, 0.1, 0.15], origin = [0.1, 0.25, -0.6], velocity_spread = 2 },
    { radius = 0.1, count = [2, 1, 3], gap = [0.1, 0, 0.2], origin = [0.6, 0.25, -0.6], velocity_spread = 2, material = 'test' },
]\n";

fn rough_bowl() -> Vec<[[f64; 3]; 3]> {
    terrain(20, |x, z| 0.06 * (7.0 * x).sin() * (9.0 * z).cos() + (x.abs().max(z.abs()) - 1.6).max(0.0) * 5.0)
}

#[test]
fn lossless_bodies_on_rough_ground_gain_no_energy_and_lose_little() {
    let materials = "materials = { test = { static_friction = 0, restitution = 1 }, cardboard = { static_friction = 0, restitution = 1, strength = 2e4 } }";
    let run = summary(
        &with_mesh(&format!("world.duration = 1.5\n{materials}\n{ON_ROUGH_GROUND}"), rough_bowl()),
        Backend::Cpu,
    );
    assert!(
        run.tracked["set"].hits > 50 && (-0.005..0.05).contains(&(run.energy.residual / run.energy.initial)),
        "{:?}",
        run.energy
    );
}

#[test]
fn bodies_come_to_rest_on_rough_ground() {
    let toml = format!(
        "world = {{ duration = 8, until = 'rest' }}\nmaterials.test = {{ rolling_friction = 0.2, twisting_friction = 0.1 }}\n{ON_ROUGH_GROUND}"
    );
    let run = summary(&with_mesh(&toml, rough_bowl()), Backend::Cpu);
    assert!(run.time < 8.0 && run.warnings.is_empty(), "{} s, {:?}", run.time, run.warnings);
}

#[test]
fn the_shaders_agree_with_their_twins_on_a_rough_mesh_that_turns() {
    let mut scenario = with_mesh(&format!("world.duration = 0.35\n{TEST}{ON_ROUGH_GROUND}"), rough_bowl());
    scenario.meshes[0].motion.get_or_insert_default().angular_velocity = [0.1, 0.5, 0.0];
    let report = crumple::verify(&scenario, &Options::default(), |_| ()).unwrap();
    assert!(report.passed, "{:?}", report.difference);
    assert!(
        ["meshes", "drive"].iter().all(|name| report.passes.iter().any(|pass| pass.pass == *name && pass.compared > 0))
    );
}

#[test]
fn a_pile_on_a_level_mesh_starts_asleep_and_one_in_a_mesh_is_refused() {
    let pile = |height: f64| {
        format!("world.duration = 0.01\n{TEST}pile = [{{ size = 0.3, count = [3, 4, 3], origin = [0, {height}, 0] }}]")
    };
    assert_eq!(summary(&with_mesh(&pile(0.0), terrain(9, |_, _| 0.0)), Backend::Cpu).asleep, 36);
    let error = Simulation::new(&with_mesh(&pile(-0.1), terrain(9, |_, _| 0.0)), &Backend::Cpu.into()).err().unwrap();
    assert!(error.to_string().contains("overlap by 0.100 m"), "{error}");
}

#[test]
fn a_spinning_ball_is_braked_by_twisting_friction() {
    // The couple is mu m g R, and the moment of inertia 2/5 m R^2.
    let toml = "world = { duration = 0.5, ground = 'test' }\nmaterials.test = { twisting_friction = 0.05 }
        body = [{ name = 'ball', radius = 0.1, material = 'test', angular_velocity = [0, 10, 0] }]";
    for run in on_both(toml).into_iter().chain(on_both_with(toml, terrain(1, |_, _| 0.0))) {
        near(run.tracked["ball"].angular_velocity[1], 10.0 - 2.5 * 0.05 * G / 0.1 * 0.5, 0.05);
        assert!(run.energy.residual.abs() < 0.01 * run.energy.friction);
    }
}
