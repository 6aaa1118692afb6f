//! The contact and give-way passes, over the pairs that are due, a register of like shapes at a time.

use super::cache::{self, TermCache};
use super::displacement_bound::{gap_ticks, is_due};
use super::list::*;
use super::{Bodies, Listed};
use crate::cpu::common::boxes::Placing;
use crate::cpu::common::law::{Sides, forces};
use crate::cpu::common::manifold::{BOXES, SHAPE_PAIRS, manifold_of, with_shapes};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::*;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The pairs in a task. Fewer are not worth another thread; and clipped ones lie together, so more would load one.
const SHORTEST_RUN: usize = 128;
const LONGEST_RUN: usize = 512;
/// Fewer pairs that give way are not worth another thread.
const GIVING_GRAIN: usize = 24;

/// What every task reads.
struct Inputs<'a> {
    bodies: &'a Bodies,
    displacement_bounds: &'a [u32],
    restless: &'a [AtomicBool],
    /// Empty if nothing crushes.
    crushes: &'a [Crush],
    gives_way: bool,
}

/// One task's part of each of the list's arrays.
struct Run<'a> {
    watches: &'a mut [Watch],
    presses: &'a mut [f32],
    pairs: &'a mut [Pair],
    earlier: &'a mut [Pair],
    contacts: &'a mut [Contact],
    details: &'a mut [Detail],
    /// Those that have begun to touch, if the model notes strikes.
    fresh: Vec<usize>,
}

impl Listed {
    /// Gives the pairs that have begun to touch, if the model notes strikes.
    pub(super) fn contact(&mut self, bodies: &Bodies) -> Vec<usize> {
        self.over_runs(bodies, None)
    }

    /// The pairs of the boxes that have shortened, again.
    pub(super) fn give_way(&mut self, bodies: &Bodies) {
        let links = self.shortened.iter().flat_map(|&slot| self.list.rows.of(slot as usize));
        let mut indices =
            Vec::from_iter(links.map(Link::index).filter(|&at| self.list.contacts[at].flags.has(DETAILED)));
        indices.sort_unstable();
        indices.dedup();
        if !indices.is_empty() {
            self.over_runs(bodies, Some(&indices));
        }
    }

    /// Over the pairs that give way, if they are given; or else over those that are due.
    fn over_runs(&mut self, bodies: &Bodies, giving: Option<&[usize]>) -> Vec<usize> {
        let Self { displacement_bounds, restless, crushes, .. } = self;
        let inputs = Inputs { bodies, displacement_bounds, restless, crushes, gives_way: giving.is_some() };
        let List { watches, presses, pairs, earlier, contacts, details, .. } = &mut self.list;
        let length = (watches.len() / (8 * rayon::current_num_threads())).clamp(SHORTEST_RUN, LONGEST_RUN);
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
            let mut run = Run { watches, presses, pairs, earlier, contacts, details, fresh: Vec::new() };
            let own = giving.map(|all| {
                &all[all.partition_point(|at| *at < index * length)
                    ..all.partition_point(|at| *at < (index + 1) * length)]
            });
            if own.is_none_or(|own| !own.is_empty()) {
                vectorised!(bodies.arch, simd => run.step(simd, &inputs, own.map(|own| (own, index * length))));
            }
            run.fresh.iter_mut().for_each(|at| *at += index * length);
            run.fresh
        };
        // Few runs have a pair that gives way.
        let (least, most) = giving.map_or((1, 4), |all| ((count * GIVING_GRAIN / all.len()).max(1), usize::MAX));
        runs.into_par_iter()
            .enumerate()
            .with_min_len(least)
            .with_max_len(most)
            .map(pass)
            .reduce(Vec::new, |low, high| [low, high].concat())
    }
}

/// The two bodies of the pair in each lane.
struct Ends {
    a: Picks,
    b: Picks,
}

