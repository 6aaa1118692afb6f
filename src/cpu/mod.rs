//! The CPU back end: a plain twin of each shader, in the file with the same stem. They are the reference, and
//! `tuned` is what runs.

mod ballistic;
mod bodies;
mod bounds;
mod common;
mod contact;
mod crush;
mod drive;
mod forces;
mod free_flight;
mod gather;
mod give_way;
mod grid;
mod instances;
mod integrate;
mod links;
mod meshes;
mod pairs;
mod readings;
mod scan;
mod shelter;
mod survey;
mod tuned;

pub(crate) use ballistic::{catch_up, caught_up};
pub(crate) use bounds::padded;
#[cfg(test)]
pub(crate) use common::cells::may_touch;
pub(crate) use common::contact_load::links_in;
pub(crate) use instances::instance;
pub(crate) use links::link;
pub(crate) use readings::readings;
pub(crate) use scan::scan;
pub(crate) use tuned::Tuned;

use crate::model::constants::{CRUSHABLE, MACRO_STEP};
use crate::model::layout::*;
use crate::model::{ControllerState, Fault, Model, State, Strikes, Totals};
use common::chains::Chains;
use std::sync::Arc;

/// Fewer pairs or bodies than this are not worth another thread.
const GRAIN: usize = 128;

/// The arrays have the names and layouts of the GPU's buffers.
pub(crate) struct Cpu {
    model: Arc<Model>,
    pub step: u32,
    /// Whether a body has left its bounds.
    escaped: bool,
    /// Whether the pairs have been listed anew since the last step.
    relisted: bool,
    pub fault: Option<Fault>,
    spent: Totals,
    pub strikes: Strikes,
    pub controller_state: ControllerState,
    pub exposures: Vec<Exposure>,
    /// The rider's samples that have not been taken yet: in each step, one for each of its bodies.
    pub trace: Vec<Sample>,
    pub chains: Vec<Chains>,

    pub poses: Vec<Pose>,
    pub motions: Vec<Motion>,
    pub bounds: Vec<Bounds>,
    pub crushes: Vec<Crush>,
    /// One for each chunk of a large body.
    pub contact_loads: Vec<ContactLoad>,
    /// These two are empty unless the model has loads. The second has the slot of each id.
    pub loads: Vec<Load>,
    pub slots: Vec<u32>,
    grid: grid::Grid,

    pub row_starts: Vec<u32>,
    pub links: Vec<Link>,
    pub pairs: Vec<Pair>,
    /// Each pair before this step, for when a box gives way.
    pub earlier: Vec<Pair>,
    /// For each pair, if the model has meshes.
    pub manifolds: Vec<MeshManifold>,
    pub contacts: Vec<Contact>,
    pub details: Vec<Detail>,
}

impl Cpu {
    pub(crate) fn new(model: Arc<Model>, state: State) -> Self {
        let bodies = state.poses.len();
        let (row_starts, links) = link(&model, &state.poses, &state.pairs);
        Self {
            step: state.step,
            escaped: true,
            relisted: true,
            fault: None,
            spent: state.spent,
            strikes: state.strikes.clone(),
            controller_state: state.controller_state.clone(),
            trace: Vec::new(),
            chains: Vec::new(),
            loads: state.loads(&model),
            slots: if model.has_loads() { state.slots() } else { Vec::new() },
            exposures: state.exposures,
            poses: state.poses,
            motions: state.motions,
            bounds: Vec::new(),
            crushes: zeroed(bodies),
            contact_loads: zeroed(model.setup.chunks as usize),
            grid: grid::Grid::default(),
            row_starts,
            links,
            pairs: state.pairs,
            earlier: Vec::new(),
            manifolds: Vec::new(),
            contacts: Vec::new(),
            details: Vec::new(),
            model,
        }
    }

    /// Steps until `end_step`, a fault, or an awake body comes next to sleepers that are left out.
    pub(crate) fn advance_to(&mut self, end_step: u32) {
        let crushable = self.model.has(CRUSHABLE);
        while self.step < end_step && self.fault.is_none() {
            if self.escaped && !self.rebuild() {
                return;
            }
            self.meshes();
            self.contact();
            self.model.run_controllers(
                (self.step, &self.poses, &self.motions, &self.slots),
                &mut self.controller_state,
                |_| true,
            );
            self.forces();
            if crushable {
                self.crush();
                self.give_way();
            }
            self.gather();
            self.integrate();
            self.drive();
            if self.model.has_free_flight && self.step.is_multiple_of(MACRO_STEP) && self.fault.is_none() {
                self.ballistic();
                self.free_flight();
            }
        }
    }

    pub(crate) fn drive(&mut self) {
        drive::drive(&self.model, self.step, (&mut self.poses, &mut self.motions), |id| self.slots[id as usize]);
    }

    /// False, with the old pairs kept, if an awake body is next to sleepers that are left out.
    pub(crate) fn rebuild(&mut self) -> bool {
        if self.bounds() {
            return false;
        }
        self.grid();
        self.pairs();
        self.links();
        (self.escaped, self.relisted) = (false, true);
        true
    }

    pub(crate) fn state(&self) -> State {
        let mut state = State {
            step: self.step,
            poses: self.poses.clone(),
            motions: self.motions.clone(),
            spent: self.spent,
            strikes: self.strikes.clone(),
            exposures: self.exposures.clone(),
            controller_state: self.controller_state.clone(),
            ..State::default()
        };
        state.set_contacts(self.pairs.len(), |index| self.pairs[index], &self.contacts);
        state.set_accelerations(&self.model, |slot| self.loads[slot]);
        state
    }
}
