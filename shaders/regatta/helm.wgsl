// For each boat: a plan five times a second, and a hand on the tiller and the sheet at every step.

const MOST_TILLER = 0.55;
const BACKED = 1.4;
const SPINNING_ROOM = 11.0;
const CRAMPED = 5.5;
const CLEAR_OF_LINE = 15.0;
const LONGEST_LAP_OF_HONOUR = 90.0;

fn trim() {
    let air = seen_along(boat.heading, boat.wind - boat.velocity);
    let angle = apparent_angle(air);
    var power = hands.power * (0.85 + 0.15 * hands.skill);
    var incidence = min(angle, RIGHT_ANGLE);
    if course.model == MODEL_B {
        let across = max(sine(angle), 1e-3);
        let best = saturate((cosine(angle) + sqrt(cosine(angle) * cosine(angle) + 32.0 * across * across)) / (8.0 * across));
        incidence = angle_of(vec2(best, sqrt(1.0 - best * best)));
    } else if course.model == MODEL_C {
        let heeling = length(drawing_sail(air, 1.0, angle, 1.0)) * max(cosine(angle), 0.4) * HEELING_ARM;
        let held = boat.hiking * (2.0 - hands.skill) / max(heeling, 1.0);
        power = max(min(power, held * (1.0 - 2.0 * hands.skill * max(boat.heel * boat.tack - 0.15, 0.0))), 0.0);
        incidence = angle - best_boom(angle);
    }
    hands.sheet = select(clamp(angle - power * incidence, 0.0, RIGHT_ANGLE), 0.0, hands.power == 0.0 && angle > 2.4);
    if hands.mode != MANUAL {
        hands.board = clamp(2.0 - 0.7 * abs(off_wind(boat)), 0.3, 1.0);
    }
}

fn steer() {
    let way = dot(boat.velocity, boat.heading);
    let error = select(wrapped(hands.course - angle_of(boat.heading)), hands.hand, hands.mode == SPINNING);
    let most = min(MOST_TILLER, 1.5 / max(way, 1.0));
    hands.tiller = clamp(2.2 / max(way, 1.0) * (error - 0.35 * boat.spin), -most, most) * select(side_of(way), 1.0, is_nimble());
    let off = abs(off_wind(boat));
    let slow = 0.12 * polar_speed(course.beat);
    let is_stuck = !is_nimble() && way < slow && off < course.beat - 0.1;
    if hands.mode == SAILING && is_stuck {
        hands.mode = IN_IRONS;
    } else if hands.mode == IN_IRONS && (is_nimble() || off > course.beat - 0.05) {
        hands.mode = SAILING;
    }
    let is_backing = hands.mode == IN_IRONS || (hands.mode == SPINNING && is_stuck);
    hands.backed = select(0.0, -BACKED * boat.tack, is_backing && way > -3.0 * slow);
    if is_backing {
        hands.sheet = RIGHT_ANGLE;
    }
}

fn time_start(heading: f32) -> vec2f {
    let axis = course.route[0].axis;
    let away = -dot(boat.position, axis);
    let closing = dot(boat.velocity, axis);
    let best = polar_speed(wrapped(heading - angle_of(-boat.wind))) * dot(toward(heading), axis);
    if away < 3.0 + 2.5 * max(closing, 0.0) && away < -clock * max(closing, 0.3) {
        return vec2(heading_for(Aim(angle_of(-axis), away)), 1.0);
    }
    return vec2(heading, f32(away > -clock * max(closing, 0.8 * best)));
}

fn go_to_berth() {
    let finish = course.route[course.last_leg];
    if hands.berth == 0.0 {
        hands.patience = 0.15;
        hands.tacked_at = NEVER;
        var racing = 0.0;
        for (var id = 0u; id < course.boats; id++) {
            racing += f32(standings[id].state == RACING);
        }
        hands.berth = CLEAR_OF_LINE + min(racing * 60.0 / finish.half_width, 100.0);
    }
    let past = dot(boat.position, finish.axis);
    let is_there = past > hands.berth || (past > CLEAR_OF_LINE / 2.0 && boat.clearance < 10.0);
    if (is_there && outlook.room > CRAMPED) || clock - race.finished_at > LONGEST_LAP_OF_HONOUR {
        hands.mode = ANCHORED;
        hands.tiller = 0.0;
        hands.backed = 0.0;
        hands.sheet = RIGHT_ANGLE;
    }
}

fn take_turns() {
    let has_way = dot(boat.velocity, boat.heading) > 0.5 * polar_speed(course.beat);
    let needed = max(SPINNING_ROOM - 0.05 * (clock - race.penalised_at), CRAMPED + 2.0);
    let is_out_of_the_way = race.leg >= course.last_leg || distance(boat.position, course.route[race.leg].centre) > 25.0;
    if hands.mode == SAILING && race.owed > 0u && has_way && outlook.room > needed && is_out_of_the_way {
        hands.mode = SPINNING;
        hands.hand = select(-boat.tack, side_of(race.turned), abs(race.turned) > 1.0);
    } else if hands.mode == SPINNING && (race.owed == 0u || outlook.room < CRAMPED) {
        hands.mode = SAILING;
    }
}

fn make_plan() {
    if hands.mode == MANUAL && race.leg > course.last_leg {
        hands.mode = SAILING;
    }
    if hands.mode >= ANCHORED {
        return;
    }
    look_out();
    take_turns();
    if hands.mode == SPINNING {
        hands.course = angle_of(boat.heading);
        hands.power = 1.0;
        return;
    }
    var wanted = vec2(heading_for(aim()), 1.0);
    if clock < 0.0 {
        wanted = time_start(wanted.x);
    }
    let before = side_of(perp_dot(boat.wind, toward(hands.course)));
    choose(wanted, race.owed > 0u);
    if side_of(perp_dot(boat.wind, toward(hands.course))) != before {
        hands.tacked_at = clock;
    }
    if race.leg > course.last_leg {
        go_to_berth();
    }
}

fn work() {
    if hands.mode < ANCHORED || (hands.mode == MANUAL && hands.power > 0.0) {
        trim();
    }
    if hands.mode < ANCHORED {
        steer();
    }
}
