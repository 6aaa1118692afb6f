// Reads `kinds`, `worlds` and `poses`, which the including file binds. An index that is the same in every invocation
// makes one load serve them all, so these avoid an index of their own wherever the scene allows.

fn kind_of(index: u32) -> Kind {
    if FEW_KINDS == 0u {
        return kinds[index];
    }
    var kind = kinds[0];
    if FEW_KINDS > 1u && index == 1u {
        kind = kinds[1];
    }
    if FEW_KINDS > 2u && index == 2u {
        kind = kinds[2];
    }
    return kind;
}

fn world_of(kind: Kind) -> World {
    var world = worlds[select(0u, kind.world, HAS_WORLDS)];
    world.step = worlds[0].step;
    return world;
}

// A sphere's size is its kind's, and a scene with one kind of body need not ask which it is.
fn pose_of(slot: u32) -> Pose {
    var pose = poses[slot];
    if HAS_ONE_KIND {
        pose.kind = 0u;
    }
    if !HAS_BOXES {
        pose.half = kind_of(pose.kind).half;
    }
    return pose;
}
