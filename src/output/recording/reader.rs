//! Plays a recording, a frame at a time and in any order.

use super::block::{BODIES, Block};
use super::{Blob, Ending, FORMAT, Frame, Index, SIGNATURE};
use crate::analysis::Tracks;
use crate::error::{Error, InputError, Result};
use crate::gpu::Device;
use crate::model::layout::{Instance, Reading, zeroed};
use crate::render::{Extent, Facts, Footage, Layers, Subject};
use crate::scenario::limits::MAX_BODIES;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most bytes that a block unpacks to, and any other blob.
const LARGEST_BLOCK: usize = 128 * BODIES;
const LARGEST_BLOB: usize = 1 << 30;

/// What a block needs: nothing if it is as it was; or else its bytes, unless it now has no bodies.
type Change = Option<Option<Vec<u8>>>;

struct Blobs {
    path: PathBuf,
    file: File,
    length: u64,
}

pub(crate) struct Replay {
    blobs: Blobs,
    index: Index,
    device: Device,
    /// The number of the frame that it is at.
    at: usize,
    /// What `instances` and the device have for each block.
    sent: Vec<Option<Blob>>,
    pub instances: Vec<Instance>,
    pub readings: Vec<Reading>,
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> InputError {
    InputError::new(format!("cannot read {}: {cause}", path.display()))
}

fn damaged(path: &Path) -> Error {
    unreadable(path, "it is damaged or cut short").help("copy it again, or record the run again").into()
}

fn unpacked(bytes: &[u8], most: usize) -> Option<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(bytes, most).ok()
}

impl Blobs {
    fn read(&mut self, Blob(offset, length): Blob) -> Result<Vec<u8>> {
        if offset.saturating_add(length) > self.length {
            return Err(damaged(&self.path));
        }
        let mut bytes = vec![0; length as usize];
        let read = self.file.seek(SeekFrom::Start(offset)).and_then(|_| self.file.read_exact(&mut bytes));
        Ok(read.map(|()| bytes).map_err(|error| unreadable(&self.path, error))?)
    }

    fn get<T: DeserializeOwned>(&mut self, blob: Blob) -> Result<T> {
        let bytes = unpacked(&self.read(blob)?, LARGEST_BLOB);
        bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).ok_or_else(|| damaged(&self.path))
    }

    fn index(&mut self) -> Result<Index> {
        #[derive(serde::Deserialize)]
        struct Version {
            format: u32,
        }
        if self.read(Blob(0, self.length.min(SIGNATURE.len() as u64)))? != SIGNATURE {
            return Err(unreadable(&self.path, "it is no recording")
                .help("`crumple run --record NAME.rec` makes one")
                .into());
        }
        let end = self.length - 8;
        let offset = bytemuck::pod_read_unaligned::<u64>(&self.read(Blob(end, 8))?).to_le();
        let text = unpacked(&self.read(Blob(offset, end.saturating_sub(offset)))?, LARGEST_BLOB).unwrap_or_default();
        if serde_json::from_slice(&text).is_ok_and(|version: Version| version.format > FORMAT) {
            return Err(unreadable(&self.path, "it is from a newer Crumple").help("upgrade").into());
        }
        let is_sound = |index: &Index| {
            let is_in_order = !index.frames.is_empty() && index.frames.is_sorted_by(|a, b| a.0 < b.0);
            is_in_order && u64::from(index.bodies) <= MAX_BODIES && index.facts.time_step > 0.0 && index.rate > 0.0
        };
        serde_json::from_slice(&text).ok().filter(is_sound).ok_or_else(|| damaged(&self.path))
    }
}

impl Replay {
    pub(crate) fn open(path: &Path, device: &Device) -> Result<Self> {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (length, file) = opened.map_err(|error| unreadable(path, error))?;
        let mut blobs = Blobs { path: path.to_owned(), file, length };
        let index = blobs.index()?;
        let bodies = index.bodies.max(1) as usize;
        let (instances, readings, sent) = (zeroed(bodies), zeroed(bodies), vec![None; bodies.div_ceil(BODIES)]);
        Ok(Self { blobs, index, device: device.clone(), at: 0, sent, instances, readings })
    }

    pub(crate) fn facts(&self) -> &Facts {
        &self.index.facts
    }

    pub(crate) fn ending(&self) -> &Ending {
        &self.index.ending
    }

    /// The frames in a simulated second.
    pub(crate) fn rate(&self) -> f64 {
        self.index.rate
    }

