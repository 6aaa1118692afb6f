//! The thread that steps: the commands that it takes, and the status that it gives.

use super::player::{Player, Ration};
use super::regatta::Orders;
use super::statistics::{self, Statistics};
use super::{Bell, Settings};
use crate::analysis::Summary;
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::output::Plot;
use crate::render::{Colouring, Extent, Subject};
use crate::scenario::Scenario;
use crate::scenario::inspector::Implied;
use crate::simulation::{Backend, Simulation};
use glam::DVec3;
use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// How long it rests when it is ahead of the clock.
const NAP: Duration = Duration::from_millis(3);
/// The rates are means over this long.
const RATE_WINDOW: Duration = Duration::from_millis(700);
/// A seek that takes longer than this is shown on its way.
const PATIENCE: Duration = Duration::from_millis(200);

pub(super) enum Command {
    /// The number comes back as `Status::answered`.
    Load(Box<Scenario>, u64),
    /// It plays from the start if it is at the end.
    PlayOrPause,
    Seek(u64),
    StepBy(i64),
    Slow(f64),
    Colour(Colouring),
    Follow(Option<u32>),
    /// Selects the body on a ray, whose start is from the followed body.
    Pick(DVec3, DVec3),
    Deselect,
    /// Sails a boat from now on; or gives her back to her helm.
    Steer(u32, Option<Orders>),
}

/// What holds for a whole run.
pub(super) struct Run {
    /// That of its `Command::Load`.
    pub number: u64,
    pub subject: Subject,
    pub backend: Backend,
    pub time_step: f64,
    pub total_steps: u64,
    pub implied: Implied,
    pub start: Extent,
    pub rider_size: Option<[f64; 3]>,
}

#[derive(Clone, Default)]
pub(super) struct Status {
    pub run: Option<Arc<Run>>,
    /// The last scenario that it has loaded, or refused.
    pub answered: u64,
    /// Counts the changes to the subject's buffers.
    pub version: u64,
    pub step: u64,
    pub reached: u64,
    pub end: Option<u64>,
    pub is_playing: bool,
    pub is_seeking: bool,
    pub failure: Option<String>,
    /// While it plays.
    pub steps_per_second: Option<f64>,
    pub history: u64,
    pub statistics: Arc<Statistics>,
    pub plots: Arc<Vec<Plot>>,
}

#[derive(Default)]
struct Shared {
    /// With the cause, if the last scenario was refused.
    status: Mutex<(Status, Option<Error>)>,
    /// When the window will want another status; `None` until it has taken the last. Frames that it would not show are
    /// not made.
    wanted: Mutex<Option<Instant>>,
    /// Held while the worker may submit to the device; and whether the window is waiting for that.
    gate: Mutex<()>,
    gate_is_wanted: AtomicBool,
}

pub(super) struct Worker {
    commands: Option<Sender<Command>>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<Option<Player>>>>,
}

impl Worker {
    pub(super) fn start(settings: &Settings, device: &Device, bell: &Bell) -> Self {
        let ((commands, inbox), shared) = (channel(), Arc::new(Shared::default()));
        // The surface has yet to be configured.
        shared.gate_is_wanted.store(true, Relaxed);
        let task = Task {
            settings: settings.clone(),
            device: device.clone(),
            bell: bell.clone(),
            shared: shared.clone(),
            player: None,
            status: Status::default(),
            refusal: None,
            selected: None,
            followed: None,
            is_stale: false,
            clock: Instant::now(),
            shown: Instant::now(),
            rate_start: None,
            showing: Ration::new(0.25, Duration::from_millis(4)),
            counting: Ration::new(0.08, Duration::from_millis(50)),
        };
        Self { commands: Some(commands), shared, thread: Some(std::thread::spawn(move || task.run(&inbox))) }
    }

    pub(super) fn send(&self, command: Command) {
        if let Some(commands) = &self.commands {
            // If the thread has ended, `status` says why.
            let _ = commands.send(command);
        }
    }

