//! The whole step, block by block.

use super::ahead::Ahead;
use super::forces::{Own, Scratch};
use super::{Block, Published, Sphere, SphereKernel};
use crate::cpu::common::moving::Moving;
use crate::cpu::integrate::Rooms;
use crate::cpu::tuned::moved::{Findings, Moved};
use crate::cpu::tuned::{Bodies, cache};
use crate::lanes::*;
use crate::model::constants::{NONE, SLEEPS, TRACKED};
use crate::model::layout::{BoundsLanes, ContactLoad, Motions, Poses};
use rayon::prelude::*;
use std::slice::from_mut;

/// The most bodies in a task.
const RUN: usize = 512;
/// The neighbour slots that go through the phases together.
const SCRATCHES: usize = 8;

/// The slots of a block from `first`, of `bodies` in all, and how many there are.
#[inline(always)]
pub(super) fn block_picks<S: Simd>(first: usize, bodies: usize) -> (Picks, usize) {
    let (mut picks, count) = ([0; MOST_LANES], S::LANES.min(bodies - first));
    (0..S::LANES).for_each(|lane| picks[lane] = first + lane.min(count - 1));
    (picks, count)
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    pub(super) fn publish(&self, spheres: &mut [Sphere]) {
        let (Poses { cell, body_type, offset, flags, .. }, Motions { velocity, spin, .. }) = (self.pose, self.motion);
        let picks = &std::array::from_fn(|lane| lane);
        Published { cell, body_type, offset, flags, velocity, spin }.write(
            body_type.simd,
            &mut spheres[..S::LANES],
            picks,
        );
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

impl<S: Simd> SphereKernel<S> {
    pub(super) fn advance(&mut self, bodies: &mut Bodies, halts: bool) -> Findings {
        let (model, step, bounds) = (&*bodies.model, bodies.step + 1, &bodies.bounds);
        let simd = self.blank.force.x.simd;
        let length = (bounds.len() / (2 * rayon::current_num_threads())).clamp(RUN / 4, RUN).next_multiple_of(S::LANES);
        let runs = (
            self.blocks.par_chunks_mut(length / S::LANES),
            self.next_spheres.par_chunks_mut(length),
            bodies.poses[..bounds.len()].par_chunks_mut(length),
            bodies.motions.par_chunks_mut(length),
        );
        let pass = |(index, (blocks, next, poses, motions))| {
            let first: usize = index * length;
            let mut moved =
                Moved { model, step, first, poses, motions, bounds: &bounds[first..], findings: Findings::default() };
            vectorised!(simd => run(simd, blocks, halts, &self.spheres, next, &mut moved));
            moved.findings
        };
        let findings = runs.into_par_iter().enumerate().map(pass).reduce(Findings::default, Findings::join);
        std::mem::swap(&mut self.spheres, &mut self.next_spheres);
        findings
    }
}

#[inline(always)]
fn run<S: Simd>(
    simd: S,
    blocks: &mut [Block<S>],
    halts: bool,
    spheres: &[Sphere],
    next: &mut [Sphere],
    moved: &mut Moved,
) {
    let (model, mut scratches) = (moved.model, [Scratch::blank(simd); SCRATCHES]);
    let (mut body_types, mut terms, mut floor_terms) = (None, None, None);
    let (first, mut on_ground) = (blocks[0].pose, scratches[0]);
    let keeps = halts || model.allows_sleep;
    let are_alike =
        model.body_types.len() == 1 + usize::from(model.world.ground != NONE) && !model.body_types[0].is(SLEEPS);
    if are_alike {
        let terms = cache::terms(&mut terms, model, first.body_type, first.body_type);
        for scratch in &mut scratches {
            scratch.set_partner(terms, first.flags, first.flags);
        }
    }
    for index in 0..blocks.len() {
        let next_neighbours = &blocks[(index + 1).min(blocks.len() - 1)].neighbours;
        let ahead = [Ahead::new(blocks, index + 1), Ahead::new(next_neighbours, 0), Ahead::new(next, index * S::LANES)];
        let block = &mut blocks[index];
        let (body_type, mut load) =
            (cache::body_types(&mut body_types, model, block.pose.body_type), ContactLoad::default().widened(simd));
        let own =
            Own { model, pose: &block.pose, motion: &block.motion, radius: body_type.half.x, keeps, ahead, are_alike };
        for (neighbours, extras) in block.neighbours.chunks_mut(SCRATCHES).zip(block.extras.chunks_mut(SCRATCHES)) {
            let scratches = &mut scratches[..neighbours.len()];
            own.meet_spheres(scratches, neighbours, spheres, &mut terms);
            if body_type.are(TRACKED).any() {
                own.note_hits(scratches, neighbours, spheres, &mut moved.findings.hits);
            }
            own.press(scratches, neighbours, extras, &mut load);
        }
        if let Some(floor) = &mut block.floor {
            own.meet_ground(&mut on_ground, &floor.neighbour, &mut floor_terms);
            own.press(from_mut(&mut on_ground), from_mut(&mut floor.neighbour), from_mut(&mut floor.extra), &mut load);
            floor.force = on_ground.force();
        }
        let mut moving = Moving { body_type, pose: &mut block.pose, motion: &mut block.motion };
        moved.findings.outcome.gauge(&moving, &load, moved.poses.len() - index * S::LANES);
        let (awake, _) = moving.advance(&load, None, None, model, moved.step);
        let escapes = moving.has_escaped(&block.room, &model.setup);
        if halts || moved.is_eventful(&moving, awake, escapes) {
            let (picks, count) = block_picks::<S>(index * S::LANES, moved.poses.len());
            moved.store(&block.pose, &block.motion, &picks);
            moved.follow_up(&picks[..count], awake.bits(), escapes.bits());
            block.motion = Motions::read(simd, moved.motions, &picks);
        }
        block.publish(&mut next[index * S::LANES..]);
    }
}
