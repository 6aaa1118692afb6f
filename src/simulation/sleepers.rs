//! Keeps the sleepers that are far from any awake body out of the step, and off the device.
//!
//! They stay in a stored state, filed in a coarse grid of blocks. The back end gets a live state: the awake bodies, and
//! every block within two of one. It halts when an awake body's bounds come next to a stored block, and the live state
//! then grows. A block is wider than three sleepers' radii, so each sleeper that an awake body can touch has all its
//! own neighbours with it. The other live sleepers are the rim, and cannot wake.

use super::audit::Audit;
use crate::cpu::padded;
use crate::model::constants::*;
use crate::model::layout::{Motion, Pair, Pose};
use crate::model::{Model, State};
use glam::IVec3;
use std::collections::VecDeque;
use std::sync::Arc;

/// The live state reaches this many blocks past the awake bodies' bounds. One would do, but it would grow too often.
const MARGIN: i32 = 2;
/// The back end is set up again whenever it grows, so it grows by at least one part in this many, as a vector does. That
/// work is then in proportion to the bodies that join.
const GROWTH: usize = 8;
/// The most blocks that a moving body's bounds may cover: one invocation walks them.
const MOST_BLOCKS: f32 = 20_000.0;

pub(super) struct Sleepers {
    model: Arc<Model>,
    /// Every body in the slot of its id, as it was at the split or the last `join`. What is live moves on.
    stored: Arc<State>,
    blocks: Blocks,
    /// Block b has the sleepers `ids[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    ids: Vec<u32>,
    /// Whether each block's sleepers are still left out; and how many of the 27 blocks round each have such sleepers.
    is_stored: Vec<bool>,
    stored_near: Vec<u8>,
    /// The live slot of each id, or NONE.
    slots: Vec<u32>,
    /// The energy of the bodies and pairs that are not live.
    pub left_out: Audit,
}

/// The coarse grid, in position units.
#[derive(Clone, Copy)]
struct Blocks {
    low: IVec3,
    side: i32,
    count: IVec3,
    /// No sleeper reaches further from its cell.
    radius: i32,
}

impl Blocks {
    /// With a border of empty blocks, so that what is outside it is next to no sleeper.
    fn round(cells: impl Iterator<Item = IVec3>, radius: i32, most: usize) -> Self {
        let (low, high) = cells.fold((IVec3::MAX, IVec3::MIN), |(low, high), cell| (low.min(cell), high.max(cell)));
        let count = |side: i32| (high - low) / side + 3;
        let mut side = 3 * radius + 1;
        while count(side).as_dvec3().element_product() > most as f64 {
            side += side / 4 + 1;
        }
        Self { low: low - side, side, count: count(side), radius }
    }

    fn of(&self, cell: IVec3) -> IVec3 {
        (cell - self.low).div_euclid(IVec3::splat(self.side))
    }

    fn index(&self, block: IVec3) -> usize {
        ((block.x * self.count.z + block.z) * self.count.y + block.y) as usize
    }

    /// The blocks of the grid from `first` to `last`.
    fn between(self, first: IVec3, last: IVec3) -> impl Iterator<Item = IVec3> {
        let (first, last) = (first.max(IVec3::ZERO), last.min(self.count - 1));
        (first.x..=last.x).flat_map(move |x| {
            (first.z..=last.z).flat_map(move |z| (first.y..=last.y).map(move |y| IVec3::new(x, y, z)))
        })
    }
}

/// In the step after a body falls asleep its neighbours' forces still change, so it counts as awake. So does a named body,
/// if there are forces that may reach it, and so does one with a joint.
fn is_idle(model: &Model, pose: &Pose) -> bool {
    pose.flags & (ASLEEP | DROWSY) == ASLEEP
        && (model.force_models.is_empty() || !model.body_types[pose.body_type as usize].is(TRACKED))
        && !model.has_joint(pose.id)
}

