// Friction: a spring and a dashpot in series with a slider, which gives way at Coulomb's limit.

struct Slider {
    stored: vec3f,
    whole: vec3f,
}

// It blends from static to kinetic as the speed of the slip, less `elastic_speed`, rises to SLIP_SPEED.
fn coefficient(sticking: f32, sliding: f32, slip: vec3f, elastic_speed: f32) -> f32 {
    let blend = saturate((length(slip) - elastic_speed) / SLIP_SPEED);
    return mix(sticking, sliding, blend * blend * (3.0 - 2.0 * blend));
}

fn capped(vector: vec3f, limit: f32) -> vec3f {
    let squared = dot(vector, vector);
    return select(vector, vector * (limit / sqrt(squared)), squared > limit * limit);
}

fn across(vector: vec3f, normal: vec3f) -> vec3f {
    return vector - normal * dot(vector, normal);
}

// A spring and dashpot in series with a slider.
fn slider(old: vec3f, rate: vec3f, gain: f32, damping: f32, limit: f32) -> Slider {
    let stored = capped(old - rate * gain, limit);
    return Slider(stored, capped(stored - rate * damping, limit));
}
