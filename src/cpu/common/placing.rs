//! Whether two boxes are apart, by the axes that could part them.

use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::Poses;

/// Two boxes, each in the other's frame, and their overlaps along the six face normals.
pub(in crate::cpu) struct Placing<S: Simd> {
    pub half_a: Vectors<S>,
    pub half_b: Vectors<S>,
    pub b_in_a: Matrices<S>,
    pub centre_a: Vectors<S>,
    pub centre_b: Vectors<S>,
    pub overlaps_a: Vectors<S>,
    pub overlaps_b: Vectors<S>,
    pub size: Floats<S>,
}

impl<S: Simd> Placing<S> {
    #[inline(always)]
    pub(in crate::cpu) fn new(a: &Poses<S>, b: &Poses<S>, apart: Vectors<S>) -> Self {
        let (half_a, half_b, into_a) = (a.half * CLEARANCE, b.half * CLEARANCE, a.orientation.conjugate());
        let (b_in_a, centre_b) = (into_a.after(b.orientation).axes(), into_a.rotate(apart));
        let a_in_b = b_in_a.transposed();
        let centre_a = -a_in_b.times(centre_b);
        Self {
            half_a,
            half_b,
            b_in_a,
            centre_a,
            centre_b,
            overlaps_a: half_a + b_in_a.abs().times(half_b) - centre_b.abs(),
            overlaps_b: half_b + a_in_b.abs().times(half_a) - centre_a.abs(),
            size: half_a.greatest().min(half_b.greatest()) * 2.0,
        }
    }

    #[inline(always)]
    pub(super) fn least_overlap(&self) -> Floats<S> {
        self.overlaps_a.least().min(self.overlaps_b.least())
    }

    /// How far the overlap is short of being more than a sliver.
    #[inline(always)]
    fn chamfer_gap(&self) -> Floats<S> {
        self.size * CHAMFER - self.overlaps_a.median().min(self.overlaps_b.median())
    }

    #[inline(always)]
    pub(in crate::cpu) fn is_parted(&self) -> Mask<S> {
        self.least_overlap().at_most(0.0) | self.chamfer_gap().above(0.0)
    }

    /// No more than the gap along the best of the nine axes across two edges, less the faces' lips.
    #[inline(always)]
    fn edge_gap(&self) -> Floats<S> {
        let mut gap = splat(self.size.simd, 0.0);
        for edge in 0..3 {
            gap = gap.max(-scaled_overlaps([self.half_a, self.half_b], &self.b_in_a, self.centre_b, edge).least());
        }
        gap - self.size * (4.0 * LIP)
    }

    /// Which pairs surely do not touch, and their `Manifolds::gap`.
    ///
    /// A turn t of either box changes an overlap by at most t times the span of the two. The displacement bounds count it as
    /// SWEEP t times its own half-diagonal, so the gap is scaled down where that is less.
    #[inline(always)]
    pub(in crate::cpu) fn clearance(&self) -> (Mask<S>, Floats<S>) {
        let (radius_a, radius_b) = (self.half_a.length(), self.half_b.length());
        let span = self.centre_b.length() + radius_a + radius_b;
        let gap = (-self.least_overlap()).max(self.chamfer_gap()).max(self.edge_gap()) - span * ROUNDING;
        let scale = (radius_a.min(radius_b) * SWEEP / span).min(1.0) * 0.5;
        (self.is_parted() | gap.above(0.0), gap * scale)
    }
}

/// The overlaps along the axes across one of b's edges and each of a's, each times the sine of the angle between the edges.
/// b's axes and centre are in a's frame.
#[inline(always)]
pub(super) fn scaled_overlaps<S: Simd>(
    [a, b]: [Vectors<S>; 2],
    axes: &Matrices<S>,
    centre: Vectors<S>,
    edge: usize,
) -> Vectors<S> {
    let (next, last, half, along) = ((edge + 1) % 3, (edge + 2) % 3, [b.x, b.y, b.z], axes.0[edge].abs());
    let of_a = Vectors {
        x: a.y * along.z + a.z * along.y,
        y: a.z * along.x + a.x * along.z,
        z: a.x * along.y + a.y * along.x,
    };
    let of_b = axes.0[last].abs() * half[next] + axes.0[next].abs() * half[last];
    of_a + of_b - axes.0[edge].cross(centre).abs()
}
