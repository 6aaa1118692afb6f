//! The order in which a back end keeps the bodies: by cell, so that those near in space are near in memory.

use super::State;
use super::constants::NONE;
use super::layout::{Pair, Pose};
use glam::IVec3;
use rayon::prelude::*;

pub(crate) struct Order {
    /// For each sorted slot, the one in the state that was given; and the reverse.
    pub given: Vec<u32>,
    pub sorted: Vec<u32>,
}

impl Order {
    /// By x, then y, then z. A pass then meets the neighbours in a few straight runs of memory, which a processor
    /// fetches ahead; in Morton's order it does not.
    pub(crate) fn by_cell(poses: &[Pose], cell_size: i32) -> Self {
        let key = |(slot, pose): (usize, &Pose)| {
            let cell = ((pose.cell.div_euclid(IVec3::splat(cell_size)) + (1 << 20)) & 0x1f_ffff).as_u64vec3();
            (cell.x << 42 | cell.y << 21 | cell.z, slot as u32)
        };
        let mut keys: Vec<(u64, u32)> = poses.par_iter().enumerate().map(key).collect();
        keys.par_sort_unstable();
        let given = Vec::from_iter(keys.into_iter().map(|key| key.1));
        Self { sorted: inverse(&given), given }
    }

    pub(crate) fn from_sorted(sorted: Vec<u32>) -> Self {
        Self { given: inverse(&sorted), sorted }
    }

    pub(crate) fn sort(&self, state: &State) -> State {
        permuted(state, &self.given, &self.sorted)
    }

    pub(crate) fn unsort(&self, state: &State) -> State {
        permuted(state, &self.sorted, &self.given)
    }
}

fn inverse(permutation: &[u32]) -> Vec<u32> {
    let mut inverse = vec![0; permutation.len()];
    (0..).zip(permutation).for_each(|(to, &from)| inverse[from as usize] = to);
    inverse
}

fn permuted(state: &State, from: &[u32], to: &[u32]) -> State {
    let mut sorted = State { pairs: state.pairs.par_iter().map(|pair| pair.moved(to)).collect(), ..state.emptied() };
    sorted.append_bodies(state, from);
    sorted
}

impl Pair {
    /// With each slot looked up in `slots`.
    pub(crate) fn moved(&self, slots: &[u32]) -> Self {
        Self { a: slots[self.a as usize], b: slots.get(self.b as usize).map_or(NONE, |slot| *slot), ..*self }
    }
}
