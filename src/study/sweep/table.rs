//! A sweep's results as one table, as JSON and as plots.

use super::{Axis, Outcome, Plan};
use crate::analysis::GROUND_STOPS;
use crate::error::Result;
use crate::output::{Mark, Plot, Table, text};
use crate::study::regatta;
use crate::whole_file::{WholeFile, write_json};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::path::Path;

/// The named bodies that get columns. The JSON has them all.
const MOST_TRACKED: usize = 8;
/// The series in a plot that have their own colour.
const MOST_SERIES: usize = 9;
/// What is printed and plotted, where a sweep has it: each column, and its axis's label.
const HEADLINES: [(&str, &str); 7] = [
    ("landing.peak_g", "peak, g"),
    ("landing.stopping_distance", "path from first contact, m"),
    ("landing.final_speed", "final speed, m/s"),
    ("debris.max_range", "greatest range, m"),
    ("debris.hazard_range", "hazard range, m"),
    ("energy.crush", "crush energy, J"),
    ("energy.kinetic", "final kinetic energy, J"),
];

pub(crate) struct Results {
    pub plan: Plan,
    pub outcomes: BTreeMap<usize, Outcome>,
}

fn flatten(key: String, value: &Value, cells: &mut Map<String, Value>) {
    let child = |part: &str| if key.is_empty() { part.to_owned() } else { format!("{key}.{part}") };
    match value {
        Value::Object(keys) => {
            let most = if key == "tracked" { MOST_TRACKED } else { usize::MAX };
            keys.iter().take(most).for_each(|(part, value)| flatten(child(part), value, cells));
        }
        Value::Array(items) if key == "warnings" || key == "landing.exceeded" => {
            cells.insert(key, items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("; ").into());
        }
        Value::Array(_) if key == regatta::RESULTS => {}
        Value::Array(items) => {
            items.iter().zip(["x", "y", "z", "w"]).for_each(|(item, part)| flatten(child(part), item, cells))
        }
        _ => drop(cells.insert(key, value.clone())),
    }
}

impl Outcome {
    fn get(&self, column: &str) -> Option<&Value> {
        let Self::Summary(summary) = self else { return None };
        column.split('.').try_fold(summary, |value, part| value.get(part))
    }

