//! The contact of a box with an edge or a curve of a mesh, in the box's own axes.
//!
//! Each point of the mesh inside the box is pushed out by the shortest way, with a pressure of `modulus * p`, where p is its depth
//! under the nearest face. The energy is the integral of `modulus * p^2 / 2` over the triangles, and the force is its gradient.
//! It does not depend on how a surface is cut into triangles, and on a plane the force is along the normal.

use super::facet::{OUTWARD, Plane};
use super::polygon::Polygon;
use crate::cpu::common::facing::{Facings, Patches};
use crate::cpu::common::manifold::Manifolds;
use crate::lanes::*;
use crate::model::constants::ON_EDGES;
use crate::model::layout::MeshManifold;
use glam::{Quat, Vec3, Vec3A};

/// Over the part of a mesh that is inside the box. Moments are about `pole`, which is a point of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Integrals {
    pole: Vec3A,
    area: f32,
    /// Of p, and of p^2 / 2.
    volume: f32,
    energy: f32,
    deepest: f32,
    /// Of the position, of its square, and of p times the position.
    first: Vec3A,
    polar: f32,
    moment: Vec3A,
    /// The force and torque on the box under the pressure p, and under a pressure of 1.
    force: Vec3A,
    torque: Vec3A,
    even_force: Vec3A,
    even_torque: Vec3A,
}

impl Integrals {
    /// Adds the section of a triangle that lies in this plane.
    pub(super) fn add(&mut self, section: &Polygon, plane: &Plane, half: Vec3A) {
        let (low, high) =
            section.corners().iter().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(*at), high.max(*at)));
        // A face is nowhere the nearest if its least depth is over another's greatest.
        let depths =
            |face: usize| if face.is_multiple_of(2) { [half - high, half - low] } else { [half + low, half + high] };
        let most = (0..6).map(|face| depths(face)[1][face / 2]).fold(f32::MAX, f32::min);
        let near = (0..6).filter(|face| depths(*face)[0][face / 2] <= most).fold(0_u8, |near, face| near | 1 << face);
        // A box whose centre is behind the plane is pushed back by the way that it came, however far that is.
        let near = plane.back_face().map_or(near, |back| 1 << (back ^ 1));
        let faces = (0..6).filter(|face| near >> face & 1 == 1);
        for face in faces.clone() {
            let mut part = *section;
            for other in faces.clone().filter(|other| *other != face) {
                part.cut(OUTWARD[other] - OUTWARD[face], half[other / 2] - half[face / 2]);
            }
            part.fan().for_each(|(corners, area)| self.add_triangle(corners, area, OUTWARD[face], half[face / 2]));
        }
    }

    /// It is nearest to the face with this normal, which is `reach` from the centre.
    #[inline(always)]
    fn add_triangle(&mut self, [a, b, c]: [Vec3A; 3], area: f32, normal: Vec3A, reach: f32) {
        if self.area == 0.0 {
            self.pole = a;
        }
        let depths = (reach - Vec3A::new(a.dot(normal), b.dot(normal), c.dot(normal))).max(Vec3A::ZERO);
        let ([a, b, c], depth) = ([a - self.pole, b - self.pole, c - self.pole], depths.element_sum());
        let (sum, volume) = (a + b + c, area * depth / 3.0);
        let (first, moment) =
            (sum * (area / 3.0), (a * depths.x + b * depths.y + c * depths.z + sum * depth) * (area / 12.0));
        self.area += area;
        self.volume += volume;
        self.energy += (depths.length_squared() + depth * depth) * (area / 24.0);
        self.deepest = self.deepest.max(depths.max_element());
        self.first += first;
        self.polar += (a * a + b * b + c * c + sum * sum).element_sum() * (area / 12.0);
        self.moment += moment;
        self.force -= normal * volume;
        self.torque -= moment.cross(normal);
        self.even_force -= normal * area;
        self.even_torque -= first.cross(normal);
    }

    /// Turned by `turn`. Its face is zero if there is no contact.
    pub(super) fn manifold(&self, half: Vec3A, turn: Quat, rigid_face: f32) -> MeshManifold {
        let (centroid, wide) = (self.moment / self.volume, |vector: Vec3A| Vec3::from(vector).widened(SCALAR));
        // A patch has its centroid at z = -energy / volume, so the origin makes up the rest.
        let below = Vec3A::Z * (-self.energy / self.volume);
        let patch = Patches {
            force: wide(self.force),
            couple: wide(self.torque - centroid.cross(self.force)),
            centroid: wide(below),
            volume: splat(SCALAR, self.volume),
            area: splat(SCALAR, self.area),
            deepest: splat(SCALAR, self.deepest),
            even_force: wide(self.even_force),
            even_couple: wide(self.even_torque - centroid.cross(self.even_force)),
            gyration: splat(SCALAR, self.polar / self.area - (self.first / self.area).length_squared()),
        };
        let (axes, half, origin) =
            (turn.widened(SCALAR).axes(), wide(half), wide(turn * (self.pole + centroid - below)));
        let facing = Facings { axes, half, height: patch.area, low: half, high: half };
        let (path, face) = (Words::splat(SCALAR, 0), Words::splat(SCALAR, ON_EDGES));
        Manifolds::over_patch((patch, path), &facing, (&axes, origin), face, splat(SCALAR, rigid_face)).record()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Of one triangle, with a box that is moved and turned. They are in the world's axes, and the torque is about its centre.
    fn load(corners: [Vec3A; 3], centre: Vec3A, turn: Quat, rigid_face: f32) -> (Vec3, Vec3, f32) {
        let (half, mut integrals) = (Vec3A::new(0.3, 0.2, 0.25), Integrals::default());
        let mut section = Polygon::new(&corners.map(|corner| turn.inverse() * (corner - centre)));
        (0..6).for_each(|face| section.cut(OUTWARD[face], half[face / 2]));
        integrals.add(&section, &Plane::default(), half);
        let own = Some(integrals.manifold(half, turn, rigid_face)).filter(|own| own.face != 0).unwrap_or_default();
        let force = own.normal * own.depth * own.bearing;
        (force, own.point.cross(force) + own.couple, own.energy)
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn the_force_and_torque_are_the_gradient_of_the_energy(
            corners in prop::array::uniform3(prop::array::uniform3(-0.6..0.6_f32)),
            turn in prop::array::uniform3(-2.0..2.0_f32),
            is_rigid: bool,
        ) {
            let (corners, turn, h) = (corners.map(Vec3A::from), Quat::from_scaled_axis(turn.into()), 5e-4);
            let at = |centre, turn| load(corners, centre, turn, if is_rigid { 0.3 } else { 0.0 });
            let (force, torque, energy) = at(Vec3A::ZERO, turn);
            prop_assume!(energy > 1e-5);
            for axis in Vec3::AXES {
                let moved = |by: f32| at((axis * by).into(), turn).2;
                let turned = |by: f32| at(Vec3A::ZERO, Quat::from_axis_angle(axis, by) * turn).2;
                let tolerance = 0.01 * force.length() + 0.05 * energy;
                prop_assert!((force.dot(axis) - (moved(-h) - moved(h)) / (2.0 * h)).abs() < tolerance);
                prop_assert!((torque.dot(axis) - (turned(-h) - turned(h)) / (2.0 * h)).abs() < tolerance);
            }
        }
    }
}
