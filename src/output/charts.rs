//! The plots of a run: the rider's g-load and speed, and the energy ledger.

use super::plot::{Mark, Plot};
use crate::analysis::{Accelerometer, region_curves};
use crate::scenario::units::Unit;
use crate::simulation::{Energy, Trace};
use glam::DVec3;

const TIME: &str = "time, s";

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
    load.add(
        if trace.regions.is_empty() { "resultant, CFC 60" } else { "centre of mass, CFC 60" },
        Mark::Line,
        g_curve(trace),
    );
    for (name, curve) in region_curves(trace).into_iter().filter(|curve| !curve.1.is_empty()) {
        load.add(name, Mark::Line, times(trace).zip(curve));
    }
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

const TERMS: [&str; 9] =
    ["kinetic", "crush", "friction", "damping", "potential, from its least", "elastic", "residual", "input", "drag"];
const POTENTIAL: usize = 4;
/// The terms from here on are plotted only if they are ever other than zero.
const FIRST_OPTIONAL: usize = 7;

pub(crate) type Terms = [f64; TERMS.len()];

pub(crate) fn terms(energy: &Energy) -> Terms {
    let Energy { kinetic, crush, friction, damping, potential, elastic, residual, input, drag, .. } = *energy;
    [kinetic, crush, friction, damping, potential, elastic, residual, input, drag]
}

/// From the ledger at each of some times.
pub(crate) fn ledger(entries: &[(f64, Terms)]) -> Plot {
    // A large pile's potential energy would dwarf all that happens to it.
    let floor = entries.iter().map(|entry| entry.1[POTENTIAL]).fold(f64::INFINITY, f64::min);
    let mut plot = Plot::new("energy", "The energy ledger", [TIME, "energy, J"]);
    for (term, label) in TERMS.into_iter().enumerate() {
        if term < FIRST_OPTIONAL || entries.iter().any(|entry| entry.1[term] != 0.0) {
            let floor = if term == POTENTIAL { floor } else { 0.0 };
            plot.add(label, Mark::Line, entries.iter().map(|(time, terms)| (*time, terms[term] - floor)));
        }
    }
    plot
}
