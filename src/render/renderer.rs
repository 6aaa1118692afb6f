//! The passes of one picture, in their order: the shadow maps, the scene, the ambient occlusion and the lines.

use super::culling::{Culler, List, OCCLUDING_FROM, Round};
use super::pipelines::{COLOUR, DEPTH, Entries, OPENNESS, Pipelines, SAMPLES, Target};
use super::resources::{bind, filled, texture};
use super::uniforms::{BATCH, Draw, View};
use super::{Colouring, Look, Subject, TRIANGLES, count, shapes};
use crate::gpu::Device;
use glam::Vec3;
use wgpu::{BindingResource, BufferUsages, CommandEncoder, LoadOp, RenderPass, StoreOp, TextureView};

/// A camera that has turned by more than this in one frame, in degrees, shows too much that the last frame did not.
const JUMP: f32 = 45.0;

/// A shadow map has this many texels for each pixel of the picture's longer side, in whole blocks, and at most so many.
const TEXELS_TO_A_PIXEL: f32 = 1.15;
const SHADOW_BLOCK: u32 = 256;
const MOST_TEXELS: u32 = 4096;

/// The textures for one size of picture.
struct Targets {
    samples: TextureView,
    depth: TextureView,
    openness: TextureView,
    picture: TextureView,
}

/// All that a shadow map depends on: the subject's version, and parts of the view.
type Lighting = (u64, [Vec3; 3], f32, [u32; 2]);

struct ShadowMap {
    list: List,
    texture: TextureView,
    /// What it was last drawn for.
    lighting: Option<Lighting>,
}

/// What is kept for one subject, at one size.
struct Bound {
    instances: wgpu::Buffer,
    size: [u32; 2],
    list: List,
    /// The camera's direction in the last frame.
    last_back: Option<Vec3>,
    /// The far one is made when it is first needed.
    maps: Vec<ShadowMap>,
    /// In full, and for a draft.
    targets: [Option<Targets>; 2],
}

pub(super) struct Renderer {
    device: Device,
    pipelines: Pipelines,
    culler: Culler,
    /// A batch of boxes, and of spheres.
    indices: [wgpu::Buffer; 2],
    comparer: wgpu::Sampler,
    bound: Option<Bound>,
    /// `OCCLUDING_FROM`, unless a test lowers it.
    pub occluding_from: u32,
}

/// One picture as it is recorded.
struct Frame<'a> {
    renderer: &'a Renderer,
    subject: &'a Subject,
    scenery: Option<wgpu::Buffer>,
    is_natural: bool,
}

fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    colour: Option<(&TextureView, Option<&TextureView>, LoadOp<wgpu::Color>)>,
    depth: Option<(&TextureView, bool)>,
) -> RenderPass<'a> {
    let colour = colour.map(|(view, resolve_target, load)| {
        let store = if resolve_target.is_some() { StoreOp::Discard } else { StoreOp::Store };
        wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: wgpu::Operations { load, store },
        }
    });
    let depth_stencil_attachment = depth.map(|(view, clears)| {
        let load = if clears { LoadOp::Clear(0.0) } else { LoadOp::Load };
        let depth_ops = Some(wgpu::Operations { load, store: StoreOp::Store });
        wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
    });
    let color_attachments = &Vec::from_iter(colour.map(Some));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment,
        ..Default::default()
    })
}

fn shadow_texels([width, height]: [u32; 2]) -> u32 {
    ((TEXELS_TO_A_PIXEL * width.max(height) as f32) as u32)
        .next_multiple_of(SHADOW_BLOCK)
        .clamp(4 * SHADOW_BLOCK, MOST_TEXELS)
}

