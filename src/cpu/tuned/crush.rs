//! The crush pass. Few boxes are near their strength, and only those are judged.

use super::{Bodies, Listed};
use crate::cpu::crush::{judge, safe_load};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{BodyTypes, Crush, Load, Poses, zeroed};
use glam::Vec3;
use rayon::prelude::*;

/// Fewer boxes are not worth another thread.
const GRAIN: usize = 64;

/// The boxes that may give way: those that are crushing, have many links, or have a contact that bears much. The contact
/// pass adds to them.
pub(super) struct Judged {
    slots: Vec<u32>,
    pub has: Vec<bool>,
}

impl Judged {
    /// At first, all.
    pub(super) fn all(bodies: usize) -> Self {
        Self { slots: (0..bodies as u32).collect(), has: vec![true; bodies] }
    }

    pub(super) fn insert(&mut self, slot: u32) {
        if let Some(has @ false) = self.has.get_mut(slot as usize) {
            *has = true;
            self.slots.push(slot);
        }
    }
}

impl Listed {
    pub(super) fn crush(&mut self, bodies: &Bodies) {
        let verdicts: Vec<_> = self.judged.slots.par_chunks(GRAIN).map(|slots| self.verdicts(bodies, slots)).collect();
        self.judged.slots.clear();
        self.shortened.clear();
        for (slot, crush, stays) in verdicts.into_iter().flatten() {
            (self.crushes[slot as usize], self.judged.has[slot as usize]) = (crush, stays);
            self.judged.slots.extend(stays.then_some(slot));
            self.shortened.extend((crush.loss != Vec3::ZERO).then_some(slot));
        }
    }

    fn pressing(&self, slot: u32) -> Vec3 {
        self.loads.get(slot as usize).map_or(Vec3::ZERO, Load::pressing)
    }

    /// Each slot, its verdict, and whether it is to be judged again.
    fn verdicts(&self, bodies: &Bodies, slots: &[u32]) -> Vec<(u32, Crush, bool)> {
        let (mut verdicts, mut loaded) = (Vec::with_capacity(slots.len()), Vec::with_capacity(slots.len()));
        for &slot in slots {
            let (pose, links) = (&bodies.poses[slot as usize], self.list.rows.of(slot as usize));
            let body_type = &bodies.model.body_types[pose.body_type as usize];
            let unchanged = Crush { loss: Vec3::ZERO, state: pose.flags & CONDITION };
            let may_crush = body_type.is(CRUSHABLE) && !pose.is_compacted();
            if !may_crush || !self.restless.has(slot as usize) {
                verdicts.push((slot, unchanged, may_crush));
                continue;
            }
            let presses = links.iter().map(|link| self.list.presses[link.index()]);
            let (sum, most) = presses.fold((0.0, 0.0_f32), |(sum, most), press| (sum + press, most.max(press)));
            let safe = safe_load(&body_type.widened(SCALAR), pose.half.widened(SCALAR))[0];
            if unchanged.state.has(CRUSHING) || sum + self.pressing(slot).element_sum() > safe {
                loaded.push(slot);
            } else {
                verdicts.push((slot, unchanged, links.len() > FEW_LINKS as usize || most * FEW_LINKS as f32 > safe));
            }
        }
        let mut crushes = zeroed(loaded.len());
        vectorised!(bodies.arch, simd => judge_all(simd, (bodies, self), &loaded, &mut crushes));
        verdicts.extend(loaded.into_iter().zip(crushes).map(|(slot, crush)| (slot, crush, true)));
        verdicts
    }
}

/// `crushes` has a place for each of `slots`.
#[inline(always)]
fn judge_all<S: Simd>(simd: S, (bodies, listed): (&Bodies, &Listed), slots: &[u32], crushes: &mut [Crush]) {
    let list = &listed.list;
    let (mut links, blank, records) = (Vec::new(), list.blank_link().widened(simd), list.records());
    for (slots, crushes) in slots.chunks(S::LANES).zip(crushes.chunks_mut(S::LANES)) {
        links.clear();
        let mut pressing = Vec3::ZERO.widened(simd);
        for (lane, &slot) in slots.iter().enumerate() {
            [pressing.x[lane], pressing.y[lane], pressing.z[lane]] = listed.pressing(slot).to_array();
            let touching = list.rows.of(slot as usize).iter().filter(|link| list.presses[link.index()] > 0.0);
            for (count, link) in touching.enumerate() {
                links.resize(links.len().max(count + 1), blank);
                links[count][lane] = link.pair;
            }
        }
        let pose = Poses::read(simd, &bodies.poses, &picks::<S>(slots));
        let body_type = BodyTypes::read(simd, &bodies.model.body_types, &picks::<S>(&pose.body_type));
        let places = std::array::from_fn(|lane| lane.min(slots.len() - 1));
        judge(&pose, &body_type, (pressing, &bodies.model), records, links.iter().copied())
            .write(simd, crushes, &places);
    }
}
