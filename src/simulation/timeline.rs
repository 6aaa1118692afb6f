//! Moments of a run, kept within a budget of memory, so that it can be taken to any step that it has reached.

use super::{Simulation, Snapshot, Trace};
use crate::error::Result;

/// At first a moment is kept this often, in simulated seconds, or for each of this many parts of a shorter run.
const INTERVAL: f64 = 1.0 / 100.0;
const PARTS: u64 = 200;

struct Moment {
    step: u64,
    /// Its trace has only the last sample, which may be unfinished. The timeline has the `samples` before that.
    snapshot: Snapshot,
    samples: usize,
}

pub(crate) struct Timeline {
    /// In the order of their steps. The first is the start.
    moments: Vec<Moment>,
    /// The least steps from one moment to the next. It doubles whenever the budget is full.
    spacing: u64,
    budget: u64,
    /// The furthest step so far, and the rider's trace up to it. A run always takes the same course.
    pub reached: u64,
    pub trace: Trace,
}

impl Timeline {
    /// The start is kept even if it alone is over `budget` bytes.
    pub(crate) fn new(simulation: &mut Simulation, budget: u64) -> Result<Self> {
        let spacing = ((INTERVAL / simulation.time_step()) as u64).min(simulation.total_steps() / PARTS).max(1);
        let mut timeline =
            Self { moments: Vec::new(), spacing, budget, reached: simulation.step(), trace: simulation.trace.clone() };
        timeline.push(simulation)?;
        Ok(timeline)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.moments.iter().map(|moment| moment.snapshot.bytes()).sum()
    }

    /// Notes how far the run has got. Call it after each stretch of steps.
    pub(crate) fn follow(&mut self, simulation: &Simulation) {
        if simulation.step() > self.reached {
            self.reached = simulation.step();
            let finished = self.trace.samples.len().saturating_sub(1);
            let lengths = [&self.trace, &simulation.trace].map(|trace| trace.samples.len());
            self.trace.splice(finished..lengths[0], &simulation.trace, finished..lengths[1]);
        }
    }

    /// The step that it began at.
    pub(crate) fn first(&self) -> u64 {
        self.moments[0].step
    }

    /// For a run that is to take another course from the step that it is at.
    pub(crate) fn diverge(&mut self, simulation: &Simulation) {
        if self.reached > simulation.step() {
            self.moments.retain(|moment| moment.step <= simulation.step());
            (self.reached, self.trace) = (simulation.step(), simulation.trace.clone());
        }
    }

    /// Keeps this moment, if it is far enough past the last or is the end.
    pub(crate) fn keep(&mut self, simulation: &mut Simulation, is_end: bool) -> Result<()> {
        let last = self.moments.last().map_or(0, |moment| moment.step);
        if simulation.step() >= last + if is_end { 1 } else { self.spacing } {
            self.follow(simulation);
            self.push(simulation)?;
        }
        while self.bytes() > self.budget && self.moments.len() > 1 {
            self.spacing = self.spacing.saturating_mul(2);
            let (mut due, spacing) = (0, self.spacing);
            self.moments.retain(|moment| {
                let is_kept = moment.step >= due;
                due = if is_kept { moment.step + spacing } else { due };
                is_kept
            });
        }
        Ok(())
    }

    fn push(&mut self, simulation: &mut Simulation) -> Result<()> {
        let mut snapshot = simulation.snapshot()?;
        let samples = snapshot.trace.samples.len().saturating_sub(1);
        snapshot.trace = snapshot.trace.tail(samples);
        self.moments.push(Moment { step: simulation.step(), snapshot, samples });
        Ok(())
    }

    /// Goes to the last moment at or before `step`, unless the simulation is already between the two.
    pub(crate) fn approach(&self, simulation: &mut Simulation, step: u64) -> Result<()> {
        let moment = &self.moments[self.moments.partition_point(|moment| moment.step <= step) - 1];
        if (moment.step..=step).contains(&simulation.step()) { Ok(()) } else { self.restore(simulation, moment) }
    }

    /// Goes to the last moment of all, after a failure.
    pub(crate) fn recover(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.restore(simulation, &self.moments[self.moments.len() - 1])?;
        self.reached = simulation.step();
        self.trace = simulation.trace.clone();
        Ok(())
    }

    fn restore(&self, simulation: &mut Simulation, moment: &Moment) -> Result<()> {
        let mut snapshot = moment.snapshot.clone();
        snapshot.trace.splice(0..0, &self.trace, 0..moment.samples);
        simulation.restore(&snapshot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Scenario, Summary};

    #[test]
    fn within_its_budget_it_returns_to_any_step_to_the_bit() {
        // The short step puts several in each sample of the trace.
        let overrides =
            ["pile.0.count=[6,3,3]", "rider.position.1=1.61", "world.duration=0.02", "world.time_step=2e-5"];
        let scenario = Scenario::load("stunt", &overrides.map(str::to_owned)).unwrap();
        let summary =
            |simulation: &mut Simulation| Summary::of(simulation).map(|all| (all.state_hash, all.landing)).unwrap();
        for budget in [0, 150_000, u64::MAX] {
            let mut simulation = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
            let mut timeline = Timeline::new(&mut simulation, budget).unwrap();
            let mut seen = Vec::new();
            while !simulation.is_finished() {
                seen.push((simulation.step(), summary(&mut simulation)));
                simulation.run_for(7).unwrap();
                timeline.follow(&simulation);
                timeline.keep(&mut simulation, false).unwrap();
                assert!(timeline.bytes() <= budget || timeline.moments.len() == 1);
            }
            assert_eq!((timeline.moments.len() > 3, timeline.reached), (budget > 0, 1000));
            for (step, want) in [100, 3, 0, 142, 51, 52].map(|at| &seen[at]) {
                timeline.approach(&mut simulation, *step).unwrap();
                simulation.run_for(step - simulation.step()).unwrap();
                assert_eq!(summary(&mut simulation), *want);
            }
        }
    }
}
