//! Dithered sums, for a step so short that what it adds to a velocity is near the velocity's last digit.
//!
//! Rounding to the nearest would drop the same part of that change in every step. Here the change is rounded down or up
//! to whole last digits, and up in a share of the steps that equals the part left over. So nothing is lost on average,
//! and no body has a remainder to keep.

use crate::lanes::*;
use crate::model::Model;
use crate::model::constants::{GOLDEN_WORD, TINY};

/// The bits of an f32's exponent.
const EXPONENT: u32 = 0x7f80_0000;

/// A number from 0 to 1 that spreads evenly over any run of steps; `None` if the model's step is long enough without.
#[inline(always)]
pub(in crate::cpu) fn dither(model: &Model, step: u32) -> Option<f32> {
    model.dithers.then(|| (step.wrapping_mul(GOLDEN_WORD) >> 9) as f32 * f32::EPSILON)
}

#[inline(always)]
pub(in crate::cpu) fn dithered<S: Simd>(value: Floats<S>, change: Floats<S>, dither: f32) -> Floats<S> {
    let digit = (value.abs().max(change.abs()).max(TINY).words() & EXPONENT).floats() * f32::EPSILON;
    let signed = (change.words() & (1 << 31) | dither.to_bits()).floats();
    value + (change / digit + signed).truncated().converted() * digit
}

#[inline(always)]
pub(in crate::cpu) fn plus<S: Simd>(value: Vectors<S>, change: Vectors<S>, dither: Option<f32>) -> Vectors<S> {
    match dither {
        None => value + change,
        Some(dither) => each!(|value, change| dithered(value, change, dither)),
    }
}
