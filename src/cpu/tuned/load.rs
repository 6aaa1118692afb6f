//! `common/load.rs`, with a body in each lane.

use super::lanes::*;
use super::vectors::Vectors;
use crate::model::constants::*;
use crate::model::layout::{Contact, Detail, Load};
use glam::Vec3;
use std::mem::offset_of;

/// A force and a torque.
pub(super) type Wrenches<S> = [Vectors<S>; 2];

/// `Load`.
pub(super) struct Loads<S: Simd> {
    pub all: Wrenches<S>,
    pub crush: Wrenches<S>,
    pub friction: Wrenches<S>,
    pub damping: Wrenches<S>,
    pub overlap: Floats<S>,
    pub crush_work: Floats<S>,
    pub set_work: Floats<S>,
}

#[inline(always)]
fn add<S: Simd>(sum: &mut Wrenches<S>, force: Vectors<S>, torque: Vectors<S>) {
    *sum = [sum[0] + force, sum[1] + torque];
}

impl<S: Simd> Loads<S> {
    #[inline(always)]
    pub(super) fn none(simd: S) -> Self {
        let (all, zero) = ([Vectors::splat(simd, Vec3::ZERO); 2], splat(simd, 0.0));
        Self { all, crush: all, friction: all, damping: all, overlap: zero, crush_work: zero, set_work: zero }
    }

    #[inline(always)]
    pub(super) fn set_lane(&mut self, lane: usize, load: &Load) {
        for (sum, force, torque) in [
            (&mut self.all, load.force, load.torque),
            (&mut self.crush, load.crush_force, load.crush_torque),
            (&mut self.friction, load.friction_force, load.friction_torque),
            (&mut self.damping, load.damping_force, load.damping_torque),
        ] {
            sum[0].set_lane(lane, force.into());
            sum[1].set_lane(lane, torque.into());
        }
        self.overlap[lane] = load.overlap;
        (self.crush_work[lane], self.set_work[lane]) = (load.crush_work, load.set_work);
    }

    /// Adds the contact that each `Link::pair` leads to.
    #[inline(always)]
    pub(super) fn add_linked(&mut self, simd: S, links: Words<S>, contacts: &[Contact], details: &[Detail]) {
        let (picks, is_b) = (&picks::<S>(&(links >> 1)), has(links, 1));
        let (records, is_a) = (&picked(simd, contacts, picks), !is_b);
        let (normal, flags) = Vectors::read(records, offset_of!(Contact, normal));
        let (lever_a, push) = Vectors::read(records, offset_of!(Contact, lever_a));
        let (lever_b, viscous) = Vectors::read(records, offset_of!(Contact, lever_b));
        let (friction, overlap) = Vectors::read(records, offset_of!(Contact, friction));
        let flags = flags.words();
        let (lever, normal, friction) =
            (Vectors::select(is_b, lever_b, lever_a), normal.negated(is_a), friction.negated(is_a));
        let (arm, mut rubbing_torque) = (lever.cross(normal).only(!has(flags, CENTRAL)), lever.cross(friction));
        let (gave_way, is_detailed, mut couple) =
            (has(flags, GAVE_WAY), has(flags, DETAILED), Vectors::splat(simd, Vec3::ZERO));
        if is_detailed.any() {
            let records = &picked(simd, details, picks);
            let elastic = Vectors::read(records, offset_of!(Detail, elastic_couple)).0.only(is_detailed).negated(is_a);
            let rocking = Vectors::read(records, offset_of!(Detail, damping_couple)).0.only(is_detailed).negated(is_a);
            let rubbing = Vectors::read(records, offset_of!(Detail, friction_couple)).0.only(is_detailed).negated(is_a);
            (couple, rubbing_torque, self.damping[1]) =
                (elastic + rocking, rubbing_torque + rubbing, self.damping[1] + rocking);
            let [crush_work, set_work, ..] = records.read(offset_of!(Detail, crush_work));
            self.crush_work = self.crush_work + only(is_detailed & is_a, crush_work);
            self.set_work = self.set_work + only(is_detailed & is_a, set_work);
        }
        add(&mut self.all, normal * push + friction, arm * push + rubbing_torque + couple);
        add(&mut self.friction, friction, rubbing_torque);
        if gave_way.any() {
            add(&mut self.crush, normal * only(gave_way, viscous), arm * only(gave_way, viscous));
        }
        add(&mut self.damping, normal * only(!gave_way, viscous), arm * only(!gave_way, viscous));
        self.overlap = self.overlap.max(overlap);
    }
}
