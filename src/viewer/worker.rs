//! The thread that steps, as the window sees it: the commands that it takes, and the status that it gives.

use super::picking::Ray;
use super::playback::{Place, Playback};
use super::regatta::Orders;
use super::statistics::Statistics;
use super::task::Task;
use super::{Bell, Settings};
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::output::Chart;
use crate::render::{Camera, Facts, Layers, Subject};
use crate::scenario::Scenario;
use crate::scenario::inspector::Implied;
use crate::simulation::Backend;
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

#[derive(Clone)]
pub(super) enum Source {
    Scenario(Box<Scenario>),
    Recording(PathBuf),
}

/// The pointer's ray, whose start is from the followed body; and the camera, if the picture is cut away.
#[derive(Clone, Copy)]
pub(super) struct Pointer(pub Ray, pub Option<Camera>);

/// What is shown, as far as the worker must get it ready.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Shown {
    pub layers: Layers,
    pub trailed: Option<u32>,
    /// With none, the plots are of the whole run.
    pub plotted: Option<u32>,
}

pub(super) enum Command {
    /// The number comes back as `Status::answered`.
    Load(Source, u64),
    /// It plays from the start if it is at the end.
    PlayOrPause,
    /// To the start, with whatever the user has done to the run undone.
    Reset,
    Seek(u64),
    StepBy(i64),
    Slow(f64),
    Show(Shown),
    Follow(Option<u32>),
    Select(Pointer),
    Deselect,
    Grab(Pointer),
    /// With no ray, it lets go.
    Drag(Option<Ray>),
    /// Of this much TNT.
    Charge(Pointer, f64),
    /// Sails a boat from now on; or gives her back to her helm.
    Steer(u32, Option<Orders>),
}

/// What holds for a whole run.
pub(super) struct Run {
    /// That of its `Command::Load`.
    pub number: u64,
    pub facts: Arc<Facts>,
    /// `None` for a recording.
    pub backend: Option<Backend>,
    pub recording: Option<PathBuf>,
    pub has_forces: bool,
    pub implied: Implied,
}

#[derive(Clone, Default)]
pub(super) struct Status {
    pub run: Option<Arc<Run>>,
    /// The last source that it has loaded, or refused.
    pub answered: u64,
    pub subject: Option<Subject>,
    /// Counts the changes to the subject.
    pub version: u64,
    pub place: Place,
    pub is_playing: bool,
    pub is_seeking: bool,
    /// Why the last grab or charge came to nothing.
    pub notice: Option<String>,
    /// While it plays.
    pub steps_per_second: Option<f64>,
    pub statistics: Arc<Statistics>,
    pub charts: Arc<Vec<Chart>>,
}

#[derive(Default)]
pub(super) struct Shared {
    /// With the cause, if the last source was refused.
    pub status: Mutex<(Status, Option<Error>)>,
    /// When the window will want another status; `None` until it has begun to draw the last. Frames that it would not show
    /// are not made.
    pub wanted: Mutex<Option<Instant>>,
}

pub(super) type Ending = Result<Option<Box<dyn Playback>>>;

pub(super) struct Worker {
    commands: Option<Sender<Command>>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Ending>>,
}

impl Worker {
    pub(super) fn start(settings: &Settings, device: &Device, bell: &Bell) -> Self {
        let ((commands, inbox), shared) = (channel(), Arc::new(Shared::default()));
        let task = Task::new(settings, device, bell, &shared);
        Self { commands: Some(commands), shared, thread: Some(std::thread::spawn(move || task.run(&inbox))) }
    }

    pub(super) fn send(&self, command: Command) {
        if let Some(commands) = &self.commands {
            // If the thread has ended, `status` says why.
            let _ = commands.send(command);
        }
    }

    /// With the cause, once, if a source was refused. It is an error if the thread has failed. While it plays, the
    /// next comes no sooner than `respite`, and not at all with none.
    pub(super) fn status(&mut self, respite: Option<Duration>) -> Result<(Status, Option<Error>)> {
        if self.thread.as_ref().is_none_or(JoinHandle::is_finished) {
            self.join()?;
        }
        let mut given = self.shared.status.lock();
        let mut wanted = self.shared.wanted.lock();
        *wanted = wanted.or(respite.map(|respite| Instant::now() + respite));
        Ok((given.0.clone(), given.1.take()))
    }

    fn join(&mut self) -> Ending {
        self.commands = None;
        let outcome = self.thread.take().and_then(|thread| thread.join().ok());
        outcome.unwrap_or_else(|| Err(Error::Device("the simulation's thread has stopped".to_owned())))
    }

    pub(super) fn finish(mut self) -> Result<serde_json::Value> {
        self.join()?.ok_or_else(|| Error::Device("the window was closed before the run began".to_owned()))?.summary()
    }
}

impl Drop for Worker {
    /// A driver may crash if the process ends while a thread is in it.
    fn drop(&mut self) {
        drop(self.join());
    }
}
