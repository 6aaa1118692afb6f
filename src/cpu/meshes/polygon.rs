//! A convex polygon in space, and its parts on one side of a plane.

use glam::Vec3;

/// A square that has been cut thirteen times, and one to spare.
const MOST_CORNERS: usize = 18;

#[derive(Clone, Copy)]
pub(super) struct Polygon {
    corners: [Vec3; MOST_CORNERS],
    count: usize,
}

impl Polygon {
    /// With this centre, and these two half-sides.
    pub(super) fn rectangle(centre: Vec3, first: Vec3, second: Vec3) -> Self {
        let mut corners = [Vec3::ZERO; MOST_CORNERS];
        corners[..4].copy_from_slice(&[
            centre - first - second,
            centre + first - second,
            centre + first + second,
            centre - first + second,
        ]);
        Self { corners, count: 4 }
    }

    /// Keeps the points p with `direction . p <= limit`.
    pub(super) fn cut(&mut self, direction: Vec3, limit: f32) {
        if self.corners[..self.count].iter().all(|corner| corner.dot(direction) <= limit) {
            return;
        }
        let (old, count) = (self.corners, std::mem::take(&mut self.count));
        let mut tail = old[count - 1];
        for &head in &old[..count] {
            let [from, to] = [tail, head].map(|corner| corner.dot(direction) - limit);
            if (from <= 0.0) != (to <= 0.0) {
                // From the nearer end, which rounds less.
                self.push(if from.abs() < to.abs() {
                    tail + (head - tail) * (from / (from - to))
                } else {
                    head + (tail - head) * (to / (to - from))
                });
            }
            if to <= 0.0 {
                self.push(head);
            }
            tail = head;
        }
    }

    fn push(&mut self, corner: Vec3) {
        self.corners[self.count.min(MOST_CORNERS - 1)] = corner;
        self.count = MOST_CORNERS.min(self.count + 1);
    }

    /// The corners and the area of each triangle of a fan.
    pub(super) fn fan(&self) -> impl Iterator<Item = ([Vec3; 3], f32)> {
        (2..self.count).map(|at| {
            let [a, b, c] = [0, at - 1, at].map(|at| self.corners[at]);
            ([a, b, c], 0.5 * (b - a).cross(c - b).length())
        })
    }

    pub(super) fn area(&self) -> f32 {
        self.fan().map(|triangle| triangle.1).sum()
    }
}
