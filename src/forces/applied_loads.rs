//! Timed forces on single bodies. An impulse is a force for one step.

use super::{force_files, room, steps_of};
use crate::model::layout::Load;
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach};
use crate::scenario::{AppliedLoad, Scene};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use itertools::Itertools;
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
    let (by_body, room) = (scene.forces.applied_loads.iter().into_group_map_by(|each| each.body), room(scene));
    by_body.into_iter().fold(Demand::default(), |demand, (id, pushes)| {
        let free_speed = pushes.iter().map(|each| each.impulse.length()).sum::<f64>() / scene.group_of(id).mass;
        demand.and(Demand {
            speed: free_speed.min(meeting_speed(scene, id, &pushes, room)),
            free_speed,
            ..Demand::default()
        })
    })
}

/// The most speed that these pushes give a body while it is among the others, by `m v^2 / 2 = F d`. It is infinite where
/// something could bring the body back from afar: an opposite push, an attractor, or a fall.
fn meeting_speed(scene: &Scene, id: u32, pushes: &[&AppliedLoad], room: f64) -> f64 {
    let (mass, gravity) = (scene.group_of(id).mass, DVec3::from(scene.world.gravity));
    let (timed, sudden): (Vec<&AppliedLoad>, Vec<_>) = pushes.iter().partition(|each| each.duration > 0.0);
    let forces = || timed.iter().map(|each| each.impulse / each.duration);
    let (low, high) = pushes
        .iter()
        .fold((DVec3::ZERO, DVec3::ZERO), |(low, high), each| (low.min(each.impulse), high.max(each.impulse)));
    let lift: f64 = forces().map(|force| (-force.dot(gravity)).max(0.0)).sum();
    if (low * high).min_element() < 0.0 || !scene.forces.attractors.is_empty() || lift > mass * gravity.length_squared()
    {
        return f64::INFINITY;
    }
    let force: f64 = forces().map(DVec3::length).sum();
    // A spring lets it go as far as a force that comes at once stretches it.
    let springs = scene.forces.springs.iter().filter(|spring| spring.ends.iter().any(|end| end.body() == Some(id)));
    let stretch = springs.map(|spring| spring.rest_length + 2.0 * force / spring.stiffness).fold(0.0, f64::max);
    (2.0 * force * (room + stretch) / mass).sqrt() + sudden.iter().map(|each| each.impulse.length()).sum::<f64>() / mass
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

    fn may_hold_energy(&self) -> bool {
        false
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        Reach::Named
    }

    fn busy_until(&self) -> u32 {
        self.0.iter().map(|item| item.first_step.saturating_add(item.steps)).max().unwrap_or(0)
    }
}
