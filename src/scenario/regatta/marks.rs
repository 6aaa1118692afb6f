//! The buoys of a course, checked: each afloat, and clear of the others.

use super::bank::Bank;
use super::route::{Feature, LINE};
use super::tables::{Mark, Regatta, Side};
use super::{PLACE, local};
use crate::error::InputError;
use crate::scenario::limits::{FRACTION, Range};
use glam::DVec2;

const MOST_MARKS: usize = 60;
/// Between two buoys, and from a buoy to the bank, in m. With less, no boat could get by.
const LEAST_GAP: f64 = 8.0;
const LEAST_CLEARANCE: f64 = 6.0;
const COLOURS: [(&str, [u8; 3]); 12] = [
    ("orange", [240, 120, 0]),
    ("yellow", [245, 210, 30]),
    ("red", [205, 35, 35]),
    ("green", [20, 150, 70]),
    ("blue", [25, 70, 200]),
    ("white", [250, 250, 250]),
    ("black", [25, 25, 25]),
    ("pink", [245, 130, 180]),
    ("purple", [130, 60, 170]),
    ("brown", [130, 85, 45]),
    ("grey", [140, 140, 140]),
    ("gray", [140, 140, 140]),
];

#[derive(Clone, Debug)]
pub(crate) struct Buoy {
    /// The key that placed it.
    pub key: String,
    pub name: String,
    pub anchor: DVec2,
    pub colour: [u8; 3],
    pub mooring: f64,
    pub buoyancy: f64,
}

fn colour(table: &str, text: &str) -> Result<[u8; 3], InputError> {
    let digits = text.trim().strip_prefix('#').filter(|digits| digits.len() == 6);
    let given = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::to_be_bytes);
    let named = COLOURS.iter().find(|each| each.0.eq_ignore_ascii_case(text.trim())).map(|each| each.1);
    given.map(|[_, red, green, blue]| [red, green, blue]).or(named).ok_or_else(|| {
        InputError::at(format!("{table}.colour"), format!("`{text}` is not a known colour"))
            .suggest(text, COLOURS.iter().map(|each| each.0).chain(["#rrggbb"]))
    })
}

/// Gives its number. A mark that is listed again, at the same place, is the same buoy.
fn lay(buoys: &mut Vec<Buoy>, buoy: Buoy, bank: &Bank) -> Result<usize, InputError> {
    let near = buoys.iter().position(|other| other.anchor.distance(buoy.anchor) < LEAST_GAP);
    let (name, clearance) = (&buoy.name, bank.clearance(buoy.anchor));
    let (cause, help) = match near {
        Some(at) if buoys[at].anchor == buoy.anchor => return Ok(at),
        Some(at) => (
            match (buoys[at].anchor.distance(buoy.anchor), &buoys[at].name) {
                (gap, _) if buoys[at].key == buoy.key => format!("its two buoys are {gap:.1} m apart"),
                (gap, other) => format!("`{name}` is {gap:.1} m from `{other}`"),
            },
            format!("moor them at least {LEAST_GAP} m apart, so that a boat can pass between"),
        ),
        None if clearance < 0.0 => {
            (format!("`{name}` is ashore"), "move it inside the `bank`; a place is [x, z]".to_owned())
        }
        None if clearance < LEAST_CLEARANCE => (
            format!("`{name}` is only {clearance:.1} m from the bank"),
            format!("moor it at least {LEAST_CLEARANCE} m out, so that a boat can round it"),
        ),
        None => {
            buoys.push(buoy);
            return Ok(buoys.len() - 1);
        }
    };
    Err(InputError::at(buoy.key, cause).help(help))
}

