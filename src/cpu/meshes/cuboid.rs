//! A box's contacts with a mesh. All is worked out in the box's own axes.
//!
//! The triangles that enter the box are gathered into contacts by their normals. If one plane of a contact covers the whole of
//! the box's section, the box meets it exactly as it meets the ground.
//!
//! Otherwise an edge or a curve of the mesh is inside the box. Each point of the mesh there is then pushed out by the
//! shortest way, with a pressure of `modulus * p`, where p is its depth under the nearest face. The energy is the integral of
//! `modulus * p^2 / 2` over the triangles, and the force is its gradient. It does not depend on how a surface is cut into
//! triangles, and on a plane the force is along the normal.

use super::polygon::Polygon;
use super::{CONTACTS, Found, Probe};
use crate::cpu::common::facing::{Facings, Patches};
use crate::cpu::common::manifold::{Manifolds, box_on_ground};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{MeshManifold, Pose};
use crate::scenario::mesh::Triangle;
use glam::{Mat3, Quat, Vec3};

/// A plane, with the box's centre at `height` along its `normal`.
#[derive(Clone, Copy, Default)]
struct Plane {
    normal: Vec3,
    height: f32,
}

/// A triangle that may enter the box.
struct Facet {
    plane: Plane,
    /// Its points p have `direction . p <= limit` for each edge.
    edges: [(Vec3, f32); 3],
    /// Whether the whole box lies over it.
    is_under_all: bool,
}

/// The triangles of one contact.
#[derive(Clone, Copy, Default)]
struct Cluster {
    /// Of those that are parallel to the first, the one that enters deepest; and the area of it that they cover inside the box.
    plane: Plane,
    area: f32,
    is_curved: bool,
}

/// Integrals over the part of a mesh that is inside the box. Moments are about `pole`, which is a point of it.
#[derive(Clone, Copy, Default)]
struct Integrals {
    pole: Vec3,
    area: f32,
    /// Of p, and of p^2 / 2.
    volume: f32,
    energy: f32,
    deepest: f32,
    /// Of the position, of its square, and of p times the position.
    first: Vec3,
    polar: f32,
    moment: Vec3,
    /// The force and torque on the box under the pressure p, and under a pressure of 1.
    force: Vec3,
    torque: Vec3,
    even_force: Vec3,
    even_torque: Vec3,
}

/// The outward normal of a face, from +x, -x, +y to -z.
fn outward(face: usize) -> Vec3 {
    Vec3::AXES[face / 2] * if face.is_multiple_of(2) { 1.0 } else { -1.0 }
}

impl Plane {
    /// The faces of the box. Once its centre is behind the plane it has no back, so the force never stops growing.
    fn faces(&self) -> impl Iterator<Item = usize> + use<> {
        let axis = self.normal.abs().max_position();
        let back = (self.height < 0.0).then_some(2 * axis + usize::from(self.normal[axis] < 0.0));
        (0..6).filter(move |face| Some(*face) != back)
    }

    /// Its part inside a box of this half-size, within these edges.
    fn section(&self, half: Vec3, edges: &[(Vec3, f32)]) -> Polygon {
        let first = self.normal.cross(Vec3::AXES[self.normal.abs().min_position()]).normalize();
        let (second, radius) = (self.normal.cross(first), 2.0 * (half.length() - self.height.min(0.0)));
        let mut polygon = Polygon::rectangle(self.normal * -self.height, first * radius, second * radius);
        self.faces().for_each(|face| polygon.cut(outward(face), half[face / 2]));
        edges.iter().for_each(|&(direction, limit)| polygon.cut(direction, limit));
        polygon
    }
}

/// The cluster that is most like this plane, and the cosine between them.
fn likest(clusters: &[Cluster], plane: &Plane) -> (usize, f32) {
    let cosines = clusters.iter().map(|cluster| cluster.plane.normal.dot(plane.normal)).enumerate();
    cosines.fold((0, f32::MIN), |best, own| if own.1 > best.1 && best.1 < CLUSTER_COSINE { own } else { best })
}

