//! How often the host records a search for pairs. It cannot know in which steps one will be due.

use super::STEPS_TO_A_SUBMISSION;

/// The recent mean of the steps from one search to the next.
#[derive(Clone, Copy)]
pub(super) struct Cadence(f64);

impl Default for Cadence {
    fn default() -> Self {
        Self(16.0)
    }
}

impl Cadence {
    pub(super) fn note(&mut self, steps: f64, searches: u32) {
        self.0 = (self.0 + steps) / (1.0 + f64::from(searches));
    }

    /// For a search and a step of so many dispatches. A search recorded every k steps costs search / k empty dispatches a
    /// step, and waiting for it costs step * k / 2 in each interval. This k makes the sum least.
    pub(super) fn spacing(self, search: usize, step: usize) -> u32 {
        let spacing = (2.0 * self.0 * search as f64 / step as f64).sqrt();
        (spacing.min(self.0) as u32).clamp(1, STEPS_TO_A_SUBMISSION)
    }
}
