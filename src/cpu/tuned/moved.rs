//! Stores the bodies that a task has moved, and follows up the few that need it.

use crate::cpu::common::moving::{Moving, Outcome};
use crate::lanes::*;
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Motion, Motions, Pose, Poses};

/// What a task reports of its bodies.
#[derive(Default)]
pub(super) struct Findings {
    pub outcome: Outcome,
    /// The slots of those that have left their bounds.
    pub escaped: Vec<u32>,
    /// The sphere kernel's hits on named bodies: the body type, and the energy.
    pub hits: Vec<(u32, f32)>,
}

/// The bodies that one task moves, from the slot `first`.
pub(super) struct Moved<'a> {
    pub model: &'a Model,
    /// The steps done once they have.
    pub step: u32,
    pub first: usize,
    pub poses: &'a mut [Pose],
    pub motions: &'a mut [Motion],
    pub bounds: &'a [Bounds],
    pub findings: Findings,
}

impl Findings {
    pub(super) fn join(mut self, other: Self) -> Self {
        self.escaped.extend(other.escaped);
        self.hits.extend(other.hits);
        Self { outcome: self.outcome.join(other.outcome), ..self }
    }
}

/// Whether it is far from any fault.
#[inline(always)]
fn is_sound<S: Simd>(Moving { pose, motion, .. }: &Moving<S>) -> Mask<S> {
    let (speed, limit) = (motion.velocity.squared() + motion.spin.squared() + pose.orientation.1, WORLD_LIMIT as u32);
    let cells = (pose.cell.x + limit) | (pose.cell.y + limit) | (pose.cell.z + limit);
    speed.below(0.25 * SPEED_LIMIT * SPEED_LIMIT) & cells.below(2 * limit)
}

impl Moved<'_> {
    /// Whether `follow_up` may have anything to do.
    #[inline(always)]
    pub(super) fn is_eventful<S: Simd>(&self, moving: &Moving<S>, awake: Mask<S>, escapes: Mask<S>) -> bool {
        (awake & (escapes | !is_sound(moving))).any() || self.step.is_multiple_of(FOLD_STEPS)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, pose: &Poses<S>, motion: &Motions<S>, picks: &Picks) {
        pose.write(pose.id.simd, self.poses, picks);
        motion.write(pose.id.simd, self.motions, picks);
    }

    /// Looks for an escape or a fault in the stored bodies, and folds their ledgers. Each mask has a bit for each lane.
    #[inline(never)]
    pub(super) fn follow_up(&mut self, picks: &[usize], awake: u32, escapes: u32) {
        let Findings { outcome, escaped, .. } = &mut self.findings;
        for (lane, &at) in picks.iter().enumerate().filter(|(lane, _)| awake >> lane & 1 == 1) {
            outcome.inspect(&self.poses[at], &self.motions[at]);
            if self.step.is_multiple_of(FOLD_STEPS) {
                outcome.fold(&mut self.motions[at], self.model.world.quantum);
            }
            escaped.extend((escapes >> lane & 1 == 1).then_some((self.first + at) as u32));
        }
    }
}
