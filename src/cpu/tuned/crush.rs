//! The crush and give-way passes. Few boxes are near their strength, so the twins do the work for those.

use super::{Bodies, Listed};
use crate::cpu::common::law::Bodies as Twin;
use crate::cpu::common::load::Contacts;
use crate::cpu::crush::{judge, strength};
use crate::cpu::give_way::losses;
use crate::model::constants::*;
use crate::model::layout::Crush;
use glam::Vec3;
use rayon::prelude::*;
use std::sync::atomic::Ordering::Relaxed;

/// Fewer bodies, or pairs that give way, are not worth another thread.
const BODY_GRAIN: usize = 256;
const PAIR_GRAIN: usize = 12;

impl Listed {
    pub(super) fn crush(&mut self, bodies: &Bodies) {
        let (list, contacts) = (&self.list, Contacts { contacts: &self.list.contacts, details: &self.list.details });
        let pass = |mut shortened: Vec<u32>, (run, crushes): (usize, &mut [Crush])| {
            for ((slot, crush), restless) in (run * BODY_GRAIN..).zip(crushes).zip(&self.restless[run * BODY_GRAIN..]) {
                if !restless.load(Relaxed) {
                    continue;
                }
                let (pose, links) = (&bodies.poses[slot], list.rows.of(slot));
                let kind = &bodies.model.kinds[pose.kind as usize];
                *crush = Crush { loss: Vec3::ZERO, state: pose.flags & STATE };
                if !kind.is(CRUSHABLE) || pose.is_compacted() {
                    continue;
                }
                // No axis bears more than the sum of the contacts; of a free box, half that.
                let pressed: f32 = links.iter().map(|link| list.presses[link.index()]).sum();
                let share = if kind.is(FIXED) { 1.01 } else { 0.505 };
                if crush.state == CRUSHING || pressed * share > strength(kind, pose.half.into()).min_element() {
                    *crush = judge(pose, kind, &contacts, links);
                    shortened.extend((crush.loss != Vec3::ZERO).then_some(slot as u32));
                }
            }
            shortened
        };
        let runs = self.crushes.par_chunks_mut(BODY_GRAIN).enumerate();
        self.shortened = runs.fold(Vec::new, pass).reduce(Vec::new, |low, high| [low, high].concat());
    }

    pub(super) fn give_way(&mut self, bodies: &Bodies) {
        let list = &mut self.list;
        let links = self.shortened.iter().flat_map(|&slot| list.rows.of(slot as usize));
        let mut indices: Vec<usize> =
            links.map(|link| link.index()).filter(|&index| list.contacts[index].flags & DETAILED != 0).collect();
        indices.sort_unstable();
        indices.dedup();
        let twin = Twin { model: &bodies.model, poses: &bodies.poses, motions: &bodies.motions };
        let redo = |&index: &usize| twin.contact(&list.earlier[index], losses(&self.crushes, &list.pairs[index]));
        let records: Vec<_> = indices.par_iter().with_min_len(PAIR_GRAIN).map(redo).collect();
        for (index, next) in indices.into_iter().zip(records) {
            if let Some(next) = next {
                (list.pairs[index], list.contacts[index], list.details[index]) = next;
            }
            let watch = list.watches[index];
            for slot in [watch.a, watch.b].map(|slot| slot as usize) {
                self.restless[slot].store(bodies.poses[slot].flags & RIM == 0, Relaxed);
            }
        }
    }
}
