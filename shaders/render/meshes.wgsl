// The triangles of the meshes. Each vertex is an offset from its mesh's centre, and that mesh's id.

// A translucent mesh hides this share of what is behind it, and up to the second more where it is seen edge on.
const OPACITY = 0.2;
const EDGE_OPACITY = 0.45;

fn on_mesh(offset: vec3f, id: u32) -> vec3f {
    return instances[id].position - anchor.xyz + rotate(instances[id].orientation, offset);
}

struct Triangle {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) @interpolate(flat) colour: vec3f,
    // From a cutaway's centre.
    @location(2) from_cut: vec3f,
}

// A hair nearer than it is, so that a floor on the ground does not flicker.
@vertex
fn mesh_vertex(@location(0) offset: vec3f, @location(1) id: u32) -> Triangle {
    let point = on_mesh(offset, id);
    let position = projected(point) * vec4(1.0, 1.0, nearness(id) + NEARNESS, 1.0);
    return Triangle(position, point, colour_of(id, instances[id]).rgb, point + anchor.xyz - cut_centre());
}

@vertex
fn mesh_shadow(@location(0) offset: vec3f, @location(1) id: u32) -> @builtin(position) vec4f {
    return vec4(in_shadow_map(on_mesh(offset, id)), 1.0);
}

// A cutaway leaves the floors that are below its centre.
@fragment
fn mesh_fragment(triangle: Triangle) -> @location(0) vec4f {
    let normal = normalize(cross(dpdx(triangle.point), dpdy(triangle.point)));
    if dot(triangle.from_cut, view.cut_normal) > 0.0 && !(triangle.from_cut.y < 0.0 && abs(normal.y) > 0.9) {
        discard;
    }
    return opaque(flat_colour(triangle.colour, triangle.point, normal));
}

@fragment
fn translucent_fragment(triangle: Triangle) -> @location(0) vec4f {
    let normal = normalize(cross(dpdx(triangle.point), dpdy(triangle.point)));
    let grazing = 1.0 - abs(dot(normal, normalize(triangle.point - eye())));
    return vec4(flat_colour(triangle.colour, triangle.point, normal), OPACITY + EDGE_OPACITY * grazing * grazing);
}
