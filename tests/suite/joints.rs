//! Joints and ropes, against closed forms.

use crate::{BACKENDS, finished, near, on_both, scenario, seeded, summary};
use crumple::{Backend, Simulation};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use std::f64::consts::{PI, TAU};

/// A cube of 10 kg named `a`, 1 m under the origin, in a world with no ground.
fn hanging(world: &str, body: &str, joint: &str) -> String {
    format!(
        "world = {{ ground = false, {world} }}\n[[body]]\nname = 'a'\nmaterial = 'wood'\nsize = 0.2\nmass = 10\n\
         position = [0, -1, 0]\n{body}\n[[joint]]\nbody = 'a'\n{joint}"
    )
}

/// Of that cube about the origin.
const INERTIA: f64 = 10.0 * (1.0 + 0.04 / 6.0);

#[test]
fn a_damped_pendulum_has_its_period_and_its_decay() {
    let (rate, decay) = ((98.1 / INERTIA).sqrt(), 2.0 / (2.0 * INERTIA));
    let period = TAU / (rate * rate - decay * decay).sqrt();
    for kind in ["hinge", "ball"] {
        let joint = format!("kind = '{kind}'\nposition = [0, 0, 0]\naxis = [0, 0, 1]\ndamping = 2");
        let start = "velocity = [0.1, 0, 0]\nangular_velocity = [0, 0, 0.1]";
        for result in on_both(&hanging(&format!("duration = {period}"), start, &joint)) {
            near(result.tracked["a"].position[0], 0.0, 2e-4);
            near(result.tracked["a"].velocity[0], 0.1 * (-decay * period).exp(), 3e-4);
            near(result.energy.damping, 0.5 * INERTIA * 0.01 * (1.0 - (-2.0 * decay * period).exp()), 1e-3);
            near(result.energy.residual, 0.0, 2e-4);
        }
    }
}

#[test]
fn a_hinge_and_a_ball_stop_at_their_limits() {
    // Gravity pulls it round to the side.
    let world = "duration = 3, gravity = [9.81, 0, 0]";
    for (joint, angle) in [
        ("kind = 'hinge'\naxis = [0, 0, 1]\nlimits = ['-100 deg', '30 deg']", 30.0),
        ("kind = 'hinge'\naxis = [0, 0, -1]\nlimits = [-50, 10]", 50.0),
        ("kind = 'ball'\nlimits = [0, '20 deg']", 20.0),
    ] {
        let text = hanging(world, "", &format!("{joint}\nposition = [0, 0, 0]\ndamping = 60"));
        let [x, y, _] = summary(&scenario(&text), Backend::Cpu).tracked["a"].position;
        near(x.atan2(-y).to_degrees(), angle, 0.5);
    }
}

#[test]
fn a_slider_runs_down_its_axis_to_its_stop() {
    let joint = "kind = 'slider'\naxis = [4, -3, 0]\nlimits = [0, '2 m']";
    for result in on_both(&hanging("duration = 0.5", "", joint)) {
        let travel = DVec3::from(result.tracked["a"].position) + DVec3::Y;
        near(travel.distance(DVec3::new(0.8, -0.6, 0.0) * 0.5 * 0.6 * 9.81 * 0.25), 0.0, 2e-3);
    }
    let stopped = summary(&scenario(&hanging("duration = 4", "", &format!("{joint}\ndamping = 40"))), Backend::Cpu);
    near(stopped.tracked["a"].position[0], 1.6, 2e-3);
    // It meets the stop with 10.8 J, and a blow of a few steps is booked to within a fifth.
    near(stopped.energy.damping, 98.1 * 1.2, 10.8 / 5.0);
}

#[test]
fn a_fixed_joint_holds_a_load_out_until_it_breaks() {
    let joint = |force: f64| format!("kind = 'fixed'\nposition = [1, -1, 0]\nbreaking_force = {force}");
    for (held, broken) in on_both(&hanging("duration = 0.3", "", &joint(300.0))).into_iter().zip(on_both(&hanging(
        "duration = 0.3",
        "",
        &joint(50.0),
    ))) {
        near(held.tracked["a"].position[1], -1.0, 5e-3);
        near(broken.tracked["a"].velocity[1], -9.81 * 0.3, 0.1);
        near(broken.energy.residual, 0.0, 0.1);
    }
}

