// For each pair: its forces and its next history, if no box gives way. A pair of sleepers keeps its history.
//#include law

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(2) var<storage, read_write> earlier: array<Pair>;
@group(0) @binding(3) var<storage, read_write> contacts: array<Contact>;
@group(0) @binding(4) var<storage, read_write> details: array<Detail>;

fn is_still(slot: u32) -> bool {
    return slot == NONE || (poses[slot].flags & ASLEEP) != 0u;
}

// The step is bound by the words that it moves, so these two store only those that can have changed, or will be read.
fn store_history(index: u32, pair: Pair) {
    pairs[index].friction = pair.friction;
    pairs[index].elastic = pair.elastic;
    pairs[index].face = pair.face;
    pairs[index].energy = pair.energy;
    if HAS_DETAILS {
        pairs[index].couple = pair.couple;
        pairs[index].permanent_set = pair.permanent_set;
    }
}

fn store_contact(index: u32, contact: Contact) {
    contacts[index].normal = contact.normal;
    contacts[index].flags = contact.flags;
    contacts[index].push = contact.push;
    contacts[index].viscous = contact.viscous;
    contacts[index].friction = contact.friction;
    contacts[index].overlap = contact.overlap;
    if HAS_LEVERS {
        contacts[index].lever_a = contact.lever_a;
        contacts[index].lever_b = contact.lever_b;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index >= schedule[PAIRS].w {
        return;
    }
    let pair = pairs[index];
    let frozen = HAS_SLEEP && is_still(pair.a) && is_still(pair.b);
    let relisted = schedule[FILL_BODIES].w != 0u;
    if frozen && !relisted && (contacts[index].flags & FROZEN) != 0u {
        return;
    }
    var next = Outcome();
    if !frozen || pair.face != 0u {
        next = contact_of(pair, vec3(0.0), vec3(0.0));
    }
    if next.contact.flags == 0u {
        if pair.face != 0u && !frozen {
            store_history(index, Pair());
        }
        contacts[index].flags = 0u;
        return;
    }
    if HAS_DETAILS && (next.contact.flags & DETAILED) != 0u {
        if HAS_CRUSH {
            earlier[index] = pair;
        }
        details[index] = next.detail;
    }
    if frozen {
        next.contact.flags |= FROZEN;
    } else {
        store_history(index, next.pair);
    }
    store_contact(index, next.contact);
}
