// A list of pairs that one pass appends to, and that the next is dispatched over.

struct List {
    // The workgroups in x, y and z.
    groups: array<atomic<u32>, 3>,
    length: atomic<u32>,
    items: array<u32>,
}

var<storage, read_write> list: List;

// Gives the first of `count` places.
fn reserve(count: u32) -> u32 {
    let first = atomicAdd(&list.length, count);
    let groups = (first + count + GROUP_SIZE - 1u) / GROUP_SIZE;
    if (groups - 1u) * GROUP_SIZE >= first {
        atomicMax(&list.groups[0], min(groups, ROW_GROUPS));
        atomicMax(&list.groups[1], (groups + ROW_GROUPS - 1u) / ROW_GROUPS);
    }
    return first;
}
