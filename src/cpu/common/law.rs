//! The contact law: from two bodies and their history to forces. `docs/physics.md` gives the equations.

use super::touch::{self, Touch};
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Contact, Detail, Kind, Motion, Pair, Pairing, Pose, World};
use crate::model::stiffness::{Sharing, Side, bed, is_hertz, reduced_radius, sharing};
use glam::{Quat, Vec3A};
use std::f32::consts::FRAC_1_PI;

/// What a pass over pairs reads.
pub(in crate::cpu) struct Bodies<'a> {
    pub model: &'a Model,
    pub poses: &'a [Pose],
    pub motions: &'a [Motion],
}

struct Body<'a> {
    kind: &'a Kind,
    pose: &'a Pose,
    motion: &'a Motion,
}

pub(in crate::cpu) const GROUND_POSE: Pose = Pose { orientation: Quat::IDENTITY, ..bytemuck::zeroed() };
const GROUND_MOTION: Motion = bytemuck::zeroed();

/// The normal spring.
struct Spring {
    stiffness: f32,
    force: f32,
    energy: f32,
    /// Pressure per depth; zero for a Hertz contact.
    modulus: f32,
    damping_ratio: f32,
    /// Tangential over normal, for the stiffness and for the dashpot.
    shear: f32,
    shear_damping: f32,
}

impl Bodies<'_> {
    fn body(&self, slot: u32) -> Body<'_> {
        let pose = &self.poses[slot as usize];
        Body { kind: &self.model.kinds[pose.kind as usize], pose, motion: &self.motions[slot as usize] }
    }

    fn second(&self, pair: &Pair) -> Body<'_> {
        if pair.b != NONE {
            return self.body(pair.b);
        }
        Body { kind: &self.model.kinds[self.model.world.ground as usize], pose: &GROUND_POSE, motion: &GROUND_MOTION }
    }

    /// The line from a's centre to b's, and the geometry of their contact, if they touch.
    #[inline(always)]
    pub(in crate::cpu) fn touch(&self, pair: &Pair) -> Option<(Vec3A, Touch)> {
        let (a, unit) = (self.body(pair.a), self.model.setup.unit);
        if pair.b == NONE {
            let height = a.pose.cell.y as f32 * unit + a.pose.offset.y;
            let touch = match a.kind.is(ROUND) {
                true => touch::sphere_on_ground(a.pose.half.x, height)?,
                false => touch::box_on_ground(a.pose, height)?,
            };
            return Some((Vec3A::ZERO, touch));
        }
        let b = self.body(pair.b);
        let apart =
            (b.pose.cell - a.pose.cell).as_vec3a() * unit + (Vec3A::from(b.pose.offset) - Vec3A::from(a.pose.offset));
        let touch = match (a.kind.is(ROUND), b.kind.is(ROUND)) {
            (true, true) => touch::spheres(a.pose.half.x, b.pose.half.x, apart)?,
            (false, true) => touch::box_and_sphere(a.pose, b.pose.half.x, apart)?,
            (true, false) => touch::box_and_sphere(b.pose, a.pose.half.x, -apart)?.reversed(apart),
            (false, false) => touch::boxes(a.pose, b.pose, apart, pair.face, || is_firmer(&b, &a))?,
        };
        Some((apart, touch))
    }

    /// The pair's next history and its forces, if it touches. `losses` is how far each box gives way in this step.
    #[inline(always)]
    pub(in crate::cpu) fn contact(&self, pair: &Pair, losses: [Vec3A; 2]) -> Option<(Pair, Contact, Detail)> {
        let (apart, touch) = self.touch(pair)?;
        let (a, b) = (self.body(pair.a), self.second(pair));
        Some(forces(&a, &b, apart, &touch, pair, losses, self.model.pairing(a.kind, b.kind), &self.model.world))
    }
}

/// Depth is measured from a face of the rigid body, or else of the thicker. But never from a body that the other
/// could swallow, since only the other's faces feel the pressure.
fn is_firmer(body: &Body, other: &Body) -> bool {
    let fits_in = |inner: &Body, outer: &Body| inner.pose.half.max_element() < outer.pose.half.min_element();
    match (body.kind.is(CRUSHABLE), other.kind.is(CRUSHABLE)) {
        _ if fits_in(body, other) || fits_in(other, body) => fits_in(other, body),
        (false, true) => true,
        (true, false) => false,
        _ => body.pose.half.min_element() > other.pose.half.min_element(),
    }
}

