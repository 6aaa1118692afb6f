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
         rider = { mass = 80, size = [1.8, 0.3, 0.6], position = [1, 2.2, 1], velocity = [0, -9, 0], spine = [1, 0, 0] }",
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

/// Two layers of boxes with no plateau on a deck, with gravity and the rider along any axis.
fn on_a_deck(axis: usize, sign: f64, deck: &str) -> String {
    let along = |first: f64, rest: f64| [0, 1, 2].map(|each| if each == axis { first } else { rest });
    let corner = |near: f64, depth: f64, rest: f64| along(if sign > 0.0 { near } else { -near - depth }, rest);
    let deck = match deck {
        "fixed" => {
            format!("[[body]]\nsize = {:?}\nposition = {:?}\nfixed = true", along(0.2, 2.0), along(-0.1 * sign, 0.0))
        }
        _ => {
            format!("[[pile]]\ncount = [1, 1, 1]\nsize = {:?}\norigin = {:?}", along(0.2, 2.0), corner(-0.2, 0.2, -1.0))
        }
    };
    format!(
        "world = {{ duration = 0.16, ground = false, gravity = {:?} }}
         rider = {{ mass = 100, size = 0.9, position = {:?}, velocity = {:?} }}
         {deck}\nmaterial = 'concrete'
         [[pile]]\nsize = 0.5\ncount = [2, 2, 2]\nmaterial = 'cardboard-ideal'\norigin = {:?}",
        along(-9.81 * sign, 0.0),
        along(1.46 * sign, 0.0),
        along(-8.0 * sign, 0.0),
        corner(0.0, 1.0, -0.5),
    )
}

#[test]
fn the_verdict_is_the_same_whichever_way_gravity_points() {
    let upright = landing(&on_a_deck(1, 1.0, "fixed"));
    // The boxes give 0.9 m, and the rest is less than what is left of them.
    near(upright.depth, 0.95, 0.05);
    for (axis, sign) in [(0, 1.0), (0, -1.0), (1, -1.0), (2, 1.0), (2, -1.0)] {
        let turned = landing(&on_a_deck(axis, sign, "fixed"));
        near(turned.bottoming_speed.unwrap(), upright.bottoming_speed.unwrap(), 0.2);
        near(turned.depth, upright.depth, 0.02);
        assert!(!turned.missed_pile && !turned.left_pile, "{turned:?}");
    }
    let [cpu, gpu] = on_both(&on_a_deck(0, -1.0, "fixed")).map(|run| run.landing.unwrap());
    near(gpu.bottoming_speed.unwrap(), cpu.bottoming_speed.unwrap(), 0.2);
}

#[test]
fn a_heavy_slab_is_as_hard_as_the_ground_though_nothing_holds_it() {
    let weightless = on_a_deck(0, 1.0, "pile").replace("[-9.81, 0.0, 0.0]", "0");
    assert!((5.0..8.0).contains(&landing(&weightless).bottoming_speed.unwrap()));
}

#[test]
fn light_tiles_pass_a_blow_on_to_the_ground_but_not_one_that_sweeps_them_along_it() {
    let tiles = "pile = [{ size = [0.5, 0.1, 0.5], count = [2, 2, 2], material = 'wood', mass = 4 }]";
    let from = |start: &str| {
        landing(&format!("world.duration = 0.03\n{tiles}\nrider = {{ mass = 100, size = 0.9, {start} }}"))
    };
    assert!(from("position = [0.5, 0.66, 0.5], velocity = [0, -5, 0]").bottomed_out);
    let swept = from("position = [-0.46, 0.5, 0.5], velocity = [5, 0, 0]");
    assert!(swept.peak_g > 5.0 && !swept.bottomed_out, "{swept:?}");
}

#[test]
fn a_soft_mat_cushions_and_a_stiff_one_is_a_deck() {
    let on = |stiffness: f64| {
        landing(&format!(
            "world.duration = 0.05
             materials.mat.stiffness = {stiffness}
             body = [{{ size = [2, 1, 2], material = 'mat', fixed = true }}]
             rider = {{ mass = 80, size = 0.5, position = [0, 1.26, 0], velocity = [0, -3, 0] }}"
        ))
    };
    assert!(!on(5e4).bottomed_out && !on(5e4).missed_pile && on(1e8).bottomed_out);
}