impl Frame<'_> {
    fn set(&self, pass: &mut RenderPass, entries: Entries, target: Target) {
        pass.set_pipeline(&self.renderer.pipelines.get(entries, target, self.is_natural));
    }

    fn bodies(&self, pass: &mut RenderPass, list: &List, target: Target) {
        let entries = match target {
            Target::ShadowMap => {
                [("box_shadow", None), ("sphere_shadow", Some("disc_fragment")), ("small_box_shadow", None)]
            }
            _ => [
                if self.is_natural {
                    ("board_vertex", Some("board_fragment"))
                } else {
                    ("box_vertex", Some("box_fragment"))
                },
                ("sphere_vertex", Some("sphere_fragment")),
                ("small_box_vertex", Some("small_box_fragment")),
            ],
        };
        pass.set_bind_group(0, &list.drawing, &[]);
        let draws = entries.into_iter().zip(shapes(target == Target::ShadowMap)).enumerate();
        for (draw, (entries, shape)) in draws.filter(|_| !self.subject.facts.is_afloat) {
            self.set(pass, entries, target);
            pass.set_index_buffer(self.renderer.indices[shape].slice(..), wgpu::IndexFormat::Uint16);
            pass.draw_indexed_indirect(&list.draws, (draw * size_of::<Draw>()) as u64);
        }
    }

    /// The scenery, and the opaque meshes.
    fn triangles(&self, pass: &mut RenderPass, [of_scenery, of_meshes]: [Entries; 2], target: Target) {
        if let Some(scenery) = &self.scenery {
            self.set(pass, of_scenery, target);
            pass.set_vertex_buffer(0, scenery.slice(..));
            pass.draw(0..self.subject.scenery.vertices.len() as u32, 0..1);
        }
        if let Some(meshes) = &self.subject.meshes {
            self.set(pass, of_meshes, target);
            pass.set_vertex_buffer(0, meshes.vertices.slice(..));
            pass.draw(meshes.opaque.clone(), 0..1);
        }
    }

    /// A sphere's square, for each of so many instances.
    fn squares(&self, pass: &mut RenderPass, instances: u32) {
        pass.set_index_buffer(self.renderer.indices[1].slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..TRIANGLES[1].len() as u32, 0, 0..instances);
    }

    fn shadow_map(&self, encoder: &mut CommandEncoder, map: &ShadowMap) {
        let texture = &map.texture;
        let rounds = Round::all(map.list.occludes(), map.lighting.is_some(), self.subject.facts.start);
        for (at, round) in rounds.into_iter().enumerate() {
            self.renderer.culler.run(encoder, &map.list, round, texture);
            let mut pass = begin(encoder, None, Some((texture, at == 0)));
            self.bodies(&mut pass, &map.list, Target::ShadowMap);
            if at == 0 {
                self.triangles(&mut pass, [("scenery_shadow", None), ("mesh_shadow", None)], Target::ShadowMap);
            }
        }
    }

    fn scene(
        &self,
        encoder: &mut CommandEncoder,
        (list, maps): (&List, &[ShadowMap]),
        has_history: bool,
        targets: &Targets,
    ) {
        let Renderer { device, pipelines, comparer, culler, .. } = self.renderer;
        let [near, far] = [0, maps.len() - 1].map(|map| BindingResource::TextureView(&maps[map].texture));
        let shadows =
            bind(&device.device, &pipelines.layouts.shadows, 0, &[near, far, BindingResource::Sampler(comparer)]);
        if !has_history {
            culler.forget(encoder, list);
        }
        let rounds = Round::all(list.occludes(), has_history, self.subject.facts.start);
        for (at, &round) in rounds.iter().enumerate() {
            culler.run(encoder, list, round, &targets.depth);
            let load = if at == 0 { LoadOp::Clear(wgpu::Color::BLACK) } else { LoadOp::Load };
            let resolved = (at + 1 == rounds.len()).then_some(&targets.picture);
            let mut pass = begin(encoder, Some((&targets.samples, resolved, load)), Some((&targets.depth, at == 0)));
            pass.set_bind_group(1, &shadows, &[]);
            pass.set_bind_group(0, &list.drawing, &[]);
            if at == 0 {
                self.ground_depths(&mut pass);
            }
            self.bodies(&mut pass, list, Target::Samples);
            if at == 0 {
                let entries = [("scenery_vertex", Some("scenery_fragment")), ("mesh_vertex", Some("mesh_fragment"))];
                self.triangles(&mut pass, entries, Target::Samples);
            }
            if resolved.is_some() {
                self.translucent_meshes(&mut pass);
            }
        }
        let mut pass = begin(encoder, Some((&targets.picture, None, LoadOp::Load)), None);
        pass.set_bind_group(0, &list.drawing, &[]);
        pass.set_bind_group(1, &shadows, &[]);
        self.set(&mut pass, ("backdrop_vertex", Some("backdrop_fragment")), Target::Backdrop);
        pass.draw(0..3, 0..1);
    }

    fn ground_depths(&self, pass: &mut RenderPass) {
        // Loose bodies stay above the ground. Ambient occlusion needs its depths all the same.
        let facts = &self.subject.facts;
        let may_be_buried = facts.has_fixed || facts.has_driven || facts.has_mesh || self.scenery.is_some();
        if facts.has_ground && (may_be_buried || self.is_natural) {
            self.set(pass, ("ground_vertex", Some("no_colour")), Target::Samples);
            self.squares(pass, 1);
        }
    }

    fn translucent_meshes(&self, pass: &mut RenderPass) {
        if let Some(meshes) = &self.subject.meshes {
            self.set(pass, ("mesh_vertex", Some("translucent_fragment")), Target::Samples);
            pass.set_vertex_buffer(0, meshes.vertices.slice(..));
            pass.draw(meshes.translucent.clone(), 0..1);
        }
    }

    fn ambient_occlusion(&self, encoder: &mut CommandEncoder, list: &List, targets: &Targets) {
        let textures = [&targets.depth, &targets.openness].map(BindingResource::TextureView);
        let passes = [
            ("measure_openness", Target::Openness, &targets.openness, LoadOp::Clear(wgpu::Color::WHITE)),
            ("darken", Target::Picture, &targets.picture, LoadOp::Load),
        ];
        for (at, (fragment, target, view, load)) in passes.into_iter().enumerate() {
            let layout = &self.renderer.pipelines.layouts.occlusion[at];
            let mut pass = begin(encoder, Some((view, None, load)), None);
            pass.set_bind_group(0, &list.drawing, &[]);
            pass.set_bind_group(1, &bind(&self.renderer.device.device, layout, 3, &textures[..=at]), &[]);
            self.set(&mut pass, ("whole_picture", Some(fragment)), target);
            pass.draw(0..3, 0..1);
        }
    }

    fn lines(&self, encoder: &mut CommandEncoder, list: &List, picture: &TextureView) {
        let forces = self.subject.forces.as_ref().map_or(&[][..], |forces| &forces.lines);
        let lines = [forces, &self.subject.trail].concat();
        if !lines.is_empty() {
            let mut pass = begin(encoder, Some((picture, None, LoadOp::Load)), None);
            pass.set_bind_group(0, &list.drawing, &[]);
            self.set(&mut pass, ("line_vertex", Some("line_fragment")), Target::Picture);
            pass.set_vertex_buffer(0, filled(&self.renderer.device.device, &lines, BufferUsages::VERTEX).slice(..));
            self.squares(&mut pass, lines.len() as u32);
        }
    }
}

