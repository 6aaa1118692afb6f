//! Seeded properties of a gas of tumbling bodies.

use crate::{BACKENDS, near, seeded};
use crumple::scenario::{Body, Material};
use crumple::{Backend, BodyState, Scenario, Shape, Simulation};
use glam::{DQuat, DVec3};
use proptest::prelude::*;

/// 27 bodies on a lattice, all falling toward its middle. One in `sphere_every` is a sphere.
fn gas(material: Material, speed: f64, sphere_every: usize) -> impl Strategy<Value = Scenario> {
    let vector = |low: f64, high: f64| prop::array::uniform3(low..high);
    prop::collection::vec((vector(0.2, 0.34), vector(-3.0, 3.0), vector(-0.3, 0.3), vector(-8.0, 8.0)), 27).prop_map(
        move |draws| {
            let mut scenario = Scenario::new(0.45 / speed);
            (scenario.world.gravity, scenario.world.ground) = ([0.0; 3], None);
            scenario.materials.insert("gas".to_owned(), material.clone());
            for (index, (size, turn, jitter, spin)) in draws.into_iter().enumerate() {
                let place = DVec3::new((index % 3) as f64, (index / 3 % 3) as f64, (index / 9) as f64) - 1.0;
                let at = (place * 0.56).into();
                let mut body = if (index + 1) % sphere_every == 0 {
                    Body::sphere(size[0] / 2.0, at)
                } else {
                    Body::cuboid(size, at)
                };
                body.material = Some("gas".to_owned());
                body.orientation = Some(DQuat::from_scaled_axis(turn.into()).to_array());
                (body.velocity, body.angular_velocity) = (((DVec3::from(jitter) - place) * speed).into(), spin);
                scenario.bodies.push(body);
            }
            scenario
        },
    )
}

/// Linear and angular momentum, of solids that have the inertia of their first size.
fn momenta(bodies: &[BodyState], first: &[BodyState]) -> (DVec3, DVec3) {
    bodies.iter().zip(first).fold((DVec3::ZERO, DVec3::ZERO), |(linear, angular), (body, first)| {
        let (squares, turn) = (DVec3::from(first.size).powf(2.0), DQuat::from_array(body.orientation).normalize());
        let inertia = body.mass
            * if body.shape == Shape::Sphere { squares / 10.0 } else { (squares.element_sum() - squares) / 12.0 };
        let own = body.mass * DVec3::from(body.velocity);
        let spin = turn * (inertia * (turn.inverse() * DVec3::from(body.angular_velocity)));
        (linear + own, angular + spin + DVec3::from(body.position).cross(own))
    })
}

fn crushable() -> Material {
    let mut material = Material::default();
    (material.base, material.density, material.rolling_friction) =
        (Some("cardboard".to_owned()), Some(40.0), Some(0.1));
    material
}

fn lossless() -> Material {
    let mut material = Material::default();
    (material.static_friction, material.restitution) = (Some(0.0), Some(1.0));
    material
}

fn gains_no_energy(scenario: &Scenario, backend: Backend) {
    let mut simulation = Simulation::new(scenario, &backend.into()).unwrap();
    while !simulation.is_finished() {
        simulation.run_for(100).unwrap();
        let energy = simulation.energy().unwrap();
        let share = (energy.kinetic + energy.elastic) / energy.initial;
        assert!((0.97..1.01).contains(&share), "{backend:?}: {energy:?}");
    }
    let energy = simulation.energy().unwrap();
    assert!(energy.kinetic < 1.005 * energy.initial, "{backend:?}: {energy:?}");
    // That is the error of the step, which has either sign. The law itself gains nothing.
    let mut finer = scenario.clone();
    finer.world.time_step = None;
    finer.world.time_step = Some(Simulation::new(&finer, &Backend::Cpu.into()).unwrap().time_step() / 4.0);
    let energy = crate::summary(&finer, Backend::Cpu).energy;
    assert!(energy.kinetic < 1.001 * energy.initial, "{energy:?}");
    assert!(simulation.bodies(0..27).unwrap().iter().filter(|body| body.peak_force > 0.0).count() > 20);
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn momentum_is_kept_through_friction_and_crushing(scenario in gas(crushable(), 16.0, 5)) {
        for backend in BACKENDS {
            let mut simulation = Simulation::new(&scenario, &backend.into()).unwrap();
            let first = simulation.bodies(0..27).unwrap();
            simulation.run().unwrap();
            let (before, after) = (momenta(&first, &first), momenta(&simulation.bodies(0..27).unwrap(), &first));
            let scale: f64 = first.iter().map(|body| body.mass * DVec3::from(body.velocity).length()).sum();
            near(before.0.distance(after.0), 0.0, 1e-5 * scale);
            near(before.1.distance(after.1), 0.0, 1e-5 * scale);
            let energy = simulation.energy().unwrap();
            prop_assert!(energy.crush > 0.0 && energy.friction > 0.0);
            near(energy.residual, 0.0, 0.02 * energy.initial);
        }
    }

    #[test]
    fn a_lossless_gas_of_tumbling_boxes_gains_no_energy_on_the_gpu(mut scenario in gas(lossless(), 2.0, usize::MAX)) {
        scenario.world.time_step = Some(2e-4);
        gains_no_energy(&scenario, Backend::Gpu);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_lossless_gas_of_tumbling_boxes_gains_no_energy(scenario in gas(lossless(), 2.0, usize::MAX)) {
        gains_no_energy(&scenario, Backend::Cpu);
    }
}
