//! What depends on the kinds alone. It is worked out again only when a lane's kinds change.

use super::lanes::*;
use super::vectors::Vectors;
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{Kind, Pairing};
use glam::Vec3;
use std::f32::consts::FRAC_1_PI;
use std::mem::offset_of;

/// The fields of `Kind` that the kernels use.
#[derive(Clone, Copy)]
pub(super) struct Kinds<S: Simd> {
    index: Words<S>,
    pub flags: Words<S>,
    pub radius: Floats<S>,
    pub mass: Floats<S>,
    pub inverse_mass: Floats<S>,
    pub inverse_inertia: Vectors<S>,
    pub upright_stress: Floats<S>,
    pub faces: Vectors<S>,
    volume: Floats<S>,
    compacted_volume: Floats<S>,
    compliance: Vectors<S>,
    compacted_compliance: Floats<S>,
}

impl<S: Simd> Kinds<S> {
    /// Keeps the kinds in `cache` if they are these.
    #[inline(always)]
    pub(super) fn cached<'a>(cache: &'a mut Option<Self>, model: &Model, index: Words<S>) -> &'a Self {
        match cache {
            Some(kinds) if kinds.index.equals(index).all() => {}
            _ => vectorised!(index.simd => *cache = Some(Self::new(index.simd, model, index))),
        }
        cache.as_ref().expect("it was filled above")
    }

    #[inline(always)]
    fn new(simd: S, model: &Model, index: Words<S>) -> Self {
        let kinds = &picked(simd, &model.kinds, &picks::<S>(&index));
        let (half, flags) = Vectors::read(kinds, offset_of!(Kind, half));
        let (inverse_inertia, inverse_mass) = Vectors::read(kinds, offset_of!(Kind, inverse_inertia));
        let (compliance, compacted_compliance) = Vectors::read(kinds, offset_of!(Kind, compliance));
        let (faces, compacted_volume) = Vectors::read(kinds, offset_of!(Kind, faces));
        Self {
            index,
            flags: flags.words(),
            radius: half.x,
            mass: kinds.read(offset_of!(Kind, mass))[0],
            inverse_mass,
            inverse_inertia,
            upright_stress: kinds.read(offset_of!(Kind, stress))[1],
            faces,
            volume: half.product(),
            compacted_volume,
            compliance,
            compacted_compliance,
        }
    }

    #[inline(always)]
    pub(super) fn are(&self, flag: u32) -> Mask<S> {
        has(self.flags, flag)
    }

    /// Depth per pressure. `along` is the square of the normal's size along each of the body's own axes.
    #[inline(always)]
    pub(super) fn compliance(&self, half: Vectors<S>, along: Vectors<S>) -> Floats<S> {
        let lost = splat(half.x.simd, 1.0) - self.compacted_volume;
        let left = ((half.product() / self.volume - self.compacted_volume) / lost).max(0.0).min(1.0);
        let stiffened = self.compacted_compliance + left * (along.dot(self.compliance) - self.compacted_compliance);
        only(self.are(CRUSHABLE), stiffened)
    }
}

/// `stiffness::Bed`.
#[derive(Clone, Copy)]
pub(super) struct Beds<S: Simd> {
    pub modulus: Floats<S>,
    pub area: Floats<S>,
}

/// The two kinds of a pair, their `Pairing`, and what `stiffness.rs` makes of them.
pub(super) struct Terms<S: Simd> {
    pub a: Kinds<S>,
    pub b: Kinds<S>,
    pub static_friction: Floats<S>,
    pub kinetic_friction: Floats<S>,
    pub rolling_friction: Floats<S>,
    damping_ratio: Floats<S>,
    pub loading: Floats<S>,
    pub is_hertz: Mask<S>,
    pub hertz_modulus: Floats<S>,
    pub hertz_shear: Floats<S>,
    pub reduced_radius: Floats<S>,
    /// The greatest rate of a dashpot, and the greatest dashpot on a turn.
    damping_cap: Floats<S>,
    pub turning_cap: Floats<S>,
    /// The bed and the dashpot of a linear contact with no box.
    pub round_bed: Beds<S>,
    pub round_damping: Floats<S>,
    is_rigid: Mask<S>,
    rigid_modulus: Floats<S>,
    footprint: Floats<S>,
    compliance: Floats<S>,
    unit_compliance: Floats<S>,
}

