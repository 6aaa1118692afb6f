// How stiff a contact is. src/model/stiffness.rs is the twin, and gives the reasons.

struct Side {
    body_type: BodyType,
    half: vec3f,
    along: vec3f,
}

struct Foundation {
    modulus: f32,
    area: f32,
}

struct Sharing {
    footprint: f32,
    inverse_mass: f32,
    share: f32,
}

fn is_round(body_type: BodyType) -> bool {
    return HAS_SPHERES && (body_type.flags & SPHERE) != 0u;
}

fn is_crushable(body_type: BodyType) -> bool {
    return HAS_CRUSH && (body_type.flags & CRUSHABLE) != 0u;
}

fn sharing_of(a: BodyType, b: BodyType, world: World) -> Sharing {
    let face_a = greatest(a.faces);
    let face_b = greatest(b.faces);
    let footprint = min(face_a, face_b);
    let crowding = min(max(face_a, face_b) / footprint, world.crowd);
    let inverse_mass = select(
        a.inverse_mass + b.inverse_mass * crowding,
        a.inverse_mass * crowding + b.inverse_mass,
        face_a > face_b,
    );
    return Sharing(footprint, inverse_mass, (a.inverse_mass + b.inverse_mass) / inverse_mass);
}

fn is_hertz(a: BodyType, b: BodyType, coefficients: PairCoefficients) -> bool {
    return HAS_HERTZ && coefficients.hertz_modulus > 0.0 && ((a.flags | b.flags) & (SPHERE | CRUSHABLE)) == SPHERE;
}

fn reduced_radius(a: BodyType, b: BodyType) -> f32 {
    if is_round(a) && is_round(b) {
        return a.half.x * b.half.x / (a.half.x + b.half.x);
    }
    return select(b.half.x, a.half.x, is_round(a));
}

fn compliance_of(side: Side) -> f32 {
    let body_type = side.body_type;
    if !is_crushable(body_type) {
        return 0.0;
    }
    let volume = product(side.half) / product(body_type.half);
    let left = saturate((volume - body_type.compacted_volume) / (1.0 - body_type.compacted_volume));
    let intact = dot(side.along * side.along, body_type.compliance);
    return body_type.compacted_compliance + left * (intact - body_type.compacted_compliance);
}

fn foundation_of(a: Side, b: Side, coefficients: PairCoefficients, sharing: Sharing, world: World) -> Foundation {
    let unit_compliance = sharing.inverse_mass * sharing.footprint * world.reference_step * world.reference_step;
    if coefficients.compliance == 0.0 && !is_crushable(a.body_type) && !is_crushable(b.body_type) {
        let rate = min(RIGID_RATE, DAMPING_CAP * sqrt(sharing.share) / max(2.0 * coefficients.damping_ratio, 1e-6));
        return Foundation(rate * rate / unit_compliance, sharing.footprint);
    }
    let area = min(dot(a.along * a.along, a.body_type.faces), dot(b.along * b.along, b.body_type.faces));
    let compliance = compliance_of(a) + compliance_of(b) + coefficients.compliance * area;
    return Foundation(1.0 / max(compliance, unit_compliance * (area / sharing.footprint) / (STABLE_RATE * STABLE_RATE)), area);
}
