//! For each pair: its forces and its next history, if no box gives way. A pair of sleepers keeps its history.

use super::common::strikes::Bodies;
use super::give_way::losses;
use super::{Cpu, GRAIN};
use crate::model::constants::{ASLEEP, DETAILED, FRESH, FROZEN, NONE, ON_PLANE, SLEEPS};
use crate::model::layout::{Contact, Detail, Pair};
use glam::Vec3;
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn contact(&mut self) {
        self.earlier.clone_from(&self.pairs);
        self.final_contact();
    }

    /// With no copy kept for `give_way`.
    pub(super) fn final_contact(&mut self) {
        let bodies = Bodies { model: &self.model, poses: &self.poses, motions: &self.motions };
        let (may_sleep, relisted) = (self.model.has(SLEEPS), std::mem::take(&mut self.relisted));
        let is_still = |slot: u32| self.poses.get(slot as usize).is_none_or(|pose| pose.flags.has(ASLEEP));
        let records = (&mut self.pairs, &mut self.contacts, &mut self.details).into_par_iter();
        records.enumerate().with_min_len(GRAIN).for_each(|(index, (pair, contact, detail))| {
            let waits = pair.b == NONE && self.poses[pair.a as usize].is_waiting(self.step);
            let frozen = waits || may_sleep && is_still(pair.a) && is_still(pair.b);
            if frozen && !relisted && contact.flags.has(FROZEN) {
                return;
            }
            let next =
                if frozen && pair.face == 0 { None } else { bodies.contact(pair, self.manifolds.get(index), None) };
            let Some(next) = next else {
                if pair.face != 0 && !frozen {
                    *pair = pair.parted();
                }
                contact.flags = Default::default();
                return;
            };
            if next.1.flags.has(DETAILED) {
                *detail = next.2;
            }
            *contact = next.1;
            if frozen {
                contact.flags |= FROZEN;
            } else {
                *pair = next.0;
            }
        });
        for (pair, contact) in self.pairs.iter().zip(&self.contacts).filter(|record| record.1.flags.has(FRESH)) {
            bodies.note(&mut self.strikes, self.step, pair, contact.normal);
        }
    }

    /// What one pair would give if its first body were moved by `nudge`: for telling rounding from error.
    pub(crate) fn nudged_contact(
        &self,
        index: usize,
        pair: &Pair,
        nudge: Vec3,
        gives_way: bool,
    ) -> (Pair, Contact, Detail) {
        let slots = [pair.a, if pair.b == NONE { pair.a } else { pair.b }].map(|slot| slot as usize);
        let (mut poses, motions) = (slots.map(|slot| self.poses[slot]), slots.map(|slot| self.motions[slot]));
        poses[0].offset += nudge;
        let mut stored = self.manifolds.get(index).copied();
        if let Some(plane) = stored.as_mut().filter(|own| own.face & ON_PLANE != 0) {
            plane.depth -= nudge.dot(plane.normal);
        }
        let losses = losses(&self.crushes, pair).filter(|_| gives_way);
        let alone = Pair { a: 0, b: if pair.b == NONE { NONE } else { 1 }, ..*pair };
        Bodies { model: &self.model, poses: &poses, motions: &motions }
            .contact(&alone, stored.as_ref(), losses)
            .unwrap_or_default()
    }
}
