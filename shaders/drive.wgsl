// For each driven body: puts it exactly where its motion has it, since integrate.wgsl rounds as it moves a body.

var<uniform> schedule: Schedule;
var<storage> worlds: array<World>;
var<storage> slots: array<u32>;
// A ring, with a row for each step.
var<storage> driven_poses: array<DrivenPose>;
var<storage, read_write> poses: array<Pose>;
var<storage, read_write> motions: array<Motion>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let count = arrayLength(&driven_poses) / TRACE_LENGTH;
    if invocation.x >= count || schedule[BODIES].w == 0u {
        return;
    }
    let driven = driven_poses[((worlds[0].step + 1u) % TRACE_LENGTH) * count + invocation.x];
    let slot = slots[driven.id];
    poses[slot].cell = driven.cell;
    poses[slot].offset = driven.offset;
    poses[slot].orientation = driven.orientation;
    motions[slot].velocity = driven.velocity;
    motions[slot].spin = driven.spin;
}
