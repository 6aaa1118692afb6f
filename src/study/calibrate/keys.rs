//! The keys that are fitted, and the range that each may take.

use crate::error::InputError;
use crate::scenario::units::{self, Dimension};
use crate::scenario::{Material, Scenario, Scene};

/// Of a material's keys. Any other key needs a range from the user.
const RANGES: [(&str, [f64; 2]); 16] = [
    ("plateau", [0.03, 1.0]),
    ("strength_factor", [0.2, 4.0]),
    ("strength", [100.0, 5e4]),
    ("edge_crush", [1e3, 3e4]),
    ("peak_strain", [0.005, 0.25]),
    ("compact_strain", [0.5, 0.97]),
    ("compacted_modulus", [1e5, 2e7]),
    ("side_strength", [0.1, 1.5]),
    ("offset_loss", [0.0, 0.8]),
    ("vent_area", [0.005, 2.0]),
    ("burst_pressure", [1e3, 3e5]),
    ("areal_density", [0.2, 3.0]),
    ("restitution", [0.02, 0.9]),
    ("static_friction", [0.1, 1.0]),
    ("kinetic_friction", [0.1, 1.0]),
    ("resilience", [0.02, 1.0]),
];
/// A range that spans this factor is searched in logarithms.
const WIDE: f64 = 4.0;

#[derive(Clone, Debug)]
pub(super) struct Key {
    /// As the user typed it, and as `--set` takes it.
    pub typed: String,
    pub path: String,
    range: [f64; 2],
    /// Its value in the first scenario, if that is known.
    pub before: Option<f64>,
}

impl Key {
    /// Reads `KEY` or `KEY=LOW..HIGH`. A key with no dot is of the one material that crushes.
    pub(super) fn new(text: &str, scenario: &Scenario, scene: &Scene) -> Result<Self, InputError> {
        let refuse = |cause: &str| InputError::new(format!("--fit {text}: {cause}"));
        let (typed, ends) = text.split_once('=').map_or((text.trim(), None), |(key, ends)| (key.trim(), Some(ends)));
        let materials = || scene.material_names.iter().zip(&scene.materials);
        let crushing = Vec::from_iter(materials().filter(|own| own.1.board.is_some()).map(|own| own.0));
        let path = match (Vec::from_iter(typed.split('.')).as_slice(), &crushing[..]) {
            ([key], [name]) => format!("materials.{name}.{}", key.to_lowercase()),
            ([table, name, key], _) if table.eq_ignore_ascii_case("materials") => {
                let known = materials().find(|own| own.0.eq_ignore_ascii_case(name)).map_or(*name, |own| own.0);
                format!("materials.{known}.{}", key.to_lowercase())
            }
            ([_], _) => {
                return Err(
                    refuse("it is not plain which material is meant").help(format!("write materials.NAME.{typed}"))
                );
            }
            _ => typed.to_owned(),
        };
        let mut key = Self { typed: typed.to_owned(), path, range: [0.0; 2], before: None };
        let own = key.of_material().map_or("", |own| own.1);
        let number = |text: &str| units::parse(text, Dimension::Number).ok().filter(|value| value.is_finite());
        let range = match ends {
            Some(ends) => (ends.split_once("..").and_then(|(low, high)| Some([number(low)?, number(high)?])))
                .filter(|[low, high]| low < high)
                .ok_or_else(|| {
                    refuse("its range is not two rising SI numbers").help("write such as plateau=0.1..0.5")
                })?,
            None => RANGES.iter().find(|known| known.0 == own).map(|known| known.1).ok_or_else(|| {
                let error = refuse("this key has no usual range").suggest(own, RANGES.iter().map(|known| known.0));
                InputError {
                    help: error.help.map(|help| format!("{help} (or give one, as {typed}=LOW..HIGH)")),
                    ..error
                }
            })?,
        };
        key.before = key.of_material().and_then(|(name, own)| {
            let given = scenario.materials.get(name).map(Material::table).and_then(|table| table.get(own)?.as_float());
            let in_effect = materials().find(|each| each.0 == name)?.1.keys().into_iter().find(|each| each.0 == own);
            given.or(in_effect.map(|each| each.1)).or((own == "strength_factor").then_some(1.0))
        });
        Ok(Self { range, ..key })
    }

    /// The material's name and its own key, if it is one of a material.
    pub(super) fn of_material(&self) -> Option<(&str, &str)> {
        self.path.strip_prefix("materials.")?.split_once('.')
    }

    fn is_wide(&self) -> bool {
        self.range[0] > 0.0 && self.range[1] >= WIDE * self.range[0]
    }

    /// At this share of the way through its range, to five figures.
    pub(super) fn value(&self, share: f64) -> f64 {
        let ([low, high], share) = (self.range, share.clamp(0.0, 1.0));
        let value = if self.is_wide() { low * (high / low).powf(share) } else { low + share * (high - low) };
        format!("{value:.4e}").parse().unwrap_or(value)
    }

    /// The share of its range at which the search starts.
    pub(super) fn start(&self) -> f64 {
        let [low, high] = self.range;
        let share =
            |value: f64| if self.is_wide() { (value / low).log(high / low) } else { (value - low) / (high - low) };
        self.before.map_or(0.5, |value| share(value.clamp(low, high)))
    }

    pub(super) fn setting(&self, share: f64) -> String {
        format!("{}={:?}", self.path, self.value(share))
    }
}
