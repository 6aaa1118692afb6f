//! Sends several worlds to the device, and reads each back as if it had run alone.

use super::Features;
use super::control::Status;
use super::{Gpu, buffers};
use crate::error::Result;
use crate::model::constants::NONE;
use crate::model::layout::{Contact, Hits, Motion, Pair, Pose};
use crate::model::{Joined, Model, Share, State, Strikes, Totals};
use std::mem::offset_of;
use std::sync::Arc;

/// Worlds may be joined only if this is the same for them: their shaders then do the same arithmetic.
pub(crate) fn likeness(model: &Model) -> (u32, u64) {
    (model.setup.unit.to_bits(), Features::of(model).arithmetic())
}

type Records = (Vec<Pair>, Vec<Contact>);

const TOTALS_AT: usize = offset_of!(Status, spent) / size_of::<i64>();

impl Gpu {
    /// Gives where each world lies.
    pub(crate) fn restore_worlds(&mut self, Joined { model, state, totals, shares }: Joined) -> Result<Vec<Share>> {
        self.restore(Arc::new(model), &state)?;
        self.write(buffers::TOTALS, TOTALS_AT, totals.as_flattened())?;
        Ok(shares)
    }

    pub(crate) fn world_states(&mut self, shares: &[Share]) -> Result<Vec<State>> {
        let (bodies, count) = (self.model.setup.bodies as usize, self.pair_count());
        let (poses, motions): (Vec<Pose>, Vec<Motion>) =
            (self.read(buffers::POSES, bodies)?, self.read(buffers::MOTIONS, bodies)?);
        let hits: Vec<Hits> = self.read(buffers::HITS, self.model.body_types.len())?;
        let gauges = self.read(buffers::GAUGES, Strikes::lengths(&self.model)[1])?;
        let words: Vec<i64> = self.read(buffers::TOTALS, TOTALS_AT + shares.len() * Totals::default().len())?;
        let mut records: Vec<Records> = vec![Default::default(); shares.len()];
        for (pair, contact) in self.read(buffers::PAIRS, count)?.into_iter().zip(self.read(buffers::CONTACTS, count)?) {
            let world = shares.partition_point(|share| share.slots.end <= pair.a);
            let first = shares[world].slots.start;
            records[world].0.push(Pair {
                a: pair.a - first,
                b: if pair.b == NONE { NONE } else { pair.b - first },
                ..pair
            });
            records[world].1.push(contact);
        }
        let state = |((Share { slots, body_types }, (pairs, contacts)), spent): ((&Share, Records), &Totals)| {
            let own = slots.start as usize..slots.end as usize;
            let mut state = State {
                step: self.step,
                poses: poses[own.clone()]
                    .iter()
                    .map(|pose| Pose { body_type: pose.body_type - body_types.start, ..*pose })
                    .collect(),
                motions: motions[own].to_vec(),
                spent: *spent,
                strikes: Strikes {
                    hits: hits[body_types.start as usize..body_types.end as usize].to_vec(),
                    gauges: gauges.get(body_types.start as usize..body_types.end as usize).unwrap_or_default().to_vec(),
                    touchdowns: Vec::new(),
                },
                ..State::default()
            };
            state.set_contacts(pairs.len(), |index| pairs[index], &contacts);
            state
        };
        Ok(shares.iter().zip(records).zip(words[TOTALS_AT..].as_chunks().0).map(state).collect())
    }
}
