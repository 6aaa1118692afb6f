//! Sources and sinks.

use super::cli::{crumple_in, json};
use super::*;
use crumple::CrushState;

const CHUTE: &str = "world = { duration = 0.6, ground = false }
    materials.test = { stiffness = 2e4, density = 1000 }
    mesh = [{ name = 'chute', file = 'ramp', scale = [0.6, 0.4, 0.6], material = 'test' }, { file = 'square', scale = 0.2, position = [9, 0, 0], motion = { velocity = [1, 0, 0] } }]
    body = [{ name = 'own', radius = 0.03, material = 'test', position = [-1, 0.1, 0] }]
    sink = [{ name = 'bin', region = [[-5, -5, -5], [5, -0.02, 5]] }]
    source = [
        { region = [[-0.2, 0.3, -0.2], [0, 0.4, 0]], rate = 150, velocity = [0, -1, 0], radius_range = [0.01, 0.02], material = 'test' },
        { region = [[-0.2, 0.3, 0.1], [0, 0.4, 0.2]], rate = '1200/min', velocity = [0, -1, 0], size_range = [0.04, 0.05], material = 'test' },
    ]";

#[test]
fn mass_and_energy_are_accounted_for_and_ids_are_never_used_again() {
    for backend in BACKENDS {
        let mut simulation = finished(&scenario(CHUTE), backend);
        let (run, ids) = (Summary::of(&mut simulation).unwrap(), Vec::from_iter(simulation.ids().skip(3)));
        let poured = simulation.bodies(ids.clone()).unwrap();
        assert_eq!(
            (run.inserted.count, run.tracked["own"].state, &run.warnings[..]),
            (102, CrushState::Removed, &[][..])
        );
        assert_eq!(run.inserted.count + 1, run.removed.count + ids.len() as u64);
        assert!(run.removed.count > 20 && ids.is_sorted() && ids.last() == Some(&104));
        near(
            run.inserted.mass + run.tracked["own"].mass,
            run.removed.mass + poured.iter().map(|body| body.mass).sum::<f64>(),
            1e-9,
        );
        assert!(run.energy.residual.abs() < 0.02 * (run.energy.friction + run.energy.damping), "{:?}", run.energy);
        assert!(simulation.body(3).unwrap_err().to_string().contains("gone into a sink"));
    }
    let report = crumple::verify(&scenario(CHUTE), &Options::default(), |_| ()).unwrap();
    assert!(report.passed, "{:?}", report.difference);
}

#[test]
fn a_checkpoint_and_a_snapshot_go_on_to_the_bit() {
    let (folder, hash) = (tempfile::tempdir().unwrap(), |run: &mut Simulation| {
        run.run().and_then(|()| Summary::of(run)).map(|run| (run.state_hash, run.removed, run.energy)).unwrap()
    });
    for backend in BACKENDS {
        let start = || Simulation::new(&scenario(CHUTE), &backend.into()).unwrap();
        let (mut first, mut second, path) = (start(), start(), folder.path().join("a.ckpt"));
        first.advance((0.4 / first.time_step()) as u64 + 3).unwrap();
        first.save_checkpoint(&path).unwrap();
        let (snapshot, whole) = (first.snapshot().unwrap(), hash(&mut start()));
        second.resume(&path).unwrap();
        assert_eq!([hash(&mut first), hash(&mut second)], [whole.clone(), whole.clone()]);
        first.restore(&snapshot).unwrap();
        assert_eq!(hash(&mut first), whole);
    }
}

#[test]
fn a_sieve_gives_its_shares_of_the_mass() {
    let toml = "world = { duration = 0.5, ground = false }\nmaterials.test = { stiffness = 1e4, density = 2000 }
        source = [{ region = [[0, 0, 0], [1, 1, 1]], mass_rate = '14.4 t/h', sieve = [['1 cm', '25 %'], ['2 cm', 0.75]], material = 'test' }]";
    let bodies = all_bodies(&mut finished(&scenario(toml), Backend::Cpu));
    let mass = |least: f64| bodies.iter().filter(|body| body.size[0] > least).map(|body| body.mass).sum::<f64>();
    near(mass(0.0), 2.0, 0.03);
    near(mass(0.015) / mass(0.0), 0.75, 0.01);
}

#[test]
fn the_state_holds_only_what_is_there_and_a_thin_sink_misses_nothing() {
    let toml = "world = { duration = 2, ground = false }\nmaterials.test.stiffness = 1e4
        source = [{ region = [[0, 1, 0], [2, 1.1, 2]], rate = 2000, velocity = [0, -10, 0], radius = 0.01, material = 'test' }]
        sink = [{ region = [[-9, 0, -9], [9, 0.01, 9]] }]";
    let run = summary(&scenario(toml), Backend::Cpu);
    // Each falls for 0.1 s.
    near(run.inserted.count as f64, 4000.0, 2.0);
    near(run.bodies.into(), 200.0, 10.0);
}

#[test]
fn a_source_with_no_room_says_so() {
    let run = summary(
        &scenario("world.duration = 0.2\nsource = [{ region = [[0, 1, 0], [0, 1, 0]], rate = 100, size = 0.3 }]"),
        Backend::Cpu,
    );
    assert!(run.inserted.count == 1 && run.warnings[0].contains("room for only 1 of"), "{:?}", run.warnings);
}

#[test]
fn the_files_follow_the_bodies_and_the_meshes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.toml"), CHUTE).unwrap();
    let run =
        json(crumple_in(folder.path(), &[], "run a.toml --json --out out --export a.pvd --export a.usda --fps 5"));
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        read("out/flow.csv").lines().last().unwrap(),
        format!("0.6,bin,{},{}", run["removed"]["mass"], run["removed"]["count"])
    );
    let present = run["bodies"].as_u64().unwrap() as usize - 3;
    assert_eq!(read("out/bodies.csv").lines().count(), 1 + present);

    let [vtk, usd] = super::export::read(folder.path(), "a.pvd");
    let ids = |frames: &[serde_json::Value]| Vec::from_iter(frames[3]["bodies"].as_object().unwrap().keys().cloned());
    assert!(ids(&vtk) == ids(&usd) && ids(&vtk).len() == present);
    for frames in [vtk, usd] {
        let extent = |mesh: &str, corner: usize| frames[3]["meshes"][mesh][corner][0].as_f64().unwrap();
        [(extent("1", 0), -0.3), (extent("1", 1), 0.3), (extent("2", 0), 9.5), (extent("2", 1), 9.7)]
            .into_iter()
            .for_each(|(got, want)| near(got, want, 1e-5));
    }
}

#[test]
fn a_source_that_makes_no_sense_is_refused() {
    for (keys, cause) in [
        ("radius = 0.1", "needs a `rate`"),
        ("rate = 1, radius = 0.1, size = 0.1", "needs one size"),
        ("rate = 1, sieve = [[0.1, 0.4], [0.2, 1]]", "add up to 1"),
        ("rate = 1, radius_range = [0.2, 0.1]", "wrong order"),
        ("rate = 1, radius = 3", "in the ground"),
    ] {
        let scenario =
            scenario(&format!("world.duration = 1\nsource = [{{ region = [[0, 1, 0], [1, 2, 1]], {keys} }}]"));
        let error = Simulation::new(&scenario, &Backend::Cpu.into()).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
