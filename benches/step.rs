//! The cost of a step in the built-in scenes: `cargo bench`. `crumple bench` times whole runs.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use crumple::{Backend, Result, Scenario, Simulation};
use std::time::{Duration, Instant};

const STEPS: u64 = 50;

/// Times the same stretch of a scene again and again, from `start` seconds.
fn bench_scene(criterion: &mut Criterion, name: &str, start: f64) -> Result<()> {
    let scenario = Scenario::load(name, &[])?;
    let mut lead = Simulation::new(&scenario, &Backend::Cpu.into())?;
    lead.advance((start / lead.time_step()) as u64)?;
    let moment = lead.snapshot()?;
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).throughput(Throughput::Elements(u64::from(lead.body_count()) * STEPS));
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = Simulation::new(&scenario, &backend.into())?;
        let label = simulation.adapter().map_or("CPU".to_owned(), |adapter| adapter.name.clone());
        let mut stretch = || -> Result<Duration> {
            simulation.restore(&moment)?;
            let started = Instant::now();
            simulation.advance(STEPS).map(|()| started.elapsed())
        };
        group.bench_function(label, |bencher| {
            bencher.iter_custom(|runs| (0..runs).map(|_| stretch().expect("the scene runs")).sum());
        });
    }
    group.finish();
    Ok(())
}

fn steps(criterion: &mut Criterion) {
    for (name, start) in [("stunt", 0.1), ("sphere-bed", 0.01)] {
        bench_scene(criterion, name, start).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

criterion_group!(benches, steps);
criterion_main!(benches);
