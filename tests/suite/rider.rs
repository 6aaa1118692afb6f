//! A rider's attitude and wheels.

use crate::{near, on_both, scenario};
use crumple::{Backend, Simulation};

#[test]
fn a_rider_starts_pitched_and_turning() {
    let (sine, cosine) = 0.1_f64.sin_cos();
    for run in on_both(&format!(
        "world.duration = 0.25
         [rider]\nmass = 150\nposition = [0, 9, 0]\nrotation = true
         orientation = [0, 0, {sine}, {cosine}]\nangular_velocity = [0, 0, -2]"
    )) {
        near(run.tracked["rider"].orientation[2], (0.5 * (0.2 - 2.0 * 0.25_f64)).sin(), 1e-4);
    }
}

#[test]
fn wheels_roll_along_the_riders_x_on_the_ground_and_on_decks_and_skid_any_other_way() {
    let deck = "body = [{ size = [30, 1, 30], material = 'asphalt', fixed = true, position = [0, -0.5, 0] }]";
    let (rolling, skidding) = (0.015 * 9.81, 0.3_f64.sqrt() * 9.81);
    for (floor, orientation, want) in [
        ("", "[0, 0, 0, 1]", [rolling, skidding]),
        (&format!("world.ground = false\n{deck}")[..], "[0, 0.70710678, 0, 0.70710678]", [skidding, rolling]),
        ("", "[1, 0, 0, 0]", [skidding / 2_f64.sqrt(); 2]),
    ] {
        for run in on_both(&format!(
            "world.duration = 0.3\n{floor}
             [rider]\nmass = 1400\nposition = [0, 0.7, 0]\nvelocity = [5, 0, 5]\nwheels = true\norientation = {orientation}"
        )) {
            let [x, _, z] = run.tracked["rider"].velocity;
            near((5.0 - x) / 0.3, want[0], 0.02 * want[0]);
            near((5.0 - z) / 0.3, want[1], 0.02 * want[1]);
            near(run.energy.residual, 0.0, 0.01 * run.energy.friction);
        }
    }
}

#[test]
fn a_spin_that_cannot_be_and_a_spine_that_points_nowhere_are_refused() {
    for (key, words) in [("angular_velocity = [0, 0, 1]", "rotation = true"), ("spine = [0, 0, 0]", "points nowhere")] {
        let text = format!("world.duration = 1\n[rider]\nmass = 80\nposition = [0, 2, 0]\n{key}");
        let error = Simulation::new(&scenario(&text), &Backend::Cpu.into()).err().unwrap().to_string();
        assert!(error.contains(words) && error.contains("test.toml:5"), "{error}");
    }
}
