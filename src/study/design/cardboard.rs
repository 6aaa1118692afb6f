//! What is known of the boxes' board: nothing, or what a materials file says.

use crate::error::InputError;
use crate::scenario::{MaterialsFile, mckee};
use glam::DVec3;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::path::Path;

/// These are of the one board that was tested. The stock list gives its own, and `strength` carries the rest over.
const OF_THE_TEST: [&str; 9] = [
    "base",
    "edge_crush",
    "caliper",
    "areal_density",
    "density",
    "strength",
    "tested_size",
    "strength_factor",
    "humidity",
];
/// A test may have measured the strength as either of these.
const STRENGTHS: [&str; 2] = ["strength_factor", "strength"];

#[derive(Clone, Debug)]
pub(crate) struct Cardboard {
    /// The name of the materials file.
    pub(super) source: Option<String>,
    /// Over McKee's.
    pub(super) strength: f64,
    pub(super) has_known_strength: bool,
    /// Its other keys.
    pub(super) keys: toml::Table,
    /// Of those that were fitted. That of `strength_factor` is over McKee's.
    pub(super) intervals: BTreeMap<String, [f64; 2]>,
}

impl Default for Cardboard {
    fn default() -> Self {
        Self {
            source: None,
            strength: 1.0,
            has_known_strength: false,
            keys: toml::Table::new(),
            intervals: BTreeMap::new(),
        }
    }
}

impl Cardboard {
    pub(crate) fn read(path: &Path) -> Result<Self, InputError> {
        let file = MaterialsFile::read(path)?;
        let crushing =
            file.materials.iter().filter(|(name, keys)| keys.substance(name).is_ok_and(|own| own.board.is_some()));
        let named = crushing.clone().find(|own| own.0.eq_ignore_ascii_case("cardboard"));
        let (name, keys) = named.or(crushing.exactly_one().ok()).ok_or_else(|| {
            InputError::new(format!("{} does not have just one material that crushes", path.display()))
                .help("name the one to design with `cardboard`")
        })?;
        if keys.strength.is_some() && keys.tested_size.is_none() {
            let cause =
                format!("`materials.{name}.strength` in {} does not say what size of box has it", path.display());
            return Err(InputError::new(cause).help("add `tested_size`"));
        }
        // The strength of a dry box of 1 m, over McKee's for its board.
        let mut dry = keys.clone();
        (dry.humidity, dry.crush_curve, dry.base) = (None, None, Some("cardboard".to_owned()));
        let substance = dry.substance(name)?;
        let values = BTreeMap::from_iter(substance.keys());
        let strength = substance.board.map_or(0.0, |board| board.strength(DVec3::ONE).y)
            / mckee(values["edge_crush"], values["caliper"], 4.0);
        let (mut table, mut intervals) =
            (keys.table(), file.intervals.get(&name.to_lowercase()).cloned().unwrap_or_default());
        let value = |key: &str| table.get(key).and_then(toml::Value::as_float).unwrap_or(1.0);
        if intervals.contains_key("edge_crush") {
            return Err(InputError::new(format!(
                "{} has a fitted `edge_crush`, and a design takes that from its boxes",
                path.display()
            ))
            .help("give the stamped edge crush, and fit `strength_factor`"));
        }
        let doubt = STRENGTHS.iter().find_map(|key| Some(intervals.get(*key)?.map(|end| strength * end / value(key))));
        let has_known_strength = doubt.is_some() || keys.strength.or(keys.strength_factor).is_some();
        table.retain(|key, _| !OF_THE_TEST.contains(&key));
        intervals.retain(|key, _| !OF_THE_TEST.contains(&key.as_str()));
        intervals.extend(doubt.map(|ends| ("strength_factor".to_owned(), ends)));
        if keys.base.as_deref().unwrap_or(name).eq_ignore_ascii_case("cardboard-ideal") {
            table.entry("plateau").or_insert(0.0.into());
        }
        Ok(Self { source: Some(path.display().to_string()), strength, has_known_strength, keys: table, intervals })
    }

    /// With one key changed. `friction` is both of them.
    pub(super) fn with(&self, key: &str, value: f64) -> Self {
        let mut changed = self.clone();
        match key {
            "strength_factor" => changed.strength = value,
            "friction" => {
                changed.keys.extend(["static_friction", "kinetic_friction"].map(|key| (key.to_owned(), value.into())))
            }
            _ => drop(changed.keys.insert(key.to_owned(), value.into())),
        }
        changed
    }

    /// For a report's list of assumptions.
    pub(super) fn words(&self) -> String {
        let Some(source) = &self.source else {
            return "A box's strength is McKee's, on every axis. It peaks at 5% strain, then bears 30% of that until it has lost 90% of its \
                    volume. Friction is 0.4 between boxes, 0.45 on the rider and 0.49 on the ground."
                .to_owned();
        };
        let keys = self.keys.iter().map(|(key, value)| {
            if value.is_array() { format!("; a measured {key}") } else { format!("; {key} = {value}") }
        });
        format!(
            "Every sort of box is taken to be like that in {source}: {:.2} times McKee's strength{}.",
            self.strength,
            keys.format("")
        )
    }
}
