//! A simulation that can be played, paused and wound back, a slice of wall time at a go.

use super::regatta::{Logbook, Orders};
use crate::error::Result;
use crate::output::{self, Mark, Plot};
use crate::scenario::units::Units;
use crate::simulation::{Simulation, Timeline};
use std::time::{Duration, Instant};

/// The wall time, in seconds, for which it steps before it looks for commands.
const SLICE: f64 = 0.015;
/// Playing gives up on time that it is further behind than this, in wall seconds.
const MOST_LAG: f64 = 0.2;
/// A run takes at least this many slices, so that its plots miss no peak however fast it goes.
const LEAST_SLICES: u64 = 400;
/// The ledger is noted at most this many times in a run.
const ENTRIES: u64 = 1000;

/// Holds a job to a share of the wall time, whatever the size of the scene.
pub(super) struct Ration {
    share: f64,
    least_rest: Duration,
    due: Instant,
}

impl Ration {
    pub(super) fn new(share: f64, least_rest: Duration) -> Self {
        Self { share, least_rest, due: Instant::now() }
    }

    pub(super) fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub(super) fn spent_since(&mut self, started: Instant) {
        self.due = Instant::now() + started.elapsed().mul_f64(self.share.recip() - 1.0).max(self.least_rest);
    }
}

pub(super) struct Player {
    pub simulation: Simulation,
    pub timeline: Timeline,
    /// The step that it is making for.
    goal: f64,
    /// The steps that fit in a slice.
    stride: u64,
    /// The step at which the run ends, once it has been there.
    pub end: Option<u64>,
    /// Why it ends there, if it failed.
    pub failure: Option<String>,
    /// The ledger and the greatest speed of any body, at some times.
    ledger: Vec<(f64, output::Terms)>,
    speeds: Vec<(f64, f64)>,
    next_entry: u64,
    orders: Logbook,
    recording: Ration,
}

impl Player {
    pub(super) fn new(mut simulation: Simulation, budget: u64) -> Result<Self> {
        let mut player = Self {
            timeline: Timeline::new(&mut simulation, budget)?,
            simulation,
            goal: 0.0,
            stride: 1,
            end: None,
            failure: None,
            ledger: Vec::new(),
            speeds: Vec::new(),
            next_entry: 0,
            orders: Logbook::default(),
            recording: Ration::new(0.08, Duration::ZERO),
        };
        player.record().map(|()| player)
    }

    fn last_step(&self) -> u64 {
        self.end.unwrap_or(self.simulation.total_steps())
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.simulation.step() >= self.last_step()
    }

    pub(super) fn has_arrived(&self) -> bool {
        self.simulation.step() == self.goal as u64
    }

    pub(super) fn seek(&mut self, step: u64) {
        self.goal = step.min(self.last_step()) as f64;
    }

    pub(super) fn step_by(&mut self, steps: i64) {
        self.seek((self.goal as u64).saturating_add_signed(steps));
    }

    /// What was run after this step no longer holds.
    pub(super) fn steer(&mut self, boat: u32, orders: Option<Orders>) -> Result<()> {
        let (step, time) = (self.simulation.step(), self.simulation.time());
        if self.simulation.is_finished() {
            return Ok(());
        }
        self.timeline.forget_after(step);
        self.ledger.retain(|entry| entry.0 <= time);
        self.speeds.truncate(self.ledger.len());
        (self.end, self.failure, self.next_entry) = (None, None, self.next_entry.min(step));
        self.orders.add(step, boat, orders);
        self.orders.obey(&mut self.simulation)
    }

    /// Moves the goal on by this much wall time.
    pub(super) fn play(&mut self, seconds: f64, slow: f64) {
        let per_second = (slow * self.simulation.time_step()).recip();
        let furthest = self.simulation.step() as f64 + (MOST_LAG * per_second).max(2.0 * self.stride as f64);
        self.goal = (self.goal + seconds * per_second).min(furthest.max(self.goal)).min(self.last_step() as f64);
    }

    /// Goes toward the goal. A run that fails then ends at the last moment that was kept.
    pub(super) fn work(&mut self) -> Result<()> {
        if let Err(error) = self.slice() {
            self.timeline.recover(&mut self.simulation)?;
            (self.end, self.failure) = (Some(self.simulation.step()), Some(error.to_string()));
        }
        self.goal = self.goal.min(self.last_step() as f64);
        Ok(())
    }