impl Body<'_> {
    #[inline(always)]
    fn side(&self, normal: Vec3A) -> Side<'_> {
        let along = if self.kind.is(ROUND) { Vec3A::Y } else { (self.pose.orientation.conjugate() * normal).abs() };
        Side { kind: self.kind, half: self.pose.half.into(), along }
    }

    #[inline(always)]
    fn velocity_at(&self, lever: Vec3A) -> Vec3A {
        Vec3A::from(self.motion.velocity) + Vec3A::from(self.motion.spin).cross(lever)
    }

    /// One over the mass that a push along `normal` at `lever` feels.
    #[inline(always)]
    fn mobility(&self, lever: Vec3A, normal: Vec3A) -> f32 {
        let mut arm = lever.cross(normal);
        if !self.kind.is(ISOTROPIC) {
            arm = self.pose.orientation.conjugate() * arm;
        }
        self.kind.inverse_mass + (arm * arm).dot(self.kind.inverse_inertia.into())
    }

    /// Its bits in `Contact::flags`, if it is a.
    fn contact_flags(&self) -> u32 {
        if self.pose.flags & SHORTENED != 0 { A_SHORTENED } else { 0 }
    }

    /// The direction in which it rolls on `other`, if its wheels bear on that. `normal` is that of the force on it.
    #[inline(always)]
    fn rolling_on(&self, other: &Self, normal: Vec3A) -> Option<Vec3A> {
        let turn = self.pose.orientation;
        (self.kind.is(WHEELED) && !other.kind.is(CRUSHABLE) && normal.dot(turn * Vec3A::Y) > FLOOR_COSINE).then(|| {
            let forward = across(turn * Vec3A::X, normal);
            forward / forward.length()
        })
    }
}

#[inline(always)]
fn spring(a: &Side, b: &Side, touch: &Touch, pairing: &Pairing, sharing: &Sharing, world: &World) -> Spring {
    let depth = touch.depth;
    if is_hertz(a.kind, b.kind, pairing) {
        let stiffness = 2.0 * pairing.hertz_modulus * (reduced_radius(a.kind, b.kind) * depth).sqrt();
        let (force, shear) = (stiffness * depth * (2.0 / 3.0), 4.0 * pairing.shear_modulus / pairing.hertz_modulus);
        let (energy, damping_ratio) = (0.4 * force * depth, pairing.hertz_damping_ratio);
        return Spring { stiffness, force, energy, modulus: 0.0, damping_ratio, shear, shear_damping: shear.sqrt() };
    }
    let bed = bed(a, b, pairing, sharing, world);
    let (area, energy, shear) = match touch.area > 0.0 {
        true => (touch.area, touch.energy, BOX_SHEAR),
        false => (bed.area, 0.5 * bed.area * depth * depth, SPHERE_SHEAR),
    };
    Spring {
        stiffness: bed.modulus * area,
        force: bed.modulus * area * depth,
        energy: bed.modulus * energy,
        modulus: bed.modulus,
        damping_ratio: pairing.damping_ratio,
        shear,
        shear_damping: shear,
    }
}

/// Past its strength, a compacted box loads along a softer line than it unloads, and so keeps a set. A dashpot that
/// is stable for the box's own mass would hardly slow a heavy body.
#[inline(always)]
fn permanent_set(a: &Body, b: &Body, depth: f32, modulus: f32, pairing: &Pairing, old: f32) -> f32 {
    let (mut stress, mut thickness, mut is_flat) = (0.0_f32, f32::MAX, true);
    for body in [a, b].into_iter().filter(|body| body.kind.is(CRUSHABLE)) {
        stress = stress.max(body.kind.stress.y);
        thickness = thickness.min(2.0 * body.pose.half.min_element());
        is_flat &= body.pose.is_compacted();
    }
    let yielded = if is_flat { (1.0 - pairing.loading) * (depth - stress / modulus) } else { 0.0 };
    yielded.min(SET_LIMIT * thickness).max(old).min(depth)
}

#[inline(always)]
fn capped(vector: Vec3A, limit: f32) -> Vec3A {
    let squared = vector.length_squared();
    if squared > limit * limit { vector * (limit / squared.sqrt()) } else { vector }
}

