// Lists the pairs whose bounds meet, and carries their history over.
//
// `find` names the new pairs and sizes each row of links. `fill` runs only if they fit. Both write beside the old list,
// which links.wgsl then replaces. So a full buffer loses nothing.
//#include column subgroup

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> bounds: array<Bounds>;
var<storage> former_slots: array<u32>;
var<storage> row_starts: array<u32>;
var<storage> links: array<Link>;
var<storage> pairs: array<Pair>;
var<storage, read_write> status: Status;
var<storage, read_write> next_starts: array<atomic<u32>>;
var<storage, read_write> next_pairs: array<Pair>;
var<storage, read_write> loose_links: array<LooseLink>;

// A body holds this many partners while its place in the list is settled. One that finds more looks for them again.
const HELD = 16u;
var<private> held: array<u32, HELD>;

fn add_pair(index: u32, slot: u32, own: Bounds, partner: u32) {
    let other = bounds_of(partner);
    atomicAdd(&next_starts[row_of(own, other.id)], 1u);
    if partner != NONE {
        atomicAdd(&next_starts[row_of(other, own.id)], 1u);
    }
    if index < status.capacity {
        next_pairs[index].a = select(slot, partner, own.id > other.id);
        next_pairs[index].b = select(partner, slot, own.id > other.id);
        next_pairs[index].child = 0u;
    }
}

// Holds a body's partner of this number; or lists it, if the body's first pair has a place.
fn take(number: u32, first_pair: u32, slot: u32, own: Bounds, partner: u32, has_place: bool) {
    if has_place {
        add_pair(first_pair + number, slot, own, partner);
    } else {
        held[number % HELD] = partner;
    }
}

// Each pair is found once: by the body on the finer level, or else in the earlier column of cells, or else with the
// lower id. Gives how many this body finds.
fn find_partners(slot: u32, own: Bounds, first_pair: u32, has_place: bool) -> u32 {
    var found = 0u;
    var visits = 0u;
    for (var levels = (atomicLoad(&status.levels) >> own.level) << own.level; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let home = cell_of(own.low, level, setup);
        let first = home - 1;
        let last = cell_of(own.high, level, setup);
        let height = u32(last.y - first.y + 1);
        for (var cell = select(first, vec3(home.x, first.y, home.z), level == own.level); cell.x <= last.x;) {
            let column = column_of(cell, height, level, own.world);
            let is_home = level == own.level && all(cell.xz == home.xz);
            for (var entry = column.x; entry < column.y && visits < MAX_WALK; entry++) {
                visits++;
                let candidate = slot_at(entry);
                let other = bounds[candidate];
                if (!is_home || other.id > own.id) && is_in_column(other, cell, level) && may_touch(own, other) {
                    take(found, first_pair, slot, own, candidate, has_place);
                    found++;
                }
            }
            cell = select(vec3(cell.xy, cell.z + 1), vec3(cell.x + 1, first.yz), cell.z == last.z);
        }
    }
    if visits == MAX_WALK {
        atomicMin(&status.fault, (own.id << 2u) | CROWDED);
    }
    if worlds[own.world].ground != NONE && may_touch_ground(own) {
        take(found, first_pair, slot, own, NONE, has_place);
        found++;
    }
    return found;
}

@compute @workgroup_size(GROUP_SIZE)
fn find(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    var slot = 0u;
    var found = 0u;
    if index < schedule[SEARCH_BODIES].w && is_tangible(bounds[index]) {
        slot = index;
        found = find_partners(slot, bounds[slot], 0u, false);
    }
    // A subgroup's pairs lie together. Only a barrier is sure to bring its invocations back into step after a branch.
    workgroupBarrier();
    let all = total_in_group(found);
    var first = 0u;
    if index == of_leader(index) {
        first = atomicAdd(&status.found, all);
    }
    workgroupBarrier();
    first = of_leader(first) + total_before(found);
    let own = bounds[slot];
    if found > HELD {
        find_partners(slot, own, first, true);
    } else {
        for (var number = 0u; number < found; number++) {
            add_pair(first + number, slot, own, held[number]);
        }
    }
}

// The pair of two slots and a child, with the history that the old links hold for it.
fn carried(a: u32, b: u32, child: u32, new_row: u32, partner: u32) -> Pair {
    var row = new_row;
    if status.is_sorted_anew != 0u && row < setup.bodies {
        row = former_slots[row];
    }
    var low = row_starts[row];
    var high = row_starts[row + 1u];
    var old = NONE;
    while low < high {
        let middle = (low + high) / 2u;
        let link = links[middle];
        var key = vec2(link.partner, partner);
        if link.partner == partner {
            key = vec2(select(pairs[pair_of(link.pair)].child, NONE, link.pair == NONE), child);
        }
        if key.x == key.y {
            old = link.pair >> 1u;
            break;
        }
        if key.x < key.y {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    if old != NONE {
        return pairs[old];
    }
    var pair = Pair();
    pair.a = a;
    pair.b = b;
    pair.child = child;
    return pair;
}

fn add_link(row: u32, partner: u32, pair: u32) {
    loose_links[atomicSub(&next_starts[row], 1u) - 1u] = LooseLink(Link(partner, pair), row);
}

@compute @workgroup_size(GROUP_SIZE)
fn fill(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index >= schedule[FILL_PAIRS].w {
        return;
    }
    let slots = vec2(next_pairs[index].a, next_pairs[index].b);
    let a = bounds[slots.x];
    let b = bounds_of(slots.y);
    add_link(row_of(a, b.id), b.id, 2u * index);
    if slots.y != NONE {
        add_link(row_of(b, a.id), a.id, 2u * index + 1u);
    }
    next_pairs[index] = carried(slots.x, slots.y, next_pairs[index].child, row_of(a, b.id), b.id);
}
