//! The forces other than contact and uniform gravity. Each is a force model, with its shader of the same stem in
//! `shaders/forces`, and what it asks of the time step.

mod applied_loads;
mod attractors;
mod custom;
mod drag;
mod explosions;
mod joints;
mod periodic_gravity;
mod springs;

use crate::error::InputError;
use crate::model::constants::TINY;
use crate::model::layout::Place;
use crate::model::{Demand, ForceModel, Model};
use crate::scenario::{Scene, Site, round_groups};
use glam::{DVec3, Vec3};
use std::sync::Arc;

/// The name, source and items of a force model that is a tuple, with its items first.
macro_rules! force_files {
    ($name:literal) => {
        fn name(&self) -> &'static str {
            $name
        }

        fn source(&self) -> &str {
            include_str!(concat!("../../shaders/forces/", $name, ".wgsl"))
        }

        fn items(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    };
}
use force_files;

/// Checks the scene's forces, and gives what they ask of the step. What is doubtful about them joins its warnings.
pub(crate) fn demand(scene: &mut Scene) -> Result<Demand, InputError> {
    custom::check(&scene.forces.custom)?;
    let warnings: Vec<String> = explosions::warnings(scene).collect();
    scene.warnings.extend(warnings);
    let wind = scene.forces.air.as_ref().map_or(0.0, |air| DVec3::from(air.wind).length());
    if scene.meshes().next().is_some() && (wind > 0.0 || !scene.forces.explosions.is_empty()) {
        scene
            .warnings
            .push("a mesh gives no shelter from a blast or the wind; build such a wall of fixed boxes".to_owned());
    }
    let demands = [
        attractors::demand,
        custom::demand,
        explosions::demand,
        applied_loads::demand,
        periodic_gravity::demand,
        springs::demand,
    ];
    let all =
        demands.into_iter().map(|demand| demand(scene)).fold(Demand { speed: wind, ..Demand::default() }, Demand::and);
    let of_drag = drag::demand(scene, all.speed);
    scene.warnings.extend(drag::warning(scene, of_drag));
    // A joint must hold at the speed that the other forces give.
    Ok(all.and(of_drag).and(joints::demand(scene, all.speed)?))
}

/// The force models that a scene needs, in the order in which their loads are summed.
pub(crate) fn models(scene: &Scene, model: &Model, regatta: Option<Arc<dyn ForceModel>>) -> Vec<Arc<dyn ForceModel>> {
    fn shared(force_model: Option<impl ForceModel + 'static>) -> Option<Arc<dyn ForceModel>> {
        Some(Arc::new(force_model?))
    }
    let drag = drag::Drag::new(scene, model);
    let first_source = drag.as_ref().map_or(0, |drag| drag.shelters().len() as u32);
    let force_models = [
        shared(attractors::Attractors::new(scene, model)),
        shared(drag),
        shared(explosions::Explosions::new(scene, model, first_source)),
        shared(applied_loads::AppliedLoads::new(scene, model)),
        shared(springs::Springs::new(scene, model)),
        shared(joints::Joints::new(scene, model)),
        shared(periodic_gravity::PeriodicGravity::new(scene, model)),
        regatta,
        shared(custom::Custom::new(scene)),
    ];
    force_models.into_iter().flatten().collect()
}

/// How far a body can go in a line while it is among the others.
fn room(scene: &Scene) -> f64 {
    let (low, high) = round_groups(&scene.groups);
    low.distance(high) + if scene.ground.is_some() { high.y.max(0.0) } else { 0.0 }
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

/// The first step of a span of time, and how many it takes.
fn steps_of(start: f64, duration: f64, model: &Model) -> (u32, u32) {
    let [first, steps] = [start, duration].map(|time| (time / model.time_step).round());
    (first as u32, steps.max(1.0) as u32)
}
