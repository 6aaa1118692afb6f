//! Eight floats to a register, and the moves between them and the records that the passes share.
//!
//! Only code that is inlined into `vectorised!` gets the wide instructions, so every function here and in the kernels
//! is `#[inline(always)]`, and they loop where other code would pass a closure.

use bytemuck::Pod;
pub(super) use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x8, mask32x8, u32x8};

pub(super) const LANES: usize = 8;

pub(super) type Floats<S> = f32x8<S>;
pub(super) type Integers<S> = i32x8<S>;
pub(super) type Words<S> = u32x8<S>;
pub(super) type Mask<S> = mask32x8<S>;
/// The index of each lane's record. Spare lanes repeat the last.
pub(super) type Picks = [usize; LANES];

/// Evaluates `$work` with the widest instructions of `$level` that fit eight lanes. Each choice is a copy of the code,
/// so on x86 there are two and not the crate's four.
macro_rules! vectorised {
    ($level:expr, $simd:ident => $work:expr) => {
        std::cfg_select! {
            target_arch = "x86_64" => match ($level.as_avx2(), $level.as_sse2()) {
                (Some($simd), _) => $simd.vectorize(#[inline(always)] || $work),
                (None, Some($simd)) => $simd.vectorize(#[inline(always)] || $work),
                (None, None) => unreachable!("every x86-64 has SSE2"),
            },
            _ => fearless_simd::dispatch!($level, $simd => $work),
        }
    };
}
pub(super) use vectorised;

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// The lanes that have any of these bits.
#[inline(always)]
pub(super) fn has<S: Simd>(flags: Words<S>, bits: u32) -> Mask<S> {
    !(flags & bits).simd_eq(0)
}

/// `bits` where the mask holds, else zero.
#[inline(always)]
pub(super) fn flag<S: Simd>(mask: Mask<S>, bits: u32) -> Words<S> {
    mask.to_vector().bitcast::<Words<S>>() & bits
}

/// `value` where the mask holds, else zero.
#[inline(always)]
pub(super) fn only<S: Simd>(mask: Mask<S>, value: Floats<S>) -> Floats<S> {
    (value.bitcast::<Integers<S>>() & mask.to_vector()).bitcast()
}

/// The lanes in which the mask holds.
#[inline(always)]
pub(super) fn lanes_of<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask();
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// From one to eight indices.
#[inline(always)]
pub(super) fn picks(indices: &[u32]) -> Picks {
    let mut picks = [0; LANES];
    match indices.first_chunk::<LANES>() {
        Some(whole) => (0..LANES).for_each(|lane| picks[lane] = whole[lane] as usize),
        None => (0..LANES).for_each(|lane| picks[lane] = indices[lane.min(indices.len() - 1)] as usize),
    }
    picks
}

#[inline(always)]
pub(super) fn picked<'a, T>(records: &'a [T], picks: &Picks) -> [&'a T; LANES] {
    let mut picked = [&records[picks[0]]; LANES];
    for lane in 1..LANES {
        picked[lane] = &records[picks[lane]];
    }
    picked
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn transpose_avx2(avx2: Avx2, rows: [[f32; 8]; 4]) -> [[f32; 8]; 4] {
        use std::arch::x86_64::*;
        let [a, b, c, d]: [__m256; 4] = bytemuck::cast(rows);
        let (low, high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (next_low, next_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        bytemuck::cast([
            _mm256_shuffle_ps::<0x44>(low, next_low),
            _mm256_shuffle_ps::<0xee>(low, next_low),
            _mm256_shuffle_ps::<0x44>(high, next_high),
            _mm256_shuffle_ps::<0xee>(high, next_high),
        ])
    }
);

#[inline(always)]
fn transpose_quarter<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((low, high), (next_low, next_high)) = (a.interleave(c), b.interleave(d));
    [low.zip_low(next_low), low.zip_high(next_low), high.zip_low(next_high), high.zip_high(next_high)]
}

/// Transposes the low halves of four registers, and the high halves.
#[inline(always)]
fn transpose<S: Simd>(simd: S, [a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = transpose_avx2(avx2, [*a, *b, *c, *d]);
        return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
    }
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let (low, high) = (transpose_quarter([a.0, b.0, c.0, d.0]), transpose_quarter([a.1, b.1, c.1, d.1]));
    [low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2]), low[3].combine(high[3])]
}

/// Four words of a record, from the byte `offset`.
#[inline(always)]
fn row<S: Simd, T: Pod>(simd: S, record: &T, offset: usize) -> f32x4<S> {
    bytemuck::pod_read_unaligned::<[f32; 4]>(&bytemuck::bytes_of(record)[offset..offset + 16]).simd_into(simd)
}

#[inline(always)]
fn set_row<S: Simd, T: Pod>(record: &mut T, offset: usize, row: f32x4<S>) {
    bytemuck::bytes_of_mut(record)[offset..offset + 16].copy_from_slice(bytemuck::bytes_of(&*row));
}

/// Four words of each record, from the byte `offset`: a register for each word.
#[inline(always)]
pub(super) fn read<S: Simd, T: Pod>(simd: S, records: &[&T; LANES], offset: usize) -> [Floats<S>; 4] {
    let mut rows = [splat(simd, 0.0); 4];
    for lane in 0..4 {
        rows[lane] = row(simd, records[lane], offset).combine(row(simd, records[lane + 4], offset));
    }
    transpose(simd, rows)
}

/// The reverse of `read`. Of lanes with the same index, the first is kept.
#[inline(always)]
pub(super) fn write<S: Simd, T: Pod>(simd: S, records: &mut [T], picks: &Picks, offset: usize, words: [Floats<S>; 4]) {
    let rows = transpose(simd, words);
    for lane in (0..4).rev() {
        set_row(&mut records[picks[lane + 4]], offset, rows[lane].split().1);
    }
    for lane in (0..4).rev() {
        set_row(&mut records[picks[lane]], offset, rows[lane].split().0);
    }
}
