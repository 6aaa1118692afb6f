//! The contact and give-way passes, over the pairs that are due, a register of like shapes at a time.

use super::cache::{self, TermCache};
use super::list::*;
use super::marks::{Marks, WORD, runs_to_a_task};
use super::{Bodies, Listed};
use crate::cpu::common::clip::CLIP_PATHS;
use crate::cpu::common::law::{Sides, forces, is_slow, is_softened};
use crate::cpu::common::manifold::{BOX_AND_SPHERE, SPHERES, manifold_of};
use crate::cpu::crush::safe_load;
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::*;
use rayon::prelude::*;

/// The pairs in a task. Fewer are not worth another thread; and clipped ones lie together, so more would load one.
const SHORTEST_RUN: usize = 128;
pub(super) const LONGEST_RUN: usize = 1024;
/// A pair's class is its path through the clipping, plus this if its bodies are of two types; or, with a sphere,
/// comes from the two types.
const UNLIKE: u32 = CLIP_PATHS as u32;
/// Fewer chosen pairs are not worth another thread.
const GRAIN: usize = 48;
/// While fewer than one body in this many is restless, their links lead to the pairs sooner than a look at every watch.
const SPARSE: usize = 4;

/// What every task reads.
pub(super) struct Inputs<'a> {
    pub bodies: &'a Bodies,
    pub displacement_bounds: &'a [u32],
    restless: &'a Marks,
    /// Empty if nothing crushes.
    crushes: &'a [Crush],
    /// Whether the crush pass is to judge each body already. Empty if nothing crushes.
    is_judged: &'a [bool],
    pub gives_way: bool,
}

/// One task's part of each of the list's arrays.
pub(super) struct Run<'a> {
    pub watches: &'a mut [Watch],
    pub presses: &'a mut [f32],
    pairs: &'a mut [Pair],
    earlier: &'a mut [Pair],
    contacts: &'a mut [Contact],
    details: &'a mut [Detail],
    /// Empty unless a body is near a mesh.
    manifolds: &'a [MeshManifold],
    /// Those that have begun to touch, if the model notes strikes.
    fresh: Vec<usize>,
    /// The slots of further boxes for the crush pass to judge.
    loaded: Vec<u32>,
}

impl Listed {
    /// Gives the pairs that have begun to touch, if the model notes strikes.
    pub(super) fn contact(&mut self, bodies: &Bodies) -> Vec<usize> {
        let count = bodies.bounds.len();
        let is_sparse = !std::mem::take(&mut self.is_new) && self.restless.count() * SPARSE < count;
        let chosen = is_sparse.then(|| self.pairs_of(self.restless.within(0..count), |_| true));
        let (fresh, loaded) = self.over_runs(bodies, chosen.as_ref(), false);
        loaded.into_iter().for_each(|slot| self.judged.insert(slot));
        fresh
    }

    /// The pairs of the boxes that have shortened, again.
    pub(super) fn give_way(&mut self, bodies: &Bodies) {
        if !self.shortened.is_empty() {
            let slots = self.shortened.iter().map(|&slot| slot as usize);
            let chosen = self.pairs_of(slots, |index| self.list.contacts[index].flags.has(DETAILED));
            self.over_runs(bodies, Some(&chosen), true);
        }
    }

    fn pairs_of(&self, slots: impl Iterator<Item = usize>, is_wanted: impl Fn(usize) -> bool) -> Marks {
        let (mut chosen, links) = (Marks::new(self.list.watches.len()), slots.flat_map(|slot| self.list.rows.of(slot)));
        links.map(Link::index).filter(|index| is_wanted(*index)).for_each(|index| chosen.insert(index));
        chosen
    }

