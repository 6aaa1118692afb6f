// The triangles of the meshes. Each vertex is an offset from its mesh's centre, and that mesh's id.

// A translucent mesh hides this share of what is behind it, and up to the second more where it is seen edge on.
const OPACITY = 0.2;
const EDGE_OPACITY = 0.45;

fn on_mesh(offset: vec3f, id: u32) -> vec3f {
    return instances[id].position - anchor.xyz + rotate(instances[id].orientation, offset);
}

// A hair nearer than it is, so that a floor on the ground does not flicker.
@vertex
fn mesh_vertex(@location(0) offset: vec3f, @location(1) id: u32) -> Facet {
    let point = on_mesh(offset, id);
    return Facet(projected(point) * vec4(1.0, 1.0, nearness(id) + 1e-4, 1.0), point, colour_of(id, instances[id]).rgb);
}

@vertex
fn mesh_shadow(@location(0) offset: vec3f, @location(1) id: u32) -> @builtin(position) vec4f {
    return vec4(in_shadow_map(on_mesh(offset, id)), 1.0);
}

@fragment
fn translucent_fragment(facet: Facet) -> @location(0) vec4f {
    let normal = normalize(cross(dpdx(facet.point), dpdy(facet.point)));
    let grazing = 1.0 - abs(dot(normal, normalize(facet.point - eye())));
    let colour = lit(facet.colour, facet.point, faceForward(normal, facet.point - eye(), normal));
    return vec4(hazy(colour, facet.point), OPACITY + EDGE_OPACITY * grazing * grazing);
}
