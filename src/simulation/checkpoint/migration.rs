//! Format 1 does not name its fields, so their layout is kept here. Its trace also has the force of the contacts alone, no
//! orientation, and only one fact about what the rider bore on, so the rest is inferred.

use super::layouts::Layouts;
use crate::model::Model;
use crate::model::constants::{GROUNDED, IN_CONTACT, ON_PILE};
use crate::model::layout::Sample;
use crate::scenario::Scene;
use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

/// Each array's fields, with their words where that is not one.
const ARRAYS: [(&str, &str); 10] = [
    ("poses", "cell:3 body_type offset:3 flags orientation:4 half:3 id"),
    ("motions", "velocity:3 peak_force spin:3 max_overlap momentum:3 last_moved spent:3 slow_steps"),
    ("accelerations", "earlier:3 has_earlier"),
    ("pairs", "friction:3 elastic couple:3 permanent_set a b face energy"),
    ("hits", "count energy"),
    ("touchdowns", "position:3 descent last_hazard:3 most_energy energy step spare:2"),
    (
        "memory.boats",
        "position:2 heading:2 velocity:2 wind:2 force:2 air_force:2 spin torque mass inertia hiking hike tack \
        boom heel sheet rudder board capsized capsizes clearance is_fending",
    ),
    ("memory.standings", "state tack is_tacking tacked_at swerve buoy zone entered_at inside:4"),
    (
        "memory.logs",
        "position:2 heading:2 leg swept swept_before started_at finished_at owed turned idle penalties \
        penalised_at rule contacts bumped_at touched_at partners:2",
    ),
    ("memory.helms", "mode course power tiller sheet board backed hand tacked_at berth skill patience lane spare"),
];
const FLAGS: [(&str, u32); 8] = [
    ("CRUSHING", 1),
    ("COMPACTED", 2),
    ("SHORTENED", 4),
    ("ASLEEP", 16),
    ("DROWSY", 32),
    ("RIM", 64),
    ("FREE_FLIGHT", 128),
    ("ABSENT", 256),
];

pub(super) fn layouts() -> Layouts {
    let column = |text: &str| {
        let (name, words) = text.split_once(':').unwrap_or((text, "1"));
        (name.to_owned(), words.parse().unwrap_or_default())
    };
    Layouts {
        arrays: ARRAYS.map(|(name, fields)| (name.to_owned(), fields.split(' ').map(column).collect())).into(),
        flags: FLAGS.map(|(name, bit)| (name.to_owned(), bit)).into(),
    }
}

/// In `OldSample::flags`: it bore on a floor, directly or through hard bodies.
const ON_FLOOR: u32 = 8;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct OldSample {
    /// The contact force over the mass, and its part along the rider's own y.
    acceleration: Vec3,
    upright: f32,
    velocity: Vec3,
    flags: u32,
    position: Vec3,
    spare: u32,
}

impl OldSample {
    /// The least turn that gives the acceleration its part along the rider's y.
    fn orientation(&self) -> Quat {
        let Some(along) = self.acceleration.try_normalize() else { return Quat::IDENTITY };
        let cosine = (self.upright / self.acceleration.length()).clamp(-1.0, 1.0);
        let across = Vec3::Y.reject_from_normalized(along).normalize_or(Vec3::X);
        Quat::from_rotation_arc(
            Vec3::Y,
            (along * cosine + across * (1.0 - cosine * cosine).sqrt()).normalize_or(Vec3::Y),
        )
    }
}

pub(super) fn trace(old: &[OldSample], scene: &Scene, model: &Model, interval: f64) -> Vec<Sample> {
    let turns = scene.rider_group().is_some_and(|rider| rider.turns);
    // The other forces show in how the velocity changed, unless an attractor's pull is among them.
    let has_forces = !model.force_models.is_empty() && scene.forces.attractors.is_empty() && model.world.planar == 0;
    let sample = |(at, own): (usize, &OldSample)| {
        let (touches, is_on_floor) = (own.acceleration != Vec3::ZERO, own.flags & ON_FLOOR != 0);
        let gained = |next: &OldSample| (next.velocity - own.velocity) / interval as f32 - model.world.gravity;
        let level = own.acceleration.with_y(0.0);
        Sample {
            acceleration: old.get(at + 1).filter(|_| has_forces).map_or(own.acceleration, gained),
            impact_speed: if is_on_floor { (-own.velocity.y).max(0.0) } else { 0.0 },
            velocity: own.velocity,
            flags: (IN_CONTACT | if is_on_floor { GROUNDED } else { ON_PILE }).when(touches),
            position: own.position,
            braking: if is_on_floor { -level.dot(own.velocity.normalize_or_zero()) } else { 0.0 },
            orientation: if turns { own.orientation() } else { Quat::IDENTITY },
            ..Sample::default()
        }
    };
    old.iter().enumerate().map(sample).collect()
}
