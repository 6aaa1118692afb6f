//! The end of a stride. It comes seldom, so the twins do the work, and the list is then mended.

use super::{Storage, Tuned};
use crate::cpu::coast::choose;
use crate::cpu::common::moving::added;
use crate::cpu::leap::leap_all;
use crate::model::constants::{COASTING, STRIDE};

impl Tuned {
    pub(super) fn end_stride(&mut self) {
        let (bodies, Storage::Listed(listed)) = (&mut self.bodies, &mut self.contacts) else { return };
        let count = bodies.bounds.len();
        let (poses, motions) = (&mut bodies.poses[..count], &mut bodies.motions[..count]);
        let outcome = leap_all(&bodies.model, (bodies.step, STRIDE), poses, motions);
        (self.spent, self.fault) = (added(self.spent, outcome.spent), outcome.fault);
        if self.fault.is_some() {
            return;
        }
        for slot in choose(&bodies.model, bodies.step, (poses, motions), (&mut self.wide.0, &mut self.wide.1)) {
            listed.restless[slot as usize] = (!poses[slot as usize].flags.has(COASTING)).into();
            bodies.escaped.push(slot);
        }
        bodies.escaped.sort_unstable();
        bodies.escaped.dedup();
    }
}
