//! The validation suite. Each trial builds a scene, runs it, and notes what it finds beside what is expected.

mod blast;
mod bulk;
mod closed_forms;
mod convergence;
mod discs;
mod elliptic;
mod forces;
mod grains;
mod impacts;
mod landings;
mod paper;
mod press;
mod ride;

use crate::analysis::Summary;
use crate::error::Result;
use crate::output::Plot;
use crate::scenario::Scenario;
use crate::simulation::{Options, Simulation};
use serde::Serialize;

/// A quantity that has a right answer.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Check {
    pub quantity: String,
    pub expected: f64,
    pub found: f64,
    pub tolerance: Tolerance,
    pub source: &'static str,
    pub passed: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tolerance {
    Within(f64),
    Percent(f64),
    /// What is found must exceed what is expected.
    Above,
}

/// Figures side by side, with no right answer to hold them to.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Table {
    pub title: &'static str,
    /// The first is the header.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    fn new(title: &'static str, header: &[&str]) -> Self {
        Self { title, rows: vec![header.iter().map(|cell| (*cell).to_owned()).collect()] }
    }
}

/// What one part of the suite has found.
#[derive(Debug, Serialize)]
pub(crate) struct Findings {
    pub part: &'static str,
    pub checks: Vec<Check>,
    pub tables: Vec<Table>,
    #[serde(skip)]
    pub plots: Vec<Plot>,
    #[serde(skip)]
    options: Options,
}

type Trial = fn(&mut Findings) -> Result<()>;

/// How long a part takes. The longer kinds include the shorter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    Quick,
    Standard,
    Long,
}

pub(crate) struct Part {
    pub name: &'static str,
    pub effort: Effort,
    trials: &'static [Trial],
    /// The names of the plots that it makes.
    pub plots: &'static [&'static str],
}

pub(crate) const PARTS: [Part; 13] = [
    Part {
        name: "closed-forms",
        effort: Effort::Quick,
        trials: closed_forms::TRIALS,
        plots: &["restitution", "tumbling"],
    },
    Part {
        name: "impacts",
        effort: Effort::Quick,
        trials: impacts::TRIALS,
        plots: &["hertz-spheres", "hertz-plane", "oblique"],
    },
    Part { name: "kharaz", effort: Effort::Quick, trials: &[grains::oblique_impacts], plots: &["kharaz"] },
    Part { name: "press", effort: Effort::Quick, trials: press::TRIALS, plots: &["press"] },
    Part {
        name: "forces",
        effort: Effort::Quick,
        trials: forces::TRIALS,
        plots: &["integrators-throw", "integrators-spring"],
    },
    Part { name: "blast", effort: Effort::Quick, trials: blast::TRIALS, plots: &["blast"] },
    Part { name: "bulk", effort: Effort::Standard, trials: bulk::TRIALS, plots: &["repose"] },
    Part { name: "column", effort: Effort::Long, trials: &[grains::column], plots: &["column"] },
    Part { name: "silo", effort: Effort::Long, trials: &[grains::silo], plots: &["silo"] },
    Part { name: "convergence", effort: Effort::Long, trials: convergence::TRIALS, plots: &["entries"] },
    Part { name: "paper", effort: Effort::Long, trials: paper::TRIALS, plots: &["paper-rows", "paper-list-1"] },
    Part { name: "discs", effort: Effort::Long, trials: discs::TRIALS, plots: &["paper-discs"] },
    Part { name: "landings", effort: Effort::Long, trials: landings::TRIALS, plots: &["landings"] },
];

impl Part {
    /// `progress` hears the share of the trials that are done.
    pub(crate) fn run(&self, options: &Options, mut progress: impl FnMut(f64)) -> Result<Findings> {
        let mut findings = Findings {
            part: self.name,
            checks: Vec::new(),
            tables: Vec::new(),
            plots: Vec::new(),
            options: options.clone(),
        };
        for (done, trial) in self.trials.iter().enumerate() {
            progress(done as f64 / self.trials.len() as f64);
            trial(&mut findings)?;
        }
        Ok(findings)
    }
}

impl Findings {
    fn check(
        &mut self,
        quantity: impl Into<String>,
        expected: f64,
        found: f64,
        tolerance: Tolerance,
        source: &'static str,
    ) {
        let passed = match tolerance {
            Tolerance::Within(most) => (found - expected).abs() <= most,
            Tolerance::Percent(most) => (found - expected).abs() <= 0.01 * most * expected.abs(),
            Tolerance::Above => found > expected,
        };
        self.checks.push(Check { quantity: quantity.into(), expected, found, tolerance, source, passed });
    }

    fn start(&self, toml: &str) -> Result<Simulation> {
        Simulation::new(&Scenario::parse(self.part, toml, &[])?, &self.options)
    }

    fn start_built_in(&self, name: &str, overrides: &[String]) -> Result<Simulation> {
        Simulation::new(&Scenario::parse(name, Scenario::built_in_text(name)?, overrides)?, &self.options)
    }

    fn finish(&self, toml: &str) -> Result<Summary> {
        let mut simulation = self.start(toml)?;
        simulation.run()?;
        Summary::of(&mut simulation)
    }
}

/// Runs to the end, and reads something at the start and at about `count` even intervals.
fn readings<T>(
    simulation: &mut Simulation,
    count: u64,
    mut read: impl FnMut(&mut Simulation) -> Result<T>,
) -> Result<Vec<(f64, T)>> {
    let (stride, mut values) = (simulation.total_steps().div_ceil(count), vec![(simulation.time(), read(simulation)?)]);
    while !simulation.is_finished() {
        simulation.run_for(stride)?;
        values.push((simulation.time(), read(simulation)?));
    }
    Ok(values)
}

/// A function's graph, from 0 to `end`.
fn curve(end: f64, function: impl Fn(f64) -> f64) -> impl Iterator<Item = (f64, f64)> {
    (0..=200).map(move |index| end * f64::from(index) / 200.0).map(move |x| (x, function(x)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_is_a_miss() {
        let trial: Trial = |findings| {
            findings.check("near", 2.0, 2.05, Tolerance::Percent(3.0), "");
            findings.check("far", 2.0, 2.05, Tolerance::Within(0.04), "");
            findings.check("level", 2.0, 2.0, Tolerance::Above, "");
            findings.check("lost", 2.0, f64::NAN, Tolerance::Percent(3.0), "");
            Ok(())
        };
        let part = Part { name: "", effort: Effort::Quick, trials: Box::leak(Box::new([trial])), plots: &[] };
        let passed: Vec<bool> =
            part.run(&Options::default(), |_| ()).unwrap().checks.iter().map(|check| check.passed).collect();
        assert_eq!(passed, [true, false, false, false]);
    }
}
