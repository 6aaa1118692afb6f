//! A run of bodies in one frame, rounded to what a picture can show and laid out to compress well.

use crate::model::constants::MESH_SHAPE;
use crate::model::layout::{Instance, Reading};
use glam::{Quat, Vec3};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

pub(super) const BODIES: usize = 1024;
/// The least and the most steps to the unit in a part of a quaternion. Between them, a corner is within a few quanta.
const TURN_STEPS: [f32; 2] = [512.0, 1_048_576.0];
/// A speed in m/s and a load in N are each one byte: the least power of two, and the steps to each doubling.
const SPEEDS: (f32, f32) = (-11.0, 10.0);
const LOADS: (f32, f32) = (-16.0, 5.0);

/// An array for each number. All but `turns` have the difference from the body before.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Block {
    /// The flags of the reading, above the shape and the state.
    kinds: Vec<i64>,
    halves: [Vec<i64>; 3],
    positions: [Vec<i64>; 3],
    turns: [Vec<i32>; 4],
    speeds: Vec<u8>,
    loads: Vec<u8>,
}

fn differences(values: impl Iterator<Item = i64>) -> Vec<i64> {
    [0].into_iter()
        .chain(values)
        .tuple_windows()
        .map(|(before, value): (i64, i64)| value.wrapping_sub(before))
        .collect()
}

fn sums(differences: &[i64]) -> impl Iterator<Item = i64> {
    differences.iter().scan(0_i64, |sum, difference| {
        *sum = sum.wrapping_add(*difference);
        Some(*sum)
    })
}

fn vectors(parts: &[Vec<i64>; 3]) -> impl Iterator<Item = Vec3> {
    izip!(sums(&parts[0]), sums(&parts[1]), sums(&parts[2])).map(|(x, y, z)| Vec3::new(x as f32, y as f32, z as f32))
}

/// `half` is in quanta.
fn turn_steps(half: Vec3, shape: u32) -> f32 {
    if shape == MESH_SHAPE { TURN_STEPS[1] } else { half.max_element().clamp(TURN_STEPS[0], TURN_STEPS[1]) }
}

fn to_byte(value: f32, (least, steps): (f32, f32)) -> u8 {
    ((value.log2() - least) * steps).round() as u8
}

fn from_byte(byte: u8, (least, steps): (f32, f32)) -> f32 {
    if byte == 0 { 0.0 } else { (f32::from(byte) / steps + least).exp2() }
}

impl Block {
    pub(super) fn of(instances: &[Instance], readings: &[Reading], quantum: f32) -> Self {
        // No side of a body that is there may round to nothing.
        let half = |body: &Instance| (body.half / quantum).round().max(Vec3::from(body.half.cmpgt(Vec3::ZERO)));
        let kind = |(body, reading): (&Instance, &Reading)| {
            i64::from(reading.flags) << 4 | i64::from(body.shape << 2 | body.state)
        };
        let turn =
            |body: &Instance, part: usize| body.orientation.to_array()[part] * turn_steps(half(body), body.shape);
        Self {
            kinds: differences(instances.iter().zip(readings).map(kind)),
            halves: [0, 1, 2].map(|axis| differences(instances.iter().map(|body| half(body)[axis] as i64))),
            positions: [0, 1, 2]
                .map(|axis| differences(instances.iter().map(|body| (body.position[axis] / quantum).round() as i64))),
            turns: [0, 1, 2, 3].map(|part| instances.iter().map(|body| turn(body, part).round() as i32).collect()),
            speeds: instances.iter().map(|body| to_byte(body.velocity.length(), SPEEDS)).collect(),
            loads: readings.iter().map(|reading| to_byte(reading.load, LOADS)).collect(),
        }
    }

    /// Of a velocity, only its length is kept, along x.
    pub(super) fn bodies(&self, quantum: f32) -> impl Iterator<Item = (Instance, Reading)> {
        let turns = izip!(&self.turns[0], &self.turns[1], &self.turns[2], &self.turns[3]);
        let all =
            izip!(sums(&self.kinds), vectors(&self.halves), vectors(&self.positions), turns, &self.speeds, &self.loads);
        all.map(move |(kind, half, position, (x, y, z, w), speed, load)| {
            let turn = glam::Vec4::from_array([x, y, z, w].map(|part| *part as f32));
            let instance = Instance {
                position: position * quantum,
                state: (kind as u32 & 3).min(2),
                orientation: Quat::from_vec4(turn.normalize_or(glam::Vec4::W)),
                half: half * quantum,
                shape: (kind as u32 >> 2 & 3).min(MESH_SHAPE),
                velocity: Vec3::X * from_byte(*speed, SPEEDS),
                peak_force: 0.0,
            };
            (instance, Reading { load: from_byte(*load, LOADS), flags: (kind >> 4) as u32 })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn a_corner_comes_back_within_a_few_quanta(
            bodies in prop::collection::vec((
                prop::array::uniform3(-300_f32..300.0),
                prop::array::uniform3(1e-4_f32..20.0),
                prop::array::uniform4(0.1_f32..1.0),
                0.01_f32..5000.0,
                0_u32..3,
            ), 1..20),
        ) {
            let instance = |&(position, half, turn, speed, state): &([f32; 3], [f32; 3], [f32; 4], f32, u32)| Instance {
                position: position.into(),
                half: half.into(),
                orientation: Quat::from_array(turn).normalize(),
                velocity: Vec3::Y * speed,
                state,
                ..Instance::default()
            };
            let (given, quantum) = (Vec::from_iter(bodies.iter().map(instance)), 1e-3);
            let readings = Vec::from_iter(bodies.iter().map(|body| Reading { load: body.3, flags: 8192 | body.4 }));
            let corner = |body: &Instance| body.position + body.orientation * body.half;
            let block = Block::of(&given, &readings, quantum);
            prop_assert_eq!(block.bodies(quantum).count(), given.len());
            for ((body, reading), want, wanted) in izip!(block.bodies(quantum), &given, &readings) {
                prop_assert!(corner(&body).distance(corner(want)) < 5.0 * quantum && body.half.min_element() > 0.0);
                prop_assert!((body.velocity.x / want.velocity.y - 1.0).abs() < 0.036 && (reading.load / wanted.load - 1.0).abs() < 0.072);
                prop_assert_eq!((body.state, reading.flags), (want.state, wanted.flags));
            }
        }
    }
}
