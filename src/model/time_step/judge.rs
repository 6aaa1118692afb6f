//! What one class of body asks of the step when it meets another.

use super::classes::{Class, bodies_under, gravity};
use super::limits::{Limits, Reason};
use crate::lanes::Scalar;
use crate::model::constants::*;
use crate::model::layout::{BodyType, PairCoefficients, World};
use crate::model::stiffness::Terms;
use crate::scenario::{Group, Scene};
use glam::Vec3;

/// Overlaps of rigid bodies, as shares of their thickness: in an impact, under a load, and when squeezed.
const IMPACT_OVERLAP: f64 = 0.025;
const LOAD_OVERLAP: f64 = 1e-3;
const SQUEEZE_OVERLAP: f64 = 0.25;
/// The overlap of a fragment in an impact. Where it lands matters, and not the force with which it does.
const FRAGMENT_OVERLAP: f64 = 0.25;
/// The overlap of a rigid box under its own weight, as a share of its base. It sets how sharply the box tips.
const STANDING_OVERLAP: f64 = 5e-5;
/// The overlap of a stray sphere in an impact. It cannot be lost, as a contact keeps the side on which it began.
const STRAY_OVERLAP: f64 = 1.0;
/// The overlap of a fragment or a stray under what is stacked on it.
const CARRYING_OVERLAP: f64 = 0.025;
/// How far a hard body may sink into a sheet, as a share of its own thickness.
const SHEET_OVERLAP: f64 = 0.25;
/// How far a small body may dent a box's lid, as a share of the box's thickness.
const LID_OVERLAP: f64 = 0.05;
/// A compacted box's angular frequency, times the step.
const COMPACTED_RATE: f64 = 0.75;
/// The most that two bodies close in a step, as a share of a compacted box's thickness, and of the two thicknesses of
/// any others. A first touch then finds them on the right sides of each other.
const COMPACTED_TRAVEL: f64 = 0.25;
const TRAVEL: f64 = 0.4;

