//! The one table of a state's arrays. Sorting, the stored sleepers, the hash and checkpoints all work from it, so a new
//! array needs a field in `State` and a row here.

use super::record::{Field, Record};
use super::{Model, State};
use bytemuck::cast_slice;
use rayon::prelude::*;
use std::hash::Hasher;

/// What an array has a record for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Per {
    /// Each body that the state holds, in the order of `poses`; or none, if the scene has no use for it.
    Slot,
    Pair,
    BodyType,
    /// Each body of the scene, by its id; or none.
    Id,
    /// Each body of the scene, for each charge and the wind.
    Source,
}

/// A `Vec` of any record.
pub(crate) trait Array {
    fn fields(&self) -> &'static [Field];
    fn words(&self) -> &[u32];
    fn words_mut(&mut self) -> &mut [u32];
    /// Replaces its records with this many zeroed ones, and gives their words.
    fn reset(&mut self, count: usize) -> &mut [u32];
    /// Appends the records that a like array has in these slots.
    fn append(&mut self, other: &dyn Array, slots: &[u32]);
}

impl<T: Record> Array for Vec<T> {
    fn fields(&self) -> &'static [Field] {
        T::FIELDS
    }

    fn words(&self) -> &[u32] {
        cast_slice(self)
    }

    fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(self)
    }

    fn reset(&mut self, count: usize) -> &mut [u32] {
        *self = bytemuck::zeroed_vec(count);
        self.words_mut()
    }

    fn append(&mut self, other: &dyn Array, slots: &[u32]) {
        if let other @ [_, ..] = cast_slice::<u32, T>(other.words()) {
            self.par_extend(slots.par_iter().map(|&slot| other[slot as usize]));
        }
    }
}

macro_rules! arrays {
    ($($name:literal: $($field:ident).+, $per:ident;)*) => {
        impl State {
            pub(crate) fn arrays(&self) -> impl Iterator<Item = (&'static str, Per, &dyn Array)> {
                [$(($name, Per::$per, &self.$($field).+ as &dyn Array)),*].into_iter()
            }

            pub(crate) fn arrays_mut(&mut self) -> impl Iterator<Item = (&'static str, Per, &mut dyn Array)> {
                [$(($name, Per::$per, &mut self.$($field).+ as &mut dyn Array)),*].into_iter()
            }
        }
    };
}

arrays! {
    "poses": poses, Slot;
    "motions": motions, Slot;
    "accelerations": accelerations, Slot;
    "pairs": pairs, Pair;
    "hits": strikes.hits, BodyType;
    "gauges": strikes.gauges, BodyType;
    "touchdowns": strikes.touchdowns, Id;
    "exposures": exposures, Source;
}

/// The words in a record.
pub(crate) fn width(fields: &[Field]) -> usize {
    fields.iter().map(|field| field.words).sum()
}

impl State {
    /// With no bodies and no pairs.
    pub(crate) fn emptied(&self) -> Self {
        let Self { step, spent, ground_force, .. } = *self;
        Self {
            step,
            spent,
            ground_force,
            strikes: self.strikes.clone(),
            exposures: self.exposures.clone(),
            controller_state: self.controller_state.clone(),
            ..Self::default()
        }
    }

    /// Appends the bodies that another state has in these slots.
    pub(crate) fn append_bodies(&mut self, other: &Self, slots: &[u32]) {
        let arrays = self.arrays_mut().zip(other.arrays()).filter(|(own, _)| own.1 == Per::Slot);
        arrays.for_each(|(own, other)| own.2.append(other.2, slots));
    }

    /// Puts each body of another state in the slot of its id.
    pub(crate) fn update_bodies(&mut self, other: &Self) {
        for (own, new) in self.arrays_mut().zip(other.arrays()).filter(|(own, _)| own.1 == Per::Slot) {
            let (width, words) = (width(new.2.fields()), own.2.words_mut());
            for (record, pose) in new.2.words().chunks(width).zip(&other.poses) {
                words[pose.id as usize * width..][..width].copy_from_slice(record);
            }
        }
    }

    /// Each array's name, fields and words, with those of the controllers.
    pub(crate) fn named<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = (String, &'static [Field], &'a [u32])> {
        let own = self.arrays().map(|(name, _, array)| (name.to_owned(), array.fields(), array.words()));
        own.chain(
            model
                .controllers()
                .map(|each| (format!("memory.{}", each.array), each.fields, &self.controller_state[each.array][..])),
        )
    }

    pub(crate) fn bytes(&self) -> u64 {
        let arrays =
            self.arrays().map(|array| array.2.words()).chain(self.controller_state.values().map(Vec::as_slice));
        arrays.map(|words| size_of_val(words) as u64).sum()
    }

    /// FNV-1a of the values that the run goes on from, where each body is in the slot of its id. The fields are taken in the
    /// order of their names, so the layout of a record does not matter.
    pub(crate) fn hash(&self, model: &Model) -> u64 {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(&self.step.to_le_bytes());
        for (_, fields, words) in self.named(model).filter(|array| !["hits", "gauges"].contains(&&array.0[..])) {
            let mut stored = Vec::from_iter(fields.iter().filter(|field| field.is_stored()));
            stored.sort_by_key(|field| field.name);
            let places = Vec::from_iter(stored.iter().flat_map(|field| field.start..field.start + field.words));
            for record in words.chunks(width(fields)) {
                places.iter().for_each(|&at| hasher.write(&record[at].to_le_bytes()));
            }
        }
        hasher.finish()
    }
}
