//! The twin's hashed grid, with each bucket a linked list, so that one body can be moved.

use crate::cpu::common::cells::{bucket_of, cell_of, home_bucket, is_filed_in, may_touch};
use crate::model::constants::NONE;
use crate::model::layout::{Bounds, Setup};
use glam::IVec3;

#[derive(Default)]
pub(super) struct Grid {
    /// The first slot in each bucket, and the one after each slot, or NONE.
    heads: Vec<u32>,
    next: Vec<u32>,
    /// The bodies on each level, and a bit for each level that has any.
    counts: [u32; 32],
    levels: u32,
}

impl Grid {
    pub(super) fn new(bounds: &[Bounds], setup: &Setup) -> Self {
        let mut grid =
            Self { heads: vec![NONE; setup.buckets as usize], next: vec![NONE; bounds.len()], ..Self::default() };
        bounds.iter().enumerate().rev().for_each(|(slot, own)| grid.insert(slot as u32, own, setup));
        grid
    }

    pub(super) fn insert(&mut self, slot: u32, own: &Bounds, setup: &Setup) {
        if !own.is_tangible() {
            return;
        }
        self.next[slot as usize] = std::mem::replace(&mut self.heads[home_bucket(own, setup) as usize], slot);
        self.counts[own.level as usize] += 1;
        self.levels |= 1 << own.level;
    }

    pub(super) fn remove(&mut self, slot: u32, own: &Bounds, setup: &Setup) {
        if !own.is_tangible() {
            return;
        }
        let (bucket, after) = (home_bucket(own, setup), self.next[slot as usize]);
        let before = self.bucket(bucket).find(|&before| self.next[before as usize] == slot);
        *before.map_or(&mut self.heads[bucket as usize], |before| &mut self.next[before as usize]) = after;
        self.counts[own.level as usize] -= 1;
        if self.counts[own.level as usize] == 0 {
            self.levels &= !(1 << own.level);
        }
    }

    #[inline(always)]
    fn bucket(&self, bucket: u32) -> impl Iterator<Item = u32> {
        let present = |slot: u32| (slot != NONE).then_some(slot);
        std::iter::successors(present(self.heads[bucket as usize]), move |&slot| present(self.next[slot as usize]))
    }

    /// Calls `found` with each slot, from the level `finest` up, whose bounds meet `own`. Its own slot is one of them.
    pub(super) fn visit(&self, own: &Bounds, finest: u32, all: &[Bounds], setup: &Setup, mut found: impl FnMut(u32)) {
        let mut levels = if own.is_tangible() { self.levels >> finest << finest } else { 0 };
        while levels != 0 {
            let level = levels.trailing_zeros();
            levels &= levels - 1;
            let size = setup.cell_size << level;
            let (first, last) = (cell_of(own.low, level, setup) - 1, cell_of(own.high, level, setup));
            // A large body covers more fine cells than there are bodies.
            if (last - first + 1).as_vec3().element_product() > all.len() as f32 {
                let near = (0..).zip(all).filter(|(_, other)| other.level == level && may_touch(own, other));
                near.for_each(|(slot, _)| found(slot));
                continue;
            }
            for x in first.x..=last.x {
                for z in first.z..=last.z {
                    for y in first.y..=last.y {
                        let cell = IVec3::new(x, y, z);
                        for slot in self.bucket(bucket_of(cell, level, own.world, setup)) {
                            let other = &all[slot as usize];
                            if may_touch(own, other) && other.level == level && is_filed_in(other, cell, size) {
                                found(slot);
                            }
                        }
                    }
                }
            }
        }
    }
}
