//! The end of a macro step. It comes seldom, so the twins do the work, and the list is then mended.

use super::displacement_bound::travel_ticks;
use super::{Bodies, Listed, Storage, Tuned};
use crate::cpu::ballistic::update_all;
use crate::cpu::common::moving::added;
use crate::cpu::free_flight::choose;
use crate::lanes::*;
use crate::model::constants::{FREE_FLIGHT, LONG_STEP, MACRO_STEP, ROUNDING, SLOW, SWEEP};

impl Tuned {
    pub(super) fn end_macro_step(&mut self) {
        let (bodies, Storage::Listed(listed)) = (&mut self.bodies, &mut self.contacts) else { return };
        listed.run_slow_bounds(bodies);
        let count = bodies.bounds.len();
        let (poses, motions) = (&mut bodies.poses[..count], &mut bodies.motions[..count]);
        let outcome = update_all((&bodies.model, &bodies.exposures), (bodies.step, MACRO_STEP), poses, motions);
        (self.spent, self.fault) = (added(self.spent, outcome.spent), outcome.fault);
        if self.fault.is_some() {
            return;
        }
        for slot in choose(&bodies.model, bodies.step, (poses, motions), (&mut self.wide.0, &mut self.wide.1)) {
            listed.restless.set(slot as usize, !poses[slot as usize].flags.has(FREE_FLIGHT | SLOW));
            bodies.escaped.push(slot);
        }
        bodies.escaped.sort_unstable();
        bodies.escaped.dedup();
        listed.slow = bodies.slow();
    }
}

impl Bodies {
    pub(super) fn slow(&self) -> Vec<u32> {
        (0..).zip(&*self.poses).filter(|body| body.1.flags.has(SLOW)).map(|body| body.0).collect()
    }
}

impl Listed {
    /// Before a step. The slow fragments are passed over in all but the last step of each long one.
    pub(super) fn rouse_slow(&mut self, bodies: &Bodies) {
        if (bodies.step + 1).is_multiple_of(LONG_STEP) {
            self.run_slow_bounds(bodies);
            self.slow.iter().for_each(|&slot| self.restless.insert(slot as usize));
        }
    }

    /// Runs the displacement bound of each slow fragment by its last long step.
    fn run_slow_bounds(&mut self, Bodies { model, poses, motions, .. }: &Bodies) {
        let span = LONG_STEP as f32 * model.world.time_step;
        for slot in self.slow.iter().map(|&slot| slot as usize) {
            let (half, motion) = (poses[slot].half, &motions[slot]);
            let speed = motion.velocity.length() + SWEEP * motion.spin.length() * half.length();
            let ticks = travel_ticks(splat(SCALAR, speed * span + half.element_sum() * ROUNDING), model.setup.unit)[0];
            self.displacement_bounds[slot] = self.displacement_bounds[slot].wrapping_add(ticks);
        }
    }
}
