//! A design in words, and as one page of HTML that needs no network.

mod drawing;

use super::Design;
use super::rig::Block;
use super::trial::{Entry, Trial};
use crate::error::Result;
use crate::output::{Mark, Plot, escaped};
use crate::scenario::Scenario;
use crate::simulation::{Options, Simulation};

const CAUTION: &str = "This informs a physical test and does not replace one. Crumple's cardboard has been compared with no \
                       measured drop. Drop a weighted dummy with an accelerometer into this rig before a person rides it.";
const ASSUMPTIONS: [&str; 7] = [
    "The rider and machine are one rigid box that stays level, and the air does not slow the flight.",
    "A box's strength is McKee's, on every axis. It peaks at 5% strain, then bears 30% of that until it has lost 90% of its volume. That curve is assumed.",
    "The boxes are closed, dry, loose and new, on asphalt. Air trapped in them is left out, and would make a taped box harder.",
    "Friction is assumed: 0.4 between boxes, 0.45 on the rider and 0.49 on the ground.",
    "Off a ramp, an error in speed also moves the entry point. With no ramp it does not: the entry spread must cover that.",
    "Fill adds mass, spread through the box, and no strength.",
    "The g-load is the resultant that an accelerometer would read, after the CFC 60 filter. Being under a limit does not make a landing safe.",
];

/// Whatever a user typed stays text.
/// The first cell of each row is its heading.
fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        let cell =
            |(at, cell): (usize, &String)| format!("<t{0}>{1}</t{0}>", if at == 0 { 'h' } else { 'd' }, escaped(cell));
        format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let header: String = header.iter().map(|cell| format!("<th>{cell}</th>")).collect();
    format!(
        "<table><thead><tr>{header}</tr></thead><tbody>\n{}</tbody></table>",
        rows.into_iter().map(row).collect::<String>()
    )
}

fn figure(drawing: String, caption: &str) -> String {
    format!("<figure>{drawing}<figcaption>{caption}</figcaption></figure>")
}

