//! The heading that a helm would steer if she had the water to herself.

use super::plane::*;
use super::records::*;
use glam::Vec2;

/// She rounds a buoy and a headland at these distances.
const BUOY_BERTH: f32 = 4.5;
const HEADLAND_BERTH: f32 = 10.0;
/// Nearer than this to her goal, she holds her tack until she can lay it on the other.
const NEAR: f32 = 45.0;
/// She overstands by this angle, for leeway and for what a tack loses.
const OVERSTAND: f32 = 0.17;
const TACK_INTERVAL: f32 = 15.0;

/// Where she would go, and how far off her goal is.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub angle: f32,
    pub distance: f32,
}

/// In her present wind, at this angle off it.
pub(super) fn polar_speed(course: &Course, boat: &Boat, off: f32) -> f32 {
    let place = (15.0 * off.abs() / HALF_TURN).min(14.999);
    let (low, high) = (course.polar[place as usize], course.polar[place as usize + 1]);
    (low + place.fract() * (high - low)) * (boat.wind.length() / course.wind_speed).min(1.0)
}

fn straight(span: Vec2) -> Aim {
    Aim { angle: angle_of(span), distance: span.length() }
}

/// Along the tangent to a circle round a point, and out to the circle from within it.
fn round_about(span: Vec2, hand: f32, radius: f32) -> Aim {
    let share = radius / span.length().max(0.1);
    let off = if share < 1.0 { share.asin() } else { RIGHT_ANGLE + 1.0 - 1.0 / share };
    Aim { angle: angle_of(span) - hand * off, distance: span.length() }
}

fn berth_of(waypoint: &Waypoint, boat: &Boat, helm: &Helm) -> f32 {
    let lane = helm.lane.min(0.8 * boat.position.distance(waypoint.centre));
    lane + if waypoint.kind == HEADLAND { HEADLAND_BERTH } else { BUOY_BERTH }
}

/// Out round the nearer end of a gate, from beyond it.
fn round_end(gate: &Waypoint, position: Vec2) -> Aim {
    let hand = side_of(gate.axis.perp_dot(position - gate.centre));
    round_about(gate.centre + gate.axis.perp() * (hand * gate.half_width) - position, hand, BUOY_BERTH)
}

/// Whether a heading from a place, both in a gate's axes, crosses its line within this distance of its middle.
fn crosses(place: Vec2, way: Vec2, within: f32) -> bool {
    place.x * way.x < 0.0 && (place.y * way.x - place.x * way.y).abs() < within * way.x.abs()
}

fn through(gate: &Waypoint, is_line: bool, position: Vec2, heading: f32) -> Aim {
    let (place, way) = (seen_along(gate.axis, position - gate.centre), seen_along(gate.axis, toward(heading)));
    let inner = (gate.half_width - BUOY_BERTH).max(0.2 * gate.half_width);
    if place.x >= 0.0 && !is_line {
        return round_end(gate, position);
    }
    if place.x < 0.0 && place.x > -NEAR && way.x > 0.5 && crosses(place, way, inner + 1.0) {
        return Aim { angle: heading, distance: -place.x };
    }
    // Having come back round an end, she needs room to turn.
    if place.x < 0.0 && place.x > -7.0 && way.x < -0.2 {
        return straight(-gate.axis);
    }
    // From outside its ends she comes at it from further back.
    let lane = place.y.clamp(-0.8 * inner, 0.8 * inner);
    let back = if place.x >= 0.0 { 8.0 } else { ((place.y - lane).abs() - 3.0).clamp(-2.0, 6.0) };
    straight(gate.axis.rotate(Vec2::new(-back, lane) - place))
}

pub(super) fn aim(course: &Course, boat: &Boat, log: &Log, helm: &Helm) -> Aim {
    if log.leg > course.last_leg {
        return straight(course.route[course.last_leg as usize].axis * (2.0 * NEAR));
    }
    let (next, last) = (&course.route[log.leg as usize], &course.route[log.leg.max(1) as usize - 1]);
    let mut onward = round_about(next.centre - boat.position, next.hand, berth_of(next, boat, helm));
    if next.kind == GATE {
        onward = through(next, log.leg == 0 || log.leg == course.last_leg, boat.position, helm.course);
    }
    // She cannot finish until she has found room for her turns.
    if log.leg == course.last_leg && log.owed > 0 && boat.position.length() < NEAR + next.half_width {
        return straight(-next.axis * NEAR);
    }
    if log.leg < 2 {
        return onward;
    }
    // She may not yet be clear of the waypoint before.
    let span = last.centre - boat.position;
    if last.kind == GATE {
        let (place, way) = (seen_along(last.axis, -span), seen_along(last.axis, toward(onward.angle)));
        let is_blocked = place.x > 0.0 && crosses(place, way, last.half_width + BUOY_BERTH);
        return if is_blocked { round_end(last, boat.position) } else { onward };
    }
    let (left, round) = (last.sweep - log.swept_before, round_about(span, last.hand, berth_of(last, boat, helm)));
    let is_cutting = left > 1.0 && last.hand * wrapped(onward.angle - round.angle) > 0.0;
    if left > HALF_TURN - 0.3 || is_cutting { round } else { onward }
}

/// The nearest that she can sail to her aim. Up or down the wind she keeps her tack until the other is enough better,
/// which it becomes as she sails on, or as the wind shifts.
pub(super) fn heading_for(course: &Course, boat: &Boat, helm: &Helm, aim: Aim, time: f32) -> f32 {
    let upwind = angle_of(-boat.wind);
    let (off, side) = (wrapped(aim.angle - upwind), side_of(wrapped(helm.course - upwind)));
    let (beat, is_beating) = (course.beat + 0.15 * (1.0 - helm.skill), off.abs() < RIGHT_ANGLE);
    // The angle from straight up or down the wind: of the aim, and of the best heading.
    let (wide, best) =
        if is_beating { (off.abs(), beat + OVERSTAND) } else { (HALF_TURN - off.abs(), HALF_TURN - course.run) };
    let is_free = aim.distance > NEAR && time - helm.tacked_at > TACK_INTERVAL;
    let changes = off * side < 0.0 && wide > if is_free { best.min(helm.patience) } else { best };
    let kept = if is_beating { beat } else { course.run };
    let sailed = if off * side < 0.0 && !changes { kept } else { off.abs().clamp(beat, course.run) };
    upwind + sailed * if changes { -side } else { side }
}
