//! Sorts the bodies into the buckets of the hashed grid: count, scan, scatter.

use super::Cpu;
use super::common::cells::{bucket_of, cell_of, home_bucket, is_filed_in, may_touch};
use super::scan::scan;
use crate::model::constants::NONE;
use crate::model::layout::{Bounds, Setup};
use glam::IVec3;
use rayon::prelude::*;

#[derive(Default)]
pub(super) struct Grid {
    /// Bucket b holds `slots[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    slots: Vec<u32>,
    /// A bit for each level that has a body.
    levels: u32,
}

impl Cpu {
    pub(crate) fn grid(&mut self) {
        self.grid.file(&self.bounds, &self.model.setup);
    }
}

impl Grid {
    pub(super) fn file(&mut self, bounds: &[Bounds], setup: &Setup) {
        let home = |own: &Bounds| if own.is_tangible() { home_bucket(own, setup) } else { NONE };
        let homes: Vec<u32> = bounds.par_iter().with_min_len(1024).map(home).collect();
        let filed = || (0..).zip(&homes).filter(|entry| *entry.1 != NONE).map(|(slot, home)| (slot, *home as usize));
        self.levels = filed().fold(0, |levels, (slot, _)| levels | 1 << bounds[slot as usize].level);
        self.starts.clear();
        self.starts.resize(setup.buckets as usize + 1, 0);
        self.slots.resize(bounds.len(), 0);
        filed().for_each(|(_, bucket)| self.starts[bucket] += 1);
        scan(&mut self.starts);
        for (slot, bucket) in filed() {
            self.starts[bucket] -= 1;
            self.slots[self.starts[bucket] as usize] = slot;
        }
    }

    /// Offers `takes` each slot, from the level of `own` up, whose bounds meet it, until that says yes.
    pub(super) fn any(&self, own: &Bounds, all: &[Bounds], setup: &Setup, mut takes: impl FnMut(u32) -> bool) -> bool {
        let mut levels = self.levels >> own.level << own.level;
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
                        for &slot in &self.slots[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                            let other = &all[slot as usize];
                            let is_here = other.level == level && is_filed_in(other, cell, size);
                            if is_here && may_touch(own, other) && takes(slot) {
                                return true;
                            }
                        }
                    }
                }
            }
        }
        false
    }
}
