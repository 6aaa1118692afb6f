// The sun, its shadows, and the sky's light. `IS_NATURAL` makes the shadows soft, and adds those of the far map.

@group(0) @binding(2) var<uniform> anchor: vec4f;
@group(1) @binding(0) var near_shadows: texture_depth_2d;
@group(1) @binding(1) var far_shadows: texture_depth_2d;
@group(1) @binding(2) var comparer: sampler_comparison;

// The taps of a soft shadow; and its half width, as a share of the commonest body's size, within these numbers of texels.
const TAPS = 12u;
const PENUMBRA = 0.1;
const PENUMBRA_TEXELS = vec2(1.2, 8.0);
const GOLDEN_ANGLE = 2.399963;

// One of so many points that fill the unit disc evenly: Vogel's spiral.
fn on_spiral(tap: u32, taps: u32, turn: f32) -> vec2f {
    let angle = GOLDEN_ANGLE * f32(tap) + turn;
    return sqrt((f32(tap) + 0.5) / f32(taps)) * vec2(cos(angle), sin(angle));
}

fn in_shadow_map(point: vec3f) -> vec3f {
    return in_map(view.map, point, anchor.xyz);
}

fn tap(shadows: texture_depth_2d, at: vec3f) -> f32 {
    return textureSampleCompareLevel(shadows, comparer, at.xy * vec2(0.5, -0.5) + 0.5, at.z);
}

// From 1 within a map to 0 at its edge.
fn within(at: vec3f) -> f32 {
    return 1.0 - smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y)));
}

// The share of the sun that a point gets by one map, and how far that map holds it.
fn soft_sunshine(shadows: texture_depth_2d, map: u32, point: vec3f, normal: vec3f) -> vec2f {
    let texels = clamp(PENUMBRA * view.common_size / shadow_texel(map), PENUMBRA_TEXELS.x, PENUMBRA_TEXELS.y);
    let at = in_map(map, point + normal * ((texels + 1.5) * shadow_texel(map)), anchor.xyz);
    if within(at) == 0.0 {
        return vec2(1.0, 0.0);
    }
    var open = 0.0;
    for (var each = 0u; each < TAPS; each++) {
        open += tap(shadows, at + vec3(on_spiral(each, TAPS, 0.0) * (2.0 * texels / view.shadow_texels), 0.0));
    }
    return vec2(open / f32(TAPS), within(at));
}

// From 0 in shadow to 1, at a place in the near map.
fn hard_sunshine(at: vec3f) -> f32 {
    let share = within(at) * f32(view.shadow_maps > NEAR_MAP);
    if share == 0.0 {
        return 1.0;
    }
    return mix(1.0, tap(near_shadows, at), share);
}

// A little off the surface, which would otherwise shadow itself.
fn in_near_map(point: vec3f, normal: vec3f) -> vec3f {
    return in_map(NEAR_MAP, point + normal * (2.0 * shadow_texel(NEAR_MAP)), anchor.xyz);
}

fn sunshine(point: vec3f, normal: vec3f) -> f32 {
    if !IS_NATURAL {
        return hard_sunshine(in_near_map(point, normal));
    }
    var near = vec2(1.0, 0.0);
    var far = vec2(1.0, 0.0);
    if view.shadow_maps > NEAR_MAP {
        near = soft_sunshine(near_shadows, NEAR_MAP, point, normal);
    }
    if view.shadow_maps > FAR_MAP && near.y < 1.0 {
        far = soft_sunshine(far_shadows, FAR_MAP, point, normal);
    }
    return mix(mix(1.0, far.x, far.y), near.x, near.y);
}

// The light on a face in shadow, and what the sun adds. The camera carries a lamp, so no face that it sees is dark.
fn plain_light(normal: vec3f) -> vec2f {
    return vec2(0.36 + 0.1 * normal.y + 0.32 * max(dot(normal, view.back), 0.0), 0.5 * max(dot(normal, view.sun), 0.0));
}

// Colours are sRGB, and the gamma is taken as 2.
fn lit(colour: vec3f, point: vec3f, normal: vec3f) -> vec3f {
    var light = plain_light(normal);
    if light.y > 0.0 {
        light.y *= sunshine(point, normal);
    }
    if IS_NATURAL {
        let sky = 0.34 + 0.12 * normal.y + 0.1 * max(dot(normal, view.back), 0.0);
        return colour * sqrt(vec3(0.92, 0.98, 1.1) * sky + vec3(1.72, 1.6, 1.36) * light.y);
    }
    return colour * sqrt(light.x + light.y);
}
