// How stiff a contact is. src/model/stiffness.rs is the twin, and gives the reasons.

struct Side {
    body_type: BodyType,
    half: vec3f,
    along: vec3f,
}

struct Foundation {
    modulus: f32,
    area: f32,
    intact_modulus: f32,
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

fn is_compliant(a: BodyType, b: BodyType) -> bool {
    return HAS_COMPLIANT && ((a.flags | b.flags) & COMPLIANT) != 0u;
}

fn has_tile(a: BodyType, b: BodyType) -> bool {
    return HAS_COMPLIANT && ((a.flags | b.flags) & TILED) != 0u;
}

// The most of a closing speed that a dashpot takes in a step.
fn damping_share(a: BodyType, b: BodyType) -> f32 {
    return select(DAMPING_CAP, DAMPING_CAP * TILE_DAMPING, has_tile(a, b));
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
    return HAS_HERTZ && coefficients.hertz_modulus > 0.0 && ((a.flags | b.flags) & (SPHERE | CRUSHABLE | COMPLIANT)) == SPHERE;
}

// Whether neither material says how stiff it is.
fn is_rigid(a: BodyType, b: BodyType, coefficients: PairCoefficients) -> bool {
    return coefficients.compliance == 0.0 && !is_crushable(a) && !is_crushable(b) && !is_compliant(a, b);
}

// How many times stiffer than its share of the larger body a lid is to the smaller.
fn lid_gain(a: BodyType, b: BodyType) -> f32 {
    return max(greatest(a.faces), greatest(b.faces)) * SMALL_FACE / min(greatest(a.faces), greatest(b.faces));
}

// Whether one is a small, loose body on the other's lid.
fn is_on_lid(a: BodyType, b: BodyType) -> bool {
    let flags = select(vec2(a.flags, b.flags), vec2(b.flags, a.flags), greatest(a.faces) > greatest(b.faces));
    return HAS_LIDS && (flags.x & (CRUSHABLE | FIXED | COMPLIANT)) == 0u && (flags.y & CRUSHABLE) != 0u && lid_gain(a, b) > 1.0;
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
        return select(0.0, dot(side.along * side.along, body_type.compliance), HAS_COMPLIANT);
    }
    let volume = product(side.half) / product(body_type.half);
    let left = saturate((volume - body_type.compacted_volume) / (1.0 - body_type.compacted_volume));
    let intact = dot(side.along * side.along, body_type.compliance);
    return body_type.compacted_compliance + left * (intact - body_type.compacted_compliance);
}

fn foundation_of(a: Side, b: Side, coefficients: PairCoefficients, sharing: Sharing, world: World) -> Foundation {
    let unit_compliance = sharing.inverse_mass * sharing.footprint * world.reference_step * world.reference_step;
    let damped_rate = DAMPING_CAP / max(2.0 * coefficients.damping_ratio, 1e-6);
    let crowded_rate = min(RIGID_RATE, sqrt(sharing.share) * damped_rate);
    let frequency = min(RIGID_RATE, damped_rate) / min(a.body_type.own_step, b.body_type.own_step);
    let own = frequency * frequency / ((a.body_type.inverse_mass + b.body_type.inverse_mass) * sharing.footprint);
    let rigid = min(own, crowded_rate * crowded_rate / unit_compliance);
    if is_rigid(a.body_type, b.body_type, coefficients) {
        return Foundation(rigid, sharing.footprint, rigid);
    }
    // Each vec2 is for the bodies as they are, and as they were when intact.
    let area = min(dot(a.along * a.along, a.body_type.faces), dot(b.along * b.along, b.body_type.faces));
    let intact = dot(a.along * a.along, a.body_type.compliance) + dot(b.along * b.along, b.body_type.compliance);
    let compliances = vec2(compliance_of(a) + compliance_of(b), intact);
    var stable = unit_compliance * (area / sharing.footprint) / (STABLE_RATE * STABLE_RATE);
    if has_tile(a.body_type, b.body_type) {
        stable = unit_compliance / (TILE_RATE * TILE_RATE);
    }
    var moduli = 1.0 / max(compliances + coefficients.compliance * area, vec2(stable));
    if is_on_lid(a.body_type, b.body_type) {
        let of_lid = 1.0 / (compliances / lid_gain(a.body_type, b.body_type) + coefficients.compliance * area);
        moduli = max(min(of_lid, vec2(rigid)), moduli);
    }
    return Foundation(moduli.x, area, moduli.y);
}
