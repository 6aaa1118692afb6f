//! Starts a large pile as many copies of a small one that has already tumbled. To tumble a million boxes would take the CPU hours.

use super::{Energy, Simulation};
use crate::error::{InputError, Result};
use crate::model::State;
use crate::model::constants::NONE;
use crate::model::layout::{Pair, Pose};
use glam::DVec3;
use std::sync::Arc;

impl Simulation {
    /// Sets its bodies out on the ground as those of `small` are now, again and again, with room between the copies.
    pub(crate) fn tile_with(&mut self, small: &mut Self) -> Result<()> {
        let (tile, count) = (small.state()?, small.body_count());
        let is_plain = |run: &Self| run.scene.groups.len() == 1 && !run.model.has_loads() && !run.model.has_debris;
        if !(is_plain(self) && is_plain(small) && self.body_count().is_multiple_of(count)) {
            let error =
                InputError::new("the ladder's tumbling scenes must stay one pile, with no other body and no force");
            return Err(error.help("time such a scene by its name, as in `crumple bench collapse --set ...`").into());
        }
        let places = || tile.poses.iter().map(|pose| pose.position(small.model.setup.unit));
        let extent = places().fold(DVec3::MIN, DVec3::max) - places().fold(DVec3::MAX, DVec3::min);
        let (pitch, copies) = (extent + small.scene.groups[0].size * 4.0, self.body_count() / count);
        let (mut state, across) = (
            State { poses: Vec::new(), motions: Vec::new(), pairs: Vec::new(), ..State::clone(&*self.state()?) },
            copies.isqrt(),
        );
        for copy in 0..copies {
            let (first, shift) =
                (copy * count, pitch * DVec3::new((copy / across).into(), 0.0, (copy % across).into()));
            state.poses.extend(tile.poses.iter().zip(places()).map(|(pose, place)| {
                let (cell, offset) = Pose::locate(place + shift, self.model.setup.unit);
                Pose { cell, offset, id: first + pose.id, ..*pose }
            }));
            state.motions.extend(&tile.motions);
            let moved = |slot: u32| if slot == NONE { NONE } else { first + slot };
            state.pairs.extend(tile.pairs.iter().map(|pair| Pair { a: moved(pair.a), b: moved(pair.b), ..*pair }));
        }
        self.opening = Energy::opening(&self.model, &state);
        self.go_on_from(Arc::new(state))
    }
}
