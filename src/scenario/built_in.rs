//! The scenarios that are compiled in.

macro_rules! scenarios {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../scenarios/", $name, ".toml")))),*]
    };
}

/// Each name, and its TOML.
pub(super) const SCENARIOS: &[(&str, &str)] = scenarios![
    "stunt",
    "stunt-ideal",
    "fall",
    "box-drop",
    "sphere-bed",
    "million-boxes",
    "collapse",
    "hopper",
    "drum",
    "box-press",
    "truck",
    "explosion",
    "debris-mortar",
    "blast-wall",
    "bunker",
    "shatter",
    "projectile",
    "springs",
    "orbit",
    "integrators",
    "regatta",
    "windward-leeward",
    "lake",
    "wingsuit",
    "high-fall",
    "paper-15cm",
    "paper-30cm",
    "paper-50cm",
    "paper-rows",
    "paper-layers",
    "paper-list-1",
    "paper-entry",
    "paper-scaling",
    "paper-discs"
];
