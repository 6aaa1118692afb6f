//! What stands behind each of the rider's contacts.
//!
//! From each contact it follows the force chain: through each hard body, to the contact that pushes back on it hardest.
//! The chain ends at a body that cushions, at the ground or a fixed body, or at a body with nothing behind it. So a blow
//! is found to be hard in any direction, and through any depth of compacted boxes.

use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Contact, Link, Motion, Pair, Pose, Sample};
use glam::{UVec3, Vec3};
use itertools::Itertools;

/// What the chains of one step give to its `Sample`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chains {
    flags: SampleFlags,
    impact_speed: f32,
    /// In `BRAKING_UNIT`s.
    braking: i32,
    /// The normal forces along each of the rider's axes, and against it, in the same unit.
    pressing: [UVec3; 2],
}

impl Chains {
    pub(crate) fn complete(self, sample: Sample) -> Sample {
        let braking = self.braking as f32 * BRAKING_UNIT;
        let compression = self.pressing[0].min(self.pressing[1]).max_element() as f32 * BRAKING_UNIT;
        Sample { flags: self.flags, impact_speed: self.impact_speed, braking, compression, ..sample }
    }
}

/// The bodies and their contacts. `links` gives those of the body in a slot.
pub(in crate::cpu) struct Network<'a, Links> {
    pub model: &'a Model,
    pub poses: &'a [Pose],
    pub motions: &'a [Motion],
    pub pairs: &'a [Pair],
    pub contacts: &'a [Contact],
    pub links: Links,
}

impl<'a, Links: Fn(u32) -> &'a [Link]> Network<'a, Links> {
    /// The normal force of a link. A pair that does not touch keeps an old one.
    fn normal_force(&self, link: Link) -> f32 {
        let contact = &self.contacts[link.index()];
        if contact.flags.is_empty() { 0.0 } else { contact.normal_force }
    }

    /// The direction of that force, on the body whose link it is.
    fn normal(&self, link: Link) -> Vec3 {
        self.contacts[link.index()].normal * if link.side() == 1 { 1.0 } else { -1.0 }
    }

    /// The slot of a or of b.
    fn slot(&self, link: Link, side: u32) -> u32 {
        [self.pairs[link.index()].a, self.pairs[link.index()].b][side as usize]
    }

    /// The velocity of a or of b, at the point of contact.
    fn velocity(&self, link: Link, side: u32) -> Vec3 {
        let (contact, motion) = (&self.contacts[link.index()], &self.motions[self.slot(link, side) as usize]);
        motion.velocity + motion.spin.cross(if side == 1 { contact.lever_b } else { contact.lever_a })
    }

    /// Of a body's contacts that push it in about this direction, the one that does so hardest.
    fn strongest(&self, slot: u32, direction: Vec3) -> Option<Link> {
        let (mut found, mut most) = (None, 0.0);
        for &link in (self.links)(slot).iter().filter(|link| self.normal_force(**link) > 0.0) {
            let cosine = self.normal(link).dot(direction);
            if cosine > CHAIN_COSINE && self.normal_force(link) * cosine > most {
                (found, most) = (Some(link), self.normal_force(link) * cosine);
            }
        }
        found
    }

    /// The flags and the impact speed of the chain from one of the rider's links.
    fn follow(&self, first: Link, rider_mass: f32) -> (SampleFlags, f32) {
        let (direction, velocity) = (self.normal(first), self.velocity(first, first.side()));
        let (mut link, mut flags, mut speed) = (first, IN_CONTACT, 0.0_f32);
        for _ in 0..LONGEST_CHAIN {
            let slot = self.slot(link, 1 - link.side());
            if slot == NONE {
                return (flags | GROUNDED, speed.max(-velocity.dot(self.normal(link))));
            }
            let pose = &self.poses[slot as usize];
            let body_type = &self.model.body_types[pose.body_type as usize];
            flags |= ON_PILE.when(body_type.is(PILED)) | ON_CUSHION.when(body_type.is(CUSHION));
            let thickness = 2.0 * (pose.orientation.conjugate() * self.normal(link)).abs().dot(pose.half);
            let is_pierced = !body_type.is(CRUSHABLE) && self.contacts[link.index()].overlap > MAT_STROKE * thickness;
            if body_type.is(CUSHION) && !pose.is_compacted() && !is_pierced {
                break;
            }
            if body_type.is(FIXED) || body_type.mass >= rider_mass {
                speed = speed.max((self.velocity(link, 1 - link.side()) - velocity).dot(self.normal(link)));
            }
            if body_type.is(FIXED) {
                return (flags | GROUNDED, speed);
            }
            // No blow has reached a sleeper yet, and its neighbours may be left out of the step.
            let Some(next) = (!pose.flags.has(ASLEEP)).then(|| self.strongest(slot, direction)).flatten() else {
                break;
            };
            link = next;
        }
        (flags, speed)
    }

    /// Of the one of the rider's bodies that is in this slot.
    pub(in crate::cpu) fn chains(&self, rider: u32) -> Chains {
        let pose = &self.poses[rider as usize];
        let body_type = &self.model.body_types[pose.body_type as usize];
        let velocity = self.motions[rider as usize].velocity;
        let backward = -velocity / velocity.length().max(TINY);
        let gravity = self.model.world.gravity;
        let level = backward - gravity * (backward.dot(gravity) / gravity.length_squared().max(TINY));
        let mut all = Chains::default();
        for &link in (self.links)(rider).iter().filter(|link| self.normal_force(**link) > 0.0) {
            let (flags, speed) = self.follow(link, self.model.world.rider_mass);
            (all.flags, all.impact_speed) = (all.flags | flags, all.impact_speed.max(speed));
            let normal_force = self.normal(link) * self.normal_force(link);
            let own = pose.orientation.conjugate() * normal_force * (body_type.inverse_mass / BRAKING_UNIT);
            for (sum, part) in all.pressing.iter_mut().zip([own, -own]) {
                *sum = sum.wrapping_add(part.max(Vec3::ZERO).as_uvec3());
            }
            if !flags.has(ON_CUSHION) {
                let friction = self.contacts[link.index()].friction * if link.side() == 1 { 1.0 } else { -1.0 };
                let applied_load = if flags == IN_CONTACT { normal_force.dot(level).max(0.0) } else { 0.0 };
                let braking = (friction.dot(backward) + applied_load) * body_type.inverse_mass / BRAKING_UNIT;
                all.braking = all.braking.wrapping_add(braking.round_ties_even() as i32);
            }
        }
        all
    }
}

/// Those of the rider's bodies, in the order of their ids.
pub(in crate::cpu) fn rider_slots(model: &Model, poses: &[Pose]) -> Vec<u32> {
    let bodies =
        (0..).zip(poses).filter(|body| body.1.id != NONE && model.world.rider_body(body.1.id, &model.setup).is_some());
    bodies.sorted_by_key(|body| body.1.id).map(|body| body.0).collect()
}

/// The samples of one step, in the order of their ids.
pub(in crate::cpu) fn completed(mut samples: Vec<(u32, Sample)>, chains: &[Chains]) -> impl Iterator<Item = Sample> {
    samples.sort_unstable_by_key(|sample| sample.0);
    samples.into_iter().zip(chains).map(|((_, sample), chains)| chains.complete(sample))
}
