//! What the window can play: a simulation, or a recording of one.

use super::player::Player;
use super::statistics::Statistics;
use crate::analysis::Tracks;
use crate::error::Result;
use crate::model::layout::Instance;
use crate::output::Chart;
use crate::render::Footage;
use std::borrow::Cow;

/// Where a run is, and where it can go, in steps.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub step: u64,
    /// The least, the furthest that it has got, and the greatest that it may get to.
    pub first: u64,
    pub reached: u64,
    pub last: u64,
    /// Whether it is known to end at `last`; and why, if it failed.
    pub has_end: bool,
    pub failure: Option<String>,
    /// Whether the user has thrown a body, set off a charge or sailed a boat.
    pub is_altered: bool,
    /// What the timeline takes, in bytes.
    pub history: u64,
}

pub(super) trait Playback: Send {
    fn footage(&mut self) -> &mut dyn Footage;
    /// `None` for a recording.
    fn live(&mut self) -> Option<&mut Player>;
    fn place(&self) -> Place;

    fn is_at_end(&self) -> bool;
    /// Whether it is at its goal, which the next three set.
    fn has_arrived(&self) -> bool;
    fn seek(&mut self, step: u64);
    /// A recording goes by frames.
    fn step_by(&mut self, steps: i64);
    /// Moves the goal on by this much wall time.
    fn play(&mut self, seconds: f64, slow: f64);
    /// Goes toward the goal, for a moment.
    fn work(&mut self) -> Result<()>;

    fn statistics(&mut self, selected: Option<u32>, followed: Option<u32>) -> Result<Statistics>;
    fn charts(&self) -> Vec<Chart>;
    fn tracks(&self) -> &Tracks;
    /// As they are drawn.
    fn instances(&mut self) -> Result<Cow<'_, [Instance]>>;
    /// What `--json` prints.
    fn summary(&mut self) -> Result<serde_json::Value>;
}
