//! A sphere's contacts with a mesh.
//!
//! Each triangle offers its nearest point. A point is no contact if it lies in or behind the tangent plane of a nearer one, so an
//! edge within a flat or a convex surface is never felt, and each side of a groove is.

use super::{CONTACTS, Found, Probe};
use crate::model::constants::*;
use crate::model::layout::MeshManifold;
use glam::Vec3A;

/// The sphere's centre is `distance` from a point of the mesh, along `normal`.
#[derive(Clone, Copy, Default)]
struct Nearest {
    normal: Vec3A,
    distance: f32,
}

impl Nearest {
    #[inline(always)]
    fn hides(&self, other: &Self, radius: f32) -> bool {
        self.distance <= other.distance
            && self.distance - other.distance * self.normal.dot(other.normal) <= HIDING_SHARE * radius
    }
}

impl Probe<'_> {
    #[inline(always)]
    pub(super) fn sphere(&self, found: &mut Found) {
        let (radius, mut kept, mut count) = (self.pose.half.x, [Nearest::default(); CONTACTS], 0);
        // One that is apart looks further, so that it need not look again soon.
        let reach = if self.has_history() { radius.max(self.deepest) } else { 2.0 * radius };
        let mut least = reach;
        for triangle in self.near(Vec3A::splat(reach)) {
            let relative_corners = self.relative_corners(triangle);
            let height = relative_corners[0].dot(triangle.normal());
            if height.abs() >= reach {
                continue;
            }
            let (away, is_over) = triangle.away(relative_corners);
            let (normal, distance) = match away.length() {
                distance if distance > 0.0 && !is_over => (away / distance, distance),
                _ => self.side(triangle.normal(), height, radius),
            };
            let own = Nearest { normal, distance };
            least = least.min(distance);
            if distance >= radius || kept[..count].iter().any(|other| other.hides(&own, radius)) {
                continue;
            }
            let mut furthest = 0;
            for at in 0..std::mem::take(&mut count) {
                if !own.hides(&kept[at], radius) {
                    kept[count] = kept[at];
                    furthest = if kept[count].distance > kept[furthest].distance { count } else { furthest };
                    count += 1;
                }
            }
            if count < CONTACTS {
                (kept[count], count) = (own, count + 1);
            } else if distance < kept[furthest].distance {
                kept[furthest] = own;
            }
        }
        for &Nearest { normal, distance } in &kept[..count] {
            let (normal, depth) = (glam::Vec3::from(normal), radius - distance);
            found.add(MeshManifold {
                normal,
                point: normal * (0.5 * depth - radius),
                depth,
                overlap: depth,
                face: ON_EDGES,
                ..Default::default()
            });
        }
        found.gap = least - radius;
    }
}
