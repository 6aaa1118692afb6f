// An upper bound on how far any part of a body has moved, in ticks. src/cpu/tuned/displacement_bound.rs gives the reasons.

var<storage, read_write> displacement_bounds: array<u32>;

// Rounded down, and not below zero.
fn gap_ticks(gap: f32) -> u32 {
    return u32(clamp(gap * (TICKS * per_unit(setup)), 0.0, LONGEST_GAP));
}

// Rounded up, with room for the rounding of a body's offset.
fn travel_ticks(distance: f32) -> u32 {
    return u32(min(distance * (1.001 * TICKS * per_unit(setup)) + 2.0, 2.0 * LONGEST_GAP));
}
