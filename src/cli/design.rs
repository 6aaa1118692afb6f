//! `crumple design`.

use super::common::within;
use super::signals;
use super::terminal::{Progress, labelled, note, print, warn};
use crate::error::{InputError, Result};
use crate::output::report::html::CAUTION;
use crate::overwrite::check_results;
use crate::scenario::units::{Dimension, STANDARD_GRAVITY, Units};
use crate::simulation::Backend;
use crate::study::design::{
    self, Brief, FALL_SPEED, Failure, Flight, Footprint, MOTORCYCLE, Obstacle, PERSON, Spreads, stock,
};
use crate::whole_file::WholeFile;
use clap::{Args, value_parser};
use glam::DVec3;
use std::f64::consts::FRAC_PI_2;
use std::path::PathBuf;

const SPEEDS: [f64; 2] = [0.0, 100.0];
/// An elephant's, in m.
const OBSTACLE_LENGTH: f64 = 3.0;
/// Assumed, in degrees.
const PITCH_SPREAD: f64 = 10.0;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  crumple design --mass \"150 kg\" --height \"6 m\" --speed \"20 m/s\" --max-g 15 --out rig\n  \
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
    /// The greatest peak in any trial. The injury limits hold as well
    #[arg(long, value_name = "G", value_parser = limit, allow_hyphen_values = true)]
    max_g: f64,
    /// Write rig.toml, report.html, design.json and search.csv in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The rider's length, height and width [default: for a fall, a person lying flat, 1.8,0.3,0.6; else a motorcycle, 2,1.4,0.8]
    #[arg(long, value_name = "L,H,W", value_parser = rider_size)]
    rider_size: Option<DVec3>,
    /// Let the rider turn in every trial, and start it at a spread of pitches [default: true for a fall]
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
    /// A CSV of the boxes to use, with length,width,height,ect,price,quantity [default: cubes of 30 to 90 cm, in four boards]
    #[arg(long, value_name = "FILE")]
    boxes: Option<PathBuf>,
    /// The unit of the lengths in --boxes that have none, such as in or cm [default: m]
    #[arg(long, value_name = "UNIT", requires = "boxes")]
    unit: Option<String>,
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

/// A value, and its text, whose unit the report takes up.
#[derive(Clone)]
struct Typed<T> {
    value: T,
    text: String,
}

fn typed<T>(read: fn(&str) -> Result<T, String>) -> impl Fn(&str) -> Result<Typed<T>, String> + Clone {
    move |text| Ok(Typed { value: read(text)?, text: text.to_owned() })
}

fn length(text: &str) -> Result<f64, String> {
    within(text, Dimension::Length, [0.0, 1000.0])
}

fn share(text: &str) -> Result<f64, String> {
    within(text, Dimension::Number, [0.0, 0.5]).map_err(|error| format!("{error}; write a percentage as 5%"))
}

/// A bare number is in g.
fn limit(text: &str) -> Result<f64, String> {
    within(text.trim_end_matches(['g', 'G']), Dimension::Number, [0.1, 1000.0]).or_else(|error| {
        within(text, Dimension::Acceleration, [1.0, 1e4])
            .ok()
            .filter(|_| text.contains('/'))
            .map(|limit| limit / STANDARD_GRAVITY)
            .ok_or(error)
    })
}

/// A bare number is in radians up to `sure`, and in degrees if it is too large for radians.
fn angle(text: &str, [sure, most]: [f64; 2]) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(bare) if bare > most => within(&format!("{text} deg"), Dimension::Angle, [0.0, most]),
        Ok(bare) if bare > sure => Err(format!("the angle {bare} needs its unit: deg or rad")),
        _ => within(text, Dimension::Angle, [0.0, most]),
    }
}

/// Semicolons between the values leave the comma free for decimals.
fn parts(text: &str) -> Vec<&str> {
    let text = text.trim_matches(['[', ']', ' ']);
    text.split(if text.contains([';', 'x', '×']) { &[';', 'x', '×'][..] } else { &[','] }).collect()
}

