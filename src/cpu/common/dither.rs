//! Dithered sums, for a step so short that what it adds to a velocity is near the velocity's last digit.
//!
//! Rounding to the nearest would drop the same part of that change in every step. Here the change is rounded down or up
//! to whole last digits, and up in a share of the steps that equals the part left over. So nothing is lost on average,
//! and no body has a remainder to keep.

use crate::model::Model;
use crate::model::constants::{GOLDEN_WORD, TINY};
use glam::{Vec3A, Vec4};

/// The bits of an f32's exponent.
pub(in crate::cpu) const EXPONENT: u32 = 0x7f80_0000;

/// A number from 0 to 1 that spreads evenly over any run of steps; `None` if the model's step is long enough without.
#[inline(always)]
pub(in crate::cpu) fn dither(model: &Model, step: u32) -> Option<f32> {
    model.dithers.then(|| (step.wrapping_mul(GOLDEN_WORD) >> 9) as f32 * f32::EPSILON)
}

#[inline(always)]
pub(in crate::cpu) fn dithered(value: Vec4, change: Vec4, dither: f32) -> Vec4 {
    let larger = value.abs().max(change.abs()).max(Vec4::splat(TINY));
    let digit = larger.map(|part| f32::from_bits(part.to_bits() & EXPONENT)) * f32::EPSILON;
    value + (change / digit + Vec4::splat(dither).copysign(change)).as_ivec4().as_vec4() * digit
}

#[inline(always)]
pub(in crate::cpu) fn plus(value: Vec3A, change: Vec3A, dither: Option<f32>) -> Vec3A {
    dither.map_or(value + change, |dither| Vec3A::from_vec4(dithered(value.extend(0.0), change.extend(0.0), dither)))
}
