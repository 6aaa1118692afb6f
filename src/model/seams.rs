//! Finds the edges of fixed boxes that their neighbours bury, as where two slabs make one floor. A body that passes over
//! such an edge must not feel it.

use super::constants::COVERED;
use crate::scenario::{Extents, Group, Scene, Shape};
use glam::{DQuat, DVec3};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Faces that are closer than this share of a box's thickness were meant to be flush.
const FLUSH: f64 = 1e-5;

/// No more are looked at, so that fixed bodies which all lie in one place are set up in time in step with their number.
const MOST_NEIGHBOURS: usize = 256;

struct Solid {
    centre: DVec3,
    orientation: DQuat,
    half: DVec3,
}

impl Solid {
    /// The part of a line that lies in it or within `margin` of it, as shares of the way from one end to the other.
    fn span(&self, ends: [DVec3; 2], margin: f64) -> Option<(f64, f64)> {
        let [start, end] = ends.map(|end| self.orientation.inverse() * (end - self.centre));
        let [a, b] = [-1.0, 1.0].map(|side| (side * (self.half + margin) - start) / (end - start));
        Some((a.min(b).max_element(), a.max(b).min_element())).filter(|(low, high)| low < high)
    }

    /// Its `BodyType::seams`. An edge is buried if, just under one of its faces and just beyond the other, a line lies
    /// in the neighbours from end to end. The second face is then covered.
    fn seams(&self, neighbours: &[Solid]) -> u32 {
        let (flush, mut seams) = (FLUSH * self.half.min_element(), 0);
        for edge in 0..12 {
            let axis = edge / 4;
            let faces = [((axis + 1) % 3, edge & 1), ((axis + 2) % 3, edge >> 1 & 1)];
            let outward = faces.map(|(axis, side)| DVec3::AXES[axis] * if side == 1 { -1.0 } else { 1.0 });
            for (under, beyond) in [(0, 1), (1, 0)] {
                let middle = (outward[0] + outward[1]) * self.half + 2.0 * flush * (outward[beyond] - outward[under]);
                let reach = DVec3::AXES[axis] * (self.half - flush);
                let ends = [middle - reach, middle + reach].map(|end| self.centre + self.orientation * end);
                let mut spans = Vec::from_iter(neighbours.iter().filter_map(|other| other.span(ends, flush)));
                spans.sort_by(|a, b| a.0.total_cmp(&b.0));
                if spans
                    .iter()
                    .fold(0.0, |reached: f64, span| if span.0 <= reached { reached.max(span.1) } else { reached })
                    >= 1.0
                {
                    seams |= 1 << edge | COVERED << (2 * faces[beyond].0 + faces[beyond].1);
                }
            }
        }
        seams
    }
}

/// The seams of a tile that has others at these sides: toward +x, -x, +z and -z.
pub(super) fn of_sides(inner: [bool; 4]) -> u32 {
    // The edges at the top and the bottom of each side, and its face.
    let sides = [0x500 | COVERED, 0xa00 | COVERED << 1, 0x003 | COVERED << 4, 0x00c | COVERED << 5];
    sides.into_iter().zip(inner).filter(|side| side.1).map(|side| side.0).sum()
}

fn solid(group: &Group) -> Solid {
    Solid { centre: group.first_centre, orientation: group.orientation, half: group.size / 2.0 }
}

/// The seams of each group. Only a neighbour that is as stiff, and that neither crushes nor shatters, buries an edge.
pub(super) fn seams(scene: &Scene) -> Vec<u32> {
    let shattering = BTreeSet::from_iter(scene.breakages.iter().map(|breakage| breakage.body));
    let lasts = |group: &&Group| {
        let is_slab = group.is_still() && group.shape == Shape::Box && group.len() == 1;
        is_slab && !scene.crushes(group) && !shattering.contains(&group.first_id)
    };
    let softness = |group: &Group| {
        (scene.materials[group.material].surface.compliance, scene.materials[group.material].elasticity)
    };
    let extents = Extents::of(scene.groups.iter().filter(lasts));
    let of_slab = |group: &Group| {
        let ((low, high), margin) = (group.extent(), 4.0 * FLUSH * group.size.min_element());
        let near = extents.meeting((low - margin, high + margin)).filter(|other| other.first_id != group.first_id);
        solid(group).seams(&Vec::from_iter(
            near.filter(|other| softness(other) == softness(group)).take(MOST_NEIGHBOURS).map(solid),
        ))
    };
    scene.groups.par_iter().map(|group| Some(group).filter(lasts).map_or(0, of_slab)).collect()
}
