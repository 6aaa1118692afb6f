//! Several worlds as one model and one state, for one set of buffers.
//!
//! Each world has a run of slots, of body types and of chunks, and a table of pair coefficients. Its ids stay its own,
//! since they fix the order of its sums. The worlds take their steps together, each of its own length.

use super::constants::NONE;
use super::layout::{BodyType, Pair, PairCoefficients, Setup, World};
use super::{Model, State, Totals, grid};
use std::ops::Range;

/// Where one world lies in the joined arrays.
#[derive(Clone, Debug)]
pub(crate) struct Share {
    pub slots: Range<u32>,
    pub body_types: Range<u32>,
}

pub(crate) struct Joined {
    pub model: Model,
    /// Its totals are the first world's.
    pub state: State,
    pub totals: Vec<Totals>,
    pub shares: Vec<Share>,
}

impl Joined {
    /// They must be at one step, have one position unit, and have no force models.
    pub(crate) fn new(worlds: &[(&Model, State)]) -> Self {
        let first = worlds[0].0;
        let materials = worlds.iter().map(|(model, _)| model.setup.materials).max().unwrap_or(1);
        let cell_size = worlds.iter().map(|(model, _)| model.setup.cell_size).min().unwrap_or(1);
        let mut state = State { step: worlds[0].1.step, spent: worlds[0].1.spent, ..State::default() };
        let (mut body_types, mut pair_table, mut each_world, mut shares, mut chunks) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), 0);
        for (world, (model, own)) in (0..).zip(worlds) {
            let (first_slot, first_type) = (state.poses.len() as u32, body_types.len() as u32);
            let shifted = |index: u32, by: u32| if index == NONE { NONE } else { index + by };
            body_types.extend(model.body_types.iter().map(|body_type| BodyType {
                world,
                first_chunk: body_type.first_chunk + chunks,
                ..*body_type
            }));
            chunks += model.setup.chunks;
            let rows = model.pair_table.chunks(model.setup.materials as usize);
            for row in rows.chain(std::iter::repeat(&[][..])).take(materials as usize) {
                pair_table.extend(
                    row.iter().copied().chain(std::iter::repeat(PairCoefficients::default())).take(materials as usize),
                );
            }
            each_world.push(World { ground: shifted(model.world.ground, first_type), ..model.world });
            state.append_bodies(own, &Vec::from_iter(0..own.poses.len() as u32));
            state.poses[first_slot as usize..].iter_mut().for_each(|pose| pose.body_type += first_type);
            state.pairs.extend(own.pairs.iter().map(|pair| Pair {
                a: pair.a + first_slot,
                b: shifted(pair.b, first_slot),
                ..*pair
            }));
            state.strikes.hits.extend(&own.strikes.hits);
            state.strikes.gauges.extend(&own.strikes.gauges);
            shares.push(Share {
                slots: first_slot..state.poses.len() as u32,
                body_types: first_type..body_types.len() as u32,
            });
        }
        let bodies = state.poses.len() as u32;
        let setup = Setup { bodies, buckets: grid::buckets(bodies), chunks, materials, cell_size, ..first.setup };
        let model = Model {
            setup,
            body_types,
            pair_table,
            world: each_world.remove(0),
            further_worlds: each_world,
            ..first.clone()
        };
        Self { model, state, totals: worlds.iter().map(|world| world.1.spent).collect(), shares }
    }
}
