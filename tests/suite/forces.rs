//! Each force against its closed form, on both back ends, with the ledger that goes with it.

use crate::{BACKENDS, built_in, near, on_both, scenario, summary, total_steps};
use crumple::{Backend, Simulation, Summary};
use std::f64::consts::PI;

/// A 2 kg ball of radius 0.1 m in empty space, with more keys for the world and for it, and then more tables.
fn ball(world: &str, keys: &str, tables: &str) -> [Summary; 2] {
    on_both(&format!(
        "{tables}\n[world]\nground = false\n{world}\n[[body]]\nname = 'ball'\nradius = 0.1\nmass = 2\n{keys}"
    ))
}

#[test]
fn each_integrator_has_its_own_error_in_free_fall() {
    for (integrator, lag) in [("semi-implicit", -0.5), ("euler", 0.5), ("verlet", 0.0)] {
        for run in
            ball(&format!("duration = 1\ntime_step = 0.02\nintegrator = '{integrator}'"), "position = [0, 0, 0]", "")
        {
            near(run.tracked["ball"].position[1], -0.5 * 9.81 + lag * 9.81 * 0.02, 1e-4);
            near(run.tracked["ball"].velocity[1], -9.81, 1e-4);
        }
    }
}

const SPRING: &str = "[[spring]]\nbody = 'ball'\nanchor = [0, 0, 0]\nstiffness = 50\nrest_length = 1";

#[test]
fn on_a_spring_verlet_is_of_the_second_order_and_euler_gains_energy() {
    let run = |integrator: &str, step: f64| {
        ball(
            &format!("duration = 1\ngravity = 0\ntime_step = {step}\nintegrator = '{integrator}'"),
            "position = [1.2, 0, 0]",
            SPRING,
        )
    };
    let error = |run: &Summary| run.tracked["ball"].position[0] - 1.0 - 0.2 * 5_f64.cos();
    for (coarse, fine) in run("verlet", 0.02).iter().zip(&run("verlet", 0.01)) {
        near(error(coarse) / error(fine), 4.0, 0.1);
    }
    for euler in run("euler", 0.02) {
        near(euler.energy.kinetic + euler.energy.elastic, 1.01_f64.powi(50), 1e-3);
    }
}

#[test]
fn a_damped_spring_between_two_bodies_decays_and_keeps_their_momentum() {
    let tables = "[[body]]\nname = 'other'\nradius = 0.1\nmass = 2\nposition = [0, 0, 0]
        [[spring]]\nbetween = ['other', 'ball']\nstiffness = '0.1 kN/m'\nrest_length = 1\ndamping = '2 N s/m'";
    for run in ball("duration = 0.5\ngravity = 0\nintegrator = 'verlet'", "position = [1.3, 0, 0]", tables) {
        let ([a, b], rate) = (["ball", "other"].map(|name| run.tracked[name].position[0]), 99_f64.sqrt());
        near(a - b - 1.0, 0.3 * (-0.5_f64).exp() * ((0.5 * rate).cos() + (0.5 * rate).sin() / rate), 1e-3);
        near(a + b, 1.3, 1e-5);
        assert!(run.energy.damping > 2.0 && run.energy.residual.abs() < 0.03, "{:?}", run.energy);
    }
}

#[test]
fn drag_slows_a_ball_to_the_wind_and_the_ledger_holds_the_winds_work() {
    let rate = 0.5 * 100.0 * 0.47 * PI * 0.01 / 2.0;
    for run in ball("duration = 0.5\ngravity = 0", "position = [0, 0, 0]", "[air]\ndensity = 100\nwind = [0, 0, 10]") {
        let speed = 10.0 - 10.0 / (1.0 + rate * 10.0 * 0.5);
        near(run.tracked["ball"].velocity[2], speed, 0.01);
        near(run.energy.input, 2.0 * speed * 10.0, 0.2);
        near(run.energy.residual, 0.0, 1e-3);
    }
}

#[test]
fn drag_gives_the_right_speed_at_any_step_and_a_long_one_warns_of_the_range() {
    let rate = 0.5 * 1000.0 * 0.47 * PI * 0.01 / 2.0;
    for run in ball("duration = 1\ngravity = 0\ntime_step = 0.1", "velocity = [100, 0, 0]", "air.density = 1000") {
        near(run.tracked["ball"].velocity[0], 100.0 / (1.0 + rate * 100.0), 1e-4);
        assert!(run.warnings.iter().any(|warning| warning.contains("through the air")), "{:?}", run.warnings);
    }
    for run in ball("duration = 3\ntime_step = 0.1", "", "air.density = 1000") {
        near(run.tracked["ball"].velocity[1], -(9.81 / rate).sqrt(), 1e-4);
    }
    for run in ball("duration = 0.05\ngravity = 0", "velocity = [100, 0, 0]", "air.density = 1000") {
        near(run.tracked["ball"].position[0] * rate / (1.0 + rate * 5.0).ln(), 1.0, 0.005);
    }
}

