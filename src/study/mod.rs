//! Work that takes many runs.

pub(crate) mod batch;
pub(crate) mod bench;
pub(crate) mod calibrate;
pub(crate) mod design;
pub(crate) mod regatta;
pub(crate) mod sweep;
pub(crate) mod validate;
