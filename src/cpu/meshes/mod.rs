//! For each loose body near a mesh: the geometry of its contacts with that mesh.
//!
//! The two have `MESH_CONTACTS` pairs, however many triangles touch. Each contact that is found goes to the pair whose last normal
//! is most like its own, so it keeps its history as it passes from one triangle to the next. Nothing here needs to know which
//! triangles are neighbours, so a mesh need not be welded or closed.

mod cuboid;
mod polygon;
mod sphere;

use super::common::strikes::Bodies;
use super::{Cpu, GRAIN};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::displacement;
use crate::model::layout::{MeshManifold, Pair, Pose, zeroed};
use crate::scenario::mesh::Triangle;
use glam::{Quat, Vec3};
use rayon::prelude::*;

pub(super) const CONTACTS: usize = MESH_CONTACTS as usize;

/// A loose body, in the axes of a mesh.
struct Probe<'a> {
    bodies: &'a Bodies<'a>,
    mesh: &'a Pose,
    pose: &'a Pose,
    /// Its centre is their sum. The first changes only when it enters another cell, so at rest its height over a triangle does
    /// not jitter by the rounding of a long distance.
    coarse: Vec3,
    fine: Vec3,
    /// Its greatest overlap so far.
    deepest: f32,
    /// Of each pair in the last step: the direction of the force on the body, or zero; and the face.
    normals: [Vec3; CONTACTS],
    faces: [u32; CONTACTS],
}

/// In the mesh's axes, from the body's centre, and with the force on the body.
#[derive(Default)]
struct Found {
    manifolds: [MeshManifold; CONTACTS],
    count: usize,
    /// The body is at least this far from the mesh.
    gap: f32,
}

impl Probe<'_> {
    /// The triangles that may be within this reach of its centre, along each of the mesh's axes.
    #[inline(always)]
    fn near(&self, reach: Vec3) -> impl Iterator<Item = &Triangle> {
        let (model, centre) = (self.bodies.model, self.coarse + self.fine);
        let reach = reach + centre.abs() * ROUNDING;
        model.meshes.near(model.nodes_of(self.mesh.id), centre - reach, centre + reach)
    }

    #[inline(always)]
    fn from_corners(&self, triangle: &Triangle) -> [Vec3; 3] {
        triangle.corners().map(|corner| (self.coarse - corner) + self.fine)
    }

    /// The normal of a triangle on the body's side of it, and the height of the centre along that. A body that has been pressed
    /// so far that its centre is behind is still on the side on which it began. `reach` is its own along the normal.
    #[inline(always)]
    fn side(&self, normal: Vec3, height: f32, reach: f32) -> (Vec3, f32) {
        let normal = if height < 0.0 { -normal } else { normal };
        let may_be_behind = height.abs() <= self.deepest - BEHIND_MARGIN * reach;
        let is_behind = may_be_behind && self.normals.iter().any(|old| old.dot(normal) < -SAME_CONTACT_COSINE);
        if is_behind { (-normal, -height.abs()) } else { (normal, height.abs()) }
    }

    fn has_history(&self) -> bool {
        self.faces != [0; CONTACTS]
    }

    /// Gives each contact to the pair that it is most like, or else to one that was apart, or else to any that is left.
    fn assigned(&self, found: &Found) -> [MeshManifold; CONTACTS] {
        let (mut result, mut is_placed) = ([MeshManifold::default(); CONTACTS], [false; CONTACTS]);
        for _ in 0..found.count {
            let (mut best, mut most) = ((0, 0), f32::MIN);
            for own in (0..found.count).filter(|own| !is_placed[*own]) {
                for pair in (0..CONTACTS).filter(|pair| result[*pair].face == 0) {
                    let cosine = found.manifolds[own].normal.dot(self.normals[pair]);
                    let likeness = if self.faces[pair] == 0 { NEW_CONTACT_COSINE } else { cosine };
                    if likeness > most {
                        (best, most) = ((own, pair), likeness);
                    }
                }
            }
            (result[best.1], is_placed[best.0]) = (found.manifolds[best.0], true);
        }
        result
    }
}

/// A byte for each part, in the bits of a face from `NORMAL_SHIFT` up.
fn packed(normal: Vec3) -> u32 {
    let bytes = (normal * 127.0 + 128.5).as_uvec3();
    (bytes.x | bytes.y << 8 | bytes.z << 16) << NORMAL_SHIFT
}

