//! On one back end, nothing but the scenario decides the result.

use crate::{BACKENDS, built_in, small_landing, summary};
use crumple::{Backend, Options, Simulation, Summary};

/// If a change moves these on purpose, raise `ENGINE_VERSION`, so that a sweep does not mix the results of two engines.
/// Other processors round the set-up and the forces differently.
#[test]
#[cfg(target_arch = "x86_64")]
fn the_cpu_gives_the_pinned_hashes() {
    let pinned = [
        ("stunt", 0.3, "2683ca84a6106c27"),
        ("sphere-bed", 0.002, "968fa91bdc3835a5"),
        ("blast-wall", 0.05, "ce8fe1c2778d992d"),
        ("debris-mortar", 0.05, "fbda374256cc2214"),
        ("springs", 0.2, "ebc839bf00c18a9c"),
        ("lake", 20.0, "81250379877adde1"),
    ];
    let found = pinned.map(|(name, duration, _)| {
        summary(&built_in(name, &[&format!("world.duration={duration}")]), Backend::Cpu).state_hash
    });
    assert_eq!(found, pinned.map(|scene| scene.2));
}

#[test]
fn the_thread_count_changes_no_bit() {
    let scenario = built_in("stunt", &["world.duration=0.1"]);
    let hashes = [1, 2, 5].map(|threads| {
        let mut options = Options::from(Backend::Cpu);
        options.threads = Some(threads);
        summary(&scenario, options).state_hash
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
}

#[test]
fn a_pair_buffer_that_fills_in_mid_run_changes_no_bit() {
    // The falling spheres start apart, so the first pair is found with the buffer already holding history.
    let falling = built_in(
        "sphere-bed",
        &["pile.0.count=[4,6,4]", "pile.0.gap=[0.004,0.004,0.004]", "pile.0.velocity=[0,-2,0]", "world.duration=0.02"],
    );
    for scenario in [small_landing(), falling] {
        let hashes = [1, 20, 100_000].map(|capacity| {
            let mut options = Options::from(Backend::Gpu);
            options.pair_capacity = Some(capacity);
            summary(&scenario, options).state_hash
        });
        assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
    }
}

#[test]
fn a_run_restored_in_mid_crush_equals_an_unbroken_one() {
    for backend in BACKENDS {
        let want = summary(&small_landing(), backend);
        let mut first = Simulation::new(&small_landing(), &backend.into()).unwrap();
        first.advance(77).unwrap();
        assert!(Summary::of(&mut first).unwrap().boxes.crushing > 0);
        let mut second = Simulation::new(&small_landing(), &backend.into()).unwrap();
        second.restore(&first.snapshot().unwrap()).unwrap();
        second.run().unwrap();
        let got = Summary::of(&mut second).unwrap();
        assert_eq!((got.state_hash, got.energy, got.landing), (want.state_hash, want.energy, want.landing));
    }
}

#[test]
fn the_seed_decides_the_random_velocities() {
    let hash = |seed: &str| {
        summary(&built_in("sphere-bed", &["pile.0.count=[3,3,3]", "world.duration=1e-3", seed]), Backend::Cpu)
            .state_hash
    };
    assert_eq!(hash("world.seed=7"), hash("world.seed=7"));
    assert_ne!(hash("world.seed=7"), hash("world.seed=8"));
}

#[test]
fn the_back_ends_agree_pass_by_pass() {
    let mixed = crate::scenario(
        "world = { duration = 0.03, ground = 'bead' }
         materials.bead = { youngs_modulus = '2 MPa', rolling_friction = 0.1 }
         pile = [{ radius = 0.02, material = 'bead', count = [36, 1, 36], velocity_spread = 0.2 },
                 { size = 0.2, count = [2, 2, 1], origin = [0.1, 0.04, 1.2], velocity = [0, -1, 0] }]
         body = [{ size = [1.1, 0.05, 1.1], mass = 10, material = 'wood', position = [0.7, 0.067, 0.6], velocity = [1, -0.5, 0] }]",
    );
    for (scenario, pass) in [(small_landing(), "give_way"), (mixed, "gather")] {
        let report = crumple::verify(&scenario, &Options::default(), |_| ()).unwrap();
        assert!(report.passed, "{:?}", report.difference);
        assert!(report.passes.iter().any(|compared| compared.pass == pass && compared.compared > 0), "{report:?}");
    }
}

/// These hold contacts that barely touch and boxes on the point of giving way, where rounding counts for most.
#[test]
fn whole_landings_pass_verify() {
    for name in ["fall", "stunt-ideal", "high-fall"] {
        let report = crumple::verify(&built_in(name, &[]), &Options::default(), |_| ()).unwrap();
        assert!(report.passed, "{name}: {:?}", report.difference);
    }
}
