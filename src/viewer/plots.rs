//! The plots under the picture.

use super::app::App;
use crate::render::Facts;
use crate::scenario::units::quantity;
use egui::{Color32, ComboBox, RichText, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, Line, Plot, VLine};

const WHOLE_RUN: &str = "the whole run";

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
    /// The whole run, the selected body, or any that has a name.
    fn choose_plotted(&mut self, ui: &mut Ui, facts: &Facts) {
        let (mut plotted, selected) = (self.viewport.shown.plotted, self.status.statistics.selected_id());
        let name = |id: Option<u32>| {
            id.map_or(WHOLE_RUN.to_owned(), |id| {
                facts.with_id(id).map_or(format!("body {id}"), |body| body.name.clone())
            })
        };
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            ui.label("Plot");
            ComboBox::from_id_salt("plotted").selected_text(name(plotted)).show_ui(ui, |ui| {
                let unnamed = selected.filter(|id| facts.with_id(*id).is_none());
                ui.selectable_value(&mut plotted, None, WHOLE_RUN);
                unnamed.into_iter().for_each(|id| _ = ui.selectable_value(&mut plotted, Some(id), name(Some(id))));
                facts.named.iter().for_each(|body| _ = ui.selectable_value(&mut plotted, Some(body.id), &body.name));
            });
        });
        if plotted != self.viewport.shown.plotted {
            self.change_shown(|shown| shown.plotted = plotted);
        }
    }

    pub(super) fn plots(&mut self, ui: &mut Ui) {
        let Some(run) = self.status.run.clone() else { return ui.take_available_space() };
        self.choose_plotted(ui, &run.facts);
        let place = &self.status.place;
        let [now, reached, shortest] =
            [place.step, place.reached, place.last / 20].map(|step| step as f64 * run.facts.time_step);
        ui.columns(self.status.charts.len().max(1), |columns| {
            for (ui, plot) in columns.iter_mut().zip(self.status.charts.iter()) {
                let colour = |[red, green, blue]: [u8; 3]| Color32::from_rgb(red, green, blue);
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().interact_size.y = 0.0;
                    ui.spacing_mut().item_spacing.y = 0.0;
                    ui.strong(&plot.quantity);
                    for (label, rgb, _) in &plot.lines {
                        let name = label.split(", from").next().unwrap_or(label);
                        ui.label(RichText::new(name).size(12.0).color(colour(*rgb)));
                    }
                });
                let axis = |hints: AxisHints<'static>, unit: &'static str| {
                    vec![hints.label_spacing(8.0..=9.0).formatter(move |mark, _| tick(mark.value, unit))]
                };
                let axes = Plot::new(&plot.quantity)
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
                    for (label, rgb, points) in &plot.lines {
                        let points: Vec<[f64; 2]> = points.iter().map(|&point| point.into()).collect();
                        area.line(Line::new(label.as_str(), points).color(colour(*rgb)));
                    }
                    area.vline(VLine::new("now", now).color(Color32::from_gray(90)));
                });
            }
        });
    }
}
