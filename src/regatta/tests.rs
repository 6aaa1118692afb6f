//! The judge on tracks made for it, the rules on pairs of boats, and boats put where a race seldom puts them.

use super::plane::{off_wind, toward};
use super::rules::{Party, burden};
use super::*;
use crate::cpu::Cpu;
use crate::model::State;
use crate::scenario::Scenario;
use crate::simulation::Compiled;
use glam::{DVec3, Quat};
use proptest::prelude::*;

/// A north wind; the line at y = 0; marks to port at (0, 100) and (-80, 50); and a gate at y = -50.
fn model(overrides: &[&str]) -> Compiled {
    let text = "world.duration = 600\n[regatta]\nboats = 3\nwind_speed = 5\nstart = [[-20, 0], [20, 0]]\n\
                bank = [[-500, 500], [500, 500], [500, -500], [-500, -500]]\n\
                mark = [{ position = [0, -100], side = 'port' }, { position = [-80, -50], side = 'port' }, { gate = [[-50, 50], [-30, 50]] }]";
    let scenario =
        Scenario::parse("test", text, &Vec::from_iter(overrides.iter().map(|each| each.to_string()))).unwrap();
    Compiled::new(&scenario).unwrap()
}

/// At a place, with a heading in degrees to port of north, at 2 m/s.
fn boat_at(x: f32, y: f32, degrees: f32) -> Boat {
    let heading = toward((90.0 + degrees).to_radians());
    let tack = if degrees.to_radians().sin() > 0.0 { -1.0 } else { 1.0 };
    Boat {
        position: Vec2::new(x, y),
        heading,
        velocity: 2.0 * heading,
        wind: Vec2::new(0.0, -5.0),
        tack,
        clearance: 0.0,
        ..boat(80.0)
    }
}

/// The judge's log of a boat that goes from corner to corner at 2 m/s.
fn judged(corners: &[[f32; 2]], start: f32) -> Log {
    let model = model(&[]);
    let course = Course { boats: 1, ..*model.regatta.unwrap().course };
    let mut boat = boat_at(corners[0][0], corners[0][1], 0.0);
    let (mut log, standing, mut time) = (course::first_log(&boat), course::first_standing(&boat), start);
    for corner in corners[1..].iter().map(|corner| Vec2::from(*corner)) {
        while boat.position != corner {
            boat.heading = (corner - boat.position).normalize();
            (boat.position, time) = (boat.position.move_towards(corner, 0.1), time + 0.05);
            judge::judge(&course, &mut log, 0, (&[boat], &[standing]), |at| course.buoys[at as usize].anchor, time);
        }
    }
    log
}

const START: [[f32; 2]; 2] = [[0.0, -10.0], [0.0, 10.0]];
const FIRST: [[f32; 2]; 2] = [[10.0, 110.0], [-10.0, 110.0]];
const HOME: [[f32; 2]; 6] = [[-95.0, 55.0], [-40.0, -40.0], [-40.0, -60.0], [0.0, -60.0], [0.0, -10.0], [0.0, 10.0]];

#[test]
fn the_judge_finishes_only_a_track_whose_string_is_right() {
    let leg_after = |parts: &[&[[f32; 2]]]| judged(&parts.concat(), 0.0).leg;
    let wrong_way = [[-10.0, 110.0], [10.0, 110.0], [10.0, 85.0]];
    let right = [
        vec![&START[..], &FIRST, &HOME],
        // Very wide; round twice; and the wrong way, but unwound.
        vec![&START, &[[200.0, 300.0], [-200.0, 300.0]], &HOME],
        vec![&START, &FIRST, &[[-10.0, 90.0], [10.0, 90.0]], &FIRST, &HOME],
        vec![&START, &wrong_way, &FIRST, &[[-10.0, 90.0], [10.0, 90.0]], &FIRST, &HOME],
    ];
    right.iter().for_each(|parts| assert_eq!(leg_after(parts), 5, "{parts:?}"));
    let wrong = [
        // The mark missed; left to starboard; orbited the wrong way; and rounded, but then unrounded.
        (vec![&START[..], &[[-10.0, 90.0]], &HOME], 1),
        (vec![&START, &wrong_way, &HOME], 1),
        (vec![&START, &wrong_way, &[[-10.0, 85.0], [-10.0, 110.0]], &HOME], 1),
        (vec![&START, &FIRST, &wrong_way[1..], &HOME], 1),
        // Outside the line; outside the gate; through it backward; through it and back; and outside the finish.
        (vec![&[[30.0, -10.0], [30.0, 10.0]], &FIRST, &HOME[..5]], 0),
        (vec![&START, &FIRST, &[HOME[0], [-60.0, -60.0]], &HOME[3..]], 3),
        (vec![&START, &FIRST, &[HOME[0], [-60.0, -60.0], HOME[2], HOME[1]], &HOME[4..]], 3),
        (vec![&START, &FIRST, &HOME[..3], &[HOME[1]], &HOME[4..]], 3),
        (vec![&START, &FIRST, &HOME[..4], &[[40.0, 10.0]]], 4),
    ];
    wrong.iter().for_each(|(parts, leg)| assert_eq!(leg_after(parts), *leg, "{parts:?}"));
}

