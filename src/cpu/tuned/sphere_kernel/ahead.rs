//! Fetches the next block's data into the cache while this one's is worked on.

use crate::lanes::Simd;

const LINE: usize = 64;

/// A run of memory, to be asked for a few lines at a time. Asking for all at once stalls the processor.
#[derive(Clone, Copy)]
pub(super) struct Ahead(*const i8);

impl Ahead {
    /// From the record `first`, which need not exist.
    #[inline(always)]
    pub(super) fn new<T>(records: &[T], first: usize) -> Self {
        Self(records.as_ptr().wrapping_add(first).cast())
    }

    /// The next `bytes`, in whole lines.
    #[inline(always)]
    pub(super) fn fetch(&mut self, simd: impl Simd, bytes: usize) {
        for _ in 0..bytes.div_ceil(LINE) {
            simd.fetch_line(self.0);
            self.0 = self.0.wrapping_add(LINE);
        }
    }
}
