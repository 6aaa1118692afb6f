// For each fragment that has coasted: all the steps of the stride, as one. It then coasts no more, unless coast.wgsl
// chooses it again.
//#include moving stage

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> kinds: array<Kind>;
var<storage, read_write> status: Status;
var<storage, read_write> poses: array<Pose>;
var<storage, read_write> motions: array<Motion>;
var<storage> slots: array<u32>;

fn tumble(kind: Kind, span: f32) {
    if (kind.flags & ISOTROPIC) != 0u {
        // Its spin is constant, so the turn of one step is doubled until it is the whole.
        motion.spin = motion.momentum * kind.inverse_inertia.x;
        var turn = turned(vec4(0.0, 0.0, 0.0, 1.0), motion.spin * (span / f32(STRIDE)));
        for (var steps = 1u; steps < STRIDE; steps *= 2u) {
            turn = compose(turn, turn);
        }
        pose.orientation = normalize(compose(turn, pose.orientation));
        return;
    }
    let parts = clamp(ceil(length(motion.momentum) * greatest(kind.inverse_inertia) * span / TUMBLE), 1.0, f32(STRIDE));
    for (var part = 0.0; part < parts; part += 1.0) {
        motion.spin = midpoint_spin(kind, span / parts);
        pose.orientation = turned(pose.orientation, motion.spin * (span / parts));
    }
}

// The midpoint rule, which is exact under gravity alone.
@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[SEARCH_BODIES].w || (poses[slot].flags & COASTING) == 0u {
        return;
    }
    var own = in_slot(slot);
    pose = own.pose;
    motion = motions[slot];
    let old = motion;
    let world = world_of(own.kind);
    let span = f32(STRIDE) * world.time_step;
    own.velocity += (push_on(own).force * own.kind.inverse_mass + world.gravity) * (0.5 * span);
    own.pose.offset += old.velocity * (0.5 * span);
    push = push_on(own);
    motion.velocity = plus(old.velocity, (push.force * own.kind.inverse_mass + world.gravity) * span, world.step);
    shift((old.velocity + motion.velocity) * (0.5 * span));
    if own.kind.inverse_inertia.x > 0.0 {
        motion.momentum += push.torque * span;
        tumble(own.kind, span);
    }
    book(slot, old.velocity, old.spin, span);
    motion.last_moved = select(motion.last_moved, world.step, is_fast(world));
    motion.slow_steps = 0u;
    pose.flags &= ~COASTING;
    poses[slot] = pose;
    motions[slot] = motion;
    inspect();
}
