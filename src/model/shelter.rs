//! The charges and the wind, from which bodies shelter each other, and the steps before which that is worked out.

use super::Model;
use super::constants::SOUND_SPEED;
use super::layout::{Exposure, Source};
use glam::Vec3;
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Shelter {
    pub source: Source,
    /// The steps in which it may reach a body.
    pub steps: Range<u32>,
    /// Exposures to it are worked out at the first of those, and again after each so many.
    pub interval: u32,
}

impl Shelter {
    /// The first step, from this one on, before which it is due.
    fn due_from(&self, step: u32) -> Option<u32> {
        let since = step.saturating_sub(self.steps.start).checked_next_multiple_of(self.interval)?;
        self.steps.start.checked_add(since).filter(|due| *due < self.steps.end)
    }

    /// With its front where it is at this step.
    pub(crate) fn source_at(&self, step: u32, model: &Model) -> Source {
        let time = step.saturating_sub(self.steps.start) as f32 * model.world.time_step;
        Source { front: SOUND_SPEED * time, ..self.source }
    }
}

impl Exposure {
    /// Until it has been worked out.
    pub(crate) const OPEN: Self = Self { push: Vec3::X, nearest_seen: 0.0, twist: Vec3::ZERO, nearest: 0.0 };
}

impl Model {
    pub(crate) fn shelters(&self) -> impl Iterator<Item = &Shelter> {
        self.force_models.iter().flat_map(|force_model| force_model.shelters())
    }

    /// How many a state has: one for each body, for each source.
    pub(crate) fn exposures(&self) -> usize {
        self.shelters().count() * self.scene_bodies as usize
    }

    pub(crate) fn next_shelter(&self, from_step: u32) -> Option<u32> {
        self.shelters().filter_map(|shelter| shelter.due_from(from_step)).min()
    }

    /// The sources that are due before this step. All that are acting are, if there are bodies whose exposures are not known.
    pub(crate) fn sources_due(&self, step: u32, has_new_bodies: bool) -> Vec<Source> {
        let is_due = |shelter: &&Shelter| {
            shelter.due_from(step) == Some(step) || has_new_bodies && shelter.steps.contains(&step)
        };
        self.shelters().filter(is_due).map(|shelter| shelter.source_at(step, self)).collect()
    }
}
