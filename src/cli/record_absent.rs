//! What stands for `record.rs` in a build that cannot draw, and so has no `--record`.

use crate::analysis::Summary;
use crate::error::{Error, Result};
use crate::simulation::{Compiled, Simulation};

#[derive(clap::Args)]
pub(super) struct Record {}

pub(super) struct MaybeRecording;

impl Record {
    pub(super) fn check(&self, _: f64, _: &Compiled, _: bool) -> Result<()> {
        Ok(())
    }

    pub(super) fn start(&self, _: f64, _: &mut Simulation) -> Result<MaybeRecording> {
        Ok(MaybeRecording)
    }
}

impl MaybeRecording {
    pub(super) fn is_on(&self) -> bool {
        false
    }

    pub(super) fn record(&mut self, _: &mut Simulation) -> Result<()> {
        Ok(())
    }

    pub(super) fn steps_to_next(&self, _: &Simulation) -> u64 {
        u64::MAX
    }

    pub(super) fn finish(self, _: &mut Simulation, _: &Summary) -> Result<()> {
        Ok(())
    }

    pub(super) fn cut_short(self, _: &mut Simulation, _: Option<&Error>) {}
}
