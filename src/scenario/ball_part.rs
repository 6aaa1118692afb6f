//! The part of a ball that lies within a box, for cutting a ball into fragments. The ball's centre is the origin.

use glam::DVec3;
use itertools::iproduct;

/// Its volume is summed over this many columns each way.
const COLUMNS: u32 = 16;
/// These place a cut to a millionth of the part's length.
const BISECTIONS: u32 = 20;

#[derive(Clone, Copy)]
pub(super) struct BallPart {
    radius: f64,
    /// The corners of the least box round it.
    low: DVec3,
    high: DVec3,
}

impl BallPart {
    pub(super) fn new(radius: f64, low: DVec3, high: DVec3) -> Self {
        let nearest = DVec3::ZERO.clamp(low, high);
        let reach = (nearest * nearest + radius * radius - nearest.length_squared()).max(DVec3::ZERO).map(f64::sqrt);
        Self { radius, low: (-reach).clamp(low, high), high: reach.clamp(low, high) }
    }

    pub(super) fn is_cuboid(&self) -> bool {
        self.low.abs().max(self.high.abs()).length() <= self.radius
    }

    /// The centre of each column along an axis, and its length within the part.
    fn columns(&self, axis: usize) -> Vec<(DVec3, f64)> {
        let column = |(first, second): (u32, u32)| {
            let mut shares = DVec3::ZERO;
            (shares[(axis + 1) % 3], shares[(axis + 2) % 3]) = (first.into(), second.into());
            let mut centre = self.low + (self.high - self.low) * (shares + 0.5) / f64::from(COLUMNS);
            centre[axis] = 0.0;
            let reach = (self.radius * self.radius - centre.length_squared()).max(0.0).sqrt();
            let [start, end] = [-reach, reach].map(|end| end.clamp(self.low[axis], self.high[axis]));
            centre[axis] = start.midpoint(end);
            (centre, end - start)
        };
        iproduct!(0..COLUMNS, 0..COLUMNS).map(column).collect()
    }

    /// Across its longest side, with this share of its volume in the lower part, which comes first.
    pub(super) fn split(&self, share: f64) -> [Self; 2] {
        let axis = (self.high - self.low).max_position();
        let columns = self.columns(axis);
        let below = |at: f64| -> f64 {
            columns.iter().map(|(centre, length)| (at - centre[axis] + 0.5 * length).clamp(0.0, *length)).sum()
        };
        let (wanted, mut range) = (share * below(self.high[axis]), [self.low[axis], self.high[axis]]);
        for _ in 0..BISECTIONS {
            let middle = range[0].midpoint(range[1]);
            range[usize::from(below(middle) >= wanted)] = middle;
        }
        let (mut top, mut bottom) = (self.high, self.low);
        (top[axis], bottom[axis]) = (range[1], range[1]);
        [Self::new(self.radius, self.low, top), Self::new(self.radius, bottom, self.high)]
    }

    /// The centre and size of a cuboid of this volume, as near to the part's centroid as its box allows.
    pub(super) fn as_cuboid(&self, volume: f64) -> (DVec3, DVec3) {
        let whole = self.high - self.low;
        let size = whole * (volume / whole.element_product()).cbrt().min(1.0);
        let sum =
            |(moment, total): (DVec3, f64), (centre, length): (DVec3, f64)| (moment + centre * length, total + length);
        let (moment, total) = self.columns(whole.max_position()).into_iter().fold((DVec3::ZERO, 0.0), sum);
        ((moment / total).max(self.low + 0.5 * size).min(self.high - 0.5 * size), size)
    }
}