impl Sleepers {
    /// Gives the live state too. `None` if fewer than `least` bodies sleep, or a moving body is too large for the grid.
    pub(super) fn split(model: &Arc<Model>, stored: &Arc<State>, least: usize) -> Option<(Self, State)> {
        // A back end needs a body, so the first is always live.
        let is_left_out = |pose: &Pose| pose.id > 0 && is_idle(model, pose) && !pose.flags.has(STATIC);
        let sleepers = || stored.poses.iter().filter(|pose| is_left_out(pose));
        let radius = |flag: TypeFlags, present: bool| {
            let body_types = model.body_types.iter().filter(|body_type| body_type.is(flag) == present);
            body_types.map(|body_type| body_type.half.length() / model.setup.unit).fold(0.0, f32::max)
        };
        // Padding makes bounds at most three times as wide as the body, and a block is three radii wide.
        if sleepers().count() < least.max(1)
            || (2.0 * radius(FIXED, false).max(radius(DRIVEN, true)) / radius(SLEEPS, true) + 2.0).powi(3) > MOST_BLOCKS
        {
            return None;
        }
        let blocks =
            Blocks::round(sleepers().map(|pose| pose.cell), radius(SLEEPS, true) as i32 + 3, 4096 + stored.poses.len());
        let total = blocks.count.element_product() as usize;
        let mut starts = vec![0_u32; total + 1];
        sleepers().for_each(|pose| starts[blocks.index(blocks.of(pose.cell))] += 1);
        let is_stored: Vec<bool> = starts[..total].iter().map(|count| *count > 0).collect();
        crate::cpu::scan(&mut starts);
        let mut ids = vec![0; starts[total] as usize];
        for pose in sleepers() {
            let start = &mut starts[blocks.index(blocks.of(pose.cell))];
            *start -= 1;
            ids[*start as usize] = pose.id;
        }
        let mut stored_near = vec![0; total.next_multiple_of(4)];
        for block in blocks.between(IVec3::ZERO, blocks.count).filter(|block| is_stored[blocks.index(*block)]) {
            blocks.between(block - 1, block + 1).for_each(|near| stored_near[blocks.index(near)] += 1);
        }
        let slots = vec![NONE; stored.poses.len()];
        let left_out = Audit::of(model, stored);
        let mut sleepers = Self {
            model: model.clone(),
            stored: stored.clone(),
            blocks,
            starts,
            ids,
            is_stored,
            stored_near,
            slots,
            left_out,
        };
        let mut live = stored.emptied();
        sleepers.add(&mut live, stored.poses.iter().filter(|pose| !is_left_out(pose)).map(|pose| pose.id).collect());
        sleepers.grow_by(0, &mut live, None);
        Some((sleepers, live))
    }

    /// The model for a back end that holds `live`.
    pub(super) fn model(&self, live: &State) -> Arc<Model> {
        let Blocks { low, side, count, .. } = self.blocks;
        Arc::new(self.model.part(live.poses.len() as u32, (low, side, count), self.stored_near.clone()))
    }

    pub(super) fn slot(&self, id: u32) -> u32 {
        self.slots[id as usize]
    }

    pub(super) fn stored(&self) -> &State {
        &self.stored
    }

    /// Brings in the sleepers round each awake body, and round the body `also`, which is about to be woken.
    pub(super) fn grow(&mut self, live: &mut State, also: Option<(Pose, Motion)>) {
        self.grow_by(live.poses.len() / GROWTH, live, also);
    }

