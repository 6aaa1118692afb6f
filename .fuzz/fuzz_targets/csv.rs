//! An imported file.
#![no_main]

use crumple::{Backend, Scenario, Simulation};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (file, mut scenario) = (tempfile::NamedTempFile::new().unwrap(), Scenario::new(1e-6));
    std::fs::write(&file, bytes).unwrap();
    scenario.imports.push_mut(Default::default()).file = file.path().into();
    drop(Simulation::new(&scenario, &Backend::Cpu.into()).and_then(|mut simulation| simulation.advance(1)));
});
