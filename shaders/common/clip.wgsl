// The general path: each face of B, clipped by A's top and four sides. The twin derives the sums.

// A rectangle cut by five planes.
const MAX_CORNERS = 9u;

// A face of B, whose points are `frame * vec3(s, t, 1)`. Each index of a corner is a constant once the functions below are
// inlined, so the corners stay in registers. They are written out, since wgpu's guard on each loop can keep it from being unrolled.
struct Polygon {
    frame: mat3x3f,
    is_left: bool,
    corners: array<vec2f, MAX_CORNERS>,
}

struct Integrals {
    area: f32,
    first: vec3f,
    second: vec3f,
    polar: f32,
    deepest: f32,
}

var<private> polygon: Polygon;

fn point(corner: vec2f) -> vec3f {
    let at = polygon.frame * vec3(corner, 1.0);
    return vec3(at.xy, min(at.z, 0.0));
}

// A corner's s and t, and how far it is beyond the line.
fn against(corner: vec2f, line: vec3f) -> vec3f {
    return vec3(corner, dot(corner, line.xy) + line.z);
}

fn crossing(inside: vec3f, outside: vec3f) -> vec2f {
    return inside.xy + (outside.xy - inside.xy) * select(0.0, inside.z / (inside.z - outside.z), outside.z > inside.z);
}

// The edges on which the boundary leaves the kept side and enters it, each from its inner end.
var<private> ends: array<vec3f, 4>;

fn find_ends(tail: vec3f, corner: u32, line: vec3f) -> vec3f {
    let head = against(polygon.corners[corner], line);
    let leaves = (tail.z <= 0.0) & (head.z > 0.0);
    let enters = (tail.z > 0.0) & (head.z <= 0.0);
    ends = array(select(ends[0], tail, leaves), select(ends[1], head, leaves), select(ends[2], head, enters), select(ends[3], tail, enters));
    return head;
}

// A cut, part of the way round the polygon.
struct Cut {
    line: vec3f,
    exit: vec2f,
    entry: vec2f,
    moved: vec2f,
    was_out: bool,
    has_entered: bool,
    has_inside: bool,
}

fn move_corner(old: Cut, corner: u32) -> Cut {
    let own = against(polygon.corners[corner], old.line);
    let is_out = own.z > 0.0;
    let enters = old.was_out & !is_out;
    let moved = select(own.xy, old.exit, is_out);
    polygon.corners[corner] = select(select(moved, old.entry, enters), old.moved, old.has_entered);
    return Cut(old.line, old.exit, old.entry, moved, is_out, old.has_entered | enters, old.has_inside | !is_out);
}

// Keeps the part that is not beyond the line. Its `count` corners, from 5 to 8, become one more.
fn cut(line: vec3f, count: u32) {
    let last = against(polygon.corners[count - 1u], line);
    ends = array(last, last, last, last);
    var tail = find_ends(find_ends(find_ends(find_ends(find_ends(last, 0u, line), 1u, line), 2u, line), 3u, line), 4u, line);
    if count > 5u { tail = find_ends(tail, 5u, line); }
    if count > 6u { tail = find_ends(tail, 6u, line); }
    if count > 7u { tail = find_ends(tail, 7u, line); }
    var done = Cut(line, crossing(ends[0], ends[1]), crossing(ends[2], ends[3]), last.xy, last.z > 0.0, false, false);
    done = move_corner(move_corner(move_corner(move_corner(move_corner(done, 0u), 1u), 2u), 3u), 4u);
    if count > 5u { done = move_corner(done, 5u); }
    if count > 6u { done = move_corner(done, 6u); }
    if count > 7u { done = move_corner(done, 7u); }
    polygon.corners[count] = done.moved;
    polygon.is_left &= done.has_inside;
}

// The whole face, less what is above A's top. Both edges rise from the origin, so the corners are in a known order.
fn cut_by_top() {
    let depth = -polygon.frame[2].z;
    let rise = max(vec2(polygon.frame[0].z, polygon.frame[1].z), vec2(TINY));
    let most = min(depth / rise, vec2(1.0));
    let far = saturate((depth - rise.yx) / rise);
    polygon.corners[0] = vec2(0.0);
    polygon.corners[1] = vec2(most.x, 0.0);
    polygon.corners[2] = vec2(most.x, far.y);
    polygon.corners[3] = vec2(far.x, most.y);
    polygon.corners[4] = vec2(0.0, most.y);
    polygon.is_left = true;
}

// How far a corner is along +x, +y, -x and -y.
fn reach_of_corner(corner: u32) -> vec4f {
    let at = point(polygon.corners[corner]).xy;
    return vec4(at, -at);
}

