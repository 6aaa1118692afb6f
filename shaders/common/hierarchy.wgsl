// The bounding volume hierarchies of the meshes. src/scenario/mesh/hierarchy.rs gives their layout.

struct Node {
    low: vec3f,
    next: u32,
    high: vec3f,
    triangle: u32,
}

// Its unit normal is in the fourth words.
alias Triangle = array<vec4f, 3>;

var<storage> nodes: array<Node>;
var<storage> triangles: array<Triangle>;

fn normal_of(triangle: Triangle) -> vec3f {
    return vec3(triangle[0].w, triangle[1].w, triangle[2].w);
}

// A walk through the nodes of one mesh that meet a box.
struct Walk {
    at: u32,
    end: u32,
    low: vec3f,
    high: vec3f,
}

fn walk_of(mesh_id: u32, low: vec3f, high: vec3f) -> Walk {
    let own = nodes[mesh_id - setup.first_mesh];
    return Walk(own.triangle, own.next, low, high);
}

// The next triangle whose bounding box meets it, or NONE.
fn next_triangle(walk: ptr<function, Walk>) -> u32 {
    var found = NONE;
    while found == NONE && walk.at < walk.end {
        let node = nodes[walk.at];
        let meets = all(node.low <= walk.high) && all(node.high >= walk.low);
        walk.at = select(node.next, walk.at + 1u, meets);
        found = select(NONE, node.triangle, meets);
    }
    return found;
}

// Whether the plane of a triangle may cross the bounds from `low` to `high`, which are in units from its mesh's middle.
fn may_cross(triangle: Triangle, low: vec3i, high: vec3i) -> bool {
    let normal = vec3i(normal_of(triangle) * f32(NORMAL_ONE));
    let half = (high - low) >> vec3(1u);
    let apart = low + half - vec3i(triangle[0].xyz * per_unit(setup));
    let reach = half + 3;
    return any(abs(apart) + reach >= vec3(LONGEST_CROSSING)) || abs(dot(apart, normal)) <= dot(reach, abs(normal) + 1) + dot(abs(apart), vec3(1));
}

// The ids of the pairs that a joint keeps from colliding, in their order, and then NONE.
var<uniform> joined_pairs: array<vec4u, JOINED_PAIRS>;

fn are_joined(low: u32, high: u32) -> bool {
    var at = 0u;
    for (var stride = JOINED_PAIRS / 2u; stride > 0u; stride /= 2u) {
        let pair = joined_pairs[at + stride];
        at += select(0u, stride, pair.x < low || (pair.x == low && pair.y <= high));
    }
    return all(joined_pairs[at].xy == vec2(low, high));
}

// The first child of the pairs that two bodies form, and how many there are, if their bounds meet.
fn children_of(a: Bounds, b: Bounds) -> vec2u {
    if HAS_JOINED && (a.flags & b.flags & JOINED) != 0u && are_joined(min(a.id, b.id), max(a.id, b.id)) {
        return vec2(0u);
    }
    if !HAS_MESHES || ((a.flags | b.flags) & MESH) == 0u {
        return vec2(0u, 1u);
    }
    let of_a = (a.flags & MESH) != 0u;
    let centre = select(centre_of(b) - image_of(a, b), centre_of(a) + image_of(a, b), of_a);
    let low = select(a.low, b.low, of_a) - centre;
    let high = select(a.high, b.high, of_a) - centre;
    var walk = walk_of(select(b.id, a.id, of_a), vec3f(low - 1) * setup.unit, vec3f(high + 1) * setup.unit);
    var is_near = (select(b.flags, a.flags, of_a) & (DRIVEN | CONVEYOR)) == DRIVEN || HAS_PERIOD;
    while !is_near && walk.at < walk.end {
        let index = next_triangle(&walk);
        is_near = index != NONE && may_cross(triangles[index], low, high);
    }
    return vec2(1u, select(0u, MESH_CONTACTS, is_near));
}
