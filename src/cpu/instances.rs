//! For each body: what a renderer needs.

use crate::model::Model;
use crate::model::constants::{ABSENT, FREE_FLIGHT, MACRO_STEP, MESH, MESH_SHAPE, SPHERE, STATE};
use crate::model::layout::{Instance, Motion, Pose};

/// A fragment in free flight is drawn where its velocity has taken it by this step.
pub(crate) fn instance(model: &Model, step: u32, pose: &Pose, motion: &Motion) -> Instance {
    let lag = if !pose.flags.has(FREE_FLIGHT) { 0.0 } else { (step % MACRO_STEP) as f32 * model.world.time_step };
    let body_type = &model.body_types[pose.body_type as usize];
    Instance {
        position: pose.cell.as_vec3() * model.setup.unit + pose.offset + motion.velocity * lag,
        state: (pose.flags & STATE).bits(),
        orientation: pose.orientation,
        half: if !pose.flags.has(ABSENT) && !body_type.is(MESH) { pose.half } else { glam::Vec3::ZERO },
        shape: if body_type.is(MESH) { MESH_SHAPE } else { body_type.is(SPHERE).into() },
        velocity: motion.velocity,
        peak_force: motion.peak_force,
    }
}
