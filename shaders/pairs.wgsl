// Lists the pairs whose bounds meet, and carries their history over.
//
// `find` names the new pairs and sizes each row of links. `fill` runs only if they fit. Both write beside the old list,
// which links.wgsl then replaces. So a full buffer loses nothing.
//#include column hierarchy subgroup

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
// Each is a slot, with the child in the bits from CHILD_SHIFT up; or NONE.
const CHILD_SHIFT = 28u;
var<private> held: array<u32, HELD>;
var<private> found_pairs: u32;
var<private> visits: u32;

fn add_pair(index: u32, slot: u32, own: Bounds, entry: u32) {
    let child = select(0u, entry >> CHILD_SHIFT, HAS_MESHES && entry != NONE);
    let partner = entry - (child << CHILD_SHIFT);
    let other = bounds_of(partner);
    atomicAdd(&next_starts[row_of(own, other.id)], 1u);
    if partner != NONE {
        atomicAdd(&next_starts[row_of(other, own.id)], 1u);
    }
    if index < status.capacity {
        next_pairs[index].a = select(slot, partner, own.id > other.id);
        next_pairs[index].b = select(partner, slot, own.id > other.id);
        next_pairs[index].child = child;
    }
}

// Holds a body's next partner; or lists it, if the body's first pair has a place.
fn take(first_pair: u32, slot: u32, own: Bounds, entry: u32, has_place: bool) {
    if has_place {
        add_pair(first_pair + found_pairs, slot, own, entry);
    } else {
        held[found_pairs % HELD] = entry;
    }
    found_pairs++;
}

// Takes the partners on one level that the body meets once it is shifted so.
fn find_on_level(slot: u32, own: Bounds, level: u32, shift: vec3i, first_pair: u32, has_place: bool) {
    let image = shifted(own, shift);
    let home = cell_of(image.low, level, setup);
    let first = home - 1;
    let last = cell_of(image.high, level, setup);
    let height = u32(last.y - first.y + 1);
    // A period is no whole number of cells, so across its ends the two need not agree on whose column is the earlier.
    let takes_half = level == own.level && all(shift == vec3(0));
    for (var cell = select(first, vec3(home.x, first.y, home.z), takes_half); cell.x <= last.x;) {
        let column = column_of(cell, height, level, own.world);
        let goes_by_id = level == own.level && (!takes_half || all(cell.xz == home.xz));
        for (var entry = column.x; entry < column.y && visits < MAX_WALK; entry++) {
            visits++;
            let candidate = slot_at(entry);
            let other = bounds[candidate];
            if (!goes_by_id || other.id > own.id) && is_in_column(other, cell, level) && may_touch(image, other)
                && all(image_of(own, other) == shift) {
                if HAS_MESHES || HAS_JOINED {
                    let children = children_of(own, other);
                    for (var child = children.x; child < children.x + children.y; child++) {
                        take(first_pair, slot, own, candidate | (child << CHILD_SHIFT), has_place);
                    }
                } else {
                    take(first_pair, slot, own, candidate, has_place);
                }
            }
        }
        cell = select(vec3(cell.xy, cell.z + 1), vec3(cell.x + 1, first.yz), cell.z == last.z);
    }
}

// Each pair is found once: by the body on the finer level, or else in the earlier column of cells, or else with the
// lower id. Gives how many this body finds.
fn find_partners(slot: u32, own: Bounds, first_pair: u32, has_place: bool) -> u32 {
    found_pairs = 0u;
    visits = 0u;
    for (var levels = (atomicLoad(&status.levels) >> own.level) << own.level; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        if HAS_PERIOD {
            let reach = (setup.cell_size << level) / 2 + 2;
            let first = -vec3i((own.high + reach >= setup.period_low + setup.period) & (setup.period > vec3(0)));
            let count = vec3i((own.low - reach < setup.period_low) & (setup.period > vec3(0))) - first + 1;
            for (var at = 0; at < count.x * count.y * count.z; at++) {
                let laps = first + vec3(at % count.x, at / count.x % count.y, at / (count.x * count.y));
                find_on_level(slot, own, level, laps * setup.period, first_pair, has_place);
            }
        } else {
            find_on_level(slot, own, level, vec3(0), first_pair, has_place);
        }
    }
    if visits == MAX_WALK {
        atomicMin(&status.fault, (own.id << 2u) | CROWDED);
    }
    if worlds[own.world].ground != NONE && may_touch_ground(own) {
        take(first_pair, slot, own, NONE, has_place);
    }
    return found_pairs;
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
