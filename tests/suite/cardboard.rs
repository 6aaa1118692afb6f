//! Crush curves, trapped air, the flutes and stacking, against closed forms.

use crate::{BACKENDS, finished, near, on_both, scenario, seeded, summary};
use crumple::{Backend, Options, Scenario, Simulation};
use proptest::prelude::*;

/// A smooth platen presses a cube of this side.
fn pressed(board: &str, side: f64, speed: f64, strain: f64) -> String {
    format!(
        "world = {{ duration = {}, ground = 'smooth' }}
        materials.smooth = {{ static_friction = 0 }}
        materials.cardboard = {{ {board} }}
        body = [{{ name = 'platen', material = 'smooth', size = [2, 0.1, 2], position = [0, {}, 0], motion = {{ velocity = [0, {}, 0] }} }},
            {{ name = 'box', size = {side} }}]",
        strain * side / speed,
        side + 0.05,
        -speed
    )
}

fn load(text: &str) -> f64 {
    summary(&scenario(text), Backend::Cpu).tracked["platen"].force[1]
}

fn refusal(result: crumple::Result<Scenario>) -> String {
    result.and_then(|own| Simulation::new(&own, &Backend::Cpu.into())).err().unwrap().to_string()
}

const CURVE: &str = "strength = 2000, crush_curve = [[0, 0], [0.01, 0.2], [0.04, 1], [0.2, 0.2], [0.8, 0.5], [0.9, 1]]";

#[test]
fn a_box_follows_its_crush_curve_and_spends_the_area_under_it() {
    for (strain, share) in [(0.12, 0.6), (0.5, 0.35), (0.85, 0.75)] {
        for result in on_both(&pressed(CURVE, 0.3, 0.6, strain)) {
            near(result.tracked["platen"].force[1], 2000.0 * share, 50.0);
            near(result.energy.residual, 0.0, 0.01 * result.energy.input);
        }
    }
    near(
        summary(&scenario(&pressed(CURVE, 0.3, 0.3, 0.8)), Backend::Cpu).energy.input,
        600.0 * (0.02 + 0.096 + 0.21),
        4.0,
    );
}

