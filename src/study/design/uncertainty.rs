//! How much the answer rests on each value of the board: the rig again, with that value at each end of its range.

use super::brief::Brief;
use super::entry::{Entry, SEARCHED};
use super::rig::Rig;
use super::trial::{Runner, Trial};
use crate::error::Result;
use itertools::{Itertools, iproduct};
use serde::Serialize;

/// With fewer fresh trials than this, each end has the planned entry alone.
const THOROUGH: usize = 10;

const PRESS: &str = "Press one box flat, and give its travel and force as crush_curve";
const DROP: &str = "Drop a weight with an accelerometer on a few boxes, and calibrate";

/// A key, its name in words, the ends of its assumed range that are not its default, and the test that would settle it.
/// docs/cardboard.md gives the source of each range.
#[rustfmt::skip]
const ASSUMED: [(&str, &str, &[f64], &str); 10] = [
    ("strength_factor", "the strength", &[0.75, 1.15], PRESS),
    ("plateau", "the plateau", &[0.2, 0.4], PRESS),
    ("peak_strain", "the peak's strain", &[0.015], PRESS),
    ("compact_strain", "the strain when flat", &[0.8, 0.95], PRESS),
    ("vent_area", "the trapped air", &[0.1], "Drop a weight on taped boxes at two speeds, and calibrate vent_area"),
    ("side_strength", "the side strength", &[0.4], "Press one box on its side, and give side_strength"),
    ("offset_loss", "the stacking", &[0.2, 0.64], "Press two boxes stacked as in the rig, and give offset_loss"),
    ("compacted_modulus", "a flat box's stiffness", &[2.5e6], "Drop a weight through one box, and calibrate compacted_modulus"),
    ("friction", "the friction", &[0.35, 0.45], "Tilt one box on another until it slides, and give the tangent of that angle as both frictions"),
    ("restitution", "the restitution", &[0.05, 0.45], "Drop a weight too gently to crush a box, and calibrate restitution"),
];

/// The worst of the entries, with one value changed.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct End {
    pub value: f64,
    pub peak_g: f64,
    pub hic15: f64,
    /// How the first entry that failed did so.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Doubt {
    pub key: String,
    pub name: String,
    /// Whether its range is the interval of a fit, and not assumed.
    pub is_fitted: bool,
    pub ends: Vec<End>,
    /// The greatest change in the peak, in g, with its sign.
    pub change: f64,
    pub test: &'static str,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Uncertainty {
    pub entries: usize,
    /// With nothing changed.
    pub peak_g: f64,
    /// The one that moves the peak most is first.
    pub keys: Vec<Doubt>,
}

/// Each with the values to try.
fn doubts(brief: &Brief, rig: Rig) -> Vec<(Doubt, Vec<f64>)> {
    let board = &brief.cardboard;
    let has = |key: &str| board.keys.contains_key(key);
    let is_known = |key: &str| match key {
        "strength_factor" => board.has_known_strength,
        "plateau" | "peak_strain" | "compact_strain" => has(key) || has("crush_curve"),
        "friction" => has("static_friction") || has("kinetic_friction"),
        "offset_loss" => has(key) || !(rig.brick && rig.layers > 1 || rig.base.is_some()),
        _ => has(key),
    };
    let doubt = |key: &str, name: &str, is_fitted, test| Doubt {
        key: key.to_owned(),
        name: name.to_owned(),
        is_fitted,
        ends: Vec::new(),
        change: 0.0,
        test,
    };
    let assumed = ASSUMED
        .iter()
        .filter(|own| !is_known(own.0))
        .map(|&(key, name, ends, test)| (doubt(key, name, false, test), ends.to_vec()));
    let fitted = board.intervals.iter().map(|(key, ends)| {
        let name = ASSUMED.iter().find(|own| own.0 == key).map_or(key.as_str(), |own| own.1);
        (doubt(key, name, true, DROP), ends.to_vec())
    });
    assumed.chain(fitted).collect()
}

fn worst(brief: &Brief, value: f64, trials: &[Option<Trial>]) -> Option<End> {
    let trials: Vec<&Trial> = trials.iter().map(Option::as_ref).collect::<Option<_>>()?;
    Some(End {
        value,
        peak_g: trials.iter().map(|trial| trial.peak_g()).fold(0.0, f64::max),
        hic15: trials.iter().flat_map(|trial| &trial.landing).map(|landing| landing.hic15).fold(0.0, f64::max),
        failure: trials.iter().find(|trial| !trial.passes(brief)).map(|trial| trial.outcome(brief)),
    })
}

impl Uncertainty {
    /// An interruption leaves out what it cut short.
    pub(super) fn of(brief: &Brief, rig: Rig, runner: Runner) -> Result<Self> {
        let corner = (brief.trials >= THOROUGH).then(|| Entry::at(&brief.spreads, SEARCHED[0]));
        let (entries, doubts) = (Vec::from_iter([Entry::PLANNED].into_iter().chain(corner)), doubts(brief, rig));
        let changed = doubts
            .iter()
            .flat_map(|(doubt, values)| values.iter().map(|value| brief.cardboard.with(&doubt.key, *value)));
        let briefs = Vec::from_iter(
            [brief.cardboard.clone()].into_iter().chain(changed).map(|cardboard| Brief { cardboard, ..brief.clone() }),
        );
        let trials = runner
            .run(&Vec::from_iter(iproduct!(&briefs, &entries).map(|(brief, entry)| (brief, rig, *entry))), None)?;
        let mut each = trials.chunks(entries.len());
        let Some(plain) = each.next().and_then(|trials| worst(brief, 0.0, trials)) else { return Ok(Self::default()) };
        let tried = doubts.into_iter().filter_map(|(doubt, values)| {
            let ends = Vec::from_iter(
                values.into_iter().zip(&mut each).filter_map(|(value, trials)| worst(brief, value, trials)),
            );
            let change = ends.iter().map(|end| end.peak_g - plain.peak_g).max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
            Some(Doubt { ends, change, ..doubt })
        });
        let keys = tried.sorted_by(|a, b| b.change.abs().total_cmp(&a.change.abs())).collect();
        Ok(Self { entries: entries.len(), peak_g: plain.peak_g, keys })
    }

    /// The keys at an end of whose range the rig fails.
    pub(super) fn failing(&self) -> impl Iterator<Item = &Doubt> {
        self.keys.iter().filter(|doubt| doubt.ends.iter().any(|end| end.failure.is_some()))
    }
}
