// Dithered sums, for a very short step. src/cpu/common/dither.rs is the twin, and gives the reasons.

fn dithered(value: vec4f, change: vec4f, step: u32) -> vec4f {
    let dither = f32((step * GOLDEN_WORD) >> 9u) * 0x1p-23;
    let larger = max(max(abs(value), abs(change)), vec4(TINY));
    let digit = bitcast<vec4f>(bitcast<vec4u>(larger) & vec4(0x7f800000u)) * 0x1p-23;
    return value + trunc(change / digit + sign(change) * dither) * digit;
}

fn plus(value: vec3f, change: vec3f, step: u32) -> vec3f {
    if HAS_DITHER {
        return dithered(vec4(value, 0.0), vec4(change, 0.0), step).xyz;
    }
    return value + change;
}
