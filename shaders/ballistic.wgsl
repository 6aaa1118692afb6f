// For each fragment that has flown freely: all the steps of the macro step, as one. It then flies freely no more,
// unless free_flight.wgsl chooses it again.
//#include moving force_model

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
var<storage, read_write> status: Status;
var<storage, read_write> poses: array<Pose>;
var<storage, read_write> motions: array<Motion>;
var<storage> slots: array<u32>;

fn tumble(body_type: BodyType, span: f32) {
    if (body_type.flags & ISOTROPIC) != 0u {
        // Its spin is constant, so the turn of one step is doubled until it is the whole.
        motion.spin = motion.momentum * body_type.inverse_inertia.x;
        var turn = turned(vec4(0.0, 0.0, 0.0, 1.0), motion.spin * (span / f32(MACRO_STEP)));
        for (var steps = 1u; steps < MACRO_STEP; steps *= 2u) {
            turn = compose(turn, turn);
        }
        pose.orientation = normalize(compose(turn, pose.orientation));
        return;
    }
    let parts = clamp(ceil(length(motion.momentum) * greatest(body_type.inverse_inertia) * span / TUMBLE), 1.0, f32(MACRO_STEP));
    for (var part = 0.0; part < parts; part += 1.0) {
        motion.spin = midpoint_spin(body_type, span / parts);
        pose.orientation = turned(pose.orientation, motion.spin * (span / parts));
    }
}

// The midpoint rule, which is exact under gravity alone.
@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[SEARCH_BODIES].w || (poses[slot].flags & FREE_FLIGHT) == 0u {
        return;
    }
    var own = in_slot(slot);
    pose = own.pose;
    motion = motions[slot];
    let old = motion;
    let world = world_of(own.body_type);
    let span = f32(MACRO_STEP) * world.time_step;
    let first = load_on(own);
    own.velocity += (first.force * own.body_type.inverse_mass + world.gravity) * (0.5 * span);
    own.spin += rotate(pose.orientation, rotate(conjugate(pose.orientation), first.torque) * own.body_type.inverse_inertia) * (0.5 * span);
    own.pose.offset += old.velocity * (0.5 * span);
    applied = load_on(own);
    motion.velocity = plus(old.velocity, (applied.force * own.body_type.inverse_mass + world.gravity) * span, world.step);
    shift((old.velocity + motion.velocity) * (0.5 * span));
    if own.body_type.inverse_inertia.x > 0.0 {
        motion.momentum += applied.torque * span;
        tumble(own.body_type, span);
    }
    book(slot, old.velocity, old.spin, span);
    motion.last_moved = select(motion.last_moved, world.step, is_fast(world));
    motion.slow_steps = 0u;
    pose.flags &= ~FREE_FLIGHT;
    poses[slot] = pose;
    motions[slot] = motion;
    inspect();
}
