//! The live window. One thread shows the controls, a second draws the scene and a third steps it. The first has a device
//! of its own, so it never waits for the other two.

mod app;
mod controls;
mod dialog;
mod easel;
mod editor;
mod fields;
mod hand;
mod panels;
mod picking;
mod playback;
mod player;
mod plots;
mod ration;
mod regatta;
mod replayer;
mod screen;
mod statistics;
mod task;
mod viewport;
mod worker;

use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::render::Layers;
use crate::scenario::Document;
use crate::simulation::Options;
use app::App;
use screen::Screen;
use serde_json::Value;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

const GOOD: egui::Color32 = egui::Color32::from_rgb(0, 96, 160);
const BAD: egui::Color32 = egui::Color32::from_rgb(178, 56, 0);

const ALTERED: &str = "this run has been changed by hand, and is no longer the scenario's own";

/// How often the scenario's file is checked for changes.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// What the window starts with.
pub(crate) enum Opening {
    Scenario(Box<Document>),
    Recording(PathBuf),
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub options: Options,
    pub angles: [f32; 3],
    pub layers: Layers,
    pub cutaway: bool,
    /// The name of the body whose trail is shown.
    pub trail: Option<String>,
    pub slow: f64,
    pub paused: bool,
    /// The timeline's budget, in bytes.
    pub history: u64,
}

/// Asks for a frame, from any thread. egui's own way drops a request that comes between its passes.
#[derive(Clone)]
struct Bell {
    proxy: EventLoopProxy<Duration>,
    /// Whether the scene is being drawn. The bell will ring when it has been.
    is_drawing: Arc<AtomicBool>,
}

impl Bell {
    fn ring(&self, delay: Duration) {
        // It fails only once the loop has ended.
        let _ = self.proxy.send_event(delay);
    }

    fn ring_unless_drawing(&self) {
        if !self.is_drawing.load(SeqCst) {
            self.ring(Duration::ZERO);
        }
    }
}

struct Viewer {
    start: Option<(Opening, Settings)>,
    context: egui::Context,
    bell: Bell,
    open: Option<(App, Screen)>,
    next_frame: Option<Instant>,
    failure: Option<Error>,
    summary: Option<Result<Value>>,
}

/// Runs until the window is closed, and sums up the run at the step that was on show.
pub(crate) fn view(opening: Opening, settings: Settings) -> Result<Result<Value>> {
    let events = connect()?;
    let (context, bell) = (egui::Context::default(), Bell { proxy: events.create_proxy(), is_drawing: Arc::default() });
    let ringer = bell.clone();
    context.set_request_repaint_callback(move |request| ringer.ring(request.delay));
    let start = Some((opening, settings));
    let mut viewer = Viewer { start, context, bell, open: None, next_frame: None, failure: None, summary: None };
    events.run_app(&mut viewer).map_err(|error| Error::Device(format!("the window was lost: {error}")))?;
    match (viewer.failure, viewer.summary) {
        (None, Some(summary)) => Ok(summary),
        (failure, _) => Err(failure.unwrap_or_else(|| no_window("it closed before it opened"))),
    }
}

fn rows<'a>(ui: &mut egui::Ui, name: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    egui::Grid::new(name).num_columns(2).min_row_height(0.0).show(ui, |ui| {
        for (label, text) in rows {
            ui.label(label);
            ui.add(egui::Label::new(text).wrap());
            ui.end_row();
        }
    });
}

fn no_window(cause: impl std::fmt::Display) -> Error {
    Error::Device(format!(
        "cannot open a window: {cause}\n  help: `crumple render SCENARIO --out film.gif` makes pictures and films without one"
    ))
}

/// The event is the delay before the next frame.
fn connect() -> Result<EventLoop<Duration>> {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let needs_naming = cfg!(all(unix, not(target_vendor = "apple")));
    if needs_naming && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set) {
        return Err(no_window("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"));
    }
    // winit panics if a library that it loads is missing.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let built = std::panic::catch_unwind(|| EventLoop::with_user_event().build());
    std::panic::set_hook(hook);
    match built {
        // Its errors start with a place in its own source.
        Ok(built) => built.map_err(|error| {
            let text = error.to_string();
            no_window(format!("no display answers ({})", text.split_once(": ").map_or(&text[..], |parts| parts.1)))
        }),
        Err(panic) => Err(no_window(panic.downcast_ref::<String>().map_or("a system library is missing", |text| text))),
    }
}

impl Viewer {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.failure = Some(error);
        events.exit();
    }
}

impl ApplicationHandler<Duration> for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((opening, settings)) = self.start.take() else { return };
        let opened =
            Screen::open(events, &self.context).and_then(|screen| Ok((Device::open_to_draw(|_| true)?.0, screen)));
        match opened {
            Ok((device, screen)) => {
                self.open = Some((App::new(opening, settings, &device, &self.context, &self.bell), screen))
            }
            Err(error) => self.fail(events, error),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, delay: Duration) {
        self.next_frame = self.next_frame.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((app, screen)) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => {
                app.quit();
                if app.quits {
                    return events.exit();
                }
                screen.window.set_minimized(false);
                screen.window.request_redraw();
            }
            WindowEvent::DroppedFile(path) => {
                app.editor.open(&path, None, &app.worker);
                screen.window.request_redraw();
            }
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => match screen.frame(app) {
                Ok(_) if app.quits => events.exit(),
                Ok(retry) => retry.into_iter().for_each(|delay| self.bell.ring(delay)),
                Err(error) => self.fail(events, error),
            },
            event => screen.take(&event),
        }
    }

    /// On Wayland the screen must go before the connection does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let Some((app, screen)) = self.open.take() else { return };
        screen.window.set_visible(false);
        self.summary = Some(app.worker.finish());
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some((app, screen)) = &mut self.open else { return };
        let now = Instant::now();
        if app.editor.watch_file(&app.worker) | self.next_frame.take_if(|due| *due <= now).is_some() {
            screen.window.request_redraw();
        }
        let next_watch = now + WATCH_INTERVAL;
        events.set_control_flow(ControlFlow::WaitUntil(self.next_frame.map_or(next_watch, |due| due.min(next_watch))));
    }
}
