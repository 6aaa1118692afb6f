// The incremental search: it adds the pairs of the few bodies that have left their bounds, and keeps all the others. Its
// twin is `search_escaped` in src/cpu/tuned/search.rs.
//
// The grid stays as the last whole search left it, so a body that has been padded anew since then is found in the list
// `moved` instead. A new link takes a spare one's place. If anything has no room, a whole search follows.
//#include column hierarchy

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> bounds: array<Bounds>;
var<storage> moved: array<u32>;
// Each body's latest place in that list, or NONE.
var<storage> moved_at: array<u32>;
var<storage> row_starts: array<u32>;
var<storage, read_write> status: Status;
var<storage, read_write> links: array<Link>;
var<storage, read_write> pairs: array<Pair>;
var<storage, read_write> contacts: array<Contact>;
var<storage, read_write> watches: array<Watch>;
// Each row's new links form a linked list. An item is a link's `pair` plus one, and zero ends the list.
var<storage, read_write> last_new_links: array<atomic<u32>>;
var<storage, read_write> earlier_new_links: array<u32>;

var<private> visits: u32;

fn give_up() {
    atomicStore(&status.escaped, ALL_ESCAPED);
}

fn is_linked(own: Bounds, partner: u32) -> bool {
    let row = row_of(own, partner);
    var is_found = false;
    for (var at = row_starts[row]; at < row_starts[row + 1u] && visits < MAX_WALK; at++) {
        visits++;
        is_found |= links[at].partner == partner && links[at].pair != NONE;
    }
    return is_found;
}

// The row that a link belongs in, and the id of its partner.
fn ends_of(link: u32) -> vec2u {
    let slots = vec2(pairs[link >> 1u].a, pairs[link >> 1u].b);
    let partner = bounds_of(slots[~link & 1u]).id;
    return vec2(row_of(bounds[slots[link & 1u]], partner), partner);
}

fn meet(slot: u32, own: Bounds, partner: u32) {
    let other = bounds_of(partner);
    if is_linked(own, other.id) || visits >= MAX_WALK {
        return;
    }
    let children = children_of(own, other);
    let first = status.pairs + atomicAdd(&status.found, children.y);
    for (var number = 0u; number < children.y; number++) {
        add_pair(first + number, select(vec2(slot, partner), vec2(partner, slot), own.id > other.id), children.x + number);
    }
}

fn add_pair(index: u32, slots: vec2u, child: u32) {
    if index >= status.capacity {
        give_up();
        return;
    }
    var pair = Pair();
    pair.a = slots.x;
    pair.b = slots.y;
    pair.child = child;
    pairs[index] = pair;
    contacts[index].flags = 0u;
    if HAS_WATCH {
        watches[index].kind = DUE;
    }
    earlier_new_links[2u * index + 1u] = NONE;
    for (var link = 2u * index; link < 2u * index + select(2u, 1u, slots.y == NONE); link++) {
        earlier_new_links[link] = atomicExchange(&last_new_links[ends_of(link).x], link + 1u);
    }
}

// A workgroup for each body that has just been padded anew.
@compute @workgroup_size(GROUP_SIZE)
fn find(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own_place = atomicLoad(&status.moved) - schedule[INCREMENTAL_ESCAPED].w + workgroup.x;
    let slot = moved[own_place];
    let own = bounds[slot];
    // Of two in the list, the later finds the earlier.
    for (var place = lane; place < own_place; place += GROUP_SIZE) {
        if moved_at[moved[place]] == place && may_touch(own, bounds[moved[place]]) {
            meet(slot, own, moved[place]);
        }
    }
    for (var levels = atomicLoad(&status.levels); levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let first = cell_of(own.low, level, setup) - 1;
        let cells = vec3u(cell_of(own.high, level, setup) - first + 1);
        visits += select(0u, MAX_WALK, max(cells.x, cells.z) > MAX_WALK);
        for (var at = lane; at < cells.x * cells.z && visits < MAX_WALK; at += GROUP_SIZE) {
            visits++;
            let cell = first + vec3i(vec3(at / cells.z, 0u, at % cells.z));
            let column = column_of(cell, cells.y, level, own.world);
            for (var entry = column.x; entry < column.y && visits < MAX_WALK; entry++) {
                visits++;
                let other = slot_at(entry);
                if moved_at[other] == NONE && is_in_column(bounds[other], cell, level) && may_touch(own, bounds[other]) {
                    meet(slot, own, other);
                }
            }
        }
    }
    if lane == 0u && worlds[own.world].ground != NONE && may_touch_ground(own) {
        meet(slot, own, NONE);
    }
    if visits >= MAX_WALK {
        give_up();
    }
}

// The pairs of a body and a mesh follow each other in the order of their children.
fn is_after(own: Link, other: Link) -> bool {
    return own.partner > other.partner || (HAS_MESHES && own.partner == other.partner && own.pair > other.pair);
}

// Keeps the row in the order of the partners' ids.
fn insert(row: u32, link: Link) {
    var at = row_starts[row + 1u] - 1u;
    if links[at].pair != NONE || at - row_starts[row] > MAX_WALK / SPARE_LINKS {
        give_up();
        return;
    }
    for (; at > row_starts[row] && (links[at - 1u].pair == NONE || is_after(links[at - 1u], link)); at--) {
        links[at] = links[at - 1u];
    }
    links[at] = link;
}

// The first of a row's new links inserts them all.
@compute @workgroup_size(GROUP_SIZE)
fn link(@builtin(global_invocation_id) invocation: vec3u) {
    let end = 2u * min(status.pairs + atomicLoad(&status.found), status.capacity);
    for (var first = 2u * status.pairs + invocation.x; first < end; first += GROUP_SIZE * schedule[INCREMENTAL_ESCAPED].w) {
        if earlier_new_links[first] == 0u {
            let row = ends_of(first).x;
            var item = atomicExchange(&last_new_links[row], 0u);
            for (var count = 0u; item != 0u && count <= SPARE_LINKS; count++) {
                insert(row, Link(ends_of(item - 1u).y, item - 1u));
                item = earlier_new_links[item - 1u];
            }
        }
    }
}
