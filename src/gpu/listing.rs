//! A scene's passes as text and as SPIR-V, for tools that study shaders. It needs no adapter.

use super::passes::all_plans;
use super::{Features, Shaders};
use crate::error::{Error, Result};
use crate::model::Model;
use itertools::Itertools;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

pub(crate) struct Listing {
    /// The shader's stem, and then its entry point unless that is `main`.
    pub name: String,
    pub wgsl: String,
    /// With that entry point alone.
    pub spirv: Vec<u32>,
}

/// As wgpu gives them to a Vulkan 1.3 card that has subgroups and checks its own buffers.
pub(crate) fn listings(model: &Model) -> Result<Vec<Listing>> {
    let (features, shaders) = (Features::of(model), Shaders::default().with_force_models(&model.force_models));
    let options = spv::Options {
        lang_version: (1, 6),
        flags: spv::WriterFlags::empty(),
        bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let listing = |(stem, entry): (&str, &str)| {
        let (module, info) = shaders.module(stem, features, true)?;
        let pipeline = spv::PipelineOptions { shader_stage: naga::ShaderStage::Compute, entry_point: entry.to_owned() };
        let spirv = spv::write_vec(&module, &info, &options, Some(&pipeline))
            .map_err(|error| Error::Device(format!("cannot turn {stem}.wgsl into SPIR-V: {error}")))?;
        let name = if entry == "main" { stem.to_owned() } else { format!("{stem}-{entry}") };
        Ok(Listing { name, wgsl: shaders.source(stem, features, true), spirv })
    };
    all_plans(model).into_iter().map(|plan| (plan.stem, plan.entry)).unique().map(listing).collect()
}
