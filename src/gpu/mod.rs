//! The GPU back end. The state stays on the device; the host submits many steps, and then reads how far they got.

pub(crate) mod buffers;
mod cadence;
mod control;
mod device;
mod features;
mod listing;
mod macro_steps;
mod passes;
mod shaders;
mod shelter;
mod timer;
mod upkeep;
mod worlds;

pub(crate) use buffers::memory;
pub(crate) use control::MOST_WORLDS;
#[cfg(feature = "viewer")]
pub(crate) use device::INSTANCE;
pub use device::{Adapter, required_limits};
pub(crate) use device::{Device, adapters, best_adapter, is_guarded};
pub(crate) use features::Features;
pub(crate) use listing::listings;
pub(crate) use shaders::Shaders;
pub(crate) use worlds::likeness;

use crate::cpu::link;
use crate::error::Result;
use crate::model::constants::{JOINED_PAIRS, MACRO_STEP, NONE, VERLET};
use crate::model::layout::{Load, Motion, Pair, Pose, Sample, World};
use crate::model::{Fault, Model, PassTimes, State, Strikes};
use buffers::{Buffers, Handle};
use bytemuck::Pod;
use cadence::Cadence;
use control::{ALL_ESCAPED, SPARE_LINKS, Status, TRACE_LENGTH};
use itertools::iproduct;
use passes::{Pass, Passes, Plan, Size, record};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;
use timer::Timer;

/// The wall time between read-backs that the host aims at. A desktop resets a GPU that is busy for two seconds.
const BATCH_SECONDS: f64 = 0.1;
/// The device starts on this many steps while the host records the next.
const STEPS_TO_A_SUBMISSION: u32 = 64;

/// With fewer bodies, the device neither sorts them nor searches incrementally: the further dispatches would cost more
/// than they save. It is an estimate.
pub(crate) const LARGE: u32 = 20_000;

/// Bodies that are this many slots apart, on average, are read back one by one.
const SPARSE: usize = 100;

pub(crate) struct Gpu {
    pub device: Device,
    model: Arc<Model>,
    buffers: Buffers,
    passes: Passes,
    /// The passes that fill a renderer's buffers, compiled when first asked for.
    exports: HashMap<&'static str, Pass>,
    /// As last read or written.
    status: Status,
    pub step: u32,
    /// For each world, the rider's samples that have not been taken yet: in each step, one for each of its bodies.
    pub traces: Vec<Vec<Sample>>,
    /// The steps between read-backs. Like the next three, it changes the speed and never the result.
    batch: u32,
    whole_searches: Cadence,
    incremental_searches: Cadence,
    /// `LARGE`, unless it is lowered before a `restore`.
    pub large: u32,
    /// Whether the bodies are to be sorted before the next step; and whether they have been since the last `restore`.
    is_sort_due: bool,
    has_sorted: bool,
    timer: Option<Timer>,
    /// All that have been recorded, the empty ones too.
    pub dispatches: u64,
}

/// The slot of each body of each world's rider, or NONE.
fn riders(model: &Model, poses: &[Pose]) -> Vec<u32> {
    let (worlds, bodies) = (Vec::from_iter(model.worlds()), model.setup.rider_bodies as usize);
    let mut slots = vec![NONE; worlds.len() * bodies];
    for (slot, pose) in (0..).zip(poses) {
        let world = model.body_types[pose.body_type as usize].world as usize;
        if let Some(body) = worlds[world].rider_body(pose.id, &model.setup) {
            slots[world * bodies + body] = slot;
        }
    }
    slots
}

