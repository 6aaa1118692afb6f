//! Overrides, one to a line.
#![no_main]

const SCENARIO: &str =
    "world.duration = 1\npile = [{ size = 1, count = [1, 1, 1] }]\nrider = { mass = 1, position = [0, 9, 0] }";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let overrides: Vec<String> = text.lines().map(str::to_owned).collect();
    drop(crumple::Scenario::parse("fuzz", SCENARIO, &overrides).map_err(|error| error.to_string()));
});
