//! One entry into one rig, and how it went.

use super::brief::Brief;
use super::entry::Entry;
use super::rig::Rig;
use crate::analysis::{Landing, is_bottoming};
use crate::error::{Error, Result};
use crate::model::layout::Sample;
use crate::output::g_curve;
use crate::scenario::Scenario;
use crate::simulation::{Batch, Options, STEP_WORK, STOPPED_SPEED, Simulation};
use glam::{DVec3, Vec3};
use parking_lot::Mutex;

/// In the search a jump ends once the rider has been under `STOPPED_SPEED` for this many seconds. A fall goes on,
/// since its tall pile may yet topple.
const SLOW_TIME: f64 = 0.3;
/// The search wants this share of the pile's height left under the rider, or else this many metres.
const LEAST_LEFT: (f64, f64) = (0.28, 0.76);
/// Under a rider that turns it wants this share of that, since one corner dips far below the rest.
const CORNER_SHARE: f64 = 0.4;
/// A rider counts as having gone at most this many half-lengths past the pile's end.
const OVERRUN: f64 = 2.0;

/// What was worst about a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    Hard,
    Deep,
    Far,
    Wide,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trial {
    pub entry: Entry,
    /// `None` if the run went unstable.
    pub landing: Option<Landing>,
    /// The furthest that the rider's centre went along and across, and the lowest that its underside came, in m.
    pub reach: f64,
    pub stray: f64,
    pub lowest: f64,
    /// In box-steps.
    pub work: f64,
    /// The g-load against time, of a whole run.
    pub curve: Vec<(f64, f64)>,
}

/// A limit on harshness, and what a trial gave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measure {
    pub name: &'static str,
    pub value: f64,
    pub limit: f64,
}

impl Measure {
    pub(super) const PEAK: &str = "peak g";

    pub(super) fn share(&self) -> f64 {
        self.value / self.limit
    }
}

impl Trial {
    fn of(brief: &Brief, entry: Entry, world: &mut Simulation, is_whole: bool) -> Result<Self> {
        world.energy()?;
        let (mut landing, samples) = (Landing::of(world)?, &world.trace.samples);
        landing.iter_mut().for_each(|landing| landing.settled |= !is_whole && has_slowed(brief, world));
        let most = |part: fn(Vec3) -> f32| {
            f64::from(samples.iter().map(|sample| part(sample.position)).fold(f32::MIN, f32::max))
        };
        Ok(Self {
            entry,
            landing,
            reach: most(|place| place.x),
            stray: most(|place| place.z.abs()),
            lowest: world.trace.lowest(brief.rider_size),
            work: world.work(),
            curve: if is_whole { g_curve(&world.trace).collect() } else { Vec::new() },
        })
    }

    /// The limit on harshness that it came nearest to. The blow of bottoming out is left out: its cure is depth, and not
    /// softer boxes.
    pub(super) fn binding(&self, brief: &Brief) -> Measure {
        let value = self.landing.as_ref().map_or(0.0, |landing| landing.cushioned_peak_g);
        let injuries = self.landing.iter().filter(|landing| !landing.bottomed_out).flat_map(Landing::injury_measures);
        let nearer = |nearest: Measure, (name, value, limit)| {
            if value / limit > nearest.share() { Measure { name, value, limit } } else { nearest }
        };
        injuries.fold(Measure { name: Measure::PEAK, value, limit: brief.max_g }, nearer)
    }

    pub(crate) fn peak_g(&self) -> f64 {
        self.landing.as_ref().map_or(f64::INFINITY, |landing| landing.peak_g)
    }

    pub(crate) fn passes(&self, brief: &Brief) -> bool {
        self.landing.as_ref().is_some_and(Landing::stopped) && self.peak_g() <= brief.max_g
    }

    /// In words.
    pub(crate) fn outcome(&self, brief: &Brief) -> String {
        let Some(landing) = &self.landing else { return "the run went unstable".to_owned() };
        let over = (landing.peak_g > brief.max_g).then_some(Measure::PEAK).into_iter().chain(landing.exceeded.clone());
        let (failures, over) = (landing.failures(&brief.units), Vec::from_iter(over).join(", "));
        match () {
            () if self.passes(brief) => "stopped".to_owned(),
            () if !failures.is_empty() => failures,
            () if !over.is_empty() => format!("over the limit for {over}"),
            () if landing.doubtful => "the run is not to be trusted".to_owned(),
            () => "did not come to rest".to_owned(),
        }
    }