#[test]
fn ground_drag_acts_only_on_the_ground() {
    let toml = "world = { duration = 0.4, ground = 'slick', ground_drag = 4, rotation = false }
        materials.slick.static_friction = 0
        body = [{ name = 'low', size = 0.2, mass = 2, velocity = [5, 0, 0] }, { name = 'high', size = 0.2, mass = 2, position = [0, 3, 0], velocity = [5, 0, 0] }]";
    for run in on_both(toml) {
        near(run.tracked["low"].velocity[0], 5.0 * (-0.8_f64).exp(), 0.005);
        near(run.tracked["high"].velocity[0], 5.0, 1e-6);
        near(run.energy.drag, 25.0 * (1.0 - (-1.6_f64).exp()), 0.05);
    }
}

#[test]
fn two_bodies_that_attract_circle_their_common_centre() {
    let rate = (6.674e-11 * 4e11 / 8.0_f64).sqrt();
    for attractors in ["[{ body = 'a' }]", "[{ body = 'a' }, { body = 'b' }]"] {
        let toml = format!(
            "world = {{ duration = 1, gravity = 0, ground = false, integrator = 'verlet', time_step = 0.002 }}
            body = [{{ name = 'a', radius = 0.1, mass = 3e11, position = [-0.5, 0, 0], velocity = [0, {}, 0] }}, {{ name = 'b', radius = 0.1, mass = 1e11, position = [1.5, 0, 0], velocity = [0, {}, 0] }}]
            attractor = {attractors}",
            -0.5 * rate,
            1.5 * rate
        );
        for run in on_both(&toml) {
            near(run.tracked["a"].position[0], -0.5 * rate.cos(), 1e-4);
            near(run.tracked["b"].position[1], 1.5 * rate.sin(), 1e-4);
            near(run.energy.potential / (-6.674e-11 * 3e22 / 2.0), 1.0, 1e-4);
        }
    }
}

#[test]
fn the_earth_as_a_point_gives_its_weight() {
    for run in ball(
        "duration = 0.2\ngravity = 0",
        "position = [0, 0, 0]",
        "[[attractor]]\nposition = [0, '-6371 km', 0]\nmass = 5.972e24",
    ) {
        near(run.tracked["ball"].velocity[1], -0.2 * 9.8195, 1e-3);
    }
}

#[test]
fn a_ball_falls_through_a_point_attractor_and_keeps_its_energy() {
    let toml = "world = { duration = 1, gravity = 0, ground = false }\nbody = [{ radius = 0.1, mass = 1, position = [2, 0, 0] }]
        attractor = [{ position = [0, 0, 0], mass = 1e12 }]";
    let run = summary(&scenario(toml), Backend::Cpu);
    assert!(run.warnings.is_empty() && (run.energy.residual / run.energy.initial).abs() < 0.01, "{run:?}");
}

#[test]
fn verlet_keeps_the_ledger_through_an_impulse_and_a_bounce() {
    let toml = "world = { duration = 0.15, integrator = 'verlet' }\nbody = [{ name = 'ball', radius = 0.1, mass = 1, position = [0, 0.3, 0] }]
        push = [{ body = 'ball', impulse = [0, -3, 0] }]";
    for run in on_both(toml) {
        near(run.energy.input, 4.5, 0.01);
        assert!(run.energy.damping > 5.0 && run.energy.residual.abs() < 0.1, "{:?}", run.energy);
    }
}

#[test]
fn pushes_give_their_impulses_when_they_are_due() {
    let pushes = "push = [{ body = 'ball', start = 0.1, impulse = ['1 lbf s', 0, 0] }, { body = 'ball', start = 0.2, duration = 0.05, force = [0, 0, 80] }]";
    for run in ball("duration = 0.3\ngravity = 0\nuntil = 'rest'", "position = [0, 0, 0]", pushes) {
        let ball = &run.tracked["ball"];
        near(ball.position[0], 0.2 * 4.44822 / 2.0, 1e-4);
        near(ball.velocity[2], 2.0, 1e-4);
        near(run.energy.input, run.energy.kinetic, 1e-4);
        assert_eq!(ball.peak_force, 0.0);
    }
}

#[test]
fn an_inverse_square_push_does_the_work_of_its_law() {
    let explosion = "[[explosion]]\nposition = [0, 0, 0]\nlaw = 'inverse-square'\nstrength = 30";
    for run in ball("duration = 0.6\ngravity = 0", "position = [0.6, 0.8, 0]", explosion) {
        let [x, y, _] = run.tracked["ball"].position;
        near(run.energy.kinetic, 30.0 * (1.0 - 1.0 / x.hypot(y)), 0.05);
        near(run.energy.input, run.energy.kinetic, 1e-3);
    }
}

