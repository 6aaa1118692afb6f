//! A body as tracks, exports and reports record it.

use super::single;
use crate::scenario::Scene;
use crate::scenario::mesh::Corners;
use crate::scenario::rig::Cord;
use crate::simulation::{BodyState, CrushState, Shape};
use glam::{DVec3, Quat};
use serde::{Deserialize, Serialize};

/// A run's history stores these fields in this order.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Particle {
    pub id: u32,
    pub shape: Shape,
    pub state: CrushState,
    pub position: [f64; 3],
    pub size: [f32; 3],
    pub orientation: [f32; 4],
    pub velocity: [f32; 3],
    pub spin: [f32; 3],
}

impl From<BodyState> for Particle {
    fn from(body: BodyState) -> Self {
        Self {
            id: body.id,
            shape: body.shape,
            state: body.state,
            position: body.position,
            size: single(body.size),
            orientation: single(body.orientation),
            velocity: single(body.velocity),
            spin: single(body.angular_velocity),
        }
    }
}

impl Particle {
    /// Of a mesh, where they are now; and else none.
    pub(super) fn triangles<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = Corners> + use<'a> {
        let (position, orientation) = (self.position.into(), Quat::from_array(self.orientation).as_dquat().normalize());
        let surface = (self.shape == Shape::Mesh).then(|| scene.group_of(self.id).surface.as_ref()).flatten();
        surface.into_iter().flat_map(move |surface| surface.placed(position, orientation))
    }

    /// An export's number for its state: 0 intact, 1 crushing, 2 compacted.
    pub(super) fn state_number(&self) -> u8 {
        if self.state.is_present() { self.state as u8 } else { 0 }
    }
}

/// Some bodies at one time.
#[derive(Serialize, Deserialize)]
pub(super) struct Frame {
    pub time: f64,
    pub particles: Vec<Particle>,
}

impl Frame {
    /// The ends of a cord, unless it has parted. The frame must have every body.
    pub(super) fn ends_of(&self, cord: &Cord) -> Option<[DVec3; 2]> {
        let body = |id: u32| &self.particles[id as usize];
        cord.placed(|id| (body(id).position.into(), Quat::from_array(body(id).orientation).as_dquat()))
    }

    /// The boxes and spheres that are there.
    pub(super) fn bodies(&self) -> impl Iterator<Item = &Particle> {
        self.particles.iter().filter(|particle| particle.state.is_present() && particle.shape != Shape::Mesh)
    }
}
