//! Who must keep clear of whom, by Part 2 of the racing rules; and, for each boat, what that depends on.

use super::plane::*;
use super::records::*;
use crate::model::constants::NONE;
use glam::Vec2;

/// Three lengths from a mark to the nearest of the hull.
const ZONE: f32 = 7.0 * HALF_LENGTH;
/// A boat that gains right of way gives room for this long.
const GRACE: f32 = 2.0;

/// A boat, her standing and her number.
#[derive(Clone, Copy)]
pub(super) struct Party<'a> {
    pub boat: &'a Boat,
    pub standing: &'a Standing,
    pub id: u32,
}

/// Whether all of one hull is behind a line across the other's stern. `span` is to the first from the second.
fn is_astern(span: Vec2, own: &Boat, other: &Boat) -> bool {
    span.dot(other.heading) + hull_reach(own.heading, other.heading) < -HALF_LENGTH
}

/// 1 if the first boat is clear astern, -1 if the second is, and 0 if they overlap.
fn astern(span: Vec2, own: &Boat, other: &Boat) -> i32 {
    i32::from(is_astern(span, own, other)) - i32::from(is_astern(-span, other, own))
}

/// Whether the first boat has come to a mark's zone before the second, which has the same mark to round.
fn leads_into_zone(first: Party, second: Party) -> bool {
    let (own, other) = (first.standing, second.standing);
    let is_earlier = own.entered_at < other.entered_at || own.entered_at == other.entered_at && first.id < second.id;
    own.zone != NONE && if other.zone == own.zone { is_earlier } else { other.zone == NONE && other.buoy == own.zone }
}

/// The rule by which the first boat must keep clear of the second, or give her room. It is negative if the second must.
pub(super) fn burden(course: &Course, own: Party, other: Party, time: f32) -> i32 {
    let (mine, theirs) = (own.standing, other.standing);
    let signed = |is_mine: bool, rule: i32| if is_mine { rule } else { -rule };
    if mine.state != theirs.state {
        let rule = if mine.state.min(theirs.state) == HELPLESS {
            22
        } else {
            21 + 2 * i32::from(mine.state.max(theirs.state) == FINISHED)
        };
        return signed(mine.state > theirs.state, rule);
    }
    let is_beating = |boat: &Boat| off_wind(boat).abs() < course.beat + 0.3;
    let is_opposed = mine.tack != theirs.tack;
    if mine.is_tacking != theirs.is_tacking {
        return signed(mine.is_tacking != 0, 13);
    }
    if !(is_opposed && is_beating(own.boat) && is_beating(other.boat)) {
        if leads_into_zone(own, other) {
            return signed(mine.inside.contains(&other.id), 18);
        }
        if leads_into_zone(other, own) {
            return signed(!theirs.inside.contains(&own.id), 18);
        }
    }
    let span = own.boat.position - other.boat.position;
    let behind = astern(span, own.boat, other.boat);
    let rule = match () {
        () if is_opposed => signed(mine.tack > 0.0, 10),
        () if behind != 0 => 12 * behind,
        () => signed(mine.tack * (own.boat.heading + other.boat.heading).perp_dot(span) > 0.0, 11),
    };
    // She who has right of way may only just have gained it: by a tack, or by an overlap from astern.
    let was_behind = astern(span - (own.boat.velocity - other.boat.velocity) * GRACE, own.boat, other.boat);
    let tacked_at = if rule > 0 { theirs.tacked_at } else { mine.tacked_at };
    let is_new = time - tacked_at < GRACE && tacked_at == mine.tacked_at.max(theirs.tacked_at);
    if is_new || rule * was_behind == -11 { signed(rule < 0, 15) } else { rule }
}

/// Those that are overlapped with a boat, on the side on which she will leave the mark.
fn inside(boats: &[Boat], id: u32, hand: f32) -> [u32; 4] {
    let (own, mut found, mut count) = (&boats[id as usize], [NONE; 4], 0);
    for (number, other) in (0..).zip(boats) {
        let span = other.position - own.position;
        let is_inside = hand * own.heading.perp_dot(span) > 0.0 && span.length() < ZONE;
        if count < 4 && number != id && is_inside && astern(span, other, own) == 0 {
            (found[count], count) = (number, count + 1);
        }
    }
    found
}

pub(super) fn observe(course: &Course, standing: &mut Standing, id: u32, boats: &[Boat], log: &Log, time: f32) {
    let (boat, dt) = (&boats[id as usize], course.judging_steps as f32 * course.time_step);
    let (is_done, off) = (log.leg > course.last_leg, off_wind(boat).abs());
    let is_stopped = boat.velocity.length() < 0.05 * course.wind_speed;
    let is_returning = log.leg == 0 && time > 0.0 && boat.position.dot(course.route[0].axis) > HALF_LENGTH;
    standing.state = match () {
        () if boat.capsized > 0.0 || is_stopped && (is_done || boat.clearance < SHOAL + 0.2) => HELPLESS,
        () if is_done => FINISHED,
        () if is_returning || log.turned.abs() > 0.75 * HALF_TURN => ATONING,
        () => RACING,
    };
    if boat.tack != standing.tack && off < RIGHT_ANGLE {
        standing.is_tacking = 1;
    }
    if standing.is_tacking != 0 && off > course.beat - 0.15 {
        (standing.is_tacking, standing.tacked_at) = (0, time);
    }
    standing.tack = boat.tack;
    standing.swerve += (boat.spin - standing.swerve / GRACE) * dt;

    let distance = |buoy: u32| boat.position.distance(course.buoys[buoy as usize].anchor);
    let next = &course.route[log.leg.min(course.last_leg) as usize];
    let is_left = next.kind != GATE || next.axis.perp_dot(boat.position - next.centre) > 0.0;
    let has_buoy = log.leg > 0 && !is_done && next.kind != HEADLAND;
    standing.buoy = if !has_buoy {
        NONE
    } else if is_left {
        next.left
    } else {
        next.right
    };
    if standing.zone != NONE && distance(standing.zone) > ZONE {
        standing.zone = NONE;
    }
    if standing.zone == NONE && has_buoy && distance(standing.buoy) < ZONE {
        (standing.zone, standing.entered_at) = (standing.buoy, time);
        standing.inside = inside(boats, id, if is_left { next.hand } else { -1.0 });
    }
}
