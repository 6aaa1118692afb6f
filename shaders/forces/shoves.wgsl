// Timed forces on single bodies. An impulse is a force for one step.

struct Shove {
    force: vec3f, body: u32,
    first_step: u32, steps: u32, spare: vec2u,
}

var<storage> shoves: array<Shove>;

fn shoves_push(own: Pushed) -> Push {
    let step = world_of(own.kind).step;
    var force = vec3(0.0);
    for (var at = 0u; at < arrayLength(&shoves); at++) {
        let item = shoves[at];
        if item.body == own.pose.id && step >= item.first_step && step - item.first_step < item.steps {
            force += item.force;
        }
    }
    return supplied(force);
}
