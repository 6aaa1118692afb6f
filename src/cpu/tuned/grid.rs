//! The twin's hashed grid, with each bucket a linked list, so that one body can be moved.
//!
//! A body that is moved must find the finer ones too, and may cover a million of their cells. So where fragments differ
//! much in size, each body is also filed on every second level above its own.

use crate::cpu::common::cells::{bucket_of, cell_of, home_bucket, image_of, images, is_filed_in, may_touch, shifted};
use crate::model::constants::{FRAGMENT, NONE};
use crate::model::layout::{Bounds, Setup};
use fnv::FnvHashMap;
use glam::IVec3;

#[derive(Default)]
pub(super) struct Grid {
    /// The first slot in each bucket, and the one after each slot, or NONE.
    heads: Vec<u32>,
    next: Vec<u32>,
    /// The bodies on each level, and a bit for each level that has any.
    counts: [u32; 32],
    levels: u32,
    /// For each even level up to `top`, and each of its cells, the bodies of finer levels that lie there.
    finer: FnvHashMap<(u32, IVec3), Vec<u32>>,
    top: u32,
}

/// Fragments that span fewer levels than this need no such filing.
const LEAST_SPREAD: u32 = 3;

/// The cells of a level in which a body that meets `own` may be filed.
fn range(own: &Bounds, level: u32, setup: &Setup) -> (IVec3, IVec3) {
    (cell_of(own.low, level, setup) - 1, cell_of(own.high, level, setup))
}

impl Grid {
    pub(super) fn new(bounds: &[Bounds], setup: &Setup) -> Self {
        let mut grid =
            Self { heads: vec![NONE; setup.buckets as usize], next: vec![NONE; bounds.len()], ..Self::default() };
        let fragments = bounds.iter().filter(|own| own.flags.has(FRAGMENT)).map(|own| own.level);
        let (finest, coarsest) = fragments.fold((u32::MAX, 0), |(low, high), level| (low.min(level), high.max(level)));
        grid.top = if coarsest.saturating_sub(finest) < LEAST_SPREAD { 0 } else { coarsest & !1 };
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
        for key in self.keys_above(own, setup) {
            self.finer.entry(key).or_default().push(slot);
        }
    }

    fn keys_above<'a>(&self, own: &'a Bounds, setup: &'a Setup) -> impl Iterator<Item = (u32, IVec3)> + use<'a> {
        ((own.level + 2) & !1..=self.top).step_by(2).map(|level| (level, cell_of(own.low, level, setup)))
    }

    pub(super) fn remove(&mut self, slot: u32, own: &Bounds, setup: &Setup) {
        if !own.is_tangible() {
            return;
        }
        let (bucket, after) = (home_bucket(own, setup), self.next[slot as usize]);
        let before = self.bucket(bucket).find(|&before| self.next[before as usize] == slot);
        *before.map_or(&mut self.heads[bucket as usize], |before| &mut self.next[before as usize]) = after;
        for key in self.keys_above(own, setup) {
            let slots = self.finer.entry(key).or_default();
            slots.retain(|other| *other != slot);
            if slots.is_empty() {
                self.finer.remove(&key);
            }
        }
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
        if !own.is_tangible() {
            return;
        }
        if setup.is_periodic != 0 {
            for level in (finest..32).filter(|level| self.levels >> level & 1 == 1) {
                for shift in images(own, setup.cell_size << level, setup) {
                    self.visit_levels(1 << level, &shifted(own, shift), all, setup, |slot| {
                        if image_of(own, &all[slot as usize], setup) == shift {
                            found(slot);
                        }
                    });
                }
            }
            return;
        }
        let joint = if finest == 0 && own.level <= self.top + 2 { self.top.min(own.level & !1) } else { 0 };
        if joint > 0 {
            let (first, last) = range(own, joint, setup);
            let columns = (first.x..=last.x).flat_map(|x| (first.z..=last.z).map(move |z| (x, z)));
            let cells = columns.flat_map(|(x, z)| (first.y..=last.y).map(move |y| (joint, IVec3::new(x, y, z))));
            let near = cells.filter_map(|key| self.finer.get(&key)).flatten();
            near.filter(|slot| may_touch(own, &all[**slot as usize])).for_each(|slot| found(*slot));
        }
        self.visit_levels(self.levels >> finest.max(joint) << finest.max(joint), own, all, setup, found);
    }

    #[inline(always)]
    fn visit_levels(&self, mut levels: u32, own: &Bounds, all: &[Bounds], setup: &Setup, mut found: impl FnMut(u32)) {
        while levels != 0 {
            let level = levels.trailing_zeros();
            levels &= levels - 1;
            let size = setup.cell_size << level;
            let (first, last) = range(own, level, setup);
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
