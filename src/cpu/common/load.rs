//! The sum of the contacts in a row of links, in the order of the partners' ids.

use crate::model::constants::*;
use crate::model::layout::{Contact, Detail, Link, Load};
use glam::Vec3A;

/// What a pass over bodies reads of their pairs.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Contacts<'a> {
    pub contacts: &'a [Contact],
    pub details: &'a [Detail],
}

/// The links of `rows` rows, from `first`.
pub(crate) fn links_in<'a>(row_starts: &[u32], links: &'a [Link], (first, rows): (u32, u32)) -> &'a [Link] {
    &links[row_starts[first as usize] as usize..row_starts[(first + rows) as usize] as usize]
}

impl Contacts<'_> {
    #[inline(always)]
    pub(in crate::cpu) fn load(&self, links: &[Link]) -> Load {
        let mut load = Load::default();
        // Force and torque: in all, and of crushing, friction and damping.
        let [mut all, mut crush, mut friction, mut damping] = [[Vec3A::ZERO; 2]; 4];
        let add = |sum: &mut [Vec3A; 2], force: Vec3A, torque: Vec3A| *sum = [sum[0] + force, sum[1] + torque];
        for link in links {
            let contact = &self.contacts[link.index()];
            if contact.flags == 0 {
                continue;
            }
            let (sign, lever) = if link.side() == 1 { (1.0, contact.lever_b) } else { (-1.0, contact.lever_a) };
            let (lever, normal, rubbing) =
                (Vec3A::from(lever), Vec3A::from(contact.normal) * sign, Vec3A::from(contact.friction) * sign);
            let arm = if contact.flags & CENTRAL == 0 { lever.cross(normal) } else { Vec3A::ZERO };
            let mut rubbing_torque = lever.cross(rubbing);
            let mut couple = Vec3A::ZERO;
            if contact.flags & DETAILED != 0 {
                let detail = &self.details[link.index()];
                let rocking = Vec3A::from(detail.damping_couple) * sign;
                rubbing_torque += Vec3A::from(detail.friction_couple) * sign;
                couple = Vec3A::from(detail.elastic_couple) * sign + rocking;
                damping[1] += rocking;
                if link.side() == 0 {
                    load.crush_work += detail.crush_work;
                    load.set_work += detail.set_work;
                }
            }
            add(&mut all, normal * contact.push + rubbing, arm * contact.push + rubbing_torque + couple);
            add(&mut friction, rubbing, rubbing_torque);
            if contact.flags & GAVE_WAY != 0 {
                add(&mut crush, normal * contact.viscous, arm * contact.viscous);
            } else {
                add(&mut damping, normal * contact.viscous, arm * contact.viscous);
            }
            load.overlap = load.overlap.max(contact.overlap);
        }
        [load.force, load.torque] = all.map(Into::into);
        [load.crush_force, load.crush_torque] = crush.map(Into::into);
        [load.friction_force, load.friction_torque] = friction.map(Into::into);
        [load.damping_force, load.damping_torque] = damping.map(Into::into);
        load
    }
}

pub(in crate::cpu) fn joined(a: Load, b: &Load) -> Load {
    Load {
        force: a.force + b.force,
        overlap: a.overlap.max(b.overlap),
        torque: a.torque + b.torque,
        crush_force: a.crush_force + b.crush_force,
        crush_work: a.crush_work + b.crush_work,
        crush_torque: a.crush_torque + b.crush_torque,
        set_work: a.set_work + b.set_work,
        friction_force: a.friction_force + b.friction_force,
        friction_torque: a.friction_torque + b.friction_torque,
        damping_force: a.damping_force + b.damping_force,
        damping_torque: a.damping_torque + b.damping_torque,
        ..a
    }
}
