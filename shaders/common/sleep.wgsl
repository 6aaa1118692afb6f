// Sleep: a body whose contacts balance its weight is not moved.

fn is_fragment(body_type: BodyType) -> bool {
    return HAS_FRAGMENTS && (body_type.flags & FRAGMENT) != 0u;
}

// Whether nothing yields, and the net force and torque are within this share of the weight, which in flight they
// are not; and whether the contacts could hold the force that is left over.
fn is_balanced(share: f32, pose: Pose, body_type: BodyType, load: ContactLoad, crush: Crush, world: World) -> bool {
    let turning = select(0.0, dot(load.torque, load.torque) / dot(pose.half, pose.half), body_type.inverse_inertia.x > 0.0);
    let net = load.force + world.gravity * body_type.mass;
    let limit = world.gravity * (share * body_type.mass);
    let crushed = crush.state != (pose.flags & CONDITION) || any(crush.loss != vec3(0.0));
    let is_held = greatest(abs(net) - load.hold) <= UNHELD_SHARE * body_type.mass * length(world.gravity);
    return is_held && !crushed && load.crush_work + load.set_work == 0.0 && dot(net, net) + turning < dot(limit, limit);
}

// Keeps a body asleep, wakes it, or puts it to sleep. Gives whether it sleeps through this step.
fn sleeps(
    pose: ptr<private, Pose>,
    motion: ptr<private, Motion>,
    body_type: BodyType,
    load: ContactLoad,
    crush: Crush,
    world: World,
    is_supplied: bool,
) -> bool {
    let slack = select(1.0, FRAGMENT_SLACK, is_fragment(body_type) && !is_supplied);
    if (pose.flags & ASLEEP) != 0u {
        pose.flags &= ~DROWSY;
        return is_balanced(WAKING_SHARE * slack, *pose, body_type, load, crush, world);
    }
    let size_squared = dot(pose.half, pose.half);
    let speed_squared = max(dot(motion.velocity, motion.velocity), dot(motion.spin, motion.spin) * size_squared);
    let slow_squared = min(SLEEP_SPEED * SLEEP_SPEED, SLEEP_RATE * SLEEP_RATE * size_squared);
    let is_slow = speed_squared < select(slow_squared, FRAGMENT_SLEEP_SPEED * FRAGMENT_SLEEP_SPEED, is_fragment(body_type));
    let steps = select(1u, FRAGMENT_HASTE, is_fragment(body_type)) * select(1u, LONG_STEP, HAS_LONG_STEPS && (pose.flags & SLOW) != 0u);
    motion.slow_steps = select(0u, motion.slow_steps + steps, is_slow);
    if motion.slow_steps < world.sleep_steps || !is_balanced(SLEEPING_SHARE * slack, *pose, body_type, load, crush, world) {
        return false;
    }
    motion.spent.z += 0.5 * (body_type.mass * dot(motion.velocity, motion.velocity) + dot(motion.spin, motion.momentum));
    motion.velocity = vec3(0.0);
    motion.spin = vec3(0.0);
    motion.momentum = vec3(0.0);
    motion.slow_steps = 0u;
    pose.flags = (pose.flags & CONDITION) | ASLEEP | DROWSY;
    return true;
}
