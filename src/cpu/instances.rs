//! For each body: what a renderer needs, at the index of its id.

use super::Cpu;
use crate::model::constants::{ROUND, STATE};
use crate::model::layout::{Instance, zeroed};

impl Cpu {
    pub(crate) fn instances(&self) -> Vec<Instance> {
        let mut instances = zeroed(self.poses.len());
        for (pose, motion) in self.poses.iter().zip(&self.motions) {
            instances[pose.id as usize] = Instance {
                position: pose.cell.as_vec3() * self.model.setup.unit + pose.offset,
                state: pose.flags & STATE,
                orientation: pose.orientation,
                half: pose.half,
                shape: self.model.kinds[pose.kind as usize].is(ROUND).into(),
                velocity: motion.velocity,
                peak_force: motion.peak_force,
            };
        }
        instances
    }
}
