//! Shows a form. It knows no key by name.

use super::{BAD, GOOD};
use crate::scenario::Document;
use crate::scenario::inspector::{Field, Input, Inspector, Section};
use egui::{Align, CollapsingHeader, ComboBox, Key, Layout, TextEdit, Ui, vec2};
use std::collections::BTreeMap;

/// In points.
const LABEL_WIDTH: f32 = 94.0;
const UNIT_WIDTH: f32 = 40.0;
/// Of a longer form, the later sections start closed.
const OPEN_SECTIONS: usize = 5;

pub(super) enum Change {
    /// In the field of this key.
    Enter(String),
    Add(String),
    Remove(String),
    /// Back to the scenario that is running.
    Undo,
}

/// The key that it is shown under, and what is wrong.
type Problem<'a> = Option<(Option<&'a str>, &'a str)>;

#[derive(Default)]
pub(super) struct Fields {
    /// What has been typed but not entered, by key. Entering any field enters them all.
    typed: BTreeMap<String, String>,
    pub filter: String,
    pub focuses_first: bool,
    change: Option<Change>,
}

impl Fields {
    pub(super) fn forget_typing(&mut self) {
        self.typed.clear();
    }

    /// Gives the last key that has changed.
    pub(super) fn apply(&mut self, inspector: &Inspector, document: &mut Document) -> Option<String> {
        let mut changed = None;
        for field in inspector.sections.iter().flat_map(|section| &section.fields) {
            if let Some(typed) = self.typed.remove(&field.key).filter(|typed| *typed != field.text) {
                field.apply(&typed, document);
                changed = Some(field.key.clone());
            }
        }
        changed
    }

    fn matches(&self, key: &str) -> bool {
        self.filter.to_lowercase().split_whitespace().all(|word| key.to_lowercase().contains(word))
    }

    pub(super) fn show(&mut self, ui: &mut Ui, inspector: &Inspector, problem: Problem) -> Option<Change> {
        let is_shown = |key: &str| {
            let has = |section: &Section| section.key == key || section.fields.iter().any(|field| field.key == key);
            self.matches(key) && inspector.sections.iter().any(has)
        };
        let problem = problem.map(|(key, text)| (key.filter(|key| is_shown(key)), text));
        self.complain(ui, problem, None);
        for (at, section) in inspector.sections.iter().enumerate() {
            self.section(ui, section, at < OPEN_SECTIONS, problem);
        }
        if inspector.left_out > 0 {
            ui.weak(format!("{} more tables are in the file.", inspector.left_out));
        }
        ui.horizontal_wrapped(|ui| {
            for key in &inspector.additions {
                if self.matches(key) && ui.small_button(format!("+ {key}")).clicked() {
                    self.change = Some(Change::Add(key.clone()));
                }
            }
        });
        self.change.take()
    }

    fn complain(&mut self, ui: &mut Ui, problem: Problem, here: Option<&str>) {
        if let Some((_, text)) = problem.filter(|problem| problem.0 == here) {
            ui.colored_label(BAD, text);
            if ui.small_button("Undo").on_hover_text("Back to the scenario that is running").clicked() {
                self.change = Some(Change::Undo);
            }
        }
    }

    fn section(&mut self, ui: &mut Ui, section: &Section, is_early: bool, problem: Problem) {
        let fields: Vec<&Field> = section.fields.iter().filter(|field| self.matches(&field.key)).collect();
        if fields.is_empty() {
            return;
        }
        let at_fault = problem.and_then(|problem| problem.0);
        let is_at_fault = at_fault == Some(&section.key) || fields.iter().any(|field| at_fault == Some(&field.key));
        let header = CollapsingHeader::new(if section.key.is_empty() { "title" } else { &section.key });
        let forced = (is_at_fault || !self.filter.trim().is_empty()).then_some(true);
        header.default_open(section.is_written && is_early).open(forced).show_unindented(ui, |ui| {
            self.complain(ui, problem, Some(&section.key));
            for field in fields {
                ui.horizontal(|ui| self.field(ui, field));
                self.complain(ui, problem, Some(&field.key));
            }
            if section.is_removable && ui.small_button(format!("Remove {}", section.key)).clicked() {
                self.change = Some(Change::Remove(section.key.clone()));
            }
        });
    }

    fn field(&mut self, ui: &mut Ui, field: &Field) {
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, 18.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.add(egui::Label::new(&field.label).truncate()).on_hover_text(format!("{}\n{}", field.key, field.about));
        });
        let (mut text, width) =
            (self.typed.get(&field.key).unwrap_or(&field.text).clone(), ui.available_width() - UNIT_WIDTH - 16.0);
        if let Input::Choice(choices) = &field.input {
            let shown = if text.is_empty() { egui::RichText::new(&field.default).weak() } else { (&text).into() };
            ComboBox::from_id_salt(&field.key).selected_text(shown).width(width).show_ui(ui, |ui| {
                if let Some(choice) =
                    choices.iter().find(|choice| ui.selectable_label(**choice == text, *choice).clicked())
                {
                    self.typed.insert(field.key.clone(), choice.clone());
                    self.change = Some(Change::Enter(field.key.clone()));
                }
            });
            return;
        }
        let (id, length) = (ui.make_persistent_id(&field.key), text.chars().count());
        let colour = (text != field.text).then_some(GOOD);
        let edit = TextEdit::singleline(&mut text).id(id).hint_text(&field.default).text_color_opt(colour);
        let mut output = edit.desired_width(width).show(ui);
        if std::mem::take(&mut self.focuses_first) {
            let ends = [0, length].map(egui::text::CCursor::new);
            output.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(ends[0], ends[1])));
            output.state.store(ui.ctx(), id);
            output.response.request_focus();
        }
        if output.response.changed() {
            self.typed.insert(field.key.clone(), text.clone());
        }
        if output.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            self.change = Some(Change::Enter(field.key.clone()));
        } else if output.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
            self.typed.remove(&field.key);
        }
        // A value that names its own unit needs no other.
        if !text.contains(|c: char| c.is_alphabetic() && c != 'e') {
            ui.weak(&field.unit);
        }
    }
}
