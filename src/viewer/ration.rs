//! Holds a job to a share of the wall time, whatever the size of the scene.

use std::time::{Duration, Instant};

pub(super) struct Ration {
    share: f64,
    least_rest: Duration,
    due: Instant,
}

impl Ration {
    pub(super) fn new(share: f64, least_rest: Duration) -> Self {
        Self { share, least_rest, due: Instant::now() }
    }

    pub(super) fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub(super) fn spent_since(&mut self, started: Instant) {
        self.due = Instant::now() + started.elapsed().mul_f64(self.share.recip() - 1.0).max(self.least_rest);
    }
}
