// For each pair in which a box has shortened: its forces and history again, allowing for the loss.
//#include law

var<uniform> schedule: Schedule;
var<storage> crushes: array<Crush>;
var<storage> earlier: array<Pair>;
var<storage, read_write> status: Status;
var<storage, read_write> pairs: array<Pair>;
var<storage, read_write> contacts: array<Contact>;
var<storage, read_write> details: array<Detail>;

fn loss_of(slot: u32) -> vec3f {
    if slot == NONE {
        return vec3(0.0);
    }
    return crushes[slot].loss;
}

fn has_shortened(index: u32) -> bool {
    let is_detailed = (contacts[index].flags & DETAILED) != 0u;
    return is_detailed && any(loss_of(pairs[index].a) + loss_of(pairs[index].b) != vec3(0.0));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if atomicLoad(&status.shortened) == 0u {
        return;
    }
    let first = item_index(invocation);
    let stride = invocations(schedule[PAIRS]);
    // A bit for each pair of the run.
    var due = 0u;
    for (var at = 0u; first + at * stride < schedule[PAIRS].w; at++) {
        due |= u32(has_shortened(first + at * stride)) << at;
    }
    for (; due != 0u; due &= due - 1u) {
        let index = first + firstTrailingBit(due) * stride;
        let old = earlier[index];
        let next = contact_of(old, loss_of(old.a), loss_of(old.b));
        if next.contact.flags != 0u {
            pairs[index] = next.pair;
            contacts[index] = next.contact;
            details[index] = next.detail;
        }
    }
}
