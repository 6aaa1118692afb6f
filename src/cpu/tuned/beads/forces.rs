//! The linear law of `law.rs` for the rungs of one block.
//!
//! One contact is a chain of three square roots and their divisions, longer than a processor looks ahead. So the law is
//! cut into stages, and each stage runs over all the rungs, whose chains then overlap.

use super::ahead::Ahead;
use super::{Bead, Block, Extra, IS_B, PRESENT, Rung, SLOT, TOUCHES};
use crate::cpu::tuned::advance::Motions;
use crate::cpu::tuned::lanes::*;
use crate::cpu::tuned::law::{across, capped, coefficient};
use crate::cpu::tuned::load::Loads;
use crate::cpu::tuned::terms::Terms;
use crate::cpu::tuned::touch::{self, Poses, Touches};
use crate::cpu::tuned::vectors::Vectors;
use crate::model::Model;
use crate::model::constants::*;
use glam::Vec3;
use std::mem::offset_of;

/// In a packed bed. Each rung fetches this share of what comes next.
const USUAL_RUNGS: usize = 6;

/// What the stages pass on, for one rung. Each body is a, and its partner is b.
#[derive(Clone, Copy)]
pub(super) struct Stage<S: Simd> {
    /// First the line to the partner's centre.
    normal: Vectors<S>,
    /// First the partner's velocity.
    slip: Vectors<S>,
    /// First the partner's spin, and then the spring's force.
    friction: Vectors<S>,
    radius: Floats<S>,
    depth: Floats<S>,
    push: Floats<S>,
    limit: Floats<S>,
    static_friction: Floats<S>,
    kinetic_friction: Floats<S>,
    modulus: Floats<S>,
    area: Floats<S>,
    damping: Floats<S>,
    touches: Mask<S>,
    frozen: Mask<S>,
}

/// A block's bodies.
pub(super) struct Own<'a, S: Simd> {
    pub model: &'a Model,
    pub pose: &'a Poses<S>,
    pub motion: &'a Motions<S>,
    pub radius: Floats<S>,
    /// Whether to write the extras.
    pub keeps: bool,
    /// The next block, its rungs, and where this one will be published.
    pub ahead: [Ahead; 3],
    /// Whether `Stage::set_partner` would do the same for every two spheres, and has.
    pub are_alike: bool,
}

impl<S: Simd> Stage<S> {
    #[inline(always)]
    pub(super) fn blank(simd: S) -> Self {
        let (vectors, zero, none) = (Vectors::splat(simd, Vec3::ZERO), splat(simd, 0.0), Mask::splat(simd, false));
        Self {
            normal: vectors,
            slip: vectors,
            friction: vectors,
            radius: zero,
            depth: zero,
            push: zero,
            limit: zero,
            static_friction: zero,
            kinetic_friction: zero,
            modulus: zero,
            area: zero,
            damping: zero,
            touches: none,
            frozen: none,
        }
    }

    #[inline(always)]
    pub(super) fn set_partner(&mut self, terms: &Terms<S>, own_flags: Words<S>, flags: Words<S>) {
        (self.radius, self.static_friction, self.kinetic_friction) =
            (terms.b.radius, terms.static_friction, terms.kinetic_friction);
        (self.modulus, self.area, self.damping) = (terms.round_bed.modulus, terms.round_bed.area, terms.round_damping);
        self.frozen = has(own_flags & flags, ASLEEP);
    }

    #[inline(always)]
    fn set_touch(&mut self, touch: &Touches<S>, rung: &Rung<S>) {
        let may_touch = has(rung.partners, PRESENT) & (has(rung.partners, TOUCHES) | !self.frozen);
        (self.normal, self.depth, self.touches) = (touch.normal, touch.depth, has(touch.face, 1) & may_touch);
    }

    /// On the partner.
    #[inline(always)]
    pub(super) fn force(&self) -> Vectors<S> {
        self.normal * self.push + self.friction
    }
}

