//! What a run means: its summary, the verdict on a landing, where the debris went, and who won a race.

mod debris;
mod filter;
mod injury;
mod landing;
mod race;
mod summary;
mod verdict;

pub use debris::Debris;
pub(crate) use debris::{HAZARD_AREA, Piece, pieces};
pub use landing::Landing;
pub(crate) use landing::g_load;
pub(crate) use race::race_clock;
pub use race::{Placing, Race};
pub use summary::{BoxCounts, Summary};
