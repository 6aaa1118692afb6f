// What a crushing box bears. src/cpu/common/bearing.rs is the twin, and gives the reasons.
//#include curve

fn air_left(flags: u32) -> f32 {
    return 1.0 - f32(flags >> VENTED_SHIFT) / f32(VENTED >> VENTED_SHIFT);
}

// `density` is over that of the atmosphere.
fn overpressure(density: f32) -> f32 {
    return select(0.0, AMBIENT_PRESSURE * (pow(max(density, 1.0), ADIABATIC_INDEX) - 1.0), density > 1.0);
}

// The stress along each axis.
fn bearing_of(body_type: BodyType, half: vec3f, flags: u32) -> vec3f {
    let left = product(half) / product(body_type.half);
    var shares = vec3(body_type.plateau);
    if (body_type.flags & CURVED) != 0u {
        let part = line_at(body_type.curve, 1.0 - left);
        shares = vec3(max(part.intercept + part.slope * (1.0 - left), 0.0));
        shares.y = select(shares.y, min(shares.y, 1.0 / body_type.offset_weakening), part.is_first_fall == 1u);
    }
    shares.y *= body_type.offset_weakening;
    return body_type.stress * shares + select(0.0, overpressure(air_left(flags) / left), (body_type.flags & HOLDS_AIR) != 0u);
}

// Its VENTED after a step that leaves it this large.
fn vented(body_type: BodyType, half: vec3f, flags: u32, dt: f32) -> u32 {
    let density = air_left(flags) / (product(half) / product(body_type.half));
    let sealed = overpressure(density);
    if sealed <= 0.0 {
        return flags & VENTED;
    }
    let whole = VENTED >> VENTED_SHIFT;
    let pressed = max(1.0 - half / body_type.half, vec3(0.0)) + Y * 1e-6;
    let per_length = total(pressed / half) / (2.0 * total(pressed));
    let leak = DISCHARGE_COEFFICIENT * body_type.vent_area * per_length * dt * sqrt(2.0 / (BOX_AIR_DENSITY * density));
    let relief = ADIABATIC_INDEX * (AMBIENT_PRESSURE + sealed) * leak;
    let root = 2.0 * sealed / (relief + sqrt(relief * relief + 4.0 * sealed));
    let lost = (flags >> VENTED_SHIFT) + u32(ceil(leak * root * air_left(flags) * f32(whole)));
    return select(min(lost, whole) << VENTED_SHIFT, VENTED, root * root > body_type.burst_pressure);
}
