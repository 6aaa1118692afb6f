//! The verdict on a landing.

use crate::{built_in, near, on_both, scenario, summary};
use crumple::{Backend, Landing};

fn landing(toml: &str) -> Landing {
    summary(&scenario(toml), Backend::Cpu).landing.unwrap()
}

#[test]
fn a_constant_plateau_gives_its_force_over_the_mass() {
    for run in on_both(
        "world = { duration = 0.12, rotation = false }
         materials.cardboard = { strength = 10000, plateau = 1 }
         body = [{ size = 1 }]
         rider = { mass = 100, size = 0.999, position = [0, 1.5, 0], velocity = [0, -8, 0] }",
    ) {
        let (landing, level) = (run.landing.unwrap(), 10000.0 / 100.0 / 9.80665);
        near(landing.clip_3ms_g, level, 0.06 * level);
        near(landing.hic15, 0.015 * level.powf(2.5), 0.1 * landing.hic15);
        assert!(!landing.bottomed_out && !landing.left_pile && landing.peak_g >= landing.clip_3ms_g);
    }
}

#[test]
fn a_deep_pile_stops_a_fall() {
    let landing = landing(
        "world = { duration = 6, until = 'rest' }
         pile = [{ size = 0.5, count = [4, 4, 4] }]
         rider = { mass = 80, size = [1.8, 0.3, 0.6], position = [1, 2.2, 1], velocity = [0, -9, 0] }",
    );
    assert!(landing.stopped() && landing.peak_g > 5.0 && landing.peak_g == landing.cushioned_peak_g, "{landing:?}");
}

#[test]
fn a_rider_meets_the_ground_directly_or_through_compacted_boxes() {
    let rider = "rider = { mass = 100, size = 0.9, position = [0.5, 1.46, 0.5], velocity = [0, -6, 0] }";
    let free_fall = (36.0_f64 + 2.0 * 9.81 * 1.01).sqrt();
    let bare = landing(&format!("world.duration = 0.2\n{rider}"));
    near(bare.bottoming_speed.unwrap(), free_fall, 0.02);
    let flattened = landing(&format!(
        "world.duration = 0.2\npile = [{{ size = 0.5, count = [2, 2, 2], material = 'cardboard-ideal' }}]\n{rider}"
    ));
    assert!((4.0..free_fall).contains(&flattened.bottoming_speed.unwrap()), "{flattened:?}");
    assert!(flattened.cushioned_peak_g < 0.5 * flattened.peak_g && !flattened.stopped());
}

#[test]
fn a_rider_who_flies_over_the_pile_has_left_it() {
    let landing = landing(
        "world.duration = 0.3
         pile = [{ size = 0.3, count = [2, 1, 2], origin = [1, 0, -0.3] }]
         rider = { mass = 100, launch = { speed = '36 km/h', angle = '30 deg', height = 2 } }",
    );
    let time = 1.6 / (10.0 * 0.75_f64.sqrt());
    near(landing.exit_speed.unwrap(), 75.0_f64.sqrt().hypot(5.0 - 9.81 * time), 0.01);
    assert!(landing.peak_g == 0.0 && landing.stopping_distance == 0.0 && !landing.complete);
}

#[test]
fn a_rider_who_has_not_landed_yet_has_not_been_stopped() {
    let landing = landing("world.duration = 0.01\nrider = { mass = 100, position = [0, 9, 0] }");
    assert!(landing.final_speed < 0.5 && !landing.complete);
}

#[test]
fn the_stunts_ledger_closes() {
    for name in ["stunt", "stunt-ideal"] {
        let run = summary(&built_in(name, &["world.duration=0.4"]), Backend::Cpu);
        near(run.energy.residual, 0.0, 0.01 * run.energy.initial);
        assert!(run.boxes.crushing + run.boxes.compacted > 10 && run.warnings.is_empty());
    }
}

#[test]
fn a_deck_under_the_boxes_or_a_sheet_over_them_does_not_hide_bottoming_out() {
    let deck = "{ size = [4, 1, 4], material = 'concrete', fixed = true, position = [0.5, -0.5, 0.5] }";
    let sheet = "{ size = [1, 0.1, 1], material = 'wood', mass = 5, position = [0.5, 0.55, 0.5] }";
    for body in [deck, sheet] {
        let landing = landing(&format!(
            "world = {{ duration = 0.15, ground = {} }}
             body = [{body}]
             pile = [{{ size = 0.5, count = [2, 1, 2], material = 'cardboard-ideal' }}]
             rider = {{ mass = 100, size = 0.9, position = [0.5, 1.06, 0.5], velocity = [0, -8, 0] }}",
            body == sheet
        ));
        assert!(landing.bottomed_out, "{body}");
    }
}

#[test]
fn skidding_to_rest_beside_the_pile_is_not_being_stopped_by_it() {
    let landing = landing(
        "world.duration = 1
         pile = [{ size = 0.3, count = [1, 1, 1] }]
         rider = { mass = 100, position = [5, 0.7, 0], velocity = [3, 0, 0] }",
    );
    assert!(landing.complete && landing.settled && landing.missed_pile && !landing.stopped());
    near(landing.stopping_distance, 9.0 / (2.0 * 0.3_f64.sqrt() * 9.81), 0.01);
}
