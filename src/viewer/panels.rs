//! The panels that report on the run: the verdict, the counts, the selected body and the rates.

use super::app::App;
use super::statistics::{Inspected, Statistics};
use super::worker::{Command, Run};
use super::{BAD, GOOD, rows};
use crate::analysis::{BoxCounts, Landing};
use crate::render::Colouring;
use crate::scenario::units::{Units, quantity};
use crate::simulation::Backend;
use clap::ValueEnum;
use egui::{Button, RichText, Slider, Ui};

impl App {
    pub(super) fn panels(&mut self, ui: &mut Ui) {
        let (Some(run), statistics) = (self.status.run.clone(), self.status.statistics.clone()) else { return };
        ui.add_space(4.0);
        if let Some(failure) = &self.status.place.failure {
            ui.colored_label(BAD, failure.replace("\n  help:", "."));
            ui.separator();
        } else if let Some((verdict, is_good)) = &statistics.verdict {
            ui.label("At the end of the recorded run:");
            ui.label(RichText::new(verdict).size(14.0).color(if *is_good { GOOD } else { BAD }));
            ui.separator();
        } else if statistics.landing.is_some() && self.status.place.is_altered {
            ui.label(RichText::new("No verdict: the run has been changed by hand.").size(14.0));
            ui.separator();
        } else if let Some(landing) = &statistics.landing {
            self.verdict(ui, landing, &run);
            ui.separator();
        }
        if run.facts.is_afloat {
            if run.recording.is_none() && self.tiller.button(ui, statistics.boats.on_offer(statistics.selected_id())) {
                self.toggle_tiller();
            }
            self.tiller.instruments(ui, &statistics.boats);
        } else {
            self.counts(ui);
        }
        ui.add_space(4.0);
        let sliders = [("Turn", 180.0), ("Tilt", 90.0), ("Roll", 180.0)];
        for ((label, most), angle) in sliders.into_iter().zip(&mut self.viewport.camera.angles) {
            let slider = Slider::new(angle, -most..=most).clamping(egui::SliderClamping::Edits);
            ui.add(slider.suffix("°").max_decimals(0).text(label));
        }
        ui.separator();
        match &statistics.selected {
            Some(body) => self.inspector(ui, body),
            None => drop(ui.weak("Click a body to inspect it.")),
        }
        ui.separator();
        self.rates(ui, &run);
        for warning in &statistics.warnings {
            ui.colored_label(BAD, format!("Warning: {warning}"));
        }
    }

    /// And the choice of colours.
    fn counts(&mut self, ui: &mut Ui) {
        let Statistics { boxes, asleep, .. } = *self.status.statistics;
        let counts = [("Intact", boxes.intact), ("Crushing", boxes.crushing), ("Compacted", boxes.compacted)];
        let counts = counts
            .map(|(label, count)| (label, count.to_string()))
            .into_iter()
            .filter(|_| boxes != BoxCounts::default());
        rows(ui, "counts", counts.chain([("Asleep", format!("{asleep} of {}", self.status.statistics.bodies))]));
        ui.separator();
        ui.label("Colour by");
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for &colouring in Colouring::value_variants() {
                let button =
                    Button::new(format!("{colouring:?}")).selected(self.viewport.shown.layers.colouring == colouring);
                if ui.add(button).clicked() {
                    self.change_shown(|shown| shown.layers.colouring = colouring);
                }
            }
        });
    }

    /// No landing is called stopped before the run has ended.
    fn verdict(&self, ui: &mut Ui, landing: &Landing, run: &Run) {
        let over = landing.exceeded.iter().map(|name| format!("passed the injury limit for {name}"));
        let failures = Some(landing.failures(&Units::SI)).filter(|words| !words.is_empty()).into_iter().chain(over);
        let failures = failures.collect::<Vec<_>>().join(" and ");
        let (time, peak) =
            (self.status.place.step as f64 * run.facts.time_step, format!("Peak so far {:.1} g.", landing.peak_g));
        let (text, colour) = match self.is_finished() {
            true => (landing.verdict(time, &Units::SI), if landing.stopped() { GOOD } else { BAD }),
            false if failures.is_empty() => (format!("No verdict yet. {peak}"), ui.visuals().text_color()),
            false => (format!("The rider has {failures}. {peak}"), BAD),
        };
        ui.label(RichText::new(text).size(14.0).color(colour));
        if landing.bottomed_out {
            ui.label(format!("{:.1} g before bottoming out; the peak after that is rough.", landing.cushioned_peak_g));
        }
    }

    fn inspector(&mut self, ui: &mut Ui, Inspected { name, id, size, is_poured, rows: facts, .. }: &Inspected) {
        ui.horizontal_wrapped(|ui| {
            ui.strong(name);
            let is_followed = self.viewport.camera.followed == Some(*id);
            if !is_poured && ui.add(Button::new("Follow").small().selected(is_followed)).clicked() {
                self.follow((!is_followed).then_some((*id, *size)));
            }
            if ui.small_button("×").on_hover_text("Let it go (Esc)").clicked() {
                self.worker.send(Command::Deselect);
            }
        });
        rows(ui, "body", facts.iter().cloned());
    }

    fn rates(&self, ui: &mut Ui, run: &Run) {
        let rate = |rate: Option<f64>| {
            rate.filter(|_| self.status.is_playing)
                .map_or("-".to_owned(), |rate| format!("{rate:.0$} a second", usize::from(rate < 10.0)))
        };
        let adapter = format!("{}{}", self.adapter.name, if self.adapter.software { ", in software" } else { "" });
        let facts = [
            ("Frames", rate(self.easel.pictures_per_second())),
            ("Steps", rate(self.status.steps_per_second)),
            ("Step", format!("{}, of {} each", self.status.place.step, quantity(run.facts.time_step, "s"))),
            ("Timeline", format!("{} of {} MiB", self.status.place.history.div_ceil(1 << 20), self.history >> 20)),
            ("Stepped on", if run.backend == Some(Backend::Gpu) { "the adapter" } else { "the CPU" }.to_owned()),
            ("Adapter", adapter),
        ];
        let is_of_stepping = |label: &str| ["Steps", "Timeline", "Stepped on"].contains(&label);
        rows(ui, "rates", facts.into_iter().filter(|row| run.recording.is_none() || !is_of_stepping(row.0)));
    }
}
