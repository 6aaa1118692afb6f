// Chooses among headings, by sailing each a few seconds ahead in the mind, past the nearest boats, buoys and bank.

const LOOKS = 14u;
const LOOK_TIME = 0.4;
const LOOK_SPEED = 2.0;
const HAZARDS = 8u;
const EDGES = 6u;
const WIDE_GAP = 2.5;
const NARROW_GAP = 1.0;
const BANK_GAP = 3.0;
const OFFSETS = array<f32, 16>(0.0, 0.12, -0.13, 0.26, -0.27, 0.45, -0.46, 0.7, -0.71, 1.0, -1.01, 1.5, -1.51, 2.2, -2.21, 3.0);

struct Hazard {
    position: vec2f, velocity: vec2f, heading: vec2f,
    is_burden: bool, rank: f32,
}

struct Outlook {
    hazard_count: u32, edge_count: u32,
    look_time: f32, room: f32,
}

var<private> outlook: Outlook;
// These are the outlook's too. DX12's FXC compiler cannot write by a dynamic index into an array within a struct.
var<private> near_hazards: array<Hazard, HAZARDS>;
var<private> near_edges: array<u32, EDGES>;
var<private> near_edge_distances: array<f32, EDGES>;

fn insert_hazard(hazard: Hazard) {
    var at = outlook.hazard_count;
    outlook.hazard_count = min(at + 1u, HAZARDS);
    for (; at > 0u && near_hazards[at - 1u].rank > hazard.rank; at--) {
        if at < HAZARDS {
            near_hazards[at] = near_hazards[at - 1u];
        }
    }
    if at < HAZARDS {
        near_hazards[at] = hazard;
    }
}

fn insert_edge(edge: u32, away: f32) {
    var at = outlook.edge_count;
    outlook.edge_count = min(at + 1u, EDGES);
    for (; at > 0u && near_edge_distances[at - 1u] > away; at--) {
        if at < EDGES {
            near_edge_distances[at] = near_edge_distances[at - 1u];
            near_edges[at] = near_edges[at - 1u];
        }
    }
    if at < EDGES {
        near_edge_distances[at] = away;
        near_edges[at] = edge;
    }
}

fn look_out() {
    let speed = polar_speed(RIGHT_ANGLE);
    outlook.look_time = LOOK_TIME * clamp(LOOK_SPEED / max(speed, 0.1), 1.0, 4.0);
    outlook.room = 1e6;
    let range = 10.0 + f32(LOOKS) * outlook.look_time * speed;
    for (var id = 0u; id < course.boats + course.buoy_count; id++) {
        if id == me {
            continue;
        }
        var hazard = Hazard();
        if id < course.boats {
            hazard = Hazard(boats[id].position, boats[id].velocity, boats[id].heading, false, 0.0);
        } else {
            hazard.position = course.buoys[id - course.boats].anchor;
        }
        let span = hazard.position - boat.position;
        outlook.room = min(outlook.room, length(span));
        hazard.rank = min(length(span), length(span + (hazard.velocity - boat.velocity) * (5.0 * outlook.look_time)) + 2.0);
        if hazard.rank < range {
            hazard.is_burden = id >= course.boats || standings[id].state != RACING || burden(id) > 0;
            insert_hazard(hazard);
        }
    }
    for (var edge = 0u; edge < course.bank_count && boat.clearance < range; edge++) {
        let away = length(from_edge(edge, boat.position));
        outlook.room = min(outlook.room, away + HALF_LENGTH);
        if away < range {
            insert_edge(edge, away);
        }
    }
}

fn worry(gap: f32, wanted: f32) -> f32 {
    let lack = max(1.0 - gap / wanted, 0.0);
    return lack * lack + 3.0 * max(0.3 - gap, 0.0);
}

fn is_a_tack(heading: f32) -> bool {
    let off = off_wind(boat);
    return off * (off - wrapped(heading - angle_of(boat.heading))) < 0.0;
}

