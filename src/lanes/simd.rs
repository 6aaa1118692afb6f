//! The instruction sets, chosen at run time, and what the kernels need of each beyond pulp's own operations.
//!
//! Only code that is inlined into `vectorised!` gets the wide instructions. So every function in the kernels is
//! `#[inline(always)]`, and they loop where other code would pass a closure.

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};
use std::slice::{from_mut, from_ref};

/// In the widest register.
pub(crate) const MOST_LANES: usize = 16;

/// Four words of each lane's record.
pub(crate) type Rows = [[f32; 4]; MOST_LANES];

/// Evaluates `$work` with the instructions of a `pulp::Arch`, or of a `Simd` that is already chosen.
macro_rules! vectorised {
    ($arch:expr, $simd:ident => $work:expr) => {
        match $arch {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => vectorised!($simd => $work),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => vectorised!($simd => $work),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => vectorised!($simd => $work),
            _ => {
                let $simd = pulp::Scalar::new();
                vectorised!($simd => $work)
            }
        }
    };
    ($simd:expr => $work:expr) => {
        $crate::lanes::simd::inlined($simd, #[inline(always)] || $work)
    };
}
pub(crate) use vectorised;

/// The bound makes the closure `FnOnce` alone. Any other kind is called through a shim, which is not inlined.
#[inline(always)]
pub(crate) fn inlined<S: Simd, T>(simd: S, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}

#[inline(always)]
fn each<A: Pod, B: Pod, From: Pod, To: Pod>(register: From, convert: impl Fn(A) -> B) -> To {
    let mut result = To::zeroed();
    for (to, from) in cast_slice_mut(from_mut(&mut result)).iter_mut().zip(cast_slice(from_ref(&register))) {
        *to = convert(*from);
    }
    result
}

/// The defaults go lane by lane.
pub(crate) trait Simd: pulp::Simd {
    const LANES: usize = Self::F32_LANES;
    /// Has the alignment of a register, which pulp's own types lack.
    type Aligned: Copy + Send + Sync;

    /// Asks for the cache line at an address, which need not be valid.
    #[inline(always)]
    fn fetch_line(self, _address: *const i8) {}

    /// A bit for each lane.
    #[inline(always)]
    fn bits(self, mask: Self::m32s) -> u32 {
        let ones = self.select_u32s(mask, self.splat_u32s(1), self.splat_u32s(0));
        cast_slice::<_, u32>(from_ref(&ones)).iter().rev().fold(0, |bits, one| bits << 1 | one)
    }

    /// Toward zero, to an i32.
    #[inline(always)]
    fn truncate(self, floats: Self::f32s) -> Self::u32s {
        each(floats, |float: f32| float as i32)
    }

    /// From an i32.
    #[inline(always)]
    fn convert(self, words: Self::u32s) -> Self::f32s {
        each(words, |word: i32| word as f32)
    }

    /// A register for each of the four words.
    #[inline(always)]
    fn columns(self, rows: &Rows) -> [Self::f32s; 4] {
        let mut columns = <[Self::f32s; 4]>::zeroed();
        for (at, word) in cast_slice_mut(&mut columns).iter_mut().enumerate() {
            *word = rows[at % Self::LANES][at / Self::LANES];
        }
        columns
    }

    #[inline(always)]
    fn rows(self, columns: [Self::f32s; 4]) -> Rows {
        let mut rows = Rows::zeroed();
        for (at, word) in cast_slice(&columns).iter().enumerate() {
            rows[at % Self::LANES][at / Self::LANES] = *word;
        }
        rows
    }
}

impl Simd for pulp::Scalar {
    type Aligned = f32;
}

#[cfg(target_arch = "aarch64")]
impl Simd for pulp::aarch64::Neon {
    type Aligned = u128;
}

/// Transposes each quartet of lanes across four registers.
#[cfg(target_arch = "x86_64")]
macro_rules! transposed {
    ($registers:expr, $set:expr, $low:ident, $high:ident, $shuffle:ident) => {{
        let ([a, b, c, d], set) = ($registers, $set);
        let (low, next_low, high, next_high) = (set.$low(a, b), set.$low(c, d), set.$high(a, b), set.$high(c, d));
        [
            set.$shuffle::<0x44>(low, next_low),
            set.$shuffle::<0xee>(low, next_low),
            set.$shuffle::<0x44>(high, next_high),
            set.$shuffle::<0xee>(high, next_high),
        ]
    }};
}

#[cfg(target_arch = "x86_64")]
impl Simd for pulp::x86::V3 {
    type Aligned = std::arch::x86_64::__m256;

    #[inline(always)]
    fn fetch_line(self, address: *const i8) {
        self.sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }

    #[inline(always)]
    fn bits(self, mask: Self::m32s) -> u32 {
        self.avx._mm256_movemask_ps(cast(mask)) as u32
    }

    #[inline(always)]
    fn truncate(self, floats: Self::f32s) -> Self::u32s {
        cast(self.avx._mm256_cvttps_epi32(cast(floats)))
    }

    #[inline(always)]
    fn convert(self, words: Self::u32s) -> Self::f32s {
        cast(self.avx._mm256_cvtepi32_ps(cast(words)))
    }

    #[inline(always)]
    fn columns(self, rows: &Rows) -> [Self::f32s; 4] {
        let mut registers = [Zeroable::zeroed(); 4];
        for lane in 0..4 {
            registers[lane] = self.avx._mm256_setr_m128(cast(rows[lane]), cast(rows[lane + 4]));
        }
        cast(transposed!(registers, self.avx, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps))
    }

    #[inline(always)]
    fn rows(self, columns: [Self::f32s; 4]) -> Rows {
        let registers = transposed!(cast(columns), self.avx, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps);
        let mut rows = Rows::zeroed();
        for lane in 0..4 {
            rows[lane] = cast(self.avx._mm256_castps256_ps128(registers[lane]));
            rows[lane + 4] = cast(self.avx._mm256_extractf128_ps::<1>(registers[lane]));
        }
        rows
    }
}

#[cfg(target_arch = "x86_64")]
impl Simd for pulp::x86::V4 {
    type Aligned = std::arch::x86_64::__m512;

    #[inline(always)]
    fn fetch_line(self, address: *const i8) {
        self.sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }

    #[inline(always)]
    fn bits(self, mask: Self::m32s) -> u32 {
        mask.0.into()
    }

    #[inline(always)]
    fn truncate(self, floats: Self::f32s) -> Self::u32s {
        cast(self.avx512f._mm512_cvttps_epi32(cast(floats)))
    }

    #[inline(always)]
    fn convert(self, words: Self::u32s) -> Self::f32s {
        cast(self.avx512f._mm512_cvtepi32_ps(cast(words)))
    }

    #[inline(always)]
    fn columns(self, rows: &Rows) -> [Self::f32s; 4] {
        let (mut registers, set) = ([Zeroable::zeroed(); 4], self.avx512f);
        for lane in 0..4 {
            let half = set._mm512_insertf32x4::<1>(set._mm512_broadcast_f32x4(cast(rows[lane])), cast(rows[lane + 4]));
            let most = set._mm512_insertf32x4::<2>(half, cast(rows[lane + 8]));
            registers[lane] = set._mm512_insertf32x4::<3>(most, cast(rows[lane + 12]));
        }
        cast(transposed!(registers, set, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps))
    }

    #[inline(always)]
    fn rows(self, columns: [Self::f32s; 4]) -> Rows {
        let (mut rows, set) = (Rows::zeroed(), self.avx512f);
        let registers = transposed!(cast(columns), set, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps);
        for lane in 0..4 {
            rows[lane] = cast(set._mm512_castps512_ps128(registers[lane]));
            rows[lane + 4] = cast(set._mm512_extractf32x4_ps::<1>(registers[lane]));
            rows[lane + 8] = cast(set._mm512_extractf32x4_ps::<2>(registers[lane]));
            rows[lane + 12] = cast(set._mm512_extractf32x4_ps::<3>(registers[lane]));
        }
        rows
    }
}
