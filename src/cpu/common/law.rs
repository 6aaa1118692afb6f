//! The contact law: from two bodies and their history to forces. `docs/physics.md` explains it.
//!
//! A branch may skip only what would change no lane, or a pair's result would depend on its neighbours in the list.

use super::foam::foam_of;
use super::friction::{across, capped, coefficient, slider};
use super::manifold::{BOX_ON_PLANE, BOXES, Manifolds, SPHERE_ON_PLANE, SPHERES};
use crate::lanes::*;
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{BodyTypes, Contacts, Details, Motions, PairTable, Pairs, Poses};
use crate::model::stiffness::{Terms, lengthened};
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
    /// The stiffness that sizes the dashpot. A box's dashpot does not grow as it is compacted.
    intact_stiffness: Floats<S>,
    /// Pressure per depth; zero for a Hertz contact.
    modulus: Floats<S>,
    /// Tangential over normal, for the stiffness and for the dashpot.
    shear: Floats<S>,
    shear_damping: Floats<S>,
}

choice!(Springs { stiffness, force, energy, intact_stiffness, modulus, shear, shear_damping });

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
    let (modulus, area) = (foundation.modulus, is_patch.select(manifold.bearing, foundation.area));
    let (stiffness, intact_stiffness) = (modulus * area, foundation.intact_modulus * area);
    let energy = modulus * is_patch.select(manifold.energy, foundation.area * 0.5 * depth * depth);
    let shear = is_patch.select(splat(simd, BOX_SHEAR), splat(simd, SPHERE_SHEAR));
    let linear =
        Springs { stiffness, force: stiffness * depth, energy, intact_stiffness, modulus, shear, shear_damping: shear };
    if !terms.is_hertz.any() {
        return linear;
    }
    let stiffness = terms.coefficients.hertz_modulus * 2.0 * (terms.reduced_radius * depth).sqrt();
    let (force, shear, modulus) = (stiffness * depth * (2.0 / 3.0), terms.hertz_shear, splat(simd, 0.0));
    let hertz = Springs {
        stiffness,
        force,
        energy: force * 0.4 * depth,
        intact_stiffness: stiffness,
        modulus,
        shear,
        shear_damping: shear.sqrt(),
    };
    terms.is_hertz.select(hertz, linear)
}

/// Past its strength, a compacted box loads along a softer line than it unloads, and so keeps a permanent set. A dashpot
/// that is stable for the box's own mass would hardly slow a heavy body.
#[inline(always)]
fn yielded<S: Simd>([a, b]: [&Sides<S>; 2], depth: Floats<S>, modulus: Floats<S>, terms: &Terms<S>) -> Floats<S> {
    let (board_a, board_b, far) = (a.body_type.are(CRUSHABLE), b.body_type.are(CRUSHABLE), splat(depth.simd, 1e30));
    let is_flat = (board_a | board_b) & (!board_a | a.is_compacted()) & (!board_b | b.is_compacted());
    let stress = a.body_type.stress.y.max(b.body_type.stress.y);
    let thickness = board_a.select(a.pose.half.least(), far).min(board_b.select(b.pose.half.least(), far)) * 2.0;
    only(is_flat, (-terms.coefficients.loading + 1.0) * (depth - stress / modulus)).min(thickness * SET_LIMIT)
}

/// The dashpot of a contact with a box, and the pair's next `impact_speed`.
///
/// In an impact at v0 it is Hunt and Crossley's, `c = a F / v0`. That gives one restitution for a face, an edge and a corner,
/// and it adds up over many contacts. A contact that bears a steady load has a v0 near zero. So c is held to the linear
/// dashpot, unless `x = v0 sqrt(k m) / F` is as great as it is when the two bodies meet with nothing behind them.
#[inline(always)]
fn impact_dashpot<S: Simd>(
    force: Floats<S>,
    [approach, old_speed]: [Floats<S>; 2],
    [linear, impedance, cap]: [Floats<S>; 3],
    coefficients: &PairTable<S>,
) -> [Floats<S>; 2] {
    let speed = approach.above(0.0).select(old_speed.max(approach), old_speed.abs());
    let x = (speed * impedance / force.max(TINY)).min(FAST_IMPACT);
    let most = (impedance * coefficients.impact_damping * x * x * x).max(linear);
    let damping = (coefficients.dissipation * force / speed.max(TINY)).min(most).min(cap * IMPACT_CAP);
    [damping, approach.below(0.0).select(-speed + 0.0, speed)]
}

