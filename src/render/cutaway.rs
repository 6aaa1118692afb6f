//! A plane through the rider, in front of which nothing is drawn.

use super::{Camera, Facts};
use glam::Vec3;

/// From steeper than this, in degrees, the cut is level.
const STEEP: f32 = 60.0;

pub(crate) struct Cutaway {
    /// Toward the camera. It is one of the world's axes, so that the cut runs between the rows of a pile.
    pub normal: Vec3,
    /// The body that it passes through. With none, it passes through the scene's middle.
    pub body: Option<u32>,
}

impl Cutaway {
    pub(crate) fn new(facts: &Facts, camera: &Camera) -> Self {
        let back = camera.axes().z_axis;
        let axis = match camera.angles[1].abs() > STEEP {
            true => Vec3::Y,
            false if back.x.abs() > back.z.abs() => Vec3::X,
            false => Vec3::Z,
        };
        Self { normal: axis * back.dot(axis).signum(), body: facts.rider.or(camera.followed) }
    }

    /// Its twin is `is_cut_away` in cull.wgsl.
    #[cfg(feature = "viewer")]
    pub(crate) fn hides(&self, facts: &Facts, instances: &[crate::model::layout::Instance], id: u32) -> bool {
        use super::uniforms::{CUT_ABOVE, CUT_BELOW};
        let centre =
            self.body.and_then(|id| instances.get(id as usize)).map_or(facts.start.middle(), |own| own.position);
        let is_rider = facts.rider.is_some_and(|first| id.wrapping_sub(first) < facts.rider_bodies);
        let body = &instances[id as usize];
        let of_box = (body.orientation.conjugate() * self.normal).abs().dot(body.half);
        let (away, reach) = (body.position - centre, if body.shape == 1 { body.half.x } else { of_box });
        !is_rider
            && self.body != Some(id)
            && away.dot(self.normal) > reach * if away.y > 0.0 { -CUT_ABOVE } else { CUT_BELOW }
    }
}
