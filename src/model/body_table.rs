//! Bodies that come and go. Each id has its slot for the whole run, and no other body ever takes that id. A slot is free
//! while it is `ABSENT`: its body is in no grid, pair or ledger, and the step passes over it.

use super::State;
use super::constants::{ABSENT, STATE};
use super::layout::{Motion, Pose};

/// Each body must be in the slot of its id.
impl State {
    /// Fills the free slot of the pose's id.
    pub(crate) fn insert_body(&mut self, pose: Pose, motion: Motion) {
        self.poses[pose.id as usize] = Pose { flags: pose.flags & STATE, ..pose };
        self.motions[pose.id as usize] = Motion { last_moved: self.step, ..motion };
    }

    /// Frees its slot, and drops its contacts.
    pub(crate) fn remove_body(&mut self, id: u32) {
        let flags = &mut self.poses[id as usize].flags;
        *flags = *flags & STATE | ABSENT;
        self.pairs.retain(|pair| pair.a != id && pair.b != id);
    }
}
