//! Line and point plots, as SVG.

use crate::error::{Error, Result};
use crate::whole_file::{WholeFile, write_text};
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use std::ops::Range;
use std::path::Path;

/// Okabe and Ito's palette, which colour-blind people can tell apart; then a grey and a brown.
const COLOURS: [RGBColor; 9] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(150, 150, 150),
    RGBColor(110, 60, 20),
];
const FONT: &str = "sans-serif";
/// The width and height of the axes with their labels, and the width of the legend beside them, in pixels.
const CHART: (u32, u32) = (640, 400);
const LEGEND: u32 = 220;
/// A longer line keeps only the least and greatest point of each of this many runs.
const MAX_RUNS: usize = 600;
/// The width over the height of what lies within the axes.
const ASPECT: f64 = 548.0 / 302.0;
/// Of more points than this in a series of a map, one is kept in each small square.
const MAX_SPOTS: usize = 4000;

type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Line,
    /// For what is expected.
    Dashed,
    Points,
    /// For very many points.
    Dots,
    Joined,
}

#[derive(Clone, Debug)]
struct Series {
    label: String,
    mark: Mark,
    colour: RGBColor,
    points: Vec<(f64, f64)>,
    /// It is a further part of the series before it, and so not in the legend.
    is_continued: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Plot {
    /// The file's stem.
    name: String,
    title: String,
    axes: [String; 2],
    is_logarithmic: bool,
    is_map: bool,
    series: Vec<Series>,
    next_colour: usize,
}

/// A plot against time, as the window shows it and a recording stores it.
#[cfg(feature = "render")]
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Chart {
    pub quantity: String,
    pub lines: Vec<ChartLine>,
}

/// Its label, colour and points.
#[cfg(feature = "render")]
type ChartLine = (String, [u8; 3], Vec<(f64, f64)>);

impl Plot {
    pub(crate) fn new(name: impl Into<String>, title: impl Into<String>, axes: [&str; 2]) -> Self {
        let (name, title, axes) = (name.into(), title.into(), axes.map(str::to_owned));
        Self { name, title, axes, is_logarithmic: false, is_map: false, series: Vec::new(), next_colour: 0 }
    }

    /// On both axes.
    pub(crate) fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }

    /// With the same scale on both axes.
    pub(crate) fn map(self) -> Self {
        Self { is_map: true, ..self }
    }

    /// One of many faint lines, in the first colour and with no entry in the legend.
    pub(crate) fn add_faint(&mut self, points: impl IntoIterator<Item = (f64, f64)>) {
        let next = std::mem::take(&mut self.next_colour);
        self.add("", Mark::Line, points);
        self.next_colour = next;
    }

    /// The same in grey, to read the others by.
    pub(crate) fn add_guide(&mut self, points: impl IntoIterator<Item = (f64, f64)>) {
        self.add_faint(points);
        self.series.last_mut().into_iter().for_each(|series| series.colour = COLOURS[7]);
    }

    /// Leaves an empty series out of the legend.
    pub(super) fn add_if_any(&mut self, label: &str, mark: Mark, points: impl Iterator<Item = (f64, f64)>) {
        self.add(label, mark, points);
        self.series.pop_if(|series| series.points.is_empty());
    }

    /// Lines that are not joined, with one entry in the legend if there are any.
    pub(super) fn add_lines(&mut self, label: &str, mark: Mark, lines: impl Iterator<Item = Vec<(f64, f64)>>) {
        let colour = COLOURS[self.next_colour % COLOURS.len()];
        let series = |(at, points)| Series { label: label.to_owned(), mark, colour, points, is_continued: at > 0 };
        self.series.extend(lines.enumerate().map(series));
        self.next_colour += 1;
    }

    /// The next series gets the first's colour.
    pub(crate) fn restart_colours(&mut self) {
        self.next_colour = 0;
    }

    pub(crate) fn add(&mut self, label: impl Into<String>, mark: Mark, points: impl IntoIterator<Item = (f64, f64)>) {
        let fits = |value: f64| value.is_finite() && (value > 0.0 || !self.is_logarithmic);
        let points: Vec<_> = points.into_iter().filter(|point| fits(point.0) && fits(point.1)).collect();
        let points = match points.len() {
            count if self.is_map && count > MAX_SPOTS => spread(points),
            count if !self.is_map && mark != Mark::Points && count > 2 * MAX_RUNS => thinned(&points),
            _ => points,
        };
        let colour = COLOURS[self.next_colour % COLOURS.len()];
        self.series.push(Series { label: label.into(), mark, colour, points, is_continued: false });
        self.next_colour += 1;
    }

    /// The labels of the x and y axes.
    #[cfg(feature = "render")]
    pub(crate) fn chart(&self) -> Chart {
        let line = |Series { label, colour, points, .. }: &Series| {
            (label.clone(), [colour.0, colour.1, colour.2], points.clone())
        };
        Chart { quantity: self.axes[1].clone(), lines: self.series.iter().map(line).collect() }
    }

    /// Gives the file, for the caller to commit.
    pub(crate) fn write(&self, folder: &Path) -> Result<WholeFile> {
        write_text(folder, &format!("{}.svg", self.name), &self.svg()?)
    }