#[test]
fn a_crane_supplies_the_work_of_lifting() {
    let text = "world = { duration = 1, ground = false }
        body = [{ name = 'hook', size = 0.1, material = 'steel', position = [0, 0, 0], motion = { velocity = [0, 0.5, 0] } },
            { name = 'a', size = 0.2, material = 'wood', mass = 10, position = [0, -1, 0], velocity = [0, 0.5, 0] }]";
    for holder in [
        "joint = [{ kind = 'ball', between = ['hook', 'a'], position = [0, 0, 0] }]",
        "spring = [{ between = ['hook', 'a'], stiffness = 9810, rest_length = 0.99, rope = true }]",
    ] {
        for result in on_both(&format!("{text}\n{holder}")) {
            near(result.energy.input, 98.1 * 0.5, 0.2);
            near(result.energy.residual, 0.0, 0.1);
        }
    }
}

#[test]
fn only_the_two_bodies_of_a_lasting_joint_pass_through_each_other() {
    let text = "world = { duration = 0.6, ground = false, gravity = 0 }
        body = [{ name = 'a', size = 0.2, material = 'wood', position = [0, 0, 0], velocity = [2, 0, 0] },
            { name = 'b', size = 0.2, material = 'wood', position = [0.4, 0, 0], fixed = true },
            { name = 'c', size = 0.2, material = 'wood', position = [1, 0, 0] }]
        joint = [{ kind = 'slider', between = ['b', 'c'], axis = [1, 0, 0] }, { kind = 'slider', between = ['a', 'b'], axis = [1, 0, 0] }]";
    for result in on_both(text) {
        near(result.tracked["a"].velocity[0] + result.tracked["c"].velocity[0], 2.0, 1e-3);
        assert!(result.tracked["c"].velocity[0] > 1.0);
    }
    let breakable = text.replace("['a', 'b'],", "['a', 'b'], breaking_force = 1e6,");
    assert!(summary(&scenario(&breakable), Backend::Cpu).tracked["a"].velocity[0] < 0.0);
}

#[test]
fn a_rope_is_slack_until_its_length_and_then_a_spring() {
    // It falls 1 m, and then stretches by x, where m g (1 + x) = k x^2 / 2.
    let (sag, rate) = (98.1_f64 / 5000.0, 500.0_f64.sqrt());
    let (stretch, speed) = (sag + (sag * sag + 2.0 * sag).sqrt(), (2.0 * 9.81_f64).sqrt());
    let time = speed / 9.81 + (PI / 2.0 + (sag * rate / speed).atan()) / rate;
    let text = format!(
        "world = {{ duration = {time}, ground = false }}
        body = [{{ name = 'a', size = 0.2, material = 'wood', mass = 10, position = [0, -1, 0] }}]
        spring = [{{ body = 'a', anchor = [0, 0, 0], stiffness = 5000, rest_length = 2, rope = true }}]"
    );
    for result in on_both(&text) {
        near(result.tracked["a"].position[1], -2.0 - stretch, 2e-3);
        near(result.energy.elastic, 98.1 * (1.0 + stretch), 1.0);
    }
}

#[test]
fn a_joint_wakes_a_sleeper_and_a_checkpoint_keeps_it_broken() {
    let text = "world = { duration = 0.6 }
        body = [{ name = 'a', size = 0.3, position = [0, 0.15, 0] }, { name = 'b', size = 0.3, position = [0.5, 0.15, 0] }]
        joint = [{ kind = 'fixed', between = ['a', 'b'], breaking_force = 30 }]
        push = [{ body = 'a', start = 0.2, duration = 0.1, force = [-20, 0, 0] }, { body = 'a', start = 0.35, impulse = [-2, 0, 0] }]";
    let folder = tempfile::tempdir().unwrap();
    for backend in BACKENDS {
        let (scenario, path) = (scenario(text), folder.path().join("state.ckpt"));
        let mut run = Simulation::new(&scenario, &backend.into()).unwrap();
        run.run_for((0.3 / run.time_step()) as u64).unwrap();
        near(run.body(1).unwrap().velocity[0], run.body(0).unwrap().velocity[0], 0.05);
        assert!(run.body(1).unwrap().velocity[0] < -1.0);
        run.run_for((0.1 / run.time_step()) as u64).unwrap();
        run.save_checkpoint(&path).unwrap();
        let mut resumed = Simulation::new(&scenario, &backend.into()).unwrap();
        resumed.resume(&path).and_then(|()| resumed.run()).unwrap();
        let [whole, resumed] =
            [finished(&scenario, backend), resumed].map(|mut run| crumple::Summary::of(&mut run).unwrap());
        assert_eq!((&whole.state_hash, whole.energy), (&resumed.state_hash, resumed.energy));
        assert!(whole.tracked["b"].position[0] - whole.tracked["a"].position[0] > 0.8);
    }
}

