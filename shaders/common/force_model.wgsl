// What the force models have in common. `force_models` is their sources, and `load_on`, which calls each. The including
// file binds `setup`, `motions`, `slots` and the tables.
//#include tables force_models

var<storage> exposures: array<Exposure>;

// The body that a force acts on.
struct LoadedBody {
    pose: Pose,
    body_type: BodyType,
    velocity: vec3f,
    spin: vec3f,
}

fn in_slot(slot: u32) -> LoadedBody {
    let pose = pose_of(slot);
    return LoadedBody(pose, body_type_of(pose.body_type), motions[slot].velocity, motions[slot].spin);
}

// From a place to a body's centre.
fn offset_from(place: Place, pose: Pose) -> vec3f {
    var cell = place.cell;
    var offset = place.offset;
    if place.body != NONE {
        cell = poses[slots[place.body]].cell;
        offset = poses[slots[place.body]].offset;
    }
    return displacement(cell, offset, pose.cell, pose.offset, setup);
}

// The area of its outline, seen along a unit vector.
fn presented_area(own: LoadedBody, direction: vec3f) -> f32 {
    let half = own.pose.half;
    return select(outline_area(own.pose, direction), half.x * half.x / FRAC_1_PI, (own.body_type.flags & SPHERE) != 0u);
}

// A force whose work is booked as input.
fn supplied(force: vec3f) -> Load {
    var load = Load();
    load.force = force;
    load.input_force = force;
    return load;
}

// Adds to the load on a box's faces.
fn press(load: ptr<function, Load>, pressing: vec3f) {
    load.pressing_x += pressing.x;
    load.pressing_y += pressing.y;
    load.pressing_z += pressing.z;
}

fn add_load(sum: ptr<function, Load>, load: Load) {
    sum.force += load.force;
    sum.passed_power += load.passed_power;
    sum.input_force += load.input_force;
    sum.drag_force += load.drag_force;
    sum.damping_force += load.damping_force;
    sum.gravitation_x += load.gravitation_x;
    sum.gravitation_y += load.gravitation_y;
    sum.gravitation_z += load.gravitation_z;
    sum.torque += load.torque;
    sum.input_torque += load.input_torque;
    sum.drag_torque += load.drag_torque;
    press(sum, pressing_of(load));
}
