// Helpers for the shared records, which src/model/layout.rs and src/gpu/control.rs declare.

// A dispatch's workgroups in x, y and z, and then its count of items.
alias Schedule = array<vec4u, DISPATCHES>;

fn item_index(invocation: vec3u) -> u32 {
    return invocation.x + invocation.y * (ROW_GROUPS * GROUP_SIZE);
}

// The unit is a power of two, and a device's division need not be exact.
fn per_unit(setup: Setup) -> f32 {
    return bitcast<f32>(0x7f000000u - bitcast<u32>(setup.unit));
}

// The first row of a body's links, and how many rows there are.
fn rows_of(body_type: BodyType, slot: u32, setup: Setup) -> vec2u {
    return select(vec2(setup.bodies + body_type.first_chunk, body_type.chunks), vec2(slot, 1u), body_type.chunks == 0u);
}

// The periods by which to move a cell, to bring it into the period that begins at `low`.
fn laps_of(cell: vec3i, low: vec3i, setup: Setup) -> vec3i {
    return vec3i(cell < low) - vec3i(cell - low >= setup.period);
}

// From one point to another, each a cell and an offset, by the shortest way if the world is periodic. Every line between two points in the step is found here.
fn displacement(start: vec3i, start_offset: vec3f, end: vec3i, end_offset: vec3f, setup: Setup) -> vec3f {
    if HAS_PERIOD {
        let laps = laps_of(end - start, -(setup.period / 2), setup);
        return vec3f(end - start + laps * setup.period) * setup.unit + ((end_offset - start_offset) + vec3f(laps) * setup.period_rest);
    }
    return vec3f(end - start) * setup.unit + (end_offset - start_offset);
}

// Of a box, seen along a unit vector.
fn outline_area(pose: Pose, direction: vec3f) -> f32 {
    return dot(abs(rotate(conjugate(pose.orientation), direction)), 4.0 * pose.half.yzx * pose.half.zxy);
}

fn pressing_of(load: Load) -> vec3f {
    return vec3(load.pressing_x, load.pressing_y, load.pressing_z);
}

fn never_moves(type_flags: u32) -> bool {
    return (type_flags & (FIXED | DRIVEN)) == FIXED;
}

// Whether a body is slow, and so does nothing in the step that follows `done` steps.
fn is_waiting(pose_flags: u32, done: u32) -> bool {
    return HAS_LONG_STEPS && (pose_flags & SLOW) != 0u && (done + 1u) % LONG_STEP != 0u;
}

// The index of the pair that a link's `pair` names. For a spare link it is that of some other pair.
fn pair_of(link: u32) -> u32 {
    return select(link >> 1u, 0u, link == NONE);
}
