//! One interface over the two back ends, which hides that the far sleepers are on neither.

use super::audit::Audit;
use super::sleepers::Sleepers;
use crate::cpu::{Tuned, instance, readings};
use crate::error::Result;
use crate::gpu::{Device, Gpu, Shaders, buffers};
use crate::model::constants::{ASLEEP, DROWSY, NONE, RIM, SLOW};
use crate::model::layout::{Exposure, Gauge, Hits, Instance, Motion, Pose, Sample, Source, zeroed};
use crate::model::{Fault, Model, Order, State, Strikes};
use bytemuck::Pod;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Fewer sleepers than this are not worth leaving out.
pub(super) const LEAST_SLEEPERS: usize = 2000;

/// Whether they may be is decided for this many steps at a time.
const PERIOD: u32 = 256;

/// To choose afresh which are left out takes the host about as long as one sleeper in this many costs the step between two
/// audits. So it is done once the sleepers that have been added since the last time have cost that much.
const RENEWAL: u32 = 8;

fn may_store(model: &Model, step: u32) -> bool {
    model.may_store_sleepers(step / PERIOD * PERIOD..(step / PERIOD + 1) * PERIOD)
}

pub(super) enum Stepper {
    Cpu(Box<Tuned>),
    Gpu(Box<Gpu>, Order),
}

impl Stepper {
    fn state(&mut self) -> Result<State> {
        match self {
            Self::Cpu(cpu) => Ok(cpu.state()),
            Self::Gpu(gpu, order) => Ok(order.unsort(&gpu.state()?)),
        }
    }

    fn restore(&mut self, model: Arc<Model>, state: &State) -> Result<()> {
        match self {
            Self::Cpu(cpu) => cpu.restore(model, state),
            Self::Gpu(gpu, order) => {
                *order = Order::by_cell(&state.poses, model.setup.cell_size);
                gpu.restore(model, &order.sort(state))?;
            }
        }
        Ok(())
    }
}

/// Where each body is.
enum Roster {
    /// All are with the stepper, in these slots.
    Whole(Vec<u32>),
    Split(Box<Sleepers>),
}

impl Roster {
    /// With the model and the state that the stepper gets.
    fn new(model: &Arc<Model>, state: &Arc<State>, least_sleepers: usize) -> (Self, Arc<Model>, Arc<State>) {
        match may_store(model, state.step).then(|| Sleepers::split(model, state, least_sleepers)).flatten() {
            Some((sleepers, live)) => {
                let part = sleepers.model(&live);
                (Self::Split(Box::new(sleepers)), part, Arc::new(live))
            }
            None => (Self::Whole(state.slots()), model.clone(), state.clone()),
        }
    }

    fn stored(&self) -> Option<&State> {
        if let Self::Split(sleepers) = self { Some(sleepers.stored()) } else { None }
    }

    /// NONE if it is left out.
    fn slot(&self, id: u32) -> u32 {
        match self {
            Self::Whole(slots) => slots[id as usize],
            Self::Split(sleepers) => sleepers.slot(id),
        }
    }
}

pub(super) struct Engine {
    pub model: Arc<Model>,
    pub stepper: Stepper,
    roster: Roster,
    pub least_sleepers: usize,
    /// The bodies that the stepper holds.
    pub live_bodies: u32,
    /// The sleepers among them when they were last chosen; and the further ones at each audit since, in sum.
    first_sleepers: u32,
    further_sleepers: u32,
    /// A renderer's buffers that have the sleepers that are left out.
    sent_sleepers: BTreeSet<&'static str>,
}

