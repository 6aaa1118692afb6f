//! What is made of joined bodies: a scenario's own joints, sheets, mats, wraps and a person.

mod bushing;
mod cords;
mod joints;
mod person;
mod rider;
mod soft;
mod tiles;
mod wrap;

pub(crate) use bushing::{Bushing, Freedom, Purpose};
pub(crate) use cords::Cord;
#[cfg(feature = "render")]
pub(crate) use cords::CordKind;
pub(crate) use person::{CHEST, HEAD, PELVIS, SEGMENTS};
pub(super) use soft::{FOAM, TARPAULIN};
pub(crate) use soft::{Fabric, Foam};
pub(crate) use tiles::OVERHANG;
