//! The flags that `view` and `render` share: where the camera stands, the colours, and slow motion.

use super::common::within;
use crate::error::{InputError, Result};
use crate::render::{Camera, Colouring, Extent, Viewpoint};
use crate::scenario::units::Dimension;
use crate::simulation::Simulation;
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
    pub(super) fn new(name: Option<&str>, simulation: &mut Simulation) -> Result<Self> {
        let name = name.unwrap_or(if simulation.scene.rider.is_some() { "rider" } else { "all" });
        let tracked = simulation.tracked().find(|(each, _)| *each == name).map(|(_, id)| id);
        match (tracked, name) {
            (Some(id), "rider") if let Some(person) = &simulation.scene.person => {
                Ok(Self::Body(id, person.size.into()))
            }
            (Some(id), _) => Ok(Self::Body(id, simulation.body(id)?.size)),
            (None, "all") => Extent::of(simulation).map(Self::All),
            (None, "start") => Extent::of(simulation).map(Self::Start),
            _ => {
                let known = ["all", "start"].into_iter().chain(simulation.tracked().map(|(name, _)| name).take(20));
                Err(InputError::new(format!("--look-at: no body is named `{name}`")).suggest(name, known).into())
            }
        }
    }

    pub(super) fn point(&mut self, camera: &mut Camera, simulation: &mut Simulation, aspect: f32) -> Result<()> {
        if let Self::All(extent) = self {
            *extent = extent.and(Extent::of(simulation)?);
        }
        match *self {
            Self::All(extent) | Self::Start(extent) => camera.frame(extent, aspect),
            Self::Body(id, size) => camera.follow(id, size),
        }
        Ok(())
    }
}
