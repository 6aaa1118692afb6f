// Lines of so many points' width, over all else: the contact forces and the trails. Each instance is one line.

struct Stroke {
    @builtin(position) position: vec4f,
    // In pixels: the distance from its middle, and half its width.
    @location(0) across: vec2f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn line_vertex(
    @builtin(vertex_index) vertex: u32,
    @location(0) start: vec3f,
    @location(1) width: f32,
    @location(2) end: vec3f,
    @location(3) colour: vec4f,
) -> Stroke {
    let first = from_eye(start - anchor.xyz);
    let last = from_eye(end - anchor.xyz);
    let along = last.xy / last.z - first.xy / first.z;
    let corner = corner_of(vertex).xy;
    let half = 0.5 * width * view.line_width;
    let aside = vec2(-along.y, along.x) / max(length(along), 1e-12) * corner.y * (half + 1.0) * view.pixel;
    let own = select(first, last, corner.x > 0.0);
    let position = vec4((own.xy / own.z + aside) / view.slopes, 0.0, 1.0);
    return Stroke(select(position, NOWHERE, min(first.z, last.z) < near_plane()), vec2(corner.y * (half + 1.0), half), colour);
}

@fragment
fn line_fragment(stroke: Stroke) -> @location(0) vec4f {
    return vec4(stroke.colour.rgb, stroke.colour.a * saturate(stroke.across.y + 0.5 - abs(stroke.across.x)));
}
