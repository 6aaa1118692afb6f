//! `crumple calibrate`.

use super::common::{Common, within};
use super::terminal::{Progress, columns, print, warn};
use crate::error::{InputError, Result};
use crate::overwrite::check_results;
use crate::scenario::units::{Dimension, STANDARD_GRAVITY};
use crate::simulation::Backend;
use crate::study::calibrate::{FILES, Sensor, Test, acceleration_unit, calibrate};
use crate::whole_file::WholeFile;
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Args)]
#[command(
    after_help = "Example:\n  crumple calibrate --test low.toml low.csv --test high.toml high.csv --fit plateau --fit strength_factor --out fit\n  \
                  crumple design --mass \"80 kg\" --height \"9 m\" --materials fit/materials.toml --out rig"
)]
pub(super) struct Calibrate {
    /// A drop, and the CSV of the accelerometer on its rider. Give it again for more
    #[arg(long, num_args = 2, value_names = ["SCENARIO", "TRACE"], required = true)]
    test: Vec<PathBuf>,
    /// A key to fit, such as plateau or materials.cardboard.vent_area=0.01..0.5. With none it only compares
    #[arg(long, value_name = "KEY[=LOW..HIGH]", value_delimiter = ',')]
    fit: Vec<String>,
    /// Write materials.toml, report.html and calibration.json in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The headings of the time, and of one axis or three [default: found by their names]
    #[arg(long, value_name = "TIME,X[,Y,Z]", value_delimiter = ',', help_heading = "The sensor")]
    columns: Vec<String>,
    /// The unit of its readings, such as g or m/s2 [default: from the headings, or from what it reads at rest]
    #[arg(long, value_parser = |text: &str| acceleration_unit(text).ok_or("it must be such as g or m/s2"), help_heading = "The sensor")]
    unit: Option<f64>,
    /// The most that an axis can read, in g [default: found from the readings]
    #[arg(long, value_name = "G", value_parser = range, help_heading = "The sensor")]
    range: Option<f64>,
    /// The frequency of its own low-pass filter [default: half its rate]
    #[arg(long, value_parser = |text: &str| within(text, Dimension::Frequency, [5.0, 1e6]), help_heading = "The sensor")]
    bandwidth: Option<f64>,
    /// Where the steps run; auto is the CPU
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
    #[command(flatten)]
    common: Common,
}

/// A bare number is in g.
fn range(text: &str) -> Result<f64, String> {
    let with_unit = || within(text, Dimension::Acceleration, [15.0, 1e6]).map(|si| si / STANDARD_GRAVITY);
    if text.parse::<f64>().is_ok() { within(text, Dimension::Number, [1.5, 1e5]) } else { with_unit() }
}

impl Calibrate {
    pub(super) fn run(self, json: bool) -> Result<()> {
        if ![0, 2, 4].contains(&self.columns.len()) {
            return Err(InputError::new("--columns must have 2 headings or 4")
                .help("write TIME,X,Y,Z, or TIME,X")
                .into());
        }
        let sensor = Sensor { columns: self.columns, unit: self.unit, range: self.range, bandwidth: self.bandwidth };
        let settings = self.common.settings()?;
        let tests: Vec<Test> = self
            .test
            .chunks(2)
            .map(|paths| Test::new(&paths[0], &paths[1], &settings, &sensor))
            .collect::<Result<_>>()?;
        if let Some(folder) = &self.out {
            let scenarios: Vec<_> = tests.iter().map(|test| test.scenario(&[])).collect::<Result<_>>()?;
            let given = self.test.iter().chain(&self.common.materials).map(PathBuf::as_path);
            let inputs: Vec<&Path> = given.chain(scenarios.iter().flat_map(|scenario| scenario.files())).collect();
            let written = &FILES[usize::from(self.fit.is_empty())..];
            check_results(folder, written, &inputs)?;
            written.iter().try_for_each(|name| WholeFile::create(folder, name).map(drop))?;
        }
        let backend = if self.backend == Backend::Gpu { Backend::Gpu } else { Backend::Cpu };
        let mut progress = Progress::new("fitting".to_owned());
        let heard = move |share: f64| progress.set(share);
        let found = calibrate(&tests, &self.fit, &backend.options(self.common.threads), heard)?;
        found.warnings().iter().for_each(warn);
        // A fit that could not be saved is still printed.
        let saved = self.out.as_deref().map(|folder| found.write(folder).map(|()| folder)).transpose();
        let files = saved.as_ref().ok().copied().flatten().map_or(String::new(), |folder| {
            let [materials, report, _] = FILES.map(|name| folder.join(name));
            let next =
                found.has_materials().then(|| format!(" Give `run` or `design` --materials {}.", materials.display()));
            format!("\nOpen {}.{}", report.display(), next.unwrap_or_default())
        });
        let values =
            Some(found.values()).filter(|rows| rows.len() > 1).map_or(String::new(), |rows| columns(rows) + "\n");
        print(json, &found.json(), |_| format!("{}\n\n{values}{}{files}", found.verdict(), columns(found.traces())))?;
        saved.map(drop)
    }
}
