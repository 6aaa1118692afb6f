//! The time of each pass of a step, on each back end, and of setting up: `cargo bench`. `crumple bench` times whole runs.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use crumple::scenario::Body;
use crumple::{Backend, Profile, Result, Scenario, Simulation, Summary};
use std::time::Duration;

const STEPS: u64 = 20;

/// Times the same stretch of a scene again and again, from `start` seconds.
fn bench_scene(criterion: &mut Criterion, name: &str, start: f64) -> Result<()> {
    let scenario = Scenario::load(name, &[])?;
    let mut lead = Simulation::new(&scenario, &Backend::Cpu.into())?;
    lead.advance((start / lead.time_step()) as u64)?;
    let moment = lead.snapshot()?;
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    group.throughput(Throughput::Elements(Summary::of(&mut lead)?.bodies.into()));
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = Simulation::new(&scenario, &backend.into())?;
        let label = Summary::of(&mut simulation)?.adapter;
        let mut stretch = || -> Result<Profile> {
            simulation.restore(&moment)?;
            simulation.advance(1)?;
            simulation.profile(STEPS)
        };
        for (index, pass) in stretch()?.passes.iter().enumerate() {
            let mut seconds = || stretch().expect("it ran before").passes[index].seconds;
            group.bench_function(format!("{} on {label}", pass.pass), |bencher| {
                bencher.iter_custom(|runs| Duration::from_secs_f64((0..runs).map(|_| seconds()).sum()));
            });
        }
    }
    group.finish();
    Ok(())
}

fn kernels(criterion: &mut Criterion) {
    for (name, start) in [("stunt", 0.1), ("sphere-bed", 0.01)] {
        bench_scene(criterion, name, start).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

/// Each body has its own size and mass, and there are 250 materials. The time for a body should not grow with their number.
fn set_up(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("set-up");
    group.sample_size(10);
    for count in [1_000_u32, 10_000, 100_000] {
        let (mut scenario, share) =
            (Scenario::new(0.001), |index: u32, root: f64| (f64::from(index) * root.sqrt()).fract());
        for index in 0..250 {
            let material = scenario.materials.entry(index.to_string()).or_default();
            (material.base, material.restitution) = (Some("wood".to_owned()), Some(0.1 + 0.8 * share(index, 7.0)));
        }
        scenario.bodies.extend((0..count).map(|index| {
            let size = [2.0, 3.0, 5.0].map(|root| 0.1 * 9_f64.powf(share(index, root)));
            let mut body = Body::cuboid(size, [f64::from(index % 300), 0.5, f64::from(index / 300)]);
            (body.mass, body.material) = (Some(100_f64.powf(share(index, 11.0))), Some((index % 250).to_string()));
            body
        }));
        group.throughput(Throughput::Elements(count.into()));
        group.bench_function(format!("{count} bodies"), |bencher| {
            bencher.iter(|| Simulation::new(&scenario, &Backend::Cpu.into()).expect("the scenario is sound"));
        });
    }
    group.finish();
}

criterion_group!(benches, kernels, set_up);
criterion_main!(benches);
