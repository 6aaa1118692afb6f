// A convex polygon in space, `outline`, and its parts on one side of a plane.

const MOST_CORNERS = 18u;

var<private> outline: array<vec3f, MOST_CORNERS>;
var<private> outline_count: u32;

fn push(corner: vec3f) {
    outline[min(outline_count, MOST_CORNERS - 1u)] = corner;
    outline_count = min(outline_count + 1u, MOST_CORNERS);
}

// Keeps the points p with `plane.xyz . p <= plane.w`.
fn cut_outline(plane: vec4f) {
    let count = outline_count;
    var old = outline;
    var tail = old[max(count, 1u) - 1u];
    outline_count = 0u;
    for (var at = 0u; at < count; at++) {
        let head = old[at];
        let start = dot(tail, plane.xyz) - plane.w;
        let end = dot(head, plane.xyz) - plane.w;
        if (start <= 0.0) != (end <= 0.0) {
            push(select(head + (tail - head) * (end / (end - start)), tail + (head - tail) * (start / (start - end)), abs(start) < abs(end)));
        }
        if end <= 0.0 {
            push(head);
        }
        tail = head;
    }
}

// Of the triangle of the first corner, this one, and the one before.
fn fan_area(at: u32) -> f32 {
    return 0.5 * length(cross(outline[at - 1u] - outline[0], outline[at] - outline[at - 1u]));
}

fn outline_size() -> f32 {
    var area = 0.0;
    for (var at = 2u; at < outline_count; at++) {
        area += fan_area(at);
    }
    return area;
}
