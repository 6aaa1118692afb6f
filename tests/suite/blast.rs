//! Shelter, where a blast's load acts, what it crushes, and its defaults.

use crate::{BACKENDS, built_in, near, on_both, scenario, seeded, summary};
use crumple::{Backend, CrushState, Options, Simulation, Summary};
use proptest::prelude::*;
use std::f64::consts::PI;

const CHARGE: &str = "explosion = [{ position = [0, 0, 0], law = 'kinney-graham', tnt = 1 }]";
const WALL: &str = "{ size = [0.2, 2, 2], position = [4, 0, 0], material = 'concrete', fixed = true }";
/// What that charge gives a ball of 1 kg and radius 0.1 m at 5 m, in m/s; and its overpressure there.
const OPEN: (f64, f64) = (2.0 * 38.9 * PI * 0.01, 29_238.0);

fn in_space(duration: f64, tables: &str) -> [Summary; 2] {
    on_both(&format!("world = {{ duration = {duration}, gravity = 0, ground = false }}\n{tables}"))
}

fn ball(name: &str, keys: &str) -> String {
    format!("{{ name = '{name}', radius = 0.1, mass = 1, {keys} }}")
}

#[test]
fn a_wall_shelters_from_each_law_and_from_the_wind() {
    let balls = [ball("behind", "position = [5, 0, 0]"), ball("open", "position = [3, 4, 0]")].join(", ");
    let push = "explosion = [{ position = [0, 0, 0], law = 'inverse-square', strength = 250 }]";
    let of_wind = 0.5 * 1.225 * 0.47 * PI * 0.01 * 100.0 * 0.02;
    for (source, speed) in [(CHARGE, OPEN.0), (push, 0.2), ("air.wind = [10, 0, 0]", of_wind)] {
        for run in in_space(0.02, &format!("{source}\nbody = [{WALL}, {balls}]")) {
            let [behind, open] = ["behind", "open"].map(|name| &run.tracked[name]);
            near(open.velocity[0].hypot(open.velocity[1]) / speed, 1.0, 0.005);
            assert_eq!((behind.velocity, behind.overpressure), ([0.0; 3], 0.0));
            for pressure in [open.overpressure, behind.unsheltered_overpressure] {
                near(pressure, if source == CHARGE { OPEN.1 } else { 0.0 }, 30.0);
            }
        }
    }
}

#[test]
fn a_gauge_reads_nothing_until_the_front_comes_and_adds_fronts_that_come_together() {
    let charge = |z: f64| format!("{{ position = [0, 0, {z}], law = 'kinney-graham', tnt = 1 }}");
    let tables = format!(
        "explosion = [{}, {}]\nbody = [{}]",
        charge(3.0),
        charge(-3.0),
        ball("gauge", "position = [4, 0, 0], fixed = true")
    );
    for (duration, fronts) in [(0.014, 0.0), (0.016, 2.0)] {
        in_space(duration, &tables)
            .iter()
            .for_each(|run| near(run.tracked["gauge"].overpressure, fronts * OPEN.1, 30.0));
    }
}

#[test]
fn shelter_is_judged_where_a_body_is_when_the_front_meets_it() {
    // In the 15 ms, one leaves the wall's shadow and the other enters it.
    let leaves = ball("leaves", "position = [5, 0, 1], velocity = [0, 0, 40]");
    let enters = ball("enters", "position = [5, 1.6, 0], velocity = [0, -40, 0]");
    for run in in_space(0.02, &format!("{CHARGE}\nbody = [{WALL}, {leaves}, {enters}]")) {
        assert!(run.tracked["leaves"].velocity[0] > 0.85 * OPEN.0 && run.tracked["enters"].velocity[0] == 0.0);
    }
}

#[test]
fn the_wind_finds_a_sleeper_once_its_shelter_has_gone() {
    let toml = "world = { duration = 0.6, ground = 'ice', time_step = 5e-4 }
        air.wind = [20, 0, 0]
        body = [{ name = 'box', size = 0.3, position = [1, 0.15, 0] },
                { name = 'screen', size = 0.6, mass = 100, position = [0, 0.3, 0] }]
        push = [{ body = 'screen', start = 0.3, impulse = [0, 0, 600] }]";
    for backend in BACKENDS {
        let mut simulation = Simulation::new(&scenario(toml), &backend.into()).unwrap();
        simulation.advance(600).unwrap();
        assert_eq!(simulation.body(0).unwrap().velocity, [0.0; 3]);
        simulation.run().unwrap();
        assert!(simulation.body(0).unwrap().velocity[0] > 2.0);
    }
}

