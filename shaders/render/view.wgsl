// What every drawing pass knows of the view. src/render/uniforms.rs declares `View` and `Draw`.
//
// Positions are taken from the anchor, the point that the camera looks at, so that they stay small.

alias Vec4 = vec4f;

// The three draws of a list. Boxes fill its first half from the start, and spheres from the end. Boxes that are only a
// few pixels wide fill its second half, and are drawn more simply.
const BOXES = 0u;
const SPHERES = 1u;
const SMALL_BOXES = 2u;

// A shadow map's depth spans this many times its reach, each way.
const SHADOW_DEPTH = 8.0;
// A body is drawn at least this many pixels wide, so that far debris can be seen.
const LEAST_PIXELS = 1.5;
// The order of a list varies. So that flush faces do not flicker, each body is nearer by up to this share, by its id.
const NEARNESS = 1e-4;

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> instances: array<Instance>;

fn place_in_list(draw: u32, number: u32) -> u32 {
    return select(number + view.bodies * u32(draw == SMALL_BOXES), view.bodies - 1u - number, draw == SPHERES);
}

// How far a body reaches from its centre along a vector, times that vector's length.
fn reach(body: Instance, along: vec3f) -> f32 {
    let of_box = dot(abs(rotate(conjugate(body.orientation), along)), body.half);
    return select(of_box, body.half.x * length(along), body.shape == SPHERES);
}

fn eye() -> vec3f {
    return view.back * view.distance;
}

// Across, up, and away from the eye.
fn from_eye(point: vec3f) -> vec3f {
    return vec3(dot(point, view.right), dot(point, view.up), view.distance - dot(point, view.back));
}

// Depth is 1 at the near plane and 0 at infinity, which suits floats.
fn near_plane() -> f32 {
    return 0.01 * view.distance;
}

fn projected(point: vec3f) -> vec4f {
    let seen = from_eye(point);
    return vec4(seen.xy / view.slopes, near_plane(), seen.z);
}

// Half the size at which a body is drawn.
fn drawn_half(half: vec3f, centre: vec3f) -> vec3f {
    return half * max(0.5 * LEAST_PIXELS * view.pixel * distance(centre, eye()) / greatest(half), 1.0);
}

fn shadow_texel(map: u32) -> f32 {
    return 2.0 * view.shadow_reaches[map] / view.shadow_texels;
}

// The near map is round the anchor. It moves by whole texels, or the edges of shadows would crawl as the camera does.
// The far one is round the scene's middle.
fn in_map(map: u32, point: vec3f, origin: vec3f) -> vec3f {
    let light = mat3x3(view.sun_right, view.sun_up, view.sun);
    let past_texel = fract((origin * light).xy / shadow_texel(map)) * shadow_texel(map);
    let place = point * light + select(vec3(past_texel, 0.0), (origin - view.middle) * light, map == FAR_MAP);
    return place * vec3(1.0, 1.0, 0.5 / SHADOW_DEPTH) / view.shadow_reaches[map] + 0.5 * Z;
}

// Where a cutaway's plane passes, in the world. With no cutaway its normal is zero.
fn cut_centre() -> vec3f {
    return select(instances[min(view.cut_body, view.bodies - 1u)].position, view.middle, view.cut_body == NONE);
}
