//! `common/law.rs`, with a pair in each lane, for a step in which no box gives way. The reasons are given there.
//!
//! A branch may skip only what would change no lane, or a pair's result would depend on its neighbours in the list.

use super::lanes::*;
use super::terms::{Kinds, Terms};
use super::touch::{Poses, Touches};
use super::vectors::Vectors;
use crate::model::constants::*;
use crate::model::layout::{Motion, Pair, World};
use glam::Vec3;
use std::mem::offset_of;

/// `law::Body`.
pub(super) struct Sides<'a, S: Simd> {
    pub kind: &'a Kinds<S>,
    pub pose: &'a Poses<S>,
    pub velocity: Vectors<S>,
    pub spin: Vectors<S>,
}

/// The history in `Pair`.
#[derive(Clone, Copy)]
pub(super) struct Histories<S: Simd> {
    pub friction: Vectors<S>,
    pub elastic: Floats<S>,
    pub couple: Vectors<S>,
    pub permanent_set: Floats<S>,
    pub face: Words<S>,
    pub energy: Floats<S>,
}

/// The next history, and the fields of `Contact` and `Detail`.
pub(super) struct Outcomes<S: Simd> {
    pub history: Histories<S>,
    pub flags: Words<S>,
    pub lever_b: Vectors<S>,
    pub push: Floats<S>,
    pub friction: Vectors<S>,
    /// Whether any lane is DETAILED. If none is, the fields below hold nothing.
    pub has_details: bool,
    pub elastic_couple: Vectors<S>,
    pub damping_couple: Vectors<S>,
    pub friction_couple: Vectors<S>,
    pub trial: Floats<S>,
    pub relief: Floats<S>,
    pub buckling: Floats<S>,
    pub set_work: Floats<S>,
}

struct Springs<S: Simd> {
    stiffness: Floats<S>,
    force: Floats<S>,
    energy: Floats<S>,
    modulus: Floats<S>,
    shear: Floats<S>,
    shear_damping: Floats<S>,
}

impl<S: Simd> Histories<S> {
    #[inline(always)]
    pub(super) fn read(pairs: &Picked<S, Pair>) -> Self {
        let (friction, elastic) = Vectors::read(pairs, offset_of!(Pair, friction));
        let (couple, permanent_set) = Vectors::read(pairs, offset_of!(Pair, couple));
        let [_, _, face, energy] = pairs.read(offset_of!(Pair, a));
        Self { friction, elastic, couple, permanent_set, face: face.words(), energy }
    }
}

impl<'a, S: Simd> Sides<'a, S> {
    #[inline(always)]
    pub(super) fn new(kind: &'a Kinds<S>, pose: &'a Poses<S>, motions: &Picked<S, Motion>) -> Self {
        let velocity = Vectors::read(motions, offset_of!(Motion, velocity)).0;
        Self { kind, pose, velocity, spin: Vectors::read(motions, offset_of!(Motion, spin)).0 }
    }

    /// The square of `Side::along`.
    #[inline(always)]
    fn along(&self, normal: Vectors<S>) -> Vectors<S> {
        let own = self.pose.orientation.conjugate().rotate(normal);
        Vectors::select(self.kind.are(ROUND), Vectors::splat(normal.x.simd, Vec3::Y), own * own)
    }

    #[inline(always)]
    fn mobility(&self, lever: Vectors<S>, normal: Vectors<S>) -> Floats<S> {
        let (mut arm, is_isotropic) = (lever.cross(normal), self.kind.are(ISOTROPIC));
        if !is_isotropic.all() {
            arm = Vectors::select(is_isotropic, arm, self.pose.orientation.conjugate().rotate(arm));
        }
        self.kind.inverse_mass + (arm * arm).dot(self.kind.inverse_inertia)
    }

    #[inline(always)]
    fn is_compacted(&self) -> Mask<S> {
        (self.pose.flags & STATE).equals(COMPACTED)
    }

    #[inline(always)]
    fn contact_flags(&self) -> Words<S> {
        flag(has(self.pose.flags, SHORTENED), A_SHORTENED)
    }

    /// `Body::rolling_on`, with zero for `None`.
    #[inline(always)]
    fn rolling_on(&self, other: &Self, normal: Vectors<S>) -> Vectors<S> {
        let (turn, simd) = (self.pose.orientation, normal.x.simd);
        let is_upright = normal.dot(turn.rotate(Vectors::splat(simd, Vec3::Y))).above(FLOOR_COSINE);
        let forward = across(turn.rotate(Vectors::splat(simd, Vec3::X)), normal);
        (forward / forward.length()).only(self.kind.are(WHEELED) & !other.kind.are(CRUSHABLE) & is_upright)
    }
}

