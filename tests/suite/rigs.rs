//! Sheets, mats and wraps.

use crate::{BACKENDS, all_bodies, finished, near, on_both, scenario, seeded, summary};
use crumple::{Backend, Options, Simulation, Summary};
use proptest::prelude::*;

/// A small rig with everything, and a person about to land on it.
const RIG: &str = "world = { duration = 0.12 }
    pile = [{ size = 0.6, count = [4, 2, 3], origin = [-1.2, 0, -0.9], sheets = 'cardboard', wrap = 'rope', cover = 'tarpaulin' }]
    mat = [{ size = [1.8, 0.15, 1.2], position = [0, 1.281, 0] }]
    rider = { model = 'person', mass = 80, position = [0.1, 1.5, 0.05], velocity = [0.5, -9, 0] }";

/// A plate of 80 kg meets a mat of 1 m2, 0.5 m thick, with no gravity.
fn on_a_mat(curve: &str, resilience: f64, speed: f64) -> String {
    format!(
        "world = {{ duration = 0.3, gravity = 0 }}
        materials.soft = {{ density = 2, stress_curve = {curve}, resilience = {resilience} }}
        mat = [{{ size = [1, 0.5, 1], material = 'soft' }}]
        rider = {{ mass = 80, size = [1.2, 0.2, 1.2], position = [0, 0.601, 0], velocity = [0, {}, 0] }}",
        -speed
    )
}

#[test]
fn a_mat_follows_its_curve_and_returns_its_resilience() {
    // 1000 J take the first line, of 250 J, and then 750 J on the plateau of 10 kN.
    for result in on_both(&on_a_mat("[[0.1, '10 kPa'], [0.7, '10 kPa'], [0.9, '50 kPa']]", 0.36, 5.0)) {
        let landing = result.landing.unwrap();
        near(landing.peak_g, 1e4 / 80.0 / 9.80665, 0.4);
        near(landing.depth, 0.05 + 0.075, 0.005);
        near(result.tracked["rider"].velocity[1], 0.6 * 5.0, 0.15);
        near(result.energy.residual, 0.0, 2.0);
        assert!(!landing.bottomed_out);
    }
}

#[test]
fn a_mat_that_is_pressed_through_bottoms_out() {
    // It holds 2500 J when flat.
    let landing =
        |speed: f64| summary(&scenario(&on_a_mat("[[0, 0], [1, 10000]]", 0.3, speed)), Backend::Cpu).landing.unwrap();
    assert!(!landing(6.5).bottomed_out);
    near(landing(10.0).bottoming_speed.unwrap(), (100.0 - 2.0 * 0.81 * 2500.0 / 80.0_f64).sqrt(), 0.2);
}

#[test]
fn a_ball_and_a_block_stay_on_a_mat_wherever_its_tiles_meet() {
    let text = "world = { duration = 1.5 }\nmat = [{ size = [2.4, 0.2, 1.2] }]
        body = [{ name = 'ball', radius = 0.06, mass = 2, position = [0, 0.5, 0], velocity = [0, -2, 0] },
            { name = 'block', size = 0.15, material = 'concrete', position = [-0.9, 0.3, 0], velocity = [2, -1, 0] }]";
    for result in on_both(text) {
        // Each has sunk into the foam, and neither has reached the ground.
        assert!(result.tracked["ball"].position[1] > 0.1 && result.tracked["block"].position[1] > 0.11);
        assert!(result.tracked["block"].position[0] > -0.7);
        // For a moment the ball may count on more than one tile.
        near(result.energy.residual, 0.0, 0.1 * result.energy.initial);
    }
}

#[test]
fn a_sheet_sags_as_a_beam_does() {
    // Between two knife edges, 1 m apart: 5 w L^4 / 384 D.
    let text = "world = { duration = 3, ground = false, sleep = false }
        body = [{ size = [0.01, 0.1, 1], position = [-0.505, -0.05, 0], fixed = true, material = 'teflon' },
            { size = [0.01, 0.1, 1], position = [0.505, -0.05, 0], fixed = true, material = 'teflon' }]
        sheet = [{ size = [1.04, 0.13], position = [0, 0.002, 0], tile = 0.13 }]";
    let mut run = Simulation::new(&scenario(text), &Backend::Cpu.into()).unwrap();
    // It swings about its place of rest.
    let mut heights = Vec::new();
    while !run.is_finished() {
        run.run_for(50).unwrap();
        heights.push(run.body(5).unwrap().position[1] - 0.002);
    }
    let (sag, bending) = (-heights.iter().sum::<f64>() / heights.len() as f64, 5604.0 / 0.005 * 0.002_f64.powi(2));
    near(sag / (5.0 * 0.68 * 9.81 / (384.0 * bending)), 0.98, 0.1);
}

