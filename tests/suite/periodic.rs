//! Periodic boundaries.

use super::*;

const GAS: &str = "world = { duration = 0.3, gravity = 0, ground = false, periodic = { x = [0.013, 1.1], y = [-0.5, 0.6], z = [2, 3.07] } }
    materials.test = { static_friction = 0, restitution = 1, stiffness = 2e5 }
    pile = [
        { radius = 0.08, count = [5, 3, 5], gap = [0.05, 0.05, 0.05], origin = [0, -0.5, 2], velocity_spread = 3, material = 'test', mass = 1 },
        { size = 0.15, count = [4, 2, 4], gap = [0.1, 0.08, 0.1], origin = [0, 0.13, 2], velocity_spread = 3, material = 'test', mass = 1 },
    ]";

#[test]
fn a_gas_keeps_its_momentum_and_energy_and_stays_in_the_range() {
    let momentum = |bodies: &[BodyState]| {
        [0, 1, 2].map(|axis| bodies.iter().map(|body| body.mass * body.velocity[axis]).sum::<f64>())
    };
    for backend in BACKENDS {
        let mut simulation = Simulation::new(&scenario(GAS), &backend.into()).unwrap();
        let before = momentum(&all_bodies(&mut simulation));
        simulation.run().unwrap();
        let (bodies, energy) = (all_bodies(&mut simulation), simulation.energy().unwrap());
        momentum(&bodies).into_iter().zip(before).for_each(|(got, want)| near(got, want, 1e-3));
        assert!(
            bodies
                .iter()
                .all(|body| (0.013..1.1).contains(&body.position[0]) && (2.0..3.07).contains(&body.position[2]))
        );
        // A pair that was found late would meet deep, and gain energy.
        near(energy.kinetic + energy.elastic, energy.initial, 0.01 * energy.initial);
    }
    let report = crumple::verify(&scenario(GAS), &Options::default(), |_| ()).unwrap();
    assert!(report.passed, "{:?}", report.difference);
}

#[test]
fn a_chain_that_fills_the_period_is_pressed_alike_at_every_contact() {
    // Ten spheres of 0.1 m in 0.999 m overlap by 0.1 mm each, so each contact holds k d^2 / 2.
    let balls = (0..10)
        .map(|at| format!("{{ radius = 0.05, material = 'test', position = [{}, 0, 0] }},", 0.0999 * f64::from(at)));
    let toml = format!(
        "world = {{ duration = 0.01, gravity = 0, ground = false, periodic.x = [0, 0.999] }}\nmaterials.test.stiffness = 1e6\nbody = [{}]",
        String::from_iter(balls)
    );
    for run in on_both(&toml) {
        near(run.energy.elastic, 10.0 * 0.5 * 1e6 * 1e-8, 1e-4);
        near(run.energy.kinetic, 0.0, 1e-7);
    }
}

#[test]
fn a_ball_rolls_down_an_endless_slope_and_gravity_is_its_input() {
    let toml = "world = { duration = 1.5, gravity = [2, -9, 0], ground = false, periodic.x = [0, 0.7] }
        mesh = [{ file = 'square', scale = 3 }]\nbody = [{ name = 'ball', radius = 0.1, mass = 1 }]";
    for run in on_both(toml) {
        let distance = 0.5 * (5.0 / 7.0 * 2.0) * 1.5 * 1.5;
        near(run.tracked["ball"].position[0], distance % 0.7, 2e-3);
        near(run.energy.input, 2.0 * distance, 0.01);
        assert!(run.warnings.is_empty());
    }
}

#[test]
fn a_box_slides_on_a_floor_that_is_one_period_long_as_on_the_ground() {
    let toml = "world = { duration = 0.8, ground = false, periodic = { x = [-0.6, 0.6], z = [-0.6, 0.6] } }
        materials.test = { static_friction = 0.1, kinetic_friction = 0.1 }
        mesh = [{ file = 'square', scale = 1.2, material = 'test' }]
        body = [{ name = 'box', size = 0.3, mass = 1, material = 'test', position = [0, 0.15, 0.55], velocity = [2, 0, 0] }]";
    for run in on_both(toml) {
        let own = &run.tracked["box"];
        near(own.position[0], 2.0 * 0.8 - 0.5 * 0.981 * 0.64 - 1.2, 5e-3);
        near(own.position[2], 0.55, 1e-4);
        near(own.orientation[0].hypot(own.orientation[2]), 0.0, 1e-4);
    }
}

#[test]
fn what_a_period_would_spoil_is_refused() {
    for (rest, cause) in [
        ("periodic.x = [0, 0.5] }\nbody = [{ size = 0.3 }]", "too short"),
        ("periodic.y = [0, 5] }\nbody = [{ size = 0.3 }]", "ground = false"),
        ("periodic.x = [1, 0] }\nbody = [{ size = 0.3 }]", "must end above"),
        ("periodic.x = [0, 9] }\nrider = { mass = 80, position = [0, 5, 0] }", "a rider"),
        (
            "periodic.x = [0, 2] }\nbody = [{ size = 0.3 }, { size = 0.3, position = [1.9, 0.15, 0] }]",
            "overlap by 0.200",
        ),
    ] {
        let error = Simulation::new(&scenario(&format!("world = {{ duration = 1, {rest}")), &Backend::Cpu.into())
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}
