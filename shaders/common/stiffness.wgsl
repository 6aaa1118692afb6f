// How stiff a contact is. src/model/stiffness.rs is the twin, and gives the reasons.

struct Side {
    kind: Kind,
    half: vec3f,
    along: vec3f,
}

struct Bed {
    modulus: f32,
    area: f32,
}

struct Sharing {
    footprint: f32,
    inverse_mass: f32,
    share: f32,
}

fn is_round(kind: Kind) -> bool {
    return HAS_SPHERES && (kind.flags & SPHERE) != 0u;
}

fn is_crushable(kind: Kind) -> bool {
    return HAS_CRUSH && (kind.flags & CRUSHABLE) != 0u;
}

fn sharing_of(a: Kind, b: Kind, world: World) -> Sharing {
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

fn is_hertz(a: Kind, b: Kind, pairing: Pairing) -> bool {
    return HAS_HERTZ && pairing.hertz_modulus > 0.0 && ((a.flags | b.flags) & (SPHERE | CRUSHABLE)) == SPHERE;
}

fn reduced_radius(a: Kind, b: Kind) -> f32 {
    if is_round(a) && is_round(b) {
        return a.half.x * b.half.x / (a.half.x + b.half.x);
    }
    return select(b.half.x, a.half.x, is_round(a));
}

fn compliance_of(side: Side) -> f32 {
    let kind = side.kind;
    if !is_crushable(kind) {
        return 0.0;
    }
    let volume = product(side.half) / product(kind.half);
    let left = saturate((volume - kind.compacted_volume) / (1.0 - kind.compacted_volume));
    let intact = dot(side.along * side.along, kind.compliance);
    return kind.compacted_compliance + left * (intact - kind.compacted_compliance);
}

fn bed_of(a: Side, b: Side, pairing: Pairing, sharing: Sharing, world: World) -> Bed {
    let unit_compliance = sharing.inverse_mass * sharing.footprint * world.reference_step * world.reference_step;
    if pairing.compliance == 0.0 && !is_crushable(a.kind) && !is_crushable(b.kind) {
        let rate = min(RIGID_RATE, DAMPING_CAP * sqrt(sharing.share) / max(2.0 * pairing.damping_ratio, 1e-6));
        return Bed(rate * rate / unit_compliance, sharing.footprint);
    }
    let area = min(dot(a.along * a.along, a.kind.faces), dot(b.along * b.along, b.kind.faces));
    let compliance = compliance_of(a) + compliance_of(b) + pairing.compliance * area;
    return Bed(1.0 / max(compliance, unit_compliance * (area / sharing.footprint) / (STABLE_RATE * STABLE_RATE)), area);
}
