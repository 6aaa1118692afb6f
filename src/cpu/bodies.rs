//! One pair at a time through the contact law: the instance with one lane.

use super::common::law::{Sides, forces, is_softened};
use super::common::manifold::{BOX_ON_MESH, BOXES, Manifolds, SPHERE_ON_MESH, manifold_of, shape_pair, with_shapes};
use super::common::placing::Placing;
use super::common::strikes::Bodies;
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{BodyType, Contact, Detail, MeshManifold, Motion, Pair, Pose};
use crate::model::stiffness::Terms;
use glam::Vec3;

impl Bodies<'_> {
    #[inline(always)]
    fn body(&self, slot: u32) -> (&BodyType, Pose, Motion) {
        let (pose, motion) = match slot {
            NONE => (Pose::of_ground(&self.model.world), Motion::default()),
            _ => (self.poses[slot as usize], self.motions[slot as usize]),
        };
        (&self.model.body_types[pose.body_type as usize], pose, motion)
    }

    fn shapes(&self, pair: &Pair) -> u32 {
        shape_pair(self.body(pair.a).0.shape(), self.body(pair.b).0.shape())
    }

    #[inline(always)]
    fn terms<const SHAPES: u32>(&self, pair: &Pair) -> Terms<Scalar> {
        let ((a, pose, _), b) = (self.body(pair.a), self.body(pair.b).0);
        let is_softened = is_softened::<_, SHAPES>(&pose.widened(SCALAR), pair.face.widened(SCALAR));
        Terms::new(
            a.widened(SCALAR),
            b.widened(SCALAR),
            self.model.coefficients(a, b).widened(SCALAR),
            is_softened,
            &self.model.world,
        )
    }

    /// It may be true of two that are only close.
    pub(super) fn may_touch(&self, pair: &Pair) -> bool {
        match self.shapes(pair) {
            BOX_ON_MESH | SPHERE_ON_MESH => true,
            BOXES => {
                let (a, b) = (self.poses[pair.a as usize].widened(SCALAR), self.poses[pair.b as usize].widened(SCALAR));
                !Placing::new(&a, &b, a.line_to(&b, &self.model.setup)).is_parted().all()
            }
            shapes => {
                with_shapes!(shapes, SHAPES => self.manifold::<SHAPES>(pair, None, &self.terms::<SHAPES>(pair)).1.touches().all())
            }
        }
    }

    #[inline(never)]
    fn manifold<const SHAPES: u32>(
        &self,
        pair: &Pair,
        stored: Option<&MeshManifold>,
        terms: &Terms<Scalar>,
    ) -> (Vectors<Scalar>, Manifolds<Scalar>) {
        let on_mesh = stored.filter(|_| pair.child != 0).map(|own| own.widened(SCALAR));
        let (a, b) = (self.body(pair.a).1.widened(SCALAR), self.body(pair.b).1.widened(SCALAR));
        manifold_of::<_, SHAPES>([&a, &b], terms, pair.face.widened(SCALAR), on_mesh, &self.model.setup)
    }

    /// The pair's next history and its forces, if it touches. `stored` is its manifold, if it is with a mesh. `losses` is how far each box gives way in this step.
    pub(super) fn contact(
        &self,
        pair: &Pair,
        stored: Option<&MeshManifold>,
        losses: Option<[Vec3; 2]>,
    ) -> Option<(Pair, Contact, Detail)> {
        with_shapes!(self.shapes(pair), SHAPES => self.solve::<SHAPES>(pair, stored, losses))
    }

    fn solve<const SHAPES: u32>(
        &self,
        pair: &Pair,
        stored: Option<&MeshManifold>,
        losses: Option<[Vec3; 2]>,
    ) -> Option<(Pair, Contact, Detail)> {
        let terms = self.terms::<SHAPES>(pair);
        let manifold = self.manifold::<SHAPES>(pair, stored, &terms);
        if !manifold.1.touches().all() {
            return None;
        }
        let ([a, b], model) = ([self.body(pair.a), self.body(pair.b)], self.model);
        let sides = [
            &Sides { body_type: &terms.a, pose: &a.1.widened(SCALAR), motion: &a.2.widened(SCALAR) },
            &Sides { body_type: &terms.b, pose: &b.1.widened(SCALAR), motion: &b.2.widened(SCALAR) },
        ];
        let losses = losses.map(|[a, b]| [a.widened(SCALAR), b.widened(SCALAR)]);
        let next = forces::<_, SHAPES>(sides, &manifold, &pair.widened(SCALAR), losses, &terms, model);
        let contact = next.contact.only_lane();
        Some((
            next.pair.only_lane(),
            contact,
            if contact.flags.has(DETAILED) { next.detail.only_lane() } else { Detail::default() },
        ))
    }
}
