//! What ends a run early (a fault, or energy from nowhere), and what casts doubt on it.

use super::audit::Audit;
use super::ledger::kinetic;
use super::{Energy, Simulation};
use crate::error::{Error, Result};
use crate::model::Fault;
use crate::model::constants::{
    CRUSHABLE, EULER, FIXED, NOT_FINITE, OUT_OF_WORLD, SPEED_LIMIT, SPHERE, TOO_FAST, WORLD_LIMIT,
};
use crate::model::layout::{Motion, Pose};
use crate::scenario::Accuracy;
use crate::scenario::units::quantity;

/// The ledger is audited at every multiple of this step, and whenever it is read.
pub(super) const AUDIT_STEPS: u32 = 4096;
/// A run that has made this share of the energy in play is unstable.
const UNSTABLE_SHARE: f64 = 0.5;
/// A ledger that is out by this share earns a warning.
const DOUBTFUL_SHARE: f64 = 0.05;
const SHORTER_STEP: &str =
    "\n  help: set a shorter `world.time_step`, or leave it out; for large impulses, set `world.top_speed`";

impl Simulation {
    fn stopped(&self, id: u32, cause: String) -> Error {
        Error::Unstable { step: self.step(), time: self.time(), body: self.scene.describe(id), cause }
    }

    pub(super) fn check_fault(&self) -> Result<()> {
        let Some(Fault { id, cause }) = self.engine.fault() else { return Ok(()) };
        let cause = match cause {
            NOT_FINITE => format!("has gone unstable: its motion is no longer finite{SHORTER_STEP}"),
            TOO_FAST => format!("has gone unstable: it moves at over {SPEED_LIMIT} m/s{SHORTER_STEP}"),
            OUT_OF_WORLD => format!(
                "has left the world, which reaches {:.0} m from the origin in this scene\n  help: shorten `world.duration`",
                WORLD_LIMIT as f32 * self.model.setup.unit
            ),
            _ => "has more neighbours than the GPU can walk\n  help: use `--backend cpu`".to_owned(),
        };
        Err(self.stopped(id, cause))
    }

    /// Whether the whole ledger should be read. It errs toward yes, so that the sums' rounding never decides a run's fate.
    pub(super) fn may_be_unstable(&self, audit: &Audit) -> bool {
        let energy = Energy::of_audit(&self.model, audit, self.opening.initial, self.input);
        let is_sound =
            energy.error_share(&self.opening, &self.scene, &self.model, self.flow.carried_out) > -0.5 * UNSTABLE_SHARE;
        !is_sound || self.model.force_models.iter().any(|force_model| force_model.may_hold_energy())
    }

    /// An instability that the no-pull rule keeps finite shows as energy from nowhere. Explicit Euler is meant to make
    /// some, and only earns a warning.
    pub(super) fn audit(&mut self, error_share: f64) -> Result<()> {
        if error_share >= -UNSTABLE_SHARE || self.model.setup.integrator == EULER {
            return Ok(());
        }
        let state = self.state()?;
        let bodies = state.poses.iter().zip(&state.motions);
        let energies = bodies
            .map(|(pose, motion)| (kinetic(&self.model.body_types[pose.body_type as usize], pose, motion), pose.id));
        let id = energies.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |most| most.1);
        let percent = -100.0 * error_share;
        let cause = format!("has gone unstable: the scene has gained {percent:.0}% of its energy from nowhere");
        Err(self.stopped(id, cause + SHORTER_STEP))
    }

    /// What makes the run so far doubtful.
    pub(super) fn doubts(&mut self, error_share: f64) -> Result<Vec<String>> {
        let (state, model) = (self.state()?, &self.model);
        let is_swallowed = |(pose, motion): &(&Pose, &Motion)| {
            let body_type = &model.body_types[pose.body_type as usize];
            let substance = &self.scene.materials[body_type.material as usize];
            let is_soft =
                body_type.is(CRUSHABLE) || substance.surface.compliance > 0.0 || substance.elasticity.is_some();
            // Two spheres whose centres pass each other go on through.
            let limit = if body_type.is(SPHERE) { 1.0 } else { 1.9 } * body_type.half.min_element();
            is_soft && !body_type.is(FIXED) && motion.max_overlap > limit
        };
        let swallowed = state.poses.iter().zip(&state.motions).filter(is_swallowed).map(|body| body.0.id).min();
        let swallowed = swallowed.map(|id| {
            let body = self.scene.describe(id);
            format!(
                "{body} was squashed further than its material could be; it is too soft for that blow, so distrust its path"
            )
        });
        let percent = 100.0 * error_share.abs();
        let ledger = (error_share.abs() > DOUBTFUL_SHARE)
            .then(|| format!("the energy ledger is out by {percent:.0}% of the energy in play"));
        let draft = (self.scene.world.accuracy == Accuracy::Draft).then(|| {
            let overlap = quantity(state.max_overlap().into(), "m");
            format!("this is a draft, in which bodies overlapped by up to {overlap}; for forces or a verdict, set `world.accuracy` to \"full\"")
        });
        Ok(draft.into_iter().chain(swallowed).chain(ledger).collect())
    }

    /// Whether a warning, as of the last reading of the ledger, says that the motion itself may be wrong.
    pub(crate) fn is_doubtful(&self) -> bool {
        self.plan.coarseness.is_some() || !self.doubts.is_empty()
    }
}
