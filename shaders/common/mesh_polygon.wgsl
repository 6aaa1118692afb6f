// A convex polygon in space, `outline`, and its parts on one side of a plane.

const MOST_CORNERS = 18u;

var<private> outline: array<vec3f, MOST_CORNERS>;
var<private> outline_count: u32;

// In a place up to `last`. Only rounding along a line of corners could ask for more.
fn push(corner: vec3f, last: u32) {
    let at = min(outline_count, last);
    outline[at] = corner;
    outline_count = at + 1u;
}

// Keeps the points p with `plane.xyz . p <= plane.w`. A convex polygon gains at most one corner, so the new ones overwrite only
// those that have been read.
fn cut_outline(plane: vec4f) {
    let count = min(outline_count, MOST_CORNERS - 1u);
    var tail = outline[max(count, 1u) - 1u];
    var head = outline[0];
    outline_count = 0u;
    for (var at = 1u; at <= count; at++) {
        let next = outline[at];
        let start = dot(tail, plane.xyz) - plane.w;
        let end = dot(head, plane.xyz) - plane.w;
        if (start <= 0.0) != (end <= 0.0) {
            push(select(head + (tail - head) * (end / (end - start)), tail + (head - tail) * (start / (start - end)), abs(start) < abs(end)), at);
        }
        if end <= 0.0 {
            push(head, at);
        }
        tail = head;
        head = next;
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
