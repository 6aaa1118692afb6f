// The general path: each face of B, clipped by A's top and four sides. The twin derives the sums.

// A rectangle cut by six planes.
const MAX_CORNERS = 10u;

// Two polygons: a cut reads one and writes the other.
var<private> corners: array<vec3f, 2u * MAX_CORNERS>;
var<private> first_corner: u32;
var<private> corner_count: u32;

struct Integrals {
    area: f32,
    first: vec3f,
    second: vec3f,
    deepest: f32,
}

// Rounding can dent a sliver, which then has corners to spare.
fn push_corner(corner: vec3f) {
    if corner_count < MAX_CORNERS {
        corners[first_corner + corner_count] = corner;
        corner_count++;
    }
}

// Keeps the part where dot(r, outward) <= limit; `outward` lies along an axis.
fn cut(outward: vec3f, limit: f32) {
    let old = first_corner;
    let count = corner_count;
    first_corner = MAX_CORNERS - old;
    corner_count = 0u;
    var tail = corners[old + max(count, 1u) - 1u];
    for (var corner = 0u; corner < count; corner++) {
        let head = corners[old + corner];
        let start = dot(tail, outward) - limit;
        let end = dot(head, outward) - limit;
        if (start > 0.0) != (end > 0.0) {
            push_corner(select(tail + (head - tail) * (start / (start - end)), outward * limit, outward != vec3(0.0)));
        }
        if end <= 0.0 {
            push_corner(head);
        }
        tail = head;
    }
}

// The corners run anticlockwise about `axis`.
fn integrals(axis: vec3f) -> Integrals {
    var sums = Integrals();
    let a = corners[first_corner];
    var b = corners[first_corner + 1u];
    for (var corner = 2u; corner < corner_count; corner++) {
        let c = corners[first_corner + corner];
        let area = 0.5 * dot(cross(b - a, c - a), axis);
        let sum = a + b + c;
        sums.area += area;
        sums.first += sum * (area / 3.0);
        sums.second -= (a * a.z + b * b.z + c * c.z + sum * sum.z) * (area / 12.0);
        sums.deepest = max(sums.deepest, -min(a.z, min(b.z, c.z)));
        b = c;
    }
    return sums;
}

// Cuts by each of A's planes that the polygon crosses: its top, then its sides in x and in y.
fn clip_polygon(facing: Facing, low: vec3f, high: vec3f) {
    let over = vec3u(high > facing.high);
    let under = vec3u(low < facing.low);
    let crossed = over.z | (over.x << 1u) | (under.x << 2u) | (over.y << 3u) | (under.y << 4u);
    for (var planes = crossed; planes != 0u; planes &= planes - 1u) {
        let plane = firstTrailingBit(planes);
        let outward = select(select(Y, X, plane < 3u) * select(-1.0, 1.0, plane % 2u == 1u), Z, plane == 0u);
        cut(outward, max(dot(facing.low, outward), dot(facing.high, outward)));
    }
}

fn clipped_patch(facing: Facing) -> Patch {
    var found = Patch();
    var torque = vec3(0.0);
    var moment = vec3(0.0);
    var areas = vec3(0.0);
    // The axes are passed round, so that the face's own is always the first.
    var axes = facing.axes;
    var half = facing.half;
    var gross_force = 0.0;
    var gross_area = 0.0;
    let thickness = -facing.low.z;
    for (var face = 0u; face < 6u; face++) {
        let axis = axes[0];
        let normal = axis * select(-1.0, 1.0, face % 2u == 0u);
        let centre = Z * facing.height + normal * half.x;
        let u = axes[1] * half.y;
        let v = axes[2] * half.z;
        if face % 2u == 1u {
            axes = mat3x3(axes[1], axes[2], axes[0]);
            half = half.yzx;
        }
        let low = centre - (abs(u) + abs(v));
        let high = centre + (abs(u) + abs(v));
        if any(low >= facing.high) || any(high.xy <= facing.low.xy) {
            continue;
        }
        first_corner = 0u;
        corner_count = 4u;
        corners[0] = centre - u - v;
        corners[1] = centre + u - v;
        corners[2] = centre + u + v;
        corners[3] = centre - u + v;
        clip_polygon(facing, low, high);
        var inside = integrals(axis);
        var back_volume = 0.0;
        var back_moment = vec3(0.0);
        if inside.deepest > thickness {
            cut(Z, -thickness);
            let behind = integrals(axis);
            inside.area -= behind.area;
            inside.first -= behind.first;
            inside.second -= behind.second;
            back_volume = thickness * behind.area;
            back_moment = thickness * vec3(behind.first.xy, -0.5 * back_volume);
        }
        found.force += normal * inside.first.z;
        torque -= cross(inside.second, normal);
        areas += normal * inside.area;
        gross_force -= inside.first.z;
        gross_area += inside.area;
        found.volume -= normal.z * (back_volume - inside.first.z);
        moment -= normal.z * (back_moment + inside.second * vec3(1.0, 1.0, 0.5));
        found.deepest = max(found.deepest, inside.deepest);
    }
    if found.volume > 0.0 {
        // Rounding can throw a sliver's centroid anywhere.
        found.centroid = clamp(moment / found.volume, vec3(facing.low.xy, -found.deepest), facing.high);
        found.couple = torque - cross(found.centroid, found.force);
        found.area = max(length(areas), CANCELLED_SHARE * gross_area);
        let least_force = CANCELLED_SHARE * gross_force;
        if length(found.force) < least_force {
            // Under half the floor nothing of the rounding is left, and the force is square to the face.
            found.force = mix(Z * least_force, found.force, max(2.0 * length(found.force) / least_force - 1.0, 0.0));
        }
    }
    return found;
}
