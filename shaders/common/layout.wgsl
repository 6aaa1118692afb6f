// The shared structs. src/model/layout.rs and src/gpu/control.rs explain each field, and a test holds them together.
//#include instance

struct Setup {
    unit: f32,
    cell_size: i32,
    buckets: u32,
    bodies: u32,
    chunks: u32,
    materials: u32,
    stride_reach: i32,
    stride_level: u32,
    block_origin: vec3i, block_side: i32,
    blocks: vec3i, integrator: u32,
    stride_slack: i32, spare_0: u32, spare_1: u32, spare_2: u32,
}

struct World {
    gravity: vec3f, time_step: f32,
    reference_step: f32, crowd: f32, rest_speed: f32, ground: u32,
    planar: u32, step: u32, end_step: u32, sleep_steps: u32,
    quantum: f32, rider: u32, spare: array<u32, 2>,
}

struct Kind {
    half: vec3f, flags: u32,
    inverse_inertia: vec3f, inverse_mass: f32,
    stress: vec3f, plateau: f32,
    compliance: vec3f, compacted_compliance: f32,
    faces: vec3f, compacted_volume: f32,
    mass: f32, material: u32, world: u32, skin: i32,
    first_chunk: u32, chunks: u32, radius: i32, spare: u32,
}

struct Pairing {
    static_friction: f32, kinetic_friction: f32, rolling_friction: f32, damping_ratio: f32,
    compliance: f32, loading: f32, hertz_modulus: f32, shear_modulus: f32,
    hertz_damping_ratio: f32, spare: array<u32, 3>,
}

struct Pose {
    cell: vec3i, kind: u32,
    offset: vec3f, flags: u32,
    orientation: vec4f,
    half: vec3f, id: u32,
}

struct Motion {
    velocity: vec3f, peak_force: f32,
    spin: vec3f, max_overlap: f32,
    momentum: vec3f, last_moved: u32,
    spent: vec3f, slow_steps: u32,
}

struct Bounds {
    low: vec3i, id: u32,
    high: vec3i, level: u32,
    first_row: u32, rows: u32, world: u32, flags: u32,
}

struct Pair {
    friction: vec3f, elastic: f32,
    couple: vec3f, permanent_set: f32,
    a: u32, b: u32, face: u32, energy: f32,
}

struct Link {
    partner: u32,
    pair: u32,
}

struct Contact {
    normal: vec3f, flags: u32,
    lever_a: vec3f, push: f32,
    lever_b: vec3f, viscous: f32,
    friction: vec3f, overlap: f32,
}

struct Detail {
    elastic_couple: vec3f, trial: f32,
    damping_couple: vec3f, relief: f32,
    friction_couple: vec3f, buckling: f32,
    crush_work: f32, set_work: f32, spare: array<u32, 2>,
}

struct Crush {
    loss: vec3f, state: u32,
}

struct Load {
    force: vec3f, overlap: f32,
    torque: vec3f, spare_4: u32,
    crush_force: vec3f, crush_work: f32,
    crush_torque: vec3f, set_work: f32,
    friction_force: vec3f, spare_0: u32,
    friction_torque: vec3f, spare_1: u32,
    damping_force: vec3f, spare_2: u32,
    damping_torque: vec3f, spare_3: u32,
}

struct Place {
    cell: vec3i, body: u32,
    offset: vec3f, spare: u32,
}

struct Push {
    force: vec3f, passed_power: f32,
    input_force: vec3f, gravitation_x: f32,
    drag_force: vec3f, gravitation_y: f32,
    damping_force: vec3f, gravitation_z: f32,
    torque: vec3f, spare_3: u32,
    input_torque: vec3f, spare_4: u32,
    drag_torque: vec3f, spare_5: u32,
    earlier: vec3f, has_earlier: f32,
}

struct Hits {
    count: atomic<u32>,
    energy: atomic<u32>,
}

struct Touchdown {
    position: vec3f, descent: f32,
    last_hazard: vec3f, most_energy: f32,
    energy: f32, step: u32, spare: array<u32, 2>,
}

struct Sample {
    acceleration: vec3f, impact_speed: f32,
    velocity: vec3f, flags: u32,
    position: vec3f, braking: f32,
    orientation: vec4f,
    compression: f32, spare: array<u32, 3>,
}

struct Status {
    escaped: atomic<u32>,
    shortened: atomic<u32>,
    fault: atomic<u32>,
    levels: atomic<u32>,
    found: atomic<u32>,
    capacity: u32,
    pairs: u32,
    wanted: u32,
    rebuilds: u32,
    strayed: atomic<u32>,
    scheduled: u32, spare: u32,
    spent: array<atomic<u32>, 10 * WORLDS>,
}

struct LooseLink {
    link: Link,
    row: u32,
}

// A dispatch's workgroups in x, y and z, and then its count of items.
alias Schedule = array<vec4u, DISPATCHES>;

fn item_index(invocation: vec3u) -> u32 {
    return invocation.x + invocation.y * (ROW_GROUPS * GROUP_SIZE);
}

// Where a dispatch has fewer invocations than items, each takes a run of items this far apart.
fn invocations(dispatch: vec4u) -> u32 {
    return dispatch.x * dispatch.y * GROUP_SIZE;
}

// The unit is a power of two, and a device's division need not be exact.
fn per_unit(setup: Setup) -> f32 {
    return bitcast<f32>(0x7f000000u - bitcast<u32>(setup.unit));
}

// The first row of a body's links, and how many rows there are.
fn rows_of(kind: Kind, slot: u32, setup: Setup) -> vec2u {
    return select(vec2(setup.bodies + kind.first_chunk, kind.chunks), vec2(slot, 1u), kind.chunks == 0u);
}
