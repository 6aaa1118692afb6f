//! A calibration in words, as JSON, and as files.

use super::comparison::{Figures, Simulated};
use super::impact::Impact;
use super::{Calibration, Fitted};
use crate::error::Result;
use crate::output::report::html::{figure, list, page, table};
use crate::output::{Mark, Plot, escaped};
use crate::whole_file::{WholeFile, write_json, write_text};
use itertools::{Itertools, izip};
use serde_json::{Map, Value, json};
use std::path::Path;

pub(crate) const FILES: [&str; 3] = ["materials.toml", "report.html", "calibration.json"];

/// The model does not follow a trace if its mean error is over this share of the trace, or its change of speed is out by this.
const POOR: (f64, f64) = (0.3, 0.2);

const METHOD: [&str; 4] = [
    "Each trace is taken along its blow, with gravity, up to the end of the first impact. The simulation is filtered as the sensor would filter it, and read at the sensor's own times.",
    "An interval is for 95% confidence, from the scatter about the fit. It holds only if the scenario and the keys that were not fitted are right.",
    "Like boxes differ in strength by 5 to 7%. One drop cannot show that, so repeat it on new boxes.",
    "A fitted value is good for speeds and boxes like those of the tests.",
];

/// To three figures.
fn short(value: f64) -> String {
    format!("{value:.2e}").parse::<f64>().unwrap_or(value).to_string()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// How one run matches its trace.
struct Match {
    measured: Figures,
    simulated: Figures,
    error: f64,
    is_poor: bool,
}

impl Match {
    fn of(impact: &Impact, run: &Simulated) -> Self {
        let (measured, simulated) = (Figures::of(impact, |own| own.g), Figures::of(impact, |own| run.at(own.time)));
        let errors = run.errors(impact);
        let error = mean(errors.iter().map(|error| error * error)).sqrt();
        let is_off = impact.clipped() == 0 && (simulated.speed_change / measured.speed_change - 1.0).abs() > POOR.1;
        let is_poor = is_off
            || mean(errors.iter().map(|error| error.abs())) > POOR.0 * mean(impact.readings.iter().map(|own| own.g));
        Self { measured, simulated, error, is_poor }
    }
}

impl Fitted {
    fn standing(&self) -> &'static str {
        match () {
            () if !self.is_determined => "NOT DETERMINED by these tests",
            () if self.is_at_limit => "AT THE END of its range",
            () => "determined",
        }
    }
}

