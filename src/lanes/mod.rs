//! Arithmetic with a value in each lane of a register.
//!
//! The step is written once over these types. With `Scalar` there is one lane, and that is the CPU reference. Nothing is
//! fused or regrouped, so every width gives the same bits.

mod flags;
mod records;
pub(crate) mod simd;
mod vectors;

pub(crate) use flags::{FlagBits, FlagSets};
pub(crate) use pulp::Scalar;
pub(crate) use records::{Lanes, OneLane, Picks, Source, Wide, compound, fetch, picks};
pub(crate) use simd::{MOST_LANES, Simd, vectorised};
pub(crate) use vectors::{Cells, Matrices, Quaternions, Vectors, each};

use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};
use std::ops::*;
use std::slice::{from_mut, from_ref};

pub(crate) const SCALAR: Scalar = Scalar;

#[derive(Clone, Copy)]
pub(crate) struct Floats<S: Simd> {
    pub simd: S,
    register: S::f32s,
    _aligned: [S::Aligned; 0],
}

/// Sums wrap, so they serve for signed integers too.
#[derive(Clone, Copy)]
pub(crate) struct Words<S: Simd> {
    pub simd: S,
    register: S::u32s,
    _aligned: [S::Aligned; 0],
}

#[derive(Clone, Copy)]
pub(crate) struct Mask<S: Simd> {
    pub simd: S,
    register: S::m32s,
}

/// A register, or one value for all of its lanes.
pub(crate) trait Operand<S: Simd, Register> {
    fn register(self, simd: S) -> Register;
}

macro_rules! lanes {
    (
        $name:ident of $scalar:ident in $register:ident, $splat:ident;
        operators { $($trait:ident $method:ident $operation:ident),* }
        methods { $($own:ident $pulp:ident $result:ident),* }
    ) => {
        impl<S: Simd> Operand<S, S::$register> for $name<S> {
            #[inline(always)]
            fn register(self, _: S) -> S::$register {
                self.register
            }
        }

        impl<S: Simd> Operand<S, S::$register> for $scalar {
            #[inline(always)]
            fn register(self, simd: S) -> S::$register {
                simd.$splat(self)
            }
        }

        impl<S: Simd> Deref for $name<S> {
            type Target = [$scalar];
            #[inline(always)]
            fn deref(&self) -> &[$scalar] {
                cast_slice(from_ref(&self.register))
            }
        }

        impl<S: Simd> DerefMut for $name<S> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut [$scalar] {
                cast_slice_mut(from_mut(&mut self.register))
            }
        }

        $(impl<S: Simd, T: Operand<S, S::$register>> $trait<T> for $name<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self { register: self.simd.$operation(self.register, other.register(self.simd)), ..self }
            }
        })*

        impl<S: Simd> $name<S> {
            #[inline(always)]
            fn new(simd: S, register: S::$register) -> Self {
                Self { simd, register, _aligned: [] }
            }

            #[inline(always)]
            pub(crate) fn splat(simd: S, value: $scalar) -> Self {
                Self::new(simd, simd.$splat(value))
            }

            $(#[inline(always)]
            pub(crate) fn $own(self, other: impl Operand<S, S::$register>) -> $result<S> {
                $result::new(self.simd, self.simd.$pulp(self.register, other.register(self.simd)))
            })*
        }
    };
}

lanes! {
    Floats of f32 in f32s, splat_f32s;
    operators { Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s }
    methods {
        min min_f32s Floats, max max_f32s Floats,
        equals equal_f32s Mask, below less_than_f32s Mask, at_most less_than_or_equal_f32s Mask, above greater_than_f32s Mask
    }
}

lanes! {
    Words of u32 in u32s, splat_u32s;
    operators {
        Add add add_u32s, Sub sub sub_u32s, BitAnd bitand and_u32s, BitOr bitor or_u32s, BitXor bitxor xor_u32s,
        Shl shl wrapping_dyn_shl_u32s, Shr shr wrapping_dyn_shr_u32s
    }
    methods { equals equal_u32s Mask, below less_than_u32s Mask }
}

macro_rules! logic {
    ($($trait:ident $method:ident $operation:ident),*) => {$(
        impl<S: Simd> $trait for Mask<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { register: self.simd.$operation(self.register, other.register), ..self }
            }
        }
    )*};
}
logic!(BitAnd bitand and_m32s, BitOr bitor or_m32s, BitXor bitxor xor_m32s);

