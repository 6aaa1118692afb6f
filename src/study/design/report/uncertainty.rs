//! What the answer rests on, in words and as a table.

use crate::output::report::html::table;
use crate::study::design::uncertainty::{Doubt, End, Uncertainty};
use itertools::Itertools;

impl Uncertainty {
    /// To follow the verdict. It is empty if the rig holds over every range.
    pub(super) fn caveat(&self) -> String {
        match self.failing().map(|doubt| &doubt.name).join("; ") {
            names if names.is_empty() => names,
            names => format!(
                " BUT IT FAILS within what is uncertain about the boxes: {names}. Test the boxes before you build it."
            ),
        }
    }

    pub(super) fn answer(&self) -> String {
        let Some(Doubt { name, change, test, .. }) = self.keys.first() else { return String::new() };
        let others = self.failing().filter(|doubt| doubt.test != *test).unique_by(|doubt| doubt.test);
        let others =
            others.map(|doubt| format!(" It also fails for {}: {}.", doubt.name, doubt.test.to_lowercase())).join("");
        format!("{name} moves the peak most, by {change:+.1} g. To settle it: {}.{others}", test.to_lowercase())
    }

    pub(super) fn html(&self) -> Option<String> {
        let row = |(at, end): (usize, &End), doubt: &Doubt| {
            let first = |words: &str| if at == 0 { words.to_owned() } else { String::new() };
            vec![
                first(&format!(
                    "{}{} ({})",
                    doubt.name[..1].to_uppercase(),
                    &doubt.name[1..],
                    if doubt.is_fitted { "fitted" } else { "assumed" }
                )),
                format!("{:.2e}", end.value).parse::<f64>().unwrap_or(end.value).to_string(),
                format!("{:+.1}", end.peak_g - self.peak_g),
                format!("{:.0}", end.hic15),
                end.failure.as_ref().map_or("held".to_owned(), |failure| format!("FAILED: {failure}")),
                first(doubt.test),
            ]
        };
        let rows = self.keys.iter().flat_map(|doubt| doubt.ends.iter().enumerate().map(move |end| row(end, doubt)));
        let entries =
            if self.entries == 1 { "the planned entry" } else { "the worse of the planned entry and a hard one" };
        self.keys.first().map(|_| format!(
            "<h2>What the answer rests on</h2><p>Each row puts one value of the board at an end of its range, and gives {entries}. With nothing \
             changed the peak is {:.1} g. The value that moves the peak most is first. A pile is chaotic, so a change of a g or two may be chance; \
             and several values may be out at once.</p>{}",
            self.peak_g,
            table(&["Value", "At", "Peak, g", "HIC15", "Outcome", "The test that settles it"], rows)
        ))
    }
}
