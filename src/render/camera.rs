//! A camera that orbits a point.

use super::Extent;
use glam::{BVec3, EulerRot, Mat3, Vec2, Vec3};

/// The tangent of half the field of view, across the picture's shorter side.
const SLOPE: f32 = 0.3;
/// What is framed leaves this much room round it.
const MARGIN: f32 = 1.12;
/// A followed body is seen from this many times its diagonal.
const FOLLOWING_DISTANCE: f32 = 5.5;
/// In m.
pub(crate) const DISTANCES: [f32; 2] = [1e-4, 1e8];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Viewpoint {
    /// From above and to one side
    #[default]
    Slant,
    /// Along -z, so that x runs to the right
    Side,
    /// From straight above
    Top,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    /// What it looks at: from the centre of the followed body, or else from the origin.
    pub aim: Vec3,
    pub followed: Option<u32>,
    pub distance: f32,
    /// In degrees: its turn about y from the side view, its angle above the horizon, and its turn about its own axis.
    pub angles: [f32; 3],
}

/// The tangents of half the field of view, across and up, for this width over height.
pub(super) fn slopes(aspect: f32) -> Vec2 {
    SLOPE * Vec2::new(aspect, 1.0) / aspect.min(1.0)
}

impl Viewpoint {
    pub(crate) fn angles(self) -> [f32; 3] {
        match self {
            Self::Slant => [25.0, 22.0, 0.0],
            Self::Side => [0.0, 3.0, 0.0],
            Self::Top => [0.0, 90.0, 0.0],
        }
    }
}

impl Camera {
    pub(crate) fn new(angles: [f32; 3]) -> Self {
        Self { aim: Vec3::ZERO, followed: None, distance: 1.0, angles }
    }

    /// Right, up and back.
    pub(super) fn axes(&self) -> Mat3 {
        let [turn, tilt, roll] = self.angles.map(f32::to_radians);
        Mat3::from_euler(EulerRot::YXZ, turn, -tilt, roll)
    }

    /// The spacing of the ground's lines: a power of ten.
    pub(super) fn grid(&self) -> f32 {
        10_f32.powf((self.distance / 5.0).log10().floor())
    }

    /// Comes as near as still shows all of `extent`.
    pub(crate) fn frame(&mut self, extent: Extent, aspect: f32) {
        (self.aim, self.followed) = (extent.middle(), None);
        let corner =
            |bits: u32| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), extent.high, extent.low);
        let needs = (0..8).map(|bits| self.axes().transpose() * (corner(bits) - self.aim));
        let needs = needs.map(|point| point.z + MARGIN * (point.truncate().abs() / slopes(aspect)).max_element());
        self.distance = needs.fold(DISTANCES[0], f32::max);
    }

    pub(crate) fn follow(&mut self, id: u32, size: [f64; 3]) {
        let diagonal = glam::DVec3::from(size).length() as f32;
        (self.aim, self.followed, self.distance) = (Vec3::ZERO, Some(id), FOLLOWING_DISTANCE * diagonal);
    }

    pub(crate) fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(DISTANCES[0], DISTANCES[1]);
    }

    /// From the aim to where a place in the picture is, at the aim's distance. The picture spans -1 to 1, with y up.
    #[cfg(feature = "viewer")]
    pub(crate) fn offset(&self, place: Vec2, aspect: f32) -> Vec3 {
        self.axes() * (place * slopes(aspect) * self.distance).extend(0.0)
    }

    /// From the aim to the camera.
    #[cfg(feature = "viewer")]
    pub(crate) fn eye(&self) -> Vec3 {
        self.axes().z_axis * self.distance
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn framing_shows_every_corner_and_wastes_no_room(
            angles in prop::array::uniform3(-180_f32..180.0),
            size in prop::array::uniform3(0.01_f32..100.0),
            aspect in 0.3_f32..3.0,
        ) {
            let (mut camera, low) = (Camera::new(angles), Vec3::new(5.0, -2.0, 1.0));
            camera.frame(Extent { low, high: low + Vec3::from(size) }, aspect);
            let furthest_out = (0..8).map(|bits| {
                let corner = low + Vec3::from(size) * Vec3::from([0, 1, 2].map(|axis| (bits >> axis & 1) as f32));
                let seen = camera.axes().transpose() * (corner - camera.aim);
                (seen.truncate().abs() / slopes(aspect)).max_element() / (camera.distance - seen.z)
            });
            prop_assert!((furthest_out.fold(0.0, f32::max) * MARGIN - 1.0).abs() < 1e-2);
        }
    }
}