impl Gpu {
    pub(crate) fn new(
        device: Device,
        shaders: &Shaders,
        model: Arc<Model>,
        state: &State,
        capacity: usize,
    ) -> Result<Self> {
        device.check_usable()?;
        let capacity = capacity.max(1).min(device.adapter.max_pairs as usize);
        let buffers = device.guard(|| "to make its buffers".to_owned(), || Buffers::new(&device, &model, capacity))?;
        let passes = Passes::new(&device, shaders, &model)?;
        let status = Status { capacity: capacity as u32, ..Status::default() };
        let mut gpu = Self {
            device,
            model,
            buffers,
            passes,
            exports: HashMap::new(),
            status,
            step: 0,
            traces: Vec::new(),
            batch: 8,
            whole_searches: Cadence::default(),
            incremental_searches: Cadence::default(),
            large: LARGE,
            is_sort_due: false,
            has_sorted: false,
            timer: None,
            dispatches: 0,
        };
        gpu.guarded(Self::load_model)?;
        let meshes = gpu.model.meshes.clone();
        gpu.write(buffers::NODES, 0, &meshes.nodes).and(gpu.write(buffers::TRIANGLES, 0, &meshes.triangles))?;
        gpu.restore(gpu.model.clone(), state)?;
        Ok(gpu)
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (device, step) = (self.device.clone(), self.step);
        device.guard(|| format!("after step {step}"), || work(self))
    }

    fn load_model(&mut self) -> Result<()> {
        self.passes.bind(&self.device, &self.buffers);
        self.buffers.write(buffers::SETUP, 0, &[self.model.setup]);
        self.buffers.write(buffers::WORLDS, 1, &self.model.further_worlds);
        self.buffers.write(buffers::BODY_TYPES, 0, &self.model.body_types);
        self.buffers.write(buffers::PAIR_TABLE, 0, &self.model.pair_table);
        self.buffers.write(buffers::CURVES, 0, &self.model.curves);
        let joined = self.model.joined_pairs.iter().map(|&[a, b]| [a, b, 0, 0]).chain(std::iter::repeat([NONE; 4]));
        self.buffers.write(buffers::JOINED_PAIRS, 0, &Vec::from_iter(joined.take(JOINED_PAIRS as usize)));
        let tables = self.model.force_models.iter().flat_map(|force_model| force_model.tables());
        tables.for_each(|(name, bytes)| self.buffers.write(Handle::named(name), 0, bytes));
        self.buffers.write(buffers::STORED_NEAR, 0, &self.model.stored_near);
        Ok(())
    }

    /// `model` may hold another part of the same scene.
    pub(crate) fn restore(&mut self, model: Arc<Model>, state: &State) -> Result<()> {
        self.guarded(|gpu| {
            if !Arc::ptr_eq(&model, &gpu.model) {
                gpu.buffers.renew(&model, gpu.status.capacity as usize)?;
                gpu.model = model;
                gpu.load_model()?;
            }
            gpu.make_room(state.pairs.len() as u32)?;
            let (row_starts, links) = link(&gpu.model, &state.poses, &state.pairs);
            let increments =
                gpu.is_large() && !gpu.passes.features.intersects(Features::SPHERE_KERNEL | Features::PERIOD);
            if increments {
                let built = std::mem::take(&mut gpu.passes.incremental);
                gpu.passes.incremental = gpu.passes.or_build(built, &gpu.device, &passes::INCREMENTAL)?;
                gpu.passes.bind(&gpu.device, &gpu.buffers);
            }
            (gpu.is_sort_due, gpu.has_sorted) = (false, false);
            gpu.status = Status {
                escaped: ALL_ESCAPED,
                spare_links: if increments { SPARE_LINKS } else { 0 },
                fault: NONE,
                capacity: gpu.status.capacity,
                pairs: state.pairs.len() as u32,
                spent: bytemuck::cast(state.spent),
                scheduled: gpu.buffers.scheduled.load(Relaxed),
                ..Status::default()
            };
            (gpu.step, gpu.traces) = (state.step, gpu.model.worlds().map(|_| Vec::new()).collect());
            gpu.buffers.write(buffers::STATUS, 0, &[gpu.status]);
            gpu.buffers.write(buffers::POSES, 0, &state.poses);
            gpu.buffers.write(buffers::MOTIONS, 0, &state.motions);
            gpu.buffers.write(buffers::RIDERS, 0, &riders(&gpu.model, &state.poses));
            if gpu.model.has_loads() {
                gpu.buffers.write(buffers::LOADS, 0, &state.loads(&gpu.model));
                gpu.buffers.write(buffers::SLOTS, 0, &state.slots());
            }
            state.controller_state.iter().for_each(|(array, words)| gpu.buffers.write(Handle::named(array), 0, words));
            gpu.buffers.write(buffers::HITS, 0, &state.strikes.hits);
            gpu.buffers.write(buffers::GAUGES, 0, &state.strikes.gauges);
            gpu.send_drives(1);
            gpu.buffers.write(buffers::TOUCHDOWNS, 0, &state.strikes.touchdowns);
            gpu.buffers.write(buffers::EXPOSURES, 0, &state.exposures);
            gpu.begin_until(gpu.step);
            gpu.buffers.write(buffers::PAIRS, 0, &state.pairs);
            gpu.buffers.write(buffers::ROW_STARTS, 0, &row_starts);
            gpu.buffers.write(buffers::LINKS, 0, &links);
            Ok(())
        })
    }

