//! The lines that stand for springs, ropes, wraps and joints in pictures and exports.

use super::bushing::Purpose;
use crate::scenario::{Scene, Site, Wrap};
use glam::{DQuat, DVec3};

/// An export has these as numbers, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CordKind {
    Spring,
    Rope,
    Film,
    /// From a body's centre to its joint.
    Joint,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cord {
    pub kind: CordKind,
    /// Each is a point in the axes of the body with this id, or else in the world.
    pub ends: [(Option<u32>, DVec3); 2],
    /// It has parted if it is longer than this.
    longest: f64,
}

impl Cord {
    /// Its ends in the world, unless it has parted. `pose` gives a body's centre and orientation.
    pub(crate) fn placed(&self, pose: impl Fn(u32) -> (DVec3, DQuat)) -> Option<[DVec3; 2]> {
        let ends = self.ends.map(|(id, point)| id.map(&pose).map_or(point, |(centre, turn)| centre + turn * point));
        (ends[0].distance(ends[1]) <= self.longest).then_some(ends)
    }
}

impl Scene {
    pub(crate) fn cords(&self) -> Vec<Cord> {
        let end = |site: Site| match site {
            Site::Body(id) => (Some(id), DVec3::ZERO),
            Site::Point(point) => (None, point),
        };
        let longest = f64::INFINITY;
        let mut cords = Vec::from_iter(self.forces.springs.iter().map(|spring| Cord {
            kind: if spring.is_rope { CordKind::Rope } else { CordKind::Spring },
            ends: spring.ends.map(end),
            longest,
        }));
        for joint in &self.joints {
            match joint.purpose {
                Purpose::Wrap(wrap) => cords.push(Cord {
                    kind: if wrap == Wrap::Rope { CordKind::Rope } else { CordKind::Film },
                    ends: [(joint.first, joint.anchors[0]), (Some(joint.second), joint.anchors[1])],
                    longest: joint.moving.slack + joint.breaking_force / joint.moving.stop,
                }),
                Purpose::Joint(_) => {
                    let loose = joint.ends().filter(|end| self.group_of(end.0).surface.is_none());
                    let ends = loose.map(|(id, anchor)| [(Some(id), DVec3::ZERO), (Some(id), anchor)]);
                    cords.extend(ends.map(|ends| Cord { kind: CordKind::Joint, ends, longest }));
                }
                Purpose::Seam | Purpose::Person => {}
            }
        }
        cords
    }
}
