//! The picture of the scene: its camera, and what the mouse does in it.

use super::app::App;
use super::easel::Request;
use super::picking::Ray;
use super::worker::{Command, Pointer, Run, Shown};
use super::{ALTERED, BAD, Settings};
use crate::render::{Camera, Caption, Extent, Facts, Look};
use egui::{Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Ui, pos2};
use glam::{Vec2, Vec3};
use std::time::{Duration, Instant};

/// For each point that the mouse moves or scrolls.
const DEGREES: f32 = 0.35;
const ZOOM: f32 = 0.003;
/// The camera counts as moving for this long after it last did.
const SETTLING: Duration = Duration::from_millis(250);
/// In kg of TNT.
const FIRST_CHARGE: f64 = 0.2;
const CHARGES: std::ops::RangeInclusive<f64> = 0.001..=100.0;

/// What the left button does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tool {
    Orbit,
    Grab,
    Charge,
}

pub(super) struct Viewport {
    pub camera: Camera,
    /// While it frames everything: the room that the bodies have taken.
    pub framed: Option<Extent>,
    pub cutaway: bool,
    pub shown: Shown,
    pub tool: Tool,
    pub tnt: f64,
    /// From the command line, until there is a run.
    first_trail: Option<String>,
    /// Of the last run.
    facts: std::sync::Arc<Facts>,
    is_grabbing: bool,
    moved: Option<Instant>,
}

fn rider(facts: &Facts) -> Option<(u32, [f64; 3])> {
    facts.with_id(facts.rider?).map(|rider| (rider.id, rider.size))
}

impl Viewport {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            camera: Camera::new(settings.angles),
            framed: None,
            cutaway: settings.cutaway,
            shown: Shown { layers: settings.layers, ..Shown::default() },
            tool: Tool::Orbit,
            tnt: FIRST_CHARGE,
            first_trail: settings.trail.clone(),
            facts: Default::default(),
            is_grabbing: false,
            moved: None,
        }
    }

    /// After an edit the camera stays as the user left it, and a named body keeps its trail and its plots.
    pub(super) fn begin(&mut self, run: &Run, is_another_scenario: bool) {
        match rider(&run.facts) {
            Some((rider, size)) if is_another_scenario => {
                self.framed = None;
                self.camera.follow(rider, size);
            }
            Some((rider, _)) if self.camera.followed.is_some() => self.camera.followed = Some(rider),
            _ if is_another_scenario || self.framed.is_some() || self.camera.followed.is_some() => {
                (self.framed, self.camera.followed) = (Some(run.facts.start), None);
            }
            _ => {}
        }
        let old = std::mem::replace(&mut self.facts, run.facts.clone());
        let name = |id: Option<u32>| Some(old.with_id(id?)?.name.clone());
        let names = [self.first_trail.take().or(name(self.shown.trailed)), name(self.shown.plotted)];
        [self.shown.trailed, self.shown.plotted] =
            names.map(|name| run.facts.named("", &name?, &[]).ok().map(|body| body.id));
        self.shown.layers.forces &= run.has_forces;
        self.tool = if run.may_be_changed() { self.tool } else { Tool::Orbit };
    }
}

impl Run {
    /// By a throw or a charge.
    pub(super) fn may_be_changed(&self) -> bool {
        self.recording.is_none() && !self.facts.is_afloat
    }
}

impl App {
    /// Follows this body; or stays where it is, with none.
    pub(super) fn follow(&mut self, body: Option<(u32, [f64; 3])>) {
        let camera = &mut self.viewport.camera;
        match body {
            Some((id, size)) => camera.follow(id, size),
            None => camera.aim += camera.followed.take().map_or(Vec3::ZERO, |_| self.status.statistics.followed),
        }
        self.viewport.framed = None;
        self.worker.send(Command::Follow(camera.followed));
    }

    pub(super) fn rider(&self) -> Option<(u32, [f64; 3])> {
        self.status.run.as_ref().and_then(|run| rider(&run.facts))
    }

    pub(super) fn follows_rider(&self) -> bool {
        self.rider().is_some_and(|rider| Some(rider.0) == self.viewport.camera.followed)
    }

    pub(super) fn toggle_following(&mut self) {
        self.follow(self.rider().filter(|_| !self.follows_rider()));
    }

