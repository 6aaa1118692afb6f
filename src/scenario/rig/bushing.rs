//! A checked joint. Every sort is a bushing: springs and dampers on the three moves and the three turns of one frame against
//! another, with a range in which each is free.

use crate::scenario::{Group, Wrap};
use glam::{DQuat, DVec3};

/// Of the three moves, in m; or of the three turns, each as `2 sin(angle / 2)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Freedom {
    pub low: DVec3,
    pub high: DVec3,
    /// It is also free this far beyond that range, in any direction.
    pub slack: f64,
    /// The stiffness beyond that. A joint gets less if the step allows no more.
    pub stop: f64,
    /// Everywhere, toward where it started.
    pub stiffness: f64,
    pub damping: f64,
}

impl Freedom {
    pub(super) const LOCKED: Self =
        Self { low: DVec3::ZERO, high: DVec3::ZERO, slack: 0.0, stop: f64::INFINITY, stiffness: 0.0, damping: 0.0 };
    pub(super) const FREE: Self = Self { low: DVec3::NEG_INFINITY, high: DVec3::INFINITY, stop: 0.0, ..Self::LOCKED };
}

/// A turn by this angle, as a `Freedom` measures it.
pub(super) fn chord(angle: f64) -> f64 {
    2.0 * (angle / 2.0).sin()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    /// The `[[joint]]` with this index.
    Joint(usize),
    /// Between two tiles of a sheet or a mat, or from a cover to a box.
    Seam,
    Wrap(Wrap),
    /// Within a person, or where one holds a machine.
    Person,
}

#[derive(Clone, Debug)]
pub(crate) struct Bushing {
    pub purpose: Purpose,
    /// The first body's id, unless that end is the world; and the second's.
    pub first: Option<u32>,
    pub second: u32,
    /// Each in its own body's axes. Moves and turns are those of the second frame, along the first's axes.
    pub anchors: [DVec3; 2],
    pub frames: [DQuat; 2],
    pub moving: Freedom,
    pub turning: Freedom,
    pub breaking_force: f64,
}

impl Bushing {
    /// A fixed joint between two single bodies, with this position and frame in the world at the start.
    pub(super) fn new(purpose: Purpose, first: Option<&Group>, second: &Group, position: DVec3, frame: DQuat) -> Self {
        let own = [first, Some(second)].map(|group| {
            let (centre, turn) =
                group.map_or((DVec3::ZERO, DQuat::IDENTITY), |own| (own.first_centre, own.orientation));
            (turn.inverse() * (position - centre), turn.inverse() * frame)
        });
        Self {
            purpose,
            first: first.map(|group| group.first_id),
            second: second.first_id,
            anchors: own.map(|end| end.0),
            frames: own.map(|end| end.1),
            moving: Freedom::LOCKED,
            turning: Freedom::LOCKED,
            breaking_force: f64::INFINITY,
        }
    }

    /// The id and the anchor of each end that is a body.
    pub(crate) fn ends(&self) -> impl Iterator<Item = (u32, DVec3)> + use<> {
        self.first.map(|id| (id, self.anchors[0])).into_iter().chain([(self.second, self.anchors[1])])
    }

    /// The two bodies of a `[[joint]]`, which do not collide. Those of one that can break do, as they must once it has.
    pub(crate) fn uncolliding(&self) -> Option<[u32; 2]> {
        let lasts = matches!(self.purpose, Purpose::Joint(_)) && self.breaking_force.is_infinite();
        self.first.filter(|_| lasts).map(|first| [first.min(self.second), first.max(self.second)])
    }
}
