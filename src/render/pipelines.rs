//! The pipelines that cull and draw, and the layouts of what they bind.

use super::uniforms::{culling_source, drawing_source};
use wgpu::{BindingType, BufferBindingType, ShaderStages};

/// The shaders write sRGB values themselves, as egui expects of a texture.
pub(crate) const COLOUR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Every adapter has this many.
pub(super) const SAMPLES: u32 = 4;

pub(super) struct Pipelines {
    pub cull: wgpu::ComputePipeline,
    /// Each for boxes, and then for spheres.
    pub shadows: [wgpu::RenderPipeline; 2],
    pub bodies: [wgpu::RenderPipeline; 2],
    /// Its shadows, and itself.
    pub scenery: [wgpu::RenderPipeline; 2],
    /// Their shadows, the opaque ones, and the translucent ones.
    pub meshes: [wgpu::RenderPipeline; 3],
    pub ground: wgpu::RenderPipeline,
    /// Of the buffers that drawing binds, and of the shadow map.
    pub layouts: [wgpu::BindGroupLayout; 2],
}

fn layout(device: &wgpu::Device, bindings: &[(ShaderStages, BindingType)]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn layouts(device: &wgpu::Device) -> [wgpu::BindGroupLayout; 2] {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let uniform = (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Uniform));
    let storage = (ShaderStages::VERTEX, buffer(BufferBindingType::Storage { read_only: true }));
    let map = BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Depth,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let shadows = [map, BindingType::Sampler(wgpu::SamplerBindingType::Comparison)];
    [
        layout(device, &[uniform, storage, uniform, storage, storage, storage]),
        layout(device, &shadows.map(|ty| (ShaderStages::FRAGMENT, ty))),
    ]
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let module = |label, source: String| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
        };
        let (module, culling, layouts) =
            (&module(Some("draw"), drawing_source()), module(Some("cull"), culling_source()), layouts(device));
        // A sphere's alpha is its coverage, and must not reach the picture.
        let target = wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::COLOR, ..COLOUR.into() };
        let corners = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<super::scenery::Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32, 2 => Float32x3, 3 => Unorm8x4],
        })];
        let of_meshes = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<super::meshes::Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32],
        })];
        let pipeline = |vertex: &str, fragment: Option<&str>, is_shadow: bool| {
            let blend = (fragment == Some("translucent_fragment")).then_some(wgpu::BlendState::ALPHA_BLENDING);
            let (groups, targets) =
                (layouts.each_ref().map(Some), [Some(wgpu::ColorTargetState { blend, ..target.clone() })]);
            let bind_group_layouts = if is_shadow { &groups[..1] } else { &groups };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts,
                    ..Default::default()
                })),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: match vertex.split('_').next() {
                        Some("scenery") => &corners,
                        Some("mesh") => &of_meshes,
                        _ => &[],
                    },
                },
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(blend.is_none()),
                    depth_compare: Some(wgpu::CompareFunction::Greater),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: if is_shadow { 1 } else { SAMPLES },
                    alpha_to_coverage_enabled: vertex == "sphere_vertex",
                    ..Default::default()
                },
                fragment: fragment.map(|fragment| wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: if is_shadow { &[] } else { &targets },
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            cull: device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("cull"),
                layout: None,
                module: &culling,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            }),
            shadows: [pipeline("box_shadow", None, true), pipeline("sphere_shadow", Some("disc_fragment"), true)],
            bodies: [
                pipeline("box_vertex", Some("box_fragment"), false),
                pipeline("sphere_vertex", Some("sphere_fragment"), false),
            ],
            scenery: [
                pipeline("scenery_shadow", None, true),
                pipeline("scenery_vertex", Some("scenery_fragment"), false),
            ],
            meshes: [
                pipeline("mesh_shadow", None, true),
                pipeline("mesh_vertex", Some("scenery_fragment"), false),
                pipeline("mesh_vertex", Some("translucent_fragment"), false),
            ],
            ground: pipeline("ground_vertex", Some("ground_fragment"), false),
            layouts,
        }
    }
}