    fn words(&self, column: &str) -> Vec<&str> {
        self.get(column).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// Whether it is a landing that the first release judged. That verdict may be too kind.
    pub(super) fn is_outdated(&self) -> bool {
        self.get("landing").is_some() && self.get("landing.exceeded").is_none()
    }

    /// It says "stopped" alone only of a landing with which nothing is wrong.
    fn verdict(&self) -> String {
        let holds = |key: &str| self.get(&format!("landing.{key}")).and_then(Value::as_bool);
        match (self, holds("stopped")) {
            (Self::Error(cause), _) => return format!("FAILED: {cause}"),
            (_, None) => return "done".to_owned(),
            _ if self.is_outdated() => return "judged by an older Crumple; run the sweep again".to_owned(),
            (_, Some(true)) => return "stopped".to_owned(),
            (_, Some(false)) => {}
        }
        let share = self.get("landing.ground_share").and_then(Value::as_f64).unwrap_or_default();
        let is_incoming = self.get("landing.incoming").is_some_and(Value::is_string);
        let faults = [
            (holds("bottomed_out") == Some(true), "bottomed out"),
            (holds("left_pile") == Some(true), "left pile"),
            (holds("missed_pile") == Some(true), "missed pile"),
            (share > GROUND_STOPS, "slowed by the ground"),
            (holds("complete") != Some(true) || holds("settled") != Some(true) || is_incoming, "not complete"),
        ];
        let faults = Vec::from_iter(faults.into_iter().filter(|fault| fault.0).map(|fault| fault.1)).join(", ");
        let exceeded = self.words("landing.exceeded").join(", ");
        let parts = [
            (!faults.is_empty()).then(|| format!("not stopped, {faults}")),
            (!exceeded.is_empty()).then(|| format!("OVER THE LIMIT for {exceeded}")),
            (holds("doubtful") == Some(true)).then(|| "not to be trusted".to_owned()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }

    fn cells(&self) -> Map<String, Value> {
        let mut cells = Map::new();
        if let Self::Summary(summary) = self {
            flatten(String::new(), summary, &mut cells);
        }
        cells
    }
}

impl Axis {
    fn shown(&self, place: usize) -> &str {
        let value = &self.values[place];
        ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(value)
    }

    /// The label and the places of its values on a plot: their numbers if all have one unit, and else their order.
    fn scale(&self) -> (String, Vec<f64>) {
        let split = |place: usize| {
            let value = self.shown(place);
            let split_at = |end| Some((value.get(..end)?.parse::<f64>().ok()?, value[end..].trim()));
            (1..=value.len()).rev().find_map(split_at).filter(|number| number.0.is_finite())
        };
        match (0..self.values.len()).map(split).collect::<Option<Vec<_>>>() {
            Some(parts) if parts.iter().all(|part| part.1 == parts[0].1) => {
                let label =
                    if parts[0].1.is_empty() { self.key.clone() } else { format!("{}, {}", self.key, parts[0].1) };
                (label, parts.iter().map(|part| part.0).collect())
            }
            _ => (
                format!("{}, by its place in the list", self.key),
                (1..=self.values.len()).map(|place| place as f64).collect(),
            ),
        }
    }
}

fn plot_name(column: &str) -> String {
    column.replace(['.', '_'], "-")
}

impl Results {
    fn values(&self, variant: usize) -> impl Iterator<Item = &str> {
        self.plan.axes.iter().zip(self.plan.places(variant)).map(|(axis, place)| axis.shown(place))
    }

    pub(crate) fn failures(&self) -> usize {
        self.outcomes.values().filter(|outcome| matches!(outcome, Outcome::Error(_))).count()
    }

    pub(crate) fn outdated(&self) -> usize {
        self.outcomes.values().filter(|outcome| outcome.is_outdated()).count()
    }

    pub(crate) fn json(&self) -> Value {
        let row = |(variant, outcome): (&usize, &Outcome)| {
            let values =
                self.plan.axes.iter().zip(self.values(*variant)).map(|(axis, value)| (axis.key.clone(), value.into()));
            let (summary, error) = match outcome {
                Outcome::Summary(summary) => (Some(summary), None),
                Outcome::Error(cause) => (None, Some(cause)),
            };
            json!({ "variant": variant, "values": values.collect::<Map<_, _>>(), "error": error, "summary": summary })
        };
        json!({ "format": self.plan.format, "variants": self.plan.variants(), "rows": self.outcomes.iter().map(row).collect::<Vec<_>>() })
    }

    /// The first three that are not always zero.
    fn headlines(&self) -> Vec<(&'static str, &'static str)> {
        let is_told =
            |column: &str| self.outcomes.values().any(|outcome| outcome.get(column).is_some_and(|value| *value != 0.0));
        regatta::HEADLINES.into_iter().chain(HEADLINES).filter(|headline| is_told(headline.0)).take(3).collect()
    }

    /// A header, and a short row for each variant.
    pub(crate) fn brief(&self) -> Vec<Vec<String>> {
        let headlines = self.headlines();
        let keys = self.plan.axes.iter().map(|axis| axis.key.as_str());
        let warns = self.outcomes.values().any(|outcome| !outcome.words("warnings").is_empty());
        let last = ["outcome"].into_iter().chain(warns.then_some("warnings"));
        let header = keys.chain(headlines.iter().map(|headline| headline.1)).chain(last).map(str::to_owned).collect();
        let row = |(variant, outcome): (&usize, &Outcome)| {
            let figure = |column: &str| {
                outcome.get(column).and_then(Value::as_f64).map_or(String::new(), |value| format!("{value:.2}"))
            };
            let figures = headlines.iter().map(|headline| figure(headline.0));
            let warnings = warns.then(|| outcome.words("warnings").join("; ").replace(char::is_control, " "));
            self.values(*variant).map(str::to_owned).chain(figures).chain([outcome.verdict()]).chain(warnings).collect()
        };
        [header].into_iter().chain(self.outcomes.iter().map(row)).collect()
    }

    /// Against the first key, with a series for each setting of the others but the seed.
    fn plot(&self, (column, label): (&str, &str)) -> Option<Plot> {
        let (across, places) = self.plan.axes.first()?.scale();
        let mut series = BTreeMap::<Vec<usize>, Vec<(f64, f64)>>::new();
        let others: Vec<usize> =
            (1..self.plan.axes.len()).filter(|at| self.plan.axes[*at].key != "world.seed").collect();
        let is_few = others.iter().map(|at| self.plan.axes[*at].values.len()).product::<usize>() <= MOST_SERIES;
        for (variant, outcome) in &self.outcomes {
            let own = self.plan.places(*variant);
            let key = others.iter().filter(|_| is_few).map(|at| own[*at]).collect();
            let point = outcome.get(column).and_then(Value::as_f64).map(|value| (places[own[0]], value));
            series.entry(key).or_default().extend(point);
        }
        let by: Vec<&str> = others.iter().filter(|_| is_few).map(|at| self.plan.axes[*at].key.as_str()).collect();
        let title = if by.is_empty() { column.to_owned() } else { format!("{column}, by {}", by.join(" and ")) };
        let mut plot = Plot::new(plot_name(column), title, [&across, label]);
        for (key, mut points) in series {
            let names: Vec<&str> = others.iter().zip(key).map(|(at, place)| self.plan.axes[*at].shown(place)).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mark = if points.windows(2).any(|pair| pair[0].0 == pair[1].0) { Mark::Points } else { Mark::Joined };
            plot.add(if names.is_empty() { "each variant".to_owned() } else { names.join(", ") }, mark, points);
        }
        Some(plot)
    }

    /// All that `write` may.
    pub(crate) fn files() -> impl Iterator<Item = String> {
        let plots =
            regatta::HEADLINES.into_iter().chain(HEADLINES).map(|headline| format!("{}.svg", plot_name(headline.0)));
        ["sweep.csv", "sweep.json"].map(str::to_owned).into_iter().chain(plots)
    }

    /// `sweep.csv`, `sweep.json` and the plots.
    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        let mut columns = Map::new();
        self.outcomes.values().for_each(|outcome| columns.extend(outcome.cells()));
        let keys = self.plan.axes.iter().map(|axis| axis.key.as_str());
        let header = ["variant"].into_iter().chain(keys).chain(["error"]).chain(columns.keys().map(String::as_str));
        let mut table = Table::with_header(folder, "sweep.csv", header)?;
        for (variant, outcome) in &self.outcomes {
            let (cells, cause) =
                (outcome.cells(), if let Outcome::Error(cause) = outcome { cause.as_str() } else { "" });
            let typed =
                |value: &str| if value.parse::<f64>().is_ok() { value.to_owned() } else { text(value).into_owned() };
            let results = columns.keys().map(|column| match cells.get(column) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(words)) => text(words).into_owned(),
                Some(other) => other.to_string(),
            });
            table.row((variant, self.values(*variant).chain([cause]).map(typed).chain(results).collect::<Vec<_>>()))?;
        }
        let plots = self.headlines().into_iter().filter_map(|headline| self.plot(headline));
        let plots: Vec<WholeFile> = plots.map(|plot| plot.write(folder)).collect::<Result<_>>()?;
        let files = [table.close()?, write_json(folder, "sweep.json", &self.json())?];
        WholeFile::commit_all(files.into_iter().chain(plots))
    }
}
