//! `crumple run`.

use super::common::{Common, inputs, within};
use super::record::{MaybeRecording, Record};
use super::terminal::{Progress, note, print, warn};
use super::{report, signals};
use crate::analysis::Summary;
use crate::error::{InputError, Result};
use crate::output::{Destinations, Recorder};
use crate::overwrite;
use crate::scenario::units::{Dimension, quantity};
use crate::simulation::{Backend, Simulation, check_signature};
use crate::whole_file::WholeFile;
use clap::Args;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The wall time between updates of the progress bar, in seconds.
const UPDATE_SECONDS: f64 = 0.2;

#[derive(Args)]
#[command(
    group = clap::ArgGroup::new("frames").multiple(true),
    after_help = "Examples:\n  crumple run stunt --set rider.mass=\"200 kg\" --set pile.0.count=[60,8,8] --out results\n  \
                        crumple run stunt --export landing.pvd --export landing.usda --fps 60\n  \
                        crumple run collapse --record collapse.rec\n  \
                        crumple run million-boxes --checkpoint big.ckpt\n  \
                        crumple run million-boxes --resume big.ckpt --checkpoint big.ckpt --set world.duration=1"
)]
pub(super) struct Run {
    /// A TOML file, or a built-in name
    scenario: PathBuf,
    #[command(flatten)]
    common: Common,
    /// Where the step runs
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
    /// Write summary.json, tables and plots in this folder; with a rider, report.html too
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write contacts.csv in that folder too, with each pair that touches at the end
    #[arg(long, requires = "out")]
    contacts: bool,
    /// Write every body in each frame: a .pvd for ParaView, a .usda for Blender and Houdini, or a .dump for OVITO. Give it again for more
    #[arg(long, value_name = "FILE", group = "frames")]
    export: Vec<PathBuf>,
    #[command(flatten)]
    record: Record,
    /// The exported or recorded frames in each simulated second
    #[arg(long, default_value = "25", requires = "frames", value_parser = |text: &str| within(text, Dimension::Number, [1e-3, 1e9]))]
    fps: f64,
    /// Save the state in this file at the end, now and then, and on Ctrl-C
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// The wall time between checkpoints
    #[arg(long, value_name = "TIME", default_value = "60 s", requires = "checkpoint", value_parser = |text: &str| within(text, Dimension::Time, [0.0, 1e9]))]
    checkpoint_every: f64,
    /// Go on from this checkpoint, to world.duration
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

impl Run {
    /// So that a slip of the hand loses nothing.
    fn check_files(&self, inputs: &[&Path]) -> Result<()> {
        self.resume.iter().try_for_each(|path| check_signature(path))?;
        self.export.iter().chain(&self.checkpoint).try_for_each(|path| overwrite::check_named(path, inputs))?;
        if let Some(path) = &self.checkpoint {
            let ends = ["toml", "csv", "json", "svg", "html", "pvd", "usd", "usda", "dump", "rec"];
            if path.extension().is_some_and(|end| ends.iter().any(|other| end.eq_ignore_ascii_case(other))) {
                let cause = format!("--checkpoint {} names a file of another sort", path.display());
                return Err(InputError::new(cause).help("give a new name that ends in .ckpt").into());
            }
            let is_resumed = self.resume.as_ref().is_some_and(|from| overwrite::is_same_file(from, path));
            if !is_resumed && path.metadata().is_ok_and(|facts| facts.is_file() && facts.len() > 0) {
                let resume = format!("to go on from it, add --resume {}; or give another name", path.display());
                match check_signature(path) {
                    Ok(()) => overwrite::refuse(path, "is a checkpoint that this run does not resume from", &resume)?,
                    Err(_) => overwrite::refuse(path, "is a file of another sort", "give a new name")?,
                }
            }
            WholeFile::at(path)?;
        }
        Ok(())
    }

