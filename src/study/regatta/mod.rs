//! A dinghy's polars, and what a sweep shows of a race.

pub(crate) mod polar;

use crate::analysis::Summary;

/// Each column that a sweep prints and plots, and its axis's label.
pub(super) const HEADLINES: [(&str, &str); 3] =
    [("race.winning_time", "winning time, s"), ("race.finishers", "finishers"), ("race.contacts", "contacts")];
/// The list that gets no columns.
pub(super) const RESULTS: &str = "race.results";

/// `value` is the summary as JSON.
pub(super) fn add_winning_time(summary: &Summary, value: &mut serde_json::Value) {
    if let Some(race) = &summary.race {
        value["race"]["winning_time"] = race.results[0].time.into();
    }
}
