//! Compares the passes in which the force models keep their state.
//!
//! They make choices, and rounding can tip one. So a record that differs is excused if the twin gives it from a state
//! that differs only by rounding.

use super::judge::FORCE_TOLERANCE;
use super::judge::{Judge, Reading};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::buffers::Handle;
use crate::model::record::Field;
use crate::model::{Controller, ControllerState, Crowd, Model};
use crate::scenario::uniform;

/// How many such memories are tried, and how far each number in them is moved, as a share of it.
const NUDGES: u64 = 64;
const NUDGE: f64 = 1e-5;

/// The parts of a vector share a tolerance. `rounding` is added to it.
fn readings(controller: &Controller, both: [&[u32]; 2], rounding: f32) -> Vec<Reading> {
    let (mut readings, mut first) = (Vec::new(), 0);
    for field in controller.fields {
        let places = first..first + field.words;
        let parts = controller.sums.iter().find(|sum| sum.0 == field.name).map_or(0.0, |sum| sum.1);
        let size = both[0][places.clone()].iter().map(|word| f32::from_bits(*word).abs()).fold(parts, f32::max);
        readings.extend(places.map(|at| match field.is_whole() {
            true => Reading::scalar(field.name, both.map(|record| record[at]), 0.0),
            false => Reading::scalar(
                field.name,
                both.map(|record| f32::from_bits(record[at])),
                FORCE_TOLERANCE * (1.0 + size) + rounding,
            ),
        }));
        first += field.words;
    }
    readings
}

fn nudged(model: &Model, controller_state: &ControllerState, seed: u64) -> ControllerState {
    let array = |(stream, controller): (u32, &Controller)| {
        let word = |((at, word), field): ((u32, &u32), &Field)| match field.is_whole()
            || f32::from_bits(*word).fract() == 0.0
        {
            true => *word,
            false => (f32::from_bits(*word) * (1.0 + NUDGE * uniform(seed, at, stream)) as f32).to_bits(),
        };
        (
            controller.array,
            (0..).zip(&controller_state[controller.array]).zip(controller.words().cycle()).map(word).collect(),
        )
    };
    (0..).zip(model.controllers()).map(array).collect()
}

pub(super) fn controllers(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    let model = judge.model.clone();
    for (force_model, controller) in
        model.force_models.iter().flat_map(|own| own.controllers().iter().map(move |each| (own, each)))
    {
        let (before, is_it) = (cpu.controller_state.clone(), |each: &Controller| each.name == controller.name);
        let twin = |mut controller_state: ControllerState| {
            model.run_controllers((cpu.step, &cpu.poses, &cpu.motions, &cpu.slots), &mut controller_state, is_it);
            controller_state
        };
        let (after, length) = (twin(before.clone()), controller.words().count());
        gpu.run_pass(controller.name)?;
        judge.begin(
            controller.name,
            "whole numbers exactly; the rest to 0.1%, plus 0.001 and what rounding a position would change",
        );
        let given: Vec<u32> = gpu.read(Handle::named(controller.array), controller.first.len())?;
        let Cpu { step, poses, motions, slots, .. } = &*cpu;
        let crowd =
            Crowd { model: &model, step: *step, poses, motions, slots, controller_state: &before, exposures: &[] };
        for (id, other) in given.chunks(length).enumerate() {
            let (rounding, body) = force_model.rounding(&crowd, id);
            let compared = |controller_state: &ControllerState| {
                readings(controller, [&controller_state[controller.array][id * length..][..length], other], rounding)
            };
            let agrees = |controller_state: &ControllerState| {
                compared(controller_state).iter().all(|reading| reading.share() <= 1.0)
            };
            if !agrees(&after) && (0..NUDGES).any(|seed| agrees(&twin(nudged(&model, &before, seed)))) {
                judge.excuse();
            } else {
                judge.weigh(body, None, &compared(&after));
            }
        }
        if judge.difference.is_some() {
            break;
        }
        gpu.write(Handle::named(controller.array), 0, &after[controller.array])?;
        cpu.controller_state = after;
    }
    Ok(())
}
