//! For each boat: her start, her way round the course, her fouls and turns, and her finish. It sees only what she does.
//!
//! The string rule. Seen from a mark, a boat that rounds it goes through the waypoint's `sweep`, whatever her track;
//! one that leaves it on the wrong side goes through a whole turn less. So the judge adds up that angle. She has rounded
//! at half the sweep, and unrounds if she goes back past it. A gate counts her crossings in the same way.

use super::plane::*;
use super::records::*;
use super::rules::{Party, burden};
use crate::model::constants::NONE;
use glam::Vec2;

/// Hulls this near are in contact.
const TOUCH: f32 = 0.02;
/// Touches this close in time are one contact, and fouls this close are one incident.
const SAME_CONTACT: f32 = 3.0;
const SAME_INCIDENT: f32 = 10.0;
/// A boat with right of way that has swerved through this angle toward another has given her no room.
const SWERVE: f32 = 0.5;
/// A penalty turn lapses after this long at less than this spin.
const LAPSE: f32 = 10.0;
const LEAST_SPIN: f32 = 0.02;

/// What a move adds to `Log::swept`.
fn progress(waypoint: &Waypoint, from: Vec2, to: Vec2) -> f32 {
    let (from, to) =
        (seen_along(waypoint.axis, from - waypoint.centre), seen_along(waypoint.axis, to - waypoint.centre));
    if waypoint.kind != GATE {
        return waypoint.hand * angle_of(seen_along(from, to));
    }
    let crosses =
        (from.x < 0.0) != (to.x < 0.0) && from.lerp(to, from.x / (from.x - to.x)).y.abs() < waypoint.half_width;
    if crosses { side_of(to.x) } else { 0.0 }
}

/// The value of `Log::swept` at a place that is nearest to `about`.
fn swept_at(waypoint: &Waypoint, place: Vec2, about: f32) -> f32 {
    let angle = waypoint.hand * angle_of(seen_along(waypoint.axis, place - waypoint.centre));
    if waypoint.kind == GATE { about } else { about + wrapped(angle - about) }
}

fn follow(course: &Course, log: &mut Log, place: Vec2, time: f32) {
    let (next, last) = (&course.route[log.leg as usize], &course.route[log.leg.max(1) as usize - 1]);
    log.swept += progress(next, log.position, place);
    log.swept_before += progress(last, log.position, place);
    let (has_passed, is_line) = (log.swept > 0.5 * next.sweep, log.leg == 0 || log.leg == course.last_leg);
    if is_line {
        log.swept = 0.0;
    }
    if log.leg > 1 && log.swept_before < 0.5 * last.sweep {
        let earlier = &course.route[log.leg as usize - 2];
        (log.leg, log.swept) = (log.leg - 1, log.swept_before);
        log.swept_before = swept_at(earlier, place, earlier.sweep);
    } else if has_passed && is_line {
        let past = (place - next.centre).dot(next.axis) / (place - log.position).dot(next.axis);
        let crossed_at = time - past * course.judging_steps as f32 * course.time_step;
        if log.leg == 0 && crossed_at >= 0.0 {
            (log.leg, log.started_at, log.swept) = (1, crossed_at, swept_at(&course.route[1], place, 0.0));
        } else if log.leg > 0 && log.owed == 0 {
            (log.leg, log.finished_at) = (log.leg + 1, crossed_at);
        }
    } else if has_passed {
        (log.leg, log.swept_before) = (log.leg + 1, log.swept);
        log.swept = swept_at(&course.route[log.leg as usize], place, 0.0);
    }
}

fn count_turns(course: &Course, log: &mut Log, heading: Vec2) {
    let (turn, dt) = (angle_of(seen_along(log.heading, heading)), course.judging_steps as f32 * course.time_step);
    log.idle = if turn * side_of(log.turned) > LEAST_SPIN * dt { 0.0 } else { log.idle + dt };
    log.turned += turn;
    if log.turned.abs() > 2.0 * HALF_TURN {
        (log.owed, log.turned) = (log.owed - 1, log.turned - 2.0 * HALF_TURN * side_of(log.turned));
    }
    if log.owed == 0 || log.idle > LAPSE {
        (log.turned, log.idle) = (0.0, 0.0);
    }
}

/// No side of either hull parts them.
fn hulls_touch(own: &Boat, other: &Boat) -> bool {
    let span = other.position - own.position;
    let gap = |axis: Vec2| span.dot(axis).abs() - hull_reach(own.heading, axis) - hull_reach(other.heading, axis);
    span.length_squared() < 5.0 * HALF_LENGTH * HALF_LENGTH
        && [own.heading, own.heading.perp(), other.heading, other.heading.perp()]
            .into_iter()
            .all(|axis| gap(axis) < TOUCH)
}

fn penalise(course: &Course, log: &mut Log, rule: i32, time: f32) {
    if log.leg <= course.last_leg && time - log.penalised_at > SAME_INCIDENT {
        log.owed += if rule == 31 { 1 } else { 2 };
        (log.penalties, log.penalised_at, log.rule) = (log.penalties + 1, time, rule as u32);
    }
}

/// The rule that the first of two boats in contact has broken, or a negative number.
fn fault(course: &Course, own: Party, other: Party, time: f32) -> i32 {
    let rule = burden(course, own, other, time);
    let (keeper, holder) = if rule > 0 { (own, other) } else { (other, own) };
    let toward = side_of(holder.boat.heading.perp_dot(keeper.boat.position - holder.boat.position));
    if rule.abs() <= 12 && toward * holder.standing.swerve > SWERVE { -16 * rule.signum() } else { rule }
}

/// `buoy` gives where each buoy is now.
pub(super) fn judge(
    course: &Course,
    log: &mut Log,
    id: u32,
    (boats, standings): (&[Boat], &[Standing]),
    buoy: impl Fn(u32) -> Vec2,
    time: f32,
) {
    let party = |id: u32| Party { boat: &boats[id as usize], standing: &standings[id as usize], id };
    let boat = &boats[id as usize];
    for other in (0..course.boats).filter(|other| *other != id && hulls_touch(boat, &boats[*other as usize])) {
        if time - log.bumped_at > SAME_CONTACT {
            log.partners = [NONE; 2];
        }
        if !log.partners.contains(&other) {
            (log.contacts, log.partners) = (log.contacts + 1, [other, log.partners[0]]);
            let rule = fault(course, party(id), party(other), time);
            if rule > 0 {
                penalise(course, log, rule, time);
            }
        }
        (log.bumped_at, log.touched_at) = (time, time);
    }
    for number in 0..course.buoy_count {
        let outside = seen_along(boat.heading, buoy(number) - boat.position).abs() - Vec2::new(HALF_LENGTH, HALF_BEAM);
        if outside.max(Vec2::ZERO).length() < BUOY_RADIUS + TOUCH {
            if time - log.touched_at > SAME_CONTACT {
                penalise(course, log, 31, time);
            }
            log.touched_at = time;
        }
    }
    if log.owed > 0 {
        count_turns(course, log, boat.heading);
    }
    if log.leg <= course.last_leg {
        follow(course, log, boat.position, time);
    }
    (log.position, log.heading) = (boat.position, boat.heading);
}
