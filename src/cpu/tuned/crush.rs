//! The crush pass. Few boxes are near their strength, and only those are judged.

use super::{Bodies, Listed};
use crate::cpu::crush::{judge, strength};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{BodyTypes, Crush, Poses};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::atomic::Ordering::Relaxed;

/// Fewer bodies are not worth another thread.
const GRAIN: usize = 256;

impl Listed {
    pub(super) fn crush(&mut self, bodies: &Bodies) {
        let list = &self.list;
        let pass = |mut shortened: Vec<u32>, (run, crushes): (usize, &mut [Crush])| {
            let (first, mut loaded) = (run * GRAIN, Vec::new());
            for ((slot, crush), restless) in (first..).zip(&mut *crushes).zip(&self.restless[first..]) {
                if !restless.load(Relaxed) {
                    continue;
                }
                let (pose, links) = (&bodies.poses[slot], list.rows.of(slot));
                let body_type = &bodies.model.body_types[pose.body_type as usize];
                *crush = Crush { loss: Vec3::ZERO, state: pose.flags & STATE };
                if !body_type.is(CRUSHABLE) || pose.is_compacted() {
                    continue;
                }
                // No axis bears more than the sum of the contacts; of a free box, half that.
                let pressed: f32 = links.iter().map(|link| list.presses[link.index()]).sum();
                let share = if body_type.is(FIXED) { 1.01 } else { 0.505 };
                let weakest = strength(body_type.stress.widened(SCALAR), pose.half.widened(SCALAR)).least()[0];
                if crush.state == CRUSHING || pressed * share > weakest {
                    loaded.push((slot - first) as u32);
                }
            }
            vectorised!(bodies.arch, simd => judge_all(simd, (bodies, list), first, &loaded, crushes));
            let has_shortened = |at: &u32| crushes[*at as usize].loss != Vec3::ZERO;
            shortened.extend(loaded.into_iter().filter(has_shortened).map(|at| first as u32 + at));
            shortened
        };
        let runs = self.crushes[..bodies.bounds.len()].par_chunks_mut(GRAIN).enumerate();
        self.shortened = runs.fold(Vec::new, pass).reduce(Vec::new, |low, high| [low, high].concat());
    }
}

/// `places` and `crushes` count from the slot `first`.
#[inline(always)]
fn judge_all<S: Simd>(
    simd: S,
    (bodies, list): (&Bodies, &super::List),
    first: usize,
    places: &[u32],
    crushes: &mut [Crush],
) {
    let (mut links, blank) = (Vec::new(), list.blank_link().widened(simd));
    for places in places.chunks(S::LANES) {
        links.clear();
        for (lane, &at) in places.iter().enumerate() {
            for (count, link) in list.records().touching(list.rows.of(first + at as usize)).enumerate() {
                links.resize(links.len().max(count + 1), blank);
                links[count][lane] = link[0];
            }
        }
        let own = &picks::<S>(places);
        let pose = Poses::read(simd, &bodies.poses[first..], own);
        let body_type = BodyTypes::read(simd, &bodies.model.body_types, &picks::<S>(&pose.body_type));
        judge(&pose, &body_type, list.records(), links.iter().copied()).write(simd, crushes, own);
    }
}
