// For each pair in which a box has shortened: its forces and history again, allowing for the loss. If both have, the pair is
// listed twice, and gets the same result twice.
//#include meeting

var<storage> redone_pairs: array<u32>;
var<storage> crushes: array<Crush>;
var<storage> earlier: array<Pair>;
var<storage, read_write> pairs: array<Pair>;
var<storage, read_write> contacts: array<Contact>;
var<storage, read_write> details: array<Detail>;

fn loss_of(slot: u32) -> vec3f {
    if slot == NONE {
        return vec3(0.0);
    }
    return crushes[slot].loss;
}

fn old_pair(index: u32) -> Pair {
    return earlier[index];
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let at = item_index(invocation);
    if at >= redone_pairs[LIST_HEAD - 1u] {
        return;
    }
    let index = redone_pairs[LIST_HEAD + at];
    if all(loss_of(earlier[index].a) + loss_of(earlier[index].b) == vec3(0.0)) {
        return;
    }
    let next = contact_of(index);
    if next.contact.flags != 0u {
        pairs[index] = next.pair;
        contacts[index] = next.contact;
        details[index] = next.detail;
    }
}
