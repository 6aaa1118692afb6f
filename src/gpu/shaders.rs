//! The WGSL sources, joined with their includes and constants and parsed.

use super::{Features, control};
use crate::error::{Error, Result};
use crate::model::record::wgsl_structs;
use crate::model::{ForceModel, constants, layout};
use naga::valid::{Capabilities, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

macro_rules! sources {
    ($folder:literal: $($stem:literal),*) => {
        [$(($stem, include_str!(concat!("../../shaders/", $folder, $stem, ".wgsl")))),*]
    };
}

pub(super) const PASSES: [(&str, &str); 24] = sources!("":
    "schedule", "bounds", "grid", "scan", "pairs", "links", "watch", "contact", "crush", "give_way", "gather", "forces",
    "integrate", "ballistic", "free_flight", "instances", "readings", "spheres", "incremental", "sort", "audit", "shelter",
    "meshes", "drive");
const COMMON: [(&str, &str); 41] = sources!("common/": "layout", "maths", "cells", "stiffness", "patch", "flat", "clip", "faces", "boxes", "edges", "manifold", "friction", "law", "contact_load", "sleep",
    "tables", "subgroup", "alone", "moving", "force_model", "strikes", "dither", "chains", "placing", "list", "strength", "displacement_bound", "meeting",
    "round", "contact_sum", "integration", "column", "kinney_graham", "gauge", "hierarchy", "mesh_sphere", "mesh_cuboid", "mesh_polygon", "foam",
    "curve", "bearing");

/// Each file's text, by its stem.
#[derive(Clone, Debug)]
pub(crate) struct Shaders(BTreeMap<&'static str, String>);

impl Default for Shaders {
    fn default() -> Self {
        Self(PASSES.iter().chain(&COMMON).map(|(stem, text)| (*stem, (*text).to_owned())).collect())
            .with_force_models(&[])
    }
}

impl Shaders {
    /// With these force models' sources, a `load_on` that calls each, and a `load_on_drive` that calls those that hold
    /// drives, as the file `force_models`.
    pub(super) fn with_force_models(mut self, force_models: &[Arc<dyn ForceModel>]) -> Self {
        let sources: String = force_models.iter().map(|force_model| force_model.source()).collect();
        let sum = |name: &str, is_called: fn(&dyn ForceModel) -> bool| {
            let called = force_models.iter().filter(|force_model| is_called(&***force_model));
            let calls = String::from_iter(
                called.map(|force_model| format!("add_load(&sum, {}_load(own));", force_model.name())),
            );
            format!("fn {name}(own: LoadedBody) -> Load {{ var sum = Load(); {calls} return sum; }}\n")
        };
        self.0.insert(
            "force_models",
            sources + &sum("load_on", |_| true) + &sum("load_on_drive", |each| each.holds_drives()),
        );
        self
    }

    /// With one piece of one file replaced, to show that a wrong shader is caught.
    #[cfg(test)]
    pub(crate) fn spoiled(stem: &str, right: &str, wrong: &str) -> Self {
        let mut shaders = Self::default();
        let text = shaders.0.get_mut(stem).unwrap();
        assert!(text.contains(right), "{stem}.wgsl has no `{right}`");
        *text = text.replace(right, wrong);
        shaders
    }

    /// Every pass has `layout` and `maths`, and then what its `//#include` lines name, once each. Its buffers are numbered here.
    pub(super) fn source(&self, stem: &str, features: Features, subgroups: bool) -> String {
        let mut source = constants::as_wgsl()
            + &constants::flags_as_wgsl()
            + &control::as_wgsl()
            + &features.as_wgsl()
            + &wgsl_structs(layout::RECORDS)
            + &wgsl_structs(control::RECORDS);
        let most = if features.contains(Features::WORLDS) { control::MOST_WORLDS } else { 1 };
        source += &format!("const WORLDS = {most};\nconst SPENT_WORDS = {};\n", most * control::SPENT_WORDS);
        // The bodies of a subgroup may add to the totals of different worlds.
        let subgroups = subgroups && !(features.contains(Features::WORLDS) && ["integrate", "spheres"].contains(&stem));
        let (mut waiting, mut included, mut bindings) = (vec![stem, "maths", "layout"], BTreeSet::new(), 0..);
        while let Some(stem) = waiting.pop() {
            let text = &self.0[if stem == "subgroup" && !subgroups { "alone" } else { stem }];
            let lines = included.insert(stem).then(|| text.split_inclusive('\n'));
            for line in lines.into_iter().flatten() {
                waiting.extend(line.strip_prefix("//#include").into_iter().flat_map(str::split_whitespace));
                let is_buffer = line.starts_with("var<storage") || line.starts_with("var<uniform");
                source.extend(bindings.by_ref().take(is_buffer.into()).map(|at| format!("@group(0) @binding({at}) ")));
                source += line;
            }
        }
        source
    }

    /// The pass's module, and what naga has learnt of it in validating it.
    pub(super) fn module(
        &self,
        stem: &str,
        features: Features,
        subgroups: bool,
    ) -> Result<(naga::Module, naga::valid::ModuleInfo)> {
        let source = self.source(stem, features, subgroups);
        let broken = |message: String| Error::Device(format!("the shader {stem}.wgsl is broken:\n{message}"));
        let module = naga::front::wgsl::parse_str(&source).map_err(|error| broken(error.emit_to_string(&source)))?;
        let mut validator = Validator::new(
            ValidationFlags::all(),
            if subgroups { Capabilities::SUBGROUP } else { Capabilities::empty() },
        );
        validator.subgroup_stages(ShaderStages::COMPUTE).subgroup_operations(SubgroupOperationSet::all());
        let info = validator.validate(&module).map_err(|error| broken(error.emit_to_string(&source)))?;
        Ok((module, info))
    }
}

/// The number and name of each buffer that an entry point uses.
pub(super) fn bindings(module: &naga::Module, info: &naga::valid::ModuleInfo, entry: &str) -> Vec<(u32, String)> {
    let Some(index) = module.entry_points.iter().position(|point| point.name == entry) else { return Vec::new() };
    let used = module.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty());
    used.filter_map(|(_, variable)| Some((variable.binding.as_ref()?.binding, variable.name.clone()?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::device::STORAGE_BUFFERS;

    #[test]
    fn every_shader_validates_and_keeps_within_the_cap_on_buffers() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
        assert_eq!(folder.filter(|file| file.as_ref().unwrap().path().is_file()).count(), PASSES.len());
        for ((stem, _), bits) in PASSES.iter().flat_map(|pass| [(pass, 0), (pass, u64::MAX / 3), (pass, u64::MAX)]) {
            let (module, _) = Shaders::default()
                .module(stem, Features::from_bits_truncate(bits), bits != 0)
                .unwrap_or_else(|error| panic!("{error}"));
            let is_storage =
                |variable: &naga::GlobalVariable| matches!(variable.space, naga::AddressSpace::Storage { .. });
            let buffers = module.global_variables.iter().filter(|(_, variable)| is_storage(variable)).count();
            assert!(buffers as u32 <= STORAGE_BUFFERS, "{stem} binds {buffers}");
        }
    }

    #[test]
    fn every_shader_translates_to_metal_and_hlsl() {
        let scenes = ["explosion", "blast-wall", "projectile", "springs", "orbit", "lake", "high-fall"];
        let models = scenes
            .map(|name| crate::simulation::Compiled::new(&crate::Scenario::load(name, &[]).unwrap()).unwrap().model);
        let plain = PASSES.iter().flat_map(|pass| {
            [Features::SPHERES, Features::all()].map(|features| (Shaders::default(), pass.0, features))
        });
        let with_forces = models
            .iter()
            .map(|model| (Shaders::default().with_force_models(&model.force_models), "forces", Features::of(model)));
        for (shaders, stem, features) in plain.chain(with_forces) {
            crate::gpu::translate(&shaders.source(stem, features, features.contains(Features::BOXES)));
        }
    }

    #[test]
    fn each_wgsl_struct_has_the_layout_of_its_twin() {
        let constants = format!("const SPENT_WORDS = {};", control::SPENT_WORDS);
        crate::model::record::check_layouts(&constants, &[layout::RECORDS, control::RECORDS].concat());
    }
}
