// The plane y = 0, with a grid. It fades into the sky, and cannot be seen from below.
//
// The ground and the sky are a backdrop, which goes behind the scene once that has been resolved. They have no edges, so they
// need only one sample to a pixel.

// It reaches this many times the camera's distance and height.
const HORIZON = 12.0;

fn horizon() -> f32 {
    return HORIZON * (view.distance + abs(anchor.y));
}

fn hazy(colour: vec3f, point: vec3f) -> vec3f {
    return mix(colour, view.sky.rgb, smoothstep(0.1, 1.0, length(point.xz) / horizon()));
}

fn is_ground_seen() -> bool {
    return view.ground.a > 0.0 && eye().y + anchor.y > 0.0;
}

// It gives only depths, which hide what is buried.
@vertex
fn ground_vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let point = vec3(corner_of(vertex).x * horizon(), -anchor.y, corner_of(vertex).y * horizon());
    return select(NOWHERE, projected(point), is_ground_seen());
}

@fragment
fn no_colour() -> @location(0) vec4f {
    return vec4(0.0);
}

struct Sight {
    @builtin(position) position: vec4f,
    // Where the ray meets the ground, in homogeneous coordinates: the fourth is how steeply it falls.
    @location(0) @interpolate(linear) spot: vec4f,
    @location(1) @interpolate(linear) in_map: vec3f,
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) vertex: u32) -> Sight {
    let place = 1.0 - 2.0 * corner_of(vertex).xy;
    let ray = view.right * (place.x * view.slopes.x) + view.up * (place.y * view.slopes.y) - view.back;
    let way = ray * (eye().y + anchor.y);
    let start = in_near_map(eye(), Y);
    let in_map = start * -ray.y + (in_near_map(eye() + way, Y) - start);
    return Sight(vec4(place, 0.0, 1.0), vec4(eye() * -ray.y + way, select(-1.0, -ray.y, is_ground_seen())), in_map);
}

// The share of this pixel that lines one unit apart cover. They fade before they crowd.
fn ruled(place: vec2f, per_pixel: vec2f, pixels_per_unit: vec2f) -> f32 {
    let pixels = abs(fract(place + 0.5) - 0.5) * pixels_per_unit;
    let lines = saturate(0.5 * view.line_width + 0.5 - pixels) * saturate(1.2 - 6.0 * per_pixel * view.line_width);
    return max(lines.x, lines.y);
}

@fragment
fn backdrop_fragment(sight: Sight) -> @location(0) vec4f {
    let scale = 1.0 / max(sight.spot.w, 1e-6);
    let point = sight.spot.xyz * scale;
    let place = (point.xz + anchor.xz % (10.0 * view.grid)) / view.grid;
    let per_pixel = max(fwidth(place), vec2(1e-9));
    let pixels = 1.0 / per_pixel;
    var colour = view.ground.rgb * (1.0 - max(0.12 * ruled(place, per_pixel, pixels), 0.28 * ruled(0.1 * place, 0.1 * per_pixel, 10.0 * pixels)));
    if IS_NATURAL {
        colour = lit(colour, point, Y);
    } else {
        colour *= sqrt(plain_light(Y).x + plain_light(Y).y * hard_sunshine(sight.in_map * scale));
    }
    return vec4(select(view.sky.rgb, hazy(colour, point), sight.spot.w > 1e-6), 1.0);
}
