// For each fragment: whether it coasts through the next stride. The grid holds the wide bounds. src/cpu/coast.rs
// explains it.
//#include cells

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<uniform> setup: Setup;
@group(0) @binding(2) var<storage> worlds: array<World>;
@group(0) @binding(3) var<storage> bounds: array<Bounds>;
@group(0) @binding(4) var<storage> bucket_starts: array<u32>;
@group(0) @binding(5) var<storage> bucket_slots: array<u32>;
@group(0) @binding(6) var<storage, read_write> status: Status;
@group(0) @binding(7) var<storage, read_write> poses: array<Pose>;

// No level is finer than a fragment's. One that meets more bodies than it may walk does not coast.
fn is_alone(own: Bounds) -> bool {
    var visits = 0u;
    for (var levels = atomicLoad(&status.levels); levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let first = cell_of(own.low, level, setup) - 1;
        let last = cell_of(own.high, level, setup);
        let filed = bucket_starts[setup.buckets];
        for (var cell = first; cell.x <= last.x;) {
            // A column's buckets follow each other, round the end of the table if need be.
            let bucket = bucket_of(cell, level, own.world, setup);
            let past = bucket + min(u32(last.y - first.y + 1), setup.buckets);
            let end = bucket_starts[past & (setup.buckets - 1u)] + select(0u, filed, past >= setup.buckets);
            for (var entry = bucket_starts[bucket]; entry < end; entry++) {
                let other = bounds[bucket_slots[select(entry, entry - filed, entry >= filed)]];
                visits++;
                if visits == MAX_WALK || (other.id != own.id && may_touch(own, other)) {
                    return false;
                }
            }
            cell = select(vec3(cell.xy, cell.z + 1), vec3(cell.x + 1, first.yz), cell.z == last.z);
        }
    }
    return true;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[SEARCH_BODIES].w {
        return;
    }
    let own = bounds[slot];
    let flags = poses[slot].flags;
    if (flags & (ASLEEP | ABSENT)) == 0u && (own.flags & FRAGMENT) != 0u && own.level == setup.stride_level
        && (worlds[own.world].ground == NONE || own.low.y > 0) && is_alone(own) {
        poses[slot].flags = (flags & STATE) | COASTING;
    }
}
