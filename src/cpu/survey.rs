//! The first state's contacts and sleepers. It keeps only the pairs that touch, so a large pile needs little memory.

use super::Cpu;
use super::common::contact_load::{Records, links_in};
use super::common::moving::Moving;
use super::common::strikes::Bodies;
use crate::lanes::*;
use crate::model::State;
use crate::model::constants::*;
use crate::model::layout::{Pair, Pose};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What a survey has seen besides the state.
pub(crate) struct Survey {
    pub state: State,
    /// How many pairs of neighbours there are.
    pub pairs: usize,
    /// A pair, among the first in the order of ids, that overlaps too much, and by how much.
    pub too_deep: Option<((u32, u32), f64)>,
}

impl Cpu {
    /// `excess` gives a pair's overlap if it is too much.
    pub(crate) fn survey(mut self, excess: impl Fn(&[Pose], &Pair) -> Option<f64> + Sync) -> Survey {
        self.bounds();
        self.grid();
        let bodies = Bodies { model: &self.model, poses: &self.poses, motions: &self.motions };
        let first_faulty = AtomicUsize::new(usize::MAX);
        let look = |(run, slots): (usize, Vec<u32>)| {
            let (mut count, mut touching, mut first) = (0, Vec::new(), None);
            for slot in slots.into_iter().take_while(|_| run < first_faulty.load(Relaxed)) {
                self.find_partners(slot, |other, child| {
                    let pair = self.carried(slot, other, child);
                    count += 1;
                    if let Some(overlap) = excess(&self.poses, &pair) {
                        let found = (pair.ids(&self.poses), overlap);
                        first = first.into_iter().chain([found]).min_by_key(|found| found.0);
                    } else if bodies.may_touch(&pair) {
                        touching.push((pair.a, pair.b, child));
                    }
                });
                // Bodies that are all in one place would take very long to go through.
                if first.is_some() {
                    first_faulty.fetch_min(run, Relaxed);
                }
            }
            (count, touching, first)
        };
        let seen: Vec<_> = (0..self.poses.len() as u32).into_par_iter().chunks(1024).enumerate().map(look).collect();
        let pairs = seen.iter().map(|part| part.0).sum();
        // A box that starts crushed has dented what it lies against, and the law cuts this set down to that dent.
        let is_crushed = |slot: u32| self.poses.get(slot as usize).is_some_and(|pose| pose.flags & STATE != INTACT);
        let set = |a: u32, b: u32| if is_crushed(a) || is_crushed(b) { 1e9 } else { 0.0 };
        let touching = seen.iter().flat_map(|part| &part.1);
        self.pairs =
            touching.map(|&(a, b, child)| Pair { child, permanent_set: set(a, b), ..Pair::apart(a, b) }).collect();
        let too_deep = seen.into_iter().find_map(|part| part.2);
        (self.bounds, self.grid) = Default::default();
        self.links();
        // What touches at the start has struck nothing.
        let mut strikes = self.strikes.clone();
        self.meshes();
        self.final_contact();
        for (slot, pose) in (0..).zip(&self.poses).filter(|_| self.model.notes_strikes) {
            let (body_type, contacts) = (
                &self.model.body_types[pose.body_type as usize],
                Records { contacts: &self.contacts, details: &self.details },
            );
            if body_type.is(TRACKED) {
                let load =
                    contacts.load_of(links_in(&self.row_starts, &self.links, body_type.rows(slot, &self.model.setup)));
                strikes.note_loads(&[(pose.body_type, load.force, load.torque)], 0);
            }
        }
        self.crush();
        self.put_to_sleep();

        // The first state holds what its contacts store, but their springs have not begun to shear.
        (self.details, self.crushes, self.links) = Default::default();
        let mut state = State {
            poses: self.poses,
            motions: self.motions,
            strikes,
            exposures: self.exposures,
            controller_state: self.controller_state,
            ..State::default()
        };
        state.set_accelerations(&self.model, |slot| self.loads[slot]);
        state.set_contacts(self.pairs.len(), |index| self.pairs[index], &self.contacts);
        state.pairs.iter_mut().for_each(|pair| (pair.friction, pair.couple) = (Vec3::ZERO, Vec3::ZERO));
        Survey { state, pairs, too_deep }
    }

    /// A body that starts still and balanced starts asleep.
    fn put_to_sleep(&mut self) {
        let contacts = Records { contacts: &self.contacts, details: &self.details };
        let model = &self.model;
        self.poses.par_iter_mut().enumerate().for_each(|(slot, pose)| {
            let (body_type, motion) = (&model.body_types[pose.body_type as usize], &self.motions[slot]);
            if !body_type.is(SLEEPS) || [motion.velocity, motion.spin] != [Vec3::ZERO; 2] {
                return;
            }
            let load = contacts.load_of(links_in(&self.row_starts, &self.links, (slot as u32, 1))).widened(SCALAR);
            let body = Moving {
                body_type: &body_type.widened(SCALAR),
                pose: &mut pose.widened(SCALAR),
                motion: &mut motion.widened(SCALAR),
            };
            let is_balanced =
                body.is_balanced(splat(SCALAR, SLEEPING_SHARE), [load.force, load.torque, load.hold], &model.world);
            pose.flags |= ASLEEP.when((is_balanced & !body.yields(&load, &self.crushes[slot].widened(SCALAR))).all());
        });
    }
}