    fn is_large(&self) -> bool {
        self.model.setup.bodies >= self.large
    }

    fn make_room(&mut self, pairs: u32) -> Result<()> {
        if pairs > self.status.capacity {
            let capacity = (u64::from(pairs) * 3 / 2).min(self.device.adapter.max_pairs).max(pairs.into());
            self.buffers.grow(&self.model, capacity as usize)?;
            self.passes.bind(&self.device, &self.buffers);
            self.status.capacity = capacity as u32;
        }
        Ok(())
    }

    pub(crate) fn fault(&self) -> Option<Fault> {
        (self.status.fault != NONE).then_some(Fault { id: self.status.fault >> 2, cause: self.status.fault & 3 })
    }

    /// Steps until `end_step`, a fault, or an awake body comes next to sleepers that are left out.
    pub(crate) fn advance_to(&mut self, end_step: u32) -> Result<()> {
        while self.step < end_step && self.fault().is_none() && self.status.strayed == 0 {
            if std::mem::take(&mut self.is_sort_due) {
                self.guarded(Self::sort)?;
            }
            let (started, first, before) = (Instant::now(), self.step, self.status);
            let end_step = if self.model.has_free_flight {
                end_step.min((first + 1).next_multiple_of(MACRO_STEP))
            } else {
                end_step
            };
            let steps = self.batch.min(end_step - first);
            self.guarded(|gpu| gpu.run_batch(steps, end_step.min(first + TRACE_LENGTH)))?;
            let done = f64::from(self.step - first);
            if done > 0.0 {
                if self.model.has_free_flight && self.step.is_multiple_of(MACRO_STEP) && self.fault().is_none() {
                    self.end_macro_step()?;
                }
                let affordable = BATCH_SECONDS * done / started.elapsed().as_secs_f64();
                self.batch = (affordable as u32).clamp(1, (4 * self.batch).min(TRACE_LENGTH));
                self.whole_searches.note(done, self.status.rebuilds.wrapping_sub(before.rebuilds));
                self.incremental_searches.note(done, self.status.increments.wrapping_sub(before.increments));
            }
        }
        Ok(())
    }

