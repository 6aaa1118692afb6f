// The bounding volume hierarchies of the meshes. src/scenario/mesh/hierarchy.rs gives their layout.

struct Node {
    low: vec3f,
    next: u32,
    high: vec3f,
    triangle: u32,
}

var<storage> nodes: array<Node>;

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

// The first child of the pairs that two bodies form, and how many there are, if their bounds meet.
fn children_of(a: Bounds, b: Bounds) -> vec2u {
    if !HAS_MESHES || ((a.flags | b.flags) & MESH) == 0u {
        return vec2(0u, 1u);
    }
    let of_a = (a.flags & MESH) != 0u;
    if !never_moves(select(b.flags, a.flags, of_a)) && (select(b.flags, a.flags, of_a) & CONVEYOR) == 0u {
        return vec2(1u, MESH_CONTACTS);
    }
    let centre = select(centre_of(b) - image_of(a, b), centre_of(a) + image_of(a, b), of_a);
    let low = vec3f(select(a.low, b.low, of_a) - centre - 1) * setup.unit;
    var walk = walk_of(select(b.id, a.id, of_a), low, vec3f(select(a.high, b.high, of_a) - centre + 1) * setup.unit);
    return vec2(1u, select(MESH_CONTACTS, 0u, next_triangle(&walk) == NONE));
}
