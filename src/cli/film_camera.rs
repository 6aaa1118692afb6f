//! Takes the pictures of a run, as the flags of `crumple render` ask.

use super::common::within;
use super::shot::{Aim, Shot};
use crate::analysis::Tracks;
use crate::error::Result;
use crate::gpu::Device;
use crate::render::{Camera, Caption, Footage, Layers, Look, OffscreenRenderer, Picture, Subject, trail};
use crate::scenario::units::Dimension;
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
    pub subject: Subject,
    aim: Aim,
    /// The body whose trail is shown.
    pub trailed: Option<u32>,
}

impl FilmCamera {
    pub(super) fn new(framing: &Framing, footage: &mut dyn Footage, device: &Device) -> Result<Self> {
        let subject = footage.subject()?;
        let trailed = framing.shot.trail.as_ref().map(|name| subject.facts.named("--trail", name, &[])).transpose()?;
        Ok(Self {
            framing: framing.clone(),
            aim: Aim::new(framing.look_at.as_deref(), &subject.facts, footage)?,
            offscreen: OffscreenRenderer::new(device)?,
            trailed: trailed.map(|body| body.id),
            subject,
        })
    }

    /// `note` follows the time in the caption.
    pub(super) fn take(&mut self, footage: &mut dyn Footage, tracks: &Tracks, note: &str) -> Result<Picture> {
        let (Framing { size, shot, zoom, plain, .. }, subject) = (&self.framing, &mut self.subject);
        let [width, height] = size.map(|side| side as f32);
        let mut look = Look {
            camera: Camera::new(shot.camera),
            colouring: shot.colour,
            cutaway: shot.cutaway,
            selected: None,
            scale: (width / 1100.0).min(height / 620.0).max(0.85_f32.min(width / 480.0)).max(0.25),
            is_draft: false,
        };
        footage.refresh(subject, Layers { colouring: shot.colour, forces: shot.forces })?;
        subject.trail = self.trailed.into_iter().flat_map(|id| trail(tracks.of(id), subject.time)).collect();
        self.aim.point(&mut look.camera, footage, width / height)?;
        look.camera.zoom(*zoom as f32);
        let caption = Caption { time: subject.time, duration: subject.facts.duration, note: note.into() };
        self.offscreen.take(subject, &look, *size, Some(&caption).filter(|_| !plain))
    }
}
