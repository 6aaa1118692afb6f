// The faces of a box, numbered from +x, -x, +y to -z, and the seams between fixed boxes.

// Near ties go to y and then to x, so that rounding does not decide them.
fn nearest_face(depths: vec3f, toward: vec3f) -> u32 {
    let near = depths <= vec3(least(depths) + TIE_SHARE * abs(least(depths)));
    let faces = vec3(0u, 2u, 4u) + vec3u(toward < vec3(0.0));
    return select(select(faces.z, faces.x, near.x), faces.y, near.y);
}

fn face_frame(face: u32) -> mat3x3f {
    let axis = vec3f(vec3(face / 2u) == vec3(0u, 1u, 2u));
    let outward = select(-1.0, 1.0, face % 2u == 0u);
    return mat3x3(axis.zxy * outward, axis.yzx, axis * outward);
}

// Whether this point, in a fixed box's axes, is beyond both faces of an edge that a neighbour buries.
fn is_over_seam(seams: u32, point: vec3f, half: vec3f) -> bool {
    let beyond = vec3u(abs(point) > half);
    let negative = vec3u(point < vec3(0.0));
    let edges = (beyond.yzx & beyond.zxy) << (vec3(0u, 4u, 8u) + negative.yzx + 2u * negative.zxy);
    return HAS_SEAMS && ((edges.x | edges.y | edges.z) & seams) != 0u;
}

// FAR along each axis whose face on the side of `toward` is covered, and else zero.
fn covered(seams: u32, toward: vec3f) -> vec3f {
    let faces = vec3(COVERED) << (vec3(0u, 2u, 4u) + vec3u(toward < vec3(0.0)));
    return vec3f((faces & vec3(select(0u, seams, HAS_SEAMS))) != vec3(0u)) * FAR;
}
