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
    pub flags: Words<S>,
    pub crush_work: Floats<S>,
    pub set_work: Floats<S>,
}

/// One contact of each body, as that body feels it. In a lane with none, the forces and the overlap are zero.
pub(super) struct Felt<S: Simd> {
    pub lever: Vectors<S>,
    /// The torque of a unit push; `None` if every lane is CENTRAL.
    pub arm: Option<Vectors<S>>,
    pub normal: Vectors<S>,
    pub push: Floats<S>,
    pub viscous: Floats<S>,
    pub friction: Vectors<S>,
    pub overlap: Floats<S>,
    /// Whether the partner bears on the ground.
    pub grounds: Mask<S>,
    pub gave_way: Option<Mask<S>>,
    pub friction_couple: Option<Vectors<S>>,
    /// The elastic couple, and the damping one.
    pub couples: Option<[Vectors<S>; 2]>,
}

#[inline(always)]
fn add<S: Simd>(sum: &mut Wrenches<S>, force: Vectors<S>, torque: Vectors<S>) {
    *sum = [sum[0] + force, sum[1] + torque];
}

impl<S: Simd> Loads<S> {
    #[inline(always)]
    pub(super) fn none(simd: S) -> Self {
        let (all, zero) = ([Vectors::splat(simd, Vec3::ZERO); 2], splat(simd, 0.0));
        Self { all, crush: all, friction: all, damping: all, overlap: zero, flags: zero.bitcast(), crush_work: zero, set_work: zero }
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
        (self.overlap[lane], self.flags[lane]) = (load.overlap, load.flags);
        (self.crush_work[lane], self.set_work[lane]) = (load.crush_work, load.set_work);
    }

    #[inline(always)]
    pub(super) fn add(&mut self, felt: &Felt<S>) {
        let mut rubbing_torque = felt.lever.cross(felt.friction);
        if let Some(couple) = felt.friction_couple {
            rubbing_torque = rubbing_torque + couple;
        }
        add(&mut self.friction, felt.friction, rubbing_torque);
        let (mut torque, mut viscous) = (rubbing_torque, felt.viscous);
        if let Some(arm) = felt.arm {
            torque = arm * felt.push + torque;
            if let Some([elastic, rocking]) = felt.couples {
                (torque, self.damping[1]) = (torque + (elastic + rocking), self.damping[1] + rocking);
            }
            if let Some(gave_way) = felt.gave_way {
                add(&mut self.crush, felt.normal * only(gave_way, viscous), arm * only(gave_way, viscous));
                viscous = only(!gave_way, viscous);
            }
            self.damping[1] = self.damping[1] + arm * viscous;
        }
        add(&mut self.all, felt.normal * felt.push + felt.friction, torque);
        self.damping[0] = self.damping[0] + felt.normal * viscous;
        self.overlap = self.overlap.max(felt.overlap);
        self.flags |= flag(felt.grounds & felt.normal.y.simd_gt(0.5), GROUNDED);
    }

    /// Adds the contact that each `Link::pair` leads to.
    #[inline(always)]
    pub(super) fn add_linked(&mut self, simd: S, links: &[u32; LANES], contacts: &[Contact], details: &[Detail]) {
        let links = Words::simd_from(simd, *links);
        let (picks, is_b) = (&picks(&*(links >> 1)), has(links, 1));
        let (records, is_a) = (&picked(contacts, picks), !is_b);
        let (normal, flags) = Vectors::read(simd, records, offset_of!(Contact, normal));
        let (lever_a, push) = Vectors::read(simd, records, offset_of!(Contact, lever_a));
        let (lever_b, viscous) = Vectors::read(simd, records, offset_of!(Contact, lever_b));
        let (friction, overlap) = Vectors::read(simd, records, offset_of!(Contact, friction));
        let flags: Words<S> = flags.bitcast();
        let (gave_way, is_detailed) = (has(flags, GAVE_WAY), has(flags, DETAILED));
        let (lever, normal) = (Vectors::select(is_b, lever_b, lever_a), normal.negated(is_a));
        let mut felt = Felt {
            lever,
            arm: Some(lever.cross(normal).only(!has(flags, CENTRAL))),
            normal,
            push,
            viscous,
            friction: friction.negated(is_a),
            overlap,
            grounds: is_b.select(has(flags, A_GROUNDS), has(flags, A_GROUNDS << 1)),
            gave_way: gave_way.any_true().then_some(gave_way),
            friction_couple: None,
            couples: None,
        };
        if is_detailed.any_true() {
            let records = &picked(details, picks);
            let elastic = Vectors::read(simd, records, offset_of!(Detail, elastic_couple)).0;
            let rocking = Vectors::read(simd, records, offset_of!(Detail, damping_couple)).0;
            let rubbing = Vectors::read(simd, records, offset_of!(Detail, friction_couple)).0;
            felt.couples = Some([elastic.only(is_detailed).negated(is_a), rocking.only(is_detailed).negated(is_a)]);
            felt.friction_couple = Some(rubbing.only(is_detailed).negated(is_a));
            let [crush_work, set_work, ..] = read(simd, records, offset_of!(Detail, crush_work));
            self.crush_work += only(is_detailed & is_a, crush_work);
            self.set_work += only(is_detailed & is_a, set_work);
        }
        self.add(&felt);
    }
}
