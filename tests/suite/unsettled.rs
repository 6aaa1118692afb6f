//! Landings that look gentle to an accelerometer, or look over, and are neither.

use crate::{near, on_both};

const LYING: &str = "mass = 80, size = [1.8, 0.3, 0.6], spine = [1, 0, 0]";
const MAT: &str = "materials.mat = { stiffness = 2e4, density = 30, restitution = 0.1 }
    [[body]]
    size = [3, 0.5, 2]
    position = [0, 0.25, 0]
    material = 'mat'
    fixed = true";

#[test]
fn a_weight_that_lies_on_the_rider_is_its_compression() {
    for (weights, is_crushed) in [(4.0, false), (12.0, true)] {
        for run in on_both(&format!(
            "world.duration = 0.5
             rider = {{ {LYING}, position = [0, 0.15, 0] }}
             body = [{{ size = 0.5, position = [0, 0.55, 0], material = 'steel', mass = {} }}]",
            80.0 * weights
        )) {
            let landing = run.landing.unwrap();
            // A load that is put on at once may overshoot, by as much again.
            assert!((0.99 * weights..2.01 * weights).contains(&landing.compression_g), "{landing:?}");
            assert_eq!(landing.crushed, is_crushed);
            assert!(!(is_crushed && landing.stopped()));
        }
    }
}

#[test]
fn a_mat_cushions_no_further_than_its_thickness() {
    for run in on_both(&format!(
        "world.duration = 0.1
         rider = {{ {LYING}, position = [0, 1.2, 0], velocity = [0, -4.5, 0], material = 'hard' }}
         materials.hard = {{ density = 1000, restitution = 1 }}
         body = [{{ size = [3, 0.05, 2], position = [0, 1.025, 0], material = 'mat', fixed = true }}]
         materials.mat = {{ stiffness = 2e4, density = 30, restitution = 1 }}"
    )) {
        let left = 4.5_f64.powi(2) + 2.0 * 9.81 * 0.045 - 2e4 * 0.045_f64.powi(2) / 80.0;
        near(run.landing.unwrap().bottoming_speed.unwrap(), left.sqrt(), 0.1);
    }
}

#[test]
fn a_hard_body_that_the_rider_shoves_along_is_not_the_pile() {
    for run in on_both(
        "world.duration = 0.3
         rider = { mass = 200, size = 1, position = [0, 0.5, 0], velocity = [2, 0, 0], wheels = true }
         pile = [{ size = 0.3, count = [1, 1, 1], origin = [9, 0, 0] }]
         body = [{ size = 1, position = [1.1, 0.5, 0], material = 'concrete', mass = 190 }]",
    ) {
        near(run.landing.unwrap().ground_share, 1.0, 0.1);
    }
}

#[test]
fn the_top_of_a_roll_up_a_slope_is_not_rest() {
    let scene = |world: &str| {
        on_both(&format!(
            "world = {{ gravity = [-0.7, -9.8, 0], {world} }}
             rider = {{ mass = 200, size = 1, position = [0, 0.5, 0], velocity = [0.3, 0, 0], wheels = true }}"
        ))
    };
    for run in scene("duration = 0.4") {
        let landing = run.landing.unwrap();
        assert!(landing.final_speed < 0.1 && !landing.settled, "{landing:?}");
    }
    scene("duration = 1, until = 'rest'").iter().for_each(|run| near(run.time, 1.0, 0.01));
}

#[test]
fn a_rider_who_spins_on_the_spot_or_waits_for_a_push_is_not_stopped() {
    let rider = format!("world.duration = 1\nrider = {{ {LYING}, position = [0, 0.65, 0]");
    let [still, spinning, waiting] = [
        " }",
        ", rotation = true, angular_velocity = [0, 30, 0], material = 'ice' }",
        " }\npush = [{ body = 'rider', start = 2, impulse = [3000, 0, 0] }]",
    ]
    .map(|rest| on_both(&format!("{rider}{rest}\n{MAT}")).map(|run| run.landing.unwrap()));
    assert!(still.iter().all(|landing| landing.stopped()), "{still:?}");
    assert!(spinning.iter().all(|landing| landing.complete && !landing.settled && !landing.stopped()));
    assert!(waiting.iter().all(|landing| landing.settled && landing.pending && !landing.stopped()));
}
