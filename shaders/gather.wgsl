// For each chunk of a large body's links: the sum of its contacts.
//#include load

@group(0) @binding(0) var<uniform> setup: Setup;
@group(0) @binding(1) var<storage, read_write> loads: array<Load>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let chunk = item_index(invocation);
    if chunk < setup.chunks {
        loads[chunk] = load_of(setup.bodies + chunk, 0.0);
    }
}
