//! The plots of a run: the rider's g-load and speed, and the energy ledger.

use super::plot::{Mark, Plot};
use crate::analysis::Accelerometer;
use crate::scenario::units::Unit;
use crate::simulation::{Energy, Trace};
use glam::DVec3;

const TIME: &str = "time, s";

/// A label, and how to read its value.
type Reading<T> = (&'static str, fn(T) -> f64);

/// The filtered g-load against time.
pub(crate) fn g_curve(trace: &Trace) -> impl Iterator<Item = (f64, f64)> {
    times(trace).zip(Accelerometer::new(&trace.samples, trace.interval).g_load().into_iter().map(DVec3::length))
}

fn times(trace: &Trace) -> impl Iterator<Item = f64> {
    (0..).map(|index| f64::from(index) * trace.interval)
}

/// `down` is the direction of gravity.
pub(crate) fn rider(trace: &Trace, down: DVec3, unit: Unit) -> [Plot; 2] {
    let mut load = Plot::new("g-load", "The rider's g-load", [TIME, "acceleration, g"]);
    load.add("resultant, CFC 60", Mark::Line, g_curve(trace));
    let mut speed = Plot::new("speed", "The rider's speed", [TIME, &format!("speed, {}", unit.name)]);
    let parts: [(&str, &dyn Fn(DVec3) -> f64); 3] = [
        ("speed", &DVec3::length),
        ("horizontal", &|velocity| velocity.reject_from_normalized(down).length()),
        ("downward", &|velocity| velocity.dot(down)),
    ];
    for (label, part) in parts {
        let speeds = trace.samples.iter().map(|sample| part(sample.velocity.as_dvec3()) / unit.size);
        speed.add(label, Mark::Line, times(trace).zip(speeds));
    }
    [load, speed]
}

/// From the ledger at each of some times.
pub(crate) fn ledger(entries: &[(f64, Energy)]) -> Plot {
    let terms: [Reading<Energy>; 7] = [
        ("kinetic", |energy| energy.kinetic),
        ("crush", |energy| energy.crush),
        ("friction", |energy| energy.friction),
        ("damping", |energy| energy.damping),
        ("potential, from its least", |energy| energy.potential),
        ("elastic", |energy| energy.elastic),
        ("residual", |energy| energy.residual),
    ];
    // A large pile's potential energy would dwarf all that happens to it.
    let floor = entries.iter().map(|entry| entry.1.potential).fold(f64::INFINITY, f64::min);
    let staged: [Reading<Energy>; 2] = [("input", |energy| energy.input), ("drag", |energy| energy.drag)];
    let staged = staged.into_iter().filter(|(_, term)| entries.iter().any(|entry| term(entry.1) != 0.0));
    let mut plot = Plot::new("energy", "The energy ledger", [TIME, "energy, J"]);
    for (label, term) in terms.into_iter().chain(staged) {
        let point =
            |(time, energy): &(f64, Energy)| (*time, term(Energy { potential: energy.potential - floor, ..*energy }));
        plot.add(label, Mark::Line, entries.iter().map(point));
    }
    plot
}
