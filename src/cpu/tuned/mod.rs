//! The CPU's tuned path. It computes what the twins compute, and a test holds it to them.
//!
//! It keeps the bodies sorted by cell, works on eight pairs or bodies at a time, and leaves alone whatever cannot have
//! changed: a pair that is still apart, a sleeper whose contacts are as they were, the neighbours of a body that is still
//! in its bounds.

mod advance;
mod contact;
mod crush;
mod flat;
mod grid;
mod integrate;
mod lanes;
mod law;
mod list;
mod odometer;
mod search;
mod terms;
#[cfg(test)]
mod tests;
mod touch;
mod vectors;

use super::common::law::GROUND_POSE;
use crate::model::constants::{ASLEEP, CRUSHABLE, NONE};
use crate::model::layout::{Bounds, Crush, Motion, Pair, Pose, Sample, zeroed};
use crate::model::{Fault, Model, PassTimes, State};
use fearless_simd::Level;
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

pub(crate) struct Tuned {
    model: Arc<Model>,
    /// The vector instructions to use.
    level: Level,
    is_crushable: bool,
    pub step: u32,
    pub fault: Option<Fault>,
    spent: [i64; 3],
    /// The rider's samples that have not been taken yet.
    pub trace: Vec<Sample>,
    /// Kept only once something has asked for them.
    pub times: Option<PassTimes>,
    /// That of the state it was given, until it takes a step.
    ground_force: Option<DVec3>,
    /// Whether an awake body is next to sleepers that are left out.
    has_strayed: bool,
    /// The bodies that have left their bounds, and the boxes that shortened, in the last step.
    escaped: Vec<u32>,
    shortened: Vec<u32>,

    /// For each of its slots, the one in the state that it was given; and the reverse.
    given: Vec<u32>,
    own: Vec<u32>,
    /// These four have one more entry, for the ground, which is asleep.
    poses: Vec<Pose>,
    motions: Vec<Motion>,
    odometers: Vec<u32>,
    /// Whether a body is awake, or has a contact that has changed since it was last found balanced.
    restless: Vec<AtomicBool>,
    bounds: Vec<Bounds>,
    crushes: Vec<Crush>,
    grid: grid::Grid,
    list: list::List,
}

/// `pair`, with each slot looked up in `slots`.
fn moved(pair: &Pair, slots: &[u32]) -> Pair {
    Pair { a: slots[pair.a as usize], b: slots.get(pair.b as usize).map_or(NONE, |slot| *slot), ..*pair }
}

impl Tuned {
    pub(crate) fn new(model: Arc<Model>, state: &State) -> Self {
        let (bodies, is_crushable) = (state.poses.len(), model.has(CRUSHABLE));
        let (given, mut own) = (search::sorted_by_cell(&state.poses, model.setup.cell_size), vec![0; bodies]);
        (0..).zip(&given).for_each(|(slot, &from)| own[from as usize] = slot);
        let ground = (Pose { kind: model.world.ground, flags: ASLEEP, id: NONE, ..GROUND_POSE }, Motion::default());
        let body = |&from: &u32| (state.poses[from as usize], state.motions[from as usize]);
        let (poses, motions) = given.par_iter().map(body).chain([ground]).unzip();
        let mut tuned = Self {
            model,
            level: Level::new(),
            is_crushable,
            step: state.step,
            fault: None,
            spent: state.spent,
            trace: Vec::new(),
            times: None,
            ground_force: Some(state.ground_force),
            has_strayed: false,
            escaped: Vec::new(),
            shortened: Vec::new(),
            given,
            own: Vec::new(),
            poses,
            motions,
            odometers: zeroed(bodies + 1),
            restless: (0..=bodies).map(|_| AtomicBool::new(true)).collect(),
            bounds: Vec::new(),
            crushes: zeroed(if is_crushable { bodies } else { 0 }),
            grid: grid::Grid::default(),
            list: list::List::default(),
        };
        tuned.search_all(state.pairs.iter().map(|pair| moved(pair, &own)));
        Self { own, ..tuned }
    }

    /// Goes on from another state, with its trace and its times.
    pub(crate) fn restore(&mut self, model: Arc<Model>, state: &State) {
        (self.list, self.poses, self.motions, self.bounds) = Default::default();
        let fresh = Self::new(model, state);
        *self = Self { level: self.level, trace: std::mem::take(&mut self.trace), times: self.times.take(), ..fresh };
    }

    /// Steps until `end_step`, a fault, or an awake body comes next to sleepers that are left out.
    pub(crate) fn advance_to(&mut self, end_step: u32) {
        while self.step < end_step && self.fault.is_none() {
            self.timed("search", Self::search);
            if self.has_strayed {
                return;
            }
            self.timed("contact", Self::contact);
            if self.is_crushable {
                self.timed("crush", Self::crush);
                self.timed("give_way", Self::give_way);
            }
            self.timed("integrate", Self::integrate);
            self.ground_force = None;
        }
    }

    fn search(&mut self) {
        if !self.escaped.is_empty() && !self.search_escaped() {
            self.restore(self.model.clone(), &self.state());
        }
    }

    fn timed(&mut self, name: &'static str, pass: fn(&mut Self)) {
        let started = self.times.is_some().then(Instant::now);
        pass(self);
        if let Some((times, started)) = self.times.as_mut().zip(started) {
            times.add(name, started.elapsed().as_secs_f64());
        }
    }

    /// With each body in the slot in which it was given.
    pub(crate) fn state(&self) -> State {
        let (poses, motions) = (0..self.own.len() as u32).into_par_iter().map(|slot| self.body(slot)).unzip();
        let mut state = State { step: self.step, poses, motions, spent: self.spent, ..State::default() };
        let (list, count) = (&self.list, self.list.watches.len());
        state.set_contacts(count, |index| moved(&list.pairs[index], &self.given), &list.contacts);
        State { ground_force: self.ground_force.unwrap_or(state.ground_force), ..state }
    }

    /// By the slot in which it was given.
    pub(crate) fn body(&self, slot: u32) -> (Pose, Motion) {
        let own = self.own[slot as usize] as usize;
        (self.poses[own], self.motions[own])
    }

    /// The pose may differ in its flags alone.
    pub(crate) fn set_body(&mut self, slot: u32, pose: Pose, motion: Motion) {
        let own = self.own[slot as usize] as usize;
        (self.poses[own], self.motions[own], self.restless[own]) = (pose, motion, true.into());
        self.odometers[own] = self.odometers[own].wrapping_add(1);
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = (&Pose, &Motion)> {
        self.poses.iter().zip(&self.motions).take(self.own.len())
    }

    /// In the last step.
    pub(crate) fn has_shortened(&self) -> bool {
        !self.shortened.is_empty()
    }

    pub(crate) fn has_contact(&self) -> bool {
        self.list.presses[..self.list.watches.len()].iter().any(|press| *press != 0.0)
    }
}
