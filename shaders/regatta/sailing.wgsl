// For each boat: move her sail, rudder, board and crew, and find the forces of the air, the water and the bank.

const RUDDER_RATE = 3.0;
const SHEET_RATE = 2.0;
const BOARD_RATE = 0.5;
const HIKE_RATE = 1.5;
const BY_THE_LEE = 0.2;
const TURNING_RADIUS = 2.6;
const SPIN_AT_REST = 1.5;
const TURNING_LAG = 0.3;
const HULL_SPEED = 2.44;
const WIND_SHARE = 0.5;
const FORM_MOMENT = 200.0;
const CAPSIZING_HEEL = 1.15;
const ROLL_DAMPING = 700.0;
const RIGHTING_TIME = 20.0;

fn apparent_angle(air: vec2f) -> f32 {
    let angle = angle_of(-air) * boat.tack;
    return select(abs(angle), HALF_TURN, angle < -RIGHT_ANGLE);
}

fn is_nimble() -> bool {
    return course.model == MODEL_A || boat.is_fending != 0u;
}

// The sail's acceleration, and the velocity after the step.
fn simple_motion(air: vec2f, way: vec2f) -> vec4f {
    let cap = min(HULL_SPEED, WIND_SHARE * length(boat.wind));
    let dt = course.time_step;
    let incidence = boat.tack * apparent_angle(air) - boat.boom;
    let scale = cap * length(air) / dot(boat.wind, boat.wind);
    if course.model == MODEL_A {
        let drive = scale * length(air) * toward(boat.tack * incidence).y;
        return vec4(drive, 0.0, clamp(way.x + drive * dt, -cap, cap), 0.0);
    }
    let drive = (perp(air) * toward(2.0 * incidence).y + air * abs(toward(incidence).y)) * scale;
    let free = way + drive * dt;
    let along = clamp(stepped(free.x, 0.0, 0.1 * cap * dt), -cap, cap);
    return vec4(drive, along, free.y / (1.0 + (3.0 + 9.0 * boat.board) * dt));
}

fn roll(of_sail: vec2f, dt: f32) {
    let heeling = -of_sail.y * HEELING_ARM;
    boat.hike = stepped(boat.hike, clamp(heeling / boat.hiking + 2.0 * boat.heel, -1.0, 1.0), HIKE_RATE * dt);
    let righting = boat.hike * boat.hiking * cosine(boat.heel) + FORM_MOMENT * sine(HALF_TURN * boat.heel / CAPSIZING_HEEL);
    boat.heel += (heeling - righting) / ROLL_DAMPING * dt;
    if abs(boat.heel) > CAPSIZING_HEEL {
        boat.capsized = RIGHTING_TIME;
        boat.capsizes++;
    }
}

fn meet_bank() {
    boat.clearance -= length(boat.velocity) * course.time_step;
    if boat.clearance > SHOAL + 1.0 {
        return;
    }
    let free = boat.velocity + boat.force * (course.time_step / boat.mass);
    var next = free;
    boat.clearance = 1e6;
    for (var edge = 0u; edge < course.bank_count; edge++) {
        let offset = from_edge(edge, boat.position);
        let away = offset / max(length(offset), 1e-6);
        boat.clearance = min(boat.clearance, length(offset));
        if length(offset) < SHOAL && dot(next, away) < 0.0 {
            next = select(vec2(0.0), next - away * dot(next, away), dot(boat.heading, away) > 0.1);
        }
    }
    boat.force += (next - free) * (boat.mass / course.time_step);
}

fn sail(is_touching: bool) {
    let dt = course.time_step;
    boat.rudder = stepped(boat.rudder, clamp(hands.tiller, -RIGHT_ANGLE, RIGHT_ANGLE), RUDDER_RATE * dt);
    boat.sheet = stepped(boat.sheet, clamp(hands.sheet, 0.0, RIGHT_ANGLE), SHEET_RATE * dt);
    boat.board = stepped(boat.board, saturate(hands.board), BOARD_RATE * dt);
    let air = seen_along(boat.heading, boat.wind - boat.velocity);
    let way = seen_along(boat.heading, boat.velocity);
    let off_bow = angle_of(-air) * boat.tack;
    if off_bow >= BY_THE_LEE - HALF_TURN && off_bow < 0.0 {
        boat.tack = -boat.tack;
    }
    let angle = apparent_angle(air);
    boat.boom = select(boat.tack * min(boat.sheet, angle), hands.backed, hands.backed != 0.0);

    var of_air = vec2(0.0);
    var force = -way * boat.mass;
    if boat.capsized > 0.0 {
        boat.capsized = max(boat.capsized - dt, 0.0);
        boat.heel = stepped(boat.heel, side_of(boat.heel) * RIGHT_ANGLE * min(boat.capsized / 2.0, 1.0), 2.0 * dt);
        boat.hike = 0.0;
    } else if hands.mode == ANCHORED {
        boat.heel = stepped(boat.heel, 0.0, dt);
        boat.hike = 0.0;
    } else if course.model == MODEL_C {
        let of_sail = sail_force(air, angle, hands.backed != 0.0);
        of_air = of_sail + windage(air);
        force = of_air + water_force(way);
        roll(of_sail, dt);
    } else {
        let both = simple_motion(air, way);
        of_air = both.xy * boat.mass;
        force = (both.zw - way) * (boat.mass / dt);
    }
    boat.air_force = laid_along(boat.heading, of_air);
    boat.force = laid_along(boat.heading, force);
    meet_bank();

    boat.is_fending = u32(is_touching || boat.clearance < SHOAL + 0.2);
    let spin = select(way.x * sine(2.0 * boat.rudder) / TURNING_RADIUS, SPIN_AT_REST * boat.rudder, is_nimble());
    boat.torque = boat.inertia * (select(spin, 0.0, boat.capsized > 0.0) - boat.spin) / TURNING_LAG;
}
