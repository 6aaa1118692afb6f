// The end of one body's step: it sleeps or moves, and books what it has dissipated.
//#include moving sleep tables

var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
var<storage, read_write> bounds: array<Bounds>;
var<storage, read_write> status: Status;
var<storage, read_write> poses: array<Pose>;
var<storage, read_write> motions: array<Motion>;
var<storage, read_write> loads: array<Load>;

// Reads the rest of the body whose pose is in `pose`.
fn take_up(slot: u32, body_type: BodyType) {
    motion = motions[slot];
    own_world = select(0u, body_type.world, HAS_WORLDS);
    if HAS_FORCE_MODELS {
        applied = loads[slot];
    }
}

// Velocity Verlet is kept as leapfrog: the first kick is a half, and the stored velocity is then half a step behind.
// What supplies energy switches on and off, so it gets whole kicks, and moves the body by half of each.
fn advance(body_type: BodyType, load: ContactLoad, world: World) {
    let dt = world.time_step;
    let step = world.step + 1u;
    let old = motion;
    if (body_type.flags & FIXED) == 0u {
        let free = select(X + Z, vec3(1.0), world.planar == 0u);
        let acceleration = (load.force * body_type.inverse_mass + world.gravity) * free;
        motion.velocity = plus(old.velocity, acceleration * dt, step);
        var drift = motion.velocity;
        if HAS_FORCE_MODELS && setup.integrator == EULER {
            drift = old.velocity;
        } else if HAS_FORCE_MODELS && setup.integrator == VERLET {
            let supplied = applied.input_force * body_type.inverse_mass * free;
            applied.earlier = acceleration - supplied;
            motion.velocity -= applied.earlier * ((1.0 - applied.has_earlier) * (0.5 * dt));
            applied.has_earlier = 1.0;
            drift = motion.velocity - supplied * (0.5 * dt);
        }
        shift(drift * dt);
    }
    let is_driven = HAS_FORCE_MODELS && (body_type.flags & DRIVEN) != 0u;
    let is_conveyor = HAS_CONVEYORS && (body_type.flags & CONVEYOR) != 0u;
    if is_driven {
        // A drive supplies whatever balances the contacts, springs and joints.
        applied.input_force = -select(load.force, load.friction_force, is_conveyor);
        applied.input_torque = -load.torque;
        shift(select(motion.velocity * dt, vec3(0.0), is_conveyor));
    }
    if body_type.inverse_inertia.x > 0.0 {
        motion.momentum = plus(old.momentum, load.torque * select(Y, vec3(1.0), world.planar == 0u) * dt, step);
        motion.spin = midpoint_spin(body_type, dt);
    }
    if (is_driven || body_type.inverse_inertia.x > 0.0) && any(motion.spin != vec3(0.0)) {
        if HAS_DITHER {
            pose.orientation = dithered_turn(pose.orientation, motion.spin * dt, step);
        } else {
            pose.orientation = turned(pose.orientation, motion.spin * dt);
        }
    }
    // With the mean of the old and new velocity, force times distance is exactly the change in kinetic energy.
    let travel = (old.velocity + motion.velocity) * (0.5 * dt);
    let turn = (old.spin + motion.spin) * (0.5 * dt);
    let own_travel = select(travel, vec3(0.0), is_conveyor);
    motion.spent += vec3(
        load.crush_work - total(own_travel * load.crush_force + turn * load.crush_torque),
        -total(travel * load.friction_force + turn * load.friction_torque),
        load.set_work - total(own_travel * load.damping_force + turn * load.damping_torque),
    );
    motion.max_overlap = max(motion.max_overlap, load.overlap);
}

fn fold(slot: u32, quantum: f32) {
    let quanta = trunc(motion.spent / quantum);
    motion.spent -= quanta * quantum;
    for (var term = 0u; term < 3u; term++) {
        add_quanta(slot, term, quanta[term]);
    }
}

fn has_escaped(body_type: BodyType, low: vec3i, high: vec3i) -> bool {
    let radii = select(vec3(high.x - low.x), high - low, HAS_BOXES) >> vec3(1u);
    let moved = displacement(low + radii, vec3(0.0), pose.cell, pose.offset, setup);
    // Half a unit is left for rounding.
    let room = (vec3f(radii) - 0.5) * setup.unit;
    let half = pose.half + select(0.0, motion.max_overlap, motion.max_overlap > least(pose.half) * DEEP_OVERLAP);
    if !HAS_BOXES || (body_type.flags & SPHERE) != 0u {
        return length(moved) + half.x > room.x;
    }
    return any(abs(moved) + reach_of(axes_of(pose.orientation), half) > room);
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

// Gives whether it has moved.
fn integrate(slot: u32, body_type: BodyType, contact_load: ContactLoad, crush: Crush, world: World) -> bool {
    var load = contact_load;
    let contact_force = length(load.force);
    let old_velocity = motion.velocity;
    let old_spin = motion.spin;
    if HAS_FORCE_MODELS {
        load.force += applied.force;
        load.torque += applied.torque;
    }
    let is_supplied = any(applied.input_force != vec3(0.0));
    if HAS_SLEEP && (body_type.flags & SLEEPS) != 0u && sleeps(&pose, &motion, body_type, load, crush, world, is_supplied) {
        poses[slot].flags = pose.flags;
        motions[slot] = motion;
        if HAS_FORCE_MODELS {
            loads[slot].earlier = vec3(0.0);
            loads[slot].has_earlier = 0.0;
        }
        return false;
    }
    pose.half -= crush.loss;
    pose.flags = select(0u, pose.flags & SLOW, HAS_LONG_STEPS) | crush.state | select(0u, SHORTENED, any(crush.loss != vec3(0.0)));
    advance(body_type, load, world);
    motion.peak_force = max(motion.peak_force, contact_force);
    if HAS_FORCE_MODELS {
        book(slot, old_velocity, old_spin, world.time_step);
        loads[slot].earlier = applied.earlier;
        loads[slot].has_earlier = applied.has_earlier;
    }
    if is_fast(world) {
        motions[slot].last_moved = world.step + 1u;
    }
    if (world.step + 1u) % FOLD_STEPS == 0u {
        fold(slot, world.quantum);
    }
    store(slot);
    if (HAS_SLEEP && (bounds[slot].flags & NEAR_STORED) != 0u) || has_escaped(body_type, bounds[slot].low, bounds[slot].high) {
        bounds[slot].flags |= ESCAPED;
        atomicAdd(&status.escaped, 1u);
    }
    inspect();
    return true;
}
