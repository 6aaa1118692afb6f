//! `crumple run --record`.

use super::terminal::note;
use crate::analysis::Summary;
use crate::error::{Error, Result};
use crate::output::recording::Recording;
use crate::simulation::{Compiled, Simulation};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Record {
    /// Keep the frames in this .rec file, which `crumple view` and `crumple render` play from any side
    #[arg(long, value_name = "FILE", group = "frames")]
    record: Option<PathBuf>,
    /// Keep the strongest contact forces in the recording too
    #[arg(long, requires = "record")]
    forces: bool,
}

pub(super) struct MaybeRecording(Option<Recording>);

impl Record {
    pub(super) fn check(&self, rate: f64, compiled: &Compiled, resumes: bool) -> Result<()> {
        self.record.iter().try_for_each(|path| Recording::check(path, rate, compiled, resumes))
    }

    pub(super) fn start(&self, rate: f64, simulation: &mut Simulation) -> Result<MaybeRecording> {
        self.record
            .as_ref()
            .map(|path| Recording::create(path, rate, self.forces, simulation))
            .transpose()
            .map(MaybeRecording)
    }
}

impl MaybeRecording {
    pub(super) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(super) fn record(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.0.iter_mut().try_for_each(|recording| recording.record(simulation))
    }

    pub(super) fn steps_to_next(&self, simulation: &Simulation) -> u64 {
        self.0.as_ref().map_or(u64::MAX, |recording| recording.due().saturating_sub(simulation.step()).max(1))
    }

    pub(super) fn finish(self, simulation: &mut Simulation, summary: &Summary) -> Result<()> {
        self.0.map_or(Ok(()), |recording| recording.finish(simulation, Ok(summary)))
    }

    /// Keeps the frames of a run that has failed, or with no error has been interrupted.
    pub(super) fn cut_short(self, simulation: &mut Simulation, error: Option<&Error>) {
        // After a failed write, the recording itself may be broken.
        let Some(recording) = self.0.filter(|_| !matches!(error, Some(Error::Write { .. }))) else { return };
        let cause = error.map_or("it was interrupted".to_owned(), |error| error.to_string().lines().take(1).collect());
        match recording.finish(simulation, Err(format!("This run has no result: {cause}."))) {
            Ok(()) => note("note", "the recording has the frames so far"),
            Err(error) => note("error", error),
        }
    }
}
