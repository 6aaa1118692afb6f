//! What a crushing box bears: its board's share of its strength, and the pressure of the air in it. Twin of
//! `shaders/common/bearing.wgsl`.
//!
//! The state holds the share of its air that a box has lost, in `VENTED`. What is left is adiabatic.

use crate::model::constants::*;
use crate::model::layout::{BodyType, CurveLine};
use glam::Vec3;

fn volume(body_type: &BodyType, half: Vec3) -> f32 {
    half.element_product() / body_type.half.element_product()
}

fn air_left(flags: PoseFlags) -> f32 {
    1.0 - (flags.bits() >> VENTED_SHIFT) as f32 / (VENTED.bits() >> VENTED_SHIFT) as f32
}

/// `density` is over that of the atmosphere.
fn overpressure(density: f32) -> f32 {
    AMBIENT_PRESSURE * (density.max(1.0).powf(ADIABATIC_INDEX) - 1.0)
}

/// The stress along each axis.
pub(in crate::cpu) fn bearing(body_type: &BodyType, half: Vec3, flags: PoseFlags, curves: &[CurveLine]) -> Vec3 {
    let (left, mut shares) = (volume(body_type, half), Vec3::splat(body_type.plateau));
    let lines = curves.iter().skip(body_type.curve as usize).take_while(|_| body_type.is(CURVED));
    if let Some(line) = lines.into_iter().find(|line| 1.0 - left <= line.end) {
        shares = Vec3::splat((line.intercept + line.slope * (1.0 - left)).max(0.0));
        // A box that is stacked off its neighbour's corners has lost the top of its peak.
        shares.y = if line.is_first_fall == 1 { shares.y.min(body_type.offset_weakening.recip()) } else { shares.y };
    }
    shares.y *= body_type.offset_weakening;
    body_type.stress * shares + if body_type.is(HOLDS_AIR) { overpressure(air_left(flags) / left) } else { 0.0 }
}

/// Its `VENTED` after a step that leaves it this large.
pub(in crate::cpu) fn vented(body_type: &BodyType, half: Vec3, flags: PoseFlags, dt: f32) -> u32 {
    let density = air_left(flags) / volume(body_type, half);
    let (sealed, whole) = (overpressure(density), VENTED.bits() >> VENTED_SHIFT);
    if sealed <= 0.0 {
        return (flags & VENTED).bits();
    }
    // The vent is a share of the face that is pressed, so its area over the volume goes as one over that axis.
    let pressed = (1.0 - half / body_type.half).max(Vec3::ZERO) + Vec3::Y * 1e-6;
    let per_length = (pressed / half).element_sum() / (2.0 * pressed.element_sum());
    // The share that leaves is leak * sqrt(p), and p = sealed - bulk_modulus * that share: backward Euler, stable for any vent.
    let leak =
        DISCHARGE_COEFFICIENT * body_type.vent_area * per_length * dt * (2.0 / (BOX_AIR_DENSITY * density)).sqrt();
    let relief = ADIABATIC_INDEX * (AMBIENT_PRESSURE + sealed) * leak;
    let root = 2.0 * sealed / (relief + (relief * relief + 4.0 * sealed).sqrt());
    let lost = (flags.bits() >> VENTED_SHIFT) + (leak * root * air_left(flags) * whole as f32).ceil() as u32;
    if root * root > body_type.burst_pressure { VENTED.bits() } else { lost.min(whole) << VENTED_SHIFT }
}
