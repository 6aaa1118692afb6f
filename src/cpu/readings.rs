//! For each body: its load, and whether it sleeps, at the index of its id.

use crate::model::constants::{ASLEEP, CRUSHABLE, DRIVEN, FIXED, NONE, STATIC, TILED};
use crate::model::layout::{Reading, zeroed};
use crate::model::{Model, State};

pub(crate) fn readings(model: &Model, state: &State) -> Vec<Reading> {
    let mut readings: Vec<Reading> = zeroed(state.poses.len());
    for pose in &state.poses {
        readings[pose.id as usize].flags =
            (model.body_types[pose.body_type as usize].flags & (CRUSHABLE | FIXED | DRIVEN | TILED)).bits()
                | (pose.flags & ASLEEP.when(!pose.flags.has(STATIC))).bits();
    }
    for pair in &state.pairs {
        let (a, b) = pair.ids(&state.poses);
        [a, b].into_iter().filter(|id| *id != NONE).for_each(|id| readings[id as usize].load += 0.5 * pair.elastic);
    }
    readings
}
