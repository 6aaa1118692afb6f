//! One quantity of every body, as an array.

use super::body::Kinematics;
use super::{CrushState, Simulation};
use crate::error::Result;
use crate::model::constants::{MESH, VERLET};
use crate::model::layout::{Motion, Pose};

/// Each array has an entry for each of [`Self::ids`], with the value that [`Self::bodies`] would give, at far less cost.
impl Simulation {
    /// Every body's position.
    pub fn positions(&mut self) -> Result<Vec<[f64; 3]>> {
        self.column(false, [0.0; 3], |body| body.position().into())
    }

    /// Every body's velocity.
    pub fn velocities(&mut self) -> Result<Vec<[f64; 3]>> {
        self.column(true, [0.0; 3], |body| body.velocity().into())
    }

    /// Every body's orientation.
    pub fn orientations(&mut self) -> Result<Vec<[f64; 4]>> {
        self.column(false, [0.0; 4], |body| body.orientation().into())
    }

    /// Every body's angular velocity.
    pub fn angular_velocities(&mut self) -> Result<Vec<[f64; 3]>> {
        self.column(true, [0.0; 3], |body| body.spin().into())
    }

    /// Every body's present size.
    pub fn sizes(&mut self) -> Result<Vec<[f64; 3]>> {
        self.column(false, [0.0; 3], |body| body.size().into())
    }

    /// How far every body has been crushed.
    pub fn states(&mut self) -> Result<Vec<CrushState>> {
        self.column(false, CrushState::Intact, |body| CrushState::of(body.pose, body.model))
    }

    /// Every body's mass.
    pub fn masses(&self) -> Vec<f64> {
        (0..self.body_count()).map(|place| self.group_at(place).mass).collect()
    }

    fn column<T: Copy>(&mut self, with_motions: bool, blank: T, of: impl Fn(Kinematics) -> T) -> Result<Vec<T>> {
        self.check_fault()?;
        let (model, scene) = (self.model.clone(), self.scene.clone());
        let mut column = vec![blank; self.body_count() as usize];
        let mut write = |pose: &Pose, motion: &Motion| {
            let mesh = model.body_types[pose.body_type as usize].is(MESH).then(|| scene.group_of(pose.id));
            column[pose.id as usize] = of(Kinematics { model: &model, pose, motion, mesh });
        };
        if model.has_free_flight || with_motions && model.setup.integrator == VERLET {
            let bodies = self.present_bodies(&Vec::from_iter(0..model.setup.bodies))?;
            bodies.iter().for_each(|(pose, motion)| write(pose, motion));
        } else if self.body_count() > 0 {
            self.engine.visit(with_motions, write)?;
        }
        Ok(column)
    }
}
