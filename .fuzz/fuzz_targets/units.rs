//! Text with a unit, for a key of each dimension.
#![no_main]

const KEYS: [&str; 10] = [
    "world.duration",
    "world.gravity",
    "world.ground_drag",
    "body.0.radius",
    "body.0.mass",
    "materials.a.stiffness",
    "materials.a.youngs_modulus",
    "materials.a.density",
    "materials.a.humidity",
    "regatta.wind_from",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(key) = text.get(..1).map(|first| KEYS[usize::from(first.as_bytes()[0]) % KEYS.len()]) {
        drop(crumple::Scenario::parse("fuzz", "world.duration = 1", &[format!("{key}='{}'", &text[1..])]));
    }
});
