//! A simulation that can be played, paused, wound back and meddled with, a slice of wall time at a go.

use super::ALTERED;
use super::hand::Hand;
use super::picking::Ray;
use super::playback::{Place, Playback};
use super::ration::Ration;
use super::regatta::{Logbook, Orders};
use super::statistics::Statistics;
use crate::analysis::{Summary, Tracks};
use crate::error::Result;
use crate::model::layout::Instance;
use crate::output::{Chart, RunCharts};
use crate::render::Footage;
use crate::simulation::{Options, Simulation, Timeline};
use std::borrow::Cow;
use std::time::{Duration, Instant};

/// The wall time, in seconds, for which it steps before it looks for commands.
const SLICE: f64 = 0.015;
/// Playing gives up on time that it is further behind than this, in wall seconds.
const MOST_LAG: f64 = 0.2;
/// A run takes at least this many slices, so that its plots miss no peak however fast it goes.
const LEAST_SLICES: u64 = 400;
/// A run goes on for at least this long after a throw or a charge, in simulated seconds.
const AFTERMATH: f64 = 4.0;

pub(super) struct Player {
    pub simulation: Simulation,
    timeline: Timeline,
    budget: u64,
    /// The step that it is making for.
    goal: f64,
    /// The steps that fit in a slice.
    stride: u64,
    /// The simulated time in a wall second, as it was last asked for.
    pace: f64,
    /// The step at which the run ends, once it has been there.
    end: Option<u64>,
    /// Why it ends there, if it failed.
    failure: Option<String>,
    /// The step to which a throw has carried it, whatever the scenario says.
    extended: Option<u64>,
    is_altered: bool,
    charts: RunCharts,
    tracks: Tracks,
    /// The bodies that are tracked: the usual ones, and those that have been asked for.
    tracked: Vec<u32>,
    orders: Logbook,
    pub hand: Hand,
    recording: Ration,
}

impl Player {
    pub(super) fn new(mut simulation: Simulation, budget: u64) -> Result<Self> {
        let mut player = Self {
            timeline: Timeline::new(&mut simulation, budget)?,
            tracked: Tracks::usual_ids(&simulation),
            simulation,
            budget,
            goal: 0.0,
            stride: 1,
            pace: 1.0,
            end: None,
            failure: None,
            extended: None,
            is_altered: false,
            charts: RunCharts::default(),
            tracks: Tracks::default(),
            orders: Logbook::default(),
            hand: Hand::default(),
            recording: Ration::new(0.08, Duration::ZERO),
        };
        player.record(false).map(|()| player)
    }

    fn last_step(&self) -> u64 {
        self.end.or(self.extended).unwrap_or(self.simulation.total_steps())
    }

    /// From now on.
    pub(super) fn track(&mut self, id: u32) {
        if !self.tracked.contains(&id) {
            self.tracked.push(id);
        }
    }

    /// What was run after this step no longer holds.
    fn diverge(&mut self) {
        self.timeline.diverge(&self.simulation);
        self.charts.forget_after(self.simulation.time());
        self.tracks.forget_after(self.simulation.time());
        (self.end, self.failure, self.is_altered) = (None, None, true);
    }

    pub(super) fn steer(&mut self, boat: u32, orders: Option<Orders>) -> Result<()> {
        if self.simulation.is_finished() {
            return Ok(());
        }
        self.diverge();
        self.orders.add(self.simulation.step(), boat, orders);
        self.orders.obey(&mut self.simulation)
    }

    fn extend(&mut self) {
        let end = self.simulation.step() + (AFTERMATH / self.simulation.time_step()) as u64;
        self.extended = Some(end.max(self.simulation.total_steps()));
    }

    /// Takes hold of a body where the ray meets it.
    pub(super) fn grab(&mut self, id: u32, ray: Ray, distance: f64) -> Result<()> {
        self.hand.grab(&mut self.simulation, id, ray, distance)?;
        self.diverge();
        self.extend();
        self.goal = self.simulation.step() as f64;
        Ok(())
    }

    /// The run goes on as another simulation, so it can be wound back only as far as this.
    pub(super) fn set_off(&mut self, position: [f64; 3], tnt: f64, options: &Options) -> Result<()> {
        let mut next = self.simulation.with_charge(position, tnt, AFTERMATH, options)?;
        let timeline = Timeline::new(&mut next, self.budget)?;
        self.diverge();
        (self.goal, self.stride, self.extended, self.hand) = (next.step() as f64, 1, None, Hand::default());
        (self.simulation, self.timeline) = (next, timeline);
        Ok(())
    }

    fn slice(&mut self) -> Result<()> {
        self.timeline.approach(&mut self.simulation, self.goal as u64)?;
        self.orders.obey(&mut self.simulation)?;
        let step = self.simulation.step();
        let most = self.stride.min(self.simulation.total_steps() / LEAST_SLICES + 1).min(self.goal as u64 - step);
        if most == 0 {
            return Ok(());
        }
        if self.hand.is_holding() {
            let [seconds, affordable] = [most, self.stride].map(|steps| steps as f64 * self.simulation.time_step());
            self.diverge();
            self.extend();
            self.hand.pull(&mut self.simulation, seconds, self.pace.min(affordable / SLICE))?;
        }
        self.hand.obey(&mut self.simulation)?;
        let (started, steps) =
            (Instant::now(), most.min(self.orders.steps_to_next(step)).min(self.hand.steps_to_next(step)));
        if self.extended.is_some() { self.simulation.advance(steps) } else { self.simulation.run_for(steps) }?;
        self.stride =
            ((SLICE * steps as f64 / started.elapsed().as_secs_f64()) as u64).clamp(1, 4 * self.stride.min(1 << 20));
        self.timeline.follow(&self.simulation);
        self.tracks.note(&mut self.simulation, &self.tracked)?;
        let is_end = self.extended.map_or(self.simulation.is_finished(), |end| self.simulation.step() >= end);
        if is_end {
            self.simulation.energy()?;
            self.end = Some(self.simulation.step());
        }
        if is_end || self.recording.is_due() { self.record(is_end) } else { Ok(()) }
    }