impl Renderer {
    /// Call this and `draw` within `Device::guard`.
    pub(super) fn new(owner: &Device) -> Self {
        let device = &owner.device;
        let batch = |triangles: &[u16]| {
            let indices: Vec<u16> =
                (0..BATCH as u16).flat_map(|body| triangles.iter().map(move |corner| 8 * body + corner)).collect();
            filled(device, &indices, BufferUsages::INDEX)
        };
        Self {
            device: owner.clone(),
            pipelines: Pipelines::new(device),
            culler: Culler::new(owner),
            indices: TRIANGLES.map(batch),
            comparer: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            bound: None,
            occluding_from: OCCLUDING_FROM,
        }
    }

    fn list(&self, subject: &Subject, size: [u32; 2]) -> List {
        let occludes = count(&subject.buffers[0]) >= self.occluding_from;
        self.culler.list(&subject.buffers, &self.pipelines.layouts.buffers, occludes.then_some(size))
    }

    /// What was kept, as far as it still holds.
    fn bound(&mut self, subject: &Subject, size: [u32; 2], maps: usize) -> Bound {
        let kept = self.bound.take().filter(|bound| bound.instances == subject.buffers[0] && bound.size == size);
        let mut bound = kept.unwrap_or_else(|| Bound {
            instances: subject.buffers[0].clone(),
            size,
            list: self.list(subject, size),
            last_back: None,
            maps: Vec::new(),
            targets: [None, None],
        });
        let texels = [shadow_texels(size); 2];
        bound.maps.resize_with(maps.max(bound.maps.len()), || ShadowMap {
            list: self.list(subject, texels),
            texture: texture(&self.device.device, texels, DEPTH, 1),
            lighting: None,
        });
        bound
    }

