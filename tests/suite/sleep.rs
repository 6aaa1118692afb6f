//! Sleeping, on both back ends.

use crate::{BACKENDS, built_in, near, on_both, scenario};
use crumple::{Simulation, Summary};

#[test]
fn a_sleeper_falls_when_its_support_slides_away() {
    for run in on_both(
        "world = { duration = 0.7, rotation = false, ground = 'slick' }
         materials.slick = { static_friction = 0, restitution = 0.1 }
         pile = [{ size = 0.3, material = 'slick', count = [1, 1, 1], velocity = [3, 0, 0], origin = [-0.15, 0, -0.15] }]
         body = [{ name = 'top', size = 0.3, material = 'slick', position = [0, 0.45, 0] }]",
    ) {
        near(run.tracked["top"].position[1], 0.15, 0.001);
    }
}

#[test]
fn a_body_that_lands_falls_asleep_bears_its_weight_and_keeps_the_ledger_whole() {
    for run in on_both("world.duration = 0.4\nbody = [{ size = 0.3, mass = 0.5, position = [0, 0.17, 0] }]") {
        assert_eq!((run.asleep, run.energy.kinetic), (1, 0.0));
        near(run.ground_force[1], 0.5 * 9.81, 0.01 * 0.5 * 9.81);
        near(run.energy.residual, 0.0, 0.03 * run.energy.damping);
    }
}

#[test]
fn a_body_that_nothing_supports_never_sleeps() {
    for run in on_both(
        "world = { duration = 0.5, gravity = 1e-4 }\nbody = [{ name = 'ball', radius = 1, position = [0, 5, 0] }]",
    ) {
        near(run.tracked["ball"].velocity[1], -5e-5, 1e-8);
    }
}

#[test]
fn an_impulse_wakes_a_box_deep_in_a_large_sleeping_pile() {
    let toml = "world.duration = 0.02\npile = [{ size = 0.3, count = [60, 1, 60], gap = [0.1, 0, 0.1] }]";
    for backend in BACKENDS {
        let mut simulation = Simulation::new(&scenario(toml), &backend.into()).unwrap();
        simulation.apply_impulse(1830, [0.0, 0.3672 * 2.0, 0.0], None).unwrap();
        simulation.run().unwrap();
        near(simulation.body(1830).unwrap().velocity[1], 2.0 - 9.81 * 0.02, 0.01);
        let run = Summary::of(&mut simulation).unwrap();
        assert_eq!(run.asleep, 3599);
        near(run.ground_force[1], 3599.0 * 0.3672 * 9.81, 10.0);
    }
}

#[test]
fn with_sleep_off_nothing_sleeps() {
    let asleep =
        |setting: &str| crate::summary(&built_in("stunt", &["world.duration=1e-3", setting]), BACKENDS[0]).asleep;
    assert!(asleep("world.sleep=true") > 450 && asleep("world.sleep=false") == 0);
}

#[test]
fn a_pile_on_a_fixed_deck_sleeps_and_books_its_work_as_on_the_ground() {
    let pile = "pile = [{ size = 0.3, count = [4, 2, 1], gap = [0.5, 0, 0] }]
        rider = { mass = 30, size = 0.3, position = [0.15, 0.76, 0.15], velocity = [0, -5, 0] }";
    let deck = "body = [{ size = [9, 0.2, 9], position = [0, -0.1, 0], material = 'asphalt', fixed = true }]";
    let on_ground = on_both(&format!("world.duration = 0.3\n{pile}"));
    for (got, want) in on_both(&format!("world.duration = 0.3\n{deck}\n{pile}")).iter().zip(on_ground) {
        assert!(got.asleep >= 6 && want.asleep >= 6);
        near(got.energy.crush, want.energy.crush, 0.03 * want.energy.crush);
        near(got.energy.residual, want.energy.residual, 0.005 * want.energy.initial);
    }
}

#[test]
fn a_pile_on_a_fixed_deck_starts_asleep_as_one_on_the_ground_does() {
    for (shape, origin, asleep) in [("size = 0.3", 0, 24), ("radius = 0.1", 0, 24), ("size = 0.3", 2, 0)] {
        let text = format!(
            "world.duration = 0.02
             pile = [{{ {shape}, count = [3, 4, 2], gap = [0.01, 0, 0.01], origin = [{origin}, 1.1, 0] }}]
             body = [{{ size = [4.1, 0.2, 4], position = [0, 1, 0], material = 'wood', fixed = true }}]"
        );
        for run in on_both(&text) {
            assert_eq!(run.asleep, asleep, "{text}");
        }
    }
}
