//! The flags that `view` and `render` share: where the camera stands, the colours, and slow motion.

use super::common::within;
use crate::error::Result;
use crate::render::{Camera, Colouring, Extent, Facts, Footage, Viewpoint};
use crate::scenario::units::Dimension;
use clap::{Args, ValueEnum};

/// The slowest motion.
const MOST_SLOW: f64 = 1e9;

#[derive(Args, Clone, Debug)]
pub(super) struct Shot {
    /// Where the camera stands: slant, side, top, or TURN,TILT in degrees from the side view
    #[arg(long, value_name = "VIEW", default_value = "slant", value_parser = angles, allow_hyphen_values = true)]
    pub camera: [f32; 3],
    /// What the colours show
    #[arg(long, alias = "color", value_enum, default_value_t)]
    pub colour: Colouring,
    /// Hide whatever stands between the camera and the rider, or else the scene's middle
    #[arg(long)]
    pub cutaway: bool,
    /// Show the strongest contact forces, as lines between the bodies
    #[arg(long)]
    pub forces: bool,
    /// Show the path of the body with this name
    #[arg(long, value_name = "NAME")]
    pub trail: Option<String>,
    /// Slow motion: 4 shows one simulated second in four
    #[arg(long, value_name = "TIMES", default_value = "1", value_parser = slowness)]
    pub slow: f64,
}

fn slowness(text: &str) -> Result<f64, String> {
    within(text.trim_end_matches(['x', 'X', '×']), Dimension::Number, [1e-3, MOST_SLOW])
}

fn angles(text: &str) -> Result<[f32; 3], String> {
    let degrees = |text: &str| within(text, Dimension::Number, [-360.0, 360.0]).map(|angle| angle as f32);
    match (Viewpoint::from_str(text.trim(), true), text.split_once(',')) {
        (Ok(viewpoint), _) => Ok(viewpoint.angles()),
        (_, Some((turn, tilt))) => Ok([degrees(turn)?, degrees(tilt)?, 0.0]),
        _ => Err("give slant, side, top, or two angles in degrees, such as 40,15".to_owned()),
    }
}

/// What the camera of a film looks at.
pub(super) enum Aim {
    /// All the room that the bodies have taken so far.
    All(Extent),
    /// Where they all were at the start.
    Start(Extent),
    Body(u32, [f64; 3]),
}

impl Aim {
    /// By default the rider, or else all.
    pub(super) fn new(name: Option<&str>, facts: &Facts, footage: &mut dyn Footage) -> Result<Self> {
        let name = name.unwrap_or(if facts.rider.is_some() { "rider" } else { "all" });
        match (facts.named("--look-at", name, &["all", "start"]), name) {
            (Ok(body), _) => Ok(Self::Body(body.id, body.size)),
            (_, "all") => footage.extent().map(Self::All),
            (_, "start") => footage.extent().map(Self::Start),
            (Err(error), _) => Err(error.into()),
        }
    }

    pub(super) fn point(&mut self, camera: &mut Camera, footage: &mut dyn Footage, aspect: f32) -> Result<()> {
        if let Self::All(extent) = self {
            *extent = extent.and(footage.extent()?);
        }
        match *self {
            Self::All(extent) | Self::Start(extent) => camera.frame(extent, aspect),
            Self::Body(id, size) => camera.follow(id, size),
        }
        Ok(())
    }
}
