// Lists the pairs whose bounds meet, and carries their history over.
//
// `count` sizes the new list and each row of links. `fill` runs only if they fit, and writes beside the old list,
// which links.wgsl then replaces. So a full buffer loses nothing.
//#include cells subgroup

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<uniform> setup: Setup;
@group(0) @binding(2) var<storage> worlds: array<World>;
@group(0) @binding(3) var<storage> awake: array<u32>;
@group(0) @binding(4) var<storage> bounds: array<Bounds>;
@group(0) @binding(5) var<storage> bucket_starts: array<u32>;
@group(0) @binding(6) var<storage> bucket_slots: array<u32>;
@group(0) @binding(7) var<storage> row_starts: array<u32>;
@group(0) @binding(8) var<storage> links: array<Link>;
@group(0) @binding(9) var<storage> pairs: array<Pair>;
@group(0) @binding(10) var<storage, read_write> status: Status;
@group(0) @binding(11) var<storage, read_write> first_pairs: array<u32>;
@group(0) @binding(12) var<storage, read_write> next_starts: array<atomic<u32>>;
@group(0) @binding(13) var<storage, read_write> next_pairs: array<Pair>;
@group(0) @binding(14) var<storage, read_write> loose_links: array<LooseLink>;

// The pair of two slots, with the history that the old links hold for it.
fn carried(a: u32, b: u32, row: u32, partner: u32) -> Pair {
    var low = row_starts[row];
    var high = row_starts[row + 1u];
    while low < high {
        let middle = (low + high) / 2u;
        let link = links[middle];
        if link.partner == partner {
            return pairs[link.pair >> 1u];
        }
        if link.partner < partner {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return Pair(vec3(0.0), 0.0, vec3(0.0), 0.0, a, b, 0u, 0.0);
}

fn add_link(row: u32, partner: u32, pair: u32, filling: bool) {
    if filling {
        loose_links[atomicSub(&next_starts[row], 1u) - 1u] = LooseLink(Link(partner, pair), row);
    } else {
        atomicAdd(&next_starts[row], 1u);
    }
}

fn add_pair(index: u32, slot: u32, own: Bounds, other_slot: u32, other: Bounds, filling: bool) {
    let is_b = own.id > other.id;
    let own_row = row_of(own, other.id);
    let other_row = row_of(other, own.id);
    add_link(own_row, other.id, 2u * index + u32(is_b), filling);
    if other_slot != NONE {
        add_link(other_row, own.id, 2u * index + u32(!is_b), filling);
    }
    if filling {
        let slots = select(vec2(slot, other_slot), vec2(other_slot, slot), is_b);
        next_pairs[index] = carried(slots.x, slots.y, select(own_row, other_row, is_b), max(own.id, other.id));
    }
}

// Each pair is found once: by the body on the finer level, or else by the lower id. Gives the next free index.
fn find_partners(slot: u32, first_pair: u32, filling: bool) -> u32 {
    let own = bounds[slot];
    var index = first_pair;
    var visits = 0u;
    for (var levels = (atomicLoad(&status.levels) >> own.level) << own.level; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let size = setup.cell_size << level;
        let first = cell_of(own.low, level, setup) - 1;
        let last = cell_of(own.high, level, setup);
        for (var cell = first; cell.x <= last.x;) {
            let bucket = bucket_of(cell, level, own.world, setup);
            let end = bucket_starts[bucket + 1u];
            for (var entry = bucket_starts[bucket]; entry < end && visits < MAX_WALK; entry++) {
                visits++;
                let candidate = bucket_slots[entry];
                let other = bounds[candidate];
                let is_mine = other.level == level && (level > own.level || other.id > own.id);
                // A bucket also holds the other cells that hash to it.
                let is_here = all(bitcast<vec3u>(other.low - cell * size) < vec3(u32(size)));
                if is_mine && is_here && may_touch(own, other) {
                    add_pair(index, slot, own, candidate, other, filling);
                    index++;
                }
            }
            cell.y++;
            if cell.y > last.y {
                cell = select(vec3(cell.x, first.y, cell.z + 1), vec3(cell.x + 1, first.yz), cell.z == last.z);
            }
        }
    }
    if visits == MAX_WALK {
        atomicMin(&status.fault, (own.id << 2u) | CROWDED);
    }
    if worlds[own.world].ground != NONE && own.low.y <= 0 && (own.flags & FIXED) == 0u {
        add_pair(index, slot, own, NONE, Bounds(vec3(0), NONE, vec3(0), 0u, 0u, 1u, 0u, 0u), filling);
        index++;
    }
    return index;
}

@compute @workgroup_size(GROUP_SIZE)
fn count(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    let is_body = index < schedule[SEARCH_BODIES].w;
    var own = 0u;
    if is_body {
        own = find_partners(awake[index], 0u, false);
    }
    // A subgroup's pairs lie together. Only a barrier is sure to bring its invocations back into step after a branch.
    workgroupBarrier();
    let all = total_in_group(own);
    var first = 0u;
    if index == of_leader(index) {
        first = atomicAdd(&status.found, all);
    }
    workgroupBarrier();
    first = of_leader(first) + total_before(own);
    if is_body {
        first_pairs[index] = first;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn fill(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index < schedule[FILL_BODIES].w {
        find_partners(awake[index], first_pairs[index], true);
    }
}