    /// With the cause, once, if a scenario was refused. It is an error if the thread has failed. While it plays, the
    /// next comes no sooner than `respite`.
    pub(super) fn status(&mut self, respite: Duration) -> Result<(Status, Option<Error>)> {
        if self.thread.as_ref().is_none_or(JoinHandle::is_finished) {
            self.join()?;
        }
        let mut given = self.shared.status.lock();
        self.shared.wanted.lock().get_or_insert(Instant::now() + respite);
        Ok((given.0.clone(), given.1.take()))
    }

    /// wgpu cannot configure a surface while another thread submits. The worker waits while this is held; if it is
    /// `None`, the worker will wait soon.
    pub(super) fn quiet(&self) -> Option<MutexGuard<'_, ()>> {
        let gate = self.shared.gate.try_lock();
        self.shared.gate_is_wanted.store(gate.is_none(), Relaxed);
        gate
    }

    fn join(&mut self) -> Result<Option<Player>> {
        self.commands = None;
        let outcome = self.thread.take().and_then(|thread| thread.join().ok());
        outcome.unwrap_or_else(|| Err(Error::Device("the simulation's thread has stopped".to_owned())))
    }

    pub(super) fn finish(mut self) -> Result<Summary> {
        let player = self.join()?.ok_or_else(|| Error::Device("the window was closed before the run began".to_owned()));
        Summary::of(&mut player?.simulation)
    }
}

impl Drop for Worker {
    /// A driver may crash if the process ends while a thread is in it.
    fn drop(&mut self) {
        drop(self.join());
    }
}

struct Task {
    settings: Settings,
    device: Device,
    bell: Bell,
    shared: Arc<Shared>,
    player: Option<Player>,
    status: Status,
    refusal: Option<Error>,
    selected: Option<u32>,
    followed: Option<u32>,
    /// Whether anything has changed since the status was given.
    is_stale: bool,
    /// When the goal last moved on, and when the status was last given.
    clock: Instant,
    shown: Instant,
    rate_start: Option<(Instant, u64)>,
    showing: Ration,
    counting: Ration,
}

impl Task {
    fn run(mut self, inbox: &Receiver<Command>) -> Result<Option<Player>> {
        let outcome = self.serve(inbox);
        self.bell.ring(10 * NAP);
        outcome.map(|()| self.player)
    }

    fn is_playing(&self) -> bool {
        !self.settings.paused && self.player.as_ref().is_some_and(|player| !player.is_at_end())
    }

