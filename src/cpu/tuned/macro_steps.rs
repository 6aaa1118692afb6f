//! The end of a macro step. It comes seldom, so the twins do the work, and the list is then mended.

use super::{Storage, Tuned};
use crate::cpu::ballistic::update_all;
use crate::cpu::common::moving::added;
use crate::cpu::free_flight::choose;
use crate::model::constants::{FREE_FLIGHT, MACRO_STEP};

impl Tuned {
    pub(super) fn end_macro_step(&mut self) {
        let (bodies, Storage::Listed(listed)) = (&mut self.bodies, &mut self.contacts) else { return };
        let count = bodies.bounds.len();
        let (poses, motions) = (&mut bodies.poses[..count], &mut bodies.motions[..count]);
        let outcome = update_all(&bodies.model, (bodies.step, MACRO_STEP), poses, motions);
        (self.spent, self.fault) = (added(self.spent, outcome.spent), outcome.fault);
        if self.fault.is_some() {
            return;
        }
        for slot in choose(&bodies.model, bodies.step, (poses, motions), (&mut self.wide.0, &mut self.wide.1)) {
            listed.restless[slot as usize] = (!poses[slot as usize].flags.has(FREE_FLIGHT)).into();
            bodies.escaped.push(slot);
        }
        bodies.escaped.sort_unstable();
        bodies.escaped.dedup();
    }
}