impl Run<'_> {
    /// `giving` has the indices in the whole list of the pairs that give way, and that of this run's first.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, inputs: &Inputs, giving: Option<(&[usize], usize)>) {
        let (mut due, mut count, mut present) = ([0; LONGEST_RUN], 0, 0);
        if let Some((indices, first)) = giving {
            for &index in indices {
                (due[count], count, present) =
                    ((index - first) as u32, count + 1, present | self.watches[index - first].shapes);
            }
        } else {
            for (index, watch) in (0..).zip(&*self.watches) {
                due[count % LONGEST_RUN] = index;
                count += usize::from(is_due(
                    watch.due,
                    inputs.displacement_bounds[watch.a as usize],
                    inputs.displacement_bounds[watch.b as usize],
                ));
                present |= watch.shapes | u32::from(watch.shapes == 0) << 31;
            }
        }
        let (mut rest, mut terms) = (&mut due[..count], None);
        for shapes in SHAPE_PAIRS {
            let alike = match present & shapes {
                0 => continue,
                _ if present & !CLIPPED == shapes => std::mem::take(&mut rest),
                _ => take_where(&mut rest, |index| self.watches[index].shapes & shapes != 0),
            };
            if present & CLIPPED != 0 {
                take_where(&mut &mut *alike, |index| self.watches[index].shapes == shapes);
            }
            let near =
                if shapes == BOXES && !inputs.gives_way { self.compact_stream(simd, inputs, alike) } else { alike };
            with_shapes!(shapes, SHAPES => vectorised!(simd => self.solve::<S, SHAPES>(simd, inputs, near, &mut terms)));
        }
    }

    #[inline(always)]
    fn ends<S: Simd>(&self, picks: &Picks) -> Ends {
        let mut ends = Ends { a: [0; MOST_LANES], b: [0; MOST_LANES] };
        for (lane, &index) in picks[..S::LANES].iter().enumerate() {
            let watch = &self.watches[index];
            (ends.a[lane], ends.b[lane]) = (watch.a as usize, watch.b as usize);
        }
        ends
    }

    /// Leaves each pair alone until its bodies have moved by its gap, or, if both sleep, until one wakes.
    #[inline(always)]
    fn defer<S: Simd>(&mut self, inputs: &Inputs, picks: &Picks, gap: Floats<S>, frozen: Mask<S>) {
        let ticks = gap_ticks(gap, inputs.bodies.model.setup.unit) + frozen.bits_where(1);
        for lane in 0..S::LANES {
            let watch = &mut self.watches[picks[lane]];
            let reading =
                inputs.displacement_bounds[watch.a as usize].wrapping_add(inputs.displacement_bounds[watch.b as usize]);
            watch.due = reading.wrapping_add(ticks[lane]);
        }
    }

    /// Of these pairs of boxes, gives those that touched, and those that no axis parts.
    #[inline(always)]
    fn compact_stream<'a, S: Simd>(&mut self, simd: S, inputs: &Inputs, indices: &'a mut [u32]) -> &'a [u32] {
        let mut count = take_where(&mut &mut *indices, |index| self.presses[index] != 0.0).len();
        for first in (count..indices.len()).step_by(S::LANES) {
            let (picks, lanes) = (picks::<S>(&indices[first..]), S::LANES.min(indices.len() - first));
            let (ends, poses) = (self.ends::<S>(&picks), &inputs.bodies.poses);
            let (a, b) = (Poses::read(simd, poses, &ends.a), Poses::read(simd, poses, &ends.b));
            let (is_clear, gap) = Placing::new(&a, &b, a.line_to(&b, inputs.bodies.model.setup.unit)).clearance();
            self.defer(inputs, &picks, gap, a.flags.has(ASLEEP) & b.flags.has(ASLEEP));
            for lane in (!is_clear).lanes().take_while(|&lane| lane < lanes) {
                (indices[count], count) = (picks[lane] as u32, count + 1);
            }
        }
        &indices[..count]
    }

    #[inline(always)]
    fn solve<S: Simd, const SHAPES: u32>(
        &mut self,
        simd: S,
        inputs: &Inputs,
        indices: &[u32],
        cache: &mut TermCache<S>,
    ) {
        let Bodies { model, poses, motions, .. } = inputs.bodies;
        for indices in indices.chunks(S::LANES) {
            let picks = &picks::<S>(indices);
            let ends = self.ends::<S>(picks);
            let (a, b) = (&Poses::read(simd, poses, &ends.a), &Poses::read(simd, poses, &ends.b));
            let terms = cache::terms(cache, model, a.body_type, b.body_type);
            let old = Pairs::read(simd, if inputs.gives_way { self.earlier } else { self.pairs }, picks);
            let found = manifold_of::<S, SHAPES>([a, b], terms, old.face, model.setup.unit);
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
            let (next, manifold) = (forces::<S, SHAPES>(sides, &found, &old, losses, terms, &model.world), &found.1);
            let frozen = a.flags.has(ASLEEP) & b.flags.has(ASLEEP) & Mask::splat(simd, !inputs.gives_way);
            let has_history = !old.face.equals(0);
            let touches = manifold.touches() & (has_history | !frozen);
            for (slots, pose) in [(&ends.a, a), (&ends.b, b)] {
                for lane in ((touches | has_history) & pose.flags.is(ASLEEP | RIM | STATIC, ASLEEP)).lanes() {
                    inputs.restless[slots[lane]].store(true, Relaxed);
                }
            }
            if model.notes_strikes {
                let fresh = (touches & !has_history).lanes().take_while(|&lane| lane < indices.len());
                self.fresh.extend(fresh.map(|lane| picks[lane]));
            }
            self.defer(inputs, picks, manifold.gap, frozen);
            let flags = touches.select(next.contact.flags.with(FROZEN, frozen), ContactFlags::empty().widened(simd));
            Contacts { flags, ..next.contact }.write(simd, self.contacts, picks);
            if flags.has(DETAILED).any() {
                next.detail.write(simd, self.details, picks);
            }
            self.write_histories(inputs, picks, &next.pair, touches, frozen);
            let press = touches
                .select(next.detail.buckling.max(LEAST_PRESS), only(frozen & has_history, splat(simd, -LEAST_PRESS)));
            let shapes = manifold.is_clipped.bits_where(CLIPPED) | SHAPES;
            for lane in 0..S::LANES {
                (self.presses[picks[lane]], self.watches[picks[lane]].shapes) = (press[lane], shapes[lane]);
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

/// Moves the indices that pass to the front, with no branch, and splits them off.
#[inline(always)]
fn take_where<'a>(indices: &mut &'a mut [u32], passes: impl Fn(usize) -> bool) -> &'a mut [u32] {
    let (all, mut count) = (std::mem::take(indices), 0);
    for at in 0..all.len() {
        let passed = passes(all[at] as usize);
        all.swap(count, at);
        count += usize::from(passed);
    }
    let taken;
    (taken, *indices) = all.split_at_mut(count);
    taken
}
