//! `crumple polar`.

use crate::cli::common::within;
use crate::cli::terminal::{columns, print};
use crate::error::{InputError, Result};
use crate::overwrite::check_results;
use crate::scenario::regatta::{CREW_MASSES, Dinghy, WIND_SPEEDS};
use crate::scenario::units::Dimension;
use crate::study::regatta::polar::{self, Point};
use clap::Args;
use std::path::PathBuf;

const MOST_POLARS: usize = 60;

#[derive(Args)]
#[command(after_help = "Examples:\n  crumple polar --wind \"10 kn\"\n  \
                        crumple polar --wind \"6 kn\" --wind \"15 kn\" --model B --model C --out polars")]
pub(crate) struct Polar {
    /// The true wind's speed; give it again for more
    #[arg(long, value_name = "SPEED", default_value = "10 kn", value_parser = wind, allow_hyphen_values = true)]
    wind: Vec<f64>,
    /// Give it again for more
    #[arg(long, value_enum, ignore_case = true, default_value = "C", value_delimiter = ',')]
    model: Vec<Dinghy>,
    /// The crew's mass
    #[arg(long, value_name = "MASS", default_value = "80 kg", value_parser = |text: &str| within(text, Dimension::Mass, CREW_MASSES))]
    crew_mass: f64,
    /// Write polar.csv, polar.json and the plot polar.svg in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn wind(text: &str) -> Result<f64, String> {
    within(text, Dimension::Speed, WIND_SPEEDS)
        .map_err(|error| format!("{error}; a bare number is in m/s, and 35 kn is the most"))
}

fn table(polars: &[polar::Polar]) -> String {
    let row = |label: String, cell: &dyn Fn(&polar::Polar) -> String| {
        [label].into_iter().chain(polars.iter().map(cell)).collect()
    };
    let best = |point: Point| format!("{:.2} at {}°", point.made_good_kn.abs(), point.angle_deg);
    let mut rows: Vec<Vec<String>> = vec![row("Track to the wind".to_owned(), &polar::Polar::label)];
    for degrees in (0..=180).step_by(10) {
        rows.push(row(format!("{degrees:>3}°"), &|polar| format!("{:.2}", polar.points[degrees].speed_kn)));
    }
    rows.push(row("Best made good, up".to_owned(), &|polar| best(polar.upwind)));
    rows.push(row("Best made good, down".to_owned(), &|polar| best(polar.downwind)));
    format!("Steady speeds, in knots.\n\n{}", columns(&rows))
}

impl Polar {
    pub(crate) fn run(&self, json: bool) -> Result<()> {
        if self.model.len() * self.wind.len() > MOST_POLARS {
            let cause = format!("that is over the limit of {MOST_POLARS} polars");
            return Err(InputError::new(cause).help("give fewer").into());
        }
        self.out.iter().try_for_each(|folder| check_results(folder, ["polar.csv", "polar.json", "polar.svg"], &[]))?;
        let settings = self.model.iter().flat_map(|model| self.wind.iter().map(move |wind| (*model, *wind)));
        let polars: Vec<_> = settings.map(|(model, wind)| polar::Polar::new(model, wind, self.crew_mass)).collect();
        // The first's keys stand at the top, so that one polar and several read alike.
        let mut facts = serde_json::json!(polars[0]);
        (facts["format"], facts["others"]) = (1.into(), serde_json::json!(polars[1..]));
        let saved = self.out.as_ref().map_or(Ok(()), |folder| polar::write(&polars, &facts, folder));
        print(json, &facts, |_| table(&polars))?;
        saved
    }
}
