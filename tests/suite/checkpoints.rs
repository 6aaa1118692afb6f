//! A resumed run is the unbroken run; and a file that is not its checkpoint is refused.

use super::*;
use proptest::prelude::*;
use std::path::Path;

/// All but the wall times.
fn result(simulation: &mut Simulation) -> serde_json::Value {
    let mut value = serde_json::to_value(Summary::of(simulation).unwrap()).unwrap();
    value.as_object_mut().unwrap().retain(|key, _| !key.ends_with("_seconds"));
    value
}

/// The first part is a run of its own, with a shorter duration and another `until`.
fn resumed(scenario: &Scenario, time: f64, [first, second]: [Backend; 2]) -> Simulation {
    let (folder, mut start) = (tempfile::tempdir().unwrap(), scenario.clone());
    (start.world.duration, start.world.until) = (time, crumple::scenario::Until::Duration);
    finished(&start, first).save_checkpoint(folder.path().join("a")).unwrap();
    let mut simulation = Simulation::new(scenario, &second.into()).unwrap();
    simulation.resume(folder.path().join("a")).unwrap();
    assert!(simulation.time() >= time - 1e-9);
    simulation.run().unwrap();
    simulation
}

/// Mid-crush among sleepers, with every force, Verlet's history and a body that shatters later.
const EVERYTHING: &str = r#"
    world = { duration = 0.06, integrator = "verlet", ground_drag = 0.1, time_step = 2e-4 }
    air = { wind = [3, 0, 0] }
    rider = { mass = 60, size = [0.5, 0.3, 0.5], position = [0.3, 0.76, 0.3], velocity = [0, -5, 0] }
    pile = [{ size = 0.3, count = [2, 2, 2] }, { size = 0.3, count = [2, 1, 1], origin = [0, 0, 9] }]
    body = [{ name = "a", radius = 0.2, mass = 2, position = [3, 1, 0] }, { name = "b", size = 0.4, material = "wood", position = [5, 1, 0] }]
    spring = [{ body = "a", anchor = [3, 3, 0], stiffness = 50, rest_length = 1 }]
    attractor = [{ position = [3, 30, 0], mass = 1e9 }]
    push = [{ body = "a", start = 0.02, duration = 0.02, force = [9, 0, 0] }]
    explosion = [{ position = [4, 1, 1], law = "inverse-square", strength = 0.1, start = 0.025, duration = 0.01 }]
    shatter = [{ body = "b", start = 0.04, count = 4 }]
"#;

#[test]
fn a_resumed_run_equals_an_unbroken_one_to_the_bit() {
    let cases = [
        (small_landing(), 0.0313),
        (scenario(EVERYTHING), 0.0302),
        (built_in("debris-mortar", &["cloud.0.count=12", "world.duration=0.05"]), 0.0337),
        (built_in("lake", &["world.duration=3"]), 1.33),
    ];
    for ((scenario, time), backend) in cases.iter().flat_map(|case| BACKENDS.map(|backend| (case, backend))) {
        let whole = result(&mut finished(scenario, backend));
        assert_eq!(result(&mut resumed(scenario, *time, [backend; 2])), whole, "{:?} on {backend:?}", scenario.name);
    }
    // Most of these boxes sleep outside the step.
    let large = built_in("stunt", &["pile.0.count=[60,5,20]", "world.duration=0.04"]);
    let whole = result(&mut finished(&large, Backend::Cpu));
    assert!(whole["asleep"].as_u64() > Some(4000) && whole["boxes"]["crushing"].as_u64() > Some(0));
    assert_eq!(result(&mut resumed(&large, 0.021, [Backend::Cpu; 2])), whole);
}

/// With its header changed.
fn rewritten(bytes: &[u8], change: impl FnOnce(&mut serde_json::Value)) -> Vec<u8> {
    let at = bytes.windows(6).position(|name| name == b"header").unwrap() + 6;
    let end = at + 8 + u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()) as usize;
    let mut header = serde_json::from_slice(&bytes[at + 8..end]).unwrap();
    change(&mut header);
    let header = header.to_string();
    sealed([&bytes[..at], &(header.len() as u64).to_le_bytes(), header.as_bytes(), &bytes[end..]].concat())
}

