//! The `crumple` command. Nothing else in the crate prints.

mod arguments;
mod bench;
mod calibrate;
mod card;
mod catalogue;
mod check;
mod common;
mod design;
#[cfg(feature = "render")]
mod film_camera;
#[cfg_attr(not(feature = "render"), path = "record_absent.rs")]
mod record;
#[cfg(all(test, feature = "viewer"))]
mod reference;
mod regatta;
#[cfg(feature = "render")]
mod render;
mod report;
mod run;
pub mod script;
mod shaders;
#[cfg(feature = "render")]
mod shot;
mod signals;
mod sweep;
mod terminal;
mod validate;
mod verify;
#[cfg(feature = "viewer")]
mod view;

use crate::error::{Error, Result};
use arguments::{Arguments, Command};
use clap::Parser;
use std::ffi::OsString;

/// Runs the command line. The status is 0 if it is done, 1 if the run failed, and 2 for bad input.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Arguments::parse_from(arguments);
    signals::watch();
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::gpu::is_guarded() {
            report_panic(panic);
        }
    }));
    match start_threads().and_then(|()| execute(arguments)) {
        Ok(true) => 0,
        Ok(false) => 1,
        Err(error) => {
            terminal::note("error", &error);
            if matches!(error, Error::Input(_)) { 2 } else { 1 }
        }
    }
}

/// Left to itself, rayon would panic if it could not.
fn start_threads() -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .build_global()
        .map_err(|error| Error::Device(format!("cannot start its threads: {error}")))
}

/// Whether what the command checks has held.
fn execute(Arguments { command, json, force }: Arguments) -> Result<bool> {
    if force {
        crate::overwrite::force();
    }
    match command {
        Command::Run(run) => return run.run(json),
        Command::Check(check) => check.run(json)?,
        #[cfg(feature = "viewer")]
        Command::View(view) => view.run(json)?,
        #[cfg(feature = "render")]
        Command::Render(render) => render.run(json)?,
        Command::Sweep(sweep) => return sweep.run(json),
        Command::Merge(merge) => return merge.run(json),
        Command::Design(design) => return design.run(json),
        Command::Calibrate(calibrate) => calibrate.run(json)?,
        Command::Polar(polar) => polar.run(json)?,
        Command::List => catalogue::list(json)?,
        Command::Show { name } => catalogue::show(&name, json)?,
        Command::Verify(verify) => return verify.run(json),
        Command::Bench(arguments) => return bench::bench(&arguments, json),
        Command::Shaders(shaders) => shaders.run(json)?,
        Command::Validate(arguments) => return validate::validate(arguments, json),
        Command::Schema => terminal::print(true, &crate::scenario::schema(), |_| String::new())?,
        Command::Completions { shell } => catalogue::completions(shell, json)?,
        Command::Info => catalogue::info(json)?,
    }
    Ok(true)
}
