//! The meshes pass, over the bodies that may have come to touch a mesh.

use super::displacement_bound::{gap_ticks, is_due};
use super::list::List;
use super::{Bodies, Listed};
use crate::cpu::common::strikes::Bodies as Twin;
use crate::cpu::meshes::CONTACTS;
use crate::lanes::{SCALAR, splat};
use crate::model::constants::{ASLEEP, SPHERE};
use crate::model::layout::MeshManifold;
use rayon::prelude::*;

/// Fewer bodies than this are not worth another thread.
const GRAIN: usize = 64;
const MOST_LISTED: usize = 8;
/// The skin of a neighbour list, as a share of the body's least half-size.
const SKIN_SHARE: f32 = 0.5;

/// The pairs of one body and one mesh.
#[derive(Clone, Copy, Default)]
pub(super) struct MeshWatch {
    /// As in `Watch`.
    pub a: u32,
    pub b: u32,
    pub due: u32,
    /// The index of the pair of each child.
    pub pairs: [u32; CONTACTS],
    /// A bit for each child whose manifold is a contact.
    pub touching: u8,
    /// A neighbour list: the leaves that the body may touch until the sum of the displacement bounds reaches `listed_until`. A
    /// count over `MOST_LISTED` means that there are too many.
    pub count: u8,
    pub listed_until: u32,
    pub leaves: [u32; MOST_LISTED],
}

impl Listed {
    /// It makes each pair due that touches or has a history. The contact pass puts each off again.
    pub(super) fn meshes(&mut self, Bodies { model, poses, motions, .. }: &Bodies) {
        let (List { mesh_watches, watches, presses, pairs, manifolds, .. }, bounds) =
            (&mut self.list, &self.displacement_bounds);
        let look = |mut changes: Vec<(u32, u32, MeshManifold)>, own: &mut MeshWatch| {
            let (a, b) = (own.a as usize, own.b as usize);
            if !is_due(own.due, bounds[a], bounds[b]) {
                return changes;
            }
            let (mut faces, mut left) = ([0; CONTACTS], std::mem::take(&mut own.touching));
            for (child, &index) in own.pairs.iter().enumerate().filter(|pair| presses[*pair.1 as usize] != 0.0) {
                (faces[child], left) = (pairs[index as usize].face, left | 1 << child);
            }
            let reading = bounds[a].wrapping_add(bounds[b]);
            let (twin, ticks) =
                (Twin { model, poses, motions }, |gap: f32| gap_ticks(splat(SCALAR, gap), model.setup.unit)[0]);
            let mut probe = twin.probe((own.a, own.b), faces);
            let free = if model.setup.is_periodic == 0 { f32::MAX } else { probe.to_next_image() };
            if is_due(own.listed_until, reading, 0) {
                let skin = SKIN_SHARE * probe.body_type().half.min_element();
                own.count = 0;
                for leaf in
                    probe.candidates(probe.body_type().is(SPHERE), skin + probe.rounding()).take(MOST_LISTED + 1)
                {
                    (own.leaves[usize::from(own.count) % MOST_LISTED], own.count) = (leaf, own.count + 1);
                }
                own.listed_until = reading.wrapping_add(ticks(skin.min(free)));
            }
            // One that is far from all of them looks further than the skin, and so need not look again so soon.
            let leaves = own.leaves;
            probe.listed = leaves.get(..usize::from(own.count)).filter(|listed| !listed.is_empty() && !probe.is_deep());
            let gap = probe.contacts(|child, manifold| {
                own.touching |= 1 << child;
                changes.push((own.pairs[child], reading, manifold));
            });
            let ended = (0..CONTACTS).filter(|child| (left & !own.touching) >> child & 1 == 1);
            changes.extend(ended.map(|child| (own.pairs[child], reading, MeshManifold::default())));
            // A history that ends in this step changes what is found in the next.
            let most = if probe.listed.is_some() { own.listed_until.wrapping_sub(reading) } else { u32::MAX };
            let wait = if faces == [0; CONTACTS] { ticks(gap.min(free)).min(most) } else { 0 };
            own.due = reading.wrapping_add(wait + u32::from((poses[a].flags & poses[b].flags).has(ASLEEP)));
            changes
        };
        let changes: Vec<_> = mesh_watches.par_iter_mut().with_min_len(GRAIN).fold(Vec::new, look).collect();
        for &(index, reading, manifold) in changes.iter().flatten() {
            (manifolds[index as usize], watches[index as usize].due) = (manifold, reading);
        }
    }
}
