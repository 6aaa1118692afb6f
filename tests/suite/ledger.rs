//! The ledger of a sound run holds at every step, and rounding loses nothing to a short step.

use crate::{BACKENDS, near, on_both, scenario, seeded, total_steps};
use crumple::{Backend, Options, Scenario, Simulation};
use glam::{DQuat, DVec3};
use proptest::prelude::*;

/// The most energy that one step made, and lost, over the kinetic energy at the start.
fn worst_steps(scenario: &Scenario, backend: Backend) -> [f64; 2] {
    let mut simulation = Simulation::new(scenario, &backend.into()).unwrap();
    let first = simulation.energy().unwrap();
    let (mut last, mut worst) = (first, [0.0_f64; 2]);
    while !simulation.is_finished() {
        simulation.advance(1).unwrap();
        let now = simulation.energy().unwrap();
        let lost = (now.residual - last.residual) / first.kinetic;
        (worst, last) = ([worst[0].max(-lost), worst[1].max(lost)], now);
    }
    assert!(last.damping + last.friction > 1e-3 * first.kinetic, "nothing touched");
    worst
}

/// A thin rod that pierces a box and goes right through it.
fn piercing(thickness: f64, speed: f64, tilt: [f64; 3]) -> Scenario {
    scenario(&format!(
        "world = {{ duration = {}, gravity = 0, ground = false, time_step = 5e-5 }}
         materials.cardboard.peak_strain = 0.25
         body = [
           {{ size = [{thickness}, 0.9, 0.9], position = [0, 0, 0], fixed = true }},
           {{ size = [0.5, 0.05, 0.05], material = 'rigid', mass = 2, position = [{}, 0.1, 0], velocity = [{speed}, 0, 0], orientation = {:?} }},
         ]",
        (thickness + 0.15) / speed,
        -0.255 - thickness / 2.0,
        DQuat::from_scaled_axis(DVec3::from(tilt)).to_array(),
    ))
}

/// Two compacted boxes that meet edge on, crossed like swords.
fn crossing(speed: f64, offset: [f64; 2], tilt: [f64; 3]) -> (Scenario, tempfile::TempDir) {
    let (folder, [y, z]) = (tempfile::tempdir().unwrap(), offset);
    let [qx, qy, qz, qw] = DQuat::from_scaled_axis(DVec3::from(tilt)).to_array();
    let rows = format!(
        "x,y,z,sx,sy,sz,ox,oy,oz,state,vx,qx,qy,qz,qw\n0,0,0,0.3,0.03,0.3,0.3,0.3,0.3,compacted,0,0,0,0,1\n\
         -0.31,{y},{z},0.3,0.3,0.03,0.3,0.3,0.3,compacted,{speed},{qx},{qy},{qz},{qw}\n"
    );
    std::fs::write(folder.path().join("slabs.csv"), rows).unwrap();
    let mut scenario = scenario("world = { duration = 0.01, gravity = 0, ground = false, time_step = 5e-5 }");
    scenario.imports.push_mut(Default::default()).file = folder.path().join("slabs.csv");
    (scenario, folder)
}

proptest! {
    #![proptest_config(seeded(6))]
    #[test]
    fn the_ledger_holds_step_by_step_for_slivers_of_contact(
        (thickness, speed) in (0.1..0.2_f64, 15.0..25.0_f64),
        offset in prop::array::uniform2(-0.13..0.13_f64),
        tilt in prop::array::uniform3(-0.01..0.01_f64),
    ) {
        let (slabs, _folder) = crossing(speed, offset, tilt);
        for (scene, backend) in [piercing(thickness, speed, tilt), slabs].iter().flat_map(|scene| BACKENDS.map(|each| (scene, each))) {
            // A change of face loses a little.
            let [made, lost] = worst_steps(scene, backend);
            prop_assert!(made < 0.005 && lost < 0.03, "{made} and {lost} on {backend:?}, {} bodies", scene.bodies.len());
        }
    }
}

#[test]
fn verify_passes_where_a_thin_body_goes_through_a_box() {
    let thin_rider = scenario(
        "world.duration = 0.2
         rider = { mass = 80, size = [0.1, 1.8, 0.1], position = [0, 2.71, 0], velocity = [0, -7, 0] }
         pile = [{ size = 0.9, count = [3, 2, 1], origin = [-1.35, 0, -0.45] }]",
    );
    for scene in [thin_rider, piercing(0.1, 20.0, [0.0; 3])] {
        let report = crumple::verify(&scene, &Options::default(), |_| ()).unwrap();
        assert!(report.passed, "{:?}", report.difference);
    }
}

#[test]
fn an_elastic_bounce_is_sound_at_every_moment() {
    let bouncy = "materials.m = { static_friction = 0, restitution = 1 }";
    let pulled = "world.gravity = 0\nattractor = [{ position = [0, -100, 0], mass = 1.5e15 }]";
    for (body, pull) in [("radius = 0.02", ""), ("size = 0.04", ""), ("radius = 0.02", pulled)] {
        let text = format!(
            "world.duration = 2\nworld.ground = 'm'\n{pull}\n{bouncy}\nbody = [{{ material = 'm', position = [0, 1.02, 0], {body} }}]"
        );
        let scenario = scenario(&text);
        let mut simulation = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
        while !simulation.is_finished() {
            simulation.run_for(total_steps(&scenario, &simulation) / 400).unwrap();
            simulation.energy().unwrap();
            assert_eq!(simulation.warnings(), [""; 0], "{body} at {} s", simulation.time());
        }
    }
}

#[test]
fn a_very_short_step_keeps_gravity_a_weak_push_and_a_slow_spin() {
    for run in on_both(
        "world = { duration = 1e-4, time_step = 5e-8 }
         push = [{ body = 'a', duration = 1e-4, force = [-2000, 0, 0] }]
         [[body]]\nname = 'a'\nsize = 1\nmaterial = 'rigid'\nposition = [0, 9, 0]\nvelocity = [3, -11, 0]
         orientation = [0, 0, 0.6, 0.8]\nangular_velocity = [0, 0, 1]",
    ) {
        let body = &run.tracked["a"];
        near(body.velocity[1] + 11.0, -9.81e-4, 5e-6);
        near(body.velocity[0] - 3.0, -2e-4, 2e-6);
        near(2.0 * (body.orientation[2].atan2(body.orientation[3]) - 0.6_f64.atan2(0.8)), 1e-4, 5e-6);
    }
}
