//! The scenario under edit: opening, applying, saving and reloading it. A wrong document leaves the scene as it is.

use super::dialog::{Dialog, Purpose};
use super::fields::{Change, Fields};
use super::worker::{Command, Run, Source, Worker};
use super::{BAD, Bell, Opening};
use crate::error::Error;
use crate::output::recording::is_recording;
use crate::scenario::inspector::{Implied, Inspector};
use crate::scenario::{Document, Scenario};
use crate::whole_file::write_file;
use egui::{ComboBox, Key, ScrollArea, TextEdit, Ui};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Default)]
pub(super) struct Editor {
    document: Document,
    /// The document that the scene was made from; and those sent since, by their numbers.
    running: Option<Document>,
    sent: BTreeMap<u64, Document>,
    last_sent: u64,
    /// The number of the last recording that was sent.
    last_recording: Option<u64>,
    /// The other scenarios that have been open, with their edits.
    shelf: BTreeMap<PathBuf, Document>,
    implied: Implied,
    inspector: Inspector,
    fields: Fields,
    /// What is wrong with the document, and the key that was last changed, where that is shown.
    problem: Option<String>,
    changed: Option<String>,
    /// Of the last opening or saving; and whether it failed.
    notice: Option<(String, bool)>,
    /// Where Save writes. It is empty for a built-in scenario.
    path: String,
    dialog: Dialog,
    bell: Option<Bell>,
    /// What is on show in the document's place.
    recording: Option<PathBuf>,
    wants_saving: bool,
    /// The file that it offers to replace.
    doomed: Option<PathBuf>,
    /// The file's time and length when it was last read.
    stamp: Option<(SystemTime, u64)>,
    pub wants_finding: bool,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let facts = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?;
    Some((facts.modified().ok()?, facts.len()))
}

/// Without a place, as it is shown in its place.
fn in_place(error: &Error) -> String {
    match error {
        Error::Input(error) => error.help.iter().fold(error.cause.clone(), |cause, help| format!("{cause}\n{help}")),
        other => other.to_string(),
    }
}

impl Editor {
    pub(super) fn new(opening: Opening, worker: &Worker, bell: &Bell) -> Self {
        let mut editor = Self { bell: Some(bell.clone()), ..Self::default() };
        match opening {
            Opening::Scenario(document) => {
                editor.take_up(*document);
                editor.submit(worker);
            }
            Opening::Recording(path) => {
                editor.open(&path, None, worker);
                editor.recording = Some(path);
            }
        }
        editor
    }

    pub(super) fn name(&self) -> String {
        if let Some(path) = &self.recording {
            return path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
        }
        let name = self.document.origin.file_name().unwrap_or_default().to_string_lossy();
        format!("{}{}", name.replace(char::is_control, " "), if self.document.is_edited() { "*" } else { "" })
    }

    /// The scenarios with edits that are not saved, whether on show or shelved.
    pub(super) fn unsaved(&self) -> impl Iterator<Item = &Path> {
        let all = [&self.document].into_iter().chain(self.shelf.values());
        all.filter(|document| document.is_edited()).map(|document| document.origin.as_path())
    }

    pub(super) fn is_waiting(&self) -> bool {
        !self.sent.is_empty()
    }

    /// Shows a document from another place, and shelves the one on show.
    fn take_up(&mut self, document: Document) {
        let old = std::mem::replace(&mut self.document, document);
        self.shelf.insert(old.origin.clone(), old);
        self.shelf.remove(&self.document.origin);
        self.stamp = stamp(&self.document.origin);
        self.path = self.stamp.map(|_| self.document.origin.display().to_string()).unwrap_or_default();
        (self.changed, self.notice, self.doomed) = (None, None, None);
        self.fields.forget_typing();
    }

    fn submit(&mut self, worker: &Worker) {
        self.inspector = Inspector::of(&self.document, &self.implied);
        self.last_sent += 1;
        self.problem = match self.document.scenario() {
            Ok(scenario) => {
                self.sent.insert(self.last_sent, self.document.clone());
                worker.send(Command::Load(Source::Scenario(Box::new(scenario)), self.last_sent));
                None
            }
            Err(error) => Some(in_place(&error)),
        };
    }

    /// The document of this number, which has now been answered, as have all before it.
    fn answered(&mut self, number: u64) -> Option<Document> {
        let document = self.sent.remove(&number);
        self.sent.retain(|later, _| *later > number);
        document
    }

