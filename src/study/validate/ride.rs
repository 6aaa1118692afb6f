//! A landing as the stunt paper judges it: by the rider's speed when it comes down.

use super::Findings;
use crate::analysis::{Landing, Summary};
use crate::error::Result;
use crate::model::constants::GROUNDED;
use crate::model::layout::Sample;

/// The stunt paper's assumptions, as the `paper-*` scenarios have them; or real cardboard that tumbles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boxes {
    Ideal,
    Real,
}

pub(super) struct Ride {
    /// The rider from the start to the end of the ride.
    pub samples: Vec<Sample>,
    pub interval: f64,
    pub landing: Option<Landing>,
}

impl Ride {
    /// Runs a built-in scenario until the rider reaches the ground, directly or through compacted boxes, or to its end.
    pub(super) fn new(findings: &Findings, name: &str, boxes: Boxes, overrides: &[String]) -> Result<Self> {
        let real = ["pile.0.material=cardboard".to_owned(), "world.rotation=true".to_owned()];
        let mut simulation =
            findings.start_built_in(name, &[overrides, if boxes == Boxes::Real { &real } else { &[] }].concat())?;
        let down = |samples: &[Sample]| samples.iter().position(|sample| sample.flags.has(GROUNDED));
        while !simulation.is_finished() && down(&simulation.trace.samples).is_none() {
            simulation.run_for(256)?;
        }
        let (landing, trace) = (Summary::of(&mut simulation)?.landing, simulation.trace);
        let end = down(&trace.samples).map_or(trace.samples.len(), |index| index + 1);
        Ok(Self { samples: trace.samples[..end].to_vec(), interval: trace.interval, landing })
    }

    /// The forward and downward speeds at a time, unless the ride has ended by then.
    pub(super) fn speeds_at(&self, time: f64) -> Option<(f64, f64)> {
        self.samples.get((time / self.interval).round() as usize).map(speeds)
    }

    /// The same at its end.
    pub(super) fn last_speeds(&self) -> (f64, f64) {
        self.samples.last().map_or((f64::NAN, f64::NAN), speeds)
    }

    /// Such as `9.2 / 3.1, 16 g`, with a mark if the rider did not come down.
    pub(super) fn cell(&self) -> String {
        let ((forward, down), peak) =
            (self.last_speeds(), self.landing.as_ref().map_or(f64::NAN, |landing| landing.cushioned_peak_g));
        let mark = if self.samples.last().is_some_and(|sample| sample.flags.has(GROUNDED)) { "" } else { " *" };
        format!("{forward:.1} / {down:.1}, {peak:.0} g{mark}").replace("-0.0", "0.0")
    }
}

fn speeds(sample: &Sample) -> (f64, f64) {
    (sample.velocity.x.into(), (-sample.velocity.y).into())
}
