//! The crash-test filters of SAE J211.

use glam::DVec3;
use std::f64::consts::{PI, SQRT_2};

/// A channel frequency class (CFC), in Hz.
#[derive(Clone, Copy, Debug)]
pub(super) struct Class(f64);

/// The classes that J211 gives to a whole vehicle, to the chest and to the head.
pub(super) const WHOLE_BODY: Class = Class(60.0);
pub(super) const CHEST: Class = Class(180.0);
pub(super) const HEAD: Class = Class(1000.0);

/// A load that lasts through this much of the start, in seconds, is taken to have been there before it.
const STEADY_TIME: f64 = 0.01;

impl Class {
    /// The class that halves the power at this frequency.
    pub(super) fn of_bandwidth(frequency: f64) -> Self {
        Self(0.6 * frequency)
    }

    /// The design frequency of each of the two passes, in rad/s.
    fn design_frequency(self) -> f64 {
        2.0 * PI * self.0 * 2.0775
    }

    /// a0, b1 and b2 of a two-pole Butterworth filter, whose a1 is 2 a0 and whose a2 is a0.
    fn coefficients(self, interval: f64) -> [f64; 3] {
        let wa = (self.design_frequency() * interval / 2.0).tan();
        let scale = 1.0 + SQRT_2 * wa + wa * wa;
        [wa * wa / scale, -2.0 * (wa * wa - 1.0) / scale, (-1.0 + SQRT_2 * wa - wa * wa) / scale]
    }

    /// Filters forward and then backward, which shifts nothing in time. Before its start the signal is taken to hold its
    /// least early value, so a steady load stays steady, and a blow in the first step counts as it would later.
    pub(super) fn filter(self, signal: &[DVec3], interval: f64) -> Vec<DVec3> {
        let mut signal = signal.to_vec();
        // A signal sampled this slowly has nothing above the filter's frequency.
        if self.design_frequency() * interval >= PI / 2.0 {
            return signal;
        }
        let early = signal.iter().take((STEADY_TIME / interval) as usize + 1).copied();
        let mut held = early.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
        let [a0, b1, b2] = self.coefficients(interval);
        for _ in 0..2 {
            let (mut inputs, mut outputs) = ([held; 2], [held; 2]);
            for value in &mut signal {
                let output = a0 * (*value + 2.0 * inputs[0] + inputs[1]) + b1 * outputs[0] + b2 * outputs[1];
                (inputs, outputs, *value) = ([*value, inputs[0]], [output, outputs[0]], output);
            }
            signal.reverse();
            held = outputs[0];
        }
        signal
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_coefficients_at_10_khz_are_the_standards() {
        let want = [0.001_452_37, 1.889_343_22, -0.895_152_69];
        assert!(WHOLE_BODY.coefficients(1e-4).iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-8));
    }

    #[test]
    fn a_sine_is_scaled_as_by_two_butterworth_filters() {
        for (class, share) in
            [WHOLE_BODY, CHEST, HEAD].into_iter().flat_map(|class| [0.2, 1.5, 6.0].map(|n| (class, n)))
        {
            let (rate, interval) = (2.0 * PI * share * class.0, 0.006 / class.0);
            let wave = Vec::from_iter((-5000..5000).map(|n| DVec3::X * (rate * f64::from(n) * interval).cos()));
            let want = 1.0 / (1.0 + (rate / class.design_frequency()).powi(4));
            assert!((class.filter(&wave, interval)[5000].x / want - 1.0).abs() < 0.025, "{class:?}, {share}");
        }
    }

    #[test]
    fn a_blow_in_the_first_step_reads_as_it_does_later() {
        let peak = |at: usize| {
            let mut signal = vec![DVec3::ZERO; 2000];
            signal[at] = DVec3::X;
            WHOLE_BODY.filter(&signal, 1e-4)[at].x
        };
        assert!([0, 1, 12].into_iter().all(|at| (peak(at) / peak(1000) - 1.0).abs() < 1e-6));
    }
}
