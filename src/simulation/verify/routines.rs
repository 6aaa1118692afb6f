//! Compares the passes in which the stages keep their memory.
//!
//! They make choices, and rounding can tip one. So a record that differs is excused if the twin gives it from a memory
//! that differs only by rounding.

use super::judge::FORCE_TOLERANCE;
use super::judge::{Judge, Reading};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::buffers::Handle;
use crate::model::record::Field;
use crate::model::{Memory, Model, Routine};
use crate::scenario::uniform;

/// How many such memories are tried, and how far each number in them is moved, as a share of it.
const NUDGES: u64 = 64;
const NUDGE: f64 = 1e-5;

/// The parts of a vector share a tolerance.
fn readings(routine: &Routine, both: [&[u32]; 2]) -> Vec<Reading> {
    let (mut readings, mut first) = (Vec::new(), 0);
    for field in routine.fields {
        let places = first..first + field.words;
        let parts = routine.sums.iter().find(|sum| sum.0 == field.name).map_or(0.0, |sum| sum.1);
        let size = both[0][places.clone()].iter().map(|word| f32::from_bits(*word).abs()).fold(parts, f32::max);
        readings.extend(places.map(|at| match field.is_whole() {
            true => Reading::scalar(field.name, both.map(|record| record[at]), 0.0),
            false => Reading::scalar(
                field.name,
                both.map(|record| f32::from_bits(record[at])),
                FORCE_TOLERANCE * (1.0 + size),
            ),
        }));
        first += field.words;
    }
    readings
}

fn nudged(model: &Model, memory: &Memory, seed: u64) -> Memory {
    let array = |(stream, routine): (u32, &Routine)| {
        let word = |((at, word), field): ((u32, &u32), &Field)| match field.is_whole()
            || f32::from_bits(*word).fract() == 0.0
        {
            true => *word,
            false => (f32::from_bits(*word) * (1.0 + NUDGE * uniform(seed, at, stream)) as f32).to_bits(),
        };
        (routine.array, (0..).zip(&memory[routine.array]).zip(routine.words().cycle()).map(word).collect())
    };
    (0..).zip(model.routines()).map(array).collect()
}

pub(super) fn routines(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    let model = judge.model.clone();
    for routine in model.routines() {
        let (before, is_it) = (cpu.memory.clone(), |each: &Routine| each.name == routine.name);
        let twin = |mut memory: Memory| {
            model.run_routines((cpu.step, &cpu.poses, &cpu.motions, &cpu.slots), &mut memory, is_it);
            memory
        };
        let (after, length) = (twin(before.clone()), routine.words().count());
        gpu.run_pass(routine.name)?;
        judge.begin(routine.name, "whole numbers exactly; the rest to 0.1%, plus 0.001");
        let given: Vec<u32> = gpu.read(Handle::named(routine.array), routine.first.len())?;
        for (id, other) in given.chunks(length).enumerate() {
            let compared =
                |memory: &Memory| readings(routine, [&memory[routine.array][id * length..][..length], other]);
            let agrees = |memory: &Memory| compared(memory).iter().all(|reading| reading.share() <= 1.0);
            if !agrees(&after) && (0..NUDGES).any(|seed| agrees(&twin(nudged(&model, &before, seed)))) {
                judge.excuse();
            } else {
                judge.weigh(id as u32, None, &compared(&after));
            }
        }
        if judge.difference.is_some() {
            break;
        }
        gpu.write(Handle::named(routine.array), 0, &after[routine.array])?;
        cpu.memory = after;
    }
    Ok(())
}
