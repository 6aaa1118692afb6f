//! A box's contacts with a mesh.
//!
//! The triangles that enter the box are gathered into contacts by their normals. If one plane of a contact covers the whole of
//! the box's section, the box meets it exactly as it meets the ground, and the contact pass works that out. Otherwise an edge or a
//! curve of the mesh is inside the box, and `edges.rs` has the law.

use super::edges::Integrals;
use super::facet::{Outline, Plane, Sections};
use super::{CONTACTS, Found, Probe};
use crate::model::constants::*;
use crate::model::layout::MeshManifold;
use glam::{Mat3A, Vec3A};

/// The triangles of one contact, in the box's axes.
#[derive(Clone, Copy, Default)]
struct Cluster {
    /// Of those that are parallel to the first, the one that enters deepest; and the area of it that they cover inside the box.
    plane: Plane,
    area: f32,
    is_curved: bool,
}

/// The first cluster that this plane may join, or else the one that is most like it; and the cosine between them.
#[inline(always)]
fn likest(clusters: &[Cluster], plane: &Plane) -> (usize, f32) {
    let cosines = clusters.iter().map(|cluster| cluster.plane.normal.dot(plane.normal)).enumerate();
    cosines.fold((0, f32::MIN), |best, own| if own.1 > best.1 && best.1 < CLUSTER_COSINE { own } else { best })
}

impl Probe<'_> {
    /// `rigid_face` is the area of a whole face if the box and the mesh are both rigid, and else zero.
    pub(super) fn cuboid(&self, rigid_face: f32, found: &mut Found) {
        let turn = self.mesh.orientation.conjugate() * self.pose.orientation;
        let (axes, half) = (Mat3A::from_quat(turn), Vec3A::from(self.pose.half * CLEARANCE));
        // One that is apart looks further, so that it need not look again soon.
        let margin = if !self.has_history() {
            half.min_element()
        } else if self.is_deep() {
            self.deepest
        } else {
            0.0
        };
        let (into_box, reach) = (axes.transpose(), axes.abs() * half + margin);
        let (mut clusters, mut count, mut sections) = ([Cluster::default(); CONTACTS], 0, Sections::default());
        found.gap = margin;
        for triangle in self.near(reach) {
            let facet = self.facet(triangle, &into_box, half);
            found.gap = found.gap.min(*facet.as_ref().err().unwrap_or(&0.0));
            let Ok(facet) = facet else { continue };
            let (plane, (at, cosine)) = (facet.plane, likest(&clusters[..count], &facet.plane));
            let is_new = cosine < CLUSTER_COSINE && count < CONTACTS;
            if !is_new && clusters[at].is_curved {
                continue;
            }
            let area =
                if matches!(facet.outline, Outline::UnderAll) { FAR_AREA } else { sections.of(&facet, half).area() };
            let (cluster, level) = (&mut clusters[at], COPLANAR_SHARE * half.max_element());
            if area <= 0.0 {
                continue;
            } else if is_new {
                (clusters[count], count) = (Cluster { plane, area, is_curved: false }, count + 1);
            } else if (plane.normal - cluster.plane.normal).abs().max_element() > COPLANAR_SHARE {
                cluster.is_curved = true;
            } else if plane.height < cluster.plane.height - level {
                (cluster.plane, cluster.area) = (plane, area);
            } else if plane.height <= cluster.plane.height + level {
                cluster.area += area;
            }
        }
        for (at, &Cluster { plane, area, is_curved }) in clusters[..count].iter().enumerate() {
            // The law of edges holds less energy than that of a plane. So a contact that has met an edge keeps that law until the
            // box lies flat, where the two agree.
            let normal = axes * plane.normal;
            let is_same = |(old, face): (&Vec3A, u32)| face & ON_EDGES != 0 && old.dot(normal) > SAME_CONTACT_COSINE;
            let has_met_edge =
                plane.normal.abs().max_element() < FLAT_COSINE && self.normals.iter().zip(self.faces).any(is_same);
            // The area of a shallow section is known only roughly.
            let overlap = plane.normal.abs().dot(half) - plane.height;
            let share = COVERED_SHARE - (4.0 * ROUNDING * half.max_element() / overlap).min(0.25);
            if !is_curved
                && !has_met_edge
                && (area >= FAR_AREA || area >= share * sections.of_plane(plane, half).area())
            {
                found.add(MeshManifold {
                    normal: normal.into(),
                    depth: plane.height,
                    face: ON_PLANE,
                    ..Default::default()
                });
                continue;
            }
            let mut integrals = Integrals::default();
            for facet in self.near(reach).filter_map(|triangle| self.facet(triangle, &into_box, half).ok()) {
                if likest(&clusters[..count], &facet.plane).0 == at {
                    integrals.add(&sections.of(&facet, half), &facet.plane, half);
                }
            }
            found.add(integrals.manifold(half, turn, rigid_face));
        }
    }
}
