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
            pairs[index] = Pair(vec3(0.0), 0.0, vec3(0.0), 0.0, pair.a, pair.b, 0u, 0.0);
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
        pairs[index] = next.pair;
    }
    contacts[index] = next.contact;
}
