//! What each choice in a rig bought: the same entries into the rig, and into the rig with that one thing changed.

use super::brief::Brief;
use super::dressing::Extra;
use super::entry::{Entry, SEARCHED};
use super::rig::Rig;
use super::trial::{Runner, Trial};
use crate::error::Result;
use itertools::iproduct;
use serde::Serialize;

/// The planned entry, and this many at the corners of the spreads.
const CORNERS: usize = 3;

/// The worst of one rig's entries.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Choice {
    pub change: String,
    pub entries: usize,
    pub passed: usize,
    pub peak_g: f64,
    pub clip_3ms_g: f64,
    pub hic15: f64,
    /// How near any part of the rider came to the ground, in m.
    pub lowest: f64,
    /// How the first entry that failed did so.
    pub failure: Option<String>,
}

fn variants(brief: &Brief, rig: Rig) -> Vec<(String, Rig)> {
    let extras = brief.allowed.extras().map(|extra| {
        let verb = if rig.dressing.has(extra) { "Without" } else { "With" };
        let article = if matches!(extra, Extra::Cover | Extra::Mat) { "a " } else { "" };
        (format!("{verb} {article}{}", extra.name()), rig.toggled(extra))
    });
    let others = [
        rig.base.map(|_| ("All of the upper boxes", Rig { base: None, layers: rig.height(), ..rig })),
        (rig.layers > 1).then(|| ("One layer fewer", Rig { layers: rig.layers - 1, ..rig })),
        (rig.fill > 0).then_some(("Empty boxes", Rig { fill: 0, ..rig })),
        (rig.gap > 0).then_some(("No gaps", Rig { gap: 0, ..rig })),
    ];
    let others = others.into_iter().flatten().map(|(name, rig)| (name.to_owned(), rig));
    let fits = |variant: &(String, Rig)| variant.1.extent(brief).y < brief.headroom();
    [("As designed".to_owned(), rig)].into_iter().chain(extras.chain(others).filter(fits)).collect()
}

/// The first is the rig as it is. An interruption leaves out those that it cut short.
pub(super) fn choices(brief: &Brief, rig: Rig, runner: Runner) -> Result<Vec<Choice>> {
    let corners = SEARCHED[..CORNERS].iter().map(|shares| Entry::at(&brief.spreads, *shares));
    let (entries, variants) = (Vec::from_iter([Entry::PLANNED].into_iter().chain(corners)), variants(brief, rig));
    let trials = runner.run(
        &Vec::from_iter(iproduct!(&variants, &entries).map(|(variant, entry)| (brief, variant.1, *entry))),
        None,
    )?;
    let choice = |((change, _), trials): ((String, Rig), &[Option<Trial>])| {
        let trials: Vec<&Trial> = trials.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let landings = || trials.iter().flat_map(|trial| &trial.landing);
        Some(Choice {
            change,
            entries: trials.len(),
            passed: trials.iter().filter(|trial| trial.passes(brief)).count(),
            peak_g: trials.iter().map(|trial| trial.peak_g()).fold(0.0, f64::max),
            clip_3ms_g: landings().map(|landing| landing.clip_3ms_g).fold(0.0, f64::max),
            hic15: landings().map(|landing| landing.hic15).fold(0.0, f64::max),
            lowest: trials.iter().map(|trial| trial.lowest.max(0.0)).fold(f64::MAX, f64::min),
            failure: trials.iter().find(|trial| !trial.passes(brief)).map(|trial| trial.outcome(brief)),
        })
    };
    Ok(variants.into_iter().zip(trials.chunks(entries.len())).filter_map(choice).collect())
}
