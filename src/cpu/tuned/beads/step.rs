//! The whole step for a block of eight spheres.

use super::{Beads, Block, Column, Extra, IS_B, PRESENT, Rung, SLOT, TOUCHES};
use crate::cpu::tuned::Bodies;
use crate::cpu::tuned::advance::{Findings, Motions, Moved, Moving};
use crate::cpu::tuned::lanes::*;
use crate::cpu::tuned::law::{self, Histories, Sides};
use crate::cpu::tuned::load::{Felt, Loads};
use crate::cpu::tuned::terms::{Kinds, Terms};
use crate::cpu::tuned::touch::{self, Poses, Touches};
use crate::cpu::tuned::vectors::Vectors;
use crate::model::constants::*;
use crate::model::layout::{Motion, Pose};
use glam::Vec3;
use rayon::prelude::*;

/// The blocks in a task.
const RUN: usize = 16;

/// One task's blocks.
struct Run<'a> {
    moved: Moved<'a>,
    /// Of all the bodies, as the step found them.
    poses: &'a [Pose],
    motions: &'a [Motion],
}

impl Beads {
    /// The state can be read after a step that `halts`.
    pub(in crate::cpu::tuned) fn step(&mut self, bodies: &mut Bodies, halts: bool) -> Findings {
        let (model, step, bounds) = (&*bodies.model, bodies.step + 1, &bodies.bounds);
        let is_plain = !halts && bodies.is_plain;
        let runs = (
            self.blocks.par_chunks_mut(RUN),
            self.next_poses[..bounds.len()].par_chunks_mut(RUN * LANES),
            self.next_motions[..bounds.len()].par_chunks_mut(RUN * LANES),
        );
        let pass = |(index, (blocks, poses, motions)): (usize, (&mut [Block], _, _))| {
            let first = index * RUN * LANES;
            let moved = Moved { model, step, first, poses, motions, bounds: &bounds[first..], findings: Findings::default() };
            let mut run = Run { moved, poses: &bodies.poses, motions: &bodies.motions };
            match is_plain {
                true => vectorised!(bodies.level, simd => run.step::<_, true>(simd, blocks)),
                false => vectorised!(bodies.level, simd => run.step::<_, false>(simd, blocks)),
            }
            run.moved.findings
        };
        let findings = runs.into_par_iter().enumerate().map(pass).reduce(Findings::default, Findings::join);
        std::mem::swap(&mut bodies.poses, &mut self.next_poses);
        std::mem::swap(&mut bodies.motions, &mut self.next_motions);
        findings
    }
}

#[inline(always)]
fn vectors<S: Simd>(simd: S, [x, y, z]: &[Column; 3]) -> Vectors<S> {
    Vectors { x: (*x).simd_into(simd), y: (*y).simd_into(simd), z: (*z).simd_into(simd) }
}

#[inline(always)]
fn columns<S: Simd>(vectors: Vectors<S>) -> [Column; 3] {
    [*vectors.x, *vectors.y, *vectors.z]
}

/// A rung's contacts, with each body as a.
struct Meeting<'a, S: Simd> {
    sides: [&'a Sides<'a, S>; 2],
    terms: &'a Terms<S>,
    touch: Touches<S>,
}

