//! The damping that gives a restitution, for contacts that never pull.

/// A restitution of 0 would need an endless dashpot. This one parts at 2% of the closing speed.
const LEAST_RESTITUTION: f64 = 0.02;

/// For a Hertz spring with the dashpot `2 z sqrt(m dF/dx)`, whose restitution does not depend on speed.
///
/// In the depth's power `y = sqrt(0.8) x^1.25`, its speed obeys `v dv/dy = -y - 2 z sqrt(1.2) v`. That is a linear spring
/// and dashpot, with the ratio `z sqrt(1.2)` (Antypov and Elliott, 2011).
pub(super) fn hertz_damping_ratio(linear_ratio: f64) -> f64 {
    linear_ratio / 1.2_f64.sqrt()
}

/// For a linear spring and dashpot.
pub(super) fn linear_damping_ratio(restitution: f64) -> f64 {
    root(restitution, 8.0, |z, wanted| linear_restitution(z) > wanted)
}

/// The factor a in Hunt and Crossley's force, `elastic * (1 + a * closing / v0)`, where v0 is the speed of the impact.
///
/// `m v dv / (1 + a v / v0) = -dU` integrates to zero over a whole impact, whatever the elastic law. That gives
/// `ln((1 + a) / (1 - a e)) = a (1 + e)`.
pub(super) fn dissipation(restitution: f64) -> f64 {
    root(restitution, 1.0 / LEAST_RESTITUTION, |a, e| ((1.0 + a) / (1.0 - a * e)).ln() < a * (1.0 + e))
}

/// The factor b in the limit `b x^3 sqrt(k m)` on the dashpot, where `x = v0 sqrt(k m) / F`.
///
/// At the deepest point of a free impact, Hunt and Crossley's dashpot is `Z sqrt(k m)` with `Z^2 = 2 (a - ln(1 + a))`, and x
/// is at its least, `a / Z`. The limit passes a fifth above that point, and falls steeply for a contact that bears more.
pub(super) fn impact_damping(a: f64) -> f64 {
    if a > 0.0 { 1.2 * (2.0 * (a - a.ln_1p())).powi(2) / a.powi(3) } else { 0.0 }
}

/// By bisection, the value up to `high` at which `is_too_low` stops holding for this restitution.
fn root(restitution: f64, mut high: f64, is_too_low: fn(f64, f64) -> bool) -> f64 {
    if restitution >= 1.0 {
        return 0.0;
    }
    let mut low = 0.0;
    for _ in 0..26 {
        let middle = (low + high) / 2.0;
        *(if is_too_low(middle, restitution.max(LEAST_RESTITUTION)) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

/// The contact ends when x + 2 z x' = 0, at twice the time of the greatest overlap, t = acos(z) / sqrt(1 - z^2).
/// The speed is then exp(-2 z t). Past z = 1 the same holds with acosh.
fn linear_restitution(z: f64) -> f64 {
    let deepest = match z {
        _ if (z - 1.0).abs() < 1e-9 => 1.0,
        _ if z < 1.0 => z.acos() / (1.0 - z * z).sqrt(),
        _ => z.acosh() / (z * z - 1.0).sqrt(),
    };
    (-2.0 * z * deepest).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Integrates x'' = -x^1.5 - 2 z sqrt(1.5 x^0.5) x' from x' = 1 until the force is zero.
    ///
    /// The dashpot's impulse is a function of x alone, so u = x' + 1.6 z sqrt(1.5) x^1.25 changes only by the spring.
    fn hertz_restitution(z: f64) -> f64 {
        const STEP: f64 = 2e-3;
        let c = 2.0 * z * 1.5_f64.sqrt();
        let rates = |x: f64, u: f64| {
            let x = x.max(0.0);
            (u - 0.8 * c * x * x.sqrt().sqrt(), -x * x.sqrt())
        };
        let (mut x, mut u) = (0.0, 1.0);
        loop {
            let (speed, spring) = rates(x, u);
            if speed < 0.0 && (x <= 0.0 || c * x.sqrt().sqrt() * speed <= spring) {
                return -speed;
            }
            let (speed, spring) = rates(x + speed * STEP / 2.0, u + spring * STEP / 2.0);
            (x, u) = (x + speed * STEP, u + spring * STEP);
        }
    }

    #[test]
    fn a_critically_damped_contact_parts_at_e_to_the_minus_two() {
        assert!((linear_damping_ratio((-2.0_f64).exp()) - 1.0).abs() < 1e-5);
    }

    #[test]
    fn an_integrated_hertz_contact_parts_with_its_restitution() {
        for wanted in [0.05, 0.3, 0.6, 0.9, 1.0] {
            let got = hertz_restitution(hertz_damping_ratio(linear_damping_ratio(wanted)));
            assert!((got - wanted).abs() < 1e-4, "{got}");
        }
    }
}
