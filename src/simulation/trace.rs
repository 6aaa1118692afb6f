//! The rider's trace, averaged down to about 10 kHz where the step is shorter than that.

use crate::model::layout::Sample;

const SHORTEST_INTERVAL: f64 = 1e-4;

#[derive(Clone, Debug)]
pub(crate) struct Trace {
    /// The time from one sample to the next.
    pub interval: f64,
    pub samples: Vec<Sample>,
    /// The steps in a sample, and how many of them the last sample has so far.
    stride: u32,
    pub(super) filled: u32,
}

impl Trace {
    pub(super) fn new(time_step: f64) -> Self {
        let stride = ((SHORTEST_INTERVAL / time_step * (1.0 + 1e-9)) as u32).max(1);
        Self { interval: time_step * f64::from(stride), samples: Vec::new(), stride, filled: stride }
    }

    pub(super) fn extend(&mut self, steps: Vec<Sample>) {
        for step in steps {
            match self.samples.last_mut().filter(|_| self.filled < self.stride) {
                Some(mean) => {
                    self.filled += 1;
                    mean.acceleration += (step.acceleration - mean.acceleration) / self.filled as f32;
                    mean.upright += (step.upright - mean.upright) / self.filled as f32;
                    mean.flags |= step.flags;
                }
                None => {
                    self.filled = 1;
                    self.samples.push(step);
                }
            }
        }
    }
}
