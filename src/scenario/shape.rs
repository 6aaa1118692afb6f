//! The shapes, and the geometry of each.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::f64::consts::{FRAC_PI_4, PI};

/// A body's form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// A cuboid.
    Box,
    /// A ball.
    Sphere,
    /// All that lies below a plane. Only the ground has this shape.
    Plane,
    /// A surface of triangles. Its size is that of the box round it at the start.
    Mesh,
}

/// `size` is the full size along the body's own axes. The ground has none, and nothing is asked of it here. A mesh
/// counts as the box round it.
impl Shape {
    /// Whether it is the same from every side, so that turning it moves no surface.
    pub(crate) fn is_round(self) -> bool {
        self == Self::Sphere
    }

    pub(crate) fn volume(self, size: DVec3) -> f64 {
        match self {
            Self::Sphere => PI / 6.0 * size.x.powi(3),
            Self::Box | Self::Plane | Self::Mesh => size.element_product(),
        }
    }

    pub(crate) fn surface(self, size: DVec3) -> f64 {
        match self {
            Self::Sphere => PI * size.x.powi(2),
            Self::Box | Self::Plane | Self::Mesh => 2.0 * (size.element_product() / size).element_sum(),
        }
    }

    /// Of the ball that holds it.
    pub(crate) fn diameter(self, size: DVec3) -> f64 {
        match self {
            Self::Sphere => size.x,
            Self::Box | Self::Plane | Self::Mesh => size.length(),
        }
    }

    /// The axes along which it is cut if it shatters. A ball's are the world's, so that no fragment's corner lies in the floor.
    pub(crate) fn cutting_axes(self, orientation: DQuat) -> DQuat {
        if self.is_round() { DQuat::IDENTITY } else { orientation }
    }

    /// Whether a line enters it from outside, between `start` and `start + way`. They are in its own axes, from its centre.
    #[cfg(feature = "render")]
    pub(crate) fn is_entered(self, size: DVec3, start: DVec3, way: DVec3) -> bool {
        if self.is_round() {
            let nearest = start + way * (-start.dot(way) / way.length_squared()).clamp(0.0, 1.0);
            return (nearest.length()..start.length()).contains(&(0.5 * size.x));
        }
        let [first, second] = [-0.5, 0.5].map(|side| (size * side - start) / way);
        let entry = first.min(second).max_element();
        entry > 0.0 && entry < first.max(second).min_element().min(1.0)
    }

    /// How far it reaches from its centre along each world axis.
    pub(crate) fn reach(self, size: DVec3, orientation: DQuat) -> DVec3 {
        match self {
            Self::Sphere => size / 2.0,
            Self::Box | Self::Plane | Self::Mesh => DMat3::from_quat(orientation).abs() * size / 2.0,
        }
    }

    /// Its outline's share of the rectangle round it, seen along an axis.
    pub(crate) fn outline_share(self) -> f64 {
        match self {
            Self::Sphere => FRAC_PI_4,
            Self::Box | Self::Plane | Self::Mesh => 1.0,
        }
    }
}