/// In `20 x 6 ft` the unit is that of all.
fn lengths(text: &str) -> Result<Vec<f64>, String> {
    let (parts, is_digit) = (parts(text), |each: char| each.is_ascii_digit());
    if text.contains(',')
        && parts.len() == 2
        && !text.contains(['.', ';', 'x', '×'])
        && parts[0].ends_with(is_digit)
        && parts[1].starts_with(is_digit)
        && !text.ends_with(is_digit)
    {
        return Err(
            "its comma may part two lengths, or mark decimals; write a point, or give each length its unit".to_owned()
        );
    }
    let is_shared =
        text.contains(['x', '×']) && parts[..parts.len() - 1].iter().all(|part| part.trim().ends_with(is_digit));
    let unit = parts[parts.len() - 1].rsplit(is_digit).next().filter(|_| is_shared).unwrap_or_default();
    parts
        .iter()
        .map(|part| length(&if part.trim().ends_with(is_digit) { format!("{part}{unit}") } else { (*part).to_owned() }))
        .collect()
}

fn rider_size(text: &str) -> Result<DVec3, String> {
    match lengths(text)?[..] {
        [x, y, z] if [x, y, z].iter().all(|side| (0.1..=20.0).contains(side)) => Ok(DVec3::new(x, y, z)),
        _ => Err("give a length, a height and a width from 0.1 to 20 m, such as 1.8,0.3,0.6".to_owned()),
    }
}

fn ramp(text: &str) -> Result<[f64; 3], String> {
    let [speed, slope, height] = parts(text)[..] else {
        return Err("give three values, such as \"45 mph,25 deg,1.5 m\"".to_owned());
    };
    Ok([within(speed, Dimension::Speed, [0.1, SPEEDS[1]])?, angle(slope, [0.95, 0.95 * FRAC_PI_2])?, length(height)?])
}

fn obstacle(text: &str) -> Result<Obstacle, String> {
    match lengths(text)?[..] {
        [height] => Ok(Obstacle { height, length: OBSTACLE_LENGTH, distance: None }),
        [height, length] => Ok(Obstacle { height, length, distance: None }),
        [height, length, distance] => Ok(Obstacle { height, length, distance: Some(distance) }),
        _ => Err("give one to three lengths, such as \"3 m,2.5 m,12 m\"".to_owned()),
    }
}

fn footprint(text: &str) -> Result<Footprint, String> {
    if parts(text).len() == 2 {
        return lengths(text).map(|sides| Footprint { length: sides[0], width: sides[1], ..Footprint::ANY });
    }
    let unit = text.trim_start_matches(|each: char| each.is_ascii_digit() || ". ".contains(each));
    let metres = match unit.strip_suffix(['2', '²']) {
        Some(side) => length(&format!("1 {}", side.trim_end_matches('^'))).ok(),
        None => unit.is_empty().then_some(1.0),
    };
    let area = metres
        .zip(text[..text.len() - unit.len()].trim().parse::<f64>().ok())
        .map(|(metres, area)| area * metres * metres);
    area.map(|area| Footprint { area, ..Footprint::ANY })
        .ok_or("give a length and a width, such as 20x6, or an area, such as \"120 m2\"".to_owned())
}

fn entry(text: &str) -> Result<[f64; 2], String> {
    match lengths(text)?[..] {
        [both] => Ok([both; 2]),
        [along, across] => Ok([along, across]),
        _ => Err("give one or two lengths, such as 0.5,0.25".to_owned()),
    }
}

impl Design {
    /// `box_size` is a length from the stock list.
    fn units(&self, box_size: &str) -> Units {
        let [height, speed] = [&self.height, &self.speed].map(|flag| flag.as_ref().map_or("", |typed| &typed.text));
        let ramp = self.ramp.as_ref().map(|typed| parts(&typed.text));
        let (height, speed) = ramp.map_or((height, speed), |parts| (parts[2], parts[0]));
        Units::as_typed([height, box_size, &self.mass.text, speed])
    }

