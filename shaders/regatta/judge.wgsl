// For each boat: her start, her way round the course, her fouls and turns, and her finish.

const TOUCH = 0.02;
const SAME_CONTACT = 3.0;
const SAME_INCIDENT = 10.0;
const SWERVE = 0.5;
const LAPSE = 10.0;
const LEAST_SPIN = 0.02;

fn progress(waypoint: Waypoint) -> f32 {
    let was = seen_along(waypoint.axis, race.position - waypoint.centre);
    let now = seen_along(waypoint.axis, boat.position - waypoint.centre);
    if waypoint.kind != GATE {
        return waypoint.hand * angle_of(seen_along(was, now));
    }
    if (was.x < 0.0) != (now.x < 0.0) && abs(mix(was.y, now.y, was.x / (was.x - now.x))) < waypoint.half_width {
        return side_of(now.x);
    }
    return 0.0;
}

fn swept_at(waypoint: Waypoint, about: f32) -> f32 {
    let angle = waypoint.hand * angle_of(seen_along(waypoint.axis, boat.position - waypoint.centre));
    return select(about + wrapped(angle - about), about, waypoint.kind == GATE);
}

fn follow() {
    let next = course.route[race.leg];
    let last = course.route[max(race.leg, 1u) - 1u];
    race.swept += progress(next);
    race.swept_before += progress(last);
    let has_passed = race.swept > 0.5 * next.sweep;
    let is_line = race.leg == 0u || race.leg == course.last_leg;
    if is_line {
        race.swept = 0.0;
    }
    if race.leg > 1u && race.swept_before < 0.5 * last.sweep {
        let earlier = course.route[race.leg - 2u];
        race.leg--;
        race.swept = race.swept_before;
        race.swept_before = swept_at(earlier, earlier.sweep);
    } else if has_passed && is_line {
        let past = dot(boat.position - next.centre, next.axis) / dot(boat.position - race.position, next.axis);
        let crossed_at = clock - past * f32(course.judging_steps) * course.time_step;
        if race.leg == 0u && crossed_at >= 0.0 {
            race.leg = 1u;
            race.started_at = crossed_at;
            race.swept = swept_at(course.route[1], 0.0);
        } else if race.leg > 0u && race.owed == 0u {
            race.leg++;
            race.finished_at = crossed_at;
        }
    } else if has_passed {
        race.leg++;
        race.swept_before = race.swept;
        race.swept = swept_at(course.route[race.leg], 0.0);
    }
}

fn count_turns() {
    let turn = angle_of(seen_along(race.heading, boat.heading));
    let dt = f32(course.judging_steps) * course.time_step;
    race.idle = select(race.idle + dt, 0.0, turn * side_of(race.turned) > LEAST_SPIN * dt);
    race.turned += turn;
    if abs(race.turned) > 2.0 * HALF_TURN {
        race.owed--;
        race.turned -= 2.0 * HALF_TURN * side_of(race.turned);
    }
    if race.owed == 0u || race.idle > LAPSE {
        race.turned = 0.0;
        race.idle = 0.0;
    }
}

fn gap_along(axis: vec2f, span: vec2f, other: vec2f) -> f32 {
    return abs(dot(span, axis)) - hull_reach(boat.heading, axis) - hull_reach(other, axis);
}

fn touches_hull(id: u32) -> bool {
    let span = boats[id].position - boat.position;
    if dot(span, span) >= 5.0 * HALF_LENGTH * HALF_LENGTH {
        return false;
    }
    let other = boats[id].heading;
    let by_own = max(gap_along(boat.heading, span, other), gap_along(perp(boat.heading), span, other));
    return max(by_own, max(gap_along(other, span, other), gap_along(perp(other), span, other))) < TOUCH;
}

fn penalise(rule: i32) {
    if race.leg <= course.last_leg && clock - race.penalised_at > SAME_INCIDENT {
        race.owed += select(2u, 1u, rule == 31);
        race.penalties++;
        race.penalised_at = clock;
        race.rule = u32(rule);
    }
}

fn fault_toward(id: u32) -> i32 {
    let rule = burden(id);
    let keeper = select(id, me, rule > 0);
    let holder = select(me, id, rule > 0);
    let side = side_of(perp_dot(boats[holder].heading, boats[keeper].position - boats[holder].position));
    return select(rule, -16 * sign(rule), abs(rule) <= 12 && side * standings[holder].swerve > SWERVE);
}

fn judge_boat() {
    for (var id = 0u; id < course.boats; id++) {
        if id == me || !touches_hull(id) {
            continue;
        }
        if clock - race.bumped_at > SAME_CONTACT {
            race.partners = array(NONE, NONE);
        }
        if race.partners[0] != id && race.partners[1] != id {
            race.contacts++;
            race.partners = array(id, race.partners[0]);
            let rule = fault_toward(id);
            if rule > 0 {
                penalise(rule);
            }
        }
        race.bumped_at = clock;
        race.touched_at = clock;
    }
    for (var number = 0u; number < course.buoy_count; number++) {
        let outside = abs(seen_along(boat.heading, place_of(course.boats + number) - boat.position)) - vec2(HALF_LENGTH, HALF_BEAM);
        if length(max(outside, vec2(0.0))) < BUOY_RADIUS + TOUCH {
            if clock - race.touched_at > SAME_CONTACT {
                penalise(31);
            }
            race.touched_at = clock;
        }
    }
    if race.owed > 0u {
        count_turns();
    }
    if race.leg <= course.last_leg {
        follow();
    }
    race.position = boat.position;
    race.heading = boat.heading;
}
