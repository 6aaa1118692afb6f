//! Closed forms, on both back ends.

use crate::{BACKENDS, finished, near, on_both, scenario};
use crumple::{CrushState, Summary};

const G: f64 = 9.81;

#[test]
fn a_ball_bounces_to_the_square_of_its_restitution() {
    let (fall, restitution) = ((2.0 * 0.2 / G).sqrt(), 0.7);
    for run in on_both(&format!(
        "world = {{ duration = {}, ground = 'ball' }}
         materials.ball.restitution = {restitution}
         body = [{{ name = 'ball', radius = 0.2, material = 'ball', position = [0, 0.4, 0] }}]",
        fall * (1.0 + restitution)
    )) {
        near(run.tracked["ball"].position[1] - 0.2, 0.2 * restitution * restitution, 0.002);
        near(run.energy.residual, 0.0, 0.005 * run.energy.initial);
    }
}

#[test]
fn a_slow_body_far_from_the_origin_still_moves() {
    for run in on_both(
        "world = { duration = 0.1, gravity = 0, ground = false, time_step = 1e-4 }
         body = [{ name = 'ball', radius = 0.1, position = [-8000, 1, 0], velocity = [-0.001, 0, 0] }]",
    ) {
        near(run.tracked["ball"].position[0], -8000.0001, 1e-7);
    }
}

#[test]
fn a_pile_starts_in_equilibrium_and_the_ground_bears_its_weight() {
    for (pile, weight) in [
        ("size = 0.3, count = [2, 8, 2]", 32.0 * 6.0 * 0.68 * 0.09 * G),
        ("size = 0.3, count = [3, 2, 1], fill = '1 kg', pattern = 'brick'", 6.0 * (1.0 + 6.0 * 0.68 * 0.09) * G),
        ("radius = 0.1, mass = 2, count = [2, 3, 1]", 12.0 * G),
    ] {
        for run in on_both(&format!("world.duration = 0.05\npile = [{{ {pile} }}]")) {
            near(run.ground_force[1], weight, 0.02 * weight);
            assert!(run.energy.kinetic < 0.05 * run.energy.elastic, "{pile}: {:?}", run.energy);
        }
    }
}

#[test]
fn a_brick_pile_with_gaps_stands() {
    let toml = "world.duration = 2\npile = [{ size = 0.3, count = [4, 6, 1], gap = [0.05, 0, 0], pattern = 'brick' }]";
    let mut simulation = finished(&scenario(toml), crumple::Backend::Cpu);
    for body in simulation.bodies(0..24).unwrap() {
        let (row, layer) = (f64::from(body.id / 6), body.id % 6);
        near(body.position[0], 0.15 + 0.35 * row + 0.1 * f64::from(layer % 2), 0.005);
        near(body.position[1], 0.15 + 0.3 * f64::from(layer), 0.005);
    }
}

#[test]
fn a_plate_on_thousands_of_spheres_keeps_every_contact() {
    for run in on_both(
        "world = { duration = 0.05, ground = 'bead', time_step = 2.5e-4 }
         materials.bead = { restitution = 0.2, stiffness = 2e4 }
         pile = [{ radius = 0.01, mass = 0.02, material = 'bead', count = [45, 1, 45], gap = [0.003, 0, 0.003] }]
         body = [{ name = 'plate', size = [1.1, 0.02, 1.1], mass = 30, material = 'bead', position = [0.516, 0.03, 0.516] }]",
    ) {
        near(run.ground_force[1], (30.0 + 2025.0 * 0.02) * G, 3.0);
        // Each sphere bears its share on two springs in series, and its own weight on the lower.
        near(0.03 - run.tracked["plate"].position[1], (2.0 * 30.0 / 2025.0 + 0.02) * G / 2e4, 1e-6);
    }
}

#[test]
fn strength_is_mckees_and_falls_with_humidity() {
    let strength = |keys: &str| {
        let toml =
            format!("world.duration = 1e-3\nmaterials.cardboard = {{ {keys} }}\nbody = [{{ size = [0.4, 0.3, 0.3] }}]");
        finished(&scenario(&toml), crumple::Backend::Cpu).body(0).unwrap().strength.unwrap()
    };
    let dry = 5.874 * 5604.06 * 1.4_f64.powf(0.4924) * 0.004_f64.powf(0.5076);
    near(strength(""), dry, 0.1);
    near(strength("edge_crush = '44 lbf/in', strength_factor = 0.5"), dry * 44.0 / 64.0, 0.1);
    near(strength("humidity = '85 %'"), dry * 0.58, 0.1);
}

