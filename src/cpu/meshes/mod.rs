//! For each loose body near a mesh: the geometry of its contacts with that mesh.
//!
//! The two have `MESH_CONTACTS` pairs, however many triangles touch. Each contact that is found goes to the pair whose last normal
//! is most like its own, so it keeps its history as it passes from one triangle to the next. Nothing here needs to know which
//! triangles are neighbours, so a mesh need not be welded or closed.

mod cuboid;
mod edges;
mod facet;
mod polygon;
mod sphere;

use super::common::strikes::Bodies;
use super::{Cpu, GRAIN};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::displacement;
use crate::model::layout::{BodyType, MeshManifold, Pair, Pose, zeroed};
use crate::scenario::mesh::Triangle;
use glam::{Mat3A, Quat, Vec3, Vec3A};
use itertools::Either;
use rayon::prelude::*;

pub(super) const CONTACTS: usize = MESH_CONTACTS as usize;

/// A loose body, in the axes of a mesh.
pub(super) struct Probe<'a> {
    bodies: &'a Bodies<'a>,
    mesh: &'a Pose,
    pose: &'a Pose,
    /// Its centre is their sum. The first changes only when it enters another cell, so at rest its height over a triangle does
    /// not jitter by the rounding of a long distance.
    coarse: Vec3A,
    fine: Vec3A,
    /// Its greatest overlap so far.
    deepest: f32,
    /// Of each pair in the last step: the direction of the force on the body, or zero; and the face.
    normals: [Vec3A; CONTACTS],
    faces: [u32; CONTACTS],
    /// The only leaves that it need look at, if those are known.
    pub listed: Option<&'a [u32]>,
    mesh_is_a: bool,
    /// From the mesh's centre to its own, in the world's axes.
    apart: Vec3,
}

/// In the mesh's axes, from the body's centre, and with the force on the body.
#[derive(Default)]
struct Found {
    manifolds: [MeshManifold; CONTACTS],
    count: usize,
    /// The body is at least this far from the mesh.
    gap: f32,
}

impl Found {
    #[inline(always)]
    fn add(&mut self, manifold: MeshManifold) {
        self.manifolds[self.count] = manifold;
        self.count += usize::from(manifold.face != 0);
    }
}

