//! For each pair: its forces and its next history, if no box gives way.

use super::common::law::Bodies;
use super::give_way::losses;
use super::{Cpu, PAIR_GRAIN};
use crate::model::constants::{DETAILED, NONE};
use crate::model::layout::{Contact, Detail, Pair};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn contact(&mut self) {
        let bodies = Bodies { model: &self.model, poses: &self.poses, motions: &self.motions };
        let records = (&mut self.pairs, &mut self.contacts, &mut self.details, &mut self.earlier).into_par_iter();
        records.with_min_len(PAIR_GRAIN).for_each(|(pair, contact, detail, earlier)| {
            let Some(next) = bodies.contact(pair, [Vec3A::ZERO; 2]) else {
                if pair.face != 0 {
                    *pair = Pair::apart(pair.a, pair.b);
                }
                contact.flags = 0;
                return;
            };
            if next.1.flags & DETAILED != 0 {
                (*earlier, *detail) = (*pair, next.2);
            }
            (*pair, *contact) = (next.0, next.1);
        });
    }

    /// What one pair would give if its first body were moved by `nudge`: for telling rounding from error.
    pub(crate) fn nudged_contact(&self, pair: &Pair, nudge: Vec3, gives_way: bool) -> (Pair, Contact, Detail) {
        let slots = [pair.a, if pair.b == NONE { pair.a } else { pair.b }].map(|slot| slot as usize);
        let (mut poses, motions) = (slots.map(|slot| self.poses[slot]), slots.map(|slot| self.motions[slot]));
        poses[0].offset += nudge;
        let losses = if gives_way { losses(&self.crushes, pair) } else { [Vec3A::ZERO; 2] };
        let alone = Pair { a: 0, b: if pair.b == NONE { NONE } else { 1 }, ..*pair };
        Bodies { model: &self.model, poses: &poses, motions: &motions }.contact(&alone, losses).unwrap_or_default()
    }
}
