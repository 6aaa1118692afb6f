//! How stiff a contact is. Twin of `shaders/common/stiffness.wgsl`; the step's length and the first state use it too.

use super::constants::*;
use super::layout::{BodyType, BodyTypes, PairCoefficients, PairTable, World};
use crate::lanes::*;
use glam::Vec3;
use std::f32::consts::FRAC_1_PI;

/// An elastic foundation: pressure is `modulus * depth`.
#[derive(Clone, Copy)]
pub(crate) struct Foundations<S: Simd> {
    pub modulus: Floats<S>,
    /// The area on which a sphere bears.
    pub area: Floats<S>,
    /// The modulus if both bodies were intact, which sizes the dashpot.
    pub intact_modulus: Floats<S>,
}

/// All of a contact that depends on the two body types alone.
///
/// A body may be covered with contacts like this one, and must be stable under them all. So for stability each contact
/// counts on only the part of a body's mass that its footprint is of the body's largest face. The derived step allows for
/// that; with a longer one, contacts are softened until they are stable.
pub(crate) struct Terms<S: Simd> {
    pub a: BodyTypes<S>,
    pub b: BodyTypes<S>,
    pub coefficients: PairTable<S>,
    /// The smaller of the two largest faces.
    pub footprint: Floats<S>,
    /// One over the reduced mass of the two parts.
    pub inverse_mass: Floats<S>,
    /// That mass over the reduced mass of the whole bodies: 1 for equal sizes.
    pub share: Floats<S>,
    /// The compliance at which the contact's angular frequency is one over the step.
    unit_compliance: Floats<S>,
    /// Whether neither material says how stiff it is.
    pub is_rigid: Mask<S>,
    /// A rigid contact's angular frequency times the bodies' own step; and the most that it may be times the world's.
    pub rigid_rate: Floats<S>,
    pub crowded_rate: Floats<S>,
    rigid_modulus: Floats<S>,
    /// Whether one is a small, loose body on the other's lid, and how many times stiffer than its share of the box that is.
    pub is_on_lid: Mask<S>,
    lid_gain: Floats<S>,
    /// Whether it is made for the long step.
    pub is_softened: Mask<S>,
    /// In any lane.
    pub has_conveyor: bool,
    pub has_tile: bool,
    pub has_foam: bool,
    /// Whether either is a tile.
    pub is_tiled: Mask<S>,
    pub is_hertz: Mask<S>,
    /// A Hertz contact's tangential over its normal stiffness.
    pub hertz_shear: Floats<S>,
    /// Of a contact with at least one sphere.
    pub reduced_radius: Floats<S>,
    pub damping_ratio: Floats<S>,
    /// The greatest rate of a dashpot, and the greatest dashpot on a turn.
    pub damping_cap: Floats<S>,
    pub turning_cap: Floats<S>,
    /// The foundation and the dashpot of a linear contact with no box.
    pub round_foundation: Foundations<S>,
    pub round_damping: Floats<S>,
}

/// A step, times `LONG_STEP` where the mask holds.
#[inline(always)]
pub(crate) fn lengthened<S: Simd>(step: f32, is_long: Mask<S>) -> Floats<S> {
    is_long.select(splat(is_long.simd, step * LONG_STEP as f32), splat(is_long.simd, step))
}

impl<S: Simd> BodyTypes<S> {
    #[inline(always)]
    pub(crate) fn are(&self, flag: TypeFlags) -> Mask<S> {
        self.flags.has(flag)
    }

    /// Whether it would meet the other's lid, if it were small enough.
    #[inline(always)]
    fn may_lie_on(&self, other: &Self) -> Mask<S> {
        other.are(CRUSHABLE) & !self.are(CRUSHABLE | FIXED | COMPLIANT)
    }

