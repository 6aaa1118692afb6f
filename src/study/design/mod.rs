//! Finds a rig for a stunt.

mod advice;
mod bill;
mod brief;
mod cardboard;
mod choices;
mod dressing;
mod entry;
mod estimate;
mod moves;
mod record;
mod report;
mod rider;
mod rig;
mod scenario;
mod search;
pub(crate) mod stock;
mod trial;
mod uncertainty;

pub(crate) use brief::{Brief, FALL_SPEED, Flight, Footprint, Obstacle, Spreads};
pub(crate) use cardboard::Cardboard;
pub(crate) use dressing::{Dressing, Extra};
pub(crate) use rider::{Figure, MOTORCYCLE, PERSON};

use crate::error::Result;
use crate::overwrite;
use crate::simulation::Options;
use crate::whole_file::{WholeFile, write_json, write_text};
use advice::{Advice, advice, impossible};
use choices::{Choice, choices};
use entry::Entry;
use rig::Rig;
use search::{Candidate, Ending, Search};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use trial::{Runner, Trial};
use uncertainty::Uncertainty;

/// The folder for a rig that is not fully tried, beside one that is.
pub(crate) const INTERRUPTED: &str = "interrupted";
/// What a design writes.
pub(crate) const FILES: [&str; 5] = ["rig.toml", "report.html", "design.json", "search.csv", record::FAILED];
/// Marks each file of a rig whose search was interrupted.
const UNTRIED: &str = "NOT FULLY TRIED";

/// A rig that has passed every trial that it has had.
pub(crate) struct Design<'a> {
    brief: &'a Brief,
    rig: Rig,
    /// False if the search was interrupted before the rig had had them all.
    pub is_fully_tried: bool,
    /// The planned entry, and then the fresh ones; or those that it has had.
    pub trials: Vec<Trial>,
    /// Beyond the brief, so they may fail. Each has its name.
    pub what_ifs: Vec<(&'static str, Trial)>,
    choices: Vec<Choice>,
    uncertainty: Uncertainty,
    tried: Vec<Candidate>,
}

/// No rig passes.
pub(crate) struct Failure<'a> {
    brief: &'a Brief,
    pub advice: Advice,
    tried: Vec<Candidate>,
}

/// Once `is_interrupted`, it soon gives the best rig so far.
pub(crate) fn design<'a>(
    brief: &'a Brief,
    options: &Options,
    is_interrupted: &(dyn Fn() -> bool + Sync),
    mut progress: impl FnMut(String, f64),
) -> Result<Result<Design<'a>, Failure<'a>>> {
    if let Some(advice) = impossible(brief) {
        return Ok(Err(Failure { brief, advice, tried: Vec::new() }));
    }
    let runner = Runner { options, is_interrupted };
    let mut search = Search::new(brief, runner);
    let Some(Ending { rig, trials, is_fully_tried }) = search.run(&mut progress)? else {
        return Ok(Err(Failure { brief, advice: advice(brief, &search), tried: search.into_tried() }));
    };
    let (what_ifs, choices, uncertainty) = if is_fully_tried {
        progress("trying it beyond the brief, with each choice changed, and over what is uncertain".to_owned(), 1.0);
        (what_ifs(brief, rig, runner)?, choices(brief, rig, runner)?, Uncertainty::of(brief, rig, runner)?)
    } else {
        Default::default()
    };
    Ok(Ok(Design { brief, rig, is_fully_tried, trials, what_ifs, choices, uncertainty, tried: search.into_tried() }))
}

fn what_ifs(brief: &Brief, rig: Rig, runner: Runner) -> Result<Vec<(&'static str, Trial)>> {
    // A heavier person is also thicker.
    let weighing = |factor: f64| {
        let mass = factor * brief.mass;
        Brief { mass, rider_size: brief.figure.steering_size(mass).unwrap_or(brief.rider_size), ..brief.clone() }
    };
    let rise = 0.25 * brief.flight.height;
    let flight = Flight { height: brief.flight.height + rise, ..brief.flight };
    let (heavier, lighter, higher) = (weighing(1.25), weighing(0.75), Brief { flight, ..brief.clone() });
    let mut what_ifs = vec![
        ("15% faster", brief, Entry { speed: 1.15, ..Entry::PLANNED }),
        ("25% heavier", &heavier, Entry::PLANNED),
        ("25% lighter", &lighter, Entry::PLANNED),
        ("25% higher", &higher, Entry::PLANNED),
        ("Damp boxes, at 80% humidity", brief, Entry { humidity: 0.8, ..Entry::PLANNED }),
    ];
    // A person may be too heavy or too light to be one.
    what_ifs.retain(|each| each.1.figure.steering_size(each.1.mass).is_ok());
    // A drop has no speed to raise.
    what_ifs.retain(|each| each.2.speed == 1.0 || brief.flight.speed > 0.0);
    // Off a ramp, a higher flight is a faster one.
    what_ifs.retain(|each| each.1.flight.height == brief.flight.height || brief.flight.launch_height.is_none());
    let turning = Brief { turning: true, ..brief.clone() };
    what_ifs.extend((!brief.turning).then_some(("Free to turn", &turning, Entry::PLANNED)));
    let outcomes = runner.run(&Vec::from_iter(what_ifs.iter().map(|&(_, brief, entry)| (brief, rig, entry))), None)?;
    Ok(what_ifs.iter().zip(outcomes).filter_map(|(each, trial)| Some((each.0, trial?))).collect())
}

