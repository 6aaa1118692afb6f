// What a box can bear.

// The load at which it buckles along each axis.
fn strength_of(body_type: BodyType, half: vec3f) -> vec3f {
    return body_type.stress * 4.0 * (half.yzx * half.zxy);
}

// It cannot buckle while the sum of its contacts' buckling forces is below this. A free box needs that force on two faces.
fn safe_load(body_type: BodyType, half: vec3f) -> f32 {
    return least(strength_of(body_type, half)) * select(1.98, 0.99, (body_type.flags & FIXED) != 0u);
}
