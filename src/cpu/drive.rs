//! For each driven body: puts it exactly where its motion has it, since `integrate` rounds as it moves a body.

use crate::model::Model;
use crate::model::layout::{DrivenPose, Motion, Pose};

/// `slot` gives the slot of an id.
pub(crate) fn drive(
    model: &Model,
    step: u32,
    (poses, motions): (&mut [Pose], &mut [Motion]),
    slot: impl Fn(u32) -> u32,
) {
    for DrivenPose { cell, id, offset, orientation, velocity, spin, .. } in model.driven_poses(step) {
        let (pose, motion) = (&mut poses[slot(id) as usize], &mut motions[slot(id) as usize]);
        (pose.cell, pose.offset, pose.orientation) = (cell, offset, orientation);
        (motion.velocity, motion.spin) = (velocity, spin);
    }
}