    /// Records `steps` steps, some of which may be empty while the device waits for a search.
    fn run_batch(&mut self, steps: u32, end_step: u32) -> Result<()> {
        let Passes { begin, search, step, incremental, .. } = &self.passes;
        let incremental = if self.status.spare_links > 0 { &incremental[..] } else { &[] };
        let spaced = [(incremental, self.incremental_searches), (search, self.whole_searches)]
            .map(|(passes, cadence)| (passes, cadence.spacing(passes.len(), step.len())));
        self.begin_until(end_step);
        let mut encoder = self.device.encoder();
        record(&mut encoder, &self.buffers, begin);
        let timeable = (Timer::DISPATCHES / (incremental.len() + search.len() + step.len())) as u32;
        let steps = if self.timer.is_some() { steps.min(timeable) } else { steps };
        self.send_drives(steps);
        let search_at =
            |index: u32| spaced.into_iter().filter(move |each| index.is_multiple_of(each.1)).flat_map(|each| each.0);
        self.dispatches += (0..steps).map(|index| (search_at(index).count() + step.len()) as u64).sum::<u64>();
        for first in (0..steps).step_by(STEPS_TO_A_SUBMISSION as usize) {
            if first > 0 {
                self.device.queue.submit([std::mem::replace(&mut encoder, self.device.encoder()).finish()]);
            }
            let searches = (first..steps.min(first + STEPS_TO_A_SUBMISSION)).map(search_at);
            match &mut self.timer {
                // One compute pass for all, since each costs wgpu two native command buffers.
                None => record(&mut encoder, &self.buffers, searches.flat_map(|search| search.chain(step))),
                Some(timer) => searches.for_each(|search| {
                    search.for_each(|pass| timer.record(&mut encoder, &self.buffers, pass, "search"));
                    step.iter().for_each(|pass| timer.record(&mut encoder, &self.buffers, pass, pass.plan.name));
                }),
            }
        }
        self.settle(encoder)?;
        self.timer.as_mut().map_or(Ok(()), |timer| timer.read(&self.device))
    }

    /// Where the driven bodies are after each of the next steps.
    fn send_drives(&self, steps: u32) {
        let (first, end) = (self.step + 1, self.step + 1 + steps);
        let lap = end.min((first + 1).next_multiple_of(TRACE_LENGTH));
        for steps in
            [first..lap, lap..end].into_iter().filter(|steps| !steps.is_empty() && !self.model.drives.is_empty())
        {
            let at = (steps.start % TRACE_LENGTH) as usize * self.model.drives.len();
            self.buffers.write(
                buffers::DRIVEN_POSES,
                at,
                &Vec::from_iter(steps.flat_map(|step| self.model.driven_poses(step))),
            );
        }
    }

    /// Starts or stops timing each pass, which slows the step, and gives the times so far if the device has timestamps.
    pub(crate) fn time_passes(&mut self, on: bool) -> Option<PassTimes> {
        std::mem::replace(&mut self.timer, on.then(|| Timer::new(&self.device)).flatten()).map(|timer| timer.times)
    }

    /// In a step with no search.
    pub(crate) fn step_dispatches(&self) -> usize {
        self.passes.step.len()
    }

    fn begin_until(&self, end_step: u32) {
        self.buffers.write(buffers::WORLDS, 0, &[World { step: self.step, end_step, ..self.model.world }]);
    }

    /// Runs `encoder`, reads how far the device got, and makes room for the pairs if that is what stopped it.
    fn settle(&mut self, encoder: wgpu::CommandEncoder) -> Result<()> {
        let (status, worlds) = (self.buffers.get(buffers::STATUS), self.buffers.get(buffers::WORLDS));
        let mut parts = vec![(status, 0, size_of::<Status>() as u64), (worlds, 0, size_of::<World>() as u64)];
        let trace =
            Some(self.buffers.get(buffers::TRACE)).filter(|_| self.model.worlds().any(|world| world.rider != NONE));
        parts.extend(trace.map(|trace| (trace, 0, trace.size())));
        let bytes = self.device.finish_and_read(encoder, &parts)?;
        let (status, rest) = bytes.split_at(size_of::<Status>());
        if bytemuck::pod_read_unaligned::<Status>(status).scheduled != self.buffers.scheduled.load(Relaxed) {
            return Err(self.device.dropped_work(&format!(" after step {}", self.step)));
        }
        let (world, rings) = rest.split_at(size_of::<World>());
        let step = bytemuck::pod_read_unaligned::<World>(world).step;
        let length = TRACE_LENGTH as usize * size_of::<Sample>();
        let rings = rings.chunks(length * self.model.setup.rider_bodies as usize).zip(self.model.worlds());
        for (trace, (ring, _)) in self.traces.iter_mut().zip(rings).filter(|(_, (_, world))| world.rider != NONE) {
            let samples = iproduct!(self.step..step, ring.chunks(length))
                .filter_map(|(step, own)| own.chunks(size_of::<Sample>()).nth((step % TRACE_LENGTH) as usize));
            trace.extend(samples.map(bytemuck::pod_read_unaligned::<Sample>));
        }
        (self.status, self.step) = (bytemuck::pod_read_unaligned(status), step);
        if self.status.wanted > 0 {
            self.make_room(self.status.wanted)?;
            self.status.wanted = 0;
            self.buffers.write(buffers::STATUS, 0, &[self.status]);
        }
        Ok(())
    }

