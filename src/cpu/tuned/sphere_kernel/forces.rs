//! The linear law of `law.rs` for the neighbour slots of one block.
//!
//! One contact is a chain of three square roots and their divisions, longer than a processor looks ahead. So the law is
//! cut into phases, and each phase runs over all the neighbour slots, whose chains then overlap.

use super::ahead::Ahead;
use super::{Block, Extra, IS_B, NeighbourSlot, PRESENT, Published, SLOT, Sphere, TOUCHES};
use crate::cpu::common::friction::{across, capped, coefficient};
use crate::cpu::common::manifold::{self, Manifolds};
use crate::cpu::common::strikes::hit_energy;
use crate::cpu::tuned::cache::{self, TermCache};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{ContactLoads, Motions, Poses};
use crate::model::stiffness::Terms;
use crate::model::{Model, displacement};
use glam::Vec3;

/// In a packed bed. Each neighbour slot fetches this share of what comes next.
const USUAL_NEIGHBOURS: usize = 6;

/// What the phases pass on, for one neighbour slot. Each body is a, and its partner is b.
#[derive(Clone, Copy)]
pub(super) struct Scratch<S: Simd> {
    /// First the line to the partner's centre.
    normal: Vectors<S>,
    /// First the partner's velocity.
    slip: Vectors<S>,
    /// First the partner's spin, and then the spring's force.
    friction: Vectors<S>,
    radius: Floats<S>,
    depth: Floats<S>,
    normal_force: Floats<S>,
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
    /// The next block, its neighbour slots, and where this one will be published.
    pub ahead: [Ahead; 3],
    /// Whether `Scratch::set_partner` would do the same for every two spheres, and has.
    pub are_alike: bool,
}

impl<S: Simd> Scratch<S> {
    #[inline(always)]
    pub(super) fn blank(simd: S) -> Self {
        let (vectors, zero, none) = (Vec3::ZERO.widened(simd), splat(simd, 0.0), Mask::splat(simd, false));
        Self {
            normal: vectors,
            slip: vectors,
            friction: vectors,
            radius: zero,
            depth: zero,
            normal_force: zero,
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
            (terms.b.half.x, terms.coefficients.static_friction, terms.coefficients.kinetic_friction);
        (self.modulus, self.area, self.damping) =
            (terms.round_foundation.modulus, terms.round_foundation.area, terms.round_damping);
        self.frozen = own_flags.has(ASLEEP) & flags.has(ASLEEP);
    }

    #[inline(always)]
    fn set_manifold(&mut self, manifold: &Manifolds<S>, neighbour: &NeighbourSlot<S>) {
        let may_touch = neighbour.partners.has(PRESENT) & (neighbour.partners.has(TOUCHES) | !self.frozen);
        (self.normal, self.depth, self.touches) = (manifold.normal, manifold.depth, manifold.touches() & may_touch);
    }

    /// Sets a history, except between two sleepers.
    #[inline(always)]
    fn update<T: Choice<S> + Copy>(&self, history: &mut T, new: T) {
        // The choice alone compiles to masked stores, which are slow on AMD's processors.
        if self.frozen.any() {
            *history = self.frozen.select(*history, new);
        } else {
            *history = new;
        }
    }

    /// On the partner.
    #[inline(always)]
    pub(super) fn force(&self) -> Vectors<S> {
        self.normal * self.normal_force + self.friction
    }
}

impl<S: Simd> Own<'_, S> {
    #[inline(always)]
    pub(super) fn meet_spheres(
        &self,
        scratches: &mut [Scratch<S>],
        neighbours: &[NeighbourSlot<S>],
        records: &[Sphere],
        cache: &mut TermCache<S>,
    ) {
        let (simd, setup) = (self.radius.simd, &self.model.setup);
        for (scratch, neighbour) in scratches.iter_mut().zip(neighbours) {
            let mut picks = [0; MOST_LANES];
            (0..S::LANES).for_each(|lane| picks[lane] = (neighbour.partners[lane] & SLOT) as usize);
            let partner = Published::read(simd, records, &picks);
            (scratch.slip, scratch.friction) = (partner.velocity, partner.spin);
            scratch.normal = displacement((self.pose.cell, self.pose.offset), (partner.cell, partner.offset), setup);
            if !self.are_alike {
                scratch.set_partner(
                    cache::terms(cache, self.model, self.pose.body_type, partner.body_type),
                    self.pose.flags,
                    partner.flags,
                );
            }
        }
        for (scratch, neighbour) in scratches.iter_mut().zip(neighbours) {
            // The bodies are sorted, so the next block's partners mostly follow this one's.
            let next = (neighbour.partners[S::LANES - 1] & SLOT) as usize + 1;
            Ahead::new(records, next).fetch(simd, S::LANES * size_of::<Sphere>());
            scratch.set_manifold(
                &manifold::spheres(self.radius, scratch.radius, scratch.normal, neighbour.partners.has(IS_B)),
                neighbour,
            );
        }
    }

