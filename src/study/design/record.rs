//! `search.csv`: each rig that was tried, and what became of it.

use super::brief::Brief;
use super::dressing::Extra;
use super::rig::Rig;
use super::search::{Candidate, Standing};
use super::trial::{Cause, Trial};
use crate::error::Result;
use crate::output::{Table, text};
use crate::scenario::units::Units;
use crate::whole_file::WholeFile;
use itertools::Itertools;
use std::path::Path;

/// The file's name when no rig was chosen.
pub(super) const FAILED: &str = "failed-search.csv";

/// `chosen` is the rig that was written out, and what to call it.
pub(super) fn write(
    brief: &Brief,
    tried: &[Candidate],
    chosen: Option<(Rig, &str)>,
    folder: &Path,
) -> Result<WholeFile> {
    let header = "boxes,price,box,base,rows,layers,files,pattern,fill,front_gap,entry_point,trials,peak_g,lowest,reach,outcome,base_layers,extras";
    let mut table = Table::create(folder, if chosen.is_some() { "search.csv" } else { FAILED }, header)?;
    for Candidate { rig, standing, trials, .. } in tried {
        let outcome = match standing {
            _ if let Some((_, words)) = chosen.filter(|chosen| chosen.0 == *rig) => words,
            Standing::Open => "unfinished",
            Standing::Passed => "passed the search",
            Standing::FailedFresh(_) => "failed a fresh trial",
            Standing::Failed(Cause::Hard) => "too hard",
            Standing::Failed(Cause::Deep) => "sank too deep",
            Standing::Failed(Cause::Far) => "went too far",
            Standing::Failed(Cause::Wide) => "went too wide",
        };
        let name = |sort: usize| text(&brief.stock[sort].describe(&Units::SI)).into_owned();
        let (front, pattern) = (&rig.blocks(brief)[0], if rig.brick { "brick" } else { "columns" });
        let most = |part: fn(&Trial) -> f64| (100.0 * trials.iter().map(part).fold(f64::MIN, f64::max)).round() / 100.0;
        let built = (
            name(rig.boxes),
            rig.base.map(|base| name(base.boxes)),
            rig.rows,
            rig.height(),
            rig.files,
            pattern,
            front.fill,
            front.gap,
        );
        let found = (trials.len(), most(Trial::peak_g), -most(|trial| -trial.lowest), most(|trial| trial.reach));
        table.row((
            rig.count(brief),
            rig.price(brief),
            built,
            rig.aim(brief).x,
            found,
            outcome,
            rig.base.map(|base| base.layers),
            rig.dressing.extras().map(Extra::name).join(" "),
        ))?;
    }
    table.close()
}
