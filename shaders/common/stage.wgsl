// What the stages have in common. `stages` is their sources, and `push_on`, which calls each. The including file binds
// `setup`, `motions`, `slots` and the tables.
//#include tables stages

// The body that a force acts on.
struct Pushed {
    pose: Pose,
    kind: Kind,
    velocity: vec3f,
    spin: vec3f,
}

fn in_slot(slot: u32) -> Pushed {
    let pose = pose_of(slot);
    return Pushed(pose, kind_of(pose.kind), motions[slot].velocity, motions[slot].spin);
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
fn presented_area(own: Pushed, direction: vec3f) -> f32 {
    let half = own.pose.half;
    let of_box = dot(abs(rotate(conjugate(own.pose.orientation), direction)), 4.0 * half.yzx * half.zxy);
    return select(of_box, half.x * half.x / FRAC_1_PI, (own.kind.flags & SPHERE) != 0u);
}

// Zero has no direction.
fn direction_of(vector: vec3f) -> vec3f {
    return vector / max(length(vector), TINY);
}

// A force whose work is booked as input.
fn supplied(force: vec3f) -> Push {
    var push = Push();
    push.force = force;
    push.input_force = force;
    return push;
}

fn add_push(sum: ptr<function, Push>, push: Push) {
    sum.force += push.force;
    sum.passed_power += push.passed_power;
    sum.input_force += push.input_force;
    sum.drag_force += push.drag_force;
    sum.damping_force += push.damping_force;
    sum.gravitation_x += push.gravitation_x;
    sum.gravitation_y += push.gravitation_y;
    sum.gravitation_z += push.gravitation_z;
    sum.torque += push.torque;
    sum.input_torque += push.input_torque;
    sum.drag_torque += push.drag_torque;
}
