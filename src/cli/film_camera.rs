//! Takes the pictures of a run, as the flags of `crumple render` ask.

use super::common::within;
use super::shot::{Aim, Shot};
use crate::error::Result;
use crate::render::{Camera, Caption, Look, OffscreenRenderer, Picture, Subject};
use crate::scenario::units::Dimension;
use crate::simulation::Simulation;
use clap::Args;

/// In pixels.
const SIDES: [u32; 2] = [16, 8192];

#[derive(Args, Clone)]
pub(super) struct Framing {
    /// In pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    #[command(flatten)]
    pub shot: Shot,
    /// A named body to follow; `all` to keep everything in view; `start` to hold still [default: rider, or else all]
    #[arg(long, value_name = "WHAT")]
    look_at: Option<String>,
    /// Come this many times nearer
    #[arg(long, value_name = "TIMES", default_value = "1", value_parser = |text: &str| within(text, Dimension::Number, [1e-4, 1e4]))]
    zoom: f64,
    /// Leave out the time and the legend
    #[arg(long)]
    plain: bool,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (SIDES[0]..=SIDES[1]).contains(side));
    let sides = text.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("give a width and a height from {} to {}, such as 1280x720", SIDES[0], SIDES[1]))
}

pub(super) struct FilmCamera {
    framing: Framing,
    offscreen: OffscreenRenderer,
    subject: Subject,
    aim: Aim,
}

impl FilmCamera {
    pub(super) fn new(framing: &Framing, simulation: &mut Simulation) -> Result<Self> {
        Ok(Self {
            framing: framing.clone(),
            aim: Aim::new(framing.look_at.as_deref(), simulation)?,
            offscreen: OffscreenRenderer::new(&simulation.open_to_draw()?, framing.size)?,
            subject: Subject::of(simulation)?,
        })
    }

    /// `note` follows the time in the caption.
    pub(super) fn take(&mut self, simulation: &mut Simulation, note: &str) -> Result<Picture> {
        let Framing { size, shot, zoom, plain, .. } = &self.framing;
        let [width, height] = size.map(|side| side as f32);
        let scale = (width / 1100.0).min(height / 620.0).max(0.85_f32.min(width / 480.0)).max(0.25);
        let mut look = Look { camera: Camera::new(shot.camera), colouring: shot.colour, selected: None, scale };
        self.subject.refresh(simulation, look.colouring)?;
        self.aim.point(&mut look.camera, simulation, width / height)?;
        look.camera.zoom(*zoom as f32);
        let caption = Caption { time: simulation.time(), duration: simulation.scene.world.duration, note: note.into() };
        self.offscreen.take(&self.subject, &look, Some(&caption).filter(|_| !plain))
    }
}
