// Gives the bodies new slots, so that those near in space are near in memory: a counting sort by cell, in the grid's
// buckets. grid.wgsl clears them before `count`, and scan.wgsl follows it. No result depends on the slots, so it has no twin.
//#include cells

var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> unsorted_poses: array<Pose>;
var<storage> unsorted_motions: array<Motion>;
var<storage> unsorted_loads: array<Load>;
var<storage, read_write> status: Status;
var<storage, read_write> bucket_starts: array<atomic<u32>>;
// The new slot of each old one.
var<storage, read_write> bucket_slots: array<u32>;
var<storage, read_write> former_slots: array<u32>;
// The present slot of each body, by the slot in which the host gave it.
var<storage, read_write> present_slots: array<u32>;
var<storage, read_write> poses: array<Pose>;
var<storage, read_write> motions: array<Motion>;
var<storage, read_write> loads: array<Load>;
var<storage, read_write> slots: array<u32>;
var<storage, read_write> riders: array<u32>;
var<storage, read_write> pairs: array<Pair>;

// The cells of each cube of 8 by 8 by 8 lie together.
fn key_of(slot: u32) -> u32 {
    let cell = cell_of(unsorted_poses[slot].cell, 0u, setup);
    let within = vec3u(cell & vec3(7));
    return (bucket_of(cell >> vec3(3u), 0u, 0u, setup) * 512u + dot(within, vec3(64u, 1u, 8u))) & (setup.buckets - 1u);
}

@compute @workgroup_size(GROUP_SIZE)
fn count(@builtin(global_invocation_id) invocation: vec3u) {
    if item_index(invocation) < setup.bodies {
        atomicAdd(&bucket_starts[key_of(item_index(invocation))], 1u);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn scatter(@builtin(global_invocation_id) invocation: vec3u) {
    let former = item_index(invocation);
    if former >= setup.bodies {
        return;
    }
    let slot = atomicSub(&bucket_starts[key_of(former)], 1u) - 1u;
    let id = unsorted_poses[former].id;
    bucket_slots[former] = slot;
    former_slots[slot] = former;
    poses[slot] = unsorted_poses[former];
    motions[slot] = unsorted_motions[former];
    if HAS_FORCE_MODELS {
        loads[slot] = unsorted_loads[former];
        slots[id] = slot;
    }
    if id - worlds[0].rider < setup.rider_bodies {
        riders[id - worlds[0].rider] = slot;
    }
}

// The rows of links stay where they are, until the search that follows.
@compute @workgroup_size(GROUP_SIZE)
fn rename(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index < setup.bodies {
        present_slots[index] = bucket_slots[present_slots[index]];
    }
    if index < status.pairs {
        pairs[index].a = bucket_slots[pairs[index].a];
        if pairs[index].b != NONE {
            pairs[index].b = bucket_slots[pairs[index].b];
        }
    }
}
