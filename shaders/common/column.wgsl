// Walks the grid, a column of cells at a time.
//#include cells

var<storage> bucket_starts: array<u32>;
var<storage> bucket_slots: array<u32>;

// The first entry of `height` cells from this one up, and the one past their last. A column's buckets follow each other,
// round the end of the table if need be.
fn column_of(cell: vec3i, height: u32, level: u32, world: u32) -> vec2u {
    let bucket = bucket_of(cell, level, world, setup);
    let past = bucket + min(height, setup.buckets);
    let lap = select(0u, bucket_starts[setup.buckets], past >= setup.buckets);
    return vec2(bucket_starts[bucket], bucket_starts[past & (setup.buckets - 1u)] + lap);
}

fn slot_at(entry: u32) -> u32 {
    let filed = bucket_starts[setup.buckets];
    return bucket_slots[select(entry, entry - filed, entry >= filed)];
}

// A bucket also holds the other cells that hash to it.
fn is_in_column(body: Bounds, cell: vec3i, level: u32) -> bool {
    let size = setup.cell_size << level;
    return body.level == level && all(bitcast<vec2u>(body.low.xz - cell.xz * size) < vec2(u32(size)));
}

// The ground has an id and nothing more.
fn bounds_of(slot: u32) -> Bounds {
    if slot == NONE {
        return Bounds(vec3(0), NONE, vec3(0), 0u, 0u, 1u, 0u, 0u);
    }
    return bounds[slot];
}
