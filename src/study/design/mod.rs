//! Finds a rig for a stunt.

mod brief;
mod estimate;
mod moves;
mod record;
mod report;
mod rig;
mod search;
pub(crate) mod stock;
mod trial;

pub(crate) use brief::{Brief, Flight, Footprint, Obstacle, Spreads};

use crate::error::Result;
use crate::simulation::Options;
use crate::whole_file::{WholeFile, write_json, write_text};
use rig::{Limit, Rig};
use search::{Candidate, Search, Standing};
use serde_json::{Value, json};
use std::path::Path;
use trial::{Cause, Entry, Trial};

/// A rig that has passed every trial.
pub(crate) struct Design<'a> {
    brief: &'a Brief,
    rig: Rig,
    /// The planned entry, and then the fresh ones.
    pub trials: Vec<Trial>,
    /// Beyond the brief, so they may fail. Each has its name.
    pub what_ifs: Vec<(&'static str, Trial)>,
    tried: Vec<Candidate>,
}

/// No rig passes.
pub(crate) struct Failure<'a> {
    brief: &'a Brief,
    /// Why, and what to relax.
    pub reason: String,
    tried: Vec<Candidate>,
}

pub(crate) fn design<'a>(
    brief: &'a Brief,
    options: &Options,
    mut progress: impl FnMut(String, f64),
) -> Result<Result<Design<'a>, Failure<'a>>> {
    if let Some(reason) = impossible(brief) {
        return Ok(Err(Failure { brief, reason, tried: Vec::new() }));
    }
    let mut search = Search::new(brief, options);
    let Some((rig, trials)) = search.run(&mut progress)? else {
        return Ok(Err(Failure { brief, reason: advice(brief, &search), tried: search.into_tried() }));
    };
    progress("trying it beyond the brief".to_owned(), 1.0);
    let weighing = |factor: f64| Brief { mass: factor * brief.mass, ..brief.clone() };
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
    // Off a ramp, a higher flight is a faster one.
    what_ifs.retain(|each| each.1.flight.height == brief.flight.height || brief.flight.launch_height.is_none());
    let outcomes =
        trial::run(&Vec::from_iter(what_ifs.iter().map(|&(_, brief, entry)| (brief, rig, entry))), true, options)?;
    let what_ifs = what_ifs.iter().map(|each| each.0).zip(outcomes).collect();
    Ok(Ok(Design { brief, rig, trials, what_ifs, tried: search.into_tried() }))
}

/// What no box could do.
fn impossible(brief: &Brief) -> Option<String> {
    if let Some(gap) = brief.clearance().filter(|gap| *gap < 0.0) {
        return Some(format!(
            "the rider does not clear the obstacle: it is up to {:.2} m too low\n  help: raise the flight with --ramp or --height, or relax --obstacle",
            -gap
        ));
    }
    // The work of the greatest force over the whole pile must equal that of the weight; and so along the ground.
    let (drop, tallest) = (brief.flight.height - brief.rider_size.y / 2.0, brief.max_height.min(brief.headroom()));
    let (stroke, path) = (drop / brief.max_g, brief.flight.speed.powi(2) / (2.0 * brief::G * brief.max_g));
    let flag = if brief.max_height < brief.headroom() { "--max-height, or " } else { "" };
    match () {
        () if stroke > 0.9 * tallest => Some(format!(
            "no rig can pass: at {} g the fall takes {stroke:.2} m to stop, and a pile {tallest:.2} m high gives less\n  help: relax {flag}--max-g",
            brief.max_g as f32
        )),
        () if path > brief.footprint.length => Some(format!(
            "no rig can pass: at {} g the rider takes {path:.1} m to stop\n  help: relax --max-footprint, or --max-g",
            brief.max_g as f32
        )),
        () => None,
    }
}

/// Names the limit that most often stood in the way.
fn advice(brief: &Brief, search: &Search) -> String {
    let tried = || search.candidates.iter().filter(|candidate| !candidate.trials.is_empty());
    let too_hard = tried().filter(|candidate| candidate.standing == Standing::Failed(Cause::Hard)).count() as u32;
    let blocked = search
        .blocked
        .iter()
        .filter(|(limit, count)| **count > 0 && (**limit != Limit::Headroom || search.blocked.len() == 1));
    let peaks = tried().map(|candidate| candidate.trials.iter().map(Trial::peak_g).fold(0.0, f64::max));
    let help = match blocked.max_by_key(|entry| entry.1) {
        _ if too_hard > 0 && too_hard as usize == tried().count() => format!(
            "relax --max-g: the softest of them gave {:.1} g against {}; or list larger or weaker boxes with --boxes",
            peaks.fold(f64::MAX, f64::min),
            brief.max_g as f32
        ),
        Some((Limit::Height, _)) => "relax --max-height".to_owned(),
        Some((Limit::Footprint, _)) => "relax --max-footprint".to_owned(),
        Some((Limit::Quantity, _)) => "raise the `quantity` in --boxes".to_owned(),
        Some((Limit::Obstacle, _)) => "relax --obstacle, on which the pile would stand".to_owned(),
        Some((Limit::Headroom, _)) => {
            "no taller pile fits under the flight; raise --height, or list lower boxes with --boxes".to_owned()
        }
        Some((Limit::Size, _)) => "list larger boxes with --boxes".to_owned(),
        _ => "relax --max-g or the spreads, or list other boxes with --boxes".to_owned(),
    };
    let is_unfinished =
        tried().count() > 0 && search.candidates.iter().any(|candidate| candidate.standing == Standing::Open);
    let more = if is_unfinished { "; or search longer, with --effort" } else { "" };
    format!("no rig passes within the limits, of {} that were tried\n  help: {help}{more}", tried().count())
}

impl Failure<'_> {
    pub(crate) fn json(&self) -> Value {
        let (reason, help) = self.reason.split_once("\n  help: ").unwrap_or((&self.reason, ""));
        json!({ "format": 1, "found": false, "reason": reason, "help": help, "rigs_tried": self.tried.len() })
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

    /// The share of entries that might still fail, at 95% confidence, when this many fresh ones have not.
    fn doubt(&self) -> f64 {
        1.0 - 0.05_f64.powf((self.brief.trials as f64).recip())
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
            "found": true,
            "boxes": rig.count(brief),
            "box_size": rig.kind(brief).size.to_array(),
            "count": [rig.rows, rig.height(), rig.files],
            "peak_g": self.peak_g(),
            "trials": self.trials.len(),
            "failure_bound": self.doubt(),
            "price": rig.price(brief),
            "box_list": rig.order(brief).into_iter().map(line).collect::<Vec<_>>(),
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
            "results": self.trials.iter().map(trial).collect::<Vec<_>>(),
            "what_if": self.what_ifs.iter().map(|(name, each)| ((*name).to_owned(), trial(each))).collect::<serde_json::Map<_, _>>(),
        })
    }

    /// `rig.toml`, `report.html`, `design.json`, and `search.csv` with each rig that was tried.
    pub(crate) fn write(&self, folder: &Path, options: &Options) -> Result<()> {
        let files = [
            write_text(folder, "rig.toml", self.rig.toml(self.brief, &Entry::PLANNED).trim_end())?,
            write_text(folder, "report.html", &self.html(options)?)?,
            write_json(folder, "design.json", &self.json())?,
            record::write(self.brief, &self.tried, Some(self.rig), folder)?,
        ];
        WholeFile::commit_all(files)?;
        // An earlier failure's record, if there is one, would pass for this search's.
        drop(std::fs::remove_file(folder.join(record::FAILED)));
        Ok(())
    }
}
