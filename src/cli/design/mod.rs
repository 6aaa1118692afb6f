//! `crumple design`.

mod values;

use super::common::within;
use super::signals;
use super::terminal::{Progress, labelled, note, print, warn};
use crate::error::{InputError, Result};
use crate::output::report::html::CAUTION;
use crate::overwrite::check_results;
use crate::scenario::units::{Dimension, Units};
use crate::scenario::{Posture, RiderModel};
use crate::simulation::{Backend, Options};
use crate::study::design::{
    self, Brief, Dressing, Extra, FALL_SPEED, Failure, Figure, Flight, Footprint, MOTORCYCLE, Obstacle, PERSON,
    Spreads, stock,
};
use crate::whole_file::WholeFile;
use clap::{Args, value_parser};
use glam::DVec3;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use values::*;

/// The peak that volunteers bore when they were dropped on their backs was 20 to 30 g (SAE 2014-01-0492).
const LYING_LIMIT: f64 = 30.0;
/// In kg. A heavier rider is taken to be no person.
const PERSON_MASSES: RangeInclusive<f64> = 10.0..=300.0;
/// Assumed, in degrees.
const PITCH_SPREAD: f64 = 10.0;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  crumple design --mass \"80 kg\" --height \"9 m\" --boxes \"24 in,18 in\" --out rig\n  \
                    crumple design --mass \"150 kg\" --height \"6 m\" --speed \"20 m/s\" --max-g 15 --out rig\n  \
                        crumple design --mass \"330 lb\" --ramp \"45 mph,25 deg,5 ft\" --obstacle \"3 m\" --max-g 15 --boxes stock.csv --out rig"
)]
pub(super) struct Design {
    /// Of the rider and the machine
    #[arg(long, value_parser = typed(|text| within(text, Dimension::Mass, [1.0, 1e4])), allow_hyphen_values = true)]
    mass: Typed<f64>,
    /// The greatest height of the rider's centre
    #[arg(long, value_parser = typed(length), required_unless_present = "ramp", allow_hyphen_values = true)]
    height: Option<Typed<f64>>,
    /// The horizontal speed [default: 0, a fall]
    #[arg(long, value_parser = typed(|text| within(text, Dimension::Speed, SPEEDS)), allow_hyphen_values = true)]
    speed: Option<Typed<f64>>,
    /// In place of those two: the speed and angle at take-off, and the height of the ramp's lip
    #[arg(long, value_name = "SPEED,ANGLE,HEIGHT", value_parser = typed(ramp), conflicts_with_all = ["height", "speed"])]
    ramp: Option<Typed<[f64; 3]>>,
    /// The greatest peak in any trial. The injury limits hold as well [default: 30, but only for a person who falls on the back]
    #[arg(long, value_name = "G", value_parser = limit, allow_hyphen_values = true)]
    max_g: Option<f64>,
    /// Write rig.toml, report.html, design.json and search.csv in this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// What the rider is made of [default: a person for a fall, and else a block]
    #[arg(long, value_enum, ignore_case = true)]
    rider: Option<RiderModel>,
    /// How a person comes down [default: back]
    #[arg(long, value_enum, ignore_case = true)]
    posture: Option<Posture>,
    /// A person's height [default: 1.78 m]
    #[arg(long, value_name = "HEIGHT", value_parser = |text: &str| within(text, Dimension::Length, [0.8, 2.5]))]
    stature: Option<f64>,
    /// What the rig must have besides its boxes [default: for a person, any of sheets, rope, cover and mat that help]
    #[arg(long, value_name = "LIST", value_enum, value_delimiter = ',', ignore_case = true)]
    with: Vec<Extra>,
    /// What it must not have
    #[arg(long, value_name = "LIST", value_enum, value_delimiter = ',', ignore_case = true)]
    without: Vec<Extra>,
    /// A block's length, height and width [default: for a fall 1.8,0.3,0.6, and else 2,1.4,0.8]
    #[arg(long, value_name = "L,H,W", value_parser = rider_size)]
    rider_size: Option<DVec3>,
    /// Let the rider turn in every trial, and start it at a spread of pitches [default: true for a fall, a person or a motorcycle]
    #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true", hide_possible_values = true)]
    turning: Option<bool>,
    /// What must be cleared: its height, its length [default: 3 m], and the distance to its middle [default: the top of
    /// the flight]
    #[arg(long, value_name = "HEIGHT[,LENGTH[,DISTANCE]]", value_parser = obstacle)]
    obstacle: Option<Obstacle>,
    /// The tallest pile
    #[arg(long, value_name = "HEIGHT", value_parser = length)]
    max_height: Option<f64>,
    /// The longest and widest pile, such as 20x6; or its area in m2
    #[arg(long, value_name = "LENGTH,WIDTH", value_parser = footprint)]
    max_footprint: Option<Footprint>,
    /// The sides of cubes of single wall, such as "24 in,18 in"; or a CSV with length,width,height,ect,price,quantity [default: cubes of
    /// 30 to 90 cm, in four boards]
    #[arg(long, value_name = "SIZES|FILE")]
    boxes: Option<PathBuf>,
    /// The unit of the lengths in --boxes that have none, such as in or cm [default: m]
    #[arg(long, value_name = "UNIT", requires = "boxes")]
    unit: Option<String>,
    /// Design with the cardboard in this file, such as one that `crumple calibrate` wrote
    #[arg(long, value_name = "FILE")]
    materials: Option<PathBuf>,
    /// How far the speed may be out, each way
    #[arg(long, value_name = "SHARE", default_value = "5%", value_parser = share, help_heading = "Trials")]
    speed_spread: f64,
    /// How far the entry point may be out, along and across
    #[arg(long, value_name = "ALONG,ACROSS", default_value = "0.5,0.25", value_parser = entry, help_heading = "Trials")]
    entry_spread: [f64; 2],
    /// How far the direction may be out
    #[arg(long, value_name = "ANGLE", default_value = "2 deg", value_parser = |text: &str| angle(text, [0.1, 0.5]), help_heading = "Trials")]
    direction_spread: f64,
    /// How far a rider that may turn is pitched, nose up or down [default: 10 deg]
    #[arg(long, value_name = "ANGLE", value_parser = |text: &str| angle(text, [0.1, 0.8]), help_heading = "Trials")]
    pitch_spread: Option<f64>,
    /// How far the boxes' strength may be out
    #[arg(long, value_name = "SHARE", default_value = "10%", value_parser = share, help_heading = "Trials")]
    strength_spread: f64,
    /// The fresh trials that the winner must pass
    #[arg(long, value_name = "N", default_value = "23", value_parser = value_parser!(u32).range(1..=1000), help_heading = "Trials")]
    trials: u32,
    /// Decides the fresh trials
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Trials")]
    seed: u64,
    /// Search this many times as long
    #[arg(long, value_name = "TIMES", default_value = "1", value_parser = |text: &str| within(text, Dimension::Number, [0.001, 1000.0]))]
    effort: f64,
    /// The report's title
    #[arg(long, default_value = "A box rig")]
    name: String,
    /// Where the steps run; auto is the CPU
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl Design {
    /// `box_size` is a length from the stock list.
    fn units(&self, box_size: &str) -> Units {
        let [height, speed] = [&self.height, &self.speed].map(|flag| flag.as_ref().map_or("", |typed| &typed.text));
        let ramp = self.ramp.as_ref().map(|typed| parts(&typed.text));
        let (height, speed) = ramp.map_or((height, speed), |parts| (parts[2], parts[0]));
        Units::as_typed([height, box_size, &self.mass.text, speed])
    }

    fn figure(&self, is_a_fall: bool) -> Result<Figure, InputError> {
        let may_be_person = is_a_fall
            && self.rider_size.is_none()
            && self.turning != Some(false)
            && PERSON_MASSES.contains(&self.mass.value);
        let is_person = may_be_person || self.posture.is_some() || self.stature.is_some();
        let model = self.rider.unwrap_or(if is_person { RiderModel::Person } else { RiderModel::Block });
        let clashes = [
            ("--posture", self.posture.is_some() && model != RiderModel::Person),
            ("--stature", self.stature.is_some() && model == RiderModel::Block),
            ("--rider-size", self.rider_size.is_some() && model == RiderModel::Person),
            ("--turning false", self.turning == Some(false) && model != RiderModel::Block),
        ];
        if let Some((flag, _)) = clashes.into_iter().find(|clash| clash.1) {
            return Err(InputError::new(format!("{flag} has no meaning for a {model:?}").to_lowercase())
                .help("remove it, or change --rider"));
        }
        let is_flat = model == RiderModel::Person || is_a_fall && model == RiderModel::Block;
        Ok(Figure {
            model,
            posture: self.posture,
            stature: self.stature,
            size: self.rider_size.unwrap_or(if is_flat { PERSON } else { MOTORCYCLE }),
        })
    }

    /// What a rig may have, and what it must have.
    fn dressing(&self, model: RiderModel) -> Result<[Dressing; 2], InputError> {
        let required = Dressing::from_iter(self.with.iter().copied());
        if let Some(extra) = self.without.iter().find(|extra| required.has(**extra)) {
            return Err(InputError::new(format!("`{}` is in both --with and --without", extra.name())).help("keep one"));
        }
        if required.has(Extra::Rope) && required.has(Extra::Film) {
            return Err(InputError::new("--with has both `rope` and `film`").help("keep one"));
        }
        let wrap = if required.has(Extra::Film) { Extra::Film } else { Extra::Rope };
        let usual = [Extra::Sheets, wrap, Extra::Cover, Extra::Mat]
            .into_iter()
            .filter(|extra| model == RiderModel::Person && !self.without.contains(extra));
        Ok([usual.chain(self.with.iter().copied()).collect(), required])
    }

    fn stock(&self) -> Result<stock::Stock, InputError> {
        let Some(path) = &self.boxes else { return Ok(stock::usual()) };
        let text = path.to_string_lossy();
        let sides = Vec::from_iter(parts(&text).into_iter().map(|side| match &self.unit {
            Some(unit) if side.trim().ends_with(|last: char| last.is_ascii_digit()) => format!("{side} {unit}"),
            _ => side.to_owned(),
        }));
        if path.exists() || !sides.iter().all(|side| length(side).is_ok()) {
            return stock::read(path, self.unit.as_deref());
        }
        let help = "give each side its unit, as in \"24 in,18 in\"; a box that is no cube needs a CSV";
        let read = |side: &String| {
            within(side, Dimension::Length, [0.05, 3.0])
                .map_err(|cause| InputError::new(format!("--boxes: `{}`: {cause}", side.trim())).help(help))
        };
        if text.contains(['x', '×']) || lengths(&text).is_err() {
            return Err(
                InputError::new(format!("--boxes: `{text}` is no file, and no list of the sides of cubes")).help(help)
            );
        }
        Ok(stock::cubes(&sides.iter().map(read).collect::<Result<Vec<_>, _>>()?, &sides[0]))
    }

    pub(super) fn brief(&self, warn: impl Fn(String)) -> Result<Brief, InputError> {
        let [height, speed] = [&self.height, &self.speed].map(|flag| flag.as_ref().map_or(0.0, |typed| typed.value));
        let is_a_fall = self.ramp.is_none() && speed <= FALL_SPEED;
        let figure = self.figure(is_a_fall)?;
        let rider_size = figure.steering_size(self.mass.value)?;
        let is_on_back = figure.model == RiderModel::Person && self.posture.unwrap_or_default() == Posture::Back;
        let max_g = self.max_g.or(is_on_back.then_some(LYING_LIMIT)).ok_or_else(|| {
            InputError::new("--max-g is needed: only a person who falls on the back has a default")
                .help("give the greatest peak that the rider can bear")
        })?;
        let [allowed, required] = self.dressing(figure.model)?;
        let flight = match self.ramp.as_ref().map(|typed| typed.value) {
            Some([speed, angle, lip]) => Flight::off_ramp(speed, angle, lip + rider_size.y / 2.0),
            None => Flight { height, speed, launch_height: None },
        };
        if flight.height < rider_size.y / 2.0 + 0.1 {
            let cause =
                format!("the rider's centre rises to {:.2} m, which leaves no room for a pile under it", flight.height);
            let help = "--height is that of the centre; check it, --ramp and --rider-size";
            return Err(InputError::new(cause).help(help));
        }
        if self.obstacle.is_some() && flight.speed == 0.0 {
            return Err(InputError::new("a rider that falls straight down clears no --obstacle")
                .help("give a --speed or a --ramp"));
        }
        let turning =
            self.turning.unwrap_or(is_a_fall || self.pitch_spread.is_some() || figure.model != RiderModel::Block);
        if !turning && self.pitch_spread.is_some() {
            let cause = "--pitch-spread is for a rider that may turn";
            return Err(InputError::new(cause).help("remove it, or --turning false"));
        }
        let stock = self.stock()?;
        stock.ignored.iter().for_each(|name| warn(format!("the column `{name}` of --boxes is not used")));
        let [along, across] = self.entry_spread;
        Ok(Brief {
            title: self.name.replace(char::is_control, " "),
            units: self.units(&stock.first_length),
            mass: self.mass.value,
            figure,
            allowed,
            required,
            rider_size,
            turning,
            flight,
            max_g,
            max_height: self.max_height.unwrap_or(f64::INFINITY),
            footprint: self.max_footprint.unwrap_or(Footprint::ANY),
            obstacle: self.obstacle,
            spreads: Spreads {
                speed: self.speed_spread,
                strength: self.strength_spread,
                along,
                across,
                direction: self.direction_spread,
                pitch: if turning { self.pitch_spread.unwrap_or(PITCH_SPREAD.to_radians()) } else { 0.0 },
            },
            stock: stock.boxes,
            cardboard: self.materials.as_deref().map(design::Cardboard::read).transpose()?.unwrap_or_default(),
            trials: self.trials as usize,
            effort: self.effort,
            seed: self.seed,
        })
    }

    fn report_failure(&self, failure: &Failure, json: bool) -> Result<()> {
        let interrupted = if signals::is_asked_to_stop() { "interrupted; " } else { "" };
        note("error", format!("{interrupted}{}\n  help: {}", failure.advice.reason, failure.advice.help));
        if let Some(folder) = &self.out {
            failure.write(folder)?;
            let rig = folder.join("rig.toml");
            if rig.exists() {
                warn(format!("{} and its report are from an earlier design", rig.display()));
            }
        }
        if json { print(json, &failure.json(), |_| String::new()) } else { Ok(()) }
    }

    /// A few small worlds at a time are too little for a GPU to gain.
    pub(super) fn options(&self) -> Options {
        if self.backend == Backend::Gpu { Backend::Gpu } else { Backend::Cpu }.options(self.threads)
    }

    pub(super) fn check_folder(&self) -> Result<()> {
        if let Some(folder) = &self.out {
            let inputs = Vec::from_iter(self.boxes.as_deref().into_iter().chain(self.materials.as_deref()));
            [folder, &folder.join(design::INTERRUPTED)]
                .iter()
                .try_for_each(|each| check_results(each, design::FILES, &inputs))?;
            // So that a long search does not end in a folder that cannot take its result.
            design::FILES.iter().try_for_each(|name| WholeFile::create(folder, name).map(drop))?;
        }
        Ok(())
    }

    /// False if no rig passes, or the search is interrupted.
    pub(super) fn run(self, json: bool) -> Result<bool> {
        let (brief, options) = (self.brief(warn)?, self.options());
        self.check_folder()?;
        signals::heed();
        let mut progress = Progress::new(String::new());
        let found = design::design(&brief, &options, &signals::is_asked_to_stop, move |label, share| {
            progress.relabel(label);
            progress.set(share);
        })?;
        let found = match found {
            Ok(found) => found,
            Err(failure) => return self.report_failure(&failure, json).map(|()| false),
        };
        // A design that could not be saved is still printed.
        let saved = self.out.as_ref().map(|folder| found.write(folder, &options)).transpose();
        let files = saved.as_ref().ok().and_then(Option::as_ref).map_or(String::new(), |folder| {
            let [report, rig] = ["report.html", "rig.toml"].map(|name| folder.join(name));
            format!("Open {}, or watch it with `crumple view {}`.", report.display(), rig.display())
        });
        let (mut facts, engine) = (found.json(), if options.backend == Backend::Gpu { "GPU back end" } else { "CPU" });
        facts["backend"] = serde_json::json!(options.backend);
        print(json, &facts, |_| {
            let (verdict, answers, confidence) = (found.verdict(), labelled(&found.answers()), found.confidence());
            format!("{verdict}\n\n{answers}\n{confidence}\n{CAUTION}\n\nIt ran on the {engine}. {files}")
        })?;
        saved.map(|_| found.is_fully_tried)
    }
}