impl Probe<'_> {
    /// The triangles that may be within this reach of its centre, along each of the mesh's axes.
    #[inline(always)]
    fn near(&self, reach: Vec3A) -> impl Iterator<Item = &Triangle> {
        let (meshes, [low, high]) = (&self.bodies.model.meshes, self.corners(reach));
        let leaves = match self.listed {
            Some(listed) => {
                Either::Left(listed.iter().copied().filter(move |leaf| meshes.nodes[*leaf as usize].meets(low, high)))
            }
            None => Either::Right(meshes.leaves(self.bodies.model.nodes_of(self.mesh.id), low, high)),
        };
        leaves.map(|leaf| meshes.triangle_of(leaf))
    }

    #[inline(always)]
    fn corners(&self, reach: Vec3A) -> [Vec3A; 2] {
        let centre = self.coarse + self.fine;
        let reach = reach + centre.abs() * ROUNDING;
        [centre - reach, centre + reach]
    }

    /// The leaves whose triangles the body could touch before it has moved by `skin`, if it is not pressed deep into them.
    pub(super) fn candidates(&self, is_round: bool, skin: f32) -> impl Iterator<Item = u32> {
        let (model, half) = (self.bodies.model, Vec3A::from(self.pose.half));
        let axes = Mat3A::from_quat(self.mesh.orientation.conjugate() * self.pose.orientation);
        let [low, high] = self.corners(if is_round { half } else { axes.abs() * half } + skin);
        model.meshes.leaves(model.nodes_of(self.mesh.id), low, high).filter(move |leaf| {
            let triangle = model.meshes.triangle_of(*leaf);
            let (relative_corners, normal) = (self.relative_corners(triangle), triangle.normal());
            match is_round {
                true => triangle.away(relative_corners).0.length() < half.x + skin,
                false => relative_corners[0].dot(normal).abs() < (axes.transpose() * normal).abs().dot(half) + skin,
            }
        })
    }

    #[inline(always)]
    fn relative_corners(&self, triangle: &Triangle) -> [Vec3A; 3] {
        let ([a, b, c], coarse, fine) = (triangle.corners(), self.coarse, self.fine);
        [(coarse - a) + fine, (coarse - b) + fine, (coarse - c) + fine]
    }

    /// The normal of a triangle on the body's side of it, and the height of the centre along that. A body that has been pressed
    /// so far that its centre is behind is still on the side on which it began. `reach` is its own along the normal.
    #[inline(always)]
    fn side(&self, normal: Vec3A, height: f32, reach: f32) -> (Vec3A, f32) {
        let normal = if height < 0.0 { -normal } else { normal };
        let may_be_behind = height.abs() <= self.deepest - BEHIND_MARGIN * reach;
        let is_behind = may_be_behind && self.normals.iter().any(|old| old.dot(normal) < -SAME_CONTACT_COSINE);
        if is_behind { (-normal, -height.abs()) } else { (normal, height.abs()) }
    }

    fn has_history(&self) -> bool {
        self.faces != [0; CONTACTS]
    }

    /// The pair of each contact: the one that it is most like, or else one that was apart, or else any that is left.
    #[inline(always)]
    fn assigned(&self, found: &Found) -> [usize; CONTACTS] {
        let (mut pairs, mut is_taken) = ([CONTACTS; CONTACTS], [false; CONTACTS]);
        if found.count == 1
            && self.normals[0].dot(found.manifolds[0].normal.into()) > NEW_CONTACT_COSINE
            && self.faces[1..] == [0; CONTACTS - 1]
        {
            return [0; CONTACTS];
        }
        for _ in 0..found.count {
            let (mut best, mut most) = ((0, 0), f32::MIN);
            for own in (0..found.count).filter(|own| pairs[*own] == CONTACTS) {
                for pair in (0..CONTACTS).filter(|pair| !is_taken[*pair]) {
                    let cosine = self.normals[pair].dot(found.manifolds[own].normal.into());
                    let likeness = if self.faces[pair] == 0 { NEW_CONTACT_COSINE } else { cosine };
                    if likeness > most {
                        (best, most) = ((own, pair), likeness);
                    }
                }
            }
            (pairs[best.0], is_taken[best.1]) = (best.1, true);
        }
        pairs
    }
}

/// A byte for each part, in the bits of a face from `NORMAL_SHIFT` up.
fn packed(normal: Vec3) -> u32 {
    let bytes = (normal * 127.0 + 128.5).as_uvec3();
    (bytes.x | bytes.y << 8 | bytes.z << 16) << NORMAL_SHIFT
}

#[inline(always)]
fn unpacked(face: u32) -> Vec3A {
    let [x, y, z, _] = (face >> NORMAL_SHIFT).to_le_bytes();
    if face == 0 { Vec3A::ZERO } else { (Vec3A::new(x.into(), y.into(), z.into()) - 128.0) / 127.0 }
}

#[inline(always)]
fn turned(turn: Quat, vector: Vec3) -> Vec3 {
    if turn == Quat::IDENTITY { vector } else { turn * vector }
}

