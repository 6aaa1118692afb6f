//! The rider that a design is for.

use crate::error::InputError;
use crate::scenario::units::Unit;
use crate::scenario::{Posture, Rider, RiderModel, Scenario, round_groups};
use glam::{DQuat, DVec3};

/// The length, height and width of each block that is assumed, in m. The person lies flat on the back.
pub(crate) const MOTORCYCLE: DVec3 = DVec3::new(2.0, 1.4, 0.8);
pub(crate) const PERSON: DVec3 = DVec3::new(1.8, 0.3, 0.6);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure {
    pub model: RiderModel,
    /// These two are of a person alone.
    pub posture: Option<Posture>,
    pub stature: Option<f64>,
    /// Of a block, or of a motorcycle with its rider.
    pub size: DVec3,
}

impl Figure {
    /// The lowest and the highest corner of a box round it, from its centre, with its nose this far up.
    pub(super) fn extent(&self, mass: f64, pitch: f64) -> Result<(DVec3, DVec3), InputError> {
        let (mut scenario, mut rider) = (Scenario::new(1.0), Rider::new(mass, [0.0; 3], [0.0; 3]));
        (rider.model, rider.posture, rider.stature) = (self.model, self.posture, self.stature);
        rider.size = if self.model == RiderModel::Person { rider.size } else { self.size.into() };
        rider.orientation = Some(DQuat::from_rotation_z(pitch).to_array());
        scenario.rider = Some(rider);
        crate::scenario::Scene::new(&scenario).map(|scene| round_groups(&scene.groups))
    }

    /// The size that the search steers by. Its height is twice that of the centre over the underside, and a person's arms
    /// do not count.
    pub(crate) fn steering_size(&self, mass: f64) -> Result<DVec3, InputError> {
        if self.model == RiderModel::Block {
            return Ok(self.size);
        }
        let (low, high) = self.extent(mass, 0.0)?;
        Ok(DVec3::new(high.x - low.x, -2.0 * low.y, (high.z - low.z).min(self.size.z)))
    }

    /// Whether it is a person who lies flat, or a block of that shape. Its spine is then along its length.
    pub(crate) fn is_lying(&self) -> bool {
        match self.model {
            RiderModel::Block => self.size.y <= 0.5 && self.size.x >= 3.0 * self.size.y,
            RiderModel::Person => matches!(self.posture.unwrap_or_default(), Posture::Back | Posture::Front),
            RiderModel::Motorcycle => false,
        }
    }

    pub(super) fn words(&self, unit: Unit) -> String {
        let sort = match (self.model, self.size) {
            (RiderModel::Person, _) => {
                return format!("a jointed person, {}", self.posture.unwrap_or_default().words());
            }
            (RiderModel::Motorcycle, _) => {
                return "a jointed person on a motorcycle, from which they can part".to_owned();
            }
            (_, size) if size == MOTORCYCLE => "a motorcycle and its seated rider",
            (_, size) if size == PERSON => "a person lying flat on the back",
            _ if self.is_lying() => "a body lying flat, with its spine along its length",
            _ => "a body with its spine upright",
        };
        let [length, height, width] = self.size.to_array().map(|side| unit.show(side, 1));
        format!("{sort}, as one rigid box {length} long, {height} high and {width} wide")
    }
}