#[test]
fn a_sheet_does_not_soften_a_box_and_spreads_a_load_over_its_neighbours() {
    let landing = |count: u32, cover: &str| {
        let text = format!(
            "world = {{ duration = 0.25 }}
            pile = [{{ size = 0.5, count = [{count}, 1, {count}], origin = [{0}, 0, {0}]{cover} }}]
            rider = {{ mass = 40, size = [0.48, 0.2, 0.48], position = [0, 0.61, 0], velocity = [0, -3, 0] }}",
            -0.25 * f64::from(count)
        );
        summary(&scenario(&text), Backend::Cpu).landing.unwrap()
    };
    let (bare, covered) = (landing(1, ""), landing(1, ", cover = 'cardboard'"));
    near(covered.peak_g / bare.peak_g, 1.0, 0.1);
    near(covered.depth / bare.depth, 1.0, 0.15);
    assert!(landing(5, ", cover = 'cardboard'").depth < 0.85 * landing(5, "").depth);
}

#[test]
fn a_dressed_pile_starts_asleep_and_the_ground_bears_all_of_it() {
    let text = "world = { duration = 0.2 }
        pile = [{ size = 0.5, count = [3, 3, 2], sheets = 'cardboard', wrap = 'film', cover = 'tarpaulin' }]";
    for result in on_both(text) {
        assert_eq!((result.bodies, result.asleep), (36, 36));
        near(result.ground_force[1], 9.81 * (18.0 * 1.5 * 0.68 + 1.5 * (2.0 * 0.68 + 0.6)), 0.5);
    }
}

#[test]
fn a_wrap_holds_boxes_that_would_scatter_until_it_parts() {
    let width = |wrap: &str, speed: f64| {
        let text = format!(
            "world = {{ duration = 0.5, ground = 'ice' }}
            pile = [{{ size = 0.5, count = [3, 1, 3], fill = 5, velocity_spread = {speed}{wrap} }}]"
        );
        let mut run = finished(&scenario(&text), Backend::Cpu);
        assert!(run.energy().is_ok() && run.warnings().is_empty());
        let places =
            Vec::from_iter(all_bodies(&mut run).iter().map(|body| glam::DVec3::from(body.position).with_y(0.0)));
        places.iter().flat_map(|a| places.iter().map(|b| a.distance(*b))).fold(0.0, f64::max)
    };
    // The corner boxes start 1.41 m apart.
    assert!(width("", 1.5) > 1.7 && width(", wrap = 'rope'", 1.5) < 1.5 && width(", wrap = 'film'", 1.5) < 1.5);
    assert!(width(", wrap = 'film'", 12.0) > 3.0);
}

#[test]
fn a_whole_rig_keeps_the_step_of_its_boxes_and_passes_verify() {
    let result = summary(&scenario(RIG), Backend::Cpu);
    assert!(result.time_step >= 2e-4 && result.boxes.crushing > 0 && result.warnings.is_empty());
    near(result.energy.residual, 0.0, 0.02 * 0.5 * 80.0 * 81.0);
    let report = crumple::verify(&scenario(RIG), &Options::default(), |_| ()).unwrap();
    assert!(
        report.passed && report.passes.iter().any(|pass| pass.pass == "joints" && pass.compared > 0),
        "{:?}",
        report.difference
    );
}

