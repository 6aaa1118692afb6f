//! The forces other than contact and uniform gravity. Each is a stage, with its shader of the same stem in
//! `shaders/forces`, and what it asks of the time step.

mod attractors;
mod drag;
mod explosions;
mod shoves;
mod springs;

use crate::error::InputError;
use crate::model::constants::TINY;
use crate::model::layout::Place;
use crate::model::{Demand, Model, Stage};
use crate::scenario::{Group, Scene, Site};
use glam::{DVec3, Vec3};
use std::sync::Arc;

/// The name, source and items of a stage that is a tuple, with its items first.
macro_rules! stage_files {
    ($name:literal) => {
        fn name(&self) -> &'static str {
            $name
        }

        fn source(&self) -> &'static str {
            include_str!(concat!("../../shaders/forces/", $name, ".wgsl"))
        }

        fn items(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    };
}
use stage_files;

/// The model of a scene, with the stages that it needs.
pub(crate) fn model(mut scene: Scene) -> Result<Model, InputError> {
    let wind = scene.forces.air.as_ref().map_or(0.0, |air| DVec3::from(air.wind).length());
    let demands =
        [attractors::demand, explosions::demand, shoves::demand, springs::demand].map(|demand| demand(&scene));
    let demand = demands.into_iter().fold(Demand { speed: wind, ..Demand::default() }, Demand::and);
    let warnings: Vec<String> = explosions::warnings(&scene).collect();
    scene.warnings.extend(warnings);
    let mut model = Model::allowing(scene, demand)?;
    fn shared(stage: Option<impl Stage + 'static>) -> Option<Arc<dyn Stage>> {
        Some(Arc::new(stage?))
    }
    let stages = [
        shared(attractors::Attractors::new(&model)),
        shared(drag::Drag::new(&model)),
        shared(explosions::Explosions::new(&model)),
        shared(shoves::Shoves::new(&model)),
        shared(springs::Springs::new(&model)),
    ];
    model.stages = stages.into_iter().flatten().collect();
    Ok(model)
}

/// Zero has no direction.
fn direction_of(vector: Vec3) -> Vec3 {
    vector / vector.length().max(TINY)
}

fn place(site: Site, model: &Model) -> Place {
    match site {
        Site::Body(id) => Place::of_body(id),
        Site::Point(point) => Place::at(point, model),
    }
}

/// From a point to the nearest centre in a group, at the start.
fn nearest(group: &Group, point: DVec3) -> f64 {
    let place = ((point - group.first_centre) / group.pitch).round().clamp(DVec3::ZERO, (group.count - 1).as_dvec3());
    group.centre(place.as_uvec3()).distance(point)
}

/// The first step of a span of time, and how many it takes.
fn steps_of(start: f64, duration: f64, model: &Model) -> (u32, u32) {
    let [first, steps] = [start, duration].map(|time| (time / model.time_step).round());
    (first as u32, steps.max(1.0) as u32)
}
