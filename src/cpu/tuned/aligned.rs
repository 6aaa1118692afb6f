//! An array that begins on a cache line, so that no record of 64 bytes lies across two.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use memmap2::MmapMut;
use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// It has pages of its own. So its spare room costs no memory, and the system gets all of it back, where an allocator
/// would keep each array that a growing scene has outgrown.
pub(super) struct Aligned<T> {
    pages: MmapMut,
    item: PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    pub(super) fn zeroed(count: usize) -> Self {
        let layout = Layout::array::<T>(count).expect("a scene that fits has no such array");
        let pages = MmapMut::map_anon(layout.size()).unwrap_or_else(|_| handle_alloc_error(layout));
        Self { pages, item: PhantomData }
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
        cast_slice(&self.pages)
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.pages)
    }
}
