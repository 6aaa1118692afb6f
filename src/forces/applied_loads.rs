//! Timed forces on single bodies. An impulse is a force for one step.

use super::{force_files, steps_of};
use crate::model::layout::Load;
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach};
use crate::scenario::Scene;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::collections::BTreeMap;
use std::ops::Range;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Item {
    force: Vec3,
    body: u32,
    first_step: u32,
    steps: u32,
    spare: [u32; 2],
}

#[derive(Debug)]
pub(super) struct AppliedLoads(Vec<Item>);

pub(super) fn demand(scene: &Scene) -> Demand {
    let mut speeds = BTreeMap::<u32, f64>::new();
    for applied_load in &scene.forces.applied_loads {
        *speeds.entry(applied_load.body).or_default() +=
            applied_load.impulse.length() / scene.group_of(applied_load.body).mass;
    }
    Demand { speed: speeds.into_values().fold(0.0, f64::max), ..Demand::default() }
}

impl AppliedLoads {
    pub(super) fn new(scene: &Scene, model: &Model) -> Option<Self> {
        let items = scene.forces.applied_loads.iter().map(|applied_load| {
            let (first_step, steps) = steps_of(applied_load.start, applied_load.duration, model);
            let force = (applied_load.impulse / (f64::from(steps) * model.time_step)).as_vec3();
            Item { force, body: applied_load.body, first_step, steps, spare: [0; 2] }
        });
        Some(Self(items.collect())).filter(|applied_loads| !applied_loads.0.is_empty())
    }
}

impl ForceModel for AppliedLoads {
    force_files!("applied_loads");

    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let acts = |item: &&Item| {
            item.body == own.pose.id && crowd.step.checked_sub(item.first_step).is_some_and(|steps| steps < item.steps)
        };
        Load::supplied(self.0.iter().filter(acts).map(|item| item.force).sum())
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        Reach::Named
    }

    fn busy_until(&self) -> u32 {
        self.0.iter().map(|item| item.first_step.saturating_add(item.steps)).max().unwrap_or(0)
    }
}