fn plate_on_box(material: &str, plate: &str, duration: f64) -> String {
    format!(
        "world = {{ duration = {duration}, rotation = false }}
         materials.board = {{ base = 'cardboard', strength = 2000, {material} }}
         body = [{{ name = 'box', material = 'board', size = 0.4 }},
                 {{ name = 'plate', material = 'rigid', size = [0.5, 0.1, 0.5], position = [0, 0.45, 0], {plate} }}]"
    )
}

#[test]
fn a_load_applied_at_once_breaks_a_box_at_half_its_strength() {
    for (mass, state) in [(95, CrushState::Intact), (112, CrushState::Crushing)] {
        for run in on_both(&plate_on_box("plateau = 1", &format!("mass = {mass}"), 0.12)) {
            assert_eq!(run.tracked["box"].state, state, "{mass} kg");
        }
    }
}

#[test]
fn a_constant_plateau_stops_a_plate_in_the_distance_that_its_energy_gives() {
    // m v^2 / 2 + m g (d + e) = F (d + e / 2), with e the elastic shortening.
    let (mass, force, elastic) = (20.0, 2000.0, 0.05 * 0.4);
    let crushed = (0.5 * mass * 36.0 + (mass * G - force / 2.0) * elastic) / (force - mass * G);
    for run in on_both(&plate_on_box("plateau = 1", "mass = 20, velocity = [0, -6, 0]", 0.12)) {
        near(0.4 - run.tracked["box"].size[1], crushed, 0.03 * crushed);
        near(run.energy.crush, force * (0.4 - run.tracked["box"].size[1]), 0.02 * force * crushed);
        near(run.energy.residual, 0.0, 0.002 * run.energy.initial);
    }
}

#[test]
fn a_heavy_plate_that_bottoms_out_neither_springs_back_nor_passes_through() {
    for backend in BACKENDS {
        let mut simulation =
            finished(&scenario(&plate_on_box("plateau = 0", "mass = 40, velocity = [0, -10, 0]", 0.06)), backend);
        let run = Summary::of(&mut simulation).unwrap();
        let (cuboid, plate) = (&run.tracked["box"], &run.tracked["plate"]);
        assert_eq!(cuboid.state, CrushState::Compacted);
        near(cuboid.size[1], 0.04, 1e-4);
        assert!((0.0..4.5).contains(&plate.velocity[1]), "{plate:?}");
        assert!(0.0 < cuboid.position[1] && cuboid.position[1] < plate.position[1] && run.max_overlap < 0.03);
        near(run.energy.residual, 0.0, 0.01 * run.energy.initial);
    }
}

#[test]
fn a_contact_table_replaces_the_mixing_rule() {
    for (contact, friction) in
        [("", 0.4), ("contact = [{ between = ['asphalt', 'rubber'], kinetic_friction = 0.2 }]", 0.2)]
    {
        for run in on_both(&format!(
            "world = {{ duration = 0.2, rotation = false }}
             {contact}
             body = [{{ name = 'block', size = 0.5, material = 'rubber', velocity = [2, 0, 0] }}]"
        )) {
            near(run.tracked["block"].velocity[0], 2.0 - friction * G * 0.2, 0.01);
            near(run.energy.friction, 0.5 * 137.5 * (4.0 - run.tracked["block"].velocity[0].powi(2)), 1.0);
        }
    }
}

#[test]
fn a_box_slides_over_the_seams_of_a_tiled_floor() {
    let tiles: String = (0..4)
        .map(|n| {
            format!("{{ size = 0.3, material = 'slick', fixed = true, position = [{}, 0, 0] }},", 0.3 * f64::from(n))
        })
        .collect();
    for run in on_both(&format!(
        "world = {{ duration = 0.3, ground = false }}
         materials.slick = {{ static_friction = 0 }}
         body = [{tiles} {{ name = 'box', size = 0.2, material = 'slick', position = [0, 0.25, 0], velocity = [2, 0, 0] }}]"
    )) {
        near(run.tracked["box"].velocity[0], 2.0, 0.01);
    }
}
