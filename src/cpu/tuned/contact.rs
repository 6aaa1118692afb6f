//! The contact pass, over the pairs that are due, a register of like shapes at a time.

use super::lanes::*;
use super::law::{self, Histories, Outcomes, Sides};
use super::list::*;
use super::odometer::{gap_ticks, is_due};
use super::terms::Terms;
use super::touch::{self, Meeting, Poses, Touches};
use super::vectors::Vectors;
use super::{Bodies, Listed};
use crate::cpu::common::law::Bodies as Twin;
use crate::cpu::common::touch::Touch;
use crate::model::constants::*;
use crate::model::layout::{Contact, Detail, Pair};
use glam::Vec3;
use rayon::prelude::*;
use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The pairs in a task. Fewer are not worth another thread; and clipped ones lie together, so more would load one.
const SHORTEST_RUN: usize = 128;
const LONGEST_RUN: usize = 512;

/// What every task reads.
struct Scene<'a> {
    twin: Twin<'a>,
    odometers: &'a [u32],
    restless: &'a [AtomicBool],
    crushes: bool,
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
        let twin = Twin { model: &bodies.model, poses: &bodies.poses, motions: &bodies.motions };
        let scene =
            Scene { twin, odometers: &self.odometers, restless: &self.restless, crushes: !self.crushes.is_empty() };
        let List { watches, presses, pairs, earlier, contacts, details, .. } = &mut self.list;
        let length = (watches.len() / (8 * rayon::current_num_threads())).clamp(SHORTEST_RUN, LONGEST_RUN);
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
            vectorised!(bodies.arch, simd => run.step(simd, &scene));
            run.fresh.iter_mut().for_each(|at| *at += index * length);
            run.fresh
        };
        runs.into_par_iter().enumerate().with_max_len(4).map(pass).reduce(Vec::new, |low, high| [low, high].concat())
    }
}

/// The two bodies of the pair in each lane.
struct Ends {
    a: Picks,
    b: Picks,
}

