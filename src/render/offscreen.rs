//! Takes pictures: draws, writes the caption, and reads the pixels back.

use super::pipelines::COLOUR;
use super::renderer::Renderer;
use super::resources::buffer;
use super::{Caption, Look, Subject};
use crate::error::{InputError, Result};
use crate::gpu::Device;

/// Rows of RGBA, from the top.
pub(crate) struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<u8>,
}

pub(crate) struct OffscreenRenderer {
    device: Device,
    pub(super) renderer: Renderer,
    /// The last picture, with its rows padded.
    rows: Option<wgpu::Buffer>,
    /// Once there has been a caption.
    lettering: Option<(egui::Context, egui_wgpu::Renderer)>,
}

/// egui's renderer, for a target of this format.
pub(crate) fn painter(device: &Device, format: wgpu::TextureFormat) -> egui_wgpu::Renderer {
    egui_wgpu::Renderer::new(
        &device.device,
        format,
        egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
    )
}

/// Records what egui has laid out, over `target`, which is cleared first if there is a `background`.
pub(crate) fn paint(
    (device, encoder): (&Device, &mut wgpu::CommandEncoder),
    (context, painter): (&egui::Context, &mut egui_wgpu::Renderer),
    mut output: egui::FullOutput,
    target: &wgpu::TextureView,
    background: Option<wgpu::Color>,
) {
    let Device { device, queue, .. } = device;
    for (id, deltas) in output.textures_delta.set.drain() {
        deltas.iter().for_each(|delta| painter.update_texture(device, queue, id, delta));
    }
    output.textures_delta.free.drain().for_each(|id| painter.free_texture(&id));
    let (size, pixels_per_point) = (target.texture().size(), output.pixels_per_point);
    let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: [size.width, size.height], pixels_per_point };
    let shapes = context.tessellate(output.shapes, pixels_per_point);
    // It gives commands only for paint callbacks, and there are none.
    painter.update_buffers(device, queue, encoder, &shapes, &screen);
    let load = background.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let color_attachments =
        &[Some(wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops })];
    let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
}

impl OffscreenRenderer {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let renderer = device.guard(|| "to make its pipelines".to_owned(), || Ok(Renderer::new(device)))?;
        Ok(Self { device: device.clone(), renderer, lettering: None, rows: None })
    }

    pub(crate) fn take(
        &mut self,
        subject: &Subject,
        look: &Look,
        size: [u32; 2],
        caption: Option<&Caption>,
    ) -> Result<Picture> {
        let (device, most) = (self.device.clone(), self.device.device.limits().max_texture_dimension_2d);
        if size.iter().any(|side| *side > most) {
            let cause = format!("{} draws at most {most} pixels on a side", device.adapter.name);
            return Err(InputError::new(cause).help("give a smaller --size").into());
        }
        let draw = || {
            let mut encoder = device.encoder();
            let picture = self.renderer.draw(&mut encoder, subject, look, size);
            if let Some(caption) = caption {
                let (context, painter) =
                    self.lettering.get_or_insert_with(|| (egui::Context::default(), painter(&device, COLOUR)));
                context.set_theme(egui::Theme::Light);
                let points = egui::Vec2::from(size.map(|side| side as f32)) / look.scale;
                let area = egui::Rect::from_min_size(egui::Pos2::ZERO, points);
                let mut input = egui::RawInput { screen_rect: Some(area), ..Default::default() };
                input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(look.scale);
                let output = context.run_ui(input, |ui| caption.paint(ui.painter(), area, subject, look));
                paint((&device, &mut encoder), (context, painter), output, &picture, None);
            }
            self.read(encoder, picture.texture())
        };
        device.guard(|| "to draw".to_owned(), draw)
    }

    fn read(&mut self, mut encoder: wgpu::CommandEncoder, texture: &wgpu::Texture) -> Result<Picture> {
        let [width, height] = [texture.width(), texture.height()];
        let row = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
        let bytes = row as usize * height as usize;
        let kept = self.rows.take().filter(|rows| rows.size() == bytes as u64);
        let rows = kept.unwrap_or_else(|| buffer(&self.device.device, bytes, usage));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let target = wgpu::TexelCopyBufferInfo { buffer: &rows, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        let mut pixels = self.device.finish_and_read(encoder, &[(&rows, 0, rows.size())])?;
        self.rows = Some(rows);
        let [padded, row, height] = [row, 4 * width, height].map(|count| count as usize);
        (1..height).for_each(|at| pixels.copy_within(at * padded..at * padded + row, at * row));
        pixels.truncate(row * height);
        Ok(Picture { size: [texture.width(), texture.height()], pixels })
    }
}
