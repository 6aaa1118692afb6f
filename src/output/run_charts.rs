//! The plots under the window's picture: of the whole run, or of one body.

use super::{Chart, Mark, Plot, charts};
use crate::error::Result;
use crate::scenario::Scene;
use crate::scenario::units::Units;
use crate::simulation::{Simulation, Trace};

/// The ledger is noted at most this many times in the scenario's duration.
const ENTRIES: f64 = 1000.0;

/// The time, the ledger, and the greatest speed of any body, at some moments.
#[derive(Clone, Default)]
pub(crate) struct RunCharts(Vec<(f64, charts::Terms, f64)>);

impl RunCharts {
    /// Adds this moment, if it is the end or is far enough past the last.
    pub(crate) fn note(&mut self, simulation: &mut Simulation, is_end: bool) -> Result<()> {
        let (time, spacing) = (simulation.time(), if is_end { 0.0 } else { simulation.scene.world.duration / ENTRIES });
        if self.0.last().is_none_or(|last| time > last.0 + spacing) {
            let fastest = simulation.state()?.motions.iter().map(|motion| motion.velocity.length()).fold(0.0, f32::max);
            self.0.push((time, charts::terms(&simulation.unaudited_energy()?), fastest.into()));
        }
        Ok(())
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn forget_after(&mut self, time: f64) {
        self.0.retain(|entry| entry.0 <= time);
    }

    pub(crate) fn charts(&self, scene: &Scene, trace: &Trace) -> Vec<Chart> {
        let mut plots = Vec::new();
        if scene.rider.is_some() {
            plots.extend(charts::rider(trace, scene.down(), Units::SI.speed));
        } else {
            let mut speed = Plot::new("speed", "The greatest speed", ["time, s", "speed, m/s"]);
            speed.add("fastest body", Mark::Line, self.0.iter().map(|entry| (entry.0, entry.2)));
            plots.push(speed);
        }
        plots.push(charts::ledger(&Vec::from_iter(self.0.iter().map(|entry| (entry.0, entry.1)))));
        plots.iter().map(Plot::chart).collect()
    }
}

/// Its position, speed and energy. The potential energy is measured from its least.
#[cfg(feature = "viewer")]
pub(crate) fn body_charts(points: &[crate::analysis::TrackPoint]) -> Vec<Chart> {
    type Value<'a> = &'a dyn Fn(&crate::analysis::TrackPoint) -> f32;
    let least = points.iter().map(|point| point.potential).fold(f32::MAX, f32::min);
    let chart = |quantity: &str, lines: &[(&str, Value)]| {
        let mut plot = Plot::new("", "", ["time, s", quantity]);
        for (label, value) in lines {
            plot.add(*label, Mark::Line, points.iter().map(|point| (point.time, value(point).into())));
        }
        plot.chart()
    };
    vec![
        chart("position, m", &[("x", &|at| at.position.x), ("y", &|at| at.position.y), ("z", &|at| at.position.z)]),
        chart("speed, m/s", &[("of its centre", &|at| at.speed)]),
        chart(
            "energy, J",
            &[
                ("kinetic", &|at| at.kinetic),
                ("potential", &|at| at.potential - least),
                ("both", &|at| at.kinetic + at.potential - least),
            ],
        ),
    ]
}
