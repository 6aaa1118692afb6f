// Boxes and spheres, from the instance buffer. One instance of a draw is a batch of bodies, since a device is slow to
// start an instance of a few vertices.

@group(0) @binding(3) var<storage> draws: array<Draw, 3>;
@group(0) @binding(4) var<storage> list: array<u32>;
@group(0) @binding(5) var<storage> readings: array<Reading>;

// Outside the picture, for the part of the last batch that has no body.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);
const SHADE_SPREAD = 0.3;
const SELECTED = vec3f(1.0, 0.0, 0.75);

// The alpha of the scene is the share of the backdrop that shows through.
fn opaque(colour: vec3f) -> vec4f {
    return vec4(colour, 0.0);
}

// A body has eight vertex numbers.
fn id_of(draw: u32, vertex: u32, batch: u32) -> u32 {
    let number = batch * BATCH + vertex / 8u;
    let count = draws[draw].bodies;
    return select(NONE, list[place_in_list(draw, min(number, count - 1u))], number < count);
}

fn drawn(id: u32) -> Instance {
    var body = instances[id];
    body.half = drawn_half(body.half, body.position - anchor.xyz);
    return body;
}

// Three numbers from 0 to 1 that look random.
fn random(seed: vec3u) -> vec3f {
    var v = seed * 1664525u + 1013904223u;
    v += v.yzx * v.zxy;
    v ^= v >> vec3(16u);
    v += v.yzx * v.zxy;
    return vec3f(v >> vec3(8u)) / 16777216.0;
}

// Each component is 1 or -1.
fn corner_of(vertex: u32) -> vec3f {
    return 1.0 - 2.0 * vec3f((vec3(vertex) >> vec3(0u, 1u, 2u)) & vec3(1u));
}

fn ramp(value: f32) -> vec3f {
    let along = 4.0 * saturate((log2(max(value, 1e-30)) - view.scale.x) * view.scale.y);
    let stop = min(u32(along), 3u);
    return mix(view.colours[stop].rgb, view.colours[stop + 1u].rgb, along - f32(stop));
}

// src/render/palette.rs has the colours, in this order. The fourth component says whether the body is selected.
fn colour_of(id: u32, body: Instance) -> vec4f {
    let reading = readings[id];
    var swatch = select(3u, body.state, (reading.flags & CRUSHABLE) != 0u);
    swatch = select(select(swatch, 8u, (reading.flags & TILE) != 0u), 9u, (reading.flags & FOAM) != 0u);
    if view.colouring == BY_SLEEP {
        swatch = u32((reading.flags & ASLEEP) == 0u);
    }
    swatch = select(select(swatch, 4u, (reading.flags & FIXED) != 0u && body.state == INTACT), 5u, id - view.rider < view.rider_bodies);
    swatch = select(select(swatch, 7u, body.shape == MESH_SHAPE), 6u, (reading.flags & DRIVEN) != 0u && body.state == INTACT);
    var colour = view.colours[swatch].rgb;
    if (view.colouring == BY_SPEED || view.colouring == BY_LOAD) && body.shape != MESH_SHAPE {
        colour = ramp(select(reading.load, length(body.velocity), view.colouring == BY_SPEED));
    }
    return vec4(colour, f32(id == view.selected));
}

fn nearness(id: u32) -> f32 {
    return 1.0 + NEARNESS * f32((id * 0x9e3779b1u) >> 24u) / 256.0;
}

// The signs of the corner that is nearest to something in this direction.
fn facing(body: Instance, toward: vec3f) -> vec3f {
    return select(vec3(-1.0), vec3(1.0), rotate(conjugate(body.orientation), toward) > vec3(0.0));
}

// Only the three faces round a box's nearest corner are drawn. The first vertex of each triangle is the far corner of its
// face, and gives the values that are flat. This is that face's axis.
fn axis_of(vertex: u32) -> vec3f {
    return saturate(corner_of(vertex));
}