impl Engine {
    /// On the CPU, unless there is a device. `capacity` gives the pairs to make room for among so many bodies.
    pub(super) fn new(
        model: &Arc<Model>,
        state: &Arc<State>,
        device: Option<Device>,
        capacity: impl Fn(u32) -> usize,
    ) -> Result<Self> {
        let (roster, part, live) = Roster::new(model, state, LEAST_SLEEPERS);
        let live_bodies = part.setup.bodies;
        let stepper = match device {
            None => Stepper::Cpu(Box::new(Tuned::new(part, &live))),
            Some(device) => {
                let order = Order::by_cell(&live.poses, part.setup.cell_size);
                let gpu = Gpu::new(device, &Shaders::default(), part, &order.sort(&live), capacity(live_bodies))?;
                Stepper::Gpu(Box::new(gpu), order)
            }
        };
        Ok(Self {
            model: model.clone(),
            stepper,
            roster,
            least_sleepers: LEAST_SLEEPERS,
            live_bodies,
            first_sleepers: live.asleep(),
            further_sleepers: 0,
            sent_sleepers: BTreeSet::new(),
        })
    }

    pub(super) fn step(&self) -> u32 {
        match &self.stepper {
            Stepper::Cpu(cpu) => cpu.step(),
            Stepper::Gpu(gpu, _) => gpu.step,
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        let stored = self.roster.stored().map_or(0, State::bytes);
        match &self.stepper {
            Stepper::Cpu(cpu) => stored + cpu.bytes() as u64,
            Stepper::Gpu(gpu, _) => stored + gpu.bytes(),
        }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        match &self.stepper {
            Stepper::Cpu(cpu) => cpu.fault,
            Stepper::Gpu(gpu, _) => gpu.fault(),
        }
    }

    /// Steps until `end_step` or a fault, and gives the rider's samples.
    pub(super) fn advance_to(&mut self, end_step: u32) -> Result<Vec<Sample>> {
        let mut samples = Vec::new();
        loop {
            // A force may begin or cease to reach the sleepers.
            let (now, periods) = (may_store(&self.model, self.step()), self.step() / PERIOD + 1..=end_step / PERIOD);
            let change = periods.map(|period| period * PERIOD).find(|step| may_store(&self.model, *step) != now);
            let stop = change.unwrap_or(end_step);
            samples.append(match &mut self.stepper {
                Stepper::Cpu(cpu) => {
                    cpu.advance_to(stop);
                    &mut cpu.trace
                }
                Stepper::Gpu(gpu, _) => gpu.advance_to(stop).map(|()| &mut gpu.traces[0])?,
            });
            if self.fault().is_none() && self.step() < stop {
                // An awake body has come near the sleepers that are left out.
                self.grow(None)?;
            } else if self.fault().is_none() && change.is_some() {
                self.state().and_then(|state| self.restore(&state))?;
            }
            if self.step() >= end_step || self.fault().is_some() {
                return Ok(samples);
            }
        }
    }

    fn grow(&mut self, also: Option<(Pose, Motion)>) -> Result<()> {
        let Roster::Split(sleepers) = &mut self.roster else { return Ok(()) };
        let mut live = self.stepper.state()?;
        sleepers.grow(&mut live, also);
        self.live_bodies = live.poses.len() as u32;
        self.stepper.restore(sleepers.model(&live), &live)
    }

    pub(super) fn state(&mut self) -> Result<Arc<State>> {
        let live = self.stepper.state()?;
        Ok(if let Roster::Split(sleepers) = &mut self.roster { sleepers.join(&live) } else { Arc::new(live) })
    }

    /// Also leaves out afresh the sleepers that are far from any awake body.
    pub(super) fn restore(&mut self, state: &Arc<State>) -> Result<()> {
        if state.poses.len() != self.model.setup.bodies as usize {
            self.model = Arc::new(self.model.with_bodies(state.poses.len() as u32));
        }
        let (roster, part, live) = Roster::new(&self.model, state, self.least_sleepers);
        (self.roster, self.live_bodies, self.sent_sleepers) = (roster, part.setup.bodies, BTreeSet::new());
        (self.first_sleepers, self.further_sleepers) = (live.asleep(), 0);
        self.stepper.restore(part, &live)
    }

    /// The energy is that of all the bodies, and the rest is of those that the stepper holds.
    pub(super) fn audit(&mut self) -> Result<Audit> {
        let live = match &mut self.stepper {
            Stepper::Cpu(cpu) => Audit::of(&self.model, &cpu.state()),
            Stepper::Gpu(gpu, _) => Audit::on_device(gpu)?,
        };
        Ok(if let Roster::Split(sleepers) = &self.roster { live.with_energy(sleepers.left_out, 1.0) } else { live })
    }

    /// The steps done when a body that the stepper holds last moved faster than the rest speed.
    pub(super) fn last_moved(&mut self) -> Result<u32> {
        match &mut self.stepper {
            Stepper::Cpu(cpu) => Ok(cpu.bodies().map(|body| body.1.last_moved).fold(0, u32::max)),
            Stepper::Gpu(gpu, _) => Ok(Audit::on_device(gpu)?.last_moved),
        }
    }

    /// After an audit that has found so many sleepers: leaves out afresh those that are far from any awake body, or else
    /// only sorts what has moved.
    pub(super) fn rearrange(&mut self, sleepers: u32) -> Result<()> {
        let bodies = self.model.setup.bodies;
        self.further_sleepers = self.further_sleepers.saturating_add(sleepers.saturating_sub(self.first_sleepers));
        let are_enough = (bodies - self.live_bodies + sleepers) as usize >= self.least_sleepers;
        if are_enough && self.further_sleepers > bodies / RENEWAL && may_store(&self.model, self.step()) {
            return self.state().and_then(|state| self.restore(&state));
        }
        match &mut self.stepper {
            Stepper::Cpu(cpu) => cpu.sort(),
            Stepper::Gpu(gpu, _) => gpu.sort_soon(),
        }
        Ok(())
    }

    pub(super) fn bodies(&mut self, ids: &[u32]) -> Result<Vec<(Pose, Motion)>> {
        let slots: Vec<u32> = ids.iter().map(|&id| self.roster.slot(id)).filter(|slot| *slot != NONE).collect();
        let mut live = match &mut self.stepper {
            Stepper::Cpu(cpu) => slots.iter().map(|&slot| cpu.body(slot)).collect(),
            Stepper::Gpu(gpu, order) => {
                gpu.bodies(&slots.iter().map(|&slot| order.sorted[slot as usize]).collect::<Vec<_>>())?
            }
        }
        .into_iter();
        let body = |&id: &u32| match &self.roster {
            Roster::Split(sleepers) if sleepers.slot(id) == NONE => {
                Some((sleepers.stored().poses[id as usize], sleepers.stored().motions[id as usize]))
            }
            _ => live.next(),
        };
        Ok(ids.iter().filter_map(body).collect())
    }

    /// Shows each body, in no set order. Unless they are asked for, the motions may be blank.
    pub(super) fn visit(&mut self, with_motions: bool, mut visit: impl FnMut(&Pose, &Motion)) -> Result<()> {
        if let Some(stored) = self.roster.stored() {
            let left_out = stored.poses.iter().zip(&stored.motions).filter(|body| self.roster.slot(body.0.id) == NONE);
            left_out.for_each(|(pose, motion)| visit(pose, motion));
        }
        match &mut self.stepper {
            Stepper::Cpu(cpu) => cpu.bodies().for_each(|(pose, motion)| visit(pose, motion)),
            Stepper::Gpu(gpu, _) => {
                let (count, blank) = (self.live_bodies as usize, Motion::default());
                let motions = if with_motions { gpu.read(buffers::MOTIONS, count)? } else { Vec::new() };
                let poses = gpu.read(buffers::POSES, count)?;
                poses.iter().enumerate().for_each(|(slot, pose)| visit(pose, motions.get(slot).unwrap_or(&blank)));
            }
        }
        Ok(())
    }

    /// No sleepers are left out while a source acts.
    pub(super) fn shelter(&mut self, source: &Source) -> Result<()> {
        match &mut self.stepper {
            Stepper::Cpu(cpu) => cpu.shelter(source),
            Stepper::Gpu(gpu, _) => gpu.shelter(source)?,
        }
        Ok(())
    }

    pub(super) fn exposures(&mut self, places: &[u32]) -> Result<Vec<Exposure>> {
        match &mut self.stepper {
            Stepper::Cpu(cpu) => Ok(places.iter().map(|&at| cpu.exposures()[at as usize]).collect()),
            Stepper::Gpu(gpu, _) => gpu.exposures(places),
        }
    }

    /// For each body type.
    pub(super) fn hits(&mut self) -> Result<Vec<Hits>> {
        match &mut self.stepper {
            Stepper::Cpu(cpu) => Ok(cpu.strikes.hits.clone()),
            Stepper::Gpu(gpu, _) => gpu.read(buffers::HITS, self.model.body_types.len()),
        }
    }

    /// The same, or none if nothing is named.
    pub(super) fn gauges(&mut self) -> Result<Vec<Gauge>> {
        match &mut self.stepper {
            Stepper::Cpu(cpu) => Ok(cpu.strikes.gauges.clone()),
            Stepper::Gpu(gpu, _) => gpu.read(buffers::GAUGES, Strikes::lengths(&self.model)[1]),
        }
    }

    /// Gives a body this motion, and wakes it. Gives its pose as it now is.
    pub(super) fn set_motion(&mut self, pose: Pose, motion: Motion) -> Result<Pose> {
        if pose.flags.has(ASLEEP) {
            self.grow(Some((pose, motion)))?;
        }
        let (slot, pose) =
            (self.roster.slot(pose.id) as usize, Pose { flags: pose.flags & !(ASLEEP | DROWSY | RIM | SLOW), ..pose });
        match &mut self.stepper {
            Stepper::Cpu(cpu) => cpu.set_body(slot as u32, pose, motion),
            Stepper::Gpu(gpu, order) => gpu.set_body(order.sorted[slot], pose, motion)?,
        }
        Ok(pose)
    }

    /// Brings `buffer` up to date. The first call makes it.
    pub(super) fn instances(&mut self, device: &Device, buffer: &mut Option<wgpu::Buffer>) -> Result<wgpu::Buffer> {
        let stored = self.roster.stored();
        let cpu = if let Stepper::Cpu(cpu) = &self.stepper { Some(cpu) } else { None };
        let mut instances: Vec<Instance> = Vec::new();
        if cpu.is_some() || stored.is_some() && !self.sent_sleepers.contains(buffers::INSTANCES.0) {
            instances = zeroed(self.model.setup.bodies as usize);
            let stored = stored.into_iter().flat_map(|stored| stored.poses.iter().zip(&stored.motions));
            for (pose, motion) in stored.chain(cpu.into_iter().flat_map(|cpu| cpu.bodies())) {
                instances[pose.id as usize] = instance(&self.model, self.step(), pose, motion);
            }
        }
        self.export(buffers::INSTANCES, device, buffer, &instances)
    }

    /// The same, for the readings.
    pub(super) fn readings(&mut self, device: &Device, buffer: &mut Option<wgpu::Buffer>) -> Result<wgpu::Buffer> {
        let known = match (&self.stepper, self.roster.stored()) {
            (Stepper::Cpu(_), _) => self.state().map(|state| readings(&self.model, &state))?,
            (_, Some(stored)) if !self.sent_sleepers.contains(buffers::READINGS.0) => readings(&self.model, stored),
            _ => Vec::new(),
        };
        self.export(buffers::READINGS, device, buffer, &known)
    }

    /// Sends what the host knows of the bodies, and has the GPU write those that it holds over that.
    fn export<T: Pod>(
        &mut self,
        handle: buffers::Handle<T>,
        device: &Device,
        buffer: &mut Option<wgpu::Buffer>,
        known: &[T],
    ) -> Result<wgpu::Buffer> {
        let buffer = device.upload(
            handle.0,
            buffer,
            (self.model.setup.bodies, self.model.first_poured_type.is_some()),
            known,
        )?;
        self.sent_sleepers.insert(handle.0);
        if let Stepper::Gpu(gpu, _) = &mut self.stepper {
            gpu.export(handle.0, &buffer)?;
        }
        Ok(buffer)
    }
}