impl Probe<'_> {
    pub(super) fn body_type(&self) -> &BodyType {
        &self.bodies.model.body_types[self.pose.body_type as usize]
    }

    /// Whether it has ever been pressed in by its least half-size.
    pub(super) fn is_deep(&self) -> bool {
        self.deepest > self.pose.half.min_element() * CLEARANCE
    }

    /// How far rounding may move it against the mesh.
    pub(super) fn rounding(&self) -> f32 {
        (self.apart.abs().element_sum() + self.pose.half.element_sum()) * ROUNDING
    }

    /// How far it may move before another image of the mesh is the nearest.
    pub(super) fn to_next_image(&self) -> f32 {
        let (length, unit) = (self.bodies.model.period.length.as_vec3(), self.bodies.model.setup.unit);
        let left = (0.5 * length - self.apart.abs() - 4.0 * unit).max(Vec3::ZERO);
        Vec3::select(length.cmpgt(Vec3::ZERO), left, Vec3::MAX).min_element()
    }

    /// Hands `give` the child, counted from 0, and the manifold of each contact. Gives a lower bound on the gap to the triangles
    /// that it has looked at.
    #[inline(always)]
    pub(super) fn contacts(&self, mut give: impl FnMut(usize, MeshManifold)) -> f32 {
        let (model, own, mut found) = (self.bodies.model, self.body_type(), Found::default());
        if own.is(SPHERE) {
            self.sphere(&mut found);
        } else {
            let is_rigid = model.coefficients(own, &model.body_types[self.mesh.body_type as usize]).compliance == 0.0;
            self.cuboid(if is_rigid && !own.is(CRUSHABLE) { own.faces.max_element() } else { 0.0 }, &mut found);
        }
        let ((sign, origin), turn) =
            (if self.mesh_is_a { (1.0, self.apart) } else { (-1.0, Vec3::ZERO) }, self.mesh.orientation);
        for (own, child) in found.manifolds[..found.count].iter().zip(self.assigned(&found)) {
            let (normal, point, couple) =
                (turned(turn, own.normal) * sign, turned(turn, own.point) + origin, turned(turn, own.couple) * sign);
            give(child, MeshManifold { normal, point, couple, face: own.face | packed(own.normal), ..*own });
        }
        found.gap - self.rounding()
    }
}

impl Bodies<'_> {
    /// Of the body and the mesh in these slots. `faces` has the last face of each of their pairs.
    #[inline(always)]
    pub(super) fn probe(&self, (a, b): (u32, u32), faces: [u32; CONTACTS]) -> Probe<'_> {
        let mesh_is_a = self.model.body_types[self.poses[a as usize].body_type as usize].is(MESH);
        let (mesh, own) = if mesh_is_a { (a, b) } else { (b, a) };
        let (mesh, pose, zero) = (&self.poses[mesh as usize], &self.poses[own as usize], Vec3::ZERO.widened(SCALAR));
        let cells =
            displacement((mesh.cell.widened(SCALAR), zero), (pose.cell.widened(SCALAR), zero), &self.model.setup);
        let (cells, offsets, inward) = (cells.only_lane(), pose.offset - mesh.offset, mesh.orientation.conjugate());
        Probe {
            bodies: self,
            mesh,
            pose,
            coarse: turned(inward, cells).into(),
            fine: turned(inward, offsets).into(),
            deepest: self.motions[own as usize].max_overlap,
            normals: [unpacked(faces[0]), unpacked(faces[1]), unpacked(faces[2]), unpacked(faces[3])],
            faces,
            listed: None,
            mesh_is_a,
            apart: cells + offsets,
        }
    }

    /// The manifold of each of the pairs of a body and a mesh, from those pairs.
    fn manifolds_of(&self, slots: (u32, u32), pairs: &[Pair]) -> [MeshManifold; CONTACTS] {
        let mut manifolds = [MeshManifold::default(); CONTACTS];
        self.probe(slots, std::array::from_fn(|child| pairs[child].face)).contacts(|child, own| manifolds[child] = own);
        manifolds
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
        let of_body = |at: usize| (at, bodies.manifolds_of((self.pairs[at].a, self.pairs[at].b), &self.pairs[at..]));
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
        Bodies { model: &self.model, poses: &poses, motions: &motions }.manifolds_of((0, 1), &self.pairs[first..])
    }
}