/// The force that resists a small body inside a box, if its blow has pierced the box; and else zero. That force takes the
/// energy of two walls over a path through the box's centre.
#[inline(always)]
fn resistance<S: Simd>([a, b]: [&Sides<S>; 2], normal: Vectors<S>, terms: &Terms<S>) -> Floats<S> {
    let (velocity, a_is_box) = (b.motion.velocity - a.motion.velocity, a.body_type.are(CRUSHABLE));
    let (approach, wall) = (-velocity.dot(normal), terms.coefficients.puncture_energy);
    let blow = approach * approach.abs() * 0.5 / (a.body_type.inverse_mass + b.body_type.inverse_mass);
    let along = a_is_box.select(a.pose.orientation, b.pose.orientation).conjugate().rotate(velocity).abs();
    let reach = velocity.length() / (along / a_is_box.select(a.pose.half, b.pose.half)).greatest();
    only(terms.is_on_lid & blow.above(wall), wall / (reach + a_is_box.select(b.pose.half, a.pose.half).least()))
}

/// Whether the pair is a slow fragment and the ground.
#[inline(always)]
pub(in crate::cpu) fn is_slow<S: Simd, const SHAPES: u32>(a: &Poses<S>) -> Mask<S> {
    a.flags.has(SLOW.when(matches!(SHAPES, SPHERE_ON_PLANE | BOX_ON_PLANE)))
}

/// Whether the contact is, or would be, `SOFTENED`.
#[inline(always)]
pub(in crate::cpu) fn is_softened<S: Simd, const SHAPES: u32>(a: &Poses<S>, old_face: Words<S>) -> Mask<S> {
    old_face.equals(0) & is_slow::<S, SHAPES>(a) | old_face.has(SOFTENED)
}

