//! `crumple view`.

use super::common::Common;
use super::shot::Shot;
use super::terminal::print;
use crate::error::Result;
use crate::scenario::Document;
use crate::simulation::Backend;
use crate::viewer::{Settings, view};
use clap::{Args, value_parser};
use std::path::PathBuf;

#[derive(Args)]
#[command(
    after_help = "Example:\n  crumple view stunt --slow 4\n\nIn the window, H lists the shortcuts. With --json, closing it \
                        prints the summary of the step on show."
)]
pub(super) struct View {
    /// A TOML file, which is reloaded when it changes, or a built-in name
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
            colouring: self.shot.colour,
            slow: self.shot.slow,
            paused: self.paused,
            history: self.history << 20,
        };
        // From the file and the flags themselves, so that an error names its true place.
        self.common.load(&self.scenario)?.scene()?;
        let summary = view(Document::open(&self.scenario, &self.common.settings()?)?, settings)?;
        if json { print(json, &summary?, |_| String::new()) } else { Ok(()) }
    }
}