#[test]
fn a_boat_that_is_over_early_must_go_back_and_times_are_those_of_the_crossings() {
    assert_eq!(judged(&START, -6.0).leg, 0);
    assert!((judged(&[START, START].concat(), -6.0).started_at - 19.0).abs() < 0.11);
    let track = [&START[..], &FIRST, &HOME].concat();
    let length: f32 = track.windows(2).map(|leg| Vec2::from(leg[0]).distance(leg[1].into())).sum();
    assert!((judged(&track, 0.0).finished_at - (length - 10.0) / 2.0).abs() < 0.5);
}

#[test]
fn touching_a_mark_costs_a_turn_and_a_boat_cannot_finish_while_she_owes_one() {
    let touching = [&START[..], &[[0.9, 20.0], [0.9, 110.0]], &FIRST[1..]].concat();
    let owing = judged(&[&touching[..], &HOME].concat(), 0.0);
    assert_eq!((owing.leg, owing.owed, owing.penalties, owing.rule), (4, 1, 1, 31));
    let circle: Vec<[f32; 2]> =
        (0..15).map(|at| (Vec2::new(-40.0, 100.0) + 3.0 * toward(1.5 + 0.5 * at as f32)).into()).collect();
    let cleared = judged(&[&touching[..], &circle, &HOME].concat(), 0.0);
    assert_eq!((cleared.leg, cleared.owed, cleared.penalties), (5, 0, 1));
}

/// The rule that each of two boats on the first leg is penalised under, when they touch at the time 100.
fn verdicts(boats: [Boat; 2], change: impl Fn(&mut [Standing; 2])) -> [u32; 2] {
    let model = model(&[]);
    let course = Course { boats: 2, buoy_count: 0, ..*model.regatta.unwrap().course };
    let boats = boats.map(|boat| Boat { clearance: 100.0, ..boat });
    let mut logs = boats.map(|boat| Log { leg: 1, ..course::first_log(&boat) });
    let mut standings = boats.map(|boat| course::first_standing(&boat));
    (0..2).for_each(|id| rules::observe(&course, &mut standings[id], id as u32, &boats, &logs[id], 99.0));
    change(&mut standings);
    [0, 1].map(|id| {
        judge::judge(&course, &mut logs[id], id as u32, (&boats, &standings), |_| Vec2::ZERO, 100.0);
        assert_eq!((logs[id].contacts, logs[id].owed), (1, 2 * logs[id].penalties));
        logs[id].rule
    })
}

