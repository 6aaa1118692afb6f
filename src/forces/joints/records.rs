//! What the joints' shader and its twin share.

use crate::model::record::records;
use glam::{IVec3, Quat, Vec3};

records! {
    Joint / JointLanes {
        /// Where the world's end is, if a is NONE.
        cell: IVec3,
        /// The ids of its bodies.
        a: u32,
        b: u32,
        /// Its place in `mounts`, and those of its moves and its turns in `freedoms`.
        mount: u32,
        moving: u32,
        turning: u32,
    }

    /// Where a joint is on each of its bodies, in that body's axes.
    Mount / Mounts {
        anchor_a: Vec3,
        breaking_force: f32,
        anchor_b: Vec3,
        /// One over the square of the travel at which a slider is half as stiff; else zero. Far out, its lever on a is long.
        softening: f32,
        frame_a: Quat,
        frame_b: Quat,

    }

    /// A scenario's `Freedom`, with what the step allows.
    Freedom / Freedoms {
        low: Vec3,
        slack: f32,
        high: Vec3,
        stop: f32,
        /// Where it started.
        rest: Vec3,
        stop_damping: f32,
        stiffness: f32,
        damping: f32,
        spare_0: u32,
        spare_1: u32,
    }

    /// What a joint does in this step, and what it has done so far.
    JointState / JointStates {
        /// On b. That on a is its opposite.
        force: Vec3,
        is_broken: u32,
        /// About each body's centre.
        torque_a: Vec3,
        /// The energy that it has spent up to the last fold, and since.
        spent: f32,
        torque_b: Vec3,
        lately_spent: f32,
        /// The dampers' part, in the joint's axes.
        damping_force: Vec3,
        spare_0: u32,
        damping_torque: Vec3,
        spare_1: u32,
    }

    /// A joint, as the body at one end has it.
    JointEnd {
        body: u32,
        /// Twice the joint's index, plus one if this body is b.
        joint: u32,
    }
}