// Boxes that are too small to have edges are told apart by their shades, unless the shades are a scale.
fn tint_of(id: u32, points: f32) -> f32 {
    let is_scale = view.colouring == BY_SPEED || view.colouring == BY_LOAD;
    return 1.0 - select(SHADE_SPREAD, 0.0, is_scale) * saturate(1.5 - points / 7.0) * random(vec3(id, 0u, 1u)).x;
}

struct Face {
    @builtin(position) position: vec4f,
    @location(0) in_map: vec3f,
    // From -1 to 1 along the face's two axes. It is 1 along the third.
    @location(1) corner: vec3f,
    @location(2) @interpolate(flat) axis: vec3f,
    @location(3) @interpolate(flat) light: vec2f,
    @location(4) @interpolate(flat) colour: vec4f,
}

@vertex
fn box_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> Face {
    let listed = id_of(BOXES, vertex, batch);
    let id = min(listed, view.bodies - 1u);
    let body = instances[id];
    let centre = body.position - anchor.xyz;
    let signs = facing(body, eye() - centre);
    let point = centre + rotate(body.orientation, corner_of(vertex) * signs * body.half);
    let position = select(projected(point) * vec4(1.0, 1.0, nearness(id), 1.0), NOWHERE, listed == NONE);
    let tint = tint_of(id, 2.0 * greatest(body.half) / (view.pixel * view.line_width * distance(centre, eye())));
    let in_map = in_near_map(point, rotate(body.orientation, corner_of(vertex) * signs));
    let light = plain_light(rotate(body.orientation, axis_of(vertex) * signs));
    return Face(position, in_map, corner_of(vertex), axis_of(vertex), light, colour_of(id, body) * vec4(vec3(tint), 1.0));
}

@fragment
fn box_fragment(face: Face) -> @location(0) vec4f {
    let per_pixel = fwidth(face.corner);
    let pixels_to_edge = least((1.0 - abs(face.corner)) / max(per_pixel, vec3(1e-9)) + 1e9 * face.axis);
    let is_selected = face.colour.a > 0.0;
    let edge = saturate(view.line_width * select(0.6, 2.0, is_selected) + 0.5 - pixels_to_edge);
    // Edges would blacken a face that is only a few pixels wide.
    let clear = saturate(0.3 / (greatest(per_pixel) * view.line_width) - 0.7);
    var sun = face.light.y;
    if sun > 0.0 {
        sun *= hard_sunshine(face.in_map);
    }
    let colour = face.colour.rgb * sqrt(face.light.x + sun);
    return opaque(select(colour * (1.0 - 0.5 * edge * clear), mix(colour, SELECTED, edge), is_selected));
}

struct SmallFace {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec3f,
}

// Each face has the one colour of its middle.
@vertex
fn small_box_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> SmallFace {
    let listed = id_of(SMALL_BOXES, vertex, batch);
    let id = min(listed, view.bodies - 1u);
    let body = drawn(id);
    let centre = body.position - anchor.xyz;
    let signs = facing(body, eye() - centre);
    let point = centre + rotate(body.orientation, corner_of(vertex) * signs * body.half);
    let position = select(projected(point) * vec4(1.0, 1.0, nearness(id), 1.0), NOWHERE, listed == NONE);
    let normal = rotate(body.orientation, axis_of(vertex) * signs);
    let colour = colour_of(id, body);
    let middle = centre + normal * dot(body.half, axis_of(vertex));
    let tint = tint_of(id, 0.0) * select(1.0, 1.06, IS_NATURAL);
    return SmallFace(position, mix(lit(colour.rgb * tint, middle, normal), SELECTED, colour.a));
}

@fragment
fn small_box_fragment(face: SmallFace) -> @location(0) vec4f {
    return opaque(face.colour);
}