    fn targets(&self, size: [u32; 2]) -> Targets {
        let made = |format, samples| texture(&self.device.device, size, format, samples);
        Targets {
            samples: made(COLOUR, SAMPLES),
            depth: made(DEPTH, SAMPLES),
            openness: made(OPENNESS, 1),
            picture: made(COLOUR, 1),
        }
    }

    /// Records a picture of this many pixels, and gives the texture that will hold it.
    pub(super) fn draw(
        &mut self,
        encoder: &mut CommandEncoder,
        subject: &Subject,
        look: &Look,
        size: [u32; 2],
    ) -> TextureView {
        let shrink = if look.is_draft { 2 } else { 1 };
        let (pixels, look) =
            (size.map(|side| side.div_ceil(shrink)), Look { scale: look.scale / shrink as f32, ..*look });
        let mut view = View::new(&subject.facts, count(&subject.buffers[0]), &look, pixels, shadow_texels(size));
        let mut bound = self.bound(subject, size, view.shadow_maps as usize);
        let (device, vertices) = (&self.device, &subject.scenery.vertices);
        let scenery = (!vertices.is_empty()).then(|| filled(&device.device, vertices, BufferUsages::VERTEX));
        let frame = Frame { renderer: self, subject, scenery, is_natural: look.colouring == Colouring::Natural };

        for (at, map) in (0..view.shadow_maps).zip(&mut bound.maps) {
            let reach = view.shadow_reaches[at as usize];
            let lighting =
                (subject.version, [view.aim, view.sun, view.cut_normal], reach, [view.followed, view.cut_body]);
            if map.lighting != Some(lighting) && look.is_draft {
                view.shadow_maps = view.shadow_maps.min(at);
            } else if map.lighting != Some(lighting) {
                device.queue.write_buffer(&map.list.view, 0, bytemuck::bytes_of(&View { map: at, ..view }));
                frame.shadow_map(encoder, map);
                map.lighting = Some(lighting);
            }
        }
        device.queue.write_buffer(&bound.list.view, 0, bytemuck::bytes_of(&view));
        let has_history =
            bound.last_back.replace(view.back).is_some_and(|last| last.dot(view.back) > JUMP.to_radians().cos());
        let targets = bound.targets[usize::from(look.is_draft)].get_or_insert_with(|| self.targets(pixels));
        frame.scene(encoder, (&bound.list, &bound.maps), has_history, targets);
        if frame.is_natural && !look.is_draft {
            frame.ambient_occlusion(encoder, &bound.list, targets);
        }
        frame.lines(encoder, &bound.list, &targets.picture);
        let picture = targets.picture.clone();
        self.bound = Some(bound);
        picture
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::{Camera, Footage, OffscreenRenderer, Viewpoint};
    use crate::{Backend, Scenario, Simulation};

    fn stunt(overrides: &[&str]) -> (Device, Simulation) {
        let scenario =
            Scenario::load("stunt", &Vec::from_iter(overrides.iter().map(|each| (*each).to_owned()))).unwrap();
        let (device, _) = Device::open_to_draw(|_| true).unwrap();
        (device.clone(), Simulation::beside(&scenario, &Backend::Cpu.into(), Some(device)).unwrap())
    }

    fn look(camera: Camera) -> Look {
        Look { camera, colouring: Colouring::State, cutaway: false, selected: None, scale: 1.0, is_draft: false }
    }

    /// The boxes in the last round of a picture.
    fn listed(renderer: &mut Renderer, subject: &Subject, camera: Camera) -> u32 {
        let (device, mut encoder) = (renderer.device.clone(), renderer.device.encoder());
        renderer.draw(&mut encoder, subject, &look(camera), [256; 2]);
        in_list(&device, encoder, &renderer.bound.as_ref().unwrap().list)
    }

    fn in_list(device: &Device, encoder: CommandEncoder, list: &List) -> u32 {
        let bytes = device.finish_and_read(encoder, &[(&list.draws, 0, list.draws.size())]).unwrap();
        bytemuck::pod_collect_to_vec::<u8, Draw>(&bytes).iter().map(|draw| draw.bodies).sum()
    }

    #[test]
    fn only_the_bodies_in_view_are_drawn() {
        let (device, mut simulation) =
            stunt(&["pile.0.count=[100,1,100]", "pile.0.gap=[0.7,0,0.7]", "pile.0.origin=[-50.15,0,-50.15]"]);
        let (subject, mut renderer) = (simulation.subject().unwrap(), Renderer::new(&device));
        let mut seen =
            |distance| listed(&mut renderer, &subject, Camera { distance, ..Camera::new(Viewpoint::Top.angles()) });
        // The boxes are 1 m apart, and the picture reaches 0.3 of the distance each way: 5.25 m, and 300 m.
        assert_eq!((seen(17.5), seen(1000.0)), (11 * 11 + 1, 10_001));
    }

    #[test]
    fn the_inside_of_a_pile_is_not_drawn() {
        let (device, mut simulation) = stunt(&["pile.0.count=[20,20,20]", "pile.0.gap=[0,0,0]", "rider.position.1=7"]);
        let (subject, mut renderer) = (simulation.subject().unwrap(), Renderer::new(&device));
        let mut camera = Camera::new(Viewpoint::Slant.angles());
        camera.frame(subject.facts.start, 1.0);
        renderer.occluding_from = 0;
        (0..2).for_each(|_| _ = listed(&mut renderer, &subject, camera));
        let (bound, mut encoder) = (renderer.bound.as_ref().unwrap(), device.encoder());
        renderer.culler.run(&mut encoder, &bound.list, Round::SeenBefore, &bound.targets[0].as_ref().unwrap().depth);

        // The three near faces of the pile have 20^3 - 19^3 boxes, and the layer behind them 19^3 - 18^3.
        assert!((1141..1141 + 2 * 1027).contains(&in_list(&device, encoder, &bound.list)));
    }

    #[test]
    fn culling_by_occlusion_changes_no_picture() {
        let spheres = "pile.1={radius=0.12, count=[6,6,6], origin=[-3,0,2], material='wood'}";
        let (device, mut simulation) = stunt(&["pile.0.count=[14,6,10]", "rider.position.1=2.6", spheres]);
        let mut subject = simulation.subject().unwrap();
        let mut renderers = [0, u32::MAX].map(|least| {
            let mut offscreen = OffscreenRenderer::new(&device).unwrap();
            offscreen.renderer.occluding_from = least;
            offscreen
        });
        for frame in 0..8_u8 {
            simulation.advance(150).and_then(|()| simulation.refresh(&mut subject, Default::default())).unwrap();
            let mut camera = Camera::new([f32::from(frame).powi(2) * 7.0, 70.0 - f32::from(frame) * 10.0, 0.0]);
            camera.frame(subject.facts.start, 1.5);
            camera.zoom(0.5 + f32::from(frame % 4));
            let colouring = if frame < 6 { Colouring::State } else { Colouring::Natural };
            let look = Look { colouring, cutaway: frame % 3 == 2, ..look(camera) };
            let [culled, whole] =
                renderers.each_mut().map(|each| each.take(&subject, &look, [150, 100], None).unwrap().pixels);
            // Where two bodies tie in depth, the order of drawing decides.
            let differing = culled.iter().zip(&whole).filter(|(a, b)| a.abs_diff(**b) > 2).count();
            assert!(differing < 30, "{differing} in frame {frame}");
        }
    }
}
