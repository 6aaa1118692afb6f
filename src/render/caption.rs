//! What is written over a picture: the time, the legend and the scale of the grid.

use super::camera::slopes;
use super::palette::{Colour, Legend};
use super::scenery::Scenery;
use super::{Camera, Look, Subject};
use crate::scenario::units::quantity;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, pos2, vec2};
use itertools::Itertools;

const INK: Color32 = Color32::from_gray(20);
const PAPER: Color32 = Color32::from_rgba_premultiplied(225, 225, 225, 225);
/// In points.
const PADDING: f32 = 8.0;
const TEXT: f32 = 14.0;
const RAMP_WIDTH: f32 = 280.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Caption {
    /// Simulated, in seconds; and the whole run's, which sets the decimals.
    pub time: f64,
    pub duration: f64,
    /// What follows the time.
    pub note: String,
}

fn opaque([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Gives where the text ends.
fn write(painter: &Painter, at: Pos2, anchor: Align2, text: &str) -> f32 {
    painter.text(at, anchor, text, FontId::proportional(TEXT), INK).right()
}

/// Puts paper under what `paint` writes, which gives its size.
fn on_paper(painter: &Painter, corner: Pos2, paint: impl FnOnce(Pos2) -> Pos2) {
    let paper = painter.add(egui::Shape::Noop);
    let written = Rect::from_min_max(corner, paint(corner));
    painter.set(paper, egui::Shape::rect_filled(written.expand(0.7 * PADDING), 4.0, PAPER));
}

fn labels(painter: &Painter, area: Rect, scenery: &Scenery, camera: &Camera) {
    let followed = camera.followed.and_then(|id| scenery.centres.get(id as usize)).copied().unwrap_or_default();
    for (point, label) in &scenery.labels {
        let seen = camera.axes().transpose() * (*point - followed - camera.aim);
        let place = seen.truncate() / (slopes(area.aspect_ratio()) * (camera.distance - seen.z));
        if seen.z < camera.distance {
            let at = area.center() + 0.5 * area.size() * vec2(place.x, -place.y) - vec2(0.0, TEXT);
            write(painter, at, Align2::CENTER_BOTTOM, label);
        }
    }
}

/// In the lower left corner.
fn board(painter: &Painter, area: Rect, scenery: &Scenery) {
    let (pitch, mut right) = (TEXT + 3.0, area.left());
    on_paper(painter, area.left_bottom() - vec2(0.0, pitch * scenery.board.len() as f32), |mut at| {
        for (colour, line) in &scenery.board {
            let swatch = Rect::from_min_size(at + vec2(0.0, 2.0), vec2(TEXT - 2.0, TEXT - 2.0));
            let indent = colour.map_or(0.0, |colour| {
                painter.rect_filled(swatch, 2.0, opaque(colour));
                pitch
            });
            right = right.max(write(painter, at + vec2(indent, 0.0), Align2::LEFT_TOP, line));
            at.y += pitch;
        }
        pos2(right, at.y)
    });
}

impl Caption {
    pub(crate) fn clock(&self) -> String {
        let decimals =
            (2.0 - self.duration.log10().floor()).clamp(if self.duration > 100.0 { 1.0 } else { 3.0 }, 9.0) as usize;
        format!("{:.decimals$} s", self.time)
    }

    pub(crate) fn paint(&self, painter: &Painter, area: Rect, subject: &Subject, look: &Look) {
        let (scenery, facts) = (&subject.scenery, &subject.facts);
        labels(painter, area, scenery, &look.camera);
        let area = area.shrink(2.0 * PADDING);
        let grid = facts.has_ground.then(|| format!("grid {}", quantity(look.camera.grid().into(), "m")));
        let forces = subject.forces.as_ref().map(|own| format!("widest force {}", quantity(own.strongest.into(), "N")));
        let cut = look.cutaway.then(|| "cut away".to_owned());
        let text = [self.clock(), self.note.clone()]
            .into_iter()
            .chain(grid)
            .chain(cut)
            .chain(forces)
            .filter(|part| !part.is_empty())
            .join("   ·   ");
        on_paper(painter, area.min, |at| pos2(write(painter, at, Align2::LEFT_TOP, &text), at.y + TEXT + 2.0));
        if facts.is_afloat {
            return board(painter, area, scenery);
        }
        match look.colouring.legend(facts) {
            Legend::Swatches(swatches) if swatches.is_empty() => {}
            Legend::Swatches(swatches) => on_paper(painter, area.left_bottom() - vec2(0.0, TEXT), |mut at| {
                for (name, colour) in swatches {
                    painter.rect_filled(Rect::from_min_size(at, vec2(TEXT, TEXT)), 2.0, opaque(colour));
                    at.x = write(painter, at + vec2(TEXT + 5.0, 0.5 * TEXT), Align2::LEFT_CENTER, name) + TEXT;
                }
                at + vec2(-TEXT, TEXT)
            }),
            Legend::Ramp { name, unit, range, stops } => {
                on_paper(painter, area.left_bottom() - vec2(0.0, 2.0 * TEXT), |at| {
                    let left = write(painter, at - vec2(0.0, 2.0), Align2::LEFT_TOP, name) + PADDING;
                    let mut mesh = egui::Mesh::default();
                    // There is a power of ten at each stop.
                    for (stop, colour) in (0..).zip(&stops) {
                        let x = left + RAMP_WIDTH * stop as f32 / (stops.len() - 1) as f32;
                        [at.y, at.y + TEXT - 2.0]
                            .into_iter()
                            .for_each(|y| mesh.colored_vertex(pos2(x, y), opaque(*colour)));
                        if stop > 0 {
                            mesh.indices.extend([2, 1, 0, 1, 2, 3].map(|corner| 2 * (stop - 1) + corner));
                        }
                        let label = quantity(range[0] * 10_f64.powi(stop as i32), unit);
                        write(painter, pos2(x, at.y + TEXT), Align2::CENTER_TOP, &label);
                    }
                    painter.add(mesh);
                    pos2(left + RAMP_WIDTH + 2.0 * TEXT, at.y + 2.0 * TEXT)
                })
            }
        }
    }
}