    pub(crate) fn state(&mut self) -> Result<State> {
        let (bodies, pairs) = (self.model.setup.bodies as usize, self.pair_count());
        let [hits, gauges, touchdowns] = Strikes::lengths(&self.model);
        let mut state = State {
            strikes: Strikes {
                hits: self.read(buffers::HITS, hits)?,
                gauges: self.read(buffers::GAUGES, gauges)?,
                touchdowns: self.read(buffers::TOUCHDOWNS, touchdowns)?,
            },
            exposures: self.read(buffers::EXPOSURES, self.model.exposures())?,
            step: self.step,
            poses: self.read(buffers::POSES, bodies)?,
            motions: self.read(buffers::MOTIONS, bodies)?,
            spent: bytemuck::cast(self.status.spent),
            ..State::default()
        };
        for controller in self.model.clone().controllers() {
            state
                .controller_state
                .insert(controller.array, self.read(Handle::named(controller.array), controller.first.len())?);
        }
        let listed: Vec<Pair> = self.read(buffers::PAIRS, pairs)?;
        state.set_contacts(pairs, |index| listed[index], &self.read(buffers::CONTACTS, pairs)?);
        if self.model.setup.integrator == VERLET {
            let loads: Vec<Load> = self.read(buffers::LOADS, bodies)?;
            state.set_accelerations(&self.model, |slot| loads[slot]);
        }
        self.unsorted(state)
    }

    /// By the slots in which they were given.
    pub(crate) fn bodies(&mut self, slots: &[u32]) -> Result<Vec<(Pose, Motion)>> {
        let slots = self.present_slots(slots)?;
        Ok(self.read_each(buffers::POSES, &slots)?.into_iter().zip(self.read_each(buffers::MOTIONS, &slots)?).collect())
    }

    fn read_each<T: Pod>(&mut self, handle: Handle<T>, slots: &[u32]) -> Result<Vec<T>> {
        // Bodies with ids in a row are scattered among the slots, and a copy for each costs more than one for all.
        let (first, last) = slots.iter().fold((u32::MAX, 0), |(first, last), &slot| (first.min(slot), last.max(slot)));
        if slots.is_empty() || (last - first) as usize >= SPARSE * slots.len() {
            return self.guarded(|gpu| gpu.buffers.read_runs(handle, slots.iter().map(|&slot| (slot as usize, 1))));
        }
        let all = self.guarded(|gpu| gpu.buffers.read_runs(handle, [(first as usize, (last - first) as usize + 1)]))?;
        Ok(slots.iter().map(|slot| all[(slot - first) as usize]).collect())
    }

    pub(crate) fn bytes(&self) -> u64 {
        memory(&self.model, self.status.capacity as usize)
    }

    /// In all the rows, after a whole search.
    pub(crate) fn spare_links(&self) -> usize {
        self.status.spare_links as usize * self.model.rows()
    }

    pub(crate) fn pair_count(&self) -> usize {
        self.status.pairs as usize
    }

    /// What the passes so far have written of the rider's samples for the coming step.
    pub(crate) fn next_samples(&mut self) -> Result<Vec<Sample>> {
        let (bodies, at) = (0..self.model.setup.rider_bodies, self.step % TRACE_LENGTH);
        self.guarded(|gpu| {
            gpu.buffers.read_runs(buffers::TRACE, bodies.map(|body| ((body * TRACE_LENGTH + at) as usize, 1)))
        })
    }