fn risk(steered: f32, power: f32, wants_room: bool) -> f32 {
    let upwind = angle_of(-boat.wind);
    let dt = outlook.look_time;
    var position = boat.position;
    var angle = angle_of(boat.heading);
    var speed = dot(boat.velocity, boat.heading);
    let turn = wrapped(steered - angle);
    let goal = angle + turn;
    let tacks = is_a_tack(steered);
    var is_aground = false;
    var sum = 0.0;
    for (var look = 0u; look < LOOKS; look++) {
        let spin = select(min(0.8 * abs(speed) / TURNING_RADIUS, 0.9), 0.5 * SPIN_AT_REST, is_nimble());
        let before = angle;
        angle = select(stepped(angle, goal, spin * dt), angle + boat.spin * LOOK_TIME * 0.7, look == 0u);
        let best = power * polar_speed(wrapped(angle - upwind));
        speed += (best - speed) * (dt / select(4.0, 3.0, best > speed));
        if !is_aground {
            position += toward(0.5 * (before + angle)) * (speed * dt);
        }
        let heading = toward(angle);
        let soon = 1.0 - f32(look) / f32(LOOKS);
        for (var at = 0u; at < outlook.hazard_count; at++) {
            let hazard = near_hazards[at];
            let span = hazard.position + hazard.velocity * (f32(look + 1u) * dt) - position;
            let away = max(length(span), 1e-3);
            let is_buoy = all(hazard.heading == vec2(0.0));
            let gap = away - select(hull_reach(hazard.heading, span / away), BUOY_RADIUS, is_buoy) - hull_reach(heading, span / away);
            if is_buoy {
                sum += soon * soon * worry(gap, NARROW_GAP);
            } else if wants_room {
                sum += soon * worry(gap, 3.0 * WIDE_GAP);
            } else if hazard.is_burden || tacks {
                sum += soon * worry(gap, WIDE_GAP);
            } else {
                sum += saturate(2.0 * soon - select(1.0, 0.6, abs(turn) > 0.3)) * worry(gap, NARROW_GAP);
            }
        }
        var nearest = 1e6;
        for (var at = 0u; at < outlook.edge_count; at++) {
            nearest = min(nearest, length(from_edge(near_edges[at], position)));
        }
        is_aground = is_aground || nearest - SHOAL < -0.5;
        sum += 2.0 * soon * worry(nearest - SHOAL, select(BANK_GAP, 3.0 * BANK_GAP, wants_room));
    }
    return sum;
}

fn choose(wanted: vec2f, wants_room: bool) {
    let upwind = angle_of(-boat.wind);
    let speed = dot(boat.velocity, boat.heading);
    let beat_speed = polar_speed(course.beat);
    let can_tack = is_nimble() || speed > 0.55 * beat_speed || abs(off_wind(boat)) < course.beat - 0.25;
    let is_beating = abs(wrapped(wanted.x - upwind)) < course.beat + 0.2;
    let held = hands.course;
    let others = vec4(upwind + course.beat, upwind - course.beat, held, angle_of(boat.heading));
    var lowest = 1e9;
    for (var number = 0u; number < 23u; number++) {
        var heading = wanted.x + OFFSETS[number % 16u];
        if number >= 20u {
            heading = wanted.x + vec3(OFFSETS[0], OFFSETS[5], OFFSETS[6])[number - 20u];
        } else if number >= 16u {
            heading = others[number - 16u];
        }
        let power = select(wanted.y, 0.0, number >= 20u);
        let off = abs(wrapped(heading - upwind));
        let tacks = is_a_tack(heading);
        let can_slow = course.model != MODEL_A && speed > 0.3 * beat_speed && (off < 2.0 || off > 2.7) && !tacks;
        if off < course.beat - 0.15 || (tacks && !can_tack) || (number >= 20u && !can_slow) {
            continue;
        }
        var cost = abs(wrapped(heading - wanted.x));
        if is_beating && (number == 16u || number == 17u) {
            cost = min(cost, 0.7);
        }
        cost += 0.25 * abs(wrapped(heading - held)) + select(0.0, 0.35, number >= 20u) + 0.01 * f32(number);
        if cost < lowest && outlook.hazard_count + outlook.edge_count > 0u {
            cost += risk(heading, power, wants_room);
        }
        if cost < lowest {
            lowest = cost;
            hands.course = wrapped(heading);
            hands.power = power;
        }
    }
}