impl<S: Simd> Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self { register: self.simd.not_m32s(self.register), ..self }
    }
}

impl<S: Simd, T: Operand<S, S::f32s>> AddAssign<T> for Floats<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl<S: Simd> Neg for Floats<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { register: self.simd.neg_f32s(self.register), ..self }
    }
}

impl<S: Simd> Floats<S> {
    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self { register: self.simd.abs_f32s(self.register), ..self }
    }

    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        Self { register: self.simd.sqrt_f32s(self.register), ..self }
    }

    /// The same bits.
    #[inline(always)]
    pub(crate) fn words(self) -> Words<S> {
        Words::new(self.simd, cast(self.register))
    }

    #[inline(always)]
    pub(crate) fn truncated(self) -> Words<S> {
        Words::new(self.simd, self.simd.truncate(self.register))
    }
}

impl<S: Simd> Words<S> {
    /// The same bits.
    #[inline(always)]
    pub(crate) fn floats(self) -> Floats<S> {
        Floats::new(self.simd, cast(self.register))
    }

    /// The lanes that have any of these bits.
    #[inline(always)]
    pub(crate) fn has(self, bits: u32) -> Mask<S> {
        !(self & bits).equals(0)
    }

    /// As a signed integer.
    #[inline(always)]
    pub(crate) fn converted(self) -> Floats<S> {
        Floats::new(self.simd, self.simd.convert(self.register))
    }
}

/// What a mask can choose between.
pub(crate) trait Choice<S: Simd> {
    fn choose(mask: Mask<S>, chosen: Self, other: Self) -> Self;
}

/// Lets a mask choose between two of a struct, field by field.
macro_rules! choice {
    ($name:ident { $($field:ident),* }) => {
        impl<S: Simd> Choice<S> for $name<S> {
            #[inline(always)]
            fn choose(mask: Mask<S>, chosen: Self, other: Self) -> Self {
                Self { $($field: mask.select(chosen.$field, other.$field)),* }
            }
        }
    };
}
pub(crate) use choice;

impl<S: Simd> Choice<S> for Floats<S> {
    #[inline(always)]
    fn choose(mask: Mask<S>, chosen: Self, other: Self) -> Self {
        Self { register: mask.simd.select_f32s(mask.register, chosen.register, other.register), ..chosen }
    }
}

impl<S: Simd> Choice<S> for Words<S> {
    #[inline(always)]
    fn choose(mask: Mask<S>, chosen: Self, other: Self) -> Self {
        mask.select(chosen.floats(), other.floats()).words()
    }
}

impl<S: Simd> Choice<S> for Mask<S> {
    #[inline(always)]
    fn choose(mask: Self, chosen: Self, other: Self) -> Self {
        mask & chosen | !mask & other
    }
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    fn new(simd: S, register: S::m32s) -> Self {
        Self { simd, register }
    }

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: bool) -> Self {
        Words::splat(simd, value.into()).equals(1)
    }

    #[inline(always)]
    pub(crate) fn select<T: Choice<S>>(self, chosen: T, other: T) -> T {
        T::choose(self, chosen, other)
    }

    /// `bits` where it holds, else zero.
    #[inline(always)]
    pub(crate) fn bits_where(self, bits: u32) -> Words<S> {
        self.select(Words::splat(self.simd, bits), Words::splat(self.simd, 0))
    }

    /// A bit for each lane.
    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.simd.bits(self.register)
    }

    #[inline(always)]
    pub(crate) fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    pub(crate) fn all(self) -> bool {
        self.bits() == (1 << S::LANES) - 1
    }

    /// Those in which it holds.
    #[inline(always)]
    pub(crate) fn lanes(self) -> impl Iterator<Item = usize> {
        let mut bits = self.bits();
        std::iter::from_fn(move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % S::LANES);
            bits &= bits.wrapping_sub(1);
            lane
        })
    }
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// `value` where the mask holds, else zero.
#[inline(always)]
pub(crate) fn only<S: Simd>(mask: Mask<S>, value: Floats<S>) -> Floats<S> {
    mask.select(value, splat(mask.simd, 0.0))
}
