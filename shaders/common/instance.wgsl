// What a renderer binds. `Simulation::instances` and `Simulation::readings` explain each field.

struct Instance {
    position: vec3f, state: u32,
    orientation: vec4f,
    half: vec3f, shape: u32,
    velocity: vec3f, peak_force: f32,
}

struct Reading {
    load: f32,
    flags: u32,
}
