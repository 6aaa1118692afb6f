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

// Vulkan lets a device's own sine be out by 5e-4, and its arctangent by nearly as much. These are Taylor's series, which
// are within 1e-6 of Rust's functions.
fn sine(angle: f32) -> f32 {
    let within = wrapped(angle);
    let x = max(min(within, HALF_TURN - within), -HALF_TURN - within);
    let xx = x * x;
    return x * (1.0 - xx / 6.0 * (1.0 - xx / 20.0 * (1.0 - xx / 42.0 * (1.0 - xx / 72.0 * (1.0 - xx / 110.0)))));
}

fn cosine(angle: f32) -> f32 {
    return sine(0.5 * HALF_TURN - abs(wrapped(angle)));
}

fn toward(angle: f32) -> vec2f {
    return vec2(cosine(angle), sine(angle));
}

// tan(a / 2) = y / (r + x), taken twice, brings the tangent under 0.42.
fn angle_of(vector: vec2f) -> f32 {
    let x = vector.x + 1e-12;
    let half = vector.y / (length(vec2(x, vector.y)) + abs(x) + 1e-30);
    let t = half / (1.0 + sqrt(1.0 + half * half));
    let tt = t * t;
    let tail = 1.0 / 9.0 - tt * (1.0 / 11.0 - tt * (1.0 / 13.0 - tt / 15.0));
    let ahead = 4.0 * t * (1.0 - tt * (1.0 / 3.0 - tt * (1.0 / 5.0 - tt * (1.0 / 7.0 - tt * tail))));
    return select(ahead, side_of(vector.y) * HALF_TURN - ahead, x < 0.0);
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
