//! The scene's picture, as a texture for egui.

use crate::gpu::Device;
use crate::render::{Look, Renderer, Subject};

/// The version of the buffers, the look and the size.
type Wanted = (u64, Look, [u32; 2]);

/// Draws the scene into a texture for egui, and again only when it has changed.
pub(super) struct Easel {
    pub device: Device,
    pub renderer: Renderer,
    pub painter: egui_wgpu::Renderer,
    pub drawn: Option<(Wanted, egui::TextureId)>,
}

impl Easel {
    /// `version` changes whenever the subject's buffers do.
    pub(super) fn draw(&mut self, subject: &Subject, version: u64, look: &Look, size: [u32; 2]) -> egui::TextureId {
        let most = self.device.device.limits().max_texture_dimension_2d;
        let wanted = (version, *look, size.map(|side| side.clamp(1, most)));
        match self.drawn {
            Some((drawn, texture)) if drawn == wanted => texture,
            drawn => {
                let (mut encoder, device, filter) =
                    (self.device.encoder(), &self.device.device, wgpu::FilterMode::Nearest);
                let picture = self.renderer.draw(&mut encoder, subject, look, wanted.2);
                self.device.queue.submit([encoder.finish()]);
                let texture =
                    drawn.map_or_else(|| self.painter.register_native_texture(device, &picture, filter), |old| old.1);
                self.painter.update_egui_texture_from_wgpu_texture(device, &picture, filter, texture);
                self.drawn.insert((wanted, texture)).1
            }
        }
    }
}
