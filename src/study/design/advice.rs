//! Why no rig passes: which limit binds, and what to relax.

use super::brief::{Brief, G};
use super::rig::Limit;
use super::search::{Candidate, Search, Standing};
use super::trial::{Cause, Measure};

pub(crate) struct Advice {
    /// The limit that binds: a flag, or an injury measure.
    pub limit: &'static str,
    pub reason: String,
    pub help: String,
}

impl Advice {
    fn new(limit: &'static str, reason: String, help: &str) -> Self {
        Self { limit, reason, help: help.to_owned() }
    }
}

/// What no box could do.
pub(super) fn impossible(brief: &Brief) -> Option<Advice> {
    let length = brief.units.length;
    if let Some(gap) = brief.clearance().filter(|gap| *gap < 0.0) {
        let reason = format!("the rider does not clear the obstacle: it is up to {} too low", length.show(-gap, 2));
        let help = "raise the flight with --ramp or --height, or relax --obstacle";
        return Some(Advice::new("--obstacle", reason, help));
    }
    // The work of the greatest force over the whole pile must equal that of the weight; and so along the ground.
    let (drop, tallest) = (brief.flight.height - brief.rider_size.y / 2.0, brief.max_height.min(brief.headroom()));
    let (stroke, path) = (drop / brief.max_g, brief.flight.speed.powi(2) / (2.0 * G * brief.max_g));
    let start = format!("no rig can pass: at {} g", brief.max_g as f32);
    if stroke > 0.9 * tallest {
        let [stroke, tallest] = [stroke, tallest].map(|metres| length.show(metres, 2));
        let reason = format!("{start} the fall takes {stroke} to stop, and a pile {tallest} high gives less");
        return Some(match brief.max_height < brief.headroom() {
            true => Advice::new("--max-height", reason, "relax --max-height, or --max-g"),
            false => Advice::new("--max-g", reason, "relax --max-g"),
        });
    }
    let reason = format!("{start} the rider takes {} to stop", length.show(path, 1));
    (path > brief.footprint.length).then(|| Advice::new("--max-footprint", reason, "relax --max-footprint, or --max-g"))
}

/// The limit on harshness that the gentlest of these rigs passed, or came too near.
fn harshness<'a>(brief: &Brief, rigs: impl Iterator<Item = &'a Candidate>) -> Option<Advice> {
    let by_share = |a: &Measure, b: &Measure| a.share().total_cmp(&b.share());
    let worst = |rig: &Candidate| rig.trials.iter().map(|trial| trial.binding(brief)).max_by(by_share);
    let Measure { name, value, limit } = rigs.filter_map(worst).min_by(by_share)?;
    let near = if value <= limit { ", which leaves too little to spare" } else { "" };
    let cause = format!(
        "the limit on {name} binds: the gentlest of the rigs that were too hard gave {value:.1} against {}{near}",
        limit as f32
    );
    let fixed = "no flag relaxes an injury limit; list larger or weaker boxes with --boxes, or lower the stunt";
    Some(match name {
        Measure::PEAK => Advice::new("--max-g", cause, "relax --max-g, or list larger or weaker boxes with --boxes"),
        _ => Advice::new(name, cause, fixed),
    })
}

/// Names the limit that most often stood in the way.
pub(super) fn advice(brief: &Brief, search: &Search) -> Advice {
    let tried = || search.candidates.iter().filter(|candidate| !candidate.trials.is_empty());
    let too_hard = || tried().filter(|candidate| candidate.standing == Standing::Failed(Cause::Hard));
    let blocked = search
        .blocked
        .iter()
        .filter(|(limit, count)| **count > 0 && (**limit != Limit::Headroom || search.blocked.len() == 1));
    let is_unfinished = search.candidates.iter().any(|candidate| candidate.standing == Standing::Open);
    let binds = |flag, help| Advice::new(flag, format!("{flag} binds"), help);
    let Advice { limit, reason, help } = match (blocked.max_by_key(|entry| entry.1), harshness(brief, too_hard())) {
        (_, Some(harsh)) if too_hard().count() == tried().count() => harsh,
        (Some((Limit::Height, _)), _) => binds("--max-height", "relax --max-height"),
        (Some((Limit::Footprint, _)), _) => binds("--max-footprint", "relax --max-footprint"),
        (Some((Limit::Quantity, _)), _) => binds("--boxes", "raise the `quantity` in --boxes"),
        (Some((Limit::Obstacle, _)), _) => binds("--obstacle", "relax --obstacle, on which the pile would stand"),
        (Some((Limit::Headroom, _)), _) => {
            binds("--height", "no taller pile fits under the flight; raise --height, or list lower boxes with --boxes")
        }
        (Some((Limit::Size, _)), _) => binds("--boxes", "list larger boxes with --boxes"),
        (None, Some(harsh)) => Advice {
            reason: harsh.reason + ", and in the softer ones the rider sank too deep or went too far",
            ..harsh
        },
        (None, None) if is_unfinished => Advice::new("--effort", "the budget ran out".to_owned(), "narrow the spreads"),
        (None, None) => {
            let help = "narrow the spreads, or list other boxes with --boxes";
            Advice::new("--boxes", "the rider sank through each, or left it".to_owned(), help)
        }
    };
    let reason = format!("no rig passes, of {} that were tried; {reason}", tried().count());
    Advice { limit, reason, help: help + if is_unfinished { "; or search longer, with --effort" } else { "" } }
}
