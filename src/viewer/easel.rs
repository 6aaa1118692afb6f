//! The thread that draws the scene. The window shows its latest picture, and never waits for the next.

use super::Bell;
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::render::{Look, OffscreenRenderer, Subject};
use egui::{ColorImage, Context, TextureHandle, TextureOptions};
use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// While the camera moves, drafts stand in for pictures that take longer than this.
const SLOW_PICTURE: Duration = Duration::from_millis(40);
/// The rate of pictures is a mean over at least this long.
const RATE_WINDOW: Duration = Duration::from_secs(2);

/// What a picture is of.
#[derive(Clone)]
pub(super) struct Request {
    pub subject: Subject,
    /// It changes whenever the subject does.
    pub version: u64,
    pub look: Look,
    pub size: [u32; 2],
}

type Drawn = Result<(Request, ColorImage, Duration)>;

pub(super) struct Easel {
    requests: Option<Sender<Request>>,
    pictures: Receiver<Drawn>,
    thread: Option<JoinHandle<()>>,
    bell: Bell,
    most_pixels: u32,
    is_busy: bool,
    pub shown: Option<(Request, TextureHandle)>,
    /// How long the last picture took that was no draft.
    pub cost: Duration,
    arrivals: VecDeque<Instant>,
}

fn serve(device: &Device, requests: &Receiver<Request>, give: impl Fn(Drawn)) -> Result<()> {
    let mut renderer = OffscreenRenderer::new(device)?;
    for request in requests {
        let started = Instant::now();
        let picture = renderer.take(&request.subject, &request.look, request.size, None)?;
        let image = ColorImage::from_rgba_premultiplied(picture.size.map(|side| side as usize), &picture.pixels);
        give(Ok((request, image, started.elapsed())));
    }
    Ok(())
}

impl Easel {
    pub(super) fn start(device: &Device, bell: &Bell) -> Self {
        let ((requests, inbox), (outbox, pictures)) = (channel(), channel());
        let (own_device, own_bell) = (device.clone(), bell.clone());
        let thread = std::thread::spawn(move || {
            let give = |drawn: Drawn| {
                // It fails only once the window has closed.
                let _ = outbox.send(drawn);
                own_bell.is_drawing.store(false, SeqCst);
                own_bell.ring(Duration::ZERO);
            };
            serve(&own_device, &inbox, give).unwrap_or_else(|error| give(Err(error)));
        });
        Self {
            requests: Some(requests),
            pictures,
            thread: Some(thread),
            bell: bell.clone(),
            most_pixels: device.device.limits().max_texture_dimension_2d,
            is_busy: false,
            shown: None,
            cost: Duration::ZERO,
            arrivals: VecDeque::new(),
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub(super) fn is_slow(&self) -> bool {
        self.cost > SLOW_PICTURE
    }

    /// Takes the picture that has been drawn since the last call, if any has.
    pub(super) fn collect(&mut self, context: &Context) -> Result<()> {
        let (request, image, cost) = match self.pictures.try_recv() {
            Ok(drawn) => drawn?,
            Err(TryRecvError::Empty) => return Ok(()),
            Err(TryRecvError::Disconnected) => return Err(Error::Device("the drawing thread has stopped".to_owned())),
        };
        let options = if request.look.is_draft { TextureOptions::LINEAR } else { TextureOptions::NEAREST };
        self.cost = if request.look.is_draft { self.cost } else { cost };
        (self.shown, self.is_busy) = (Some((request, context.load_texture("scene", image, options))), false);
        while self.arrivals.get(1).is_some_and(|second| second.elapsed() > RATE_WINDOW) {
            self.arrivals.pop_front();
        }
        self.arrivals.push_back(Instant::now());
        Ok(())
    }

    /// Begins this picture, unless it is on show or another is under way.
    pub(super) fn want(&mut self, mut request: Request) {
        request.size = request.size.map(|side| side.clamp(1, self.most_pixels));
        let is_shown = self.shown.as_ref().is_some_and(|(shown, _)| {
            let look = Look { is_draft: shown.look.is_draft && request.look.is_draft, ..request.look };
            (shown.version, shown.look, shown.size) == (request.version, look, request.size)
        });
        if let Some(requests) = self.requests.as_ref().filter(|_| !is_shown && !self.is_busy) {
            self.bell.is_drawing.store(true, SeqCst);
            // If the thread has ended, `collect` says why.
            self.is_busy = requests.send(request).is_ok();
        }
    }

    pub(super) fn pictures_per_second(&self) -> Option<f64> {
        let span = (*self.arrivals.back()? - *self.arrivals.front()?).as_secs_f64();
        (self.arrivals.len() > 1).then(|| (self.arrivals.len() - 1) as f64 / span)
    }
}

impl Drop for Easel {
    /// A driver may crash if the process ends while a thread is in it.
    fn drop(&mut self) {
        self.requests = None;
        drop(self.thread.take().map(JoinHandle::join));
    }
}
