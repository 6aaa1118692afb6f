//! What the window holds, and how it is laid out.

use super::easel::Easel;
use super::editor::Editor;
use super::regatta::Tiller;
use super::viewport::Viewport;
use super::worker::{Command, Status, Worker};
use super::{BAD, Bell, Opening, Settings};
use crate::error::Result;
use crate::gpu::{Adapter, Device};
use crate::simulation::Backend;
use egui::{CentralPanel, Color32, Context, Panel, ScrollArea, Ui};
use std::time::Duration;

/// A window that is smaller than these, in points, leaves out the side panels and the plots.
const ROOM_FOR_PANELS: f32 = 760.0;
const ROOM_FOR_PLOTS: f32 = 520.0;

pub(super) struct App {
    pub worker: Worker,
    pub easel: Easel,
    pub status: Status,
    pub editor: Editor,
    pub viewport: Viewport,
    pub adapter: Adapter,
    pub tiller: Tiller,
    pub slow: f64,
    pub history: u64,
    /// The step that the timeline was last dragged to, until the run gets there.
    pub sought: Option<u64>,
    pub shows_panels: bool,
    pub shows_help: bool,
    pub quits: bool,
    /// It waits to hear whether the unsaved edits may be dropped.
    pub asks_to_quit: bool,
}

impl App {
    pub(super) fn new(opening: Opening, settings: Settings, device: &Device, context: &Context, bell: &Bell) -> Self {
        context.set_theme(egui::Theme::Light);
        context.all_styles_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(30);
            style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(20);
            style.visuals.panel_fill = Color32::TRANSPARENT;
            style.animation_time = 0.0;
            style.interaction.selectable_labels = false;
        });
        let worker = Worker::start(&settings, device, bell);
        Self {
            editor: Editor::new(opening, &worker, bell),
            easel: Easel::start(device, bell),
            worker,
            status: Status::default(),
            viewport: Viewport::new(&settings),
            adapter: device.adapter.clone(),
            slow: settings.slow,
            history: settings.history,
            tiller: Tiller::default(),
            sought: None,
            shows_panels: true,
            shows_help: false,
            quits: false,
            asks_to_quit: false,
        }
    }

    /// Takes the worker's latest status. It is an error if the first scenario was refused.
    pub(super) fn catch_up(&mut self, context: &Context) -> Result<()> {
        self.easel.collect(context)?;
        // Steps on the device queue behind pictures. Where those are slow, the steps get as long again to themselves.
        let shares_device = self.status.run.as_ref().is_some_and(|run| run.backend == Some(Backend::Gpu));
        let respite = if shares_device && self.easel.is_slow() { 2 * self.easel.cost } else { Duration::ZERO };
        let (status, refusal) = self.worker.status(Some(respite).filter(|_| !self.easel.is_busy()))?;
        if let Some(run) = &status.run
            && self.status.run.as_ref().is_none_or(|old| old.number != run.number)
        {
            let is_another_scenario = self.editor.accepted(run);
            self.viewport.begin(run, is_another_scenario);
            self.worker.send(Command::Follow(self.viewport.camera.followed));
            self.worker.send(Command::Show(self.viewport.shown));
            (self.sought, self.tiller) = (None, Tiller::default());
        }
        match refusal {
            Some(refusal) if status.run.is_none() => return Err(refusal),
            Some(refusal) => self.editor.refused(status.answered, &refusal),
            None => {}
        }
        self.editor.catch_up(&self.worker);
        self.sought =
            self.sought.filter(|_| !status.is_playing && (status.is_seeking || status.version == self.status.version));
        self.status = status;
        Ok(())
    }

    pub(super) fn is_finished(&self) -> bool {
        self.status.place.has_end && self.status.place.last == self.status.place.step
    }

    pub(super) fn phase(&self) -> &'static str {
        match self.status.is_playing {
            _ if self.asks_to_quit => "quit without saving?",
            _ if self.editor.is_waiting() => "setting up",
            true => "playing",
            false if self.status.is_seeking => "seeking",
            false if self.is_finished() => "finished",
            false if self.status.place.step == 0 => "ready",
            false => "paused",
        }
    }

    pub(super) fn title(&self) -> String {
        let altered = if self.status.place.is_altered { ", changed by hand" } else { "" };
        format!("{} ({}){altered} - Crumple", self.editor.name(), self.phase())
    }

    /// Unless it `is_painted`, it only takes the input.
    pub(super) fn show(&mut self, ui: &mut Ui, is_painted: bool) {
        self.shortcuts(ui.ctx());
        if let Some((boat, orders)) = self.tiller.work(ui.ctx(), &self.status.statistics.boats) {
            self.worker.send(Command::Steer(boat, Some(orders)));
            ui.ctx().request_repaint();
        }
        let room = ui.available_size();
        let has_sides = self.shows_panels && room.x >= ROOM_FOR_PANELS;
        Panel::top("controls").show(ui, |ui| {
            self.controls(ui);
            if !has_sides {
                for text in self.editor.troubles().chain(self.status.place.failure.as_deref()) {
                    ui.colored_label(BAD, text);
                }
            }
        });
        if has_sides {
            let panel = Panel::left("editor").default_size(300.0).size_range(200.0..=0.3 * room.x);
            panel.show(ui, |ui| self.editor.show(ui, &self.worker));
        }
        if self.shows_panels && room.y >= ROOM_FOR_PLOTS {
            let panel = Panel::bottom("plots").resizable(true).default_size(200.0).size_range(120.0..=0.5 * room.y);
            panel.show(ui, |ui| self.plots(ui));
        }
        Panel::bottom("timeline").show(ui, |ui| self.timeline(ui));
        if has_sides {
            Panel::right("panels").default_size(240.0).size_range(200.0..=0.3 * room.x).show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.panels(ui));
            });
        }
        CentralPanel::no_frame().show(ui, |ui| self.scene(ui, is_painted));
        self.help(ui.ctx());
        self.question(ui.ctx());
    }

    /// Unless that would drop edits.
    pub(super) fn quit(&mut self) {
        self.asks_to_quit = self.editor.unsaved().next().is_some();
        self.quits = !self.asks_to_quit;
    }

    fn question(&mut self, context: &Context) {
        self.asks_to_quit &= self.editor.unsaved().next().is_some();
        if !self.asks_to_quit {
            return;
        }
        let answer = egui::Modal::new(egui::Id::unique("quit")).show(context, |ui| {
            ui.heading("Quit without saving?");
            self.editor
                .unsaved()
                .for_each(|path| drop(ui.label(format!("{} has edits that are not saved.", path.display()))));
            ui.add_space(8.0);
            let labels = ["Go back (Esc)", "Drop them and quit (Ctrl+D)"];
            ui.horizontal(|ui| labels.map(|text| ui.button(text).clicked())).inner
        });
        let [goes_back, drops] = answer.inner;
        self.quits |= drops;
        self.asks_to_quit = !(goes_back || answer.should_close());
    }
}
