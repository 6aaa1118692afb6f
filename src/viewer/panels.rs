//! The panels that report on the run: the verdict, the counts, the selected body, the rates and the plots.

use super::app::App;
use super::statistics::{Inspected, Statistics};
use super::worker::{Command, Run};
use super::{BAD, GOOD, rows};
use crate::analysis::{BoxCounts, Landing};
use crate::render::Colouring;
use crate::scenario::units::{Units, quantity};
use crate::simulation::Backend;
use clap::ValueEnum;
use egui::{Button, Color32, RichText, Slider, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, Line, Plot, VLine};
use glam::DVec3;

fn three(values: [f64; 3], unit: &str) -> String {
    let [x, y, z] = values.map(|value| (value * 1e3).round() / 1e3 + 0.0);
    format!("{x}, {y}, {z} {unit}")
}

/// With no unit, the m of "500 m" would read as metres.
fn tick(value: f64, unit: &str) -> String {
    if unit.is_empty() && value.abs() < 1.0 { format!("{}", value as f32 + 0.0) } else { quantity(value, unit) }
}

/// Up to five, at a spacing of 1, 2 or 5 times a power of ten.
fn round_marks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let least = (high - low) / 5.0;
    let spacings = [1.0, 2.0, 5.0, 10.0].map(|times| times * 10_f64.powf(least.log10().floor()));
    let step_size = spacings.into_iter().find(|spacing| *spacing >= least).unwrap_or(least);
    let values = (0..6).map(|mark| ((low / step_size).ceil() + f64::from(mark)) * step_size);
    values.filter(|value| *value <= high).map(|value| GridMark { value, step_size }).collect()
}

impl App {
    pub(super) fn panels(&mut self, ui: &mut Ui) {
        let (Some(run), statistics) = (self.status.run.clone(), self.status.statistics.clone()) else { return };
        ui.add_space(4.0);
        if let Some(failure) = &self.status.failure {
            ui.colored_label(BAD, failure.replace("\n  help:", "."));
            ui.separator();
        } else if let Some(landing) = &statistics.landing {
            self.verdict(ui, landing, &run);
            ui.separator();
        }
        if run.subject.is_afloat {
            if self.tiller.button(ui, statistics.boats.on_offer(statistics.selected_id())) {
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
                let button = Button::new(format!("{colouring:?}")).selected(self.viewport.colouring == colouring);
                if ui.add(button).clicked() {
                    self.colour(colouring);
                }
            }
        });
    }

    /// No landing is called stopped before the run has ended.
    fn verdict(&self, ui: &mut Ui, landing: &Landing, run: &Run) {
        let over = landing.exceeded.iter().map(|name| format!("passed the injury limit for {name}"));
        let failures = Some(landing.failures(&Units::SI)).filter(|words| !words.is_empty()).into_iter().chain(over);
        let failures = failures.collect::<Vec<_>>().join(" and ");
        let (time, peak) = (self.status.step as f64 * run.time_step, format!("Peak so far {:.1} g.", landing.peak_g));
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

    fn inspector(&mut self, ui: &mut Ui, Inspected { name, state, is_asleep, load, is_poured, .. }: &Inspected) {
        ui.horizontal_wrapped(|ui| {
            ui.strong(name);
            let is_followed = self.viewport.camera.followed == Some(state.id);
            if !is_poured && ui.add(Button::new("Follow").small().selected(is_followed)).clicked() {
                self.follow((!is_followed).then_some((state.id, state.size)));
            }
            if ui.small_button("×").on_hover_text("Let it go (Esc)").clicked() {
                self.worker.send(Command::Deselect);
            }
        });
        let crush =
            if state.strength.is_some() { format!("{:?}", state.state).to_lowercase() } else { "rigid".to_owned() };
        let facts = [
            ("State", format!("{crush}, {}", if *is_asleep { "asleep" } else { "awake" })),
            ("Size", three(state.size, "m")),
            ("Mass", if state.mass < 1.0 { quantity(1e3 * state.mass, "g") } else { format!("{:.1} kg", state.mass) }),
            ("Position", three(state.position, "m")),
            ("Velocity", three(state.velocity, "m/s")),
            ("Spin", format!("{:.2} rad/s", DVec3::from(state.angular_velocity).length())),
            ("Load", quantity(*load, "N")),
            ("Peak force", quantity(state.peak_force, "N")),
        ];
        rows(ui, "body", facts.into_iter().chain(state.strength.map(|strength| ("Strength", quantity(strength, "N")))));
    }

    fn rates(&self, ui: &mut Ui, run: &Run) {
        let rate = |rate: Option<f64>| {
            rate.filter(|_| self.status.is_playing)
                .map_or("-".to_owned(), |rate| format!("{rate:.0$} a second", usize::from(rate < 10.0)))
        };
        let adapter = format!("{}{}", self.adapter.name, if self.adapter.software { ", in software" } else { "" });
        let facts = [
            ("Frames", rate(self.frames_per_second())),
            ("Steps", rate(self.status.steps_per_second)),
            ("Step", format!("{}, of {} each", self.status.step, quantity(run.time_step, "s"))),
            ("Timeline", format!("{} of {} MiB", self.status.history.div_ceil(1 << 20), self.history >> 20)),
            ("Stepped on", if run.backend == Backend::Gpu { "the adapter" } else { "the CPU" }.to_owned()),
            ("Adapter", adapter),
        ];
        rows(ui, "rates", facts);
    }

    pub(super) fn plots(&self, ui: &mut Ui) {
        let Some(run) = &self.status.run else { return ui.take_available_space() };
        let [now, reached, shortest] =
            [self.status.step, self.status.reached, run.total_steps / 20].map(|step| step as f64 * run.time_step);
        ui.add_space(4.0);
        ui.columns(self.status.plots.len(), |columns| {
            for (ui, plot) in columns.iter_mut().zip(self.status.plots.iter()) {
                let colour = |[red, green, blue]: [u8; 3]| Color32::from_rgb(red, green, blue);
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().interact_size.y = 0.0;
                    ui.spacing_mut().item_spacing.y = 0.0;
                    ui.strong(&plot.axes()[1]);
                    for (label, rgb, _) in plot.lines() {
                        let name = label.split(", from").next().unwrap_or(label);
                        ui.label(RichText::new(name).size(12.0).color(colour(rgb)));
                    }
                });
                let axis = |hints: AxisHints<'static>, unit: &'static str| {
                    vec![hints.label_spacing(8.0..=9.0).formatter(move |mark, _| tick(mark.value, unit))]
                };
                let axes = Plot::new(&plot.axes()[1])
                    .custom_x_axes(axis(AxisHints::new_x(), "s"))
                    .custom_y_axes(axis(AxisHints::new_y().min_thickness(40.0), ""))
                    .x_grid_spacer(round_marks)
                    .y_grid_spacer(round_marks)
                    .grid_color(Color32::from_gray(190))
                    .include_x(0.0)
                    .include_x(reached.max(shortest))
                    .include_y(0.0);
                let fixed = axes.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
                fixed.allow_axis_zoom_drag(false).show(ui, |area| {
                    for (label, rgb, points) in plot.lines() {
                        let points: Vec<[f64; 2]> = points.iter().map(|&point| point.into()).collect();
                        area.line(Line::new(label, points).color(colour(rgb)));
                    }
                    area.vline(VLine::new("now", now).color(Color32::from_gray(90)));
                });
            }
        });
    }
}
