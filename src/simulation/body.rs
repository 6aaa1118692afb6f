//! A body as users see it.

use crate::model::constants::{ABSENT, COMPACTED, CONVEYOR, CRUSHABLE, CRUSHING, DRIVEN, FRAGMENT, STATE};
use crate::model::layout::{BodyType, Motion, Pose};
use crate::model::{Model, Strikes};
use crate::scenario::{Group, Shape};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// How far a box has been crushed. A rigid body is intact for as long as it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CrushState {
    /// It has its full strength.
    Intact,
    /// It has buckled, and bears only its plateau.
    Crushing,
    /// It has lost all the volume that it can.
    Compacted,
    /// It has broken into fragments, and is no longer there.
    Shattered,
    /// It is a fragment of a body that has yet to shatter, and is not there.
    Unborn,
    /// It has gone into a sink, and is no longer there.
    Removed,
}

/// A body at one step, in SI units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BodyState {
    /// Its place in the scenario's order. Poured bodies follow, in the order of their pouring.
    pub id: u32,
    /// Its form.
    pub shape: Shape,
    /// Its centre; or where a mesh has its file's origin.
    pub position: [f64; 3],
    /// The velocity of its centre.
    pub velocity: [f64; 3],
    /// A quaternion, `[x, y, z, w]`.
    pub orientation: [f64; 4],
    /// In world axes.
    pub angular_velocity: [f64; 3],
    /// Its full size along its own axes; a sphere's diameter on each.
    pub size: [f64; 3],
    /// With its fill.
    pub mass: f64,
    /// How far it has been crushed.
    pub state: CrushState,
    /// The peak load that it bears along its own y axis when intact; `None` if it is rigid.
    pub strength: Option<f64>,
    /// The greatest resultant of its contact forces so far, unfiltered. It is measured for a fixed, rigid body only if that has a
    /// name, and is 0 otherwise.
    pub peak_force: f64,
    /// If it has a name, the net force of its contacts in the last step.
    pub force: [f64; 3],
    /// Their torque about its position.
    pub torque: [f64; 3],
    /// If it has a name, how often another body has struck it, closing at over 0.1 m/s. The ground does not count.
    pub hits: u32,
    /// The greatest energy of those hits: `m v^2 / 2`, with the two bodies' reduced mass and relative speed.
    pub max_hit_energy: f64,
    /// If it has a name, the peak side-on overpressure of the Kinney-Graham blasts that have reached it, in Pa, after shelter.
    /// A real blast bends round a wall, so behind one this is too low.
    pub overpressure: f64,
    /// The same, if nothing gave it shelter.
    pub unsheltered_overpressure: f64,
}

/// A body's place and motion as users see them.
pub(super) struct Kinematics<'a> {
    pub model: &'a Model,
    pub pose: &'a Pose,
    pub motion: &'a Motion,
    /// Its group, which only a mesh needs.
    pub mesh: Option<&'a Group>,
}

impl Kinematics<'_> {
    pub(super) fn body_type(&self) -> &BodyType {
        &self.model.body_types[self.pose.body_type as usize]
    }

    fn arm(&self) -> DVec3 {
        self.mesh.map_or(DVec3::ZERO, |group| arm_of(group, self.pose))
    }

    pub(super) fn position(&self) -> DVec3 {
        self.model.period.wrapped(self.pose.position(self.model.setup.unit) - self.arm())
    }

    pub(super) fn orientation(&self) -> DQuat {
        let own = self.pose.orientation.as_dquat();
        self.mesh.and_then(|group| group.surface.as_ref()).map_or(own, |surface| own * surface.orientation)
    }

    pub(super) fn size(&self) -> DVec3 {
        (2.0 * self.pose.half).as_dvec3()
    }

    pub(super) fn spin(&self) -> DVec3 {
        match self.body_type().is(DRIVEN) {
            true => self.motion.spin.into(),
            false => spin(self.body_type(), self.pose, self.motion.momentum.as_dvec3()),
        }
    }

    pub(super) fn velocity(&self) -> DVec3 {
        match self.mesh {
            _ if self.body_type().is(CONVEYOR) => DVec3::ZERO,
            Some(_) => self.motion.velocity.as_dvec3() - self.spin().cross(self.arm()),
            None => self.motion.velocity.as_dvec3(),
        }
    }
}

impl BodyState {
    pub(super) fn new(
        (id, group): (u32, &Group),
        model: &Model,
        (pose, motion): &(Pose, Motion),
        strikes: &Strikes,
    ) -> Self {
        let body_type = &model.body_types[pose.body_type as usize];
        let hits = strikes.hits.get(pose.body_type as usize).copied().unwrap_or_default();
        let gauge = strikes.gauges.get(pose.body_type as usize).copied().unwrap_or_default();
        let own = Kinematics { model, pose, motion, mesh: Some(group) };
        Self {
            id,
            shape: body_type.shape(),
            position: own.position().into(),
            velocity: own.velocity().into(),
            orientation: own.orientation().into(),
            angular_velocity: own.spin().into(),
            size: own.size().into(),
            mass: group.mass,
            state: CrushState::of(pose, model),
            strength: body_type.is(CRUSHABLE).then(|| f64::from(body_type.stress.y * body_type.faces.y)),
            peak_force: motion.peak_force.into(),
            force: gauge.force.as_dvec3().into(),
            torque: (gauge.torque.as_dvec3() + own.arm().cross(gauge.force.into())).into(),
            hits: hits.count,
            max_hit_energy: f32::from_bits(hits.energy).into(),
            overpressure: 0.0,
            unsheltered_overpressure: 0.0,
        }
    }
}

impl CrushState {
    pub(crate) fn is_present(self) -> bool {
        !matches!(self, Self::Shattered | Self::Unborn | Self::Removed)
    }

    pub(crate) fn of(pose: &Pose, model: &Model) -> Self {
        let body_type = &model.body_types[pose.body_type as usize];
        match pose.flags & STATE {
            _ if pose.flags.has(ABSENT) && body_type.is(FRAGMENT) => Self::Unborn,
            // No scene has both fragments and sinks.
            _ if pose.flags.has(ABSENT) && model.has_fragments => Self::Shattered,
            _ if pose.flags.has(ABSENT) => Self::Removed,
            CRUSHING => Self::Crushing,
            COMPACTED => Self::Compacted,
            _ => Self::Intact,
        }
    }
}

/// From a mesh's position to its middle, which is the centre in its pose. It is zero for any other body.
pub(super) fn arm_of(group: &Group, pose: &Pose) -> DVec3 {
    group.surface.as_ref().map_or(DVec3::ZERO, |surface| pose.orientation.as_dquat().normalize() * surface.arm)
}

/// The angular velocity that this angular momentum gives, both in world axes.
pub(super) fn spin(body_type: &BodyType, pose: &Pose, momentum: DVec3) -> DVec3 {
    let orientation = pose.orientation.as_dquat().normalize();
    orientation * (orientation.conjugate() * momentum * body_type.inverse_inertia.as_dvec3())
}
