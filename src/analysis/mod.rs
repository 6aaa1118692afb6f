//! What a run means: its summary, and the verdict on a landing.

mod filter;
mod injury;
mod landing;
mod summary;
mod verdict;

pub use landing::Landing;
pub(crate) use landing::g_load;
pub use summary::{BoxCounts, Summary};
