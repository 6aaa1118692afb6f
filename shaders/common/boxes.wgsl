// The contact of two boxes. Depth is measured from a face of one of them, the owner, and the pair remembers that face.
//#include edges faces patch placing

// The owner's half-size, and the other box in its frame.
struct Owner {
    turn: vec4f,
    half: vec3f,
    other_axes: mat3x3f,
    other_half: vec3f,
    other_centre: vec3f,
    seams: u32,
    lip: f32,
    // Whether the other lies on this tile; and a vector toward the side that the other is on.
    lies_on: bool,
    toward: vec3f,
}

// The face from which depth is measured, or NONE if the two do not touch; and all that finding its patch needs.
struct ReferenceFace {
    facing: Facing,
    // Of the face's frame, from the owner's centre and in that frame's axes.
    origin: vec3f,
    // The owner's orientation; for a plane, the first axis of its frame.
    turn: vec4f,
    face: u32,
}

// How a contact with a face begins its step.
struct Start {
    reference: ReferenceFace,
    of_b: bool,
    // Whether a side may take over.
    may_change: bool,
    seams: u32,
    most_overlap: f32,
}

// Depth is measured from a face of the body that does not crush; or else of the fixed one, or the thicker. But a small
// body on a box's lid has its depth measured from the lid. A tile comes before all those: of a sheet, or else of a mat, or
// of the lower of two mats.
fn b_is_firmer(a: Body, b: Body, apart: vec3f) -> bool {
    if has_tile(a.body_type, b.body_type) {
        let tiled = vec2(a.body_type.flags, b.body_type.flags) & vec2(TILED);
        let is_lower = dot(rotate(a.pose.orientation, Y), apart) < 0.0;
        return tiled.y == TILE || tiled.x == 0u || (all(tiled == vec2(FOAM)) && is_lower);
    }
    let is_fixed = (vec2(a.body_type.flags, b.body_type.flags) & vec2(FIXED)) != vec2(0u);
    let among_like = select(least(b.pose.half) > least(a.pose.half), is_fixed.y, any(is_fixed));
    let a_crushes = is_crushable(a.body_type);
    return select(among_like, a_crushes != is_on_lid(a.body_type, b.body_type), a_crushes != is_crushable(b.body_type));
}

// The face on which a contact begins, or NONE if an axis across two edges parts the boxes after all. The face must look
// along the axis of least overlap.
fn first_face(owner: Owner, own_overlaps: vec3f, other_overlaps: vec3f) -> u32 {
    let across = least_crossing(owner);
    let centre = owner.other_centre;
    let over_seam = owner.lies_on || is_over_seam(owner.seams, centre, owner.half);
    let nearest = nearest_face(own_overlaps + select(vec3(0.0), covered(owner.seams, centre), over_seam), owner.toward);
    let of_other = owner.other_axes * greatest_axis(-other_overlaps);
    let normal = select(select(of_other, -of_other, dot(of_other, centre) < 0.0), across.normal, across.depth < least(other_overlaps));
    let is_less = min(across.depth, least(other_overlaps)) < FACE_MARGIN * least(own_overlaps);
    let is_aslant = is_less && !over_seam && dot(face_frame(nearest)[2], normal) < FACING_COSINE;
    let facing = nearest_face(covered(owner.seams, normal) - abs(normal), normal);
    return select(select(nearest, facing, is_aslant), NONE, across.depth < -2.0 * owner.lip);
}

fn owner_of(a: Body, b: Body, placing: Placing, of_b: bool) -> Owner {
    var other_axes = placing.b_in_a;
    if of_b {
        other_axes = transpose(placing.b_in_a);
    }
    return Owner(
        select(a.pose.orientation, b.pose.orientation, of_b),
        select(a.pose.half, b.pose.half, of_b) * CLEARANCE,
        other_axes,
        select(b.pose.half, a.pose.half, of_b) * CLEARANCE,
        select(placing.centre_b, placing.centre_a, of_b),
        select(a.body_type.seams, b.body_type.seams, of_b),
        LIP * placing.size,
        false,
        select(placing.centre_b, placing.centre_a, of_b),
    );
}

