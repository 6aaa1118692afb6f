//! Kinney and Graham's fits to the blast of TNT in free air (Explosive Shocks in Air, 1985), at a scaled distance
//! Z = R / W^(1/3), in m and kg. The shaders have them in `common/kinney_graham.wgsl`.

use super::constants::{AMBIENT_PRESSURE, LEAST_SCALED_DISTANCE};

/// For each area and each cube root of a kilogram, in Pa s: `6.7 sqrt(1 + (Z/0.23)^4) / (Z^2 cbrt(1 + (Z/1.55)^3))`.
pub(crate) fn blast_impulse(scaled: f32) -> f32 {
    let scaled = scaled.max(LEAST_SCALED_DISTANCE);
    6.7 * (scaled.powi(-4) + 0.23_f32.powi(-4)).sqrt() / (1.0 + (scaled / 1.55).powi(3)).cbrt()
}

/// The peak side-on overpressure, in Pa: `808 p0 (1 + (Z/4.5)^2) / sqrt((1 + (Z/0.048)^2) (1 + (Z/0.32)^2) (1 + (Z/1.35)^2))`.
pub(crate) fn blast_overpressure(scaled: f32) -> f32 {
    let term = |knee: f32| 1.0 + (scaled.max(LEAST_SCALED_DISTANCE) / knee).powi(2);
    808.0 * AMBIENT_PRESSURE * (term(4.5) / term(0.048).sqrt() / term(0.32).sqrt() / term(1.35).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fits_give_the_published_values() {
        for (scaled, want) in [(2.0, 86.4), (5.0, 38.9), (10.0, 19.6)] {
            assert!((blast_impulse(scaled) - want).abs() < 0.06);
        }
        assert!((blast_overpressure(5.0) - 29e3).abs() < 500.0);
    }
}
