// The contact of a body with a mat's foam. src/cpu/common/foam.rs is the twin, and gives the reasons.
//#include curve faces

// All zero if no foam is pressed.
struct Foam {
    loading_modulus: f32,
    elastic_modulus: f32,
    resilience: f32,
}

// `depth` is the mean, weighted by the pressure.
fn foam_of(a: Body, b: Body, manifold: Manifold, depth: f32, old_face: u32) -> Foam {
    var toward_b = manifold.normal;
    let flags = a.body_type.flags | b.body_type.flags;
    if (flags & (PLANE | MESH)) == 0u {
        let of_b = select((manifold.face & FACE_OF_B) != 0u, (b.body_type.flags & BOX) != 0u, (flags & SPHERE) != 0u);
        let outward = face_frame(manifold.face % FACE_OF_B - 1u)[2];
        toward_b = select(rotate(a.pose.orientation, outward), -rotate(b.pose.orientation, outward), of_b);
    }
    let on_a = (a.body_type.flags & FOAM) != 0u && dot(rotate(a.pose.orientation, Y), toward_b) > -FLOOR_COSINE;
    let on_b = (b.body_type.flags & FOAM) != 0u && dot(rotate(b.pose.orientation, Y), toward_b) < FLOOR_COSINE;
    if !select((old_face & ON_FOAM) != 0u, on_a || on_b, old_face == 0u) {
        return Foam();
    }
    let of_a = on_a || (b.body_type.flags & FOAM) == 0u;
    let thickness = 2.0 * select(b.pose.half.y, a.pose.half.y, of_a);
    let strain = depth / thickness;
    let part = line_at(select(b.body_type.curve, a.body_type.curve, of_a), strain);
    return Foam(
        (part.slope + part.intercept / max(strain, 1e-9)) / thickness,
        select(b.body_type.elastic_modulus, a.body_type.elastic_modulus, of_a),
        select(b.body_type.resilience, a.body_type.resilience, of_a),
    );
}