    fn slice(&mut self) -> Result<()> {
        self.timeline.approach(&mut self.simulation, self.goal as u64)?;
        self.orders.obey(&mut self.simulation)?;
        let until_order = self.orders.steps_to_next(self.simulation.step());
        let most = self.stride.min(self.simulation.total_steps() / LEAST_SLICES + 1).min(until_order);
        let (started, steps) = (Instant::now(), (self.goal as u64 - self.simulation.step()).min(most));
        if steps == 0 {
            return Ok(());
        }
        self.simulation.run_for(steps)?;
        self.stride =
            ((SLICE * steps as f64 / started.elapsed().as_secs_f64()) as u64).clamp(1, 4 * self.stride.min(1 << 20));
        self.timeline.follow(&self.simulation);
        if self.simulation.is_finished() {
            self.simulation.energy()?;
            self.end = Some(self.simulation.step());
        }
        if self.simulation.is_finished() || self.recording.is_due() { self.record() } else { Ok(()) }
    }

    fn record(&mut self) -> Result<()> {
        let (started, simulation) = (Instant::now(), &mut self.simulation);
        let is_new = self.ledger.last().is_none_or(|last| last.0 < simulation.time());
        if is_new && (simulation.step() >= self.next_entry || simulation.is_finished()) {
            let fastest = simulation.state()?.motions.iter().map(|motion| motion.velocity.length()).fold(0.0, f32::max);
            self.speeds.push((simulation.time(), fastest.into()));
            self.ledger.push((simulation.time(), output::terms(&simulation.unaudited_energy()?)));
            self.next_entry = simulation.step() + simulation.total_steps() / ENTRIES;
        }
        self.timeline.keep(simulation)?;
        self.recording.spent_since(started);
        Ok(())
    }

    /// Of all that has been run.
    pub(super) fn plots(&self) -> Vec<Plot> {
        let mut plots = Vec::new();
        if self.simulation.scene.rider.is_some() {
            plots.extend(output::rider(&self.timeline.trace, self.simulation.scene.down(), Units::SI.speed));
        } else {
            let mut speed = Plot::new("speed", "The greatest speed", ["time, s", "speed, m/s"]);
            speed.add("fastest body", Mark::Line, self.speeds.iter().copied());
            plots.push(speed);
        }
        plots.push(output::ledger(&self.ledger));
        plots
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Body, Scenario};

    fn player(scenario: &Scenario) -> Player {
        Player::new(Simulation::new(scenario, &crate::Backend::Cpu.into()).unwrap(), 1 << 20).unwrap()
    }

    fn arrive(player: &mut Player) -> u64 {
        while !player.has_arrived() {
            player.work().unwrap();
        }
        player.simulation.step()
    }

    #[test]
    fn it_plays_in_slow_motion_steps_both_ways_and_stops_where_the_run_rests() {
        let mut player = player(&Scenario::load("box-drop", &[]).unwrap());
        player.play(0.1001, 4.0);
        let step = arrive(&mut player);
        assert!((player.simulation.time() - 0.025).abs() <= player.simulation.time_step());
        player.step_by(-1);
        assert_eq!(arrive(&mut player), step - 1);
        player.seek(u64::MAX);
        let end = arrive(&mut player);
        assert!(player.is_at_end() && end < player.simulation.total_steps());
        player.seek(0);
        assert_eq!((arrive(&mut player), player.is_at_end()), (0, false));
        player.seek(u64::MAX);
        assert_eq!(arrive(&mut player), end);
    }

    #[test]
    fn a_boat_obeys_the_tiller_and_does_so_again_when_the_race_is_wound_back() {
        let mut player = player(&Scenario::load("lake", &[]).unwrap());
        let at = |player: &mut Player, step: u64| {
            player.seek(step);
            arrive(player);
            player.simulation.body(0).unwrap()
        };
        let unsteered = at(&mut player, 900);
        at(&mut player, 500);
        player.steer(0, Some(Orders { tiller: 0.3, sheet: None, board: 0.5, backs_sail: false })).unwrap();
        let turning = at(&mut player, 700);
        let way = glam::DVec3::from(turning.velocity).length();
        assert!((turning.angular_velocity[1] / (way * 0.6_f64.sin() / 2.6) - 1.0).abs() < 0.1);
        player.steer(0, None).unwrap();
        let steered = at(&mut player, 900);
        assert!(steered != unsteered && at(&mut player, 0) != steered && at(&mut player, 900) == steered);
    }

    #[test]
    fn a_run_that_fails_says_why_and_can_still_be_wound_back() {
        let mut scenario = Scenario::new(100.0);
        (scenario.world.ground, scenario.world.time_step) = (None, Some(1e-3));
        scenario.bodies.push(Body { velocity: [1e4, 0.0, 0.0], ..Body::sphere(0.001, [0.0; 3]) });
        let mut player = player(&scenario);
        player.seek(u64::MAX);
        assert!(arrive(&mut player) < 100_000 && player.is_at_end());
        assert!(player.failure.as_ref().unwrap().contains("left the world"));
        player.seek(0);
        assert_eq!((arrive(&mut player), player.simulation.body(0).unwrap().position), (0, [0.0; 3]));
    }
}