fn unpacked(face: u32) -> Vec3 {
    let bytes = Vec3::from([0, 8, 16].map(|shift| (face >> (NORMAL_SHIFT + shift) & 255) as f32));
    if face == 0 { Vec3::ZERO } else { (bytes - 128.0) / 127.0 }
}

impl Bodies<'_> {
    /// The manifold of each of the pairs of a body and a mesh, and a lower bound on the gap between the two. `pair` is any of those
    /// pairs, and `faces` has the last face of each.
    pub(super) fn on_mesh(&self, pair: &Pair, faces: [u32; CONTACTS]) -> ([MeshManifold; CONTACTS], f32) {
        let body_type = |slot: u32| &self.model.body_types[self.poses[slot as usize].body_type as usize];
        let mesh_is_a = body_type(pair.a).is(MESH);
        let (mesh, own) = if mesh_is_a { (pair.a, pair.b) } else { (pair.b, pair.a) };
        let (mesh, pose, zero) = (&self.poses[mesh as usize], &self.poses[own as usize], Vec3::ZERO.widened(SCALAR));
        let cells =
            displacement((mesh.cell.widened(SCALAR), zero), (pose.cell.widened(SCALAR), zero), &self.model.setup);
        let (cells, offsets, turn) = (cells.only_lane(), pose.offset - mesh.offset, mesh.orientation);
        let is_turned = turn != Quat::IDENTITY;
        let inward = |vector: Vec3| if is_turned { turn.conjugate() * vector } else { vector };
        let outward = |vector: Vec3| if is_turned { turn * vector } else { vector };
        let probe = Probe {
            bodies: self,
            mesh,
            pose,
            coarse: inward(cells),
            fine: inward(offsets),
            deepest: self.motions[own as usize].max_overlap,
            normals: faces.map(unpacked),
            faces,
        };
        let found = match body_type(own) {
            own if own.is(SPHERE) => probe.sphere(),
            own => {
                let is_rigid =
                    self.model.coefficients(own, &self.model.body_types[mesh.body_type as usize]).compliance == 0.0;
                probe.cuboid(if is_rigid && !own.is(CRUSHABLE) { own.faces.max_element() } else { 0.0 })
            }
        };
        let (sign, origin) = if mesh_is_a { (1.0, cells + offsets) } else { (-1.0, Vec3::ZERO) };
        let in_world = |own: MeshManifold| match own.face {
            0 => own,
            face => MeshManifold {
                normal: outward(own.normal) * sign,
                point: outward(own.point) + origin,
                couple: outward(own.couple) * sign,
                face: face | packed(own.normal),
                ..own
            },
        };
        (
            probe.assigned(&found).map(in_world),
            found.gap - (cells.abs().element_sum() + pose.half.element_sum()) * ROUNDING,
        )
    }
}

impl Cpu {
    /// The pairs of a body and a mesh follow each other.
    pub(crate) fn meshes(&mut self) {
        if self.model.meshes.nodes.is_empty() {
            return;
        }
        let bodies = Bodies { model: &self.model, poses: &self.poses, motions: &self.motions };
        let firsts = (0..self.pairs.len()).into_par_iter().with_min_len(GRAIN).filter(|at| self.pairs[*at].child == 1);
        let of_body = |at: usize| {
            (at, bodies.on_mesh(&self.pairs[at], std::array::from_fn(|child| self.pairs[at + child].face)).0)
        };
        self.manifolds = zeroed(self.pairs.len());
        for (at, manifolds) in firsts.map(of_body).collect::<Vec<_>>() {
            self.manifolds[at..at + CONTACTS].copy_from_slice(&manifolds);
        }
    }

    /// What the pairs from this one would get if its first body were moved by `nudge`: for telling rounding from error.
    pub(crate) fn nudged_manifolds(&self, first: usize, nudge: Vec3) -> [MeshManifold; CONTACTS] {
        let slots = [self.pairs[first].a, self.pairs[first].b].map(|slot| slot as usize);
        let (mut poses, motions) = (slots.map(|slot| self.poses[slot]), slots.map(|slot| self.motions[slot]));
        poses[0].offset += nudge;
        let faces = std::array::from_fn(|child| self.pairs[first + child].face);
        Bodies { model: &self.model, poses: &poses, motions: &motions }.on_mesh(&Pair::apart(0, 1), faces).0
    }
}
