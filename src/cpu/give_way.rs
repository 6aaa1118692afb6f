//! For each pair in which a box has shortened: its forces and history again, allowing for the loss.

use super::common::strikes::Bodies;
use super::{Cpu, GRAIN};
use crate::model::constants::DETAILED;
use crate::model::layout::{Crush, Pair};
use glam::Vec3;
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn give_way(&mut self) {
        let bodies = Bodies { model: &self.model, poses: &self.poses, motions: &self.motions };
        let records = (&mut self.pairs, &mut self.contacts, &mut self.details, &self.earlier).into_par_iter();
        records.enumerate().with_min_len(GRAIN).for_each(|(index, (pair, contact, detail, earlier))| {
            if !contact.flags.has(DETAILED) {
                return;
            }
            let losses = losses(&self.crushes, pair);
            if losses.is_some()
                && let Some(next) = bodies.contact(earlier, self.manifolds.get(index), losses)
            {
                (*pair, *contact, *detail) = next;
            }
        });
    }
}

/// How far each of a pair gives way. `None` if neither does, as the ground never does.
pub(super) fn losses(crushes: &[Crush], pair: &Pair) -> Option<[Vec3; 2]> {
    let losses = [pair.a, pair.b].map(|slot| crushes.get(slot as usize).map_or(Vec3::ZERO, |crush| crush.loss));
    (losses != [Vec3::ZERO; 2]).then_some(losses)
}