    pub(crate) fn has_forces(&self) -> bool {
        self.index.has_forces
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn charts(&self) -> &[crate::output::Chart] {
        &self.index.charts
    }

    pub(crate) fn tracks(&self) -> &Tracks {
        &self.index.tracks
    }

    /// Of the frame so many after this one, or of the nearest that there is.
    pub(crate) fn step_after(&self, frames: isize) -> u64 {
        self.index.frames[self.at.saturating_add_signed(frames).min(self.index.frames.len() - 1)].0
    }

    /// The time of a step.
    pub(crate) fn time_of(&self, step: u64) -> f64 {
        (step as f64 * self.index.facts.time_step * 1e12).round() / 1e12
    }

    /// Goes to the frame that is nearest to this step.
    pub(crate) fn seek(&mut self, step: u64) {
        let frames = &self.index.frames;
        let after = frames.partition_point(|frame| frame.0 < step).min(frames.len() - 1);
        let before = after.saturating_sub(1);
        self.at = if frames[before].0.abs_diff(step) < frames[after].0.abs_diff(step) { before } else { after };
    }

    fn frame(&mut self) -> Result<Frame> {
        self.blobs.get(self.index.frames[self.at].1)
    }

    /// Unpacks the blocks that differ from those that it has, and sends them to the buffers.
    fn load(&mut self, blocks: &[Blob], buffers: &[wgpu::Buffer; 2]) -> Result<()> {
        let wanted = |at: usize| blocks.get(at).copied();
        let changed =
            |at: usize| (wanted(at) != self.sent[at]).then(|| wanted(at).map(|blob| self.blobs.read(blob)).transpose());
        let packed: Vec<Change> = (0..self.sent.len()).map(changed).map(Option::transpose).collect::<Result<_>>()?;
        let (own, quantum) = (
            (self.instances.par_chunks_mut(BODIES), self.readings.par_chunks_mut(BODIES), &packed),
            self.index.quantum,
        );
        let unpack = |(instances, readings, packed): (&mut [Instance], &mut [Reading], &Change)| {
            let block = match packed {
                None => return Some(()),
                Some(None) => Block::default(),
                Some(Some(bytes)) => postcard::from_bytes(&unpacked(bytes, LARGEST_BLOCK)?).ok()?,
            };
            let bodies = block.bodies(quantum).chain(std::iter::repeat(Default::default()));
            instances.iter_mut().zip(readings).zip(bodies).for_each(|(own, body)| (*own.0, *own.1) = body);
            Some(())
        };
        own.into_par_iter().try_for_each(unpack).ok_or_else(|| damaged(&self.blobs.path))?;
        let mut first = 0;
        for run in packed.chunk_by(|a, b| a.is_some() == b.is_some()) {
            let bodies = first * BODIES..((first + run.len()) * BODIES).min(self.instances.len());
            if run[0].is_some() {
                let [instance, reading] =
                    [size_of::<Instance>(), size_of::<Reading>()].map(|bytes| (bytes * bodies.start) as u64);
                self.device.queue.write_buffer(
                    &buffers[0],
                    instance,
                    bytemuck::cast_slice(&self.instances[bodies.clone()]),
                );
                self.device.queue.write_buffer(&buffers[1], reading, bytemuck::cast_slice(&self.readings[bodies]));
            }
            first += run.len();
        }
        self.sent = (0..self.sent.len()).map(wanted).collect();
        Ok(())
    }
}

/// It has one subject at a time.
impl Footage for Replay {
    fn subject(&mut self) -> Result<Subject> {
        let room = (self.instances.len() as u32, false);
        let instances = self.device.upload("instances", &mut None, room, &self.instances)?;
        let buffers = [instances, self.device.upload("readings", &mut None, room, &self.readings)?];
        Subject::new(Arc::new(self.index.facts.clone()), &self.blobs.get(self.index.meshes)?, &self.device, buffers)
    }

    fn refresh(&mut self, subject: &mut Subject, layers: Layers) -> Result<()> {
        let frame = self.frame()?;
        self.device.clone().guard(|| "to take a frame".to_owned(), || self.load(&frame.blocks, &subject.buffers))?;
        subject.scenery = Arc::new(self.blobs.get(frame.scenery)?);
        subject.forces =
            frame.forces.filter(|_| layers.forces).map(|blob| self.blobs.get(blob).map(Arc::new)).transpose()?;
        (subject.time, subject.version) = (self.time_of(self.step_after(0)), subject.version + 1);
        Ok(())
    }

    fn extent(&mut self) -> Result<Extent> {
        self.frame().map(|frame| frame.extent)
    }
}