    /// Depth per pressure. It falls in step with the volume, from the intact value to the compacted one.
    #[inline(always)]
    fn compliance_at(&self, half: Vectors<S>, along_squared: Vectors<S>) -> Floats<S> {
        let lost = -self.compacted_volume + 1.0;
        let left = ((half.product() / self.half.product() - self.compacted_volume) / lost).max(0.0).min(1.0);
        let intact = along_squared.dot(self.compliance);
        self.are(CRUSHABLE).select(self.compacted_compliance + left * (intact - self.compacted_compliance), intact)
    }
}

impl Terms<Scalar> {
    #[inline(always)]
    pub(crate) fn of(a: &BodyType, b: &BodyType, coefficients: &PairCoefficients, world: &World) -> Self {
        Self::new(a.widened(SCALAR), b.widened(SCALAR), coefficients.widened(SCALAR), Mask::splat(SCALAR, false), world)
    }
}

impl<S: Simd> Terms<S> {
    #[inline(always)]
    pub(crate) fn new(
        a: BodyTypes<S>,
        b: BodyTypes<S>,
        coefficients: PairTable<S>,
        is_softened: Mask<S>,
        world: &World,
    ) -> Self {
        let (simd, step) = (a.mass.simd, lengthened(world.reference_step, is_softened));
        let (face_a, face_b) = (a.faces.greatest(), b.faces.greatest());
        let footprint = face_a.min(face_b);
        let crowding = (face_a.max(face_b) / footprint).min(world.crowd);
        let inverse_mass = (face_a.above(face_b))
            .select(a.inverse_mass * crowding + b.inverse_mass, a.inverse_mass + b.inverse_mass * crowding);
        let share = (a.inverse_mass + b.inverse_mass) / inverse_mass;
        let unit_compliance = inverse_mass * footprint * step * step;
        // The rate is lowered until the dashpot, 2 z w dt, fits under the cap.
        let damped_rate = splat(simd, DAMPING_CAP) / (coefficients.damping_ratio * 2.0).max(1e-6);
        let (rigid_rate, crowded_rate) = (damped_rate.min(RIGID_RATE), (share.sqrt() * damped_rate).min(RIGID_RATE));
        let frequency = rigid_rate / a.own_step.min(b.own_step);
        let own_modulus = frequency * frequency / ((a.inverse_mass + b.inverse_mass) * footprint);
        let lid_gain = face_a.max(face_b) * SMALL_FACE / footprint;
        let (is_soft, has_tile) =
            (a.are(CRUSHABLE | COMPLIANT) | b.are(CRUSHABLE | COMPLIANT), a.are(TILED) | b.are(TILED));
        let is_hertz = coefficients.hertz_modulus.above(0.0) & (a.are(SPHERE) | b.are(SPHERE)) & !is_soft;
        let damping_share = has_tile.select(splat(simd, DAMPING_CAP * TILE_DAMPING), splat(simd, DAMPING_CAP));
        let in_series = a.half.x * b.half.x / (a.half.x + b.half.x);
        let turning = a.inverse_inertia.greatest() + b.inverse_inertia.greatest();
        let mut terms = Self {
            a,
            b,
            coefficients,
            footprint,
            inverse_mass,
            share,
            unit_compliance,
            is_rigid: coefficients.compliance.equals(0.0) & !is_soft,
            rigid_rate,
            crowded_rate,
            rigid_modulus: own_modulus.min(crowded_rate * crowded_rate / unit_compliance),
            is_on_lid: lid_gain.above(1.0) & face_a.above(face_b).select(b.may_lie_on(&a), a.may_lie_on(&b)),
            lid_gain,
            is_softened,
            has_conveyor: (a.are(CONVEYOR) | b.are(CONVEYOR)).any(),
            has_tile: has_tile.any(),
            has_foam: (a.are(FOAM) | b.are(FOAM)).any(),
            is_tiled: has_tile,
            is_hertz,
            // Mindlin's 8 G* a over Hertz's 2 E* a, where a is the radius of the patch.
            hertz_shear: coefficients.shear_modulus * 4.0 / coefficients.hertz_modulus,
            reduced_radius: a.are(SPHERE).select(b.are(SPHERE).select(in_series, a.half.x), b.half.x),
            damping_ratio: is_hertz.select(coefficients.hertz_damping_ratio, coefficients.damping_ratio),
            damping_cap: share * damping_share / step,
            turning_cap: damping_share / (turning * step).max(1e-30),
            round_foundation: Foundations { modulus: footprint, area: footprint, intact_modulus: footprint },
            round_damping: footprint,
        };
        terms.round_foundation = terms.foundation_with([Vec3::Y.widened(simd); 2], [splat(simd, 0.0); 2]);
        let stiffness = terms.round_foundation.modulus * terms.round_foundation.area;
        terms.round_damping =
            terms.dashpot(stiffness, a.inverse_mass + b.inverse_mass, splat(simd, world.time_step))[1];
        terms
    }

