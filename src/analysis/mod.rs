//! What a run means: its summary, the verdict on a landing, where the debris went, and who won a race.

mod accelerometer;
mod debris;
mod filter;
mod footprint;
mod injury;
mod landing;
pub(crate) mod regatta;
mod summary;
#[cfg(feature = "render")]
mod tracks;
mod verdict;

pub(crate) use accelerometer::Accelerometer;
pub use debris::Debris;
pub(crate) use debris::{HAZARD_AREA, Piece, pieces};
pub(crate) use injury::{CLIP_LIMIT, DRI_LIMIT};
pub use landing::{Landing, Region};
pub(crate) use landing::{is_bottoming, region_curves};
pub use regatta::{Placing, Race};
pub use summary::{BoxCounts, Summary};
#[cfg(feature = "render")]
pub(crate) use tracks::{TrackPoint, Tracks};
pub(crate) use verdict::GROUND_STOPS;