// A square that faces the sun, halfway from the box's centre to its nearest corner.
@vertex
fn small_box_shadow(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> @builtin(position) vec4f {
    let listed = id_of(SMALL_BOXES, vertex, batch);
    let body = instances[min(listed, view.bodies - 1u)];
    let half = vec3(reach(body, view.sun_right), reach(body, view.sun_up), reach(body, view.sun));
    let corner = mat3x3(view.sun_right, view.sun_up, view.sun) * (half * vec3(0.9 * corner_of(vertex).xy, 0.5));
    return select(vec4(in_shadow_map(body.position - anchor.xyz + corner), 1.0), NOWHERE, listed == NONE);
}

@vertex
fn box_shadow(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> @builtin(position) vec4f {
    let listed = id_of(BOXES, vertex, batch);
    let body = instances[min(listed, view.bodies - 1u)];
    let corner = rotate(body.orientation, corner_of(vertex) * facing(body, view.sun) * body.half);
    return select(vec4(in_shadow_map(body.position - anchor.xyz + corner), 1.0), NOWHERE, listed == NONE);
}

struct Ball {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) @interpolate(flat) centre_and_radius: vec4f,
    @location(2) @interpolate(flat) orientation: vec4f,
    @location(3) @interpolate(flat) colour: vec4f,
}

// A square that just covers the sphere's outline, with a pixel to spare.
@vertex
fn sphere_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> Ball {
    let listed = id_of(SPHERES, vertex, batch);
    let id = min(listed, view.bodies - 1u);
    let body = drawn(id);
    let centre = body.position - anchor.xyz;
    let away = length(centre - eye());
    let toward = (centre - eye()) / away;
    let right = normalize(cross(toward, view.up));
    let radius = body.half.x;
    let reach = radius * inverseSqrt(max(1.0 - radius * radius / (away * away), 1e-4)) + away * view.pixel;
    let point = centre + (right * corner_of(vertex).x + cross(right, toward) * corner_of(vertex).y) * reach;
    let position = select(projected(point), NOWHERE, listed == NONE || away <= radius);
    return Ball(position, point, vec4(centre, radius), body.orientation, colour_of(id, body));
}

struct Shaded {
    // The alpha is the share of the pixel that is covered.
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn sphere_fragment(ball: Ball) -> Shaded {
    let centre = ball.centre_and_radius.xyz;
    let radius = ball.centre_and_radius.w;
    let ray = normalize(ball.point - eye());
    let miss = (ball.point - centre) - ray * dot(ball.point - centre, ray);
    let pixel = from_eye(centre).z * view.pixel;
    let pixels_inside = (radius - length(miss)) / pixel;
    let normal = normalize(miss - ray * sqrt(max(radius * radius - dot(miss, miss), 0.0)));
    let point = centre + normal * radius;
    // Every other octant is darker, which shows the spin.
    let octant = product(clamp(rotate(conjugate(ball.orientation), normal) * (radius / pixel), vec3(-1.0), vec3(1.0)));
    let gleam = pow(max(dot(normal, normalize(view.sun - ray)), 0.0), 40.0);
    let colour = lit(ball.colour.rgb * (0.95 + 0.05 * octant + 0.2 * gleam), point, normal);
    let ring = ball.colour.a * saturate(2.0 * view.line_width + 0.5 - pixels_inside);
    return Shaded(vec4(mix(colour, SELECTED, ring), saturate(pixels_inside + 0.5)), near_plane() / from_eye(point).z);
}

struct Disc {
    @builtin(position) position: vec4f,
    @location(0) across: vec2f,
}

// A disc through the centre casts the sphere's shadow, and none on its own lit half.
@vertex
fn sphere_shadow(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> Disc {
    let listed = id_of(SPHERES, vertex, batch);
    let body = instances[min(listed, view.bodies - 1u)];
    let across = corner_of(vertex).xy;
    let point = body.position - anchor.xyz + (view.sun_right * across.x + view.sun_up * across.y) * body.half.x;
    return Disc(select(vec4(in_shadow_map(point), 1.0), NOWHERE, listed == NONE), across);
}

@fragment
fn disc_fragment(disc: Disc) {
    if dot(disc.across, disc.across) > 1.0 {
        discard;
    }
}