    /// Gives whether the scene is now of another scenario, and not an edit of the last.
    pub(super) fn accepted(&mut self, Run { number, implied, recording, .. }: &Run) -> bool {
        let was_recording = std::mem::replace(&mut self.recording, recording.clone()).is_some();
        let old = self.running.as_ref().map(|document| document.origin.clone());
        self.running = self.answered(*number).or(self.running.take());
        self.implied = implied.clone();
        self.inspector = Inspector::of(&self.document, implied);
        was_recording
            || recording.is_some()
            || old.is_none()
            || old.as_ref() != self.running.as_ref().map(|document| &document.origin)
    }

    pub(super) fn refused(&mut self, number: u64, error: &Error) {
        self.answered(number);
        if self.recording.is_some() || self.last_recording == Some(number) {
            self.notice = Some((error.to_string(), true));
        } else if number == self.last_sent {
            self.problem = Some(if self.changed.is_some() { in_place(error) } else { error.to_string() });
        }
    }

    /// `reason` is said if nothing else needs to be.
    pub(super) fn open(&mut self, origin: &Path, reason: Option<&str>, worker: &Worker) {
        if is_recording(origin) {
            self.last_sent += 1;
            (self.last_recording, self.notice) = (Some(self.last_sent), None);
            self.sent.insert(self.last_sent, self.running.clone().unwrap_or_default());
            return worker.send(Command::Load(Source::Recording(origin.to_owned()), self.last_sent));
        }
        let kept = self.shelf.get(origin).or(Some(&self.document).filter(|document| document.origin == origin));
        match kept.map_or_else(|| Ok((Document::open(origin, &[])?, BTreeSet::new())), Document::reopened) {
            Ok((document, lost)) => {
                self.take_up(document);
                self.submit(worker);
                self.notice = match Vec::from_iter(lost).join(", ") {
                    lost if lost.is_empty() => reason.map(|reason| (reason.to_owned(), false)),
                    lost => Some((format!("The file has changed, and overrules your edits to {lost}."), true)),
                };
            }
            Err(error) => self.notice = Some((error.to_string(), true)),
        }
    }

    /// Reloads the file if it has changed, and gives whether it had.
    pub(super) fn watch_file(&mut self, worker: &Worker) -> bool {
        if self.recording.is_some() {
            return false;
        }
        // An editor may remove the file for a moment as it saves.
        let Some(now) = stamp(&self.document.origin).filter(|now| self.stamp.is_some_and(|old| old != *now)) else {
            return false;
        };
        self.stamp = Some(now);
        self.open(&self.document.origin.clone(), Some("Reloaded, as the file has changed."), worker);
        true
    }

    /// Opens the system's file dialog.
    pub(super) fn ask(&mut self, purpose: Purpose) {
        if let Some(bell) = self.bell.as_ref().filter(|_| purpose == Purpose::Open || self.recording.is_none()) {
            self.dialog.show(purpose, self.recording.as_ref().unwrap_or(&self.document.origin), bell);
        }
    }

    /// Acts on the dialog's answer, and saves what was waiting to be.
    pub(super) fn catch_up(&mut self, worker: &Worker) {
        match self.dialog.answer() {
            Some((Purpose::Open, Some(path))) => self.open(&path, None, worker),
            Some((Purpose::Save, Some(path))) => {
                self.path = path.display().to_string();
                self.save(worker);
            }
            Some((_, None)) => {
                self.notice = Some(("No file was chosen. You can also type its name above.".to_owned(), false))
            }
            None => {}
        }
        self.save_when_ready();
    }

    /// Enters what has been typed, and saves once that is known to run.
    pub(super) fn save(&mut self, worker: &Worker) {
        if self.path.trim().is_empty() || self.recording.is_some() {
            return self.ask(Purpose::Save);
        }
        if let Some(key) = self.fields.apply(&self.inspector, &mut self.document) {
            self.changed = Some(key);
            self.submit(worker);
        }
        (self.wants_saving, self.doomed) = (true, None);
        self.save_when_ready();
    }

