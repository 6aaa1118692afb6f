// Reads a pair's two bodies. The including file has `old_pair`, which reads the pair itself.
//#include tables

var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
var<storage> pair_table: array<PairCoefficients>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;

struct Body {
    body_type: BodyType,
    pose: Pose,
    velocity: vec3f,
    spin: vec3f,
}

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
    var b = Body(BodyType(), Pose(vec3(0), world.ground, vec3(0.0), 0u, vec4(0.0, 0.0, 0.0, 1.0), vec3(0.0), NONE), vec3(0.0), vec3(0.0));
    var apart = vec3(0.0);
    if pair.b != NONE {
        b = Body(BodyType(), pose_of(pair.b), motions[pair.b].velocity, motions[pair.b].spin);
        apart = line_to(a.pose, b.pose);
    }
    b.body_type = body_type_of(b.pose.body_type);
    let row = select(0u, a.body_type.world * setup.materials, HAS_WORLDS) + a.body_type.material;
    return Meeting(a, b, apart, pair_table[select(0u, row * setup.materials + b.body_type.material, HAS_MATERIALS)], world);
}

// Clipping needs nearly all the registers, so what is needed afterwards is read again. The sign of an area adds nothing to
// the index; but a compiler cannot know that, and so does not keep the first reading in its place.
fn read_again(index: u32, area: f32) -> Pair {
    return old_pair(index + u32(HAS_LOOSE_BOXES && area < 0.0));
}
