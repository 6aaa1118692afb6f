// The general path: each face of B, clipped by A's top and four sides. The twin derives the sums.

// A rectangle cut by five planes.
const MAX_CORNERS = 9u;

// A face of B, whose points are `frame * vec3(s, t, 1)`. Spare corners repeat the last, so no loop depends on the data.
struct Polygon {
    frame: mat3x3f,
    scale: f32,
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

// Keeps the part that is not beyond the line.
fn cut(line: vec3f) {
    let last = against(polygon.corners[MAX_CORNERS - 1u], line);
    var ends = array(last, last, last, last);
    var tail = last;
    for (var corner = 0u; corner < MAX_CORNERS - 1u; corner++) {
        let head = against(polygon.corners[corner], line);
        let leaves = tail.z <= 0.0 && head.z > 0.0;
        let enters = tail.z > 0.0 && head.z <= 0.0;
        ends = array(select(ends[0], tail, leaves), select(ends[1], head, leaves), select(ends[2], head, enters),
            select(ends[3], tail, enters));
        tail = head;
    }
    let exit = crossing(ends[0], ends[1]);
    let entry = crossing(ends[2], ends[3]);
    var was_out = last.z > 0.0;
    var has_entered = false;
    var has_inside = false;
    var moved = last.xy;
    for (var corner = 0u; corner < MAX_CORNERS; corner++) {
        let own = against(polygon.corners[corner], line);
        let is_out = own.z > 0.0;
        let before = moved;
        moved = select(own.xy, exit, is_out);
        polygon.corners[corner] = select(select(moved, entry, was_out & !is_out), before, has_entered);
        has_entered |= was_out & !is_out;
        has_inside |= !is_out;
        was_out = is_out;
    }
    polygon.is_left &= has_inside;
}

fn may_meet(facing: Facing, low: vec3f, high: vec3f) -> bool {
    return all(low < facing.high) && all(high.xy > facing.low.xy);
}

// Cuts by A's top, and then by each side that is still crossed.
fn clip(facing: Facing) {
    let rows = transpose(polygon.frame);
    cut(rows[2]);
    var low = vec3(FAR);
    var high = vec3(-FAR);
    for (var corner = 0u; corner < 5u; corner++) {
        low = min(low, point(polygon.corners[corner]));
        high = max(high, point(polygon.corners[corner]));
    }
    polygon.is_left &= may_meet(facing, low, high);
    let crosses = vec2u(high.xy > facing.high.xy) | (vec2u(low.xy < facing.low.xy) << vec2(1u));
    for (var sides = crosses.x | (crosses.y << 2u); sides != 0u && polygon.is_left; sides &= sides - 1u) {
        let side = firstTrailingBit(sides);
        let limits = select(facing.low, facing.high, side % 2u == 0u);
        let line = select(rows[1] - Z * limits.y, rows[0] - Z * limits.x, side < 2u);
        cut(line * select(-1.0, 1.0, side % 2u == 0u));
    }
}

fn level_squared(vector: vec3f) -> f32 {
    return dot(vector.xy, vector.xy);
}

fn integrals(pole: vec3f) -> Integrals {
    let hub = polygon.corners[0];
    let a = point(hub);
    var b = point(polygon.corners[1]);
    var sums = Integrals(0.0, vec3(0.0), vec3(0.0), 0.0, -min(a.z, b.z));
    for (var corner = 2u; corner < MAX_CORNERS; corner++) {
        // From the edge, and not from two spokes: a fused product would give a repeated corner some area.
        let spoke = polygon.corners[corner - 1u] - hub;
        let edge = polygon.corners[corner] - polygon.corners[corner - 1u];
        let twice = spoke.x * edge.y - spoke.y * edge.x;
        let c = point(polygon.corners[corner]);
        let sum = a + b + c;
        sums.area += twice;
        sums.first += sum * twice;
        sums.second += (a * a.z + b * b.z + c * c.z + sum * sum.z) * twice;
        sums.polar += (level_squared(a - pole) + level_squared(b - pole) + level_squared(c - pole) + level_squared(sum - 3.0 * pole)) * twice;
        sums.deepest = max(sums.deepest, -c.z);
        b = c;
    }
    let scale = select(0.0, polygon.scale, polygon.is_left);
    let deepest = select(0.0, sums.deepest, polygon.is_left);
    return Integrals(sums.area * scale * 0.5, sums.first * (scale / 6.0), sums.second * (scale / -24.0), sums.polar * (scale / 24.0), deepest);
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
    let toward = select(vec3(1.0), vec3(-1.0), rise > vec3(0.0));
    let pole = clamp(axes * (toward * facing.half), facing.low, facing.high);
    // Once B's centre is under A's top, it is lengthened along its most upright axis until its back is out again.
    let upright = greatest_axis(abs(rise));
    let back = facing.height + 2.0 * dot(upright, facing.half * abs(rise)) - dot(abs(rise), facing.half);
    let gain = max(-max(back, 2.0 * facing.height), 0.0) / (2.0 * greatest(abs(rise)));
    let middle = Z * facing.height - axes * (upright * toward) * gain;
    let half = facing.half + upright * gain;
    // A bit for each face that may meet A. The three that look toward it come first.
    let edges = mat3x3(axes[0] * half.x, axes[1] * half.y, axes[2] * half.z);
    var faces = 0u;
    for (var face = 0u; face < 6u; face++) {
        let centre = middle + edges[face % 3u] * toward[face % 3u] * select(-1.0, 1.0, face < 3u);
        let reach = abs(edges[(face + 1u) % 3u]) + abs(edges[(face + 2u) % 3u]);
        faces |= u32(may_meet(facing, centre - reach, centre + reach)) << face;
    }
    for (; faces != 0u; faces &= faces - 1u) {
        let face = firstTrailingBit(faces);
        let own = vec3f(vec3(face % 3u) == vec3(0u, 1u, 2u));
        let normal = axes * (own * toward) * select(-1.0, 1.0, face < 3u);
        polygon.frame = mat3x3(edges * own.zxy, edges * own.yzx, middle + normal * dot(half, own));
        polygon.scale = dot(half, own.zxy) * dot(half, own.yzx);
        polygon.is_left = true;
        let last = vec2(-1.0, 1.0);
        polygon.corners = array(vec2(-1.0), vec2(1.0, -1.0), vec2(1.0), last, last, last, last, last, last);
        clip(facing);
        let inside = integrals(pole);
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
