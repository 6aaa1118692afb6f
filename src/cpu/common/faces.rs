//! The faces of a box, numbered from +x, -x, +y to -z, and the seams between fixed boxes.

use crate::lanes::*;
use crate::model::constants::{COVERED, TIE_SHARE};

/// Beyond any box.
pub(super) const FAR: f32 = 1e9;

/// The corner of a box that reaches furthest in this direction.
#[inline(always)]
pub(super) fn corner<S: Simd>(half: Vectors<S>, direction: Vectors<S>) -> Vectors<S> {
    each!(|half, direction| direction.below(0.0).select(-half, half))
}

/// The face on the side of `toward` along the axis of least `depths`. Near ties go to y and then to x.
#[inline(always)]
pub(super) fn nearest_face<S: Simd>(depths: Vectors<S>, toward: Vectors<S>) -> Words<S> {
    let least = depths.least() + depths.least().abs() * TIE_SHARE;
    let [x, y, z] = [toward.x.below(0.0), toward.y.below(0.0), toward.z.below(0.0)];
    depths
        .y
        .at_most(least)
        .select(y.bits_where(1) + 2, depths.x.at_most(least).select(x.bits_where(1), z.bits_where(1) + 4))
}

/// A face's frame is right-handed with z outward, and only permutes and negates.
pub(super) struct Faces<S: Simd> {
    is_x: Mask<S>,
    is_y: Mask<S>,
    sign: Floats<S>,
}

impl<S: Simd> Faces<S> {
    #[inline(always)]
    pub(super) fn new(face: Words<S>) -> Self {
        let (axis, one) = (face >> 1, splat(face.simd, 1.0));
        Self { is_x: axis.equals(0), is_y: axis.equals(1), sign: face.has(1).select(-one, one) }
    }

    /// A vector in the box's axes, in the face's.
    #[inline(always)]
    pub(super) fn local(&self, vector: Vectors<S>) -> Vectors<S> {
        let Vectors { x, y, z } = vector;
        let permuted =
            self.is_x.select(Vectors { x: y, y: z, z: x }, self.is_y.select(Vectors { x: z, y: x, z: y }, vector));
        Vectors { x: permuted.x * self.sign, y: permuted.y, z: permuted.z * self.sign }
    }

    /// The reverse.
    #[inline(always)]
    pub(super) fn in_box(&self, vector: Vectors<S>) -> Vectors<S> {
        let (x, y, z) = (vector.x * self.sign, vector.y, vector.z * self.sign);
        self.is_x
            .select(Vectors { x: z, y: x, z: y }, self.is_y.select(Vectors { x: y, y: z, z: x }, Vectors { x, y, z }))
    }

    #[inline(always)]
    pub(super) fn local_columns(&self, Matrices([x, y, z]): Matrices<S>) -> Matrices<S> {
        Matrices([self.local(x), self.local(y), self.local(z)])
    }
}

/// Whether this point, in a fixed box's axes, is beyond both faces of an edge that a neighbour buries. It is then over
/// that neighbour. The edge along an axis has the bit `4 axis + s + 2 t`, where s and t are 1 on the negative side of
/// the next axis and of the last.
#[inline(always)]
pub(super) fn is_over_seam<S: Simd>(seams: Words<S>, point: Vectors<S>, half: Vectors<S>) -> Mask<S> {
    let (at, beyond) = ([point.x, point.y, point.z], point.abs() - half);
    let (beyond, mut edges) = ([beyond.x, beyond.y, beyond.z], Words::splat(seams.simd, 0));
    for axis in 0..3 {
        let (next, last, first) = ((axis + 1) % 3, (axis + 2) % 3, 1 << (4 * axis));
        let (is_beyond, is_negative) = (beyond[next].min(beyond[last]).above(0.0), at[next].below(0.0));
        let of_positive = is_negative.select(is_beyond.bits_where(2 * first), is_beyond.bits_where(first));
        let of_negative = is_negative.select(is_beyond.bits_where(8 * first), is_beyond.bits_where(4 * first));
        edges = edges | at[last].below(0.0).select(of_negative, of_positive);
    }
    !(edges & seams).equals(0)
}

/// `FAR` along each axis whose face on the side of `toward` is covered, and else zero.
#[inline(always)]
pub(super) fn covered<S: Simd>(seams: Words<S>, toward: Vectors<S>) -> Vectors<S> {
    let far = splat(seams.simd, FAR);
    Vectors {
        x: only(toward.x.below(0.0).select(seams.has(COVERED << 1), seams.has(COVERED)), far),
        y: only(toward.y.below(0.0).select(seams.has(COVERED << 3), seams.has(COVERED << 2)), far),
        z: only(toward.z.below(0.0).select(seams.has(COVERED << 5), seams.has(COVERED << 4)), far),
    }
}
