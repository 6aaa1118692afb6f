// What every drawing pass knows of the view. src/render/uniforms.rs declares `View` and `Draw`.
//
// Positions are taken from the anchor, the point that the camera looks at, so that they stay small.

alias UVec2 = vec2u;
alias Vec4 = vec4f;

// The lists of bodies. Boxes fill one of two arrays from its start, and spheres from its end.
const SEEN = 0u;
const LIT = 1u;
const BOXES = 0u;
const SPHERES = 1u;

// Toward the sun; and two axes across its light.
const SUN = vec3f(-0.48, 0.8, -0.36);
const SUN_RIGHT = vec3f(0.6, 0.0, -0.8);
const SUN_UP = vec3f(0.64, 0.6, 0.48);
// The shadow map's depth spans this many times its reach, each way.
const SHADOW_DEPTH = 8.0;

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> instances: array<Instance>;

fn place_in_list(list: u32, shape: u32, number: u32) -> u32 {
    return list * view.bodies + select(number, view.bodies - 1u - number, shape == SPHERES);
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
