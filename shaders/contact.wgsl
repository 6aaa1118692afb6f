// For each pair: its forces and its next history, if no box gives way. A pair of sleepers keeps its history.
//#include law strikes

var<uniform> schedule: Schedule;
var<storage, read_write> pairs: array<Pair>;
var<storage, read_write> earlier: array<Pair>;
var<storage, read_write> contacts: array<Contact>;
var<storage, read_write> details: array<Detail>;

fn is_still(slot: u32) -> bool {
    return slot == NONE || (poses[slot].flags & ASLEEP) != 0u;
}

// The step is bound by the words that it moves, so these two store only those that can have changed, or will be read.
fn store_history(index: u32, pair: Pair) {
    pairs[index].friction = pair.friction;
    pairs[index].elastic = pair.elastic;
    pairs[index].face = pair.face;
    pairs[index].energy = pair.energy;
    if HAS_BOXES {
        pairs[index].impact_speed = pair.impact_speed;
    }
    if HAS_DETAILS {
        pairs[index].couple = pair.couple;
        pairs[index].permanent_set = pair.permanent_set;
        pairs[index].resistance = pair.resistance;
    }
}

fn store_contact(index: u32, contact: Contact) {
    contacts[index].normal = contact.normal;
    contacts[index].flags = contact.flags;
    contacts[index].normal_force = contact.normal_force;
    contacts[index].viscous = contact.viscous;
    contacts[index].friction = contact.friction;
    contacts[index].overlap = contact.overlap;
    if HAS_LEVERS {
        contacts[index].lever_a = contact.lever_a;
        contacts[index].lever_b = contact.lever_b;
    }
}

fn is_frozen(index: u32) -> bool {
    return HAS_SLEEP && is_still(pairs[index].a) && is_still(pairs[index].b);
}

fn keeps_its_record(index: u32, frozen: bool) -> bool {
    return frozen && schedule[FILL_PAIRS].w == 0u && (contacts[index].flags & FROZEN) != 0u;
}

// False, with nothing stored, if the pair needs clipping and may not have it.
fn update(index: u32, frozen: bool) -> bool {
    let pair = pairs[index];
    var next = Outcome();
    wants_clipping = false;
    if !frozen || pair.face != 0u {
        next = contact_of(pair, vec3(0.0), vec3(0.0));
    }
    if wants_clipping && !may_clip {
        return false;
    }
    let touches = next.contact.flags != 0u;
    if !frozen && (touches || pair.face != 0u) {
        store_history(index, next.pair);
    }
    if !touches {
        contacts[index].flags = 0u;
        return true;
    }
    if HAS_DETAILS && (next.contact.flags & DETAILED) != 0u {
        if HAS_CRUSH {
            earlier[index] = pair;
        }
        details[index] = next.detail;
    }
    if HAS_STRIKES {
        note(pair, next.contact);
    }
    next.contact.flags |= select(0u, FROZEN, frozen);
    store_contact(index, next.contact);
    return true;
}

// Whether it is two boxes that a face's plane parts.
fn is_parted(index: u32) -> bool {
    if pairs[index].b == NONE {
        return false;
    }
    let a = pose_of(pairs[index].a);
    let b = pose_of(pairs[index].b);
    return !is_round(body_type_of(a.body_type)) && !is_round(body_type_of(b.body_type)) && placing_of(a, b, line_to(a, b)).overlap <= 0.0;
}

// A workgroup's pairs that may touch, that do, and that need clipping. The first and last lists take turns in one array.
const ROOM = select(1u, LONGEST_RUN * GROUP_SIZE, HAS_STREAM_COMPACTION);
var<workgroup> waiting: array<u32, ROOM>;
var<workgroup> touching: array<u32, ROOM>;
var<workgroup> doubtful_count: atomic<u32>;
var<workgroup> touching_count: atomic<u32>;
var<workgroup> tilted_count: atomic<u32>;

// Each loop costs more for a pair than the one before, and shares out afresh only the pairs that are left.
fn compact_stream(first: u32, lane: u32) {
    if lane == 0u {
        atomicStore(&doubtful_count, 0u);
        atomicStore(&touching_count, 0u);
        atomicStore(&tilted_count, 0u);
    }
    workgroupBarrier();
    for (var index = first; index < schedule[PAIRS].w; index += invocations(schedule[PAIRS])) {
        let frozen = is_frozen(index);
        if pairs[index].face == 0u {
            contacts[index].flags = 0u;
            if !frozen {
                waiting[atomicAdd(&doubtful_count, 1u)] = index;
            }
        } else if !keeps_its_record(index, frozen) {
            touching[atomicAdd(&touching_count, 1u)] = index;
        }
    }
    workgroupBarrier();
    for (var at = lane; at < atomicLoad(&doubtful_count); at += GROUP_SIZE) {
        if !is_parted(waiting[at]) {
            touching[atomicAdd(&touching_count, 1u)] = waiting[at];
        }
    }
    workgroupBarrier();
    for (var at = lane; at < atomicLoad(&touching_count); at += GROUP_SIZE) {
        let index = touching[at];
        may_clip = false;
        if !update(index, is_frozen(index)) {
            waiting[atomicAdd(&tilted_count, 1u)] = index;
        }
    }
    workgroupBarrier();
    for (var at = lane; at < atomicLoad(&tilted_count); at += GROUP_SIZE) {
        let index = waiting[at];
        may_clip = true;
        update(index, is_frozen(index));
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = item_index(invocation);
    if HAS_STREAM_COMPACTION {
        compact_stream(index, lane);
    } else if index < schedule[PAIRS].w {
        let frozen = is_frozen(index);
        if !keeps_its_record(index, frozen) {
            update(index, frozen);
        }
    }
}
