//! What the user has told the boats.

use crate::error::Result;
use crate::model::ControllerState;
use crate::regatta::records::{Course, Helm, MANUAL, SAILING};
use crate::regatta::{Fleet, helm::BACKED};
use crate::simulation::Simulation;

/// What a person does in place of the helm. Angles are in radians, and a positive tiller turns her to port.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Orders {
    pub tiller: f32,
    /// `None` leaves it to the helm.
    pub sheet: Option<f32>,
    pub board: f32,
    pub backs_sail: bool,
}

/// With none, the helm has the boat again. Once she has finished it always has.
fn give(orders: Option<Orders>, boat: usize, course: &Course, controller_state: &mut ControllerState) {
    let fleet = Fleet::of(controller_state);
    let (tack, has_finished) = (fleet.boats[boat].tack, fleet.logs[boat].leg > course.last_leg);
    let Some(helms) = controller_state.get_mut("helms").filter(|_| !has_finished) else { return };
    let helm = &mut bytemuck::cast_slice_mut::<u32, Helm>(helms)[boat];
    let Some(Orders { tiller, sheet, board, backs_sail }) = orders else { return helm.mode = SAILING };
    (helm.mode, helm.tiller, helm.board, helm.power) = (MANUAL, tiller, board, f32::from(sheet.is_none()));
    (helm.sheet, helm.backed) = (sheet.unwrap_or(helm.sheet), if backs_sail { -BACKED * tack } else { 0.0 });
}

/// The step, the boat and her orders, so that they are given again when the run is wound back.
#[derive(Default)]
pub(crate) struct Logbook(Vec<(u64, u32, Option<Orders>)>);

impl Logbook {
    /// Those of later steps no longer hold.
    pub(crate) fn add(&mut self, step: u64, boat: u32, orders: Option<Orders>) {
        self.0.retain(|each| each.0 <= step);
        // The user sails one boat at a time, and may have wound back to when it was another.
        let left = self.0.last().filter(|last| last.1 != boat && last.2.is_some()).map(|last| (step, last.1, None));
        self.0.extend(left.into_iter().chain([(step, boat, orders)]));
    }

    pub(crate) fn steps_to_next(&self, step: u64) -> u64 {
        self.0.iter().find(|each| each.0 > step).map_or(u64::MAX, |next| next.0 - step)
    }

    /// Gives the orders of this step. Giving them twice is the same as once.
    pub(crate) fn obey(&self, simulation: &mut Simulation) -> Result<()> {
        let due = Vec::from_iter(self.0.iter().filter(|each| each.0 == simulation.step()));
        let Some(regatta) = simulation.regatta.clone().filter(|_| !due.is_empty()) else { return Ok(()) };
        simulation.edit_controller_state(|state| {
            due.into_iter().for_each(|&(_, boat, orders)| give(orders, boat as usize, &regatta.course, state))
        })
    }
}
