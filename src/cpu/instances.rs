//! For each body: what a renderer needs.

use crate::model::Model;
use crate::model::constants::{ROUND, STATE};
use crate::model::layout::{Instance, Motion, Pose};

pub(crate) fn instance(model: &Model, pose: &Pose, motion: &Motion) -> Instance {
    Instance {
        position: pose.cell.as_vec3() * model.setup.unit + pose.offset,
        state: pose.flags & STATE,
        orientation: pose.orientation,
        half: pose.half,
        shape: model.kinds[pose.kind as usize].is(ROUND).into(),
        velocity: motion.velocity,
        peak_force: motion.peak_force,
    }
}
