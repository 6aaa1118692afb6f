// For each pair that may touch: its forces and its next history, if no box gives way. A pair of sleepers keeps its history.
//#include meeting strength strikes

var<uniform> schedule: Schedule;
var<storage, read_write> pairs: array<Pair>;
var<storage, read_write> earlier: array<Pair>;
var<storage, read_write> contacts: array<Contact>;
var<storage, read_write> details: array<Detail>;
var<storage> near_pairs: array<u32>;
var<storage, read_write> watches: array<Watch>;
var<storage, read_write> judged: array<u32>;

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
    let waits = pairs[index].b == NONE && is_waiting(poses[pairs[index].a].flags, worlds[0].step);
    return (HAS_LONG_STEPS && waits) || (HAS_SLEEP && is_still(pairs[index].a) && is_still(pairs[index].b));
}

// Tells the crush pass of a box that this contact loads heavily.
fn note_loaded(slot: u32, buckling: f32) {
    if slot != NONE && buckling * f32(FEW_LINKS) > safe_load(body_type_of(pose_of(slot).body_type), poses[slot].half) {
        judged[slot] = 1u;
    }
}

// Gives the pair's class for the next step.
fn update(index: u32, frozen: bool) -> u32 {
    var next = Outcome();
    if !frozen || pairs[index].face != 0u {
        next = contact_of(index);
    }
    let pair = pairs[index];
    let touches = next.contact.flags != 0u;
    if !frozen && (touches || pair.face != 0u) {
        store_history(index, next.pair);
    }
    if !touches {
        contacts[index].flags = 0u;
        return DUE;
    }
    if HAS_DETAILS && (next.contact.flags & DETAILED) != 0u {
        details[index] = next.detail;
        if HAS_CRUSH {
            earlier[index] = pair;
            note_loaded(pair.a, next.detail.buckling);
            note_loaded(pair.b, next.detail.buckling);
        }
    }
    if HAS_STRIKES {
        note(pair, next.contact);
    }
    next.contact.flags |= select(0u, FROZEN, frozen);
    store_contact(index, next.contact);
    return select(select(last_path, OTHER_SHAPES, last_path == FLAT && (pair.b == NONE || (next.contact.flags & CENTRAL) != 0u)), DUE, frozen);
}

fn old_pair(index: u32) -> Pair {
    return pairs[index];
}

fn loss_of(slot: u32) -> vec3f {
    return vec3(0.0);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    var index = item_index(invocation);
    if index >= select(schedule[PAIRS].w, near_pairs[LIST_HEAD - 1u], HAS_WATCH) {
        return;
    }
    if HAS_WATCH {
        index = near_pairs[LIST_HEAD + index];
    }
    let frozen = is_frozen(index);
    if HAS_WATCH {
        watches[index].kind = update(index, frozen);
    } else if !(frozen && schedule[FILL_PAIRS].w == 0u && (contacts[index].flags & FROZEN) != 0u) {
        update(index, frozen);
    }
}
