//! Finding an adapter, opening a device, and turning the device's failures into errors.

use crate::error::{Error, Result};
use crate::model::layout::{Contact, Pose};
use crate::scenario::limits::MAX_BODIES;
use bytemuck::Pod;
use serde::Serialize;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use wgpu::BufferUsages;

/// The most storage buffers that a shader binds. It must never pass 16, which is all that most DX12 devices allow.
pub(super) const STORAGE_BUFFERS: u32 = 16;
/// The pairs for each box in a pile whose rows stand apart.
const TYPICAL_PAIRS: u64 = 4;

pub(crate) static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // The default flags add a validating dispatch to each indirect one, which trebles the cost of a small step.
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
});

/// The machine's adapters, the best first. `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` and `CRUMPLE_PCI_BUS_ID` narrow the list.
static ADAPTERS: LazyLock<Vec<wgpu::Adapter>> = LazyLock::new(|| {
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let mut adapters = pollster::block_on(INSTANCE.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted));
    if let Some(id) = std::env::var("CRUMPLE_PCI_BUS_ID").ok().filter(|id| !id.trim().is_empty()) {
        adapters.retain(|adapter| is_same_bus_id(&id, &adapter.get_info().device_pci_bus_id));
    }
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
});

/// Vulkan writes `0000:3b:00.0` where nvidia-smi writes `00000000:3B:00.0`, and lspci `3b:00.0`.
fn is_same_bus_id(a: &str, b: &str) -> bool {
    let numbers = |id: &str| {
        let parts = id.trim().rsplit([':', '.']).chain(["0"]).take(4);
        parts.map(|part| u32::from_str_radix(part, 16).ok()).collect::<Option<Vec<u32>>>()
    };
    numbers(a).is_some_and(|own| Some(own) == numbers(b))
}

/// The serial number of the next read-back.
static SERIAL: AtomicU32 = AtomicU32::new(1);

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would become an error, which then says what it did.
pub(crate) fn is_guarded() -> bool {
    IS_GUARDED.get()
}

/// An adapter, and what it can hold.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// The driver's name for it.
    pub name: String,
    /// The graphics interface, such as `vulkan`.
    pub api: String,
    /// The driver and its version.
    pub driver: String,
    /// Its place on the PCI bus, such as `0000:3b:00.0`; empty if the driver does not say.
    pub pci_bus_id: String,
    /// True if it runs on the CPU, so that its times are not a GPU's.
    pub software: bool,
    /// Whether it allows the buffers that the shaders bind.
    pub usable: bool,
    /// The size of its largest storage binding.
    pub binding_bytes: u64,
    /// The storage buffers that one shader may bind.
    pub storage_buffers: u32,
    /// The most pairs of neighbours that it can list.
    pub max_pairs: u64,
    /// The most bodies that its bindings hold, at four pairs each. Its memory may hold fewer.
    pub max_bodies: u64,
}

impl Adapter {
    fn new(info: &wgpu::AdapterInfo, limits: &wgpu::Limits) -> Self {
        let binding_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let max_pairs = binding_bytes / size_of::<Contact>() as u64;
        Self {
            name: info.name.clone(),
            api: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            pci_bus_id: info.device_pci_bus_id.clone(),
            software: info.device_type == wgpu::DeviceType::Cpu,
            usable: limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS,
            binding_bytes,
            storage_buffers: limits.max_storage_buffers_per_shader_stage,
            max_pairs,
            max_bodies: (binding_bytes / size_of::<Pose>() as u64).min(max_pairs / TYPICAL_PAIRS).min(MAX_BODIES),
        }
    }
}

/// The machine's adapters. The GPU back end takes the first that is usable.
pub(crate) fn adapters() -> Vec<Adapter> {
    ADAPTERS.iter().map(|adapter| Adapter::new(&adapter.get_info(), &adapter.limits())).collect()
}

/// The place in `adapters` of the one that the GPU back end takes.
fn best() -> usize {
    adapters().iter().position(|adapter| adapter.usable).unwrap_or(0)
}

pub(crate) fn best_adapter() -> Option<Adapter> {
    adapters().into_iter().nth(best())
}

