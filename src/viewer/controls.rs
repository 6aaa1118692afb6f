//! The buttons along the top, the timeline, and the shortcuts.

use super::app::App;
use super::dialog::Purpose;
use super::playback::Place;
use super::regatta::Tiller;
use super::viewport::Tool;
use super::worker::Command;
use crate::render::{Colouring, Viewpoint};
use clap::ValueEnum;
use egui::{Button, Context, Event, Key, RichText, Sense, Slider, Stroke, Ui, pos2, vec2};

/// The reach of the slider and of the shortcuts.
const MOST_SLOW: f64 = 1024.0;
const VIEWS: [(&str, Viewpoint); 3] = [("Side", Viewpoint::Side), ("Top", Viewpoint::Top), ("Slant", Viewpoint::Slant)];
const HELP: [(&str, &str); 24] = [
    ("Space", "Boom (play), or pause"),
    ("R", "Reset"),
    ("Right, Left", "One step on or back; with Shift, a hundred"),
    ("End", "The furthest that the run has got"),
    ("S, D", "Slower, faster"),
    ("1, 2, 3", "Side, top and slant views"),
    ("F", "Follow the rider"),
    ("A", "Frame everything"),
    ("C", "The next colouring"),
    ("X", "Cut away what hides the rider"),
    ("N", "Show the contact forces"),
    ("T", "Show the trail of the selected body, or of the rider"),
    ("G", "Drag to grab a body, and let go to throw it"),
    ("B", "Click to set off a charge"),
    ("P", "Hide or show the panels"),
    ("Ctrl+F", "Find a key to edit"),
    ("Ctrl+O", "Open a scenario or a recording; or drop one on the window"),
    ("Ctrl+S", "Save the scenario"),
    ("Ctrl+Shift+S", "Save it under another name"),
    ("Ctrl+Q", "Quit"),
    ("H, F1", "This list"),
    ("Drag", "Orbit; with Shift or the right button, pan"),
    ("Wheel", "Zoom"),
    ("Click", "Inspect a body; Esc lets it go"),
];

impl App {
    fn wind(&mut self, command: Command) {
        self.leave_tiller();
        self.sought = None;
        self.worker.send(command);
    }

    fn leave_tiller(&mut self) {
        self.tiller.leave().into_iter().for_each(|boat| self.worker.send(Command::Steer(boat, None)));
    }

    pub(super) fn toggle_tiller(&mut self) {
        let statistics = &self.status.statistics;
        if self.tiller.is_held() {
            self.leave_tiller();
        } else if let Some(boat) = statistics.boats.on_offer(statistics.selected_id()) {
            self.worker.send(Command::Steer(boat, Some(self.tiller.take(boat))));
            self.follow(Some((boat, Tiller::FRAMED)));
        }
    }

    /// A race or a recording may be long, and can be watched faster than it goes.
    fn least_slow(&self) -> f64 {
        let may_hurry = self.status.run.as_ref().is_some_and(|run| run.facts.is_afloat || run.recording.is_some());
        if may_hurry { 1.0 / 32.0 } else { 1.0 }
    }

    fn set_slow(&mut self, slow: f64) {
        self.slow = slow;
        self.worker.send(Command::Slow(slow));
    }

