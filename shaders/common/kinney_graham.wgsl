// Kinney and Graham's fits to the blast of TNT. src/model/kinney_graham.rs gives the equations.

fn blast_impulse(scaled: f32) -> f32 {
    let held = max(scaled, LEAST_SCALED_DISTANCE);
    let near = 1.0 / (held * held);
    let far = held / 1.55;
    return 6.7 * sqrt(near * near + 1.0 / (0.23 * 0.23 * 0.23 * 0.23)) / pow(1.0 + far * far * far, 1.0 / 3.0);
}

fn blast_overpressure(scaled: f32) -> f32 {
    let ratios = max(scaled, LEAST_SCALED_DISTANCE) / vec4(4.5, 0.048, 0.32, 1.35);
    let terms = 1.0 + ratios * ratios;
    return 808.0 * AMBIENT_PRESSURE * (terms.x / sqrt(terms.y) / sqrt(terms.z) / sqrt(terms.w));
}
