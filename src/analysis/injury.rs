//! Measures of injury, from an acceleration in g that is sampled at even intervals.

/// The crash-test limits of FMVSS 208: at the chest, in g, and at the head.
pub(crate) const CLIP_LIMIT: f64 = 60.0;
pub(super) const HIC_LIMIT: f64 = 700.0;
/// In g: the 3 ms clip at the head, of UN Regulation 94; and the peak at the pelvis, of FMVSS 214.
pub(super) const HEAD_CLIP_LIMIT: f64 = 80.0;
pub(super) const PELVIS_LIMIT: f64 = 130.0;
/// The usual limit for a seated spine.
pub(crate) const DRI_LIMIT: f64 = 17.7;
/// For a force that presses from both sides, in the rider's weights: for an adult, about the 8 kN that a chest bears.
pub(super) const COMPRESSION_LIMIT: f64 = 10.0;

/// The level that is exceeded for 3 ms in all.
pub(super) fn clip_3ms(resultant: &[f64], interval: f64) -> f64 {
    let rank = ((0.003 / interval).round() as usize).max(1) - 1;
    let mut levels = resultant.to_vec();
    if rank < levels.len() { *levels.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1 } else { 0.0 }
}

/// The head injury criterion: the greatest `window * mean^2.5` over windows of up to 15 ms.
pub(super) fn hic15(resultant: &[f64], interval: f64) -> f64 {
    let longest = ((0.015 / interval + 1e-6) as usize).max(1);
    let mut worst: f64 = 0.0;
    for start in 0..resultant.len() {
        let mut sum = 0.0;
        for (index, level) in resultant[start..].iter().take(longest).enumerate() {
            sum += level;
            let (window, mean) = ((index + 1) as f64 * interval, sum / (index + 1) as f64);
            worst = worst.max(window * mean * mean * mean.sqrt());
        }
    }
    worst
}

/// The dynamic response index: the greatest compression of the spine `x'' + 2 z w x' + w^2 x = a`, as `w^2 x`.
pub(super) fn dri(along_spine: &[f64], interval: f64) -> f64 {
    const FREQUENCY: f64 = 52.9;
    const DAMPING_RATIO: f64 = 0.224;
    let parts = (interval / 2e-5).ceil();
    let (mut compression, mut rate, mut greatest, dt) = (0.0, 0.0, 0.0_f64, interval / parts);
    // The spine's peak comes a quarter of a period after a blow, which may be after the trace has ended.
    let after = std::iter::repeat_n(&0.0, (0.03 / interval).ceil() as usize);
    for level in along_spine.iter().chain(after) {
        for _ in 0..parts as usize {
            rate += (level - 2.0 * DAMPING_RATIO * FREQUENCY * rate - FREQUENCY * FREQUENCY * compression) * dt;
            compression += rate * dt;
            greatest = greatest.max(compression);
        }
    }
    FREQUENCY * FREQUENCY * greatest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_50_g_has_a_hic_of_265() {
        assert!((hic15(&[50.0; 400], 2.5e-4) - 265.2).abs() < 0.1);
    }

    #[test]
    fn the_clip_adds_up_separate_peaks() {
        let pulse = |level: f64, samples: usize| [vec![level; samples], vec![1.0; 50]].concat();
        assert_eq!(clip_3ms(&[pulse(80.0, 10), pulse(40.0, 25), pulse(20.0, 99)].concat(), 1e-4), 40.0);
    }

    #[test]
    fn a_short_blow_gives_a_dri_of_4_for_each_metre_a_second() {
        assert!((dri(&[1.0 / 9.81 / 1e-4], 1e-4) - 3.96).abs() < 0.01);
    }
}
