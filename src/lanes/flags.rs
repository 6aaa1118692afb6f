//! A record's flags, in each lane.

use super::*;
use std::marker::PhantomData;

/// The flags of one sort of record.
pub(crate) trait FlagBits: Pod {
    #[inline(always)]
    fn word(self) -> u32 {
        cast(self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct FlagSets<S: Simd, F> {
    pub(super) bits: Words<S>,
    sort: PhantomData<F>,
}

impl<S: Simd, F: FlagBits> FlagSets<S, F> {
    #[inline(always)]
    pub(super) fn from_bits(bits: Words<S>) -> Self {
        Self { bits, sort: PhantomData }
    }

    /// The lanes that have any of these.
    #[inline(always)]
    pub(crate) fn has(self, flags: F) -> Mask<S> {
        self.bits.has(flags.word())
    }

    /// The lanes that have just `wanted`, of the flags in `among`.
    #[inline(always)]
    pub(crate) fn is(self, among: F, wanted: F) -> Mask<S> {
        (self.bits & among.word()).equals(wanted.word())
    }

    #[inline(always)]
    pub(crate) fn equals(self, other: Self) -> Mask<S> {
        self.bits.equals(other.bits)
    }

    #[inline(always)]
    pub(crate) fn among(self, flags: F) -> Self {
        Self::from_bits(self.bits & flags.word())
    }

    /// Those of one lane.
    #[inline(always)]
    pub(crate) fn in_lane(self, lane: usize) -> F {
        cast(self.bits[lane])
    }

    /// Sets these bits too, in one lane.
    #[inline(always)]
    pub(crate) fn insert(&mut self, lane: usize, bits: u32) {
        self.bits[lane] |= bits;
    }

    /// With these too, where the mask holds.
    #[inline(always)]
    pub(crate) fn with(self, flags: F, mask: Mask<S>) -> Self {
        Self::from_bits(self.bits | mask.bits_where(flags.word()))
    }
}

impl<S: Simd, F: FlagBits> Choice<S> for FlagSets<S, F> {
    #[inline(always)]
    fn choose(mask: Mask<S>, chosen: Self, other: Self) -> Self {
        Self::from_bits(mask.select(chosen.bits, other.bits))
    }
}
