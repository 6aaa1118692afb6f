//! The sum of the contacts in a row of links, in the order of the partners' ids.

use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{Contact, ContactLoad, ContactLoads, Contacts, Detail, Details, Link};

/// What a pass over bodies reads of their pairs.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Records<'a> {
    pub contacts: &'a [Contact],
    pub details: &'a [Detail],
}

/// The links of `rows` rows, from `first`.
pub(crate) fn links_in<'a>(row_starts: &[u32], links: &'a [Link], (first, rows): (u32, u32)) -> &'a [Link] {
    &links[row_starts[first as usize] as usize..row_starts[(first + rows) as usize] as usize]
}

impl<'a> Records<'a> {
    /// The `Link::pair` of each of these that touches, in one lane.
    #[inline(always)]
    pub(in crate::cpu) fn touching(self, links: &'a [Link]) -> impl Iterator<Item = Words<Scalar>> + Clone {
        let touching = links.iter().filter(move |link| !self.contacts[link.index()].flags.is_empty());
        touching.map(|link| link.pair.widened(SCALAR))
    }

    pub(in crate::cpu) fn load_of(self, links: &[Link]) -> ContactLoad {
        let mut load = ContactLoad::default().widened(SCALAR);
        for link in self.touching(links) {
            self.add(&mut load, link);
        }
        load.only_lane()
    }

    /// Adds the contact that each `Link::pair` leads to.
    #[inline(always)]
    pub(in crate::cpu) fn add<S: Simd>(self, load: &mut ContactLoads<S>, links: Words<S>) {
        let (simd, picks, is_a) = (links.simd, &picks::<S>(&(links >> 1)), !links.has(1));
        let contact = Contacts::read(simd, self.contacts, picks);
        let lever = is_a.select(contact.lever_a, contact.lever_b);
        let (normal, friction) = (contact.normal.negated(is_a), contact.friction.negated(is_a));
        let (arm, mut friction_torque) = (lever.cross(normal).only(!contact.flags.has(CENTRAL)), lever.cross(friction));
        let (gave_way, is_detailed) = (contact.flags.has(GAVE_WAY), contact.flags.has(DETAILED));
        let (mut couple, mut hold) = (Vectors::all(splat(simd, 0.0)), normal * normal * contact.normal_force);
        if is_detailed.any() {
            let detail = Details::read(simd, self.details, picks);
            let rocking = detail.damping_couple.only(is_detailed).negated(is_a);
            couple = detail.elastic_couple.only(is_detailed).negated(is_a) + rocking;
            friction_torque += detail.friction_couple.only(is_detailed).negated(is_a);
            load.damping_torque += rocking;
            hold = hold + only(is_detailed, detail.grip);
            let books = is_detailed & (is_a | contact.flags.has(A_STATIC));
            load.crush_work += only(books, detail.crush_work);
            load.set_work += only(books, detail.set_work);
        }
        load.force += normal * contact.normal_force + friction;
        load.torque += arm * contact.normal_force + friction_torque + couple;
        load.hold += hold;
        load.friction_force += friction;
        load.friction_torque += friction_torque;
        if gave_way.any() {
            load.crush_force += normal * only(gave_way, contact.viscous);
            load.crush_torque += arm * only(gave_way, contact.viscous);
        }
        load.damping_force += normal * only(!gave_way, contact.viscous);
        load.damping_torque += arm * only(!gave_way, contact.viscous);
        load.overlap = load.overlap.max(contact.overlap);
    }
}

pub(in crate::cpu) fn joined(a: ContactLoad, b: &ContactLoad) -> ContactLoad {
    ContactLoad {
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
        hold: a.hold + b.hold,
        ..a
    }
}
