//! The meshes pass, over the bodies that may have come to touch a mesh.

use super::displacement_bound::{gap_ticks, is_due};
use super::list::List;
use super::{Bodies, Listed};
use crate::cpu::common::strikes::Bodies as Twin;
use crate::cpu::meshes::CONTACTS;
use crate::lanes::{SCALAR, splat};
use crate::model::constants::{ASLEEP, LONGEST_GAP};
use rayon::prelude::*;

/// Fewer bodies are not worth another thread.
const GRAIN: usize = 24;

/// The pairs of one body and one mesh.
#[derive(Clone, Copy)]
pub(super) struct MeshWatch {
    /// As in `Watch`.
    pub a: u32,
    pub b: u32,
    pub due: u32,
    /// The index of the pair of each child.
    pub pairs: [u32; CONTACTS],
}

impl Listed {
    /// It makes each pair due that touches or has a history, and puts off the others.
    pub(super) fn meshes(&mut self, Bodies { model, poses, motions, .. }: &Bodies) {
        let (List { mesh_watches, watches, pairs, manifolds, .. }, bounds) =
            (&mut self.list, &self.displacement_bounds);
        let due = |(at, own): (usize, &MeshWatch)| {
            is_due(own.due, bounds[own.a as usize], bounds[own.b as usize]).then_some(at)
        };
        let due = Vec::from_iter(mesh_watches.iter().enumerate().filter_map(due));
        let found = due.par_iter().with_min_len(GRAIN).map(|&at| {
            let own = mesh_watches[at].pairs.map(|index| &pairs[index as usize]);
            let faces = own.map(|pair| pair.face);
            (faces, Twin { model, poses, motions }.on_mesh(own[0], faces))
        });
        for (&at, (faces, (found, gap))) in due.iter().zip(&found.collect::<Vec<_>>()) {
            let own = &mut mesh_watches[at];
            let reading = bounds[own.a as usize].wrapping_add(bounds[own.b as usize]);
            let is_frozen = (poses[own.a as usize].flags & poses[own.b as usize].flags).has(ASLEEP);
            // A history that ends in this step changes what is found in the next.
            let gap = if *faces == [0; CONTACTS] { *gap } else { 0.0 };
            own.due = reading.wrapping_add(gap_ticks(splat(SCALAR, gap), model.setup.unit)[0] + u32::from(is_frozen));
            for (child, index) in own.pairs.map(|index| index as usize).into_iter().enumerate() {
                let is_needed = found[child].face | faces[child] != 0;
                if is_needed || manifolds[index].face != 0 {
                    manifolds[index] = found[child];
                }
                watches[index].due = reading.wrapping_add(if is_needed { 0 } else { LONGEST_GAP as u32 });
            }
        }
    }
}
