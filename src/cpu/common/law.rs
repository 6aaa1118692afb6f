//! The contact law: from two bodies and their history to forces. `docs/physics.md` explains it.
//!
//! A branch may skip only what would change no lane, or a pair's result would depend on its neighbours in the list.

use super::manifold::{Manifolds, SPHERE_ON_PLANE, SPHERES};
use crate::lanes::*;
use crate::model::constants::*;
use crate::model::layout::{BodyTypes, Contacts, Details, Motions, Pairs, Poses, World};
use crate::model::stiffness::Terms;
use glam::Vec3;

/// One body of a pair.
pub(in crate::cpu) struct Sides<'a, S: Simd> {
    pub body_type: &'a BodyTypes<S>,
    pub pose: &'a Poses<S>,
    pub motion: &'a Motions<S>,
}

/// The records of a pair that touches.
pub(in crate::cpu) struct Outcomes<S: Simd> {
    pub pair: Pairs<S>,
    pub contact: Contacts<S>,
    pub detail: Details<S>,
}

/// The normal spring.
struct Springs<S: Simd> {
    stiffness: Floats<S>,
    force: Floats<S>,
    energy: Floats<S>,
    /// Pressure per depth; zero for a Hertz contact.
    modulus: Floats<S>,
    /// Tangential over normal, for the stiffness and for the dashpot.
    shear: Floats<S>,
    shear_damping: Floats<S>,
}

choice!(Springs { stiffness, force, energy, modulus, shear, shear_damping });

impl<S: Simd> Sides<'_, S> {
    /// The size of the normal along each of its own axes.
    #[inline(always)]
    fn along(&self, normal: Vectors<S>) -> Vectors<S> {
        self.body_type
            .are(SPHERE)
            .select(Vec3::Y.widened(normal.x.simd), self.pose.orientation.conjugate().rotate(normal).abs())
    }

    #[inline(always)]
    fn velocity_at(&self, lever: Vectors<S>) -> Vectors<S> {
        self.motion.velocity + self.motion.spin.cross(lever)
    }

    /// One over the mass that a push along n at r feels: 1 / m + (r x n) . I^-1 (r x n).
    #[inline(always)]
    fn mobility(&self, lever: Vectors<S>, normal: Vectors<S>) -> Floats<S> {
        let (mut arm, is_isotropic) = (lever.cross(normal), self.body_type.are(ISOTROPIC));
        if !is_isotropic.all() {
            arm = is_isotropic.select(arm, self.pose.orientation.conjugate().rotate(arm));
        }
        self.body_type.inverse_mass + (arm * arm).dot(self.body_type.inverse_inertia)
    }

    #[inline(always)]
    fn is_compacted(&self) -> Mask<S> {
        self.pose.flags.is(STATE, COMPACTED)
    }

    /// The direction in which it rolls on `other` if its wheels bear on that, and else zero. `normal` is that of the
    /// force on it.
    #[inline(always)]
    fn rolling_on(&self, other: &Self, normal: Vectors<S>) -> Vectors<S> {
        let (turn, simd) = (self.pose.orientation, normal.x.simd);
        let is_upright = normal.dot(turn.rotate(Vec3::Y.widened(simd))).above(FLOOR_COSINE);
        let forward = across(turn.rotate(Vec3::X.widened(simd)), normal);
        (forward / forward.length()).only(self.body_type.are(WHEELED) & !other.body_type.are(CRUSHABLE) & is_upright)
    }
}

