// Boxes for `--colour natural`: kraft board with taped flaps, which folds and dents once it has buckled.
//
// The folds and dents are a drawing, and no result. Only a box's size and state come from the simulation.

// How far a crushed box's corners are drawn in, as a share of its longest side, and at most of each side.
const DENT = vec2(0.07, 0.3);
// The folds along the side that has been crushed.
const FOLDS = 2.5;
// Half the width of the tape, as a share of half the box's width.
const TAPE = 0.15;

struct Board {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) corner: vec3f,
    @location(2) @interpolate(flat) signs: vec3f,
    @location(3) @interpolate(flat) axis: vec3f,
    @location(4) @interpolate(flat) orientation: vec4f,
    @location(5) @interpolate(flat) colour: vec4f,
    @location(6) @interpolate(flat) half: vec3f,
    // Its id, and its state or NONE if it is not cardboard.
    @location(7) @interpolate(flat) marks: vec2u,
}

// How crumpled it is drawn, from 0 to 1.
fn crumpling(half: vec3f, state: u32) -> f32 {
    return select(saturate(0.35 + 1.3 * (1.0 - least(half) / greatest(half))), 0.0, state == INTACT || state == NONE);
}

@vertex
fn board_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> Board {
    let listed = id_of(BOXES, vertex, batch);
    let id = min(listed, view.bodies - 1u);
    let body = instances[id];
    let centre = body.position - anchor.xyz;
    let signs = facing(body, eye() - centre);
    let state = select(NONE, body.state, (readings[id].flags & CRUSHABLE) != 0u);
    let own = corner_of(vertex) * signs;
    let dent = min(vec3(2.0 * DENT.x * greatest(body.half)), 2.0 * DENT.y * body.half) * crumpling(body.half, state);
    let half = body.half - dent * random(vec3(id, u32(dot(own + 1.0, vec3(0.5, 1.0, 2.0))), 2u));
    let point = centre + rotate(body.orientation, own * half);
    let position = select(projected(point) * vec4(1.0, 1.0, nearness(id), 1.0), NOWHERE, listed == NONE);
    let batch_of_board = random(vec3(id, 0u, 1u));
    let tint = (1.08 - 0.22 * batch_of_board.x) * (1.0 + (batch_of_board.y - 0.5) * vec3(0.02, -0.02, -0.14));
    let colour = colour_of(id, body) * vec4(select(tint, vec3(0.5 + 0.5 * tint.y), state == NONE), 1.0);
    return Board(position, point, corner_of(vertex), signs, axis_of(vertex), body.orientation, colour, body.half, vec2(id, state));
}

// The share of a pixel of this width that lies within `half` of zero.
fn band(place: f32, half: f32, pixel: f32) -> f32 {
    return saturate((half - abs(place)) / pixel + 0.5) * saturate(2.0 * half / pixel);
}

// From -1 to 1 and back, in each unit.
fn zigzag(place: f32) -> f32 {
    return 4.0 * abs(fract(place) - 0.5) - 1.0;
}

// The tape, the gap between the flaps, and a printed mark. `at` is from -1 to 1 along the box's own axes.
fn printed(colour: vec3f, at: vec3f, axis: vec3f, pixel: vec3f, chance: vec3f) -> vec3f {
    let is_taped = axis.y + axis.x * (1.0 - band(at.y, 0.55, pixel.y));
    let tape = is_taped * band(at.z, TAPE, pixel.z);
    let gap = axis.y * band(at.z, 0.012, pixel.z);
    let mark = at.xy - vec2(0.9 * chance.x - 0.45, 0.5 * chance.y - 0.35);
    let is_marked = axis.z * f32(chance.z < 0.45) * band(mark.x, 0.33, pixel.x) * band(mark.y, 0.17, pixel.y);
    let ink = is_marked * mix(0.5, band(fract(9.0 * mark.y) - 0.5, 0.26, 9.0 * pixel.y), saturate(1.5 - 18.0 * pixel.y));
    return mix(colour, colour * vec3(0.9, 0.8, 0.62), tape) * (1.0 - 0.35 * gap - 0.42 * ink);
}

@fragment
fn board_fragment(board: Board) -> @location(0) vec4f {
    let axis = board.axis;
    let at = board.corner * board.signs;
    let pixel = max(fwidth(board.corner), vec3(1e-6));
    let facet = normalize(cross(dpdx(board.point), dpdy(board.point)));
    let chance = random(vec3(board.marks.x, u32(dot(axis * board.signs, vec3(1.0, 2.0, 3.0)) + 3.0), 3u));
    let crumpled = crumpling(board.half, board.marks.y);
    let flat = rotate(board.orientation, axis * board.signs);
    var normal = flat;
    var colour = select(printed(board.colour.rgb, at, axis, pixel, chance), board.colour.rgb, board.marks.y == NONE);

    if crumpled > 0.0 {
        // The walls fold across the shortest side, and the two ends get a few shallow creases.
        let short = select(select(Z, X, board.half.x == least(board.half)), Y, board.half.y == least(board.half));
        let is_end = dot(short, axis) > 0.0;
        let along = select(short, axis.yzx, is_end);
        let across = 1.0 - along - axis;
        let wander = 0.22 * zigzag(0.55 * dot(at, across) + chance.x) + 0.07 * zigzag(1.7 * dot(at, across) + chance.y);
        let fold = dot(at, along) * select(0.5 * FOLDS, 0.45, is_end) + wander + chance.z;
        let sharpness = saturate(1.5 - 3.0 * FOLDS * dot(pixel, along));
        let slope = clamp(6.0 * zigzag(fold + 0.25), -1.0, 1.0) * sharpness * select(0.9, 0.22, is_end);
        let sideways = clamp(4.0 * zigzag(0.55 * dot(at, across) + chance.x + 0.25), -1.0, 1.0) * 0.2;
        let bend = rotate(board.orientation, along * slope + across * slope * sideways);
        normal = normalize(faceForward(facet, -flat, facet) + crumpled * bend);
        let crease = mix(0.2, smoothstep(0.55, 1.0, zigzag(fold)), sharpness);
        colour *= 1.0 - crumpled * crease * select(0.5, 0.14, is_end);
    }

    // An edge is a rounded fold, in a little shade.
    let to_edge = 1.0 - abs(board.corner) + 1e9 * axis;
    let width = min(vec3(0.3), 0.035 * min(greatest(board.half), view.common_size) / board.half);
    let edge = greatest(saturate(1.0 - to_edge / max(width, pixel)) * saturate(0.5 + width / pixel) * saturate(0.4 / pixel));
    let shade = lit(colour * (1.0 - 0.42 * edge), board.point, normal);
    return opaque(mix(shade, SELECTED, board.colour.a * saturate(2.0 * view.line_width + 0.5 - least(to_edge / pixel))));
}
