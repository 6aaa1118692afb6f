//! What a run means: its summary, the verdict on a landing, and where the debris went.

mod debris;
mod filter;
mod injury;
mod landing;
mod summary;
mod verdict;

pub use debris::Debris;
pub(crate) use debris::{HAZARD_AREA, Piece, pieces};
pub use landing::Landing;
pub(crate) use landing::g_load;
pub use summary::{BoxCounts, Summary};
