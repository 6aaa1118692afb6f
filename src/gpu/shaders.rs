//! The WGSL sources, joined with their includes and constants and parsed.

use super::{Adapter, control};
use crate::error::{Error, Result};
use crate::model::constants::{self, CRUSHABLE, FIXED, NONE, SLEEPS, SMALL_FACE, SPHERE, TypeFlags, WHEELED};
use crate::model::record::wgsl_structs;
use crate::model::{ForceModel, Model, layout};
use naga::valid::{Capabilities, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

macro_rules! sources {
    ($folder:literal: $($stem:literal),*) => {
        [$(($stem, include_str!(concat!("../../shaders/", $folder, $stem, ".wgsl")))),*]
    };
}

pub(super) const PASSES: [(&str, &str); 16] = sources!("":
    "schedule", "bounds", "grid", "scan", "pairs", "links", "contact", "crush", "give_way", "gather", "forces",
    "integrate", "ballistic", "free_flight", "instances", "readings");
const COMMON: [(&str, &str); 23] = sources!("common/": "layout", "maths", "cells", "stiffness", "patch", "flat", "clip", "faces", "boxes", "edges", "manifold", "friction", "law", "contact_load", "sleep",
    "tables", "subgroup", "alone", "moving", "force_model", "strikes", "dither", "chains");

/// Fewer bodies than this have too few pairs to share out in runs.
const LEAST_FOR_STREAM_COMPACTION: u32 = 400;

/// What a scene has. The shader compiler drops the code for the rest, so spheres do not pay for boxes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Features {
    pub boxes: bool,
    /// Boxes that are not fixed. Without one, no box meets another or the ground.
    pub loose_boxes: bool,
    /// Whether two rigid boxes can meet, or one and the ground; whether a small body can meet a lid; and whether any edge is buried.
    rigid_boxes: bool,
    lids: bool,
    seams: bool,
    pub spheres: bool,
    pub crush: bool,
    pub hertz: bool,
    pub details: bool,
    pub chunks: bool,
    pub sleep: bool,
    pub force_models: bool,
    fragments: bool,
    debris: bool,
    strikes: bool,
    /// A workgroup compacts a run of pairs, and gives the costly work only to those that need it.
    stream_compaction: bool,
    pub rider: bool,
    wheels: bool,
    dither: bool,
    /// More than one of each.
    materials: bool,
    worlds: bool,
    /// The ground's too; and those of the bodies alone.
    body_types: usize,
    types_of_bodies: usize,
}

impl Features {
    pub(super) fn of(model: &Model) -> Self {
        let loose_boxes = model.has_loose_boxes;
        let types_of_bodies = model.body_types.len() - usize::from(model.world.ground != NONE);
        let rolling = model.pair_table.iter().any(|coefficients| coefficients.rolling_friction > 0.0);
        let faces = |mask: TypeFlags, wanted: TypeFlags| {
            model.body_types.iter().filter(move |own| own.flags & mask == wanted).map(|own| own.faces.max_element())
        };
        let largest_lid = faces(CRUSHABLE, CRUSHABLE).fold(0.0, f32::max);
        Self {
            rigid_boxes: faces(constants::BOX | CRUSHABLE | FIXED, constants::BOX).next().is_some(),
            lids: faces(CRUSHABLE | FIXED, TypeFlags::empty()).any(|face| face < SMALL_FACE * largest_lid),
            seams: model.body_types.iter().any(|body_type| body_type.seams != 0),
            boxes: model.has(constants::BOX),
            loose_boxes,
            spheres: model.has(SPHERE),
            crush: model.has(CRUSHABLE),
            hertz: model.pair_table.iter().any(|coefficients| coefficients.hertz_modulus > 0.0),
            details: loose_boxes || rolling || model.has(CRUSHABLE),
            force_models: model.has_loads(),
            fragments: model.has_fragments,
            debris: model.has_debris,
            strikes: model.notes_strikes,
            sleep: model.has(SLEEPS),
            chunks: model.setup.chunks > 0,
            stream_compaction: loose_boxes && model.most_bodies() >= LEAST_FOR_STREAM_COMPACTION,
            rider: model.worlds().any(|world| world.rider != NONE),
            wheels: model.has(WHEELED),
            dither: model.dithers,
            materials: model.pair_table.len() > 1,
            worlds: model.body_types.iter().any(|body_type| body_type.world > 0),
            body_types: model.body_types.len(),
            types_of_bodies,
        }
    }

    /// A software adapter pays for a branch that no lane takes, or for all lanes if one does. A card skips idle work
    /// by itself, and needs an invocation for each pair to stay full.
    pub(super) fn on(self, adapter: &Adapter) -> Self {
        Self { stream_compaction: self.stream_compaction && adapter.software, ..self }
    }

    /// Those that choose between formulas, or say what is recorded.
    pub(super) fn arithmetic(self) -> [bool; 14] {
        let Self { boxes, loose_boxes, spheres, crush, hertz, details, sleep, strikes, wheels, dither, .. } = self;
        [
            boxes,
            loose_boxes,
            spheres,
            crush,
            hertz,
            details,
            sleep,
            strikes,
            wheels,
            dither,
            self.has_levers(),
            self.rigid_boxes,
            self.lids,
            self.seams,
        ]
    }

