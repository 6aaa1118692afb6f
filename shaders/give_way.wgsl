// For each pair in which a box has shortened: its forces and history again, allowing for the loss.
//#include law

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<storage> crushes: array<Crush>;
@group(0) @binding(2) var<storage> earlier: array<Pair>;
@group(0) @binding(3) var<storage, read_write> status: Status;
@group(0) @binding(4) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(5) var<storage, read_write> contacts: array<Contact>;
@group(0) @binding(6) var<storage, read_write> details: array<Detail>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index >= schedule[PAIRS].w || atomicLoad(&status.shortened) == 0u || (contacts[index].flags & DETAILED) == 0u {
        return;
    }
    let loss_a = crushes[pairs[index].a].loss;
    var loss_b = vec3(0.0);
    if pairs[index].b != NONE {
        loss_b = crushes[pairs[index].b].loss;
    }
    if all(loss_a + loss_b == vec3(0.0)) {
        return;
    }
    let next = contact_of(earlier[index], loss_a, loss_b);
    if next.contact.flags != 0u {
        pairs[index] = next.pair;
        contacts[index] = next.contact;
        details[index] = next.detail;
    }
}
