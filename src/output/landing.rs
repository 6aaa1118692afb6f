//! The files of a run with a rider: its g-load as a table, its plots, and the report.

use super::report::{self, Frames};
use super::{Table, charts};
use crate::analysis::{Accelerometer, Landing, Summary};
use crate::error::Result;
use crate::scenario::units::Units;
use crate::simulation::{Simulation, Trace};
use crate::whole_file::{WholeFile, write_text};
use std::path::Path;

/// The rows of `g-load.csv` are at most the first apart, in seconds, and are not thinned beyond the second.
const LONGEST_INTERVAL: f64 = 1e-3;
const FINE_INTERVAL: f64 = 2.5e-4;

/// A design's report keeps its name when its rig is run into the same folder.
fn report_name(folder: &Path) -> &'static str {
    if folder.join("design.json").exists() { "run-report.html" } else { "report.html" }
}

pub(super) fn files(folder: &Path) -> [&'static str; 4] {
    ["g-load.csv", "g-load.svg", "speed.svg", report_name(folder)]
}

fn g_load(folder: &Path, Trace { samples, interval, .. }: &Trace) -> Result<WholeFile> {
    let mut table = Table::create(folder, "g-load.csv", "time,g,gx,gy,gz")?;
    // A force is constant through a step, so a long step gives several like rows.
    let (every, parts) = ((FINE_INTERVAL / interval + 1e-6) as usize, (interval / LONGEST_INTERVAL - 1e-6).ceil());
    for (at, load) in Accelerometer::new(samples, *interval).g_load().into_iter().enumerate().step_by(every.max(1)) {
        let load = [load.length(), load.x, load.y, load.z].map(|level| (level * 1e4).round() / 1e4 + 0.0);
        for part in 0..(parts as u32).max(1) {
            let time = (at as f64 + f64::from(part) / parts.max(1.0)) * interval;
            table.row(((time * 1e9).round() / 1e9, load))?;
        }
    }
    table.close()
}

pub(super) fn write(
    folder: &Path,
    simulation: &Simulation,
    (summary, landing): (&Summary, &Landing),
    frames: &Frames,
) -> Result<[WholeFile; 4]> {
    let [load, speed] = charts::rider(&simulation.trace, simulation.scene.down(), Units::SI.speed);
    Ok([
        g_load(folder, &simulation.trace)?,
        load.write(folder)?,
        speed.write(folder)?,
        write_text(folder, report_name(folder), &report::of_run(simulation, summary, landing, frames)?)?,
    ])
}