    fn brief(&self) -> Result<Brief, InputError> {
        let [height, speed] = [&self.height, &self.speed].map(|flag| flag.as_ref().map_or(0.0, |typed| typed.value));
        let is_a_fall = self.ramp.is_none() && speed <= FALL_SPEED;
        let rider_size = self.rider_size.unwrap_or(if is_a_fall { PERSON } else { MOTORCYCLE });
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
        let turning = self.turning.unwrap_or(is_a_fall || self.pitch_spread.is_some());
        if !turning && self.pitch_spread.is_some() {
            let cause = "--pitch-spread is for a rider that may turn";
            return Err(InputError::new(cause).help("remove it, or --turning false"));
        }
        let stock =
            self.boxes.as_deref().map_or_else(|| Ok(stock::usual()), |path| stock::read(path, self.unit.as_deref()))?;
        stock.ignored.iter().for_each(|name| warn(format!("the column `{name}` of --boxes is not used")));
        let [along, across] = self.entry_spread;
        Ok(Brief {
            title: self.name.replace(char::is_control, " "),
            units: self.units(&stock.first_length),
            mass: self.mass.value,
            rider_size,
            turning,
            flight,
            max_g: self.max_g,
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

    /// False if no rig passes, or the search is interrupted.
    pub(super) fn run(self, json: bool) -> Result<bool> {
        // A few small worlds at a time are too little for a GPU to gain.
        let (brief, backend) = (self.brief()?, if self.backend == Backend::Gpu { Backend::Gpu } else { Backend::Cpu });
        let options = backend.options(self.threads);
        if let Some(folder) = &self.out {
            let inputs = Vec::from_iter(self.boxes.as_deref());
            [folder, &folder.join(design::INTERRUPTED)]
                .iter()
                .try_for_each(|each| check_results(each, design::FILES, &inputs))?;
            // So that a long search does not end in a folder that cannot take its result.
            design::FILES.iter().try_for_each(|name| WholeFile::create(folder, name).map(drop))?;
        }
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
        let (mut facts, engine) = (found.json(), if backend == Backend::Gpu { "GPU back end" } else { "CPU" });
        facts["backend"] = serde_json::json!(options.backend);
        print(json, &facts, |_| {
            let (verdict, answers, confidence) = (found.verdict(), labelled(&found.answers()), found.confidence());
            format!("{verdict}\n\n{answers}\n{confidence}\n{CAUTION}\n\nIt ran on the {engine}. {files}")
        })?;
        saved.map(|_| found.is_fully_tried)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_read_as_people_type_them() {
        assert_eq!(lengths("2 x 1,5 x 1 ft").unwrap(), [0.6096, 1.5 * 0.3048, 0.3048]);
        assert_eq!(lengths("[1 m, 2, 30 cm]").unwrap(), [1.0, 2.0, 0.3]);
        assert_eq!([limit("15"), limit("15 g"), limit("9.80665 m/s2")], [Ok(15.0), Ok(15.0), Ok(1.0)]);
        assert_eq!(
            [angle("25", [0.95, 1.5]), angle("25 deg", [0.95, 1.5]), angle("0.4", [0.95, 1.5])]
                .map(|angle| (angle.unwrap() * 100.0).round()),
            [44.0, 44.0, 40.0]
        );
        assert_eq!([footprint("120"), footprint("120 m²")].map(|most| most.unwrap().area), [120.0; 2]);
        assert!(
            obstacle("3,2 m").is_err()
                && obstacle("3.2,250 cm").unwrap().height == 3.2
                && footprint("120 m").is_err()
                && share("5").is_err()
                && limit("-1").is_err()
        );
    }
}
