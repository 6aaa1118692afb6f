//! The crash-test filter of SAE J211, channel frequency class 60.

use glam::DVec3;
use std::f64::consts::{PI, SQRT_2};

/// The design frequency of each of the two passes, in rad/s.
const DESIGN_FREQUENCY: f64 = 2.0 * PI * 60.0 * 2.0775;

/// a0, b1 and b2 of a two-pole Butterworth filter, whose a1 is 2 a0 and whose a2 is a0.
fn coefficients(interval: f64) -> [f64; 3] {
    let wa = (DESIGN_FREQUENCY * interval / 2.0).tan();
    let scale = 1.0 + SQRT_2 * wa + wa * wa;
    [wa * wa / scale, -2.0 * (wa * wa - 1.0) / scale, (-1.0 + SQRT_2 * wa - wa * wa) / scale]
}

/// Filters forward and then backward, which shifts nothing in time. Each end is taken to hold its value.
pub(super) fn cfc60(mut signal: Vec<DVec3>, interval: f64) -> Vec<DVec3> {
    // A signal sampled this slowly has nothing above the filter's frequency.
    if DESIGN_FREQUENCY * interval >= PI / 2.0 {
        return signal;
    }
    let [a0, b1, b2] = coefficients(interval);
    for _ in 0..2 {
        let first = signal.first().copied().unwrap_or_default();
        let (mut inputs, mut outputs) = ([first; 2], [first; 2]);
        for value in &mut signal {
            let output = a0 * (*value + 2.0 * inputs[0] + inputs[1]) + b1 * outputs[0] + b2 * outputs[1];
            (inputs, outputs, *value) = ([*value, inputs[0]], [output, outputs[0]], output);
        }
        signal.reverse();
    }
    signal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_coefficients_at_10_khz_are_the_standards() {
        let want = [0.001_452_37, 1.889_343_22, -0.895_152_69];
        assert!(coefficients(1e-4).iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-8));
    }

    #[test]
    fn a_sine_is_scaled_as_by_two_butterworth_filters() {
        for hertz in [10.0, 100.0, 400.0] {
            let rate = 2.0 * PI * hertz;
            let wave = (0..10_000).map(|n| DVec3::X * (rate * f64::from(n) * 1e-4).cos()).collect();
            let want = 1.0 / (1.0 + (rate / DESIGN_FREQUENCY).powi(4));
            assert!((cfc60(wave, 1e-4)[5000].x / want - 1.0).abs() < 0.025, "{hertz} Hz");
        }
    }
}
