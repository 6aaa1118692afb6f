//! What the thread that steps does: it obeys commands, plays, and gets each frame ready.

use super::picking::Ray;
use super::playback::Playback;
use super::player::Player;
use super::ration::Ration;
use super::replayer::Replayer;
use super::worker::{Command, Ending, Pointer, Run, Shared, Shown, Source, Status};
use super::{Bell, Settings};
use crate::error::{Error, InputError, Result};
use crate::gpu::Device;
use crate::output::body_charts;
use crate::output::recording::Replay;
use crate::render::{Cutaway, Footage, trail};
use crate::simulation::Simulation;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long it rests when it is ahead of the clock.
const NAP: Duration = Duration::from_millis(3);
/// The rates are means over this long.
const RATE_WINDOW: Duration = Duration::from_millis(700);
/// A seek that takes longer than this is shown on its way.
const PATIENCE: Duration = Duration::from_millis(200);
/// A charge stands off what was clicked by this share of the commonest body's size.
const STAND_OFF: f64 = 0.5;

pub(super) struct Task {
    settings: Settings,
    device: Device,
    bell: Bell,
    shared: Arc<Shared>,
    playing: Option<(Box<dyn Playback>, Source)>,
    status: Status,
    refusal: Option<Error>,
    shown: Shown,
    /// The step and the choices that the subject was last brought up to.
    refreshed: Option<(u64, Shown)>,
    selected: Option<u32>,
    followed: Option<u32>,
    /// Whether anything has changed since the status was given.
    is_stale: bool,
    /// When the goal last moved on, and when the status was last given.
    clock: Instant,
    given: Instant,
    rate_start: Option<(Instant, u64)>,
    showing: Ration,
    counting: Ration,
}

impl Task {
    pub(super) fn new(settings: &Settings, device: &Device, bell: &Bell, shared: &Arc<Shared>) -> Self {
        Self {
            settings: settings.clone(),
            device: device.clone(),
            bell: bell.clone(),
            shared: shared.clone(),
            playing: None,
            status: Status::default(),
            refusal: None,
            shown: Shown { layers: settings.layers, ..Shown::default() },
            refreshed: None,
            selected: None,
            followed: None,
            is_stale: false,
            clock: Instant::now(),
            given: Instant::now(),
            rate_start: None,
            showing: Ration::new(0.25, Duration::from_millis(4)),
            counting: Ration::new(0.08, Duration::from_millis(50)),
        }
    }

    pub(super) fn run(mut self, inbox: &Receiver<Command>) -> Ending {
        let outcome = self.serve(inbox);
        self.bell.ring(10 * NAP);
        outcome.map(|()| self.playing.map(|playing| playing.0))
    }

    fn is_playing(&self) -> bool {
        !self.settings.paused && self.playing.as_ref().is_some_and(|playing| !playing.0.is_at_end())
    }