    /// Over the `chosen` pairs, or else all. Unless they give way, only over those that are due.
    fn over_runs(&mut self, bodies: &Bodies, chosen: Option<&Marks>, gives_way: bool) -> (Vec<usize>, Vec<u32>) {
        let Self { displacement_bounds, restless, crushes, judged, .. } = self;
        let inputs = Inputs { bodies, displacement_bounds, restless, crushes, is_judged: &judged.has, gives_way };
        let List { watches, presses, pairs, earlier, contacts, details, manifolds, .. } = &mut self.list;
        let length = (watches.len() / (4 * rayon::current_num_threads()))
            .clamp(SHORTEST_RUN, LONGEST_RUN)
            .next_multiple_of(WORD);
        let count = watches.len().div_ceil(length);
        let runs = (
            watches.par_chunks_mut(length),
            presses.par_chunks_mut(length),
            pairs.par_chunks_mut(length),
            earlier.par_chunks_mut(length),
            contacts.par_chunks_mut(length),
            details.par_chunks_mut(length),
        );
        let pass = |(index, (watches, presses, pairs, earlier, contacts, details))| {
            let manifolds = manifolds.get(index * length..).unwrap_or_default();
            let mut run = Run {
                watches,
                presses,
                pairs,
                earlier,
                contacts,
                details,
                manifolds,
                fresh: Vec::new(),
                loaded: Vec::new(),
            };
            let range = index * length..index * length + run.watches.len();
            if chosen.is_none_or(|all| all.within(range.clone()).next().is_some()) {
                vectorised!(bodies.arch, simd => run.step(simd, &inputs, chosen.map(|all| all.within(range))));
            }
            run.fresh.iter_mut().for_each(|at| *at += index * length);
            (run.fresh, run.loaded)
        };
        let (least, most) = chosen.map_or((1, 4), |all| (runs_to_a_task(count, all.count(), GRAIN), usize::MAX));
        runs.into_par_iter()
            .enumerate()
            .with_min_len(least)
            .with_max_len(most)
            .map(pass)
            .reduce(Default::default, |low, high| ([low.0, high.0].concat(), [low.1, high.1].concat()))
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn solve<S: Simd, const SHAPES: u32>(
        &mut self,
        simd: S,
        inputs: &Inputs,
        indices: &[u32],
        are_on_mesh: bool,
        cache: &mut TermCache<S>,
    ) {
        let Bodies { model, poses, motions, .. } = inputs.bodies;
        let (poses, motions, mut ahead) = (&poses[..], &motions[..], indices.iter().skip(S::LANES));
        for indices in indices.chunks(S::LANES) {
            let picks = &picks::<S>(indices);
            for &index in ahead.by_ref().take(S::LANES) {
                let (index, Watch { a, b, .. }) = (index as usize, self.watches[index as usize]);
                fetch(simd, self.pairs, index);
                fetch(simd, poses, a as usize);
                fetch(simd, poses, b as usize);
            }
            let ends = self.ends::<S>(picks);
            let (a, b) = (&Poses::read(simd, poses, &ends.a), &Poses::read(simd, poses, &ends.b));
            let old = Pairs::read(simd, if inputs.gives_way { self.earlier } else { self.pairs }, picks);
            for (lane, &index) in picks[..S::LANES].iter().enumerate() {
                fetch(simd, motions, ends.a[lane]);
                fetch(simd, motions, ends.b[lane]);
                fetch(simd, self.earlier, index);
            }
            let terms =
                cache::terms_where(cache, model, [a.body_type, b.body_type], is_softened::<S, SHAPES>(a, old.face));
            let on_mesh = if are_on_mesh { Some(MeshManifolds::read(simd, self.manifolds, picks)) } else { None };
            let found = manifold_of::<S, SHAPES>([a, b], terms, old.face, on_mesh, &model.setup);
            for &index in &picks[..S::LANES] {
                fetch(simd, self.contacts, index);
                fetch(simd, self.details, index);
            }
            let mut losses = None;
            if inputs.gives_way {
                losses = Some([
                    Crushes::read(simd, inputs.crushes, &ends.a).loss,
                    Crushes::read(simd, inputs.crushes, &ends.b).loss,
                ]);
            }
            let sides = [
                &Sides { body_type: &terms.a, pose: a, motion: &Motions::read(simd, motions, &ends.a) },
                &Sides { body_type: &terms.b, pose: b, motion: &Motions::read(simd, motions, &ends.b) },
            ];
            let (next, manifold) = (forces::<S, SHAPES>(sides, &found, &old, losses, terms, model), &found.1);
            let is_slow = is_slow::<S, SHAPES>(a);
            let waits = is_slow & a.flags.has(waiting_after(inputs.bodies.step));
            let frozen = (waits | a.flags.has(ASLEEP) & b.flags.has(ASLEEP)) & Mask::splat(simd, !inputs.gives_way);
            let has_history = !old.face.equals(0);
            let touches = manifold.touches() & (has_history | !frozen);
            for (slots, pose) in [(&ends.a, a), (&ends.b, b)] {
                for lane in ((touches | has_history) & pose.flags.is(ASLEEP | RIM | STATIC, ASLEEP)).lanes() {
                    inputs.restless.set(slots[lane], true);
                }
            }
            if model.notes_strikes {
                let fresh = (touches & !has_history).lanes().take_while(|&lane| lane < indices.len());
                self.fresh.extend(fresh.map(|lane| picks[lane]));
            }
            self.defer(inputs, picks, manifold.gap, frozen | is_slow);
            let flags = touches.select(next.contact.flags.with(FROZEN, frozen), ContactFlags::empty().widened(simd));
            Contacts { flags, ..next.contact }.write(simd, self.contacts, picks);
            if flags.has(DETAILED).any() {
                next.detail.write(simd, self.details, picks);
            }
            self.write_histories(inputs, picks, &next.pair, touches, frozen);
            let press = touches
                .select(next.detail.buckling.max(LEAST_PRESS), only(frozen & has_history, splat(simd, -LEAST_PRESS)));
            if !inputs.is_judged.is_empty() {
                self.note_loaded(inputs, press, (&ends.a, a, &terms.a));
                self.note_loaded(inputs, press, (&ends.b, b, &terms.b));
            }
            let class = match SHAPES {
                // Spheres have no paths. Up to five body types have a class for each pair of them.
                SPHERES => (a.body_type + (a.body_type + a.body_type) + (a.body_type + a.body_type) + b.body_type) & 31,
                BOX_AND_SPHERE => (a.body_type + b.body_type) & 31,
                _ => manifold.path + (!a.body_type.equals(b.body_type)).bits_where(UNLIKE),
            };
            for lane in 0..S::LANES {
                (self.presses[picks[lane]], self.watches[picks[lane]].class) = (press[lane], class[lane] as u16);
            }
        }
    }

    #[inline(always)]
    fn note_loaded<S: Simd>(
        &mut self,
        inputs: &Inputs,
        press: Floats<S>,
        (slots, pose, body_type): (&Picks, &Poses<S>, &BodyTypes<S>),
    ) {
        let may_buckle = body_type.are(CRUSHABLE) & pose.flags.is(STATE, INTACT);
        for lane in (may_buckle & (press * FEW_LINKS as f32).above(safe_load(body_type, pose.half))).lanes() {
            if !inputs.is_judged[slots[lane]] {
                self.loaded.push(slots[lane] as u32);
            }
        }
    }

    #[inline(always)]
    fn write_histories<S: Simd>(
        &mut self,
        inputs: &Inputs,
        picks: &Picks,
        next: &Pairs<S>,
        touches: Mask<S>,
        frozen: Mask<S>,
    ) {
        if !inputs.gives_way && (!inputs.crushes.is_empty() || frozen.any()) {
            for &index in &picks[..S::LANES] {
                self.earlier[index] = self.pairs[index];
            }
        }
        let kept = Pairs {
            friction: next.friction.only(touches),
            elastic: only(touches, next.elastic),
            couple: next.couple.only(touches),
            permanent_set: only(touches, next.permanent_set),
            energy: only(touches, next.energy),
            impact_speed: only(touches, next.impact_speed),
            resistance: only(touches, next.resistance),
            ..*next
        };
        kept.write(touches.simd, self.pairs, picks);
        for lane in frozen.lanes() {
            self.pairs[picks[lane]] = self.earlier[picks[lane]];
        }
    }
}