impl Run<'_> {
    /// If `PLAIN`, no contact is Hertzian or resists rolling, nothing sleeps, and the extras are left stale.
    #[inline(always)]
    fn step<S: Simd, const PLAIN: bool>(&mut self, simd: S, blocks: &mut [Block]) {
        let (model, poses, motions) = (self.moved.model, self.poses, &self.motions[..self.poses.len()]);
        let (mut kinds, mut terms, mut floor_terms) = (None, None, None);
        for (index, block) in blocks.iter_mut().enumerate() {
            let (first, mut own) = (index * LANES, [0; LANES]);
            let count = LANES.min(self.moved.poses.len() - first);
            (0..LANES).for_each(|lane| own[lane] = first + lane.min(count - 1));
            let pose = Poses::read(simd, &picked(&poses[self.moved.first..], &own));
            let motion = Motions::read(simd, &picked(&motions[self.moved.first..], &own));
            let (kind, mut load) = (Kinds::cached(&mut kinds, model, pose.kind), Loads::none(simd));
            let a = Sides { kind, pose: &pose, velocity: motion.velocity, spin: motion.spin };

            for (rung, extra) in block.rungs.iter_mut().zip(&mut block.extras) {
                let mut picks = [0; LANES];
                (0..LANES).for_each(|lane| picks[lane] = (rung.partners[lane] & SLOT) as usize);
                let other = Poses::read(simd, &picked(poses, &picks));
                let terms = Terms::cached(&mut terms, model, pose.kind, other.kind);
                let apart = pose.line_to(&other, model.setup.unit);
                let touch = touch::spheres(kind.radius, terms.b.radius, apart, has(Words::simd_from(simd, rung.partners), IS_B));
                let b = Sides::new(simd, &terms.b, &other, &picked(motions, &picks));
                let meeting = Meeting { sides: [&a, &b], terms, touch };
                self.meet::<S, PLAIN>(&meeting, rung, extra, &mut load);
            }
            if let Some(floor) = &mut block.floor {
                let terms = Terms::cached(&mut floor_terms, model, pose.kind, Words::splat(simd, model.world.ground));
                let (ground, still) = (Poses { flags: Words::splat(simd, ASLEEP), ..pose }, Vectors::splat(simd, Vec3::ZERO));
                let b = Sides { kind: &terms.b, pose: &ground, velocity: still, spin: still };
                let touch = touch::spheres_on_ground(kind.radius, pose.height(model.setup.unit));
                let meeting = Meeting { sides: [&a, &b], terms, touch };
                floor.force = columns(self.meet::<S, PLAIN>(&meeting, &mut floor.rung, &mut floor.extra, &mut load));
            }
            let mut moving = Moving { kind, pose, motion };
            let awake = moving.advance(&load, None, model, self.moved.step);
            self.moved.store(&moving, awake, &own, count);
        }
    }

    /// Adds the contacts to `load`, keeps their history, and gives their force on the partners.
    #[inline(always)]
    fn meet<S: Simd, const PLAIN: bool>(&self, meeting: &Meeting<S>, rung: &mut Rung, extra: &mut Extra, load: &mut Loads<S>) -> Vectors<S> {
        let Meeting { sides, terms, touch } = meeting;
        let (simd, zero) = (touch.depth.simd, splat(touch.depth.simd, 0.0));
        let partners = Words::simd_from(simd, rung.partners);
        let old = Histories {
            friction: vectors(simd, &rung.friction),
            elastic: extra.elastic.simd_into(simd),
            couple: vectors(simd, &extra.couple),
            permanent_set: zero,
            face: partners & TOUCHES,
        };
        let next = law::forces::<S, false, PLAIN>(*sides, touch.point, touch, &old, terms, &self.moved.model.world);
        let frozen = if PLAIN { Mask::splat(simd, false) } else { has(sides[0].pose.flags & sides[1].pose.flags, ASLEEP) };
        let touches = !touch.face.simd_eq(0) & has(partners, PRESENT) & (has(partners, TOUCHES) | !frozen);

        rung.partners = *frozen.select(partners, partners & !TOUCHES | flag(touches, TOUCHES));
        rung.friction = columns(Vectors::select(frozen, old.friction, next.history.friction.only(touches)));
        if !PLAIN {
            extra.couple = columns(Vectors::select(frozen, old.couple, next.history.couple.only(touches)));
            extra.elastic = *frozen.select(old.elastic, only(touches, next.history.elastic));
            extra.energy = *frozen.select(Floats::simd_from(simd, extra.energy), only(touches, next.energy));
        }
        let (push, friction) = (only(touches, next.push), next.friction.only(touches));
        load.add(&Felt {
lever: touch.point,
arm: None,
            normal: -touch.normal,
            push,
            viscous: only(touches, next.push - next.history.elastic),
            friction: -friction,
            overlap: only(touches, touch.overlap),
            grounds: touches & has(next.flags, A_GROUNDS << 1),
            gave_way: None,
            friction_couple: if next.has_details { Some(-next.friction_couple.only(touches)) } else { None },
            couples: None,
        });
        touch.normal * push + friction
    }
}
