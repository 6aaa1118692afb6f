//! A checkpoint of either fixture, with its checksum made right.
#![no_main]

use crumple::{Backend, Scenario, Simulation, Summary};
use std::cell::RefCell;

fn start(text: &str) -> Simulation {
    Simulation::new(&Scenario::parse("fuzz", text, &[]).unwrap(), &Backend::Cpu.into()).unwrap()
}

thread_local! {
    static RUNS: RefCell<[Simulation; 2]> = RefCell::new([
        start(include_str!("../../tests/fixtures/format-1-landing.toml")),
        start(include_str!("../../tests/fixtures/format-1-regatta.toml")),
    ]);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (file, content) = (tempfile::NamedTempFile::new().unwrap(), &bytes[..bytes.len().saturating_sub(4)]);
    std::fs::write(&file, [content, &crc32fast::hash(content).to_le_bytes()].concat()).unwrap();
    RUNS.with_borrow_mut(|runs| {
        for run in runs {
            drop(run.resume(&file).and_then(|()| run.advance(2)).and_then(|()| Summary::of(run)));
        }
    });
});
