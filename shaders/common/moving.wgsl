// What moves one body and books its work, for the passes that bind `setup`, `worlds` and `status`.
//#include dither subgroup

var<private> pose: Pose;
var<private> motion: Motion;
var<private> applied: Load;
// The world whose totals it adds to.
var<private> own_world: u32;
// How far its centre has moved.
var<private> travelled: vec3f;

fn shift(travel: vec3f) {
    travelled = travel;
    let offset = pose.offset + travel;
    let cells = vec3i(offset / setup.unit);
    pose.cell += cells;
    pose.offset = offset - vec3f(cells) * setup.unit;
    if HAS_PERIOD && any(travel != vec3(0.0)) {
        let laps = laps_of(pose.cell, setup.period_low, setup);
        pose.cell += laps * setup.period;
        pose.offset += vec3f(laps) * setup.period_rest;
    }
}

fn spin_at(orientation: vec4f, body_type: BodyType) -> vec3f {
    return rotate(orientation, rotate(conjugate(orientation), motion.momentum) * body_type.inverse_inertia);
}

// The spin half-way through the step. With the spin at its start, a tumbling slab gains energy.
fn midpoint_spin(body_type: BodyType, dt: f32) -> vec3f {
    if !HAS_BOXES || (body_type.flags & ISOTROPIC) != 0u {
        return motion.momentum * body_type.inverse_inertia.x;
    }
    return spin_at(turned(pose.orientation, spin_at(pose.orientation, body_type) * (0.5 * dt)), body_type);
}

// tan(t / 2) = t / 2 + t^3 / 24 along a rotation vector. It spares the sine, which devices round differently.
fn half_tangent(turn: vec3f) -> vec3f {
    return turn * (0.5 + dot(turn, turn) / 24.0);
}

// Turns by a rotation vector.
fn turned(orientation: vec4f, turn: vec3f) -> vec4f {
    return normalize(compose(vec4(half_tangent(turn), 1.0), orientation));
}

fn dithered_turn(orientation: vec4f, turn: vec3f, step: u32) -> vec4f {
    return normalize(dithered(orientation, compose(vec4(half_tangent(turn), 0.0), orientation), step));
}

// Adds a whole number to a 64-bit total. Each wrap of the low word is carried once, whatever the order of the adds.
fn add_quanta(slot: u32, term: u32, quanta: f32) {
    let high = floor(abs(quanta) * 0x1p-32);
    var words = vec2(u32(abs(quanta) - high * 0x1p32), u32(high));
    if quanta < 0.0 {
        words = ~words + vec2(1u, u32(words.x == 0u));
    }
    // The low word is summed in halves, which cannot wrap.
    let low = total_in_group(words.x & 0xffffu);
    let middle = total_in_group(words.x >> 16u) + (low >> 16u);
    words = vec2((middle << 16u) | (low & 0xffffu), total_in_group(words.y) + (middle >> 16u));
    if slot == of_leader(slot) && any(words != vec2(0u)) {
        let before = atomicAdd(&status.spent[10u * own_world + 2u * term], words.x);
        atomicAdd(&status.spent[10u * own_world + 2u * term + 1u], words.y + u32(before + words.x < before));
    }
}

// Books the force models' work on a body that has moved.
fn book(slot: u32, old_velocity: vec3f, old_spin: vec3f, dt: f32) {
    let travel = (old_velocity + motion.velocity) * (0.5 * dt);
    let turn = (old_spin + motion.spin) * (0.5 * dt);
    let passed = applied.passed_power * dt;
    motion.spent.z -= dot(travel, applied.damping_force);
    let work = vec2(
        passed - (dot(travel, applied.drag_force) + dot(turn, applied.drag_torque)),
        passed + (dot(travel, applied.input_force) + dot(turn, applied.input_torque)),
    );
    let quanta = round(work * (FINE_QUANTA / worlds[0].quantum));
    add_quanta(slot, 3u, quanta.x);
    add_quanta(slot, 4u, quanta.y);
}

fn is_fast(world: World) -> bool {
    let rim = dot(motion.spin, motion.spin) * dot(pose.half, pose.half);
    return max(dot(motion.velocity, motion.velocity), rim) > world.rest_speed * world.rest_speed;
}

fn fault() -> u32 {
    let speed_squared = dot(motion.velocity, motion.velocity);
    if !is_finite(speed_squared + dot(motion.spin, motion.spin) + pose.orientation.w) {
        return NOT_FINITE;
    }
    if speed_squared > SPEED_LIMIT * SPEED_LIMIT {
        return TOO_FAST;
    }
    return select(NONE, OUT_OF_WORLD, any(pose.cell > vec3(WORLD_LIMIT)) || any(pose.cell < vec3(-WORLD_LIMIT)));
}

fn inspect() {
    let cause = fault();
    if cause != NONE {
        atomicMin(&status.fault, (pose.id << 2u) | cause);
    }
}