#[test]
fn a_far_box_hides_neither_a_miss_nor_an_exit_and_a_sheet_is_no_miss() {
    let scene = |across: f64| {
        landing(&format!(
            "world.duration = 1.5
             pile = [{{ size = 0.3, count = [1, 1, 1], origin = [1, 0, 0] }}]
             body = [{{ size = 0.5, position = [50, 0.25, 30] }}]
             rider = {{ mass = 100, position = [-0.1, 0.7, {across}], velocity = [6, 0, 0] }}"
        ))
    };
    let (beside, through) = (scene(5.0), scene(0.15));
    assert!(beside.missed_pile && !beside.left_pile && !through.missed_pile);
    near(through.exit_speed.unwrap(), (36.0 - 2.0 * 0.3_f64.sqrt() * 9.81 * 1.4).sqrt(), 0.1);
    let covered = landing(
        "world.duration = 0.05
         pile = [{ size = 0.5, count = [2, 2, 2] }]
         body = [{ size = [1, 0.05, 1], material = 'wood', mass = 5, position = [0.5, 1.025, 0.5] }]
         rider = { mass = 100, size = 0.5, position = [0.5, 1.31, 0.5], velocity = [0, -2, 0] }",
    );
    assert!(!covered.missed_pile && !covered.bottomed_out, "{covered:?}");
}

const RESTING: &str = "pile = [{ size = 1, count = [1, 1, 1] }]
    rider = { mass = 40, size = [0.9, 0.3, 0.9], position = [0.5, 1.15, 0.5] }";

#[test]
fn a_run_does_not_rest_while_something_is_still_to_fall_on_the_rider() {
    let with = |duration: f64, body: &str| {
        format!(
            "world = {{ duration = {duration}, until = 'rest' }}\n{RESTING}\nbody = [{{ name = 'bike', material = 'rigid', {body} }}]"
        )
    };
    let falling = "size = 0.8, mass = 60, position = [0.5, 6, 0.5]";
    let struck = landing(&with(1.0, falling));
    near(struck.bottoming_speed.unwrap(), (2.0 * 9.81 * 4.3_f64).sqrt(), 0.2);
    let early = landing(&with(0.8, falling));
    assert!(early.settled && early.incoming.as_deref() == Some("`bike`") && !early.stopped(), "{early:?}");
    // This post leans just past its balance, and takes seconds to topple.
    let post = "size = [0.2, 5, 0.4], mass = 100, position = [-2, 2.5025, 0.5], orientation = [0, 0, -0.0225, 0.99975]";
    assert!(landing(&with(5.0, post)).peak_g > 20.0);
    assert!(landing(&with(0.8, "radius = 0.3, mass = 60, position = [9, 0.3, 0], velocity = [3, 0, 0]")).stopped());

    let ends = std::sync::Mutex::new(Vec::new());
    let worlds = [1.0, 0.99].map(|duration| scenario(&with(duration, falling)));
    crumple::run_batch(&worlds, &Backend::Gpu.into(), |_, run| ends.lock().unwrap().push(run.unwrap().landing))
        .unwrap();
    assert!(ends.into_inner().unwrap().iter().flatten().filter(|landing| landing.bottomed_out).count() == 2);
}

#[test]
fn a_run_rests_though_a_body_falls_away_for_ever() {
    let deck = "{ size = [3, 0.2, 3], material = 'wood', fixed = true, position = [0, -0.1, 0] }";
    let world = "world = { duration = 9, until = 'rest', ground = false }";
    let lost = "{ radius = 0.3, mass = 20, position = [5, 0, 0] }";
    let run = summary(&scenario(&format!("{world}\n{RESTING}\nbody = [{deck}, {lost}]")), Backend::Cpu);
    assert!(run.time < 2.0 && run.landing.unwrap().stopped());
}

#[test]
fn the_grounds_share_is_the_work_of_its_friction_and_the_verdict_says_so() {
    for run in on_both(
        "world = { duration = 0.8, rotation = false }
         materials.cardboard = { strength = 2000, plateau = 1, static_friction = 0 }
         body = [{ size = [3, 1, 1], position = [2, 0.6, 0], fixed = true }]
         rider = { mass = 1000, size = 1, position = [0, 0.5, 0], velocity = [3, 0, 0] }",
    ) {
        let (landing, friction) = (run.landing.unwrap(), 0.3_f64.sqrt() * 1000.0 * 9.81);
        near(landing.ground_share, friction * landing.stopping_distance / 4500.0, 0.02);
        assert!((0.5..0.9).contains(&landing.ground_share) && !landing.missed_pile && landing.settled, "{landing:?}");
        assert!(!landing.stopped() && run.warnings[0].contains("friction on the ground"));
    }
    let dragged = landing(
        "world = { duration = 1, ground_drag = 500 }
         materials.rigid.static_friction = 0
         rider = { mass = 100, position = [0, 0.7, 0], velocity = [3, 0, 0] }",
    );
    near(dragged.ground_share, 1.0, 0.02);
}