    pub(super) fn controls(&mut self, ui: &mut Ui) {
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| {
            let label = RichText::new(if self.status.is_playing { "Pause" } else { "Boom" }).strong();
            if ui.add(Button::new(label).selected(true).min_size(vec2(70.0, 20.0))).on_hover_text("Space").clicked() {
                self.worker.send(Command::PlayOrPause);
            }
            for (label, key, command) in [("Step", "Right", Command::StepBy(1)), ("Reset", "R", Command::Reset)] {
                if ui.button(label).on_hover_text(key).clicked() {
                    self.wind(command);
                }
            }
            ui.separator();
            ui.label("Slow motion");
            let mut slow = self.slow;
            let slider = Slider::new(&mut slow, self.least_slow()..=MOST_SLOW)
                .logarithmic(true)
                .clamping(egui::SliderClamping::Edits);
            if ui.add(slider.prefix("×").max_decimals(2)).changed() {
                self.set_slow(slow);
            }
            ui.separator();
            for (label, viewpoint) in VIEWS {
                if ui.add(Button::new(label).selected(self.viewport.camera.angles == viewpoint.angles())).clicked() {
                    self.viewport.camera.angles = viewpoint.angles();
                }
            }
            ui.separator();
            let follow = Button::new("Follow rider").selected(self.follows_rider());
            if ui.add_enabled(self.rider().is_some(), follow).clicked() {
                self.toggle_following();
            }
            if ui.add(Button::new("Frame all").selected(self.viewport.framed.is_some())).clicked() {
                self.frame_all();
            }
            ui.separator();
            self.layers_and_tools(ui);
            ui.separator();
            self.shows_panels ^= ui.add(Button::new("Panels").selected(self.shows_panels)).clicked();
            self.shows_help ^= ui.add(Button::new("Shortcuts (H)").selected(self.shows_help)).clicked();
        });
        ui.add_space(1.0);
    }

    fn layers_and_tools(&mut self, ui: &mut Ui) {
        let (shown, run) = (self.viewport.shown, self.status.run.clone());
        let switch = |ui: &mut Ui, label: &str, key: &str, is_on: bool, is_enabled: bool| {
            ui.add_enabled(is_enabled, Button::new(label).selected(is_on)).on_hover_text(key).clicked()
        };
        self.viewport.cutaway ^= switch(ui, "Cutaway", "X", self.viewport.cutaway, true);
        if switch(ui, "Forces", "N", shown.layers.forces, run.as_ref().is_some_and(|run| run.has_forces)) {
            self.change_shown(|shown| shown.layers.forces ^= true);
        }
        if switch(ui, "Trail", "T", shown.trailed.is_some(), true) {
            self.toggle_trail();
        }
        ui.separator();
        for (tool, key) in [(Tool::Grab, "G"), (Tool::Charge, "B")] {
            if switch(
                ui,
                &format!("{tool:?}"),
                key,
                self.viewport.tool == tool,
                run.as_ref().is_some_and(|run| run.may_be_changed()),
            ) {
                self.take_tool(tool);
            }
        }
    }

    /// A bar for the whole run. What has been run is filled, and can be scrubbed.
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 22.0), Sense::CLICK | Sense::DRAG);
        let Place { step: now, first, reached, last, .. } = self.status.place;
        let (bar, last) = (area.shrink2(vec2(8.0, 8.0)), last.max(1) as f32);
        if let Some(pointer) = response.interact_pointer_pos() {
            let step = (((pointer.x - bar.left()) / bar.width() * last) as u64).min(reached).max(first);
            if self.sought != Some(step) && (step != now || self.status.is_playing) {
                self.wind(Command::Seek(step));
                self.sought = Some(step);
            }
        }
        let (visuals, x) = (ui.visuals(), |step: u64| bar.left() + bar.width() * step as f32 / last);
        ui.painter().rect_filled(bar, 3.0, visuals.widgets.inactive.bg_fill);
        ui.painter().rect_filled(bar.with_min_x(x(first)).with_max_x(x(reached)), 3.0, visuals.selection.bg_fill);
        let handle = pos2(x(self.sought.unwrap_or(now)), bar.center().y);
        ui.painter().circle(handle, 7.0, visuals.extreme_bg_color, Stroke::new(2.0, visuals.selection.stroke.color));
        response.on_hover_text("Drag to go back through what has been run");
    }

    pub(super) fn shortcuts(&mut self, context: &Context) {
        let is_typing = context.memory(|memory| memory.focused().is_some());
        for event in context.input(|input| input.events.clone()) {
            let Event::Key { key, pressed: true, modifiers, repeat, .. } = event else { continue };
            let stride = if modifiers.shift { 100 } else { 1 };
            match key {
                _ if repeat && !matches!(key, Key::ArrowLeft | Key::ArrowRight) => {}
                Key::Q if modifiers.command => self.quit(),
                Key::D if modifiers.command && self.asks_to_quit => self.quits = true,
                Key::O if modifiers.command => self.editor.ask(Purpose::Open),
                Key::S if modifiers.command && modifiers.shift => self.editor.ask(Purpose::Save),
                Key::S if modifiers.command => self.editor.save(&self.worker),
                Key::F if modifiers.command => (self.shows_panels, self.editor.wants_finding) = (true, true),
                _ if is_typing || self.asks_to_quit || modifiers.command || modifiers.alt => {}
                Key::M => self.toggle_tiller(),
                Key::ArrowLeft | Key::ArrowRight if self.tiller.is_held() => {}
                Key::Space => self.worker.send(Command::PlayOrPause),
                Key::R => self.wind(Command::Reset),
                Key::Home => self.wind(Command::Seek(0)),
                Key::End => self.wind(Command::Seek(self.status.place.reached)),
                Key::ArrowRight => self.wind(Command::StepBy(stride)),
                Key::ArrowLeft => self.wind(Command::StepBy(-stride)),
                Key::S => self.set_slow((2.0 * self.slow).min(MOST_SLOW.max(self.slow))),
                Key::D => self.set_slow((0.5 * self.slow).max(self.slow.min(self.least_slow()))),
                Key::Num1 => self.viewport.camera.angles = VIEWS[0].1.angles(),
                Key::Num2 => self.viewport.camera.angles = VIEWS[1].1.angles(),
                Key::Num3 => self.viewport.camera.angles = VIEWS[2].1.angles(),
                Key::F => self.toggle_following(),
                Key::A => self.frame_all(),
                Key::C => {
                    let all = Colouring::value_variants();
                    self.change_shown(|shown| {
                        shown.layers.colouring = all[(shown.layers.colouring as usize + 1) % all.len()]
                    });
                }
                Key::X => self.viewport.cutaway ^= true,
                Key::N => self.change_shown(|shown| shown.layers.forces ^= true),
                Key::T => self.toggle_trail(),
                Key::G => self.take_tool(Tool::Grab),
                Key::B => self.take_tool(Tool::Charge),
                Key::P => self.shows_panels ^= true,
                Key::H | Key::F1 | Key::Questionmark => self.shows_help ^= true,
                Key::Escape if self.shows_help => self.shows_help = false,
                Key::Escape if self.viewport.tool != Tool::Orbit => self.viewport.tool = Tool::Orbit,
                Key::Escape => self.worker.send(Command::Deselect),
                _ => {}
            }
        }
    }

    pub(super) fn help(&mut self, context: &Context) {
        let sailing = self.status.statistics.boats.keys();
        let window = egui::Window::new("Shortcuts").open(&mut self.shows_help).collapsible(false).resizable(false);
        window.anchor(egui::Align2::CENTER_CENTER, [0.0; 2]).show(context, |ui| {
            egui::Grid::new("shortcuts").striped(true).show(ui, |ui| {
                for &(keys, meaning) in HELP.iter().chain(sailing) {
                    ui.strong(keys);
                    ui.label(meaning);
                    ui.end_row();
                }
            });
        });
    }
}
