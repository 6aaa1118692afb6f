//! The shapes, and the geometry of each.

use serde::{Deserialize, Serialize};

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
