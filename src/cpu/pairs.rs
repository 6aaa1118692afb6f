//! Lists the pairs whose bounds meet, and carries their history over.

use super::Cpu;
use super::common::cells::{may_touch_ground, row_of};
use crate::model::constants::*;
use crate::model::layout::Pair;
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn pairs(&mut self) {
        let lists: Vec<Vec<Pair>> = (self.awake.par_chunks(128))
            .map(|slots| {
                let mut pairs = Vec::with_capacity(6 * slots.len());
                for &slot in slots {
                    self.find_partners(slot, |other| pairs.push(self.carried(slot, other)));
                }
                pairs
            })
            .collect();
        self.pairs.clear();
        for list in lists {
            self.pairs.extend_from_slice(&list);
        }
    }

    /// Each pair is found once: by the body on the finer level, or else by the lower id. The shader finds the same pairs
    /// in half the cells.
    pub(super) fn find_partners(&self, slot: u32, mut found: impl FnMut(u32)) {
        let own = &self.bounds[slot as usize];
        if !own.is_tangible() {
            return;
        }
        self.grid.any(own, &self.bounds, &self.model.setup, |candidate| {
            let other = &self.bounds[candidate as usize];
            if other.level > own.level || other.id > own.id {
                found(candidate);
            }
            false
        });
        if self.model.world.ground != NONE && may_touch_ground(own) {
            found(NONE);
        }
    }

    /// The pair of two slots, with the history that the old links hold for it.
    pub(super) fn carried(&self, slot: u32, other: u32) -> Pair {
        let id = |slot: u32| if slot == NONE { NONE } else { self.bounds[slot as usize].id };
        let (a, b) = if id(slot) < id(other) { (slot, other) } else { (other, slot) };
        let row = row_of(&self.bounds[a as usize], id(b));
        let links = &self.links[self.row_starts[row] as usize..self.row_starts[row + 1] as usize];
        links
            .binary_search_by_key(&id(b), |link| link.partner)
            .map_or(Pair::apart(a, b), |at| self.pairs[links[at].index()])
    }
}
