//! The triangles of the meshes, sent once. The shader moves each with its mesh's instance.

use super::resources::filled;
use crate::scenario::mesh::Corners;
use crate::scenario::{Group, Scene};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A triangle is level if its normal has this cosine to the vertical.
const LEVEL_COSINE: f64 = 0.9;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
pub(super) struct Vertex {
    /// From the mesh's centre.
    offset: Vec3,
    id: u32,
}

/// The opaque triangles, and the translucent ones.
#[derive(Serialize, Deserialize)]
pub(crate) struct MeshVertices([Vec<Vertex>; 2]);

#[derive(Clone, Debug)]
pub(super) struct Meshes {
    pub vertices: wgpu::Buffer,
    pub opaque: Range<u32>,
    pub translucent: Range<u32>,
}

/// Whether loose bodies start, or are poured, inside the box round a mesh or right over it. It would then hide them.
fn holds_bodies(scene: &Scene, mesh: &Group) -> bool {
    let (low, high) = mesh.extent();
    let own = scene.groups.iter().filter(|group| !group.fixed).map(|group| group.extent().0.midpoint(group.extent().1));
    let poured = scene
        .pours
        .iter()
        .map(|pour| pour.region[0].midpoint(pour.region[1]).min(high.with_x(f64::MAX).with_z(f64::MAX)));
    own.chain(poured).any(|centre| (low.cmple(centre) & high.cmpge(centre)).all())
}

impl MeshVertices {
    /// A mesh that holds bodies is translucent, except for its floors.
    pub(crate) fn of(scene: &Scene) -> Self {
        let mut parts = [Vec::new(), Vec::new()];
        for mesh in scene.meshes() {
            let is_floor = |[a, b, c]: &Corners| {
                let is_level = (b - a).cross(c - a).normalize().y.abs() > LEVEL_COSINE;
                is_level && mesh.drive.is_none() && a.y <= mesh.first_centre.y
            };
            let holds_bodies = holds_bodies(scene, mesh);
            for corners in mesh.triangles() {
                let vertices =
                    corners.map(|corner| Vertex { offset: (corner - mesh.first_centre).as_vec3(), id: mesh.first_id });
                parts[usize::from(holds_bodies && !is_floor(&corners))].extend(vertices);
            }
        }
        Self(parts)
    }

    /// `None` if there are no meshes.
    pub(super) fn sent_to(&self, device: &wgpu::Device) -> Option<Meshes> {
        let (opaque, all) = (self.0[0].len() as u32, self.0.concat());
        let vertices = (!all.is_empty()).then(|| filled(device, &all, wgpu::BufferUsages::VERTEX))?;
        Some(Meshes { vertices, opaque: 0..opaque, translucent: opaque..all.len() as u32 })
    }
}
