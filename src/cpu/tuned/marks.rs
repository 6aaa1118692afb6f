//! A set of slots or of pairs, with a bit for each, which any thread may change.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) const WORD: usize = u64::BITS as usize;

#[derive(Default)]
pub(super) struct Marks(Vec<AtomicU64>);

impl Marks {
    /// Empty, with room for `count`.
    pub(super) fn new(count: usize) -> Self {
        Self(Vec::from_iter((0..count.div_ceil(WORD)).map(|_| 0.into())))
    }

    #[inline(always)]
    pub(super) fn has(&self, index: usize) -> bool {
        self.0[index / WORD].load(Relaxed) >> (index % WORD) & 1 == 1
    }

    /// Threads may set one index at once only if they set it alike.
    #[inline(always)]
    pub(super) fn set(&self, index: usize, is_marked: bool) {
        let (word, bit) = (&self.0[index / WORD], 1 << (index % WORD));
        match (self.has(index), is_marked) {
            (false, true) => drop(word.fetch_or(bit, Relaxed)),
            (true, false) => drop(word.fetch_and(!bit, Relaxed)),
            _ => {}
        }
    }

    /// The same, where no other thread has the set.
    #[inline(always)]
    pub(super) fn insert(&mut self, index: usize) {
        *self.0[index / WORD].get_mut() |= 1 << (index % WORD);
    }

    pub(super) fn count(&self) -> usize {
        self.0.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum()
    }

    /// Those in a range that is of whole words, or that ends at the last, counted from its start.
    #[inline(always)]
    pub(super) fn within(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let words = self.0[range.start / WORD..range.end.div_ceil(WORD)].iter().enumerate();
        words.flat_map(|(at, word)| {
            let mut bits = word.load(Relaxed);
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| at * WORD + bits.trailing_zeros() as usize);
                bits &= bits.wrapping_sub(1);
                lowest
            })
        })
    }
}

/// The least number of `runs` that is worth a task, if they hold `items` in all and a task should have `grain`.
pub(super) fn runs_to_a_task(runs: usize, items: usize, grain: usize) -> usize {
    (runs * grain / items.max(1)).max(1)
}