#[test]
fn each_right_of_way_rule_penalises_the_right_boat() {
    let crossing = |y: f32| [boat_at(-1.5, y, -45.0), boat_at(1.5, y, 45.0)];
    let abreast = |y: f32| [boat_at(6.0, y + 1.3, 90.0), boat_at(6.0, y, 90.0)];
    assert_eq!(verdicts(crossing(30.0), |_| ()), [10, 0]);
    assert_eq!(verdicts(abreast(30.0), |_| ()), [11, 0]);
    assert_eq!(verdicts([boat_at(4.24, 30.0, 90.0), boat_at(0.0, 30.0, 90.0)], |_| ()), [12, 0]);
    assert_eq!(verdicts(crossing(30.0), |both| both[1].is_tacking = 1), [0, 13]);
    assert_eq!(verdicts(crossing(30.0), |both| both[1].tacked_at = 99.0), [0, 15]);
    let [windward, leeward] = abreast(30.0);
    assert_eq!(verdicts([windward, Boat { velocity: 3.0 * leeward.velocity, ..leeward }], |_| ()), [0, 15]);
    assert_eq!(verdicts(abreast(30.0), |both| both[1].swerve = -0.8), [0, 16]);
    assert_eq!(verdicts(abreast(30.0), |both| both[1].swerve = 0.8), [11, 0]);
    // The boat that is nearer the mark is inside, whether she is to leeward or to windward.
    assert_eq!(verdicts(abreast(103.0), |_| ()), [18, 0]);
    let running = [boat_at(-4.0, 105.0, 170.0), boat_at(-5.3, 105.0, 170.0)];
    assert_eq!(verdicts(running, |_| ()), [0, 18]);
    let leaving = [boat_at(-11.0, 100.0, 90.0), boat_at(-15.24, 100.0, 90.0)];
    assert_eq!(verdicts(leaving, |both| both.iter_mut().for_each(|standing| standing.buoy = 3)), [12, 0]);
    assert_eq!(verdicts(crossing(92.0), |_| ()), [10, 0]);
    assert_eq!(verdicts(crossing(30.0), |both| both[1].state = ATONING), [0, 21]);
}

/// The first boats as given, on the first leg, and the third far off.
fn afloat(Compiled { scene, model, .. }: &Compiled, boats: &[Boat], helm: impl Fn(usize, &mut Helm)) -> Cpu {
    let mut state = State::first(scene, model);
    let far = [boat_at(300.0, -300.0, 45.0), boat_at(200.0, -300.0, 45.0)];
    for (id, boat) in boats.iter().chain(&far).take(3).enumerate() {
        let (pose, controller_state) = (&mut state.poses[id], &mut state.controller_state);
        (pose.cell, pose.offset) = Pose::locate(in_world(boat.position).as_dvec3(), model.setup.unit);
        (pose.orientation, state.motions[id].velocity) =
            (Quat::from_rotation_y(boat.heading.to_angle()), in_world(boat.velocity));
        cast_slice_mut(controller_state.get_mut("boats").unwrap())[id] = Boat { sheet: 0.3, ..*boat };
        cast_slice_mut(controller_state.get_mut("standings").unwrap())[id] = course::first_standing(boat);
        cast_slice_mut(controller_state.get_mut("logs").unwrap())[id] = Log { leg: 1, ..course::first_log(boat) };
        let own: &mut Helm = &mut cast_slice_mut(controller_state.get_mut("helms").unwrap())[id];
        (own.course, own.skill) = (boat.heading.to_angle(), 1.0);
        helm(id, own);
    }
    Cpu::new(model.clone(), state)
}

fn after(cpu: &mut Cpu, seconds: f32) -> Fleet<'_> {
    cpu.advance_to(cpu.step + (100.0 * seconds) as u32);
    Fleet::of(&cpu.controller_state)
}

fn by_hand(tiller: f32, sheet: f32) -> impl Fn(usize, &mut Helm) {
    move |_, helm| (helm.mode, helm.power, helm.tiller, helm.sheet) = (MANUAL, 0.0, tiller, sheet)
}

#[test]
fn the_boat_that_must_keep_clear_does_and_the_other_holds_her_course() {
    // Port and starboard; windward and leeward; and astern of a slower boat. The second of each has right of way.
    let meetings = [
        [boat_at(-12.0, -200.0, -43.0), boat_at(12.0, -200.0, 43.0)],
        [boat_at(300.0, 106.0, 110.0), boat_at(300.0, 98.0, 90.0)],
        [Boat { velocity: Vec2::new(-3.0, 0.0), ..boat_at(308.0, 104.0, 90.0) }, boat_at(300.0, 104.0, 90.0)],
    ];
    for (boats, dinghy) in meetings.iter().flat_map(|boats| ["A", "B", "C"].map(|dinghy| (boats, dinghy))) {
        let model = model(&[&format!("regatta.model={dinghy}")]);
        let (mut both, mut alone) =
            (afloat(&model, boats, |_, _| ()), afloat(&model, &[boat_at(-300.0, -300.0, 45.0), boats[1]], |_, _| ()));
        let (met, free) = (after(&mut both, 12.0), after(&mut alone, 12.0));
        assert_eq!(met.logs[0].contacts, 0, "{dinghy} {boats:?}");
        assert!(met.boats[1].position.distance(free.boats[1].position) < 1.5, "{dinghy} {boats:?}");
    }
}

