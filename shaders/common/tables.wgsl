// Reads `body_types`, `worlds` and `poses`, which the including file binds. An index that is the same in every invocation
// makes one load serve them all, so these avoid an index of their own wherever the scene allows.

fn body_type_of(index: u32) -> BodyType {
    if !HAS_FEW_BODY_TYPES {
        return body_types[index];
    }
    var body_type = body_types[0];
    if index == 1u {
        body_type = body_types[1];
    }
    if !HAS_TWO_BODY_TYPES && index == 2u {
        body_type = body_types[2];
    }
    return body_type;
}

fn world_of(body_type: BodyType) -> World {
    var world = worlds[select(0u, body_type.world, HAS_WORLDS)];
    world.step = worlds[0].step;
    return world;
}

// A sphere's size is its body type's, and a scene with one body type of body need not ask which it is.
fn pose_of(slot: u32) -> Pose {
    var pose = poses[slot];
    if HAS_ONE_BODY_TYPE {
        pose.body_type = 0u;
    }
    if !HAS_BOXES {
        pose.half = body_type_of(pose.body_type).half;
    }
    return pose;
}