    /// If any join, so do those in the blocks beyond, until there are `least`.
    fn grow_by(&mut self, least: usize, live: &mut State, also: Option<(Pose, Motion)>) {
        let (blocks, model, mut joining, mut taken) = (self.blocks, self.model.clone(), Vec::new(), VecDeque::new());
        let awake = live.poses.iter().zip(&live.motions).filter(|(pose, _)| !is_idle(&model, pose));
        let mut take = |first: IVec3, last: IVec3, taken: &mut VecDeque<IVec3>| {
            for block in blocks.between(first, last) {
                let index = blocks.index(block);
                if std::mem::take(&mut self.is_stored[index]) {
                    joining.extend(&self.ids[self.starts[index] as usize..self.starts[index + 1] as usize]);
                    blocks.between(block - 1, block + 1).for_each(|near| self.stored_near[blocks.index(near)] -= 1);
                    taken.push_back(block);
                }
            }
            joining.len()
        };
        let mut count = 0;
        for (pose, motion) in awake.chain(also.iter().map(|(pose, motion)| (pose, motion))) {
            let bounds = padded(&model, 0, pose, motion);
            count = take(blocks.of(bounds.low) - MARGIN, blocks.of(bounds.high) + MARGIN, &mut taken);
        }
        while count < least
            && let Some(block) = taken.pop_front()
        {
            count = take(block - 1, block + 1, &mut taken);
        }
        self.add(live, joining);
        for pose in &mut live.poses {
            let mut near =
                blocks.between(blocks.of(pose.cell - 2 * blocks.radius), blocks.of(pose.cell + 2 * blocks.radius));
            pose.flags = pose.flags & !RIM
                | RIM.when(is_idle(&self.model, pose) && near.any(|block| self.is_stored[blocks.index(block)]));
        }
    }

    /// Adds these bodies, and each stored pair that they complete.
    fn add(&mut self, live: &mut State, mut ids: Vec<u32>) {
        ids.sort_unstable();
        let (stored, first_new, old_pairs) = (&self.stored, live.poses.len() as u32, live.pairs.len());
        (first_new..).zip(&ids).for_each(|(slot, &id)| self.slots[id as usize] = slot);
        live.append_bodies(stored, &ids);
        for (a, pose) in (0..).zip(&live.poses) {
            let own = stored.pairs[stored.pairs.partition_point(|pair| pair.a < pose.id)..]
                .iter()
                .take_while(|pair| pair.a == pose.id);
            for pair in own {
                match self.slots.get(pair.b as usize) {
                    None if a >= first_new => live.pairs.push(Pair { a, ..*pair }),
                    Some(&b) if b != NONE && a.max(b) >= first_new => live.pairs.push(Pair { a, b, ..*pair }),
                    _ => {}
                }
            }
        }
        let joined = live.poses.iter().zip(&live.motions).skip(first_new as usize);
        self.left_out = self.left_out.with_energy(Audit::of_part(&self.model, joined, &live.pairs[old_pairs..]), -1.0);
    }

    /// The whole state, with every body in the slot of its id. It takes the place of the stored one, so unless a
    /// snapshot holds that, there is no second copy.
    pub(super) fn join(&mut self, live: &State) -> Arc<State> {
        let is_live = |id: u32| id == NONE || self.slots[id as usize] != NONE;
        let whole = Arc::make_mut(&mut self.stored);
        whole.pairs.retain(|pair| !(is_live(pair.a) && is_live(pair.b)));
        // The two sorted lists are merged in place, from their ends.
        let mut left_out = whole.pairs.len();
        whole.pairs.reserve_exact(live.pairs.len());
        whole.pairs.resize(left_out + live.pairs.len(), Pair::default());
        for (before, pair) in live.pairs.iter().enumerate().rev() {
            let (a, b) = pair.ids(&live.poses);
            let earlier = whole.pairs[..left_out].partition_point(|stored| (stored.a, stored.b) < (a, b));
            whole.pairs.copy_within(earlier..left_out, earlier + before + 1);
            (whole.pairs[earlier + before], left_out) = (Pair { a, b, ..*pair }, earlier);
        }
        (whole.step, whole.spent, whole.ground_force) = (live.step, live.spent, live.ground_force);
        whole.strikes.clone_from(&live.strikes);
        whole.exposures.clone_from(&live.exposures);
        whole.controller_state.clone_from(&live.controller_state);
        whole.update_bodies(live);
        live.poses.iter().for_each(|pose| whole.poses[pose.id as usize].flags &= !RIM);
        self.stored.clone()
    }
}