    fn serve(&mut self, inbox: &Receiver<Command>) -> Result<()> {
        loop {
            let wait = match self.playing.as_ref().is_none_or(|playing| playing.0.has_arrived()) {
                false => Duration::ZERO,
                true if self.is_playing() || self.is_stale => NAP,
                true => Duration::MAX,
            };
            let commands = match inbox.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                first => Vec::from_iter(first.into_iter().chain(inbox.try_iter())),
            };
            // Of several sources that wait, only the last is built.
            let last_load = commands.iter().rposition(|command| matches!(command, Command::Load(..)));
            for (at, command) in commands.into_iter().enumerate() {
                if !matches!(command, Command::Load(..)) || Some(at) == last_load {
                    self.obey(command)?;
                }
            }
            self.work()?;
        }
    }

    fn load(&mut self, source: Source, number: u64) -> Result<()> {
        let mut run = Run {
            number,
            facts: Arc::default(),
            backend: None,
            recording: None,
            has_forces: true,
            implied: Default::default(),
        };
        let mut playback: Box<dyn Playback> = match &source {
            Source::Scenario(scenario) => {
                let simulation = Simulation::beside(scenario, &self.settings.options, Some(self.device.clone()))?;
                (run.backend, run.implied) = (Some(simulation.backend()), simulation.scene.implied());
                Box::new(Player::new(simulation, self.settings.history)?)
            }
            Source::Recording(path) => {
                let replay = Replay::open(path, &self.device)?;
                (run.recording, run.has_forces) = (Some(path.clone()), replay.has_forces());
                Box::new(Replayer::new(replay))
            }
        };
        let mut subject = playback.footage().subject()?;
        if run.recording.is_some() {
            playback.footage().refresh(&mut subject, self.shown.layers)?;
        }
        if let Some(name) = self.settings.trail.as_ref().filter(|_| self.playing.is_none()) {
            subject.facts.named("--trail", name, &[])?;
        }
        run.facts = subject.facts.clone();
        (self.status.run, self.status.subject, self.playing) =
            (Some(Arc::new(run)), Some(subject), Some((playback, source)));
        (self.selected, self.refreshed, self.status.notice) = (None, None, None);
        Ok(())
    }

    fn start_clock(&mut self) {
        (self.settings.paused, self.clock, self.rate_start) = (false, Instant::now(), None);
    }

    /// The pointer's ray in the world; and the id of the body under it, with the distance to that.
    fn point(&mut self, Pointer(ray, camera): Pointer) -> Result<(Ray, Option<(u32, f64)>)> {
        let Some(((playback, _), run)) = self.playing.as_mut().zip(self.status.run.as_ref()) else {
            return Ok((ray, None));
        };
        let (instances, cutaway) = (playback.instances()?, camera.map(|camera| Cutaway::new(&run.facts, &camera)));
        let followed = self.followed.and_then(|id| instances.get(id as usize)).map(|body| body.position.as_dvec3());
        let ray = Ray { start: ray.start + followed.unwrap_or_default(), ..ray };
        let hit =
            ray.pick(&instances, |place| cutaway.as_ref().is_none_or(|cut| !cut.hides(&run.facts, &instances, place)));
        let mut id = |place: u32| playback.live().map_or(place, |player| player.simulation.id_at(place));
        Ok((ray, hit.map(|(place, distance)| (id(place), distance))))
    }

    fn player(&mut self) -> Result<&mut Player> {
        let player = self.playing.as_mut().and_then(|playing| playing.0.live());
        Ok(player.ok_or_else(|| InputError::new("a recording cannot be changed"))?)
    }

    fn grab(&mut self, pointer: Pointer) -> Result<()> {
        let (ray, Some((id, distance))) = self.point(pointer)? else { return Ok(()) };
        let player = self.player()?;
        if player.simulation.group_at(player.simulation.place_of(id)?).fixed {
            return Err(InputError::new("a fixed or driven body cannot be grabbed").into());
        }
        player.grab(id, ray, distance)?;
        self.selected = Some(id);
        self.start_clock();
        Ok(())
    }

    fn charge(&mut self, pointer: Pointer, tnt: f64) -> Result<()> {
        let ((ray, hit), Some(run)) = (self.point(pointer)?, self.status.run.clone()) else { return Ok(()) };
        let ground = Some(-ray.start.y / ray.direction.y).filter(|distance| run.facts.has_ground && *distance > 0.0);
        let body = hit.map(|hit| hit.1 - STAND_OFF * f64::from(run.facts.common_size));
        let distance = body.into_iter().chain(ground).reduce(f64::min);
        let distance =
            distance.ok_or_else(|| InputError::new("click a box, a sphere or the ground to set off a charge"))?;
        let options = self.settings.options.clone();
        let player = self.player()?;
        player.set_off(ray.at(distance).into(), tnt, &options)?;
        let (subject, backend) = (player.simulation.subject()?, Some(player.simulation.backend()));
        let run = Run { facts: subject.facts.clone(), backend, recording: None, implied: run.implied.clone(), ..*run };
        (self.status.run, self.status.subject, self.refreshed) = (Some(Arc::new(run)), Some(subject), None);
        self.start_clock();
        Ok(())
    }

    /// What the user may not do is a notice, and ends nothing.
    fn meddle(&mut self, deed: impl FnOnce(&mut Self) -> Result<()>) {
        self.status.notice = deed(self).err().map(|error| match error {
            Error::Input(error) => error.cause,
            other => other.to_string(),
        });
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        self.is_stale = true;
        match (command, &mut self.playing) {
            (Command::Load(source, number), _) => {
                (self.status.answered, self.refusal) = (number, self.load(source, number).err());
                (self.clock, self.rate_start) = (Instant::now(), None);
                self.give(true)?;
            }
            (Command::Slow(slow), _) => (self.settings.slow, self.rate_start) = (slow, None),
            (Command::Show(shown), _) => self.shown = shown,
            (Command::Follow(id), _) => self.followed = id,
            (Command::Deselect, _) => self.selected = None,
            (_, None) => {}
            (Command::PlayOrPause, Some((playback, _))) if self.settings.paused || playback.is_at_end() => {
                if playback.is_at_end() {
                    playback.seek(0);
                }
                self.start_clock();
            }
            (Command::Reset, Some((playback, source))) if playback.place().is_altered => {
                let (source, number) = (source.clone(), self.status.run.as_ref().map_or(0, |run| run.number));
                self.settings.paused = true;
                self.meddle(|task| task.load(source, number));
            }
            (
                command @ (Command::PlayOrPause | Command::Reset | Command::Seek(_) | Command::StepBy(_)),
                Some((playback, _)),
            ) => {
                if !std::mem::replace(&mut self.settings.paused, true) {
                    playback.seek(playback.place().step);
                }
                playback.live().into_iter().for_each(|player| player.hand.drag(None));
                match command {
                    Command::Reset => playback.seek(0),
                    Command::Seek(step) => playback.seek(step),
                    Command::StepBy(steps) => playback.step_by(steps),
                    _ => {}
                }
                self.given = Instant::now();
            }
            (Command::Select(pointer), _) => self.selected = self.point(pointer)?.1.map(|hit| hit.0),
            (Command::Grab(pointer), _) => self.meddle(|task| task.grab(pointer)),
            (Command::Charge(pointer, tnt), _) => self.meddle(|task| task.charge(pointer, tnt)),
            (Command::Drag(ray), Some((playback, _))) => {
                playback.live().into_iter().for_each(|player| player.hand.drag(ray))
            }
            (Command::Steer(boat, orders), Some((playback, _))) => {
                self.refreshed = None;
                playback.live().into_iter().try_for_each(|player| player.steer(boat, orders))?
            }
        }
        Ok(())
    }

    fn work(&mut self) -> Result<()> {
        let (was_playing, elapsed) = (self.is_playing(), std::mem::replace(&mut self.clock, Instant::now()).elapsed());
        let Some((playback, _)) = &mut self.playing else {
            self.is_stale = false;
            return Ok(());
        };
        if let Some(player) = playback.live() {
            [self.shown.trailed, self.shown.plotted].into_iter().flatten().for_each(|id| player.track(id));
        }
        if was_playing {
            playback.play(elapsed.as_secs_f64(), self.settings.slow);
        }
        if !playback.has_arrived() {
            playback.work()?;
            self.is_stale = true;
        }
        let is_still = playback.has_arrived() && !self.is_playing();
        let is_wanted = self.shared.wanted.lock().is_some_and(|from| from <= Instant::now()) && self.showing.is_due();
        let is_worth_seeing = self.is_playing() || self.given.elapsed() > PATIENCE;
        let is_news = self.status.is_playing != self.is_playing() && self.is_playing();
        if self.is_stale && (is_still || is_news || is_wanted && is_worth_seeing) {
            self.give(is_still)
        } else {
            Ok(())
        }
    }

    /// Brings the subject and the status up to date. The costly parts of that wait their turn, unless `in_full`.
    fn give(&mut self, in_full: bool) -> Result<()> {
        self.status.is_playing = self.is_playing();
        if let Some((playback, _)) = &mut self.playing {
            let (status, started) = (&mut self.status, Instant::now());
            status.place = playback.place();
            let now = (status.place.step, self.shown);
            if let Some(subject) = status.subject.as_mut().filter(|_| self.refreshed.replace(now) != Some(now)) {
                playback.footage().refresh(subject, self.shown.layers)?;
                subject.trail = self
                    .shown
                    .trailed
                    .into_iter()
                    .flat_map(|id| trail(playback.tracks().of(id), subject.time))
                    .collect();
                status.version += 1;
            }
            // A recording has no steps to leave time for.
            if playback.live().is_some() {
                self.showing.spent_since(started);
            }
            if in_full || self.counting.is_due() {
                let started = Instant::now();
                status.statistics = Arc::new(playback.statistics(self.selected, self.followed)?);
                status.charts = Arc::new(
                    self.shown.plotted.map_or_else(|| playback.charts(), |id| body_charts(playback.tracks().of(id))),
                );
                self.counting.spent_since(started);
            }
            let step = status.place.step;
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
            status.is_seeking = !status.is_playing && !playback.has_arrived();
        }
        let mut given = self.shared.status.lock();
        let unread = given.1.take().filter(|_| given.0.answered == self.status.answered);
        let is_next_frame = given.0.is_playing && self.status.is_playing && !in_full;
        *given = (self.status.clone(), self.refusal.take().or(unread));
        *self.shared.wanted.lock() = None;
        (self.is_stale, self.given) = (!in_full, Instant::now());
        drop(given);
        if is_next_frame {
            self.bell.ring_unless_drawing()
        } else {
            self.bell.ring(Duration::ZERO)
        }
        Ok(())
    }
}