#[test]
fn a_rig_goes_on_from_a_checkpoint_to_the_bit() {
    let (folder, scenario) = (tempfile::tempdir().unwrap(), scenario(&RIG.replace("0.12", "0.04")));
    for backend in BACKENDS {
        let (mut run, path) = (Simulation::new(&scenario, &backend.into()).unwrap(), folder.path().join("rig.ckpt"));
        run.run_for(111).and_then(|()| run.save_checkpoint(&path)).and_then(|()| run.run()).unwrap();
        let mut resumed = Simulation::new(&scenario, &backend.into()).unwrap();
        resumed.resume(&path).and_then(|()| resumed.run()).unwrap();
        let [whole, resumed] = [run, resumed].map(|mut run| Summary::of(&mut run).unwrap());
        assert_eq!(
            (whole.state_hash, whole.landing, whole.energy),
            (resumed.state_hash, resumed.landing, resumed.energy)
        );
    }
}

#[test]
fn a_table_named_foam_is_a_solid_where_there_is_no_mat() {
    let text = "world = { duration = 0.01 }\nmaterials.foam = { stiffness = 20000 }\nbody = [{ name = 'a', size = 0.1, material = 'foam' }]";
    near(summary(&scenario(text), Backend::Cpu).tracked["a"].mass, 1.0, 1e-9);
}

#[test]
fn a_sheet_or_a_mat_that_makes_no_sense_is_refused_by_name() {
    for (tables, words) in [
        ("sheet = [{ size = [1, 0.004, 1] }]", "must be two lengths"),
        ("sheet = [{ size = [1, 1], material = 'wood' }]", "no sheet can be made of `wood`"),
        ("sheet = [{ size = [900, 900], tile = 0.01 }]", "`sheet.0` takes the scenario over the limit"),
        (
            "sheet = [{ size = [1, 1] }]\nmaterials.cardboard.areal_density = 1e-4",
            "`sheet.0` cannot be stable at any sensible step",
        ),
        ("mat = [{ size = 1, material = 'rubber' }]", "`rubber` is no foam"),
        ("mat = [{ size = 1 }]\nmaterials.foam.stress_curve = [[0.5, 9], [0.4, 10]]", "does not rise from [0.5, 9.0]"),
        (
            "mat = [{ size = 1 }]\nmaterials.foam.stress_curve = [[0.5, 1e9]]",
            "`mat.0` cannot be stable at any sensible step",
        ),
        ("body = [{ size = 1, material = 'foam' }]", "a material for a [[mat]]"),
        ("pile = [{ radius = 1, count = [2, 2, 2], wrap = 'rope' }]", "`pile.0.wrap` is for a pile of boxes"),
    ] {
        let made = crumple::Scenario::parse("test.toml", &format!("world.duration = 1\n{tables}"), &[]);
        let error = made.and_then(|made| Simulation::new(&made, &Backend::Cpu.into())).err().unwrap().to_string();
        assert!(error.contains(words) && error.contains("test.toml:"), "{tables}: {error}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn nothing_falls_through_a_tarpaulin_over_a_pit(
        is_round: bool,
        size in 0.06..0.25_f64,
        place in [-0.3..0.3, -0.3..0.3_f64],
        speed in 0.0..4.0_f64,
    ) {
        // Four heavy beams hold its edges down.
        let beams = |height: f64, keys: &str| {
            [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(|(x, z): (f64, f64)| {
                let size = [1.4 - 1.1 * x.abs(), 0.1, 1.4 - 1.1 * z.abs()];
                format!("{{ size = {size:?}, position = [{}, {height}, {}], {keys} }}", 0.9 * x, 0.9 * z)
            }).join(", ")
        };
        let shape = if is_round { format!("radius = {}", size / 2.0) } else { format!("size = {size}") };
        let text = format!(
            "world = {{ duration = 0.6, ground = false }}
            sheet = [{{ size = [2.1, 2.1], position = [0, 0.0005, 0], material = 'tarpaulin' }}]
            body = [{{ name = 'a', {shape}, material = 'wood', position = [{}, 0.2, {}], velocity = [0.5, {}, 0] }}, {}, {}]",
            place[0], place[1], -speed, beams(-0.05, "fixed = true, material = 'rubber'"), beams(0.051, "material = 'rubber'"),
        );
        let result = summary(&scenario(&text), Backend::Cpu);
        prop_assert!(result.tracked["a"].position[1] > -0.35 && result.warnings.is_empty(), "{:?}", (&result.tracked, result.warnings));
    }
}
