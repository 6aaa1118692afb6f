//! How stiff a contact is. Twin of `shaders/common/stiffness.wgsl`; the step and the first state use it too.

use super::constants::*;
use super::layout::{Kind, Pairing, World};
use glam::Vec3A;

/// One body's part in a contact.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub kind: &'a Kind,
    pub half: Vec3A,
    /// The size of the normal along each of the body's own axes.
    pub along: Vec3A,
}

/// A bed of springs: pressure is `modulus * depth`.
#[derive(Clone, Copy)]
pub(crate) struct Bed {
    pub modulus: f32,
    /// The area on which a sphere bears.
    pub area: f32,
}

/// The masses that one contact may count on.
///
/// A body may be covered with contacts like this one, and must be stable under them all. So each gets only the part
/// of its mass that the contact's footprint is of its largest face.
#[derive(Clone, Copy)]
pub(crate) struct Sharing {
    pub footprint: f32,
    /// One over the reduced mass of the two parts.
    pub inverse_mass: f32,
    /// That mass over the reduced mass of the whole bodies: 1 for equal sizes.
    pub share: f32,
}

#[inline(always)]
pub(crate) fn sharing(a: &Kind, b: &Kind, world: &World) -> Sharing {
    let (face_a, face_b) = (a.faces.max_element(), b.faces.max_element());
    let footprint = face_a.min(face_b);
    let crowding = (face_a.max(face_b) / footprint).min(world.crowd);
    let inverse_mass = if face_a > face_b {
        a.inverse_mass * crowding + b.inverse_mass
    } else {
        a.inverse_mass + b.inverse_mass * crowding
    };
    Sharing { footprint, inverse_mass, share: (a.inverse_mass + b.inverse_mass) / inverse_mass }
}

pub(crate) fn is_hertz(a: &Kind, b: &Kind, pairing: &Pairing) -> bool {
    pairing.hertz_modulus > 0.0 && (a.flags | b.flags) & (ROUND | CRUSHABLE) == ROUND
}

/// Whether neither material says how stiff it is.
pub(crate) fn is_rigid(a: &Kind, b: &Kind, pairing: &Pairing) -> bool {
    pairing.compliance == 0.0 && (a.flags | b.flags) & CRUSHABLE == 0
}

/// The reduced radius of a contact with at least one sphere.
pub(crate) fn reduced_radius(a: &Kind, b: &Kind) -> f32 {
    match (a.is(ROUND), b.is(ROUND)) {
        (true, true) => a.half.x * b.half.x / (a.half.x + b.half.x),
        (true, false) => a.half.x,
        _ => b.half.x,
    }
}

/// A rigid contact's angular frequency times the step: lowered until its dashpot fits under the cap.
pub(crate) fn rigid_rate(pairing: &Pairing, sharing: &Sharing) -> f32 {
    RIGID_RATE.min(DAMPING_CAP * sharing.share.sqrt() / (2.0 * pairing.damping_ratio).max(1e-6))
}

/// Depth per pressure. It falls in step with the volume, from the intact value to the compacted one.
#[inline(always)]
fn compliance(side: &Side) -> f32 {
    let kind = side.kind;
    if !kind.is(CRUSHABLE) {
        return 0.0;
    }
    let volume = side.half.element_product() / kind.half.element_product();
    let left = ((volume - kind.compacted_volume) / (1.0 - kind.compacted_volume)).clamp(0.0, 1.0);
    let intact = (side.along * side.along).dot(kind.compliance.into());
    kind.compacted_compliance + left * (intact - kind.compacted_compliance)
}

#[inline(always)]
pub(crate) fn bed(a: &Side, b: &Side, pairing: &Pairing, sharing: &Sharing, world: &World) -> Bed {
    // The compliance at which the contact's angular frequency is one over the step.
    let unit_compliance = sharing.inverse_mass * sharing.footprint * world.reference_step * world.reference_step;
    if is_rigid(a.kind, b.kind, pairing) {
        let rate = rigid_rate(pairing, sharing);
        return Bed { modulus: rate * rate / unit_compliance, area: sharing.footprint };
    }
    let facing = |side: &Side| (side.along * side.along).dot(side.kind.faces.into());
    let area = facing(a).min(facing(b));
    let total = compliance(a) + compliance(b) + pairing.compliance * area;
    Bed { modulus: 1.0 / total.max(unit_compliance * (area / sharing.footprint) / (STABLE_RATE * STABLE_RATE)), area }
}
