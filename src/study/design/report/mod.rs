//! A design in words, and as one page of HTML that needs no network.

mod drawing;
mod uncertainty;

use super::bill::Item;
use super::dressing::Extra;
use super::entry::Entry;
use super::rig::Block;
use super::trial::Trial;
use super::{Design, UNTRIED};
use crate::error::Result;
use crate::output::report::Frames;
use crate::output::report::html::{assumptions, figure, labelled, page, table};
use crate::output::{Mark, Plot, track_interval};
use crate::scenario::Scenario;
use crate::scenario::units::Units;
use crate::simulation::{Options, Simulation};
use itertools::Itertools;

const ASSUMPTIONS: [&str; 4] = [
    "The air does not slow the flight.",
    "The boxes are closed, dry and new, on asphalt.",
    "Off a ramp, an error in speed also moves the entry point. With no ramp it does not: the entry spread must cover that.",
    "Fill adds mass, spread through the box, and no strength.",
];

impl Design<'_> {
    pub(crate) fn verdict(&self) -> String {
        let Self { brief, rig, .. } = self;
        let (Units { length, mass, speed, .. }, count, trials) = (brief.units, rig.count(brief), self.trials.len());
        if !self.is_fully_tried {
            return format!(
                "{UNTRIED}: the search was interrupted, so do not build this. Its best rig so far has {count} boxes, and has \
                 passed only {trials} trials."
            );
        }
        format!(
            "{count} boxes stop {}, from {}{}, within every injury limit in all {trials} trials. The worst peak is {:.1} g, \
             against a limit of {}.{}",
            mass.short(brief.mass),
            length.show(brief.flight.height, 1),
            if brief.flight.speed > 0.0 { format!(" at {}", speed.show(brief.flight.speed, 1)) } else { String::new() },
            self.peak_g(),
            brief.max_g as f32,
            self.uncertainty.caveat(),
        )
    }

    /// The worst of each injury measure over the trials.
    fn injuries(&self) -> String {
        let each = self.trials.iter().filter_map(|trial| Some(trial.landing.as_ref()?.injury_measures()));
        let worst = each.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| if b.1 > a.1 { b } else { a }).collect());
        let words = |(name, value, limit)| format!("{name} {value:.1} (limit {limit})");
        worst.map_or(String::new(), |worst| worst.into_iter().map(words).join(", "))
    }

    /// The coordinator's five questions, and where the pile goes.
    pub(crate) fn answers(&self) -> Vec<(&'static str, String)> {
        let Self { brief, rig, .. } = self;
        let (extent, front, units) = (rig.extent(brief), &rig.blocks(brief)[0], &brief.units);
        let (length, stagger) = (units.length, units.box_size.show(rig.kind(brief).size.x / 3.0, 0));
        let only = |holds: bool, words: String| if holds { words } else { String::new() };
        let base = rig.blocks(brief).pop().filter(|_| rig.base.is_some());
        let base = base.map_or(String::new(), |Block { boxes, count: [rows, layers, files], .. }| {
            let which = if layers == 1 { "layer is".to_owned() } else { format!("{layers} layers are") };
            format!("; but the bottom {which} {rows} by {files} of {}", brief.stock[boxes].describe(units))
        });
        let price = rig.price(brief).map_or(String::new(), |price| format!(", at a price of {price:.2}"));
        let pattern = match rig.brick && rig.layers > 1 {
            true if let Some(base) = rig.base => format!(
                "as bricks, with layers {}, {} and so on {stagger} further on",
                base.layers + 2,
                base.layers + 4
            ),
            true => format!("as bricks, with every other layer {stagger} further on"),
            false => "in columns".to_owned(),
        };
        let graded = if brief.is_a_jump() { " in the front third, and half that in the middle" } else { "" };
        let gaps = only(front.gap > 0.0, format!("; rows {} apart{graded}", units.box_size.short(front.gap)));
        let but = if rig.base.is_some() { ", but none in the other boxes" } else { "" };
        let fill = match front.fill {
            0.0 => "not at all: they are empty".to_owned(),
            fill => format!("{} of soft, loose fill in each{but}", units.mass.short(fill)),
        };
        let extra = |extra: Extra| match extra {
            Extra::Sheets => "a cardboard sheet between each two layers",
            Extra::Rope => "rope round each layer",
            Extra::Film => "stretch film round each layer",
            Extra::Cover => "a tarpaulin over the top, loosely tied",
            Extra::Mat => "a foam mat on top",
        };
        let extras =
            rig.dressing.extras().filter(|each| *each != Extra::Sheets || rig.height() > 1).map(extra).join("; ");
        let left_out = brief.allowed.extras().filter(|each| !rig.dressing.has(*each)).map(Extra::name).join(" and ");
        let left_out = only(
            !left_out.is_empty(),
            format!(". Leave out the {left_out}: the rig has not been fully tried with that"),
        );
        let outcome = |trial: &Trial| if trial.passes(brief) { "held" } else { "FAILED" };
        let beyond =
            self.what_ifs.iter().map(|(name, trial)| format!("{}: {}", name.to_lowercase(), outcome(trial))).join("; ");
        let again = "Each is one run; design again for another weight or height";
        let from = if brief.flight.launch_height.is_some() { "the ramp" } else { "the top of the flight" };
        let (distance, aim) = (length.show(rig.distance(brief), 1), length.show(rig.aim(brief).x, 2));
        let place = only(brief.flight.speed > 0.0, format!("the front edge is {distance} past {from}; "));
        let clearance = brief.clearance().zip(brief.obstacle).map_or(String::new(), |(gap, obstacle)| {
            let [high, long, gap] = [obstacle.height, obstacle.length, gap].map(|metres| length.show(metres, 2));
            format!("; it clears an obstacle {high} high and {long} long by at least {gap}")
        });
        let count = format!("{} long, {} wide and {} high", rig.rows, rig.files, rig.height());
        let size =
            format!("{} x {} x {}", length.number(extent.x, 1), length.number(extent.z, 1), length.show(extent.y, 1));
        let answers = [
            ("What size", rig.kind(brief).describe(units) + &base),
            ("How many", format!("{}{price}", rig.count(brief))),
            ("Stacked how", format!("{count} ({size}), {pattern}{gaps}")),
            ("Modified how", fill),
            (
                "With what",
                only(
                    brief.allowed != Default::default(),
                    only(extras.is_empty(), "boxes alone".to_owned()) + &extras + &left_out,
                ),
            ),
            ("Where", format!("{place}the rider's centre comes down {aim} in{clearance}")),
            ("The rider", brief.rider()),
            ("At worst", self.injuries()),
            ("It rests on", self.uncertainty.answer()),
            ("If it changes", only(!beyond.is_empty(), format!("{beyond}. {again}"))),
        ];
        answers.into_iter().filter(|answer| !answer.1.is_empty()).collect()
    }

    /// What the trials cover, and what they cannot.
    pub(crate) fn confidence(&self) -> String {
        if !self.is_fully_tried {
            return "Give the same command again, and let it end.".to_owned();
        }
        let (spreads, length) = (&self.brief.spreads, self.brief.units.length);
        let near = match self.earlier_winners() {
            0 => String::new(),
            1 => " Another rig that passed the search failed such a trial, so there is little to spare.".to_owned(),
            count => format!(
                " {count} other rigs that passed the search each failed such a trial, so there is little to spare."
            ),
        };
        let pitch = match self.brief.turning {
            true => format!(", ±{:.0}° in pitch", spreads.pitch.to_degrees()),
            false => String::new(),
        };
        format!(
            "The trials are the planned entry and {} more, drawn afresh within ±{}% in speed, ±{} along, ±{} across, ±{:.1}° in direction{pitch} and ±{}% in box \
             strength. They bound the share of such entries that fail at {}%, with 95% confidence; more trials lower that.{near}",
            self.brief.trials,
            (100.0 * spreads.speed) as f32,
            length.show(spreads.along, 2),
            length.show(spreads.across, 2),
            spreads.direction.to_degrees(),
            (100.0 * spreads.strength) as f32,
            (1000.0 * self.doubt()).ceil() / 10.0,
        )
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

    /// A table of trials. Each begins with these cells, and goes on with how it went.
    fn results<'a>(&self, header: &[&str], rows: impl Iterator<Item = (Vec<String>, &'a Trial)>) -> String {
        let length = self.brief.units.length;
        let [reach, lowest] = ["Reach", "Lowest"].map(|name| format!("{name}, {}", length.name));
        let row = |(mut cells, trial): (Vec<String>, &Trial)| {
            let injuries = trial
                .landing
                .as_ref()
                .map(|landing| [landing.clip_3ms_g, landing.hic15, landing.dri].map(|each| format!("{each:.1}")));
            cells.push(format!("{:.1}", trial.peak_g()));
            cells.extend(injuries.unwrap_or_default());
            cells.extend([length.number(trial.reach, 1), length.number(trial.lowest.max(0.0), 2)]);
            cells.push(trial.outcome(self.brief));
            cells
        };
        table(&[header, &["Peak, g", "3 ms, g", "HIC15", "DRI", &reach, &lowest, "Outcome"]].concat(), rows.map(row))
    }

    fn trials_table(&self) -> String {
        let length = self.brief.units.length;
        let rows = self.trials.iter().enumerate().map(|(at, trial)| {
            let Entry { speed, strength, along, across, direction, pitch, .. } = trial.entry;
            let [speed, strength] = [speed, strength].map(|factor| format!("{:+.1}%", 100.0 * (factor - 1.0)));
            let [direction, pitch] = [direction, pitch].map(|angle| format!("{:+.1}°", angle.to_degrees()));
            let name = if trial.entry == Entry::PLANNED { "Planned".to_owned() } else { at.to_string() };
            let place = format!("{:+.2},\u{a0}{:+.2}", along / length.size, across / length.size);
            (vec![name, speed, place, direction, pitch, strength], trial)
        });
        self.results(&["Trial", "Speed", &format!("Entry, {}", length.name), "Direction", "Pitch", "Strength"], rows)
    }

    fn choices_table(&self) -> Option<String> {
        let (length, entries) = (self.brief.units.length, self.choices.first()?.entries);
        let header =
            ["Rig", "Passed", "Peak, g", "3 ms, g", "HIC15", &format!("Lowest, {}", length.name), "First failure"];
        let rows = self.choices.iter().map(|choice| {
            let figures = [choice.peak_g, choice.clip_3ms_g, choice.hic15].map(|figure| format!("{figure:.1}"));
            let last = [length.number(choice.lowest, 2), choice.failure.clone().unwrap_or_default()];
            [choice.change.clone(), format!("{} of {entries}", choice.passed)]
                .into_iter()
                .chain(figures)
                .chain(last)
                .collect()
        });
        Some(format!(
            "<h2>What each choice bought</h2><p>Each row changes one thing, and has the same {entries} entries: the planned one, and the \
             others at corners of the spreads. It gives the worst of them. So few entries show what a choice does, and do not show \
             that another rig is safe.</p>{}",
            table(&header, rows)
        ))
    }

    /// The planned entry, run once more for its frames.
    fn landing(&self, options: &Options) -> Result<String> {
        let (scenario, mut frames) = (Scenario::parse("the rig", &self.toml(), &[])?, Frames::default());
        let mut run = Simulation::new(&scenario, options)?;
        while !run.is_finished() {
            run.run_for(track_interval(&run.plan, run.time_step()))?;
            frames.watch(&mut run)?;
        }
        frames.end(&mut run)?;
        Ok(frames.html(&run, &self.brief.units))
    }

    pub(super) fn html(&self, options: &Options) -> Result<String> {
        let Self { brief, rig, .. } = self;
        let bill = rig.bill(brief).into_iter().map(|Item { name, count, description, price, .. }| {
            vec![
                name.to_owned(),
                count.to_string(),
                description,
                price.map_or(String::new(), |price| format!("{price:.2}")),
            ]
        });
        let from_above = match brief.flight.speed > 0.0 {
            true => "From above. The rider comes from the left, and its centre must come down in the blue patch.",
            false => {
                "From above. The rider's length is across the page, and its centre must come down in the blue patch."
            }
        };
        let mut sections = vec![
            labelled("The answers", self.answers()),
            format!(
                "<h2>The bill of materials</h2>{}",
                table(&["Item", "Count", "Each", if rig.price(brief).is_some() { "Price" } else { "" }], bill)
            ),
            format!("<h2>{}</h2>", if self.is_fully_tried { "To build from" } else { "The rig so far" }),
            figure(drawing::plan(brief, rig), from_above),
            figure(drawing::side(brief, rig), "From the side, with the rider as it first touches."),
            format!("<h2>Layer by layer</h2><div class='frames'>{}</div>", drawing::layers(brief, rig)),
        ];
        if brief.flight.speed > 0.0 {
            sections.push(figure(drawing::flight(brief, rig), "The path of the rider's centre."));
        }
        let traces = if self.is_fully_tried {
            sections.push(self.landing(options)?);
            figure(self.traces()?, "")
        } else {
            String::new()
        };
        sections.push(format!(
            "<h2>The trials</h2><p>{}</p>{traces}{}<p>Reach is how far past the front edge the rider's centre went, and lowest how \
             near any part of it came to the ground.</p>",
            self.confidence(),
            self.trials_table()
        ));
        sections.extend(self.uncertainty.html());
        sections.extend(self.choices_table());
        if !self.what_ifs.is_empty() {
            sections.push(format!(
                "<h2>Beyond the brief</h2><p>The same rig, with one thing changed. Each is one run of a chaotic pile, so one that \
                 holds is no promise.</p>{}",
                self.results(&["Change"], self.what_ifs.iter().map(|(name, trial)| (vec![(*name).to_owned()], trial)))
            ));
        }
        let searched =
            format!("The search tried {} rigs, and this one may not be the cheapest there is.", self.tried.len());
        let scene = Scenario::parse("the rig", &self.toml(), &[])?.scene()?;
        sections.push(assumptions(
            [searched, brief.cardboard.words()].into_iter().chain(ASSUMPTIONS.map(str::to_owned)),
            &scene,
        ));
        Ok(page(
            &brief.title,
            (&self.verdict(), self.is_fully_tried && self.uncertainty.failing().next().is_none()),
            &sections,
        ))
    }
}
