//! For each body: the sum of the stages' forces.

use super::Cpu;
use super::awake::for_each_awake;
use crate::model::Crowd;
use crate::model::layout::Push;

impl Cpu {
    pub(crate) fn forces(&mut self) {
        if self.model.has_loads() {
            let crowd = Crowd {
                model: &self.model,
                step: self.step,
                poses: &self.poses,
                motions: &self.motions,
                slots: &self.slots,
                memory: &self.memory,
            };
            for_each_awake(&self.awake, &mut self.pushes, &|slot, push: &mut Push, (): &mut ()| {
                push.renew(crowd.push(slot))
            });
        }
    }
}

impl Push {
    /// Takes the forces of `next`, and keeps its history.
    pub(super) fn renew(&mut self, next: Self) {
        *self = Self { earlier: self.earlier, has_earlier: self.has_earlier, ..next };
    }
}
