// Two rigid boxes that meet edge across edge. The twin gives the reasons.

// Of the nine axes across two edges, the one with the least overlap; and the two edges' directions, each in its own box's axes.
struct Crossing {
    depth: f32,
    normal: vec3f,
    own: vec3f,
    other: vec3f,
}

fn least_crossing(owner: Owner) -> Crossing {
    var depth = FAR;
    var own = vec3(0.0);
    var other = vec3(0.0);
    var axes = owner.other_axes;
    var half = owner.other_half;
    var pick = X;
    for (var edge = 0u; edge < 3u; edge++) {
        let scaled = scaled_overlaps(owner.half, half.yz, axes[0], axes[1], axes[2], owner.other_centre);
        let sine = 1.0 - axes[0] * axes[0];
        let overlaps = select(vec3(FAR), scaled / sqrt(sine), sine > vec3(PARALLEL_SINE_SQUARED));
        if least(overlaps) < depth {
            depth = least(overlaps);
            own = greatest_axis(-overlaps);
            other = pick;
        }
        axes = mat3x3(axes[1], axes[2], axes[0]);
        half = half.yzx;
        pick = pick.zxy;
    }
    let axis = cross(own, owner.other_axes * other);
    return Crossing(depth, normalize(axis) * select(1.0, -1.0, dot(axis, owner.other_centre) < 0.0), own, other);
}

// The half-size, with the sign of `direction`.
fn corner_toward(half: vec3f, direction: vec3f) -> vec3f {
    return select(half, -half, direction < vec3(0.0));
}

// The contact across two edges, where that holds less energy than the one on the owner's face; and else that one.
fn crossed_edges(owner: Owner, rigid_face: f32, on_face: Manifold, were_crossed: bool) -> Manifold {
    let found = least_crossing(owner);
    let depth = found.depth;
    let normal = found.normal;
    let own = found.own;
    let other = found.other;
    let direction = owner.other_axes * other;
    let axis = cross(own, direction);
    let in_other = normal * owner.other_axes;

    // The middle of each edge, and the point of the owner's that is nearest to the other's.
    let start = corner_toward(owner.half, normal) * (1.0 - own);
    let between = owner.other_centre - owner.other_axes * (corner_toward(owner.other_half, in_other) * (1.0 - other)) - start;
    let travel = (dot(between, own) - dot(between, direction) * dot(own, direction)) / dot(axis, axis);
    let point = start + own * travel - normal * (0.5 * depth);

    let bearing = rigid_face * CORNER_SHARE;
    let energy = 0.5 * bearing * depth * depth;
    let is_oblique = greatest(max(abs(normal), abs(in_other))) < select(CROSSING_COSINE, UNCROSSING_COSINE, were_crossed);
    if !(is_oblique && depth > 0.0 && energy < on_face.energy) || is_over_seam(owner.seams, 2.0 * start, owner.half) {
        return on_face;
    }
    return Manifold(rotate(owner.turn, normal), rotate(owner.turn, point), vec3(0.0), depth, bearing, on_face.area, on_face.radius, energy,
        depth, on_face.face | CROSSED);
}
