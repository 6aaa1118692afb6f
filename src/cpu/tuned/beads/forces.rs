//! The linear law of `law.rs` for the rungs of one block.
//!
//! One contact is a chain of three square roots and their divisions, longer than a processor looks ahead. So the law is
//! cut into stages, and each stage runs over all the rungs, whose chains then overlap.

use super::ahead::Ahead;
use super::{Bead, Block, Extra, IS_B, PRESENT, Published, Rung, SLOT, TOUCHES};
use crate::cpu::common::law::{across, capped, coefficient};
use crate::cpu::common::strikes::hit_energy;
use crate::cpu::common::touch::{self, Touches};
use crate::cpu::tuned::cache::{self, TermCache};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{Loads, Motions, Poses};
use crate::model::stiffness::Terms;
use crate::model::{Model, displacement};
use glam::Vec3;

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
        let (vectors, zero, none) = (Vec3::ZERO.widened(simd), splat(simd, 0.0), Mask::splat(simd, false));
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
    pub(super) fn set_partner(
        &mut self,
        terms: &Terms<S>,
        own_flags: FlagSets<S, PoseFlags>,
        flags: FlagSets<S, PoseFlags>,
    ) {
        (self.radius, self.static_friction, self.kinetic_friction) =
            (terms.b.half.x, terms.pairing.static_friction, terms.pairing.kinetic_friction);
        (self.modulus, self.area, self.damping) = (terms.round_bed.modulus, terms.round_bed.area, terms.round_damping);
        self.frozen = own_flags.has(ASLEEP) & flags.has(ASLEEP);
    }

    #[inline(always)]
    fn set_touch(&mut self, touch: &Touches<S>, rung: &Rung<S>) {
        let may_touch = rung.partners.has(PRESENT) & (rung.partners.has(TOUCHES) | !self.frozen);
        (self.normal, self.depth, self.touches) = (touch.normal, touch.depth, touch.touches() & may_touch);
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
        cache: &mut TermCache<S>,
    ) {
        let (simd, unit) = (self.radius.simd, self.model.setup.unit);
        for (stage, rung) in stages.iter_mut().zip(rungs) {
            let mut picks = [0; MOST_LANES];
            (0..S::LANES).for_each(|lane| picks[lane] = (rung.partners[lane] & SLOT) as usize);
            let partner = Published::read(simd, beads, &picks);
            (stage.slip, stage.friction) = (partner.velocity, partner.spin);
            stage.normal = displacement((self.pose.cell, self.pose.offset), (partner.cell, partner.offset), unit);
            if !self.are_alike {
                stage.set_partner(
                    cache::terms(cache, self.model, self.pose.kind, partner.kind),
                    self.pose.flags,
                    partner.flags,
                );
            }
        }
        for (stage, rung) in stages.iter_mut().zip(rungs) {
            // The bodies are sorted, so the next block's partners mostly follow this one's.
            let next = (rung.partners[S::LANES - 1] & SLOT) as usize + 1;
            Ahead::new(beads, next).fetch(simd, S::LANES * size_of::<Bead>());
            stage.set_touch(&touch::spheres(self.radius, stage.radius, stage.normal, rung.partners.has(IS_B)), rung);
        }
    }

    #[inline(always)]
    pub(super) fn meet_ground(&self, stage: &mut Stage<S>, rung: &Rung<S>, cache: &mut TermCache<S>) {
        let (simd, model) = (self.radius.simd, self.model);
        let terms = cache::terms(cache, model, self.pose.kind, Words::splat(simd, model.world.ground));
        [stage.slip, stage.friction] = [Vec3::ZERO.widened(simd); 2];
        stage.set_partner(terms, self.pose.flags, ASLEEP.widened(simd));
        stage.set_touch(&touch::sphere_on_ground(self.radius, self.pose.height(model.setup.unit)), rung);
    }

    /// Of the spheres that it has just met.
    #[inline(always)]
    pub(super) fn note_hits(&self, stages: &[Stage<S>], rungs: &[Rung<S>], beads: &[Bead], hits: &mut Vec<(u32, f32)>) {
        for (stage, rung) in stages.iter().zip(rungs) {
            for lane in (stage.touches & !rung.partners.has(TOUCHES)).lanes() {
                let (simd, partner) = (self.radius.simd, &beads[(rung.partners[lane] & SLOT) as usize]);
                let kinds = [self.pose.kind[lane], partner.kind].map(|kind| &self.model.kinds[kind as usize]);
                let closing = partner.velocity - self.motion.velocity.lane(simd, lane);
                hits.extend(
                    hit_energy(kinds, closing, -stage.normal.lane(simd, lane))
                        .map(|energy| (self.pose.kind[lane], energy)),
                );
            }
        }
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
            let closing = rung.partners.has(TOUCHES).select(approach, approach.min(depth / dt));
            stage.push = only(stage.touches, (stiffness * depth + stage.damping * closing).max(0.0));
            stage.slip = across(velocity, normal);
            stage.friction = across(rung.friction, normal) - stage.slip * (stiffness * SPHERE_SHEAR * dt);
        }
        for (stage, rung) in stages.iter_mut().zip(&mut *rungs) {
            next_rungs.fetch(simd, size_of::<Rung<S>>());
            stage.limit = coefficient(stage.static_friction, stage.kinetic_friction, stage.slip) * stage.push;
            stage.friction = capped(stage.friction, stage.limit);
            rung.friction = stage.frozen.select(rung.friction, stage.friction.only(stage.touches));
            rung.partners =
                stage.frozen.select(rung.partners, rung.partners & !TOUCHES | stage.touches.bits_where(TOUCHES));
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
            load.force = load.force - stage.force();
            load.friction_force = load.friction_force - stage.friction;
            load.friction_torque = load.friction_torque - lever.cross(stage.friction);
            (load.damping_force, load.overlap) = (load.damping_force - normal * viscous, load.overlap.max(depth));
        }
        load.torque = load.friction_torque;
        for (stage, extra) in stages.iter().zip(extras).filter(|_| self.keeps) {
            let Stage { modulus, area, depth, touches, frozen, .. } = *stage;
            extra.elastic = frozen.select(extra.elastic, only(touches, modulus * area * depth));
            extra.energy = frozen.select(extra.energy, only(touches, modulus * (area * 0.5 * depth * depth)));
        }
    }
}
