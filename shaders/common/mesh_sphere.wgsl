// A sphere's contacts with a mesh. Each nearest point is a normal, and in its fourth part the distance of the centre.

var<private> kept: array<vec4f, MESH_CONTACTS>;

fn hides(own: vec4f, other: vec4f, radius: f32) -> bool {
    return own.w <= other.w && own.w - other.w * dot(own.xyz, other.xyz) <= HIDING_SHARE * radius;
}

fn find_sphere() {
    let radius = probe.half.x;
    let reach = select(radius, max(radius, probe.deepest), any(probe.faces != vec4(0u)));
    var walk = near(vec3(reach));
    var count = 0u;
    for (var index = next_triangle(&walk); index != NONE; index = next_triangle(&walk)) {
        let triangle = triangles[index];
        let normal = normal_of(triangle);
        let height = dot(from_corner(triangle[0]), normal);
        let edge = nearest_edge(triangle, normal);
        let away = edge.xyz + normal * height;
        let distance = length(away);
        let own = select(side(normal, height, radius), vec4(away / distance, distance), distance > 0.0 && edge.w < FAR);
        var is_hidden = abs(height) >= reach || own.w >= radius;
        for (var at = 0u; at < count && !is_hidden; at++) {
            is_hidden = hides(kept[at], own, radius);
        }
        if is_hidden {
            continue;
        }
        let before = count;
        var furthest = 0u;
        count = 0u;
        for (var at = 0u; at < before; at++) {
            if !hides(own, kept[at], radius) {
                kept[count] = kept[at];
                furthest = select(furthest, count, kept[count].w > kept[furthest].w);
                count++;
            }
        }
        if count < MESH_CONTACTS {
            kept[count] = own;
            count++;
        } else if own.w < kept[furthest].w {
            kept[furthest] = own;
        }
    }
    for (; found_count < count; found_count++) {
        let own = kept[found_count];
        let depth = radius - own.w;
        found_manifolds[found_count] = at_point(own.xyz, own.xyz * (0.5 * depth - radius), depth);
        found_manifolds[found_count].face = ON_EDGES;
    }
}
