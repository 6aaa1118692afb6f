//! Finds the pairs: all of them once, and from then on only those of a body that has left its bounds.

use super::Tuned;
use super::grid::Grid;
use super::list::{List, Watch, watch};
use crate::cpu::bounds::{flagged, has_strayed};
use crate::cpu::common::cells::may_touch;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Pair, Pose};
use glam::IVec3;
use rayon::prelude::*;

/// Fewer bodies than this are not worth another thread.
const GRAIN: usize = 32;

/// The slots in the Morton order of their cells, so that bodies near in space are near in memory.
pub(super) fn sorted_by_cell(poses: &[Pose], cell_size: i32) -> Vec<u32> {
    let spread = |part: i32| {
        let steps = [(32, 0x1f00000000ffff), (16, 0x1f0000ff0000ff), (8, 0x100f00f00f00f00f), (4, 0x10c30c30c30c30c3)];
        let bits = steps.iter().fold(part as u64 & 0x1fffff, |bits, (shift, mask)| (bits | bits << shift) & mask);
        (bits | bits << 2) & 0x1249249249249249
    };
    let key = |(slot, pose): (usize, &Pose)| {
        let cell = pose.cell.div_euclid(IVec3::splat(cell_size));
        (spread(cell.y) | spread(cell.z) << 1 | spread(cell.x) << 2, slot as u32)
    };
    let mut keys: Vec<(u64, u32)> = poses.par_iter().enumerate().map(key).collect();
    keys.par_sort_unstable();
    keys.into_iter().map(|key| key.1).collect()
}

impl Tuned {
    fn is_near_ground(&self, own: &Bounds) -> bool {
        self.model.world.ground != NONE && own.low.y <= 0 && own.flags & FIXED == 0
    }

    /// Lists every pair, and gives those in `history` theirs. The odometers must be at zero.
    pub(super) fn search_all(&mut self, history: impl Iterator<Item = Pair>) {
        let (model, bodies) = (&*self.model, self.given.len());
        let padded = |slot: usize| flagged(model, slot, &self.poses[slot], &self.motions[slot]);
        self.bounds = (0..bodies).into_par_iter().with_min_len(8 * GRAIN).map(padded).collect();
        self.grid = Grid::new(&self.bounds, &model.setup);
        let bounds = &self.bounds;
        // Each pair is found once: by the body on the finer level, or else by the earlier slot.
        let find = |mut watches: Vec<Watch>, slot: u32| {
            let own = &bounds[slot as usize];
            self.grid.visit(own, own.level, bounds, &model.setup, |other| {
                if other > slot || bounds[other as usize].level > own.level {
                    watches.push(watch(slot, other, bounds));
                }
            });
            watches.extend(self.is_near_ground(own).then(|| watch(slot, NONE, bounds)));
            watches
        };
        let found = (0..bodies as u32).into_par_iter().with_min_len(GRAIN).fold(Vec::new, find);
        let mut watches = found.collect::<Vec<_>>().concat();
        watches.sort_by_key(|watch| watch.shapes);
        self.list = List::new(watches, bounds);
        for pair in history {
            if let Some(link) = self.list.rows.find(pair.a, bounds, pair.ids(&self.poses).1) {
                (self.list.pairs[link.index()], self.list.presses[link.index()]) = (pair, f32::MIN_POSITIVE);
            }
        }
        self.has_strayed = self.poses.iter().zip(bounds).any(|(pose, own)| has_strayed(pose, own));
    }

    /// Pads anew the bodies that have left their bounds, and mends the list. False if it must be made afresh.
    pub(super) fn search_escaped(&mut self) -> bool {
        let (model, mut escaped) = (&*self.model, std::mem::take(&mut self.escaped));
        for &slot in &escaped {
            let (pose, own) = (&self.poses[slot as usize], &mut self.bounds[slot as usize]);
            self.grid.remove(slot, own, &model.setup);
            *own = flagged(model, slot as usize, pose, &self.motions[slot as usize]);
            self.grid.insert(slot, own, &model.setup);
            self.has_strayed |= has_strayed(pose, own);
        }
        escaped.sort_unstable();
        let (bounds, list) = (&self.bounds, &self.list);
        let changes = |(mut met, mut parted): (Vec<Watch>, Vec<usize>), &slot: &u32| {
            let own = &bounds[slot as usize];
            let mut meet = |other: u32, id: u32| {
                met.extend(list.rows.find(slot, bounds, id).is_none().then(|| watch(slot, other, bounds)));
            };
            self.grid.visit(own, 0, bounds, &model.setup, |other| {
                if other > slot || escaped.binary_search(&other).is_err() {
                    meet(other, bounds[other as usize].id);
                }
            });
            if self.is_near_ground(own) {
                meet(NONE, NONE);
            }
            parted.extend(list.rows.of(slot as usize).iter().map(|link| link.index()).filter(|&index| {
                let Watch { a, b, .. } = list.watches[index];
                let meets = |other: &Bounds| may_touch(&bounds[a as usize], other);
                list.presses[index] == 0.0 && !bounds.get(b as usize).map_or(self.is_near_ground(own), meets)
            }));
            (met, parted)
        };
        let changes: Vec<_> = escaped.par_iter().with_min_len(GRAIN).fold(Default::default, changes).collect();
        changes.iter().flat_map(|part| &part.1).for_each(|&index| self.list.remove(index, bounds));
        if !self.list.takes(changes.iter().map(|part| part.0.len()).sum()) {
            return false;
        }
        for watch in changes.into_iter().flat_map(|part| part.0) {
            let due = self.odometers[watch.a as usize].wrapping_add(self.odometers[watch.b as usize]);
            self.list.add(Watch { due, ..watch }, bounds);
        }
        true
    }
}