impl<S: Simd> Terms<S> {
    /// Keeps the terms in `cache` if they are of these kinds.
    #[inline(always)]
    pub(super) fn cached<'a>(cache: &'a mut Option<Self>, model: &Model, a: Words<S>, b: Words<S>) -> &'a Self {
        let holds = match cache {
            Some(terms) => (terms.a.index.equals(a) & terms.b.index.equals(b)).all(),
            None => false,
        };
        if !holds {
            vectorised!(a.simd => *cache = Some(Self::new(a.simd, model, a, b)));
        }
        cache.as_ref().expect("it was filled above")
    }

    #[inline(always)]
    fn new(simd: S, model: &Model, index_a: Words<S>, index_b: Words<S>) -> Self {
        let (a, b, step) =
            (Kinds::new(simd, model, index_a), Kinds::new(simd, model, index_b), model.world.reference_step);
        let (mut picks, material) = ([0; MOST_LANES], |index: u32| model.kinds[index as usize].material);
        for lane in 0..S::LANES {
            picks[lane] = (material(index_a[lane]) * model.setup.materials + material(index_b[lane])) as usize;
        }
        let pairings = picked(simd, &model.pairings, &picks);
        let [static_friction, kinetic_friction, rolling_friction, linear_ratio] =
            pairings.read(offset_of!(Pairing, static_friction));
        let [compliance, loading, hertz_modulus, shear_modulus] = pairings.read(offset_of!(Pairing, compliance));
        let hertz_ratio = pairings.read(offset_of!(Pairing, hertz_damping_ratio))[0];

        let (face_a, face_b) = (a.faces.greatest(), b.faces.greatest());
        let footprint = face_a.min(face_b);
        let crowding = (face_a.max(face_b) / footprint).min(model.world.crowd);
        let inverse_mass = (face_a.above(face_b))
            .select(a.inverse_mass * crowding + b.inverse_mass, a.inverse_mass + b.inverse_mass * crowding);
        let share = (a.inverse_mass + b.inverse_mass) / inverse_mass;
        let unit_compliance = inverse_mass * footprint * step * step;
        let rate = (share.sqrt() * DAMPING_CAP / (linear_ratio * 2.0).max(1e-6)).min(RIGID_RATE);
        let flags = a.flags | b.flags;
        let is_hertz = hertz_modulus.above(0.0) & (flags & (ROUND | CRUSHABLE)).equals(ROUND);
        let in_series = a.radius * b.radius / (a.radius + b.radius);
        let turning = a.inverse_inertia.greatest() + b.inverse_inertia.greatest();
        let mut terms = Self {
            a,
            b,
            static_friction,
            kinetic_friction,
            rolling_friction,
            damping_ratio: is_hertz.select(hertz_ratio, linear_ratio),
            loading,
            is_hertz,
            hertz_modulus,
            hertz_shear: shear_modulus * 4.0 / hertz_modulus,
            reduced_radius: a.are(ROUND).select(b.are(ROUND).select(in_series, a.radius), b.radius),
            damping_cap: share * DAMPING_CAP / step,
            turning_cap: splat(simd, DAMPING_CAP) / (turning * step).max(1e-30),
            round_bed: Beds { modulus: footprint, area: footprint },
            round_damping: footprint,
            is_rigid: compliance.equals(0.0) & !has(flags, CRUSHABLE),
            rigid_modulus: rate * rate / unit_compliance,
            footprint,
            compliance,
            unit_compliance,
        };
        terms.round_bed = terms.bed([Vectors::splat(simd, Vec3::Y); 2], splat(simd, 0.0));
        let stiffness = terms.round_bed.modulus * terms.round_bed.area;
        terms.round_damping = terms.dashpot(stiffness, a.inverse_mass + b.inverse_mass, model.world.time_step)[1];
        terms
    }

    /// The contact's angular frequency, and its damping.
    #[inline(always)]
    pub(super) fn dashpot(&self, stiffness: Floats<S>, mobility: Floats<S>, dt: f32) -> [Floats<S>; 2] {
        let frequency = (stiffness * mobility).sqrt();
        let rate = self.damping_ratio * 2.0 * frequency * (frequency * dt * FRAC_1_PI + 1.0);
        [frequency, rate.min(self.damping_cap) / mobility]
    }

    /// `along` is as for `Kinds::compliance`, and `compliance` is the sum of the two bodies'.
    #[inline(always)]
    pub(super) fn bed(&self, along: [Vectors<S>; 2], compliance: Floats<S>) -> Beds<S> {
        let area = along[0].dot(self.a.faces).min(along[1].dot(self.b.faces));
        let stable = self.unit_compliance * (area / self.footprint) / (STABLE_RATE * STABLE_RATE);
        let modulus = splat(area.simd, 1.0) / (compliance + self.compliance * area).max(stable);
        Beds {
            modulus: self.is_rigid.select(self.rigid_modulus, modulus),
            area: self.is_rigid.select(self.footprint, area),
        }
    }
}
