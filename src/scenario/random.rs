//! Seeded random numbers: SplitMix64's finaliser, as a counter-based generator.

use glam::{DQuat, DVec3};
use std::f64::consts::TAU;

fn mix(z: u64) -> u64 {
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A number in -1..1 that depends on its arguments alone.
pub(crate) fn uniform(seed: u64, id: u32, stream: u32) -> f64 {
    let counter = (u64::from(stream) << 32 | u64::from(id)) + 1;
    let bits = mix(mix(seed).wrapping_add(counter.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    (bits >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
}

/// The numbers of one id, in turn.
pub(crate) struct Draws {
    seed: u64,
    id: u32,
    drawn: u32,
}

impl Draws {
    pub(crate) fn new(seed: u64, id: u32) -> Self {
        Self { seed, id, drawn: 0 }
    }

    /// From 0 to 1.
    pub(crate) fn share(&mut self) -> f64 {
        self.drawn += 1;
        0.5 + 0.5 * uniform(self.seed, self.id, self.drawn)
    }

    pub(crate) fn point(&mut self, low: DVec3, high: DVec3) -> DVec3 {
        low + (high - low) * DVec3::new(self.share(), self.share(), self.share())
    }

    /// Evenly over the directions within this angle of a unit vector.
    pub(super) fn direction(&mut self, axis: DVec3, cone: f64) -> DVec3 {
        let (along, (sine, cosine)) = (1.0 - self.share() * (1.0 - cone.cos()), (TAU * self.share()).sin_cos());
        let (first, second) = axis.any_orthonormal_pair();
        axis * along + (first * cosine + second * sine) * (1.0 - along * along).max(0.0).sqrt()
    }

    /// Evenly over all orientations: one axis points anywhere, and the body has any turn about it.
    pub(crate) fn orientation(&mut self) -> DQuat {
        DQuat::from_rotation_arc(DVec3::Y, self.direction(DVec3::Y, 0.5 * TAU))
            * DQuat::from_rotation_y(TAU * self.share())
    }
}
