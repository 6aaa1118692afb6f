//! For each pair that has just begun to touch: note a hit on a named body, or a landing on the ground.

use super::Cpu;
use crate::model::constants::*;
use crate::model::layout::{Motion, Pair, Pose, Touchdown};
use crate::model::{Model, Strikes};
use glam::Vec3;

impl Cpu {
    pub(crate) fn strikes(&mut self) {
        for (pair, contact) in self.pairs.iter().zip(&self.contacts).filter(|record| record.1.flags & FRESH != 0) {
            note(&mut self.strikes, &self.model, self.step, (&self.poses, &self.motions), pair, contact.normal);
        }
    }
}

pub(super) fn note(
    strikes: &mut Strikes,
    model: &Model,
    step: u32,
    (poses, motions): (&[Pose], &[Motion]),
    pair: &Pair,
    normal: Vec3,
) {
    let (a, velocity) = (&poses[pair.a as usize], motions[pair.a as usize].velocity);
    let kind_of = |pose: &Pose| &model.kinds[pose.kind as usize];
    if pair.b == NONE {
        if let Some(hardest) = strikes.touchdowns.get_mut(a.id as usize).filter(|old| -velocity.y > old.descent) {
            *hardest = Touchdown {
                position: a.cell.as_vec3() * model.setup.unit + a.offset,
                descent: -velocity.y,
                energy: 0.5 * kind_of(a).mass * velocity.length_squared(),
                step,
                spare: [0; 2],
            };
        }
        return;
    }
    let (b, closing) = (&poses[pair.b as usize], velocity - motions[pair.b as usize].velocity);
    let energy = 0.5 * closing.length_squared() / (kind_of(a).inverse_mass + kind_of(b).inverse_mass);
    for pose in [a, b].into_iter().filter(|pose| kind_of(pose).is(TRACKED) && closing.dot(normal) > HIT_SPEED) {
        let hits = &mut strikes.hits[pose.kind as usize];
        (hits.count, hits.energy) = (hits.count.wrapping_add(1), hits.energy.max(energy.to_bits()));
    }
}
