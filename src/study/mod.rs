//! Work that takes many runs.

pub(crate) mod validate;
