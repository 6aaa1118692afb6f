//! Draws a simulation from its buffers, for the window and for films alike.

mod blast;
mod camera;
mod caption;
mod cords;
mod meshes;
mod offscreen;
mod palette;
mod pipelines;
mod regatta;
mod regions;
mod scenery;
mod subject;
mod uniforms;

pub(crate) use camera::{Camera, Viewpoint};
pub(crate) use caption::Caption;
pub(crate) use offscreen::{OffscreenRenderer, Picture};
#[cfg(feature = "viewer")]
pub(crate) use offscreen::{paint, renderers};
pub(crate) use palette::Colouring;
pub(crate) use subject::{Extent, Subject};

use crate::gpu::Device;
use palette::SKY;
use pipelines::{COLOUR, DEPTH, Pipelines, SAMPLES};
use uniforms::{BATCH, CULL_GROUP, Draw, SHADOW_TEXELS, View, unit_colour};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureView};

/// The triangles of a box's three nearest faces, and of a sphere's square, by the numbers of `corner_of`.
const TRIANGLES: [&[u16]; 2] = [&[0, 2, 6, 0, 6, 4, 0, 4, 5, 0, 5, 1, 0, 1, 3, 0, 3, 2], &[0, 1, 2, 2, 1, 3]];

/// How to show a subject.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Look {
    pub camera: Camera,
    pub colouring: Colouring,
    pub selected: Option<u32>,
    /// The pixels in a point, which sets the width of lines.
    pub scale: f32,
}

/// What is bound for one subject.
struct Bound {
    instances: wgpu::Buffer,
    bodies: u32,
    culling: wgpu::BindGroup,
    drawing: wgpu::BindGroup,
}

/// The textures for one size of picture.
struct Targets {
    size: [u32; 2],
    samples: TextureView,
    depth: TextureView,
    picture: TextureView,
}

pub(crate) struct Renderer {
    device: Device,
    pipelines: Pipelines,
    view: wgpu::Buffer,
    anchor: wgpu::Buffer,
    /// For boxes and spheres that are seen, and then for those that cast shadows.
    draws: wgpu::Buffer,
    /// A batch of boxes, and of spheres.
    indices: [wgpu::Buffer; 2],
    shadow_map: TextureView,
    shadows: wgpu::BindGroup,
    bound: Option<Bound>,
    targets: Option<Targets>,
}

fn texture(device: &wgpu::Device, [width, height]: [u32; 2], format: TextureFormat, samples: u32) -> TextureView {
    let read =
        if samples == 1 { TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC } else { TextureUsages::empty() };
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | read,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

fn buffer(device: &wgpu::Device, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false })
}

fn bind(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries = Vec::from_iter((0..).zip(resources.iter().cloned()).map(entry));
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn filled(device: &wgpu::Device, items: &[impl bytemuck::Pod], usage: BufferUsages) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(items);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

fn cleared(view: &TextureView, store: wgpu::StoreOp) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}

