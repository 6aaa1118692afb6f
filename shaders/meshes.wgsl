// For each loose body near a mesh: the geometry of its contacts with that mesh. The twins in src/cpu/meshes give the reasons.
//#include cells hierarchy meeting mesh_cuboid mesh_sphere

var<uniform> schedule: Schedule;
var<storage> pairs: array<Pair>;
var<storage> contacts: array<Contact>;
var<storage, read_write> watches: array<Watch>;
var<storage, read_write> status: Status;

// A loose body, in the axes of a mesh.
struct Probe {
    mesh_id: u32,
    turn: vec4f,
    half: vec3f,
    coarse: vec3f,
    fine: vec3f,
    deepest: f32,
    faces: vec4u,
}

var<private> probe: Probe;
// In the mesh's axes, from the body's centre, and with the force on the body.
var<private> found_manifolds: array<Manifold, MESH_CONTACTS>;
var<private> found_count: u32;

fn old_pair(index: u32) -> Pair {
    return pairs[index];
}

fn loss_of(slot: u32) -> vec3f {
    return vec3(0.0);
}

fn packed_normal(normal: vec3f) -> u32 {
    let bytes = vec3u(normal * 127.0 + 128.5);
    return (bytes.x | (bytes.y << 8u) | (bytes.z << 16u)) << NORMAL_SHIFT;
}

fn unpacked(face: u32) -> vec3f {
    let bytes = vec3f((vec3(face) >> (vec3(0u, 8u, 16u) + NORMAL_SHIFT)) & vec3(255u));
    return select((bytes - 128.0) / 127.0, vec3(0.0), face == 0u);
}

// Of this direction with each pair's last normal.
fn old_cosines(direction: vec3f) -> vec4f {
    let faces = probe.faces;
    return direction * mat4x3(unpacked(faces.x), unpacked(faces.y), unpacked(faces.z), unpacked(faces.w));
}

fn near(reach: vec3f) -> Walk {
    let centre = probe.coarse + probe.fine;
    let padded = reach + abs(centre) * ROUNDING;
    return walk_of(probe.mesh_id, centre - padded, centre + padded);
}

fn from_corner(corner: vec4f) -> vec3f {
    return (probe.coarse - corner.xyz) + probe.fine;
}

// The nearer of `old` and this edge, if the centre is beyond it: the line from it in the triangle's plane, and its square.
fn aside(old: vec4f, tail: vec4f, head: vec4f, normal: vec3f) -> vec4f {
    let edge = head.xyz - tail.xyz;
    let start = from_corner(tail);
    let line = across(start - edge * saturate(dot(start, edge) / dot(edge, edge)), normal);
    return select(old, vec4(line, dot(line, line)), dot(start, cross(edge, normal)) > 0.0 && dot(line, line) < old.w);
}

// Its fourth part is FAR if the centre is over the triangle.
fn nearest_edge(triangle: Triangle, normal: vec3f) -> vec4f {
    let first = aside(vec4(0.0, 0.0, 0.0, FAR), triangle[0], triangle[1], normal);
    return aside(aside(first, triangle[1], triangle[2], normal), triangle[2], triangle[0], normal);
}

// A plane's normal on the body's side, and in the fourth part the height of the centre along that.
fn side(normal: vec3f, height: f32, reach: f32) -> vec4f {
    let plane = vec4(select(normal, -normal, height < 0.0), abs(height));
    let is_behind = plane.w <= probe.deepest - BEHIND_MARGIN * reach && any(old_cosines(plane.xyz) < vec4(-SAME_CONTACT_COSINE));
    return select(plane, -plane, is_behind);
}

// For each pair, the contact that it gets, or NONE.
fn assigned() -> vec4u {
    var result = vec4(NONE);
    for (var round = 0u; round < found_count; round++) {
        var best = vec2(0u);
        var most = -FAR;
        for (var own = 0u; own < found_count; own++) {
            let likeness = select(old_cosines(found_manifolds[own].normal), vec4(NEW_CONTACT_COSINE), probe.faces == vec4(0u));
            for (var pair = 0u; pair < MESH_CONTACTS; pair++) {
                if all(result != vec4(own)) && result[pair] == NONE && likeness[pair] > most {
                    best = vec2(own, pair);
                    most = likeness[pair];
                }
            }
        }
        result = select(result, vec4(best.x), vec4(0u, 1u, 2u, 3u) == vec4(best.y));
    }
    return result;
}

// Whether the pair has a history, and its record does not yet hold for as long as the two sleep.
fn is_thawed(index: u32) -> bool {
    return pairs[index].face != 0u && (contacts[index].flags & FROZEN) == 0u;
}

// The pairs of a body and a mesh follow each other, and the first one's invocation does them all.
@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index >= schedule[PAIRS].w || pairs[index].child != 1u {
        return;
    }
    let mesh_is_a = (body_types[poses[pairs[index].a].body_type].flags & MESH) != 0u;
    let slot = select(pairs[index].a, pairs[index].b, mesh_is_a);
    let mesh = poses[select(pairs[index].b, pairs[index].a, mesh_is_a)];
    let pose = poses[slot];
    let is_stale = schedule[FILL_PAIRS].w != 0u || is_thawed(index) || is_thawed(index + 1u) || is_thawed(index + 2u) || is_thawed(index + 3u);
    if (mesh.flags & pose.flags & ASLEEP) != 0u && !is_stale {
        return;
    }
    let cells = displacement(mesh.cell, vec3(0.0), pose.cell, vec3(0.0), setup);
    let offsets = pose.offset - mesh.offset;
    let inward = conjugate(mesh.orientation);
    let faces = vec4(pairs[index].face, pairs[index + 1u].face, pairs[index + 2u].face, pairs[index + 3u].face);
    probe = Probe(mesh.id, compose(inward, pose.orientation), pose.half, rotate(inward, cells), rotate(inward, offsets), motions[slot].max_overlap, faces);
    let body_type = body_types[pose.body_type];
    if is_round(body_type) {
        find_sphere();
    } else if HAS_LOOSE_BOXES {
        let of_mesh = body_types[mesh.body_type];
        find_cuboid(select(0.0, greatest(body_type.faces), is_rigid(body_type, of_mesh, coefficients_of(body_type, of_mesh))));
    }
    let contact_numbers = assigned();
    let sign = select(-1.0, 1.0, mesh_is_a);
    var written = 0u;
    for (var at = index; at < min(index + MESH_CONTACTS, schedule[PAIRS].w); at++) {
        let number = contact_numbers[at - index];
        var own = Manifold();
        if number != NONE {
            own = found_manifolds[number];
            own.face |= packed_normal(own.normal);
        }
        let point = rotate(mesh.orientation, own.point) + select(vec3(0.0), cells + offsets, mesh_is_a);
        manifolds[at] = MeshManifold(rotate(mesh.orientation, own.normal) * sign, own.depth, point, own.bearing,
            rotate(mesh.orientation, own.couple) * sign, own.area, own.radius, own.energy, own.overlap, own.face);
        if HAS_WATCH {
            watches[at].kind = select(IDLE, OTHER_SHAPES, (own.face | faces[at - index]) != 0u);
        }
        written++;
    }
    // A software adapter that has run out of iterations cuts this loop short, as it has those before it.
    if written != MESH_CONTACTS {
        atomicMin(&status.fault, (pose.id << 2u) | CROWDED);
    }
}
