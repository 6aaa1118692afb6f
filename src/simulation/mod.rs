//! A running scenario, on either back end.

mod audit;
mod auto;
mod batch;
mod body;
mod checkpoint;
mod columns;
mod compiled;
mod embed;
mod engine;
mod fit;
mod flow;
mod ledger;
mod loads;
mod lockstep;
mod options;
mod pace;
mod person;
mod pouring;
mod profile;
mod rest;
mod shatter;
mod shelter;
mod sleepers;
mod solid;
mod start;
#[cfg(test)]
mod tests;
mod tiles;
#[cfg(feature = "viewer")]
mod timeline;
mod trace;
mod verify;
mod watch;

pub use crate::scenario::Shape;
pub(crate) use auto::Evidence;
pub use body::{BodyState, CrushState};
pub(crate) use checkpoint::check_signature;
pub(crate) use compiled::Compiled;
pub use embed::Snapshot;
pub(crate) use fit::{boxes_in, free_memory};
pub use flow::Tally;
pub use ledger::Energy;
pub use options::{Backend, Options};
pub(crate) use pace::RunTime;
pub use profile::{PassTime, Profile};
#[cfg(feature = "viewer")]
pub(crate) use timeline::Timeline;
pub(crate) use trace::{STOPPED_SPEED, Trace};
pub use verify::{Comparison, Difference, Verification, verify};

use crate::cpu::{catch_up, caught_up};
use crate::error::{InputError, Result};
use crate::gpu::{self, Adapter, Device};
use crate::model::constants::{MACRO_STEP, VERLET};
use crate::model::layout::{Motion, Pose};
use crate::model::{Model, State, StepPlan, Strikes};
use crate::regatta::Regatta;
use crate::scenario::limits::MAX_STEPS;
use crate::scenario::{Scenario, Scene, Until};
use auto::Job;
use engine::{Engine, Stepper};
use fit::Need;
use flow::Flow;
use glam::Vec3;
use options::Pool;
use start::Start;
use std::sync::Arc;
use std::time::Instant;
use watch::AUDIT_STEPS;

/// A scenario at some step.
///
/// ```
/// use crumple::scenario::{Body, Scenario};
/// use crumple::{Backend, Simulation};
///
/// let mut scenario = Scenario::new(0.5);
/// scenario.bodies.push(Body::sphere(0.1, [0.0, 10.0, 0.0]));
/// let mut simulation = Simulation::new(&scenario, &Backend::Cpu.into())?;
/// simulation.run()?;
/// assert!((simulation.body(0)?.velocity[1] + 9.81 * 0.5).abs() < 1e-2);
/// # Ok::<(), crumple::Error>(())
/// ```
pub struct Simulation {
    pub(crate) scene: Arc<Scene>,
    pub(crate) model: Arc<Model>,
    pub(crate) plan: StepPlan,
    pub(crate) regatta: Option<Arc<Regatta>>,
    pub(crate) scenario: Scenario,
    engine: Engine,
    pool: Pool,
    /// The state at this step, once something has asked for it.
    latest: Option<Arc<State>>,
    pub(crate) trace: Trace,
    pub(crate) flow: Arc<Flow>,
    opening: Energy,
    input: f64,
    /// Whether a run that goes on until rest has got there.
    rested: bool,
    memory: u64,
    /// Of the scenario, and of the run.
    warnings: Vec<String>,
    doubts: Vec<String>,
    host_device: Option<Device>,
    /// The adapter that has taken its steps for it, in a batch.
    batched_on: Option<Adapter>,
    instances: Option<wgpu::Buffer>,
    readings: Option<wgpu::Buffer>,
    pub(crate) setup_seconds: f64,
    pub(crate) step_seconds: f64,
}

/// The work of a step with no bodies, in bodies.
pub(crate) const STEP_WORK: f64 = 40.0;

/// Worlds to run, numbered from 0.
pub(crate) struct Batch<'a> {
    pub count: usize,
    pub scenario: &'a (dyn Fn(usize) -> Result<Scenario> + Sync),
    /// Whether a world may end early, by its rider's trace alone. It is asked whenever rest is looked for.
    pub is_over: &'a (dyn Fn(usize, &Simulation) -> bool + Sync),
    /// Hears each world as it ends, or why it could not run. An error that it gives ends the batch.
    pub done: &'a (dyn Fn(usize, Result<Simulation>) -> Result<()> + Sync),
}

