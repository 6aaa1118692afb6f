// Whether two boxes are apart, by the axes that could part them.

// How two boxes lie in each other's frames, and their overlap along the axes of each.
struct Placing {
    b_in_a: mat3x3f,
    centre_a: vec3f,
    centre_b: vec3f,
    overlaps_a: vec3f,
    overlaps_b: vec3f,
    size: f32,
    // The least of the overlaps, or zero if only edges meet.
    overlap: f32,
}

fn placing_of(a: Pose, b: Pose, apart: vec3f) -> Placing {
    let half_a = a.half * CLEARANCE;
    let half_b = b.half * CLEARANCE;
    let b_in_a = axes_of(compose(conjugate(a.orientation), b.orientation));
    let centre_b = rotate(conjugate(a.orientation), apart);
    let overlaps_a = half_a + reach_of(b_in_a, half_b) - abs(centre_b);
    let a_in_b = transpose(b_in_a);
    let centre_a = -(a_in_b * centre_b);
    let overlaps_b = half_b + reach_of(a_in_b, half_a) - abs(centre_a);
    let size = 2.0 * min(greatest(half_a), greatest(half_b));
    let only_edges = min(median(overlaps_a), median(overlaps_b)) < CHAMFER * size;
    let overlap = select(least(min(overlaps_a, overlaps_b)), 0.0, only_edges);
    return Placing(b_in_a, centre_a, centre_b, overlaps_a, overlaps_b, size, overlap);
}

// The overlaps along the axes across b's edge `along` and each of a's, each times the sine of the angle between the edges.
// All is in a's frame. `half_b` has b's half-sizes along its two other axes, `next` and `last`.
fn scaled_overlaps(half_a: vec3f, half_b: vec2f, along: vec3f, next: vec3f, last: vec3f, centre: vec3f) -> vec3f {
    let of_a = half_a.yzx * abs(along.zxy) + half_a.zxy * abs(along.yzx);
    return of_a + (abs(last) * half_b.x + abs(next) * half_b.y) - abs(cross(along, centre));
}

// How far the two displacement bounds can run between them before the boxes could touch. It is negative if they may now.
fn clearance(a: Pose, b: Pose, apart: vec3f) -> f32 {
    let placing = placing_of(a, b, apart);
    let axes = placing.b_in_a;
    let across_x = scaled_overlaps(a.half, b.half.yz, axes[0], axes[1], axes[2], placing.centre_b);
    let across_y = scaled_overlaps(a.half, b.half.zx, axes[1], axes[2], axes[0], placing.centre_b);
    let across_z = scaled_overlaps(a.half, b.half.xy, axes[2], axes[0], axes[1], placing.centre_b);
    let edge_gap = -least(min(across_x, min(across_y, across_z))) - 4.0 * LIP * placing.size;
    let chamfer_gap = CHAMFER * placing.size - min(median(placing.overlaps_a), median(placing.overlaps_b));
    let radii = vec2(length(a.half), length(b.half));
    let span = length(apart) + radii.x + radii.y;
    let gap = max(-least(min(placing.overlaps_a, placing.overlaps_b)), max(chamfer_gap, edge_gap)) - span * ROUNDING;
    return select(select(-1.0, 0.0, placing.overlap <= 0.0), gap * 0.5 * min(min(radii.x, radii.y) * SWEEP / span, 1.0), gap > 0.0);
}
