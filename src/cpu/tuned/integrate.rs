//! The integrate pass. Each restless body's contacts are summed as the twin sums them, and then eight move at a time.

use super::Tuned;
use super::advance::Moving;
use super::lanes::*;
use super::list::List;
use super::terms::Kinds;
use crate::cpu::awake::Report;
use crate::cpu::common::load::{Contacts, joined};
use crate::cpu::common::sleep::sleeps;
use crate::cpu::integrate::{Outcome, sample, shorten};
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Crush, Kind, Link, Load, Motion, Pose};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The bodies in a task.
const RUN: usize = 128;
/// The most links that are sifted for those that touch before they are summed.
const SIFTED: usize = 32;

/// One task's bodies, from the slot `first`.
pub(super) struct Run<'a> {
    pub model: &'a Model,
    pub step: u32,
    pub first: usize,
    pub poses: &'a mut [Pose],
    pub motions: &'a mut [Motion],
    pub odometers: &'a mut [u32],
    pub bounds: &'a [Bounds],
    pub outcome: Outcome,
    pub escaped: Vec<u32>,
    /// Empty if nothing crushes.
    crushes: &'a [Crush],
    restless: &'a [AtomicBool],
    list: &'a List,
}

impl Tuned {
    pub(super) fn integrate(&mut self) {
        let (step, bodies) = (self.step + 1, self.given.len());
        let runs = (
            self.poses[..bodies].par_chunks_mut(RUN),
            self.motions.par_chunks_mut(RUN),
            self.odometers.par_chunks_mut(RUN),
        );
        let pass = |(index, (poses, motions, odometers))| {
            let first: usize = index * RUN;
            let mut run = Run {
                model: &self.model,
                step,
                first,
                poses,
                motions,
                odometers,
                bounds: &self.bounds[first..],
                outcome: Outcome::default(),
                escaped: Vec::new(),
                crushes: self.crushes.get(first..).unwrap_or_default(),
                restless: &self.restless[first..],
                list: &self.list,
            };
            vectorised!(self.level, simd => run.step(simd));
            (run.outcome, run.escaped)
        };
        let join = |mut low: (Outcome, Vec<u32>), high: (Outcome, Vec<u32>)| {
            low.1.extend(high.1);
            (low.0.join(high.0), low.1)
        };
        let outcome;
        (outcome, self.escaped) = runs.into_par_iter().enumerate().with_max_len(16).map(pass).reduce(Default::default, join);
        (self.step, self.fault) = (step, outcome.fault);
        self.spent = [0, 1, 2].map(|term| self.spent[term].wrapping_add(outcome.spent[term]));
        self.trace.extend(outcome.sample);
    }
}

impl Run<'_> {
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) {
        let mut moving = Moving::<S> { slots: [0; LANES], loads: [Load::default(); LANES], count: 0, kinds: None::<Kinds<S>> };
        let mut touching = [Link::default(); SIFTED];
        for at in 0..self.poses.len() {
            if self.restless[at].load(Relaxed) && self.prepare(at, &mut moving.loads[moving.count], &mut touching) {
                moving.slots[moving.count] = at as u32;
                moving.count += 1;
            }
            if moving.count == LANES || (moving.count > 0 && at + 1 == self.poses.len()) {
                self.advance(simd, &mut moving);
                moving.count = 0;
            }
        }
    }

    /// All that comes before a body moves. Gives whether it does.
    #[inline(always)]
    fn prepare(&mut self, at: usize, load: &mut Load, touching: &mut [Link; SIFTED]) -> bool {
        let (model, pose, motion) = (self.model, &mut self.poses[at], &mut self.motions[at]);
        if pose.flags & RIM != 0 {
            self.restless[at].store(false, Relaxed);
            return false;
        }
        let kind = &model.kinds[pose.kind as usize];
        *load = self.list.load(self.first + at, kind, touching);
        if pose.id == model.setup.rider {
            self.outcome.sample = Some(sample(pose, motion, kind, load, &model.setup));
        }
        let crush = if kind.is(CRUSHABLE) { self.crushes[at] } else { Crush::default() };
        if kind.is(SLEEPS) && sleeps(pose, motion, kind, load, &crush, &model.world) {
            // Its verdict stands until one of its contacts changes.
            self.restless[at].store(pose.flags & DROWSY != 0, Relaxed);
            return false;
        }
        if pose.flags != load.flags | crush.state || crush.state != INTACT {
            shorten(pose, load, &crush);
        }
        true
    }

    #[inline(always)]
    pub(super) fn is_crushable(&self) -> bool {
        !self.crushes.is_empty()
    }

    /// How much of its half-size a body has lost in this step, on all axes.
    #[inline(always)]
    pub(super) fn loss(&self, at: usize) -> f32 {
        self.crushes[at].loss.element_sum()
    }
}

impl List {
    #[inline(always)]
    fn load(&self, slot: usize, kind: &Kind, touching: &mut [Link; SIFTED]) -> Load {
        let (links, contacts) = (self.rows.of(slot), Contacts { contacts: &self.contacts, details: &self.details });
        if kind.chunks > 0 || links.len() > SIFTED {
            return crowded_load(links, kind, &contacts);
        }
        // Whether a pair touches is too hard to predict for a branch.
        let mut count = 0;
        for link in links {
            touching[count % SIFTED] = *link;
            count += usize::from(self.presses[link.index()].to_bits() != 0);
        }
        contacts.load(&touching[..count])
    }
}

#[inline(never)]
fn crowded_load(links: &[Link], kind: &Kind, contacts: &Contacts) -> Load {
    let chunk = |link: &Link| link.partner % kind.chunks.max(1);
    links.chunk_by(|a, b| chunk(a) == chunk(b)).fold(Load::default(), |sum, links| joined(sum, &contacts.load(links)))
}