impl Integrals {
    fn add(&mut self, facet: &Facet, half: Vec3) {
        let section = facet.plane.section(half, &facet.edges);
        for face in facet.plane.faces().filter(|_| section.fan().next().is_some()) {
            let (mut part, normal) = (section, outward(face));
            for other in facet.plane.faces().filter(|other| *other != face) {
                part.cut(outward(other) - normal, half[other / 2] - half[face / 2]);
            }
            for (corners, area) in part.fan() {
                if self.area == 0.0 {
                    self.pole = corners[0];
                }
                let depths = Vec3::from(corners.map(|corner| half[face / 2] - corner.dot(normal))).max(Vec3::ZERO);
                let ([a, b, c], depth) = (corners.map(|corner| corner - self.pole), depths.element_sum());
                let (sum, volume) = (a + b + c, area * depth / 3.0);
                let (first, moment) =
                    (sum * (area / 3.0), (a * depths.x + b * depths.y + c * depths.z + sum * depth) * (area / 12.0));
                self.area += area;
                self.volume += volume;
                self.energy += (depths.length_squared() + depth * depth) * (area / 24.0);
                self.deepest = self.deepest.max(depths.max_element());
                self.first += first;
                self.polar += (a.length_squared() + b.length_squared() + c.length_squared() + sum.length_squared())
                    * (area / 12.0);
                self.moment += moment;
                self.force -= normal * volume;
                self.torque -= moment.cross(normal);
                self.even_force -= normal * area;
                self.even_torque -= first.cross(normal);
            }
        }
    }

    fn manifold(&self, half: Vec3, rigid_face: f32) -> MeshManifold {
        let (centroid, simd) = (self.moment / self.volume, SCALAR);
        // A patch has its centroid at z = -energy / volume, so the origin makes up the rest.
        let below = Vec3::Z * (-self.energy / self.volume);
        let patch = Patches {
            force: self.force.widened(simd),
            couple: (self.torque - centroid.cross(self.force)).widened(simd),
            centroid: below.widened(simd),
            volume: splat(simd, self.volume),
            area: splat(simd, self.area),
            deepest: splat(simd, self.deepest),
            even_force: self.even_force.widened(simd),
            even_couple: (self.even_torque - centroid.cross(self.even_force)).widened(simd),
            gyration: splat(simd, self.polar / self.area - (self.first / self.area).length_squared()),
        };
        let (axes, half, origin) =
            (Quat::IDENTITY.widened(simd).axes(), half.widened(simd), (self.pole + centroid - below).widened(simd));
        let facing = Facings { axes, half, height: patch.area, low: half, high: half };
        let (path, face) = (Words::splat(simd, 0), Words::splat(simd, ON_EDGES));
        Manifolds::over_patch((patch, path), &facing, (&axes, origin), face, splat(simd, rigid_face)).record()
    }
}

/// A turn that takes this unit vector to y.
fn uprighting(normal: Vec3) -> Quat {
    let (flip, normal) = if normal.y < 0.0 {
        (Quat::from_xyzw(1.0, 0.0, 0.0, 0.0), normal * Vec3::new(1.0, -1.0, -1.0))
    } else {
        (Quat::IDENTITY, normal)
    };
    Quat::from_xyzw(-normal.z, 0.0, normal.x, 1.0 + normal.y).normalize() * flip
}