    fn serve(&mut self, inbox: &Receiver<Command>) -> Result<()> {
        let (shared, mut commands) = (self.shared.clone(), Vec::new());
        loop {
            let wait = match self.player.as_ref().is_none_or(Player::has_arrived) {
                _ if shared.gate_is_wanted.load(Relaxed) => NAP,
                false => Duration::ZERO,
                true if self.is_playing() || self.is_stale || !commands.is_empty() => NAP,
                true => Duration::MAX,
            };
            match inbox.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                first => commands.extend(first.into_iter().chain(inbox.try_iter())),
            }
            if shared.gate_is_wanted.load(Relaxed) {
                continue;
            }
            let _gate = shared.gate.lock();
            // Of several scenarios that wait, only the last is built.
            let last_load = commands.iter().rposition(|command| matches!(command, Command::Load(..)));
            for (at, command) in commands.drain(..).enumerate() {
                if !matches!(command, Command::Load(..)) || Some(at) == last_load {
                    self.obey(command)?;
                }
            }
            self.work()?;
        }
    }

    fn load(&mut self, scenario: &Scenario, number: u64) -> Result<()> {
        let mut simulation = Simulation::beside(scenario, &self.settings.options, Some(self.device.clone()))?;
        let subject = Subject::of(&mut simulation)?;
        let run = Run {
            number,
            backend: simulation.backend(),
            time_step: simulation.time_step(),
            total_steps: simulation.total_steps(),
            implied: simulation.scene.implied(),
            start: Extent::of(&mut simulation)?,
            rider_size: subject.rider_size,
            subject,
        };
        self.player = Some(Player::new(simulation, self.settings.history)?);
        (self.status.run, self.selected, self.followed) = (Some(Arc::new(run)), None, None);
        Ok(())
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        self.is_stale = true;
        match (command, &mut self.player) {
            (Command::Load(scenario, number), _) => {
                (self.status.answered, self.refusal) = (number, self.load(&scenario, number).err());
                (self.clock, self.rate_start) = (Instant::now(), None);
                self.give(true)?;
            }
            (Command::Slow(slow), _) => (self.settings.slow, self.rate_start) = (slow, None),
            (Command::Colour(colouring), _) => self.settings.colouring = colouring,
            (_, None) => {}
            (Command::PlayOrPause, Some(player)) if self.settings.paused || player.is_at_end() => {
                if player.is_at_end() {
                    player.seek(0);
                }
                (self.settings.paused, self.clock, self.rate_start) = (false, Instant::now(), None);
            }
            (command @ (Command::PlayOrPause | Command::Seek(_) | Command::StepBy(_)), Some(player)) => {
                if !std::mem::replace(&mut self.settings.paused, true) {
                    player.seek(player.simulation.step());
                }
                match command {
                    Command::Seek(step) => player.seek(step),
                    Command::StepBy(steps) => player.step_by(steps),
                    _ => {}
                }
                self.shown = Instant::now();
            }
            (Command::Follow(id), Some(player)) => {
                self.followed = id.filter(|id| *id < player.simulation.scene.bodies())
            }
            (Command::Pick(start, direction), Some(Player { simulation, .. })) => {
                let start = start + statistics::centre(simulation, self.followed)?;
                self.selected = statistics::pick(simulation, start, direction)?;
            }
            (Command::Steer(boat, orders), Some(player)) => player.steer(boat, orders)?,
            (Command::Deselect, _) => self.selected = None,
        }
        Ok(())
    }

    fn work(&mut self) -> Result<()> {
        let (was_playing, elapsed) = (self.is_playing(), std::mem::replace(&mut self.clock, Instant::now()).elapsed());
        let Some(player) = &mut self.player else {
            self.is_stale = false;
            return Ok(());
        };
        if was_playing {
            player.play(elapsed.as_secs_f64(), self.settings.slow);
        }
        if !player.has_arrived() {
            player.work()?;
            self.is_stale = true;
        }
        let is_still = player.has_arrived() && !self.is_playing();
        let is_wanted = self.shared.wanted.lock().is_some_and(|from| from <= Instant::now()) && self.showing.is_due();
        let is_worth_seeing = self.is_playing() || self.shown.elapsed() > PATIENCE;
        if self.is_stale && (is_still || is_wanted && is_worth_seeing) { self.give(is_still) } else { Ok(()) }
    }

    /// Brings the buffers and the status up to date. The costly parts of that wait their turn, unless `in_full`.
    fn give(&mut self, in_full: bool) -> Result<()> {
        self.status.is_playing = self.is_playing();
        if let Some(player) = &mut self.player {
            let (status, step, started) = (&mut self.status, player.simulation.step(), Instant::now());
            if let Some(run) = &status.run {
                run.subject.refresh(&mut player.simulation, self.settings.colouring)?;
            }
            self.showing.spent_since(started);
            if in_full || self.counting.is_due() {
                let started = Instant::now();
                status.statistics = Arc::new(Statistics::of(&mut player.simulation, self.selected, self.followed)?);
                (status.plots, status.history) = (Arc::new(player.plots()), player.timeline.bytes());
                self.counting.spent_since(started);
            }
            match self.rate_start.filter(|start| status.is_playing && start.1 <= step) {
                None => {
                    (self.rate_start, status.steps_per_second) = (status.is_playing.then_some((started, step)), None)
                }
                Some((since, first)) if started - since > RATE_WINDOW && step > first => {
                    status.steps_per_second = Some((step - first) as f64 / (started - since).as_secs_f64());
                    self.rate_start = Some((started, step));
                }
                Some(_) => {}
            }
            (status.step, status.reached, status.end) = (step, player.timeline.reached, player.end);
            (status.is_seeking, status.failure) = (!status.is_playing && !player.has_arrived(), player.failure.clone());
            status.version += 1;
        }
        let mut given = self.shared.status.lock();
        let unread = given.1.take().filter(|_| given.0.answered == self.status.answered);
        *given = (self.status.clone(), self.refusal.take().or(unread));
        *self.shared.wanted.lock() = None;
        (self.is_stale, self.shown) = (!in_full, Instant::now());
        drop(given);
        self.bell.ring(Duration::ZERO);
        Ok(())
    }
}
