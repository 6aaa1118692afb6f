//! Sorts the bodies into the buckets of the hashed grid: count, scan, scatter.

use super::Cpu;
use super::common::cells::home_bucket;
use super::scan::scan;
use rayon::prelude::*;

#[derive(Default)]
pub(super) struct Grid {
    /// Bucket b holds `slots[starts[b]..starts[b + 1]]`.
    pub starts: Vec<u32>,
    pub slots: Vec<u32>,
    /// A bit for each level that has a body.
    pub levels: u32,
}

impl Cpu {
    pub(crate) fn grid(&mut self) {
        let (setup, bounds, grid) = (&self.model.setup, &self.bounds, &mut self.grid);
        let homes: Vec<u32> =
            self.awake.par_iter().with_min_len(1024).map(|&slot| home_bucket(&bounds[slot as usize], setup)).collect();
        grid.levels = self.awake.iter().fold(0, |levels, &slot| levels | 1 << bounds[slot as usize].level);
        grid.starts.clear();
        grid.starts.resize(setup.buckets as usize + 1, 0);
        grid.slots.resize(self.awake.len(), 0);
        for &bucket in &homes {
            grid.starts[bucket as usize] += 1;
        }
        scan(&mut grid.starts);
        for (&slot, &bucket) in self.awake.iter().zip(&homes) {
            grid.starts[bucket as usize] -= 1;
            grid.slots[grid.starts[bucket as usize] as usize] = slot;
        }
    }
}
