// The hashed grid. All of it is in integers, so both back ends find the same pairs.

fn cell_of(corner: vec3i, level: u32, setup: Setup) -> vec3i {
    // Division rounds toward zero, and ~x is -x - 1.
    let below = corner >> vec3(31u);
    return vec3i(vec3u(corner ^ below) / u32(setup.cell_size << level)) ^ below;
}

// Cells that follow each other in y get buckets that follow each other.
fn bucket_of(signed_cell: vec3i, level: u32, world: u32, setup: Setup) -> u32 {
    let cell = bitcast<vec3u>(signed_cell);
    let key = (cell.x * 0x9e3779b1u) ^ (cell.z * 0x85ebca77u) ^ (((world << 5u) | level) * 0xc2b2ae3du);
    return ((((key ^ (key >> 15u)) * 0x2c1b3c6du) >> 8u) + cell.y) & (setup.buckets - 1u);
}

fn home_bucket(body: Bounds, setup: Setup) -> u32 {
    return bucket_of(cell_of(body.low, body.level, setup), body.level, body.world, setup);
}

// A body that is in free flight or absent is in no world, and is not filed.
fn is_tangible(body: Bounds) -> bool {
    return !HAS_VACANCIES || body.world != NONE;
}

// The collision filter: whether two bodies may form a pair at all, wherever they are.
fn may_collide(a: Bounds, b: Bounds) -> bool {
    let is_one_assembly = HAS_COMPLIANT && (a.flags & ASSEMBLY) != 0u && ((a.flags ^ b.flags) & ASSEMBLY) == 0u;
    return a.world == b.world && (a.flags & b.flags & FIXED) == 0u && !is_one_assembly;
}

// Whether a body forms a pair with the ground, in a world that has one.
fn may_touch_ground(own: Bounds) -> bool {
    return own.low.y <= 0 && (own.flags & FIXED) == 0u;
}

fn centre_of(own: Bounds) -> vec3i {
    return own.low + ((own.high - own.low) >> vec3(1u));
}

// In a periodic world, the shift that brings a nearest to b. The including file binds `setup`.
fn image_of(a: Bounds, b: Bounds) -> vec3i {
    let apart = centre_of(b) - centre_of(a);
    return select(vec3(0), sign(apart) * setup.period, vec3(HAS_PERIOD) & (abs(apart) > setup.period / 2));
}

// The bounds, moved. A period is a whole number of units only to within one, so they also grow by that.
fn shifted(own: Bounds, shift: vec3i) -> Bounds {
    var moved = own;
    moved.low += shift - i32(any(shift != vec3(0)));
    moved.high += shift + i32(any(shift != vec3(0)));
    return moved;
}

// Whether two bodies could touch before one of them leaves its bounds. In a periodic world, one must be shifted first.
fn may_touch(a: Bounds, b: Bounds) -> bool {
    if any(a.low > b.high) || any(b.low > a.high) || !may_collide(a, b) {
        return false;
    }
    if !(HAS_SPHERES || HAS_FRAGMENTS) || (a.flags & b.flags & SPHERE) == 0u {
        return true;
    }
    // The bounds of a sphere are a ball. Shift until the squares fit, rounding toward touching.
    let radius_a = (a.high.x - a.low.x) >> 1u;
    let radius_b = (b.high.x - b.low.x) >> 1u;
    let reach = u32(radius_a + radius_b);
    let shift = 32u - countLeadingZeros(reach >> 14u);
    let apart = vec3u(abs(a.low + radius_a - (b.low + radius_b))) >> vec3(shift);
    let limit = (reach >> shift) + 1u;
    return dot(apart, apart) <= limit * limit;
}

// The row in which a body keeps its link to `partner`. It depends on the ids alone.
fn row_of(body: Bounds, partner: u32) -> u32 {
    return body.first_row + select(0u, partner % body.rows, HAS_CHUNKS);
}
