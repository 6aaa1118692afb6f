//! Whole races, checked from the tracks alone; the polar; and courses that cannot be sailed.

use super::*;
use crumple::scenario::regatta::{Dinghy, Side};
use std::f64::consts::{PI, TAU};

/// A triangle of either hand, in any wind. The same seed gives the same course.
fn course(seed: u32, model: Dinghy) -> Scenario {
    let share = |at: u32| (f64::from(seed + 1) * f64::from(at).sqrt()).fract();
    let (hand, side) = if seed.is_multiple_of(2) { (1.0, Side::Port) } else { (-1.0, Side::Starboard) };
    let places =
        [[0.0, -80.0 - 60.0 * share(2)], [-hand * (50.0 + 40.0 * share(3)), -40.0], [0.0, 30.0 + 20.0 * share(5)]];
    let mut scenario = scenario("world.duration = 1500\nregatta = { wind_speed = 3, start = [[-35, 0], [35, 0]] }");
    let regatta = scenario.regatta.as_mut().unwrap();
    regatta.wind_speed += 5.0 * share(7);
    (regatta.model, regatta.wind_from, regatta.wind_shift, regatta.wind_gust) =
        (model, TAU * share(11), 0.3 * share(13), 0.3 * share(17));
    for place in places {
        let mark = regatta.marks.push_mut(Default::default());
        (mark.position, mark.side) = (Some(place), Some(side));
    }
    scenario.world.seed = seed.into();
    scenario
}

/// Gives the contacts. Seen from each mark, a right track turns through the same angle as the course's straight legs,
/// which go round it; a wrong one is a whole turn out.
fn sail_rightly(scenario: &Scenario) -> u32 {
    let mut simulation = Simulation::new(scenario, &Backend::Cpu.into()).unwrap();
    let mut tracks = vec![Vec::new(); 8];
    while !simulation.is_finished() {
        simulation.run_for(20).unwrap();
        let bodies = simulation.bodies(0..8).unwrap();
        tracks.iter_mut().zip(bodies).for_each(|(track, boat)| track.push([boat.position[0], boat.position[2]]));
    }
    let summary = Summary::of(&mut simulation).unwrap();
    let race = summary.race.unwrap();
    assert!(race.finishers == 8 && summary.time < 1500.0, "{race:?}");
    assert!(summary.energy.residual.abs() < 1e-3 * summary.energy.input);
    for (mark, track) in scenario
        .regatta
        .iter()
        .flat_map(|regatta| &regatta.marks)
        .flat_map(|mark| tracks.iter().map(move |track| (mark, track)))
    {
        let [x, z] = mark.position.unwrap();
        let bearings: Vec<f64> = track.iter().map(|place| (z - place[1]).atan2(place[0] - x)).collect();
        let turned: f64 = bearings.windows(2).map(|two| (two[1] - two[0] + PI).rem_euclid(TAU) - PI).sum();
        let hand = if mark.side == Some(Side::Port) { 1.0 } else { -1.0 };
        assert!(hand * turned > PI, "seed {}: {turned} round {mark:?}", scenario.world.seed);
    }
    race.contacts
}

#[test]
fn every_boat_finishes_seeded_courses_rightly_with_few_contacts() {
    let contacts: u32 =
        (0..12).map(|seed| sail_rightly(&course(seed, [Dinghy::A, Dinghy::B, Dinghy::C][seed as usize % 3]))).sum();
    assert!(contacts < 12 * 8 / 2, "{contacts}");
}

#[test]
fn the_built_in_races_finish_and_the_lake_is_sailed_round_its_headland() {
    for name in ["lake", "windward-leeward"] {
        let summary = summary(&built_in(name, &["regatta.laps=1"]), Backend::Cpu);
        let race = summary.race.unwrap();
        assert_eq!((race.finishers as usize, summary.warnings.len()), (race.results.len(), 0), "{name}");
        assert!(race.results.windows(2).all(|two| two[0].time <= two[1].time));
        assert!(summary.tracked.values().all(|boat| boat.velocity.iter().all(|part| part.abs() < 0.01)));
    }
}

#[test]
fn the_shaders_agree_with_their_twins() {
    for model in ["B", "C"] {
        let scenario = built_in("lake", &[&format!("regatta.model={model}"), "regatta.boats=14", "world.duration=40"]);
        let report = crumple::verify(&scenario, &Options::default(), |_| ()).unwrap();
        assert!(report.passed && report.passes.iter().any(|pass| pass.pass == "helm"), "{:?}", report.difference);
    }
}

#[test]
fn model_c_is_within_fifteen_percent_of_the_published_speeds() {
    for (wind, up, down) in [("6 kn", 2.65, 2.95), ("10 kn", 3.6, 4.55), ("15 kn", 3.8, 6.3)] {
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_crumple"))
            .args(["polar", "--json", "--wind", wind])
            .output();
        let polar: serde_json::Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        let points = polar["points"].as_array().unwrap().iter();
        let made_good = points
            .map(|point| point["speed_kn"].as_f64().unwrap() * point["angle_deg"].as_f64().unwrap().to_radians().cos());
        near(made_good.clone().fold(0.0, f64::max), up, 0.15 * up);
        near(-made_good.fold(0.0, f64::min), down, 0.15 * down);
    }
}

#[test]
fn a_course_that_cannot_be_sailed_is_refused_with_its_cause() {
    for (setting, cause) in [
        ("regatta.mark.1.position=[-900,0]", "`wing` is ashore"),
        ("regatta.boats=2", "at least three boats"),
        ("regatta.wind_speed=0", "no wind"),
        ("regatta.start=[[0,0],[3,0]]", "3.0 m apart"),
        ("regatta.mark.0.position=[0,1,2]", "[x, z]"),
        ("regatta.mark.0.colour=ornage", "`orange`"),
        ("regatta.bank=[[-900,-900],[900,900],[900,-900],[-900,900]]", "crosses itself"),
        ("regatta.boat.0.start_at=[900,0]", "`boat1` is ashore"),
        ("regatta.wind_speed=40 kn", "40 kn"),
        ("regatta.countdown=601", "countdown"),
        (
            &format!(
                "regatta.bank=[{},{}]",
                "[-300,99],[300,99],[300,-150],[2,-150],[300,-160]",
                "[300,-300],[-300,-300],[-300,-160],[-2,-150],[-300,-150]"
            ),
            "only 4.0 m wide",
        ),
        ("regatta.boats=1e9", "outside its limits"),
        ("pile.0.count=[1,1,1]", "cannot have `pile`"),
    ] {
        let scenario = Scenario::load("regatta", &[setting.to_owned()]);
        let error =
            scenario.and_then(|scenario| Simulation::new(&scenario, &Backend::Cpu.into())).err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains("help:"), "{error}");
    }
}
