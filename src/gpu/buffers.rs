//! The device's buffers, by the names that the shaders give them.

use super::control::{DISPATCHES, LooseLink, MOST_WORLDS, SCAN_BLOCK, Status, TRACE_LENGTH};
use super::device::Device;
use super::shaders::Features;
use crate::error::Result;
use crate::model::layout::*;
use crate::model::{Model, Strikes, Totals};
use bytemuck::Pod;
use std::collections::HashMap;
use std::sync::atomic::AtomicU32;

/// A name, and a size in bytes.
type Plan = (&'static str, u64);

fn array<T>(name: &'static str, length: usize) -> Plan {
    (name, (size_of::<T>() * length.max(1)) as u64)
}

pub(super) fn scan_blocks(length: usize) -> usize {
    length.div_ceil(SCAN_BLOCK as usize)
}

/// The buffers whose size is fixed for a run.
fn body_plans(model: &Model) -> Vec<Plan> {
    let (bodies, buckets, rows) = (model.setup.bodies as usize, model.setup.buckets as usize + 1, model.rows() + 1);
    let staged = if model.has_loads() { bodies } else { 0 };
    let [hits, touchdowns] = Strikes::lengths(model);
    let core = [
        array::<Hits>("hits", hits),
        array::<Touchdown>("touchdowns", touchdowns),
        array::<Push>("pushes", staged),
        array::<u32>("slots", if model.has_loads() { model.most_bodies() as usize } else { 0 }),
        array::<Setup>("setup", 1),
        array::<[u32; 4]>("schedule", DISPATCHES as usize),
        array::<u8>("status", size_of::<Status>() + (MOST_WORLDS - 1) * size_of::<Totals>()),
        array::<World>("worlds", model.worlds().count()),
        array::<Kind>("kinds", model.kinds.len()),
        array::<Pairing>("pairings", model.pairings.len()),
        array::<Sample>("trace", model.worlds().count() * TRACE_LENGTH as usize),
        array::<u32>("riders", model.worlds().count()),
        array::<u32>("stored_near", model.stored_near.len() / 4),
        array::<u32>("awake", bodies),
        array::<Pose>("poses", bodies),
        array::<Motion>("motions", bodies),
        array::<Bounds>("bounds", bodies),
        array::<Crush>("crushes", bodies),
        array::<Load>("loads", model.setup.chunks as usize),
        array::<u32>("bucket_starts", buckets),
        array::<u32>("bucket_sums", scan_blocks(buckets)),
        array::<u32>("bucket_slots", bodies),
        array::<u32>("row_starts", rows),
        array::<u32>("next_starts", rows),
        array::<u32>("row_sums", scan_blocks(rows)),
    ];
    let items = model.stages.iter().map(|stage| array::<u8>(stage.name(), stage.items().len()));
    core.into_iter()
        .chain(items)
        .chain(model.routines().map(|each| array::<u32>(each.array, each.first.len())))
        .collect()
}

/// The buffers that grow.
fn pair_plans(model: &Model, capacity: usize) -> [Plan; 5] {
    const { assert!(2 * size_of::<LooseLink>() <= size_of::<Contact>()) };
    [
        array::<Pair>("pairs", capacity),
        array::<Link>("links", 2 * capacity),
        array::<Pair>("earlier", capacity),
        array::<Contact>("contacts", capacity),
        array::<Detail>("details", if Features::of(model).details { capacity } else { 0 }),
    ]
}

/// The bytes of a model's arrays with room for `capacity` pairs, on either back end.
pub(crate) fn memory(model: &Model, capacity: usize) -> u64 {
    body_plans(model).iter().chain(&pair_plans(model, capacity)).map(|plan| plan.1).sum()
}

pub(super) struct Buffers {
    device: Device,
    buffers: HashMap<&'static str, wgpu::Buffer>,
    /// What `Status::scheduled` will be once all that has been recorded has run.
    pub scheduled: AtomicU32,
}

impl Buffers {
    pub(super) fn new(device: &Device, model: &Model, capacity: usize) -> Result<Self> {
        let mut buffers = Self { device: device.clone(), buffers: HashMap::new(), scheduled: AtomicU32::new(0) };
        for plan in body_plans(model).into_iter().chain(pair_plans(model, capacity)) {
            buffers.create(plan)?;
        }
        Ok(buffers)
    }

    /// Gives the buffer that the new one replaces.
    fn create(&mut self, (name, size): Plan) -> Result<Option<wgpu::Buffer>> {
        Ok(self.buffers.insert(name, self.device.create_buffer(name, size)?))
    }

    pub(super) fn adopt(&mut self, name: &'static str, buffer: &wgpu::Buffer) {
        self.buffers.insert(name, buffer.clone());
    }

    /// Makes room for more pairs, and keeps the list with its history.
    pub(super) fn grow(&mut self, model: &Model, capacity: usize) -> Result<()> {
        let mut encoder = self.device.encoder();
        for plan in pair_plans(model, capacity) {
            if let (Some(old), "pairs" | "links") = (self.create(plan)?, plan.0) {
                encoder.copy_buffer_to_buffer(&old, 0, self.get(plan.0), 0, old.size());
            }
        }
        self.device.queue.submit([encoder.finish()]);
        Ok(())
    }

    pub(super) fn get(&self, name: &str) -> &wgpu::Buffer {
        // A search for pairs writes its new lists in buffers that hold nothing between steps.
        &self.buffers[match name {
            "next_pairs" => "earlier",
            "loose_links" => "contacts",
            name => name,
        }]
    }

    pub(super) fn write<T: Pod>(&self, name: &str, first: usize, items: &[T]) {
        self.device.queue.write_buffer(self.get(name), (first * size_of::<T>()) as u64, bytemuck::cast_slice(items));
    }

    pub(super) fn read<T: Pod>(&self, name: &str, count: usize) -> Result<Vec<T>> {
        self.read_runs(name, [(0, count)])
    }

    /// Reads each run of items, given by its first and its length.
    pub(super) fn read_runs<T: Pod>(
        &self,
        name: &str,
        runs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Vec<T>> {
        let bytes = |items: usize| (items * size_of::<T>()) as u64;
        let parts: Vec<_> =
            runs.into_iter().map(|(first, count)| (self.get(name), bytes(first), bytes(count))).collect();
        Ok(bytemuck::pod_collect_to_vec(&self.device.finish_and_read(self.device.encoder(), &parts)?))
    }
}