impl Run<'_> {
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let (mut due, mut count, mut present) = ([0; LONGEST_RUN], 0, 0);
        for (index, watch) in (0..).zip(&*self.watches) {
            due[count % LONGEST_RUN] = index;
            count +=
                usize::from(is_due(watch.due, scene.odometers[watch.a as usize], scene.odometers[watch.b as usize]));
            present |= watch.shapes | u32::from(watch.shapes == 0) << 31;
        }
        let (mut rest, mut terms) = (&mut due[..count], None);
        for shapes in [SPHERES, BOXES, BOX_AND_SPHERE, SPHERE_ON_GROUND, BOX_ON_GROUND] {
            let alike = match present & shapes {
                0 => continue,
                _ if present == shapes => std::mem::take(&mut rest),
                _ => take_where(&mut rest, |index| self.watches[index].shapes == shapes),
            };
            vectorised!(simd => match shapes {
                SPHERES => self.solve::<S, SPHERES>(simd, scene, alike, &mut terms),
                BOX_AND_SPHERE => self.solve::<S, BOX_AND_SPHERE>(simd, scene, alike, &mut terms),
                SPHERE_ON_GROUND => self.solve::<S, SPHERE_ON_GROUND>(simd, scene, alike, &mut terms),
                BOX_ON_GROUND => self.solve::<S, BOX_ON_GROUND>(simd, scene, alike, &mut terms),
                _ => {
                    let near = self.sift(simd, scene, alike);
                    self.solve::<S, BOXES>(simd, scene, near, &mut terms);
                }
            });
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
    fn defer<S: Simd>(&mut self, scene: &Scene, picks: &Picks, gap: Floats<S>, frozen: Mask<S>) {
        let ticks = gap_ticks(gap, scene.twin.model.setup.unit) + flag(frozen, 1);
        for lane in 0..S::LANES {
            let watch = &mut self.watches[picks[lane]];
            let reading = scene.odometers[watch.a as usize].wrapping_add(scene.odometers[watch.b as usize]);
            watch.due = reading.wrapping_add(ticks[lane]);
        }
    }

    /// Of these pairs of boxes, gives those that touched, and those that no axis parts.
    #[inline(always)]
    fn sift<'a, S: Simd>(&mut self, simd: S, scene: &Scene, indices: &'a mut [u32]) -> &'a [u32] {
        let mut count = take_where(&mut &mut *indices, |index| self.presses[index] != 0.0).len();
        for first in (count..indices.len()).step_by(S::LANES) {
            let (picks, lanes) = (picks::<S>(&indices[first..]), S::LANES.min(indices.len() - first));
            let (ends, poses) = (self.ends::<S>(&picks), scene.twin.poses);
            let (a, b) = (Poses::read(&picked(simd, poses, &ends.a)), Poses::read(&picked(simd, poses, &ends.b)));
            let (is_clear, gap) = Meeting::new(&a, &b, a.line_to(&b, scene.twin.model.setup.unit)).clearance();
            self.defer(scene, &picks, gap, has(a.flags & b.flags, ASLEEP));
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
        scene: &Scene,
        indices: &[u32],
        cache: &mut Option<Terms<S>>,
    ) {
        let Twin { model, poses, motions } = scene.twin;
        for indices in indices.chunks(S::LANES) {
            let picks = &picks::<S>(indices);
            let ends = self.ends::<S>(picks);
            let (a, b) = (Poses::read(&picked(simd, poses, &ends.a)), Poses::read(&picked(simd, poses, &ends.b)));
            let (terms, old) =
                (Terms::cached(cache, model, a.kind, b.kind), Histories::read(&picked(simd, self.pairs, picks)));
            let apart = match SHAPES {
                SPHERE_ON_GROUND | BOX_ON_GROUND => Vectors::splat(simd, Vec3::ZERO),
                _ => a.line_to(&b, model.setup.unit),
            };
            let mut touch = match SHAPES {
                SPHERES => touch::spheres(terms.a.radius, terms.b.radius, apart, Mask::splat(simd, false)),
                SPHERE_ON_GROUND => touch::spheres_on_ground(terms.a.radius, a.height(model.setup.unit)),
                BOXES => {
                    touch::boxes(simd, [&a, &b], apart, old.face, [terms.a.are(CRUSHABLE), terms.b.are(CRUSHABLE)])
                }
                BOX_ON_GROUND => touch::boxes_on_ground(simd, &a, a.height(model.setup.unit)),
                _ => Touches::unsolved(simd),
            };
            if touch.unsolved.any() {
                let (mut mended, mut last) = (touch, Touch::default());
                for lane in touch.unsolved.lanes() {
                    if lane < indices.len() {
                        last = twin_touch(&scene.twin, &self.pairs[picks[lane]]);
                    }
                    mended.set_lane(lane, &last);
                }
                touch = mended;
            }
            let [a, b] = &[
                Sides::new(&terms.a, &a, &picked(simd, motions, &ends.a)),
                Sides::new(&terms.b, &b, &picked(simd, motions, &ends.b)),
            ];
            let next = match SHAPES {
                SPHERES | SPHERE_ON_GROUND => law::forces::<S, false>([a, b], apart, &touch, &old, terms, &model.world),
                _ => law::forces::<S, true>([a, b], apart, &touch, &old, terms, &model.world),
            };
            let (frozen, has_history) = (has(a.pose.flags & b.pose.flags, ASLEEP), !old.face.equals(0));
            let touches = !touch.face.equals(0) & (has_history | !frozen);
            for (slots, body) in [(&ends.a, a), (&ends.b, b)] {
                for lane in ((touches | has_history) & (body.pose.flags & (ASLEEP | RIM)).equals(ASLEEP)).lanes() {
                    scene.restless[slots[lane]].store(true, Relaxed);
                }
            }
            if model.notes_strikes {
                let fresh = (touches & !has_history).lanes().take_while(|&lane| lane < indices.len());
                self.fresh.extend(fresh.map(|lane| picks[lane]));
            }
            self.defer(scene, picks, touch.gap, frozen);
            self.write_contacts(picks, &touch, &next, touches, frozen);
            self.write_histories(scene, picks, &next, touches, frozen);
            let press =
                touches.select(next.buckling.max(LEAST_PRESS), only(frozen & has_history, splat(simd, -LEAST_PRESS)));
            for lane in 0..S::LANES {
                self.presses[picks[lane]] = press[lane];
            }
        }
    }

    #[inline(always)]
    fn write_contacts<S: Simd>(
        &mut self,
        picks: &Picks,
        touch: &Touches<S>,
        next: &Outcomes<S>,
        touches: Mask<S>,
        frozen: Mask<S>,
    ) {
        let (simd, flags) = (next.push.simd, only(touches, (next.flags | flag(frozen, FROZEN)).floats()));
        write(self.contacts, picks, offset_of!(Contact, normal), touch.normal.and(flags));
        write(self.contacts, picks, offset_of!(Contact, lever_a), touch.point.and(next.push));
        write(self.contacts, picks, offset_of!(Contact, lever_b), next.lever_b.and(next.push - next.history.elastic));
        write(self.contacts, picks, offset_of!(Contact, friction), next.friction.and(touch.overlap));
        if next.has_details {
            let zero = splat(simd, 0.0);
            write(self.details, picks, offset_of!(Detail, elastic_couple), next.elastic_couple.and(next.trial));
            write(self.details, picks, offset_of!(Detail, damping_couple), next.damping_couple.and(next.relief));
            write(self.details, picks, offset_of!(Detail, friction_couple), next.friction_couple.and(next.buckling));
            write(self.details, picks, offset_of!(Detail, crush_work), [zero, next.set_work, zero, zero]);
        }
    }

    #[inline(always)]
    fn write_histories<S: Simd>(
        &mut self,
        scene: &Scene,
        picks: &Picks,
        next: &Outcomes<S>,
        touches: Mask<S>,
        frozen: Mask<S>,
    ) {
        let (history, keeps) = (&next.history, scene.crushes || frozen.any());
        if keeps {
            for &index in &picks[..S::LANES] {
                self.earlier[index] = self.pairs[index];
            }
        }
        let friction = history.friction.only(touches).and(only(touches, history.elastic));
        write(self.pairs, picks, offset_of!(Pair, friction), friction);
        if next.has_details {
            let couple = history.couple.only(touches).and(only(touches, history.permanent_set));
            write(self.pairs, picks, offset_of!(Pair, couple), couple);
        }
        let (face, energy) = (history.face, only(touches, history.energy));
        for lane in 0..S::LANES {
            let pair = &mut self.pairs[picks[lane]];
            (pair.face, pair.energy) = (face[lane], energy[lane]);
        }
        for lane in frozen.lanes() {
            self.pairs[picks[lane]] = self.earlier[picks[lane]];
        }
    }
}

/// Tilted boxes are clipped one pair at a time, and so is a box with a sphere.
#[inline(never)]
fn twin_touch(twin: &Twin, pair: &Pair) -> Touch {
    twin.touch(pair).map(|found| found.1).unwrap_or_default()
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
