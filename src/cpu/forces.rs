//! For each body: the sum of the force models' forces.

use super::Cpu;
use super::awake::for_each_awake;
use crate::model::Crowd;
use crate::model::layout::Load;

impl Cpu {
    pub(crate) fn forces(&mut self) {
        if self.model.has_loads() {
            let crowd = Crowd {
                model: &self.model,
                step: self.step,
                poses: &self.poses,
                motions: &self.motions,
                slots: &self.slots,
                controller_state: &self.controller_state,
            };
            for_each_awake(&self.awake, &mut self.loads, &|slot, load: &mut Load, (): &mut ()| {
                load.renew(crowd.load(slot))
            });
        }
    }
}

impl Load {
    /// Takes the forces of `next`, and keeps its history.
    pub(super) fn renew(&mut self, next: Self) {
        *self = Self { earlier: self.earlier, has_earlier: self.has_earlier, ..next };
    }
}