impl Calibration<'_> {
    fn matches(&self) -> impl Iterator<Item = (&Impact, Match)> {
        self.tests.iter().zip(&self.after).map(|(test, run)| (&test.impact, Match::of(&test.impact, run)))
    }

    fn poor(&self) -> usize {
        self.matches().filter(|each| each.1.is_poor).count()
    }

    pub(crate) fn verdict(&self) -> String {
        let (poor, count) = (self.poor(), self.tests.len());
        let traces = if count == 1 { "the trace".to_owned() } else { format!("the {count} traces") };
        let open = self.fitted.iter().filter(|each| !each.is_determined).map(|each| &each.key.typed).join(", ");
        match (poor, self.fitted.is_empty()) {
            (0, true) => format!("With nothing fitted, the model follows {traces}."),
            (_, true) => format!("With nothing fitted, the model DOES NOT FOLLOW {poor} of {count} traces."),
            (0, _) if open.is_empty() => format!("The fitted model follows {traces}."),
            (0, _) => format!("The fitted model follows {traces}, but the data cannot determine {open}."),
            _ => format!(
                "POOR FIT: the fitted model does not follow {poor} of {count} traces, so do not rely on these values."
            ),
        }
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (impact @ Impact { name, onset, rate, rival, .. }, own) in self.matches() {
            let (clipped, peak) = (impact.clipped(), own.measured.peak_g);
            let each = [
                (clipped > 0).then(|| format!(
                    "{name} is clipped: {clipped} of its readings are at the end of the sensor's range, so its true peak is over {peak:.1} g. They count only as a least value"
                )),
                rival.map(|time| format!("{name} has another blow at {time:.1} s; the harder, at {onset:.1} s, is used")),
                (*rate < 80.0).then(|| format!("{name} has only {rate:.0} readings a second, which hides short peaks")),
                own.is_poor.then(|| format!("the model does not follow {name}; check the scenario's mass, speed and boxes, or fit other keys")),
            ];
            warnings.extend(each.into_iter().flatten());
        }
        let at_limit = self.fitted.iter().filter(|each| each.is_at_limit && each.is_determined);
        warnings.extend(at_limit.map(|each| {
            format!("`{0}` is at the end of its range; widen that with --fit {0}=LOW..HIGH", each.key.typed)
        }));
        warnings
    }

    /// The first row is the header. It has no others if nothing was fitted.
    pub(crate) fn values(&self) -> Vec<Vec<String>> {
        let row = |own @ Fitted { key, value, interval: [low, high], .. }: &Fitted| {
            let before = key.before.map_or(String::new(), short);
            vec![
                key.typed.clone(),
                before,
                short(*value),
                format!("{} to {}", short(*low), short(*high)),
                own.standing().to_owned(),
            ]
        };
        let header = ["Key", "Was", "Fitted", "95% interval", "Standing"].map(str::to_owned).to_vec();
        [header].into_iter().chain(self.fitted.iter().map(row)).collect()
    }

    /// The first row is the header.
    pub(crate) fn traces(&self) -> Vec<Vec<String>> {
        let row = |(impact, Match { measured, simulated, error, .. }): (&Impact, Match)| {
            let (gravity, over) =
                (if impact.has_gravity { "with" } else { "without" }, if impact.clipped() > 0 { "over " } else { "" });
            vec![
                impact.name.clone(),
                format!("{:.0} Hz, in {}, {gravity} gravity", impact.rate, impact.unit_name()),
                format!("{:.2}", impact.onset),
                format!("{over}{:.1}; {:.1}", measured.peak_g, simulated.peak_g),
                format!("{over}{:.2}; {:.2}", measured.speed_change, simulated.speed_change),
                format!("{error:.2}"),
            ]
        };
        let header =
            ["Trace", "Read as", "Impact at, s", "Peak g: trace; model", "Change of speed, m/s", "RMS error, g"];
        [header.map(str::to_owned).to_vec()].into_iter().chain(self.matches().map(row)).collect()
    }

    pub(crate) fn json(&self) -> Value {
        let by_key = |part: fn(&Fitted) -> Value| {
            Map::from_iter(self.fitted.iter().map(|each| (each.key.typed.clone(), part(each))))
        };
        let test = |(impact, own): (&Impact, Match)| {
            json!({
                "trace": impact.name, "rate": impact.rate, "unit": impact.unit_name(), "has_gravity": impact.has_gravity,
                "impact_time": impact.onset, "clipped": impact.clipped() > 0, "measured": own.measured,
                "simulated": own.simulated, "rms_error_g": own.error, "followed": !own.is_poor,
            })
        };
        json!({
            "format": 1,
            "fitted": by_key(|each| json!(each.value)),
            "intervals": by_key(|each| json!(each.interval)),
            "undetermined": Vec::from_iter(self.fitted.iter().filter(|each| !each.is_determined).map(|each| &each.key.typed)),
            "tests": Vec::from_iter(self.matches().map(test)),
            "warnings": self.warnings(),
        })
    }

    fn overlay(&self, impact: &Impact, [before, after]: [&Simulated; 2]) -> Result<String> {
        let mut plot = Plot::new("overlay", "The trace and the model", ["time from the onset, ms", "acceleration, g"]);
        let (first, last) = (impact.readings[0].time, impact.duration());
        let times = || (0..=600).map(|step| first + (last - first) * f64::from(step) / 600.0);
        let readings = |clipped: bool| {
            impact.readings.iter().filter(move |own| own.is_clipped == clipped).map(|own| (1e3 * own.time, own.g))
        };
        plot.add("the trace", if impact.readings.len() > 300 { Mark::Line } else { Mark::Points }, readings(false));
        if !self.fitted.is_empty() {
            plot.add("the model, fitted", Mark::Line, times().map(|time| (1e3 * time, after.at(time))));
        }
        plot.add("the model, as given", Mark::Dashed, times().map(|time| (1e3 * time, before.at(time))));
        if impact.clipped() > 0 {
            plot.add("the trace, clipped", Mark::Points, readings(true));
        }
        plot.svg()
    }

    fn html(&self) -> Result<String> {
        let section = |title: &str, mut rows: Vec<Vec<String>>| {
            let header = rows.remove(0);
            (!rows.is_empty())
                .then(|| format!("<h2>{title}</h2>{}", table(&Vec::from_iter(header.iter().map(String::as_str)), rows)))
        };
        let warnings = self.warnings();
        let warnings = (!warnings.is_empty()).then(|| format!("<h2>Warnings</h2>{}", list(warnings)));
        let parts = [warnings, section("The fitted keys", self.values()), section("The traces", self.traces())];
        let mut sections = Vec::from_iter(parts.into_iter().flatten());
        for (test, before, after) in izip!(self.tests, &self.before, &self.after) {
            let caption = format!("{}, with {}", test.impact.name, test.path.display());
            sections.push(figure(self.overlay(&test.impact, [before, after])?, &escaped(&caption)));
        }
        sections.push(format!("<h2>Method</h2>{}", list(METHOD)));
        Ok(page("A calibration", (&self.verdict(), self.poor() == 0), &sections))
    }

    /// Whether it has a materials file to write.
    pub(crate) fn has_materials(&self) -> bool {
        !self.materials.intervals.is_empty()
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        let mut files = vec![write_text(folder, FILES[1], &self.html()?)?, write_json(folder, FILES[2], &self.json())?];
        if self.has_materials() {
            let (tables, verdict) =
                (toml::to_string(&self.materials).unwrap_or_default(), self.verdict().replace(char::is_control, " "));
            let text = format!(
                "# {verdict}\n# Give this file to `run` or `design` with --materials. Its values are SI.\n{tables}"
            );
            files.push(write_text(folder, FILES[0], text.trim_end())?);
        }
        WholeFile::commit_all(files)
    }
}
