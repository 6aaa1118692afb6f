//! For each body: the sum of the force models' forces.

use super::Cpu;
use crate::model::Crowd;
use crate::model::layout::Load;
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn forces(&mut self) {
        let Self { model, step, poses, motions, slots, controller_state, exposures, loads, .. } = self;
        let crowd = Crowd { model, step: *step, poses, motions, slots, controller_state, exposures };
        loads.par_iter_mut().enumerate().for_each(|(slot, load)| load.renew(crowd.load(slot)));
    }
}

impl Load {
    /// Takes the forces of `next`, and keeps its history.
    pub(super) fn renew(&mut self, next: Self) {
        *self = Self { earlier: self.earlier, has_earlier: self.has_earlier, ..next };
    }
}
