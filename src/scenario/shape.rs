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
}
/// `size` is the full size along the body's own axes. The ground has none, and nothing is asked of it here.
impl Shape {
    /// Whether it is the same from every side, so that turning it moves no surface.
    pub(crate) fn is_round(self) -> bool {
        self == Self::Sphere
    }

    pub(crate) fn volume(self, size: DVec3) -> f64 {
        match self {
            Self::Sphere => PI / 6.0 * size.x.powi(3),
            Self::Box | Self::Plane => size.element_product(),
        }
    }

    pub(crate) fn surface(self, size: DVec3) -> f64 {
        match self {
            Self::Sphere => PI * size.x.powi(2),
            Self::Box | Self::Plane => 2.0 * (size.element_product() / size).element_sum(),
        }
    }

    /// Of the ball that holds it.
    pub(crate) fn diameter(self, size: DVec3) -> f64 {
        match self {
            Self::Sphere => size.x,
            Self::Box | Self::Plane => size.length(),
        }
    }

    /// The size of the largest cuboid within it.
    pub(crate) fn inscribed(self, size: DVec3) -> DVec3 {
        match self {
            Self::Sphere => size / 3_f64.sqrt(),
            Self::Box | Self::Plane => size,
        }
    }

    /// How far it reaches from its centre along each world axis.
    pub(crate) fn reach(self, size: DVec3, orientation: DQuat) -> DVec3 {
        match self {
            Self::Sphere => size / 2.0,
            Self::Box | Self::Plane => DMat3::from_quat(orientation).abs() * size / 2.0,
        }
    }

    /// Its outline's share of the rectangle round it, seen along an axis.
    pub(crate) fn outline_share(self) -> f64 {
        match self {
            Self::Sphere => FRAC_PI_4,
            Self::Box | Self::Plane => 1.0,
        }
    }
}
