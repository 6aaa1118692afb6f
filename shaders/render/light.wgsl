// The sun, its shadows, the sky's light, and haze.

@group(0) @binding(2) var<uniform> anchor: vec4f;
@group(1) @binding(0) var shadows: texture_depth_2d;
@group(1) @binding(1) var comparer: sampler_comparison;

fn shadow_texel() -> f32 {
    return 2.0 * view.shadow_reach / f32(SHADOW_TEXELS);
}

// The map moves by whole texels, or the edges of shadows would crawl as the camera does.
fn in_shadow_map(point: vec3f) -> vec3f {
    let past_texel = fract(vec2(dot(anchor.xyz, SUN_RIGHT), dot(anchor.xyz, SUN_UP)) / shadow_texel()) * shadow_texel();
    let across = vec2(dot(point, SUN_RIGHT), dot(point, SUN_UP)) + past_texel;
    return vec3(across, 0.5 * dot(point, SUN) / SHADOW_DEPTH) / view.shadow_reach + 0.5 * Z;
}

// From 0 in shadow to 1. Shadows fade out toward the map's edge.
fn sunshine(point: vec3f, normal: vec3f) -> f32 {
    let at = in_shadow_map(point + normal * (2.0 * shadow_texel()));
    let open = textureSampleCompareLevel(shadows, comparer, at.xy * vec2(0.5, -0.5) + 0.5, at.z);
    return mix(open, 1.0, smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y))));
}

// Colours are sRGB, and the gamma is taken as 2. The camera carries a lamp, so no face that it sees is dark.
fn lit(colour: vec3f, point: vec3f, normal: vec3f) -> vec3f {
    let sun = max(dot(normal, SUN), 0.0) * sunshine(point, normal);
    return colour * sqrt(0.36 + 0.1 * normal.y + 0.32 * max(dot(normal, view.back), 0.0) + 0.5 * sun);
}
