// Angles and hulls on the water.

fn perp(vector: vec2f) -> vec2f {
    return vec2(-vector.y, vector.x);
}

fn perp_dot(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// The inverse of `seen_along`.
fn laid_along(axis: vec2f, vector: vec2f) -> vec2f {
    return axis * vector.x + perp(axis) * vector.y;
}

fn wrapped(angle: f32) -> f32 {
    return angle - 2.0 * HALF_TURN * floor(angle / (2.0 * HALF_TURN) + 0.5);
}

// A device's sine need be accurate only within a half turn.
fn toward(angle: f32) -> vec2f {
    return vec2(cos(wrapped(angle)), sin(wrapped(angle)));
}

fn angle_of(vector: vec2f) -> f32 {
    return atan2(vector.y, vector.x + 1e-12);
}

fn seen_along(axis: vec2f, vector: vec2f) -> vec2f {
    return vec2(dot(axis, vector), perp_dot(axis, vector));
}

fn side_of(value: f32) -> f32 {
    return select(1.0, -1.0, value < 0.0);
}

fn stepped(value: f32, goal: f32, most: f32) -> f32 {
    return value + clamp(goal - value, -most, most);
}

fn hull_reach(heading: vec2f, direction: vec2f) -> f32 {
    return dot(abs(seen_along(heading, direction)), vec2(HALF_LENGTH, HALF_BEAM));
}

fn from_edge(edge: u32, point: vec2f) -> vec2f {
    let start = course.bank[edge];
    let along = course.bank[(edge + 1u) % course.bank_count] - start;
    return point - start - along * saturate(dot(point - start, along) / dot(along, along));
}

fn off_wind(own: Boat) -> f32 {
    return angle_of(seen_along(own.heading, -own.wind));
}