impl Simulation {
    /// Checks the scenario and sets it up at step 0.
    pub fn new(scenario: &Scenario, options: &Options) -> Result<Self> {
        Self::beside(scenario, options, None)
    }

    /// The same, on a device of your own, which must have [`required_limits`](crate::required_limits). The step runs
    /// on it unless the options say `Backend::Cpu`; either way it holds [`Self::instances`].
    pub fn on_device(
        scenario: &Scenario,
        options: &Options,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<Self> {
        let backend = if options.backend == Backend::Auto { Backend::Gpu } else { options.backend };
        Self::beside(
            scenario,
            &Options { backend, ..options.clone() },
            Some(Device::new(device.clone(), queue.clone())),
        )
    }

    /// With a device to draw on, which `Backend::Auto` takes for the step only if it gains by that.
    pub(crate) fn beside(scenario: &Scenario, options: &Options, host_device: Option<Device>) -> Result<Self> {
        Self::vetted(scenario, options, host_device, |_| Ok(()))
    }

    /// `vet` may refuse the scene before any of it is built.
    pub(crate) fn vetted(
        scenario: &Scenario,
        options: &Options,
        host_device: Option<Device>,
        vet: impl FnOnce(&Compiled) -> Result<()>,
    ) -> Result<Self> {
        let (started, pool) = (Instant::now(), Pool::new(options.threads)?);
        let compiled = Compiled::new(scenario)?;
        vet(&compiled)?;
        let need = Need::of(&compiled);
        let Compiled { scene, model, plan, regatta } = compiled;
        let open = || -> Result<Device> {
            let device = host_device.clone().map_or_else(Device::open, Ok)?;
            need.check_adapter(&scene, &device.adapter).map_err(|error| scenario.locate(error)).map(|()| device)
        };
        let device = (options.backend == Backend::Gpu).then(open).transpose()?;
        need.check_memory(&scene).map_err(|error| scenario.locate(error))?;

        let Start { state, pairs, warning } =
            pool.run(|| Start::new(&scene, &model)).map_err(|error| scenario.locate(error))?;
        let mut warnings = Vec::from_iter(scene.warnings.iter().chain(&plan.coarseness).cloned().chain(warning));
        let room =
            |bodies: u32| (1.5 * pairs as f64 * f64::from(bodies) / f64::from(model.setup.bodies.max(1))) as usize + 64;
        let start =
            |device| Engine::new(&model, &state, device, |bodies| options.pair_capacity.unwrap_or(room(bodies)));
        let (engine, opening) = pool.run(|| rayon::join(|| start(device), || Energy::opening(&model, &state)));
        let mut engine = engine?;
        let job = Job::new(&model, plan.steps, engine.live_bodies, pool.run(rayon::current_num_threads));
        let gains = |adapter: Adapter| job.gains_from(&adapter, Evidence::kept());
        if options.backend == Backend::Auto
            && job.outlasts_starting_a_gpu()
            && host_device.as_ref().map(|device| device.adapter.clone()).or_else(gpu::best_adapter).is_some_and(gains)
        {
            match open().and_then(|device| pool.run(|| start(Some(device)))) {
                Ok(on_gpu) => engine = on_gpu,
                Err(error) => warnings
                    .push(format!("running on the CPU: {}", error.to_string().lines().next().unwrap_or_default())),
            }
        }
        Ok(Self {
            scenario: scenario.clone(),
            engine,
            pool,
            trace: Trace::new(model.time_step, &scene),
            flow: Arc::new(Flow::new(&scene)),
            opening,
            latest: Some(state),
            input: 0.0,
            rested: false,
            memory: need.bytes,
            warnings,
            doubts: Vec::new(),
            host_device,
            batched_on: None,
            instances: None,
            readings: None,
            scene: Arc::new(scene),
            model,
            plan,
            regatta,
            setup_seconds: started.elapsed().as_secs_f64(),
            step_seconds: 0.0,
        })
    }

    /// Takes exactly this many steps, even past the scenario's duration.
    pub fn advance(&mut self, steps: u64) -> Result<()> {
        let end = self.step().saturating_add(steps);
        if end > MAX_STEPS {
            return Err(InputError::new(format!("step {end} is over the limit of {MAX_STEPS}")).into());
        }
        while self.step() < end {
            let (started, next) = (Instant::now(), self.engine.step() + 1);
            let events =
                self.breakages().map(|each| each.0).filter(|step| *step >= next).chain(self.model.next_shelter(next));
            let events = events.chain(self.next_exchange(next));
            let stop = events.fold(next.next_multiple_of(AUDIT_STEPS).min(end as u32), u32::min);
            self.shelter()?;
            if self.body_count() == 0 {
                // A device needs a body to step.
                let waited = State { step: stop, ..self.state()?.emptied() };
                self.go_on_from(Arc::new(waited))?;
            }
            self.latest = None;
            let samples = self.pool.run(|| self.engine.advance_to(stop))?;
            self.trace.extend(samples);
            self.check_fault()?;
            self.shatter()?;
            self.exchange()?;
            if stop.is_multiple_of(AUDIT_STEPS) && self.body_count() > 0 {
                let audit = self.pool.run(|| self.engine.audit())?;
                if self.may_be_unstable(&audit) {
                    self.energy()?;
                }
                self.pool.run(|| self.engine.rearrange(audit.sleepers))?;
            }
            self.step_seconds += started.elapsed().as_secs_f64();
        }
        Ok(())
    }

    fn go_on_from(&mut self, state: Arc<State>) -> Result<()> {
        self.pool.run(|| self.engine.restore(&state))?;
        (self.model, self.latest) = (self.engine.model.clone(), Some(state));
        Ok(())
    }

    /// Runs to the end: the scenario's duration, or rest if it says `until = "rest"`.
    pub fn run(&mut self) -> Result<()> {
        self.run_for(u64::MAX)
    }

    /// Runs toward the end, for at most this many steps.
    pub fn run_for(&mut self, steps: u64) -> Result<()> {
        let end = self.step().saturating_add(steps).min(self.total_steps());
        while self.step() < end && !self.rested {
            let stop = match self.scene.world.until {
                Until::Rest => end.min((self.step() + 1).next_multiple_of(self.rest_interval().into())),
                Until::Duration => end,
            };
            self.advance(stop - self.step())?;
            self.look_for_rest()?;
        }
        Ok(())
    }

    fn look_for_rest(&mut self) -> Result<()> {
        if self.scene.world.until == Until::Rest && self.engine.step().is_multiple_of(self.rest_interval()) {
            self.rested = self.is_at_rest()?;
        }
        Ok(())
    }

    /// Whether [`Self::run`] has nothing left to do.
    pub fn is_finished(&self) -> bool {
        self.rested || self.step() >= self.total_steps()
    }

    /// Gives it a device to draw on, unless it has one.
    #[cfg(feature = "render")]
    pub(crate) fn open_to_draw(&mut self) -> Result<Device> {
        self.drawing_device().or_else(|_| Ok(self.host_device.insert(Device::open_to_draw(|_| true)?.0).clone()))
    }

    /// The steps taken.
    pub fn step(&self) -> u64 {
        self.engine.step().into()
    }

    /// The steps in the scenario's duration.
    pub(crate) fn total_steps(&self) -> u64 {
        self.plan.steps.into()
    }

    /// The length of a step, in seconds.
    pub fn time_step(&self) -> f64 {
        self.model.time_step
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        // Dividing by 4000 gives 0.8 where multiplying by 0.00025 gives 0.8000000000000002.
        let rate = self.time_step().recip();
        self.step() as f64 / if (rate.round() / rate - 1.0).abs() < 1e-12 { rate.round() } else { rate }
    }

    /// `Backend::Gpu` or `Backend::Cpu`.
    pub(crate) fn backend(&self) -> Backend {
        if self.adapter().is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    /// The adapter that runs the step, if one does.
    pub(crate) fn adapter(&self) -> Option<&Adapter> {
        match &self.engine.stepper {
            Stepper::Cpu(_) => self.batched_on.as_ref(),
            Stepper::Gpu(gpu, _) => Some(&gpu.device.adapter),
        }
    }

    /// The threads of the CPU back end.
    pub(crate) fn threads(&self) -> usize {
        self.pool.run(rayon::current_num_threads)
    }

    /// About how many bytes it needs at its peak, while no more bodies are awake than at the start.
    pub(crate) fn memory(&self) -> u64 {
        self.memory
    }

    /// The bytes now in the back end's arrays and in the stored sleepers.
    pub(crate) fn held_bytes(&self) -> u64 {
        self.engine.bytes()
    }

    /// What is doubtful about the scenario, or about the run when its ledger was last read.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().chain(&self.doubts).cloned().chain(self.shortfalls()).collect()
    }

    /// How many bodies the state holds.
    pub(crate) fn body_count(&self) -> u32 {
        self.model.setup.bodies
    }

    /// What it has done so far, in body-steps.
    pub(crate) fn work(&self) -> f64 {
        (f64::from(self.body_count()) + STEP_WORK) * self.step() as f64
    }

    /// The name and id of each tracked body, in the order of ids.
    pub fn tracked(&self) -> impl Iterator<Item = (&str, u32)> {
        self.scene.groups.iter().filter_map(|group| Some((group.name.as_deref()?, group.first_id)))
    }

    /// One body at this step.
    pub fn body(&mut self, id: u32) -> Result<BodyState> {
        Ok(self.bodies([id])?.swap_remove(0))
    }

    /// These bodies at this step. On the GPU this is a read-back, so ask for many at once.
    pub fn bodies(&mut self, ids: impl IntoIterator<Item = u32>) -> Result<Vec<BodyState>> {
        let ids: Vec<u32> = ids.into_iter().map(|id| self.place_of(id)).collect::<Result<_>>()?;
        let (named, mut strikes) =
            (Vec::from_iter((0..ids.len()).filter(|at| self.group_at(ids[*at]).name.is_some())), Strikes::default());
        if !named.is_empty() {
            (strikes.hits, strikes.gauges) = (self.engine.hits()?, self.engine.gauges()?);
        }
        let present = self.present_bodies(&ids)?;
        let body = |body: &(Pose, Motion)| {
            BodyState::new((self.id_at(body.0.id), self.group_at(body.0.id)), &self.model, body, &strikes)
        };
        let mut bodies = Vec::from_iter(present.iter().map(body));
        for at in named {
            [bodies[at].overpressure, bodies[at].unsheltered_overpressure] = self.overpressures(ids[at])?;
        }
        Ok(bodies)
    }

    /// Of these bodies' motion and spin.
    #[cfg(feature = "render")]
    pub(crate) fn kinetic_energies(&mut self, ids: &[u32]) -> Result<Vec<f64>> {
        let places: Vec<u32> = ids.iter().map(|id| self.place_of(*id)).collect::<Result<_>>()?;
        let (bodies, body_types) = (self.present_bodies(&places)?, &self.model.body_types);
        Ok(bodies
            .iter()
            .map(|(pose, motion)| ledger::kinetic(&body_types[pose.body_type as usize], pose, motion))
            .collect())
    }

    /// With their positions and velocities at this instant.
    fn present_bodies(&mut self, ids: &[u32]) -> Result<Vec<(Pose, Motion)>> {
        let (model, step) = (self.model.clone(), self.engine.step());
        let flies_in_wind = model.has_free_flight && model.shelters().any(|each| each.source.wind != Vec3::ZERO);
        if (model.setup.integrator == VERLET || flies_in_wind)
            && let Ok(state) = self.state()
        {
            let body = |&id: &u32| (state.poses[id as usize], state.present_motion(id as usize, &model));
            return Ok(ids.iter().map(|id| caught_up((&model, &state.exposures), step, body(id))).collect());
        }
        Ok(self.engine.bodies(ids)?.into_iter().map(|body| caught_up((&model, &[]), step, body)).collect())
    }

    /// The ledger at this step. It is an error if the run has gone unstable.
    pub fn energy(&mut self) -> Result<Energy> {
        let energy = self.unaudited_energy()?;
        let state = self.state()?;
        let share = energy.error_share(
            &self.opening,
            &self.scene,
            &self.model,
            ledger::in_blows(&self.scene, &state) + self.flow.carried_out,
        );
        self.audit(share)?;
        self.doubts = self.doubts(share)?;
        Ok(energy)
    }

    /// For output, which must not decide where a run stops.
    pub(crate) fn unaudited_energy(&mut self) -> Result<Energy> {
        self.present().map(|state| Energy::of(&self.model, &state, self.opening.initial, self.input))
    }

    /// The state, but with the fragments in free flight where they are now. A run cannot go on from it to the bit.
    pub(crate) fn present(&mut self) -> Result<Arc<State>> {
        let mut state = self.state()?;
        if self.model.has_free_flight && !state.step.is_multiple_of(MACRO_STEP) {
            let all = 0..state.poses.len();
            self.pool.run(|| catch_up(&self.model, Arc::make_mut(&mut state), all));
        }
        Ok(state)
    }

    pub(crate) fn state(&mut self) -> Result<Arc<State>> {
        self.check_fault()?;
        let state = self.latest.take().map_or_else(|| self.pool.run(|| self.engine.state()), Ok)?;
        Ok(self.latest.insert(state).clone())
    }
}