#[test]
fn only_model_a_turns_at_rest_and_the_others_get_out_of_irons() {
    let stopped = [Boat { velocity: Vec2::ZERO, ..boat_at(100.0, -100.0, 0.0) }];
    for dinghy in ["A", "B", "C"] {
        let model = model(&[&format!("regatta.model={dinghy}")]);
        let spin = after(&mut afloat(&model, &stopped, by_hand(0.2, RIGHT_ANGLE)), 1.5).boats[0].spin;
        assert!((spin - if dinghy == "A" { 0.3 } else { 0.0 }).abs() < 0.02, "{dinghy}: {spin}");
        let boat = after(&mut afloat(&model, &stopped, |_, _| ()), 25.0).boats[0];
        assert!(boat.velocity.dot(boat.heading) > 1.5 && off_wind(&boat).abs() > 0.6, "{dinghy}: {boat:?}");
    }
}

#[test]
fn head_to_wind_model_a_keeps_her_way_and_model_b_loses_a_tenth_of_the_cap_a_second() {
    for (dinghy, speed) in [("A", 2.0), ("B", 2.0 - 3.0 * 0.244)] {
        let mut cpu = afloat(
            &model(&[&format!("regatta.model={dinghy}")]),
            &[boat_at(100.0, -100.0, 0.0)],
            by_hand(0.0, RIGHT_ANGLE),
        );
        assert!((after(&mut cpu, 3.0).boats[0].velocity.y - speed).abs() < 0.01, "{dinghy}");
    }
}

#[test]
fn raising_the_board_gives_more_leeway_and_sail_and_rudder_stop_at_a_right_angle() {
    for dinghy in ["B", "C"] {
        let model = model(&[&format!("regatta.model={dinghy}")]);
        let leeway = |board: f32| {
            let mut cpu =
                afloat(&model, &[boat_at(100.0, -100.0, 60.0)], |_, helm| (helm.mode, helm.board) = (MANUAL, board));
            let boat = after(&mut cpu, 10.0).boats[0];
            boat.heading.angle_to(boat.velocity)
        };
        assert!(leeway(1.0) > 0.01 && leeway(0.0) > 2.0 * leeway(1.0), "{dinghy}");
        let boat = after(&mut afloat(&model, &[boat_at(100.0, -100.0, 180.0)], by_hand(-3.0, 3.0)), 1.0).boats[0];
        assert_eq!((boat.rudder, boat.sheet), (-RIGHT_ANGLE, RIGHT_ANGLE));
    }
}

#[test]
fn in_a_blow_the_helm_eases_and_hikes_and_a_boat_that_is_sheeted_in_capsizes() {
    let (model, reaching) = (model(&["regatta.wind_speed=11"]), [boat_at(300.0, 100.0, 90.0)]);
    let held = after(&mut afloat(&model, &reaching, |_, _| ()), 20.0).boats[0];
    assert!(held.capsizes == 0 && held.hike.abs() > 0.8 && held.heel.abs() < 0.3, "{held:?}");
    let mut cpu = afloat(&model, &reaching, by_hand(0.0, 0.2));
    let over = after(&mut cpu, 12.0).boats[0];
    assert!(over.capsizes == 1 && over.velocity.length() < 0.01 && over.heel.abs() == RIGHT_ANGLE, "{over:?}");
    assert!(after(&mut cpu, over.capsized + 0.015).boats[0].heel.abs() < 0.1);
}

#[test]
fn the_bank_stops_a_boat_dead_and_her_helm_gets_her_off() {
    let (model, running) = (model(&[]), [boat_at(0.0, -490.0, 170.0)]);
    let aground = after(&mut afloat(&model, &running, by_hand(0.0, RIGHT_ANGLE)), 8.0).boats[0];
    assert!(aground.velocity.length() < 1e-5 && (aground.position.y + 500.0 - SHOAL).abs() < 0.03, "{aground:?}");
    assert!(after(&mut afloat(&model, &[aground], |_, _| ()), 30.0).boats[0].position.y > -480.0);
}

