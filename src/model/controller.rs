//! What a force model remembers from step to step, and the passes that keep it.

use super::record::Field;
use std::collections::BTreeMap;

/// The words of each controller's array, by the array's name.
pub(crate) type ControllerState = BTreeMap<&'static str, Vec<u32>>;

/// A pass before the forces, with an array of records. An invocation reads no record of that array but those
/// that it writes, so there are no races.
#[derive(Clone, Debug)]
pub(crate) struct Controller {
    /// Its entry point in the force model's shader.
    pub name: &'static str,
    pub array: &'static str,
    pub fields: &'static [Field],
    /// The fields that are sums of parts which cancel, and about the size of those parts.
    pub sums: &'static [(&'static str, f32)],
    /// The array at the start.
    pub first: Vec<u32>,
}

impl Controller {
    /// The field of each word of a record.
    pub(crate) fn words(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields.iter().flat_map(|field| std::iter::repeat_n(field, field.words))
    }
}
