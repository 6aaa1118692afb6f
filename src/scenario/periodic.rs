//! The ranges of a periodic world, and what cannot be in one.

use super::limits;
use super::{Group, Periodic, Scene};
use crate::error::InputError;
use glam::DVec3;

/// The lowest corner of the ranges, and their lengths. A length is zero along an axis that is not periodic.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Period {
    pub low: DVec3,
    pub length: DVec3,
}

impl Period {
    pub(super) fn new(table: Option<Periodic>) -> Result<Self, InputError> {
        let (Periodic { x, y, z }, mut period) = (table.unwrap_or_default(), Self::default());
        for (axis, (name, range)) in [("x", x), ("y", y), ("z", z)].into_iter().enumerate() {
            let Some([low, high]) = range else { continue };
            limits::POSITION.check("world.periodic", name, [low, high])?;
            if high <= low {
                return Err(InputError::about(&format!("world.periodic.{name}"), "must end above where it begins")
                    .help("write [least, greatest]"));
            }
            (period.low[axis], period.length[axis]) = (low, high - low);
        }
        Ok(period)
    }

    pub(crate) fn is_periodic(&self) -> bool {
        self.length != DVec3::ZERO
    }

    /// The same place, within the ranges.
    pub(crate) fn wrapped(&self, point: DVec3) -> DVec3 {
        let laps = ((point - self.low) / self.length).floor();
        DVec3::select(self.length.cmpgt(DVec3::ZERO), point - laps * self.length, point)
    }

    /// The shortest of the lines that lead to the same place as this one.
    pub(crate) fn shortest(&self, line: DVec3) -> DVec3 {
        Self { low: -0.5 * self.length, ..*self }.wrapped(line)
    }

    /// Refuses what would give a wrong answer in a periodic world.
    pub(super) fn check(scene: &Scene) -> Result<(), InputError> {
        let length = scene.period.length;
        let refuse = |cause: String, help: &str| Err(InputError::at("world.periodic", cause).help(help));
        let clashes = [
            (length.y > 0.0 && scene.ground.is_some(), "a ground, if y is periodic", "set `ground = false`"),
            (scene.rider.is_some(), "a rider, whose path must be unbroken", "use a named [[body]]"),
            (scene.has_debris(), "explosions or fragments, whose range it would cut short", "remove one or the other"),
            (scene.race.is_some(), "a regatta", "remove one or the other"),
        ];
        if let Some((_, what, help)) = clashes.into_iter().find(|clash| clash.0 && scene.period.is_periodic()) {
            return refuse(format!("a periodic world cannot have {what}"), help);
        }
        // Two bodies meet only by the shortest line between their centres.
        let shortest = length.to_array().into_iter().filter(|length| *length > 0.0).fold(f64::MAX, f64::min);
        let width =
            |group: &Group| if group.turns { group.shape.diameter(group.size) } else { group.size.max_element() };
        match scene.groups.iter().chain(scene.poured()).find(|group| !group.fixed && 2.0 * width(group) > shortest) {
            None => Ok(()),
            Some(group) => refuse(
                format!("the period of {shortest} m is too short for {}", group.describe()),
                &format!(
                    "make it at least {:.3e} m, twice the width of the body from corner to corner",
                    2.0 * width(group)
                ),
            ),
        }
    }
}