#[test]
fn a_joint_that_makes_no_sense_is_refused_by_name() {
    for (joint, words) in [
        ("kind = 'hinge'\nposition = [0, 0, 0]", "`joint.0` needs an `axis`"),
        ("kind = 'ball'", "`joint.0` needs a `position`"),
        ("kind = 'slider'\naxis = [1, 0, 0]\nlimits = ['0 deg', '30 deg']", "must be lengths"),
        ("kind = 'ball'\nposition = [0, 0, 0]\nlimits = ['1 m', '2 m']", "must be angles"),
        ("kind = 'slider'\naxis = [1, 0, 0]\nlimits = [1, 2]", "must have 0 between them"),
        ("kind = 'fixed'\nlimits = [0, 2]", "the joint is fixed"),
        ("kind = 'ball'\nposition = [0, 0, 0]\ndamping = 1e9", "`joint.0` cannot be stable at any sensible step"),
        (
            "kind = 'fixed'\n[[body]]\nname = 'pin'\nradius = 0.001\nposition = [0, 1, 0]\n\
             [[joint]]\nkind = 'fixed'\nbetween = ['a', 'pin']",
            "`joint.1` cannot be stable at any sensible step",
        ),
    ] {
        let text = hanging("duration = 1", "", joint);
        let error = Simulation::new(&scenario(&text), &Backend::Cpu.into()).err().unwrap().to_string();
        assert!(error.contains(words) && error.contains("test.toml:"), "{joint}: {error}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_two_joined_bodies_keep_their_momentum_and_their_ledger(
        kind in 0..4_usize,
        axis in [0.1..1.0, -1.0..1.0, -1.0..1.0_f64],
        velocity in [-2.0..2.0, -2.0..2.0, -2.0..2.0_f64],
        spin in [-3.0..3.0, -3.0..3.0, -3.0..3.0_f64],
        mass in 0.3..30.0_f64,
    ) {
        let (kind, limits) = [("ball", ", limits = [0, 1]"), ("hinge", ", limits = [-0.5, 2]"), ("slider", ""), ("fixed", "")][kind];
        let text = format!(
            "world = {{ duration = 1, ground = false, gravity = 0 }}
            body = [{{ name = 'a', size = [0.6, 0.1, 0.2], material = 'wood', mass = 3, position = [0, 0, 0], angular_velocity = {spin:?} }},
                {{ name = 'b', size = 0.3, material = 'wood', mass = {mass}, position = [0.6, 0.1, 0], velocity = {velocity:?} }}]
            joint = [{{ kind = '{kind}', between = ['a', 'b'], position = [0.35, 0, 0.1], axis = {axis:?}{limits} }}]"
        );
        let momenta = |run: &mut Simulation| {
            run.bodies(0..2).unwrap().iter().fold([DVec3::ZERO; 2], |sum, body| {
                let (turn, squares) = (DQuat::from_array(body.orientation), DVec3::from(body.size).powf(2.0));
                let own = turn * (turn.inverse() * DVec3::from(body.angular_velocity) * (squares.element_sum() - squares) / 12.0);
                let velocity = DVec3::from(body.velocity);
                [sum[0] + body.mass * velocity, sum[1] + body.mass * (DVec3::from(body.position).cross(velocity) + own)]
            })
        };
        let mut run = Simulation::new(&scenario(&text), &Backend::Cpu.into()).unwrap();
        let before = momenta(&mut run);
        run.run().unwrap();
        let (after, energy) = (momenta(&mut run), run.energy().unwrap());
        prop_assert!((0..2).all(|which| after[which].distance(before[which]) < 2e-3 * (1.0 + before[which].length())));
        prop_assert!(energy.residual.abs() < 0.01 * energy.initial, "{energy:?}");
    }
}
