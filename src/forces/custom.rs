//! The stages that a program has added, joined into one with a single table.

use crate::error::InputError;
use crate::model::constants::{ABSENT, FIXED};
use crate::model::layout::Load;
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach};
use crate::scenario::{self, Scene, Target, Term};
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;

#[derive(Debug)]
pub(super) struct Custom {
    stages: Vec<Arc<dyn scenario::Stage>>,
    source: String,
    data: Vec<f32>,
}

pub(super) fn demand(scene: &Scene) -> Demand {
    let accurate = scene.forces.custom.iter().map(|stage| stage.longest_step()).fold(f64::INFINITY, f64::min);
    Demand { accurate, reason: "for a stage of the program's own", ..Demand::default() }
}

pub(super) fn check(stages: &[Arc<dyn scenario::Stage>]) -> Result<(), InputError> {
    for (index, stage) in stages.iter().enumerate() {
        let name = stage.name();
        let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_');
        if !is_word || stages[..index].iter().any(|other| other.name() == name) {
            return Err(InputError::new(format!("stage {index} cannot be named `{name}`"))
                .help("give each stage its own name, of letters, digits and underscores"));
        }
        if stage.longest_step().is_nan() || stage.longest_step() <= 0.0 {
            return Err(InputError::new(format!("the stage `{name}` asks for a step of {} s", stage.longest_step()))
                .help("make its `longest_step` positive"));
        }
    }
    Ok(())
}

/// Whether its work is input, and whether it is drag.
fn shares(term: Term) -> [f32; 2] {
    [Term::Input, Term::Drag].map(|each| f32::from(term == each))
}

impl Custom {
    pub(super) fn new(scene: &Scene) -> Option<Self> {
        let stages = scene.forces.custom.clone();
        let (mut source, mut calls) = (include_str!("../../shaders/forces/custom.wgsl").to_owned(), String::new());
        // A binding cannot be empty.
        let mut data = vec![0.0];
        for stage in &stages {
            let (name, first, [input, drag]) = (stage.name(), data.len(), shares(stage.term()));
            source += &format!(
                "{}\nfn {name}_data(index: u32) -> f32 {{ return custom[{first}u + index]; }}\n",
                stage.wgsl()
            );
            calls += &format!("add_load(&custom_sum, booked({name}(custom_body), {input:?}, {drag:?}));\n");
            data.extend(stage.data());
        }
        source += &format!(
            "fn custom_load(custom_own: LoadedBody) -> Load {{\nlet custom_body = target_of(custom_own);\n\
             var custom_sum = Load();\n{calls}return custom_sum;\n}}\n"
        );
        (!stages.is_empty()).then_some(Self { stages, source, data })
    }
}

fn target(crowd: &Crowd, own: &LoadedBody) -> Target {
    Target {
        id: own.pose.id,
        time: crowd.step as f32 * crowd.model.world.time_step,
        mass: own.body_type.mass,
        position: (own.pose.cell.as_vec3() * crowd.model.setup.unit + own.pose.offset).into(),
        velocity: own.velocity.into(),
        orientation: own.pose.orientation.into(),
        angular_velocity: own.spin.into(),
        size: (2.0 * own.pose.half).into(),
    }
}

impl ForceModel for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn source(&self) -> &str {
        &self.source
    }

    fn items(&self) -> &[u8] {
        bytemuck::cast_slice(&self.data)
    }

    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let body = target(crowd, own);
        self.stages.iter().fold(Load::default(), |sum, stage| {
            let (wrench, [input, drag]) = (stage.push(&body), shares(stage.term()));
            let (force, torque) = (Vec3::from(wrench.force), Vec3::from(wrench.torque));
            sum.and(Load {
                force,
                torque,
                input_force: force * input,
                input_torque: torque * input,
                drag_force: force * drag,
                drag_torque: torque * drag,
                ..Load::default()
            })
        })
    }

    fn held(&self, crowd: &Crowd) -> [f64; 2] {
        let holders = || self.stages.iter().filter(|stage| stage.term() == Term::Potential);
        let bodies = (0..crowd.model.setup.bodies).map(|id| crowd.body(id));
        let moving = bodies.filter(|own| !own.body_type.is(FIXED) && !own.pose.flags.has(ABSENT));
        [moving.map(|own| holders().map(|stage| stage.potential(&target(crowd, &own))).sum::<f64>()).sum(), 0.0]
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        if self.stages.iter().all(|stage| stage.is_steady()) { Reach::Steady } else { Reach::All }
    }

    fn longest_macro_step(&self, scene: &Scene, _model: &Model) -> f64 {
        demand(scene).accurate
    }
}
