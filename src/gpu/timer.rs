//! The time in each pass, from the device's timestamps.

use super::buffers::Buffers;
use super::device::Device;
use super::passes::Pass;
use crate::error::Result;
use crate::model::PassTimes;

/// The most that a query set holds.
const TIMESTAMPS: u32 = wgpu::QUERY_SET_MAX_QUERIES;

pub(super) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// The name of each dispatch recorded since the last reading.
    names: Vec<&'static str>,
    pub times: PassTimes,
}

impl Timer {
    /// The dispatches that can be timed between readings.
    pub(super) const DISPATCHES: usize = TIMESTAMPS as usize / 2;

    /// `None` if the device has no timestamps.
    pub(super) fn new(device: &Device) -> Option<Self> {
        let (label, device) = (Some("timestamps"), &device.device);
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label,
                ty: wgpu::QueryType::Timestamp,
                count: TIMESTAMPS,
            }),
            resolved: device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size: u64::from(TIMESTAMPS * wgpu::QUERY_SIZE),
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            names: Vec::new(),
            times: PassTimes::default(),
        })
    }

    /// Adds a dispatch to `encoder`, whose time will count toward `name`.
    pub(super) fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        buffers: &Buffers,
        pass: &Pass,
        name: &'static str,
    ) {
        let first = 2 * self.names.len() as u32;
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        pass.dispatch(
            &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }),
            buffers,
        );
        self.names.push(name);
    }

    /// Once what was recorded has been submitted.
    pub(super) fn read(&mut self, device: &Device) -> Result<()> {
        let (mut encoder, count) = (device.encoder(), 2 * self.names.len() as u32);
        encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
        let bytes = device.finish_and_read(encoder, &[(&self.resolved, 0, u64::from(count * wgpu::QUERY_SIZE))])?;
        let tick = f64::from(device.queue.get_timestamp_period()) * 1e-9;
        for (name, [start, end]) in self.names.drain(..).zip(bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(&bytes)) {
            self.times.add(name, end.saturating_sub(start) as f64 * tick);
        }
        Ok(())
    }
}