#[test]
fn what_holds_or_touches_the_charge_shelters_nothing() {
    for x in [0.0, 0.5] {
        let holder = format!("{{ size = 1, position = [{x}, 0, 0], material = 'concrete', fixed = true }}");
        for run in in_space(0.02, &format!("{CHARGE}\nbody = [{holder}, {}]", ball("ball", "position = [5, 0, 0]"))) {
            near(run.tracked["ball"].velocity[0], OPEN.0, 0.01);
        }
    }
}

#[test]
fn fragments_that_are_born_in_shelter_have_it() {
    let tables = format!(
        "{CHARGE}\nshatter = [{{ body = 'b', start = 0.005, count = 8 }}]\nbody = [{WALL}, {}]",
        ball("b", "position = [5, 0, 0]")
    );
    in_space(0.02, &tables).iter().for_each(|run| near(run.energy.kinetic, 0.0, 1e-9));
}

#[test]
fn a_plank_turns_as_the_integral_of_its_load_says() {
    let plank =
        "body = [{ name = 'plank', size = [0.05, 0.2, 4], mass = 200, material = 'wood', position = [1.525, 0, 2] }]";
    let impulse = |z: f64| 6.7 * (1.0 + (z / 0.23).powi(4)).sqrt() / (z * z * (1.0 + (z / 1.55).powi(3)).cbrt());
    let strips = (0..400).map(|at| (0.01 * (f64::from(at) + 0.5), 0.002)).map(|(z, area): (f64, f64)| {
        let along = 2.0 * impulse(z.hypot(1.5)) * area * 1.5 / z.hypot(1.5).powi(2);
        (along * 1.5, along * (1.5 * (z - 2.0) + 0.025 * z))
    });
    let (momentum, turning) = strips.fold((0.0, 0.0), |sum, strip| (sum.0 + strip.0, sum.1 + strip.1));
    for run in in_space(0.012, &format!("{CHARGE}\n{plank}")) {
        let plank = &run.tracked["plank"];
        near(200.0 * plank.velocity[0] / momentum, 1.0, 0.01);
        near(200.0 * 16.0 / 12.0 * plank.angular_velocity[1] / turning, 1.0, 0.02);
        near(plank.angular_velocity[0].hypot(plank.angular_velocity[2]), 0.0, 1e-4);
        near(run.energy.residual / run.energy.input, 0.0, 1e-3);
    }
}

#[test]
fn a_box_buckles_where_the_reflected_pressure_is_over_its_strength() {
    // Its face is at 5 m. A free box bears half of the load on that face, and a fixed one all.
    for (fixed, share) in [(false, 0.5), (true, 1.0)] {
        for (margin, state) in [(1.05, CrushState::Intact), (0.95, CrushState::Crushing)] {
            let tables = format!(
                "{CHARGE}\nmaterials.cardboard.strength = {}\nbody = [{{ name = 'box', size = 0.3, position = [5.15, 0, 0], fixed = {fixed} }}]",
                margin * share * 2.0 * OPEN.1 * 0.09
            );
            for run in in_space(0.018, &tables) {
                let size = run.tracked["box"].size;
                assert_eq!((run.tracked["box"].state, size[0] < 0.29), (state, margin < 1.0), "{fixed} {size:?}");
                near(size[1], 0.3, 1e-3);
            }
        }
    }
}

#[test]
fn a_charge_on_the_ground_or_a_deck_is_a_ground_burst_unless_it_is_said_not_to_be() {
    let deck = "{ size = [4, 0.2, 4], position = [0, 9.9, 0], material = 'concrete', fixed = true }";
    let pressure = |height: f64, keys: &str| {
        let gauge = ball("gauge", &format!("position = [5, {}, 0], fixed = true", height + 0.2));
        let charge = format!("explosion = [{{ position = [0, {height}, 0], law = 'kinney-graham', {keys} }}]");
        summary(&scenario(&format!("world.duration = 0.02\n{charge}\nbody = [{deck}, {gauge}]")), Backend::Cpu).tracked
            ["gauge"]
            .overpressure
    };
    let [free, doubled] = ["tnt = 1", "tnt = 1.8"].map(|keys| pressure(3.0, keys));
    for (height, keys, want) in [
        (0.0, "tnt = 1", doubled),
        (0.4, "tnt = 1", doubled),
        (0.6, "tnt = 1", free),
        (10.0, "tnt = 1", doubled),
        (0.0, "tnt = 1, ground_burst = false", free),
    ] {
        near(pressure(height, keys), want, 1.0);
    }
}

