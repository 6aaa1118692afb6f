// The contact of two boxes. Depth is measured from a face of one of them, the owner, and the pair remembers that face.
//#include edges faces patch

// The owner's half-size, and the other box in its frame.
struct Owner {
    axes: mat3x3f,
    half: vec3f,
    other_axes: mat3x3f,
    other_half: vec3f,
    other_centre: vec3f,
    seams: u32,
    rigid_face: f32,
}

// Depth is measured from a face of the body that does not crush; or else of the fixed one, or the thicker. But a small
// body on a box's lid has its depth measured from the lid.
fn b_is_firmer(a: Body, b: Body) -> bool {
    let is_fixed = (vec2(a.body_type.flags, b.body_type.flags) & vec2(FIXED)) != vec2(0u);
    let among_like = select(least(b.pose.half) > least(a.pose.half), is_fixed.y, any(is_fixed));
    let a_crushes = is_crushable(a.body_type);
    return select(among_like, a_crushes != is_on_lid(a.body_type, b.body_type), a_crushes != is_crushable(b.body_type));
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

// The face on which a contact begins, or NONE if an axis across two edges parts the boxes after all. The face must look
// along the axis of least overlap.
fn first_face(owner: Owner, own_overlaps: vec3f, other_overlaps: vec3f, lip: f32) -> u32 {
    let across = least_crossing(owner);
    let centre = owner.other_centre;
    let over_seam = is_over_seam(owner.seams, centre, owner.half);
    let nearest = nearest_face(own_overlaps + select(vec3(0.0), covered(owner.seams, centre), over_seam), centre);
    let of_other = owner.other_axes * greatest_axis(-other_overlaps);
    let normal = select(select(of_other, -of_other, dot(of_other, centre) < 0.0), across.normal, across.depth < least(other_overlaps));
    let is_less = min(across.depth, least(other_overlaps)) < FACE_MARGIN * least(own_overlaps);
    let is_aslant = is_less && !over_seam && dot(face_frame(nearest)[2], normal) < FACING_COSINE;
    let facing = nearest_face(covered(owner.seams, normal) - abs(normal), normal);
    return select(select(nearest, facing, is_aslant), NONE, across.depth < -2.0 * lip);
}

fn boxes(a: Body, b: Body, apart: vec3f, old_face: u32, rigid_face: f32) -> Manifold {
    let placing = placing_of(a.pose, b.pose, apart);
    let is_new = old_face == 0u;
    let is_parted = placing.overlap <= 0.0;
    if is_parted && is_new {
        return Manifold();
    }
    let of_b = select((old_face & FACE_OF_B) != 0u, b_is_firmer(a, b), is_new);
    var other_axes = placing.b_in_a;
    if of_b {
        other_axes = transpose(placing.b_in_a);
    }
    let owner = Owner(
        axes_of(select(a.pose.orientation, b.pose.orientation, of_b)),
        select(a.pose.half, b.pose.half, of_b) * CLEARANCE,
        other_axes,
        select(b.pose.half, a.pose.half, of_b) * CLEARANCE,
        select(placing.centre_b, placing.centre_a, of_b),
        select(a.body_type.seams, b.body_type.seams, of_b),
        rigid_face,
    );
    let overlaps = select(placing.overlaps_a, placing.overlaps_b, of_b);
    let lip = LIP * placing.size;
    var face = select(old_face % FACE_OF_B - 1u, nearest_face(overlaps, owner.other_centre), is_new);
    let is_square = min(greatest(abs(placing.b_in_a[0])), greatest(abs(placing.b_in_a[1]))) > SQUARE_COSINE;
    // A software adapter pays less for this loop than for a branch that no lane takes.
    for (var is_due = is_new && (owner.seams != 0u || !is_square); is_due; is_due = false) {
        face = first_face(owner, overlaps, select(placing.overlaps_b, placing.overlaps_a, of_b), lip);
    }
    if face == NONE {
        return Manifold();
    }

    // A body whose centre has gone behind the face stays in touch, even if it is wholly beyond the owner's back.
    let outward = face_frame(face)[2];
    let height = dot(outward, owner.other_centre);
    let not_along = abs(outward) * FAR;
    let is_under = height < dot(abs(outward), owner.half) && !is_new && (old_face & PIERCED) == 0u;
    if is_parted && !(is_under && height < 0.0 && least(overlaps + not_along) > CHAMFER * placing.size) {
        return Manifold();
    }

    // In a second round a side takes over, if the centroid is nearer to it and the energy does not rise. A loop keeps to
    // one copy of the clipping.
    var manifold = Manifold();
    var is_clipped = false;
    for (var first = true; ; first = false) {
        let frame = face_frame(face);
        let into = transpose(frame);
        let extent = abs(into * owner.half);
        let over = into * owner.other_centre;
        let sides = extent.xy + lip;
        let origin = vec3(over.xy, extent.z);
        let low = vec3(-sides - over.xy, 0.0);
        let facing = Facing(into * owner.other_axes, owner.other_half, over.z - extent.z, low, vec3(sides - over.xy, 0.0));
        let found = patch_of(facing);
        let to_world = owner.axes * frame;
        let behind = over_patch(found, facing, to_world, to_world * origin, face + 1u + FACE_OF_B * u32(of_b), rigid_face);
        if first || (behind.face != 0u && behind.energy < manifold.energy) {
            manifold = behind;
            is_clipped = found.is_clipped;
        }
        let centroid = frame * (origin + found.centroid);
        let depths = owner.half + lip - abs(centroid) + not_along + covered(owner.seams, centroid);
        if !(first && manifold.face != 0u && !is_parted && least(depths) < -FACE_MARGIN * found.centroid.z) {
            break;
        }
        face = nearest_face(depths, centroid);
    }
    for (var is_due = HAS_RIGID_BOXES && may_clip && manifold.face != 0u && is_clipped && rigid_face > 0.0; is_due; is_due = false) {
        manifold = crossed_edges(owner, manifold, (old_face & CROSSED) != 0u);
    }
    manifold.overlap = select(min(manifold.overlap, placing.overlap), manifold.overlap, is_under);
    if of_b {
        return reversed(manifold, apart);
    }
    return manifold;
}
