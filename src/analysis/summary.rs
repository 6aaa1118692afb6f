//! The result of a run: what `summary.json` holds.

use super::{Debris, Landing, Race};
use crate::error::Result;
use crate::model::constants::CRUSHABLE;
use crate::model::{Model, State};
use crate::scenario::Accuracy;
use crate::simulation::{Backend, BodyState, CrushState, Energy, Simulation, Tally};
use serde::Serialize;
use std::collections::BTreeMap;

/// The version of the result's format.
const FORMAT: u32 = 1;

/// How many of the boxes that can crush are in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BoxCounts {
    /// They have their full strength.
    pub intact: u32,
    /// They have buckled.
    pub crushing: u32,
    /// They are flat.
    pub compacted: u32,
}

impl BoxCounts {
    pub(crate) fn words(self) -> String {
        format!("{} intact, {} crushing, {} compacted", self.intact, self.crushing, self.compacted)
    }

    pub(crate) fn of(model: &Model, state: &State) -> Self {
        let mut boxes = Self::default();
        for pose in state.poses.iter().filter(|pose| model.body_types[pose.body_type as usize].is(CRUSHABLE)) {
            *match CrushState::of(pose, model) {
                CrushState::Shattered | CrushState::Unborn | CrushState::Removed => continue,
                CrushState::Intact => &mut boxes.intact,
                CrushState::Crushing => &mut boxes.crushing,
                CrushState::Compacted => &mut boxes.compacted,
            } += 1;
        }
        boxes
    }
}

/// A run up to its present step, in SI units.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of this format.
    pub format: u32,
    /// Where it ran.
    pub backend: Backend,
    /// The adapter's name, or `CPU`.
    pub adapter: String,
    /// How many bodies there are: the scenario's own, and those that have been poured and are still there.
    pub bodies: u32,
    /// The steps taken.
    pub steps: u64,
    /// The length of each.
    pub time_step: f64,
    /// Whether it is a draft.
    pub accuracy: Accuracy,
    /// The simulated time.
    pub time: f64,
    /// What is doubtful about it.
    pub warnings: Vec<String>,
    /// The wall time before the first step.
    pub setup_seconds: f64,
    /// The wall time in stepping.
    pub step_seconds: f64,
    /// A hash of every body and contact, in hexadecimal.
    pub state_hash: String,
    /// The boxes in each state.
    pub boxes: BoxCounts,
    /// How many bodies are asleep.
    pub asleep: u32,
    /// The ledger.
    pub energy: Energy,
    /// The force with which the ground pushed in the last step.
    pub ground_force: [f64; 3],
    /// The deepest overlap of the run.
    pub max_overlap: f64,
    /// What the sources have poured.
    pub inserted: Tally,
    /// What the sinks have taken.
    pub removed: Tally,
    /// Each named body. If the rider is a person, `rider` is all of them, and each segment but the pelvis is there too.
    pub tracked: BTreeMap<String, BodyState>,
    /// The verdict, if there is a rider.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landing: Option<Landing>,
    /// Where the debris went, if there is an explosion or there are fragments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub debris: Option<Debris>,
    /// The results, if there is a regatta.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub race: Option<Race>,
}

impl Summary {
    /// Sums up a simulation at its present step. It is an error if the run has gone unstable.
    pub fn of(simulation: &mut Simulation) -> Result<Self> {
        let (energy, state, model) = (simulation.energy()?, simulation.state()?, simulation.model.clone());
        let (names, ids): (Vec<String>, Vec<u32>) =
            simulation.tracked().map(|(name, id)| (name.to_owned(), id)).unzip();
        let mut named = simulation.bodies(ids)?;
        simulation.join_person(&mut named);
        let landing = Landing::of(simulation)?;
        let skidded = landing.as_ref().and_then(|landing| landing.warning(&simulation.scene));
        Ok(Self {
            format: FORMAT,
            backend: simulation.backend(),
            adapter: simulation.adapter().map_or("CPU".to_owned(), |adapter| adapter.name.clone()),
            bodies: simulation.body_count(),
            steps: simulation.step(),
            time_step: simulation.time_step(),
            accuracy: simulation.scene.world.accuracy,
            time: simulation.time(),
            warnings: simulation.warnings().into_iter().chain(skidded).collect(),
            setup_seconds: simulation.setup_seconds,
            step_seconds: simulation.step_seconds,
            state_hash: format!("{:016x}", state.hash(&simulation.model)),
            boxes: BoxCounts::of(&model, &state),
            asleep: state.asleep(),
            energy,
            ground_force: state.whole_ground_force().into(),
            max_overlap: state.max_overlap().into(),
            inserted: Tally::sum(&simulation.flow.inserted),
            removed: Tally::sum(&simulation.flow.removed),
            tracked: names.into_iter().zip(named).collect(),
            landing,
            debris: Debris::of(simulation)?,
            race: Race::of(simulation)?,
        })
    }
}
