//! When a slow fragment on the ground may take a long step. Its contact is then softer, as a rigid one is at any longer step.

use super::classes::gravity;
use crate::model::Model;
use crate::model::constants::{FIXED, FRAGMENT, LONG_STEP, NONE, RIGID_RATE};
use crate::model::layout::BodyType;
use crate::model::stiffness::Terms;
use crate::scenario::Scene;

/// Under its own weight it sinks by at most this share of its thickness.
const RESTING_OVERLAP: f64 = 2e-3;

/// `Setup::slow_travel`. At that speed a fragment overlaps the ground no more than the step allows at the greatest.
///
/// Every loose body must be a rigid fragment, so that nothing heavy comes to lie on a softened contact.
pub(crate) fn slow_travel(scene: &Scene, model: &Model) -> i32 {
    if model.world.ground == NONE || scene.world.ground_drag > 0.0 {
        return 0;
    }
    let ground = &model.body_types[model.world.ground as usize];
    let sink = gravity(scene) * (f64::from(LONG_STEP) * f64::from(model.world.reference_step / RIGID_RATE)).powi(2);
    let may_soften = |own: &BodyType| {
        let terms = Terms::of(own, ground, model.coefficients(own, ground), &model.world);
        own.is(FRAGMENT)
            && (terms.is_rigid & !terms.is_hertz).all()
            && sink <= RESTING_OVERLAP * f64::from(2.0 * own.half.min_element())
    };
    let may_all = model.body_types.iter().filter(|own| !own.is(FIXED)).all(may_soften);
    if may_all { model.setup.macro_step_reach / LONG_STEP as i32 } else { 0 }
}
