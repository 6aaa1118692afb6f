//! Timed forces on single bodies. An impulse is a force for one step.

use super::{stage_files, steps_of};
use crate::model::layout::Push;
use crate::model::{Crowd, Demand, Model, Pushed, Reach, Stage};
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
pub(super) struct Shoves(Vec<Item>);

pub(super) fn demand(scene: &Scene) -> Demand {
    let mut speeds = BTreeMap::<u32, f64>::new();
    for shove in &scene.forces.shoves {
        *speeds.entry(shove.body).or_default() += shove.impulse.length() / scene.group_of(shove.body).mass;
    }
    Demand { speed: speeds.into_values().fold(0.0, f64::max), ..Demand::default() }
}

impl Shoves {
    pub(super) fn new(model: &Model) -> Option<Self> {
        let items = model.scene.forces.shoves.iter().map(|shove| {
            let (first_step, steps) = steps_of(shove.start, shove.duration, model);
            let force = (shove.impulse / (f64::from(steps) * model.time_step)).as_vec3();
            Item { force, body: shove.body, first_step, steps, spare: [0; 2] }
        });
        Some(Self(items.collect())).filter(|shoves| !shoves.0.is_empty())
    }
}

impl Stage for Shoves {
    stage_files!("shoves");

    fn push(&self, crowd: &Crowd, own: &Pushed) -> Push {
        let acts = |item: &&Item| {
            item.body == own.pose.id && crowd.step.checked_sub(item.first_step).is_some_and(|steps| steps < item.steps)
        };
        Push::supplied(self.0.iter().filter(acts).map(|item| item.force).sum())
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        Reach::Named
    }

    fn busy_until(&self) -> u32 {
        self.0.iter().map(|item| item.first_step.saturating_add(item.steps)).max().unwrap_or(0)
    }
}