    fn save_when_ready(&mut self) {
        if self.is_waiting() || !std::mem::take(&mut self.wants_saving) {
            return;
        }
        let path = PathBuf::from(self.path.trim());
        let is_own = path == self.document.origin && self.document.is_current();
        let may_replace = self.doomed.take().is_some_and(|doomed| doomed == path);
        self.notice = Some(if self.problem.is_some() {
            ("Not saved: only a scenario that runs can be.".to_owned(), true)
        } else if path.is_file() && !is_own && !may_replace {
            (format!("Not saved: {} holds something else.", self.doomed.insert(path).display()), true)
        } else if let Err(error) = write_file(&path, self.document.text().as_bytes()) {
            (error.to_string(), true)
        } else {
            self.document = self.document.saved_as(&path);
            self.take_up(self.document.clone());
            self.running = Some(self.document.clone());
            (format!("Saved {}.", path.display()), false)
        });
    }

    /// What must be said even when its panel is hidden.
    pub(super) fn troubles(&self) -> impl Iterator<Item = &str> {
        self.notice.iter().filter(|notice| notice.1).map(|notice| &notice.0[..]).chain(self.problem.as_deref())
    }

    fn picker(&mut self, ui: &mut Ui, worker: &Worker) {
        let mut chosen = None;
        ComboBox::from_id_salt("scenario")
            .selected_text(self.name())
            .width(ui.available_width())
            .height(600.0)
            .truncate()
            .show_ui(ui, |ui| {
                let files = self.shelf.keys().chain([&self.document.origin]).filter(|origin| origin.is_file()).cloned();
                for origin in files.chain(Scenario::built_in_names().map(PathBuf::from)) {
                    if ui
                        .selectable_label(
                            self.recording.is_none() && origin == self.document.origin,
                            origin.to_string_lossy(),
                        )
                        .clicked()
                    {
                        chosen = Some(origin);
                    }
                }
            });
        ui.horizontal(|ui| {
            if ui.button("Open…").on_hover_text("Ctrl+O").clicked() {
                self.ask(Purpose::Open);
            }
            ui.add_enabled_ui(self.recording.is_none(), |ui| {
                if ui.button("Save").on_hover_text("Ctrl+S").clicked() {
                    self.save(worker);
                }
                if ui.button("Save as…").on_hover_text("Ctrl+Shift+S").clicked() {
                    self.ask(Purpose::Save);
                }
            });
        });
        let field = TextEdit::singleline(&mut self.path).hint_text("a file: Enter opens it, and Save writes it");
        if ui.add(field.desired_width(f32::INFINITY)).lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            chosen = Some(self.path.trim().into());
        }
        if let Some(origin) = chosen {
            self.open(&origin, None, worker);
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, worker: &Worker) {
        ui.add_space(4.0);
        self.picker(ui, worker);
        if let Some((text, failed)) = &self.notice {
            ui.colored_label(if *failed { BAD } else { ui.visuals().weak_text_color() }, text);
        }
        if self.doomed.is_some() && ui.small_button("Replace it").clicked() {
            self.wants_saving = true;
            self.save_when_ready();
        }
        if self.recording.is_some() {
            ui.weak("This is a recording. It has no keys to edit, and nothing is simulated.");
            return ui.take_available_space();
        }
        let finder = TextEdit::singleline(&mut self.fields.filter).hint_text("Find a key (Ctrl+F)");
        let finder = ui.add(finder.desired_width(f32::INFINITY));
        if std::mem::take(&mut self.wants_finding) {
            self.fields.filter.clear();
            finder.request_focus();
        }
        self.fields.focuses_first =
            finder.lost_focus() && ui.input_mut(|input| input.consume_key(Default::default(), Key::Enter));
        ui.separator();
        let problem = self.problem.as_deref().map(|text| (self.changed.as_deref(), text));
        let shown =
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.fields.show(ui, &self.inspector, problem));
        let Some(change) = shown.inner else { return };
        (self.notice, self.doomed) = (None, None);
        match change {
            Change::Enter(key) => {
                self.fields.apply(&self.inspector, &mut self.document);
                self.changed = Some(key);
            }
            Change::Add(key) => self.document.add_table(self.changed.insert(key)),
            Change::Remove(key) => {
                self.document.remove(&key);
                self.fields.forget_typing();
                self.changed = None;
            }
            Change::Undo => {
                self.running.clone().into_iter().for_each(|running| self.take_up(running));
                (self.problem, self.inspector) = (None, Inspector::of(&self.document, &self.implied));
                // An edit that is still being built would otherwise land.
                if !self.is_waiting() {
                    return;
                }
            }
        }
        self.submit(worker);
    }
}
