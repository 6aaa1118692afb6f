//! A recording: the frames of a run, from which `view` and `render` draw it again with no simulation.
//!
//! The file is a signature, then blobs, and last the place of the blob that holds the `Index`. Each blob is a zlib stream. A
//! frame lists the blobs that it is made of, and may share any with the frame before. So what does not move costs nothing, and
//! any frame can be read at once.
//!
//! The index is JSON, and may gain keys. All else is in postcard's encoding, which has no names: a change to any type that
//! is stored so needs a new `FORMAT`, and a reader for the old.

mod block;
mod reader;
mod writer;

pub(crate) use reader::Replay;
pub(crate) use writer::Recording;

use super::Chart;
use crate::analysis::Tracks;
use crate::render::{Extent, Facts};
use serde::{Deserialize, Serialize};
use std::path::Path;

const SIGNATURE: &[u8] = b"\x89Crumple recording\r\n\x1a\n";
const FORMAT: u32 = 1;

/// Its offset and its length, in bytes.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Blob(u64, u64);

#[derive(Clone, Serialize, Deserialize)]
struct Frame {
    blocks: Vec<Blob>,
    scenery: Blob,
    forces: Option<Blob>,
    extent: Extent,
}

#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    facts: Facts,
    /// Lengths are whole numbers of this many metres.
    quantum: f32,
    /// The frames in a simulated second.
    rate: f64,
    /// The most in any frame.
    bodies: u32,
    has_forces: bool,
    meshes: Blob,
    /// The step of each.
    frames: Vec<(u64, Blob)>,
    tracks: Tracks,
    charts: Vec<Chart>,
    ending: Ending,
}

/// What came of the run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ending {
    /// What `--json` printed; null if the run did not get to its end.
    pub summary: serde_json::Value,
    /// The verdict on a landing, and whether the rider was stopped; or why the run did not get to its end.
    pub verdict: Option<(String, bool)>,
    pub warnings: Vec<String>,
}

pub(crate) fn is_recording(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rec"))
}
