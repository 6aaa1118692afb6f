// The sum of the contacts in a row of links, in the order of the partners' ids.

var<storage> row_starts: array<u32>;
var<storage> links: array<Link>;
var<storage> contacts: array<Contact>;
var<storage> details: array<Detail>;

// Among spheres alone the levers are not stored: they follow from `radius`.
fn load_of(row: u32, radius: f32) -> ContactLoad {
    var load = ContactLoad();
    let end = row_starts[row + 1u];
    var first = row_starts[row] - 32u;
    // A bit for each of 32 links that touches. Few do, and so the invocations of a subgroup then add their contacts in step.
    var touching = 0u;
    loop {
        while touching == 0u && first + 32u < end {
            first += 32u;
            for (var link = first; link < min(first + 32u, end); link++) {
                touching |= u32(contacts[links[link].pair >> 1u].flags != 0u) << (link - first);
            }
        }
        if touching == 0u {
            break;
        }
        let pair = links[first + firstTrailingBit(touching)].pair;
        touching &= touching - 1u;
        let index = pair >> 1u;
        let side = pair & 1u;
        let flags = contacts[index].flags;
        let contact = contacts[index];
        let direction = select(-1.0, 1.0, side == 1u);
        let normal = contact.normal * direction;
        let stored_lever = select(contact.lever_a, contact.lever_b, side == 1u);
        let lever = select(normal * (0.5 * contact.overlap - radius), stored_lever, HAS_LEVERS);
        let rubbing = contact.friction * direction;
        let arm = select(cross(lever, normal), vec3(0.0), !HAS_BOXES || (flags & CENTRAL) != 0u);
        var rubbing_torque = cross(lever, rubbing);
        var couple = vec3(0.0);
        load.hold += normal * normal * contact.normal_force;
        if HAS_DETAILS && (flags & DETAILED) != 0u {
            let detail = details[index];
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
    return load;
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
