// The geometry of a contact between two of: a box, a sphere, the ground. A face of zero means that they do not touch.
//#include patch

const FAR = 1e9;

struct Manifold {
    normal: vec3f,
    point: vec3f,
    couple: vec3f,
    depth: f32,
    area: f32,
    energy: f32,
    overlap: f32,
    face: u32,
}

fn at_point(normal: vec3f, point: vec3f, depth: f32) -> Manifold {
    return Manifold(normal, point, vec3(0.0), depth, 0.0, 0.0, depth, 1u);
}

fn over_patch(found: Patch, frame: mat3x3f, origin: vec3f, face: u32) -> Manifold {
    let force = length(found.force);
    if found.volume <= 0.0 || force <= 0.0 || found.area <= 0.0 {
        return Manifold();
    }
    return Manifold(
        frame * (found.force / force),
        origin + frame * found.centroid,
        frame * found.couple,
        force / found.area,
        found.area,
        -found.volume * found.centroid.z,
        found.deepest,
        face,
    );
}

fn reversed(manifold: Manifold, apart: vec3f) -> Manifold {
    return Manifold(-manifold.normal, manifold.point + apart, -manifold.couple, manifold.depth, manifold.area, manifold.energy,
        manifold.overlap, manifold.face);
}

fn spheres(radius_a: f32, radius_b: f32, apart: vec3f) -> Manifold {
    let reach = radius_a + radius_b;
    let squared = dot(apart, apart);
    if squared >= reach * reach {
        return Manifold();
    }
    let distance = sqrt(squared);
    let normal = select(Y, apart * (1.0 / distance), distance > 0.0);
    let depth = max(reach - distance, 0.0);
    return at_point(normal, normal * (radius_a - 0.5 * depth), depth);
}

fn sphere_on_ground(radius: f32, height: f32) -> Manifold {
    let depth = radius - height;
    if depth <= 0.0 {
        return Manifold();
    }
    return at_point(-Y, -Y * (radius - 0.5 * depth), depth);
}

fn box_and_sphere(cuboid: Pose, radius: f32, apart: vec3f) -> Manifold {
    let half = cuboid.half * CLEARANCE;
    let centre = rotate(conjugate(cuboid.orientation), apart);
    let outside = centre - clamp(centre, -half, half);
    let squared = dot(outside, outside);
    if squared >= radius * radius {
        return Manifold();
    }
    var distance = sqrt(squared);
    var direction = outside / distance;
    if squared == 0.0 {
        let inside = half - abs(centre);
        direction = face_frame(nearest_face(inside, centre))[2];
        distance = -least(inside);
    }
    let normal = rotate(cuboid.orientation, direction);
    let depth = max(radius - distance, 0.0);
    return at_point(normal, apart - normal * (radius - 0.5 * depth), depth);
}

fn box_on_ground(cuboid: Pose, height: f32) -> Manifold {
    let axes = axes_of(cuboid.orientation);
    let half = cuboid.half * CLEARANCE;
    if height >= reach_of(axes, half).y {
        return Manifold();
    }
    // The ground has no edges, so its frame can follow the box's, and a box that lies flat is never twisted.
    let along = normalize(select(axes[1], axes[0], abs(axes[0].y) < 0.7) * (X + Z));
    let frame = mat3x3(along, cross(Y, along), Y);
    let facing = Facing(transpose(frame) * axes, half, height, vec3(-FAR), vec3(FAR, FAR, 0.0));
    return reversed(over_patch(patch_of(facing), frame, -Y * height, 1u), vec3(0.0));
}

// Near ties go to y and then to x, so that rounding does not decide them.
fn nearest_face(depths: vec3f, toward: vec3f) -> u32 {
    let near = depths <= vec3(least(depths) + TIE_SHARE * abs(least(depths)));
    let faces = vec3(0u, 2u, 4u) + vec3u(toward < vec3(0.0));
    return select(select(faces.z, faces.x, near.x), faces.y, near.y);
}

