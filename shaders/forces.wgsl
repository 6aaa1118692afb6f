// For each body: the sum of the stages' forces.
//#include stage

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<uniform> setup: Setup;
@group(0) @binding(2) var<storage> worlds: array<World>;
@group(0) @binding(3) var<storage> kinds: array<Kind>;
@group(0) @binding(4) var<storage> awake: array<u32>;
@group(0) @binding(5) var<storage> poses: array<Pose>;
@group(0) @binding(6) var<storage> motions: array<Motion>;
// The slot of each id.
@group(0) @binding(7) var<storage> slots: array<u32>;
@group(0) @binding(8) var<storage, read_write> pushes: array<Push>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index >= schedule[BODIES].w {
        return;
    }
    let slot = awake[index];
    if HAS_FRAGMENTS && (poses[slot].flags & AWAY) != 0u {
        return;
    }
    let own = in_slot(slot);
    var push = Push();
    if (own.kind.flags & FIXED) == 0u {
        push = push_on(own);
    }
    push.earlier = pushes[slot].earlier;
    push.has_earlier = pushes[slot].has_earlier;
    pushes[slot] = push;
}
