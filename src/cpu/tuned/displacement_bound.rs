//! How a pair's records are reused while it has barely moved.
//!
//! Each body has a displacement bound: an upper bound on how far any part of it has travelled. A pair that is apart by some gap
//! cannot touch until its two displacement bounds have run that far between them, so it is not looked at till then. An awake
//! body's displacement bound always runs and a sleeper's never does, so a gap of one tick holds a pair of sleepers
//! until one wakes.

use crate::lanes::*;
use crate::model::constants::{LONGEST_GAP, TICKS};

/// Displacement bounds wrap.
#[inline(always)]
pub(super) fn is_due(due: u32, a: u32, b: u32) -> bool {
    due.wrapping_sub(a).wrapping_sub(b) as i32 <= 0
}

/// Rounded down, and not below zero.
#[inline(always)]
pub(super) fn gap_ticks<S: Simd>(gap: Floats<S>, unit: f32) -> Words<S> {
    (gap * (TICKS / unit)).max(0.0).min(LONGEST_GAP).truncated()
}

/// Rounded up, with room for the rounding of a body's offset.
#[inline(always)]
pub(super) fn travel_ticks<S: Simd>(distance: Floats<S>, unit: f32) -> Words<S> {
    (distance * (1.001 * TICKS / unit) + 2.0).min(2.0 * LONGEST_GAP).truncated()
}
