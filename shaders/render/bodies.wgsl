// Boxes and spheres, from the instance buffer. One instance of a draw is a batch of bodies, since a device is slow to
// start an instance of a few vertices.

@group(0) @binding(3) var<storage> draws: array<Draw, 4>;
@group(0) @binding(4) var<storage> lists: array<u32>;
@group(0) @binding(5) var<storage> readings: array<Reading>;

// Outside the picture, for the part of the last batch that has no body.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);
const SELECTED = vec3f(1.0, 0.0, 0.75);

// A body has eight vertex numbers.
fn id_of(list: u32, shape: u32, vertex: u32, batch: u32) -> u32 {
    let number = batch * BATCH + vertex / 8u;
    let count = draws[2u * list + shape].bodies;
    return select(NONE, lists[place_in_list(list, shape, min(number, count - 1u))], number < count);
}

// A body is drawn at least this many pixels wide, so that far debris can be seen.
const LEAST_PIXELS = 1.5;

fn drawn(id: u32) -> Instance {
    var body = instances[id];
    let least_half = 0.5 * LEAST_PIXELS * view.pixel * distance(body.position - anchor.xyz, eye());
    body.half *= max(least_half / greatest(body.half), 1.0);
    return body;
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

// The order of the lists varies. So that flush faces do not flicker, each body is a hair nearer by its id.
fn nearness(id: u32) -> f32 {
    return 1.0 + 1e-4 * f32((id * 0x9e3779b1u) >> 24u) / 256.0;
}

// The signs of the corner that is nearest to something in this direction.
fn facing(body: Instance, toward: vec3f) -> vec3f {
    return select(vec3(-1.0), vec3(1.0), rotate(conjugate(body.orientation), toward) > vec3(0.0));
}

struct Face {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    // From -1 to 1 along the box's axes. It is 1 along the axis of this face.
    @location(1) corner: vec3f,
    @location(2) @interpolate(flat) signs: vec3f,
    @location(3) @interpolate(flat) orientation: vec4f,
    @location(4) @interpolate(flat) colour: vec4f,
}

// Only the three faces round the nearest corner are drawn.
@vertex
fn box_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> Face {
    let listed = id_of(SEEN, BOXES, vertex, batch);
    let id = min(listed, view.bodies - 1u);
    let body = drawn(id);
    let centre = body.position - anchor.xyz;
    let signs = facing(body, eye() - centre);
    let point = centre + rotate(body.orientation, corner_of(vertex) * signs * body.half);
    let position = select(projected(point) * vec4(1.0, 1.0, nearness(id), 1.0), NOWHERE, listed == NONE);
    return Face(position, point, corner_of(vertex), signs, body.orientation, colour_of(id, body));
}

@fragment
fn box_fragment(face: Face) -> @location(0) vec4f {
    let inside = abs(face.corner - 1.0);
    let is_axis = inside == vec3(least(inside));
    let axis = select(select(Z, X, is_axis.x), Y, is_axis.y);
    let per_pixel = fwidth(face.corner);
    let pixels_to_edge = least((1.0 - abs(face.corner)) / max(per_pixel, vec3(1e-9)) + 1e9 * axis);
    let is_selected = face.colour.a > 0.0;
    let edge = saturate(view.line_width * select(0.6, 2.0, is_selected) + 0.5 - pixels_to_edge);
    // Edges would blacken a box that is only a few pixels wide.
    let clear = saturate(0.3 / (greatest(per_pixel) * view.line_width) - 0.4);
    let colour = lit(face.colour.rgb, face.point, rotate(face.orientation, axis * face.signs));
    return vec4(select(colour * (1.0 - 0.5 * edge * clear), mix(colour, SELECTED, edge), is_selected), 1.0);
}

@vertex
fn box_shadow(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> @builtin(position) vec4f {
    let listed = id_of(LIT, BOXES, vertex, batch);
    let body = instances[min(listed, view.bodies - 1u)];
    let corner = rotate(body.orientation, corner_of(vertex) * facing(body, SUN) * body.half);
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
    let listed = id_of(SEEN, SPHERES, vertex, batch);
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
    let gleam = pow(max(dot(normal, normalize(SUN - ray)), 0.0), 40.0);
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
    let listed = id_of(LIT, SPHERES, vertex, batch);
    let body = instances[min(listed, view.bodies - 1u)];
    let across = corner_of(vertex).xy;
    let point = body.position - anchor.xyz + (SUN_RIGHT * across.x + SUN_UP * across.y) * body.half.x;
    return Disc(select(vec4(in_shadow_map(point), 1.0), NOWHERE, listed == NONE), across);
}

@fragment
fn disc_fragment(disc: Disc) {
    if dot(disc.across, disc.across) > 1.0 {
        discard;
    }
}