/// The limits to ask of `adapter` for a device that Crumple will use: wgpu's defaults are too low.
pub fn required_limits(adapter: &wgpu::Adapter) -> wgpu::Limits {
    adapter.limits()
}

#[derive(Clone, Debug)]
pub(crate) struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: Adapter,
}

impl Device {
    /// Opens the best adapter.
    pub(crate) fn open() -> Result<Self> {
        Self::open_adapter(ADAPTERS.get(best()).ok_or(Error::NoAdapter)?)
    }

    /// Opens the best adapter that can draw for us, and gives that too. There is no CPU back end for drawing.
    #[cfg(feature = "render")]
    pub(crate) fn open_to_draw(suits: impl Fn(&wgpu::Adapter) -> bool) -> Result<(Self, wgpu::Adapter)> {
        let adapter = ADAPTERS.get(best()).into_iter().chain(ADAPTERS.iter()).find(|adapter| suits(adapter));
        let adapter = adapter.ok_or_else(|| {
            Error::Device(
                "no adapter was found to draw with\n  help: install your card's Vulkan driver, or a software one (on \
                 Debian, `apt install libvulkan1 mesa-vulkan-drivers`)"
                    .to_owned(),
            )
        })?;
        Ok((Self::open_adapter(adapter)?, adapter.clone()))
    }

