//! Rope or film round each layer of a pile: a ring of ties that only pull, from each outer box to the next.

use super::bushing::{Bushing, Freedom, Purpose};
use crate::error::InputError;
use crate::scenario::builder::Builder;
use crate::scenario::{Group, Wrap};
use glam::{DQuat, DVec3, UVec3};
use itertools::{Itertools, iproduct};

impl Wrap {
    /// The heights of its rings, as shares of a box's height from its middle; and for each ring, the tension over the strain,
    /// and the tension at which it parts, in N. All are assumed.
    fn rings(self) -> (&'static [f64], f64, f64) {
        match self {
            Self::Rope => (&[0.0], 75e3, 15e3),
            Self::Film => (&[-0.25, 0.25], 4e3, 800.0),
        }
    }
}

/// Round the edge of a layer: each box's row and file, and the point of it that the ring passes, in half-sizes. That is the
/// outer corner of a box at a corner, and else the middle of its outer face.
fn round(count: UVec3) -> Vec<([u32; 2], [f64; 2])> {
    let (x, z) = (count.x - 1, count.z - 1);
    let mut points = vec![([0, 0], [-1.0, -1.0])];
    points.extend((1..x).map(|row| ([row, 0], [0.0, -1.0])).chain([([x, 0], [1.0, -1.0])]));
    points.extend((1..z).map(|file| ([x, file], [1.0, 0.0])).chain([([x, z], [1.0, 1.0])]));
    points.extend((1..x).rev().map(|row| ([row, z], [0.0, 1.0])).chain([([0, z], [-1.0, 1.0])]));
    points.extend((1..z).rev().map(|file| ([0, file], [-1.0, 0.0])));
    points
}

impl Builder<'_> {
    pub(in crate::scenario) fn add_wrap(&mut self, pile: &Group, wrap: Wrap) -> Result<(), InputError> {
        let ((heights, stretching, breaking_force), count) = (wrap.rings(), pile.count);
        let ties = 2.0 * f64::from(count.x + count.z) * f64::from(count.y) * heights.len() as f64;
        self.check_joints(&format!("{}.wrap", pile.table), ties)?;
        let points = round(count);
        for (layer, height) in iproduct!(0..count.y, heights) {
            let end = |&([row, file], [x, z]): &([u32; 2], [f64; 2])| {
                let anchor = pile.size * DVec3::new(x / 2.0, *height, z / 2.0);
                let id = pile.first_id + (row * count.z + file) * count.y + layer;
                (id, anchor, pile.centre(UVec3::new(row, layer, file)) + anchor)
            };
            for (a, b) in points.iter().map(end).circular_tuple_windows().filter(|(a, b)| a.0 != b.0) {
                let slack = a.2.distance(b.2);
                self.joints.push(Bushing {
                    purpose: Purpose::Wrap(wrap),
                    first: Some(a.0),
                    second: b.0,
                    anchors: [a.1, b.1],
                    frames: [DQuat::IDENTITY; 2],
                    moving: Freedom { slack, stop: stretching / slack, ..Freedom::LOCKED },
                    turning: Freedom::FREE,
                    breaking_force,
                });
            }
        }
        Ok(())
    }
}