    /// How near it came to failing in each way. Over 1 is too near for the search, which wants room to spare: a pile is
    /// chaotic, and a rig that barely passes ten entries will fail the eleventh.
    pub(super) fn strains(&self, brief: &Brief, extent: DVec3) -> [(Cause, f64); 4] {
        let Some(landing) = &self.landing else { return [(Cause::Deep, 2.0); 4] };
        let half = brief.rider_size / 2.0;
        let margin = (LEAST_LEFT.0 * extent.y).min(LEAST_LEFT.1) * if brief.turning { CORNER_SHARE } else { 1.0 };
        let (hard, deep) = (self.binding(brief).share() / 0.96, 1.0 + (margin - self.lowest) / extent.y);
        // How far a rider slides on the ground says little of the pile that would have held it.
        let reach = self.reach.min(extent.x + OVERRUN * half.x);
        let far = if brief.is_a_jump() { 1.15 * reach + half.x } else { reach + half.x } / extent.x;
        let wide = (self.stray + 0.5 * half.z) / (extent.z / 2.0);
        let mut strains = [(Cause::Hard, hard), (Cause::Deep, deep), (Cause::Far, far), (Cause::Wide, wide)];
        // One that ran off the pile sank because of that.
        if self.reach > extent.x || wide > 1.0 {
            strains[1].1 = deep.min(1.0);
        }
        if !landing.stopped() && strains.iter().all(|strain| strain.1 <= 1.0) {
            strains[if landing.bottomed_out { 1 } else { 2 }].1 = 1.1;
        }
        strains
    }
}

fn recent(world: &Simulation) -> &[Sample] {
    let samples = &world.trace.samples;
    &samples[samples.len().saturating_sub((SLOW_TIME / world.trace.interval) as usize)..]
}

/// The search takes such a jump to be over. Only the fresh trials wait for it to settle.
fn has_slowed(brief: &Brief, world: &Simulation) -> bool {
    brief.is_a_jump()
        && recent(world).len() < world.trace.samples.len()
        && recent(world).iter().all(|sample| f64::from(sample.velocity.length()) < STOPPED_SPEED)
}

/// Whether the rest of the run would tell the search nothing.
fn is_decided(brief: &Brief, extent: DVec3, world: &Simulation) -> bool {
    let (samples, recent) = (&world.trace.samples, recent(world));
    let Some(last) = recent.last() else { return false };
    let place = last.position.as_dvec3();
    place.x > extent.x
        || place.z.abs() > extent.z / 2.0
        || recent.iter().any(is_bottoming)
        || has_slowed(brief, world)
        || recent.len() == samples.len() && g_curve(&world.trace).any(|point| point.1 > 1.25 * brief.max_g)
}

/// How trials are run.
#[derive(Clone, Copy)]
pub(super) struct Runner<'a> {
    pub options: &'a Options,
    /// Whether the user has asked for the search to end.
    pub is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

impl Runner<'_> {
    /// Runs each entry into its rig as `crumple run` would; or, with a budget of box-steps for each, only until it is
    /// decided. Gives `None` for a trial that its budget or an interruption cut short.
    pub(super) fn run(self, jobs: &[(&Brief, Rig, Entry)], budget: Option<f64>) -> Result<Vec<Option<Trial>>> {
        let trials = Mutex::new(vec![None; jobs.len()]);
        let scenario =
            |index: usize| Scenario::parse("the rig", &jobs[index].1.toml(jobs[index].0, &jobs[index].2), &[]);
        let has_told = |index: usize, world: &Simulation| {
            budget.is_some() && is_decided(jobs[index].0, jobs[index].1.extent(jobs[index].0), world)
        };
        let is_over = |index: usize, world: &Simulation| {
            (self.is_interrupted)() || budget.is_some_and(|most| world.work() > most) || has_told(index, world)
        };
        let done = |index: usize, world: Result<Simulation>| {
            let (brief, _, entry) = jobs[index];
            if world.as_ref().is_ok_and(|world| !world.is_finished() && !has_told(index, world)) {
                return Ok(());
            }
            let trial = match world.and_then(|mut world| Trial::of(brief, entry, &mut world, budget.is_none())) {
                Err(Error::Unstable { step, .. }) => Trial { entry, work: STEP_WORK * step as f64, ..Trial::default() },
                trial => trial?,
            };
            trials.lock()[index] = Some(trial);
            Ok(())
        };
        Batch { count: jobs.len(), scenario: &scenario, is_over: &is_over, done: &done }.run(self.options)?;
        Ok(trials.into_inner())
    }
}