    pub(super) fn frame_all(&mut self) {
        self.follow(None);
        self.viewport.framed = Some(self.status.statistics.extent);
    }

    pub(super) fn change_shown(&mut self, change: impl FnOnce(&mut Shown)) {
        change(&mut self.viewport.shown);
        self.viewport.shown.layers.forces &= self.status.run.as_ref().is_none_or(|run| run.has_forces);
        self.worker.send(Command::Show(self.viewport.shown));
    }

    /// Of the selected body; or else of the plotted one, the rider or the first that has a name.
    pub(super) fn toggle_trail(&mut self) {
        let (Shown { trailed, plotted, .. }, facts) = (self.viewport.shown, &self.viewport.facts);
        let selected = self.status.statistics.selected_id();
        let wanted = selected.or(trailed).or(plotted).or(facts.rider).or(facts.named.first().map(|body| body.id));
        self.change_shown(|shown| shown.trailed = wanted.filter(|_| wanted != trailed));
    }

    /// Or goes back to orbiting, if it is in hand already.
    pub(super) fn take_tool(&mut self, tool: Tool) {
        let may = self.status.run.as_ref().is_some_and(|run| run.may_be_changed());
        self.viewport.tool = if may && self.viewport.tool != tool { tool } else { Tool::Orbit };
    }