// A tile's inner sides are hidden only from a body that lies on it.
fn note_lying(owner: ptr<function, Owner>, flags: u32, old_face: u32) {
    let reach = reach_of(owner.other_axes, owner.other_half).y;
    let centre = owner.other_centre.y;
    let shallow = least(owner.other_half) * LYING_DEPTH;
    let is_over = reach - centre - owner.half.y < shallow || (centre > -owner.half.y && reach < 2.0 * greatest(owner.half));
    let is_on_foam = (flags & FOAM) != 0u && (is_over || old_face % FACE_OF_B == TOP_FACE);
    owner.lies_on = is_on_foam || owner.half.y + reach - abs(centre) < shallow;
    owner.seams = select(0u, owner.seams, owner.lies_on);
    owner.toward.y = select(centre, owner.half.y, is_on_foam);
}

fn reference_face(owner: Owner, face: u32) -> ReferenceFace {
    let into = transpose(face_frame(face));
    let extent = abs(into * owner.half);
    let over = into * owner.other_centre;
    let sides = extent.xy + owner.lip;
    let low = vec3(-sides - over.xy, 0.0);
    let facing = Facing(into * owner.other_axes, owner.other_half, over.z - extent.z, low, vec3(sides - over.xy, 0.0));
    return ReferenceFace(facing, vec3(over.xy, extent.z), owner.turn, face);
}

// The side to which the overlap's centroid is nearer than to the face, or NONE. The back never counts.
fn nearer_side(reference: ReferenceFace, centroid: vec3f, seams: u32) -> u32 {
    let frame = face_frame(reference.face);
    let in_box = frame * (reference.origin + centroid);
    let inside = min(centroid - reference.facing.low, reference.facing.high - centroid);
    let depths = reach_of(frame, vec3(inside.xy, FAR)) + covered(seams, in_box);
    return select(NONE, nearest_face(depths, in_box), least(depths) < -FACE_MARGIN * centroid.z);
}

fn start_on_box(a: Body, b: Body, apart: vec3f, old_face: u32) -> Start {
    let placing = placing_of(a.pose, b.pose, apart);
    let is_new = old_face == 0u;
    let is_parted = placing.overlap <= 0.0;
    let of_b = select((old_face & FACE_OF_B) != 0u, b_is_firmer(a, b, apart), is_new);
    var owner = owner_of(a, b, placing, of_b);
    if has_tile(a.body_type, b.body_type) {
        note_lying(&owner, select(a.body_type.flags, b.body_type.flags, of_b), old_face);
    }
    let overlaps = select(placing.overlaps_a, placing.overlaps_b, of_b);
    var face = select(old_face % FACE_OF_B - 1u, nearest_face(overlaps, owner.other_centre), is_new);
    let is_square = min(greatest(abs(placing.b_in_a[0])), greatest(abs(placing.b_in_a[1]))) > SQUARE_COSINE;
    // A software adapter pays less for this loop than for a branch that no lane takes.
    for (var is_due = is_new && !is_parted && (owner.seams != 0u || !is_square); is_due; is_due = false) {
        face = first_face(owner, overlaps, select(placing.overlaps_b, placing.overlaps_a, of_b));
    }

    // A body whose centre has gone behind the face stays in touch, even if it is wholly beyond the owner's back.
    let outward = face_frame(face)[2];
    let height = dot(outward, owner.other_centre);
    let is_under = height < dot(abs(outward), owner.half) && !is_new && (old_face & PIERCED) == 0u;
    let is_behind = is_under && height < 0.0 && least(overlaps + abs(outward) * FAR) > CHAMFER * placing.size;
    let reference = reference_face(owner, select(face, NONE, is_parted && !is_behind));
    return Start(reference, of_b, !is_parted, owner.seams, select(placing.overlap, FAR, is_under));
}
