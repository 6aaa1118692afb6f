// Sorts the bodies into the buckets of the hashed grid: clear, count, then scan.wgsl, then scatter.
//#include cells

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> bounds: array<Bounds>;
var<storage, read_write> status: Status;
var<storage, read_write> bucket_starts: array<atomic<u32>>;
var<storage, read_write> bucket_slots: array<u32>;
var<storage, read_write> next_starts: array<u32>;

// Also clears the counts of the rows of links, for pairs.wgsl.
@compute @workgroup_size(GROUP_SIZE)
fn clear(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index <= setup.buckets {
        atomicStore(&bucket_starts[index], 0u);
    }
    if index <= setup.bodies + setup.chunks {
        next_starts[index] = 0u;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn count(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[SEARCH_BODIES].w || !is_tangible(bounds[slot]) {
        return;
    }
    let body = bounds[slot];
    atomicAdd(&bucket_starts[home_bucket(body, setup)], 1u);
    if (atomicLoad(&status.levels) & (1u << body.level)) == 0u {
        atomicOr(&status.levels, 1u << body.level);
    }
}

// Steps each bucket's end down to its start.
@compute @workgroup_size(GROUP_SIZE)
fn scatter(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[SEARCH_BODIES].w || !is_tangible(bounds[slot]) {
        return;
    }
    bucket_slots[atomicSub(&bucket_starts[home_bucket(bounds[slot], setup)], 1u) - 1u] = slot;
}
