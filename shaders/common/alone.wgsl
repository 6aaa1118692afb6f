// subgroup.wgsl, for groups of one.

fn total_in_group(value: u32) -> u32 {
    return value;
}

fn total_before(value: u32) -> u32 {
    return 0u;
}

fn of_leader(value: u32) -> u32 {
    return value;
}