/// On an elastic foundation of modulus K, F = K A d. For Hertz, F = 4/3 E* sqrt(R) d^1.5, and U = 2/5 F d.
#[inline(always)]
fn spring_of<S: Simd>(
    half: [Vectors<S>; 2],
    along: Option<[Vectors<S>; 2]>,
    manifold: &Manifolds<S>,
    terms: &Terms<S>,
) -> Springs<S> {
    let (depth, simd, is_patch) = (manifold.depth, manifold.depth.simd, manifold.area.above(0.0));
    let foundation = if let Some(along) = along { terms.foundation(half, along) } else { terms.round_foundation };
    let (modulus, stiffness) =
        (foundation.modulus, foundation.modulus * is_patch.select(manifold.area, foundation.area));
    let energy = modulus * is_patch.select(manifold.energy, foundation.area * 0.5 * depth * depth);
    let shear = is_patch.select(splat(simd, BOX_SHEAR), splat(simd, SPHERE_SHEAR));
    let linear = Springs { stiffness, force: stiffness * depth, energy, modulus, shear, shear_damping: shear };
    if !terms.is_hertz.any() {
        return linear;
    }
    let stiffness = terms.coefficients.hertz_modulus * 2.0 * (terms.reduced_radius * depth).sqrt();
    let (force, shear, modulus) = (stiffness * depth * (2.0 / 3.0), terms.hertz_shear, splat(simd, 0.0));
    let hertz = Springs { stiffness, force, energy: force * 0.4 * depth, modulus, shear, shear_damping: shear.sqrt() };
    terms.is_hertz.select(hertz, linear)
}

/// Past its strength, a compacted box loads along a softer line than it unloads, and so keeps a permanent set. A dashpot
/// that is stable for the box's own mass would hardly slow a heavy body.
#[inline(always)]
fn yielded<S: Simd>([a, b]: [&Sides<S>; 2], depth: Floats<S>, modulus: Floats<S>, terms: &Terms<S>) -> Floats<S> {
    let (board_a, board_b, far) = (a.body_type.are(CRUSHABLE), b.body_type.are(CRUSHABLE), splat(depth.simd, 1e30));
    let is_flat = (!board_a | a.is_compacted()) & (!board_b | b.is_compacted());
    let stress = a.body_type.stress.y.max(b.body_type.stress.y);
    let thickness = board_a.select(a.pose.half.least(), far).min(board_b.select(b.pose.half.least(), far)) * 2.0;
    only(is_flat, (-terms.coefficients.loading + 1.0) * (depth - stress / modulus)).min(thickness * SET_LIMIT)
}

/// The friction coefficient. It blends from static to kinetic as 3 x^2 - 2 x^3, where x is the slip over `SLIP_SPEED`.
#[inline(always)]
pub(in crate::cpu) fn coefficient<S: Simd>(sticking: Floats<S>, sliding: Floats<S>, slip: Vectors<S>) -> Floats<S> {
    if sticking.equals(sliding).all() {
        return sticking;
    }
    let blend = (slip.length() / SLIP_SPEED).min(1.0);
    sticking + (sliding - sticking) * blend * blend * (-(blend * 2.0) + 3.0)
}

#[inline(always)]
pub(in crate::cpu) fn capped<S: Simd>(vector: Vectors<S>, limit: Floats<S>) -> Vectors<S> {
    let squared = vector.squared();
    vector * squared.above(limit * limit).select(limit / squared.sqrt(), splat(limit.simd, 1.0))
}

#[inline(always)]
pub(in crate::cpu) fn across<S: Simd>(vector: Vectors<S>, normal: Vectors<S>) -> Vectors<S> {
    vector - normal * vector.dot(normal)
}

/// A spring and dashpot in series with a slider. Gives the spring's new load, and the whole load.
#[inline(always)]
fn slider<S: Simd>(stored: Vectors<S>, rate: Vectors<S>, [gain, damping, limit]: [Floats<S>; 3]) -> [Vectors<S>; 2] {
    let stored = capped(stored - rate * gain, limit);
    [stored, capped(stored - rate * damping, limit)]
}