    /// The contact's angular frequency w = sqrt(k / m), and its damping c = 2 z w m. `mobility` is 1 / m.
    ///
    /// The dashpot acts half a step late, which raises the restitution by the share z w dt. As e is about exp(-pi z),
    /// raising z by the share w dt / pi makes up for that.
    #[inline(always)]
    pub(crate) fn dashpot(&self, stiffness: Floats<S>, mobility: Floats<S>, dt: Floats<S>) -> [Floats<S>; 2] {
        let frequency = (stiffness * mobility).sqrt();
        let rate = self.damping_ratio * 2.0 * frequency * (frequency * dt * FRAC_1_PI + 1.0);
        [frequency, rate.min(self.damping_cap) / mobility]
    }

    /// For bodies of these half-sizes. `along` is the size of the normal along each body's own axes.
    #[inline(always)]
    pub(crate) fn foundation(&self, half: [Vectors<S>; 2], along: [Vectors<S>; 2]) -> Foundations<S> {
        let squared = [along[0] * along[0], along[1] * along[1]];
        self.foundation_with(
            squared,
            [
                self.a.compliance_at(half[0], squared[0]) + self.b.compliance_at(half[1], squared[1]),
                squared[0].dot(self.a.compliance) + squared[1].dot(self.b.compliance),
            ],
        )
    }

    /// The compliances are in series: 1 / modulus = c_a + c_b + area / k. `compliances` has c_a + c_b now, and when intact.
    #[inline(always)]
    fn foundation_with(&self, along_squared: [Vectors<S>; 2], compliances: [Floats<S>; 2]) -> Foundations<S> {
        let area = along_squared[0].dot(self.a.faces).min(along_squared[1].dot(self.b.faces));
        let mut stable = self.unit_compliance * (area / self.footprint) / (STABLE_RATE * STABLE_RATE);
        if self.has_tile {
            // A modulus that changed with the direction of the force would make energy.
            stable = self.is_tiled.select(self.unit_compliance / (TILE_RATE * TILE_RATE), stable);
        }
        Foundations {
            modulus: self.modulus(compliances[0], area, stable),
            area: self.is_rigid.select(self.footprint, area),
            intact_modulus: self.modulus(compliances[1], area, stable),
        }
    }

    /// A lid is no stiffer to a small body than something rigid would be.
    #[inline(always)]
    fn modulus(&self, compliance: Floats<S>, area: Floats<S>, least: Floats<S>) -> Floats<S> {
        let mut modulus = splat(area.simd, 1.0) / (compliance + self.coefficients.compliance * area).max(least);
        if self.is_on_lid.any() {
            let of_lid = splat(area.simd, 1.0) / (compliance / self.lid_gain + self.coefficients.compliance * area);
            modulus = self.is_on_lid.select(of_lid.min(self.rigid_modulus).max(modulus), modulus);
        }
        self.is_rigid.select(self.rigid_modulus, modulus)
    }
}
