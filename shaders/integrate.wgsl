// For each body: gather its contacts, move it, and book what it has dissipated.
//#include contact_load displacement_bound gauge integration

var<uniform> schedule: Schedule;
var<storage> crushes: array<Crush>;
var<storage> contact_loads: array<ContactLoad>;
var<storage, read_write> trace: array<Sample>;

// gather.wgsl has written the rest of the sample.
fn sample(at: u32, body_type: BodyType, contact_force: vec3f) {
    let felt = applied.force - vec3(applied.gravitation_x, applied.gravitation_y, applied.gravitation_z);
    trace[at].acceleration = (contact_force + felt) * body_type.inverse_mass;
    trace[at].velocity = motion.velocity;
    trace[at].position = vec3f(pose.cell) * setup.unit + pose.offset;
    trace[at].orientation = pose.orientation;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[BODIES].w {
        return;
    }
    pose = pose_of(slot);
    if (pose.flags & (RIM | STATIC | AWAY)) != 0u || is_waiting(pose.flags, worlds[0].step) {
        return;
    }
    let body_type = body_type_of(pose.body_type);
    var world = world_of(body_type);
    world.time_step *= select(1.0, f32(LONG_STEP), HAS_LONG_STEPS && (pose.flags & SLOW) != 0u);
    // A large body's own row is empty.
    var load = load_of(slot, pose.half.x);
    if HAS_CHUNKS {
        for (var chunk = 0u; chunk < body_type.chunks; chunk++) {
            load = joined(load, contact_loads[body_type.first_chunk + chunk]);
        }
    }
    take_up(slot, body_type);
    if HAS_BOXES && pose.id - world.rider < setup.rider_bodies {
        sample((own_world * setup.rider_bodies + pose.id - world.rider) * TRACE_LENGTH + world.step % TRACE_LENGTH, body_type, load.force);
    }
    // A software adapter pays less for this loop than for a branch that no lane takes.
    for (var is_due = HAS_STRIKES && (body_type.flags & TRACKED) != 0u; is_due; is_due = false) {
        note_load(pose.body_type, load.force, load.torque, world.step);
    }
    var crush = Crush();
    if HAS_CRUSH && (body_type.flags & CRUSHABLE) != 0u {
        crush = crushes[slot];
    }
    let has_moved = integrate(slot, body_type, load, crush, world);
    if HAS_WATCH && has_moved {
        let sweep = length(motion.spin) * length(pose.half) * world.time_step + total(crush.loss);
        let of_box = select(SWEEP * sweep + total(pose.half) * ROUNDING, 0.0, (body_type.flags & SPHERE) != 0u);
        displacement_bounds[slot] += travel_ticks(length(travelled) + of_box);
    }
}
