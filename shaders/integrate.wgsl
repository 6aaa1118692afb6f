// For each body: gather its contacts, move it, and book what it has dissipated.
//#include load sleep subgroup tables

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<uniform> setup: Setup;
@group(0) @binding(2) var<storage> worlds: array<World>;
@group(0) @binding(3) var<storage> kinds: array<Kind>;
@group(0) @binding(4) var<storage> awake: array<u32>;
@group(0) @binding(5) var<storage> bounds: array<Bounds>;
@group(0) @binding(6) var<storage> crushes: array<Crush>;
@group(0) @binding(7) var<storage> loads: array<Load>;
@group(0) @binding(8) var<storage, read_write> status: Status;
@group(0) @binding(9) var<storage, read_write> poses: array<Pose>;
@group(0) @binding(10) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(11) var<storage, read_write> trace: array<Sample>;
@group(0) @binding(12) var<storage, read_write> pushes: array<Push>;

var<private> pose: Pose;
var<private> motion: Motion;
var<private> push: Push;

fn sample_of(kind: Kind, load: Load) -> Sample {
    let acceleration = load.force * kind.inverse_mass;
    let upright = dot(acceleration, rotate(pose.orientation, Y));
    return Sample(acceleration, upright, motion.velocity, load.flags, vec3f(pose.cell) * setup.unit + pose.offset, 0u);
}

// Velocity Verlet is kept as leapfrog: the first kick is a half, and the stored velocity is then half a step behind.
// What supplies energy switches on and off, so it gets whole kicks, and moves the body by half of each.
fn advance(kind: Kind, load: Load, world: World) {
    let dt = world.time_step;
    let old = motion;
    if (kind.flags & FIXED) == 0u {
        let free = select(X + Z, vec3(1.0), world.planar == 0u);
        let acceleration = (load.force * kind.inverse_mass + world.gravity) * free;
        motion.velocity += acceleration * dt;
        var drift = motion.velocity;
        if HAS_STAGES && setup.integrator == EULER {
            drift = old.velocity;
        } else if HAS_STAGES && setup.integrator == VERLET {
            let supplied = push.input_force * kind.inverse_mass * free;
            push.earlier = acceleration - supplied;
            motion.velocity -= push.earlier * ((1.0 - push.has_earlier) * (0.5 * dt));
            push.has_earlier = 1.0;
            drift = motion.velocity - supplied * (0.5 * dt);
        }
        let offset = pose.offset + drift * dt;
        let cells = vec3i(offset / setup.unit);
        pose.cell += cells;
        pose.offset = offset - vec3f(cells) * setup.unit;
    }
    if kind.inverse_inertia.x > 0.0 {
        motion.momentum += load.torque * select(Y, vec3(1.0), world.planar == 0u) * dt;
        motion.spin = midpoint_spin(kind, dt);
        if any(motion.spin != vec3(0.0)) {
            pose.orientation = turned(pose.orientation, motion.spin * dt);
        }
    }
    // With the mean of the old and new velocity, force times distance is exactly the change in kinetic energy.
    let travel = (old.velocity + motion.velocity) * (0.5 * dt);
    let turn = (old.spin + motion.spin) * (0.5 * dt);
    motion.spent += vec3(
        load.crush_work - total(travel * load.crush_force + turn * load.crush_torque),
        -total(travel * load.friction_force + turn * load.friction_torque),
        load.set_work - total(travel * load.damping_force + turn * load.damping_torque),
    );
    motion.max_overlap = max(motion.max_overlap, load.overlap);
}

fn spin_at(orientation: vec4f, kind: Kind) -> vec3f {
    return rotate(orientation, rotate(conjugate(orientation), motion.momentum) * kind.inverse_inertia);
}

// The spin half-way through the step. With the spin at its start, a tumbling slab gains energy.
fn midpoint_spin(kind: Kind, dt: f32) -> vec3f {
    if !HAS_BOXES || (kind.flags & ISOTROPIC) != 0u {
        return motion.momentum * kind.inverse_inertia.x;
    }
    return spin_at(turned(pose.orientation, spin_at(pose.orientation, kind) * (0.5 * dt)), kind);
}

// Turns by a rotation vector. tan(t / 2) = t / 2 + t^3 / 24 spares the sine, which devices round differently.
fn turned(orientation: vec4f, turn: vec3f) -> vec4f {
    return normalize(compose(vec4(turn * (0.5 + dot(turn, turn) / 24.0), 1.0), orientation));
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
        let before = atomicAdd(&status.spent[2u * term], words.x);
        atomicAdd(&status.spent[2u * term + 1u], words.y + u32(before + words.x < before));
    }
}

