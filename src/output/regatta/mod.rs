//! The files of a regatta: the table of results, and the chart of the tracks.

use super::escaped;
use super::particle::Particle;
use super::table::Table;
use crate::analysis::Summary;
use crate::analysis::regatta::{Race, race_clock};
use crate::error::Result;
use crate::scenario::Scene;
use crate::scenario::regatta::{self, boat_colour};
use crate::whole_file::{WholeFile, write_text};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::fmt::Write;
use std::path::Path;

pub(super) const FILES: [&str; 2] = ["race.csv", "chart.svg"];

/// The chart's longer side, and the width of the list beside it, in pixels.
const SIDE: f64 = 820.0;
const LIST: f64 = 190.0;
const LISTED: usize = 20;
/// A longer track loses its straightest points.
const MOST_POINTS: usize = 4000;

fn rgb([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Drops a quarter of the points: of every other one, those that make the least triangle with their neighbours.
fn thin(track: &mut Vec<DVec2>) {
    let area = |at: usize| (track[at] - track[at - 1]).perp_dot(track[at + 1] - track[at]).abs();
    let mut order: Vec<usize> = (1..track.len() - 1).step_by(2).collect();
    order.sort_by(|a, b| area(*a).total_cmp(&area(*b)));
    order[..MOST_POINTS / 4].iter().for_each(|at| track[*at] = DVec2::NAN);
    track.retain(|point| !point.is_nan());
}

/// Each boat's places, as (x, z).
pub(super) struct Tracks(Vec<Vec<DVec2>>);

impl Tracks {
    pub(super) fn of(scene: &Scene) -> Option<Self> {
        scene.race.as_ref().map(|_| Self(Vec::new()))
    }

    pub(super) fn add(&mut self, boats: &[Particle]) {
        self.0.resize(boats.len(), Vec::new());
        for (track, boat) in self.0.iter_mut().zip(boats) {
            let place = DVec3::from(boat.position).xz();
            if track.last().is_none_or(|last| last.distance(place) > 0.5) {
                track.push(place);
            }
            if track.len() > MOST_POINTS {
                thin(track);
            }
        }
    }

    /// North is up. Writing to a string cannot fail.
    fn chart(&self, course: &regatta::Race, race: &Race) -> String {
        let spot = |place: DVec2| course.point(place).xz();
        let places = self.0.iter().flatten().copied().chain(course.buoys.iter().map(|buoy| spot(buoy.anchor)));
        let (low, high) = places.fold((DVec2::MAX, DVec2::MIN), |(low, high), place| (low.min(place), high.max(place)));
        let span = (high - low).max_element();
        let (scale, size) = (SIDE / (1.25 * span), (high - low + 0.25 * span).max(DVec2::splat(0.75 * span)));
        let (corner, size) = (low.midpoint(high) - size / 2.0, (size * scale).round());
        let pixel = |place: DVec2| ((place - corner) * scale * 10.0).round() / 10.0;
        let points = |places: &mut dyn Iterator<Item = DVec2>| {
            String::from_iter(places.map(pixel).map(|at| format!("{},{} ", at.x, at.y)))
        };
        let (water, land, [width, height]) = ("#e3f0f8", "#d9e2bd", size.to_array());
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{height}\" font-family=\"sans-serif\" font-size=\"14\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n<polygon points=\"{}\" fill=\"{water}\" stroke=\"#7a8a55\"/>\n",
            width + LIST,
            if course.bank.0.is_empty() { water } else { land },
            points(&mut course.bank.0.iter().copied().map(spot)),
        );
        for (boat, track) in self.0.iter().enumerate() {
            let (points, colour) = (points(&mut track.iter().copied()), rgb(boat_colour(boat)));
            let _ = writeln!(
                svg,
                "<polyline points=\"{points}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.2\" opacity=\"0.8\"/>"
            );
        }
        let line = points(&mut course.buoys[..2].iter().map(|buoy| spot(buoy.anchor)));
        let _ = writeln!(svg, "<polyline points=\"{line}\" stroke=\"black\" stroke-dasharray=\"6 4\"/>");
        for (at, label) in course.buoys.iter().zip(course.labels()) {
            let ([x, y], colour, label) = (pixel(spot(at.anchor)).to_array(), rgb(at.colour), escaped(&label));
            let _ = writeln!(svg, "<circle cx=\"{x}\" cy=\"{y}\" r=\"4\" fill=\"{colour}\" stroke=\"black\"/>");
            let (y, anchor) =
                (y - 18.0, "text-anchor=\"middle\" stroke=\"white\" stroke-width=\"3\" paint-order=\"stroke\"");
            let _ = writeln!(svg, "<text x=\"{x}\" y=\"{y}\" {anchor}>{label}</text>");
        }
        let (bar, bearing) =
            (10_f64.powf((span / 2.0).log10().floor()), course.upwind.x.atan2(course.upwind.y).to_degrees());
        let _ = writeln!(
            svg,
            "<path d=\"M0,-22V22M-7,10L0,22L7,10\" transform=\"translate(40,55) rotate({bearing:.0})\" fill=\"none\" stroke=\"black\" stroke-width=\"2\"/>\n\
             <text x=\"12\" y=\"20\">Wind {:.0} kn from {:03.0}°. North is up.</text>\n\
             <path d=\"M12,{}h{:.1}\" stroke=\"black\" stroke-width=\"3\"/><text x=\"12\" y=\"{}\">{bar} m</text>\n\
             <rect x=\"{width}\" width=\"{LIST}\" height=\"{height}\" fill=\"white\"/>",
            course.wind_speed / regatta::KNOT,
            bearing.round().rem_euclid(360.0) + 0.0,
            height - 14.0,
            bar * scale,
            height - 22.0,
        );
        for (place, placing) in race.results.iter().take(LISTED).enumerate() {
            let (boat, y) = (placing.number, 26 + 22 * place);
            let (x, colour, time) =
                (width + 10.0, rgb(boat_colour(boat)), placing.time.map_or("not finished".to_owned(), race_clock));
            let _ = writeln!(svg, "<path d=\"M{x},{}h20\" stroke=\"{colour}\" stroke-width=\"4\"/>", y - 5);
            let _ = writeln!(svg, "<text x=\"{}\" y=\"{y}\">{}, {time}</text>", x + 26.0, placing.boat);
        }
        svg + "</svg>"
    }

    pub(super) fn write(&self, folder: &Path, scene: &Scene, summary: &Summary) -> Result<Option<[WholeFile; 2]>> {
        let (Some(course), Some(race)) = (&scene.race, &summary.race) else { return Ok(None) };
        let header = "place,boat,time,penalties,last_rule,turns_owed,start,marks,contacts,capsizes";
        let mut table = Table::create(folder, FILES[0], header)?;
        (1..).zip(&race.results).try_for_each(|(place, placing)| table.row((placing.time.map(|_| place), placing)))?;
        Ok(Some([table.close()?, write_text(folder, FILES[1], &self.chart(course, race))?]))
    }
}