#[inline(always)]
pub(super) fn coefficient<S: Simd>(sticking: Floats<S>, sliding: Floats<S>, slip: Vectors<S>) -> Floats<S> {
    if sticking.equals(sliding).all() {
        return sticking;
    }
    let blend = (slip.length() / SLIP_SPEED).min(1.0);
    sticking + (sliding - sticking) * blend * blend * (-(blend * 2.0) + 3.0)
}

#[inline(always)]
fn springs<S: Simd, const BOXES: bool>(a: &Sides<S>, b: &Sides<S>, touch: &Touches<S>, terms: &Terms<S>) -> Springs<S> {
    let (depth, simd, mut bed) = (touch.depth, touch.depth.simd, terms.round_bed);
    if BOXES {
        let along = [a.along(touch.normal), b.along(touch.normal)];
        bed = terms.bed(along, a.kind.compliance(a.pose.half, along[0]) + b.kind.compliance(b.pose.half, along[1]));
    }
    let (mut area, mut energy, mut shear) = (bed.area, bed.area * 0.5 * depth * depth, splat(simd, SPHERE_SHEAR));
    if BOXES {
        let is_patch = touch.area.above(0.0);
        (area, energy) = (is_patch.select(touch.area, area), is_patch.select(touch.energy, energy));
        shear = is_patch.select(splat(simd, BOX_SHEAR), shear);
    }
    let (modulus, stiffness, is_hertz) = (bed.modulus, bed.modulus * area, terms.is_hertz);
    let linear =
        Springs { stiffness, force: stiffness * depth, energy: modulus * energy, modulus, shear, shear_damping: shear };
    if !is_hertz.any() {
        return linear;
    }
    let stiffness = terms.hertz_modulus * 2.0 * (terms.reduced_radius * depth).sqrt();
    let force = stiffness * depth * (2.0 / 3.0);
    Springs {
        stiffness: is_hertz.select(stiffness, linear.stiffness),
        force: is_hertz.select(force, linear.force),
        energy: is_hertz.select(force * 0.4 * depth, linear.energy),
        modulus: only(!is_hertz, modulus),
        shear: is_hertz.select(terms.hertz_shear, shear),
        shear_damping: is_hertz.select(terms.hertz_shear.sqrt(), shear),
    }
}

/// `law::permanent_set`, before it is held between the old set and the depth.
#[inline(always)]
fn yielded<S: Simd>(a: &Sides<S>, b: &Sides<S>, depth: Floats<S>, modulus: Floats<S>, terms: &Terms<S>) -> Floats<S> {
    let (board_a, board_b, far) = (a.kind.are(CRUSHABLE), b.kind.are(CRUSHABLE), splat(depth.simd, 1e30));
    let is_flat = (!board_a | a.is_compacted()) & (!board_b | b.is_compacted());
    let stress = a.kind.upright_stress.max(b.kind.upright_stress);
    let thickness = board_a.select(a.pose.half.least(), far).min(board_b.select(b.pose.half.least(), far)) * 2.0;
    only(is_flat, (-terms.loading + 1.0) * (depth - stress / modulus)).min(thickness * SET_LIMIT)
}

#[inline(always)]
pub(super) fn capped<S: Simd>(vector: Vectors<S>, limit: Floats<S>) -> Vectors<S> {
    let squared = vector.squared();
    vector * squared.above(limit * limit).select(limit / squared.sqrt(), splat(limit.simd, 1.0))
}

#[inline(always)]
pub(super) fn across<S: Simd>(vector: Vectors<S>, normal: Vectors<S>) -> Vectors<S> {
    vector - normal * vector.dot(normal)
}

#[inline(always)]
fn slider<S: Simd>(stored: Vectors<S>, rate: Vectors<S>, [gain, damping, limit]: [Floats<S>; 3]) -> [Vectors<S>; 2] {
    let stored = capped(stored - rate * gain, limit);
    [stored, capped(stored - rate * damping, limit)]
}

