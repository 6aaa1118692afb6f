// For each body: the sum of the force models' forces.
//#include force_model

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;
// The slot of each id.
var<storage> slots: array<u32>;
var<storage, read_write> loads: array<Load>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[BODIES].w {
        return;
    }
    if HAS_VACANCIES && ((poses[slot].flags & AWAY) != 0u || is_waiting(poses[slot].flags, worlds[0].step)) {
        return;
    }
    let own = in_slot(slot);
    var load = Load();
    if (own.body_type.flags & (FIXED | CRUSHABLE)) != FIXED {
        load = load_on(own);
    }
    // Nothing moves a fixed box, but a blast may crush it.
    if (own.body_type.flags & FIXED) != 0u {
        let pressing = pressing_of(load);
        load = Load();
        press(&load, pressing);
    }
    if (own.body_type.flags & (DRIVEN | CONVEYOR)) == DRIVEN {
        add_load(&load, load_on_drive(own));
    }
    load.earlier = loads[slot].earlier;
    load.has_earlier = loads[slot].has_earlier;
    loads[slot] = load;
}
