//! What several passes share. Each file is the twin of the one with its stem in `shaders/common`.

pub(super) mod bearing;
pub(super) mod boxes;
pub(super) mod cells;
pub(super) mod chains;
pub(super) mod clip;
pub(super) mod contact_load;
pub(super) mod dither;
mod edges;
mod faces;
pub(super) mod facing;
mod flat;
mod foam;
pub(super) mod friction;
pub(super) mod law;
pub(super) mod manifold;
pub(super) mod moving;
mod patch;
pub(super) mod placing;
mod sleep;
pub(super) mod strikes;