    /// Whether contacts hold their levers. Among spheres alone the normal gives them.
    pub(super) fn has_levers(self) -> bool {
        self.boxes || self.chunks
    }
}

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
    /// With these force models' sources, and a `load_on` that calls each, as the file `force_models`.
    pub(super) fn with_force_models(mut self, force_models: &[Arc<dyn ForceModel>]) -> Self {
        let sources: String = force_models.iter().map(|force_model| force_model.source()).collect();
        let calls: Vec<String> = force_models
            .iter()
            .map(|force_model| format!("add_load(&sum, {}_load(own));", force_model.name()))
            .collect();
        self.0.insert(
            "force_models",
            format!(
                "{sources}fn load_on(own: LoadedBody) -> Load {{ var sum = Load(); {} return sum; }}\n",
                calls.concat()
            ),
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
    fn source(&self, stem: &str, features: Features, subgroups: bool) -> String {
        let flags = [
            ("BOXES", features.boxes),
            ("LOOSE_BOXES", features.loose_boxes),
            ("RIGID_BOXES", features.rigid_boxes),
            ("LIDS", features.lids),
            ("SEAMS", features.seams),
            ("SPHERES", features.spheres),
            ("CRUSH", features.crush),
            ("HERTZ", features.hertz),
            ("DETAILS", features.details),
            ("CHUNKS", features.chunks),
            ("SLEEP", features.sleep),
            ("FORCE_MODELS", features.force_models),
            ("FRAGMENTS", features.fragments),
            ("DEBRIS", features.debris),
            ("STRIKES", features.strikes),
            ("STREAM_COMPACTION", features.stream_compaction),
            ("RIDER", features.rider),
            ("WHEELS", features.wheels),
            ("DITHER", features.dither),
            ("MATERIALS", features.materials),
            ("WORLDS", features.worlds),
            ("ONE_BODY_TYPE", features.types_of_bodies == 1),
            ("LEVERS", features.has_levers()),
        ];
        let mut source = constants::as_wgsl()
            + &constants::flags_as_wgsl()
            + &control::as_wgsl()
            + &wgsl_structs(layout::RECORDS)
            + &wgsl_structs(control::RECORDS);
        source.extend(flags.map(|(name, value)| format!("const HAS_{name} = {value};\n")));
        let few_body_types = if features.body_types <= 3 { features.body_types } else { 0 };
        source += &format!("const FEW_BODY_TYPES = {few_body_types}u;\n");
        let most = if features.worlds { control::MOST_WORLDS } else { 1 };
        source += &format!("const WORLDS = {most};\nconst SPENT_WORDS = {};\n", most * control::SPENT_WORDS);
        // The bodies of a subgroup may add to the totals of different worlds.
        let subgroups = subgroups && !(features.worlds && stem == "integrate");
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

    fn features(bits: u32) -> Features {
        let [boxes, spheres, crush, hertz, details, chunks] = [0, 1, 2, 3, 4, 5].map(|bit| bits >> bit & 1 == 1);
        Features {
            boxes,
            loose_boxes: boxes,
            rigid_boxes: boxes,
            lids: crush,
            seams: boxes,
            spheres,
            crush,
            hertz,
            details,
            chunks,
            sleep: crush,
            force_models: hertz,
            fragments: hertz,
            debris: hertz,
            strikes: crush,
            stream_compaction: chunks,
            rider: boxes,
            wheels: boxes,
            dither: spheres,
            materials: boxes,
            worlds: chunks,
            body_types: bits as usize % 5,
            types_of_bodies: bits as usize % 5,
        }
    }

    #[test]
    fn every_shader_validates_and_keeps_within_the_cap_on_buffers() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
        assert_eq!(folder.filter(|file| file.as_ref().unwrap().path().is_file()).count(), PASSES.len());
        for ((stem, _), bits) in PASSES.iter().flat_map(|pass| [(pass, 0), (pass, 0b010101), (pass, 0b111111)]) {
            let (module, _) =
                Shaders::default().module(stem, features(bits), bits != 0).unwrap_or_else(|error| panic!("{error}"));
            let is_storage =
                |variable: &naga::GlobalVariable| matches!(variable.space, naga::AddressSpace::Storage { .. });
            let buffers = module.global_variables.iter().filter(|(_, variable)| is_storage(variable)).count();
            assert!(buffers as u32 <= STORAGE_BUFFERS, "{stem} binds {buffers}");
        }
    }

    #[test]
    fn every_shader_translates_to_metal_and_hlsl() {
        let scenes = ["explosion", "blast-wall", "projectile", "springs", "orbit", "lake"];
        let models = scenes
            .map(|name| crate::simulation::Compiled::new(&crate::Scenario::load(name, &[]).unwrap()).unwrap().model);
        let plain = PASSES
            .iter()
            .flat_map(|pass| [0b000010, 0b111111].map(|bits| (Shaders::default(), pass.0, features(bits))));
        let with_forces = models
            .iter()
            .map(|model| (Shaders::default().with_force_models(&model.force_models), "forces", Features::of(model)));
        for (shaders, stem, features) in plain.chain(with_forces) {
            crate::gpu::translate(&shaders.source(stem, features, features.boxes));
        }
    }

    #[test]
    fn each_wgsl_struct_has_the_layout_of_its_twin() {
        let constants = format!("const SPENT_WORDS = {};", control::SPENT_WORDS);
        crate::model::record::check_layouts(&constants, &[layout::RECORDS, control::RECORDS].concat());
    }
}
