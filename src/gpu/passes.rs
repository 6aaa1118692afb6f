//! The dispatches of a search for pairs and of a step, in their order, and the pipelines that run them.

use super::Features;
use super::buffers::{self, Buffers, scan_blocks};
use super::control::*;
use super::device::Device;
use super::shaders::{Shaders, bindings};
use crate::error::Result;
use crate::model::{Model, buckets};
use rayon::prelude::*;
use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// The shader's stem.
    pub stem: &'static str,
    pub entry: &'static str,
    /// The stem, or a controller's name.
    pub name: &'static str,
    pub size: Size,
    /// The buffers that a scan's `counts` and `block_sums` stand for; or first, the `list` that it appends to.
    named: [&'static str; 2],
}

#[derive(Clone, Copy)]
pub(super) enum Size {
    /// This many invocations.
    Direct(u32),
    /// This entry of the schedule.
    Scheduled(u32),
    /// One invocation for each item of this list.
    Listed(&'static str),
}

impl Plan {
    pub(super) const fn new(stem: &'static str, entry: &'static str, size: Size) -> Self {
        Self { stem, entry, name: stem, size, named: [""; 2] }
    }

    const fn scheduled(stem: &'static str, entry: &'static str, size: u32) -> Self {
        Self::new(stem, entry, Size::Scheduled(size))
    }
}

const BEGIN: Plan = Plan::new("schedule", "begin", Size::Direct(1));

fn scan(scanned: [&'static str; 2], blocks: u32, length: usize) -> Vec<Plan> {
    let entries = [("reduce", blocks), ("spine", SPINE), ("apply", blocks)];
    let needed = entries.into_iter().skip(if scan_blocks(length) > 1 { 0 } else { 2 });
    needed.map(|(entry, size)| Plan { named: scanned, ..Plan::scheduled("scan", entry, size) }).collect()
}

fn bucket_scan(model: &Model) -> Vec<Plan> {
    scan([buffers::BUCKET_STARTS.0, buffers::BUCKET_SUMS.0], BUCKET_BLOCKS, buckets(model.most_bodies()) as usize + 1)
}

/// Files the bodies by the bounds that this entry point gives them.
fn grid(model: &Model, bounds: &'static str) -> Vec<Plan> {
    let mut plans = vec![
        Plan::scheduled("bounds", bounds, SEARCH_BODIES),
        Plan::scheduled("grid", "clear", CLEAR),
        Plan::scheduled("grid", "count", SEARCH_BODIES),
    ];
    plans.extend(bucket_scan(model));
    plans.push(Plan::scheduled("grid", "scatter", SEARCH_BODIES));
    plans
}

/// What comes between two macro steps: the ballistic update, and then the choice of those that fly freely.
fn macro_step(model: &Model) -> Vec<Plan> {
    let [ballistic, free_flight] =
        ["ballistic", "free_flight"].map(|stem| vec![Plan::scheduled(stem, "main", SEARCH_BODIES)]);
    if model.has_free_flight { [ballistic, grid(model, "wide"), free_flight].concat() } else { Vec::new() }
}

/// For as many bodies as could ever be in the step.
fn search(model: &Model) -> Vec<Plan> {
    let (bodies, has_kernel) = (model.most_bodies(), Features::of(model).contains(Features::SPHERE_KERNEL));
    let mut plans = Vec::from_iter(has_kernel.then_some(Plan::scheduled("spheres", "save", SAVE_LINKS)));
    plans.extend(grid(model, "main"));
    plans.push(Plan::scheduled("pairs", "find", SEARCH_BODIES));
    plans.extend(scan(
        [buffers::NEXT_STARTS.0, buffers::ROW_SUMS.0],
        ROW_BLOCKS,
        (bodies + model.setup.chunks) as usize + 1,
    ));
    plans.push(Plan::new("schedule", "admit", Size::Direct(1)));
    plans.push(Plan::scheduled("pairs", "fill", FILL_PAIRS));
    plans.push(Plan::scheduled("links", "main", FILL_LINKS));
    plans.extend(has_kernel.then_some(Plan::scheduled("spheres", "publish", FILL_LINKS)));
    plans
}

pub(super) const INCREMENTAL: [Plan; 4] = [
    Plan::scheduled("bounds", "escaped", INCREMENTAL_BODIES),
    Plan::scheduled("incremental", "find", INCREMENTAL_ESCAPED),
    Plan::scheduled("incremental", "link", INCREMENTAL_ESCAPED),
    Plan::new("schedule", "admit_more", Size::Direct(1)),
];

/// Sized as a search is, but for the last, whose size the host gives.
pub(super) fn sort(model: &Model) -> Vec<Plan> {
    let mut plans = vec![Plan::scheduled("grid", "clear", CLEAR), Plan::scheduled("sort", "count", SEARCH_BODIES)];
    plans.extend(bucket_scan(model));
    plans.extend([Plan::scheduled("sort", "scatter", SEARCH_BODIES), Plan::new("sort", "rename", Size::Direct(0))]);
    plans
}

/// The host gives its size.
pub(super) const AUDIT: Plan = Plan::new("audit", "main", Size::Direct(0));

/// The host gives their sizes.
pub(super) const SHELTER: [Plan; 3] = [
    Plan::new("shelter", "clear", Size::Direct(0)),
    Plan::new("shelter", "file", Size::Direct(0)),
    Plan::new("shelter", "main", Size::Direct(0)),
];

/// A pass with nothing to do in this scene is left out.
fn step(model: &Model, features: Features) -> Vec<Plan> {
    let (watches, crushes) = (features.contains(Features::WATCH), features.contains(Features::CRUSH));
    let has_kernel = features.contains(Features::SPHERE_KERNEL);
    let (near, redone) = (buffers::NEAR_PAIRS.0, buffers::REDONE_PAIRS.0);
    let before = [
        (features.contains(Features::MESHES), Plan::scheduled("meshes", "main", PAIRS)),
        (watches, Plan { named: [near, ""], ..Plan::scheduled("watch", "main", WATCHES) }),
        (!has_kernel, Plan::new("contact", "main", if watches { Size::Listed(near) } else { Size::Scheduled(PAIRS) })),
    ];
    let controllers = model
        .controllers()
        .map(|each| (true, Plan { name: each.name, ..Plan::scheduled("forces", each.name, BODIES) }));
    let after = [
        (features.contains(Features::FORCE_MODELS), Plan::scheduled("forces", "main", BODIES)),
        (crushes, Plan { named: [redone, ""], ..Plan::scheduled("crush", "main", BODIES) }),
        (crushes, Plan::new("give_way", "main", Size::Listed(redone))),
        (features.intersects(Features::CHUNKS | Features::RIDER), Plan::scheduled("gather", "main", CHUNKS)),
        (true, Plan::scheduled(if has_kernel { "spheres" } else { "integrate" }, "main", BODIES)),
        (!model.drives.is_empty(), Plan::new("drive", "main", Size::Direct(model.drives.len() as u32))),
        (true, Plan::new("schedule", "finish", Size::Direct(1))),
    ];
    before.into_iter().chain(controllers).chain(after).filter_map(|(needed, plan)| needed.then_some(plan)).collect()
}

/// Every dispatch that a scene may make.
pub(super) fn all_plans(model: &Model) -> Vec<Plan> {
    let features = Features::of(model);
    let incremental =
        if features.intersects(Features::SPHERE_KERNEL | Features::PERIOD) { &[][..] } else { &INCREMENTAL };
    let shelter = if model.shelters().next().is_some() { &SHELTER[..] } else { &[] };
    [
        vec![BEGIN, AUDIT],
        shelter.to_vec(),
        search(model),
        incremental.to_vec(),
        step(model, features),
        macro_step(model),
        sort(model),
    ]
    .concat()
}

/// One pipeline, bound to the buffers that its shader names.
pub(super) struct Pass {
    pub plan: Plan,
    pipeline: wgpu::ComputePipeline,
    bindings: Vec<(u32, String)>,
    bind_group: Option<wgpu::BindGroup>,
}

impl Pass {
    pub(super) fn new(device: &Device, shaders: &Shaders, features: Features, plan: Plan) -> Result<Self> {
        let (module, info) = shaders.module(plan.stem, features, device.has_subgroups())?;
        let bindings = bindings(&module, &info, plan.entry);
        let label = Some(plan.stem);
        let pipeline = device.guard(
            || format!("to compile {}.wgsl", plan.stem),
            || {
                let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
                Ok(device.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label,
                    layout: None,
                    module: &device.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                    entry_point: Some(plan.entry),
                    // The shaders write workgroup memory before they read it.
                    compilation_options: wgpu::PipelineCompilationOptions {
                        zero_initialize_workgroup_memory: false,
                        ..Default::default()
                    },
                    cache: None,
                }))
            },
        )?;
        Ok(Self { plan, pipeline, bindings, bind_group: None })
    }

