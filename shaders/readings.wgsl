// For each body: its load, and whether it sleeps, at the index of its id.

var<uniform> setup: Setup;
var<storage> body_types: array<BodyType>;
var<storage> poses: array<Pose>;
var<storage> row_starts: array<u32>;
var<storage> links: array<Link>;
var<storage> pairs: array<Pair>;
var<storage, read_write> readings: array<Reading>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    // The rim lacks some of its pairs, and keeps the reading that the host gave it.
    if slot >= setup.bodies || (poses[slot].flags & RIM) != 0u {
        return;
    }
    let pose = poses[slot];
    let body_type = body_types[pose.body_type];
    let rows = rows_of(body_type, slot, setup);
    let start = row_starts[rows.x];
    let end = row_starts[rows.x + rows.y];
    // Of more links than one invocation may walk, an even sample stands for all.
    let stride = (end - start) / MAX_WALK + 1u;
    var sum = 0.0;
    for (var link = start; link < end; link += stride) {
        sum += select(pairs[pair_of(links[link].pair)].elastic, 0.0, links[link].pair == NONE);
    }
    readings[pose.id] = Reading(0.5 * sum * f32(stride), (body_type.flags & (CRUSHABLE | FIXED | DRIVEN | TILED)) | select(pose.flags & ASLEEP, 0u, (pose.flags & STATIC) != 0u));
}
