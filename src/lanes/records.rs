//! Moves records between arrays and registers, where each field has a register for each of its words.

use super::*;
use bytemuck::Pod;
use glam::{IVec3, Quat, Vec3};

/// In the longest record.
const MOST_WORDS: usize = 36;

/// The index of each lane's record. Spare lanes repeat the last.
pub(crate) type Picks = [usize; MOST_LANES];

/// From at least one index.
#[inline(always)]
pub(crate) fn picks<S: Simd>(indices: &[u32]) -> Picks {
    let mut picks = [0; MOST_LANES];
    match indices.get(..S::LANES) {
        Some(whole) => (0..S::LANES).for_each(|lane| picks[lane] = whole[lane] as usize),
        None => (0..S::LANES).for_each(|lane| picks[lane] = indices[lane.min(indices.len() - 1)] as usize),
    }
    picks
}

/// Asks for a record's cache line.
#[inline(always)]
pub(crate) fn fetch<S: Simd, T>(simd: S, records: &[T], index: usize) {
    simd.fetch_line(records.as_ptr().wrapping_add(index).cast());
}

/// Gives a word of each lane's record.
pub(crate) trait Source<S: Simd> {
    fn word(&self, at: usize) -> Floats<S>;
}

/// Runs `$work` for each row of four words in a record. A loop would not be unrolled.
macro_rules! each_row {
    ($record:ty, $row:ident => $work:block) => {
        each_row!($record, $row => $work; 0 1 2 3 4 5 6 7 8)
    };
    ($record:ty, $row:ident => $work:block; $($number:literal)*) => {$(
        if const { size_of::<$record>().div_ceil(16) > $number } {
            let $row: usize = $number;
            $work
        }
    )*};
}

/// One value for all lanes.
struct Repeated<'a, S, T>(S, &'a T);

impl<S: Simd, T: Pod> Source<S> for Repeated<'_, S, T> {
    #[inline(always)]
    fn word(&self, at: usize) -> Floats<S> {
        splat(self.0, bytemuck::pod_read_unaligned(&bytemuck::bytes_of(self.1)[4 * at..][..4]))
    }
}

impl<S: Simd> Source<S> for [Floats<S>; MOST_WORDS] {
    #[inline(always)]
    fn word(&self, at: usize) -> Floats<S> {
        self[at]
    }
}

/// A field's type, and the type that holds one in each lane.
pub(crate) trait Wide: Pod {
    type Lanes<S: Simd>: Lanes<S, One = Self>;

    /// Itself in every lane.
    #[inline(always)]
    fn widened<S: Simd>(&self, simd: S) -> Self::Lanes<S> {
        Lanes::gather(&Repeated(simd, self), 0)
    }
}

/// A value in each lane.
pub(crate) trait Lanes<S: Simd>: Copy {
    type One: Pod;

    /// From the words that begin at `at`.
    fn gather(source: &impl Source<S>, at: usize) -> Self;

    fn scatter(&self, words: &mut [Floats<S>], at: usize);

    /// A record's size is a multiple of four words. A row that is never used is never loaded.
    #[inline(always)]
    fn read(simd: S, records: &[Self::One], picks: &Picks) -> Self {
        let (mut picked, mut words) = ([&records[picks[0]]; MOST_LANES], [splat(simd, 0.0); MOST_WORDS]);
        for lane in 1..S::LANES {
            picked[lane] = &records[picks[lane]];
        }
        each_row!(Self::One, row => {
            let mut rows = [[0.0; 4]; MOST_LANES];
            for lane in 0..S::LANES {
                rows[lane] = bytemuck::pod_read_unaligned(&bytemuck::bytes_of(picked[lane])[16 * row..16 * row + 16]);
            }
            [words[4 * row].register, words[4 * row + 1].register, words[4 * row + 2].register, words[4 * row + 3].register] = simd.columns(&rows);
        });
        Self::gather(&words, 0)
    }

    #[inline(always)]
    fn all_words(&self, simd: S) -> [Floats<S>; MOST_WORDS] {
        let mut words = [splat(simd, 0.0); MOST_WORDS];
        self.scatter(&mut words, 0);
        words
    }

