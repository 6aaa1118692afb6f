//! Checks a `[[joint]]`, and makes a bushing of it.

use super::bushing::{Bushing, Freedom, Purpose, chord};
use crate::error::InputError;
use crate::scenario::builder::Builder;
use crate::scenario::limits::{self, Range};
use crate::scenario::{Breakage, Group, Joint, JointKind, Limits};
use glam::{DQuat, DVec3};
use std::f64::consts::TAU;

/// The widest range of a hinge, and twice the widest swing of a ball: 340 degrees. Nearer to a whole turn a stop has no stiffness.
const WIDEST: f64 = TAU * 340.0 / 360.0;

/// In SI units.
fn travel(table: &str, keys: &Joint) -> Result<Option<[f64; 2]>, InputError> {
    let refuse = |cause: &str, help: &str| Err(InputError::about(&format!("{table}.limits"), cause).help(help));
    let [low, high] = match (keys.limits, keys.kind) {
        (None, _) => return Ok(None),
        (_, JointKind::Fixed) => return refuse("cannot take effect: the joint is fixed", "remove one or the other"),
        (Some(Limits::Angles(_)), JointKind::Slider) => return refuse("must be lengths", "write [0, \"20 cm\"]"),
        (Some(Limits::Lengths(both) | Limits::Numbers(both)), JointKind::Slider) => both,
        (Some(Limits::Lengths(_)), _) => return refuse("must be angles", "write [0, \"90 deg\"]"),
        // Bare numbers that are too large for radians can only be in degrees.
        (Some(Limits::Numbers(both)), _) if both.iter().any(|angle| angle.abs() > TAU) => both.map(f64::to_radians),
        (Some(Limits::Angles(both) | Limits::Numbers(both)), _) => both,
    };
    limits::POSITION.check(table, "limits", [low, high])?;
    match keys.kind {
        _ if low > 0.0 || high < 0.0 => {
            refuse("must have 0 between them", "they are measured from where the joint starts, and the least is first")
        }
        JointKind::Ball if low != 0.0 && low != -high => {
            refuse("must be the same each way", "a ball swings within a cone; write [\"-30 deg\", \"30 deg\"]")
        }
        JointKind::Ball if 2.0 * high > WIDEST => refuse("allow a swing of over 170 degrees", "leave them out"),
        JointKind::Hinge if high - low > WIDEST => refuse("are over 340 degrees apart", "leave them out"),
        _ => Ok(Some([low, high])),
    }
}

impl Builder<'_> {
    fn joined_body(&self, key: String, name: &str, breakages: &[Breakage]) -> Result<&Group, InputError> {
        let group = self.names.get(name).map(|index| &self.groups[*index]);
        let group = group.ok_or_else(|| Group::unnamed(&self.groups, key.clone(), name))?;
        let what = match () {
            () if breakages.iter().any(|breakage| breakage.body == group.first_id) => "shatters",
            () if group.fixed && group.velocity != DVec3::ZERO => "is a conveyor",
            () => return Ok(group),
        };
        Err(InputError::at(key, format!("a joint cannot hold `{name}`, which {what}")).help("remove one or the other"))
    }

    pub(in crate::scenario) fn joint(
        &self,
        index: usize,
        keys: &Joint,
        breakages: &[Breakage],
    ) -> Result<Bushing, InputError> {
        let table = &format!("joint.{index}");
        limits::POSITION.check(table, "position", keys.position.into_iter().flatten())?;
        limits::DAMPING.check(table, "damping", [keys.damping])?;
        Range(1e-9, 1e15, " N").check(table, "breaking_force", keys.breaking_force)?;
        let needs = |what: &str, help: &str| InputError::about(table, format!("needs {what}")).help(help);
        let body = |key: &str, name: &str| self.joined_body(format!("{table}.{key}"), name, breakages);
        let (first, second) = match (&keys.between, &keys.body) {
            (Some([a, b]), None) if a != b => (Some(body("between", a)?), body("between", b)?),
            (None, Some(name)) => (None, body("body", name)?),
            _ => return Err(needs("two different ends", "give between = [\"a\", \"b\"]; or else one `body`")),
        };
        if second.fixed && first.is_none_or(|group| group.fixed) {
            return Err(needs("a body that is free to move", "remove `fixed` or `motion` from one"));
        }
        let pivots = matches!(keys.kind, JointKind::Ball | JointKind::Hinge);
        let loose = first.filter(|_| second.fixed).unwrap_or(second);
        let position = match keys.position {
            None if pivots => return Err(needs("a `position`", "give the point about which it turns")),
            given => given.map_or(loose.first_centre, DVec3::from),
        };
        let axis = match (keys.axis, keys.kind) {
            (None, JointKind::Ball | JointKind::Fixed) => Some((loose.first_centre - position).normalize_or(DVec3::Y)),
            (given, _) => given.and_then(|axis| DVec3::from(axis).try_normalize()),
        };
        let axis = axis.ok_or_else(|| needs("an `axis` that points somewhere", "write [0, 0, 1], for example"))?;
        let frame = DQuat::from_rotation_arc(DVec3::X, axis);
        let mut joint = Bushing::new(Purpose::Joint(index), first, second, position, frame);
        joint.breaking_force = keys.breaking_force.unwrap_or(f64::INFINITY);

        let along = |low: f64, high: f64| Freedom {
            low: DVec3::ZERO.with_x(low),
            high: DVec3::ZERO.with_x(high),
            damping: keys.damping,
            ..Freedom::LOCKED
        };
        let unlimited = along(f64::NEG_INFINITY, f64::INFINITY);
        match (keys.kind, travel(table, keys)?) {
            (JointKind::Ball, None) => joint.turning = Freedom { damping: keys.damping, ..Freedom::FREE },
            (JointKind::Ball, Some([_, swing])) => joint.turning = Freedom { slack: chord(swing), ..unlimited },
            (JointKind::Hinge, None) => joint.turning = unlimited,
            (JointKind::Hinge, Some([low, high])) => {
                // Turns are measured from the middle of the range, so both stops are as far from half a turn as they can be.
                joint.frames[0] *= DQuat::from_rotation_x(low.midpoint(high));
                joint.turning = along(chord((low - high) / 2.0), chord((high - low) / 2.0));
            }
            (JointKind::Slider, travel) => joint.moving = travel.map_or(unlimited, |[low, high]| along(low, high)),
            (JointKind::Fixed, _) => {}
        }
        Ok(joint)
    }
}
