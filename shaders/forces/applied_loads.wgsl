// Timed forces on single bodies. An impulse is a force for one step.

struct AppliedLoad {
    force: vec3f, body: u32,
    first_step: u32, steps: u32, spare: vec2u,
}

var<storage> applied_loads: array<AppliedLoad>;

fn applied_loads_load(own: LoadedBody) -> Load {
    let step = world_of(own.body_type).step;
    var force = vec3(0.0);
    for (var at = 0u; at < arrayLength(&applied_loads); at++) {
        let item = applied_loads[at];
        if item.body == own.pose.id && step >= item.first_step && step - item.first_step < item.steps {
            force += item.force;
        }
    }
    return supplied(force);
}