// Books the stages' work on a body that has moved, and whose velocity was `old`.
fn book(slot: u32, old: vec3f, dt: f32) {
    let travel = (old + motion.velocity) * (0.5 * dt);
    let passed = push.passed_power * dt;
    motion.spent.z -= dot(travel, push.damping_force);
    let work = vec2(passed - dot(travel, push.drag_force), passed + dot(travel, push.input_force));
    let quanta = round(work * (FINE_QUANTA / setup.quantum));
    add_quanta(slot, 3u, quanta.x);
    add_quanta(slot, 4u, quanta.y);
    pushes[slot].earlier = push.earlier;
    pushes[slot].has_earlier = push.has_earlier;
}

fn fold(slot: u32) {
    let quanta = trunc(motion.spent / setup.quantum);
    motion.spent -= quanta * setup.quantum;
    for (var term = 0u; term < 3u; term++) {
        add_quanta(slot, term, quanta[term]);
    }
}

fn has_escaped(kind: Kind, low: vec3i, high: vec3i) -> bool {
    let radii = select(vec3(high.x - low.x), high - low, HAS_BOXES) >> vec3(1u);
    let moved = vec3f(pose.cell - (low + radii)) * setup.unit + pose.offset;
    // Half a unit is left for rounding.
    let room = (vec3f(radii) - 0.5) * setup.unit;
    if !HAS_BOXES || (kind.flags & ROUND) != 0u {
        return length(moved) + pose.half.x > room.x;
    }
    return any(abs(moved) + reach_of(axes_of(pose.orientation), pose.half) > room);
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

// Only what a step can change.
fn store(slot: u32) {
    poses[slot].cell = pose.cell;
    poses[slot].offset = pose.offset;
    poses[slot].flags = pose.flags;
    poses[slot].orientation = pose.orientation;
    if HAS_CRUSH && (pose.flags & SHORTENED) != 0u {
        poses[slot].half = pose.half;
    }
    motions[slot].velocity = motion.velocity;
    motions[slot].peak_force = motion.peak_force;
    motions[slot].spin = motion.spin;
    motions[slot].max_overlap = motion.max_overlap;
    motions[slot].momentum = motion.momentum;
    motions[slot].spent = motion.spent;
    if HAS_SLEEP {
        motions[slot].slow_steps = motion.slow_steps;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index >= schedule[BODIES].w {
        return;
    }
    let slot = awake[index];
    pose = pose_of(slot);
    if HAS_SLEEP && (pose.flags & RIM) != 0u {
        return;
    }
    motion = motions[slot];
    let kind = kind_of(pose.kind);
    let world = world_of(kind);
    // A large body's own row is empty.
    var load = load_of(slot, pose.half.x);
    if HAS_CHUNKS {
        for (var chunk = 0u; chunk < kind.chunks; chunk++) {
            load = joined(load, loads[kind.first_chunk + chunk]);
        }
    }
    if HAS_BOXES && pose.id == setup.rider {
        trace[world.step % TRACE_LENGTH] = sample_of(kind, load);
    }
    var crush = Crush();
    if HAS_CRUSH && (kind.flags & CRUSHABLE) != 0u {
        crush = crushes[slot];
    }
    let contact_force = length(load.force);
    let old_velocity = motion.velocity;
    if HAS_STAGES {
        push = pushes[slot];
        load.force += push.force;
    }
    if HAS_SLEEP && (kind.flags & SLEEPS) != 0u && sleeps(&pose, &motion, kind, load, crush, world) {
        poses[slot].flags = pose.flags;
        motions[slot] = motion;
        if HAS_STAGES {
            pushes[slot].earlier = vec3(0.0);
            pushes[slot].has_earlier = 0.0;
        }
        return;
    }
    pose.half -= crush.loss;
    pose.flags = load.flags | crush.state | select(0u, SHORTENED, any(crush.loss != vec3(0.0)));
    advance(kind, load, world);
    motion.peak_force = max(motion.peak_force, contact_force);
    if HAS_STAGES {
        book(slot, old_velocity, world.time_step);
    }
    let rim = dot(motion.spin, motion.spin) * dot(pose.half, pose.half);
    if max(dot(motion.velocity, motion.velocity), rim) > world.rest_speed * world.rest_speed {
        motions[slot].last_moved = world.step + 1u;
    }
    if (world.step + 1u) % FOLD_STEPS == 0u {
        fold(slot);
    }
    store(slot);
    if (HAS_SLEEP && (bounds[slot].flags & NEAR_STORED) != 0u) || has_escaped(kind, bounds[slot].low, bounds[slot].high) {
        atomicStore(&status.escaped, 1u);
    }
    let cause = fault();
    if cause != NONE {
        atomicMin(&status.fault, (poses[slot].id << 2u) | cause);
    }
}