pub(super) struct Judge<'a> {
    scene: &'a Scene,
    pub classes: &'a [Class<'a>],
    pair_table: &'a [PairCoefficients],
    world: &'a World,
    /// What a light body could be squeezed against: the masses of the two heaviest loose bodies, the greater first; and the
    /// lowest and the highest top of a fixed body or the ground.
    heaviest: [f64; 2],
    tops: [f64; 2],
    speed: f64,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        classes: &'a [Class<'a>],
        pair_table: &'a [PairCoefficients],
        world: &'a World,
        speed: f64,
    ) -> Self {
        let (mut heaviest, mut tops) = ([0.0_f64; 2], [f64::INFINITY, f64::NEG_INFINITY]);
        for class in classes {
            match class.group {
                Some(group) if !group.fixed => (0..class.bodies.min(2)).for_each(|_| {
                    heaviest = [heaviest[0].max(group.mass), heaviest[1].max(heaviest[0].min(group.mass))];
                }),
                Some(_) => tops = [tops[0].min(class.top), tops[1].max(class.top)],
                None => tops[0] = f64::NEG_INFINITY,
            }
        }
        Self { scene, classes, pair_table, world, heaviest, tops, speed }
    }

    fn coefficients(&self, a: &BodyType, b: &BodyType) -> &PairCoefficients {
        &self.pair_table[a.material as usize * self.scene.materials.len() + b.material as usize]
    }

    /// All that two classes ask, with the own step of the first. A contact is as stiff as either body's own step makes it,
    /// so that falls to one of them: the lighter, but the rider only if the other is fixed. A far body then leaves the
    /// rider's contacts as they are.
    pub(super) fn pair(&self, a: usize, b: usize) -> Limits {
        let (is_same, a, b) = (a == b, &self.classes[a], &self.classes[b]);
        let [flags_a, flags_b] = [a, b].map(|class| class.body_type.flags);
        if is_same && a.bodies == 1
            || (flags_a & flags_b).has(FIXED)
            || flags_a.has(ASSEMBLY) && !(flags_a ^ flags_b).has(ASSEMBLY)
        {
            return Limits::ANY;
        }
        let terms = Terms::of(a.body_type, b.body_type, self.coefficients(a.body_type, b.body_type), self.world);
        let [first, second] = [a, b].map(|class| class.group.map_or(NONE, |group| group.first_id));
        let meeting = (self.meeting(a, b, &terms).because(Reason::Meeting(first, second)))
            .and(self.meeting(b, a, &terms).because(Reason::Meeting(second, first)));
        let rank = |class: &Class| (class.body_type.is(FIXED | CRUSHABLE), class.is_rider, class.body_type.mass);
        let meeting = if rank(a) <= rank(b) { meeting } else { Limits { own: f64::INFINITY, ..meeting } };
        let squeezing =
            Limits { own: f64::INFINITY, ..self.squeeze(a, b, &terms).because(Reason::Squeeze(first, second)) };
        meeting.and(squeezing).and(self.squeeze(b, a, &terms).because(Reason::Squeeze(second, first)))
    }

    /// Class a strikes b, or stands on it.
    fn meeting(&self, a: &Class, b: &Class, terms: &Terms<Scalar>) -> Limits {
        let Some(group) = a.group else { return Limits::ANY };
        let coefficients = self.coefficients(a.body_type, b.body_type);
        let (gravity, sharers) = (gravity(self.scene), b.group.map_or(1.0, |below| bodies_under(group, below)));
        let column = if group.fixed { 0.0 } else { group.mass * f64::from(group.count.y) };
        let load = gravity * (column + a.carried) / sharers;
        // A mesh is a surface.
        let depth = |group: &Group| if group.surface.is_some() { 0.0 } else { group.size.min_element() };
        let travel =
            b.group.map_or(Limits::ANY, |other| Limits::overlap(self.speed, TRAVEL, depth(group) + depth(other)));
        if terms.has_tile {
            return travel.and(self.on_tile(a, b, terms));
        }
        if terms.is_hertz.all() {
            let hertz_stiffness = 4.0 / 3.0 * f64::from(coefficients.hertz_modulus * terms.reduced_radius[0].sqrt());
            let energy = 0.5 * self.speed.powi(2) / f64::from(a.body_type.inverse_mass + b.body_type.inverse_mass);
            let depth = (2.5 * energy / hertz_stiffness).powf(0.4).max((2.0 * load / hertz_stiffness).powf(2.0 / 3.0));
            return travel.and(Limits::spring(
                1.5 * hertz_stiffness * depth.sqrt(),
                coefficients.hertz_damping_ratio,
                terms,
            ));
        }
        // The overlap of a rigid impact, for each m/s and each second of the step. 1 / (1 + 1.7 z) is within 3% of a damped
        // impact's overlap over an undamped one's.
        let rate = f64::from(terms.crowded_rate[0]);
        let per_speed =
            1.0 / (rate * f64::from(terms.share[0]).sqrt() * (1.0 + 1.7 * f64::from(coefficients.damping_ratio)));
        if !terms.is_rigid.all() {
            let stiffness = greatest_stiffness(a.body_type, b.body_type, coefficients);
            let limits = travel.and(Limits::spring(stiffness, coefficients.damping_ratio, terms));
            if !a.body_type.is(CRUSHABLE) {
                return limits;
            }
            let limits = limits.and(self.compacted(a.body_type));
            if !terms.is_on_lid.all() {
                return limits;
            }
            // A small body must be stiff enough for a lid to stop any blow that does not pierce it.
            let piercing =
                (2.0 * coefficients.puncture_energy * (a.body_type.inverse_mass + b.body_type.inverse_mass)).sqrt();
            let lid =
                Limits::overlap(per_speed * self.speed.min(piercing.into()), LID_OVERLAP, group.size.min_element());
            return limits.and(lid.stiffening(terms));
        }
        if group.fixed {
            return Limits::ANY;
        }
        // A fixed body is solid without end, so its thickness does not matter.
        let loose = b.group.filter(|other| !other.fixed);
        let thickness = loose.map_or(group.size.min_element(), |other| thickness(group, other));
        let is_still = b.group.is_none_or(Group::is_still);
        let speed = if a.is_rider && is_still { a.speed.max(self.scene.world.top_speed) } else { self.speed };
        let stiffness = rate * rate / f64::from(terms.inverse_mass[0]);
        let under = |load: f64, depth: f64| Limits::accurate((depth * stiffness / load).sqrt());
        if (a.body_type.flags | b.body_type.flags).has(FRAGMENT) || a.is_stray || b.is_stray {
            let is_round =
                [a, b].iter().all(|class| class.body_type.is(SPHERE) || !class.is_stray) && (a.is_stray || b.is_stray);
            let impact =
                Limits::overlap(per_speed * speed, if is_round { STRAY_OVERLAP } else { FRAGMENT_OVERLAP }, thickness);
            let carried = if a.is_stray || a.body_type.is(FRAGMENT) { gravity * a.carried } else { 0.0 };
            return impact.and(under(carried, CARRYING_OVERLAP * thickness)).stiffening(terms);
        }
        let mut limits =
            Limits::overlap(per_speed * speed, IMPACT_OVERLAP, thickness).and(under(load, LOAD_OVERLAP * thickness));
        if group.turns && !group.shape.is_round() && loose.is_none() {
            // A column of n buckles when each contact sinks by 0.65 / n^3 of the base under one box's weight.
            let share = STANDING_OVERLAP.min(0.1 / f64::from(group.count.y).powi(3));
            limits = limits.and(under(gravity * group.mass / sharers, share * group.size.x.min(group.size.z)));
        }
        limits.stiffening(terms)
    }

    /// A tile's contacts are as stiff as the step allows. A hard body must not sink so far into a sheet that the next tile
    /// would find it on the other side. A box crushes before that, and what lies under the sheet stops a rider.
    fn on_tile(&self, own: &Class, other: &Class, terms: &Terms<Scalar>) -> Limits {
        let is_hard =
            |_: &&Group| other.body_type.is(TILE) && !own.body_type.is(FIXED | CRUSHABLE | COMPLIANT) && !own.is_rider;
        let Some(group) = own.group.filter(is_hard) else { return Limits::ANY };
        // It is slowed at most as if the sheet were held, by a spring of the stiffness k = rate^2 / (inverse_mass dt^2).
        let per_speed = (group.mass * f64::from(terms.inverse_mass[0])).sqrt() / f64::from(TILE_RATE);
        Limits::overlap(per_speed * own.speed.max(self.scene.world.top_speed), SHEET_OVERLAP, group.size.min_element())
    }

    /// A compacted box is resolved as it bounces, and does not move far beside its thickness in a step.
    fn compacted(&self, body_type: &BodyType) -> Limits {
        let frequency =
            (body_type.faces.max_element() * body_type.inverse_mass / body_type.compacted_compliance).sqrt();
        let thickness = f64::from(2.0 * body_type.half.min_element() * body_type.compacted_volume);
        Limits::accurate(COMPACTED_RATE / f64::from(frequency)).and(Limits::overlap(
            self.speed,
            COMPACTED_TRAVEL,
            thickness,
        ))
    }

    /// A heavy body drives lighter, rigid ones against the ground, a fixed body or another heavy body. Their contacts are
    /// only as stiff as their own mass allows, and must take up all its energy. A fragment or a stray need not: it is
    /// pressed into the ground.
    fn squeeze(&self, impactor: &Class, cushion: &Class, terms: &Terms<Scalar>) -> Limits {
        let (Some(heavy), Some(light)) = (impactor.group, cushion.group) else { return Limits::ANY };
        let is_rigid = (terms.is_rigid & !terms.is_hertz).all();
        if !is_rigid
            || heavy.fixed
            || light.fixed
            || light.is_fragment()
            || cushion.is_stray
            || heavy.mass <= 2.0 * light.mass
        {
            return Limits::ANY;
        }
        // A floor under the light bodies takes only a fall. Anything else may take the whole speed.
        let (underside, top_speed) = (light.extent().0.y + 0.05 * light.size.y, self.scene.world.top_speed);
        let other = self.heaviest[usize::from(heavy.mass == self.heaviest[0])];
        let whole = if cushion.is_rider { impactor.speed.max(top_speed) } else { self.speed };
        let speeds = [
            (other > 2.0 * light.mass || self.tops[1] > underside).then_some(whole),
            (self.tops[0] <= underside).then_some(impactor.descent.max(top_speed)),
        ];
        let Some(speed) = speeds.into_iter().flatten().reduce(f64::max) else { return Limits::ANY };
        // Each of these contacts stores stiffness * overlap^2 / 2.
        let contacts = bodies_under(heavy, light) * f64::from(light.count.y + 1);
        let overlap = speed * (2.0 * heavy.mass / (contacts * light.mass)).sqrt() / f64::from(terms.rigid_rate[0]);
        let limits = Limits::overlap(overlap, SQUEEZE_OVERLAP, light.size.min_element());
        Limits { own: limits.accurate, ..limits }
    }
}

/// The overlap at which one body would be lost in the other. A sphere is not lost in a thin plate.
fn thickness(a: &Group, b: &Group) -> f64 {
    let depth = |group: &Group, other: &Group| {
        if other.shape.is_round() { group.size.max_element() } else { group.size.min_element() }
    };
    depth(a, b).min(depth(b, a))
}

/// The stiffest way in which two intact bodies can meet face on.
fn greatest_stiffness(a: &BodyType, b: &BodyType, coefficients: &PairCoefficients) -> f64 {
    let on_axis = |axis: usize| {
        let area = b.faces.min(Vec3::splat(a.faces[axis]));
        (area / (b.compliance + a.compliance[axis] + coefficients.compliance * area)).max_element()
    };
    f64::from(on_axis(0).max(on_axis(1)).max(on_axis(2)))
}
