//! A dinghy's steady speed at each angle to the wind.

use crate::error::Result;
use crate::output::{Mark, Plot, Table};
use crate::regatta::{boat, steady};
use crate::scenario::regatta::{Dinghy, KNOT};
use crate::whole_file::{WholeFile, write_json};
use rayon::prelude::*;
use serde::Serialize;
use std::path::Path;

/// The angle is that of her track, so it allows for leeway.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Point {
    pub angle_deg: f64,
    pub speed_kn: f64,
    /// Positive toward the wind.
    pub made_good_kn: f64,
    pub leeway_deg: f64,
    pub heel_deg: f64,
    pub boom_deg: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Polar {
    pub model: Dinghy,
    pub wind_kn: f64,
    /// The best made good, each way.
    pub upwind: Point,
    pub downwind: Point,
    /// At each degree.
    pub points: Vec<Point>,
}

fn tidy(value: f64) -> f64 {
    (value * 1e3).round() / 1e3 + 0.0
}

impl Polar {
    pub(crate) fn new(model: Dinghy, wind: f64, crew_mass: f64) -> Self {
        let point = |degrees: u8| {
            let angle = f64::from(degrees).to_radians();
            let found = steady(model as u32, wind as f32, boat(crew_mass), angle as f32);
            let [leeway_deg, heel_deg, boom_deg] =
                [found.leeway, found.heel, found.boom].map(|angle| tidy(angle.to_degrees().into()));
            let speed = f64::from(found.speed) / KNOT;
            let (speed_kn, made_good_kn) = (tidy(speed), tidy(speed * angle.cos()));
            Point { angle_deg: degrees.into(), speed_kn, made_good_kn, leeway_deg, heel_deg, boom_deg }
        };
        let points: Vec<Point> = (0..=180).into_par_iter().map(point).collect();
        let best =
            |way: f64| points.iter().copied().max_by(|a, b| (way * a.made_good_kn).total_cmp(&(way * b.made_good_kn)));
        let [upwind, downwind] = [1.0, -1.0].map(|way| best(way).unwrap_or_default());
        Self { model, wind_kn: tidy(wind / KNOT), upwind, downwind, points }
    }

    pub(crate) fn label(&self) -> String {
        format!("model {:?}, {} kn", self.model, self.wind_kn as f32)
    }
}

/// With the wind from the top, and both tacks.
fn plot(polars: &[Polar]) -> Plot {
    let spot = |speed: f64, degrees: f64| (speed * degrees.to_radians().sin(), speed * degrees.to_radians().cos());
    let mut plot =
        Plot::new("polar", "Speed on each track, with the wind from the top", ["across the wind, kn", "made good, kn"])
            .map();
    let fastest = polars.iter().flat_map(|polar| &polar.points).map(|point| point.speed_kn).fold(1.0, f64::max);
    let (ring, outer) = if fastest > 5.0 { (2, 2.0 * (fastest / 2.0).ceil()) } else { (1, fastest.ceil()) };
    for speed in (ring..=outer as usize).step_by(ring) {
        plot.add_guide((0..=120).map(|step| spot(speed as f64, f64::from(3 * step))));
    }
    (0..6)
        .map(|step| f64::from(30 * step))
        .for_each(|degrees| plot.add_guide([spot(outer, degrees), spot(-outer, degrees)]));
    for polar in polars {
        let tack = |side: f64| polar.points.iter().map(move |point| spot(point.speed_kn, side * point.angle_deg));
        plot.add(polar.label(), Mark::Line, tack(1.0).chain(tack(-1.0).rev()));
    }
    plot
}

/// `polar.csv`, `polar.json` and `polar.svg`.
pub(crate) fn write(polars: &[Polar], json: &serde_json::Value, folder: &Path) -> Result<()> {
    let header = "model,wind_kn,angle_deg,speed_kn,made_good_kn,leeway_deg,heel_deg,boom_deg";
    let mut table = Table::create(folder, "polar.csv", header)?;
    for polar in polars {
        polar.points.iter().try_for_each(|point| table.row((polar.model, polar.wind_kn, point)))?;
    }
    WholeFile::commit_all([table.close()?, write_json(folder, "polar.json", json)?, plot(polars).write(folder)?])
}