impl<S: Simd> Own<'_, S> {
    #[inline(always)]
    pub(super) fn meet_spheres(
        &self,
        stages: &mut [Stage<S>],
        rungs: &[Rung<S>],
        beads: &[Bead],
        cache: &mut Option<Terms<S>>,
    ) {
        let (simd, unit) = (self.radius.simd, self.model.setup.unit);
        for (stage, rung) in stages.iter_mut().zip(rungs) {
            let mut picks = [0; MOST_LANES];
            (0..S::LANES).for_each(|lane| picks[lane] = (rung.partners[lane] & SLOT) as usize);
            let partners = &picked(simd, beads, &picks);
            stage.slip = Vectors::read(partners, offset_of!(Bead, velocity)).0;
            stage.friction = Vectors::read(partners, offset_of!(Bead, spin)).0;
            let [x, y, z, kind] = partners.read(offset_of!(Bead, cell));
            let (offset, flags) = Vectors::read(partners, offset_of!(Bead, offset));
            stage.normal =
                self.pose.line_to(&Poses { cell: [x.words(), y.words(), z.words()], offset, ..*self.pose }, unit);
            if !self.are_alike {
                stage.set_partner(
                    Terms::cached(cache, self.model, self.pose.kind, kind.words()),
                    self.pose.flags,
                    flags.words(),
                );
            }
        }
        for (stage, rung) in stages.iter_mut().zip(rungs) {
            // The bodies are sorted, so the next block's partners mostly follow this one's.
            let next = (rung.partners[S::LANES - 1] & SLOT) as usize + 1;
            Ahead::new(beads, next).fetch(simd, S::LANES * size_of::<Bead>());
            stage.set_touch(&touch::spheres(self.radius, stage.radius, stage.normal, has(rung.partners, IS_B)), rung);
        }
    }

    #[inline(always)]
    pub(super) fn meet_ground(&self, stage: &mut Stage<S>, rung: &Rung<S>, cache: &mut Option<Terms<S>>) {
        let (simd, model) = (self.radius.simd, self.model);
        let terms = Terms::cached(cache, model, self.pose.kind, Words::splat(simd, model.world.ground));
        [stage.slip, stage.friction] = [Vectors::splat(simd, Vec3::ZERO); 2];
        stage.set_partner(terms, self.pose.flags, Words::splat(simd, ASLEEP));
        stage.set_touch(&touch::spheres_on_ground(self.radius, self.pose.height(model.setup.unit)), rung);
    }

    /// Adds the contacts that it has met to `load`, and keeps their history.
    #[inline(always)]
    pub(super) fn press(
        &self,
        stages: &mut [Stage<S>],
        rungs: &mut [Rung<S>],
        extras: &mut [Extra<S>],
        load: &mut Loads<S>,
    ) {
        let (simd, dt) = (self.radius.simd, self.model.world.time_step);
        let [mut block, mut next_rungs, mut published] = self.ahead;
        for (stage, rung) in stages.iter_mut().zip(&*rungs) {
            block.fetch(simd, size_of::<Block<S>>() / USUAL_RUNGS);
            let Stage { normal, depth, .. } = *stage;
            let (lever_a, lever_b) = (normal * (self.radius - depth * 0.5), normal * (depth * 0.5 - stage.radius));
            let velocity =
                (stage.slip + stage.friction.cross(lever_b)) - (self.motion.velocity + self.motion.spin.cross(lever_a));
            let (approach, stiffness) = (-velocity.dot(normal), stage.modulus * stage.area);
            let closing = has(rung.partners, TOUCHES).select(approach, approach.min(depth / dt));
            stage.push = only(stage.touches, (stiffness * depth + stage.damping * closing).max(0.0));
            stage.slip = across(velocity, normal);
            stage.friction = across(rung.friction, normal) - stage.slip * (stiffness * SPHERE_SHEAR * dt);
        }
        for (stage, rung) in stages.iter_mut().zip(&mut *rungs) {
            next_rungs.fetch(simd, size_of::<Rung<S>>());
            stage.limit = coefficient(stage.static_friction, stage.kinetic_friction, stage.slip) * stage.push;
            stage.friction = capped(stage.friction, stage.limit);
            rung.friction = Vectors::select(stage.frozen, rung.friction, stage.friction.only(stage.touches));
            rung.partners = stage.frozen.select(rung.partners, rung.partners & !TOUCHES | flag(stage.touches, TOUCHES));
        }
        for stage in &mut *stages {
            published.fetch(simd, S::LANES * size_of::<Bead>() / USUAL_RUNGS);
            stage.friction =
                capped(stage.friction - stage.slip * (stage.damping * SPHERE_SHEAR), stage.limit).only(stage.touches);
        }
        for stage in &*stages {
            let (depth, normal) = (only(stage.touches, stage.depth), stage.normal);
            let (lever, viscous) = (
                normal * (self.radius - depth * 0.5),
                stage.push - only(stage.touches, stage.modulus * stage.area * depth),
            );
            load.all[0] = load.all[0] - stage.force();
            load.friction = [load.friction[0] - stage.friction, load.friction[1] - lever.cross(stage.friction)];
            (load.damping[0], load.overlap) = (load.damping[0] - normal * viscous, load.overlap.max(depth));
        }
        load.all[1] = load.friction[1];
        for (stage, extra) in stages.iter().zip(extras).filter(|_| self.keeps) {
            let Stage { modulus, area, depth, touches, frozen, .. } = *stage;
            extra.elastic = frozen.select(extra.elastic, only(touches, modulus * area * depth));
            extra.energy = frozen.select(extra.energy, only(touches, modulus * (area * 0.5 * depth * depth)));
        }
    }
}