    #[inline(always)]
    pub(super) fn meet_ground(&self, scratch: &mut Scratch<S>, neighbour: &NeighbourSlot<S>, cache: &mut TermCache<S>) {
        let (simd, model) = (self.radius.simd, self.model);
        let terms = cache::terms(cache, model, self.pose.body_type, Words::splat(simd, model.world.ground));
        [scratch.slip, scratch.friction] = [Vec3::ZERO.widened(simd); 2];
        scratch.set_partner(terms, self.pose.flags, ASLEEP.widened(simd));
        scratch.set_manifold(&manifold::sphere_on_ground(self.radius, self.pose.height(model.setup.unit)), neighbour);
    }

    /// Of the spheres that it has just met.
    #[inline(always)]
    pub(super) fn note_hits(
        &self,
        scratches: &[Scratch<S>],
        neighbours: &[NeighbourSlot<S>],
        records: &[Sphere],
        hits: &mut Vec<(u32, f32)>,
    ) {
        for (scratch, neighbour) in scratches.iter().zip(neighbours) {
            for lane in (scratch.touches & !neighbour.partners.has(TOUCHES)).lanes() {
                let (simd, partner) = (self.radius.simd, &records[(neighbour.partners[lane] & SLOT) as usize]);
                let body_types = [self.pose.body_type[lane], partner.body_type]
                    .map(|body_type| &self.model.body_types[body_type as usize]);
                let closing = partner.velocity - self.motion.velocity.lane(simd, lane);
                hits.extend(
                    hit_energy(body_types, closing, -scratch.normal.lane(simd, lane))
                        .map(|energy| (self.pose.body_type[lane], energy)),
                );
            }
        }
    }

    /// Adds the contacts that it has met to `load`, and keeps their history.
    #[inline(always)]
    pub(super) fn press(
        &self,
        scratches: &mut [Scratch<S>],
        neighbours: &mut [NeighbourSlot<S>],
        extras: &mut [Extra<S>],
        load: &mut ContactLoads<S>,
    ) {
        let (simd, dt) = (self.radius.simd, self.model.world.time_step);
        let [mut block, mut next_neighbours, mut published] = self.ahead;
        for (scratch, neighbour) in scratches.iter_mut().zip(&*neighbours) {
            block.fetch(simd, size_of::<Block<S>>() / USUAL_NEIGHBOURS);
            let Scratch { normal, depth, .. } = *scratch;
            let (lever_a, lever_b) = (normal * (self.radius - depth * 0.5), normal * (depth * 0.5 - scratch.radius));
            let velocity = (scratch.slip + scratch.friction.cross(lever_b))
                - (self.motion.velocity + self.motion.spin.cross(lever_a));
            let (approach, stiffness) = (-velocity.dot(normal), scratch.modulus * scratch.area);
            let closing = neighbour.partners.has(TOUCHES).select(approach, approach.min(depth / dt));
            scratch.normal_force = only(scratch.touches, (stiffness * depth + scratch.damping * closing).max(0.0));
            scratch.slip = across(velocity, normal);
            scratch.friction = across(neighbour.friction, normal) - scratch.slip * (stiffness * SPHERE_SHEAR * dt);
        }
        for (scratch, neighbour) in scratches.iter_mut().zip(&mut *neighbours) {
            next_neighbours.fetch(simd, size_of::<NeighbourSlot<S>>());
            scratch.limit =
                coefficient(scratch.static_friction, scratch.kinetic_friction, scratch.slip, splat(simd, 0.0))
                    * scratch.normal_force;
            scratch.friction = capped(scratch.friction, scratch.limit);
            let partners = neighbour.partners & !TOUCHES | scratch.touches.bits_where(TOUCHES);
            scratch.update(neighbour, NeighbourSlot { partners, friction: scratch.friction.only(scratch.touches) });
        }
        for scratch in &mut *scratches {
            published.fetch(simd, S::LANES * size_of::<Sphere>() / USUAL_NEIGHBOURS);
            scratch.friction =
                capped(scratch.friction - scratch.slip * (scratch.damping * SPHERE_SHEAR), scratch.limit)
                    .only(scratch.touches);
        }
        for scratch in &*scratches {
            let (depth, normal) = (only(scratch.touches, scratch.depth), scratch.normal);
            let (lever, viscous) = (
                normal * (self.radius - depth * 0.5),
                scratch.normal_force - only(scratch.touches, scratch.modulus * scratch.area * depth),
            );
            load.force = load.force - scratch.force();
            load.friction_force = load.friction_force - scratch.friction;
            load.friction_torque = load.friction_torque - lever.cross(scratch.friction);
            (load.damping_force, load.overlap) = (load.damping_force - normal * viscous, load.overlap.max(depth));
        }
        load.torque = load.friction_torque;
        for scratch in scratches.iter().filter(|_| self.model.allows_sleep) {
            load.hold += scratch.normal * scratch.normal * scratch.normal_force;
        }
        for (scratch, extra) in scratches.iter().zip(extras).filter(|_| self.keeps) {
            let Scratch { modulus, area, depth, touches, .. } = *scratch;
            let (elastic, energy) = (modulus * area * depth, modulus * (area * 0.5 * depth * depth));
            scratch.update(extra, Extra { elastic: only(touches, elastic), energy: only(touches, energy) });
        }
    }
}
