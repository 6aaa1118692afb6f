// The plane y = 0, with a grid. It fades into the sky, and cannot be seen from below.

// It reaches this many times the camera's distance and height.
const HORIZON = 12.0;

struct Spot {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
}

fn horizon() -> f32 {
    return HORIZON * (view.distance + abs(anchor.y));
}

fn hazy(colour: vec3f, point: vec3f) -> vec3f {
    return mix(colour, view.sky.rgb, smoothstep(0.1, 1.0, length(point.xz) / horizon()));
}

@vertex
fn ground_vertex(@builtin(vertex_index) vertex: u32) -> Spot {
    let point = vec3(corner_of(vertex).x * horizon(), -anchor.y, corner_of(vertex).y * horizon());
    return Spot(select(projected(point), NOWHERE, eye().y + anchor.y <= 0.0), point);
}

// The share of this pixel that lines one unit apart cover. They fade before they crowd.
fn ruled(place: vec2f) -> f32 {
    let per_pixel = fwidth(place);
    let pixels = abs(fract(place + 0.5) - 0.5) / per_pixel;
    let lines = saturate(0.5 * view.line_width + 0.5 - pixels) * saturate(1.2 - 6.0 * per_pixel * view.line_width);
    return max(lines.x, lines.y);
}

@fragment
fn ground_fragment(spot: Spot) -> @location(0) vec4f {
    let place = (spot.point.xz + anchor.xz % (10.0 * view.grid)) / view.grid;
    let colour = lit(view.ground.rgb * (1.0 - max(0.12 * ruled(place), 0.28 * ruled(0.1 * place))), spot.point, Y);
    return vec4(hazy(colour, spot.point), 1.0);
}
