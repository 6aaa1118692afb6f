// The geometry of a contact between two of: a box, a sphere, the ground, a mesh.
//#include boxes faces patch round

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

// The pair remembers the face that the sphere is nearest to, and the box is solid without end behind that.
fn box_and_sphere(cuboid: Pose, body_type: BodyType, radius: f32, apart: vec3f, old_face: u32) -> Manifold {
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
    // A sphere on a mat is on the foam of the one tile that it is over. On a sheet it meets each tile whole.
    let is_on_foam = HAS_FOAM && (body_type.flags & FOAM) != 0u && centre.y > -half.y;
    let seams = select(body_type.seams, 0u, HAS_COMPLIANT && (body_type.flags & TILED) != 0u && !is_on_foam);
    var over = centre;
    if is_on_foam {
        depths = half - vec3(abs(centre.x), centre.y, abs(centre.z)) + covered(seams, centre);
        toward = vec3(centre.x, half.y, centre.z);
        over.y = 2.0 * half.y;
    }
    let face = nearest_face(depths, toward);
    let outside = centre - clamp(centre, -half, half);
    let is_outside = least(depths) < 0.0 && dot(outside, outside) > 0.0;
    let distance = select(-least(depths), length(outside), is_outside);
    let shift = rotate(conjugate(cuboid.orientation), vec3(1.0, 0.7, 0.4)) * (radius * SEAM_SHIFT);
    if distance >= radius || ((is_outside || is_on_foam) && is_over_seam(seams, over + shift, half * SEAM_COVER)) {
        return Manifold();
    }
    let normal = rotate(cuboid.orientation, select(face_frame(face)[2], outside / distance, is_outside));
    let depth = radius - distance;
    var manifold = at_point(normal, apart - normal * (radius - 0.5 * depth), depth);
    manifold.face = face + 1u;
    return manifold;
}

// The box's centre is at this height along the plane's normal.
fn start_on_plane(cuboid: Pose, up: vec3f, height: f32) -> Start {
    let axes = axes_of(cuboid.orientation);
    let half = cuboid.half * CLEARANCE;
    // A plane has no edges, so its frame can follow the box's, and a box that lies flat is never twisted.
    let along = normalize(across(select(axes[1], axes[0], abs(dot(axes[0], up)) < 0.7), up));
    let facing = Facing(transpose(plane_frame(along, up)) * axes, half, height, vec3(-FAR, -FAR, 0.0), vec3(FAR, FAR, 0.0));
    let face = select(0u, NONE, height >= dot(abs(up * axes), half));
    return Start(ReferenceFace(facing, -Z * height, vec4(along, 0.0), face), false, false, 0u, FAR);
}

fn plane_frame(along: vec3f, up: vec3f) -> mat3x3f {
    return mat3x3(along, cross(up, along), up);
}

// Toward the box, of the ground or of a mesh's plane.
fn normal_of_plane(index: u32, met: Meeting) -> vec3f {
    if HAS_MESHES && ((met.a.body_type.flags | met.b.body_type.flags) & MESH) != 0u {
        return manifolds[index].normal * select(-1.0, 1.0, (met.a.body_type.flags & MESH) != 0u);
    }
    return Y;
}

