// For each body: how much of it a charge or the wind can see, and what it gets there. src/cpu/shelter.rs explains the method.
//#include kinney_graham

var<uniform> setup: Setup;
var<storage> source: Source;
var<storage> body_types: array<BodyType>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;
var<storage, read_write> status: Status;
var<storage, read_write> shadows: array<Shadow>;
// The first slot in each bucket's list, or NONE; then the `depth_key` of each level's least `Shadow::near`; and then the
// inverted bits of each level's greatest radius.
var<storage, read_write> shadow_heads: array<atomic<u32>>;
var<storage, read_write> exposures: array<Exposure>;

// From a point on a body toward the source.
struct Ray {
    point: vec3f,
    toward: vec3f,
    length: f32,
    area: f32,
}

// The body whose rays are cast.
var<private> own: Pose;
var<private> own_slot: u32;
var<private> own_shadow: Shadow;
var<private> own_centre: vec3f;

// It orders as the depth does.
fn depth_key(depth: f32) -> u32 {
    let bits = bitcast<u32>(depth);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn level_of(radius: f32) -> u32 {
    return u32(clamp(i32(bitcast<u32>(radius) >> 23u) - 126 - FINEST_SHADOW, 0, i32(SHADOW_LEVELS) - 1));
}

fn side_of(level: u32) -> f32 {
    return bitcast<f32>(u32(i32(level) + FINEST_SHADOW + 127) << 23u);
}

fn cell_of(image: vec3f, level: u32) -> vec3i {
    return vec3i(floor(image / side_of(level)));
}

fn mixed(hash: u32, part: i32) -> u32 {
    return (((hash << 11u) | (hash >> 21u)) ^ bitcast<u32>(part)) * GOLDEN_WORD;
}

fn bucket_of(cell: vec3i, level: u32) -> u32 {
    let hash = mixed(mixed(mixed(level, cell.x), cell.y), cell.z);
    return (hash ^ (hash >> 16u)) & (setup.buckets - 1u);
}

fn is_wind() -> bool {
    return any(source.wind != vec3(0.0));
}

fn is_round(pose: Pose) -> bool {
    return (body_types[pose.body_type].flags & SPHERE) != 0u;
}

fn centre_of(pose: Pose) -> vec3f {
    return displacement(source.place.cell, source.place.offset, pose.cell, pose.offset, setup);
}

fn flow_at(point: vec3f) -> vec3f {
    return select(direction_of(point), source.wind, is_wind());
}

fn image_of(point: vec3f) -> vec3f {
    return select(direction_of(point), point - source.wind * dot(point, source.wind), is_wind());
}

fn gap_to(pose: Pose, centre: vec3f) -> f32 {
    let of_box = length(max(abs(rotate(conjugate(pose.orientation), centre)) - pose.half, vec3(0.0)));
    return select(of_box, length(centre) - pose.half.x, is_round(pose));
}

@compute @workgroup_size(GROUP_SIZE)
fn clear(@builtin(global_invocation_id) invocation: vec3u) {
    if item_index(invocation) < setup.buckets + 2u * SHADOW_LEVELS {
        atomicStore(&shadow_heads[item_index(invocation)], NONE);
    }
}

// A list's order is not fixed, and changes nothing: a ray is stopped by any body on it.
@compute @workgroup_size(GROUP_SIZE)
fn file(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= setup.bodies {
        return;
    }
    let pose = poses[slot];
    let start = centre_of(pose);
    var shadow = Shadow();
    if source.size > 0.0 {
        let velocity = motions[slot].velocity;
        let closing = max(SOUND_SPEED - dot(velocity, flow_at(start)), LEAST_CLOSING * SOUND_SPEED);
        shadow.lead = velocity * (max(length(start) - source.front, 0.0) / closing);
    }
    let centre = start + shadow.lead;
    let size = select(length(pose.half), pose.half.x, is_round(pose));
    let reach = size * (1.0 + 4.0 * SEAM) + ROUNDING * length(centre);
    let depth = dot(centre, flow_at(centre));
    shadow.image = image_of(centre);
    shadow.radius = select(reach / sqrt(max(depth * depth - reach * reach, 0.25 * reach * reach)), reach, is_wind());
    shadow.near = depth - reach;
    shadow.far = depth + reach;
    shadow.holds_charge = u32(!is_wind() && gap_to(pose, centre) <= 4.0 * SEAM * least(pose.half) + ROUNDING * size);
    if shadow.holds_charge == 0u && (pose.flags & ABSENT) == 0u && !(HAS_MESHES && (body_types[pose.body_type].flags & MESH) != 0u) {
        let level = level_of(shadow.radius);
        shadow.next = atomicExchange(&shadow_heads[bucket_of(cell_of(shadow.image, level), level)], slot);
        atomicMin(&shadow_heads[setup.buckets + level], depth_key(shadow.near));
        atomicMin(&shadow_heads[setup.buckets + SHADOW_LEVELS + level], ~bitcast<u32>(shadow.radius));
    }
    shadows[slot] = shadow;
}

// A box has FACE_RAYS for each of its axes in turn, and a sphere only the first of those.
fn ray_of(index: u32) -> Ray {
    let place = (vec2f(vec2(index, 3u * index + 1u) % 8u) + 0.5) / 8.0;
    let signs = select(vec2(-1.0), vec2(1.0), (vec2(index) & vec2(8u, 16u)) == vec2(0u));
    let flow = flow_at(own_centre);
    let axis = vec3f(vec3(index / FACE_RAYS) == vec3(0u, 1u, 2u));
    var ray = Ray();
    var normal = vec3(0.0);
    if is_round(own) {
        let first = normalize(cross(flow, select(X, Y, abs(flow.y) < 0.5)));
        let angle = 0.5 * place.y / FRAC_1_PI;
        let across = vec2(cos(angle), sin(angle)) * signs * sqrt(place.x);
        ray.point = (first * across.x + cross(flow, first) * across.y - flow * sqrt(1.0 - place.x)) * own.half.x;
    } else {
        let side = select(-1.0, 1.0, dot(rotate(own.orientation, axis), flow) < 0.0);
        let across = place * signs;
        normal = rotate(own.orientation, axis * side);
        ray.point = rotate(own.orientation, (axis * side + axis.zxy * across.x + axis.yzx * across.y) * own.half);
    }
    ray.toward = -flow_at(own_centre + ray.point);
    ray.length = select(length(own_centre + ray.point), FAR, is_wind());
    let area = dot(axis, 4.0 * own.half.yzx * own.half.zxy) / f32(FACE_RAYS);
    ray.area = select(max(dot(ray.toward, normal), 0.0) * area, axis.x, is_round(own));
    return ray;
}

// A set of rays has a word for each axis.
fn only_ray(index: u32) -> vec3u {
    return vec3u(vec3(index / FACE_RAYS) == vec3(0u, 1u, 2u)) << vec3(index % FACE_RAYS);
}

fn first_ray(rays: vec3u) -> u32 {
    let firsts = select(firstTrailingBit(rays) + vec3(0u, 1u, 2u) * FACE_RAYS, vec3(NONE), rays == vec3(0u));
    return min(firsts.x, min(firsts.y, firsts.z));
}

fn has_any(rays: vec3u) -> bool {
    return any(rays != vec3(0u));
}

fn stopped_by(other: u32, open: vec3u) -> vec3u {
    let pose = poses[other];
    let centre = displacement(own.cell, own.offset, pose.cell, pose.offset, setup) + (shadows[other].lead - own_shadow.lead);
    let half = pose.half + SEAM * least(min(own.half, pose.half));
    let to_own_axes = axes_of(conjugate(pose.orientation));
    var stopped = vec3(0u);
    for (var left = open; has_any(left); left ^= only_ray(first_ray(left))) {
        let ray = ray_of(first_ray(left));
        let miss = length(ray.toward * clamp(dot(centre - ray.point, ray.toward), 0.0, ray.length) + ray.point - centre);
        let way = to_own_axes * ray.toward;
        let per_metre = 1.0 / select(way, vec3(TINY), abs(way) < vec3(TINY));
        let middle = -(to_own_axes * (ray.point - centre)) * per_metre;
        let spread = half * abs(per_metre);
        let is_in_box = max(greatest(middle - spread), 0.0) < min(least(middle + spread), ray.length);
        if select(is_in_box, miss < half.x, is_round(pose)) {
            stopped |= only_ray(first_ray(left));
        }
    }
    return stopped;
}

// The first in a list that may be in the way of rays within this radius of this image, or NONE.
fn next_in_the_way(first: u32, image: vec3f, radius: f32) -> u32 {
    var other = first;
    for (; other != NONE; other = shadows[other].next) {
        let meets = distance(shadows[other].image, image) <= shadows[other].radius + radius;
        if meets && shadows[other].near < own_shadow.far && other != own_slot {
            break;
        }
    }
    return other;
}

// Neighbouring invocations find their next bodies together, and then test their rays together.
fn walk(level: u32, image: vec3f, radius: f32, rays: vec3u) -> vec3u {
    let reach = radius + bitcast<f32>(~atomicLoad(&shadow_heads[setup.buckets + SHADOW_LEVELS + level]));
    let first = cell_of(image - reach, level);
    let cells = vec3u(cell_of(image + reach, level) - first + 1);
    let home = vec3u(cell_of(image, level) - first);
    var open = rays;
    for (var at = 0u; at < cells.x * cells.y * cells.z && has_any(open); at++) {
        let cell = first + vec3i((home + vec3(at / (cells.y * cells.z), at / cells.z, at)) % cells);
        var other = atomicLoad(&shadow_heads[bucket_of(cell, level)]);
        while other != NONE && has_any(open) {
            other = next_in_the_way(other, image, radius);
            if other != NONE {
                open &= ~stopped_by(other, open);
                other = shadows[other].next;
            }
        }
    }
    return open;
}

fn reaching(lit: vec3u) -> vec3u {
    var open = lit;
    for (var above = SHADOW_LEVELS; above > 0u && has_any(open); above--) {
        let level = above - 1u;
        let is_shared = level + SHARED_LEVELS >= level_of(own_shadow.radius);
        let is_in_front = atomicLoad(&shadow_heads[setup.buckets + level]) < depth_key(own_shadow.far);
        var left = select(vec3(0u), open, is_in_front);
        while has_any(left) {
            let rays = select(only_ray(first_ray(left)), left, is_shared);
            let image = select(image_of(own_centre + ray_of(first_ray(left)).point), own_shadow.image, is_shared);
            open &= ~rays | walk(level, image, select(0.0, own_shadow.radius, is_shared), rays);
            left &= ~rays;
        }
    }
    return open;
}

fn exposure() -> Exposure {
    let flow = flow_at(own_centre);
    let nearest = max(select(gap_to(own, own_centre), length(own_centre), is_round(own)), TINY);
    let whole = select(X, flow, source.size > 0.0);
    if own_shadow.holds_charge != 0u {
        return Exposure(whole, nearest, vec3(0.0), nearest);
    }
    var lit = vec3(0u);
    for (var index = 0u; index < 3u * FACE_RAYS; index++) {
        lit |= select(vec3(0u), only_ray(index), ray_of(index).area > 0.0);
    }
    let open = reaching(lit);
    // The first moment and the area of all the rays, and of those that are open; and the length of the shortest of each.
    var every = vec4(0.0);
    var seen = vec4(0.0);
    var shortest = vec2(FAR);
    var push = vec3(0.0);
    var twist = vec3(0.0);
    var left = lit;
    for (; has_any(left); left ^= only_ray(first_ray(left))) {
        let ray = ray_of(first_ray(left));
        every += vec4(ray.point, 1.0) * ray.area;
        shortest.x = min(shortest.x, ray.length);
        if has_any(open & only_ray(first_ray(left))) {
            seen += vec4(ray.point, 1.0) * ray.area;
            shortest.y = min(shortest.y, ray.length);
            let impulse = ray.toward * (-ray.area * blast_impulse(ray.length / max(source.size, 1e-3)));
            push += impulse;
            twist += cross(ray.point, impulse);
        }
    }
    // Debian's software adapter silently ends an invocation's loops after 65,535 iterations in all.
    if has_any(left) {
        atomicMin(&status.fault, (own.id << 2u) | CROWDED);
    }
    if !has_any(open) {
        return Exposure(vec3(0.0), 0.0, vec3(0.0), nearest);
    }
    let is_whole = !has_any(open ^ lit);
    let share = select(seen.w / every.w, 1.0, is_whole);
    let nearest_seen = select(nearest + (shortest.y - shortest.x), nearest, is_round(own));
    if is_round(own) || source.size == 0.0 {
        let lever = select((seen.xyz - every.xyz * share) / every.w, vec3(0.0), is_round(own) || is_whole);
        return Exposure(whole * share, nearest_seen, cross(lever, flow), nearest);
    }
    let at_centre = blast_impulse(length(own_centre) / source.size) * outline_area(own, flow);
    return Exposure(push / at_centre, nearest_seen, twist / at_centre, nearest);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    own_slot = item_index(invocation);
    if own_slot >= setup.bodies {
        return;
    }
    own = poses[own_slot];
    let old = exposures[source.first_exposure + own.id];
    let is_passed = source.size > 0.0 && old.nearest > 0.0 && old.nearest < source.front;
    if (own.flags & (STATIC | ABSENT)) == 0u && !is_passed {
        own_shadow = shadows[own_slot];
        own_centre = centre_of(own) + own_shadow.lead;
        exposures[source.first_exposure + own.id] = exposure();
    }
}
