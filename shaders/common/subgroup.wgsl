// Sums over the active invocations of a subgroup, so that one atomic serves them all. alone.wgsl stands in for this
// file on an adapter that has no subgroups.

fn total_in_group(value: u32) -> u32 {
    return subgroupAdd(value);
}

fn total_before(value: u32) -> u32 {
    return subgroupExclusiveAdd(value);
}

// The value that the leader has: the first of the active invocations.
fn of_leader(value: u32) -> u32 {
    return subgroupBroadcastFirst(value);
}
