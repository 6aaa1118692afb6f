// For each body: what a renderer needs, at the index of its id.

var<uniform> setup: Setup;
var<storage> body_types: array<BodyType>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;
var<storage, read_write> instances: array<Instance>;
var<storage> worlds: array<World>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= setup.bodies {
        return;
    }
    let pose = poses[slot];
    let flags = body_types[pose.body_type].flags;
    let shape = select(u32((flags & SPHERE) != 0u), MESH_SHAPE, (flags & MESH) != 0u);
    let motion = motions[slot];
    // A fragment in free flight is drawn where its velocity has taken it.
    let world = worlds[body_types[pose.body_type].world];
    let lag = select(f32(world.step % MACRO_STEP) * world.time_step, 0.0, (pose.flags & FREE_FLIGHT) == 0u);
    let position = vec3f(pose.cell) * setup.unit + pose.offset + motion.velocity * lag;
    let half = select(vec3(0.0), pose.half, (pose.flags & ABSENT) == 0u && shape != MESH_SHAPE);
    instances[pose.id] =
        Instance(position, pose.flags & STATE, pose.orientation, half, shape, motion.velocity, motion.peak_force);
}