// Cuts by the side that it overhangs most, of those that it may still cross. False if there is none.
fn cut_by_side(facing: Facing, count: u32, may_cross: ptr<function, vec4<bool>>) -> bool {
    var reach = max(max(max(reach_of_corner(0u), reach_of_corner(1u)), max(reach_of_corner(2u), reach_of_corner(3u))), reach_of_corner(4u));
    if count > 5u { reach = max(reach, reach_of_corner(5u)); }
    if count > 6u { reach = max(reach, reach_of_corner(6u)); }
    if count > 7u { reach = max(reach, reach_of_corner(7u)); }
    let limits = vec4(facing.high.xy, -facing.low.xy);
    let overhangs = select(vec4(0.0), reach - limits, *may_cross);
    let most = max(greatest(overhangs.xyz), overhangs.w);
    if most <= 0.0 {
        return false;
    }
    let side = select(select(select(3u, 2u, overhangs.z == most), 1u, overhangs.y == most), 0u, overhangs.x == most);
    let is_next = vec4(side) == vec4(0u, 1u, 2u, 3u);
    let pick = vec4f(is_next);
    *may_cross = (overhangs > vec4(0.0)) & !is_next;
    cut(vec3(pick.xy - pick.zw, 0.0) * polygon.frame - Z * dot(pick, limits), count);
    return true;
}

// Gives how many cuts it needed.
fn cut_by_sides(facing: Facing) -> u32 {
    var may_cross = vec4(true);
    if !cut_by_side(facing, 5u, &may_cross) {
        return 0u;
    }
    if !(any(may_cross) && cut_by_side(facing, 6u, &may_cross)) {
        return 1u;
    }
    if !(any(may_cross) && cut_by_side(facing, 7u, &may_cross)) {
        return 2u;
    }
    return 3u + u32(any(may_cross) && cut_by_side(facing, 8u, &may_cross));
}

fn level_squared(vector: vec3f) -> f32 {
    return dot(vector.xy, vector.xy);
}

// Adds the triangle of the first corner, this one, and the one before.
fn add_triangle(sums: Integrals, corner: u32, pole: vec3f) -> Integrals {
    // From the edge, and not from two spokes: a fused product would give a repeated corner some area.
    let spoke = polygon.corners[corner - 1u] - polygon.corners[0];
    let edge = polygon.corners[corner] - polygon.corners[corner - 1u];
    let twice = spoke.x * edge.y - spoke.y * edge.x;
    let a = point(polygon.corners[0]);
    let b = point(polygon.corners[corner - 1u]);
    let c = point(polygon.corners[corner]);
    let sum = a + b + c;
    return Integrals(
        sums.area + twice,
        sums.first + sum * twice,
        sums.second + (a * a.z + b * b.z + c * c.z + sum * sum.z) * twice,
        sums.polar + (level_squared(a - pole) + level_squared(b - pole) + level_squared(c - pole) + level_squared(sum - 3.0 * pole)) * twice,
        max(sums.deepest, -c.z),
    );
}

// `area` is that of the whole face.
fn integrals(cuts: u32, area: f32, pole: vec3f) -> Integrals {
    var sums = Integrals(0.0, vec3(0.0), vec3(0.0), 0.0, -min(point(polygon.corners[0]).z, point(polygon.corners[1]).z));
    sums = add_triangle(add_triangle(add_triangle(sums, 2u, pole), 3u, pole), 4u, pole);
    if cuts > 0u { sums = add_triangle(sums, 5u, pole); }
    if cuts > 1u { sums = add_triangle(sums, 6u, pole); }
    if cuts > 2u { sums = add_triangle(sums, 7u, pole); }
    if cuts > 3u { sums = add_triangle(sums, 8u, pole); }
    let scale = select(0.0, area, polygon.is_left);
    let deepest = select(0.0, sums.deepest, polygon.is_left);
    return Integrals(sums.area * scale * 0.5, sums.first * (scale / 6.0), sums.second * (scale / -24.0), sums.polar * (scale / 24.0), deepest);
}

// How far the near and the far face with the edges u and v are from A, along the axes across `u` and A's edges. `across`
// leads from the near face to the far one.
fn edge_gaps(facing: Facing, lowest: vec3f, u: vec3f, v: vec3f, across: vec3f) -> vec2f {
    let level = select(vec2(-u.z), vec2(u.z), u.xy < vec2(0.0));
    let upward = abs(u.xy);
    let start = level * lowest.xy + upward * lowest.z - max(level * facing.low.xy, level * facing.high.xy);
    let near = start + min(level * v.xy + upward * v.z, vec2(0.0));
    let far = near + (level * across.xy + upward * across.z);
    // An edge along A's own gives an axis of no length, which must part nothing.
    return vec2(max(near.x, near.y), max(far.x, far.y)) - TINY;
}