    pub(crate) fn read<T: Pod>(&mut self, handle: Handle<T>, count: usize) -> Result<Vec<T>> {
        self.guarded(|gpu| gpu.buffers.read(handle, count))
    }

    pub(crate) fn write<T: Pod>(&mut self, handle: Handle<T>, first: usize, items: &[T]) -> Result<()> {
        self.guarded(|gpu| {
            gpu.buffers.write(handle, first, items);
            Ok(())
        })
    }

    /// Gives a body another motion, and other flags. Its pairs are then looked at afresh.
    pub(crate) fn set_body(&mut self, given: u32, pose: Pose, motion: Motion) -> Result<()> {
        let slot = self.present_slots(&[given])?[0] as usize;
        self.status.escaped = ALL_ESCAPED;
        self.write(buffers::STATUS, 0, &[self.status])?;
        self.write(buffers::POSES, slot, &[pose])?;
        self.write(buffers::MOTIONS, slot, &[motion])
    }

    /// Runs a search for pairs alone, after `restore`.
    pub(crate) fn search(&mut self) -> Result<()> {
        while self.status.escaped != 0 && self.fault().is_none() {
            self.guarded(|gpu| {
                gpu.begin_until(gpu.step + 1);
                let mut encoder = gpu.device.encoder();
                record(&mut encoder, &gpu.buffers, gpu.passes.begin.iter().chain(&gpu.passes.search));
                gpu.settle(encoder)
            })?;
        }
        Ok(())
    }

    /// Runs one pass of the step alone, after `search`. False if the scene has no need of it.
    pub(crate) fn run_pass(&mut self, name: &str) -> Result<bool> {
        self.guarded(|gpu| {
            let Some(pass) = gpu.passes.step.iter().find(|pass| pass.plan.name == name) else { return Ok(false) };
            let mut encoder = gpu.device.encoder();
            record(&mut encoder, &gpu.buffers, [pass]);
            gpu.settle(encoder).map(|()| true)
        })
    }

    /// Writes each of its bodies to `buffer`, on the device, with the shader that is named after that buffer.
    pub(crate) fn export(&mut self, name: &'static str, buffer: &wgpu::Buffer) -> Result<()> {
        self.guarded(|gpu| {
            let plan = Plan::new(name, "main", Size::Direct(gpu.model.setup.bodies));
            let compile = || Pass::new(&gpu.device, &Shaders::default(), Features::of(&gpu.model), plan);
            let mut pass = gpu.exports.remove(name).map_or_else(compile, Ok)?;
            pass.plan = plan;
            gpu.buffers.adopt(name, buffer);
            pass.bind(&gpu.device, &gpu.buffers);
            let mut encoder = gpu.device.encoder();
            record(&mut encoder, &gpu.buffers, [&pass]);
            gpu.device.queue.submit([encoder.finish()]);
            gpu.exports.insert(name, pass);
            Ok(())
        })
    }
}

/// To Metal and to HLSL, or else it panics.
#[cfg(test)]
pub(crate) fn translate(source: &str) {
    use naga::back::{hlsl, msl};
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let direct =
        hlsl::Writer::new(&mut String::new(), &options, &Default::default()).write(&module, &info, None).unwrap();
    assert!(metal.entry_point_names.iter().all(Result::is_ok) && direct.entry_point_names.iter().all(Result::is_ok));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Scenario, Simulation};

    #[test]
    fn a_step_that_the_device_drops_is_an_error() {
        let mut run = Simulation::new(&Scenario::load("box-drop", &[]).unwrap(), &Backend::Cpu.into()).unwrap();
        let (model, state) = (run.model.clone(), run.state().unwrap());
        let mut gpu = Gpu::new(Device::open().unwrap(), &Shaders::default(), model, &state, 1).unwrap();
        gpu.advance_to(5).unwrap();
        record(&mut gpu.device.encoder(), &gpu.buffers, &gpu.passes.step);
        let error = gpu.advance_to(9).unwrap_err().to_string();
        assert!(error.contains("dropped some of its work after step 5"), "{error}");
    }
}