impl Probe<'_> {
    /// `Err` has a lower bound on the gap, if the triangle is clear of the box.
    #[inline(always)]
    fn facet(&self, triangle: &Triangle, into_box: &Mat3, half: Vec3) -> Result<Facet, f32> {
        let (from_corners, corners, normal) = (self.from_corners(triangle), triangle.corners(), triangle.normal());
        let reach = (into_box * normal).abs().dot(half);
        let (side, height) = self.side(normal, from_corners[0].dot(normal), reach);
        if height >= reach {
            return Err(height - reach);
        }
        let (mut gap, mut is_under_all) = (f32::MIN, true);
        let edges = [0, 1, 2].map(|at| {
            let direction = (corners[(at + 1) % 3] - corners[at]).cross(normal).normalize();
            let (direction, limit) = (into_box * direction, -from_corners[at].dot(direction));
            let reach = direction.abs().dot(half);
            (gap, is_under_all) = (gap.max(-limit - reach), is_under_all && reach <= limit);
            (direction, limit)
        });
        if gap >= 0.0 {
            Err(gap)
        } else {
            Ok(Facet { plane: Plane { normal: into_box * side, height }, edges, is_under_all })
        }
    }

    /// `rigid_face` is the area of a whole face if the box and the mesh are both rigid, and else zero.
    pub(super) fn cuboid(&self, rigid_face: f32) -> Found {
        let turn = self.mesh.orientation.conjugate() * self.pose.orientation;
        let (axes, half) = (Mat3::from_quat(turn), self.pose.half * CLEARANCE);
        // One that is apart looks further, so that it need not look again soon.
        let margin = if self.has_history() { self.deepest } else { half.min_element() };
        let (into_box, reach) = (axes.transpose(), axes.abs() * half + margin);
        let (mut clusters, mut count, mut found) =
            ([Cluster::default(); CONTACTS], 0, Found { gap: margin, ..Found::default() });
        for triangle in self.near(reach) {
            let facet = self.facet(triangle, &into_box, half);
            found.gap = found.gap.min(*facet.as_ref().err().unwrap_or(&0.0));
            let Ok(Facet { plane, edges, is_under_all }) = facet else { continue };
            let area = if is_under_all { FAR_AREA } else { plane.section(half, &edges).area() };
            if area <= 0.0 {
                continue;
            }
            let (at, cosine) = likest(&clusters[..count], &plane);
            if cosine < CLUSTER_COSINE && count < CONTACTS {
                (clusters[count], count) = (Cluster { plane, area, is_curved: false }, count + 1);
                continue;
            }
            let (cluster, level) = (&mut clusters[at], COPLANAR_SHARE * half.max_element());
            if (plane.normal - cluster.plane.normal).abs().max_element() > COPLANAR_SHARE {
                cluster.is_curved = true;
            } else if plane.height < cluster.plane.height - level {
                (cluster.plane, cluster.area) = (plane, area);
            } else if plane.height <= cluster.plane.height + level {
                cluster.area += area;
            }
        }

        // The edges' law holds less energy than the plane's. So a contact that has met an edge keeps that law until the box lies
        // flat, where the two agree.
        let is_plane = |Cluster { plane, area, is_curved }: &Cluster| {
            let is_same =
                |(old, face): (&Vec3, u32)| face & ON_EDGES != 0 && old.dot(axes * plane.normal) > SAME_CONTACT_COSINE;
            let has_met_edge =
                plane.normal.abs().max_element() < FLAT_COSINE && self.normals.iter().zip(self.faces).any(is_same);
            !is_curved
                && !has_met_edge
                && (*area >= FAR_AREA || *area >= COVERED_SHARE * plane.section(half, &[]).area())
        };
        let (clusters, mut integrals) = (&clusters[..count], [Integrals::default(); CONTACTS]);
        let are_planes: [bool; CONTACTS] = std::array::from_fn(|at| clusters.get(at).is_none_or(is_plane));
        if are_planes.contains(&false) {
            for facet in self.near(reach).filter_map(|triangle| self.facet(triangle, &into_box, half).ok()) {
                let at = likest(clusters, &facet.plane).0;
                if !are_planes[at] {
                    integrals[at].add(&facet, half);
                }
            }
        }
        for (at, cluster) in clusters.iter().enumerate() {
            let (own, to_mesh) = if are_planes[at] {
                let upright = uprighting(axes * cluster.plane.normal);
                let pose = Pose { orientation: upright * turn, ..*self.pose }.widened(SCALAR);
                let own = box_on_ground(&pose, splat(SCALAR, cluster.plane.height), splat(SCALAR, rigid_face)).record();
                (MeshManifold { normal: -own.normal, couple: -own.couple, ..own }, upright.conjugate())
            } else {
                (integrals[at].manifold(half, rigid_face), turn)
            };
            if own.face != 0 {
                let [normal, point, couple] = [own.normal, own.point, own.couple].map(|vector| to_mesh * vector);
                found.manifolds[found.count] = MeshManifold { normal, point, couple, ..own };
                found.count += 1;
            }
        }
        found
    }
}
