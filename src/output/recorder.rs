//! Records a run as it goes: into its folder, its exports, its checkpoint and that checkpoint's history.

use super::export::Export;
use super::folder::{Folder, track_interval};
use super::history::{Entry, History, Past};
use crate::analysis::Summary;
use crate::error::Result;
use crate::overwrite;
use crate::scenario::units::quantity;
use crate::simulation::{Compiled, Simulation};
use crate::whole_file::WholeFile;
use std::path::{Path, PathBuf};

/// The files that a command names.
#[derive(Clone, Copy)]
pub(crate) struct Destinations<'a> {
    pub folder: Option<&'a Path>,
    /// Whether that gets `contacts.csv`.
    pub contacts: bool,
    pub exports: &'a [PathBuf],
    /// Exported frames in a simulated second.
    pub rate: f64,
    pub checkpoint: Option<&'a Path>,
}

impl Destinations<'_> {
    /// Refuses what is past a limit, or would replace what it may not.
    pub(crate) fn check(&self, compiled: &Compiled, inputs: &[&Path]) -> Result<()> {
        Export::check(self.exports, self.rate, &compiled.scene, &compiled.model)?;
        self.checkpoint.map_or(Ok(()), History::check)?;
        self.folder.map_or(Ok(()), |folder| Folder::check(folder, self.contacts, compiled, inputs))
    }
}

pub(crate) struct Recorder<'a> {
    to: Destinations<'a>,
    folder: Option<Folder>,
    export: Option<Export>,
    history: Option<History>,
}

impl<'a> Recorder<'a> {
    /// With `resume`, the simulation goes to that checkpoint, and the results begin with what was recorded before it.
    /// Gives notes on what they lack.
    pub(crate) fn start(
        to: Destinations<'a>,
        resume: Option<&Path>,
        simulation: &mut Simulation,
    ) -> Result<(Self, Vec<String>)> {
        let bookmark = resume.map(|path| simulation.resume_with_attachment(path)).transpose()?.flatten();
        let bookmark = bookmark.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let past = resume.zip(bookmark).and_then(|(path, bookmark)| Past::find(path, bookmark));
        let export = (!to.exports.is_empty()).then(|| Export::create(to.exports, to.rate, simulation)).transpose()?;
        let folder = to.folder.map(|folder| Folder::create(folder, to.contacts, simulation)).transpose()?;
        let mut recorder = Self { to, folder, export, history: None };

        // When each command began, and whether it recorded tracks and frames.
        let (now, mut starts) = (simulation.time(), Vec::new());
        past.iter().try_for_each(|past| {
            past.replay(|entry| {
                if let Entry::Start { time, tracks, frames } = entry {
                    starts.push((time, [tracks, frames]));
                }
                recorder.add(entry)
            })
        })?;
        let mut entries = Vec::new();
        let mut rows = None;
        if past.is_none() && now > 0.0 {
            rows = to.folder.map(|folder| Folder::earlier_tracks(folder, simulation)).transpose()?.flatten();
            starts.push((0.0, [rows.is_some(), false]));
            entries.push(Entry::Start { time: 0.0, tracks: rows.is_some(), frames: false });
        }
        // A frame stands for a time within half a step of its own.
        let has = [0, 1].map(|part| starts.iter().any(|start| start.1[part]));
        recorder.protect_earlier(has, now - 0.75 * simulation.time_step())?;

        let (tracks, frames) = (recorder.folder.is_some(), recorder.export.is_some());
        let checkpoint = to.checkpoint.filter(|_| tracks || frames || past.is_some());
        recorder.history = checkpoint.map(|path| History::create(path, past.as_ref())).transpose()?;
        let entries = entries.into_iter().chain(rows.into_iter().flatten());
        entries.chain([Entry::Start { time: now, tracks, frames }]).try_for_each(|entry| recorder.add(entry))?;

        let mut notes = Vec::new();
        for (&(start, had), end) in starts.iter().zip(starts.iter().skip(1).map(|next| next.0).chain([now])) {
            let lacking = [(tracks && !had[0], "tracks"), (frames && !had[1], "exported frames")];
            let (from, to) = (quantity(start, "s"), quantity(end, "s"));
            let note = |(_, what)| format!("there are no {what} from {from} to {to}: none is kept with the checkpoint");
            notes.extend(lacking.into_iter().filter(|part| part.0 && start < end).map(note));
        }
        Ok((recorder, notes))
    }

    /// A resumed run that has no earlier tracks or frames must not replace a file that has.
    fn protect_earlier(&self, [has_tracks, has_frames]: [bool; 2], before: f64) -> Result<()> {
        let tracks = self.to.folder.filter(|_| !has_tracks).map(Folder::tracks_and_start);
        let exports = self.to.exports.iter().filter(|_| !has_frames).map(|path| (path.clone(), Export::start(path)));
        let mut earlier = tracks.into_iter().chain(exports).filter(|file| file.1.is_some_and(|at| at < before));
        earlier.try_for_each(|(path, _)| {
            let which = "begins before the checkpoint, whose history lacks that part";
            overwrite::refuse(&path, which, "write under another name")
        })
    }

    fn add(&mut self, entry: Entry) -> Result<()> {
        self.history.iter_mut().try_for_each(|history| history.add(&entry))?;
        match entry {
            Entry::Exported(time, frame) => self.export.as_mut().map_or(Ok(()), |export| export.add(time, frame)),
            entry => self.folder.as_mut().map_or(Ok(()), |folder| folder.add(entry)),
        }
    }

    /// Records what is due at this step.
    pub(crate) fn record(&mut self, simulation: &mut Simulation) -> Result<()> {
        let tracked = self.folder.as_mut().map(|folder| folder.take(simulation)).transpose()?;
        let exported = self.export.as_mut().map(|export| export.take(simulation)).transpose()?;
        tracked.into_iter().flatten().chain(exported.flatten()).try_for_each(|entry| self.add(entry))
    }

    /// The steps until something is next due.
    pub(crate) fn steps_to_next(&self, simulation: &Simulation) -> u64 {
        let step = simulation.step();
        let interval = track_interval(&simulation.plan, simulation.time_step());
        let row = self.folder.as_ref().map(|_| (step + 1).next_multiple_of(interval));
        let frame = self.export.as_ref().map(|export| export.due(simulation));
        row.into_iter().chain(frame).min().map_or(u64::MAX, |due| due.saturating_sub(step).max(1))
    }

    pub(crate) fn save_checkpoint(&mut self, simulation: &mut Simulation) -> Result<()> {
        let Some(path) = self.to.checkpoint else { return Ok(()) };
        let bookmark = self.history.as_mut().map(History::bookmark).transpose()?;
        let bookmark = bookmark.and_then(|bookmark| serde_json::to_vec(&bookmark).ok());
        let checkpoint = simulation.write_checkpoint(path, bookmark.as_deref())?;
        let history = self.history.as_mut().and_then(|history| history.unnamed.take());
        WholeFile::commit_all(history.into_iter().chain([checkpoint]))
    }

    /// Each is saved even if another cannot be.
    pub(crate) fn finish(mut self, simulation: &mut Simulation, summary: &Summary) -> Result<()> {
        let saved = [
            self.save_checkpoint(simulation),
            self.folder.map_or(Ok(()), |folder| folder.finish(simulation, summary)),
            self.export.map_or(Ok(()), |export| export.finish(simulation)),
        ];
        saved.into_iter().collect()
    }
}
