//! A convex polygon in space, and its parts on one side of a plane.

use glam::Vec3A;

/// A square that has been cut thirteen times, and one to spare.
const MOST_CORNERS: usize = 18;

#[derive(Clone, Copy)]
pub(super) struct Polygon {
    corners: [Vec3A; MOST_CORNERS],
    count: usize,
}

impl Polygon {
    #[inline(always)]
    pub(super) fn new(corners: &[Vec3A]) -> Self {
        let mut polygon = Self { corners: [Vec3A::ZERO; MOST_CORNERS], count: corners.len() };
        polygon.corners[..corners.len()].copy_from_slice(corners);
        polygon
    }

    #[inline(always)]
    pub(super) fn corners(&self) -> &[Vec3A] {
        &self.corners[..self.count]
    }

    /// Keeps the points p with `direction . p <= limit`.
    #[inline(always)]
    pub(super) fn cut(&mut self, direction: Vec3A, limit: f32) {
        if self.corners().iter().any(|corner| corner.dot(direction) > limit) {
            self.cut_through(direction, limit);
        }
    }

    /// A convex polygon gains at most one corner, so the new ones overwrite only those that have been read.
    fn cut_through(&mut self, direction: Vec3A, limit: f32) {
        let count = std::mem::take(&mut self.count).min(MOST_CORNERS - 1);
        let (mut tail, mut head) = (self.corners[count - 1], self.corners[0]);
        let mut from = tail.dot(direction) - limit;
        for at in 1..=count {
            let (next, to) = (self.corners[at], head.dot(direction) - limit);
            if (from <= 0.0) != (to <= 0.0) {
                // From the nearer end, which rounds less.
                let (near, far, share) = if from.abs() < to.abs() { (tail, head, from) } else { (head, tail, -to) };
                self.push(near + (far - near) * (share / (from - to)), at);
            }
            if to <= 0.0 {
                self.push(head, at);
            }
            (tail, head, from) = (head, next, to);
        }
    }

    /// In a place up to `last`. Only rounding along a line of corners could ask for more.
    #[inline(always)]
    fn push(&mut self, corner: Vec3A, last: usize) {
        let at = self.count.min(last);
        (self.corners[at], self.count) = (corner, at + 1);
    }

    /// The corners and the area of each triangle of a fan.
    #[inline(always)]
    pub(super) fn fan(&self) -> impl Iterator<Item = ([Vec3A; 3], f32)> {
        (2..self.count).map(|at| {
            let (a, b, c) = (self.corners[0], self.corners[at - 1], self.corners[at]);
            ([a, b, c], 0.5 * (b - a).cross(c - b).length())
        })
    }

    pub(super) fn area(&self) -> f32 {
        self.fan().map(|triangle| triangle.1).sum()
    }
}