fn saved(scenario: &Scenario) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    finished(scenario, Backend::Cpu).save_checkpoint(&file).unwrap();
    std::fs::read(&file).unwrap()
}

fn opened(scenario: &Scenario, bytes: &[u8]) -> Simulation {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut simulation = Simulation::new(scenario, &Backend::Cpu.into()).unwrap();
    simulation.resume(&file).unwrap();
    simulation
}

#[test]
fn fields_are_found_by_name_and_defaults_are_not_stored() {
    let scenario = small_landing();
    let (bytes, want) = (saved(&scenario), finished(&scenario, Backend::Cpu).body(54).unwrap());
    // As if the record had had no velocity, its peak force elsewhere, and two fields that it no longer has.
    let bytes = rewritten(&bytes, |header| {
        assert!(header["scenario"]["rider.mass"] == 150.0 && header["scenario"]["world.gravity"].is_null());
        let columns = &mut header["layouts"]["arrays"]["motions"];
        (columns[0][0], columns[1][0], columns[3][0]) = ("old".into(), "gone".into(), "peak_force".into());
    });
    let got = opened(&scenario, &bytes).body(54).unwrap();
    assert_eq!((got.position, got.velocity), (want.position, [0.0; 3]));
    assert!(want.peak_force > 1e3 && (1e-4..0.3).contains(&got.peak_force));
    for change in ["world.ground=false", "world.seed=2", "air.density=1.225", "world.gravity=9"] {
        let other = built_in("stunt", &["pile.0.count=[6,3,3]", "rider.position.1=1.61", change]);
        assert!(refusal(&other, &bytes).unwrap().contains("another scenario"), "{change}");
    }
}

#[test]
fn a_checkpoint_of_another_step_goes_on_with_its_time_its_trace_and_its_ledger() {
    let whole = summary(&small_landing(), Backend::Cpu);
    for step in [2e-5, 1e-4, 3e-4] {
        let mut start = small_landing();
        (start.world.duration, start.world.time_step) = (0.03, Some(step));
        let bytes = rewritten(&saved(&start), |header| {
            _ = header["scenario"].as_object_mut().unwrap().remove("world.time_step")
        });
        let mut simulation = opened(&small_landing(), &bytes);
        near(simulation.time(), 0.03, 1e-9);
        simulation.run().unwrap();
        let got = Summary::of(&mut simulation).unwrap();
        assert!(got.warnings.iter().any(|warning| warning.contains("not to the bit")));
        let [got_peak, peak] = [&got, &whole].map(|each| each.landing.as_ref().unwrap().peak_g);
        near(got_peak, peak, 0.05 * peak);
        near(got.energy.crush, whole.energy.crush, 0.05 * whole.energy.crush);
        near(got.energy.residual, 0.0, 0.005 * got.energy.initial);
    }
}

#[test]
fn a_checkpoint_from_one_back_end_opens_on_the_other() {
    let speed = |mut simulation: Simulation| Summary::of(&mut simulation).unwrap().landing.unwrap().final_speed;
    let whole = speed(finished(&small_landing(), Backend::Cpu));
    for order in [[Backend::Cpu, Backend::Gpu], [Backend::Gpu, Backend::Cpu]] {
        near(speed(resumed(&small_landing(), 0.03, order)), whole, 0.01 * whole);
    }
}

#[test]
fn each_fixture_still_opens_and_goes_on() {
    for name in ["format-1-landing", "format-1-regatta", "format-1-skid", "format-2-skid"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
        let mut scenario = Scenario::load(path.with_extension("toml"), &[]).unwrap();
        let saved_at = scenario.world.duration;
        scenario.world.duration *= 1.2;
        let mut simulation = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
        simulation.resume(path.with_extension("ckpt")).unwrap();
        near(simulation.time(), saved_at, 1e-9);
        simulation.run().unwrap();
        let [resumed, whole] =
            [simulation, finished(&scenario, Backend::Cpu)].map(|mut run| Summary::of(&mut run).unwrap());
        let (energy, unbroken) = (resumed.energy, whole.energy);
        if let Some((got, want)) = resumed.landing.zip(whole.landing) {
            // What came before the checkpoint followed the contact law of its time.
            near(got.peak_g, want.peak_g, 0.15 * want.peak_g);
            near(got.dri, want.dri, 0.15 * want.dri);
            near(got.ground_share, want.ground_share, 0.03);
            assert_eq!((got.bottomed_out, got.missed_pile), (want.bottomed_out, want.missed_pile), "{name}");
        }
        near(energy.kinetic, unbroken.kinetic, 0.05 * unbroken.kinetic);
        near(energy.residual, 0.0, 0.02 * (energy.initial + energy.input));
    }
}

