// Ambient occlusion from the picture's depths: a point is darker by how much of what is near it rises above its surface.
//
// Each pixel of a 4 x 4 square turns the taps by another angle, and `darken` takes the mean of such a square.

@group(1) @binding(3) var picture_depths: texture_depth_multisampled_2d;
@group(1) @binding(4) var openness: texture_2d<f32>;

const OCCLUSION_TAPS = 10u;
// The reach of the taps, in sizes of the commonest body; and the least and the most, in points.
const OCCLUSION_REACH = 1.2;
const OCCLUSION_POINTS = vec2(5.0, 70.0);

@vertex
fn whole_picture(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4(1.0 - 2.0 * corner_of(vertex).xy, 0.0, 1.0);
}

// What a pixel shows: across, up, and away from the eye.
fn seen_at(pixel: vec2i) -> vec3f {
    let size = vec2i(textureDimensions(picture_depths));
    let depth = max(textureLoad(picture_depths, clamp(pixel, vec2(0), size - 1), 0), 1e-12);
    return vec3((vec2f(pixel) - 0.5 * vec2f(size)) * vec2(view.pixel, -view.pixel), 1.0) * (near_plane() / depth);
}

// Along the surface, on the side where it does not break off.
fn tangent(pixel: vec2i, own: vec3f, way: vec2i) -> vec3f {
    let ahead = seen_at(pixel + way) - own;
    let behind = own - seen_at(pixel - way);
    return select(ahead, behind, abs(behind.z) < abs(ahead.z));
}

@fragment
fn measure_openness(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let own = seen_at(pixel);
    if own.z > 1e3 * view.distance {
        return vec4(1.0);
    }
    let normal = normalize(cross(tangent(pixel, own, vec2(1, 0)), tangent(pixel, own, vec2(0, 1))));
    let limits = OCCLUSION_POINTS * view.line_width;
    let pixels = clamp(OCCLUSION_REACH * view.common_size / (own.z * view.pixel), limits.x, limits.y);
    let reach = pixels * view.pixel * own.z;
    let turn = f32((pixel.x & 3) + 4 * (pixel.y & 3));
    var hidden = 0.0;
    for (var each = 0u; each < OCCLUSION_TAPS; each++) {
        let place = on_spiral(each, OCCLUSION_TAPS, GOLDEN_ANGLE * 3.0 * turn);
        let other = seen_at(pixel + vec2i(round(place * mix(length(place), 1.0, turn / 16.0) * pixels))) - own;
        let away = length(other) + 0.02 * reach;
        hidden += saturate(dot(other, normal) / away - 0.12) * saturate(2.0 - away / reach);
    }
    return vec4(max(1.0 - 1.9 * hidden / f32(OCCLUSION_TAPS), 0.2));
}

// The picture is multiplied by it.
@fragment
fn darken(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let own = seen_at(pixel).z;
    var sum = vec2(0.0);
    for (var at = 0; at < 16; at++) {
        let other = clamp(pixel + vec2(at % 4, at / 4) - 2, vec2(0), vec2i(textureDimensions(openness)) - 1);
        let weight = f32(abs(seen_at(other).z - own) <= 16.0 * view.pixel * own);
        sum += weight * vec2(textureLoad(openness, other, 0).x, 1.0);
    }
    return vec4(vec3(sqrt(sum.x / sum.y)), 1.0);
}
