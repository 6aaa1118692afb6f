//! The flags that several commands share.

use crate::error::Result;
use crate::scenario::units::{self, Dimension};
use crate::scenario::{MaterialsFile, Scenario};
use crate::simulation::{Backend, Options};
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(super) struct Common {
    /// Override a scenario key, such as rider.mass="200 kg" or pile.0.count=[40,5,4]
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub overrides: Vec<String>,
    /// Use the materials in this file, such as one that `crumple calibrate` wrote. --set comes after it
    #[arg(long, value_name = "FILE")]
    pub materials: Option<PathBuf>,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
}

/// Reads a value with a unit, from `least` to `most`.
pub(super) fn within(text: &str, dimension: Dimension, [least, most]: [f64; 2]) -> Result<f64, String> {
    let value = units::parse(text, dimension).map_err(|error| format!("it {}", error.replace('\n', "; ")))?;
    (least..=most).contains(&value).then_some(value).ok_or_else(|| format!("it must be from {least} to {most}"))
}

/// The files that a scenario is read from.
pub(super) fn inputs<'a>(path: &'a Path, scenario: &'a Scenario) -> Vec<&'a Path> {
    scenario.files().chain([path]).collect()
}

impl Common {
    /// Those of --materials, and then those of --set.
    pub(super) fn settings(&self) -> Result<Vec<String>> {
        let file = self.materials.as_deref().map(MaterialsFile::read).transpose()?.unwrap_or_default();
        Ok([file.overrides(), self.overrides.clone()].concat())
    }

    #[cfg(feature = "render")]
    pub(super) fn refuse_for_recording(&self) -> Result<()> {
        if self.overrides.is_empty() && self.materials.is_none() {
            return Ok(());
        }
        let error = crate::InputError::new("--set and --materials cannot change a recording");
        Err(error.help("give them to `crumple run --record`").into())
    }

    pub(super) fn load(&self, scenario: &Path) -> Result<Scenario> {
        Scenario::load(scenario, &self.settings()?)
    }
}

impl Backend {
    pub(super) fn options(self, threads: Option<usize>) -> Options {
        Options { backend: self, threads, ..Options::default() }
    }
}