    fn open_adapter(adapter: &wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("crumple"),
            required_features: adapter.features() & (wgpu::Features::SUBGROUP | wgpu::Features::TIMESTAMP_QUERY),
            required_limits: required_limits(adapter),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Device(format!("cannot open {}: {error}", adapter.get_info().name)))?;
        Ok(Self::new(device, queue))
    }

    pub(crate) fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { adapter: Adapter::new(&device.adapter_info(), &device.limits()), device, queue }
    }

    pub(super) fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP)
    }

    pub(super) fn check_usable(&self) -> Result<()> {
        if self.adapter.usable {
            return Ok(());
        }
        Err(Error::Device(format!(
            "{} allows a shader {} storage buffers, and Crumple needs {STORAGE_BUFFERS}\n  help: use the CPU back \
             end; or, for a device of your own, request it with `crumple::required_limits`",
            self.adapter.name, self.adapter.storage_buffers
        )))
    }

    pub(super) fn create_buffer(&self, name: &str, size: u64) -> Result<wgpu::Buffer> {
        if size > self.adapter.binding_bytes {
            return Err(Error::Device(format!(
                "the scene needs {} MiB for its {name}, and a binding on {} holds {} MiB\n  help: use `--backend cpu`, or fewer bodies or triangles",
                size.div_ceil(1 << 20),
                self.adapter.name,
                self.adapter.binding_bytes >> 20
            )));
        }
        let usage = BufferUsages::STORAGE
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST
            | match name {
                "setup" | "curves" | "joined_pairs" => BufferUsages::UNIFORM,
                "schedule" => BufferUsages::UNIFORM | BufferUsages::INDIRECT,
                "near_pairs" | "redone_pairs" => BufferUsages::INDIRECT,
                "instances" | "readings" => BufferUsages::VERTEX,
                _ => BufferUsages::empty(),
            };
        Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(name),
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    /// Writes `items` to `buffer`, which the first call makes with room for `count`. There may be none to write.
    pub(crate) fn upload<T: Pod>(
        &self,
        name: &str,
        buffer: &mut Option<wgpu::Buffer>,
        (count, may_grow): (u32, bool),
        items: &[T],
    ) -> Result<wgpu::Buffer> {
        let upload = || {
            let size = u64::from(count) * size_of::<T>() as u64;
            let room = u64::from(if may_grow { count.next_power_of_two() } else { count }) * size_of::<T>() as u64;
            let target =
                buffer.take().filter(|old| old.size() >= size).map_or_else(|| self.create_buffer(name, room), Ok)?;
            // Bodies that have gone may have left their records.
            self.queue.write_buffer(&target, size, &vec![0; (target.size() - size) as usize]);
            self.queue.write_buffer(&target, 0, bytemuck::cast_slice(items));
            Ok(buffer.insert(target).clone())
        };
        self.guard(|| format!("to take the {name}"), upload)
    }

    /// Runs `work`, and gives an error where wgpu would panic: no memory, or a lost device.
    pub(crate) fn guard<T>(&self, doing: impl FnOnce() -> String, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let was_guarded = IS_GUARDED.replace(true);
        let outcome = catch_unwind(AssertUnwindSafe(work));
        IS_GUARDED.set(was_guarded);
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        let cause = match (errors.first(), outcome) {
            (None, Ok(result)) => return result,
            (Some(error), _) => error.to_string(),
            (None, Err(panic)) => {
                let said = panic.downcast_ref::<String>().and_then(|text| text.trim().lines().last());
                format!("the device was lost{}", said.map_or(String::new(), |said| format!(" ({})", said.trim())))
            }
        };
        Err(Error::Device(format!("{} failed {}: {cause}\n  help: try `--backend cpu`", self.adapter.name, doing())))
    }

    /// Metal reports a command buffer that it gave up as completed.
    pub(super) fn dropped_work(&self, when: &str) -> Error {
        Error::Device(format!("{} dropped some of its work{when}\n  help: try `--backend cpu`", self.adapter.name))
    }

    /// Runs what `encoder` holds, and then reads these byte ranges, joined in their order.
    pub(crate) fn finish_and_read(
        &self,
        mut encoder: wgpu::CommandEncoder,
        parts: &[(&wgpu::Buffer, u64, u64)],
    ) -> Result<Vec<u8>> {
        let size: u64 = parts.iter().map(|part| part.2).sum();
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: Some("read-back"), size: size + 4, usage, mapped_at_creation: false };
        let staging = self.device.create_buffer(&descriptor);
        // The last copy is of a serial number, which shows that the copies were made.
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed).to_le_bytes();
        let mark = self.create_buffer("serial", 4)?;
        self.queue.write_buffer(&mark, 0, &serial);
        let mut at = 0;
        for &(buffer, start, length) in parts.iter().chain(&[(&mark, 0, 4)]) {
            encoder.copy_buffer_to_buffer(buffer, start, &staging, at, length);
            at += length;
        }
        let submission_index = Some(self.queue.submit([encoder.finish()]));
        let (sender, receiver) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        let lost =
            |error: &dyn std::fmt::Display| Error::Device(format!("{} stopped answering: {error}", self.adapter.name));
        // With a timeout, wgpu 30 panics if another thread sees the work end just after the wait has given up.
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(|error| lost(&error))?;
        receiver.recv().map_err(|error| lost(&error))?.map_err(|error| lost(&error))?;
        let bytes = staging.get_mapped_range(..).map_err(|error| lost(&error))?;
        bytes.strip_suffix(&serial).map(<[u8]>::to_vec).ok_or_else(|| self.dropped_work(""))
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bus_id_matches_however_a_tool_writes_it() {
        let ids = ["00000000:3B:00.0\n", "3b:00.0", "0000:3b:00.1", "0001:3b:00.0", "0", "none", ""];
        assert_eq!(ids.map(|id| is_same_bus_id(id, "0000:3b:00.0")), [true, true, false, false, false, false, false]);
        assert!(!is_same_bus_id("none", ""));
    }

    #[test]
    fn two_threads_can_read_back_from_one_device() {
        let device = Device::open().unwrap();
        let read = |words: usize| {
            let buffer = device.upload("words", &mut None, (words as u32, false), &vec![7_u32; words]).unwrap();
            for _ in 0..20 {
                let bytes = device.finish_and_read(device.encoder(), &[(&buffer, 0, buffer.size())]).unwrap();
                assert_eq!((bytes.len(), bytes[0]), (4 * words, 7));
            }
        };
        std::thread::scope(|scope| {
            [1, 1 << 21].map(|words| scope.spawn(move || read(words))).map(|each| each.join().unwrap())
        });
    }

    #[test]
    fn a_lost_device_gives_one_message_and_its_panic_is_known_as_guarded() {
        let device = Device::open().unwrap();
        let work = || -> Result<()> { panic!("Error in Device::poll\n  guarded: {}", is_guarded()) };
        let error = device.guard(|| "after step 3".to_owned(), work).unwrap_err().to_string();
        assert!(error.contains("after step 3: the device was lost (guarded: true)") && !is_guarded(), "{error}");
    }
}
