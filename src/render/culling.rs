//! The list of the bodies to draw in one view, and the passes that fill it. shaders/render/cull.wgsl has the method.

use super::resources::{bind, bound_buffer, buffer, filled, layout, module, pipeline_layout};
use super::uniforms::{BATCH, CULL_GROUP, Draw, View, culling_source, reducing_source};
use super::{Extent, TRIANGLES, shapes};
use crate::gpu::Device;
use glam::Vec2;
use std::cell::OnceCell;
use wgpu::{BindingResource, BufferBindingType, BufferUsages, ShaderStages};

/// With fewer bodies, drawing them all costs less than finding those that are hidden.
pub(super) const OCCLUDING_FROM: u32 = 20_000;
/// With no earlier frame to go by, a scene is drawn in this many layers from the top, so that each may hide the next.
const LAYERS: u8 = 8;

/// One filling of the list.
#[derive(Clone, Copy)]
pub(super) enum Round {
    InView,
    SeenBefore,
    /// Between these heights.
    NewlySeen(Vec2),
}

impl Round {
    pub(super) fn all(occludes: bool, has_history: bool, scene: Extent) -> Vec<Self> {
        let layers = if has_history { 1 } else { LAYERS };
        let height = |layer: u8| match layer {
            0 => f32::MAX,
            _ if layer == layers => f32::MIN,
            _ => scene.high.y + (scene.low.y - scene.high.y) * f32::from(layer) / f32::from(layers),
        };
        let tests = (0..layers).map(|layer| Self::NewlySeen(Vec2::new(height(layer + 1), height(layer))));
        if occludes { [Self::SeenBefore].into_iter().chain(tests).collect() } else { vec![Self::InView] }
    }
}

pub(super) struct Culler {
    device: Device,
    layout: wgpu::BindGroupLayout,
    module: wgpu::ShaderModule,
    /// For each sort of round.
    rounds: [OnceCell<wgpu::ComputePipeline>; 3],
    /// From a picture's samples, from a shadow map, and the coarse level.
    reductions: OnceCell<[wgpu::ComputePipeline; 3]>,
}

/// What belongs to the picture, or to one shadow map.
pub(super) struct List {
    pub view: wgpu::Buffer,
    /// For the boxes, the spheres and the small boxes.
    pub draws: wgpu::Buffer,
    pub drawing: wgpu::BindGroup,
    culling: wgpu::BindGroup,
    bodies: u32,
    was_seen: wgpu::Buffer,
    /// `None` unless it culls by occlusion.
    depths: Option<wgpu::Buffer>,
}

fn compute(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    entry: &str,
    layout: Option<&wgpu::PipelineLayout>,
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry),
        layout,
        module,
        entry_point: Some(entry),
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Of the hierarchical depth buffer for this many pixels.
fn depth_bytes(size: [u32; 2]) -> usize {
    let squares: usize = size.iter().map(|side| side.div_ceil(16) as usize).product();
    size_of::<[u32; 2]>() + (256 + 16 + 1) * squares * size_of::<f32>()
}

impl List {
    pub(super) fn occludes(&self) -> bool {
        self.depths.is_some()
    }
}

impl Culler {
    pub(super) fn new(owner: &Device) -> Self {
        let bound = |ty| (ShaderStages::COMPUTE, bound_buffer(ty));
        let [read, written] = [true, false].map(|read_only| bound(BufferBindingType::Storage { read_only }));
        let bindings = [bound(BufferBindingType::Uniform), read, written, written, written, written, written];
        Self {
            device: owner.clone(),
            layout: layout(&owner.device, 0, &bindings),
            module: module(&owner.device, "cull", culling_source()),
            rounds: Default::default(),
            reductions: OnceCell::new(),
        }
    }

