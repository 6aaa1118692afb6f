// Reads a pair's two bodies, and works out their contact. The including file has `old_pair`, which reads the pair itself.
//#include law manifold tables

var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;
// For each pair with a mesh. meshes.wgsl writes them.
var<storage, read_write> manifolds: array<MeshManifold>;

fn line_to(a: Pose, b: Pose) -> vec3f {
    return displacement(a.cell, a.offset, b.cell, b.offset, setup);
}

// The two bodies of a pair, and what else the law needs to know of them.
struct Meeting {
    a: Body,
    b: Body,
    apart: vec3f,
    coefficients: PairCoefficients,
    world: World,
}

fn meeting_of(pair: Pair) -> Meeting {
    var a = Body(BodyType(), pose_of(pair.a), motions[pair.a].velocity, motions[pair.a].spin);
    a.body_type = body_type_of(a.pose.body_type);
    let world = world_of(a.body_type);
    var b = Body(BodyType(), Pose(vec3(0), world.ground, vec3(0.0), 0u, UNTURNED, vec3(0.0), NONE), vec3(0.0), vec3(0.0));
    var apart = vec3(0.0);
    if pair.b != NONE {
        b = Body(BodyType(), pose_of(pair.b), motions[pair.b].velocity, motions[pair.b].spin);
        apart = line_to(a.pose, b.pose);
    }
    b.body_type = body_type_of(b.pose.body_type);
    return Meeting(a, b, apart, coefficients_of(a.body_type, b.body_type), world);
}

// Clipping needs nearly all the registers, so what is needed afterwards is read again. The sign of an area adds nothing to
// the index; but a compiler cannot know that, and so does not keep the first reading in its place.
fn read_again(index: u32, area: f32) -> Pair {
    return old_pair(index + u32(HAS_LOOSE_BOXES && area < 0.0));
}

// The including file has `loss_of`, which says how far a body gives way in this step.
fn contact_of(index: u32) -> Outcome {
    let first = meeting_of(old_pair(index));
    var manifold = manifold_of(index, first);
    if manifold.face == 0u {
        return Outcome();
    }
    let pair = read_again(index, manifold.area);
    var met = meeting_of(pair);
    if HAS_LONG_STEPS && pair.b == NONE {
        let is_long = (met.a.pose.flags & SLOW) != 0u;
        let is_softened = select((pair.face & SOFTENED) != 0u, is_long, pair.face == 0u);
        met.world.time_step *= select(1.0, f32(LONG_STEP), is_long);
        met.world.reference_step *= select(1.0, f32(LONG_STEP), is_softened);
        manifold.face |= select(0u, SOFTENED, is_softened);
    }
    return forces(met.a, met.b, first.apart, manifold, pair, loss_of(pair.a), loss_of(pair.b), met.coefficients, met.world);
}