fn feature(
    index: usize,
    mark: &Mark,
    regatta: &Regatta,
    buoys: &mut Vec<Buoy>,
    bank: &Bank,
) -> Result<Feature, InputError> {
    let table = format!("regatta.mark.{index}");
    Range(0.0, 100.0, " m").check(&table, "mooring", mark.mooring)?;
    FRACTION.check(&table, "buoyancy", mark.buoyancy)?;
    let colour = mark.colour.as_ref().map_or(Ok(COLOURS[0].1), |text| colour(&table, text))?;
    let mut moor = |key: &str, place: [f64; 2]| {
        let (name, anchor) = (mark.name.clone().unwrap_or(format!("mark {}", index + 1)), local(regatta, place));
        PLACE.check(&table, key, anchor.to_array())?;
        let (mooring, buoyancy) = (mark.mooring.unwrap_or(2.0), mark.buoyancy.unwrap_or(0.7));
        let name = name.replace(char::is_control, " ");
        lay(buoys, Buoy { key: format!("{table}.{key}"), name, anchor, colour, mooring, buoyancy }, bank)
    };
    match (mark.position, mark.side, mark.gate) {
        (Some(place), Some(side), None) => {
            Ok(Feature::Mark { buoy: moor("position", place)?, hand: if side == Side::Port { 1.0 } else { -1.0 } })
        }
        (None, None, Some([a, b])) if a != b => {
            let [a, b] = [moor("gate", a)?, moor("gate", b)?];
            Ok(Feature::Gate([a.min(b), a.max(b)]))
        }
        _ => Err(InputError::about(&table, "needs a `position` and a `side`, or else a `gate` of two places")
            .help("write position = [x, z] and side = \"port\"; or gate = [[x, z], [x, z]]")),
    }
}

/// The buoys, with the line's two first; and one lap.
pub(super) fn lay_out(regatta: &Regatta, bank: &Bank) -> Result<(Vec<Buoy>, Vec<Feature>), InputError> {
    if !(1..=MOST_MARKS).contains(&regatta.marks.len()) {
        return Err(InputError::at("regatta.mark", format!("the course has {} marks", regatta.marks.len()))
            .help(format!("give from 1 to {MOST_MARKS} [[regatta.mark]] tables")));
    }
    let mut buoys = Vec::new();
    for (end, name) in regatta.start.into_iter().zip(["the line's first end", "the line's second end"]) {
        let (key, name, anchor) = ("regatta.start".to_owned(), name.to_owned(), local(regatta, end));
        PLACE.check("regatta", "start", anchor.to_array())?;
        lay(&mut buoys, Buoy { key, name, anchor, colour: COLOURS[1].1, mooring: 2.0, buoyancy: 0.7 }, bank)?;
    }
    if buoys.len() < 2 {
        return Err(InputError::at("regatta.start", "the line's two ends are at one place").help("move them apart"));
    }
    let features =
        regatta.marks.iter().enumerate().map(|(index, mark)| feature(index, mark, regatta, &mut buoys, bank));
    let lap: Vec<Feature> = features.collect::<Result<_, _>>()?;
    let anchors: Vec<DVec2> = buoys.iter().map(|buoy| buoy.anchor).collect();
    // The line may be listed as a gate, for boats to pass through in each lap.
    let is_empty =
        |a: Feature, b: Feature| [a, b] != [LINE; 2] && a.centre(&anchors).distance(b.centre(&anchors)) < 0.01;
    let (last, is_lapped) = (lap.len() - 1, lap.len() > 1 && regatta.laps > Some(1));
    let is_wrong = |at: &usize| {
        is_empty(at.checked_sub(1).map_or(LINE, |before| lap[before]), lap[*at])
            || *at == last
                && (is_empty(lap[last], LINE)
                    || is_lapped && is_empty(lap[last], lap[0])
                    || lap.iter().all(|each| *each == LINE))
    };
    if let Some(at) = (0..lap.len()).find(is_wrong) {
        return Err(InputError::at(format!("regatta.mark.{at}"), "a leg to or from this mark has no length")
            .help("move it, or remove it"));
    }
    for feature in lap.iter().chain([&LINE]) {
        if let Feature::Gate(ends) = feature
            && bank.cuts(ends.map(|end| anchors[end]))
        {
            return Err(InputError::at(&buoys[ends[0]].key, "there is land between its two buoys").help("move them"));
        }
    }
    Ok((buoys, lap))
}