    /// It culls by occlusion if it has the `most_pixels` of its view, and their depths fit in a binding.
    pub(super) fn list(
        &self,
        [instances, readings]: &[wgpu::Buffer; 2],
        drawing: &wgpu::BindGroupLayout,
        most_pixels: Option<[u32; 2]>,
    ) -> List {
        let (device, bodies) = (&self.device.device, super::count(instances));
        let written = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        let bytes = most_pixels.map(depth_bytes).filter(|bytes| *bytes as u64 <= self.device.adapter.binding_bytes);
        let view = buffer(device, size_of::<View>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let anchor = buffer(device, size_of::<[f32; 4]>(), BufferUsages::UNIFORM | BufferUsages::STORAGE);
        let draws = buffer(device, size_of::<[Draw; 3]>(), written | BufferUsages::INDIRECT);
        let [list, was_seen] =
            [2 * bodies, bytes.map_or(1, |_| bodies)].map(|words| buffer(device, 4 * words as usize, written));
        let depths = buffer(device, bytes.unwrap_or(depth_bytes([1; 2])), written);
        let resources =
            [&view, instances, &anchor, &draws, &list, &was_seen, &depths].map(wgpu::Buffer::as_entire_binding);
        let culling = bind(device, &self.layout, 0, &resources);
        let drawing = bind(device, drawing, 0, &[&resources[..5], &[readings.as_entire_binding()]].concat());
        List { view, draws, drawing, culling, bodies, was_seen, depths: bytes.map(|_| depths) }
    }

    /// So that the next frame goes by no earlier one.
    pub(super) fn forget(&self, encoder: &mut wgpu::CommandEncoder, list: &List) {
        encoder.clear_buffer(&list.was_seen, 0, None);
    }

    /// Fills the list anew. `drawn` holds the depths of what the rounds before have listed.
    pub(super) fn run(&self, encoder: &mut wgpu::CommandEncoder, list: &List, round: Round, drawn: &wgpu::TextureView) {
        let (sort, entry, heights) = match round {
            Round::InView => (0, "in_view", Vec2::ZERO),
            Round::SeenBefore => (1, "seen_before", Vec2::ZERO),
            Round::NewlySeen(heights) => (2, "newly_seen", heights),
        };
        let device = &self.device.device;
        let empty = shapes(drawn.texture().sample_count() == 1).map(|shape| Draw {
            indices: BATCH * TRIANGLES[shape].len() as u32,
            heights,
            ..Draw::default()
        });
        encoder.copy_buffer_to_buffer(&filled(device, &empty, BufferUsages::COPY_SRC), 0, &list.draws, 0, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        if let (Round::NewlySeen(_), Some(depths)) = (round, &list.depths) {
            self.reduce(&mut pass, depths, drawn);
        }
        let made = || compute(device, &self.module, entry, Some(&pipeline_layout(device, &[&self.layout])));
        pass.set_pipeline(self.rounds[sort].get_or_init(made));
        pass.set_bind_group(0, &list.culling, &[]);
        pass.dispatch_workgroups(list.bodies.div_ceil(CULL_GROUP), 1, 1);
    }

    fn reduce(&self, pass: &mut wgpu::ComputePass, depths: &wgpu::Buffer, drawn: &wgpu::TextureView) {
        let (device, texture) = (&self.device.device, drawn.texture());
        let [of_samples, of_map, coarse] = self.reductions.get_or_init(|| {
            let module = module(device, "reduce", reducing_source());
            ["of_samples", "of_map", "coarse"].map(|entry| compute(device, &module, entry, None))
        });
        let size = [texture.width(), texture.height()];
        self.device.queue.write_buffer(depths, 0, bytemuck::bytes_of(&size));
        let resources = [depths.as_entire_binding(), BindingResource::TextureView(drawn)];
        let fine = if texture.sample_count() > 1 { of_samples } else { of_map };
        for (pipeline, resources, pixels) in [(fine, &resources[..], 4), (coarse, &resources[..1], 16)] {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bind(device, &pipeline.get_bind_group_layout(0), 0, resources), &[]);
            let [across, down] = size.map(|side| side.next_multiple_of(16).div_ceil(8 * pixels));
            pass.dispatch_workgroups(across, down, 1);
        }
    }
}
