//! The g-load is what an accelerometer on the rider reads, and each injury measure has its own filter.

use crate::{BACKENDS, near, on_both, scenario};
use crumple::{Landing, Simulation, Summary};

const G: f64 = 9.80665;

fn adrift(duration: f64, rider: &str, tables: &str) -> [Landing; 2] {
    let world = format!("world = {{ duration = {duration}, gravity = 0, ground = false, time_step = 1e-4 }}");
    on_both(&format!("{world}\nrider = {{ mass = 80, position = [0, 0, 0], {rider} }}\n{tables}"))
        .map(|run| run.landing.unwrap())
}

fn push(start: f64, duration: f64, level: [f64; 3]) -> String {
    let force = level.map(|part| part * 80.0 * G);
    format!("push = [{{ body = 'rider', start = {start}, duration = {duration}, force = {force:?} }}]")
}

#[test]
fn it_reads_a_push_a_spring_and_drag_but_not_gravity() {
    for (rider, tables, want) in [
        ("", push(0.0, 1.0, [0.0, 0.0, 12.0]), 12.0),
        (
            "",
            "spring = [{ body = 'rider', anchor = [0, 11, 0], stiffness = 800, rest_length = 1 }]".to_owned(),
            100.0 / G,
        ),
        (
            "size = 1, velocity = [30, 0, 0]",
            "air.density = 1\nmaterials.rigid.drag_coefficient = 1".to_owned(),
            450.0 / 80.0 / G,
        ),
        ("", "attractor = [{ position = [0, -10, 0], mass = 3e13 }]".to_owned(), 0.0),
    ] {
        adrift(0.03, rider, &tables).into_iter().for_each(|landing| near(landing.peak_g, want, 0.01 * want));
    }
}

#[test]
fn a_sharp_blow_counts_in_the_hic_and_the_clip() {
    for landing in adrift(0.04, "", &push(0.02, 0.004, [200.0, 0.0, 0.0])) {
        near(landing.hic15, 0.004 * 200_f64.powf(2.5), 0.05 * landing.hic15);
        near(landing.clip_3ms_g, 170.0, 30.0);
        assert_eq!(landing.exceeded, ["3 ms clip", "HIC15"]);
    }
}

#[test]
fn the_dri_is_along_the_spine_as_the_rider_is_turned() {
    // A step of 20 g overshoots by exp(-pi z / sqrt(1 - z^2)).
    let step = 20.0 * (1.0 + (-std::f64::consts::PI * 0.224 / (1.0 - 0.224_f64.powi(2)).sqrt()).exp());
    let on_its_tail = "orientation = [0, 0, 0.70710678, 0.70710678]";
    for (rider, want) in [
        (String::new(), step),
        ("spine = [2, 0, 0]".to_owned(), 0.0),
        (on_its_tail.to_owned(), 0.0),
        (format!("spine = [2, 0, 0], {on_its_tail}"), step),
    ] {
        for landing in adrift(0.08, &rider, &push(0.0, 1.0, [0.0, 20.0, 0.0])) {
            near(landing.dri, want, 0.05);
            assert_eq!(landing.exceeded.contains(&"DRI"), want > 0.0);
        }
    }
}

#[test]
fn a_programs_impulse_reads_as_a_scenarios_does() {
    let [want, _] = adrift(0.04, "", "push = [{ body = 'rider', start = 0.02, impulse = [80, 0, 0] }]");
    let world = "world = { duration = 0.04, gravity = 0, ground = false, time_step = 1e-4 }";
    for backend in BACKENDS {
        let alone = scenario(&format!("{world}\nrider = {{ mass = 80, position = [0, 0, 0] }}"));
        let mut simulation = Simulation::new(&alone, &backend.into()).unwrap();
        simulation.advance(201).unwrap();
        simulation.apply_impulse(0, [80.0, 0.0, 0.0], None).unwrap();
        simulation.run().unwrap();
        near(Summary::of(&mut simulation).unwrap().landing.unwrap().peak_g, want.peak_g, 1e-3 * want.peak_g);
    }
}
