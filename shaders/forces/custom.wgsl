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

fn target_of(own: Pushed) -> Target {
    let world = world_of(own.kind);
    let position = vec3f(own.pose.cell) * setup.unit + own.pose.offset;
    let time = f32(world.step) * world.time_step;
    return Target(own.pose.id, time, own.kind.mass, position, own.velocity, own.pose.orientation, own.spin, 2.0 * own.pose.half);
}

// `input` and `spent` are the shares of its work in those terms of the ledger.
fn booked(wrench: Wrench, input: f32, spent: f32) -> Push {
    var push = Push();
    push.force = wrench.force;
    push.torque = wrench.torque;
    push.input_force = wrench.force * input;
    push.input_torque = wrench.torque * input;
    push.drag_force = wrench.force * spent;
    push.drag_torque = wrench.torque * spent;
    return push;
}
