//! What a picture of a race needs beyond its records, and how someone at the keyboard takes a boat.

use super::Regatta;
use glam::Vec2;

impl Regatta {
    pub(crate) fn wind(&self, place: Vec2, step: u32) -> Vec2 {
        super::wind::wind_at(&self.course, place, self.time_at(step))
    }
}

/// What a person does in place of the helm. Angles are in radians, and a positive tiller turns her to port.
#[cfg(feature = "viewer")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Orders {
    pub tiller: f32,
    /// `None` leaves it to the helm.
    pub sheet: Option<f32>,
    pub board: f32,
    pub backs_sail: bool,
}

#[cfg(feature = "viewer")]
impl Orders {
    /// With none, the helm has the boat again. Once she has finished it always has.
    pub(crate) fn give(
        orders: Option<Self>,
        boat: usize,
        course: &super::Course,
        controller_state: &mut crate::model::ControllerState,
    ) {
        use super::records::{Helm, MANUAL, SAILING};
        let fleet = super::Fleet::of(controller_state);
        let (tack, has_finished) = (fleet.boats[boat].tack, fleet.logs[boat].leg > course.last_leg);
        let Some(helms) = controller_state.get_mut("helms").filter(|_| !has_finished) else { return };
        let helm = &mut bytemuck::cast_slice_mut::<u32, Helm>(helms)[boat];
        let Some(Self { tiller, sheet, board, backs_sail }) = orders else {
            return helm.mode = SAILING;
        };
        (helm.mode, helm.tiller, helm.board, helm.power) = (MANUAL, tiller, board, f32::from(sheet.is_none()));
        (helm.sheet, helm.backed) =
            (sheet.unwrap_or(helm.sheet), if backs_sail { -super::helm::BACKED * tack } else { 0.0 });
    }
}
