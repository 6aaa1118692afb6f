// The heading that a helm would steer if she had the water to herself.

const BUOY_BERTH = 4.5;
const HEADLAND_BERTH = 10.0;
const NEAR = 45.0;
const OVERSTAND = 0.17;
const TACK_INTERVAL = 15.0;

struct Aim {
    angle: f32,
    distance: f32,
}

fn polar_speed(off: f32) -> f32 {
    let place = min(15.0 * abs(off) / HALF_TURN, 14.999);
    let speed = mix(course.polar[u32(place)], course.polar[u32(place) + 1u], fract(place));
    return speed * min(length(boat.wind) / course.wind_speed, 1.0);
}

fn straight(span: vec2f) -> Aim {
    return Aim(angle_of(span), length(span));
}

fn round_about(span: vec2f, hand: f32, radius: f32) -> Aim {
    let share = radius / max(length(span), 0.1);
    let off = select(RIGHT_ANGLE + 1.0 - 1.0 / share, angle_of(vec2(sqrt(max(1.0 - share * share, 0.0)), share)), share < 1.0);
    return Aim(angle_of(span) - hand * off, length(span));
}

fn berth_of(waypoint: Waypoint) -> f32 {
    let lane = min(hands.lane, 0.8 * distance(boat.position, waypoint.centre));
    return lane + select(BUOY_BERTH, HEADLAND_BERTH, waypoint.kind == HEADLAND);
}

fn round_end(gate: Waypoint) -> Aim {
    let hand = side_of(perp_dot(gate.axis, boat.position - gate.centre));
    return round_about(gate.centre + perp(gate.axis) * (hand * gate.half_width) - boat.position, hand, BUOY_BERTH);
}

fn crosses(place: vec2f, way: vec2f, within: f32) -> bool {
    return place.x * way.x < 0.0 && abs(place.y * way.x - place.x * way.y) < within * abs(way.x);
}

fn through(gate: Waypoint, is_line: bool) -> Aim {
    let place = seen_along(gate.axis, boat.position - gate.centre);
    let way = seen_along(gate.axis, toward(hands.course));
    let inner = max(gate.half_width - BUOY_BERTH, 0.2 * gate.half_width);
    if place.x >= 0.0 && !is_line {
        return round_end(gate);
    }
    if place.x < 0.0 && place.x > -NEAR && way.x > 0.5 && crosses(place, way, inner + 1.0) {
        return Aim(hands.course, -place.x);
    }
    if place.x < 0.0 && place.x > -7.0 && way.x < -0.2 {
        return straight(-gate.axis);
    }
    let lane = clamp(place.y, -0.8 * inner, 0.8 * inner);
    let back = select(clamp(abs(place.y - lane) - 3.0, -2.0, 6.0), 8.0, place.x >= 0.0);
    return straight(laid_along(gate.axis, vec2(-back, lane) - place));
}

fn aim() -> Aim {
    if race.leg > course.last_leg {
        return straight(course.route[course.last_leg].axis * (2.0 * NEAR));
    }
    let next = course.route[race.leg];
    let last = course.route[max(race.leg, 1u) - 1u];
    var onward = round_about(next.centre - boat.position, next.hand, berth_of(next));
    if next.kind == GATE {
        onward = through(next, race.leg == 0u || race.leg == course.last_leg);
    }
    if race.leg == course.last_leg && race.owed > 0u && length(boat.position) < NEAR + next.half_width {
        return straight(-next.axis * NEAR);
    }
    if race.leg < 2u {
        return onward;
    }
    let span = last.centre - boat.position;
    if last.kind == GATE {
        let place = seen_along(last.axis, -span);
        if place.x > 0.0 && crosses(place, seen_along(last.axis, toward(onward.angle)), last.half_width + BUOY_BERTH) {
            return round_end(last);
        }
        return onward;
    }
    let left = last.sweep - race.swept_before;
    let about = round_about(span, last.hand, berth_of(last));
    if left > HALF_TURN - 0.3 || (left > 1.0 && last.hand * wrapped(onward.angle - about.angle) > 0.0) {
        return about;
    }
    return onward;
}

fn heading_for(goal: Aim) -> f32 {
    let upwind = angle_of(-boat.wind);
    let off = wrapped(goal.angle - upwind);
    let side = side_of(wrapped(hands.course - upwind));
    let beat = course.beat + 0.15 * (1.0 - hands.skill);
    let is_beating = abs(off) < RIGHT_ANGLE;
    let wide = select(HALF_TURN - abs(off), abs(off), is_beating);
    let best = select(HALF_TURN - course.run, beat + OVERSTAND, is_beating);
    let is_free = goal.distance > NEAR && clock - hands.tacked_at > TACK_INTERVAL;
    let changes = off * side < 0.0 && wide > select(best, min(best, hands.patience), is_free);
    let kept = select(course.run, beat, is_beating);
    let sailed = select(clamp(abs(off), beat, course.run), kept, off * side < 0.0 && !changes);
    return upwind + sailed * select(side, -side, changes);
}