/// `losses` is how far each box gives way in this step, if any does.
#[inline(always)]
pub(in crate::cpu) fn forces<S: Simd, const SHAPES: u32>(
    [a, b]: [&Sides<S>; 2],
    (apart, manifold): &(Vectors<S>, Manifolds<S>),
    old: &Pairs<S>,
    losses: Option<[Vectors<S>; 2]>,
    terms: &Terms<S>,
    Model { world, curves, .. }: &Model,
) -> Outcomes<S> {
    let (normal, mut lever_a, mut depth, dt) =
        (manifold.normal, manifold.point, manifold.depth, lengthened(world.time_step, is_slow::<S, SHAPES>(a.pose)));
    let (simd, zero, is_central) = (depth.simd, splat(depth.simd, 0.0), matches!(SHAPES, SPHERES | SPHERE_ON_PLANE));
    let (is_patch, is_fresh) = (matches!(SHAPES, BOXES | BOX_ON_PLANE), old.face.equals(0));
    let along = if is_central { None } else { Some([a.along(normal), b.along(normal)]) };
    let mut spring = spring_of([a.pose.half, b.pose.half], along, manifold, terms);
    let stiffness = spring.stiffness;

    // On foam the spring is only the part that the ledger counts as elastic. The rest is booked as a dashpot's force is.
    let (mut foam, mut is_on_foam) = (None, Mask::splat(simd, false));
    if !is_central && terms.has_foam {
        let found = foam_of::<S, SHAPES>(
            [a.pose, b.pose],
            (manifold, spring.energy * 2.0 / spring.force, old.face),
            terms,
            curves,
        );
        let (softer, loading) =
            (found.elastic_modulus / spring.modulus, spring.force * (found.loading_modulus / spring.modulus));
        let softened = Springs {
            force: spring.force * softer,
            energy: spring.energy * softer,
            modulus: found.elastic_modulus,
            ..spring
        };
        (is_on_foam, spring) = (found.is_pressed, found.is_pressed.select(softened, spring));
        foam = Some((found, loading));
    }

    // A small body that has pierced a box meets no normal force, and friction acts at its centre, in every direction.
    let (mut resists, mut is_pierced) = (zero, Mask::splat(simd, false));
    let may_pierce = !is_central && terms.is_on_lid.any();
    if may_pierce {
        resists = is_fresh.select(resistance([a, b], normal, terms), old.resistance);
        is_pierced = resists.above(0.0);
        lever_a = is_pierced.select(apart.only(a.body_type.are(CRUSHABLE)), lever_a);
        (spring.force, spring.energy, depth) =
            (only(!is_pierced, spring.force), only(!is_pierced, spring.energy), only(!is_pierced, depth));
    }

    // Two spheres' levers have the same form, so that either can work out the contact and get the same bits.
    let lever_b = if is_central { normal * (depth * 0.5 - b.body_type.half.x) } else { lever_a - *apart };
    let mobility = match is_central {
        true => a.body_type.inverse_mass + b.body_type.inverse_mass,
        false => a.mobility(lever_a, normal) + b.mobility(lever_b, normal),
    };
    let [frequency, linear_damping] = terms.dashpot(spring.intact_stiffness, mobility, dt);
    let mut velocity = b.velocity_at(lever_b) - a.velocity_at(lever_a);
    if terms.has_conveyor {
        // A conveyor's surface moves only along itself.
        let belt =
            b.motion.velocity.only(b.body_type.are(CONVEYOR)) - a.motion.velocity.only(a.body_type.are(CONVEYOR));
        velocity = (a.body_type.are(CONVEYOR) | b.body_type.are(CONVEYOR))
            .select(velocity - normal * belt.dot(normal), velocity);
    }
    let (approach, impedance) = (-velocity.dot(normal), frequency / mobility);

    // The normal force is F = k (d - set) + c v, and never pulls. The history holds the set as a part of
    // q = sqrt(energy / modulus), not of the depth. The force is then the gradient of modulus * (q - set)^2, however the
    // patch changes its shape.
    let is_board = a.body_type.are(CRUSHABLE) | b.body_type.are(CRUSHABLE);
    let (mut starts_deep, mut overlap) = (Mask::splat(simd, false), manifold.overlap);
    if is_patch && terms.has_tile {
        starts_deep = terms.is_tiled & is_fresh & depth.above(terms.footprint.sqrt() * DEEP_START);
        // The edge of a tile may cut deep into a box that it hardly loads. That is no squashing.
        let of_box = a.body_type.are(CRUSHABLE).select(a.pose.half, b.pose.half).least();
        overlap = (terms.is_tiled & is_board).select(overlap.min(of_box), overlap);
    }
    let has_set = old.permanent_set.above(0.0) | starts_deep;
    let may_set = is_board & (a.is_compacted() | b.is_compacted()) | has_set;
    let has_sets = !is_central && (may_set.any() || losses.is_some());
    let (mut per_depth, mut old_set, mut set) = (zero, zero, zero);
    if has_sets {
        let takes_set = (is_board | Mask::splat(simd, is_patch) & has_set) & spring.energy.above(0.0) & !is_on_foam;
        per_depth = takes_set.select((spring.energy / spring.modulus).sqrt() / depth, zero + 1.0);
        old_set = starts_deep.select(depth, old.permanent_set / per_depth);
        set = only(takes_set, yielded([a, b], depth, spring.modulus, terms).max(old_set).min(depth));
    }
    let loaded = if has_sets { (spring.force - stiffness * set).max(0.0) } else { spring.force };
    // A new contact has lasted only for part of the step.
    let (mut closing, mut damping, mut impact_speed) =
        (is_fresh.select(approach.min(depth / dt), approach), linear_damping, zero);
    if !is_central {
        // A sphere with a real stiffness keeps the standard law.
        let applies = Mask::splat(simd, is_patch) | terms.coefficients.compliance.equals(0.0) & !terms.is_hertz;
        let limits = [linear_damping, impedance, terms.damping_cap / mobility];
        let [dashpot, speed] = impact_dashpot(loaded, [approach, old.impact_speed], limits, &terms.coefficients);
        (closing, damping, impact_speed) =
            (applies.select(approach, closing), applies.select(dashpot, damping), only(applies, speed));
    }
    if may_pierce {
        damping = only(!is_pierced, damping);
    }
    let (mut trial, mut borne) = (loaded + damping * closing, zero);
    if let Some((foam, loading)) = &foam {
        borne = is_fresh
            .select(zero + 1.0, old.impact_speed + stiffness * approach * dt / *loading)
            .min(1.0)
            .max(foam.resilience);
        let whole = (borne + linear_damping * approach / *loading).min(1.0).max(foam.resilience);
        (trial, damping) = (is_on_foam.select(*loading * whole, trial), is_on_foam.select(linear_damping, damping));
        impact_speed = is_on_foam.select(borne, impact_speed);
    }
    let relief = stiffness + damping / dt;
    let (mut elastic, mut normal_force, mut next_set) = (loaded, trial.max(0.0), set);
    let (mut crush_work, mut gave_way) = (zero, Mask::splat(simd, false));
    if let (Some(losses), Some(along)) = (losses, along) {
        let given = along[0].dot(losses[0]) + along[1].dot(losses[1]);
        (elastic, normal_force) = ((loaded - stiffness * given).max(0.0), (trial - relief * given).max(0.0));
        // A box stiffens as it shortens. The contact keeps the set that leaves its energy as it is.
        let stiffer = terms.foundation([a.pose.half - losses[0], b.pose.half - losses[1]], along).modulus;
        next_set +=
            only(elastic.above(0.0) & !is_on_foam, elastic / stiffness * (-(spring.modulus / stiffer).sqrt() + 1.0));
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
    let (gain, shear_damping) = (spring.shear * stiffness * dt, spring.shear_damping * linear_damping);
    let (sticking, sliding) = (terms.coefficients.static_friction, terms.coefficients.kinetic_friction);
    let (spin, mut elastic_speed) = (b.motion.spin - a.motion.spin, zero);
    // Sliding and twisting share one limit, an ellipsoid: |force|^2 + (couple / radius)^2 = (mu F)^2. The twist, scaled by
    // the patch's radius, takes the place along the normal that the slip leaves free.
    let (is_fragment, mut patch_radius) = (a.body_type.are(FRAGMENT) | b.body_type.are(FRAGMENT), manifold.radius);
    if is_patch {
        if is_fragment.any() {
            let [own, other] = [a.pose.half.least(), b.pose.half.least()];
            let thinner = if SHAPES == BOXES { own.min(other) } else { a.body_type.are(MESH).select(other, own) };
            patch_radius = is_fragment.select(patch_radius.max(thinner * FRAGMENT_BLUNTNESS), patch_radius);
        }
        (slip, stored) = (slip + normal * (spin.dot(normal) * patch_radius), stored + normal * old.couple.dot(normal));
        // A load within the static limit, applied at once, moves the contact at up to mu F / sqrt(k m). That is no slip.
        if !sticking.equals(sliding).all() {
            elastic_speed = (sticking * normal_force * (mobility / (spring.shear * stiffness)).sqrt()).min(SLIP_SPEED);
        }
    }
    let mut limit = coefficient(sticking, sliding, slip, elastic_speed) * normal_force;
    if may_pierce {
        (slip, stored) = (is_pierced.select(velocity, slip), is_pierced.select(old.friction, stored));
        limit = is_pierced.select(resists, limit);
    }
    // A Hertz patch that shrinks lets go of the shear on its rim. Its radius goes as the cube root of the force.
    let shrinks = terms.is_hertz & elastic.below(old.elastic);
    if shrinks.any() {
        let (ratio, mut kept) = (elastic / old.elastic, zero + 1.0);
        for lane in shrinks.lanes() {
            kept[lane] = ratio[lane].cbrt();
        }
        stored = stored * kept;
    }
    let [mut stored, mut friction] = slider(stored, slip, [gain, shear_damping, limit]);
    let (mut grip, rocking) = ((limit - friction.length()).max(0.0), across(spin, normal));
    // Wheels have that friction sideways. Along their path they have a slider of their own, with a far lower limit.
    if let Some(forward) = rolling {
        let (held, rate) = (forward * old.friction.dot(forward), forward * velocity.dot(forward));
        let [held, resistance] = slider(held, rate, [gain, shear_damping, normal_force * ROLLING_RESISTANCE]);
        (stored, friction) = (stored + held, friction + resistance);
    }

    // A patch resists twisting and damps rocking. A sphere resists rolling and twisting, each up to its own limit. A round
    // fragment that has no limit for twisting has one limit for both.
    let (is_given, twists) =
        (terms.coefficients.rolling_friction.above(0.0), terms.coefficients.twisting_friction.above(0.0));
    let is_detailed = Mask::splat(simd, is_patch) | is_given | twists | is_board | is_fragment;
    let [mut couple, mut friction_couple, mut damping_couple] = [Vectors::all(zero); 3];
    if is_patch {
        let twisting = normal * only(!is_pierced, friction.dot(normal));
        (couple, friction_couple) = (normal * only(!is_pierced, stored.dot(normal)), twisting * patch_radius);
        (stored, friction) = (stored - couple, friction - twisting);
        let damping = (linear_damping * (0.5 / POLAR_DIVISOR) * manifold.area).min(terms.turning_cap);
        damping_couple = capped(-rocking * damping, normal_force * manifold.area.sqrt() * ROCKING_ARM);
        if let Some((foam, _)) = &foam {
            let rest = manifold.couple * (foam.loading_modulus * borne - foam.elastic_modulus);
            damping_couple = is_on_foam.select(damping_couple + rest, damping_couple);
        }
    } else if (is_detailed & manifold.touches()).any() {
        let (radius, squared) = (terms.reduced_radius, terms.reduced_radius * terms.reduced_radius);
        let rolling_limit = is_given
            .select(terms.coefficients.rolling_friction, only(is_fragment, splat(simd, FRAGMENT_ROLLING)))
            * normal_force;
        let [held, whole] = slider(
            (is_fragment & !twists).select(old.couple, across(old.couple, normal)),
            (is_fragment & !twists).select(spin, rocking),
            [gain * squared, shear_damping * squared, rolling_limit * radius],
        );
        let rolls = is_detailed & manifold.touches();
        (couple, friction_couple) = (held.only(rolls), whole.only(rolls));
        grip = is_pierced.select(grip, grip.min((rolling_limit - whole.length() / radius).max(0.0)));
        if twists.any() {
            let limit = terms.coefficients.twisting_friction * normal_force * radius;
            let [held, whole] = slider(
                normal * old.couple.dot(normal),
                spin - rocking,
                [gain * squared, shear_damping * squared, limit],
            );
            (couple, friction_couple) =
                (couple + held.only(rolls & twists), friction_couple + whole.only(rolls & twists));
        }
    }

    let flags = (TOUCHING | CENTRAL.when(is_central)).widened(simd).with(DETAILED, is_detailed).with(FRESH, is_fresh);
    let flags = flags.with(A_SHORTENED, a.pose.flags.has(SHORTENED)).with(B_SHORTENED, b.pose.flags.has(SHORTENED));
    Outcomes {
        pair: Pairs {
            friction: stored,
            elastic,
            couple,
            permanent_set: next_set * per_depth,
            face: manifold.face
                | (is_pierced & manifold.touches()).bits_where(PIERCED)
                | (terms.is_softened & manifold.touches()).bits_where(SOFTENED)
                | is_on_foam.bits_where(ON_FOAM),
            energy,
            impact_speed,
            resistance: resists,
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
            overlap: only(!is_pierced, overlap),
        },
        detail: Details {
            elastic_couple: manifold.couple * (spring.modulus * scale),
            trial,
            damping_couple,
            relief,
            friction_couple,
            // No more of the dashpot's force enters the box than a stress wave would carry.
            buckling: is_on_foam.select(trial, (loaded + damping.min(impedance) * closing).max(0.0)),
            crush_work,
            set_work,
            grip,
            spare: zero.words(),
        },
    }
}