    pub(super) fn scene(&mut self, ui: &mut Ui, is_painted: bool) {
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        let Some((run, subject)) =
            self.status.run.clone().zip(self.status.subject.clone()).filter(|_| area.is_positive())
        else {
            ui.put(area, egui::Label::new("Setting up…"));
            return;
        };
        if let Some(framed) = &mut self.viewport.framed {
            *framed =
                if self.status.place.step == 0 { run.facts.start } else { framed.and(self.status.statistics.extent) };
            self.viewport.camera.frame(*framed, area.aspect_ratio());
        }
        self.steer(ui, &response, area);
        self.notes(ui.ctx(), area);
        if !is_painted {
            return;
        }
        let Viewport { camera, cutaway, shown, moved, .. } = self.viewport;
        let is_draft = self.easel.is_slow() && moved.is_some_and(|moved| moved.elapsed() < SETTLING);
        if is_draft {
            ui.ctx().request_repaint_after(SETTLING);
        }
        let (selected, scale) =
            (self.status.statistics.selected.as_ref().map(|body| body.place), ui.pixels_per_point());
        let look = Look { camera, colouring: shown.layers.colouring, cutaway, selected, scale, is_draft };
        let size = [area.width(), area.height()].map(|side| (side * scale).round() as u32);
        self.easel.want(Request { subject, version: self.status.version, look, size });
        let Some((Request { subject, look, .. }, texture)) = &self.easel.shown else {
            ui.put(area, egui::Label::new("Drawing…"));
            return;
        };
        let painter = ui.painter_at(area);
        painter.image(texture.id(), area, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        Caption { time: subject.time, duration: run.facts.duration, note: self.pace(&run) }
            .paint(&painter, area, subject, look);
    }

    /// They lie over the picture, which must not move under the pointer when one appears.
    fn notes(&mut self, context: &egui::Context, area: Rect) {
        let altered = self.status.place.is_altered.then(|| format!("Note: {ALTERED}. Reset (R) undoes your changes."));
        let notes = Vec::from_iter(
            altered.into_iter().chain(self.status.notice.iter().map(|cause| format!("Not done: {cause}."))),
        );
        let has_charge = self.viewport.tool == Tool::Charge;
        if notes.is_empty() && !has_charge {
            return;
        }
        let corner = egui::Area::new(egui::Id::unique("notes")).fixed_pos(area.min + egui::vec2(10.0, 46.0));
        corner.interactable(has_charge).show(context, |ui| {
            egui::Frame::NONE.fill(Color32::from_gray(250)).inner_margin(6).corner_radius(4).show(ui, |ui| {
                ui.set_max_width(area.width() - 32.0);
                if has_charge {
                    ui.add(egui::Slider::new(&mut self.viewport.tnt, CHARGES).logarithmic(true).text("kg of TNT"));
                }
                notes.iter().for_each(|note| drop(ui.colored_label(BAD, note)));
            });
        });
    }

    /// How the run keeps up with the clock.
    fn pace(&self, run: &Run) -> String {
        let Some(rate) = self.status.steps_per_second.filter(|_| self.phase() == "playing") else {
            return self.phase().to_owned();
        };
        let slower = (rate * run.facts.time_step).recip();
        match self.slow {
            slow if slower > 1.15 * slow && slower < 1.0 => format!("{:.1}× as fast as real time", slower.recip()),
            slow if slower > 1.15 * slow => format!("{slower:.0$}× slower than real time", usize::from(slower < 10.0)),
            1.0 => "real time".to_owned(),
            slow if slow < 1.0 => format!("{:.0}× as fast as real time", slow.recip()),
            slow => format!("slow motion ×{}", slow as f32),
        }
    }

    fn ray(&self, pointer: Pos2, area: Rect) -> Ray {
        let camera = &self.viewport.camera;
        let toward = camera.offset(in_picture(pointer - area.center(), area), area.aspect_ratio()) - camera.eye();
        Ray { start: camera.aim.as_dvec3() + camera.eye().as_dvec3(), direction: toward.as_dvec3().normalize() }
    }

    fn pointer(&self, pointer: Pos2, area: Rect) -> Pointer {
        Pointer(self.ray(pointer, area), self.viewport.cutaway.then_some(self.viewport.camera))
    }

    /// The camera holds still meanwhile, or the pointer would run away from the body.
    fn grab(&mut self, ui: &Ui, response: &Response, area: Rect) {
        let (is_pressed, is_down) =
            ui.input(|input| (input.pointer.primary_pressed() && !input.modifiers.shift, input.pointer.primary_down()));
        match response.interact_pointer_pos().filter(|_| is_down && self.viewport.tool == Tool::Grab) {
            Some(pointer) if self.viewport.is_grabbing => {
                self.worker.send(Command::Drag(Some(self.ray(pointer, area))))
            }
            Some(pointer) if is_pressed => {
                self.follow(None);
                self.viewport.is_grabbing = true;
                self.worker.send(Command::Grab(self.pointer(pointer, area)));
            }
            _ if std::mem::take(&mut self.viewport.is_grabbing) => self.worker.send(Command::Drag(None)),
            _ => {}
        }
    }

    fn steer(&mut self, ui: &Ui, response: &Response, area: Rect) {
        self.grab(ui, response, area);
        let Viewport { camera, framed, is_grabbing, tool, .. } = &mut self.viewport;
        let (before, moved) = (*camera, if *is_grabbing { egui::Vec2::ZERO } else { response.drag_delta() });
        if response.dragged_by(PointerButton::Primary)
            && !ui.input(|input| input.modifiers.shift)
            && moved != egui::Vec2::ZERO
        {
            camera.angles[0] = (camera.angles[0] - DEGREES * moved.x + 180.0).rem_euclid(360.0) - 180.0;
            camera.angles[1] = (camera.angles[1] + DEGREES * moved.y).clamp(-90.0, 90.0);
        } else if moved != egui::Vec2::ZERO {
            camera.aim -= camera.offset(in_picture(moved, area), area.aspect_ratio());
            *framed = None;
        }
        let zoom = ui.input(|input| input.zoom_delta() * (ZOOM * input.smooth_scroll_delta.y).exp());
        if response.hovered() && zoom != 1.0 {
            camera.zoom(zoom);
            *framed = None;
        }
        match tool {
            Tool::Grab if response.hovered() => {
                ui.ctx().set_cursor_icon(if *is_grabbing { CursorIcon::Grabbing } else { CursorIcon::Grab })
            }
            Tool::Charge if response.hovered() => ui.ctx().set_cursor_icon(CursorIcon::Crosshair),
            _ => {}
        }
        if *camera != before {
            self.viewport.moved = Some(Instant::now());
        }
        match (response.interact_pointer_pos().filter(|_| response.clicked()), self.viewport.tool) {
            (Some(at), Tool::Orbit) => self.worker.send(Command::Select(self.pointer(at, area))),
            (Some(at), Tool::Charge) => self.worker.send(Command::Charge(self.pointer(at, area), self.viewport.tnt)),
            _ => {}
        }
    }
}

/// Where the picture spans -1 to 1, with y up.
fn in_picture(points: egui::Vec2, area: Rect) -> Vec2 {
    Vec2::new(2.0 * points.x / area.width(), -2.0 * points.y / area.height())
}
