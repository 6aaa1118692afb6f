// Model C: the forces on a Laser, from the coefficients of its sail and hull.

const HALF_AIR = 0.6125;
const HALF_WATER = 500.0;
const SAIL_AREA = 7.06;
const SAIL_SPAN = 5.1;
const BOARD_AREA = 0.2;
const BOARD_SPAN = 0.68;
const RUDDER_AREA = 0.09;
const WINDAGE = 0.5;
const FOIL_DRAG = 0.0049;
const BROADSIDE = 0.3;
const PLATE = 1.345;
const HEELING_ARM = 2.9;
const SAIL = array(
    vec3f(0.0, 0.0, 0.033), vec3f(7.0, 0.862, 0.033), vec3f(12.0, 1.164, 0.033), vec3f(28.0, 1.347, 0.033),
    vec3f(60.0, 1.239, 0.113), vec3f(90.0, 1.125, 0.383), vec3f(120.0, 0.838, 0.704), vec3f(180.0, -0.112, 1.345),
);
const HULL = array<f32, 8>(0.0125, 0.0132, 0.0157, 0.0207, 0.0241, 0.0243, 0.0221, 0.0206);
const KNOT = 0.514444;

fn best_boom(angle: f32) -> f32 {
    return min(max(angle - 0.35, 0.3 * angle), RIGHT_ANGLE);
}

fn drawing_sail(air: vec2f, tack: f32, angle: f32, power: f32) -> vec2f {
    var row = 0u;
    for (var at = 1u; at < 7u; at++) {
        row += u32(SAIL[at].x < degrees(angle));
    }
    let best = mix(SAIL[row], SAIL[row + 1u], (degrees(angle) - SAIL[row].x) / (SAIL[row + 1u].x - SAIL[row].x));
    let lift = power * best.y;
    let viscous = SAIL[0].z + power * (best.z - SAIL[0].z);
    let induced = lift * lift * SAIL_AREA / (HALF_TURN * SAIL_SPAN * SAIL_SPAN);
    return (perp(air) * (tack * lift) + air * (viscous + induced)) * (HALF_AIR * SAIL_AREA * length(air));
}

fn sail_force(air: vec2f, angle: f32, is_backed: bool) -> vec2f {
    let incidence = angle - boat.tack * boat.boom;
    let best = max(angle - best_boom(angle), 1e-3);
    let stall = select(saturate((incidence - best) / 0.6), 1.0, is_backed);
    let normal = -perp(toward(boat.boom));
    let plate = normal * (PLATE * HALF_AIR * SAIL_AREA * length(air) * dot(air, normal));
    return mix(drawing_sail(air, boat.tack, angle, saturate(incidence / best)), plate, stall) * cosine(boat.heel);
}

fn windage(air: vec2f) -> vec2f {
    return air * (HALF_AIR * WINDAGE * length(air));
}

fn water_force(way: vec2f) -> vec2f {
    let speed = max(length(way), 1e-6);
    let knots = clamp(speed / KNOT - 2.0, 0.0, 6.999);
    let hull = mix(HULL[u32(knots)], HULL[u32(knots) + 1u], fract(knots));
    let area = BOARD_AREA * boat.board + RUDDER_AREA;
    let aspect = 2.0 * BOARD_SPAN * BOARD_SPAN / BOARD_AREA * max(boat.board, 0.3);
    let lift = clamp(2.0 * HALF_TURN / (1.0 + 2.0 / aspect) * way.y / speed, -1.0, 1.0) * way.x / speed;
    let across = abs(sine(boat.rudder));
    let brake = PLATE * RUDDER_AREA * across * across * across;
    let resistance = hull + FOIL_DRAG * area / (BOARD_AREA + RUDDER_AREA) + brake + area * lift * lift / (HALF_TURN * aspect);
    let sideways = vec2(0.0, (BROADSIDE + PLATE * area) * way.y * abs(way.y));
    return -HALF_WATER * ((way * resistance + perp(way) * (area * lift)) * speed + sideways);
}
