// For each body: list it for the picture if the camera may see it, and for the shadow map if that may hold it.

@group(0) @binding(2) var<storage, read_write> anchor: vec4f;
@group(0) @binding(3) var<storage, read_write> draws: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> lists: array<u32>;

// In words: the size of a Draw, and where its two counts are.
const DRAW = 8u;
const BATCHES_AT = 1u;
const BODIES_AT = 5u;

fn add(list: u32, shape: u32, id: u32) {
    let draw = (2u * list + shape) * DRAW;
    let number = atomicAdd(&draws[draw + BODIES_AT], 1u);
    if number % BATCH == 0u {
        atomicAdd(&draws[draw + BATCHES_AT], 1u);
    }
    lists[place_in_list(list, shape, number)] = id;
}

@compute @workgroup_size(CULL_GROUP)
fn cull(@builtin(global_invocation_id) invocation: vec3u) {
    let id = invocation.x;
    // The camera follows a body on the device, so the two never get out of step.
    var origin = view.aim;
    if view.followed != NONE {
        origin += instances[view.followed].position;
    }
    if id == 0u {
        anchor = vec4(origin, 0.0);
    }
    if id >= view.bodies || instances[id].half.x == 0.0 {
        return;
    }
    let body = instances[id];
    let centre = body.position - origin;
    let radius = select(length(body.half), body.half.x, body.shape == SPHERES);
    let seen = from_eye(centre);
    if all(abs(seen.xy) - seen.z * view.slopes < radius * sqrt(1.0 + view.slopes * view.slopes)) && seen.z > -radius {
        add(SEEN, body.shape, id);
    }
    // The shadow of a body under a texel across would only flicker.
    let across = abs(vec2(dot(centre, SUN_RIGHT), dot(centre, SUN_UP)));
    if all(across < vec2(view.shadow_reach + radius)) && radius * f32(SHADOW_TEXELS) > view.shadow_reach {
        add(LIT, body.shape, id);
    }
}
