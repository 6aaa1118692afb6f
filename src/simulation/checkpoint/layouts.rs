//! The names of the fields and flags in a checkpoint's arrays, by which they are read into today's records.

use crate::model::arrays::width;
use crate::model::constants::{PoseFlags, SampleFlags};
use crate::model::record::Field;
use bitflags::Flags;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A field of a stored record: its name, and its count of 32-bit words.
pub(super) type Column = (String, usize);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Layouts {
    /// Each array's columns, in their order.
    pub arrays: BTreeMap<String, Vec<Column>>,
    /// The bits of each flag, by its name.
    pub flags: BTreeMap<String, u32>,
}

fn flags_of<F: Flags<Bits = u32>>() -> impl Iterator<Item = (&'static str, u32)> {
    F::FLAGS.iter().map(|flag| (flag.name(), flag.value().bits())).filter(|flag| flag.1.is_power_of_two())
}

/// Of the field's type, if that is a set of flags: each single bit, and each number that it holds.
fn flags(field: &Field) -> Vec<(&'static str, u32)> {
    match field.type_name {
        "PoseFlags" => flags_of::<PoseFlags>().chain([("VENTED", PoseFlags::VENTED.bits())]).collect(),
        "SampleFlags" => flags_of::<SampleFlags>().collect(),
        _ => Vec::new(),
    }
}

impl Layouts {
    /// Notes an array's layout, and gives the words to store.
    pub(super) fn pack(&mut self, name: &str, fields: &[Field], words: &[u32]) -> Vec<u32> {
        let stored = Vec::from_iter(fields.iter().filter(|field| field.is_stored()));
        self.arrays.insert(name.to_owned(), stored.iter().map(|field| (field.name.to_owned(), field.words)).collect());
        self.flags.extend(fields.iter().flat_map(flags).map(|(name, bit)| (name.to_owned(), bit)));
        let places = Vec::from_iter(stored.iter().flat_map(|field| field.start..field.start + field.words));
        words.chunks(width(fields)).flat_map(|record| places.iter().map(|&at| record[at])).collect()
    }

    /// How many records these bytes hold. `None` if that is no whole number.
    pub(super) fn count(&self, name: &str, bytes: &[u8]) -> Option<usize> {
        let size =
            self.arrays.get(name)?.iter().try_fold(0_usize, |sum, column| sum.checked_add(column.1.checked_mul(4)?))?;
        (size > 0 && bytes.len().is_multiple_of(size)).then(|| bytes.len() / size)
    }

    /// Fills zeroed records, as many as `count` gives. A field that the file lacks stays zero. `None` if one has another size.
    pub(super) fn unpack(&self, name: &str, bytes: &[u8], fields: &[Field], words: &mut [u32]) -> Option<()> {
        let (columns, mut start) = (self.arrays.get(name)?, 0);
        let size = columns.iter().map(|column| column.1).sum();
        for (column, count) in columns {
            if let Some(field) = fields.iter().find(|field| field.name == column) {
                let bits = Vec::from_iter(
                    flags(field).into_iter().filter_map(|(name, bit)| Some((*self.flags.get(name)?, bit))),
                );
                let moved = |word: u32, (old, new): (u32, u32)| {
                    (word & old).unbounded_shr(old.trailing_zeros()) << new.trailing_zeros() & new
                };
                let today = |word: u32| bits.iter().map(|bits| moved(word, *bits)).sum();
                (field.words == *count).then_some(())?;
                for (record, stored) in words.chunks_mut(width(fields)).zip(bytes.as_chunks().0.chunks(size)) {
                    for (own, word) in record[field.start..][..*count].iter_mut().zip(&stored[start..]) {
                        *own =
                            if bits.is_empty() { u32::from_le_bytes(*word) } else { today(u32::from_le_bytes(*word)) };
                    }
                }
            }
            start += count;
        }
        Some(())
    }
}
