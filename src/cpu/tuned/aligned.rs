//! An array that begins on a cache line, so that no record of 64 bytes lies across two.

use crate::model::layout::zeroed;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

const LINE: usize = 64;

/// An allocation with this alignment would be zeroed by writing to it, and spare room must cost no memory.
pub(super) struct Aligned<T> {
    bytes: Vec<u8>,
    used: Range<usize>,
    item: PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    pub(super) fn zeroed(count: usize) -> Self {
        let bytes: Vec<u8> = zeroed(count * size_of::<T>() + LINE);
        let start = bytes.as_ptr().addr().wrapping_neg() % LINE;
        Self { bytes, used: start..start + count * size_of::<T>(), item: PhantomData }
    }
}

impl<T: Pod> Default for Aligned<T> {
    fn default() -> Self {
        Self::zeroed(0)
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        cast_slice(&self.bytes[self.used.clone()])
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.bytes[self.used.clone()])
    }
}
