// What is too much for one invocation of `integrate`. The first workgroups each follow the force chains of one body of a
// rider. The rest sum the contacts in each chunk of a large body's links.
//#include chains contact_load

var<uniform> setup: Setup;
var<storage, read_write> contact_loads: array<ContactLoad>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = workgroup.x + workgroup.y * ROW_GROUPS;
    let rider_groups = select(0u, arrayLength(&riders), HAS_RIDER);
    if HAS_RIDER && group < rider_groups {
        sample_chains(group, lane);
    } else if HAS_CHUNKS {
        let chunk = (group - rider_groups) * GROUP_SIZE + lane;
        if chunk < setup.chunks {
            contact_loads[chunk] = load_of(setup.bodies + chunk, 0.0);
        }
    }
}
