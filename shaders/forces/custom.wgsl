// What the stages that a program has added have in common. src/forces/custom.rs adds their sources, and calls each.

struct Target {
    id: u32,
    time: f32,
    mass: f32,
    position: vec3f,
    velocity: vec3f,
    orientation: vec4f,
    angular_velocity: vec3f,
    size: vec3f,
}

struct Wrench {
    force: vec3f,
    torque: vec3f,
}

// Their tables, end to end.
var<storage> custom: array<f32>;

fn target_of(own: LoadedBody) -> Target {
    let world = world_of(own.body_type);
    let position = vec3f(own.pose.cell) * setup.unit + own.pose.offset;
    let time = f32(world.step) * world.time_step;
    return Target(own.pose.id, time, own.body_type.mass, position, own.velocity, own.pose.orientation, own.spin, 2.0 * own.pose.half);
}

// `input` and `spent` are the shares of its work in those terms of the ledger.
fn booked(wrench: Wrench, input: f32, spent: f32) -> Load {
    var load = Load();
    load.force = wrench.force;
    load.torque = wrench.torque;
    load.input_force = wrench.force * input;
    load.input_torque = wrench.torque * input;
    load.drag_force = wrench.force * spent;
    load.drag_torque = wrench.torque * spent;
    return load;
}