    pub(super) fn bind(&mut self, device: &Device, buffers: &Buffers) {
        let entry = |(binding, name): &(u32, String)| {
            let name = match name.as_str() {
                "counts" | "list" => self.plan.named[0],
                "block_sums" => self.plan.named[1],
                name => name,
            };
            wgpu::BindGroupEntry { binding: *binding, resource: buffers.bound_as(name).as_entire_binding() }
        };
        self.bind_group = Some(device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(self.plan.stem),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &self.bindings.iter().map(entry).collect::<Vec<_>>(),
        }));
    }

    /// Lets go of its buffers.
    pub(super) fn unbind(&mut self) {
        self.bind_group = None;
    }

    pub(super) fn dispatch(&self, compute: &mut wgpu::ComputePass, buffers: &Buffers) {
        buffers.scheduled.fetch_add(u32::from(self.plan.stem == "schedule"), Relaxed);
        compute.set_pipeline(&self.pipeline);
        compute.set_bind_group(0, &self.bind_group, &[]);
        match self.plan.size {
            Size::Scheduled(entry) => compute.dispatch_workgroups_indirect(
                buffers.get(buffers::SCHEDULE),
                u64::from(entry) * size_of::<[u32; 4]>() as u64,
            ),
            Size::Listed(list) => compute.dispatch_workgroups_indirect(buffers.bound_as(list), 0),
            Size::Direct(items) => {
                let groups = items.div_ceil(GROUP_SIZE);
                compute.dispatch_workgroups(groups.min(ROW_GROUPS), groups.div_ceil(ROW_GROUPS), 1);
            }
        }
    }
}

