//! A person of fourteen boxes and thirteen joints.
//!
//! The masses and lengths are those of de Leva (1996) for a man of 73 kg and 1.741 m. The ranges of the joints are the normal
//! ones of the American Academy of Orthopaedic Surgeons (1965). Depths, widths and stiffnesses are assumed.
//!
//! One who stands faces +x, with y up and z to the right. Each segment has those axes too.

use super::bushing::{Bushing, Freedom, Purpose, chord};
use crate::scenario::{Group, Part, Posture};
use glam::{DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI};

pub(crate) const SEGMENTS: usize = 14;
/// The places among them of those that have measures.
pub(crate) const PELVIS: usize = 0;
pub(crate) const CHEST: usize = 2;
pub(crate) const HEAD: usize = 3;
/// And of those that hold a machine.
pub(super) const FOREARMS: [usize; 2] = [5, 10];
pub(super) const THIGHS: [usize; 2] = [6, 11];

const MASS: f64 = 73.0;
const STATURE: f64 = 1.741;
/// Depth per pressure, in m/Pa: of flesh, and of the scalp and the skull.
const FLESH: f64 = 1e-7;
const SKULL: f64 = 2e-8;
/// The angular frequency, in rad/s, of a joint's two segments as it is pulled apart: 100 Hz.
const JOINT_FREQUENCY: f64 = 200.0 * PI;
/// A joint's damping over its stiffness, in s; and the stiffness of its stops over that within its range.
const RELAXATION: f64 = 0.05;
const STOP_GAIN: f64 = 40.0;

struct Segment {
    name: &'static str,
    /// In percent of the whole.
    mass: f64,
    /// Depth, length and width, in mm.
    size: [f64; 3],
    /// Where its joint is on its parent, and on itself, in mm. A limb's is on the right side.
    on_parent: [f64; 3],
    on_itself: [f64; 3],
    /// In degrees: about z, which swings a limb forward and the trunk back; about its length; and out to the right side.
    range: [[f64; 2]; 3],
    /// Toward its posture, in N m/rad.
    stiffness: f64,
}

#[rustfmt::skip]
const TRUNK: [Segment; 4] = [
    Segment { name: "pelvis", mass: 11.17, size: [210.0, 145.7, 330.0], on_parent: [0.0; 3], on_itself: [0.0; 3],
        range: [[0.0; 2]; 3], stiffness: 0.0 },
    // These two share the range of the thoracic and lumbar spine.
    Segment { name: "abdomen", mass: 16.33, size: [210.0, 215.5, 300.0], on_parent: [0.0, 72.85, 0.0],
        on_itself: [0.0, -107.75, 0.0], range: [[-40.0, 12.5], [-22.5, 22.5], [-17.5, 17.5]], stiffness: 100.0 },
    Segment { name: "chest", mass: 15.96, size: [220.0, 242.1, 330.0], on_parent: [0.0, 107.75, 0.0],
        on_itself: [0.0, -121.05, 0.0], range: [[-40.0, 12.5], [-22.5, 22.5], [-17.5, 17.5]], stiffness: 100.0 },
    Segment { name: "head", mass: 6.94, size: [190.0, 242.9, 150.0], on_parent: [0.0, 121.05, 0.0],
        on_itself: [0.0, -121.45, 0.0], range: [[-45.0, 45.0], [-60.0, 60.0], [-45.0, 45.0]], stiffness: 20.0 },
];

/// The forearm has the hand, as far as its knuckles.
#[rustfmt::skip]
const LIMBS: [Segment; 5] = [
    Segment { name: "upper_arm", mass: 2.71, size: [90.0, 281.7, 90.0], on_parent: [0.0, 70.0, 210.0],
        on_itself: [0.0, 140.85, 0.0], range: [[-60.0, 180.0], [-90.0, 70.0], [-45.0, 180.0]], stiffness: 10.0 },
    Segment { name: "forearm", mass: 2.23, size: [70.0, 355.1, 70.0], on_parent: [0.0, -140.85, 0.0],
        on_itself: [0.0, 177.55, 0.0], range: [[0.0, 150.0], [0.0; 2], [0.0; 2]], stiffness: 8.0 },
    Segment { name: "thigh", mass: 14.16, size: [150.0, 422.2, 150.0], on_parent: [0.0, -72.85, 85.0],
        on_itself: [0.0, 211.1, 0.0], range: [[-30.0, 120.0], [-45.0, 45.0], [-30.0, 45.0]], stiffness: 50.0 },
    Segment { name: "shank", mass: 4.33, size: [100.0, 440.3, 100.0], on_parent: [0.0, -211.1, 0.0],
        on_itself: [0.0, 220.15, 0.0], range: [[-135.0, 0.0], [0.0; 2], [0.0; 2]], stiffness: 30.0 },
    Segment { name: "foot", mass: 1.37, size: [258.1, 60.0, 90.0], on_parent: [0.0, -220.15, 0.0],
        on_itself: [-70.0, 2.3, 0.0], range: [[-50.0, 20.0], [0.0; 2], [-35.0, 15.0]], stiffness: 10.0 },
];