impl Failure<'_> {
    pub(crate) fn json(&self) -> Value {
        let Advice { limit, reason, help } = &self.advice;
        json!({ "format": 1, "found": false, "limit": limit, "reason": reason, "help": help, "rigs_tried": self.tried.len() })
    }

    /// Under a name of its own, so that the files of an earlier design stay a set.
    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        record::write(self.brief, &self.tried, None, folder)?.commit()
    }
}

impl Design<'_> {
    pub(crate) fn peak_g(&self) -> f64 {
        self.trials.iter().map(Trial::peak_g).fold(0.0, f64::max)
    }

    /// How many rigs passed the search before this one, and then failed a fresh trial.
    fn earlier_winners(&self) -> usize {
        search::failed_winners(&self.tried)
    }

    /// The share of entries that might still fail, at 95% confidence, when this many fresh ones have not. Each winner was
    /// another chance to pass by luck, so they share the 5%: Bonferroni's correction.
    fn doubt(&self) -> f64 {
        1.0 - (0.05 / (self.earlier_winners() + 1) as f64).powf((self.brief.trials as f64).recip())
    }

    pub(crate) fn json(&self) -> Value {
        let (brief, rig, front) = (self.brief, &self.rig, &self.rig.blocks(self.brief)[0]);
        let trial =
            |trial: &Trial| json!({ "entry": trial.entry, "passed": trial.passes(brief), "landing": trial.landing });
        let line = |(sort, count): (usize, u32)| {
            let kind = &brief.stock[sort];
            json!({ "name": kind.name, "size": kind.size.to_array(), "edge_crush": kind.edge_crush, "caliper": kind.caliper, "count": count })
        };
        json!({
            "format": 1,
            "found": self.is_fully_tried,
            "fully_tried": self.is_fully_tried,
            "rider": { "description": brief.rider(), "model": brief.figure.model, "size": brief.rider_size.to_array(), "turning": brief.turning },
            "boxes": rig.count(brief),
            "box_size": rig.kind(brief).size.to_array(),
            "count": [rig.rows, rig.height(), rig.files],
            "peak_g": self.peak_g(),
            "trials": self.trials.len(),
            "failure_bound": self.is_fully_tried.then(|| self.doubt()),
            "price": rig.price(brief),
            "box_list": rig.order(brief).into_iter().map(line).collect::<Vec<_>>(),
            "extras": rig.dressing.extras().map(Extra::name).collect::<Vec<_>>(),
            "bill_of_materials": rig.bill(brief),
            "choices": self.choices,
            "uncertainty": self.uncertainty,
            "holds_over_ranges": self.is_fully_tried.then(|| self.uncertainty.failing().next().is_none()),
            "pile_size": rig.extent(brief).to_array(),
            "pattern": if rig.brick { "brick" } else { "columns" },
            "fill": front.fill,
            "front_gap": front.gap,
            "entry_point": rig.aim(brief).x,
            "distance": rig.distance(brief),
            "flight": brief.flight,
            "clearance": brief.clearance(),
            "spreads": brief.spreads,
            "rigs_tried": self.tried.len(),
            "earlier_winners": self.earlier_winners(),
            "results": self.trials.iter().map(trial).collect::<Vec<_>>(),
            "what_if": self.what_ifs.iter().map(|(name, each)| ((*name).to_owned(), trial(each))).collect::<serde_json::Map<_, _>>(),
        })
    }

    pub(crate) fn toml(&self) -> String {
        if self.is_fully_tried {
            return self.rig.toml(self.brief, &Entry::PLANNED);
        }
        let marked = Brief { title: format!("{UNTRIED}: {}", self.brief.title), ..self.brief.clone() };
        format!("# {}\n\n{}", self.verdict(), self.rig.toml(&marked, &Entry::PLANNED))
    }

    /// `rig.toml`, `report.html`, `design.json`, and `search.csv` with each rig that was tried. Gives the folder that
    /// has them: a rig that is not fully tried never takes the place of one that was.
    pub(crate) fn write(&self, folder: &Path, options: &Options) -> Result<PathBuf> {
        let has_better = std::fs::read_to_string(folder.join("rig.toml")).is_ok_and(|text| !text.contains(UNTRIED));
        let folder = if !self.is_fully_tried && has_better { folder.join(INTERRUPTED) } else { folder.to_owned() };
        let standing = if self.is_fully_tried { "chosen" } else { "best so far; not fully tried" };
        let files = [
            write_text(&folder, "rig.toml", self.toml().trim_end())?,
            write_text(&folder, "report.html", &self.html(options)?)?,
            write_json(&folder, "design.json", &self.json())?,
            record::write(self.brief, &self.tried, Some((self.rig, standing)), &folder)?,
        ];
        WholeFile::commit_all(files)?;
        // An earlier failure's record, if there is one, would pass for this search's.
        if overwrite::is_own(&folder.join(record::FAILED)) {
            overwrite::remove(&folder.join(record::FAILED));
        }
        Ok(folder)
    }
}
