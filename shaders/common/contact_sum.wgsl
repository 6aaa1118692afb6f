// Adds up the contacts of one body.

// `side` is 1 if the body is b. Among spheres alone the levers are not stored: they follow from `radius`.
fn add_contact(load: ptr<function, ContactLoad>, contact: Contact, detail: Detail, side: u32, radius: f32) {
    let flags = contact.flags;
    let direction = select(-1.0, 1.0, side == 1u);
    let normal = contact.normal * direction;
    let stored_lever = select(contact.lever_a, contact.lever_b, side == 1u);
    let lever = select(normal * (0.5 * contact.overlap - radius), stored_lever, HAS_LEVERS);
    let rubbing = contact.friction * direction;
    let arm = select(cross(lever, normal), vec3(0.0), !HAS_BOXES || (flags & CENTRAL) != 0u);
    var rubbing_torque = cross(lever, rubbing);
    var couple = vec3(0.0);
    load.hold += normal * normal * contact.normal_force;
    if HAS_DETAILS {
        let rocking = detail.damping_couple * direction;
        rubbing_torque += detail.friction_couple * direction;
        couple = detail.elastic_couple * direction + rocking;
        load.damping_torque += rocking;
        load.hold += detail.grip;
        if side == 0u || (flags & A_STATIC) != 0u {
            load.crush_work += detail.crush_work;
            load.set_work += detail.set_work;
        }
    }
    load.force += normal * contact.normal_force + rubbing;
    load.torque += arm * contact.normal_force + rubbing_torque + couple;
    load.friction_force += rubbing;
    load.friction_torque += rubbing_torque;
    if HAS_CRUSH && (flags & GAVE_WAY) != 0u {
        load.crush_force += normal * contact.viscous;
        load.crush_torque += arm * contact.viscous;
    } else {
        load.damping_force += normal * contact.viscous;
        load.damping_torque += arm * contact.viscous;
    }
    load.overlap = max(load.overlap, contact.overlap);
}

fn joined(a: ContactLoad, b: ContactLoad) -> ContactLoad {
    return ContactLoad(
        a.force + b.force, max(a.overlap, b.overlap),
        a.torque + b.torque, 0u,
        a.crush_force + b.crush_force, a.crush_work + b.crush_work,
        a.crush_torque + b.crush_torque, a.set_work + b.set_work,
        a.friction_force + b.friction_force, 0u,
        a.friction_torque + b.friction_torque, 0u,
        a.damping_force + b.damping_force, 0u,
        a.damping_torque + b.damping_torque, 0u,
        a.hold + b.hold, 0u,
    );
}