fn face_frame(face: u32) -> mat3x3f {
    let axis = vec3f(vec3(face / 2u) == vec3(0u, 1u, 2u));
    let outward = select(-1.0, 1.0, face % 2u == 0u);
    return mat3x3(axis.zxy * outward, axis.yzx, axis * outward);
}

fn is_sliver(overlaps: vec3f, size: f32) -> bool {
    return total(vec3f(overlaps < vec3(CHAMFER * size))) > 1.0;
}

// How two boxes lie in each other's frames, and their overlap along the axes of each.
struct Placing {
    b_in_a: mat3x3f,
    centre_a: vec3f,
    centre_b: vec3f,
    overlaps_a: vec3f,
    overlaps_b: vec3f,
    size: f32,
    // The least of the overlaps, or zero if only edges meet.
    overlap: f32,
}

fn placing_of(a: Pose, b: Pose, apart: vec3f) -> Placing {
    let half_a = a.half * CLEARANCE;
    let half_b = b.half * CLEARANCE;
    let b_in_a = axes_of(compose(conjugate(a.orientation), b.orientation));
    let centre_b = rotate(conjugate(a.orientation), apart);
    let overlaps_a = half_a + reach_of(b_in_a, half_b) - abs(centre_b);
    let a_in_b = transpose(b_in_a);
    let centre_a = -(a_in_b * centre_b);
    let overlaps_b = half_b + reach_of(a_in_b, half_a) - abs(centre_a);
    let size = 2.0 * min(greatest(half_a), greatest(half_b));
    let only_edges = is_sliver(overlaps_a, size) || is_sliver(overlaps_b, size);
    let overlap = select(least(min(overlaps_a, overlaps_b)), 0.0, only_edges);
    return Placing(b_in_a, centre_a, centre_b, overlaps_a, overlaps_b, size, overlap);
}

fn boxes(a: Pose, b: Pose, apart: vec3f, last_face: u32, b_is_firmer: bool) -> Manifold {
    let placing = placing_of(a, b, apart);
    if placing.overlap <= 0.0 {
        return Manifold();
    }

    let half_a = a.half * CLEARANCE;
    let half_b = b.half * CLEARANCE;
    let size = placing.size;
    let of_b = select((last_face & FACE_OF_B) != 0u, b_is_firmer, last_face == 0u);
    let half = select(half_a, half_b, of_b);
    let centre = select(placing.centre_b, placing.centre_a, of_b);
    var other_axes = placing.b_in_a;
    if of_b {
        other_axes = transpose(placing.b_in_a);
    }
    let overlaps = select(placing.overlaps_a, placing.overlaps_b, of_b);
    var face = select(last_face % FACE_OF_B - 1u, nearest_face(overlaps, centre), last_face == 0u);
    let owner = axes_of(select(a.orientation, b.orientation, of_b));
    var manifold = Manifold();
    // The second round is for a face that is nearer to the centroid. A loop keeps to one copy of the clipping.
    for (var first = true; ; first = false) {
        let frame = face_frame(face);
        let into = transpose(frame);
        let extent = abs(into * half);
        let over = into * centre;
        let sides = extent + (X + Y) * (LIP * size);
        let origin = vec3(over.xy, extent.z);
        let other_half = select(half_b, half_a, of_b);
        let found = patch_of(Facing(into * other_axes, other_half, over.z - extent.z, -sides - origin, sides - origin));
        // A convex solid reaches at most four times as deep as its centroid. If this does, rounding misplaced that.
        if first || (found.volume > 0.0 && found.deepest <= 4.0 * manifold.overlap) {
            manifold = over_patch(found, owner * frame, owner * frame * origin, face + 1u + FACE_OF_B * u32(of_b));
        }
        let centroid = frame * (origin + found.centroid);
        let depths = half + LIP * size - abs(centroid);
        if !(first && manifold.face != 0u && least(depths) < -FACE_MARGIN * found.centroid.z) {
            break;
        }
        face = nearest_face(depths, centroid);
    }
    manifold.overlap = min(manifold.overlap, placing.overlap);
    if of_b {
        return reversed(manifold, apart);
    }
    return manifold;
}