#[test]
fn a_boat_that_runs_into_another_goes_on_with_her_and_a_mark_gives_until_its_mooring_is_taut() {
    let model = model(&["regatta.model=A", "regatta.mark.0.mooring=3"]);
    let pair = [boat_at(100.0, 0.0, 0.0), Boat { velocity: Vec2::ZERO, ..boat_at(100.0, 5.0, 0.0) }];
    let mut cpu = afloat(&model, &pair, by_hand(0.0, RIGHT_ANGLE));
    let [behind, ahead] = [0, 1].map(|id| after(&mut cpu, 2.0 - 2.0 * id as f32).boats[id].velocity.y);
    assert!((behind + ahead - 2.0).abs() < 0.01 && (0.0..0.4).contains(&(ahead - behind)), "{behind} {ahead}");

    let mut cpu =
        afloat(&self::model(&["regatta.mark.0.mooring=3"]), &[boat_at(0.0, 110.0, 180.0)], by_hand(0.0, RIGHT_ANGLE));
    let furthest = (0..100).map(|_| {
        after(&mut cpu, 0.1);
        cpu.poses[5].position(model.model.setup.unit).distance(DVec3::new(0.0, 0.0, -100.0))
    });
    assert!((3.0..3.4).contains(&furthest.fold(0.0, f64::max)));
}

#[test]
fn the_wind_keeps_within_its_peaks_and_varies_in_time_and_place_with_the_seed() {
    let keys = ["regatta.wind_shift=20", "regatta.wind_gust=30%", "regatta.wind_from=E"];
    let models = [model(&keys), model(&[&keys[..], &["world.seed=2"]].concat())];
    let wind = |seed: usize, x: f32, time: f32| {
        wind::wind_at(&models[seed].regatta.as_ref().unwrap().course, Vec2::new(x, 0.0), time)
    };
    let most =
        |measure: fn(Vec2) -> f32| (0..5000).map(|time| measure(wind(0, 0.0, time as f32)).abs()).fold(0.0, f32::max);
    assert!((18.0..=20.0).contains(&most(|wind| wind.angle_to(Vec2::NEG_X).to_degrees())));
    assert!((0.27..=0.3).contains(&most(|wind| wind.length() / 5.0 - 1.0)));
    assert!(
        wind(0, 0.0, 0.0).distance(wind(0, 100.0, 0.0)) > 0.1 && wind(0, 0.0, 0.0).distance(wind(1, 0.0, 0.0)) > 0.1
    );
}

#[test]
fn wgsl_lays_out_each_record_as_rust_does() {
    crate::model::record::check_layouts("", RECORDS);
}

proptest! {
    #![proptest_config(crate::seeded(512))]
    #[test]
    fn of_any_two_boats_exactly_one_keeps_clear(
        places in prop::array::uniform4(-9_f32..9.0),
        headings in prop::array::uniform2(-180_f32..180.0),
        facts in prop::array::uniform2((0_u32..4, 0_u32..2, 95_f32..100.0, 0_u32..3, any::<bool>())),
    ) {
        let mut course = bytemuck::zeroed_box::<Course>();
        course.beat = 0.75;
        let boats = [0, 1].map(|id| boat_at(places[2 * id], places[2 * id + 1], headings[id]));
        let standings = [0, 1].map(|id| {
            let (state, is_tacking, tacked_at, zone, is_inside) = facts[id];
            let (zone, inside) = (zone.wrapping_sub(1), [if is_inside { 1 - id as u32 } else { 7 }; 4]);
            Standing { state: state.min(RACING), is_tacking, tacked_at, entered_at: tacked_at, zone, buoy: 0, inside, ..course::first_standing(&boats[id]) }
        });
        let [a, b] = [0, 1].map(|id| Party { boat: &boats[id], standing: &standings[id], id: id as u32 });
        prop_assert!(burden(&course, a, b, 100.0) == -burden(&course, b, a, 100.0));
    }
}
