//! The files of a run.

mod charts;
mod debris;
mod export;
#[cfg(feature = "render")]
pub(crate) mod film;
mod folder;
mod history;
mod landing;
mod loads;
mod particle;
mod plot;
mod recorder;
#[cfg(feature = "render")]
pub(crate) mod recording;
mod regatta;
pub(crate) mod report;
#[cfg(feature = "render")]
mod run_charts;
mod table;

pub(crate) use charts::g_curve;
pub(crate) use folder::track_interval;
#[cfg(feature = "render")]
pub(crate) use plot::Chart;
pub(crate) use plot::{Mark, Plot};
pub(crate) use recorder::{Destinations, Recorder};
#[cfg(feature = "render")]
pub(crate) use run_charts::RunCharts;
#[cfg(feature = "viewer")]
pub(crate) use run_charts::body_charts;
pub(crate) use table::{Table, text};

use crate::error::Result;
use crate::scenario::units::quantity;
use crate::simulation::{BodyState, Simulation};

/// Bodies are read back this many at a time, so that writing needs little memory.
const BODIES_AT_ONCE: usize = 1 << 16;

/// The most that a table of tracks, or an export, may come to.
const MOST_BYTES: f64 = 2e11;

/// A user's text stays text in an element and in an attribute of XML or HTML. XML has no way to write most control
/// characters.
pub(crate) fn escaped(text: &str) -> String {
    let plain = text.replace(|each: char| each.is_control() || matches!(each, '\u{fffe}' | '\u{ffff}'), " ");
    quick_xml::escape::escape(plain).into_owned()
}

/// The cause for refusing a file that is over `MOST_BYTES`.
fn too_large(what: &str, bytes: f64) -> String {
    format!("{what} needs about {}, over the limit of {}", quantity(bytes, "B"), quantity(MOST_BYTES, "B"))
}

/// The engine holds these in single precision, so more digits would be noise.
fn single<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}

/// To a nanometre.
fn rounded(position: [f64; 3]) -> [f64; 3] {
    position.map(|metres| (metres * 1e9).round() / 1e9)
}

fn each_body(simulation: &mut Simulation, mut visit: impl FnMut(BodyState) -> Result<()>) -> Result<()> {
    let ids = Vec::from_iter(simulation.ids());
    ids.chunks(BODIES_AT_ONCE)
        .try_for_each(|ids| simulation.bodies(ids.iter().copied())?.into_iter().try_for_each(&mut visit))
}
