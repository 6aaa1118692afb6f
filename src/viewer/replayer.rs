//! A recording that can be played, paused and wound back.

use super::playback::{Place, Playback};
use super::player::Player;
use super::statistics::Statistics;
use crate::analysis::Tracks;
use crate::error::{InputError, Result};
use crate::model::layout::Instance;
use crate::output::Chart;
use crate::output::recording::Replay;
use crate::render::Footage;
use std::borrow::Cow;

pub(super) struct Replayer {
    replay: Replay,
    /// The step that the clock has got to. The nearest frame is on show, so a slow machine skips frames and keeps the pace.
    goal: f64,
    shown: u64,
}

impl Replayer {
    pub(super) fn new(replay: Replay) -> Self {
        Self { goal: replay.step_after(0) as f64, shown: replay.step_after(0), replay }
    }

    fn go(&mut self, step: f64) {
        self.goal = step.clamp(self.replay.step_after(isize::MIN) as f64, self.replay.step_after(isize::MAX) as f64);
        self.replay.seek(self.goal as u64);
    }
}

impl Playback for Replayer {
    fn footage(&mut self) -> &mut dyn Footage {
        &mut self.replay
    }

    fn live(&mut self) -> Option<&mut Player> {
        None
    }

    fn place(&self) -> Place {
        let [first, step, last] = [isize::MIN, 0, isize::MAX].map(|frames| self.replay.step_after(frames));
        Place { step, first, reached: last, last, has_end: true, ..Place::default() }
    }

    fn is_at_end(&self) -> bool {
        self.shown == self.replay.step_after(isize::MAX)
    }

    fn has_arrived(&self) -> bool {
        self.shown == self.replay.step_after(0)
    }

    fn seek(&mut self, step: u64) {
        self.go(step as f64);
    }

    fn step_by(&mut self, frames: i64) {
        self.seek(self.replay.step_after(frames as isize));
    }

    fn play(&mut self, seconds: f64, slow: f64) {
        self.go(self.goal + seconds / (slow * self.replay.facts().time_step));
    }

    fn work(&mut self) -> Result<()> {
        self.shown = self.replay.step_after(0);
        Ok(())
    }

    fn statistics(&mut self, selected: Option<u32>, followed: Option<u32>) -> Result<Statistics> {
        Statistics::of_replay(&mut self.replay, selected, followed)
    }

    fn charts(&self) -> Vec<Chart> {
        self.replay.charts().to_vec()
    }

    fn tracks(&self) -> &Tracks {
        self.replay.tracks()
    }

    fn instances(&mut self) -> Result<Cow<'_, [Instance]>> {
        Ok(Cow::Borrowed(&self.replay.instances))
    }

    fn summary(&mut self) -> Result<serde_json::Value> {
        let summary = Some(self.replay.ending().summary.clone()).filter(|summary| !summary.is_null());
        Ok(summary.ok_or_else(|| InputError::new("the recorded run did not get to its end, and has no summary"))?)
    }
}
