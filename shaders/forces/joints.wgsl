// Joints. src/forces/joints/law.rs is the twin, and gives the equations.

var<storage> joint_list: array<Joint>;
var<storage> mounts: array<Mount>;
var<storage> freedoms: array<Freedom>;
var<storage, read_write> joint_states: array<JointState>;
// In the order of their bodies' ids.
var<storage> joint_ends: array<JointEnd>;

// What the springs and dampers of three moves, or of three turns, resist with.
struct JointResistance {
    elastic: vec3f,
    viscous: vec3f,
    energy: f32,
}

fn joint_resistance(freedom: Freedom, place: vec3f, rate: vec3f) -> JointResistance {
    var beyond = place - clamp(place, freedom.low, freedom.high);
    var stopped = select(rate, vec3(0.0), (place > freedom.low) & (place < freedom.high));
    if freedom.slack > 0.0 {
        let direction = select(vec3(0.0), direction_of(beyond), length(beyond) > freedom.slack);
        beyond = direction * (length(beyond) - freedom.slack);
        stopped = direction * dot(direction, rate);
    }
    let moved = place - freedom.rest;
    return JointResistance(
        beyond * freedom.stop + moved * freedom.stiffness,
        stopped * freedom.stop_damping + rate * freedom.damping,
        0.5 * (dot(beyond, beyond) * freedom.stop + dot(moved, moved) * freedom.stiffness),
    );
}

fn step_joint(index: u32) {
    let joint = joint_list[index];
    var a = Pose(joint.cell, 0u, vec3(0.0), ASLEEP, vec4(0.0, 0.0, 0.0, 1.0), vec3(0.0), NONE);
    var motion_a = Motion();
    if joint.a != NONE {
        a = poses[slots[joint.a]];
        motion_a = motions[slots[joint.a]];
    }
    let b = poses[slots[joint.b]];
    // A joint of two sleepers keeps its state, from the step after the second has fallen asleep.
    if all((vec2(a.flags, b.flags) & vec2(ASLEEP | DROWSY)) == vec2(ASLEEP)) {
        return;
    }
    let motion_b = motions[slots[joint.b]];
    let mount = mounts[joint.mount];
    let frame = compose(a.orientation, mount.frame_a);
    let axes = axes_of(frame);
    let lever_b = rotate(b.orientation, mount.anchor_b);
    let lever_a = displacement(a.cell, a.offset, b.cell, b.offset, setup) + lever_b;
    let gap = (lever_a - rotate(a.orientation, mount.anchor_a)) * axes;
    let velocity_a = motion_a.velocity + cross(motion_a.spin, lever_a);
    let velocity_b = motion_b.velocity + cross(motion_b.spin, lever_b);
    let rate = (velocity_b - velocity_a) * axes;
    let spin = (motion_b.spin - motion_a.spin) * axes;
    var turn = compose(conjugate(frame), compose(b.orientation, mount.frame_b));
    turn = select(turn, -turn, turn.w < 0.0);

    let pull = joint_resistance(freedoms[joint.moving], gap, rate);
    let twist = joint_resistance(freedoms[joint.turning], 2.0 * turn.xyz, spin);
    let share = 1.0 / (mount.softening * gap.x * gap.x + 1.0);
    let tension = (pull.elastic + pull.viscous) * share;
    let old = joint_states[index];
    var next = JointState();
    var couple = vec3(0.0);
    var released = 0.0;
    if old.is_broken == 0u && !(length(tension) > mount.breaking_force) && ((a.flags | b.flags) & ABSENT) == 0u {
        couple = -(axes * (twist.elastic * turn.w + cross(turn.xyz, twist.elastic) + twist.viscous));
        next.force = -(axes * tension);
        next.torque_a = -(cross(lever_a, next.force) + couple);
        next.torque_b = cross(lever_b, next.force) + couple;
        next.damping_force = pull.viscous * share;
        next.damping_torque = twist.viscous;
    } else {
        next.is_broken = 1u;
        released = select(0.0, pull.energy * share + twist.energy, old.is_broken == 0u);
    }

    let power = dot(next.damping_force + old.damping_force, rate) + dot(next.damping_torque + old.damping_torque, spin);
    let lately = old.lately_spent + power * (0.5 * worlds[0].time_step) + released;
    let folded = select(0.0, lately, worlds[0].step % FOLD_STEPS == 0u);
    next.spent = old.spent + folded;
    next.lately_spent = lately - folded;
    joint_states[index] = next;
}

// It has an invocation for each body, and there may be more joints than that.
@compute @workgroup_size(GROUP_SIZE)
fn joints(@builtin(global_invocation_id) invocation: vec3u) {
    let stride = schedule[BODIES].w;
    for (var index = item_index(invocation); item_index(invocation) < stride && index < arrayLength(&joint_list); index += stride) {
        step_joint(index);
    }
}

fn joints_load(own: LoadedBody) -> Load {
    var first = 0u;
    for (var past = arrayLength(&joint_ends); first < past;) {
        let middle = (first + past) / 2u;
        if joint_ends[middle].body < own.pose.id {
            first = middle + 1u;
        } else {
            past = middle;
        }
    }
    var load = Load();
    for (var at = first; at < arrayLength(&joint_ends) && joint_ends[at].body == own.pose.id; at++) {
        let index = joint_ends[at].joint >> 1u;
        let is_b = (joint_ends[at].joint & 1u) == 1u;
        load.force += joint_states[index].force * select(-1.0, 1.0, is_b);
        load.torque += select(joint_states[index].torque_a, joint_states[index].torque_b, is_b);
    }
    return load;
}