#[inline(always)]
fn across(vector: Vec3A, normal: Vec3A) -> Vec3A {
    vector - normal * vector.dot(normal)
}

/// A spring and dashpot in series with a slider. Gives the spring's new load, and the whole load.
#[inline(always)]
fn slider(stored: Vec3A, rate: Vec3A, gain: f32, damping: f32, limit: f32) -> (Vec3A, Vec3A) {
    let stored = capped(stored - rate * gain, limit);
    (stored, capped(stored - rate * damping, limit))
}

#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "they are the law's inputs, in the shader's order")]
fn forces(
    a: &Body,
    b: &Body,
    apart: Vec3A,
    touch: &Touch,
    old: &Pair,
    losses: [Vec3A; 2],
    pairing: &Pairing,
    world: &World,
) -> (Pair, Contact, Detail) {
    let (normal, lever_a, dt) = (touch.normal, touch.point, world.time_step);
    // Two spheres' levers have the same form, so that either can work out the contact and get the same bits.
    let is_central = a.kind.is(ROUND) && (b.kind.is(ROUND) || old.b == NONE);
    let lever_b = if is_central { normal * (0.5 * touch.depth - b.kind.half.x) } else { touch.point - apart };
    let (side_a, side_b, sharing) = (a.side(normal), b.side(normal), sharing(a.kind, b.kind, world));
    let spring = spring(&side_a, &side_b, touch, pairing, &sharing, world);
    let stiffness = spring.stiffness;

    // The dashpot acts half a step late, which raises the restitution by the share z w dt. As e is about exp(-pi z),
    // raising z by the share w dt / pi makes up for that.
    let mobility = match is_central {
        true => a.kind.inverse_mass + b.kind.inverse_mass,
        false => a.mobility(lever_a, normal) + b.mobility(lever_b, normal),
    };
    let frequency = (stiffness * mobility).sqrt();
    let damping_rate = 2.0 * spring.damping_ratio * frequency * (1.0 + frequency * dt * FRAC_1_PI);
    let damping = damping_rate.min(DAMPING_CAP * sharing.share / world.reference_step) / mobility;
    let velocity = b.velocity_at(lever_b) - a.velocity_at(lever_a);
    // A new contact has lasted only for part of the step.
    let closing = if old.face == 0 { (-velocity.dot(normal)).min(touch.depth / dt) } else { -velocity.dot(normal) };

    // The history holds the set as a part of q = sqrt(energy / modulus), not of the depth. The force is then the
    // gradient of modulus * (q - set)^2, however the patch changes its shape.
    let crushes = (a.kind.flags | b.kind.flags) & CRUSHABLE != 0 && spring.energy > 0.0;
    let per_depth = if crushes { (spring.energy / spring.modulus).sqrt() / touch.depth } else { 1.0 };
    let old_set = old.permanent_set / per_depth;
    let set = if crushes { permanent_set(a, b, touch.depth, spring.modulus, pairing, old_set) } else { 0.0 };
    let loaded = (spring.force - stiffness * set).max(0.0);
    let (trial, relief) = (loaded + damping * closing, stiffness + damping / dt);
    let given = side_a.along.dot(losses[0]) + side_b.along.dot(losses[1]);
    let elastic = (loaded - stiffness * given).max(0.0);
    let push = (trial - relief * given).max(0.0);
    let scale = if spring.force > 0.0 { elastic / spring.force } else { 0.0 };

    // A box stiffens as it shortens. The contact keeps the set that leaves its energy as it is.
    let mut next_set = set;
    if losses != [Vec3A::ZERO; 2] && elastic > 0.0 {
        let [a, b] =
            [(side_a, losses[0]), (side_b, losses[1])].map(|(side, loss)| Side { half: side.half - loss, ..side });
        next_set +=
            elastic / stiffness * (1.0 - (spring.modulus / bed(&a, &b, pairing, &sharing, world).modulus).sqrt());
    }

    let rolling = a.rolling_on(b, -normal).or_else(|| b.rolling_on(a, normal));
    let sideways = |vector: Vec3A| rolling.map_or(vector, |forward| across(vector, forward));
    let slip = sideways(across(velocity, normal));
    let blend = (slip.length() / SLIP_SPEED).min(1.0);
    let coefficient = pairing.static_friction
        + (pairing.kinetic_friction - pairing.static_friction) * blend * blend * (3.0 - 2.0 * blend);
    let (gain, shear_damping) = (spring.shear * stiffness * dt, spring.shear_damping * damping);
    let mut stored = sideways(across(old.friction.into(), normal));
    if spring.modulus == 0.0 && elastic < old.elastic {
        // A Hertz patch that shrinks lets go of the shear on its rim.
        stored *= (elastic / old.elastic).cbrt();
    }
    let (mut stored, mut friction) = slider(stored, slip, gain, shear_damping, coefficient * push);
    // Wheels have that friction sideways. Along their path they have a slider of their own, with a far lower limit.
    if let Some(forward) = rolling {
        let [held, rate] = [old.friction.into(), velocity].map(|vector: Vec3A| forward * vector.dot(forward));
        let (held, resistance) = slider(held, rate, gain, shear_damping, ROLLING_RESISTANCE * push);
        (stored, friction) = (stored + held, friction + resistance);
    }

    let energy = spring.energy * scale * scale;
    // A loss across the normal gives a little by rounding alone.
    let gave_way = relief * given > 1e-3 * trial.abs();
    let mut flags = TOUCHING | a.contact_flags() | b.contact_flags() << 1 | if gave_way { GAVE_WAY } else { 0 };
    flags |= if is_central { CENTRAL } else { 0 } | if old.face == 0 { FRESH } else { 0 };
    let (mut detail, mut couple) = (Detail::default(), Vec3A::ZERO);
    if touch.area > 0.0 || pairing.rolling_friction > 0.0 || (a.kind.flags | b.kind.flags) & CRUSHABLE != 0 {
        flags |= DETAILED;
        let spin = Vec3A::from(b.motion.spin) - Vec3A::from(a.motion.spin);
        let (rocking, old_couple) = (across(spin, normal), Vec3A::from(old.couple));
        let (friction_couple, damping_couple);
        if touch.area > 0.0 {
            let turning = a.kind.inverse_inertia.max_element() + b.kind.inverse_inertia.max_element();
            let most = DAMPING_CAP / (world.reference_step * turning).max(1e-30);
            let (polar, reach) = (touch.area / 6.0, push * touch.area.sqrt());
            let held = normal * old_couple.dot(normal);
            (couple, friction_couple) = slider(
                held,
                spin - rocking,
                gain * polar,
                (shear_damping * polar).min(most),
                0.38 * coefficient * reach,
            );
            damping_couple = capped(-rocking * (0.5 * damping * polar).min(most), 0.25 * reach);
        } else {
            let radius = reduced_radius(a.kind, b.kind);
            let (squared, limit) = (radius * radius, pairing.rolling_friction * radius * push);
            (couple, friction_couple) =
                slider(across(old_couple, normal), rocking, gain * squared, shear_damping * squared, limit);
            damping_couple = Vec3A::ZERO;
        }
        // The bodies feel the elastic force only after the box has given way, so its work follows the trapezium rule.
        let mean = 0.5 * (old.elastic + elastic);
        detail = Detail {
            elastic_couple: (touch.couple * (spring.modulus * scale)).into(),
            trial,
            damping_couple: damping_couple.into(),
            relief,
            friction_couple: friction_couple.into(),
            // No more of the dashpot's force enters the box than a stress wave would carry.
            buckling: (loaded + damping.min(frequency / mobility) * closing).max(0.0),
            crush_work: mean * given.min(touch.depth - set),
            // U = modulus * (q - set)^2 gives dU = -2 sqrt(modulus * U) d(set). The force and the depth stay out of this,
            // since either may vanish while U does not.
            set_work: if set > old_set {
                ((spring.modulus * old.energy).sqrt() + (spring.modulus * energy).sqrt())
                    * ((set - old_set) * per_depth)
            } else {
                0.0
            },
            spare: [0; 2],
        };
    }
    let pair = Pair {
        friction: stored.into(),
        elastic,
        couple: couple.into(),
        permanent_set: next_set * per_depth,
        face: touch.face,
        energy,
        ..*old
    };
    let contact = Contact {
        normal: normal.into(),
        flags,
        lever_a: lever_a.into(),
        push,
        lever_b: lever_b.into(),
        viscous: push - elastic,
        friction: friction.into(),
        overlap: touch.overlap,
    };
    (pair, contact, detail)
}
