//! Bodies that come and go. Each of the scenario's own has its slot for the whole run. That slot is free while it is `ABSENT`:
//! its body is in no grid, pair or ledger, and the step passes over it. Poured bodies follow those, with no gaps.

use super::State;
use super::constants::{ABSENT, CONDITION, NONE};
use super::layout::{Acceleration, Motion, Pose};
use glam::Vec3;

/// Each body must be in the slot of its id.
impl State {
    /// Fills the free slot of the pose's id.
    pub(crate) fn insert_body(&mut self, pose: Pose, motion: Motion) {
        self.poses[pose.id as usize] = Pose { flags: pose.flags & CONDITION, ..pose };
        self.motions[pose.id as usize] = Motion { last_moved: self.step, ..motion };
    }

    /// Adds a body after all the others.
    pub(crate) fn push_body(&mut self, pose: Pose, motion: Motion, has_acceleration: bool) {
        self.poses.push(Pose { id: self.poses.len() as u32, ..pose });
        self.motions.push(Motion { last_moved: self.step, ..motion });
        self.accelerations.extend(has_acceleration.then(Acceleration::default));
    }

    /// Drops these bodies and their contacts. The `own` first ones keep their slots, and the rest close up.
    pub(crate) fn remove_bodies(&mut self, is_removed: &[bool], own: u32) {
        let kept =
            Vec::from_iter((0..self.poses.len() as u32).filter(|slot| *slot < own || !is_removed[*slot as usize]));
        let (mut slots, mut rest) = (vec![NONE; self.poses.len()], self.emptied());
        rest.append_bodies(self, &kept);
        for (slot, pose) in (0..).zip(&mut rest.poses) {
            if is_removed[pose.id as usize] {
                pose.flags = pose.flags & CONDITION | ABSENT;
                if let Some(gauge) = rest.strikes.gauges.get_mut(pose.body_type as usize) {
                    gauge.note(Vec3::ZERO, Vec3::ZERO, self.step);
                }
            }
            (slots[pose.id as usize], pose.id) = (slot, slot);
        }
        let is_there = |slot: u32| is_removed.get(slot as usize) != Some(&true);
        rest.pairs = self
            .pairs
            .iter()
            .filter(|pair| is_there(pair.a) && is_there(pair.b))
            .map(|pair| pair.moved(&slots))
            .collect();
        *self = rest;
    }

    /// Frees its slot, and drops its contacts.
    pub(crate) fn remove_body(&mut self, id: u32) {
        let flags = &mut self.poses[id as usize].flags;
        *flags = *flags & CONDITION | ABSENT;
        if let Some(gauge) = self.strikes.gauges.get_mut(self.poses[id as usize].body_type as usize) {
            gauge.note(Vec3::ZERO, Vec3::ZERO, self.step);
        }
        self.pairs.retain(|pair| pair.a != id && pair.b != id);
    }
}
