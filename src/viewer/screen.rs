//! The window and its surface, through resizing, minimising and loss.

use super::app::App;
use super::no_window;
use crate::error::{Error, Result};
use crate::gpu::{Device, INSTANCE};
use crate::render::{paint, painter};
use std::sync::Arc;
use std::time::Duration;
use wgpu::CurrentSurfaceTexture;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

/// In points.
const SIZE: [f64; 2] = [1400.0, 860.0];
const LEAST_SIZE: [f64; 2] = [480.0, 320.0];
/// The grey that the frame is cleared to. The panels paint none over it, which spares a software adapter.
const PANEL: f64 = 0.953;
/// The wait before another try at a frame that could not be shown.
const RETRY: Duration = Duration::from_millis(30);
/// A surface that fails this many times in a row will not come back.
const MOST_FAILURES: u32 = 100;

/// egui takes a frame's events as simultaneous, so a slow frame would lose a whole drag, or send text to the wrong
/// field. Each of these gets a pass to itself, which is not painted.
fn is_turning_point(event: &egui::Event) -> bool {
    matches!(event, egui::Event::PointerButton { .. } | egui::Event::Key { pressed: true, .. })
}

pub(super) struct Screen {
    pub window: Arc<Window>,
    device: Device,
    /// `None` while the window is minimised.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    failures: u32,
    title: String,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
}

impl Screen {
    pub(super) fn open(events: &ActiveEventLoop, context: &egui::Context) -> Result<Self> {
        let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
        let room = monitor.map_or(SIZE, |monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()).into());
        let size: LogicalSize<f64> = [0, 1].map(|axis| SIZE[axis].min(0.92 * room[axis]).max(LEAST_SIZE[axis])).into();
        let attributes = Window::default_attributes()
            .with_title("Crumple")
            .with_inner_size(size)
            .with_min_inner_size(LogicalSize::<f64>::from(LEAST_SIZE));
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        let surface = INSTANCE.create_surface(window.clone()).map_err(no_window)?;
        let (device, adapter) = Device::open_to_draw(|adapter| adapter.is_surface_supported(&surface))?;
        let format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&adapter).formats).map_err(no_window)?;
        let defaults =
            surface.get_default_config(&adapter, 1, 1).ok_or_else(|| no_window("its adapter cannot draw to it"))?;
        let configuration =
            wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..defaults };
        let painter = device.guard(|| "to make its pipelines".to_owned(), || Ok(painter(&device, format)))?;
        let (scale, most) = (window.scale_factor() as f32, device.device.limits().max_texture_dimension_2d as usize);
        let input =
            egui_winit::State::new(context.clone(), egui::ViewportId::ROOT, &window, Some(scale), None, Some(most));
        Ok(Self {
            input,
            painter,
            window,
            device,
            surface: Some(surface),
            configuration,
            is_configured: false,
            failures: 0,
            title: String::new(),
        })
    }

    pub(super) fn take(&mut self, event: &WindowEvent) {
        if self.input.on_window_event(&self.window, event).repaint {
            self.window.request_redraw();
        }
    }

    /// If it cannot show one now, it gives the wait before the next try.
    pub(super) fn frame(&mut self, app: &mut App) -> Result<Option<Duration>> {
        let most = self.device.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(most));
        if size.contains(&0) || self.window.is_minimized() == Some(true) {
            (self.surface, self.is_configured) = (None, false);
            // Not every system says when a window is shown again.
            return Ok(Some(10 * RETRY));
        }
        self.device.clone().guard(
            || "to draw".to_owned(),
            || match self.target(size)? {
                Some(target) => self.draw(app, target).map(|()| None),
                None => Ok(Some(RETRY)),
            },
        )
    }

    /// The texture of the next frame, if the surface has one now.
    fn target(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(INSTANCE.create_surface(self.window.clone()).map_err(no_window)?),
        };
        self.is_configured &= size == [self.configuration.width, self.configuration.height];
        if !self.is_configured {
            [self.configuration.width, self.configuration.height] = size;
            surface.configure(&self.device.device, &self.configuration);
            self.is_configured = true;
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target) => {
                self.failures = 0;
                return Ok(Some(target));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Outdated => {}
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => self.surface = None,
        }
        (self.is_configured, self.failures) = (false, self.failures + 1);
        let lost = || Error::Device("the window's surface was lost for good".to_owned());
        if self.failures < MOST_FAILURES { Ok(None) } else { Err(lost()) }
    }

    fn draw(&mut self, app: &mut App, target: wgpu::SurfaceTexture) -> Result<()> {
        let context = self.input.egui_ctx().clone();
        app.catch_up(&context)?;
        let mut input = self.input.take_egui_input(&self.window);
        let events = std::mem::take(&mut input.events);
        let mut output = egui::FullOutput::default();
        for turn in events.chunk_by(|first, next| !is_turning_point(first) && !is_turning_point(next)) {
            let input = egui::RawInput { events: turn.to_vec(), ..input.clone() };
            output.append(context.run_ui(input, |ui| app.show(ui, false)));
        }
        output.append(context.run_ui(input, |ui| app.show(ui, true)));
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        let (mut encoder, view) = (self.device.encoder(), target.texture.create_view(&Default::default()));
        let background = Some(wgpu::Color { r: PANEL, g: PANEL, b: PANEL, a: 1.0 });
        paint((&self.device, &mut encoder), (&context, &mut self.painter), output, &view, background);
        self.device.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        self.device.queue.present(target);
        if self.title != app.title() {
            self.title = app.title();
            self.window.set_title(&self.title);
        }
        Ok(())
    }
}
