//! The whole step, block by block.

use super::ahead::Ahead;
use super::forces::{Own, Stage};
use super::{Bead, Beads, Block, Published};
use crate::cpu::common::moving::Moving;
use crate::cpu::integrate::Rooms;
use crate::cpu::tuned::moved::{Findings, Moved};
use crate::cpu::tuned::{Bodies, cache};
use crate::lanes::*;
use crate::model::constants::{NONE, SLEEPS, TRACKED};
use crate::model::layout::{BoundsLanes, Load, Motions, Poses};
use rayon::prelude::*;
use std::slice::from_mut;

/// The most bodies in a task.
const RUN: usize = 512;
/// The rungs that go through the stages together.
const STAGES: usize = 8;

/// The slots of a block from `first`, of `bodies` in all, and how many there are.
#[inline(always)]
pub(super) fn block_picks<S: Simd>(first: usize, bodies: usize) -> (Picks, usize) {
    let (mut picks, count) = ([0; MOST_LANES], S::LANES.min(bodies - first));
    (0..S::LANES).for_each(|lane| picks[lane] = first + lane.min(count - 1));
    (picks, count)
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    pub(super) fn publish(&self, beads: &mut [Bead]) {
        let (Poses { cell, kind, offset, flags, .. }, Motions { velocity, spin, .. }) = (self.pose, self.motion);
        let picks = &std::array::from_fn(|lane| lane);
        Published { cell, kind, offset, flags, velocity, spin }.write(kind.simd, &mut beads[..S::LANES], picks);
    }

    /// Takes the block's bodies from their records.
    #[inline(always)]
    pub(super) fn fetch(simd: S, bodies: &Bodies, index: usize) -> (Poses<S>, Motions<S>, Rooms<S>) {
        let picks = &block_picks::<S>(index * S::LANES, bodies.bounds.len()).0;
        (
            Poses::read(simd, &bodies.poses, picks),
            Motions::read(simd, &bodies.motions, picks),
            Rooms::of(&BoundsLanes::read(simd, &bodies.bounds, picks)),
        )
    }
}

impl<S: Simd> Beads<S> {
    pub(super) fn advance(&mut self, bodies: &mut Bodies, halts: bool) -> Findings {
        let (model, step, bounds) = (&*bodies.model, bodies.step + 1, &bodies.bounds);
        let simd = self.blank.force.x.simd;
        let length = (bounds.len() / (2 * rayon::current_num_threads())).clamp(RUN / 4, RUN).next_multiple_of(S::LANES);
        let runs = (
            self.blocks.par_chunks_mut(length / S::LANES),
            self.next_beads.par_chunks_mut(length),
            bodies.poses[..bounds.len()].par_chunks_mut(length),
            bodies.motions.par_chunks_mut(length),
        );
        let pass = |(index, (blocks, next, poses, motions))| {
            let first: usize = index * length;
            let mut moved =
                Moved { model, step, first, poses, motions, bounds: &bounds[first..], findings: Findings::default() };
            vectorised!(simd => run(simd, blocks, halts, &self.beads, next, &mut moved));
            moved.findings
        };
        let findings = runs.into_par_iter().enumerate().map(pass).reduce(Findings::default, Findings::join);
        std::mem::swap(&mut self.beads, &mut self.next_beads);
        findings
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, blocks: &mut [Block<S>], halts: bool, beads: &[Bead], next: &mut [Bead], moved: &mut Moved) {
    let (model, mut stages) = (moved.model, [Stage::blank(simd); STAGES]);
    let (mut kinds, mut terms, mut floor_terms) = (None, None, None);
    let (first, mut on_ground) = (blocks[0].pose, stages[0]);
    let keeps = halts || model.scene.world.sleep;
    let are_alike = model.kinds.len() == 1 + usize::from(model.world.ground != NONE) && !model.kinds[0].is(SLEEPS);
    if are_alike {
        let terms = cache::terms(&mut terms, model, first.kind, first.kind);
        for stage in &mut stages {
            stage.set_partner(terms, first.flags, first.flags);
        }
    }
    for index in 0..blocks.len() {
        let next_rungs = &blocks[(index + 1).min(blocks.len() - 1)].rungs;
        let ahead = [Ahead::new(blocks, index + 1), Ahead::new(next_rungs, 0), Ahead::new(next, index * S::LANES)];
        let block = &mut blocks[index];
        let (kind, mut load) = (cache::kinds(&mut kinds, model, block.pose.kind), Load::default().widened(simd));
        let own = Own { model, pose: &block.pose, motion: &block.motion, radius: kind.half.x, keeps, ahead, are_alike };
        for (rungs, extras) in block.rungs.chunks_mut(STAGES).zip(block.extras.chunks_mut(STAGES)) {
            let stages = &mut stages[..rungs.len()];
            own.meet_spheres(stages, rungs, beads, &mut terms);
            if kind.are(TRACKED).any() {
                own.note_hits(stages, rungs, beads, &mut moved.findings.hits);
            }
            own.press(stages, rungs, extras, &mut load);
        }
        if let Some(floor) = &mut block.floor {
            own.meet_ground(&mut on_ground, &floor.rung, &mut floor_terms);
            own.press(from_mut(&mut on_ground), from_mut(&mut floor.rung), from_mut(&mut floor.extra), &mut load);
            floor.force = on_ground.force();
        }
        let mut moving = Moving { kind, pose: &mut block.pose, motion: &mut block.motion };
        let (awake, _) = moving.advance(&load, None, None, model, moved.step);
        let escapes = moving.has_escaped(&block.room, model.setup.unit);
        if halts || moved.is_eventful(&moving, awake, escapes) {
            let (picks, count) = block_picks::<S>(index * S::LANES, moved.poses.len());
            moved.store(&block.pose, &block.motion, &picks);
            moved.follow_up(&picks[..count], awake.bits(), escapes.bits());
            block.motion = Motions::read(simd, moved.motions, &picks);
        }
        block.publish(&mut next[index * S::LANES..]);
    }
}