impl Design<'_> {
    pub(crate) fn verdict(&self) -> String {
        let Self { brief, rig, .. } = self;
        format!(
            "{} boxes stop {} kg, from {:.1} m at {:.1} m/s, in all {} trials. The worst peak is {:.1} g, against a limit of {}.",
            rig.count(brief),
            brief.mass as f32,
            brief.flight.height,
            brief.flight.speed,
            self.trials.len(),
            self.peak_g(),
            brief.max_g as f32,
        )
    }

    /// The coordinator's five questions, and where the pile goes.
    pub(crate) fn answers(&self) -> Vec<Vec<String>> {
        let Self { brief, rig, .. } = self;
        let (extent, front) = (rig.extent(brief), &rig.blocks(brief)[0]);
        let only = |holds: bool, words: String| if holds { words } else { String::new() };
        let base = rig.blocks(brief).pop().filter(|_| rig.base.is_some()).map_or(
            String::new(),
            |Block { boxes, count, .. }| {
                format!("; but the bottom layer is {} by {} of {}", count[0], count[2], brief.stock[boxes].describe())
            },
        );
        let price = rig.price(brief).map_or(String::new(), |price| format!(", at a price of {price:.2}"));
        let pattern = match rig.brick && rig.layers > 1 {
            true if rig.base.is_some() => format!(
                "as bricks, with layers 3, 5 and so on {:.0} cm further on",
                100.0 * rig.kind(brief).size.x / 3.0
            ),
            true => {
                format!("as bricks, with every other layer {:.0} cm further on", 100.0 * rig.kind(brief).size.x / 3.0)
            }
            false => "in columns".to_owned(),
        };
        let graded = if brief.is_a_jump() { " in the front third, and half that in the middle" } else { "" };
        let gaps = only(front.gap > 0.0, format!("; rows {:.0} cm apart{graded}", 100.0 * front.gap));
        let fill = match front.fill {
            0.0 => "not at all: they are empty".to_owned(),
            fill => format!(
                "{fill} kg of soft, loose fill in each{}",
                only(rig.base.is_some(), ", but none in the bottom layer".to_owned())
            ),
        };
        let beyond = self.what_ifs.iter().map(|(name, trial)| {
            format!("{}: {}", name.to_lowercase(), if trial.passes(brief) { "held" } else { "FAILED" })
        });
        let from = if brief.flight.launch_height.is_some() { "the ramp" } else { "the top of the flight" };
        let place =
            only(brief.flight.speed > 0.0, format!("the front edge is {:.1} m past {from}; ", rig.distance(brief)));
        let clearance = brief.clearance().zip(brief.obstacle).map_or(String::new(), |(gap, obstacle)| {
            format!(
                "; it clears an obstacle {:.2} m high and {:.2} m long by at least {gap:.2} m",
                obstacle.height, obstacle.length
            )
        });
        let answers = [
            ("What size", rig.kind(brief).describe() + &base),
            ("How many", format!("{}{price}", rig.count(brief))),
            (
                "Stacked how",
                format!(
                    "{} long, {} wide and {} high ({:.1} x {:.1} x {:.1} m), {pattern}{gaps}",
                    rig.rows,
                    rig.files,
                    rig.height(),
                    extent.x,
                    extent.z,
                    extent.y
                ),
            ),
            ("Modified how", fill),
            ("Where", format!("{place}the rider's centre comes down {:.2} m in{clearance}", rig.aim(brief).x)),
            (
                "If it changes",
                beyond.collect::<Vec<_>>().join("; ") + ". Each is one run; design again for another weight or height",
            ),
        ];
        answers.map(|(question, answer)| vec![question.to_owned(), answer]).into()
    }

    /// What the trials cover, and what they cannot.
    pub(crate) fn confidence(&self) -> String {
        let spreads = &self.brief.spreads;
        format!(
            "The trials are the planned entry and {} more, drawn afresh within ±{}% in speed, ±{} m along, ±{} m across, ±{:.1}° and ±{}% in box \
             strength. They bound the share of such entries that fail at {}%, with 95% confidence; more trials lower that.",
            self.brief.trials,
            (100.0 * spreads.speed) as f32,
            spreads.along as f32,
            spreads.across as f32,
            spreads.direction.to_degrees(),
            (100.0 * spreads.strength) as f32,
            (1000.0 * self.doubt()).ceil() / 10.0,
        )
    }

    pub(crate) fn caution(&self) -> &'static str {
        CAUTION
    }

    /// When the g-load of a trial has settled to the rider's weight.
    fn end_of(trial: &Trial) -> f64 {
        trial.curve.iter().rfind(|point| (point.1 - 1.0).abs() > 1.0).map_or(0.0, |point| point.0).max(0.3)
    }

    fn traces(&self) -> Result<String> {
        let end = self.trials.iter().map(Self::end_of).fold(0.0, f64::max) + 0.1;
        let shown = |trial: &Trial| Vec::from_iter(trial.curve.iter().copied().take_while(|point| point.0 <= end));
        let mut plot = Plot::new("trials", "The g-load in every trial", ["time, s", "acceleration, g"]);
        self.trials[1..].iter().for_each(|trial| plot.add_faint(shown(trial)));
        plot.add("planned; others are faint", Mark::Line, shown(&self.trials[0]));
        plot.add("the limit", Mark::Dashed, [(0.0, self.brief.max_g), (end, self.brief.max_g)]);
        plot.svg()
    }

    fn measures(&self, trial: &Trial) -> [String; 4] {
        [
            format!("{:.1}", trial.peak_g()),
            format!("{:.1}", trial.reach),
            format!("{:.2}", trial.lowest.max(0.0)),
            trial.outcome(self.brief),
        ]
    }

    pub(super) fn html(&self, options: &Options) -> Result<String> {
        let Self { brief, rig, .. } = self;
        let mut run = Simulation::new(&Scenario::parse("the rig", &rig.toml(brief, &Entry::PLANNED), &[])?, options)?;
        let times = [0.0, 0.1, 0.25, 0.5, 1.0, 1e3].map(|share| share * Self::end_of(&self.trials[0]));
        let frames = drawing::frames(brief, rig, &mut run, &times)?.concat();

        let order = rig.order(brief).into_iter().map(|(sort, count)| {
            let (kind, fill) = (&brief.stock[sort], if sort == rig.boxes { rig.blocks(brief)[0].fill } else { 0.0 });
            let price = kind.price.map_or("not given".to_owned(), |price| format!("{:.2}", price * f64::from(count)));
            let board = format!("{:.1} mm, {:.2} kg a box", 1e3 * kind.caliper, kind.mass());
            vec![count.to_string(), kind.describe(), board, format!("{:.0} kg", fill * f64::from(count)), price]
        });
        let trials = self.trials.iter().enumerate().map(|(at, trial)| {
            let Entry { speed, strength, along, across, direction, .. } = trial.entry;
            let [speed, strength] = [speed, strength].map(|factor| format!("{:+.1}%", 100.0 * (factor - 1.0)));
            let name = if at == 0 { "Planned".to_owned() } else { at.to_string() };
            let entry = [
                name,
                speed,
                format!("{along:+.2}, {across:+.2}"),
                format!("{:+.1}°", direction.to_degrees()),
                strength,
            ];
            entry.into_iter().chain(self.measures(trial)).collect()
        });
        let what_ifs = self
            .what_ifs
            .iter()
            .map(|(name, trial)| [(*name).to_owned()].into_iter().chain(self.measures(trial)).collect());
        let results = ["Peak, g", "Reach, m", "Lowest, m", "Outcome"];
        let [length, height, width] = brief.rider_size.to_array().map(|side| side as f32);
        let sections = [
            format!("<h1>{}</h1><p><strong>{}</strong></p><p class='caution'>{CAUTION}</p>", escaped(&brief.title), self.verdict()),
            format!("<h2>The answers</h2>{}", table(&[], self.answers())),
            format!("<h2>The box list</h2>{}", table(&["Count", "Length x width x height", "Board", "Fill in all", "Price"], order)),
            "<h2>To build from</h2>".to_owned(),
            figure(drawing::plan(brief, rig), "From above. The rider comes from the left, and its centre must come down in the blue patch."),
            figure(drawing::side(brief, rig), "From the side, with the rider as it first touches."),
            if brief.flight.speed > 0.0 { figure(drawing::flight(brief, rig), "The path of the rider's centre.") } else { String::new() },
            format!("<h2>The landing</h2><div class='frames'>{frames}</div><p>The planned entry, cut open along the rider's path. Orange boxes have buckled.</p>"),
            format!("<h2>The trials</h2><p>{}</p>", self.confidence()),
            figure(self.traces()?, "Reach is how far past the front edge the rider's centre went, and lowest how near its underside came to the ground."),
            table(&[&["Trial", "Speed", "Entry, m", "Direction", "Strength"][..], &results].concat(), trials),
            "<h2>Beyond the brief</h2><p>The same rig, with one thing changed. Each is one run of a chaotic pile, so one that holds is no promise.</p>".to_owned(),
            table(&[&["Change"][..], &results].concat(), what_ifs),
            format!(
                "<h2>Assumptions</h2><ul><li>The rider is {length} m long, {height} m high and {width} m wide.</li><li>{}</li>\
                 <li>It is the cheapest to pass of {} rigs that were tried, and may not be the cheapest there is.</li></ul>",
                ASSUMPTIONS.join("</li><li>"),
                self.tried.len()
            ),
        ];
        Ok(format!(
            "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'><meta name='viewport' content='width=device-width'>\
             <title>{}</title>\n<style>\n{}</style></head><body>\n{}\n</body></html>",
            escaped(&brief.title),
            include_str!("page.css"),
            sections.join("\n")
        ))
    }
}
