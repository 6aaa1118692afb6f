//! The part of gravity that lies along a periodic axis. It has no potential, so its work is input.

use super::force_files;
use crate::model::layout::Load;
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach};
use crate::scenario::Scene;
use glam::{DVec3, Vec4};
use std::ops::Range;

#[derive(Debug)]
pub(super) struct PeriodicGravity([Vec4; 1]);

fn acceleration(scene: &Scene) -> DVec3 {
    DVec3::select(scene.period.length.cmpgt(DVec3::ZERO), scene.world.gravity.into(), DVec3::ZERO)
}

/// The speed of a fall through one period. A flow that goes on gaining speed needs a `top_speed`.
pub(super) fn demand(scene: &Scene) -> Demand {
    let free_speed = (2.0 * acceleration(scene).abs().dot(scene.period.length)).sqrt();
    Demand { speed: free_speed, free_speed, ..Demand::default() }
}

impl PeriodicGravity {
    pub(super) fn new(scene: &Scene, _: &Model) -> Option<Self> {
        Some(Self([acceleration(scene).as_vec3().extend(0.0)])).filter(|gravity| gravity.0[0] != Vec4::ZERO)
    }
}

impl ForceModel for PeriodicGravity {
    force_files!("periodic_gravity");

    fn load(&self, _: &Crowd, own: &LoadedBody) -> Load {
        Load::supplied(self.0[0].truncate() * own.body_type.mass)
    }

    fn may_hold_energy(&self) -> bool {
        false
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        Reach::Steady
    }
}