// A box on a plane or on another. One loop serves both, and each face that is tried, so there is one copy of the clipping.
//
// In a second round a side takes over, if the centroid is nearer to it and the energy does not rise. If it would, a third
// round goes back to the first face; to keep that manifold meanwhile would take sixteen registers.
fn patch_manifold(index: u32, met: Meeting, start: Start) -> Manifold {
    let on_mesh = HAS_MESHES && ((met.a.body_type.flags | met.b.body_type.flags) & MESH) != 0u;
    let on_plane = on_mesh || (met.b.body_type.flags & PLANE) != 0u;
    let footprint = min(greatest(met.a.body_type.faces), greatest(met.b.body_type.faces));
    let rigid_face = select(0.0, footprint, HAS_RIGID_BOXES && is_rigid(met.a.body_type, met.b.body_type, met.coefficients));
    var reference = start.reference;
    var manifold = Manifold();
    var first_energy = 0.0;
    for (var round = 0u; reference.face != NONE; round++) {
        let found = patch_of(reference.facing);
        var to_world = axes_of(reference.turn) * face_frame(reference.face);
        if on_plane {
            to_world = plane_frame(reference.turn.xyz, normal_of_plane(index, met));
        }
        let face = reference.face + 1u + FACE_OF_B * u32(start.of_b);
        manifold = over_patch(found, reference.facing, to_world, to_world * reference.origin, face, rigid_face);
        var next = NONE;
        if round == 0u && manifold.face != 0u && start.may_change {
            next = nearer_side(reference, found.centroid, start.seams);
            first_energy = manifold.energy;
        } else if round == 1u && !(manifold.face != 0u && manifold.energy < first_energy) {
            next = start.reference.face;
        }
        if next == NONE {
            break;
        }
        let again = meeting_of(read_again(index, manifold.area));
        reference = reference_face(owner_of(again.a, again.b, placing_of(again.a.pose, again.b.pose, met.apart), start.of_b), next);
    }
    // A software adapter pays less for this loop than for a branch that no lane takes.
    for (var is_due = rigid_face > 0.0 && !on_plane && manifold.face != 0u && last_path != FLAT; is_due; is_due = false) {
        let pair = read_again(index, manifold.area);
        let again = meeting_of(pair);
        let owner = owner_of(again.a, again.b, placing_of(again.a.pose, again.b.pose, met.apart), start.of_b);
        manifold = crossed_edges(owner, rigid_face, manifold, (pair.face & CROSSED) != 0u);
    }
    manifold.overlap = min(manifold.overlap, start.most_overlap);
    if on_mesh {
        // The point is from the box's centre, and the force is on the box.
        manifold.face = select(0u, manifolds[index].face, manifold.face != 0u);
        if (met.a.body_type.flags & MESH) != 0u {
            manifold.point += met.apart;
            return manifold;
        }
        return reversed(manifold, vec3(0.0));
    }
    if start.of_b || on_plane {
        return reversed(manifold, met.apart);
    }
    return manifold;
}

fn manifold_of(index: u32, met: Meeting) -> Manifold {
    let a = met.a;
    let b = met.b;
    let old_face = old_pair(index).face;
    let round_a = !HAS_BOXES || is_round(a.body_type);
    let round_b = !HAS_BOXES || is_round(b.body_type);
    var start: Start;
    if HAS_MESHES && old_pair(index).child != 0u {
        let own = manifolds[index];
        if (own.face & ON_PLANE) == 0u || !HAS_LOOSE_BOXES {
            return Manifold(own.normal, own.point, own.couple, own.depth, own.bearing, own.area, own.radius, own.energy, own.overlap, own.face);
        }
        var cuboid = a.pose;
        if (a.body_type.flags & MESH) != 0u {
            cuboid = b.pose;
        }
        start = start_on_plane(cuboid, normal_of_plane(index, met), own.depth);
    } else if (b.body_type.flags & PLANE) != 0u {
        let height = f32(a.pose.cell.y) * setup.unit + a.pose.offset.y;
        if round_a || !HAS_LOOSE_BOXES {
            return sphere_on_ground(a.pose.half.x, height);
        }
        start = start_on_plane(a.pose, Y, height);
    } else if round_a && round_b {
        return spheres(a.pose.half.x, b.pose.half.x, met.apart);
    } else if round_b {
        return box_and_sphere(a.pose, a.body_type, b.pose.half.x, met.apart, old_face);
    } else if round_a || !HAS_LOOSE_BOXES {
        return reversed(box_and_sphere(b.pose, b.body_type, a.pose.half.x, -met.apart, old_face), met.apart);
    } else {
        start = start_on_box(a, b, met.apart, old_face);
    }
    return patch_manifold(index, met, start);
}
