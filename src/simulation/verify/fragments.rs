//! Compares the passes that serve fragments: the notes of hits and landings, and what comes between two macro steps.

use super::judge::{FORCE_TOLERANCE, STATE_TOLERANCE};
use super::judge::{Judge, Reading};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::buffers;
use crate::model::State;
use crate::model::constants::{FREE_FLIGHT, MACRO_STEP, TRACKED};
use crate::model::layout::{Hits, Touchdown};
use glam::Vec3;

/// After the contact pass, which notes them.
pub(super) fn strikes(cpu: &Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    judge.begin("strikes", "the counts exactly; places and energies to 0.001%");
    let (model, own) = (judge.model.clone(), &cpu.strikes);
    let hits: Vec<Hits> = gpu.read(buffers::HITS, own.hits.len())?;
    for pose in cpu.poses.iter().filter(|pose| model.body_types[pose.body_type as usize].is(TRACKED)) {
        let both = [own.hits[pose.body_type as usize], hits[pose.body_type as usize]];
        let energies = both.map(|hits| f32::from_bits(hits.energy));
        let count = Reading::scalar("the hits", both.map(|hits| hits.count), 0.0);
        judge.weigh(
            pose.id,
            None,
            &[count, Reading::scalar("the hardest hit", energies, STATE_TOLERANCE * energies[0])],
        );
    }
    let touchdowns: Vec<Touchdown> = gpu.read(buffers::TOUCHDOWNS, own.touchdowns.len())?;
    for (id, (own, other)) in (0..).zip(own.touchdowns.iter().zip(&touchdowns)) {
        let (both, within) = ([own, other], |scale: f32| STATE_TOLERANCE * scale);
        let readings = [
            Reading::scalar("the step of its landing", both.map(|each| each.step), 0.0),
            Reading::scalar("the speed of its landing", both.map(|each| each.descent), 0.0),
            Reading::scalar("the energy of its landing", both.map(|each| each.energy), within(own.energy)),
            Reading::scalar("its greatest energy", both.map(|each| each.most_energy), within(own.most_energy)),
            Reading::vector("its last hazard", both.map(|each| each.last_hazard), within(own.last_hazard.length())),
            Reading::vector("the place of its landing", both.map(|each| each.position), within(own.position.length())),
        ];
        judge.weigh(id, None, &readings);
    }
    Ok(())
}

/// As if a macro step ended at this step.
pub(super) fn macro_step(state: &State, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    let model = judge.model.clone();
    if !model.has_free_flight {
        return Ok(());
    }
    let mut cpu = Cpu::new(model.clone(), state.clone());
    cpu.ballistic();
    gpu.restore(model.clone(), state)?;
    gpu.ballistic()?;
    judge.begin("ballistic", "0.1% of what the macro step changes, plus 0.001% of each value");
    let (ends, span) = ([cpu.state(), gpu.state()?], MACRO_STEP as f32 * model.world.time_step);
    for (slot, old) in state.motions.iter().enumerate().filter(|(slot, _)| state.poses[*slot].flags.has(FREE_FLIGHT)) {
        let (poses, motions) =
            (ends.each_ref().map(|end| end.poses[slot]), ends.each_ref().map(|end| end.motions[slot]));
        let gained = motions[0].velocity.distance(old.velocity) + model.world.gravity.length() * span;
        let speed = FORCE_TOLERANCE * gained + STATE_TOLERANCE * old.velocity.length();
        let turn = FORCE_TOLERANCE * motions[0].spin.length() * span + STATE_TOLERANCE;
        let places = poses.map(|pose| pose.position(model.setup.unit));
        let readings = [
            Reading::vector("the velocity", motions.map(|motion| motion.velocity), speed),
            Reading::precise("the position", places, speed * span + STATE_TOLERANCE * model.setup.unit),
            Reading::vector("the orientation", poses.map(|pose| pose.orientation * Vec3::X), turn),
            Reading::vector("the orientation", poses.map(|pose| pose.orientation * Vec3::Y), turn),
        ];
        judge.weigh(poses[0].id, None, &readings);
    }
    let work = ends.each_ref().map(|end| (end.spent[3] - state.spent[3]) as f64);
    if (work[0] - work[1]).abs() > 0.01 * work[0].abs() + state.poses.len() as f64 {
        judge.fail(0, None, "the macro step's drag differs, in sum over all bodies");
    }

    cpu.free_flight();
    gpu.restore(model, &ends[0])?;
    gpu.free_flight()?;
    judge.begin("free_flight", "exact");
    for (own, other) in cpu.poses.iter().zip(gpu.read(buffers::POSES, cpu.poses.len())?) {
        judge.weigh(own.id, None, &[Reading::scalar("the flags", [own.flags.bits(), other.flags.bits()], 0.0)]);
    }
    Ok(())
}