/// `losses` is how far each box gives way in this step, if any does.
#[inline(always)]
pub(in crate::cpu) fn forces<S: Simd, const SHAPES: u32>(
    [a, b]: [&Sides<S>; 2],
    (apart, manifold): &(Vectors<S>, Manifolds<S>),
    old: &Pairs<S>,
    losses: Option<[Vectors<S>; 2]>,
    terms: &Terms<S>,
    world: &World,
) -> Outcomes<S> {
    let (normal, lever_a, depth, dt) = (manifold.normal, manifold.point, manifold.depth, world.time_step);
    let (simd, zero, is_central) = (depth.simd, splat(depth.simd, 0.0), matches!(SHAPES, SPHERES | SPHERE_ON_PLANE));
    // Two spheres' levers have the same form, so that either can work out the contact and get the same bits.
    let lever_b = if is_central { normal * (depth * 0.5 - b.body_type.half.x) } else { manifold.point - *apart };
    let along = if is_central { None } else { Some([a.along(normal), b.along(normal)]) };
    let spring = spring_of([a.pose.half, b.pose.half], along, manifold, terms);
    let stiffness = spring.stiffness;

    let mobility = match is_central {
        true => a.body_type.inverse_mass + b.body_type.inverse_mass,
        false => a.mobility(lever_a, normal) + b.mobility(lever_b, normal),
    };
    let [frequency, damping] = terms.dashpot(stiffness, mobility, dt);
    let velocity = b.velocity_at(lever_b) - a.velocity_at(lever_a);
    // A new contact has lasted only for part of the step.
    let (approach, is_fresh) = (-velocity.dot(normal), old.face.equals(0));
    let closing = is_fresh.select(approach.min(depth / dt), approach);

    // The normal force is F = k (d - set) + c v, and never pulls. The history holds the set as a part of
    // q = sqrt(energy / modulus), not of the depth. The force is then the gradient of modulus * (q - set)^2, however the
    // patch changes its shape.
    let is_board = a.body_type.are(CRUSHABLE) | b.body_type.are(CRUSHABLE);
    let may_set = is_board & (a.is_compacted() | b.is_compacted() | old.permanent_set.above(0.0));
    let has_sets = !is_central && (may_set.any() || losses.is_some());
    let (mut per_depth, mut old_set, mut set) = (zero, zero, zero);
    if has_sets {
        let crushes = is_board & spring.energy.above(0.0);
        per_depth = crushes.select((spring.energy / spring.modulus).sqrt() / depth, zero + 1.0);
        old_set = old.permanent_set / per_depth;
        set = only(crushes, yielded([a, b], depth, spring.modulus, terms).max(old_set).min(depth));
    }
    let loaded = if has_sets { (spring.force - stiffness * set).max(0.0) } else { spring.force };
    let (trial, relief) = (loaded + damping * closing, stiffness + damping / dt);
    let (mut elastic, mut normal_force, mut next_set) = (loaded, trial.max(0.0), set);
    let (mut crush_work, mut gave_way) = (zero, Mask::splat(simd, false));
    if let (Some(losses), Some(along)) = (losses, along) {
        let given = along[0].dot(losses[0]) + along[1].dot(losses[1]);
        (elastic, normal_force) = ((loaded - stiffness * given).max(0.0), (trial - relief * given).max(0.0));
        // A box stiffens as it shortens. The contact keeps the set that leaves its energy as it is.
        let stiffer = terms.foundation([a.pose.half - losses[0], b.pose.half - losses[1]], along).modulus;
        next_set += only(elastic.above(0.0), elastic / stiffness * (-(spring.modulus / stiffer).sqrt() + 1.0));
        // The bodies feel the elastic force only after the box has given way, so its work follows the trapezium rule.
        crush_work = (old.elastic + elastic) * 0.5 * given.min(depth - set);
        gave_way = (relief * given).above(trial.abs() * GIVING_SHARE);
    }
    let (mut scale, mut energy, mut set_work) = (only(spring.force.above(0.0), zero + 1.0), spring.energy, zero);
    if has_sets {
        scale = only(spring.force.above(0.0), elastic / spring.force);
        energy = energy * scale * scale;
        // U = modulus * (q - set)^2 gives dU = -2 sqrt(modulus * U) d(set). The force and the depth stay out of this,
        // since either may vanish while U does not.
        let slope = (spring.modulus * old.energy).sqrt() + (spring.modulus * energy).sqrt();
        set_work = only(set.above(old_set), slope * ((set - old_set) * per_depth));
    }

    let (mut slip, mut stored, mut rolling) = (across(velocity, normal), across(old.friction, normal), None);
    if !is_central && (a.body_type.are(WHEELED) | b.body_type.are(WHEELED)).any() {
        let forward = a.rolling_on(b, -normal) + b.rolling_on(a, normal);
        (slip, stored, rolling) = (across(slip, forward), across(stored, forward), Some(forward));
    }
    let coefficient = coefficient(terms.coefficients.static_friction, terms.coefficients.kinetic_friction, slip);
    let (gain, shear_damping) = (spring.shear * stiffness * dt, spring.shear_damping * damping);
    // A Hertz patch that shrinks lets go of the shear on its rim. Its radius goes as the cube root of the force.
    let shrinks = terms.is_hertz & elastic.below(old.elastic);
    if shrinks.any() {
        let (ratio, mut kept) = (elastic / old.elastic, zero + 1.0);
        for lane in shrinks.lanes() {
            kept[lane] = ratio[lane].cbrt();
        }
        stored = stored * kept;
    }
    let [mut stored, mut friction] = slider(stored, slip, [gain, shear_damping, coefficient * normal_force]);
    // Wheels have that friction sideways. Along their path they have a slider of their own, with a far lower limit.
    if let Some(forward) = rolling {
        let (held, rate) = (forward * old.friction.dot(forward), forward * velocity.dot(forward));
        let [held, resistance] = slider(held, rate, [gain, shear_damping, normal_force * ROLLING_RESISTANCE]);
        (stored, friction) = (stored + held, friction + resistance);
    }

    // A patch resists twisting and damps rocking. A sphere resists rolling.
    let is_patch = manifold.area.above(0.0);
    let is_detailed = is_patch | terms.coefficients.rolling_friction.above(0.0) | is_board;
    let (spin, [mut couple, mut friction_couple, mut damping_couple]) =
        (b.motion.spin - a.motion.spin, [Vectors::all(zero); 3]);
    let (rocking, rolls) = (across(spin, normal), is_detailed & !is_patch & manifold.touches());
    if rolls.any() {
        let (radius, squared) = (terms.reduced_radius, terms.reduced_radius * terms.reduced_radius);
        let sizes =
            [gain * squared, shear_damping * squared, terms.coefficients.rolling_friction * radius * normal_force];
        let [held, whole] = slider(across(old.couple, normal), rocking, sizes);
        (couple, friction_couple) = (held.only(rolls), whole.only(rolls));
    }
    if !is_central && is_patch.any() {
        let (polar, reach, most) =
            (manifold.area / POLAR_DIVISOR, normal_force * manifold.area.sqrt(), terms.turning_cap);
        let sizes = [gain * polar, (shear_damping * polar).min(most), coefficient * TWISTING_ARM * reach];
        let [held, whole] = slider(normal * old.couple.dot(normal), spin - rocking, sizes);
        (couple, friction_couple) = (is_patch.select(held, couple), is_patch.select(whole, friction_couple));
        damping_couple = capped(-rocking * (damping * 0.5 * polar).min(most), reach * ROCKING_ARM).only(is_patch);
    }

    let flags = (TOUCHING | CENTRAL.when(is_central)).widened(simd).with(DETAILED, is_detailed).with(FRESH, is_fresh);
    let flags = flags.with(A_SHORTENED, a.pose.flags.has(SHORTENED)).with(B_SHORTENED, b.pose.flags.has(SHORTENED));
    Outcomes {
        pair: Pairs {
            friction: stored,
            elastic,
            couple,
            permanent_set: next_set * per_depth,
            face: manifold.face,
            energy,
            ..*old
        },
        contact: Contacts {
            normal,
            flags: flags.with(GAVE_WAY, gave_way).with(A_STATIC, a.pose.flags.has(STATIC)),
            lever_a,
            normal_force,
            lever_b,
            viscous: normal_force - elastic,
            friction,
            overlap: manifold.overlap,
        },
        detail: Details {
            elastic_couple: manifold.couple * (spring.modulus * scale),
            trial,
            damping_couple,
            relief,
            friction_couple,
            // No more of the dashpot's force enters the box than a stress wave would carry.
            buckling: (loaded + damping.min(frequency / mobility) * closing).max(0.0),
            crush_work,
            set_work,
            spare_0: zero.words(),
            spare_1: zero.words(),
        },
    }
}
