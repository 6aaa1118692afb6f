//! Upper bounds on the step, and what sets them.

use crate::lanes::Scalar;
use crate::model::constants::*;
use crate::model::stiffness::Terms;
use crate::scenario::Scene;

/// A real stiffness's angular frequency, times the step.
const ACCURATE_RATE: f64 = 0.25;

/// Bodies are given by the first id of their group, and the ground by NONE.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reason {
    Longest,
    Spin,
    Draft,
    ForceModel(&'static str),
    Meeting(u32, u32),
    Squeeze(u32, u32),
}

impl Reason {
    pub(crate) fn describe(self, scene: &Scene) -> String {
        let name = |id: u32| if id == NONE { "the ground".to_owned() } else { scene.group_of(id).describe() };
        match self {
            Self::Longest => "the longest that Crumple takes".to_owned(),
            Self::ForceModel(reason) => reason.to_owned(),
            Self::Draft => "for a draft".to_owned(),
            Self::Spin => "for the fastest spin".to_owned(),
            Self::Meeting(a, b) if a == b => format!("for the contacts within {}", name(a)),
            Self::Meeting(a, b) => format!("in case {} meets {}", name(a), name(b)),
            Self::Squeeze(a, b) => format!("in case {} squeezes {} against something hard", name(a), name(b)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub accurate: f64,
    /// What sets that.
    pub reason: Reason,
    /// Beyond this a real stiffness is unstable.
    pub stable: f64,
    /// Beyond this an overlap could reach half a body's thickness.
    pub solid: f64,
    /// The own step that a body needs for its rigid contacts.
    pub own: f64,
}

impl Limits {
    pub(super) const ANY: Self = Self {
        accurate: f64::INFINITY,
        reason: Reason::Longest,
        stable: f64::INFINITY,
        solid: f64::INFINITY,
        own: f64::INFINITY,
    };

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            accurate: self.accurate.min(other.accurate),
            reason: if other.accurate < self.accurate { other.reason } else { self.reason },
            stable: self.stable.min(other.stable),
            solid: self.solid.min(other.solid),
            own: self.own.min(other.own),
        }
    }

    pub(crate) fn set_to(self, accurate: f64) -> Self {
        Self { accurate, reason: Reason::ForceModel("which these bodies are made for"), ..self }
    }

    pub(super) fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    pub(super) fn accurate(step: f64) -> Self {
        Self { accurate: step, ..Self::ANY }
    }

    /// These limits of a rigid contact, which is to be as stiff as they ask. They allowed for a crowd of such contacts on one
    /// body, and the bodies' own step need not.
    pub(super) fn stiffening(self, terms: &Terms<Scalar>) -> Self {
        Self {
            own: self.accurate * f64::from(terms.rigid_rate[0] / (terms.crowded_rate[0] * terms.share[0].sqrt())),
            ..self
        }
    }

    /// For an overlap of `per_second * step`, which should stay within `share` of `thickness`.
    pub(super) fn overlap(per_second: f64, share: f64, thickness: f64) -> Self {
        Self { accurate: share * thickness / per_second, solid: 0.5 * thickness / per_second, ..Self::ANY }
    }

    /// For a real stiffness: resolved, stable, and with its dashpot under the cap.
    pub(super) fn spring(stiffness: f64, damping_ratio: f32, terms: &Terms<Scalar>) -> Self {
        let frequency = (stiffness * f64::from(terms.inverse_mass[0])).sqrt();
        let damped = f64::from(DAMPING_CAP * terms.share[0].sqrt()) / f64::from(2.0 * damping_ratio);
        Self {
            accurate: ACCURATE_RATE.min(damped) / frequency,
            stable: f64::from(STABLE_RATE) / frequency,
            ..Self::ANY
        }
    }
}
