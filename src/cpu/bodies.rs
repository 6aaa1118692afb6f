//! One pair at a time through the contact law: the instance with one lane.

use super::common::law::{Sides, forces};
use super::common::strikes::Bodies;
use super::common::touch::{Touches, shape_pair, touch_of, with_shapes};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{Contact, Detail, Kind, Motion, Pair, Pose};
use crate::model::stiffness::Terms;
use glam::Vec3;

impl Bodies<'_> {
    #[inline(always)]
    fn body(&self, slot: u32) -> (&Kind, Pose, Motion) {
        let (pose, motion) = match slot {
            NONE => (Pose::of_ground(&self.model.world), Motion::default()),
            _ => (self.poses[slot as usize], self.motions[slot as usize]),
        };
        (&self.model.kinds[pose.kind as usize], pose, motion)
    }

    fn shapes(&self, pair: &Pair) -> u32 {
        shape_pair(self.body(pair.a).0.shape(), self.body(pair.b).0.shape())
    }

    pub(super) fn touches(&self, pair: &Pair) -> bool {
        with_shapes!(self.shapes(pair), SHAPES => self.touch::<SHAPES>(pair).1.touches().all())
    }

    #[inline(never)]
    fn touch<const SHAPES: u32>(&self, pair: &Pair) -> (Vectors<Scalar>, Touches<Scalar>) {
        let [a, b] = [self.body(pair.a), self.body(pair.b)];
        let (kinds, poses) =
            ([&a.0.widened(SCALAR), &b.0.widened(SCALAR)], [&a.1.widened(SCALAR), &b.1.widened(SCALAR)]);
        touch_of::<_, SHAPES>(poses, kinds, pair.face.widened(SCALAR), self.model.setup.unit)
    }

    /// The pair's next history and its forces, if it touches. `losses` is how far each box gives way in this step.
    pub(super) fn contact(&self, pair: &Pair, losses: Option<[Vec3; 2]>) -> Option<(Pair, Contact, Detail)> {
        with_shapes!(self.shapes(pair), SHAPES => self.solve::<SHAPES>(pair, losses))
    }

    fn solve<const SHAPES: u32>(&self, pair: &Pair, losses: Option<[Vec3; 2]>) -> Option<(Pair, Contact, Detail)> {
        let touch = self.touch::<SHAPES>(pair);
        if !touch.1.touches().all() {
            return None;
        }
        let ([a, b], model) = ([self.body(pair.a), self.body(pair.b)], self.model);
        let terms = Terms::of(a.0, b.0, model.pairing(a.0, b.0), &model.world);
        let sides = [
            &Sides { kind: &terms.a, pose: &a.1.widened(SCALAR), motion: &a.2.widened(SCALAR) },
            &Sides { kind: &terms.b, pose: &b.1.widened(SCALAR), motion: &b.2.widened(SCALAR) },
        ];
        let losses = losses.map(|[a, b]| [a.widened(SCALAR), b.widened(SCALAR)]);
        let next = forces::<_, SHAPES>(sides, &touch, &pair.widened(SCALAR), losses, &terms, &model.world);
        let contact = next.contact.only_lane();
        Some((
            next.pair.only_lane(),
            contact,
            if contact.flags.has(DETAILED) { next.detail.only_lane() } else { Detail::default() },
        ))
    }
}
