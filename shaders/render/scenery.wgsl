// Flat-coloured triangles from the host. src/render/scenery.rs explains a vertex.

struct Corner {
    @location(0) pivot: vec3f,
    @location(1) least_pixels: f32,
    @location(2) offset: vec3f,
    @location(3) colour: vec4f,
}

struct Facet {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) @interpolate(flat) colour: vec3f,
}

fn enlarged(corner: Corner) -> vec3f {
    let pivot = corner.pivot - anchor.xyz;
    return pivot + corner.offset * max(corner.least_pixels * view.line_width * view.pixel * distance(pivot, eye()), 1.0);
}

@vertex
fn scenery_vertex(corner: Corner) -> Facet {
    let point = enlarged(corner);
    return Facet(projected(point), point, corner.colour.rgb);
}

// What lies on the water, or is the land, casts no shadow.
@vertex
fn scenery_shadow(corner: Corner) -> @builtin(position) vec4f {
    return select(vec4(in_shadow_map(enlarged(corner)), 1.0), NOWHERE, corner.least_pixels == 0.0);
}

// A triangle is seen from both sides.
fn flat_colour(colour: vec3f, point: vec3f, normal: vec3f) -> vec3f {
    return hazy(lit(colour, point, faceForward(normal, point - eye(), normal)), point);
}

@fragment
fn scenery_fragment(facet: Facet) -> @location(0) vec4f {
    return opaque(flat_colour(facet.colour, facet.point, normalize(cross(dpdx(facet.point), dpdy(facet.point)))));
}