    fn record(&mut self, is_end: bool) -> Result<()> {
        let started = Instant::now();
        self.tracks.note(&mut self.simulation, &self.tracked)?;
        self.charts.note(&mut self.simulation, is_end)?;
        self.timeline.keep(&mut self.simulation, is_end)?;
        self.recording.spent_since(started);
        Ok(())
    }
}

impl Playback for Player {
    fn footage(&mut self) -> &mut dyn Footage {
        &mut self.simulation
    }

    fn live(&mut self) -> Option<&mut Player> {
        Some(self)
    }

    fn place(&self) -> Place {
        Place {
            step: self.simulation.step(),
            first: self.timeline.first(),
            reached: self.timeline.reached,
            last: self.last_step(),
            has_end: self.end.is_some(),
            failure: self.failure.clone(),
            is_altered: self.is_altered,
            history: self.timeline.bytes(),
        }
    }

    fn is_at_end(&self) -> bool {
        self.simulation.step() >= self.last_step()
    }

    fn has_arrived(&self) -> bool {
        self.simulation.step() == self.goal as u64
    }

    fn seek(&mut self, step: u64) {
        self.goal = step.min(self.last_step()).max(self.timeline.first()) as f64;
    }

    fn step_by(&mut self, steps: i64) {
        self.seek((self.goal as u64).saturating_add_signed(steps));
    }

    fn play(&mut self, seconds: f64, slow: f64) {
        let per_second = (slow * self.simulation.time_step()).recip();
        let furthest = self.simulation.step() as f64 + (MOST_LAG * per_second).max(2.0 * self.stride as f64);
        self.goal = (self.goal + seconds * per_second).min(furthest.max(self.goal)).min(self.last_step() as f64);
        self.pace = slow.recip();
    }

    /// A run that fails then ends at the last moment that was kept.
    fn work(&mut self) -> Result<()> {
        if let Err(error) = self.slice() {
            self.timeline.recover(&mut self.simulation)?;
            self.hand.drag(None);
            self.hand.forget_from(self.simulation.step());
            (self.end, self.failure) = (Some(self.simulation.step()), Some(error.to_string()));
        }
        self.goal = self.goal.min(self.last_step() as f64);
        Ok(())
    }

    fn statistics(&mut self, selected: Option<u32>, followed: Option<u32>) -> Result<Statistics> {
        Statistics::of(&mut self.simulation, selected, followed)
    }

    /// Of all that has been run.
    fn charts(&self) -> Vec<Chart> {
        self.charts.charts(&self.simulation.scene, &self.timeline.trace)
    }

    fn tracks(&self) -> &Tracks {
        &self.tracks
    }

    fn instances(&mut self) -> Result<Cow<'_, [Instance]>> {
        let (state, model) = (self.simulation.state()?, &self.simulation.model);
        let bodies = state.poses.iter().zip(&state.motions);
        Ok(bodies.map(|(pose, motion)| crate::cpu::instance(model, state.step, pose, motion)).collect())
    }

    fn summary(&mut self) -> Result<serde_json::Value> {
        let mut summary = Summary::of(&mut self.simulation)?;
        summary.warnings.extend(self.is_altered.then(|| ALTERED.to_owned()));
        Ok(serde_json::json!(summary))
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

    #[test]
    fn a_thrown_box_flies_the_same_way_again_and_the_run_says_that_it_was_changed() {
        let mut scenario = Scenario::new(0.2);
        scenario.bodies.push(Body::cuboid([0.3; 3], [0.0, 0.15, 0.0]));
        // With no room for moments, it must take every step again.
        let mut player = Player::new(Simulation::new(&scenario, &crate::Backend::Cpu.into()).unwrap(), 0).unwrap();
        let at = |player: &mut Player, seconds: f64| {
            player.seek((seconds / player.simulation.time_step()).round() as u64);
            arrive(player);
            player.simulation.body(0).unwrap()
        };
        let resting = at(&mut player, 0.2);
        assert!(player.is_at_end() && !player.place().is_altered);
        let ray = |height| Ray { start: glam::DVec3::new(0.0, height, 5.15), direction: glam::DVec3::NEG_Z };
        player.grab(0, ray(0.15), 5.0).unwrap();
        player.hand.drag(Some(ray(3.0)));
        let held = at(&mut player, 0.3);
        player.hand.drag(None);
        let flying = at(&mut player, 0.8);
        assert!(held.velocity[1] > 5.0 && (flying.velocity[1] - (held.velocity[1] - 9.81 * 0.5)).abs() < 0.01);
        assert!(at(&mut player, 0.2) == resting);
        assert_eq!(at(&mut player, 0.8), flying);
        assert!(player.summary().unwrap()["warnings"].to_string().contains("no longer the scenario's own"));
    }
}
