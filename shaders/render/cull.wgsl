// Lists the bodies to draw, for the picture or for a shadow map.
//
// `in_view` lists all that the view may hold. A large scene is culled by occlusion instead, in two phases: `seen_before`
// lists what was visible in the last frame, and once that has been drawn, `newly_seen` tests every body against its depths.

@group(0) @binding(2) var<storage, read_write> anchor: vec4f;
@group(0) @binding(3) var<storage, read_write> draws: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> list: array<u32>;
@group(0) @binding(5) var<storage, read_write> was_seen: array<u32>;
@group(0) @binding(6) var<storage, read_write> depths: Depths;

// In words: the size of a Draw, and where its two counts and its heights are.
const DRAW = 8u;
const BATCHES_AT = 1u;
const BODIES_AT = 5u;
const HEIGHTS_AT = 6u;
// A level of the depths is tried only if a body spans no more of its texels than this, each way.
const MOST_TEXELS = 8;
// A box is small under this width: in the picture, and in a shadow map.
const SMALL_POINTS = 5.5;
const SMALL_TEXELS = 3.5;

// A rectangle round a body, where the view spans -1 to 1; and the depth of its nearest point.
struct Outline {
    centre: vec2f,
    half: vec2f,
    depth: f32,
}

fn add(id: u32) {
    let body = instances[id];
    let width = 2.0 * greatest(body.half);
    let pixel = view.pixel * view.line_width * distance(body.position - origin(), eye());
    let is_small = select(width < SMALL_TEXELS * shadow_texel(min(view.map, FAR_MAP)), width < SMALL_POINTS * pixel, view.map == NONE);
    let draw = select(body.shape, SMALL_BOXES, body.shape == BOXES && is_small);
    let number = atomicAdd(&draws[draw * DRAW + BODIES_AT], 1u);
    if number % BATCH == 0u {
        atomicAdd(&draws[draw * DRAW + BATCHES_AT], 1u);
    }
    list[place_in_list(draw, number)] = id;
}

// The camera follows a body on the device, so the two never get out of step.
fn origin() -> vec3f {
    return view.aim + select(instances[min(view.followed, view.bodies - 1u)].position, vec3(0.0), view.followed == NONE);
}

// Its twin is `Cutaway::hides`.
fn is_cut_away(id: u32, body: Instance) -> bool {
    if all(view.cut_normal == vec3(0.0)) || id == view.cut_body || id - view.rider < view.rider_bodies {
        return false;
    }
    let away = body.position - cut_centre();
    return dot(away, view.cut_normal) > reach(body, view.cut_normal) * select(CUT_BELOW, -CUT_ABOVE, away.y > 0.0);
}

// Its depth is negative if it is not to be drawn.
fn outline_of(id: u32) -> Outline {
    const OUTSIDE = Outline(vec2(0.0), vec2(0.0), -1.0);
    var body = instances[id];
    if body.half.x == 0.0 || is_cut_away(id, body) {
        return OUTSIDE;
    }
    let centre = body.position - origin();
    if view.map != NONE {
        let at = in_map(view.map, centre, origin());
        let half = vec3(reach(body, view.sun_right), reach(body, view.sun_up), reach(body, view.sun)) / view.shadow_reaches[view.map];
        // The shadow of a body under a texel across would only flicker.
        if any(abs(at.xy) - half.xy > vec2(1.0)) || 2.0 * length(body.half) < shadow_texel(view.map) {
            return OUTSIDE;
        }
        return Outline(at.xy, half.xy, max(at.z + half.z * 0.5 / SHADOW_DEPTH + 1e-6, 0.0));
    }
    body.half = drawn_half(body.half, centre);
    let seen = from_eye(centre);
    let radius = select(length(body.half), body.half.x, body.shape == SPHERES);
    if any(abs(seen.xy) - seen.z * view.slopes > radius * sqrt(1.0 + view.slopes * view.slopes)) || seen.z < -radius {
        return OUTSIDE;
    }
    let nearest = seen.z - reach(body, view.back);
    if nearest < near_plane() {
        return Outline(vec2(0.0), vec2(1.0), 1.0);
    }
    // A point (x, z) of the body has |x / z - slope| = |x - slope z| / z, and the first part is a reach.
    let slope = seen.xy / seen.z;
    let half = vec2(reach(body, view.right + slope.x * view.back), reach(body, view.up + slope.y * view.back)) / nearest;
    return Outline(slope / view.slopes, half / view.slopes, near_plane() / nearest * (1.0 + 1.1 * NEARNESS));
}

// Whether all that has been drawn within the outline is nearer. The coarse levels are tried first.
fn is_hidden(outline: Outline) -> bool {
    let size = vec2f(depths.size);
    let centre = outline.centre * vec2(0.5, -0.5) + 0.5;
    // A pixel's samples are an eighth of it from its sides or more, and a texel's is at its centre.
    let inset = select(0.49, 0.12, view.map == NONE);
    let first = vec2i(clamp((centre - 0.5 * outline.half) * size + inset, vec2(0.0), size - 1.0));
    let last = max(vec2i(clamp((centre + 0.5 * outline.half) * size - inset, vec2(0.0), size - 1.0)), first);
    let span = max(last.x - first.x, last.y - first.y);
    // A level whose texels are far wider than the body seldom hides it.
    for (var level = select(1, 2, span > 8); level >= 0; level--) {
        let low = first >> vec2(u32(2 * level));
        let count = (last >> vec2(u32(2 * level))) - low + 1;
        if max(count.x, count.y) > MOST_TEXELS {
            return false;
        }
        let start = depth_index(depths.size, u32(level), vec2u(low));
        let row = i32(level_size(depths.size, u32(level)).x);
        var at = vec2(0);
        while at.y < count.y && depths.values[start + u32(at.y * row + at.x)] > outline.depth {
            at = select(vec2(at.x + 1, at.y), vec2(0, at.y + 1), at.x + 1 == count.x);
        }
        if at.y == count.y {
            return true;
        }
    }
    return false;
}

fn list_if(is_wanted: bool, id: u32) {
    if id == 0u {
        anchor = vec4(origin(), 0.0);
    }
    if is_wanted && outline_of(id).depth >= 0.0 {
        add(id);
    }
}

@compute @workgroup_size(CULL_GROUP)
fn in_view(@builtin(global_invocation_id) invocation: vec3u) {
    list_if(invocation.x < view.bodies, invocation.x);
}

@compute @workgroup_size(CULL_GROUP)
fn seen_before(@builtin(global_invocation_id) invocation: vec3u) {
    list_if(invocation.x < view.bodies && was_seen[invocation.x] != 0u, invocation.x);
}

// Of the bodies between two heights.
@compute @workgroup_size(CULL_GROUP)
fn newly_seen(@builtin(global_invocation_id) invocation: vec3u) {
    let id = invocation.x;
    let heights = bitcast<vec2f>(vec2(atomicLoad(&draws[HEIGHTS_AT]), atomicLoad(&draws[HEIGHTS_AT + 1u])));
    if id >= view.bodies || instances[id].position.y < heights.x || instances[id].position.y >= heights.y {
        return;
    }
    let outline = outline_of(id);
    let is_seen = outline.depth >= 0.0 && !is_hidden(outline);
    if is_seen && was_seen[id] == 0u {
        add(id);
    }
    was_seen[id] = u32(is_seen);
}