    /// False if it was interrupted.
    pub(super) fn run(&self, json: bool) -> Result<bool> {
        let scenario = self.common.load(&self.scenario)?;
        let mut inputs = inputs(&self.scenario, &scenario);
        inputs.extend(self.common.materials.as_deref());
        self.check_files(&inputs)?;
        inputs.extend(self.resume.as_deref());
        let (folder, checkpoint) = (self.out.as_deref(), self.checkpoint.as_deref());
        let to = Destinations { folder, contacts: self.contacts, exports: &self.export, rate: self.fps, checkpoint };
        let options = self.backend.options(self.common.threads);
        let vet = |compiled: &_| {
            to.check(compiled, &inputs).and_then(|()| self.record.check(self.fps, compiled, self.resume.is_some()))
        };
        let mut simulation = Simulation::vetted(&scenario, &options, None, vet)?;
        let (mut recorder, notes) = Recorder::start(to, self.resume.as_deref(), &mut simulation)?;
        let early = simulation.warnings();
        early.iter().for_each(warn);
        notes.iter().for_each(|text| note("note", text));
        if simulation.is_finished() {
            let (time, help) = (quantity(simulation.time(), "s"), "to go on, change `world.duration` or `until`");
            note("note", format!("the checkpoint is at {time}, where the run ends; {help}"));
        }
        let mut recording = self.record.start(self.fps, &mut simulation)?;
        let ended = self.drive(&mut simulation, &mut recorder, &mut recording);
        let summary = match ended.and_then(|has_ended| has_ended.then(|| Summary::of(&mut simulation)).transpose()) {
            Ok(Some(summary)) => summary,
            cut_short => {
                recording.cut_short(&mut simulation, cut_short.as_ref().err());
                return cut_short.map(|_| false);
            }
        };
        summary.warnings.iter().filter(|warning| !early.contains(warning)).for_each(warn);
        // The result is printed even if it cannot be saved.
        let saved = recorder.finish(&mut simulation, &summary).and(recording.finish(&mut simulation, &summary));
        print(json, &summary, |summary| report::result(summary, &simulation))?;
        saved.map(|()| true)
    }

    /// Runs to the end, showing progress and recording what is asked for. False if it was interrupted.
    fn drive(
        &self,
        simulation: &mut Simulation,
        recorder: &mut Recorder,
        recording: &mut MaybeRecording,
    ) -> Result<bool> {
        let mut progress =
            Progress::new(format!("{} on {}", report::bodies(simulation.body_count()), report::engine(simulation)));
        let (mut stride, mut saved) = (4, Instant::now());
        if self.checkpoint.is_some() || recording.is_on() {
            signals::heed();
        }
        loop {
            recorder.record(simulation)?;
            recording.record(simulation)?;
            if simulation.is_finished() {
                return Ok(true);
            }
            let stops = signals::is_asked_to_stop();
            if let Some(path) =
                self.checkpoint.as_ref().filter(|_| stops || saved.elapsed().as_secs_f64() >= self.checkpoint_every)
            {
                if stops {
                    note("\nnote", "saving the checkpoint; Ctrl-C again gives that up");
                }
                recorder.save_checkpoint(simulation)?;
                saved = Instant::now();
                if stops {
                    drop(progress);
                    let time = quantity(simulation.time(), "s");
                    let help = format!("to go on, give the same command with --resume {}", path.display());
                    note("error", format!("interrupted at {time}, which is saved\n  help: {help}"));
                    return Ok(false);
                }
            }
            if stops {
                note("\nerror", format!("interrupted at {}", quantity(simulation.time(), "s")));
                return Ok(false);
            }
            let steps = stride.min(recorder.steps_to_next(simulation)).min(recording.steps_to_next(simulation));
            let started = Instant::now();
            simulation.run_for(steps)?;
            stride = ((UPDATE_SECONDS * steps as f64 / started.elapsed().as_secs_f64()) as u64)
                .clamp(1, 4 * stride.min(1 << 20));
            progress.set(simulation.step() as f64 / simulation.total_steps() as f64);
        }
    }
}
