//! The exact spin of a body that tumbles free of torque.

use glam::DVec3;

/// The spin in the body's own axes, for moments with x > y > z and a start with no spin about y.
/// It circles the x axis: (A dn, -B sn, C cn), in Jacobi's functions of `rate * time`.
pub(super) fn free_spin(inertia: DVec3, start: DVec3, time: f64) -> DVec3 {
    let DVec3 { x: most, y: middle, z: least } = inertia;
    let rate = start.x * ((most - middle) * (most - least) / (middle * least)).sqrt();
    let parameter = (start.z / start.x).powi(2) * least * (middle - least) / (most * (most - middle));
    let amplitude = amplitude(rate * time, parameter);
    let about_y = start.z * (least * (most - least) / (middle * (most - middle))).sqrt();
    DVec3::new(
        start.x * (1.0 - parameter * amplitude.sin().powi(2)).sqrt(),
        -about_y * amplitude.sin(),
        start.z * amplitude.cos(),
    )
}

/// Jacobi's amplitude, by the arithmetic-geometric mean.
fn amplitude(argument: f64, parameter: f64) -> f64 {
    let (mut a, mut b, mut ratios) = (1.0, (1.0 - parameter).sqrt(), Vec::new());
    for _ in 0..8 {
        ratios.push((a - b) / (a + b));
        (a, b) = ((a + b) / 2.0, (a * b).sqrt());
    }
    ratios.iter().rev().fold(256.0 * a * argument, |angle, ratio| (angle + (ratio * angle.sin()).asin()) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_eulers_equations() {
        let (inertia, start) = (DVec3::new(3.4, 2.6, 1.0), DVec3::new(4.0, 0.0, 5.0));
        let spin = |time: f64| free_spin(inertia, start, time);
        assert!(spin(0.0).distance(start) < 1e-12);
        for time in [0.1, 0.7, 1.9] {
            let change = inertia * (spin(time + 1e-6) - spin(time - 1e-6)) / 2e-6;
            assert!((change + spin(time).cross(inertia * spin(time))).length() < 1e-5);
        }
    }
}
