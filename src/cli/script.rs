//! The commands as functions that print nothing and give plain data, for the Python package.

use super::design::Design;
use crate::analysis::Accelerometer;
use crate::error::{Error, InputError, Result};
use crate::model::layout::{Regions, Sample};
use crate::scenario::{Import, MaterialsFile, Scenario};
use crate::simulation::{Backend, Options, Simulation, Trace, check_signature};
use crate::study::design;
use crate::study::sweep::{Axis, Plan, Shard, Sweep};
use clap::{Args, ValueEnum};
use glam::{DVec3, Vec3};
use serde_json::Value;
use std::cell::RefCell;
use std::path::Path;

/// Says whether long work should stop.
pub type Interruption<'a> = &'a (dyn Fn() -> bool + Sync);

/// All that a scenario is made from.
#[derive(Clone)]
pub struct Input {
    /// What errors call the text. Its files are found beside that.
    pub name: String,
    /// TOML.
    pub text: String,
    /// Each is `KEY=VALUE`.
    pub overrides: Vec<String>,
    /// They follow the text's own imports.
    pub arrays: Vec<Import>,
}

impl Input {
    /// The text of a file, or of a built-in scenario.
    pub fn text_of(path_or_name: &Path) -> Result<String> {
        Scenario::text_of(path_or_name)
    }

    /// The overrides that a materials file stands for.
    pub fn materials(path: &Path) -> Result<Vec<String>> {
        Ok(MaterialsFile::read(path)?.overrides())
    }

    /// Reads it.
    pub fn scenario(&self) -> Result<Scenario> {
        let mut scenario = Scenario::parse(&self.name, &self.text, &self.overrides)?;
        scenario.imports.extend_from_slice(&self.arrays);
        Ok(scenario)
    }

    /// The text's tables, with the overrides applied.
    pub fn tables(&self) -> Result<toml::Table> {
        self.scenario()?.tables()
    }

    /// What `crumple sweep --json` prints. Each axis is a key and its values.
    pub fn sweep(
        &self,
        axes: Vec<(String, Vec<String>)>,
        folder: Option<&Path>,
        options: &Options,
        is_interrupted: Interruption,
    ) -> Result<Value> {
        if let Some((key, _)) = axes.iter().find(|axis| axis.1.is_empty()) {
            return Err(InputError::about(key, "has no values to take").help("give it a list of one or more").into());
        }
        let axes = axes.into_iter().map(|(key, values)| Axis { key, values }).collect();
        let mut plan = Plan::new(self.text.clone(), self.overrides.clone(), axes)?;
        plan.arrays.clone_from(&self.arrays);
        let sweep = Sweep { plan, name: &self.name, shard: Shard::WHOLE, folder, is_interrupted };
        let (results, _) = sweep.run(options, |_| ())?;
        folder.map_or(Ok(()), |folder| results.write(folder)).map(|()| results.json())
    }
}

/// The names of the built-in scenarios.
pub fn built_in_names() -> Vec<&'static str> {
    Scenario::built_in_names().collect()
}

/// As `--backend` and `--threads` give them.
pub fn options(backend: &str, threads: Option<usize>) -> Result<Options> {
    let unknown =
        || InputError::about("backend", format!("cannot be \"{backend}\"")).suggest(backend, ["auto", "gpu", "cpu"]);
    Ok(Backend::from_str(backend, true).map_err(|_| unknown())?.options(threads))
}

fn parsed<T: Args>(flags: &[String]) -> Result<T> {
    let command = T::augment_args(clap::Command::new("crumple").no_binary_name(true).disable_help_flag(true));
    command.try_get_matches_from(flags).and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\nUsage:").next().unwrap_or_default();
        InputError::new(cause.trim().replace("\n\n", "\n")).into()
    })
}