#[test]
fn a_plank_that_rested_under_the_old_law_is_not_thrown_off() {
    let mut scenario = scenario(include_str!("../fixtures/format-1-lean.toml"));
    scenario.world.duration += 0.02;
    for backend in BACKENDS {
        let mut simulation = Simulation::new(&scenario, &backend.into()).unwrap();
        simulation.resume(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1-lean.ckpt")).unwrap();
        simulation.run().unwrap();
        assert!(simulation.energy().unwrap().kinetic < 1e-3, "{:?}", simulation.energy());
    }
}

fn refusal(scenario: &Scenario, bytes: &[u8]) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut simulation = Simulation::new(scenario, &Backend::Cpu.into()).unwrap();
    let error = simulation.resume(&file).err().map(|error| error.to_string());
    assert!(error.as_ref().is_none_or(|error| simulation.step() == 0 && error.contains(file.path().to_str().unwrap())));
    // What is taken may be nonsense, but must end in a result or an error.
    drop(simulation.advance(3));
    error
}

fn fixture() -> (Scenario, Vec<u8>) {
    (
        scenario(include_str!("../fixtures/format-1-landing.toml")),
        include_bytes!("../fixtures/format-1-landing.ckpt").to_vec(),
    )
}

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn another_scenario_a_newer_format_and_another_file_are_refused_by_name() {
    let (mut scenario, mut bytes) = fixture();
    assert!(refusal(&scenario, b"[world]\nduration = 1").unwrap().contains("not a Crumple checkpoint"));
    scenario.rider.as_mut().unwrap().mass = 61.0;
    assert!(refusal(&scenario, &bytes).unwrap().contains("another scenario: `rider.mass` was 60.0, and is 61.0"));
    bytes[12] = 3;
    assert!(refusal(&scenario, &sealed(bytes)).unwrap().contains("newer Crumple"));
}

#[test]
fn a_face_that_no_box_has_a_boat_that_coasts_and_a_landing_out_of_the_world_are_refused_despite_the_checksum() {
    let regatta = (
        scenario(include_str!("../fixtures/format-1-regatta.toml")),
        include_bytes!("../fixtures/format-1-regatta.ckpt").to_vec(),
    );
    let faces = [0, 7, 8, 15, 128].map(|face| (fixture(), "pairs", 10, face));
    let others = [(regatta, "poses", 7, 128), (fixture(), "touchdowns", 4, f32::MAX.to_bits())];
    for ((scenario, mut bytes), section, word, value) in faces.into_iter().chain(others) {
        let name = bytes.windows(section.len()).position(|name| name == section.as_bytes()).unwrap();
        bytes[name + section.len() + 8 + 4 * word..][..4].copy_from_slice(&value.to_le_bytes());
        assert!(refusal(&scenario, &sealed(bytes)).unwrap().contains("no state of this scenario"));
    }
}

proptest! {
    #![proptest_config(seeded(96))]
    #[test]
    fn any_damage_is_refused_and_none_that_is_sealed_again_panics(at: prop::sample::Index, change in 1_u8..) {
        let (scenario, mut bytes) = fixture();
        let at = at.index(bytes.len());
        prop_assert!(refusal(&scenario, &bytes[..at]).unwrap().contains("damaged"));
        bytes[at] ^= change;
        prop_assert!(refusal(&scenario, &bytes).unwrap().contains("damaged"));
        refusal(&scenario, &sealed(bytes));
    }
}
