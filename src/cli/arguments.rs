//! The commands and their flags.

use clap::{Parser, Subcommand};

/// A GPU particle engine for box piles that crush: will this rig stop this rider, and at how many g?
#[derive(Parser)]
#[command(
    name = "crumple",
    version,
    after_help = "Start with:\n  crumple view fall\n  crumple run fall\n  crumple show fall > rig.toml"
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Replace a file even if it is edited, an input, a checkpoint or not Crumple's
    #[arg(long, global = true)]
    pub force: bool,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Simulate a scenario and print its result
    Run(super::run::Run),
    /// Watch a scenario in a window, and edit it there
    #[cfg(feature = "viewer")]
    View(super::view::View),
    /// Make a picture or a film, with no window
    #[cfg(feature = "render")]
    Render(super::render::Render),
    /// Validate a scenario, and print its bodies, time step, memory, run time and warnings
    #[command(after_help = "Example:\n  crumple check rig.toml --set pile.0.count.0=60")]
    Check(super::check::Check),
    /// Find the rig with the fewest boxes that stops a rider; exit 1 if none does
    Design(Box<super::design::Design>),
    /// Fit the cardboard to the accelerometer traces of test drops
    Calibrate(super::calibrate::Calibrate),
    /// Run a grid of variants of a scenario, and make one table
    Sweep(super::sweep::Sweep),
    /// Join the shards of a sweep; exit 1 if one is missing
    #[command(after_help = "Examples:\n  crumple merge grid\n  crumple merge from-alpha from-beta --out grid")]
    Merge(super::sweep::Merge),
    /// Find a dinghy's speed at each angle to the wind
    Polar(super::regatta::Polar),
    /// Name the built-in scenarios
    #[command(after_help = "Example:\n  crumple list")]
    List,
    /// Print a built-in scenario, to start a file from
    #[command(after_help = "Example:\n  crumple show stunt > rig.toml")]
    Show {
        /// Its name
        name: String,
    },
    /// Compare the GPU with the CPU, pass by pass; exit 1 if they disagree
    #[command(after_help = "Example:\n  crumple verify stunt --set world.duration=0.2")]
    Verify(super::verify::Verify),
    /// Check the physics against closed forms and benchmarks; exit 1 on a miss
    #[command(
        after_help = "Example:\n  crumple validate --quick --backend gpu\n\nQuick parts: closed-forms, impacts, kharaz, press, forces, blast\n\
                            By default, also: bulk\nWith --all, also: column, silo, convergence, paper, discs, landings"
    )]
    Validate(super::validate::Validate),
    /// Time both back ends side by side
    #[command(
        after_help = "Examples:\n  crumple bench stunt sphere-bed\n  crumple bench --up-to 10000 --out ladder\n  crumple bench --report"
    )]
    Bench(super::bench::Bench),
    /// Write a scenario's shaders as a card would get them, in WGSL and SPIR-V
    #[command(after_help = "Example:\n  crumple shaders stunt --out shaders")]
    Shaders(super::shaders::Shaders),
    /// List the adapters, their limits, and the most bodies each can hold
    #[command(after_help = "Example:\n  crumple info --json")]
    Info,
    /// Print the JSON Schema of a scenario, with which an editor can check and complete one
    #[command(after_help = "Example:\n  crumple schema > crumple.schema.json")]
    Schema,
    /// Print the script with which a shell completes these commands
    #[command(after_help = "Example:\n  crumple completions bash > ~/.local/share/bash-completion/completions/crumple")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}