/// What `crumple design --json` prints with these flags, and also its `verdict`, its `warnings` and the rig's `toml`.
pub fn design(flags: &[String], is_interrupted: Interruption) -> Result<Value> {
    let (command, warnings) = (parsed::<Design>(flags)?, RefCell::new(Vec::new()));
    let (brief, options) = (command.brief(|warning| warnings.borrow_mut().push(warning))?, command.options());
    command.check_folder()?;
    let found = design::design(&brief, &options, is_interrupted, |_, _| ())?;
    if is_interrupted() {
        return Err(Error::Interrupted);
    }
    let mut facts = match found {
        Ok(found) => {
            command.out.iter().try_for_each(|folder| found.write(folder, &options).map(drop))?;
            let mut facts = found.json();
            (facts["verdict"], facts["toml"]) = (found.verdict().into(), found.toml().into());
            facts["backend"] = serde_json::json!(options.backend);
            facts
        }
        Err(failure) => command.out.iter().try_for_each(|folder| failure.write(folder)).map(|()| failure.json())?,
    };
    facts["warnings"] = warnings.into_inner().into();
    Ok(facts)
}

/// The id of the body with this name.
pub fn id_of(simulation: &Simulation, name: &str) -> Result<u32> {
    let unknown = || match simulation.tracked().next() {
        Some(_) => {
            InputError::new(format!("no body is named `{name}`")).suggest(name, simulation.tracked().map(|each| each.0))
        }
        None => InputError::new(format!("no body is named `{name}`")).help("give a [[body]] a `name`, or use its id"),
    };
    Ok(simulation.tracked().find(|each| each.0 == name).ok_or_else(unknown)?.1)
}

/// It replaces only another checkpoint.
pub fn save_checkpoint(simulation: &mut Simulation, path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|facts| facts.is_file() && facts.len() > 0) && check_signature(path).is_err() {
        let cause = format!("this would replace {}, which is no checkpoint", path.display());
        return Err(InputError::new(cause).help("give a new name, or remove that file").into());
    }
    simulation.save_checkpoint(path)
}

/// Vectors under their names, each with one for every sample.
pub type Series = Vec<(&'static str, Vec<[f64; 3]>)>;

/// The time between the rider's samples, and its position, velocity and filtered g-load. A person also has the g-load of the
/// head, chest and pelvis.
pub fn trace(simulation: &Simulation) -> Result<(f64, Series)> {
    if simulation.scene.rider.is_none() {
        return Err(InputError::new("the scenario has no rider, and so no trace").help("add a [rider]").into());
    }
    let Trace { samples, regions, interval, .. } = &simulation.trace;
    let part = |part: fn(&Sample) -> Vec3| samples.iter().map(|sample| part(sample).as_dvec3().into()).collect();
    let load = |sensor: Accelerometer| sensor.g_load().iter().map(DVec3::to_array).collect();
    let mut series = vec![
        ("position", part(|sample| sample.position)),
        ("velocity", part(|sample| sample.velocity)),
        ("g_load", load(Accelerometer::new(samples, *interval))),
    ];
    if simulation.scene.person.is_some() {
        let region = |region: fn(&Regions) -> Vec3| load(Accelerometer::on_region(regions, region, *interval));
        series.extend([
            ("head", region(|all| all.head)),
            ("chest", region(|all| all.chest)),
            ("pelvis", region(|all| all.pelvis)),
        ]);
    }
    Ok((*interval, series))
}

/// Takes pictures of one simulation, and keeps its pipelines for as long as the flags stay the same.
#[cfg(feature = "render")]
#[derive(Default)]
pub struct Pictures(Option<(Vec<String>, super::film_camera::FilmCamera)>);

#[cfg(feature = "render")]
impl Pictures {
    /// With the flags of `crumple render`. Gives the width and height, and rows of RGBA from the top.
    pub fn take(&mut self, simulation: &mut Simulation, flags: Vec<String>) -> Result<([u32; 2], Vec<u8>)> {
        let mut camera = match self.0.take() {
            Some((kept, camera)) if kept == flags => camera,
            _ => {
                let (framing, device) = (parsed(&flags)?, simulation.open_to_draw()?);
                super::film_camera::FilmCamera::new(&framing, simulation, &device)?
            }
        };
        let picture = camera.take(simulation, &Default::default(), "")?;
        self.0 = Some((flags, camera));
        Ok((picture.size, picture.pixels))
    }

    /// The same rows as a PNG file.
    pub fn png(size: [u32; 2], pixels: Vec<u8>) -> Result<Vec<u8>> {
        crate::output::film::png(&crate::render::Picture { size, pixels })
            .map_err(|error| InputError::new(format!("cannot make a PNG of this picture: {error}")).into())
    }
}
