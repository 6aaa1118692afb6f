//! The pipelines that draw, and the layouts of what they bind.

use super::resources::{bound_buffer, layout, module, pipeline_layout};
use super::uniforms::drawing_source;
use std::cell::RefCell;
use std::collections::HashMap;
use wgpu::{BindingType, BlendComponent, BlendFactor, BlendState, BufferBindingType, ShaderStages, TextureSampleType};

/// The shaders write sRGB values themselves, as egui expects of a texture.
pub(crate) const COLOUR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub(super) const OPENNESS: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
/// Every adapter has this many.
pub(super) const SAMPLES: u32 = 4;

/// What a pipeline draws on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    ShadowMap,
    /// The samples of the picture, with their depths.
    Samples,
    /// The picture, behind what has been resolved into it.
    Backdrop,
    /// The ambient occlusion.
    Openness,
    /// The picture, once its samples have been resolved.
    Picture,
}

/// The entry points of the vertex and the fragment shader.
pub(super) type Entries = (&'static str, Option<&'static str>);

pub(super) struct Layouts {
    pub buffers: wgpu::BindGroupLayout,
    pub shadows: wgpu::BindGroupLayout,
    /// The picture's depths; and those with the openness.
    pub occlusion: [wgpu::BindGroupLayout; 2],
}

/// Each is made when it is first needed, since a software adapter takes a while over it.
pub(super) struct Pipelines {
    device: wgpu::Device,
    pub layouts: Layouts,
    modules: RefCell<HashMap<bool, wgpu::ShaderModule>>,
    made: RefCell<HashMap<(Entries, bool), wgpu::RenderPipeline>>,
}

impl Layouts {
    fn new(device: &wgpu::Device) -> Self {
        let uniform = (ShaderStages::VERTEX_FRAGMENT, bound_buffer(BufferBindingType::Uniform));
        let storage = (ShaderStages::VERTEX, bound_buffer(BufferBindingType::Storage { read_only: true }));
        let texture = |sample_type, multisampled| {
            let view_dimension = wgpu::TextureViewDimension::D2;
            (ShaderStages::VERTEX_FRAGMENT, BindingType::Texture { sample_type, view_dimension, multisampled })
        };
        let (map, depths) = (texture(TextureSampleType::Depth, false), texture(TextureSampleType::Depth, true));
        let comparer = (ShaderStages::VERTEX_FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Comparison));
        let openness = texture(TextureSampleType::Float { filterable: false }, false);
        Self {
            buffers: layout(device, 0, &[uniform, storage, uniform, storage, storage, storage]),
            shadows: layout(device, 0, &[map, map, comparer]),
            occlusion: [layout(device, 3, &[depths]), layout(device, 3, &[depths, openness])],
        }
    }
}

fn vertex_buffer(vertex: &str) -> Option<wgpu::VertexBufferLayout<'static>> {
    use wgpu::VertexStepMode::{Instance, Vertex};
    const FOUR: [wgpu::VertexAttribute; 4] =
        wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32, 2 => Float32x3, 3 => Unorm8x4];
    const TWO: [wgpu::VertexAttribute; 2] = wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32];
    let (stride, step_mode, attributes) = match vertex.split('_').next() {
        Some("scenery") => (size_of::<super::scenery::Vertex>(), Vertex, &FOUR[..]),
        Some("line") => (size_of::<super::lines::Line>(), Instance, &FOUR[..]),
        Some("mesh") => (size_of::<super::meshes::Vertex>(), Vertex, &TWO[..]),
        _ => return None,
    };
    Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
}

/// Until the backdrop has been drawn, the picture's alpha is the share of that which shows through.
fn blend(fragment: Option<&str>) -> Option<BlendState> {
    use BlendFactor::{Dst, DstAlpha, One, OneMinusSrcAlpha, SrcAlpha, Zero};
    let factors = match fragment? {
        // Its own alpha is its coverage.
        "sphere_fragment" => [(One, Zero), (Zero, Zero)],
        "translucent_fragment" => [(SrcAlpha, OneMinusSrcAlpha), (Zero, OneMinusSrcAlpha)],
        "backdrop_fragment" => [(DstAlpha, One), (One, Zero)],
        "darken" => [(Dst, Zero), (Zero, One)],
        "line_fragment" => [(SrcAlpha, OneMinusSrcAlpha), (Zero, One)],
        _ => return None,
    };
    let [color, alpha] =
        factors.map(|(src_factor, dst_factor)| BlendComponent { src_factor, dst_factor, ..Default::default() });
    Some(BlendState { color, alpha })
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            layouts: Layouts::new(device),
            modules: Default::default(),
            made: Default::default(),
        }
    }

    pub(super) fn get(&self, entries: Entries, target: Target, is_natural: bool) -> wgpu::RenderPipeline {
        let is_natural = is_natural && matches!(target, Target::Samples | Target::Backdrop);
        self.made
            .borrow_mut()
            .entry((entries, is_natural))
            .or_insert_with(|| self.make(entries, target, is_natural))
            .clone()
    }

    fn make(&self, (vertex, fragment): Entries, target: Target, is_natural: bool) -> wgpu::RenderPipeline {
        let (device, Layouts { buffers, shadows, occlusion }) = (&self.device, &self.layouts);
        let mut modules = self.modules.borrow_mut();
        let module = &*modules.entry(is_natural).or_insert_with(|| module(device, "draw", drawing_source(is_natural)));
        let groups = match target {
            Target::Samples | Target::Backdrop => &[buffers, shadows][..],
            Target::Openness => &[buffers, &occlusion[0]],
            Target::Picture if fragment == Some("darken") => &[buffers, &occlusion[1]],
            Target::ShadowMap | Target::Picture => &[buffers],
        };
        let (format, blend) = (if target == Target::Openness { OPENNESS } else { COLOUR }, blend(fragment));
        let write_mask =
            if fragment == Some("no_colour") { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL };
        let targets = [Some(wgpu::ColorTargetState { format, blend, write_mask })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&pipeline_layout(device, groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &Vec::from_iter(vertex_buffer(vertex).map(Some)),
            },
            primitive: Default::default(),
            depth_stencil: matches!(target, Target::ShadowMap | Target::Samples).then(|| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(fragment != Some("translucent_fragment")),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: if target == Target::Samples { SAMPLES } else { 1 },
                alpha_to_coverage_enabled: vertex == "sphere_vertex",
                ..Default::default()
            },
            fragment: fragment.map(|fragment| wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: if target == Target::ShadowMap { &[] } else { &targets },
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