#[test]
fn a_press_test_reads_as_machines_write_it_and_scales_as_mckee_does() {
    // The platen travels 5 mm before it meets a box 40 cm high, and comes back at the end.
    let force = |travel: f64| match (travel - 5.0) / 400.0 {
        strain if strain < 0.025 => 3000.0 * strain.max(0.0) / 0.025,
        strain => 750.0 + 2250.0 * (1.0 - (strain - 0.025) / 0.1).max(0.0),
    };
    let rows = |row: &dyn Fn(f64, f64) -> String| {
        let back = [(200.0, 100.0), (0.0, 0.0)];
        String::from_iter(
            (0..300).map(f64::from).map(|travel| (travel, force(travel))).chain(back).map(|(x, y)| row(x, y) + "\n"),
        )
    };
    let folder = tempfile::tempdir().unwrap();
    let read = |table: &str, keys: &str, side: f64| {
        std::fs::write(folder.path().join("press.csv"), table).unwrap();
        let text = pressed(&format!("crush_curve = 'press.csv'{keys}"), side, 1.0, 0.5);
        Scenario::parse(folder.path().join("a.toml").to_str().unwrap(), &text, &[])
    };
    let plain = format!("travel (mm),force (N)\n{}", rows(&|x, y| format!("{x},{y}")));
    let machine = format!(
        "Box 1\n\nTime;Extension;Load\n(s);(mm);(kN)\n{}",
        rows(&|x, y| format!("1;{};{:.4}", -x, -y / 1e3).replace('.', ","))
    );
    for (table, side) in [(&plain, 0.4), (&machine, 0.4), (&plain, 0.8_f64)] {
        let result = summary(&read(table, ", tested_size = '40 cm'", side).unwrap(), Backend::Cpu);
        let scale = (side / 0.4).powf(0.4924);
        near(result.tracked["box"].strength.unwrap(), 3000.0 * scale, 1.0);
        near(result.tracked["platen"].force[1], 750.0 * scale, 15.0);
    }
    for (table, keys, words) in [
        (&plain[..], "", "tested_size"),
        (&plain, ", tested_size = 0.4, strength = 1", "press test as well"),
        (&plain.replace(" (mm)", ""), ", tested_size = 0.4", "put its unit in the heading"),
        ("travel,force\n0,0\n0.2,0", ", tested_size = 0.4", "shows no force"),
        ("travel,force", ", tested_size = 0.4", "shows no force"),
        ("a,b\n0,0", ", tested_size = 0.4", "no column `travel`"),
    ] {
        let message = refusal(read(table, keys, 0.4));
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn sealed_air_is_adiabatic_until_the_box_bursts() {
    let sealed = |burst: f64, strain| {
        pressed(
            &format!("strength = 2000, peak_strain = 0.001, vent_area = 0, burst_pressure = {burst}"),
            0.3,
            0.6,
            strain,
        )
    };
    let pressure = 101_325.0 * (0.7_f64.powf(-1.4) - 1.0);
    for result in on_both(&sealed(1.1 * pressure, 0.3)) {
        near(result.tracked["platen"].force[1], 600.0 + 0.09 * pressure, 120.0);
    }
    for result in on_both(&sealed(0.9 * pressure, 0.3)) {
        near(result.tracked["platen"].force[1], 600.0, 15.0);
    }
}

#[test]
fn vented_air_resists_as_an_orifice_does_at_any_step() {
    // Air of the density rho leaves as fast as the lid sweeps it: p = rho (v / Cd a)^2 / 2.
    for (vent, speed, step) in [(0.1, 3.0, 2e-4), (0.1, 3.0, 1e-5), (0.3, 6.0, 2e-4), (3.0, 3.0, 2e-4_f64)] {
        let mut own = scenario(&pressed(&format!("strength = 2000, vent_area = {vent}"), 0.6, speed, 0.6));
        own.world.time_step = Some(step);
        let (result, air) = (summary(&own, Backend::Cpu), 0.36 * 1.225 * (speed / (0.6 * vent)).powi(2) / 2.0);
        near(result.tracked["platen"].force[1], 600.0 + air, 12.0 + 0.05 * air);
        near(result.energy.residual, 0.0, 0.02 * result.energy.input);
    }
}

#[test]
fn a_box_on_its_side_bears_its_side_strength() {
    let text = pressed("strength = 2000, side_strength = 0.4", 0.3, 0.6, 0.5);
    near(load(&text), 600.0, 12.0);
    near(load(&text.replace("size = 0.3", "size = 0.3, orientation = [0, 0, 0.70710678, 0.70710678]")), 240.0, 8.0);
}

#[test]
fn a_box_off_its_neighbours_corners_loses_peak_strength_and_keeps_its_plateau() {
    let stacked = |board: &str, shift: f64, strain: f64| {
        let under = format!(
            "size = 0.3, position = [0, 0.45, 0] }}, {{ size = 0.3, fixed = true, material = 'strong', position = [{shift}, 0.15, 0] }}"
        );
        pressed(board, 0.3, 0.1, strain)
            .replace("[0, 0.35, 0]", "[0, 0.65, 0]")
            .replace("static_friction = 0", "static_friction = 0.4")
            .replace("size = 0.3 }", &under)
            + "\nmaterials.strong = { strength = 1e5 }"
    };
    for (board, shift, kept) in [
        ("strength = 2000", 0.0, 1.0),
        ("strength = 2000", 0.012, 0.9),
        ("strength = 2000", 0.06, 0.58),
        (CURVE, 0.03, 0.75),
        ("strength = 2000, offset_loss = 0", 0.03, 1.0),
    ] {
        near(
            summary(&scenario(&stacked(board, shift, 0.08)), Backend::Cpu).tracked["platen"].peak_force,
            2000.0 * kept,
            50.0,
        );
    }
    near(load(&stacked("strength = 2000", 0.012, 0.3)), 600.0, 30.0);
    let strength = |pattern: &str| {
        let text = format!(
            "world.duration = 0.001\nmaterials.cardboard.strength = 1000\npile = [{{ size = 0.3, count = [3, 2, 1], pattern = '{pattern}' }}]"
        );
        finished(&scenario(&text), Backend::Cpu).body(0).unwrap().strength.unwrap().round()
    };
    assert_eq!([strength("columns"), strength("brick")], [1000.0, 580.0]);
}

#[test]
fn a_landing_on_measured_boxes_passes_verify_and_resumes_to_the_bit() {
    let own = scenario(&format!(
        "world.duration = 0.15\nmaterials.cardboard = {{ {CURVE}, vent_area = 0.04, burst_pressure = '12 kPa', side_strength = 0.6 }}
        pile = [{{ size = 0.4, count = [3, 3, 2], pattern = 'brick' }}]
        rider = {{ mass = 120, size = [0.9, 0.3, 0.6], position = [0.6, 1.36, 0.4], velocity = [1, -9, 0], rotation = true }}"
    ));
    let report = crumple::verify(&own, &Options::default(), |_| ()).unwrap();
    assert!(report.passed, "{:?}", report.difference);
    for backend in BACKENDS {
        let (mut run, file) = (Simulation::new(&own, &backend.into()).unwrap(), tempfile::tempdir().unwrap());
        run.advance(200).unwrap();
        run.save_checkpoint(file.path().join("a")).unwrap();
        let mut resumed = Simulation::new(&own, &backend.into()).unwrap();
        resumed.resume(file.path().join("a")).unwrap();
        resumed.run().unwrap();
        assert_eq!(crumple::Summary::of(&mut resumed).unwrap().state_hash, summary(&own, backend).state_hash);
    }
}

#[test]
fn a_board_that_makes_no_sense_is_refused_by_its_key() {
    for (board, words) in [
        ("crush_curve = [[0, 0], [0.5, 1], [0.9, 1]]", "to a peak"),
        ("crush_curve = [[0.05, 1], [0.04, 0.3]]", "does not rise"),
        ("crush_curve = [[0.05, 1]]", "ends too soon"),
        ("crush_curve = []", "to a peak"),
        ("crush_curve = [[0.05, 2000], [0.9, 600]]", "times the strength"),
        ("burst_pressure = '1 kPa'", "vent_area"),
        ("tested_size = 0.3", "strength"),
        ("vent_area = -1", "vent_area"),
    ] {
        let message = refusal(Scenario::parse("a.toml", &pressed(board, 0.3, 1.0, 0.1), &[]));
        assert!(message.contains(words) && message.contains("a.toml:3"), "{message}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]
    #[test]
    fn any_crush_curve_is_followed(peak in 0.01..0.08_f64, shares in [0.1..0.7_f64, 0.1..0.7], at in 0.1..0.9_f64) {
        let board = format!("strength = 3000, crush_curve = [[{peak}, 1], [0.2, {}], [0.8, {}], [0.9, 1]]", shares[0], shares[1]);
        near(load(&pressed(&board, 0.4, 0.8, 0.2 + 0.6 * at)), 3000.0 * (shares[0] + at * (shares[1] - shares[0])), 40.0);
    }
}
