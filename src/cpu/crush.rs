//! For each box: intact, crushing or compacted, and how much it shortens.
//!
//! Yield belongs to the body, not to a contact: the load along an axis is the mean of the loads on its two faces.

use super::common::bearing::{bearing, vented};
use super::common::contact_load::{Records, links_in};
use super::{Cpu, GRAIN};
use crate::lanes::*;
use crate::model::Model;
use crate::model::constants::*;
use crate::model::layout::{BodyTypes, Contacts, Crush, Crushes, Details, Load, Poses};
use glam::{Vec3, Vec3Swizzles};
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn crush(&mut self) {
        let (model, poses) = (&*self.model, &self.poses);
        let contacts = Records { contacts: &self.contacts, details: &self.details };
        (&mut self.crushes, poses).into_par_iter().enumerate().with_min_len(GRAIN).for_each(|(slot, (crush, pose))| {
            let body_type = &model.body_types[pose.body_type as usize];
            *crush = Crush { loss: Vec3::ZERO, state: pose.flags & CONDITION };
            if body_type.is(CRUSHABLE) && !pose.is_compacted() {
                let links = links_in(&self.row_starts, &self.links, body_type.rows(slot as u32, &model.setup));
                let (pose, body_type) = (pose.widened(SCALAR), body_type.widened(SCALAR));
                let pressing = self.loads.get(slot).map_or(Vec3::ZERO, Load::pressing).widened(SCALAR);

                *crush = judge(&pose, &body_type, (pressing, model), contacts, contacts.touching(links)).only_lane();
            }
        });
    }
}

/// The load at which a box of this size buckles along each axis.
#[inline(always)]
fn strength<S: Simd>(stress: Vectors<S>, half: Vectors<S>) -> Vectors<S> {
    stress * 4.0 * Vectors { x: half.y * half.z, y: half.z * half.x, z: half.x * half.y }
}

/// A box cannot buckle while the sum of its contacts' buckling forces is below this. A free box needs that force on two faces.
#[inline(always)]
pub(super) fn safe_load<S: Simd>(body_type: &BodyTypes<S>, half: Vectors<S>) -> Floats<S> {
    let weakest = strength(body_type.stress, half).least() * 0.99;
    body_type.are(FIXED).select(weakest, weakest * 2.0)
}

/// The records that a `Link::pair` leads to, and the size of the normal along each of the box's axes.
#[inline(always)]
fn linked<S: Simd>(pose: &Poses<S>, records: Records, link: Words<S>) -> (Contacts<S>, Details<S>, Vectors<S>) {
    let picks = &picks::<S>(&(link >> 1));
    let contact = Contacts::read(link.simd, records.contacts, picks);
    (
        contact,
        Details::read(link.simd, records.details, picks),
        pose.orientation.conjugate().rotate(contact.normal).abs(),
    )
}

/// `links` has the `Link::pair` of each contact that touches. A lane that has run out of them leads to zeros. `pressing` is
/// the load of a blast on its faces.
#[inline(always)]
pub(super) fn judge<S: Simd>(
    pose: &Poses<S>,
    body_type: &BodyTypes<S>,
    (pressing, model): (Vectors<S>, &Model),
    records: Records,
    links: impl Iterator<Item = Words<S>> + Clone,
) -> Crushes<S> {
    let (half, simd, zero) = (pose.half, pose.id.simd, Vec3::ZERO.widened(pose.id.simd));
    // What holds a fixed box bears on its other face.
    let (strength, share) = (strength(body_type.stress, half), body_type.are(FIXED).select(zero.x + 1.0, zero.x + 0.5));
    let mut buckling = pressing;
    for link in links.clone() {
        let (_, detail, along) = linked(pose, records, link);
        buckling += along * detail.buckling;
    }
    let has_buckled = pose.flags.is(STATE, CRUSHING) | (buckling * share - strength).greatest().above(0.0);
    if !has_buckled.any() {
        return Crush::default().widened(simd);
    }

    let (dt, measured) = (model.world.time_step, has_buckled & body_type.are(MEASURED));
    let own_type = |lane: usize| &model.body_types[pose.body_type[lane] as usize];
    let in_lane = |vectors: Vectors<S>, lane: usize| Vec3::new(vectors.x[lane], vectors.y[lane], vectors.z[lane]);
    let mut plateau = strength * body_type.plateau;
    plateau.y = plateau.y * body_type.offset_weakening;
    for lane in measured.lanes() {
        let half = in_lane(half, lane);
        let load =
            bearing(own_type(lane), half, pose.flags.in_lane(lane), &model.curves) * 4.0 * (half.yzx() * half.zxy());
        [plateau.x[lane], plateau.y[lane], plateau.z[lane]] = load.to_array();
    }

    // Only the box's own inertia resists what a blast has over the plateau. So it shortens at the speed v of a plastic
    // shock: excess = (m / L) v^2 / strain, where the strain is that of a compacted box (Reid and Peng, 1997).
    let mut loss = zero;
    if pressing.sum().above(0.0).any() {
        let excess = (pressing * share - plateau).max(zero);
        let squared = excess * half * ((-body_type.compacted_volume + 1.0) * 2.0 / body_type.mass);
        loss = each!(|squared| squared.sqrt()) * (0.5 * dt);
    }
    // Newton's method on the loss that brings each load down to the plateau. One iteration leaves the work 7% high.
    for _ in 0..2 {
        let [mut load, mut square_on, mut stiffness] = [zero; 3];
        for link in links.clone() {
            let (contact, detail, along) = linked(pose, records, link);
            // A partner that is shortening too is taken to give as much again.
            let is_shared = link.has(1).select(contact.flags.has(A_SHORTENED), contact.flags.has(B_SHORTENED));
            let relief = is_shared.select(detail.relief * 2.0, detail.relief);
            let force = detail.trial - relief * along.dot(loss);
            load += along * force.max(0.0);
            square_on += along * along * force.max(0.0);
            stiffness += along * only(force.above(0.0), relief * along.sum());
        }
        let excess = load * share - plateau;
        // With no plateau, an axis that the load only grazes would shorten as much as the one that it presses.
        let step = (square_on * 2.0 / load).min(zero + 1.0) * excess / (stiffness * share);
        loss += each!(|excess, step| only(excess.above(0.0), step));
    }

    // The loss stops where the volume is that of a compacted box. Newton's method finds that part of it.
    let (floor, loss) = (body_type.compacted_volume * body_type.half.product(), loss.min(half * 0.5));
    let is_compacted = has_buckled & !(half - loss).product().above(floor);
    let mut part = zero.x;
    for _ in 0..if is_compacted.any() { 3 } else { 0 } {
        let left = half - loss * part;
        part += (-(floor / left.product()) + 1.0) / (loss / left).sum().max(1e-20);
    }
    let mut state = INTACT.widened(simd).with(CRUSHING, has_buckled & !is_compacted).with(COMPACTED, is_compacted);
    for lane in (measured & body_type.are(HOLDS_AIR) & !is_compacted).lanes() {
        state.insert(lane, vented(own_type(lane), in_lane(half - loss, lane), pose.flags.in_lane(lane), dt));
    }
    Crushes { loss: is_compacted.select(loss * part.max(0.0).min(1.0), loss).only(has_buckled), state }
}
