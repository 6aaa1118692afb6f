//! From a checked scene to the model that the back ends step.

use crate::error::InputError;
use crate::forces;
use crate::model::{ForceModel, Model, StepPlan};
use crate::regatta::{self, Regatta};
use crate::scenario::{Scenario, Scene};
use std::sync::Arc;

/// A scene and all that is derived from it before any body is placed.
pub(crate) struct Compiled {
    pub scene: Scene,
    pub model: Arc<Model>,
    pub plan: StepPlan,
    /// It is also one of the model's force models.
    pub regatta: Option<Arc<Regatta>>,
}

impl Compiled {
    pub(crate) fn new(scenario: &Scenario) -> crate::Result<Self> {
        Self::of(scenario.scene()?).map_err(|error| scenario.locate(error))
    }

    pub(super) fn of(mut scene: Scene) -> Result<Self, InputError> {
        let own_groups = scene.groups.len();
        scene.plan_pours();
        let demand = forces::demand(&mut scene)?.and(regatta::demand(&scene));
        if demand.speed > 0.0 {
            scene.world.top_speed = demand.top_speed(&scene)?;
        }
        let (model, plan) = Model::new(&scene, demand)?;
        let regatta = Regatta::new(&scene, &model).map(Arc::new);
        let force_models =
            forces::models(&scene, &model, regatta.clone().map(|regatta| regatta as Arc<dyn ForceModel>));
        let model = Arc::new(model.with_force_models(&scene, force_models));
        scene.groups.truncate(own_groups);
        Ok(Self { model, scene, plan, regatta })
    }
}