// 1 if the near face with the edges u and v may meet A, plus 8 if the far one may.
fn faces_in_reach(facing: Facing, lowest: vec3f, u: vec3f, v: vec3f, across: vec3f) -> u32 {
    let below = lowest + min(u, vec3(0.0)) + min(v, vec3(0.0)) - facing.high;
    let above = (facing.low - lowest - max(u, vec3(0.0)) - max(v, vec3(0.0))).xyy;
    let gaps = vec2(max(greatest(below), greatest(above)), max(greatest(below + across), greatest(above - across.xyy)));
    let meets = max(gaps, max(edge_gaps(facing, lowest, u, v, across), edge_gaps(facing, lowest, v, u, across))) < vec2(0.0);
    return u32(meets.x) | (u32(meets.y) << 3u);
}

fn clipped_patch(facing: Facing) -> Patch {
    var found = Patch();
    var torque = vec3(0.0);
    var moment = vec3(0.0);
    var areas = vec3(0.0);
    var gross_force = 0.0;
    var gross_area = 0.0;
    var even_torque = vec3(0.0);
    var first = vec3(0.0);
    var polar = 0.0;
    let axes = facing.axes;
    let rise = transpose(axes)[2];
    let rising = mat3x3(select(axes[0], -axes[0], rise.x < 0.0), select(axes[1], -axes[1], rise.y < 0.0), select(axes[2], -axes[2], rise.z < 0.0));
    // Once B's centre is under A's top, it is lengthened along its most upright axis until its back is out again.
    let back = facing.height + 2.0 * dot(greatest_axis(abs(rise)), facing.half * abs(rise)) - dot(abs(rise), facing.half);
    let gain = max(-max(back, 2.0 * facing.height), 0.0) / (2.0 * greatest(abs(rise)));
    let size = 2.0 * (facing.half + greatest_axis(abs(rise)) * gain);
    let lowest = Z * facing.height - rising * facing.half;
    let pole = clamp(lowest, facing.low, facing.high);
    let edges = mat3x3(rising[0] * size.x, rising[1] * size.y, rising[2] * size.z);
    // A bit for each face that may meet A: the three at B's lowest corner, and then those opposite.
    var faces = faces_in_reach(facing, lowest, edges[1], edges[2], edges[0])
        | (faces_in_reach(facing, lowest, edges[2], edges[0], edges[1]) << 1u)
        | (faces_in_reach(facing, lowest, edges[0], edges[1], edges[2]) << 2u);
    found.path = CLIPPED;
    for (; faces != 0u; faces &= faces - 1u) {
        let face = faces & (0u - faces);
        let own = vec3f((vec3(face) & vec3(9u, 18u, 36u)) != vec3(0u));
        let is_far = face > 4u;
        let normal = rising * own * select(-1.0, 1.0, is_far);
        let origin = lowest + normal * select(0.0, dot(size, own), is_far);
        polygon.frame = mat3x3(rising * (own.zxy * size), rising * (own.yzx * size), origin);
        cut_by_top();
        let cuts = cut_by_sides(facing);
        found.path = select(found.path, OVERHANGING, cuts > 0u);
        let inside = integrals(cuts, dot(size, own.zxy) * dot(size, own.yzx), pole);
        found.force += normal * inside.first.z;
        torque -= cross(inside.second, normal);
        areas += normal * inside.area;
        gross_force -= inside.first.z;
        gross_area += inside.area;
        found.volume += normal.z * inside.first.z;
        moment -= normal.z * inside.second * vec3(1.0, 1.0, 0.5);
        even_torque += cross(normal, inside.first);
        first += normal.z * inside.first;
        polar += normal.z * inside.polar;
        found.deepest = max(found.deepest, inside.deepest);
    }
    if found.volume > 0.0 {
        // Rounding can throw a sliver's centroid anywhere.
        found.centroid = clamp(moment / found.volume, vec3(facing.low.xy, -found.deepest), facing.high);
        found.couple = torque - cross(found.centroid, found.force);
        found.area = max(length(areas), CANCELLED_SHARE * gross_area);
        found.even_force = -areas;
        found.even_couple = even_torque + cross(found.centroid, areas);
        found.gyration = select(0.0, polar / areas.z - level_squared(first / areas.z - pole), areas.z < 0.0);
        let least_force = CANCELLED_SHARE * gross_force;
        if length(found.force) < least_force {
            // Under half the floor nothing of the rounding is left, and the force is square to the face.
            found.force = mix(Z * least_force, found.force, max(2.0 * length(found.force) / least_force - 1.0, 0.0));
        }
    }
    return found;
}
