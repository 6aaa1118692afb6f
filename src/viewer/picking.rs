//! Which body is under the pointer.

use crate::model::layout::Instance;
use crate::scenario::Shape;
use glam::DVec3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub start: DVec3,
    /// Of unit length.
    pub direction: DVec3,
}

impl Ray {
    pub(super) fn at(self, distance: f64) -> DVec3 {
        self.start + distance * self.direction
    }

    /// To where it enters a box or a sphere, unless it starts in it.
    fn distance_to(self, body: &Instance) -> Option<f64> {
        let (from, half) = (self.start - body.position.as_dvec3(), body.half.as_dvec3());
        let entry = if body.shape == Shape::Sphere as u32 {
            let room = half.x * half.x - from.reject_from_normalized(self.direction).length_squared();
            (room >= 0.0).then(|| -from.dot(self.direction) - room.sqrt())
        } else {
            let inward = body.orientation.as_dquat().normalize().conjugate();
            let [low, high] = [-half, half].map(|face| (face - inward * from) / (inward * self.direction));
            Some(low.min(high).max_element()).filter(|entry| *entry <= low.max(high).min_element())
        };
        entry.filter(|entry| *entry > 0.0 && half.x > 0.0)
    }

    /// The place of the first body that it meets of those that are shown, and the distance to it.
    pub(super) fn pick(self, instances: &[Instance], is_shown: impl Fn(u32) -> bool) -> Option<(u32, f64)> {
        let hits = (0..).zip(instances).filter_map(|(place, body)| Some((place, self.distance_to(body)?)));
        hits.filter(|hit| is_shown(hit.0)).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Quat, Vec3};

    #[test]
    fn a_ray_picks_the_nearest_body_by_its_true_shape() {
        let cube = Instance { half: Vec3::splat(0.5), ..Instance::default() };
        let diamond = Instance { orientation: Quat::from_rotation_z(std::f32::consts::FRAC_PI_4), ..cube };
        let bodies = [diamond, Instance { position: 3.0 * Vec3::Z, shape: Shape::Sphere as u32, ..cube }];
        let ray = |x, y, z| Ray { start: DVec3::new(x, y, z), direction: DVec3::NEG_Z };
        let at = |x, y, z| ray(x, y, z).pick(&bodies, |_| true).map(|hit| hit.0);
        assert_eq!(
            [at(0.0, 0.0, 9.0), at(0.0, 0.0, 2.0), at(0.65, 0.0, 9.0), at(0.4, 0.4, 9.0)],
            [Some(1), Some(0), Some(0), None]
        );
        assert!(ray(0.0, 0.0, 9.0).pick(&bodies, |place| place == 0).is_some_and(|hit| (hit.1 - 8.5).abs() < 1e-6));
    }
}