/// The turn of the pelvis; and for the trunk's segments and then the limbs', how far each is turned about z and out to its
/// side, in degrees. With no posture the person rides a motorcycle.
fn angles(posture: Option<Posture>) -> (DQuat, [[f64; 2]; 9]) {
    let (face_down, straight) = (DQuat::from_rotation_z(-FRAC_PI_2), [0.0; 2]);
    let with = |lean: f64, [shoulder, elbow, hip, knee, ankle]: [[f64; 2]; 5]| {
        [straight, [-lean, 0.0], [-lean, 0.0], [lean, 0.0], shoulder, elbow, hip, knee, ankle]
    };
    let spread = with(0.0, [[0.0, 20.0], straight, [0.0, 5.0], straight, [-30.0, 0.0]]);
    match posture {
        Some(Posture::Back) => (face_down * DQuat::from_rotation_y(PI), spread),
        Some(Posture::Front) => (face_down, with(0.0, [[0.0, 20.0], straight, [0.0, 5.0], straight, [-50.0, 0.0]])),
        Some(Posture::Seated) => {
            (DQuat::IDENTITY, with(0.0, [[10.0, 10.0], [80.0, 0.0], [90.0, 5.0], [-20.0, 0.0], straight]))
        }
        Some(Posture::Feet) => {
            (DQuat::IDENTITY, with(5.0, [[10.0, 15.0], [30.0, 0.0], [20.0, 0.0], [-35.0, 0.0], [15.0, 0.0]]))
        }
        None => (DQuat::IDENTITY, with(10.0, [[70.0, 10.0], [15.0, 0.0], [90.0, 30.0], [-90.0, 0.0], straight])),
    }
}

/// The segments, with the pelvis at the origin, and their joints. `like` is a box with the person's mass and first id.
pub(super) fn person(like: &Group, stature: f64, posture: Option<Posture>) -> (Vec<Group>, Vec<Bushing>) {
    // Its density stays the same.
    let (taller, heavier) = (stature / STATURE, like.mass / MASS);
    let scale = 1e-3 * DVec3::splat((heavier / taller).sqrt()).with_y(taller);
    let ((pelvis, angles), mut groups, mut joints) = (angles(posture), Vec::<Group>::new(), Vec::new());
    let trunk = TRUNK.iter().zip(&angles).map(|each| (each, "", 1.0));
    let limbs = [("right_", 1.0), ("left_", -1.0)]
        .map(|(prefix, side)| LIMBS.iter().zip(&angles[TRUNK.len()..]).map(move |each| (each, prefix, side)));
    for (index, ((segment, [forward, outward]), prefix, side)) in trunk.chain(limbs.into_iter().flatten()).enumerate() {
        let mut group = Group {
            name: Some(if index == PELVIS { "rider".to_owned() } else { format!("rider.{prefix}{}", segment.name) }),
            first_id: like.first_id + index as u32,
            size: DVec3::from(segment.size) * scale,
            mass: like.mass * segment.mass / 100.0,
            first_centre: DVec3::ZERO,
            orientation: pelvis,
            part: Part::Segment { compliance: if index == HEAD { SKULL } else { FLESH } },
            ..like.clone()
        };
        let parent = match segment.name {
            "upper_arm" => groups.get(CHEST),
            "thigh" => groups.get(PELVIS),
            _ => groups.last(),
        };
        if let Some(parent) = parent {
            let anchors =
                [segment.on_parent, segment.on_itself].map(|at| DVec3::from(at) * scale * DVec3::ONE.with_z(side));
            let turn =
                DQuat::from_rotation_z(forward.to_radians()) * DQuat::from_rotation_x(-side * outward.to_radians());
            group.orientation = parent.orientation * turn;
            group.first_centre = parent.first_centre + parent.orientation * anchors[0] - group.orientation * anchors[1];
            joints.push(joint(segment, [parent, &group], anchors, side, heavier));
        }
        groups.push(group);
    }
    (groups, joints)
}

fn joint(segment: &Segment, [parent, own]: [&Group; 2], anchors: [DVec3; 2], side: f64, heavier: f64) -> Bushing {
    let [bending, twisting, spreading] = segment.range;
    let (middle, frame) = (bending[0].midpoint(bending[1]), DQuat::from_rotation_y(-FRAC_PI_2));
    let [first, last] =
        [0, 1].map(|end| DVec3::new(bending[end] - middle, side * twisting[end], side * spreading[end]));
    let [low, high] = [first.min(last), first.max(last)].map(|angles| angles.map(|angle| chord(angle.to_radians())));
    let (stiffness, reduced_mass) = (heavier * segment.stiffness, (parent.mass.recip() + own.mass.recip()).recip());
    Bushing {
        purpose: Purpose::Person,
        first: Some(parent.first_id),
        second: own.first_id,
        anchors,
        frames: [frame * DQuat::from_rotation_x(middle.to_radians()), frame],
        moving: Freedom { stop: reduced_mass * JOINT_FREQUENCY * JOINT_FREQUENCY, ..Freedom::LOCKED },
        turning: Freedom {
            low,
            high,
            slack: 0.0,
            stop: STOP_GAIN * stiffness,
            stiffness,
            damping: RELAXATION * stiffness,
        },
        breaking_force: f64::INFINITY,
    }
}
