// Decides on the device what runs next, by writing the arguments of every other dispatch. Its twin is the loop in
// src/cpu/mod.rs.
//
// The host records a search for pairs before every few steps. The search is empty unless a body has left its bounds;
// and once one has, the steps are empty until the next search. While few have left, an incremental one serves. A fault, a full pair buffer, a body that has
// strayed toward sleepers that are left out, or the last step empties them all.

var<uniform> setup: Setup;
var<storage, read_write> schedule: Schedule;
var<storage, read_write> status: Status;
var<storage, read_write> worlds: array<World>;
// Each list begins with its dispatch and its length.
var<storage, read_write> near_pairs: array<vec4u>;
var<storage, read_write> redone_pairs: array<vec4u>;

fn dispatch(items: u32, per_group: u32, runs: bool) -> vec4u {
    let groups = (items + per_group - 1u) / per_group;
    return select(vec4(0u), vec4(min(groups, ROW_GROUPS), (groups + ROW_GROUPS - 1u) / ROW_GROUPS, 1u, items), runs);
}

fn plan(fills: bool) {
    let needs_host = status.wanted != 0u || atomicLoad(&status.strayed) != 0u;
    let live = atomicLoad(&status.fault) == NONE && !needs_host && worlds[0].step < worlds[0].end_step;
    let escaped = atomicLoad(&status.escaped);
    let are_few = status.spare_links != 0u && atomicLoad(&status.moved) + escaped <= min(MOST_MOVED, setup.bodies / 4u);
    let steps = live && escaped == 0u;
    let increments = live && !steps && are_few;
    let searches = live && !steps && !are_few;
    let bodies = setup.bodies;
    let rows = setup.bodies + setup.chunks + 1u;
    schedule[WATCHES] = dispatch(status.pairs, WATCH_RUN, steps);
    schedule[PAIRS] = dispatch(status.pairs, GROUP_SIZE, steps);
    near_pairs[0] = vec4(0u, 0u, 1u, 0u);
    redone_pairs[0] = vec4(0u, 0u, 1u, 0u);
    schedule[BODIES] = dispatch(bodies, GROUP_SIZE, steps);
    schedule[CHUNKS] = dispatch(select(0u, GROUP_SIZE * arrayLength(&worlds) * setup.rider_bodies, HAS_RIDER) + setup.chunks, GROUP_SIZE, steps);
    schedule[CLEAR] = dispatch(max(setup.buckets + 1u, rows), GROUP_SIZE, searches);
    schedule[SEARCH_BODIES] = dispatch(bodies, GROUP_SIZE, searches);
    schedule[BUCKET_BLOCKS] = dispatch(setup.buckets + 1u, SCAN_BLOCK, searches);
    schedule[ROW_BLOCKS] = dispatch(rows, SCAN_BLOCK, searches);
    schedule[SPINE] = dispatch(1u, 1u, searches);
    schedule[FILL_PAIRS] = dispatch(status.pairs, GROUP_SIZE, fills && steps);
    schedule[FILL_LINKS] = dispatch(max(2u * status.pairs, rows), GROUP_SIZE, fills && steps);
    schedule[SAVE_LINKS] = dispatch(2u * status.pairs, GROUP_SIZE, searches && status.has_stepped != 0u);
    schedule[INCREMENTAL_BODIES] = dispatch(bodies, GROUP_SIZE, increments);
    schedule[INCREMENTAL_ESCAPED] = dispatch(escaped, 1u, increments);
    if searches {
        atomicStore(&status.levels, 0u);
        atomicStore(&status.moved, 0u);
        // This must stay a whole search, whenever it is planned again.
        atomicStore(&status.escaped, ALL_ESCAPED);
    }
    if searches || increments {
        atomicStore(&status.found, 0u);
    }
}

// After the host has written to the buffers.
@compute @workgroup_size(1)
fn begin() {
    status.scheduled++;
    plan(false);
}

// After the pairs have been found.
@compute @workgroup_size(1)
fn admit() {
    status.scheduled++;
    if schedule[SEARCH_BODIES].w == 0u {
        return;
    }
    status.has_stepped = 0u;
    let found = atomicLoad(&status.found);
    if found > status.capacity {
        status.wanted = found;
    } else if atomicLoad(&status.strayed) == 0u {
        status.pairs = found;
        status.rebuilds++;
        atomicStore(&status.escaped, 0u);
    }
    plan(true);
}

// After an incremental search.
@compute @workgroup_size(1)
fn admit_more() {
    status.scheduled++;
    if schedule[INCREMENTAL_BODIES].w == 0u {
        return;
    }
    status.increments++;
    if atomicLoad(&status.escaped) != ALL_ESCAPED {
        status.pairs += atomicLoad(&status.found);
        atomicStore(&status.escaped, 0u);
    }
    plan(false);
}

// After the bodies have moved.
@compute @workgroup_size(1)
fn finish() {
    status.scheduled++;
    if schedule[BODIES].w != 0u {
        worlds[0].step++;
        status.has_stepped = 1u;
        status.is_sorted_anew = 0u;
        plan(false);
    }
}