#[test]
fn a_blast_arrives_late_and_gives_its_impulse_once_however_fast_the_body_goes() {
    // 8 kg on the ground at 4.87 m is at Z = 2, where 1 kg in free air gives 86.4 Pa s.
    let size = (1.8 * 8.0_f64).cbrt();
    let explosion = "air.density = 0\n[[explosion]]\nposition = [0, 0, 0]\nlaw = 'kinney-graham'\ntnt = 8\nground_burst = true\nstart = 0.01";
    let place = format!("position = [{}, 0, 0]", 2.0 * size);
    for run in ball("duration = 0.024\ngravity = 0", &place, explosion) {
        assert_eq!(run.tracked["ball"].velocity, [0.0; 3]);
    }
    for run in ball("duration = 0.05\ngravity = 0", &place, explosion) {
        near(run.tracked["ball"].velocity[0] / (2.0 * 86.4 * size * PI * 0.01 / 2.0), 1.0, 0.005);
        assert!(run.warnings.is_empty());
    }
    // It flees at half the speed of sound, and is caught at the same place.
    let fleeing = format!("position = [{}, 0, 0]\nvelocity = [170, 0, 0]", size - 1.7 - 0.2);
    for run in ball("duration = 0.04\ngravity = 0\ntime_step = 1e-4", &fleeing, explosion) {
        near((run.tracked["ball"].velocity[0] - 170.0) / (2.0 * 86.4 * size * PI * 0.01 / 2.0), 1.0, 0.02);
        assert!(run.warnings[0].contains("far too low"));
    }
}

#[test]
fn a_late_blast_wakes_a_pile_and_a_run_to_rest_waits_for_it() {
    let late = ["explosion.0.start=0.3", "world.until=rest", "world.duration=0.5", "pile.0.count=[2,3,4]"];
    let run = summary(&built_in("blast-wall", &late), Backend::Cpu);
    assert!(run.time == 0.5 && run.asleep == 0 && run.energy.input > 100.0, "{run:?}");
    assert!(run.energy.residual.abs() < 0.03 * run.energy.input);
}

#[test]
fn a_snapshot_holds_what_verlet_and_the_stages_need() {
    let scenario = built_in("springs", &["world.integrator=verlet", "world.duration=0.2", "push.0.start=0.05"]);
    for backend in BACKENDS {
        let mut simulation = Simulation::new(&scenario, &backend.into()).unwrap();
        simulation.advance(total_steps(&scenario, &simulation) / 2).unwrap();
        let snapshot = simulation.snapshot().unwrap();
        let end = |simulation: &mut Simulation| {
            simulation.run().and_then(|()| Summary::of(simulation)).map(|end| (end.state_hash, end.energy))
        };
        let unbroken = end(&mut simulation).unwrap();
        simulation.restore(&snapshot).unwrap();
        assert_eq!(end(&mut simulation).unwrap(), unbroken);
    }
}

#[test]
fn a_force_that_makes_no_sense_is_refused_by_its_key() {
    let refusals = [
        ("spring = [{ between = ['ball', 'bal'], stiffness = 1 }]", "did you mean `ball`"),
        ("spring = [{ between = ['ball', 'ball'], stiffness = 1 }]", "two different ends"),
        ("spring = [{ body = 'ball', anchor = [0, 0, 0], stiffness = 1e9 }]", "too long to be stable"),
        (
            "explosion = [{ position = [0, 0, 0], law = 'kinney-graham', strength = 1 }]",
            "belongs to the law \"inverse-square\"",
        ),
        ("explosion = [{ position = [0, 0, 0], law = 'kinney-graham' }]", "needs a `tnt`"),
        ("explosion = [{ position = [0, 0, 0], law = 'inverse-square', strength = 1e12 }]", "over the limit"),
        ("attractor = [{ body = 'ball', mass = 1 }]", "or else a `body`"),
        ("attractor = [{ body = 'ball' }, { body = 'ball' }]", "already"),
        ("push = [{ body = 'ball', force = [1, 0, 0] }]", "a `duration`"),
        ("air.density = nan", "finite"),
    ];
    for (table, cause) in refusals {
        let toml = format!(
            "world = {{ duration = 1, time_step = 0.001 }}\nbody = [{{ name = 'ball', radius = 0.1 }}]\n{table}"
        );
        let error = Simulation::new(&scenario(&toml), &Backend::Cpu.into()).err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains("test.toml:"), "{error}");
    }
}

#[test]
fn a_long_push_on_a_carton_gets_an_ordinary_step_and_the_speed_of_its_impulse() {
    let text = "world = { duration = 0.5, gravity = 0, ground = false }
        body = [{ name = 'carton', size = 0.3, mass = 0.4, material = 'cardboard' }, { size = 0.3, position = [0, 0, 1] }]
        push = [{ body = 'carton', force = [500, 0, 0], duration = 60 }]";
    let run = crate::summary(&crate::scenario(text), crumple::Backend::Cpu);
    assert!(run.time_step >= 1e-5, "{}", run.time_step);
    near(run.tracked["carton"].velocity[0], 500.0 / 0.4 * 0.5, 0.5);
}
