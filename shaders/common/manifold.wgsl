// The geometry of a contact between two of: a box, a sphere, the ground. A face of zero means that they do not touch.
//#include boxes faces patch

struct Manifold {
    normal: vec3f,
    point: vec3f,
    couple: vec3f,
    depth: f32,
    bearing: f32,
    area: f32,
    radius: f32,
    energy: f32,
    overlap: f32,
    face: u32,
}

fn at_point(normal: vec3f, point: vec3f, depth: f32) -> Manifold {
    return Manifold(normal, point, vec3(0.0), depth, 0.0, 0.0, 0.0, 0.0, depth, 1u);
}

// `rigid_face` is the area of a whole face if both bodies are rigid, and else zero.
fn over_patch(found: Patch, facing: Facing, frame: mat3x3f, origin: vec3f, face: u32, rigid_face: f32) -> Manifold {
    let is_rigid = HAS_RIGID_BOXES && rigid_face > 0.0;
    var elastic = Elastic(found.force, found.couple, -found.volume * found.centroid.z);
    if is_rigid {
        elastic = stiffened(found, rigid_face);
    }
    let size = length(elastic.force);
    if found.volume <= 0.0 || found.area <= 0.0 || found.centroid.z >= 0.0 || !(size > 0.0 && elastic.energy > 0.0) {
        return Manifold();
    }
    let normal = elastic.force / size;
    var point = found.centroid;
    var depth = size / found.area;
    var bearing = found.area;
    if is_rigid {
        // The point moves on to the line of action, and the depth is that of a spring with this force and energy.
        point += cross(normal, elastic.couple) / size;
        elastic.couple = normal * dot(normal, elastic.couple);
        depth = 2.0 * elastic.energy / size;
        bearing = size / depth;
    }
    // No patch has a smaller radius of gyration than a disc.
    let disc = found.area * (0.5 * FRAC_1_PI);
    let gyration = max(min(found.gyration, dot(facing.half, facing.half)), disc);
    let roundness = disc / gyration;
    let radius = sqrt(gyration) * (LINE_RADIUS + DISC_RADIUS_GAIN * roundness * roundness);
    return Manifold(frame * normal, origin + frame * point, frame * elastic.couple, depth, bearing, found.area, radius,
        elastic.energy, found.deepest, face);
}

fn reversed(manifold: Manifold, apart: vec3f) -> Manifold {
    var other = manifold;
    other.normal = -manifold.normal;
    other.point += apart;
    other.couple = -manifold.couple;
    return other;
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

// The pair remembers the face that the sphere is nearest to, and the box is solid without end behind that.
fn box_and_sphere(cuboid: Pose, seams: u32, radius: f32, apart: vec3f, old_face: u32) -> Manifold {
    let half = cuboid.half * CLEARANCE;
    let centre = rotate(conjugate(cuboid.orientation), apart);
    var toward = centre;
    var depths = half - abs(centre);
    if old_face != 0u && (old_face & PIERCED) == 0u {
        let outward = face_frame(old_face % FACE_OF_B - 1u)[2];
        let sideways = 1.0 - abs(outward);
        let behind = half - abs(centre) * sideways - centre * outward;
        if least(behind) > 0.0 {
            toward = centre * sideways + outward;
            depths = behind;
        }
    }
    let face = nearest_face(depths, toward);
    let outside = centre - clamp(centre, -half, half);
    let is_outside = least(depths) < 0.0 && dot(outside, outside) > 0.0;
    let distance = select(-least(depths), length(outside), is_outside);
    let shift = rotate(conjugate(cuboid.orientation), vec3(1.0, 0.7, 0.4)) * (radius * SEAM_SHIFT);
    if distance >= radius || (is_outside && is_over_seam(seams, centre + shift, half * SEAM_COVER)) {
        return Manifold();
    }
    let normal = rotate(cuboid.orientation, select(face_frame(face)[2], outside / distance, is_outside));
    let depth = radius - distance;
    var manifold = at_point(normal, apart - normal * (radius - 0.5 * depth), depth);
    manifold.face = face + 1u;
    return manifold;
}

fn box_on_ground(cuboid: Pose, height: f32, rigid_face: f32) -> Manifold {
    let axes = axes_of(cuboid.orientation);
    let half = cuboid.half * CLEARANCE;
    if height >= reach_of(axes, half).y {
        return Manifold();
    }
    // The ground has no edges, so its frame can follow the box's, and a box that lies flat is never twisted.
    let along = normalize(select(axes[1], axes[0], abs(axes[0].y) < 0.7) * (X + Z));
    let frame = mat3x3(along, cross(Y, along), Y);
    let facing = Facing(transpose(frame) * axes, half, height, vec3(-FAR, -FAR, 0.0), vec3(FAR, FAR, 0.0));
    return reversed(over_patch(patch_of(facing), facing, frame, -Y * height, 1u, rigid_face), vec3(0.0));
}