#[test]
fn the_bunker_agrees_with_its_twins() {
    let report = crumple::verify(
        &built_in("bunker", &["world.duration=0.03", "pile.0.count=[2,2,16]"]),
        &Options::default(),
        |_| (),
    )
    .unwrap();
    assert!(report.passed, "{:?}", report.difference);
    assert!(report.passes.iter().any(|each| each.pass == "shelter" && each.compared > 100 + 20 * each.borderline));
}

#[test]
fn a_released_checkpoint_gains_shelter_and_keeps_its_fragments() {
    let mut scenario = scenario(include_str!("../fixtures/format-1-burst.toml"));
    scenario.world.duration = 0.02;
    let mut simulation = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
    simulation.resume(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1-burst.ckpt")).unwrap();
    simulation.run().unwrap();
    near(simulation.body(1).unwrap().velocity[0], 0.0, 0.0);
    near(simulation.body(2).unwrap().velocity[0], -OPEN.0, 0.01);
    let early = simulation.bodies(5..17).unwrap();
    near(early.iter().map(|each| each.mass * each.velocity[0]).sum(), 0.0, 0.01);
    let energy = simulation.energy().unwrap();
    near(energy.residual / energy.input, 0.0, 0.01);
}

proptest! {
    #![proptest_config(seeded(8))]

    /// However a plate is cut into tiles and layers, it gets the force of the wind on its outline.
    #[test]
    fn an_outline_counts_once(count in [1..5_u32, 1..5_u32, 1..5_u32], wind in [3.0..9.0_f64, -4.0..4.0_f64, -4.0..4.0_f64]) {
        let size = count.map(|count| 1.0 / f64::from(count));
        let toml = format!(
            "world = {{ duration = 1e-4, time_step = 1e-4, gravity = 0, ground = false, rotation = false }}
             air.wind = {wind:?}
             pile = [{{ size = {size:?}, count = {count:?}, mass = 1 }}]"
        );
        let mut simulation = crate::finished(&scenario(&toml), Backend::Cpu);
        let momentum: f64 = crate::all_bodies(&mut simulation).iter().map(|body| body.velocity[0]).sum();
        let outline_times_speed: f64 = wind.iter().map(|part| part.abs()).sum();
        near(momentum / (1e-4 * 0.5 * 1.225 * 1.05 * outline_times_speed * wind[0]), 1.0, 0.005);
    }

    /// Bodies of every size, in every direction from the charge. A small ball is hidden if the line to its centre is.
    #[test]
    fn the_light_buffer_misses_nothing(seed in 0..1000_u64) {
        let toml = format!(
            "world = {{ duration = 1e-4, time_step = 1e-4, gravity = 0, ground = false, seed = {seed} }}
             explosion = [{{ position = [0, 0, 0], law = 'inverse-square', strength = 1e-3 }}]
             cloud = [{{ count = 150, region = [[-3, -3, -3], [3, 3, 3]], radius_range = [0.02, 0.5] }},
                      {{ count = 300, region = [[-5, -5, -5], [5, 5, 5]], radius_range = [0.001, 0.001] }}]"
        );
        let bodies = crate::all_bodies(&mut crate::finished(&scenario(&toml), Backend::Cpu));
        let centre = |body: &crumple::BodyState| glam::DVec3::from(body.position);
        for own in bodies.iter().filter(|body| body.size[0] < 0.003) {
            let others = bodies.iter().filter(|other| other.id != own.id && centre(other).length() > 0.5 * other.size[0]);
            let clearance = |other: &crumple::BodyState| {
                let along = (centre(other).dot(centre(own)) / centre(own).length_squared()).clamp(0.0, 1.0);
                centre(other).distance(along * centre(own)) - 0.5 * other.size[0]
            };
            let least = others.map(clearance).fold(f64::MAX, f64::min);
            prop_assert!(least.abs() < 0.002 || (least < 0.0) == (own.velocity == [0.0; 3]), "{own:?}");
        }
    }
}
