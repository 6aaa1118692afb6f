//! The time of each pass of a step, on each back end: `cargo bench`. `crumple bench` times whole runs.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use crumple::{Backend, Profile, Result, Scenario, Simulation};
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
    group.throughput(Throughput::Elements(u64::from(lead.body_count())));
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = Simulation::new(&scenario, &backend.into())?;
        let label = simulation.adapter().map_or("CPU".to_owned(), |adapter| adapter.name.clone());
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

criterion_group!(benches, kernels);
criterion_main!(benches);
