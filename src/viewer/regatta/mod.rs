//! Sailing one boat of a regatta from the keyboard. The window has the `Tiller`, and the worker the `Logbook`.

mod orders;
mod tiller;

pub(super) use orders::{Logbook, Orders};
pub(super) use tiller::{Boats, Tiller};
