// For each body: the sum of the stages' forces.
//#include stage

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> kinds: array<Kind>;
var<storage> awake: array<u32>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;
// The slot of each id.
var<storage> slots: array<u32>;
var<storage, read_write> pushes: array<Push>;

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
