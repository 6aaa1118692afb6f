//! Lists the pairs whose bounds meet, and carries their history over.

use super::Cpu;
use super::common::cells::{bucket_of, cell_of, is_filed_in, may_touch, row_of};
use crate::model::constants::*;
use crate::model::layout::Pair;
use glam::IVec3;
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
        let (setup, grid, own) = (&self.model.setup, &self.grid, &self.bounds[slot as usize]);
        let mut levels = grid.levels >> own.level << own.level;
        while levels != 0 {
            let level = levels.trailing_zeros();
            levels &= levels - 1;
            let size = setup.cell_size << level;
            let (first, last) = (cell_of(own.low, level, setup) - 1, cell_of(own.high, level, setup));
            for x in first.x..=last.x {
                for z in first.z..=last.z {
                    for y in first.y..=last.y {
                        let cell = IVec3::new(x, y, z);
                        let bucket = bucket_of(cell, level, own.world, setup) as usize;
                        for &candidate in &grid.slots[grid.starts[bucket] as usize..grid.starts[bucket + 1] as usize] {
                            let other = &self.bounds[candidate as usize];
                            let is_mine = other.level == level && (level > own.level || other.id > own.id);
                            if is_mine && may_touch(own, other) && is_filed_in(other, cell, size) {
                                found(candidate);
                            }
                        }
                    }
                }
            }
        }
        if self.model.world.ground != NONE && own.low.y <= 0 && own.flags & FIXED == 0 {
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
