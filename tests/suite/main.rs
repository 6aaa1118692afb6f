//! The integration tests, in one binary. Those that need an adapter fail without one; `scripts/test` installs it.

mod blast;
mod calibrate;
mod cardboard;
mod checkpoints;
mod cli;
#[cfg(target_os = "linux")]
mod cluster;
mod conservation;
mod contact;
mod design;
mod determinism;
mod draft;
mod drives;
mod drops;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod flow;
mod forces;
mod fragments;
mod g_load;
mod import;
mod input;
mod joints;
mod landing;
mod ledger;
mod library;
mod mesh_files;
mod meshes;
mod overwrite;
mod periodic;
mod person;
mod physics;
#[cfg(feature = "render")]
mod pictures;
#[cfg(feature = "render")]
mod recordings;
mod regatta;
mod report;
mod resume;
mod rider;
mod rigs;
mod scale;
mod sleep;
mod solid;
mod sweep;
mod tables;
#[cfg(all(feature = "viewer", unix))]
mod tutorials;
mod unsettled;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;

use crumple::{Backend, BodyState, Options, Scenario, Simulation, Summary};
use proptest::test_runner::{Config as ProptestConfig, RngSeed};

const BACKENDS: [Backend; 2] = [Backend::Cpu, Backend::Gpu];

fn scenario(toml: &str) -> Scenario {
    Scenario::parse("test.toml", toml, &[]).unwrap_or_else(|error| panic!("{error}"))
}

fn built_in(name: &str, overrides: &[&str]) -> Scenario {
    Scenario::load(name, &overrides.iter().map(|text| text.to_string()).collect::<Vec<_>>()).unwrap()
}

/// The stunt on a pile small enough for a software adapter.
fn small_landing() -> Scenario {
    built_in("stunt", &["pile.0.count=[6,3,3]", "rider.position.1=1.61", "world.duration=0.06"])
}

fn finished(scenario: &Scenario, options: impl Into<Options>) -> Simulation {
    let mut simulation = Simulation::new(scenario, &options.into()).unwrap_or_else(|error| panic!("{error}"));
    simulation.run().unwrap_or_else(|error| panic!("{error}"));
    simulation
}

/// The steps in the scenario's duration.
fn total_steps(scenario: &Scenario, simulation: &Simulation) -> u64 {
    (scenario.world.duration / simulation.time_step() * (1.0 - 1e-12)).ceil() as u64
}

fn all_bodies(simulation: &mut Simulation) -> Vec<BodyState> {
    (0..).map_while(|id| simulation.body(id).ok()).collect()
}

fn summary(scenario: &Scenario, options: impl Into<Options>) -> Summary {
    Summary::of(&mut finished(scenario, options)).unwrap()
}

/// The result on each back end.
fn on_both(toml: &str) -> [Summary; 2] {
    BACKENDS.map(|backend| {
        let summary = summary(&scenario(toml), backend);
        assert_eq!(summary.backend, backend);
        summary
    })
}

/// Property tests draw the same cases in every run.
fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

#[track_caller]
fn near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want} within {tolerance}");
}
