//! Work that takes many runs.

pub(crate) mod bench;
pub(crate) mod validate;
