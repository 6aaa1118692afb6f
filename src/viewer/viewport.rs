//! The picture of the scene: its camera, and what the mouse does in it.

use super::app::App;
use super::easel::Easel;
use super::worker::{Command, Run};
use crate::render::{Caption, Colouring, Look};
use egui::{Color32, PointerButton, Rect, Response, Sense, Ui, pos2};
use glam::{Vec2, Vec3};

/// For each point that the mouse moves or scrolls.
const DEGREES: f32 = 0.35;
const ZOOM: f32 = 0.003;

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
        self.status.run.as_ref().and_then(|run| run.subject.rider.zip(run.rider_size))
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

    pub(super) fn colour(&mut self, colouring: Colouring) {
        self.viewport.colouring = colouring;
        self.worker.send(Command::Colour(colouring));
    }

    pub(super) fn scene(&mut self, ui: &mut Ui, easel: Option<&mut Easel>) {
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        let Some(run) = self.status.run.clone().filter(|_| area.is_positive()) else {
            ui.put(area, egui::Label::new("Setting up…"));
            return;
        };
        if let Some(framed) = &mut self.viewport.framed {
            *framed = if self.status.step == 0 { run.start } else { framed.and(self.status.statistics.extent) };
            self.viewport.camera.frame(*framed, area.aspect_ratio());
        }
        self.steer(ui, &response, area);
        let Some(easel) = easel else { return };
        let (selected, scale) =
            (self.status.statistics.selected.as_ref().map(|body| body.place), ui.pixels_per_point());
        let look = Look { camera: self.viewport.camera, colouring: self.viewport.colouring, selected, scale };
        let size = [area.width(), area.height()].map(|side| (side * scale).round() as u32);
        let texture = easel.draw(&run.subject, self.status.version, &look, size);
        let painter = ui.painter_at(area);
        painter.image(texture, area, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        let [time, duration] = [self.status.step, run.total_steps].map(|steps| steps as f64 * run.time_step);
        Caption { time, duration, note: self.pace(&run) }.paint(&painter, area, &run.subject, &look);
    }

    /// How the run keeps up with the clock.
    fn pace(&self, run: &Run) -> String {
        let Some(rate) = self.status.steps_per_second.filter(|_| self.phase() == "playing") else {
            return self.phase().to_owned();
        };
        let slower = (rate * run.time_step).recip();
        match self.slow {
            slow if slower > 1.15 * slow && slower < 1.0 => format!("{:.1}× as fast as real time", slower.recip()),
            slow if slower > 1.15 * slow => format!("{slower:.0$}× slower than real time", usize::from(slower < 10.0)),
            1.0 => "real time".to_owned(),
            slow if slow < 1.0 => format!("{:.0}× as fast as real time", slow.recip()),
            slow => format!("slow motion ×{}", slow as f32),
        }
    }

    fn steer(&mut self, ui: &Ui, response: &Response, area: Rect) {
        let (camera, moved) = (&mut self.viewport.camera, response.drag_delta());
        let in_picture = |points: egui::Vec2| Vec2::new(2.0 * points.x / area.width(), -2.0 * points.y / area.height());
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            camera.angles[0] = (camera.angles[0] - DEGREES * moved.x + 180.0).rem_euclid(360.0) - 180.0;
            camera.angles[1] = (camera.angles[1] + DEGREES * moved.y).clamp(-90.0, 90.0);
        } else if moved != egui::Vec2::ZERO {
            camera.aim -= camera.offset(in_picture(moved), area.aspect_ratio());
            self.viewport.framed = None;
        }
        let zoom = ui.input(|input| input.zoom_delta() * (ZOOM * input.smooth_scroll_delta.y).exp());
        if response.hovered() && zoom != 1.0 {
            camera.zoom(zoom);
            self.viewport.framed = None;
        }
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let toward = camera.offset(in_picture(pointer - area.center()), area.aspect_ratio()) - camera.eye();
            self.worker.send(Command::Pick(camera.aim.as_dvec3() + camera.eye().as_dvec3(), toward.as_dvec3()));
        }
    }
}
