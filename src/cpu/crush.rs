//! For each box: intact, crushing or compacted, and how much it shortens.
//!
//! Yield belongs to the body, not to a contact: the load along an axis is the mean of the loads on its two faces.

use super::Cpu;
use super::awake::for_each_awake;
use super::common::load::{Contacts, links_in};
use crate::model::constants::*;
use crate::model::layout::{Crush, Kind, Link, Pose};
use glam::{Vec3, Vec3A};

impl Cpu {
    pub(crate) fn crush(&mut self) {
        let (model, poses) = (&*self.model, &self.poses);
        let contacts = Contacts { contacts: &self.contacts, details: &self.details };
        self.shortened =
            for_each_awake(&self.awake, &mut self.crushes, &|slot, crush: &mut Crush, shortened: &mut bool| {
                let pose = &poses[slot];
                let kind = &model.kinds[pose.kind as usize];
                *crush = Crush { loss: Vec3::ZERO, state: pose.flags & STATE };
                if kind.is(CRUSHABLE) && !pose.is_compacted() {
                    let links = links_in(&self.row_starts, &self.links, kind.rows(slot as u32, &model.setup));
                    *crush = judge(pose, kind, &contacts, links);
                    *shortened |= crush.loss != Vec3::ZERO;
                }
            });
    }
}

/// The load at which a box of this size buckles along each axis.
#[inline(always)]
pub(super) fn strength(kind: &Kind, half: Vec3A) -> Vec3A {
    Vec3A::from(kind.stress) * 4.0 * Vec3A::new(half.y * half.z, half.z * half.x, half.x * half.y)
}

pub(super) fn judge(pose: &Pose, kind: &Kind, contacts: &Contacts, links: &[Link]) -> Crush {
    let half = Vec3A::from(pose.half);
    let strength = strength(kind, half);
    // What holds a fixed box bears on its other face.
    let share = if kind.is(FIXED) { 1.0 } else { 0.5 };
    let touching = || links.iter().filter(|link| contacts.contacts[link.index()].flags != 0);
    let along =
        |link: &Link| (pose.orientation.conjugate() * Vec3A::from(contacts.contacts[link.index()].normal)).abs();

    if pose.flags & STATE == INTACT {
        let buckling: Vec3A = touching().map(|link| along(link) * contacts.details[link.index()].buckling).sum();
        if !(buckling * share).cmpgt(strength).any() {
            return Crush { loss: Vec3::ZERO, state: INTACT };
        }
    }

    // Newton's method on the loss that brings each load down to the plateau. One iteration leaves the work 7% high.
    let mut loss = Vec3A::ZERO;
    for _ in 0..2 {
        let [mut load, mut square_on, mut stiffness] = [Vec3A::ZERO; 3];
        for link in touching() {
            let (detail, along) = (&contacts.details[link.index()], along(link));
            // A partner that is shortening too is taken to give as much again.
            let shared = contacts.contacts[link.index()].flags & (A_SHORTENED << (1 - link.side())) != 0;
            let relief = if shared { 2.0 * detail.relief } else { detail.relief };
            let force = detail.trial - relief * along.dot(loss);
            if force > 0.0 {
                load += along * force;
                square_on += along * along * force;
                stiffness += along * (relief * along.element_sum());
            }
        }
        let excess = load * share - strength * kind.plateau;
        // With no plateau, an axis that the load only grazes would shorten as much as the one that it presses.
        let directness = (2.0 * square_on / load).min(Vec3A::ONE);
        loss += Vec3A::select(excess.cmpgt(Vec3A::ZERO), directness * excess / (stiffness * share), Vec3A::ZERO);
    }

    // The loss stops where the volume is that of a compacted box.
    let floor = kind.compacted_volume * kind.half.element_product();
    loss = loss.min(half * 0.5);
    if (half - loss).element_product() > floor {
        return Crush { loss: loss.into(), state: CRUSHING };
    }
    let mut part = 0.0;
    for _ in 0..3 {
        let left = half - loss * part;
        part += (1.0 - floor / left.element_product()) / (loss / left).element_sum().max(1e-20);
    }
    Crush { loss: (loss * part.clamp(0.0, 1.0)).into(), state: COMPACTED }
}