    pub(crate) fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        let path = format!("{}.svg", self.name).into();
        self.draw(&mut svg).map_err(|error| Error::Write { path, source: std::io::Error::other(error.to_string()) })?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (across, up) = (points().map(|point| point.0), points().map(|point| point.1));
        match self.is_logarithmic {
            _ if self.is_map => self.draw_within(svg, to_scale(extremes(across), extremes(up))),
            true => self.draw_within(svg, (decades(across).log_scale(), decades(up).log_scale())),
            false => self.draw_within(svg, (span(across, 0.02), span(up, 0.05))),
        }
    }

    /// The legend is drawn beside the axes. That of plotters lies within them, where it could hide a peak.
    fn draw_within<A: AsRangedCoord<Value = f64>>(&self, svg: &mut String, (across, up): (A, A)) -> Drawn
    where
        A::CoordDescType: ValueFormatter<f64>,
    {
        let whole = SVGBackend::with_string(svg, (CHART.0 + LEGEND, CHART.1)).into_drawing_area();
        whole.fill(&WHITE)?;
        let (area, legend) = whole.split_horizontally(CHART.0);
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, (FONT, 20))
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(68)
            .build_cartesian_2d(across, up)?;
        let tick = |value: &f64| match self.is_logarithmic {
            true => format!("{value:.0e}"),
            false => (((value * 1e9).round() / 1e9) as f32 + 0.0).to_string(),
        };
        (chart.configure_mesh().x_desc(&self.axes[0]).y_desc(&self.axes[1]).label_style((FONT, 15)))
            .x_labels(8)
            .y_labels(8)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .draw()?;
        let mut y = 26;
        for Series { label, mark, colour, points, is_continued } in &self.series {
            if label.is_empty() {
                chart.draw_series(LineSeries::new(points.iter().copied(), colour.mix(0.35)))?;
                continue;
            }
            y += if *is_continued { 0 } else { 24 };
            let (stroke, key) = (colour.stroke_width(2), [(0, y), (28, y)]);
            if *mark == Mark::Dashed {
                chart.draw_series(DashedLineSeries::new(points.iter().copied(), 7, 5, stroke))?;
                legend.draw(&plotters::element::DashedPathElement::new(key, 7, 4, stroke))?;
            } else if *mark == Mark::Dots {
                chart.draw_series(points.iter().map(|point| Circle::new(*point, 1, colour.filled())))?;
                legend.draw(&Circle::new((14, y), 2, colour.filled()))?;
            } else if *mark != Mark::Points {
                chart.draw_series(LineSeries::new(points.iter().copied(), stroke))?;
                legend.draw(&PathElement::new(key, stroke))?;
            }
            if matches!(mark, Mark::Points | Mark::Joined) {
                chart.draw_series(points.iter().map(|point| Circle::new(*point, 4, colour.filled())))?;
                legend.draw(&Circle::new((14, y), 4, colour.filled()))?;
            }
            if !is_continued {
                legend.draw(&Text::new(label.as_str(), (34, y - 5), (FONT, 15)))?;
            }
        }
        whole.present()
    }
}

/// Keeps every peak, which taking each nth point would not.
fn thinned(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let peaks = |run: &[(f64, f64)]| {
        let (low, high) = run.iter().fold((run[0], run[0]), |(low, high), point| {
            (if point.1 < low.1 { *point } else { low }, if point.1 > high.1 { *point } else { high })
        });
        if low.0 <= high.0 { [low, high] } else { [high, low] }
    };
    points.chunks(points.len().div_ceil(MAX_RUNS)).flat_map(peaks).collect()
}

/// One point from each small square that has any, so that the outliers stay.
fn spread(mut points: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    let (across, up) =
        to_scale(extremes(points.iter().map(|point| point.0)), extremes(points.iter().map(|point| point.1)));
    let (side, mut seen) = ((up.end - up.start) / 100.0, std::collections::HashSet::new());
    points.retain(|(x, y)| seen.insert((((x - across.start) / side) as u32, ((y - up.start) / side) as u32)));
    points
}

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// Ranges round these extremes that give a metre the same length on both axes.
fn to_scale(across: (f64, f64), up: (f64, f64)) -> (Range<f64>, Range<f64>) {
    let half = 0.53 * (up.1 - up.0).max((across.1 - across.0) / ASPECT).max(1.0);
    let round = |(low, high): (f64, f64), half: f64| low.midpoint(high) - half..low.midpoint(high) + half;
    (round(across, half * ASPECT), round(up, half))
}

/// The powers of ten round the values, and a little more.
fn decades(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = extremes(values);
    let (low, high) = if low > high { (1.0, 10.0) } else { (low, high) };
    10_f64.powf((low.log10() + 0.01).floor() - 0.05)..10_f64.powf((high.log10() - 0.01).ceil() + 0.05)
}

/// A range that holds zero and all the values, with a margin.
fn span(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let (low, high) = values.fold((0.0_f64, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
    let width = if high - low > 1e-9 { high - low } else { 1.0 };
    (if low < 0.0 { low - margin * width } else { 0.0 })..low + (1.0 + margin) * width
}