/// Adds these passes to `encoder`, in their order.
pub(super) fn record<'a>(
    encoder: &mut wgpu::CommandEncoder,
    buffers: &Buffers,
    passes: impl IntoIterator<Item = &'a Pass>,
) {
    let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
    passes.into_iter().for_each(|pass| pass.dispatch(&mut compute, buffers));
}

pub(super) struct Passes {
    shaders: Shaders,
    pub features: Features,
    pub begin: Vec<Pass>,
    pub search: Vec<Pass>,
    pub step: Vec<Pass>,
    pub macro_step: Vec<Pass>,
    /// These four are empty until they are first needed.
    pub incremental: Vec<Pass>,
    pub sort: Vec<Pass>,
    pub audit: Vec<Pass>,
    pub shelter: Vec<Pass>,
}

impl Passes {
    pub(super) fn new(device: &Device, shaders: &Shaders, model: &Model) -> Result<Self> {
        let (features, shaders) = (Features::of(model), shaders.clone().with_force_models(&model.force_models));
        let build = |plans: &[Plan]| build(device, &shaders, features, plans);
        Ok(Self {
            begin: build(&[BEGIN])?,
            search: build(&search(model))?,
            step: build(&step(model, features))?,
            macro_step: build(&macro_step(model))?,
            incremental: Vec::new(),
            sort: Vec::new(),
            audit: Vec::new(),
            shelter: Vec::new(),
            shaders,
            features,
        })
    }

    /// Gives `built`, unless it is still empty.
    pub(super) fn or_build(&self, built: Vec<Pass>, device: &Device, plans: &[Plan]) -> Result<Vec<Pass>> {
        if built.is_empty() { build(device, &self.shaders, self.features, plans) } else { Ok(built) }
    }

    /// The sort, the audit and shelter are bound each time that they run.
    pub(super) fn bind(&mut self, device: &Device, buffers: &Buffers) {
        let Self { begin, search, step, macro_step, incremental, .. } = self;
        [begin, search, step, macro_step, incremental]
            .into_iter()
            .flatten()
            .for_each(|pass| pass.bind(device, buffers));
    }
}

fn build(device: &Device, shaders: &Shaders, features: Features, plans: &[Plan]) -> Result<Vec<Pass>> {
    plans.par_iter().map(|plan| Pass::new(device, shaders, features, *plan)).collect()
}
