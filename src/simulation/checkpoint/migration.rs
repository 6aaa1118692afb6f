//! Format 1 differs from format 2 in the rider's trace alone. Its samples have the force of the contacts, no orientation,
//! and only one fact about what the rider bore on, so the rest is inferred.

use crate::model::Model;
use crate::model::constants::{GROUNDED, IN_CONTACT, ON_PILE};
use crate::model::layout::Sample;
use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

/// In `OldSample::flags`: it bore on a floor, directly or through hard bodies.
const ON_FLOOR: u32 = 8;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct OldSample {
    /// The contact force over the mass, and its part along the rider's own y.
    acceleration: Vec3,
    upright: f32,
    velocity: Vec3,
    flags: u32,
    position: Vec3,
    spare: u32,
}

impl OldSample {
    /// The least turn that gives the acceleration its part along the rider's y.
    fn orientation(&self) -> Quat {
        let Some(along) = self.acceleration.try_normalize() else { return Quat::IDENTITY };
        let cosine = (self.upright / self.acceleration.length()).clamp(-1.0, 1.0);
        let across = Vec3::Y.reject_from_normalized(along).normalize_or(Vec3::X);
        Quat::from_rotation_arc(
            Vec3::Y,
            (along * cosine + across * (1.0 - cosine * cosine).sqrt()).normalize_or(Vec3::Y),
        )
    }
}

pub(super) fn trace(old: &[OldSample], model: &Model, interval: f64) -> Vec<Sample> {
    let turns = model.scene.rider_group().is_some_and(|rider| rider.turns);
    // The other forces show in how the velocity changed, unless an attractor's pull is among them.
    let has_forces = !model.stages.is_empty() && model.scene.forces.attractors.is_empty() && model.world.planar == 0;
    let sample = |(at, own): (usize, &OldSample)| {
        let (touches, is_on_floor) = (own.acceleration != Vec3::ZERO, own.flags & ON_FLOOR != 0);
        let gained = |next: &OldSample| (next.velocity - own.velocity) / interval as f32 - model.world.gravity;
        let level = own.acceleration.with_y(0.0);
        Sample {
            acceleration: old.get(at + 1).filter(|_| has_forces).map_or(own.acceleration, gained),
            impact_speed: if is_on_floor { (-own.velocity.y).max(0.0) } else { 0.0 },
            velocity: own.velocity,
            flags: (IN_CONTACT | if is_on_floor { GROUNDED } else { ON_PILE }).when(touches),
            position: own.position,
            braking: if is_on_floor { -level.dot(own.velocity.normalize_or_zero()) } else { 0.0 },
            orientation: if turns { own.orientation() } else { Quat::IDENTITY },
            ..Sample::default()
        }
    };
    old.iter().enumerate().map(sample).collect()
}
