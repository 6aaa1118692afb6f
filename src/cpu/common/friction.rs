//! Friction: a spring and a dashpot in series with a slider, which gives way at Coulomb's limit.

use crate::lanes::*;
use crate::model::constants::SLIP_SPEED;

/// The friction coefficient. It blends from static to kinetic as 3 x^2 - 2 x^3, where x is the speed of the slip, less
/// `elastic_speed`, over `SLIP_SPEED`.
#[inline(always)]
pub(in crate::cpu) fn coefficient<S: Simd>(
    sticking: Floats<S>,
    sliding: Floats<S>,
    slip: Vectors<S>,
    elastic_speed: Floats<S>,
) -> Floats<S> {
    if sticking.equals(sliding).all() {
        return sticking;
    }
    let blend = ((slip.length() - elastic_speed).max(0.0) / SLIP_SPEED).min(1.0);
    sticking + (sliding - sticking) * blend * blend * (-(blend * 2.0) + 3.0)
}

#[inline(always)]
pub(in crate::cpu) fn capped<S: Simd>(vector: Vectors<S>, limit: Floats<S>) -> Vectors<S> {
    let squared = vector.squared();
    vector * squared.above(limit * limit).select(limit / squared.sqrt(), splat(limit.simd, 1.0))
}

#[inline(always)]
pub(in crate::cpu) fn across<S: Simd>(vector: Vectors<S>, normal: Vectors<S>) -> Vectors<S> {
    vector - normal * vector.dot(normal)
}

/// A spring and dashpot in series with a slider. Gives the spring's new load, and the whole load.
#[inline(always)]
pub(super) fn slider<S: Simd>(
    stored: Vectors<S>,
    rate: Vectors<S>,
    [gain, damping, limit]: [Floats<S>; 3],
) -> [Vectors<S>; 2] {
    let stored = capped(stored - rate * gain, limit);
    [stored, capped(stored - rate * damping, limit)]
}
