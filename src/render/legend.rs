//! What the colours of one scene stand for.

use super::Facts;
use super::palette::{ARM, CHARGE, Colouring, FILM, FRONT, Legend, RAMP, ROPE, SPRING};
use crate::scenario::rig::CordKind;

impl Colouring {
    pub(super) fn range(self, facts: &Facts) -> Option<[f64; 2]> {
        let decade = |value: f64| 10_f64.powf(value.log10().ceil());
        match self {
            Self::Speed => Some([1e-4, 1.0].map(|share| share * decade(facts.top_speed.max(0.1)))),
            Self::Load => Some([0.1, 1e3].map(|share| share * decade(facts.common_weight))),
            Self::State | Self::Sleep | Self::Natural => None,
        }
    }

    pub(super) fn legend(self, facts: &Facts) -> Legend {
        if let Some(range) = self.range(facts) {
            let (name, unit) = if self == Self::Speed { ("Speed", "m/s") } else { ("Load", "N") };
            return Legend::Ramp { name, unit, range, stops: RAMP[..5].to_vec() };
        }
        let own = match self {
            Self::Sleep => [("asleep", true), ("awake", true), ("", false), ("", false)],
            Self::Natural => [("", false), ("", false), ("", false), ("rigid", facts.has_rigid)],
            _ => {
                let crushes = facts.has_crushable;
                [("intact", crushes), ("crushing", crushes), ("compacted", crushes), ("rigid", facts.has_rigid)]
            }
        };
        let names = own.into_iter().chain([("fixed", facts.has_fixed), ("rider", facts.rider.is_some())]);
        let names = names.chain([("driven", facts.has_driven), ("mesh", facts.has_mesh)]);
        let has_tiles = self != Self::Sleep;
        let names = names.chain([("sheet", has_tiles && facts.has_sheet), ("mat", has_tiles && facts.has_mat)]);
        let cords = [
            ("spring", CordKind::Spring, SPRING),
            ("rope", CordKind::Rope, ROPE),
            ("film", CordKind::Film, FILM),
            ("joint", CordKind::Joint, ARM),
        ];
        let cords = cords.map(|(name, kind, colour)| ((name, facts.cord_kinds.contains(&(kind as u8))), colour));
        let blast = [(("charge", facts.has_charge), CHARGE), (("blast front", facts.has_front), FRONT)];
        let present = names.zip(self.colours()).chain(blast).chain(cords).filter(|((_, is_present), _)| *is_present);
        Legend::Swatches(present.map(|((name, _), colour)| (name, colour)).collect())
    }
}
