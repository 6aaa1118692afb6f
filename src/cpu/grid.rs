//! Sorts the bodies into the buckets of the hashed grid: count, scan, scatter.

use super::Cpu;
use super::common::cells::{bucket_of, cell_of, home_bucket, image_of, images, may_touch, shifted};
use super::scan::scan;
use crate::model::constants::NONE;
use crate::model::layout::{Bounds, Setup};
use glam::IVec3;
use rayon::prelude::*;

#[derive(Default)]
pub(super) struct Grid {
    /// Bucket b holds `slots[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    /// Each has its low corner with it, which rules out most bodies with no look at their bounds.
    slots: Vec<(IVec3, u32)>,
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
        self.slots.resize(bounds.len(), (IVec3::ZERO, 0));
        filed().for_each(|(_, bucket)| self.starts[bucket] += 1);
        scan(&mut self.starts);
        for (slot, bucket) in filed() {
            self.starts[bucket] -= 1;
            self.slots[self.starts[bucket] as usize] = (bounds[slot as usize].low, slot);
        }
    }

    /// What is in `height` buckets from this one. A column's buckets follow each other, round the end of the table if need be.
    #[inline(always)]
    fn column(&self, bucket: u32, height: i32) -> impl Iterator<Item = &(IVec3, u32)> {
        let buckets = self.starts.len() - 1;
        let past = bucket as usize + (height as usize).min(buckets);
        let between = |first: usize, past: usize| &self.slots[self.starts[first] as usize..self.starts[past] as usize];
        between(bucket as usize, past.min(buckets)).iter().chain(between(0, past.saturating_sub(buckets)))
    }

    /// Offers `takes` each slot, from the level of `own` up, whose bounds meet it, until that says yes.
    pub(super) fn any(&self, own: &Bounds, all: &[Bounds], setup: &Setup, mut takes: impl FnMut(u32) -> bool) -> bool {
        let levels = self.levels >> own.level << own.level;
        if setup.is_periodic == 0 {
            return self.any_on(levels, own, all, setup, takes);
        }
        (0..32).filter(|level| levels >> level & 1 == 1).any(|level| {
            images(own, setup.cell_size << level, setup).any(|shift| {
                let is_taken = |slot: u32| image_of(own, &all[slot as usize], setup) == shift && takes(slot);
                self.any_on(1 << level, &shifted(own, shift), all, setup, is_taken)
            })
        })
    }

    #[inline(always)]
    fn any_on(
        &self,
        mut levels: u32,
        own: &Bounds,
        all: &[Bounds],
        setup: &Setup,
        mut takes: impl FnMut(u32) -> bool,
    ) -> bool {
        while levels != 0 {
            let level = levels.trailing_zeros();
            levels &= levels - 1;
            let size = setup.cell_size << level;
            let (first, last) = (cell_of(own.low, level, setup) - 1, cell_of(own.high, level, setup));
            for (x, z) in (first.x..=last.x).flat_map(|x| (first.z..=last.z).map(move |z| (x, z))) {
                // No bounds on this level are as wide as a cell.
                let corner = IVec3::new(x, first.y, z) * size;
                let (low, high) = (corner.max(own.low - size), (corner + size - 1).with_y(own.high.y).min(own.high));
                for &(corner, slot) in
                    self.column(bucket_of(IVec3::new(x, first.y, z), level, own.world, setup), last.y - first.y + 1)
                {
                    if (corner.cmpge(low) & corner.cmple(high)).all() {
                        let other = &all[slot as usize];
                        if other.level == level && may_touch(own, other) && takes(slot) {
                            return true;
                        }
                    }
                }
            }
        }
        false
    }
}
