//! The `crumple` command. Nothing else in the crate prints.

mod arguments;
mod bench;
mod catalogue;
mod design;
mod polar;
#[cfg(feature = "render")]
mod render;
mod report;
mod run;
#[cfg(feature = "render")]
mod shot;
mod sweep;
mod terminal;
mod validate;
mod verify;
#[cfg(feature = "viewer")]
mod view;

use crate::error::{Error, Result};
use crate::study::validate::Effort;
use arguments::{Arguments, Choice, Command};
use clap::Parser;
use std::process::ExitCode;

/// Runs the command line. The status is 0 if it is done, 1 if the run failed, and 2 for bad input.
pub fn main() -> ExitCode {
    match execute(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            terminal::note("error", &error);
            ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 1 })
        }
    }
}

/// Whether what the command checks has held.
fn execute(Arguments { command, json }: Arguments) -> Result<bool> {
    match command {
        Command::Run { scenario, common, backend, out } => {
            run::run(&common.load(&scenario)?, &backend.options(common.threads), out.as_deref(), json)?;
        }
        Command::Check { scenario, common, backend } => {
            run::check(&common.load(&scenario)?, &backend.options(common.threads), json)?
        }
        #[cfg(feature = "viewer")]
        Command::View(view) => view.run(json)?,
        #[cfg(feature = "render")]
        Command::Render(render) => render.run(json)?,
        Command::Sweep(sweep) => return sweep.run(json),
        Command::Merge(merge) => return merge.run(json),
        Command::Design(design) => return design.run(json),
        Command::Polar(polar) => polar.run(json)?,
        Command::List => catalogue::list(json)?,
        Command::Show { name } => catalogue::show(&name, json)?,
        Command::Verify { scenario, common } => {
            return verify::verify(&common.load(&scenario)?, &Choice::Cpu.options(common.threads), json);
        }
        Command::Bench(arguments) => bench::bench(&arguments, json)?,
        Command::Validate { parts, quick, all, backend, threads, out } => {
            let effort = if quick {
                Effort::Quick
            } else if all {
                Effort::Long
            } else {
                Effort::Standard
            };
            return validate::validate(&parts, effort, backend.options(threads), out.as_deref(), json);
        }
        Command::Info => catalogue::info(json)?,
    }
    Ok(true)
}