/// Without `BOXES`, each lane is a sphere on a sphere or on the ground.
#[inline(always)]
pub(super) fn forces<S: Simd, const BOXES: bool>(
    [a, b]: [&Sides<S>; 2],
    apart: Vectors<S>,
    touch: &Touches<S>,
    old: &Histories<S>,
    terms: &Terms<S>,
    world: &World,
) -> Outcomes<S> {
    let (normal, lever_a, dt) = (touch.normal, touch.point, world.time_step);
    let (depth, zero) = (touch.depth, splat(touch.depth.simd, 0.0));
    let lever_b = if BOXES { touch.point - apart } else { normal * (depth * 0.5 - b.kind.radius) };
    let spring = springs::<S, BOXES>(a, b, touch, terms);
    let stiffness = spring.stiffness;

    let mobility = match BOXES {
        true => a.mobility(lever_a, normal) + b.mobility(lever_b, normal),
        false => a.kind.inverse_mass + b.kind.inverse_mass,
    };
    let [frequency, damping] = terms.dashpot(stiffness, mobility, dt);
    let velocity = (b.velocity + b.spin.cross(lever_b)) - (a.velocity + a.spin.cross(lever_a));
    let approach = -velocity.dot(normal);
    let closing = old.face.equals(0).select(approach.min(depth / dt), approach);

    let is_board = a.kind.are(CRUSHABLE) | b.kind.are(CRUSHABLE);
    let (mut elastic, mut energy, mut scale) = (spring.force, spring.energy, only(spring.force.above(0.0), zero + 1.0));
    let (mut permanent_set, mut set_work) = (zero, zero);
    let may_set = is_board & (a.is_compacted() | b.is_compacted() | old.permanent_set.above(0.0));
    if BOXES && may_set.any() {
        let crushes = may_set & spring.energy.above(0.0);
        let per_depth = (spring.energy / spring.modulus).sqrt() / depth;
        let old_set = old.permanent_set / per_depth;
        let set = only(crushes, yielded(a, b, depth, spring.modulus, terms).max(old_set).min(depth));
        elastic = crushes.select((spring.force - stiffness * set).max(0.0), elastic);
        scale = only(spring.force.above(0.0), elastic / spring.force);
        energy = crushes.select(energy * scale * scale, energy);
        permanent_set = only(crushes, set * per_depth);
        let slope = (spring.modulus * old.energy).sqrt() + (spring.modulus * energy).sqrt();
        set_work = only(crushes & set.above(old_set), slope * ((set - old_set) * per_depth));
    }
    let trial = elastic + damping * closing;
    let push = trial.max(0.0);

    let (mut slip, mut stored, mut rolling) = (across(velocity, normal), across(old.friction, normal), None);
    if BOXES && has(a.kind.flags | b.kind.flags, WHEELED).any() {
        let forward = a.rolling_on(b, -normal) + b.rolling_on(a, normal);
        (slip, stored, rolling) = (across(slip, forward), across(stored, forward), Some(forward));
    }
    let coefficient = coefficient(terms.static_friction, terms.kinetic_friction, slip);
    let (gain, shear_damping) = (spring.shear * stiffness * dt, spring.shear_damping * damping);
    let shrinks = terms.is_hertz & elastic.below(old.elastic);
    if shrinks.any() {
        let (ratio, mut kept) = (elastic / old.elastic, zero + 1.0);
        for lane in shrinks.lanes() {
            kept[lane] = ratio[lane].cbrt();
        }
        stored = stored * kept;
    }
    let [mut stored, mut friction] = slider(stored, slip, [gain, shear_damping, coefficient * push]);
    if let Some(forward) = rolling {
        let (held, rate) = (forward * old.friction.dot(forward), forward * velocity.dot(forward));
        let [held, resistance] = slider(held, rate, [gain, shear_damping, push * ROLLING_RESISTANCE]);
        (stored, friction) = (stored + held, friction + resistance);
    }

    let (is_patch, rolls) = (touch.area.above(0.0), terms.rolling_friction.above(0.0));
    let is_detailed = if BOXES { is_patch | rolls | is_board } else { rolls };
    let has_details = BOXES || is_detailed.any();
    let [mut couple, mut friction_couple, mut damping_couple] = [Vectors { x: zero, y: zero, z: zero }; 3];
    if has_details {
        let spin = b.spin - a.spin;
        let rocking = across(spin, normal);
        if !is_patch.all() {
            let (radius, turns) = (terms.reduced_radius, is_detailed & !is_patch);
            let sizes =
                [gain * (radius * radius), shear_damping * (radius * radius), terms.rolling_friction * radius * push];
            let [held, whole] = slider(across(old.couple, normal), rocking, sizes);
            (couple, friction_couple) = (held.only(turns), whole.only(turns));
        }
        if BOXES {
            let (polar, reach, most) = (touch.area / 6.0, push * touch.area.sqrt(), terms.turning_cap);
            let sizes = [gain * polar, (shear_damping * polar).min(most), coefficient * 0.38 * reach];
            let [held, whole] = slider(normal * old.couple.dot(normal), spin - rocking, sizes);
            couple = Vectors::select(is_patch, held, couple);
            friction_couple = Vectors::select(is_patch, whole, friction_couple);
            damping_couple = capped(-rocking * (damping * 0.5 * polar).min(most), reach * 0.25).only(is_patch);
        }
    }
    Outcomes {
        history: Histories { friction: stored, elastic, couple, permanent_set, face: touch.face, energy },
        flags: a.contact_flags()
            | b.contact_flags() << 1
            | flag(is_detailed, DETAILED)
            | if BOXES { TOUCHING } else { TOUCHING | CENTRAL },
        lever_b,
        push,
        friction,
        has_details,
        elastic_couple: touch.couple * (spring.modulus * scale),
        damping_couple,
        friction_couple,
        trial,
        relief: stiffness + damping / dt,
        buckling: (elastic + damping.min(frequency / mobility) * closing).max(0.0),
        set_work,
    }
}
