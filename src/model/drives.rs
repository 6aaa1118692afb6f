//! Where the driven bodies are at each step. The host works that out in double precision, for both back ends.

use super::Model;
use super::layout::{DrivenPose, Pose};

impl Model {
    /// Of each driven body once this many steps are done, with its velocity and spin in the next.
    pub(crate) fn driven_poses(&self, step: u32) -> impl Iterator<Item = DrivenPose> {
        let [now, next] = [0.0, 1.0].map(|ahead| (f64::from(step) + ahead) * self.time_step);
        self.drives.iter().map(move |(id, drive)| {
            let ((centre, orientation), (velocity, spin)) = (drive.at(now), drive.rates(now, next));
            let (cell, offset) = Pose::locate(self.period.wrapped(centre), self.setup.unit);
            let (orientation, velocity, spin) = (orientation.as_quat(), velocity.as_vec3(), spin.as_vec3());
            DrivenPose { cell, id: *id, offset, orientation, velocity, spin, ..DrivenPose::default() }
        })
    }

    /// The step at which the last drive stops for good. A conveyor never does.
    pub(crate) fn driven_until(&self) -> u32 {
        self.drives.iter().map(|(_, drive)| (drive.end() / self.time_step).ceil() as u32).max().unwrap_or(0)
    }
}
