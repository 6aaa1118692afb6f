//! The device's buffers, by the names that the shaders give them.

use super::Features;
use super::control::{
    BlockAudit, DISPATCHES, LIST_HEAD, LooseLink, MOST_MOVED, MOST_WORLDS, Neighbour, SCAN_BLOCK, SPARE_LINKS, Sphere,
    Status, TRACE_LENGTH, Watch,
};
use super::device::Device;
use crate::error::Result;
use crate::model::constants::{self, SHADOW_LEVELS};
use crate::model::layout::*;
use crate::model::{Model, Strikes, Totals};
use crate::scenario::mesh::{Node, Triangle};
use bytemuck::Pod;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;

/// A buffer of these items. A shader binds it by declaring a variable of its name.
#[derive(Clone, Copy)]
pub(crate) struct Handle<T>(pub &'static str, PhantomData<T>);

impl<T> Handle<T> {
    pub(crate) const fn named(name: &'static str) -> Self {
        Self(name, PhantomData)
    }

    /// Its name, and its size in bytes.
    fn plan(self, length: usize) -> (&'static str, u64) {
        (self.0, (size_of::<T>() * length.max(1)) as u64)
    }
}

pub(super) fn scan_blocks(length: usize) -> usize {
    length.div_ceil(SCAN_BLOCK as usize)
}

/// Declares each handle, and a function that gives the plans of all from their lengths.
macro_rules! buffers {
    (fn $plans:ident $arguments:tt { $(let $local:pat = $value:expr;)* => $($handle:ident $name:literal: [$item:ty; $length:expr],)* }) => {
        $(pub(crate) const $handle: Handle<$item> = Handle::named($name);)*

        fn $plans $arguments -> Vec<(&'static str, u64)> {
            $(let $local = $value;)*
            vec![$($handle.plan($length)),*]
        }
    };
}

// The buffers whose size is fixed for a run.
buffers! {
    fn body_plans(model: &Model) {
        let (bodies, buckets, rows) = (model.setup.bodies as usize, model.setup.buckets as usize + 1, model.rows() + 1);
        let (worlds, loaded) = (model.worlds().count(), usize::from(model.has_loads()));
        let riders = worlds * model.setup.rider_bodies as usize;
        let published = if Features::of(model).contains(Features::SPHERE_KERNEL) { 2 * bodies } else { 0 };
        let sheltered = usize::from(model.shelters().next().is_some());
        =>
        SETUP "setup": [Setup; 1],
        SCHEDULE "schedule": [[u32; 4]; DISPATCHES as usize],
        STATUS "status": [Status; 1 + (MOST_WORLDS * size_of::<Totals>()).div_ceil(size_of::<Status>())],
        WORLDS "worlds": [World; worlds],
        BODY_TYPES "body_types": [BodyType; model.body_types.len()],
        PAIR_TABLE "pair_table": [PairCoefficients; model.pair_table.len()],
        CURVES "curves": [CurveLine; constants::CURVE_LINES as usize],
        JOINED_PAIRS "joined_pairs": [[u32; 4]; constants::JOINED_PAIRS as usize],
        TRACE "trace": [Sample; riders * TRACE_LENGTH as usize],
        RIDERS "riders": [u32; riders],
        STORED_NEAR "stored_near": [u8; model.stored_near.len().max(4)],
        HITS "hits": [Hits; Strikes::lengths(model)[0]],
        GAUGES "gauges": [Gauge; Strikes::lengths(model)[1]],
        TOUCHDOWNS "touchdowns": [Touchdown; Strikes::lengths(model)[2]],
        DRIVEN_POSES "driven_poses": [DrivenPose; model.drives.len() * TRACE_LENGTH as usize],
        NODES "nodes": [Node; model.meshes.nodes.len()],
        TRIANGLES "triangles": [Triangle; model.meshes.triangles.len()],
        EXPOSURES "exposures": [Exposure; model.exposures()],
        SOURCE "source": [Source; 1],
        SHADOWS "shadows": [Shadow; sheltered * bodies],
        SHADOW_HEADS "shadow_heads": [u32; sheltered * (buckets + 2 * SHADOW_LEVELS as usize)],
        LOADS "loads": [Load; loaded * bodies],
        SLOTS "slots": [u32; loaded * bodies.max(model.scene_bodies as usize)],
        POSES "poses": [Pose; bodies],
        MOTIONS "motions": [Motion; bodies],
        BOUNDS "bounds": [Bounds; bodies],
        CRUSHES "crushes": [Crush; bodies],
        JUDGED "judged": [u32; bodies],
        DISPLACEMENT_BOUNDS "displacement_bounds": [u32; bodies],
        CONTACT_LOADS "contact_loads": [ContactLoad; model.setup.chunks as usize],
        BUCKET_STARTS "bucket_starts": [u32; buckets],
        BUCKET_SUMS "bucket_sums": [u32; scan_blocks(buckets)],
        BUCKET_SLOTS "bucket_slots": [u32; bodies],
        ROW_STARTS "row_starts": [u32; rows],
        NEXT_STARTS "next_starts": [u32; rows],
        ROW_SUMS "row_sums": [u32; scan_blocks(rows)],
        MOVED "moved": [u32; bodies.min(MOST_MOVED as usize)],
        MOVED_AT "moved_at": [u32; bodies],
        LAST_NEW_LINKS "last_new_links": [u32; rows],
        FORMER_SLOTS "former_slots": [u32; bodies],
        PRESENT_SLOTS "present_slots": [u32; bodies],
        PUBLISHED "published": [Sphere; published],
    }
}

// The buffers that grow.
buffers! {
    fn pair_plans(model: &Model, capacity: usize) {
        let () = const { assert!(2 * size_of::<LooseLink>() <= size_of::<Contact>()) };
        let room = |feature: Features| if Features::of(model).contains(feature) { capacity } else { 0 };
        let list = |items: usize| (LIST_HEAD as usize + items).next_multiple_of(4);
        =>
        PAIRS "pairs": [Pair; capacity],
        LINKS "links": [Link; 2 * capacity + SPARE_LINKS as usize * model.rows()],
        NEIGHBOURS "neighbours": [Neighbour; 2 * room(Features::SPHERE_KERNEL)],
        AUDITS "audits": [BlockAudit; scan_blocks(capacity.max(model.setup.bodies as usize))],
        EARLIER "earlier": [Pair; capacity],
        CONTACTS "contacts": [Contact; capacity],
        DETAILS "details": [Detail; room(Features::DETAILS)],
        MANIFOLDS "manifolds": [MeshManifold; room(Features::MESHES)],
        WATCHES "watches": [Watch; room(Features::WATCH)],
        NEAR_PAIRS "near_pairs": [u32; list(room(Features::WATCH))],
        REDONE_PAIRS "redone_pairs": [u32; list(2 * room(Features::CRUSH))],
    }
}

/// The status again, as the totals that follow it.
pub(super) const TOTALS: Handle<i64> = Handle::named(STATUS.0);
/// A renderer's, which the engine makes.
pub(crate) const INSTANCES: Handle<Instance> = Handle::named("instances");
pub(crate) const READINGS: Handle<Reading> = Handle::named("readings");

const UNSORTED: [(&str, &str); 3] =
    [(POSES.0, "unsorted_poses"), (MOTIONS.0, "unsorted_motions"), (LOADS.0, "unsorted_loads")];

fn plans(model: &Model, capacity: usize) -> impl Iterator<Item = (&'static str, u64)> {
    let items = model
        .force_models
        .iter()
        .flat_map(|force_model| force_model.tables())
        .map(|(name, bytes)| Handle::<u8>::named(name).plan(bytes.len()));
    let records = model.controllers().map(|each| Handle::<u32>::named(each.array).plan(each.first.len()));
    body_plans(model).into_iter().chain(pair_plans(model, capacity)).chain(items).chain(records)
}

/// The bytes of a model's arrays with room for `capacity` pairs, on either back end.
pub(crate) fn memory(model: &Model, capacity: usize) -> u64 {
    plans(model, capacity).map(|plan| plan.1).sum()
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
        plans(model, capacity).try_for_each(|plan| buffers.create(plan).map(drop)).map(|()| buffers)
    }

    /// For other bodies of the same scene. Its meshes stay on the device.
    pub(super) fn renew(&mut self, model: &Model, capacity: usize) -> Result<()> {
        plans(model, capacity)
            .filter(|plan| ![NODES.0, TRIANGLES.0].contains(&plan.0))
            .try_for_each(|plan| self.create(plan).map(drop))
    }

    /// Gives the buffer that the new one replaces.
    fn create(&mut self, (name, size): (&'static str, u64)) -> Result<Option<wgpu::Buffer>> {
        Ok(self.buffers.insert(name, self.device.create_buffer(name, size)?))
    }

    pub(super) fn adopt(&mut self, name: &'static str, buffer: &wgpu::Buffer) {
        self.buffers.insert(name, buffer.clone());
    }

    /// Puts empty buffers in the place of the bodies' own, which take the names that the sort reads them by.
    pub(super) fn set_aside_unsorted(&mut self) -> Result<()> {
        for (name, unsorted) in UNSORTED {
            let old = self.buffers[name].clone();
            self.create((name, old.size()))?;
            self.buffers.insert(unsorted, old);
        }
        Ok(())
    }

    pub(super) fn drop_unsorted(&mut self) {
        UNSORTED.iter().for_each(|each| drop(self.buffers.remove(each.1)));
    }

    /// Makes room for more pairs, and keeps the list with its history.
    pub(super) fn grow(&mut self, model: &Model, capacity: usize) -> Result<()> {
        let mut encoder = self.device.encoder();
        for plan in pair_plans(model, capacity) {
            if let Some(old) = self.create(plan)?.filter(|_| [PAIRS.0, LINKS.0].contains(&plan.0)) {
                encoder.copy_buffer_to_buffer(&old, 0, self.bound_as(plan.0), 0, old.size());
            }
        }
        self.device.queue.submit([encoder.finish()]);
        Ok(())
    }

    pub(super) fn get<T>(&self, handle: Handle<T>) -> &wgpu::Buffer {
        &self.buffers[handle.0]
    }

    /// The one for a shader's variable.
    pub(super) fn bound_as(&self, name: &str) -> &wgpu::Buffer {
        // A search for pairs writes its new lists in buffers that hold nothing between steps.
        &self.buffers[match name {
            "next_pairs" | "earlier_new_links" => EARLIER.0,
            "loose_links" => CONTACTS.0,
            name => name,
        }]
    }

    pub(super) fn write<T: Pod>(&self, handle: Handle<T>, first: usize, items: &[T]) {
        self.device.queue.write_buffer(self.get(handle), (first * size_of::<T>()) as u64, bytemuck::cast_slice(items));
    }

    pub(super) fn read<T: Pod>(&self, handle: Handle<T>, count: usize) -> Result<Vec<T>> {
        self.read_runs(handle, [(0, count)])
    }

    /// Reads each run of items, given by its first and its length.
    pub(super) fn read_runs<T: Pod>(
        &self,
        handle: Handle<T>,
        runs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Vec<T>> {
        let bytes = |items: usize| (items * size_of::<T>()) as u64;
        let parts: Vec<_> =
            runs.into_iter().map(|(first, count)| (self.get(handle), bytes(first), bytes(count))).collect();
        Ok(bytemuck::pod_collect_to_vec(&self.device.finish_and_read(self.device.encoder(), &parts)?))
    }
}