impl Renderer {
    /// Call this and `draw` within `Device::guard`.
    pub(crate) fn new(owner: &Device) -> Self {
        let device = &owner.device;
        let pipelines = Pipelines::new(device);
        let shadow_map = texture(device, [SHADOW_TEXELS; 2], DEPTH, 1);
        let comparer = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let shadows = [wgpu::BindingResource::TextureView(&shadow_map), wgpu::BindingResource::Sampler(&comparer)];
        let batch = |triangles: &[u16]| {
            let indices: Vec<u16> =
                (0..BATCH as u16).flat_map(|body| triangles.iter().map(move |corner| 8 * body + corner)).collect();
            filled(device, &indices, BufferUsages::INDEX)
        };
        let written = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        Self {
            device: owner.clone(),
            view: buffer(device, size_of::<View>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            anchor: buffer(device, size_of::<[f32; 4]>(), BufferUsages::UNIFORM | BufferUsages::STORAGE),
            draws: buffer(device, size_of::<[Draw; 4]>(), written | BufferUsages::INDIRECT),
            indices: TRIANGLES.map(batch),
            shadows: bind(device, &pipelines.layouts[1], &shadows),
            shadow_map,
            pipelines,
            bound: None,
            targets: None,
        }
    }

    fn bind(&self, [instances, readings]: &[wgpu::Buffer; 2]) -> Bound {
        let (device, bodies) = (&self.device.device, (instances.size() / crate::Simulation::INSTANCE_STRIDE) as u32);
        let lists = buffer(device, 2 * size_of::<u32>() * bodies as usize, BufferUsages::STORAGE);
        let buffers = [&self.view, instances, &self.anchor, &self.draws, &lists, readings];
        let resources = buffers.map(wgpu::Buffer::as_entire_binding);
        Bound {
            instances: instances.clone(),
            bodies,
            culling: bind(device, &self.pipelines.cull.get_bind_group_layout(0), &resources[..5]),
            drawing: bind(device, &self.pipelines.layouts[0], &resources),
        }
    }

    fn targets(&self, size: [u32; 2]) -> Targets {
        let made = |format, samples| texture(&self.device.device, size, format, samples);
        Targets { size, samples: made(COLOUR, SAMPLES), depth: made(DEPTH, SAMPLES), picture: made(COLOUR, 1) }
    }

    /// Records a picture of this many pixels, and gives the texture that will hold it.
    pub(crate) fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        subject: &Subject,
        look: &Look,
        size: [u32; 2],
    ) -> TextureView {
        let buffers = subject.buffers();
        let bound = self.bound.take().filter(|bound| bound.instances == buffers[0]);
        let bound = bound.unwrap_or_else(|| self.bind(&buffers));
        let targets = self.targets.take().filter(|targets| targets.size == size).unwrap_or_else(|| self.targets(size));
        let empty =
            [0, 1, 0, 1].map(|shape| Draw { indices: BATCH * TRIANGLES[shape].len() as u32, ..Draw::default() });
        self.device.queue.write_buffer(
            &self.view,
            0,
            bytemuck::bytes_of(&View::new(subject, bound.bodies, look, size)),
        );
        self.device.queue.write_buffer(&self.draws, 0, bytemuck::bytes_of(&empty));

        let scenery = subject.scenery();
        let triangles = (!scenery.vertices.is_empty())
            .then(|| filled(&self.device.device, &scenery.vertices, BufferUsages::VERTEX));
        let draw = |pass: &mut wgpu::RenderPass, bodies, of_scenery, list| {
            // A regatta's scenery stands in for the bodies.
            if !subject.is_afloat {
                self.draw_list(pass, bodies, list);
            }
            if let Some(triangles) = &triangles {
                pass.set_pipeline(of_scenery);
                pass.set_vertex_buffer(0, triangles.slice(..));
                pass.draw(0..scenery.vertices.len() as u32, 0..1);
            }
        };

        let draw_meshes = |pass: &mut wgpu::RenderPass, way: usize| {
            if let Some(meshes) = &subject.meshes {
                pass.set_pipeline(&self.pipelines.meshes[way]);
                pass.set_vertex_buffer(0, meshes.vertices.slice(..));
                pass.draw([&meshes.opaque, &meshes.opaque, &meshes.translucent][way].clone(), 0..1);
            }
        };

        let mut culling = encoder.begin_compute_pass(&Default::default());
        culling.set_pipeline(&self.pipelines.cull);
        culling.set_bind_group(0, &bound.culling, &[]);
        culling.dispatch_workgroups(bound.bodies.div_ceil(CULL_GROUP), 1, 1);
        drop(culling);

        let depth_stencil_attachment = cleared(&self.shadow_map, wgpu::StoreOp::Store);
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
        pass.set_bind_group(0, &bound.drawing, &[]);
        draw(&mut pass, &self.pipelines.shadows, &self.pipelines.scenery[0], 1);
        draw_meshes(&mut pass, 0);
        drop(pass);

        let [r, g, b, a] = unit_colour(SKY).to_array().map(f64::from);
        let load = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &targets.samples,
                depth_slice: None,
                resolve_target: Some(&targets.picture),
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Discard },
            })],
            depth_stencil_attachment: cleared(&targets.depth, wgpu::StoreOp::Discard),
            ..Default::default()
        });
        pass.set_bind_group(0, &bound.drawing, &[]);
        pass.set_bind_group(1, &self.shadows, &[]);
        draw(&mut pass, &self.pipelines.bodies, &self.pipelines.scenery[1], 0);
        draw_meshes(&mut pass, 1);
        if subject.has_ground {
            // It is one square, as a sphere is.
            pass.set_pipeline(&self.pipelines.ground);
            pass.set_index_buffer(self.indices[1].slice(..), wgpu::IndexFormat::Uint16);
            pass.draw_indexed(0..TRIANGLES[1].len() as u32, 0, 0..1);
        }
        draw_meshes(&mut pass, 2);
        drop(pass);
        self.bound = Some(bound);
        self.targets.insert(targets).picture.clone()
    }

    fn draw_list(&self, pass: &mut wgpu::RenderPass, pipelines: &[wgpu::RenderPipeline; 2], list: usize) {
        for (shape, pipeline) in pipelines.iter().enumerate() {
            pass.set_pipeline(pipeline);
            pass.set_index_buffer(self.indices[shape].slice(..), wgpu::IndexFormat::Uint16);
            pass.draw_indexed_indirect(&self.draws, ((2 * list + shape) * size_of::<Draw>()) as u64);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Scenario, Simulation};

    #[test]
    fn only_the_bodies_in_view_are_drawn() {
        let overrides = ["pile.0.count=[100,1,100]", "pile.0.gap=[0.7,0,0.7]", "pile.0.origin=[-50.15,0,-50.15]"];
        let scenario = Scenario::load("stunt", &overrides.map(str::to_owned)).unwrap();
        let (device, _) = Device::open_to_draw(|_| true).unwrap();
        let mut simulation = Simulation::beside(&scenario, &Backend::Cpu.into(), Some(device.clone())).unwrap();
        let (subject, mut renderer) = (Subject::of(&mut simulation).unwrap(), Renderer::new(&device));
        let mut seen = |distance: f32| {
            let camera = Camera { distance, ..Camera::new(Viewpoint::Top.angles()) };
            let look = Look { camera, colouring: Colouring::State, selected: None, scale: 1.0 };
            let mut encoder = device.encoder();
            renderer.draw(&mut encoder, &subject, &look, [64, 64]);
            let bytes = device.finish_and_read(encoder, &[(&renderer.draws, 0, size_of::<Draw>() as u64)]).unwrap();
            bytemuck::pod_read_unaligned::<Draw>(&bytes).bodies
        };
        // The boxes are 1 m apart, and the picture reaches 0.3 of the distance each way: 5.25 m, and 300 m.
        assert_eq!((seen(17.5), seen(1000.0)), (11 * 11 + 1, 10_001));
    }
}