    /// The reverse of `read`. Of lanes with the same index, the first is kept.
    #[inline(always)]
    fn write(&self, simd: S, records: &mut [Self::One], picks: &Picks) {
        let words = self.all_words(simd);
        each_row!(Self::One, row => {
            let [a, b, c, d] = [words[4 * row], words[4 * row + 1], words[4 * row + 2], words[4 * row + 3]];
            let rows = simd.rows([a.register, b.register, c.register, d.register]);
            for lane in (0..S::LANES).rev() {
                let record = bytemuck::bytes_of_mut(&mut records[picks[lane]]);
                record[16 * row..16 * row + 16].copy_from_slice(bytemuck::bytes_of(&rows[lane]));
            }
        });
    }

    #[inline(always)]
    fn lane(&self, simd: S, lane: usize) -> Self::One {
        let (words, mut one) = (self.all_words(simd), <Self::One as bytemuck::Zeroable>::zeroed());
        for (at, word) in cast_slice_mut(from_mut(&mut one)).iter_mut().enumerate() {
            *word = words[at][lane];
        }
        one
    }

    #[inline(always)]
    fn set_lane(&mut self, simd: S, lane: usize, one: &Self::One) {
        let mut words = self.all_words(simd);
        for (at, word) in cast_slice(from_ref(one)).iter().enumerate() {
            words[at][lane] = *word;
        }
        *self = Self::gather(&words, 0);
    }
}

pub(crate) trait OneLane: Lanes<Scalar> {
    #[inline(always)]
    fn only_lane(&self) -> Self::One {
        self.lane(SCALAR, 0)
    }
}

impl<T: Lanes<Scalar>> OneLane for T {}

/// Implements both traits for a type of one word.
macro_rules! word {
    ($one:ty as $lanes:ident: |$word:ident| $from:expr, |$own:ident| $into:expr) => {
        impl Wide for $one {
            type Lanes<S: Simd> = $lanes<S>;
        }

        impl<S: Simd> Lanes<S> for $lanes<S> {
            type One = $one;

            #[inline(always)]
            fn gather(source: &impl Source<S>, at: usize) -> Self {
                let $word = source.word(at);
                $from
            }

            #[inline(always)]
            fn scatter(&self, words: &mut [Floats<S>], at: usize) {
                let $own = *self;
                words[at] = $into;
            }
        }
    };
}
word!(f32 as Floats: |word| word, |own| own);
word!(u32 as Words: |word| word.words(), |own| own.floats());

/// A signed integer, whose lanes no kernel reads.
#[derive(Clone, Copy)]
pub(crate) struct Integers<S: Simd>(Floats<S>);
word!(i32 as Integers: |word| Integers(word), |own| own.0);

/// Implements both traits for a struct, from each field's place in it.
macro_rules! compound {
    ($one:ty as $lanes:ident { $($field:ident),* }) => {
        $crate::lanes::compound!($one as $lanes { $($field: std::mem::offset_of!($one, $field) / 4),* });
    };
    ($one:ty as $lanes:ident { $($field:tt: $word:expr),* }) => {
        impl $crate::lanes::Wide for $one {
            type Lanes<S: $crate::lanes::Simd> = $lanes<S>;
        }

        impl<S: $crate::lanes::Simd> $crate::lanes::Lanes<S> for $lanes<S> {
            type One = $one;

            #[inline(always)]
            fn gather(source: &impl $crate::lanes::Source<S>, at: usize) -> Self {
                Self { $($field: $crate::lanes::Lanes::gather(source, at + $word)),* }
            }

            #[inline(always)]
            fn scatter(&self, words: &mut [$crate::lanes::Floats<S>], at: usize) {
                $($crate::lanes::Lanes::scatter(&self.$field, words, at + $word);)*
            }
        }
    };
}
pub(crate) use compound;

compound!(Vec3 as Vectors { x, y, z });
compound!(IVec3 as Cells { x, y, z });
compound!(Quat as Quaternions { 0: 0, 1: 3 });

impl<F: FlagBits> Wide for F {
    type Lanes<S: Simd> = FlagSets<S, F>;
}

impl<S: Simd, F: FlagBits> Lanes<S> for FlagSets<S, F> {
    type One = F;

    #[inline(always)]
    fn gather(source: &impl Source<S>, at: usize) -> Self {
        Self::from_bits(source.word(at).words())
    }

    #[inline(always)]
    fn scatter(&self, words: &mut [Floats<S>], at: usize) {
        words[at] = self.bits.floats();
    }
}
