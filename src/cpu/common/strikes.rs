//! What a pair that has just begun to touch leaves on record: a hit on a named body, a landing, or a piece's hit in flight.

use crate::model::constants::*;
use crate::model::layout::{BodyType, Motion, Pair, Pose};
use crate::model::{Model, Strikes};
use glam::{Vec3, Vec3Swizzles};

/// The energy of a hit on a named body, m v^2 / 2 with the reduced mass. `closing` is the partner's velocity less its own,
/// and `normal` is that of the force on it.
pub(in crate::cpu) fn hit_energy([own, partner]: [&BodyType; 2], closing: Vec3, normal: Vec3) -> Option<f32> {
    let is_hit = own.is(TRACKED) && closing.dot(normal) > HIT_SPEED;
    is_hit.then(|| 0.5 * closing.length_squared() / (own.inverse_mass + partner.inverse_mass))
}

impl Strikes {
    /// Of the step that follows `done` steps.
    pub(in crate::cpu) fn note_loads(&mut self, loads: &[(u32, Vec3, Vec3)], done: u32) {
        loads.iter().for_each(|&(body_type, force, torque)| self.gauges[body_type as usize].note(force, torque, done));
    }

    pub(in crate::cpu) fn add_hit(&mut self, body_type: u32, energy: f32) {
        let hits = &mut self.hits[body_type as usize];
        (hits.count, hits.energy) = (hits.count.wrapping_add(1), hits.energy.max(energy.to_bits()));
    }
}

/// What a pass over pairs reads.
pub(in crate::cpu) struct Bodies<'a> {
    pub model: &'a Model,
    pub poses: &'a [Pose],
    pub motions: &'a [Motion],
}

impl Bodies<'_> {
    pub(in crate::cpu) fn note(&self, strikes: &mut Strikes, step: u32, pair: &Pair, normal: Vec3) {
        if pair.b == NONE {
            return self.record(strikes, step, pair.a as usize, [true, false]);
        }
        for (slot, other, normal) in
            [(pair.a as usize, pair.b as usize, -normal), (pair.b as usize, pair.a as usize, normal)]
        {
            let [own, partner] = [slot, other].map(|slot| &self.model.body_types[self.poses[slot].body_type as usize]);
            let closing = self.motions[other].velocity - self.motions[slot].velocity;
            if let Some(energy) = hit_energy([own, partner], closing, normal) {
                strikes.add_hit(self.poses[slot].body_type, energy);
            }
            let is_floor =
                partner.is(FIXED) || self.poses[other].flags.has(ASLEEP) || own.is(FRAGMENT) && !partner.is(FRAGMENT);
            let is_fast = closing.length() >= STRIKING_SHARE * self.motions[slot].velocity.length();
            let hits = closing.dot(normal) > HIT_SPEED && !partner.is(FRAGMENT) && (is_fast || partner.is(TRACKED));
            self.record(strikes, step, slot, [is_floor && normal.y > FLOOR_COSINE, hits]);
        }
    }

    fn record(&self, strikes: &mut Strikes, step: u32, slot: usize, [is_on_floor, hits]: [bool; 2]) {
        let (pose, velocity) = (&self.poses[slot], self.motions[slot].velocity);
        let lands = is_on_floor && velocity.y < 0.0;
        let Some(record) = strikes.touchdowns.get_mut(pose.id as usize).filter(|_| lands || hits) else { return };
        let position = pose.cell.as_vec3() * self.model.setup.unit + pose.offset;
        let energy = 0.5 * self.model.body_types[pose.body_type as usize].mass * velocity.length_squared();
        if lands && -velocity.y > record.descent {
            (record.position, record.descent, record.energy, record.step) = (position, -velocity.y, energy, step);
        }
        let range = |place: Vec3| place.xz().distance_squared(record.source);
        let is_furthest = record.most_energy < HAZARDOUS_ENERGY || range(position) >= range(record.last_hazard);
        if energy >= HAZARDOUS_ENERGY && is_furthest {
            record.last_hazard = position;
        }
        record.most_energy = record.most_energy.max(energy);
    }
}
