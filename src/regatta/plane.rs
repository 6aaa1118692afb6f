//! Angles and hulls on the water.

use super::records::*;
use glam::Vec2;

/// From minus to plus a half turn.
pub(super) fn wrapped(angle: f32) -> f32 {
    angle - 2.0 * HALF_TURN * (angle / (2.0 * HALF_TURN) + 0.5).floor()
}

pub(super) fn toward(angle: f32) -> Vec2 {
    Vec2::new(angle.cos(), angle.sin())
}

/// WGSL leaves the angle of a zero undefined.
pub(super) fn angle_of(vector: Vec2) -> f32 {
    vector.y.atan2(vector.x + 1e-12)
}

/// Along a unit vector, and to its left.
pub(super) fn seen_along(axis: Vec2, vector: Vec2) -> Vec2 {
    Vec2::new(axis.dot(vector), axis.perp_dot(vector))
}

/// 1 or -1.
pub(super) fn side_of(value: f32) -> f32 {
    if value < 0.0 { -1.0 } else { 1.0 }
}

/// A step of at most this size toward a goal.
pub(super) fn stepped(value: f32, goal: f32, most: f32) -> f32 {
    value + (goal - value).clamp(-most, most)
}

/// How far a hull reaches from its centre along a unit vector.
pub(super) fn hull_reach(heading: Vec2, direction: Vec2) -> f32 {
    seen_along(heading, direction).abs().dot(Vec2::new(HALF_LENGTH, HALF_BEAM))
}

/// To a point from the nearest on an edge of the bank.
pub(super) fn from_edge(course: &Course, edge: u32, point: Vec2) -> Vec2 {
    let (start, end) = (course.bank[edge as usize], course.bank[((edge + 1) % course.bank_count) as usize]);
    point - start - (end - start) * ((point - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0)
}

/// The true wind's angle off the bow: positive over the port side.
pub(super) fn off_wind(boat: &Boat) -> f32 {
    angle_of(seen_along(boat.heading, -boat.wind))
}
