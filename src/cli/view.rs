//! `crumple view`.

use super::common::Common;
use super::shot::Shot;
use super::terminal::print;
use crate::error::Result;
use crate::output::recording::is_recording;
use crate::render::Layers;
use crate::scenario::Document;
use crate::simulation::Backend;
use crate::viewer::{Opening, Settings, view};
use clap::{Args, value_parser};
use std::path::PathBuf;

#[derive(Args)]
#[command(
    after_help = "Example:\n  crumple view stunt --slow 4\n\nIn the window, H lists the shortcuts. With --json, closing it \
                        prints the summary of the step on show."
)]
pub(super) struct View {
    /// A TOML file, which is reloaded when it changes; a built-in name; or a recording
    #[arg(default_value = "stunt")]
    scenario: PathBuf,
    /// Wait for Boom
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    shot: Shot,
    /// The memory that the timeline may take
    #[arg(long, value_name = "MIB", default_value_t = 512, value_parser = value_parser!(u64).range(..=1 << 20))]
    history: u64,
    #[command(flatten)]
    common: Common,
    /// Where the step runs
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
}

impl View {
    pub(super) fn run(&self, json: bool) -> Result<()> {
        let settings = Settings {
            options: self.backend.options(self.common.threads),
            angles: self.shot.camera,
            layers: Layers { colouring: self.shot.colour, forces: self.shot.forces },
            cutaway: self.shot.cutaway,
            trail: self.shot.trail.clone(),
            slow: self.shot.slow,
            paused: self.paused,
            history: self.history << 20,
        };
        let summary = if is_recording(&self.scenario) {
            self.common.refuse_for_recording()?;
            view(Opening::Recording(self.scenario.clone()), settings)?
        } else {
            let scenario = self.common.load(&self.scenario)?;
            let document = Document::open(&self.scenario, &self.common.settings()?)?;
            // A fault in the scenario is told from the file and the flags themselves, so that it names its true place.
            view(Opening::Scenario(Box::new(document)), settings)
                .map_err(|error| scenario.scene().err().unwrap_or(error))?
        };
        if json { print(json, &summary?, |_| String::new()) } else { Ok(()) }
    }
}
