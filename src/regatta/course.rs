//! From a checked regatta to what the shaders and their twins start with.

use super::plane::{angle_of, side_of};
use super::polar::{Steady, steady};
use super::records::*;
use crate::model::constants::NONE;
use crate::scenario::Draws;
use crate::scenario::regatta::{Crew, Feature, HULL, Race, STANDARD_CREW, Turning, boat_mass};

/// That of the standard crew, in N m.
const HIKING_MOMENT: f64 = 730.0;
/// In seconds. A plan is made at a look.
const JUDGING_INTERVAL: f64 = 0.05;
const LOOKS_TO_A_PLAN: u32 = 4;
/// The share of its peak that each wave has, and its period as a share of `shift_period`: of the shifts, and the gusts.
const WAVES: [(f32, f32); 6] = [(0.6, 1.0), (0.25, 0.43), (0.15, 0.19), (0.45, 0.53), (0.35, 0.23), (0.2, 0.11)];

/// Upright and at rest, in open water.
pub(crate) fn boat(crew_mass: f64) -> Boat {
    let mass = boat_mass(crew_mass);
    Boat {
        mass: mass as f32,
        inertia: (mass * (HULL[0] * HULL[0] + HULL[2] * HULL[2]) / 12.0) as f32,
        hiking: (HIKING_MOMENT * crew_mass / STANDARD_CREW) as f32,
        sheet: RIGHT_ANGLE,
        board: 1.0,
        ..Boat::default()
    }
}

fn waypoint(race: &Race, turning: &Turning) -> Waypoint {
    let (kind, [left, right]) = match turning.feature {
        Feature::Mark { buoy, .. } => (MARK, [buoy; 2]),
        Feature::Gate(ends) => (GATE, ends),
        Feature::Headland(..) => (HEADLAND, [0; 2]),
    };
    Waypoint {
        centre: turning.centre.as_vec2(),
        axis: turning.axis.as_vec2(),
        kind,
        hand: turning.hand as f32,
        sweep: turning.sweep as f32,
        half_width: race.buoys[left].anchor.distance(race.buoys[right].anchor) as f32 / 2.0,
        left: left as u32,
        right: right as u32,
    }
}

/// Each wave is carried down the mean wind, and its crests slant across it.
fn waves(race: &Race, seed: u64) -> [Wave; 6] {
    let (mut draws, downwind) = (Draws::new(seed, NONE), -race.upwind.as_vec2());
    std::array::from_fn(|at| {
        let frequency = (WAVES[at].1 * race.shift_period as f32).recip();
        let number =
            (downwind.perp() * (3.0 * draws.share() as f32 - 1.5) - downwind) * frequency / race.wind_speed as f32;
        let size = WAVES[at].0 * if at < 3 { race.wind_shift } else { race.wind_gust } as f32;
        Wave { number, frequency, phase: draws.share() as f32, size, spare: 0 }
    })
}

/// With its origin at that of the world.
pub(super) fn course(race: &Race, seed: u64, time_step: f64) -> Box<Course> {
    let mut course = bytemuck::zeroed_box::<Course>();
    (course.model, course.boats, course.last_leg) =
        (race.model as u32, race.crews.len() as u32, race.route.len() as u32 - 1);
    (course.buoy_count, course.bank_count) = (race.buoys.len() as u32, race.bank.0.len() as u32);
    course.judging_steps = (JUDGING_INTERVAL / time_step).round().max(1.0) as u32;
    course.planning_steps = LOOKS_TO_A_PLAN * course.judging_steps;
    (course.time_step, course.countdown) = (time_step as f32, race.countdown as f32);
    (course.wind_speed, course.wind_angle) = (race.wind_speed as f32, angle_of(race.upwind.as_vec2()));
    course.waves = waves(race, seed);
    for (own, buoy) in course.buoys.iter_mut().zip(&race.buoys) {
        let drag = (40.0 + 120.0 * (1.0 - buoy.buoyancy)) as f32;
        *own = Buoy { anchor: buoy.anchor.as_vec2(), slack: buoy.mooring as f32, drag };
    }
    course.bank.iter_mut().zip(&race.bank.0).for_each(|(own, corner)| *own = corner.as_vec2());
    course.route.iter_mut().zip(&race.route).for_each(|(own, turning)| *own = waypoint(race, turning));

    let settled = |track: f32| (track, steady(race.model as u32, race.wind_speed as f32, boat(STANDARD_CREW), track));
    let best = |degrees: std::ops::RangeInclusive<u16>| {
        let made_good = |(track, found): &(f32, Steady)| (found.speed * track.cos()).abs();
        let tried = degrees.step_by(4).map(|degrees| settled(f32::from(degrees).to_radians()));
        tried.reduce(|best, each| if made_good(&each) > made_good(&best) { each } else { best }).unwrap_or_default()
    };
    let (up, down) = (best(46..=62), best(140..=172));
    (course.beat, course.run) = (up.0 - up.1.leeway, down.0 - down.1.leeway);
    // A helm looks her heading up in it, and must not find the no-go zone when she is close-hauled.
    let track = |angle: f32| if angle > course.beat - HALF_TURN / 15.0 { angle.max(up.0) } else { angle };
    course.polar = std::array::from_fn(|at| settled(track(at as f32 * HALF_TURN / 15.0)).1.speed);
    course
}

pub(super) fn first_boat(race: &Race, crew: &Crew) -> Boat {
    let (position, heading) = (crew.start.as_vec2(), race.heading.as_vec2());
    Boat { position, heading, tack: side_of(heading.perp_dot(race.upwind.as_vec2())), ..boat(crew.mass) }
}

pub(super) fn first_standing(boat: &Boat) -> Standing {
    Standing { state: RACING, tack: boat.tack, tacked_at: NEVER, buoy: NONE, zone: NONE, ..Standing::default() }
}

pub(super) fn first_log(boat: &Boat) -> Log {
    let (position, heading) = (boat.position, boat.heading);
    let [started_at, finished_at, penalised_at, bumped_at, touched_at] = [NEVER; 5];
    Log { position, heading, started_at, finished_at, penalised_at, bumped_at, touched_at, ..Log::default() }
}

pub(super) fn first_helm(race: &Race, boat: &Boat, crew: &Crew) -> Helm {
    Helm {
        course: angle_of(boat.heading),
        power: 1.0,
        sheet: boat.sheet,
        board: 1.0,
        skill: crew.skill as f32,
        patience: 0.2 + 0.35 * crew.temper as f32,
        lane: (0.3 * (race.crews.len() as f32 - 8.0)).clamp(0.0, 30.0) * crew.temper as f32,
        ..Helm::default()
    }
}
